//! What each line is worth to someone who wants to know why a run failed.

use super::{MIN_WORTH, Weights};
use crate::page::Why;
use crate::read::Text;
use crate::read::kinds::{Family, Kind};
use crate::read::pieces::{Id, Piece, Role};
use crate::text::Traits;
use crate::text::words::Severity;

#[derive(Clone, Copy, Default)]
pub struct Worth {
    /// By its own words, colour and location.
    pub clues: f32,
    /// By the clues of the lines around it.
    pub context: f32,
    /// Of those two, its nearness to the start or the end, and its rarity.
    pub total: f32,
}

impl Worth {
    pub fn why(self) -> Why {
        match self.clues.max(self.context) {
            most if most * 3.0 < self.total => "it is near an end, or the first of its kind",
            most if most == self.clues => "it has a word of trouble, a place in a source file, or red",
            _ => "it is near a failure",
        }
    }
}

/// How often lines like it occur, in doublings.
struct Commonness {
    kind: f32,
    family: f32,
    /// Of its kind, up to it.
    so_far: f32,
}

pub struct Scorer<'a> {
    text: &'a Text,
    weights: &'a Weights,
    /// The last piece of the command's own output.
    last: Id,
}

impl<'a> Scorer<'a> {
    pub fn new(text: &'a Text, weights: &'a Weights) -> Self {
        let last = text.pieces.list.last().map_or(0, |piece| piece.id);
        Self { text, weights, last: last.saturating_sub(text.closing_markers().count() as u64) }
    }

    pub fn worths(&self) -> Vec<Worth> {
        let (w, list) = (self.weights, &self.text.pieces.list);
        // A message goes on below, the more so through what is laid out as its continuation.
        let mut from_above = Spread::new(w);
        let downward = |piece: &Piece| {
            let fade = match () {
                _ if piece.is(Traits::WORDLESS) => w.fade_wordless,
                _ if piece.is(Traits::RUNS_ON) => w.fade_continuation,
                _ => w.fade_below,
            };
            let clues = self.clues(piece);
            Worth { clues, context: w.below * from_above.step(piece.id, clues, fade), total: 0.0 }
        };
        let mut worths: Vec<_> = list.iter().map(downward).collect();

        // An exit status gives no reason, which is in what came before it.
        let (mut from_below, mut from_verdict) = (Spread::new(w), Spread::new(w));
        for (piece, worth) in list.iter().zip(&mut worths).rev() {
            let fade = if piece.is(Traits::WORDLESS) { w.fade_wordless } else { w.fade_above };
            let is_verdict = worth.clues > 0.0 && self.text.kinds.get(piece.kind).0.clues.is_verdict;
            let as_verdict = if is_verdict { worth.clues } else { 0.0 };
            worth.context += w.above * from_below.step(piece.id, worth.clues, fade)
                + w.above_verdict * from_verdict.step(piece.id, as_verdict, w.fade_above_verdict);
            if !piece.is(Traits::WORDLESS) && piece.role != Role::Marker && !self.is_mere_repeat(piece, worth)
            {
                let (kind, family) = self.text.kinds.get(piece.kind);
                *worth = self.complete(piece, kind, family, *worth);
            }
        }
        worths
    }

    /// Whether nothing speaks for the piece, as for most of a long log. Its worth would come to next to none.
    #[inline]
    fn is_mere_repeat(&self, piece: &Piece, worth: &Worth) -> bool {
        const FAR_FROM_START: f32 = 40.0;
        const FAR_FROM_END: f32 = 600.0;
        piece.ordinal > 1
            && worth.clues + worth.context < MIN_WORTH / 2.0
            && piece.role == Role::None
            && !piece.is(Traits::IN_TEST | Traits::HAS_CODE | Traits::REPORTS)
            && matches!(self.position(piece.id), (FAR_FROM_START.., FAR_FROM_END..))
    }

    /// How many pieces of its stream come before it, and after it.
    #[inline]
    fn position(&self, id: Id) -> (f32, f32) {
        let stderr = self.text.stderr;
        let (first, last) = if id > stderr { (stderr + 1, self.last) } else { (1, stderr - 1) };
        ((id - first) as i64 as f32, last.saturating_sub(id) as i64 as f32)
    }

