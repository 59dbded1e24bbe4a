//! Holds the pieces and the notes that have been chosen, and knows how many bytes they will take once they are written.

mod bonds;
pub mod notes;
mod visible;
mod write;

use std::fmt::Write;
use std::ops::Range;

use bonds::add_bonds;
pub use bonds::{is_value, key_in};
use notes::{Note, Place};
use visible::Visible;
pub use write::Written;

use crate::read::Text;
use crate::read::pieces::Piece;
use crate::text::Traits;

const NOTE_FRAME_BYTES: usize = "[...  ...]\n".len();
const GAP_FRAME_BYTES: usize = "[... lines - omitted ...]\n".len();
const PART_OMITTED: &str = " [... part of line omitted ...] ";
/// It closes a string whose end is not shown, since a redactor looks for the closing quote.
const STRING_CUT: &str = "…\"";
/// A row of a list of notes is ended once it has so many bytes. Each item pays its share of the next row's frame.
const LIST_ROW_BYTES: usize = 320;
/// A gap of no more than so many bytes is shown in the place of its marker.
const SHORT_GAP_BYTES: usize = 44;

/// Why a piece is shown, for a person who asks.
pub type Why = &'static str;

struct Placed {
    place: Place,
    /// The index of the piece that it speaks of.
    anchor: usize,
    /// It is left out once so many pieces from that one on are shown, unless that is 0.
    stands_for: usize,
    bytes: usize,
    written: Range<usize>,
}

pub struct Page<'a> {
    text: &'a Text,
    /// For each piece, 0 if it is hidden, and otherwise 1 more than the index of its reason.
    shown: Vec<u8>,
    reasons: Vec<Why>,
    notes: Vec<Placed>,
    written_notes: String,
    /// The places whose lists have been paid for.
    lists: Vec<Place>,
    /// It is never less than the size of the page, and seldom much more.
    used: usize,
    /// How many runs of lines are omitted or long lines shown, and what it costs to give each of those a list of notes.
    gaps: usize,
    index_frame_bytes: usize,
    wanted: Vec<usize>,
    added: Vec<usize>,
}

impl<'a> Page<'a> {
    pub fn new(text: &'a Text) -> Self {
        let count = text.pieces.list.len();
        let (reasons, notes, written_notes, wanted, added) = Default::default();
        Self {
            text,
            shown: vec![0; count],
            used: GAP_FRAME_BYTES + 1 + digits(text.lines),
            gaps: 1,
            lists: Vec::new(),
            index_frame_bytes: 0,
            reasons,
            notes,
            written_notes,
            wanted,
            added,
        }
    }

    pub fn used(&self) -> usize {
        self.used + self.gaps * self.index_frame_bytes
    }

    #[inline]
    pub fn has(&self, at: usize) -> bool {
        self.shown[at] != 0
    }

    /// For each piece, whether the page shows it or has a note about it.
    pub fn into_needed(self) -> Vec<bool> {
        let mut needed: Vec<_> = self.shown.iter().map(|&reason| reason != 0).collect();
        self.notes.iter().for_each(|note| needed[note.anchor] = true);
        needed
    }

    /// Shows all of those pieces with all that they are bound to, if the page then stays within the `limit`.
    pub fn show(&mut self, pieces: &[usize], why: Why, limit: usize) -> bool {
        let reason = self.reason(why);
        if !self.show_all(pieces.iter().copied(), reason, limit) {
            return false;
        }
        let added = std::mem::take(&mut self.added);
        for &at in &added {
            self.close_short_gap(self.text.pieces.above(at), limit);
            self.close_short_gap(self.text.pieces.below(at), limit);
        }
        self.added = added;
        true
    }

    #[inline]
    fn reason(&mut self, why: Why) -> u8 {
        let known = self.reasons.iter().rposition(|&reason| std::ptr::eq(reason, why));
        self.reasons.extend(known.is_none().then_some(why));
        known.map_or(self.reasons.len(), |at| at + 1) as u8
    }

    #[inline]
    fn show_all(&mut self, pieces: impl Iterator<Item = usize>, reason: u8, limit: usize) -> bool {
        let before = (self.used, self.gaps, limit.max(self.used()));
        self.wanted.clear();
        self.wanted.extend(pieces);
        self.added.clear();
        let mut is_possible = true;
        while let Some(at) = self.wanted.pop().filter(|_| is_possible) {
            if !self.has(at) {
                // Closing a gap gives back its marker, so the page may pass its limit by a little on the way.
                is_possible = !self.text.pieces.list[at].is(Traits::BINARY)
                    && self.used() <= before.2.saturating_add(512)
                    && add_bonds(&self.text.pieces, at, &mut self.wanted).is_some();
                self.add(at, reason);
            }
        }
        if !is_possible || self.used() > before.2 {
            self.added.drain(..).for_each(|at| self.shown[at] = 0);
            (self.used, self.gaps) = (before.0, before.1);
            return false;
        }
        true
    }

