//! A log of commits, the newest first: the newest of them whole, and the id and subject of the others.

use foldhash::HashSet;

use super::diff::fill_with_patch;
use super::{Form, Layout, Ownership, Reader, Recognised, Setup};
use crate::devices::patch::{Patch, is_file_header, starts_file};
use crate::page::Page;
use crate::page::notes::{Notes, clipped, counted};
use crate::text::look::{is_blank, is_indented};
use crate::text::rules::{self, Meaning};
use crate::text::sample::Sample;
use crate::text::split::Line;
use crate::whole::Whole;

pub const FORM: Form = Form { name: "history", why: "it starts with a commit, as git log does", recognise };

/// Later commits are only counted.
const MAX_LISTED: usize = 2000;
const MAX_SUBJECT_BYTES: usize = 100;

struct Commit {
    number: u64,
    id: String,
    subject: String,
}

struct History {
    /// Each commit starts with its id, and has its subject on the same line.
    is_one_line: bool,
    /// What is counted. Ids alone may be those of anything.
    noun: &'static str,
    commits: Vec<Commit>,
    count: u64,
    /// The line at which the oldest starts.
    last_start: u64,
    is_in_header: bool,
    has_patches: bool,
    newest_patch: Patch,
}

fn recognise(sample: &Sample, setup: &Setup) -> Option<Recognised> {
    let mut opening = sample.lines().take(6).skip_while(|line| long_form(line).is_none()).skip(1);
    let is_long = opening.next().is_some_and(|line| is_field(without_graph(line)));
    let ids = || sample.lines().filter_map(one_line);
    // Checksums are longer, or are followed by two spaces. Counters have no letters.
    // In a blame or a request log, they repeat.
    let has_distinct_ids = || ids().map(|(id, _)| id).collect::<HashSet<_>>().len() == ids().count();
    let is_one_line = || {
        sample.lines().next().and_then(one_line).is_some()
            && ids().filter(|(id, _)| id.iter().any(u8::is_ascii_alphabetic)).count() * 3 > ids().count() * 2
            && sample.run_share < 0.1
            && (ids().count() * 4 > sample.len() * 3
                && has_distinct_ids()
                && ids().all(|(_, rest)| !rest.starts_with(b" "))
                || sample.runs(&["log"])
                || sample.lines().nth(1).is_some_and(starts_file))
    };
    let history = History {
        is_one_line: !is_long,
        noun: if is_long || sample.runs(&["log"]) { "commit" } else { "id" },
        commits: Vec::new(),
        count: 0,
        last_start: 0,
        is_in_header: false,
        has_patches: false,
        newest_patch: Patch::new(setup.options.max_room),
    };
    (is_long || is_one_line()).then(|| Recognised::surely(history))
}

fn without_graph(line: &[u8]) -> &[u8] {
    if !matches!(line, [b'*' | b'|' | b'/' | b'\\', ..]) {
        return line;
    }
    &line[line.iter().take_while(|byte| b"*|/\\_ ".contains(byte)).count()..]
}

fn leading_id(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let length = text.iter().take(65).take_while(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')).count();
    Some(text.split_at(length)).filter(|_| matches!(length, 7..=12 | 40 | 64))
}

fn long_form(line: &[u8]) -> Option<&[u8]> {
    let (id, rest) = leading_id(without_graph(line).strip_prefix(b"commit ")?)?;
    matches!(rest, [] | [b' ' | b'\t', ..]).then_some(id)
}

/// The id, and what follows it.
fn one_line(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let (id, [b' ' | b'|' | b'\t' | b',', rest @ ..]) = leading_id(without_graph(line))? else { return None };
    Some((id, rest))
}

/// Such as `Author: `, or `tree ` in the raw format.
fn is_field(line: &[u8]) -> bool {
    rules::is(Meaning::CommitField, line)
}

impl History {
    fn begin_commit(&mut self, number: u64, id: &[u8], subject: &[u8]) {
        (self.count, self.last_start) = (self.count + 1, number);
        self.is_in_header = !self.is_one_line && self.commits.len() < MAX_LISTED;
        if self.commits.len() < MAX_LISTED {
            self.commits.push(Commit {
                number,
                id: clipped(&id[..id.len().min(10)], 10),
                subject: clipped(subject, MAX_SUBJECT_BYTES),
            });
        }
    }

    fn heading(&self, notes: &Notes) -> String {
        format!(
            "{} in all{}",
            counted(self.count, self.noun),
            notes.at("; the last starts at", self.last_start)
        )
    }

    fn list_from<'a>(&self, mut notes: Notes<'a>, first: u64) -> Notes<'a> {
        notes.push(self.heading(&notes));
        let rest = &self.commits[self.commits.partition_point(|commit| commit.number < first)..];
        let numbers = notes.clone_empty();
        let described = |commit: &Commit| {
            format!("{}{}: {}", commit.id, numbers.at(" at", commit.number), commit.subject)
        };
        let listed =
            notes.sparing(60, |notes| rest.iter().take_while(|commit| notes.push(described(commit))).count());
        if let Some(next) = rest.get(listed) {
            notes.push(format!("older ones follow{}", notes.at(" from", next.number)));
        }
        notes
    }
}

