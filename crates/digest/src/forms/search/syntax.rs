//! Takes a line of a search apart. Nothing marks where a file's name ends, so much depends on the other lines.

use memchr::{memchr, memchr_iter, memchr2_iter};

use crate::text::look::{contains, has_extension, is_path, leading_number};
use crate::text::rules::{self, Meaning};

const MAX_NAME_BYTES: usize = 400;

/// How the lines of one search are written.
#[derive(Clone, Copy, Default)]
pub struct Dialect {
    /// Lines start with the name of their file.
    pub has_names: bool,
    /// A line's number follows the name of its file.
    pub has_numbers: bool,
    /// Lines start with their number, and a file's name stands above them or nowhere.
    pub has_bare_numbers: bool,
    /// There are lines around the hits, with `-` in the place of `:`.
    pub has_context: bool,
    /// The command does nothing but search, so whatever stands before a colon is a name.
    pub is_certain: bool,
}

/// What a line of a search is.
pub enum Printed<'a> {
    /// The name of its file, and its text.
    Hit {
        name: &'a [u8],
        number: Option<u64>,
        text: &'a [u8],
    },
    /// A hit that starts with its number.
    BareHit(u64),
    Context,
}

impl Dialect {
    /// `last` is the name in the latest hit, which most lines repeat.
    #[inline]
    pub fn parse<'a>(&self, line: &'a [u8], last: &[u8]) -> Option<Printed<'a>> {
        if !last.is_empty()
            && let Some(rest) = line.strip_prefix(last)
            && let Some(row) = self.after_name(&line[..last.len()], rest)
        {
            return Some(row);
        }
        match leading_number(line).filter(|_| self.has_bare_numbers) {
            // A time of day is no line number.
            Some((..24, [b':', b'0'..=b'5', b'0'..=b'9', b':', b'0'..=b'5', ..])) => None,
            Some((number, [b':', ..])) => Some(Printed::BareHit(number)),
            Some((_, [b'-', rest @ ..])) if self.has_context && after_number(rest, b'-').is_none() => {
                Some(Printed::Context)
            }
            _ if line == b"--" => Some(Printed::Context),
            _ if self.has_names => self.parse_named(line),
            _ => None,
        }
    }

    fn parse_named<'a>(&self, line: &'a [u8]) -> Option<Printed<'a>> {
        let start = &line[..line.len().min(MAX_NAME_BYTES)];
        // A path of Windows has a colon after its drive.
        let drive = if matches!(line, [_, b':', b'\\' | b'/', ..]) { 2 } else { 0 };
        let mut colons = memchr_iter(b':', start).filter(|&at| at >= drive);
        let end = match self.has_numbers {
            true => colons.find(|&at| after_number(&line[at + 1..], b':').is_some()),
            false => colons.next(),
        };
        let before = &start[..end.unwrap_or(start.len())];
        // `git grep -p` writes `=` for the line that starts a function.
        let context_names = memchr2_iter(b'-', b'=', if self.has_context { before } else { b"" })
            .map(|at| line.split_at(at))
            .filter(|&(name, rest)| self.after_name(name, rest).is_some() && self.is_name(name))
            .map(|(name, _)| name);
        let Some(shortest) = context_names.clone().next() else {
            return end
                .filter(|_| self.is_name(before))
                .and_then(|end| self.after_name(before, &line[end..]));
        };
        // A file's own name may have a `-`, even around a number.
        let is_hit = has_extension(before)
            && !before[shortest.len()..].contains(&b' ')
            && !context_names.map(without_quotes).any(has_extension);
        end.filter(|_| is_hit).map_or(Some(Printed::Context), |end| self.after_name(before, &line[end..]))
    }

    #[inline]
    fn after_name<'a>(&self, name: &'a [u8], rest: &'a [u8]) -> Option<Printed<'a>> {
        let (&separator, mut text) = rest.split_first()?;
        let mut number = None;
        if self.has_numbers {
            let (digits, after) = leading_number(text)?;
            (number, text) = (Some(digits), after.strip_prefix(&[separator])?);
        }
        match separator {
            b':' => Some(Printed::Hit { name, number, text }),
            b'-' | b'=' if self.has_context => Some(Printed::Context),
            _ => None,
        }
    }

    /// Whether a line could be the name above a file's hits.
    pub fn is_heading(&self, line: &[u8]) -> bool {
        self.has_bare_numbers && Self { has_numbers: true, ..*self }.is_name(line)
    }

    /// Whether there is reason enough to take it for the name of a file.
    fn is_name(&self, written: &[u8]) -> bool {
        let name = without_quotes(written);
        let is_plausible = || {
            name.first().is_some_and(|byte| !b" \t[(#-'\"{<".contains(byte))
                && !contains(name, ": ")
                && !name.iter().any(|byte| b"\t|*;<=>?".contains(byte))
        };
        let has_spaces = memchr(b' ', name).is_some();
        match () {
            _ if self.is_certain => !name.is_empty() && !contains(name, ": "),
            // Before the name of a source file, a word is mostly a log's level.
            _ if has_spaces => is_plausible() && (name.contains(&b'/') || has_extension(name)),
            _ if self.has_numbers => is_plausible() && name.iter().any(u8::is_ascii_alphabetic),
            _ => is_path(name) || rules::is(Meaning::BareFileName, name),
        }
    }
}

fn without_quotes(name: &[u8]) -> &[u8] {
    if let [b'"', inside @ .., b'"'] = name { inside } else { name }
}

fn after_number(text: &[u8], separator: u8) -> Option<&[u8]> {
    leading_number(text)?.1.strip_prefix(&[separator])
}