    /// A gap's marker is paid for by the lines on either side of it, so the cost of a piece hangs on its neighbours alone.
    #[inline]
    fn add(&mut self, at: usize, reason: u8) {
        let (pieces, piece) = (&self.text.pieces, &self.text.pieces.list[at]);
        let has = |at: Option<usize>| at.is_some_and(|at| self.has(at));
        let (mut more, mut less) = (Visible::bytes_of(pieces, at), 0);
        if piece.is(Traits::GOES_ON) && !has(pieces.next(at)) {
            more += cut_bytes(piece);
        }
        if piece.is(Traits::CONTINUES) {
            more += if piece.is(Traits::AFTER_CR) { "\r\n".len() } else { 0 };
            less += if has(pieces.previous(at)) { cut_bytes(&pieces.list[at - 1]) } else { 0 };
        } else {
            let (line, gap_after) = (piece.line, |line: u64| GAP_FRAME_BYTES + digits(line + 1));
            let follows = line == 1 || has(pieces.start_of_line(line - 1, at.wrapping_sub(1)));
            let precedes = line == self.text.lines || has(pieces.start_of_line(line + 1, at + 1));
            more +=
                1 + if follows { 0 } else { digits(line - 1) } + if precedes { 0 } else { gap_after(line) };
            less += if follows { gap_after(line - 1) } else { 0 } + if precedes { digits(line) } else { 0 };
            self.gaps += 1 + usize::from(piece.is(Traits::GOES_ON));
            self.gaps -= usize::from(follows) + usize::from(precedes);
        }
        self.used = self.used + more - less;
        self.shown[at] = reason;
        self.added.push(at);
    }

    #[inline]
    fn close_short_gap(&mut self, side: impl Iterator<Item = usize> + Clone, limit: usize) {
        let mut bytes = 0;
        for (count, at) in side.clone().enumerate() {
            let is_first_or_last = || at == 0 || at + 1 == self.shown.len();
            bytes += usize::from(self.text.pieces.list[at].length) + 1;
            let count = match self.has(at) {
                false if bytes > SHORT_GAP_BYTES => return,
                false if is_first_or_last() => count + 1,
                false => continue,
                true => count,
            };
            if count > 0 {
                let reason = self.reason("it is no longer than a marker");
                self.show_all(side.take(count), reason, limit);
            }
            return;
        }
    }

    /// Whether so many pieces in a row are shown, from the one at that index on.
    fn has_all(&self, at: usize, count: usize) -> bool {
        count > 0
            && self.has(at)
            && self.text.pieces.below(at).take(count - 1).take_while(|&next| self.has(next)).count()
                == count - 1
    }

    /// Drops the notes whose pieces have come to be shown.
    pub fn drop_needless_notes(&mut self) {
        let mut notes = std::mem::take(&mut self.notes);
        let needless = notes.extract_if(.., |note| self.has_all(note.anchor, note.stands_for));
        self.used -= needless.map(|note| note.bytes).sum::<usize>();
        self.notes = notes;
    }

    /// Adds a note about the piece at the index `anchor`. It `stands_for` so many pieces from there on, or for none.
    pub fn add_note(&mut self, note: &Note, anchor: usize, stands_for: usize, limit: usize) -> bool {
        if self.has_all(anchor, stands_for) {
            return true;
        }
        let (start, place) = (self.written_notes.len(), note.place());
        let _ = write!(self.written_notes, "{note}");
        let written = start..self.written_notes.len();
        let number_bytes = if place == Place::Json { digits(self.text.lines) + ": ".len() } else { 0 };
        let (bytes, frame) =
            match place.list_opening().map(|opening| opening.len() + NOTE_FRAME_BYTES + number_bytes) {
                Some(frame) => (
                    written.len() + ", ".len() + ((written.len() + 2) * frame).div_ceil(LIST_ROW_BYTES),
                    frame,
                ),
                None => (written.len() + NOTE_FRAME_BYTES, 0),
            };
        // Any gap may come to have a list of its own. The other lists are each in one place.
        let is_first = frame > 0 && !self.lists.contains(&place);
        let index_frame_bytes =
            self.index_frame_bytes + if is_first && place >= Place::Index { frame } else { 0 };
        let used = self.used + bytes + if is_first { frame } else { 0 };
        if used + self.gaps * index_frame_bytes > limit {
            self.written_notes.truncate(start);
            return false;
        }
        self.lists.extend(is_first.then_some(place));
        (self.used, self.index_frame_bytes) = (used, index_frame_bytes);
        self.notes.push(Placed { place, anchor, stands_for, bytes, written });
        true
    }
}

/// The most that it takes to mark a cut after that piece.
fn cut_bytes(piece: &Piece) -> usize {
    PART_OMITTED.len() + if piece.is(Traits::ENDS_IN_STRING) { STRING_CUT.len() } else { 0 }
}

#[inline]
fn digits(number: u64) -> usize {
    number.max(1).ilog10() as usize + 1
}
