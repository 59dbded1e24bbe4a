//! What one line looks like, whatever its words say.

use dsh_spill_scan::lanes::{Lanes, any, count, positions, starts_with_any};

use super::rules::{self, Meaning, Meanings};

pub fn is_blank(line: &[u8]) -> bool {
    // From the end, since that seldom has spaces.
    line.trim_ascii_end().is_empty()
}

/// What follows the white space at its start.
#[inline]
pub fn unindented(line: &[u8]) -> &[u8] {
    if line.first() > Some(&b' ') { line } else { line[leading_spaces(line)..].trim_ascii_start() }
}

/// It counts eight at a time, and may miss the last few of a short line.
#[inline]
fn leading_spaces(line: &[u8]) -> usize {
    let mut spaces = 0;
    for &eight in line.as_chunks().0 {
        let others = u64::from_le_bytes(eight) ^ u64::from_le_bytes([b' '; 8]);
        spaces += others.trailing_zeros() as usize / 8;
        if others != 0 {
            break;
        }
    }
    spaces
}

/// A tab counts as four.
pub fn indent_of(line: &[u8]) -> usize {
    let width = |byte: &u8| match byte {
        b' ' => Some(1),
        b'\t' => Some(4),
        _ => None,
    };
    let spaces = leading_spaces(line);
    spaces + line[spaces..].iter().map_while(width).sum::<usize>()
}

pub fn is_indented(line: &[u8]) -> bool {
    matches!(line, [b' ' | b'\t', ..])
}

/// A few NULs only separate names, as from `find -print0`.
pub fn is_binary(line: &[u8]) -> bool {
    let [controls, nuls] = count(line, |lanes| {
        [lanes.within(1..=6) | lanes.within(0x0E..=0x1F) & !lanes.equal(0x1B), lanes.equal(0)]
    });
    controls >= 2 && controls * 64 > line.len() || nuls * 4 > line.len()
}

/// It has a log level near its start.
pub fn is_logged(line: &[u8]) -> bool {
    let is_level = |word: &[u8]| matches!(word, b"INFO" | b"DEBU" | b"WARN" | b"TRAC");
    let start = &line[..line.len().min(48)];
    let lanes = Lanes::of(start);
    let capitals = lanes.within(b'A'..=b'Z');
    let shouted = capitals & capitals >> 1 & capitals >> 2 & capitals >> 3;
    shouted != 0 && start[shouted.trailing_zeros() as usize..].windows(4).any(is_level)
        || lanes.beyond_ascii() != 0 && start.windows(6).any(|word| word == "信息".as_bytes())
}

/// Of a stack trace.
pub fn is_frame(line: &[u8]) -> bool {
    rules::first_of(const { Meanings::of(&[Meaning::Frame, Meaning::FrameInward]) }, line).is_some()
}

/// Whether a path, or the one in a frame, is not the user's to change.
pub fn is_library(path: &[u8]) -> bool {
    rules::is(Meaning::Library, path)
}

/// Source under a finding, or what points into it.
pub fn is_snippet(line: &[u8]) -> bool {
    let text = unindented(line);
    let after_number = leading_number(text.strip_prefix(b"> ").unwrap_or(text))
        .map_or(text, |(_, rest)| rest.trim_ascii_start());
    matches!(after_number, [b'|' | b'^' | b'~', ..] | [b':', b' ', ..] | [0xE2, 0x94 | 0x95, ..])
        || after_number.len() < text.len() && matches!(after_number, [b'+' | b'-', b' ', ..])
}

pub fn is_code(line: &[u8]) -> bool {
    const STARTS: [&str; 16] = [
        "//", "/*", "* ", "# ", "def ", "class ", "import ", "from ", "return ", "if ", "for ", "raise ",
        "const ", "let ", "export ", "self.",
    ];
    matches!(line, [.., b'{' | b'}' | b';']) || starts_with_any(line, &STARTS)
}

pub fn is_prose(line: &[u8]) -> bool {
    let [spaces, beyond_ascii] = count(line, |lanes| [lanes.equal(b' '), lanes.beyond_ascii()]);
    let others =
        |lanes: &Lanes| [lanes.within(b'/'..=b':') | lanes.within(b'<'..=b'>') | lanes.within(b'['..=b'`')];
    (spaces >= 8 || beyond_ascii >= 60) && line[0] != b'[' && count(line, others)[0] * 16 < line.len()
}

