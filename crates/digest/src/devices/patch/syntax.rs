//! What the lines of a diff say: where a file starts, what it is called, and which lines a hunk's header counts.

use std::borrow::Cow;

use memchr::{memchr, memmem, memrchr};

use crate::devices::files::unquoted;
use crate::text::look::leading_number;
use crate::text::rules::{self, Meaning, Meanings};

pub const FILE_STARTS: Meanings =
    Meanings::of(&[Meaning::GitDiffStart, Meaning::DiffStart, Meaning::OneSided, Meaning::BinaryDiffers]);

pub fn starts_file(line: &[u8]) -> bool {
    rules::first_of(FILE_STARTS, line).is_some()
}

/// One of the lines between the start of a file and its first hunk.
pub fn is_file_header(line: &[u8]) -> bool {
    rules::is(Meaning::DiffHeader, line)
}

/// What a line of a hunk does.
#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    Context,
    Added,
    Removed,
    /// The diff is of words, so the start of a line says nothing of it.
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Notation {
    /// After `@@ -1,2 +3,4 @@`.
    Unified,
    /// After `@@@ -1,2 -1,2 +3,4 @@@`, with a column of signs for each of so many parents.
    Combined(usize),
    /// After `3,4c3`, with `<` and `>` for signs.
    Normal,
    /// As from `--word-diff` or `--color-words`. The header is that of a unified diff.
    Words,
}

/// The lines that a hunk has yet to give.
#[derive(Clone, Copy)]
pub struct Body {
    pub notation: Notation,
    pub old: u64,
    pub new: u64,
}

impl Body {
    /// `None` if the line is not the header of a hunk.
    pub fn under(header: &[u8]) -> Option<Self> {
        let Some(ranges) = header.strip_prefix(b"@@") else { return Self::under_normal(header) };
        let parents = 1 + ranges.iter().take_while(|&&byte| byte == b'@').count();
        let size = |word: &[u8], sign: &[u8]| Some(range(word.strip_prefix(sign)?)?.1.unwrap_or(1));
        let mut words = ranges[parents - 1..].strip_prefix(b" ")?.split(|&byte| byte == b' ');
        let old = words.by_ref().take(parents).try_fold(0, |_, word| size(word, b"-"))?;
        let new = size(words.next()?, b"+")?;
        let notation = if parents == 1 { Notation::Unified } else { Notation::Combined(parents) };
        words.next()?.starts_with(b"@@").then_some(Self { notation, old, new })
    }

    fn under_normal(header: &[u8]) -> Option<Self> {
        let size = |first: u64, last: Option<u64>| last.unwrap_or(first).saturating_sub(first) + 1;
        let (old_first, old_last, &[action @ (b'a' | b'c' | b'd'), ref rest @ ..]) = range(header)? else {
            return None;
        };
        let (new_first, new_last, []) = range(rest)? else { return None };
        let old = if action == b'a' { 0 } else { size(old_first, old_last) };
        let new = if action == b'd' { 0 } else { size(new_first, new_last) };
        Some(Self { notation: Notation::Normal, old, new })
    }

    /// A combined diff leaves out some of its parents' lines, so only the new ones can be checked.
    pub fn is_complete(&self) -> bool {
        match self.notation {
            Notation::Unified | Notation::Normal => self.old + self.new == 0,
            Notation::Combined(_) => self.new == 0,
            Notation::Words => true,
        }
    }

