//! Which of the kept lines are wanted, and in what order.

use foldhash::{HashMap, HashSet};

use super::form::{Form, Look, MAX_STRAYS};
use super::kept::{Entry, Kept};
use super::kinds::Key;
use super::log::{SHELL_MARKER, VERY_END};
use super::words::Severity;

/// A line that is worth less does not earn its tokens, even where there is room.
const MIN_WORTH: f32 = 0.002;

/// With so many lines alike, a few and a count say as much as all of them.
const CROWD_OF_A_KIND: u32 = 40;
const CROWD_OF_A_FAMILY: u32 = 150;
const SHOWN_OF_A_CROWD: u32 = 4;
/// Unless a failure nearby gives a quiet line this much, as it does the frames of its stack.
const WORTH_IN_A_CROWD: f32 = 0.1;

/// Of a line that is the very same as one that is wanted more.
const SHARE_OF_A_DUPLICATE: f32 = 0.15;

/// Indices of entries, the most wanted first, and about twice as many as would fit.
pub fn choose(form: Form, kept: &Kept, worths: &[f32], max_room: usize) -> Vec<usize> {
    let strays = if form.is_log() { Vec::new() } else { stray_failures(kept) };
    let is_eligible = |&(worth, at): &(f32, usize)| {
        let entry = &kept.entries[at];
        match form {
            _ if worth >= SHELL_MARKER => true,
            Form::Diff => worth >= MIN_WORTH,
            // Punctuation means nothing alone. It comes with the line before it.
            Form::Log | Form::Records(_) => {
                worth >= if entry.look == Look::Blank { VERY_END } else { MIN_WORTH }
            }
            Form::Document => {
                entry.cuts == 0 && strays.iter().any(|&at| (at - 1..at + 4).contains(&entry.number))
            }
            Form::Binary => {
                strays.contains(&entry.number)
                    && kept.text(entry).iter().all(|byte| (b' '..=b'~').contains(byte))
            }
        }
    };
    let (mut texts, mut crowds, mut bytes) = (HashSet::default(), HashMap::<Key, u32>::default(), 0);
    let mut wanted = Vec::new();
    for (mut worth, at) in by_worth(worths.iter().copied().zip(0..).filter(is_eligible).collect()) {
        let entry = &kept.entries[at];
        if form.is_log() && worth < VERY_END {
            let is_context = worth >= WORTH_IN_A_CROWD
                && entry.signal.severity == Severity::None
                && entry.look != Look::Pass;
            let place = crowd_of(entry, kept)
                .map(|crowd| *crowds.entry(crowd).and_modify(|seen| *seen += 1).or_insert(1));
            if place > Some(SHOWN_OF_A_CROWD) && !is_context {
                continue;
            }
            if !texts.insert(kept.text(entry)) {
                worth *= SHARE_OF_A_DUPLICATE;
            }
        }
        wanted.push((worth, at));
        bytes += entry.text.len() + 1;
        if bytes > 2 * max_room {
            break;
        }
    }
    by_worth(wanted).into_iter().map(|(_, at)| at).collect()
}

fn crowd_of(entry: &Entry, kept: &Kept) -> Option<Key> {
    let kind = kept.kinds.get(entry.key);
    if entry.look == Look::Pass || kept.kinds.kinds_in(kind.family) > CROWD_OF_A_FAMILY {
        return Some(kind.family);
    }
    (kind.count > CROWD_OF_A_KIND).then_some(entry.key)
}

/// The gravest lines of a text that is not a log, if they are few.
fn stray_failures(kept: &Kept) -> Vec<u64> {
    let gravity = |entry: &Entry| match (entry.look, entry.signal.severity) {
        _ if kept.kinds.get(entry.key).count > 3 => Severity::None,
        (Look::Other, severity) | (Look::Row, severity @ Severity::Failure) => severity,
        (Look::Code, Severity::Failure) if kept.text(entry).first() > Some(&b'/') => Severity::Failure,
        _ => Severity::None,
    };
    let gravest = kept.entries.iter().map(gravity).max().unwrap_or_default().max(Severity::Warning);
    let strays: Vec<_> =
        kept.entries.iter().filter(|entry| gravity(entry) == gravest).map(|entry| entry.number).collect();
    if strays.len() <= MAX_STRAYS { strays } else { Vec::new() }
}

fn by_worth(mut lines: Vec<(f32, usize)>) -> Vec<(f32, usize)> {
    // No worth is negative, so their bits are in the same order.
    lines.sort_unstable_by_key(|&(worth, at)| u64::from(!worth.to_bits()) << 32 | at as u64);
    lines
}
