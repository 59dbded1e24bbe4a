//! A log of commits: the first of them whole, the id and subject of the others, and hunks of their patches.

use dsh_spill_scan::lanes::Lanes;
use foldhash::HashSet;
use memchr::memchr;

use super::diff::{describe, has_hunks};
use super::{Form, Layout, Ownership, Reader, Recognised, Setup};
use crate::devices::patch::syntax::starts_file;
use crate::devices::patch::{Patch, Role};
use crate::page::ends::Start;
use crate::page::notes::{Notes, clipped, counted};
use crate::page::room::USUAL_ROOM;
use crate::page::{Page, Reason};
use crate::text::Excerpt;
use crate::text::key::{Key, hash_of};
use crate::text::look::{contains, is_blank, is_indented};
use crate::text::rules::{self, Meaning};
use crate::text::sample::Sample;
use crate::text::split::Line;
use crate::whole::Whole;

pub const FORM: Form =
    Form { name: "history", why: "it is made of commits, as git log prints them", recognise };

/// Later commits are only counted.
const MAX_LISTED: usize = 2000;
const MAX_SUBJECT_BYTES: usize = 100;
const ID_BYTES: usize = 9;
/// About what a commit takes in the list, besides its subject.
const ENTRY_BYTES: usize = 36;
/// A log asks for up to this room, if that lets it show its newest patch whole and list the other commits.
const MAX_WANTED_ROOM: usize = USUAL_ROOM / 2 * 3;
/// About what the summary, the end of the text and the caller's notice take.
const SURROUNDING_BYTES: usize = 1500;

#[derive(Clone, Copy, PartialEq)]
enum Format {
    /// `commit <id>`, fields, and an indented message.
    Long,
    /// An id of about so many digits, and the subject.
    OneLine(usize),
    /// As from `git format-patch`.
    Mail,
}

/// The part of a commit that is being read.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Outside,
    Fields,
    Message,
    /// The files that it changed, or its patch.
    Changes,
}

struct Commit {
    first: Excerpt,
    /// The line with its subject, if that is not the first.
    subject: Option<Excerpt>,
    /// Where it starts in the whole text.
    offset: u64,
    /// The last line of its fields and its message.
    description_end: u64,
}

struct History {
    format: Format,
    /// What is counted. Ids alone may be those of anything.
    noun: &'static str,
    commits: Vec<Commit>,
    /// Of those. A commit may be printed twice, as a merge is for each of its parents.
    ids: HashSet<Key>,
    count: u64,
    /// Where the last commit starts, and where it ends.
    last_start: u64,
    last: u64,
    stage: Stage,
    /// Lines are drawn to the left of the commit, as by `--graph`.
    has_graph: bool,
    /// The commit that is being read has a patch, and so many have in all.
    is_in_patch: bool,
    patches: u64,
    patch: Patch,
}

fn recognise(sample: &Sample, setup: &Setup) -> Option<Recognised> {
    let format = format_of(sample)?;
    let is_of_git = !matches!(format, Format::OneLine(_))
        || sample.runs(&["log"])
        || sample.lines().nth(1).is_some_and(starts_file);
    Some(Recognised::surely(History {
        format,
        noun: if is_of_git { "commit" } else { "id" },
        commits: Vec::new(),
        ids: HashSet::default(),
        count: 0,
        last_start: 0,
        last: 0,
        stage: Stage::Outside,
        has_graph: false,
        is_in_patch: false,
        patches: 0,
        patch: Patch::new(setup.options.max_room),
    }))
}

/// `None` unless commits are the bulk of the text. A few of them may stand before any other output.
fn format_of(sample: &Sample) -> Option<Format> {
    let pairs = || sample.lines().zip(sample.lines().skip(1));
    let is_commit = |(line, next): (&[u8], &[u8])| long_id(line).is_some() && is_field(without_graph(next));
    let first = sample.lines().next()?;
    if rules::is(Meaning::MailStart, first) {
        return Some(Format::Mail);
    } else if let Some(position) = pairs().position(is_commit) {
        let is_part = |line: &[u8]| b" +-@|*".contains(&line[0]) || is_field(line) || names_a_change(line);
        let is_bulk = has_hunks(sample)
            || pairs().skip(sample.len() / 4).any(is_commit) && sample.mostly(0.6, is_part)
            || sample.mostly(0.8, |line| line[0] == b'|' || is_field(line) || names_a_change(line));
        return (is_bulk && !sample.lines().take(position).any(starts_file)).then_some(Format::Long);
    }
    let format = Format::OneLine(one_line(first)?.0.len());
    let ids = || sample.lines().filter_map(|line| format.id_in(line));
    // Counters have no letters. In a blame or a request log, ids repeat.
    let are_hashes =
        ids().filter(|id| id.iter().any(u8::is_ascii_alphabetic)).count() * 3 > ids().count() * 2;
    let are_bulk =
        ids().count() * 4 > sample.len() * 3 && ids().collect::<HashSet<_>>().len() == ids().count();
    let is_part =
        |line: &[u8]| format.id_in(line).is_some() || is_blank(without_graph(line)) || names_a_change(line);
    let is_log = || match sample.runs(&["log"]) {
        true => sample.mostly(0.5, is_part) || has_hunks(sample),
        false => sample.lines().nth(1).is_some_and(starts_file),
    };
    (are_hashes && sample.run_share < 0.1 && (are_bulk || is_log())).then_some(format)
}

