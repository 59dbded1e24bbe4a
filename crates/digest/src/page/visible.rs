//! Text with a visible stand-in for each control character but the tab, and for what is not UTF-8.

use std::fmt::{self, Display, Write};
use std::io;

use dsh_spill_scan::utf8::lossy;

use crate::read::pieces::Pieces;
use crate::text::Traits;

const MAY_NEED_STAND_INS: Traits = Traits::HAS_CONTROLS.union(Traits::BEYOND_ASCII);

pub struct Visible<'a>(pub &'a [u8]);

impl Visible<'_> {
    /// The size of a piece on the page.
    #[inline]
    pub fn bytes_of(pieces: &Pieces, at: usize) -> usize {
        let text = Visible(pieces.text(at));
        if pieces.list[at].is(MAY_NEED_STAND_INS) {
            text.clean().map_or_else(|| text.to_string().len(), str::len)
        } else {
            text.0.len()
        }
    }

    #[inline]
    pub fn write_piece(pieces: &Pieces, at: usize, out: &mut Vec<u8>) {
        match pieces.list[at].is(MAY_NEED_STAND_INS) {
            true => _ = io::Write::write_fmt(out, format_args!("{}", Visible(pieces.text(at)))),
            false => out.extend_from_slice(pieces.text(at)),
        }
    }

    /// The text itself, if it needs no stand-in.
    #[inline]
    fn clean(&self) -> Option<&str> {
        // The controls beyond ASCII start with 0xC2.
        let is_suspect = |byte: u8| (byte < b' ') & (byte != b'\t') | (byte == 0x7F) | (byte == 0xC2);
        str::from_utf8(self.0)
            .ok()
            .filter(|_| !self.0.iter().fold(false, |any, &byte| any | is_suspect(byte)))
    }
}

impl Display for Visible<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(clean) = self.clean() {
            return out.write_str(clean);
        }
        lossy(self.0).chars().try_for_each(|c| {
            out.write_char(match c {
                '\t' => c,
                ..' ' => char::from_u32(0x2400 + u32::from(c)).unwrap_or(c),
                '\x7F' => '␡',
                '\u{80}'..='\u{9F}' => char::REPLACEMENT_CHARACTER,
                _ => c,
            })
        })
    }
}
