//! Cuts a row into its fields.

use dsh_spill_scan::lanes::{count, places};
use memchr::memchr;

use crate::devices::tokens::Token;
use crate::text::look::is_wordless;

/// The upright of a drawn box.
const BAR: &[u8] = "│".as_bytes();

#[derive(Clone, Copy, PartialEq)]
pub enum Separator {
    Byte(u8),
    Bar,
    /// Any run of spaces.
    Spaces,
}

impl Separator {
    pub const MARKS: [Self; 5] =
        [Self::Byte(b','), Self::Byte(b'\t'), Self::Byte(b';'), Self::Byte(b'|'), Self::Bar];

    pub fn fields(self, line: &[u8]) -> impl Iterator<Item = &[u8]> {
        let mut rest = Some(if self == Self::Spaces { without_mark(line) } else { line });
        std::iter::from_fn(move || {
            let text = if self == Self::Spaces {
                Some(rest?.trim_ascii_start()).filter(|text| !text.is_empty())?
            } else {
                rest?
            };
            let (end, width) = match self {
                Self::Spaces => (text.iter().position(|&byte| byte == b' '), 1),
                Self::Bar => {
                    ((0..text.len()).find(|&at| text[at] == BAR[0] && text[at..].starts_with(BAR)), BAR.len())
                }
                Self::Byte(separator) => {
                    let (mut is_quoted, may_be_quoted) = (false, text.trim_ascii_start().starts_with(b"\""));
                    let ends_field = |&byte: &u8| {
                        is_quoted ^= byte == b'"' && may_be_quoted;
                        byte == separator && !is_quoted
                    };
                    (text.iter().position(ends_field), 1)
                }
            };
            rest = end.map(|end| &text[end + width..]);
            Some(text[..end.unwrap_or(text.len())].trim_ascii())
        })
    }

    pub fn split(self, line: &[u8], tokens: &mut Vec<Token>) {
        tokens.clear();
        // Where a comma is the decimal mark, a semicolon parts the fields.
        tokens.extend(self.fields(line).map(|field| Token::of_field(field, self == Self::Byte(b';'))));
    }

    /// Whether it stands in `line` as in a sentence or in source, with a space after it.
    pub fn is_punctuation(self, line: &[u8]) -> bool {
        let Self::Byte(mark @ (b',' | b';')) = self else { return false };
        let [all, spaced, spaces] = count(line, |lanes| {
            let (marks, spaces) = (lanes.equal(mark), lanes.equal(b' '));
            [marks, marks & spaces >> 1, spaces]
        });
        spaced * 2 >= all && (spaces > spaced + 1 || line.ends_with(&[mark]))
    }
}

/// A mark may stand before the first column, as `*` does for the current one of several things.
fn without_mark(line: &[u8]) -> &[u8] {
    match line.trim_ascii_start() {
        [b'*' | b'+' | b'!' | b'>', b' ', rest @ ..] => rest,
        line => line,
    }
}

/// Which marks a row has, as one more value to watch.
pub fn marks_of(line: &[u8]) -> Token {
    let marks = places(line, |lanes| lanes.any_of(*b"*!?") | lanes.any_of(*b"+>") & lanes.equal(b' ') >> 1);
    Token::of_set(marks.fold(0, |set, at| set | 1 << (line[at] % 32)))
}

pub fn is_aligned(line: &[u8]) -> bool {
    count(line, |lanes| [lanes.within(b'!'..=0xFF) & lanes.equal(b' ') >> 1 & lanes.equal(b' ') >> 2]) >= [2]
}

pub fn is_numeric(line: &[u8]) -> bool {
    line.iter().all(|byte| byte.is_ascii_digit() || matches!(byte, b' ' | b'.' | b'-' | b'+' | b'e' | b'E'))
        && line.iter().any(u8::is_ascii_digit)
}

/// It is blank, or is drawn with dashes or the lines of a box.
#[inline]
pub fn is_ruling(line: &[u8]) -> bool {
    let is_drawn = |piece: &[u8]| matches!(piece, [0xE2, 0x94 | 0x95, _]);
    is_wordless(line) || line[0] == 0xE2 && memchr(b' ', line).is_none() && line.chunks(3).all(is_drawn)
}
