//! What each line of a log is worth to someone who wants to know why the run failed: its own alarm, the
//! heat of alarms nearby, its rarity and its nearness to an end. The weights were fitted to labelled logs.

use super::form::Look;
use super::kept::Entry;
use super::kinds::Kinds;
use super::words::Severity;

// A line's own alarm, where a failure word gives 1.
const WARNING: f32 = 0.1;
const TROUBLE: f32 = 0.25;
const RED: f32 = 0.6;
const LOCATION: f32 = 0.45;
/// What is left of it far from the end, and how many lines off it is halfway down to that.
const WHEN_EARLY: f32 = 0.35;
const LATE_LINES: f32 = 300.0;

// Heat: how much of an alarm it starts with, and how much of that each line lets through.
const BELOW: f32 = 0.7;
const THROUGH_BELOW: f32 = 0.8;
const THROUGH_CONTINUATION: f32 = 0.95;
const ABOVE: f32 = 1.2;
const THROUGH_ABOVE: f32 = 0.6;
const THROUGH_BLANK: f32 = 0.95;
const ABOVE_VERDICT: f32 = 0.6;
const THROUGH_ABOVE_VERDICT: f32 = 0.93;
/// Of the weaker of two alarms that meet.
const REINFORCEMENT: f32 = 0.5;

/// The first line of a kind, in a family of its own.
const RARITY: f32 = 0.03;
/// A line of this length is worth half as much as a very short one.
const LONG_LINE_BYTES: f32 = 200.0;

/// Above every line of the command's own.
pub const SHELL_MARKER: f32 = 1000.0;
/// The first and the last line of each stream.
pub const VERY_END: f32 = 100.0;

/// Where the text ends, and where its stderr begins, or 0.
#[derive(Clone, Copy)]
pub struct Streams {
    pub last: u64,
    pub stderr: u64,
}

impl Streams {
    fn lines_before(self, entry: &Entry) -> f32 {
        (entry.number - 1 - if entry.number > self.stderr { self.stderr } else { 0 }) as f32
    }

    fn lines_after(self, entry: &Entry) -> f32 {
        (if entry.number < self.stderr { self.stderr - 1 } else { self.last } - entry.number) as f32
    }
}

/// How often lines like it occur, in doublings.
struct Commonness {
    kind: f32,
    family: f32,
    /// Of its kind, up to it.
    so_far: f32,
}

impl Commonness {
    fn of(entry: &Entry, kinds: &Kinds) -> Self {
        let (kind, doublings) = (kinds.get(entry.key), |count: u32| count.max(1).ilog2() as f32);
        let family = doublings(kinds.kinds_in(kind.family));
        Self { kind: doublings(kind.count), family, so_far: doublings(entry.ordinal) }
    }
}

pub fn worths(entries: &[Entry], kinds: &Kinds, streams: Streams) -> Vec<f32> {
    let commonness: Vec<_> = entries.iter().map(|entry| Commonness::of(entry, kinds)).collect();
    let alarms: Vec<_> =
        entries.iter().zip(&commonness).map(|(entry, common)| alarm(entry, common, streams)).collect();
    let lines = || entries.iter().zip(alarms.iter().copied());

    // A message goes on below, the more so through what is laid out as its continuation.
    let from_above = heats(lines(), |entry| match entry.look {
        Look::Blank => THROUGH_BLANK,
        _ if entry.continues => THROUGH_CONTINUATION,
        _ => THROUGH_BELOW,
    });
    let from_below =
        heats(lines().rev(), |entry| if entry.look == Look::Blank { THROUGH_BLANK } else { THROUGH_ABOVE });
    // An exit status gives no reason, which is in what came before it.
    let verdicts = lines().map(|(entry, alarm)| (entry, if entry.signal.is_verdict { alarm } else { 0.0 }));
    let from_verdict = heats(verdicts.rev(), |_| THROUGH_ABOVE_VERDICT);

    let heats = from_above.iter().zip(from_below.iter().rev()).zip(from_verdict.iter().rev());
    let heats =
        heats.map(|((above, below), verdict)| BELOW * above + ABOVE * below + ABOVE_VERDICT * verdict);
    let worth = |(((entry, alarm), common), heat): (((&Entry, f32), &Commonness), f32)| {
        let (before, after) = (streams.lines_before(entry), streams.lines_after(entry));
        if entry.is_shell_marker && (entry.ordinal == 1 || entry.number == streams.stderr || after < 8.0) {
            return SHELL_MARKER + 1.0 / (1.0 + after);
        } else if before == 0.0 || after == 0.0 {
            return VERY_END;
        }
        let (rarity, repetition) = match entry.look {
            Look::Blank => (0.0, 0.8),
            _ if entry.ordinal == 1 => (RARITY / (1.0 + 0.5 * common.family), 0.11 * common.family),
            _ => (0.0, 0.11 * common.family + 0.1 * common.kind * common.so_far.min(2.0)),
        };
        (alarm + rarity + (nearness_to_ends(before, after) + heat) / (1.0 + repetition))
            / (1.0 + entry.text.len() as f32 / LONG_LINE_BYTES)
    };
    lines().zip(&commonness).zip(heats).map(worth).collect()
}

/// The first few lines say what ran, and the last few how it ended.
fn nearness_to_ends(before: f32, after: f32) -> f32 {
    1.2 / (1.0 + before).powi(2) + 1.0 / (1.0 + after / 2.0).powi(2) + 0.2 / (1.0 + after / 12.0)
}

/// How loudly the line itself says that something went wrong. Repeats say it less, and so do early lines.
fn alarm(entry: &Entry, common: &Commonness, streams: Streams) -> f32 {
    let words = match entry.signal.severity {
        Severity::None => 0.0,
        Severity::Warning => WARNING,
        Severity::Trouble => TROUBLE,
        Severity::Failure => 1.0,
    };
    let loudness = words + RED * f32::from(entry.has_red) + LOCATION * f32::from(entry.signal.has_location);
    if loudness == 0.0 {
        return 0.0;
    }
    let lateness = WHEN_EARLY + (1.0 - WHEN_EARLY) / (1.0 + streams.lines_after(entry) / LATE_LINES);
    loudness * lateness / (1.0 + common.kind * (0.1 + 0.7 * common.so_far) + 0.075 * common.family)
}

/// The heat that reaches each line from the alarms before it. Each line lets through its `share` of it.
fn heats<'a>(lines: impl Iterator<Item = (&'a Entry, f32)>, share: impl Fn(&Entry) -> f32) -> Vec<f32> {
    const MAX_HEAT: f32 = 1.5;
    const COLD: f32 = 1e-4;
    let (mut heat, mut previous) = (0f32, 0u64);
    let warm = |(entry, alarm): (&Entry, f32)| {
        let is_next = entry.number.abs_diff(std::mem::replace(&mut previous, entry.number)) == 1;
        if !is_next || heat <= COLD {
            heat = alarm.min(MAX_HEAT);
            return 0.0;
        }
        let reaching = heat * share(entry);
        heat = (reaching.max(alarm) + REINFORCEMENT * reaching.min(alarm)).min(MAX_HEAT);
        reaching
    };
    lines.map(warm).collect()
}
