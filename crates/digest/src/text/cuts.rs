//! Where text may be cut. A redactor that runs after us sees only the page, and knows a secret by what stands beside
//! it. So no cut parts a word, or a value from its name, and where one has to, the two sides are shown together.

use std::ops::Range;

use dsh_spill_scan::lanes::{self, Lanes};
use dsh_spill_scan::utf8::is_continuation;
use memchr::memrchr2;

use super::Traits;
use super::look::find;
use super::split::Fresh;

/// A longer line is cut into pieces.
pub const MAX_PIECE_BYTES: usize = 640;
/// A longer word may lose its end.
const MAX_WORD_BYTES: usize = 200;
/// A record of JSON or an element of XML starts a piece of its own, unless the piece before would be shorter than this.
const MIN_RECORD_BYTES: usize = 48;

/// Cuts one long row after another into pieces.
#[derive(Default)]
pub struct Cutter {
    max_whole_bytes: usize,
    /// What the next piece of a row that has been cut starts with.
    next: Option<Traits>,
    in_string: bool,
}

impl Cutter {
    /// A small room needs small pieces.
    pub fn new(max_room: usize) -> Self {
        Self { max_whole_bytes: (max_room / 6).clamp(80, MAX_PIECE_BYTES), ..Self::default() }
    }

    pub fn anew(&self) -> Self {
        Self { max_whole_bytes: self.max_whole_bytes, ..Self::default() }
    }

    /// Hands over the pieces of `row`, or unless it `has_ended`, those that more text cannot change. Returns their size.
    #[inline]
    pub fn cut(&mut self, row: &Fresh, has_ended: bool, take: &mut impl FnMut(&Fresh)) -> usize {
        if has_ended && self.next.is_none() && row.text.len() <= self.max_whole_bytes {
            take(row);
            return row.text.len();
        }
        self.cut_long(row, has_ended, take)
    }

    #[inline(never)]
    fn cut_long(&mut self, row: &Fresh, has_ended: bool, take: &mut impl FnMut(&Fresh)) -> usize {
        let mut start = 0;
        while has_ended || row.text.len() - start > MAX_PIECE_BYTES {
            let rest = &row.text[start..];
            let (length, leans) = self.first_cut(&rest[..rest.len().min(MAX_PIECE_BYTES)], rest.len());
            let mut traits =
                self.next.take().map_or(row.traits, |next| (row.traits - Traits::AFTER_CR) | next);
            self.in_string = length < rest.len() && ends_in_string(&rest[..length], self.in_string);
            if length < rest.len() {
                traits |= Traits::GOES_ON;
                traits.set(Traits::ENDS_IN_STRING, self.in_string);
                self.next = Some(if leans { Traits::CONTINUES | Traits::LEANS } else { Traits::CONTINUES });
            }
            take(&Fresh { text: &rest[..length], buffer: &row.buffer[start..], traits, ..*row });
            start += length;
            if self.next.is_none() {
                break;
            }
        }
        start
    }

    /// The length of the first piece of `text`, which starts so many `bytes`, and whether the next one leans on it.
    fn first_cut(&self, text: &[u8], bytes: usize) -> (usize, bool) {
        let usual = self.max_whole_bytes / 2;
        if let Some(cut) = self.natural_cut(text, usual) {
            return cut;
        } else if bytes <= usual + usual / 4 {
            return (bytes, false);
        }
        let least = usual / 8 * 5;
        let places = || (least..=usual).rev().chain(usual + 1..text.len()).chain((least / 4..least).rev());
        let after_space = |&at: &usize| text[at - 1] == b' ' && text[at] != b' ';
        let is_safe = |&at: &usize| !parts_a_value(text, at);
        let safe = places().filter(after_space).find(is_safe);
        match safe.or_else(|| places().filter(|&at| is_between_words(text, at)).find(is_safe)) {
            Some(at) => (at, false),
            None if bytes == text.len() => (bytes, false),
            None => {
                let is_boundary = |&at: &usize| !is_continuation(text[at]) && text[at - 1] != b'\\';
                // `-----END` must stay in one piece to be found.
                let last = find(&text[text.len().saturating_sub(16)..], "-").map_or(0, |_| 20);
                let in_long_word =
                    || (MAX_WORD_BYTES..text.len().saturating_sub(last)).rev().find(is_boundary);
                (places().find(after_space).or_else(in_long_word).unwrap_or(text.len()), true)
            }
        }
    }

