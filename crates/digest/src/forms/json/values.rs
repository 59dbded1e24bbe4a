//! What a string of JSON is, by its look alone.

use dsh_spill_scan::lanes::count;

use crate::text::look::{contains, leading_number};

/// A string is judged by so much of its start.
const JUDGED_BYTES: usize = 160;

#[derive(Clone, Copy, PartialEq)]
pub enum Appearance {
    /// A name, a path, a status or a number.
    Short,
    Version,
    Time,
    /// What a person wrote.
    Prose,
    /// Words among many marks, as in source or a patch.
    Code,
    /// A URL or a hash.
    Opaque,
}

pub const APPEARANCES: [Appearance; 6] = [
    Appearance::Short,
    Appearance::Version,
    Appearance::Time,
    Appearance::Prose,
    Appearance::Code,
    Appearance::Opaque,
];

pub fn appearance_of(string: &[u8]) -> Appearance {
    let start = &string[..string.len().min(JUDGED_BYTES)];
    match start {
        [b'1' | b'2', _, _, _, b'-', _, _, b'-', ..] if start.len() <= 35 => return Appearance::Time,
        _ if is_version(start) => return Appearance::Version,
        _ if is_opaque(start) => return Appearance::Opaque,
        [b'@', b'@', ..] => return Appearance::Code,
        _ => {}
    }
    let [spaces, beyond_ascii, plain] = count(start, |lanes| {
        [lanes.equal(b' '), lanes.beyond_ascii(), lanes.letters() | lanes.digits() | lanes.any_of(*b".,'`")]
    });
    // Python writes each character beyond ASCII as an escape.
    let is_escaped = start.starts_with(b"\\u") && !start.starts_with(b"\\u00");
    match () {
        _ if is_escaped && start.len() > 36 => Appearance::Prose,
        _ if spaces < 3 && beyond_ascii < 18 => Appearance::Short,
        _ if (spaces + beyond_ascii + plain) * 8 >= start.len() * 7 => Appearance::Prose,
        _ => Appearance::Code,
    }
}

/// Such as `1.2.3-rc.1` or `^2.0`.
#[inline]
pub fn is_version(string: &[u8]) -> bool {
    let digits = if let [b'^' | b'~' | b'v', rest @ ..] = string { rest } else { string };
    matches!(leading_number(digits), Some((_, [b'.', b'0'..=b'9', ..]))) && !string.contains(&b' ')
}

#[inline]
pub fn is_opaque(string: &[u8]) -> bool {
    string.len() >= 16 && (contains(&string[..16], "://") && !string.contains(&b' ') || is_hash(string))
}

/// In a hash, digits, capitals and small letters follow each other at random.
pub fn is_hash(string: &[u8]) -> bool {
    let start = &string[..string.len().min(60)];
    let [allowed, digits, changes] = count(start, |lanes| {
        let (digits, capitals, small) =
            (lanes.digits(), lanes.within(b'A'..=b'Z'), lanes.within(b'a'..=b'z'));
        let letters = capitals | small;
        let changes = digits & letters >> 1 | letters & digits >> 1 | small & capitals >> 1;
        [digits | letters | lanes.any_of(*b"+/=_-:"), digits, changes]
    });
    allowed == start.len() && digits > 0 && changes * 5 > start.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_is_told_by_its_look() {
        for (string, look) in [
            ("node_modules/es-errors", Appearance::Short),
            ("getElementsByTagNameNS", Appearance::Short),
            ("x86_64-unknown-linux-gnu", Appearance::Short),
            ("7.1.0-dev.20261021.1", Appearance::Version),
            ("2026-03-01T19:58:07Z", Appearance::Time),
            (r"Why not use `load` here?\r\n\r\nIt holds the lock already.", Appearance::Prose),
            ("这里为什么不加锁？", Appearance::Prose),
            (r"@@ -1,2 +1,3 @@ a heading of plain words", Appearance::Code),
            (r"if (a) {\n  f(a[0]);\n}", Appearance::Code),
            ("https://example.org/a", Appearance::Opaque),
            ("b6589fc6ab0dc82cf12099d1c2d40ab994e8410c", Appearance::Opaque),
            (
                "sha512-NuHqBY1PB/D8xU6s/thBgOAiAP7HOYDQ32+BFZILJ8ivkUkAHQnWfn6WhL79Owj1qmU==",
                Appearance::Opaque,
            ),
        ] {
            assert!(appearance_of(string.as_bytes()) == look, "{string}");
        }
    }
}
