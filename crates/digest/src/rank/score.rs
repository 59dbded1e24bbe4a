//! What each line is worth to someone who wants to know why a run failed.

use super::Weights;
use super::kinds::Kinds;
use super::store::{Entry, Look};
use crate::devices::watch::Oddity;
use crate::text::words::Severity;

/// Where the command's own output ends, and the line `[stderr]`, or 0.
#[derive(Clone, Copy, Default)]
pub struct Streams {
    pub last: u64,
    pub stderr: u64,
}

impl Streams {
    fn lines_before(self, number: u64) -> u64 {
        number - 1 - if number > self.stderr { self.stderr } else { 0 }
    }

    fn lines_after(self, number: u64) -> u64 {
        (if number < self.stderr { self.stderr - 1 } else { self.last }).saturating_sub(number)
    }

    /// It is the first or the last line of stdout or of stderr.
    pub fn is_end(self, number: u64) -> bool {
        self.lines_before(number) == 0 || self.lines_after(number) == 0
    }
}

/// The parts of a line's worth.
#[derive(Clone, Copy, Default)]
pub struct Worth {
    /// Its own words, colour and location.
    pub clues: f32,
    /// The clues of the lines around it.
    pub context: f32,
    /// Its nearness to the start or the end.
    pub position: f32,
    pub rarity: f32,
    /// Its numbers.
    pub oddity: f32,
}

impl Worth {
    pub fn total(self) -> f32 {
        self.clues + self.context + self.position + self.rarity + self.oddity
    }
}

/// How often lines like it occur, in doublings.
#[derive(Clone, Copy)]
struct Commonness {
    kind: f32,
    family: f32,
    /// Of its kind, up to it.
    so_far: f32,
}

pub struct Scorer<'a> {
    pub weights: &'a Weights,
    pub kinds: &'a Kinds,
    pub streams: Streams,
    pub has_failures: bool,
    pub has_reports: bool,
}