fn without_graph(line: &[u8]) -> &[u8] {
    if !matches!(line, [b'*' | b'|' | b'/' | b'\\', ..]) {
        return line;
    }
    &line[line.iter().take_while(|byte| b"*|/\\_ ".contains(byte)).count()..]
}

fn leading_id(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let lanes = Lanes::of(text);
    let length = (lanes.digits() | lanes.within(b'a'..=b'f')).trailing_ones() as usize;
    Some(text.split_at(length)).filter(|_| matches!(length, 7..=12 | 40 | 64))
}

fn long_id(line: &[u8]) -> Option<&[u8]> {
    let (id, rest) = leading_id(without_graph(line).strip_prefix(b"commit ")?)?;
    matches!(rest, [] | [b' ' | b'\t', b'(', ..]).then_some(id)
}

/// The id, and what follows it. A checksum is followed by two spaces.
fn one_line(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let (id, [b' ' | b'|' | b'\t' | b',', rest @ ..]) = leading_id(without_graph(line))? else { return None };
    (!rest.starts_with(b" ")).then_some((id, rest))
}

/// Such as `Author: `, or `tree ` in the raw format.
fn is_field(line: &[u8]) -> bool {
    rules::is(Meaning::CommitField, line)
}

/// A line of `--stat`, `--numstat`, `--name-status` or `--name-only`.
fn names_a_change(line: &[u8]) -> bool {
    match line {
        [b' ', rest @ ..] => !is_indented(rest) && (contains(rest, " | ") || rules::is(Meaning::Stat, line)),
        [b'0'..=b'9' | b'-' | b':' | b'A'..=b'Z', ..] if memchr(b'\t', line).is_some() => true,
        _ => memchr(b' ', line).is_none() && line.iter().any(u8::is_ascii_lowercase),
    }
}

impl Format {
    /// If the line starts a commit.
    #[inline]
    fn id_in(self, line: &[u8]) -> Option<&[u8]> {
        match self {
            Self::Long => long_id(line),
            // Git lengthens an id that would be ambiguous.
            Self::OneLine(digits) => {
                one_line(line).map(|(id, _)| id).filter(|id| id.len().abs_diff(digits) <= 2)
            }
            Self::Mail => rules::capture(Meaning::MailStart, line),
        }
    }

    fn subject_of(self, commit: &Commit) -> &[u8] {
        let subject = match (self, &commit.subject) {
            (Self::OneLine(_), _) => one_line(&commit.first.text).map(|(_, subject)| subject),
            (Self::Mail, Some(line)) => rules::capture(Meaning::MailSubject, &line.text),
            (_, line) => line.as_ref().map(|line| without_graph(&line.text)),
        };
        subject.unwrap_or_default()
    }
}

impl Commit {
    fn number(&self) -> u64 {
        self.first.number
    }

    fn titles(&self) -> Vec<Excerpt> {
        [&self.first].into_iter().chain(&self.subject).cloned().collect()
    }
}

impl Reader for History {
    fn read_line(&mut self, line: &Line) -> Ownership {
        let ownership = if let Some(id) = self.format.id_in(line.text) {
            self.begin_commit(line, id);
            // A subject may speak of any failure.
            if self.noun == "commit" { Ownership::Proven } else { Ownership::Own }
        } else {
            self.read_description(line).unwrap_or_else(|| self.read_changes(line))
        };
        match ownership {
            Ownership::Foreign => self.stage = Stage::Outside,
            _ => self.last = line.number,
        }
        ownership
    }

    fn begin_part(&mut self, _: &Line, _: &[u8]) {
        self.stage = Stage::Outside;
        self.patch.begin_commit(Vec::new(), 1.0);
    }

    fn finish(mut self: Box<Self>, _: &Whole) -> Option<Box<dyn Layout>> {
        self.patch.end_file();
        (self.count > 0).then_some(self)
    }
}

