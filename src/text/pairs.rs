//! Joins a surrogate pair that is split between two pieces of a text.

use super::{Text, is_high_surrogate, is_low_surrogate};

#[derive(Clone, Copy, Default)]
pub struct Pairs {
    /// A high surrogate that ended the last piece, and that the next may complete.
    open: Option<u16>,
}

impl Pairs {
    /// Hands on `piece` in runs that can each be encoded alone.
    pub fn push(&mut self, mut piece: Text, mut take: impl FnMut(Text)) {
        if piece.units() == 0 {
            return;
        }
        if let (Some(high), Text::Utf16([low, rest @ ..])) = (self.open, piece)
            && is_low_surrogate(*low)
        {
            self.open = None;
            take(Text::Utf16(&[high, *low]));
            piece = Text::Utf16(rest);
        }
        self.close(&mut take);
        if let Text::Utf16([rest @ .., last]) = piece
            && is_high_surrogate(*last)
        {
            self.open = Some(*last);
            piece = Text::Utf16(rest);
        }
        take(piece);
    }

    /// Hands on a surrogate that nothing will complete.
    pub fn close(&mut self, take: impl FnOnce(Text)) {
        if let Some(high) = self.open.take() {
            take(Text::Utf16(&[high]));
        }
    }

    /// What [`Self::close`] would add, in UTF-8.
    pub fn open_bytes(self) -> usize {
        self.open.map_or(0, |_| char::REPLACEMENT_CHARACTER.len_utf8())
    }
}
