//! Search hits, as `grep` and `rg` print them: the first hits, and then every file with its count.

use memchr::{memchr, memchr_iter};

use super::{Form, Layout, Ownership, Reader, Recognised, Setup};
use crate::devices::files::{self, File};
use crate::devices::tally::Tally;
use crate::page::Page;
use crate::page::notes::counted;
use crate::text::look::{has_extension, is_path, leading_number};
use crate::text::sample::Sample;
use crate::text::split::Line;
use crate::whole::Whole;

pub const FORM: Form =
    Form { name: "search", why: "most lines are a file's name and a line of it", recognise };

#[derive(Default)]
struct Search {
    files: Tally,
    has_numbers: bool,
    /// The file whose name stands over the hits, where it is not on each line.
    heading: Option<Vec<u8>>,
    /// The file of the last hit, which saves looking at the next as closely.
    last: Vec<u8>,
}

enum Part<'a> {
    /// The file, and what follows its name and any line number.
    Hit(&'a [u8], &'a [u8]),
    /// Under a heading.
    NumberedHit,
    Context,
    Heading,
}

fn recognise(sample: &Sample, _: &Setup) -> Option<Recognised> {
    let numbered = sample.lines().take(40).filter(|line| hit_in(line, true).is_some()).count();
    let has_numbers =
        numbered * 2 > sample.lines().take(40).filter(|line| hit_in(line, false).is_some()).count();
    let (mut hits, mut messages, mut headed) = (0, 0, 0);
    let is_part = |line: &[u8]| match part_of(line, has_numbers) {
        // It is a count, as from `grep -c`.
        Some(Part::Hit(_, rest)) if !has_numbers && matches!(leading_number(rest), Some((_, b""))) => false,
        Some(Part::Hit(_, rest)) => {
            hits += 1;
            // A linter writes `a.py:1:2: message`, with a single space.
            let rest = leading_number(rest).and_then(|(_, rest)| rest.strip_prefix(b":")).unwrap_or(rest);
            messages += usize::from(matches!(
                rest,
                [b' ', b'A'..=b'Z' | b'a'..=b'z' | b'[' | b'\'' | b'"' | b'`', ..]
            ));
            true
        }
        Some(Part::NumberedHit) => {
            headed += 1;
            true
        }
        part => part.is_some(),
    };
    let is_so = sample.mostly(0.85, is_part)
        && (hits + headed) * 25 > sample.len()
        && (messages * 2 <= hits || sample.runs_a_search())
        && (hits > headed
            || sample.lines().next().is_some_and(is_path)
            || sample.runs_a_search()
            || is_of_one_file(sample));
    is_so.then(|| Recognised::surely(Search { has_numbers, ..Search::default() }))
}

/// Its lines start with numbers that rise, and skip some.
fn is_of_one_file(sample: &Sample) -> bool {
    let rows: Option<Vec<_>> = sample
        .lines()
        .filter(|&line| line != b"--")
        .map(|line| Some(leading_number(line)?.0))
        .take(16)
        .collect();
    rows.is_some_and(|rows| {
        rows.is_sorted_by(|a, b| a < b) && rows.windows(2).any(|pair| pair[0] + 1 < pair[1])
    })
}

fn hit_in(line: &[u8], has_numbers: bool) -> Option<(&[u8], &[u8])> {
    // A path of Windows has a colon after its drive.
    let drive = if matches!(line, [_, b':', b'\\' | b'/', ..]) { 2 } else { 0 };
    let (path, rest) = line.split_at(drive + memchr(b':', &line[drive..])?);
    let rest = after_number(&rest[1..], b':')
        .or((!has_numbers && !rest.starts_with(b"::") && !rest.starts_with(b"://")).then_some(&rest[1..]))?;
    let is_bare_name = || has_numbers && path.iter().all(u8::is_ascii_alphabetic) && path.len() > 5;
    (is_path(path) && (has_numbers || has_extension(path)) || is_bare_name()).then_some((path, rest))
}

fn after_number(text: &[u8], separator: u8) -> Option<&[u8]> {
    leading_number(text)?.1.strip_prefix(&[separator])
}

fn part_of(line: &[u8], has_numbers: bool) -> Option<Part<'_>> {
    let context = || {
        let is_after_path = |&at: &usize| if has_numbers { after_number(&line[at + 1..], b'-').is_some() } else { true } && has_extension(&line[..at]);
        memchr_iter(b'-', line).take(12).find(is_after_path).filter(|&at| is_path(&line[..at]))
    };
    match (hit_in(line, has_numbers), context()) {
        (Some((path, rest)), context) if context.is_none_or(|end| path.len() < end) => {
            Some(Part::Hit(path, rest))
        }
        (_, Some(_)) => Some(Part::Context),
        // A time of day is no line number.
        _ if after_number(line, b':')
            .is_some_and(|rest| !matches!(rest, [b'0'..=b'5', b'0'..=b'9', b':', b'0'..=b'5', ..])) =>
        {
            Some(Part::NumberedHit)
        }
        _ if matches!(line, b"--" | b"")
            || after_number(line, b'-').is_some_and(|rest| after_number(rest, b'-').is_none()) =>
        {
            Some(Part::Context)
        }
        _ => is_path(line).then_some(Part::Heading),
    }
}

impl Reader for Search {
    fn read_line(&mut self, line: &Line) -> Ownership {
        let text = line.text;
        let part = match text.strip_prefix(&self.last[..]) {
            Some([b':', rest @ ..]) if !self.last.is_empty() => {
                Some(Part::Hit(&text[..self.last.len()], rest))
            }
            _ if self.heading.is_some() && after_number(text, b':').is_some() => Some(Part::NumberedHit),
            _ => part_of(text, self.has_numbers),
        };
        match part {
            Some(Part::Hit(path, _)) => {
                self.files.add(path, line.number);
                path.clone_into(&mut self.last);
            }
            Some(Part::NumberedHit) => {
                _ = self.files.add(self.heading.as_deref().unwrap_or_default(), line.number)
            }
            Some(Part::Heading) => self.heading = Some(text.into()),
            Some(Part::Context) => {}
            None => return Ownership::Foreign,
        }
        Ownership::Own
    }

    fn finish(self: Box<Self>, _: &Whole) -> Option<Box<dyn Layout>> {
        Some(self)
    }
}

impl Layout for Search {
    fn fill(&self, page: &mut Page, whole: &Whole) {
        let mut notes = page.notes(if whole.is_near_cap() { page.left() / 2 } else { page.left() / 4 * 3 });
        let named = self.files.items.iter().filter(|item| !item.name.is_empty());
        let files: Vec<_> = named
            .map(|item| File {
                path: &item.name,
                figure: item.count.to_string(),
                weight: item.count.least,
                first: item.first,
            })
            .collect();
        let hits = counted(self.files.total, "hit");
        if files.is_empty() {
            notes.push(format!("{hits} in all"));
        } else {
            notes.push(format!(
                "{hits} in {}, as follows; grep for a file's name to see its hits",
                counted(self.files.distinct(), "file")
            ));
            files::list(&mut notes, &files, page.left() / if whole.is_near_cap() { 6 } else { 2 });
        }
        page.add_notes(notes);
        whole.ends.start().show(page, page.left());
    }

    fn wanted_room(&self, whole: &Whole) -> usize {
        whole.reading_room()
    }
}