impl History {
    fn begin_commit(&mut self, line: &Line, id: &[u8]) {
        self.patch.end_file();
        let key = hash_of(id);
        let is_listed = self.commits.len() < MAX_LISTED;
        self.count += u64::from(if is_listed { self.ids.insert(key) } else { !self.ids.contains(&key) });
        if is_listed {
            let (first, offset) = (line.excerpt(), line.offset);
            self.commits.push(Commit { first, subject: None, offset, description_end: line.number });
        }
        self.stage = if matches!(self.format, Format::OneLine(_)) { Stage::Changes } else { Stage::Fields };
        self.has_graph = without_graph(line.text).len() < line.text.len();
        (self.last_start, self.is_in_patch) = (line.number, false);
    }

    /// `None` once the fields and the message of the commit are over.
    #[inline]
    fn read_description(&mut self, line: &Line) -> Option<Ownership> {
        if matches!(self.stage, Stage::Changes | Stage::Outside) {
            return None;
        }
        let text = line.text;
        let body = if self.has_graph { without_graph(text).trim_ascii_start() } else { text };
        let (is_subject, ownership) = match (self.format, self.stage) {
            (_, Stage::Fields) if body.is_empty() => {
                self.stage = Stage::Message;
                (false, if self.format == Format::Mail { Ownership::Own } else { Ownership::Proven })
            }
            (Format::Mail, _) if text == b"---" || starts_file(text) => return self.end_description(),
            (Format::Mail, stage) => {
                (stage == Stage::Fields && rules::is(Meaning::MailSubject, text), Ownership::Own)
            }
            // A signature goes on over indented lines.
            (_, Stage::Fields) if is_field(body) || is_indented(body) => (false, Ownership::Proven),
            (_, Stage::Message) if text.starts_with(b"    ") => (!is_blank(text), Ownership::Proven),
            (_, Stage::Message) if self.has_graph && body.len() < text.len() => {
                (!body.is_empty(), Ownership::Proven)
            }
            _ => return self.end_description(),
        };
        if let Some(commit) = self.open_commit() {
            commit.description_end = line.number;
            if is_subject && commit.subject.is_none() {
                commit.subject = Some(line.excerpt());
            }
        }
        Some(ownership)
    }

    fn end_description(&mut self) -> Option<Ownership> {
        self.stage = Stage::Changes;
        None
    }

    #[inline]
    fn read_changes(&mut self, line: &Line) -> Ownership {
        let text = line.text;
        if text.is_empty() && !self.is_in_patch && self.stage != Stage::Outside {
            return Ownership::Proven;
        } else if !self.is_in_patch && starts_file(text) {
            self.begin_patch();
        }
        let role = if self.is_in_patch { self.patch.read(line) } else { Role::Outside };
        if role != Role::Outside {
            self.stage = Stage::Changes;
            return role.into();
        } else if self.stage == Stage::Outside {
            return Ownership::Foreign;
        }
        let is_own = text.is_empty()
            || self.has_graph && b"*|/\\ ".contains(&text[0])
            || self.format == Format::Mail && (text.starts_with(b"--") || text[0].is_ascii_digit())
            || !self.is_in_patch && (names_a_change(text) || text == b"---");
        if is_field(text) {
            // Notes are indented as a message is.
            self.stage = Stage::Message;
        } else if !is_own {
            return Ownership::Foreign;
        } else if matches!(self.format, Format::OneLine(_)) && !self.is_in_patch {
            // It has no message, so the files that it names describe it.
            self.open_commit().into_iter().for_each(|commit| commit.description_end = line.number);
        }
        Ownership::Own
    }

    fn begin_patch(&mut self) {
        // A log starts with what is newest, and every mail of a series matters as much.
        let age = if self.format == Format::Mail { 0 } else { self.patches.min(100) };
        let is_of_commit = self.stage != Stage::Outside;
        let titles = self.open_commit().filter(|_| is_of_commit).map(|commit| commit.titles());
        self.patch.begin_commit(titles.unwrap_or_default(), 1.0 / (1 + 12 * age * age) as f32);
        (self.is_in_patch, self.patches) = (true, self.patches + 1);
    }

    /// The commit that is being read, unless it is only counted.
    fn open_commit(&mut self) -> Option<&mut Commit> {
        self.commits.last_mut().filter(|commit| commit.number() == self.last_start)
    }

    /// Shows commits from the first on, each whole, and then the message of the next.
    fn show_first_commits(&self, page: &mut Page, start: &mut Start) {
        let ends = self.commits.iter().skip(1).map(Commit::number).chain([self.last + 1]);
        for (commit, end) in self.commits.iter().zip(ends) {
            if !start.would_fit(page, end) {
                let description_end = commit.description_end + 1;
                let is_first = start.next == self.commits[0].number();
                if is_first && self.patches == 0 {
                    start.show(page, page.left());
                } else if is_first || self.patches > 0 && start.would_fit(page, description_end) {
                    start.show_before(page, page.left() / 4, description_end);
                }
                return;
            }
            start.show_before(page, page.left(), end);
        }
    }

