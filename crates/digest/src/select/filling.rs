//! Puts candidates and the ends on a page, as far as the bytes that it is given allow.

use std::ops::Range;

use foldhash::HashSet;

use crate::page::notes::{Note, Place};
use crate::page::{Page, Why, is_value};
use crate::propose::{Candidate, Candidates, Offer, Tier};
use crate::read::Text;
use crate::read::pieces::Role;
use crate::room::{PRUNED_END, PRUNED_START, Reading};
use crate::text::Traits;
use crate::text::cuts::{MAX_PIECE_BYTES, awaits_value, start_of};

/// With less room left, hardly anything would fit with its marker, and trying each candidate takes time.
const MIN_LEFT: usize = 48;
/// A piece takes memory however short it is, and a large room would hold a million blank lines.
pub const MAX_END_PIECES: usize = 25_000;
const MAX_LONE_LINE_BYTES: usize = 160;
const MAX_KEY_LINE_BYTES: usize = 240;

/// The most that one line of many may take of an end.
pub fn line_share(room: usize) -> usize {
    (room / 8).max(2 * MAX_PIECE_BYTES)
}

/// One page, while it is being filled.
pub struct Filling<'a, 'b> {
    text: &'a Text,
    candidates: &'b Candidates<'b>,
    pub page: Page<'a>,
    pub limit: usize,
    /// The harness will cut it to its ends when the context is full.
    may_be_pruned: bool,
    ends: [End; 2],
    /// The most that one line may take of an end.
    pub max_line_bytes: usize,
    wanted: Vec<usize>,
    /// For each candidate, from the best down.
    taken: Vec<bool>,
    /// The first piece of each failure that has been taken, from the best down.
    failures: Vec<usize>,
}

/// How far the start has been shown, or the end.
#[derive(Clone, Copy, Default)]
struct End {
    pieces: usize,
    bytes: usize,
    /// Of the line that it has reached.
    of_line: usize,
}

impl<'a, 'b> Filling<'a, 'b> {
    pub fn new(text: &'a Text, candidates: &'b Candidates<'b>, may_be_pruned: bool) -> Self {
        let (ends, wanted, failures) = Default::default();
        let taken = vec![false; candidates.len()];
        Self {
            text,
            candidates,
            taken,
            page: Page::new(text),
            limit: usize::MAX / 2,
            max_line_bytes: usize::MAX,
            may_be_pruned,
            ends,
            wanted,
            failures,
        }
    }

    pub fn left(&self) -> usize {
        self.limit.saturating_sub(self.page.used())
    }

    /// How large the page may grow if it is given so many more bytes.
    fn limit_with(&self, bytes: usize) -> usize {
        self.page.used() + bytes.min(self.left())
    }

    fn hidden_bytes(&self, pieces: &Range<usize>) -> usize {
        let hidden = pieces.clone().filter(|&at| !self.page.has(at));
        hidden.map(|at| usize::from(self.text.pieces.list[at].length)).sum()
    }

    /// Takes the best candidates of some tiers, in so many bytes.
    pub fn take(&mut self, bytes: usize, min_worth: f32, is_wanted: impl Fn(Tier) -> bool) {
        let limit = self.limit_with(bytes);
        for (nth, Candidate { offer, tier, .. }) in self.candidates.best(min_worth).enumerate() {
            if !is_wanted(*tier) || self.taken[nth] {
                continue;
            }
            if self.page.used() + MIN_LEFT > limit && *tier != Tier::Markers {
                break;
            }
            let is_taken = match offer {
                Offer::Pieces(pieces, ..)
                    if self.page.used() + self.hidden_bytes(pieces) > limit.saturating_add(512) =>
                {
                    false
                }
                Offer::Pieces(pieces, needs, why) => {
                    self.wanted.clear();
                    self.wanted.extend(pieces.clone());
                    needs(self.text, pieces.start, &mut self.wanted);
                    let is_taken = self.page.show(&self.wanted, why, limit);
                    self.failures.extend((is_taken && *tier == Tier::Failures).then_some(pieces.start));
                    is_taken
                }
                Offer::Note(note, anchor) => {
                    let stands_for = match note {
                        Note::Json(record) => record.pieces,
                        Note::Index(..) => 1,
                        _ => usize::from(note.place() == Place::TopIndex && !self.may_be_pruned),
                    };
                    self.page.add_note(note, *anchor, stands_for, limit)
                }
            };
            self.taken[nth] = is_taken;
        }
    }

    /// Shows, in so many bytes, each short line that alone parts two that are shown, since a sentence may run through it.
    pub fn show_lone_lines(&mut self, bytes: usize) {
        let (pieces, limit) = (&self.text.pieces, self.limit_with(bytes));
        for at in 0..pieces.list.len() {
            let is_shown = |beside: Option<usize>| beside.is_some_and(|at| self.page.has(at));
            if !self.page.has(at)
                && is_shown(pieces.previous(at))
                && is_shown(pieces.next(at))
                && pieces.text(at).len() <= MAX_LONE_LINE_BYTES
            {
                self.page.show(&[at], "it stands between two lines that are shown", limit);
            }
        }
    }