impl Reader for History {
    fn read_line(&mut self, line: &Line) -> Ownership {
        let text = line.text;
        let starts_commit =
            if self.is_one_line { one_line(text) } else { long_form(text).map(|id| (id, &b""[..])) };
        if let Some((id, subject)) = starts_commit {
            self.begin_commit(line.number, id, subject);
            return Ownership::Own;
        }
        self.has_patches |= starts_file(text);
        if self.count == 1 && self.has_patches && self.newest_patch.read(line) {
            return Ownership::Own;
        }
        let body = without_graph(text);
        if self.is_in_header && !is_blank(body) && (is_indented(text) || !is_field(body)) {
            self.is_in_header = false;
            self.commits
                .last_mut()
                .into_iter()
                .for_each(|commit| commit.subject = clipped(body, MAX_SUBJECT_BYTES));
        }
        // What git prints of a commit is indented, or has one of a few starts, or is a name with no spaces.
        let is_own = text.is_empty()
            || b" \t+-@\\*|/".contains(&text[0])
            || is_field(text)
            || starts_file(text)
            || !text.contains(&b' ')
            || text.get(1) == Some(&b'\t')
            || self.has_patches && is_file_header(text);
        if is_own && self.count > 0 { Ownership::Own } else { Ownership::Foreign }
    }

    fn finish(self: Box<Self>, _: &Whole) -> Option<Box<dyn Layout>> {
        Some(self)
    }
}

impl Layout for History {
    fn fill(&self, page: &mut Page, whole: &Whole) {
        let mut start = whole.ends.start();
        let second = self.commits.get(1).map_or(u64::MAX, |commit| commit.number);
        if self.count == 1 && self.has_patches {
            start.show_before(page, page.left() / 4, self.newest_patch.first_line());
            return fill_with_patch(&self.newest_patch, page, whole);
        } else if !self.has_patches {
            let mut notes = page.notes(page.left() / 4);
            notes.push(self.heading(&notes));
            page.add_notes(notes);
            // After the first, a commit is shown whole or not at all.
            for end in self.commits.iter().skip(1).map(|commit| commit.number) {
                if end != second && !start.would_fit(page, end) {
                    return;
                }
                start.show_before(page, page.left(), end);
            }
            return start.show(page, page.left());
        }
        let for_list = self
            .list_from(page.notes(page.left() / 5 * if whole.is_near_cap() { 1 } else { 3 }), second)
            .len();
        page.within(page.left().saturating_sub(for_list), |page| {
            if start.would_fit(page, second) || whole.is_near_cap() {
                return start.show(page, page.left());
            }
            start.show_before(page, page.left() / 4, self.newest_patch.first_line());
            let mut notes = page.notes(page.left() / 4);
            self.newest_patch.describe(&mut notes, usize::MAX);
            page.add_notes(notes);
            self.newest_patch.show_changes(page);
        });
        let shown_whole = self.commits.iter().take_while(|commit| commit.number + 8 < start.next).last();
        page.add_notes(
            self.list_from(page.notes(usize::MAX), shown_whole.map_or(second, |commit| commit.number + 1)),
        );
    }

    fn wanted_room(&self, whole: &Whole) -> usize {
        whole.reading_room()
    }
}
