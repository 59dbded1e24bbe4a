//! What a string of JSON is, by its look alone.

use dsh_spill_scan::lanes::count;

use crate::text::look::{contains, leading_number};

/// A string is judged by so much of its start.
const JUDGED_BYTES: usize = 160;

#[derive(Clone, Copy, PartialEq)]
pub enum Look {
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

pub const LOOKS: [Look; 6] = [Look::Short, Look::Version, Look::Time, Look::Prose, Look::Code, Look::Opaque];

pub fn look_of(string: &[u8]) -> Look {
    let start = &string[..string.len().min(JUDGED_BYTES)];
    match start {
        [b'1' | b'2', _, _, _, b'-', _, _, b'-', ..] if start.len() <= 35 => return Look::Time,
        _ if is_version(start) => return Look::Version,
        _ if is_opaque(start) => return Look::Opaque,
        [b'@', b'@', ..] => return Look::Code,
        _ => {}
    }
    let [spaces, beyond_ascii, plain] = count(start, |lanes| {
        [lanes.equal(b' '), lanes.beyond_ascii(), lanes.letters() | lanes.digits() | lanes.any_of(*b".,'`")]
    });
    // Python writes each character beyond ASCII as an escape.
    let is_escaped = start.starts_with(b"\\u") && !start.starts_with(b"\\u00");
    match () {
        _ if is_escaped && start.len() > 36 => Look::Prose,
        _ if spaces < 3 && beyond_ascii < 18 => Look::Short,
        _ if (spaces + beyond_ascii + plain) * 8 >= start.len() * 7 => Look::Prose,
        _ => Look::Code,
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
            ("node_modules/es-errors", Look::Short),
            ("getElementsByTagNameNS", Look::Short),
            ("x86_64-unknown-linux-gnu", Look::Short),
            ("7.1.0-dev.20261021.1", Look::Version),
            ("2026-03-01T19:58:07Z", Look::Time),
            (r"Why not use `load` here?\r\n\r\nIt holds the lock already.", Look::Prose),
            ("这里为什么不加锁？", Look::Prose),
            (r"@@ -1,2 +1,3 @@ a heading of plain words", Look::Code),
            (r"if (a) {\n  f(a[0]);\n}", Look::Code),
            ("https://example.org/a", Look::Opaque),
            ("b6589fc6ab0dc82cf12099d1c2d40ab994e8410c", Look::Opaque),
            ("sha512-NuHqBY1PB/D8xU6s/thBgOAiAP7HOYDQ32+BFZILJ8ivkUkAHQnWfn6WhL79Owj1qmU==", Look::Opaque),
        ] {
            assert!(look_of(string.as_bytes()) == look, "{string}");
        }
    }
}
