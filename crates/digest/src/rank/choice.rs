//! Which of the kept lines are wanted, and in what order.

use foldhash::{HashMap, HashSet};

use super::Ranker;
use super::Reported;
use super::records::Records;
use super::score::Worth;
use super::store::{Entry, Look};
use crate::text::key::{Key, hash_of};
use crate::text::words::Severity;

/// A line that is worth less does not earn its tokens, even where there is room.
const MIN_WORTH: f32 = 0.002;
/// The same, where nobody has set a size.
const MIN_AUTO_WORTH: f32 = 0.01;
const MIN_WORTH_BESIDE_FAILURE: f32 = 0.025;

/// With so many lines alike, a few and a count say as much as all of them.
const CROWD_OF_A_KIND: u32 = 40;
const CROWD_OF_A_FAMILY: u32 = 150;
/// Beside a failure that gives its reason, all warnings are one crowd, which has this key.
const CROWD_OF_WARNINGS: u64 = 12;
const WARNINGS: Key = 2;
const SHOWN_OF_A_CROWD: u32 = 4;
/// Besides those, so many are shown that stand out by a value.
const ODD_OF_A_CROWD: u32 = 40;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Priority {
    Worth(f32),
    /// The first and the last line of each stream come before any other.
    EndOfStream,
}

#[derive(Clone, Copy)]
pub struct Choice {
    pub priority: Priority,
    /// Into the entries.
    pub index: u32,
}

impl Choice {
    /// Sorts the most wanted first. No worth is negative, so their bits are in order.
    fn sort_key(&self) -> u64 {
        let descending = match self.priority {
            Priority::Worth(worth) => !worth.to_bits(),
            Priority::EndOfStream => 0,
        };
        u64::from(descending) << 32 | u64::from(self.index)
    }

    fn of_sort_key(key: u64) -> Self {
        let priority = match (key >> 32) as u32 {
            0 => Priority::EndOfStream,
            descending => Priority::Worth(f32::from_bits(!descending)),
        };
        Self { priority, index: key as u32 }
    }
}

/// The most wanted first, and about twice as many as would fit.
pub(super) fn choose(ranker: &Ranker, worths: &[Worth], reported: &Reported) -> Vec<Choice> {
    let Ranker { store, kinds, weights, streams, max_room, auto, .. } = ranker;
    let min_worth = if *auto {
        if ranker.census.reports > 0 { MIN_WORTH_BESIDE_FAILURE } else { MIN_AUTO_WORTH }
    } else {
        MIN_WORTH
    };
    // A test runner's own output is summed up by its causes. Of a whole build's console, less is certain.
    let is_summed_up = ranker.census.styled == 0;
    let is_most = |lines: u32| u64::from(lines) * 2 > ranker.census.lines;
    let candidate = |((entry, worth), index): ((&Entry, &Worth), u32)| {
        let priority = match entry.look {
            Look::Binary => return None,
            Look::Text | Look::Wordless if streams.is_end(entry.number) => Priority::EndOfStream,
            // Punctuation means nothing alone. It comes with the line before it.
            Look::Wordless => return None,
            _ if is_summed_up && reported.is_spare(entry.number) => return None,
            _ => {
                Some(worth.total() * if reported.is_failing(entry.number) { weights.in_report } else { 1.0 })
                    .filter(|&worth| worth >= min_worth)
                    .map(Priority::Worth)?
            }
        };
        Some(Choice { priority, index }.sort_key())
    };
    let (mut texts, mut crowds) = (HashSet::default(), HashMap::<(Key, bool), u32>::default());
    texts.reserve(512);
    let (mut wanted, mut bytes) = (Vec::with_capacity(512), 0);
    for mut choice in
        lazily_in_order(store.entries.iter().zip(worths).zip(0..).filter_map(candidate).collect())
    {
        let (entry, worth) = (&store.entries[choice.index as usize], worths[choice.index as usize]);
        if let Priority::Worth(total) = &mut choice.priority {
            let (kind, family) = kinds.get(entry.kind);
            if is_summed_up && Records(store).is_of_library(choice.index as usize) {
                continue;
            }
            let crowd = if kind.clues.is_warning
                && ranker.census.reports > ranker.census.verdicts
                && ranker.census.warnings > CROWD_OF_WARNINGS
            {
                Some(WARNINGS)
            } else if kind.clues.is_pass
                || family.kinds > CROWD_OF_A_FAMILY
                || is_most(family.lines) && family.kinds > CROWD_OF_A_KIND
            {
                Some(family.key)
            } else if is_summed_up
                && kind.clues.severity == Severity::Failure
                && family.lines > CROWD_OF_A_KIND
            {
                // One failure with a few different names in it is spread over several kinds.
                (entry.ordinal > 1).then_some(family.key)
            } else {
                (kind.count > CROWD_OF_A_KIND && entry.ordinal > 1).then_some(kind.key)
            };
            let is_odd = worth.oddity * 2.0 > *total;
            let nth =
                crowd.map(|crowd| *crowds.entry((crowd, is_odd)).and_modify(|seen| *seen += 1).or_insert(1));
            let is_context = (worth.clues > 0.0 || worth.context > weights.plain_in_a_crowd)
                && worth.context + worth.clues >= weights.context_in_a_crowd
                && kind.clues.severity == Severity::None
                && !kind.clues.is_pass;
            if nth > Some(if is_odd { ODD_OF_A_CROWD } else { SHOWN_OF_A_CROWD }) && !is_context {
                continue;
            }
            if is_odd {
                *total /= 1.0 + nth.unwrap_or(0) as f32 / 8.0;
            }
            if kind.count > 1 && !texts.insert(hash_of(store.text(entry))) {
                *total *= weights.duplicate;
            }
        }
        if choice.priority < Priority::Worth(min_worth) {
            continue;
        }
        // A form that has the shared lines still needs the others.
        if entry.is_shared && bytes > 2 * max_room {
            continue;
        }
        wanted.push(choice);
        bytes += usize::from(entry.length) + 1;
        if bytes > 2 * max_room && !ranker.has_mostly_shared() || bytes > 3 * max_room {
            break;
        }
    }
    in_order(wanted)
}

fn in_order(mut choices: Vec<Choice>) -> Vec<Choice> {
    choices.sort_unstable_by_key(Choice::sort_key);
    choices
}

/// The same, but it sorts no further than it is read.
fn lazily_in_order(mut keys: Vec<u64>) -> impl Iterator<Item = Choice> {
    let mut sorted = 0;
    (0..keys.len()).map(move |at| {
        if at == sorted {
            sorted = keys.len().min(2 * sorted + 384);
            if sorted < keys.len() {
                keys[at..].select_nth_unstable(sorted - at);
            }
            keys[at..sorted].sort_unstable();
        }
        Choice::of_sort_key(keys[at])
    })
}
