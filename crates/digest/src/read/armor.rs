//! Finds the blocks from `-----BEGIN` to `-----END`. A redactor knows their inside only by those two lines.

use super::pieces::Piece;
use crate::text::Traits;
use crate::text::look::find;

/// A block goes on for so many pieces whatever they hold, and after that only while they look encoded.
pub const MAX_UNSURE_PIECES: usize = 120;
const MIN_ENCODED_BYTES: usize = 40;
const DASHES: &[u8] = b"-----";

#[derive(Default)]
pub struct Armor {
    /// How many pieces have followed a `-----BEGIN` that has not been ended.
    open: Option<usize>,
    /// How many of those may be in the block even if it never ends, as when `head` has cut it off.
    encoded: usize,
    /// `-----END` has come, but not the dashes after its label, which may be in the next piece of a long line.
    is_ending: bool,
}

impl Armor {
    /// Takes the last of `pieces`. Only one that `has_dashes` can begin or end a block.
    #[inline]
    pub fn read(&mut self, pieces: &mut [Piece], text: &[u8], has_dashes: bool) {
        if self.open.is_some() || has_dashes {
            self.read_closely(pieces, text);
        }
    }

    fn read_closely(&mut self, pieces: &mut [Piece], mut text: &[u8]) {
        if let (Some(count), [.., last]) = (&mut self.open, &mut *pieces) {
            *count += 1;
            last.traits |= Traits::ARMORED;
            if looks_encoded(text) && *count <= self.encoded + 8 {
                self.encoded = *count;
            } else if *count >= self.encoded + MAX_UNSURE_PIECES {
                self.finish(pieces);
            }
        }
        while let Some(rest) = self.after_next_mark(text) {
            self.is_ending = self.open.is_some() && !self.is_ending;
            if !self.is_ending {
                (self.open, self.encoded) = (self.open.is_none().then_some(0), 0);
            }
            text = rest;
        }
    }

    fn after_next_mark<'a>(&self, text: &'a [u8]) -> Option<&'a [u8]> {
        let label = match self.open {
            None => "BEGIN ",
            Some(_) if self.is_ending => return find(text, DASHES).map(|at| &text[at + DASHES.len()..]),
            Some(_) => "END ",
        };
        // A ruler has many dashes, and few letters.
        let labels = memchr::memchr_iter(label.as_bytes()[0], text);
        labels
            .filter(|&at| text[..at].ends_with(DASHES))
            .find_map(|at| text[at..].strip_prefix(label.as_bytes()))
    }

    /// Gives up on a block that has no end.
    pub fn finish(&mut self, pieces: &mut [Piece]) {
        let Self { open, encoded, .. } = std::mem::take(self);
        let unsure = open.map_or(0, |count| count - encoded);
        pieces.iter_mut().rev().take(unsure).for_each(|piece| piece.traits -= Traits::ARMORED);
    }
}

fn looks_encoded(text: &[u8]) -> bool {
    text.split(|&byte| !byte.is_ascii_alphanumeric() && !b"+/=".contains(&byte))
        .any(|word| word.len() >= MIN_ENCODED_BYTES)
}