/// Which UTF-16 it is, if every other byte is a NUL.
pub fn utf16_order(text: &[u8]) -> Option<&'static str> {
    let text = &text[..text.len().min(4096)];
    let [apart, nuls] = count(text, |lanes| {
        let nuls = lanes.equal(0);
        [nuls & !nuls >> 1 & nuls >> 2, nuls]
    });
    // A byte order mark may have become two U+FFFD.
    let start =
        text.strip_prefix("\u{FFFD}\u{FFFD}".as_bytes()).or(text.strip_prefix(b"\xFE\xFF")).unwrap_or(text);
    (apart * 5 > text.len() && apart * 2 > nuls).then_some(if start.starts_with(b"\0") {
        "UTF-16BE"
    } else {
        "UTF-16LE"
    })
}

/// It ends as the name of a file does, in a dot and a few letters.
pub fn has_extension(path: &[u8]) -> bool {
    let length =
        path.iter().rev().take(9).take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'+').count();
    let (stem, extension) = path.split_at(path.len() - length);
    stem.ends_with(b".") && extension.first().is_some_and(u8::is_ascii_alphabetic)
}

/// It could be the path of a file, and is neither a time, an address nor a sentence.
pub fn is_path(path: &[u8]) -> bool {
    if matches!(path, [] | [b' ' | b'[' | b'(' | b'#' | b'-' | b'\'' | b'{', ..]) {
        return false;
    }
    let has = |marks: [u8; 2]| any(path, |lanes| lanes.any_of(marks));
    let (is_file, mut spaces) = (has_extension(path), positions(path, |lanes| lanes.equal(b' ')));
    let is_likely = match spaces.next() {
        None => is_file || has(*b"/\\") && path.iter().any(u8::is_ascii_alphabetic),
        Some(first) => {
            is_file
                && match spaces.take(3).count() {
                    3 => false,
                    more => path[..first].contains(&b'/') || more == 0 && !has(*b"/\\"),
                }
        }
    };
    let strange = |lanes: &Lanes| lanes.any_of(*b"\"|*") | lanes.within(b';'..=b'?') | lanes.within(0..=0x1F);
    is_likely && !any(path, strange)
}

pub fn is_hit(line: &[u8]) -> bool {
    after_hit(line).is_some()
}

/// What follows the start of a search hit, such as `src/a.c:12:` or `src/a.c-12-`. A finding has a column after that.
pub fn after_hit(line: &[u8]) -> Option<&[u8]> {
    let marks = |lanes: &Lanes| lanes.any_of(*b":-") & lanes.digits() >> 1;
    let rest = positions(line, marks).take(4).find_map(|at| {
        let rest = leading_number(&line[at + 1..])?.1.strip_prefix(&line[at..=at])?;
        is_path(&line[..at]).then_some(rest)
    });
    rest.filter(|rest| !matches!(leading_number(rest), Some((_, [b':', b' ', ..]))))
}

/// What follows a tag such as `[ERROR]`, and the spaces after that.
pub fn without_tag(line: &[u8]) -> &[u8] {
    let is_tag = |&end: &usize| line.starts_with(b"[") && line[1..end].iter().all(u8::is_ascii_uppercase);
    memchr::memchr(b']', line).filter(is_tag).map_or(line, |end| &line[end + 1..]).trim_ascii_start()
}

/// The number that `text` starts with, and what follows it.
pub fn leading_number(text: &[u8]) -> Option<(u64, &[u8])> {
    let (digits, rest) = text.split_at(text.iter().take(18).take_while(|byte| byte.is_ascii_digit()).count());
    (!digits.is_empty()).then(|| (digits.iter().fold(0, |n, digit| n * 10 + u64::from(digit & 15)), rest))
}

pub fn contains(text: &[u8], part: &str) -> bool {
    find(text, part).is_some()
}

/// For short texts, where setting up a proper search would cost more than the search.
pub fn find(text: &[u8], part: impl AsRef<[u8]>) -> Option<usize> {
    let part = part.as_ref();
    memchr::memchr_iter(*part.first()?, text).find(|&at| text[at..].starts_with(part))
}

/// Where `part`, which is a slice of `text`, starts in it.
pub fn offset_in(text: &[u8], part: &[u8]) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}
