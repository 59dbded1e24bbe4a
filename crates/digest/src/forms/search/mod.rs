//! Search hits, as `grep` and `rg` print them: every file with its count, and then the first hits.

mod first_hits;
mod syntax;

use memchr::memchr;

use super::{Form, Layout, Ownership, Reader, Recognised, Setup};
use crate::devices::files::{self, File, unquoted};
use crate::devices::tally::{Count, Tally};
use crate::page::Page;
use crate::page::notes::counted;
use crate::text::hints::Hints;
use crate::text::key::{Key, hash_of};
use crate::text::look::{contains, has_extension, is_code, is_indented, is_logged, is_path, leading_number};
use crate::text::rules::{self, Meaning};
use crate::text::sample::Sample;
use crate::text::split::Line;
use crate::whole::Whole;
use first_hits::FirstHits;
use syntax::{Dialect, Printed};

pub const FORM: Form =
    Form { name: "search", why: "most lines are a file's name and a line of it", recognise };

#[derive(Default)]
struct Search {
    dialect: Dialect,
    /// By their names as they are written.
    files: Tally,
    /// Hits that have no name before them or above them.
    unnamed: u64,
    /// The file of the latest hit, and the key of its name.
    last: Vec<u8>,
    last_key: Key,
    /// A hit in that file was plainly source, so the file is being quoted, and not reported on.
    is_last_quoted: bool,
    /// The name above the hits, where it is not on each line.
    heading: Vec<u8>,
    /// Some line that was not counted may be a hit.
    is_partial: bool,
    /// The output of another command has begun.
    has_other_output: bool,
    /// A banner stands between hits, so they are of several searches.
    is_of_several: bool,
    first_hits: FirstHits,
}

fn recognise(sample: &Sample, setup: &Setup) -> Option<Recognised> {
    let is_certain = only_searches(&setup.options.hints);
    let has_context = sample.lines().any(|line| line == b"--");
    if !has_context && !sample.mostly(0.2, |line| !has_no_colon(line)) {
        return None;
    }
    let mut dialect = Dialect {
        has_names: true,
        has_numbers: true,
        has_bare_numbers: true,
        has_context,
        is_certain: false,
    };
    let hits = |dialect: Dialect| {
        sample
            .lines()
            .take(40)
            .filter(|line| matches!(dialect.parse(line, b""), Some(Printed::Hit { .. })))
            .count()
    };
    dialect.has_numbers = hits(dialect) * 2 > hits(Dialect { has_numbers: false, ..dialect });
    // Where hits are close together, no `--` parts their context.
    let is_context_of = |(line, next): (&[u8], &[u8])| match dialect.parse(next, b"") {
        Some(Printed::Hit { name, .. }) => matches!(line.strip_prefix(name), Some([b'-' | b'=', ..])),
        Some(Printed::BareHit(number)) => {
            matches!(leading_number(line), Some((before, [b'-', ..])) if before + 1 == number)
        }
        _ => false,
    };
    dialect.has_context |= sample.lines().zip(sample.lines().skip(1)).take(20).any(is_context_of);
    let evidence = Evidence::of(sample, dialect)?;
    let is_so = if evidence.hits > evidence.bare_hits {
        // A linter's findings, a log's lines and a test's verdicts may start with a place too.
        sample.runs_a_search()
            || evidence.messages * 2 <= evidence.hits && evidence.falls * 4 <= evidence.hits
    } else {
        sample.runs_a_search()
            || sample.lines().next().is_some_and(|line| dialect.is_heading(line))
            || evidence.falls == 0 && evidence.skips > 8
    };
    dialect = Dialect {
        has_names: evidence.hits > 0,
        has_bare_numbers: evidence.bare_hits > 0,
        is_certain,
        ..dialect
    };
    let first_hits = FirstHits::new(setup.options.max_room, dialect.has_context);
    is_so.then(|| Recognised::surely(Search { dialect, first_hits, ..Search::default() }))
}

fn has_no_colon(line: &[u8]) -> bool {
    memchr(b':', line).is_none()
}