    /// Shows so many bytes of the start and of the end, and of each at least one piece if that fits.
    pub fn show_ends(&mut self, bytes: [usize; 2]) {
        for side in [1, 0] {
            let limit = |filling: &Self| match filling.ends[side].bytes {
                ..MIN_LEFT => {
                    filling.page.used() + (filling.left() / 2).max(MAX_PIECE_BYTES / 4).min(filling.left())
                }
                shown => filling.page.used() + bytes[side] - shown,
            };
            while self.ends[side].bytes < bytes[side] && self.extend_end(side, limit(self).min(self.limit)) {}
        }
    }

    /// Gives the ends so many more bytes, so that they come out even. A spill that is read back gets only its start.
    pub fn show_more_ends(&mut self, bytes: usize, reading: Reading) {
        let limit = self.limit_with(bytes);
        let mut is_open = [true, reading != Reading::Spill];
        while let Some(side) = (0..2).filter(|&side| is_open[side]).min_by_key(|&side| self.ends[side].bytes)
        {
            // Once every line has had its turn, the long ones may have the rest.
            if self.have_ends_met() && std::mem::replace(&mut self.max_line_bytes, usize::MAX) < usize::MAX {
                self.ends = Default::default();
            }
            is_open[side] = self.extend_end(side, limit);
        }
    }

    fn have_ends_met(&self) -> bool {
        self.ends[0].pieces + self.ends[1].pieces >= self.text.pieces.list.len()
    }

    /// Shows the next piece of the start, which is side 0, or of the end. Returns whether there may be another.
    #[inline]
    fn extend_end(&mut self, side: usize, limit: usize) -> bool {
        const WHYS: [Why; 2] = ["the start", "the end"];
        if self.have_ends_met() || self.ends[side].pieces >= MAX_END_PIECES {
            return false;
        }
        let (list, end) = (&self.text.pieces.list, &mut self.ends[side]);
        let at = if side == 0 { end.pieces } else { list.len() - 1 - end.pieces };
        let (piece, length) = (&list[at], usize::from(list[at].length) + 1);
        end.of_line =
            length + if piece.is([Traits::CONTINUES, Traits::GOES_ON][side]) { end.of_line } else { 0 };
        // The rest of an endless word, such as an image in base64, is of use only where there is nothing else.
        let is_blob =
            piece.traits.contains(Traits::CONTINUES | Traits::LEANS) && length > 600 && self.text.lines > 4;
        let is_passed_over = piece.is(Traits::BINARY) || is_blob || end.of_line > self.max_line_bytes;
        let is_shown = self.page.has(at) || !is_passed_over && self.page.show(&[at], WHYS[side], limit);
        // A piece may also be bound to more than fits.
        let goes_on = is_shown || is_passed_over || self.page.used() + 4 * MAX_PIECE_BYTES < limit;
        end.pieces += usize::from(goes_on);
        end.of_line -= if goes_on { 0 } else { length };
        end.bytes += if is_shown && piece.role != Role::Marker { length } else { 0 };
        goes_on
    }

    /// Quotes at the top the best failures that pruning would take.
    pub fn quote_key_lines(&mut self, reading: Reading) {
        let census = &self.text.census;
        let may_have_failed = reading != Reading::Passed || census.has_signs_of_a_run();
        if !self.may_be_pruned || self.left() == 0 || census.is_binary() || !may_have_failed {
            return;
        }
        let pruned = PRUNED_START.saturating_sub(self.left())..self.page.used().saturating_sub(PRUNED_END);
        let mut is_pruned = vec![false; self.text.pieces.list.len()];
        self.page.offsets().for_each(|(at, offset)| {
            is_pruned[at] = pruned.contains(&(offset + self.text.pieces.text(at).len()))
        });
        let mut codes = HashSet::default();
        for &at in &self.failures {
            let (piece, line) = (&self.text.pieces.list[at], self.text.pieces.text(at).trim_ascii_start());
            let quote = start_of(line, MAX_KEY_LINE_BYTES);
            let stands_alone = self.text.pieces.may_quote(at)
                && !piece.is(Traits::ENDS_IN_STRING)
                && !is_value(line)
                && !quote.is_empty()
                && !awaits_value(quote);
            let is_key = piece.is(Traits::REPORTS) && piece.role == Role::None && !piece.is(Traits::IN_TEST)
                || piece.role == Role::Message
                || reading == Reading::FailedLog && census.is_console();
            if std::mem::take(&mut is_pruned[at])
                && is_key
                && stands_alone
                && self.text.code(at).is_none_or(|code| codes.insert(code))
            {
                self.page.add_note(&Note::KeyLine(piece.line, quote), at, 0, self.limit);
            }
        }
    }
}