impl Scorer<'_> {
    pub fn worths(&self, entries: &[Entry]) -> Vec<Worth> {
        let w = self.weights;
        let mut worths: Vec<_> =
            entries.iter().map(|entry| Worth { clues: self.clues(entry), ..Worth::default() }).collect();

        // A message goes on below, the more so through what is laid out as its continuation.
        let mut from_above = Spread::new(w);
        for (entry, worth) in entries.iter().zip(&mut worths) {
            let fade = match entry.look {
                Look::Wordless => w.fade_wordless,
                _ if entry.continues => w.fade_continuation,
                _ => w.fade_below,
            };
            worth.context = w.below * from_above.step(entry.number, worth.clues, fade);
        }
        // An exit status gives no reason, which is in what came before it.
        let (mut from_below, mut from_verdict) = (Spread::new(w), Spread::new(w));
        for (entry, worth) in entries.iter().zip(&mut worths).rev() {
            let fade = if entry.look == Look::Wordless { w.fade_wordless } else { w.fade_above };
            let is_verdict = worth.clues > 0.0 && self.kinds.get(entry.kind).0.clues.is_verdict;
            worth.context += w.above * from_below.step(entry.number, worth.clues, fade)
                + w.above_verdict
                    * from_verdict.step(
                        entry.number,
                        if is_verdict { worth.clues } else { 0.0 },
                        w.fade_above_verdict,
                    );
            *worth = self.complete(entry, *worth);
        }
        worths
    }

    /// How strongly the line itself says that something went wrong. Repeats say it less, and so do early lines.
    #[inline]
    pub fn clues(&self, entry: &Entry) -> f32 {
        let (w, clues) = (self.weights, self.kinds.get(entry.kind).0.clues);
        if clues.severity == Severity::None && !clues.has_location && !entry.has_red
            || matches!(entry.look, Look::Binary | Look::Marker)
        {
            return 0.0;
        }
        let words = match clues.severity {
            Severity::None => 0.0,
            Severity::Warning => w.warning,
            Severity::Trouble => w.trouble,
            Severity::Failure => 1.0,
        };
        let strength = words
            + w.report * f32::from(clues.is_report)
            + w.red * f32::from(entry.has_red)
            + w.location * f32::from(clues.has_location);
        let after = self.streams.lines_after(entry.number) as f32;
        let lateness = w.when_early + (1.0 - w.when_early) / (1.0 + after / w.late_lines);
        let common = self.commonness(entry);
        strength * lateness.max(0.0)
            / (1.0
                + common.kind * (w.common_kind + w.repeated_kind * common.so_far)
                + w.common_family * common.family)
    }

    #[inline]
    fn complete(&self, entry: &Entry, worth: Worth) -> Worth {
        let (w, common) = (self.weights, self.commonness(entry));
        let (rarity, repetition) = match entry.look {
            Look::Binary => return Worth::default(),
            Look::Wordless => (0.0, w.context_wordless),
            _ if entry.ordinal == 1 => (
                w.rarity / (1.0 + 0.5 * common.family) + self.novelty(entry),
                w.context_family * common.family,
            ),
            _ => (
                0.0,
                w.context_family * common.family + w.context_kind * common.kind * common.so_far.min(2.0),
            ),
        };
        // The first few lines say what ran, and the last few how it ended.
        let before = 1.0 + self.streams.lines_before(entry.number) as f32;
        let after = self.streams.lines_after(entry.number) as f32;
        let from_end = 1.0 + after / 2.0;
        let position = w.start / (before * before)
            + w.end / (from_end * from_end)
            + w.near_end * w.near_end_lines / (w.near_end_lines + after);
        let by_length = w.long_line_bytes / (w.long_line_bytes + f32::from(entry.length));
        let by_repetition = by_length / (1.0 + repetition);
        let as_context = match () {
            // A record is a whole message, so a usual one explains nothing beside it.
            _ if entry.is_record && entry.ordinal > 1 => 0.0,
            _ if self.kinds.get(entry.kind).0.clues.is_pass => w.context_pass,
            _ => 1.0,
        };
        Worth {
            clues: worth.clues * by_length,
            context: worth.context * by_repetition * as_context,
            position: position * by_repetition,
            rarity: rarity
                * by_length
                * if self.has_reports {
                    w.rarity_when_early + (1.0 - w.rarity_when_early) / (1.0 + after / w.late_lines)
                } else {
                    1.0
                },
            oddity: if entry.may_be_odd { self.oddity(entry) } else { 0.0 },
        }
    }

    /// Of the first line of a kind: most lines are like it, but it has a word that they lack, as when a number
    /// becomes `inf`. Or much of the text tells of one trouble, and this is where that starts.
    fn novelty(&self, entry: &Entry) -> f32 {
        const MAX_KINDS: u32 = 12;
        let family = self.kinds.get(entry.kind).1;
        let share = family.lines as f32 / self.streams.last.max(1) as f32;
        let starts_trouble = share > 0.1 && self.kinds.severity(entry.kind) >= Severity::Trouble;
        if (share > 0.5 || starts_trouble) && family.kinds <= MAX_KINDS { share / 2.0 } else { 0.0 }
    }

    /// It counts for more, the more of the text is like it. These are not fitted, since labels mark only failures.
    fn oddity(&self, entry: &Entry) -> f32 {
        let share = f32::from(entry.compared_with) / 255.0;
        let worth = match entry.oddity {
            // Such as the time under a test's name. Beside a failure, and without that name, it is only noise.
            Some(Oddity::Outlier) if self.has_failures && entry.continues && share < 0.25 => 0.0,
            Some(Oddity::FirstRareValue) => 0.03 + 0.9 * share,
            Some(Oddity::Turn) => 0.02 + 0.6 * share,
            Some(Oddity::Outlier | Oddity::RareValue) => 0.015 + 0.4 * share,
            Some(Oddity::NewValue) => 0.2 * share,
            Some(Oddity::Extreme) => 0.06 * share,
            None => 0.06 * share * f32::from(entry.is_sample),
        };
        // A failure that is told in words comes first, and how long a test took to pass hardly matters.
        let is_secondary = self.has_failures && share < 0.6 || self.kinds.get(entry.kind).0.clues.is_pass;
        if is_secondary { worth / 4.0 } else { worth }
    }

    #[inline]
    fn commonness(&self, entry: &Entry) -> Commonness {
        let ((kind, family), doublings) =
            (self.kinds.get(entry.kind), |count: u32| (count | 1).ilog2() as f32);
        Commonness {
            kind: doublings(kind.count),
            family: doublings(family.kinds),
            so_far: doublings(entry.ordinal),
        }
    }
}

/// Carries the worth of clues from line to line, in one direction.
struct Spread<'a> {
    weights: &'a Weights,
    carried: f32,
    previous: u64,
}

impl<'a> Spread<'a> {
    fn new(weights: &'a Weights) -> Self {
        Self { weights, carried: 0.0, previous: 0 }
    }

    /// What reaches the line, which takes away the share `fade` and adds its `own`.
    #[inline]
    fn step(&mut self, number: u64, own: f32, fade: f32) -> f32 {
        const SPENT: f32 = 1e-4;
        let is_next = number.abs_diff(std::mem::replace(&mut self.previous, number)) == 1;
        let reaching =
            if is_next && self.carried > SPENT && fade < 1.0 { self.carried * (1.0 - fade) } else { 0.0 };
        self.carried = reaching;
        if own > 0.0 {
            self.carried = (reaching.max(own) + self.weights.reinforcement * reaching.min(own))
                .min(self.weights.max_context);
        }
        reaching
    }
}