    /// `None` if the line cannot be the next of this hunk.
    #[inline]
    pub fn take(&mut self, line: &[u8]) -> Option<Change> {
        let change = match (self.notation, line) {
            (Notation::Words, _) => return self.take_words(line),
            // It says that a file has no newline at its end.
            (_, [b'\\', b' ', ..]) | (Notation::Normal, b"---") => return Some(Change::Context),
            (Notation::Combined(parents), _) => return self.take_combined(&line[..line.len().min(parents)]),
            (Notation::Unified, [] | [b' ', ..]) => Change::Context,
            (Notation::Unified, [b'+', ..]) | (Notation::Normal, [b'>', ..]) => Change::Added,
            (Notation::Unified, [b'-', ..]) | (Notation::Normal, [b'<', ..]) => Change::Removed,
            _ => return None,
        };
        let old = self.old.checked_sub(u64::from(change != Change::Added))?;
        (self.old, self.new) = (old, self.new.checked_sub(u64::from(change != Change::Removed))?);
        Some(change)
    }

    fn take_combined(&mut self, signs: &[u8]) -> Option<Change> {
        if !signs.iter().all(|sign| b" +-".contains(sign)) {
            return None;
        } else if signs.contains(&b'-') {
            return Some(Change::Removed);
        }
        self.new = self.new.checked_sub(1)?;
        Some(if signs.contains(&b'+') { Change::Added } else { Change::Context })
    }

    /// A diff of words has at most as many lines as the same hunk would have otherwise.
    fn take_words(&mut self, line: &[u8]) -> Option<Change> {
        let left = if self.old > 0 { &mut self.old } else { &mut self.new };
        *left = left.checked_sub(1)?;
        (!line.starts_with(b"@@ -") && !starts_file(line)).then_some(Change::Unknown)
    }
}

/// One number or two with a comma between, and what follows.
fn range(text: &[u8]) -> Option<(u64, Option<u64>, &[u8])> {
    let (first, rest) = leading_number(text)?;
    let second = rest.strip_prefix(b",").and_then(leading_number);
    Some((first, second.map(|(number, _)| number), second.map_or(rest, |(_, rest)| rest)))
}

/// The new name in `a/old b/new`, as git writes it after `diff --git`. Git does not quote a space, but the two
/// names are mostly the same, which tells where they part.
pub fn name_in_pair(pair: &[u8]) -> Cow<'_, [u8]> {
    let (old, new) = (&pair[..pair.len() / 2], &pair[pair.len().div_ceil(2)..]);
    if old == new {
        return unquoted(new);
    }
    let prefix_bytes = 1 + usize::from(new.starts_with(b"\""));
    let start = if old.get(prefix_bytes..) == new.get(prefix_bytes..) {
        pair.len() - new.len()
    } else {
        let space = memmem::rfind(pair, b" \"").or_else(|| memmem::rfind(pair, b" b/"));
        space.or_else(|| memrchr(b' ', pair)).map_or(0, |at| at + 1)
    };
    without_prefix(unquoted(&pair[start..]), b"abciow12")
}

/// The name after `--- ` or `+++ `, without the date that `diff` adds.
pub fn name_in_marker(line: &[u8]) -> Cow<'_, [u8]> {
    let written = line.get(4..memchr(b'\t', line).unwrap_or(line.len())).unwrap_or_default();
    without_prefix(unquoted(written), b"ab")
}

/// The last of the names that a program was given, as in `diff -r old/a.c new/a.c`.
pub fn last_argument(arguments: &[u8]) -> Cow<'_, [u8]> {
    let space =
        if arguments.ends_with(b"\"") { memmem::rfind(arguments, b" \"") } else { memrchr(b' ', arguments) };
    without_prefix(unquoted(&arguments[space.map_or(0, |at| at + 1)..]), b"ab")
}

fn without_prefix<'a>(name: Cow<'a, [u8]>, letters: &[u8]) -> Cow<'a, [u8]> {
    match &*name {
        [letter, b'/', rest @ ..] if letters.contains(letter) => rest.to_vec().into(),
        _ => name,
    }
}

/// The path in `directory: name`, as `diff -r` writes it after `Only in`.
pub fn one_sided_path(written: &[u8]) -> Vec<u8> {
    let colon = memmem::find(written, b": ");
    colon.map_or(written.into(), |at| [&written[..at], b"/", &written[at + 2..]].concat())
}
