//! Cuts a row into its fields.

use dsh_spill_scan::lanes::{count, positions};
use memchr::memchr;

use crate::devices::tokens::Token;
use crate::text::look::is_wordless;

/// The upright of a drawn box.
const BAR: &[u8] = "│".as_bytes();
/// No more are looked at in one row.
const MAX_MARKS: usize = 8;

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

    /// Whether the cell that holds the byte `at` has several words. Two spaces end a cell, whatever the separator.
    fn is_in_text(self, line: &[u8], at: usize) -> bool {
        let ends_cell = |&index: &usize| match &line[index..] {
            [b' ', b' ', ..] => true,
            rest @ [first, ..] => self == Self::Byte(*first) || self == Self::Bar && rest.starts_with(BAR),
            [] => true,
        };
        let start = (0..at).rfind(ends_cell).map_or(0, |end| end + 1);
        let cell = &line[start..(at..line.len()).find(ends_cell).unwrap_or(line.len())];
        let is_word = |piece: &&[u8]| piece.iter().any(|byte| byte.is_ascii_alphabetic() || *byte >= 0xC0);
        cell.split(|&byte| byte == b' ').filter(is_word).nth(1).is_some()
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

/// Which marks a row has, as one more value to watch. In free text, or as in `g++`, they are only punctuation.
pub fn marks_of(line: &[u8], separator: Separator) -> Token {
    let marks =
        positions(line, |lanes| lanes.any_of(*b"*!?") | lanes.any_of(*b"+>") & lanes.equal(b' ') >> 1);
    let is_mark = |&at: &usize| {
        let before = &line[..at];
        let ends_word = before.last().is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'+');
        is_wordless(before) || !(ends_word && b"+>".contains(&line[at]) || separator.is_in_text(line, at))
    };
    // A report gives the name of a group only in its first row, and leaves that column blank below it.
    let starts_with_name = separator == Separator::Spaces
        && line.first().is_some_and(|byte| !byte.is_ascii_digit() && *byte != b' ');
    Token::of_set(
        marks
            .take(MAX_MARKS)
            .filter(is_mark)
            .fold(starts_with_name.into(), |set, at| set | 1 << (line[at] % 32)),
    )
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
