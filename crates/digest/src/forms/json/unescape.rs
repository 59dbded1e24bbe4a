//! Turns the pieces of a JSON string back into the text that it holds.

use memchr::memchr;

#[derive(Default)]
pub struct Unescaper {
    /// An escape that has begun and not ended.
    open: Vec<u8>,
    /// The first half of a surrogate pair.
    high: Option<u16>,
}

impl Unescaper {
    pub fn write(&mut self, mut piece: &[u8], out: &mut Vec<u8>) {
        while !piece.is_empty() {
            let plain = if self.open.is_empty() { memchr(b'\\', piece).unwrap_or(piece.len()) } else { 0 };
            if plain > 0 {
                self.push_units(None, out);
                out.extend_from_slice(&piece[..plain]);
            } else {
                self.open.push(piece[0]);
                if let Some(unit) = unit_of(&self.open) {
                    let is_high = (0xD800..0xDC00).contains(&unit);
                    self.push_units((!is_high).then_some(unit), out);
                    self.high = is_high.then_some(unit);
                    self.open.clear();
                }
            }
            piece = &piece[plain.max(1)..];
        }
    }

    fn push_units(&mut self, unit: Option<u16>, out: &mut Vec<u8>) {
        for decoded in char::decode_utf16(self.high.take().into_iter().chain(unit)) {
            out.extend(decoded.unwrap_or(char::REPLACEMENT_CHARACTER).encode_utf8(&mut [0; 4]).bytes());
        }
    }
}

/// `None` until the escape is whole.
fn unit_of(escape: &[u8]) -> Option<u16> {
    Some(match escape {
        [_, b'n'] => 0x0A,
        [_, b'r'] => 0x0D,
        [_, b't'] => 0x09,
        [_, b'b'] => 0x08,
        [_, b'f'] => 0x0C,
        [_, b'u', digits @ ..] if digits.len() == 4 => {
            str::from_utf8(digits).ok().and_then(|hex| u16::from_str_radix(hex, 16).ok()).unwrap_or(0xFFFD)
        }
        [_] | [_, b'u', ..] => return None,
        _ => u16::from(escape[1]),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_piece_may_end_inside_an_escape_or_a_pair() {
        let written = r#"a\n\"\\n\u4e2d\ud83d\ude00\ud83d中\uZZZZ\/"#.as_bytes();
        for size in 1..written.len() {
            let (mut unescaper, mut out) = (Unescaper::default(), Vec::new());
            written.chunks(size).for_each(|piece| unescaper.write(piece, &mut out));
            assert_eq!(String::from_utf8(out).unwrap(), "a\n\"\\n中😀\u{FFFD}中\u{FFFD}/");
        }
    }
}