/// The command is a search, and whatever else it runs only passes the hits on.
fn only_searches(hints: &Hints) -> bool {
    let is = |meaning, program: &str| rules::is(meaning, program.as_bytes());
    let Some((first, command)) = hints.programs().next().zip(hints.command.as_ref()) else { return false };
    let rest = command.split_once(first).map_or("", |(_, rest)| rest.trim_end());
    is(Meaning::Searcher, first)
        && !rest.contains([';', '\n'])
        && !rest.contains("&&")
        && hints.programs().all(|program| is(Meaning::Searcher, program) || is(Meaning::Filter, program))
}

/// A compiler or a linter writes `a.py:1:2: message`, with a single space. This is asked of what follows `a.py:1:`.
fn is_message(text: &[u8]) -> bool {
    let text = leading_number(text).and_then(|(_, rest)| rest.strip_prefix(b":")).unwrap_or(text);
    matches!(text, [b' ', b'A'..=b'Z' | b'a'..=b'z' | b'[' | b'\'' | b'"' | b'`', ..])
}

/// As in `a.md:12 error MD013` and `a.py:docstring of b:1: WARNING: no`, whose places are not a search's.
fn has_level(text: &[u8]) -> bool {
    matches!(leading_number(text), Some((_, rest)) if rest.starts_with(b" error "))
        || contains(text, ": WARNING: ")
}

/// No tool starts its message so. This too is asked of what follows `a.py:1:`.
fn is_source(text: &[u8]) -> bool {
    matches!(text, [b'\t', ..] | [b' ', b' ' | b'*', ..])
        || leading_number(text).is_none() && !is_indented(text) && is_code(text)
}

/// Counts of the lines of a sample.
#[derive(Default)]
struct Evidence {
    hits: usize,
    bare_hits: usize,
    doubtful_hits: usize,
    messages: usize,
    /// Hits whose number is no higher than that of the hit before in the same file, and those that skip lines.
    falls: usize,
    skips: usize,
}

impl Evidence {
    /// `None` if too few of the lines could be a search's.
    fn of(sample: &Sample, dialect: Dialect) -> Option<Self> {
        let (mut evidence, mut last, mut last_number) = (Self::default(), &b""[..], None);
        let mut others_left = sample.len() / 4;
        for line in sample.lines() {
            let (name, number) = match dialect.parse(line, last) {
                Some(Printed::Hit { name, number, text }) if dialect.is_evidence(name, text) => {
                    evidence.hits += 1;
                    evidence.messages += usize::from(is_message(text) || number.is_none() && has_level(text));
                    (name, number)
                }
                Some(Printed::BareHit(number)) => {
                    evidence.bare_hits += 1;
                    (last, Some(number))
                }
                Some(Printed::Hit { .. }) => {
                    evidence.doubtful_hits += 1;
                    continue;
                }
                Some(Printed::Context) => continue,
                None if is_path(line) => (line, None),
                _ => {
                    others_left = others_left.checked_sub(1)?;
                    continue;
                }
            };
            if let Some((before, number)) = last_number.zip(number).filter(|_| name == last) {
                evidence.falls += usize::from(number <= before);
                evidence.skips += usize::from(number > before + 1);
            }
            (last, last_number) = (name, number);
        }
        let hits = evidence.hits + evidence.bare_hits;
        (hits * 25 > sample.len() && hits > evidence.doubtful_hits).then_some(evidence)
    }
}

impl Dialect {
    /// Whether a hit could hardly be anything else.
    fn is_evidence(&self, name: &[u8], text: &[u8]) -> bool {
        // `grep -c` prints counts, and a test's id has `::` in it.
        let is_odd = !self.has_numbers
            && matches!((leading_number(text), text), (Some((_, b"")), _) | (_, [b':', ..]));
        let is_named_well = has_extension(name)
            || name.ends_with(b"\"")
            || self.has_numbers && name.contains(&b'/')
            || rules::is(Meaning::BareFileName, name);
        is_named_well && !is_odd && !is_other_output(name, text)
    }
}

/// It has the shape of a hit, and is a log's line or a test's verdict.
fn is_other_output(name: &[u8], text: &[u8]) -> bool {
    name.contains(&b' ') && is_logged(name) || rules::is(Meaning::VerdictAfterPlace, text)
}