    /// Where the text's own syntax ends a line or starts a record, or failing that, starts a member.
    fn natural_cut(&self, text: &[u8], usual: usize) -> Option<(usize, bool)> {
        let marks = |lanes: &Lanes| lanes.any_of(*b"\"\\") | lanes.equal(b'>') & lanes.equal(b'<') >> 1;
        let (mut in_string, mut escaped, mut member) = (self.in_string, usize::MAX, None);
        for at in lanes::positions(text, marks) {
            if at > usual && member.is_some() {
                break;
            }
            match text[at..] {
                _ if at == escaped => {}
                [b'\\', b'n', _, ..] if in_string && at > 4 && !parts_a_quote(text, at + 2, b'\'') => {
                    return Some((at + 2, awaits_value(&text[..at])));
                }
                [b'\\', ..] => escaped = at + 1,
                [b'"', ..] => {
                    in_string = !in_string || opens_value(text, at);
                    match text[..at] {
                        _ if !in_string || at < MIN_RECORD_BYTES => {}
                        [.., b',' | b'[', b'{'] | [.., b',', b' ', b'{'] => return Some((at - 1, false)),
                        [.., b','] | [.., b',', b' '] if at > usual / 2 => member = Some(at),
                        _ => {}
                    }
                }
                [b'>', b'<', b'A'..=b'Z' | b'a'..=b'z', ..] if !in_string && at >= MIN_RECORD_BYTES => {
                    let tag = &text[memchr::memrchr(b'<', &text[..at]).unwrap_or(0)..at];
                    if tag.starts_with(b"</") || tag.ends_with(b"/") {
                        return Some((at + 1, false));
                    }
                    member = Some(at + 1).filter(|_| at > usual / 2).or(member);
                }
                _ => {}
            }
        }
        member.filter(|_| text.len() > usual + usual / 4).map(|at| (at, false))
    }
}

fn ends_in_string(text: &[u8], mut in_string: bool) -> bool {
    let mut escaped = usize::MAX;
    for at in lanes::positions(text, |lanes| lanes.any_of(*b"\"\\")) {
        match text[at] {
            _ if at == escaped => {}
            b'\\' => escaped = at + 1,
            _ => in_string = !in_string || opens_value(text, at),
        }
    }
    in_string
}

/// A quote after a quoted key opens a string, however many stray quotes have come before it.
#[inline]
fn opens_value(text: &[u8], quote: usize) -> bool {
    matches!(text[..quote], [.., b'A'..=b'z', b'"', b':'] | [.., b'A'..=b'z', b'"', b':', b' '])
}

/// It is after a space or a separator, before a tag, or beside a character of a script that has no spaces.
fn is_between_words(text: &[u8], at: usize) -> bool {
    matches!(text[at - 1], b' ' | b'\t' | b',' | b';' | b'}' | 0) && !is_continuation(text[at])
        || matches!(text[at - 1..], [b'>', b'<', b'A'..=b'z', ..] | [b'[', b'[', ..] | [b']', b']', ..])
        || (0xE3..=0xED).contains(&text[at])
}

/// Whether a cut there would part a value from its name, or from its closing quote.
fn parts_a_value(text: &[u8], at: usize) -> bool {
    let before = text[..at].trim_ascii_end();
    let (earlier, last_word) = before.split_at(before.iter().rposition(|&byte| byte == b' ').unwrap_or(0));
    // As in `--password x`, `Authorization: Basic x` and `name = x`.
    let is_flag = last_word.trim_ascii_start().starts_with(b"--") && !last_word.contains(&b'=');
    let is_scheme = last_word[..].iter().skip(1).all(u8::is_ascii_alphabetic) && earlier.ends_with(b":");
    // A value in a script with no spaces.
    let is_in_value =
        before.len() == at && text[at] >= 0xE3 && has_name(&last_word[last_word.len().saturating_sub(96)..]);
    awaits_value(before)
        || is_flag
        || is_scheme && last_word.get(1).is_some_and(u8::is_ascii_uppercase)
        || is_in_value
        || matches!(text[at..].trim_ascii_start(), [b'=' | b':', ..])
        || parts_a_quote(text, at, b'"')
        || parts_a_quote(text, at, b'\'')
}

fn has_name(word: &[u8]) -> bool {
    word.iter().any(|byte| b"=:".contains(byte)) || find(word, "：").is_some()
}

/// Whether the last such `quote` before that position opens the value of a name, not far away.
fn parts_a_quote(text: &[u8], at: usize, quote: u8) -> bool {
    let mut before = &text[at.saturating_sub(MAX_WORD_BYTES)..at];
    while let Some(found) = memchr::memrchr(quote, before) {
        before = &before[..found];
        match before.strip_suffix(b"\\") {
            Some(unescaped) if !awaits_value(unescaped) => {}
            unescaped => return awaits_value(unescaped.unwrap_or(before)),
        }
    }
    false
}

