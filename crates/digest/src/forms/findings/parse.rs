//! How compilers and linters write a finding.

use dsh_spill_scan::lanes::{Lanes, positions};

use crate::text::look::{find, indent_of, is_path, leading_number};
use crate::text::rules::{self, Meaning};

/// A place is not looked for further into a line.
const MAX_PATH_BYTES: usize = 240;

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub path: &'a [u8],
    pub row: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub enum Gravity {
    /// It only adds to the finding before it.
    Note,
    Warning,
    #[default]
    Unstated,
    Error,
}

/// As in `a.c:1:2: message`, `a.ts(1,2): message` and `[ERROR] A.java:[1,2] message`.
pub fn placed_message(line: &[u8]) -> Option<(Place<'_>, &[u8])> {
    let before_digit = |lanes: &Lanes| {
        lanes.any_of(*b":(") & (lanes.digits() >> 1 | lanes.equal(b'[') >> 1 & lanes.digits() >> 2)
    };
    let at = positions(&line[..line.len().min(MAX_PATH_BYTES)], before_digit)
        .next()
        .filter(|_| indent_of(line) <= 2)?;
    let path = match line[..at].trim_ascii_start() {
        tagged @ [b'[', ..] => &tagged[find(tagged, "] ")? + 2..],
        [b'e' | b'w', b':', b' ', path @ ..] | path => path,
    };
    let (row, rest) = leading_number(line[at + 1..].strip_prefix(b"[").unwrap_or(&line[at + 1..]))?;
    let length = rest.iter().take_while(|byte| byte.is_ascii_digit() || b":,.-)]".contains(byte)).count();
    let message = rest[length..]
        .strip_prefix(b" ")
        .filter(|message| length > 0 || level_of(message) == Gravity::Error)?;
    is_path(path).then_some((Place { path, row }, message.strip_prefix(b"- ").unwrap_or(message)))
}

/// As in `--> a.rs:1:2`, under the message.
pub fn arrow(line: &[u8]) -> Option<Place<'_>> {
    let rest = rules::capture(Meaning::Arrow, line)?;
    let colon =
        memchr::memchr_iter(b':', rest).find(|&at| rest.get(at + 1).is_some_and(u8::is_ascii_digit))?;
    Some(Place { path: &rest[..colon], row: leading_number(&rest[colon + 1..])?.0 })
}

/// As in `  1:2  error  message  code`, under the file's name.
pub fn grouped_message(line: &[u8]) -> Option<(u64, &[u8])> {
    let (row, rest) = leading_number(line.strip_prefix(b" ")?.trim_ascii_start())?;
    Some((row, leading_number(rest.strip_prefix(b":")?)?.1.strip_prefix(b"  ")?.trim_ascii_start()))
}

/// As in `In a.sh line 1:`, over the source and its messages.
pub fn quoted_place(line: &[u8]) -> Option<Place<'_>> {
    let rest = rules::capture(Meaning::PlaceAbove, line)?;
    let at = find(rest, " line ")?;
    Some(Place { path: &rest[..at], row: leading_number(&rest[at + 6..])?.0 })
}

/// In any of the ways above.
pub fn names_a_place(line: &[u8]) -> bool {
    placed_message(line).is_some()
        || grouped_message(line).is_some()
        || arrow(line).or_else(|| quoted_place(line)).is_some()
}

/// It may be a message whose place follows.
pub fn may_lead(line: &[u8]) -> bool {
    rules::is(Meaning::FindingLead, line) || leading_code(line).is_some()
}

/// It stands at the start of a line, and still belongs to the finding before or after it.
pub fn is_aside(line: &[u8]) -> bool {
    rules::is(Meaning::Aside, line)
}

/// The corrected source follows it.
pub fn offers_correction(line: &[u8]) -> bool {
    rules::is(Meaning::Correction, line)
}