impl Search {
    /// For a hit that is in another file than the one before it.
    fn is_believable(&self, name: &[u8], text: &[u8]) -> bool {
        let has_column = || leading_number(text).is_some();
        let is_report = is_message(text)
            && (self.has_other_output || has_column() || !self.dialect.has_numbers)
            || text.starts_with(b":") && self.has_other_output;
        let is_complaint =
            text.starts_with(b" ") && rules::is(Meaning::Searcher, name) && !name.contains(&b'/');
        !is_complaint && (self.dialect.is_certain || !is_report && !is_other_output(name, text))
    }

    /// Takes a line that is neither a hit nor context.
    fn read_other(&mut self, line: &[u8]) -> Ownership {
        self.last.clear();
        self.heading.clear();
        if line.is_empty() {
            return Ownership::Own;
        } else if rules::is(Meaning::SearchRemark, line) {
            return Ownership::Foreign;
        } else if self.dialect.is_heading(line) {
            line.clone_into(&mut self.heading);
            return if self.has_other_output { Ownership::Foreign } else { Ownership::Own };
        }
        self.is_partial |= !has_no_colon(line);
        self.has_other_output |= self.files.total + self.unnamed > 0;
        Ownership::Foreign
    }
}

impl Reader for Search {
    fn read_line(&mut self, line: &Line) -> Ownership {
        self.first_hits.read(line);
        let mut is_proven = self.dialect.is_certain;
        match self.dialect.parse(line.text, &self.last) {
            Some(Printed::Hit { name, text, .. }) => {
                if name != self.last {
                    if !self.is_believable(name, text) {
                        return self.read_other(line.text);
                    }
                    name.clone_into(&mut self.last);
                    (self.last_key, self.is_last_quoted) = (hash_of(name), false);
                }
                self.is_last_quoted = self.is_last_quoted || self.dialect.has_numbers && is_source(text);
                is_proven |= self.is_last_quoted && !self.has_other_output && !is_message(text);
                self.files.add_as(self.last_key, name, line.number);
                self.first_hits.note_hit(line);
            }
            Some(Printed::BareHit(_)) if self.heading.is_empty() => self.unnamed += 1,
            Some(Printed::BareHit(_)) => _ = self.files.add(&self.heading, line.number),
            Some(Printed::Context) => {}
            None => return self.read_other(line.text),
        }
        if is_proven { Ownership::Proven } else { Ownership::Own }
    }

    fn begin_part(&mut self, _: &Line, _: &[u8]) {
        self.is_of_several |= self.files.total > 0;
        self.last.clear();
        self.heading.clear();
    }

    fn finish(self: Box<Self>, _: &Whole) -> Option<Box<dyn Layout>> {
        (self.files.total + self.unnamed > 0).then_some(self)
    }
}

impl Layout for Search {
    fn fill(&self, page: &mut Page, whole: &Whole) {
        let mut notes = page.notes(if whole.is_near_cap() { page.left() / 2 } else { page.left() / 4 * 3 });
        let hits =
            counted(Count { least: self.files.total + self.unnamed, is_bound: self.is_partial }, "hit");
        if self.files.total == 0 {
            notes.push(format!("{hits} in all"));
        } else {
            let mut count = self.files.distinct();
            count.is_bound |= self.is_partial || self.unnamed > 0;
            let count = counted(count, "file");
            let together = if self.is_of_several { ", over all parts of the output together" } else { "" };
            notes.push(format!(
                "{hits} in {count}{together}, as follows; grep for a file's name to see its hits"
            ));
            let names: Vec<_> = self.files.items.iter().map(|item| unquoted(&item.name)).collect();
            let files = self.files.items.iter().zip(&names).map(|(item, path)| File {
                path,
                figure: item.count.to_string(),
                weight: item.count.least,
                first: item.first,
            });
            // Near the cap, one `read` of the gap gives the other hits, so a file's line is worth less than a hit.
            let comfortable_bytes = page.left() / if whole.is_near_cap() { 100 } else { 2 };
            files::list(&mut notes, &files.collect::<Vec<_>>(), comfortable_bytes);
        }
        page.add_notes(notes);
        self.first_hits.show(page, whole);
    }

    fn wanted_room(&self, whole: &Whole) -> usize {
        whole.reading_room()
    }
}
