//! Tells which pieces must be kept while the text goes on.

use super::MIN_FAILURE_WORTH;
use super::filling::{Filling, MAX_END_PIECES, line_share};
use crate::propose::{Candidates, Tier};
use crate::read::Text;
use crate::room::{ASKED_BYTES, STANDOUT_BYTES};
use crate::text::Traits;
use crate::text::cuts::MAX_PIECE_BYTES;

/// For each piece, whether a page of up to `max_room` bytes may yet need it. What a candidate is worth is known only
/// at the end, so each tier keeps more than its share.
pub fn needed(text: &Text, candidates: &Candidates, max_room: usize) -> Vec<bool> {
    let mut filling = Filling::new(text, candidates, false);
    for (wanted, bytes) in [
        (Tier::Markers, max_room),
        (Tier::Failures, max_room.max(64 << 10)),
        (Tier::Asked, 3 * ASKED_BYTES.max(max_room / 4)),
        (Tier::Standouts, 3 * STANDOUT_BYTES),
        (Tier::Hunks, 2 * max_room),
    ] {
        filling.take(bytes, MIN_FAILURE_WORTH, |tier| tier == wanted);
    }
    let (mut needed, list) = (filling.page.into_needed(), &text.pieces.list);
    keep_end(text, 0..list.len(), max_room, &mut needed);
    keep_end(text, (0..list.len()).rev(), max_room, &mut needed);
    needed
}

/// Marks all that an end may show, whether or not it passes over the rest of a long line.
fn keep_end(text: &Text, inward: impl Iterator<Item = usize>, max_room: usize, needed: &mut [bool]) {
    let (pieces, most) = (&text.pieces, max_room + 4 * MAX_PIECE_BYTES);
    let (mut bytes, mut within_shares, mut line, mut of_line) = (0, 0, 0, 0);
    for at in inward.take(MAX_END_PIECES) {
        let (piece, length) = (&pieces.list[at], usize::from(pieces.list[at].length) + 1);
        of_line = length + if std::mem::replace(&mut line, piece.line) == piece.line { of_line } else { 0 };
        let is_within_share = of_line <= line_share(max_room);
        if !piece.is(Traits::BINARY) && (bytes < most || is_within_share) {
            let opener = pieces.opener_of(at).and_then(|opener| pieces.find(opener));
            [Some(at), pieces.start_of_line(line, at), opener]
                .into_iter()
                .flatten()
                .for_each(|at| needed[at] = true);
            (bytes, within_shares) =
                (bytes + length, within_shares + if is_within_share { length } else { 0 });
        }
        if within_shares >= most {
            return;
        }
    }
}
