//! Writes a page out: its notes, and its pieces in their order, with a marker for each gap.

use std::io::Write;
use std::ops::RangeInclusive;

use dsh_spill_scan::utf8::lossy;

use super::notes::{Count, Place};
use super::visible::Visible;
use super::{LIST_ROW_BYTES, PART_OMITTED, Page, Placed, STRING_CUT};
use crate::text::Traits;

/// Lines that are like one that is shown are counted from so many up.
const MIN_REPEATS: u32 = 5;

pub struct Written {
    pub text: String,
    /// How many bytes of the source are in it.
    pub source_bytes: u64,
}

impl Page<'_> {
    /// In no more than `room` bytes, which it must fit. With `explains`, each line has its number and its reason.
    pub fn write(&self, room: usize, explains: bool) -> Written {
        let (pieces, mut out) = (&self.text.pieces, Vec::with_capacity(self.used() + 256));
        let mut notes: Vec<_> =
            self.notes.iter().filter(|note| !self.has_all(note.anchor, note.stands_for)).collect();
        let keeps_order = |place| matches!(place, Place::About | Place::Counts | Place::Tallies);
        notes.sort_by_key(|note| {
            (note.place.min(Place::Index), if keeps_order(note.place) { 0 } else { note.anchor })
        });
        let (top, mut index) = notes.split_at(notes.partition_point(|note| note.place < Place::Index));
        self.write_notes(top, &mut out);

        let (mut spare, mut source_bytes) = (room.saturating_sub(self.used()), 0);
        let mut before = None::<usize>;
        let shown = (0..self.shown.len()).filter(|&at| self.has(at));
        // A line with an odd number differs only in digits too, but it would mislead as the example.
        let is_example = |&at: &usize| {
            let piece = &pieces.list[at];
            piece.is(Traits::USUAL)
                && piece.oddity.is_none()
                && self.text.kind(at).0.count > self.text.usual.count / 2
        };
        let first_usual = (self.text.usual.count > 0).then(|| shown.clone().find(is_example)).flatten();
        for at in shown.map(Some).chain([None]) {
            let piece = at.map(|at| &pieces.list[at]);
            // Most pieces are whole lines that follow another.
            if let (Some(at), Some(piece), Some(last)) =
                (at, piece, before.map(|before| &pieces.list[before]))
                && piece.line == last.line + 1
                && !(piece.traits | last.traits).intersects(Traits::CONTINUES | Traits::GOES_ON)
                && !explains
            {
                out.push(b'\n');
                Visible::write_piece(pieces, at, &mut out);
                (source_bytes, before) = (source_bytes + 1 + u64::from(piece.length), Some(at));
                continue;
            }
            let is_cut = before.is_some_and(|before| {
                pieces.list[before].is(Traits::GOES_ON) && (at.is_none() || pieces.next(before) != at)
            });
            if let Some(before) = before.map(|before| &pieces.list[before]).filter(|_| is_cut) {
                let goes_on =
                    at.and_then(|at| pieces.opener_of(at)).is_some_and(|opener| opener <= before.id);
                let closing = if before.is(Traits::ENDS_IN_STRING) && !goes_on { STRING_CUT } else { "" };
                let _ = write!(out, "{closing}{PART_OMITTED}");
            }
            if piece.is_some_and(|piece| piece.is(Traits::CONTINUES)) {
                if piece.is_some_and(|piece| piece.is(Traits::AFTER_CR)) {
                    out.extend(b"\r\n");
                }
            } else {
                if let Some(before) = before {
                    out.truncate(out.len() - usize::from(is_cut));
                    if explains {
                        let _ = write!(out, "  <- {}", self.reasons[usize::from(self.shown[before]) - 1]);
                    }
                    out.push(b'\n');
                    source_bytes += u64::from(!is_cut);
                }
                let gap = before.map_or(1, |before| pieces.list[before].line + 1)
                    ..=piece.map_or(self.text.lines, |piece| piece.line - 1);
                if !gap.is_empty() {
                    self.write_gap(gap.clone(), [before, at], first_usual, &mut spare, &mut out);
                }
                if !gap.is_empty() || piece.is_none_or(|piece| piece.is(Traits::GOES_ON)) {
                    self.write_index(&mut index, piece.map_or(u64::MAX, |piece| piece.line), &mut out);
                }
                if let Some(piece) = piece.filter(|_| explains) {
                    let _ = write!(out, "{:>6}  ", piece.line);
                }
            }
            if let Some(at) = at {
                Visible::write_piece(pieces, at, &mut out);
                source_bytes +=
                    pieces.text(at).len() as u64 + u64::from(pieces.list[at].is(Traits::AFTER_CR));
            }
            before = at;
        }
        Written { text: lossy(&out).into_owned(), source_bytes }
    }

    /// `around` are the pieces on either side of the gap, and `usual` is one that is shown and that the text repeats.
    fn write_gap(
        &self,
        gap: RangeInclusive<u64>,
        around: [Option<usize>; 2],
        usual: Option<usize>,
        spare: &mut usize,
        out: &mut Vec<u8>,
    ) {
        let (first, last) = gap.into_inner();
        let _ = if first == last {
            write!(out, "[... line {first} omitted")
        } else {
            write!(out, "[... lines {first}-{last} omitted")
        };
        if let Some(usual) = usual {
            let [before, after] = around.map(|at| at.map(|at| &self.text.pieces.list[at]));
            let up_to_gap = before.map_or(0, |piece| piece.usual_before + u32::from(piece.is(Traits::USUAL)));
            let repeats =
                after.map_or(self.text.usual.count, |piece| piece.usual_before).saturating_sub(up_to_gap);
            let count = Count {
                at_least: repeats.into(),
                is_exact: !self.text.is_partial && self.text.usual.count < u32::MAX,
            };
            let remark = format!(", {count} like line {}", self.text.pieces.list[usual].line);
            if repeats >= MIN_REPEATS && u64::from(repeats) * 2 > last - first && remark.len() <= *spare {
                *spare -= remark.len();
                out.extend(remark.as_bytes());
            }
        }
        out.extend(b" ...]\n");
    }

    /// Writes the first of the `notes`, as far as they speak of that line or an earlier one, and leaves the others.
    fn write_index(&self, notes: &mut &[&Placed], line: u64, out: &mut Vec<u8>) {
        let count = notes.partition_point(|note| self.text.pieces.list[note.anchor].line <= line);
        let mut due = notes.split_off(..count).unwrap_or_default().to_vec();
        due.sort_by_key(|note| note.place);
        self.write_notes(&due, out);
    }

    fn write_notes(&self, notes: &[&Placed], out: &mut Vec<u8>) {
        for notes in notes.chunk_by(|a, b| a.place == b.place && a.place.list_opening().is_some()) {
            let (opening, mut row_bytes) = (notes[0].place.list_opening().unwrap_or_default(), 0);
            for note in notes {
                if row_bytes >= LIST_ROW_BYTES {
                    out.extend(b" ...]\n");
                    row_bytes = 0;
                }
                let _ = if row_bytes == 0 { write!(out, "[... {opening}") } else { write!(out, ", ") };
                if row_bytes == 0 && note.place == Place::Json {
                    let _ = write!(out, "{}: ", self.text.pieces.list[note.anchor].line);
                }
                out.extend(self.written_notes[note.written.clone()].as_bytes());
                row_bytes += note.written.len() + ", ".len();
            }
            out.extend(b" ...]\n");
        }
    }

    /// About where each piece that is shown starts on the page, by its index.
    pub fn offsets(&self) -> impl Iterator<Item = (usize, usize)> {
        let top: usize = self
            .notes
            .iter()
            .filter(|note| note.place < Place::Index)
            .map(|note| note.written.len() + 12)
            .sum();
        (0..self.shown.len()).filter(|&at| self.has(at)).scan(top, |offset, at| {
            let opens_run = at > 0 && !self.text.pieces.previous(at).is_some_and(|before| self.has(before));
            let start = *offset + if opens_run { 36 } else { 0 };
            *offset = start + self.text.pieces.text(at).len() + 1;
            Some((at, start))
        })
    }
}