pub fn level_of(message: &[u8]) -> Gravity {
    let starts = |word: &str| {
        message.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()))
    };
    match () {
        _ if starts("error") || starts("× ") || starts("x ") || starts("fatal") || starts("critical") => {
            Gravity::Error
        }
        _ if starts("warn") => Gravity::Warning,
        _ if starts("note:") || starts("help:") || starts(" ") => Gravity::Note,
        _ => Gravity::Unstated,
    }
}

/// Such as `TS2322`, `E0308` or `no-unused-vars`.
pub fn code_in(message: &[u8]) -> Option<&[u8]> {
    let word_starts = (0..message.len().min(24)).filter(|&at| at == 0 || b" [".contains(&message[at - 1]));
    let is_name = |name: &&[u8]| {
        name.len() > 2
            && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_/@=.:,+".contains(byte))
            && name.iter().any(u8::is_ascii_alphabetic)
    };
    let at_end = || match message {
        [text @ .., close @ (b']' | b')')] => {
            let open = memchr::memrchr(if *close == b']' { b'[' } else { b'(' }, text)?;
            text[..open].ends_with(b" ").then_some(&text[open + 1..])
        }
        _ => Some(message.split_at(memchr::memrchr(b' ', message)? + 1))
            .filter(|(text, _)| text.ends_with(b"  "))
            .map(|(_, last)| last),
    };
    // As in javac's `warning: [unchecked] message`.
    let after_level =
        || message[..message.len().min(60)].split(|&byte| byte == b']').next()?.strip_prefix(b"warning: [");
    // As in `x eslint(no-var): message`.
    let in_brackets = || {
        Some(&message[memchr::memchr(b'(', &message[..message.len().min(24)])? + 1..])
            .and_then(|rest| Some(&rest[..find(rest, "): ")?]))
    };
    let leading = word_starts.take(3).find_map(|at| leading_code(&message[at..]));
    leading
        .or_else(|| after_level().filter(is_name))
        .or_else(|| at_end().filter(is_name))
        .or_else(|| in_brackets().filter(is_name))
}

/// The code that ends a message of several lines.
pub fn late_code_in(line: &[u8]) -> Option<&[u8]> {
    rules::is(Meaning::LateCode, line).then(|| code_in(line))?
}

fn leading_code(text: &[u8]) -> Option<&[u8]> {
    let letters = text.iter().take(6).take_while(|byte| byte.is_ascii_uppercase()).count();
    let digits = text[letters..].iter().take(6).take_while(|byte| byte.is_ascii_digit()).count();
    (letters > 0
        && (3..=5).contains(&digits)
        && matches!(text[letters + digits..], [b' ' | b':' | b']' | b'/', ..]))
    .then(|| &text[..letters + digits])
}

/// The name of a lint, where only a note under the finding gives it.
pub fn lint_in(line: &[u8]) -> Option<&[u8]> {
    rules::capture(Meaning::LintName, line)
}

/// The message with `…` for all that it quotes.
pub fn template(mut message: &[u8], out: &mut Vec<u8>) {
    const QUOTES: [(&str, &str); 4] = [("`", "`"), ("'", "'"), ("\"", "\""), ("‘", "’")];
    out.clear();
    while let Some(at) = message.iter().position(|byte| b"`'\"\xE2".contains(byte)) {
        let is_apostrophe = at > 0 && message[at - 1].is_ascii_alphabetic();
        let quoted = QUOTES.iter().filter(|_| !is_apostrophe).find_map(|&(open, close)| {
            let inside = message[at..].strip_prefix(open.as_bytes())?;
            Some((open, close, find(inside, close).map_or(&b""[..], |end| &inside[end + close.len()..])))
        });
        let (open, close, rest) = quoted.unwrap_or(("", "", &message[at + 1..]));
        out.extend_from_slice(&message[..at + usize::from(quoted.is_none())]);
        out.extend(quoted.into_iter().flat_map(|_| [open, "…", close]).flat_map(str::bytes));
        message = rest;
    }
    out.extend_from_slice(message);
}