    /// The frame's end may start within a commit's description, which would otherwise have no id above it.
    fn name_commit_of_end(&self, page: &mut Page, whole: &Whole) {
        let begun = self.commits.iter().rev().find(|commit| !page.has(commit.number()));
        if let Some(commit) = begun.filter(|commit| page.has(commit.description_end)) {
            whole.ends.show_last_whole_lines(page, page.left() / 32, commit.number() - 1);
            page.show_whole(&commit.titles(), Reason::Because("it names the commit of what follows"));
        }
    }

    /// About what the list of all commits but the first takes.
    fn list_bytes(&self) -> usize {
        let entry_bytes = |commit| self.format.subject_of(commit).len().min(MAX_SUBJECT_BYTES) + ENTRY_BYTES;
        self.commits[1..].iter().map(entry_bytes).sum()
    }

    /// Gives the id and subject of each of `commits`.
    fn list<'a>(&self, mut notes: Notes<'a>, commits: &[&Commit]) -> Notes<'a> {
        let numbers = notes.clone_empty();
        let described = |commit: &Commit| {
            let id = self.format.id_in(&commit.first.text).unwrap_or_default();
            let subject = clipped(self.format.subject_of(commit), MAX_SUBJECT_BYTES);
            let id = id[..id.len().min(ID_BYTES)].escape_ascii();
            format!("{id}{}: {subject}", numbers.at(" at", commit.number()))
        };
        let listed = notes
            .sparing(60, |notes| commits.iter().take_while(|commit| notes.push(described(commit))).count());
        if let Some(next) = commits.get(listed).filter(|_| listed > 0) {
            notes.push(format!("more follow{}", notes.at(" from", next.number())));
        }
        notes
    }
}

impl Layout for History {
    fn fill(&self, page: &mut Page, whole: &Whole) {
        let (mut start, mut notes) = (whole.ends.start(), page.notes(page.left() / 4));
        // What stands before the log is the frame's to show.
        let opening = self.commits[0].number();
        start.skip_to(opening - 1);
        if self.count > 1 {
            let last = notes.at("; the last starts at", self.last_start);
            notes.push(format!("{} in all{last}", counted(self.count, self.noun)));
        }
        if self.patches > 1 {
            notes.push(format!("in their {} patches together, {}", self.patches, self.patch.totals()));
            // The files of a long log would take the room of its newest patch.
            if self.format == Format::Mail || self.patches < 10 || whole.is_near_cap() {
                notes.sparing(notes.left() / 2, |notes| self.patch.list_files(notes, 0));
            }
        }
        page.add_notes(notes);
        self.name_commit_of_end(page, whole);
        if self.patches == 1 {
            describe(&self.patch, page, whole);
        } else if self.patches == 0 && matches!(self.format, Format::OneLine(_)) {
            return start.show_before(page, page.left(), self.last + 1);
        }
        let share = page.left() / if whole.is_near_cap() { 5 } else { 2 };
        let for_list = self.list_bytes().min(share);
        page.within(page.left() - for_list, |page| self.show_first_commits(page, &mut start));
        let hidden = &self.commits[self.commits.partition_point(|commit| commit.number() < start.next)..];
        let share = if self.patches == 0 { usize::MAX } else { share };
        // A commit whose hunks are shown is named above them, and so needs no entry in the list.
        let list =
            |page: &Page<'_>| hidden.iter().filter(|commit| !page.has(commit.number())).collect::<Vec<_>>();
        let for_list = self.list(page.notes(share), &list(page)).len();
        page.sparing(for_list, |page| self.patch.show_hunks(page));
        let unnamed = list(page);
        if let Some(first) = unnamed.first() {
            page.add_notes_before(first.number().max(opening + 1), self.list(page.notes(share), &unnamed));
        }
    }

    fn keeps_records_whole(&self) -> bool {
        self.patches > 0
    }

    fn wanted_room(&self, whole: &Whole) -> usize {
        let for_newest = match &self.commits[..] {
            [newest, next, ..] if self.patches > 1 => {
                (next.offset - newest.offset).min(MAX_WANTED_ROOM as u64) as usize
                    + self.list_bytes()
                    + SURROUNDING_BYTES
            }
            _ => 0,
        };
        whole.reading_room().max(if for_newest <= MAX_WANTED_ROOM { for_newest } else { 0 })
    }
}