    /// How strongly the line itself says that something went wrong. Repeats say it less, and so do early lines.
    #[inline]
    fn clues(&self, piece: &Piece) -> f32 {
        if !piece.is(Traits::HAS_CLUES | Traits::RED)
            || piece.is(Traits::BINARY)
            || piece.role == Role::Marker
        {
            return 0.0;
        }
        let (w, (kind, family)) = (self.weights, self.text.kinds.get(piece.kind));
        let clues = kind.clues;
        let words = match clues.severity {
            Severity::None => 0.0,
            Severity::Warning => w.warning,
            Severity::Trouble => w.trouble,
            Severity::Failure => 1.0,
        };
        let is_red = piece.is(Traits::RED) && !piece.is(Traits::CONTINUES);
        let strength = words
            + w.report * f32::from(clues.is_report)
            + w.red * f32::from(is_red)
            + w.location * f32::from(clues.has_location);
        let lateness =
            w.when_early + (1.0 - w.when_early) * w.late_lines / (w.late_lines + self.position(piece.id).1);
        let common = commonness(piece, kind, family);
        strength * lateness.max(0.0)
            / (1.0
                + common.kind * (w.common_kind + w.repeated_kind * common.so_far)
                + w.common_family * common.family)
    }

    #[inline]
    fn complete(&self, piece: &Piece, kind: &Kind, family: &Family, worth: Worth) -> Worth {
        let (w, common, (before, after)) =
            (self.weights, commonness(piece, kind, family), self.position(piece.id));
        let mut repetition = w.context_family * common.family;
        let mut rarity = 0.0;
        if piece.ordinal > 1 {
            repetition += w.context_kind * common.kind * common.so_far.min(2.0);
        } else if !piece.is(Traits::CONTINUES) {
            let lateness =
                w.rarity_when_early + (1.0 - w.rarity_when_early) * w.late_lines / (w.late_lines + after);
            rarity = w.rarity / (1.0 + 0.5 * common.family)
                * if self.text.census.reports > 0 { lateness } else { 1.0 };
        }
        // The first few lines say what ran, and the last few how it ended.
        let (from_start, from_end) = (1.0 + before, 1.0 + after / 2.0);
        let position = w.start / (from_start * from_start)
            + w.end / (from_end * from_end)
            + w.near_end * w.near_end_lines / (w.near_end_lines + after);
        let in_test =
            if piece.is(Traits::IN_TEST) || piece.role == Role::TestHeading { w.in_report } else { 1.0 };
        let by_length = in_test * w.long_line_bytes / (w.long_line_bytes + f32::from(piece.length));
        let by_repetition = by_length / (1.0 + repetition);
        let as_context = match self.text.pieces.bytes[piece.range()] {
            // A record of JSON is a whole message, so a usual one explains nothing beside it.
            [b'{', b'"', .., b'}'] if piece.ordinal > 1 => 0.0,
            _ if kind.clues.is_pass => w.context_pass,
            _ => 1.0,
        };
        let (clues, context) = (worth.clues * by_length, worth.context * by_repetition * as_context);
        Worth { clues, context, total: clues + context + position * by_repetition + rarity * by_length }
    }
}

#[inline]
fn commonness(piece: &Piece, kind: &Kind, family: &Family) -> Commonness {
    let doublings = |count: u32| (count | 1).ilog2() as f32;
    Commonness {
        kind: doublings(kind.count),
        family: doublings(family.kinds),
        so_far: doublings(piece.ordinal),
    }
}

/// Carries the worth of clues from line to line, in one direction.
struct Spread<'a> {
    weights: &'a Weights,
    carried: f32,
    previous: Id,
}

impl<'a> Spread<'a> {
    fn new(weights: &'a Weights) -> Self {
        Self { weights, carried: 0.0, previous: 0 }
    }

    /// What reaches the piece, which takes away the share `fade` and adds its `own`.
    #[inline]
    fn step(&mut self, id: Id, own: f32, fade: f32) -> f32 {
        const SPENT: f32 = 1e-4;
        if self.carried <= SPENT && own == 0.0 {
            return 0.0;
        }
        let is_next = id.abs_diff(std::mem::replace(&mut self.previous, id)) == 1;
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
