//! Offers the lines of a log by how much each says about a failure. The [`Weights`] were fitted to labelled logs.

mod score;
mod weights;

use foldhash::{HashMap, HashSet};
use score::{Scorer, Worth};
pub use weights::Weights;

use super::Outcome;
use super::best_first::best_first;
use super::candidate::{Candidate, Group, Tier};
use super::records::{is_of_library, record};
use crate::read::Text;
use crate::read::pieces::Role;
use crate::text::Traits;
use crate::text::key::{Key, hash_of};
use crate::text::words::Severity;

/// A line that is worth less does not earn its tokens, even where there is room.
const MIN_WORTH: f32 = 0.01;
/// No page has room for more of them.
const MAX_BYTES: usize = 64 << 10;
/// In a text that is no log, only lines this near a report are offered.
const NEAR_REPORT: usize = 12;

/// With so many lines alike, a few say as much as all of them.
const CROWD_OF_A_KIND: u32 = 40;
const CROWD_OF_A_FAMILY: u32 = 150;
/// Beside a failure that gives its reason, all warnings are one crowd, which has this key.
const CROWD_OF_WARNINGS: u64 = 12;
const WARNINGS: Key = 2;
const SHOWN_OF_A_CROWD: u32 = 4;

pub struct Ranking<'a> {
    text: &'a Text,
    pub weights: &'a Weights,
    /// Of each piece, or of none if the text is plainly no log.
    worths: Vec<Worth>,
}

impl<'a> Ranking<'a> {
    pub fn of(text: &'a Text, weights: &'a Weights) -> Self {
        let is_wanted =
            text.census.reports + text.census.test_headings > 0 || text.census.is_log(&text.command);
        Self {
            text,
            weights,
            worths: if is_wanted { Scorer::new(text, weights).worths() } else { Vec::new() },
        }
    }

    pub fn worth(&self, at: usize) -> f32 {
        self.worths.get(at).map_or(0.0, |worth| worth.total)
    }

    /// The message at that index is one of very many, so the lines of its report add nothing to a few examples.
    pub fn pass_over(&mut self, at: usize) {
        let pieces = &self.text.pieces;
        let heading =
            pieces.ancestors(at).find(|&above| pieces.list[above].role == Role::TestHeading).unwrap_or(at);
        let last = pieces.list[heading].id + u64::from(pieces.list[heading].section.max(2));
        for at in (heading..self.worths.len()).take_while(|&at| pieces.list[at].id <= last).take(1000) {
            self.worths[at].total = self.worths[at].total.min(MIN_WORTH / 2.0);
        }
    }

    pub fn propose(&self, outcome: Outcome, out: &mut Vec<Candidate>) {
        let (text, list) = (self.text, &self.text.pieces.list);
        let is_log = text.census.is_log(&text.command);
        let is_near_report = |at: usize| {
            let near = &list[at.saturating_sub(NEAR_REPORT)..list.len().min(at + NEAR_REPORT)];
            !list[at].is(Traits::QUOTED)
                && near
                    .iter()
                    .any(|piece| piece.is(Traits::REPORTS) && !text.kinds.get(piece.kind).0.clues.is_verdict)
        };
        let min_worth = if outcome.is_failed_log { MIN_WORTH } else { 10.0 * MIN_WORTH };
        let is_wanted = |&at: &usize| {
            // Punctuation means nothing alone. It comes with the line before it.
            self.worths[at].total >= min_worth
                && !list[at].is(Traits::WORDLESS | Traits::BINARY)
                && (is_log || is_near_report(at))
        };
        let wanted = (0..self.worths.len()).filter(is_wanted).map(|at| (at, self.worths[at].total));

        let (mut texts, mut crowds, mut bytes) = (HashSet::default(), HashMap::<Key, u32>::default(), 0);
        for at in best_first(wanted) {
            let (worth, kind) = (self.worths[at], text.kind(at).0);
            let is_context = (worth.clues > 0.0 || worth.context > self.weights.plain_in_a_crowd)
                && worth.context + worth.clues >= self.weights.context_in_a_crowd
                && kind.clues.severity == Severity::None
                && !kind.clues.is_pass;
            let nth = self
                .crowd_of(at)
                .map(|crowd| *crowds.entry(crowd).and_modify(|seen| *seen += 1).or_insert(1));
            // The index of tests has their names.
            let is_spare = || {
                matches!(list[at].role, Role::ListedTest | Role::TestVerdict) && text.census.test_headings > 8
                    || is_of_library(text, at)
            };
            if nth > Some(SHOWN_OF_A_CROWD) && !is_context || !text.census.is_console() && is_spare() {
                continue;
            }
            let is_duplicate = kind.count > 1 && !texts.insert(hash_of(text.pieces.text(at)));
            let total = worth.total * if is_duplicate { self.weights.duplicate } else { 1.0 };
            let tier = if outcome.has_failed { Tier::Failures } else { Tier::Standouts };
            let candidate = Candidate::piece(text, at, worth.why(), tier, total).needing(record, 0);
            bytes += candidate.bytes;
            // Where the log is not all there is to see, its lines must leave room for the rest.
            out.push(if outcome.is_failed_log {
                candidate
            } else {
                candidate.among(Group::of("ranked", 0, 400))
            });
            if bytes > MAX_BYTES {
                break;
            }
        }
    }

    fn crowd_of(&self, at: usize) -> Option<Key> {
        let (census, (kind, family)) = (&self.text.census, self.text.kind(at));
        let is_first = self.text.pieces.list[at].ordinal == 1;
        if kind.clues.is_warning && census.reports > census.verdicts && census.warnings > CROWD_OF_WARNINGS {
            Some(WARNINGS)
        } else if kind.clues.is_pass
            || family.kinds > CROWD_OF_A_FAMILY
            || u64::from(family.lines) * 2 > census.pieces && family.kinds > CROWD_OF_A_KIND
        {
            Some(family.key)
        } else if !census.is_console()
            && kind.clues.severity == Severity::Failure
            && family.lines > CROWD_OF_A_KIND
        {
            // One failure with a few different names in it is spread over several kinds.
            (!is_first).then_some(family.key)
        } else {
            (kind.count > CROWD_OF_A_KIND && !is_first).then_some(kind.key)
        }
    }
}