/// Whether `text` ends in `name:`, `name=` or `Bearer`, so that what comes next may be a secret.
#[inline(always)]
pub fn awaits_value(text: &[u8]) -> bool {
    matches!(text.last(), Some(..=b' ' | b':' | b'=' | b'>' | b'|' | b'\\' | b'-' | b'r' | 0x9A))
        && ends_in_name(text)
}

fn ends_in_name(text: &[u8]) -> bool {
    let name = match text.trim_ascii_end() {
        [name @ .., b':' | b'='] | [name @ .., b'=', b'>'] | [name @ .., 0xEF, 0xBC, 0x9A] => name,
        // YAML's marks for a block, and a shell's for a line that goes on.
        [before @ .., b' ', b'|' | b'>' | b'\\']
        | [before @ .., b' ', b'|' | b'>', b'-']
        | [before @ .., b'\\'] => {
            let [name @ .., b':' | b'='] = before.trim_ascii_end() else { return false };
            name
        }
        [.., b'B' | b'b', b'e', b'a', b'r', b'e', b'r'] => return true,
        _ => return false,
    };
    // The `12:` of a place in a file names nothing.
    let word = name.trim_ascii_end().iter().rev().take(64);
    word.take_while(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_-\"'\\]".contains(byte))
        .any(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii())
}

/// The longest start of `text`, of about so many bytes at most, that ends at a safe cut. It may be empty.
pub fn start_of(text: &[u8], max_bytes: usize) -> &[u8] {
    let text = &text[..find(text, "-----BEGIN").unwrap_or(text.len())];
    if text.len() <= max_bytes {
        return text.trim_ascii_end();
    }
    let is_safe = |&at: &usize| {
        is_between_words(text, at) && !parts_a_quote(text, at, b'"') && !parts_a_quote(text, at, b'\'')
    };
    text[..(1..=max_bytes).rev().find(is_safe).unwrap_or(0)].trim_ascii_end()
}

/// What a note may quote for that `range` of a piece: whole words, with any name that they follow, and no `"`.
pub fn quote_of(text: &[u8], range: Range<usize>, max_bytes: usize) -> Option<&[u8]> {
    let is_in_word = |byte: u8| byte.is_ascii_alphanumeric() || b"_-+/".contains(&byte);
    let splits_word =
        |at: usize| at > 0 && at < text.len() && is_in_word(text[at - 1]) && is_in_word(text[at]);
    let follows_name = |at: usize| {
        let word = &text[memrchr2(b' ', b'\t', &text[..at]).unwrap_or(0)..at];
        (1..=word.len()).any(|end| b":=".contains(&word[end - 1]) && awaits_value(&word[..end]))
    };
    let is_start = |&at: &usize| {
        at == 0
            || !splits_word(at) && !is_continuation(text[at]) && !parts_a_value(text, at) && !follows_name(at)
    };
    let start = (range.start.saturating_sub(max_bytes / 2)..=range.start).rev().find(is_start)?;
    let end = (range.end..).find(|&at| !splits_word(at))?;
    let end = memchr::memchr(b'"', &text[start..end]).map_or(end, |quote| start + quote);
    let quote = start_of(&text[start..end], max_bytes);
    let is_open = parts_a_quote(text, start + quote.len(), b'\'');
    (start + quote.len() > range.start && !is_open)
        .then(|| quote.trim_ascii_start())
        .filter(|quote| !quote.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_awaited_after_a_name_and_not_after_a_place() {
        for text in ["password:", "  \"token\": ", "KEY=", "'a' =>", "key: |", "A=\\", "x Bearer ", "密码："]
        {
            assert!(awaits_value(text.as_bytes()), "{text}");
        }
        for text in ["a.c:12:", "a.ts(1,2):", "=====", "password: x", "a |"] {
            assert!(!awaits_value(text.as_bytes()), "{text}");
        }
    }

    #[test]
    fn a_quote_takes_in_the_name_before_it_and_stops_before_a_double_quote() {
        for (text, wanted, quote) in [
            ("a.ts(1,2): error TS61: no", "TS61", Some("TS61")),
            ("warning token: AB123 is old", "AB123", Some("token: AB123")),
            ("x key=ab.CD123 y", "CD123", Some("key=ab.CD123")),
            ("the passwords", "password", Some("passwords")),
            ("def f(a=\"b\")", "def f(a=\"b\")", Some("def f(a=")),
            ("{\"key\": \"one two\"}", "two", None),
        ] {
            let start = text.find(wanted).unwrap();
            assert_eq!(
                quote_of(text.as_bytes(), start..start + wanted.len(), 80),
                quote.map(str::as_bytes),
                "{text}"
            );
        }
    }
}
