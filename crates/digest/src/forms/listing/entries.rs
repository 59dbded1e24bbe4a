//! The ways in which one line of a listing is written.

use memchr::memchr;

use crate::devices::files::unquoted;
use crate::devices::tree::Size;
use crate::text::look::{contains, find, is_path, leading_number};

pub struct ListedPath<'a> {
    pub path: &'a [u8],
    pub size: Option<Size<'a>>,
}

/// It has nothing that a sentence or a report has, and is no verdict such as `FAILED`. Most lines of a listing are so.
#[inline]
pub fn is_plain_path(line: &[u8]) -> bool {
    const SMALL: u8 = 1;
    const CAPITAL: u8 = 2;
    const DOT_OR_SLASH: u8 = 4;
    const STRANGE: u8 = 8;
    static CLASSES: [u8; 256] = {
        let (mut classes, mut byte) = ([0; 256], 0);
        while byte < classes.len() {
            classes[byte] = match byte as u8 {
                b'a'..=b'z' => SMALL,
                b'A'..=b'Z' => CAPITAL,
                b'.' | b'/' => DOT_OR_SLASH,
                b'0'..=b'9' | b'-' | b'_' | b'@' => 0,
                _ => STRANGE,
            };
            byte += 1;
        }
        classes
    };
    let classes = line.iter().fold(0, |classes, &byte| classes | CLASSES[usize::from(byte)]);
    (classes == SMALL || (DOT_OR_SLASH + 1..STRANGE).contains(&classes)) && line[0] != b'-'
}

/// A path, perhaps after its size as `du` writes it, or after its details as `tar` does.
pub fn path_in(line: &[u8]) -> Option<ListedPath<'_>> {
    let Some(tab) = memchr(b'\t', line) else {
        let path = after_details(line).unwrap_or(line);
        return is_one_path(path).then_some(ListedPath { path, size: None });
    };
    let (written, path) = (&line[..tab], &line[tab + 1..]);
    let (whole, rest) = leading_number(written)?;
    let (tenths, unit) = match rest {
        [b'.' | b',', digit @ b'0'..=b'9', unit @ ..] => (u64::from(digit & 15), unit),
        _ => (0, rest),
    };
    let power = match unit {
        [] => 0,
        [letter] => b"BKMGTP".iter().position(|each| each == letter)?,
        _ => return None,
    };
    let size = Some((written, (whole * 10 + tenths).saturating_mul(1 << (10 * power))));
    let has_letter = path.iter().any(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii());
    (is_one_path(path) || path.contains(&b'/') && has_letter && !path.contains(&b'\t'))
        .then_some(ListedPath { path, size })
}

/// The path after the mode, the owner, the size and the time that an archive's listing gives.
fn after_details(line: &[u8]) -> Option<&[u8]> {
    let colon = memchr(b':', line).filter(|_| has_mode(line))?;
    let path = &line[colon + memchr(b' ', &line[colon..])? + 1..];
    Some(&path[..find(path, " -> ").unwrap_or(path.len())])
}

fn has_mode(line: &[u8]) -> bool {
    matches!(line, [b'-' | b'd' | b'l' | b'c' | b'b' | b'p' | b's', b'r' | b'-', b'w' | b'-', ..])
}

fn is_one_path(written: &[u8]) -> bool {
    let path = unquoted(written);
    let is_name =
        || !path.is_empty() && path.iter().all(|byte| byte.is_ascii_alphanumeric() || b"._-@".contains(byte));
    let has_colon = path.get(2..).is_some_and(|rest| memchr(b':', rest).is_some());
    let is_quoted_path = path.len() < written.len() && written.contains(&b'/') && !path.contains(&b'"');
    !has_colon
        && (is_path(&path)
            || is_name()
            || is_quoted_path
            || path.starts_with(b"./") && !contains(&path, "  "))
}

/// The mark before a path, such as ` M`, `??` or `*`, and the path. Of a move, it is the new one.
pub fn marked(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let is_mark = |byte: &u8| byte.is_ascii_uppercase() || b" ?!*".contains(byte);
    let (mark, paths) = match line {
        [first, second, b' ', rest @ ..] if is_mark(first) && is_mark(second) => (&line[..2], rest),
        [b' ' | b'*', b' ', rest @ ..] => (&line[..1], rest),
        [b'A'..=b'Z', b'\t', rest @ ..] | [b'A'..=b'Z', b'0'..=b'9', _, _, b'\t', rest @ ..] => {
            (&line[..1], rest)
        }
        _ => return None,
    };
    let moved = find(paths, " -> ").map(|at| at + 4).or_else(|| Some(memchr(b'\t', paths)? + 1));
    Some((mark, &paths[moved.filter(|_| !mark.trim_ascii().is_empty()).unwrap_or(0)..]))
}

/// The name in a line of `ls -l`.
#[inline]
pub fn long_entry(line: &[u8]) -> Option<&[u8]> {
    has_mode(line).then_some(())?;
    let skip_field = |rest: &'_ [u8]| Some(rest.len() - rest[memchr(b' ', rest)?..].trim_ascii_start().len());
    let start = (0..8).try_fold(0, |start, _| Some(start + skip_field(&line[start..])?))?;
    line[start..].split(|&byte| byte == b'>').next().map(|name| name.strip_suffix(b" -").unwrap_or(name))
}

/// How many columns of branches stand before the name, and the name.
pub fn on_branch(line: &[u8]) -> Option<(usize, &[u8])> {
    let (mut rest, mut columns, mut forks) = (line, 0, false);
    loop {
        rest = match rest {
            [0xE2, 0x94, glyph, after @ ..] => {
                forks |= matches!(glyph, 0x9C | 0x94);
                after
            }
            [b'-', after @ ..] if columns > 0 && line[line.len() - rest.len() - 1] != b' ' => {
                forks = true;
                after
            }
            [b'|' | b'`' | b'+' | b'\\' | b' ', after @ ..] | [0xC2, 0xA0, after @ ..] => after,
            _ => return (forks && !rest.is_empty()).then_some((columns, rest)),
        };
        columns += 1;
    }
}
