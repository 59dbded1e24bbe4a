//! Reads a diff: counts each file's added and removed lines, and keeps the hunks that are most worth showing.

mod choice;
mod hunk;
mod summary;
pub mod syntax;
mod worth;

use std::cell::LazyCell;

use memchr::memchr_iter;

use super::files::unquoted;
use crate::page::Page;
use crate::page::notes::Notes;
use crate::text::Excerpt;
use crate::text::look::is_path;
use crate::text::rules::{self, Meaning};
use crate::text::split::Line;
use choice::Hunks;
use summary::{Changes, Status, Summary};
use syntax::{Body, Change, Notation, is_file_header, last_argument, name_in_marker, name_in_pair};
use worth::interest_of;

/// So many other lines, such as warnings, may stand between two hunks of a file.
const MAX_INTERRUPTION_LINES: u64 = 3;

/// What a line is to a diff.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Outside,
    /// It is in a diff of words, whose hunks have no certain end.
    Likely,
    /// It is in a hunk that names no file, and so may be part of a test's report.
    Unnamed,
    /// It is a header, or the header of a file's hunk counts it.
    Certain,
}

/// The file whose part of the diff is being read.
#[derive(Default)]
struct OpenFile {
    /// It is empty if the hunks name none.
    name: Vec<u8>,
    /// Git's first line gave the name, which the later ones only repeat.
    is_of_git: bool,
    /// The line that is shown to name it.
    title: Excerpt,
    first: u64,
    changes: Changes,
}

#[derive(Default)]
pub struct Patch {
    summary: Summary,
    hunks: Hunks,
    file: Option<OpenFile>,
    /// Of the hunk that is being read.
    body: Option<Body>,
    /// The lines that it has changed, by their signs.
    signed_lines: u64,
    /// Some hunk has had just the lines that its header counts, so the diff is not one of words.
    is_by_lines: bool,
    /// The last line that was part of the diff, and the last at which another hunk of the file may start.
    last: u64,
    resumes_until: u64,
    /// The latest line that was no part of a hunk. It may be the first of `---` and `+++`.
    previous: Excerpt,
    /// The lines that name the commit that is being read, and how much it matters beside the others.
    commit: Option<(Vec<Excerpt>, f32)>,
}

/// Whether more than that `share` of the lines of `text` are in hunks, by what their headers say.
pub fn is_in_hunks(text: &[u8], share: f32) -> bool {
    let enough = LazyCell::new(|| ((memchr_iter(b'\n', text).count() + 1) as f32 * share) as u64);
    let (mut in_hunks, mut rest) = (0, text);
    while let Some(at) = memchr::memchr(b'@', rest) {
        let start = text.len() - rest.len() + at;
        let end = memchr::memchr(b'\n', &rest[at..]).map_or(rest.len(), |length| at + length);
        // A terminal's colour ends in `m`.
        let starts_line = matches!(text[..start], [] | [.., b'\n'] | [.., b'0'..=b'9', b'm']);
        if let Some(body) = Body::under(&rest[at..end]).filter(|_| starts_line) {
            in_hunks = (body.old.max(body.new) + 1).saturating_add(in_hunks);
            if in_hunks > *enough {
                return true;
            }
        }
        rest = &rest[end..];
    }
    false
}

impl Patch {
    pub fn new(max_room: usize) -> Self {
        Self { hunks: Hunks::new(max_room), ..Self::default() }
    }

    #[inline]
    pub fn read(&mut self, line: &Line) -> Role {
        let next = self.body.as_mut().filter(|_| line.number == self.last + 1);
        match next.and_then(|body| body.take(line.text)) {
            Some(change) => self.read_in_hunk(line, change),
            None => self.read_other(line),
        }
    }

    /// The files that follow are those of a commit, which these lines name. Its `interest` is at most 1.
    pub fn begin_commit(&mut self, titles: Vec<Excerpt>, interest: f32) {
        self.end_file();
        self.commit = Some((titles, interest));
    }

    /// Call this where a part of the text ends, and before any of the functions below.
    pub fn end_file(&mut self) {
        self.end_hunk();
        if let Some(file) = self.file.take().filter(|file| file.is_of_git || !file.changes.is_empty()) {
            self.summary.add(&file.name, file.first, file.changes);
        }
    }

    pub fn names_a_file(&self) -> bool {
        self.summary.names_a_file()
    }

    pub fn is_empty(&self) -> bool {
        self.summary.is_empty()
    }

    /// Most of its files have hunks, and are not only named.
    pub fn is_mostly_hunks(&self) -> bool {
        self.summary.is_mostly_hunks()
    }

    /// Such as `2 files changed, with 5 lines added and 1 removed`.
    pub fn totals(&self) -> String {
        self.summary.totals()
    }

    /// Names every file with its added and removed lines.
    pub fn list_files(&self, notes: &mut Notes, comfortable_bytes: usize) {
        self.summary.list_files(notes, comfortable_bytes);
    }

    pub fn show_hunks(&self, page: &mut Page) {
        self.hunks.show(page);
    }

    #[inline]
    fn read_in_hunk(&mut self, line: &Line, change: Change) -> Role {
        let Some(file) = &mut self.file else { return Role::Outside };
        let (added, removed) = (u64::from(change == Change::Added), u64::from(change == Change::Removed));
        file.changes.added += added;
        file.changes.removed += removed;
        self.signed_lines += added + removed;
        self.last = line.number;
        self.hunks.push(line, change);
        match change {
            _ if file.name.is_empty() => Role::Unnamed,
            Change::Unknown => Role::Likely,
            _ => Role::Certain,
        }
    }

    fn read_other(&mut self, line: &Line) -> Role {
        let (text, is_next) = (line.text, line.number == self.last + 1);
        // Only a diff of words has a hunk without a sign, or ends its lines with `~`.
        if let Some(body) = self.body.as_mut().filter(|body| body.notation == Notation::Unified)
            && is_next
            && !self.is_by_lines
            && (self.signed_lines == 0 || text == b"~")
        {
            body.notation = Notation::Words;
            self.summary.is_by_words = true;
            return self.read(line);
        }
        self.end_hunk();
        let is_in_header = is_next && self.file.as_ref().is_some_and(|file| file.changes.hunks == 0);
        let role = if let Some(body) = Body::under(text) {
            self.begin_hunk(line, body)
        } else if is_in_header && self.read_file_header(text) || self.read_file_start(line, is_in_header) {
            Role::Certain
        } else {
            // Such lines are left of a hunk whose header is missing or wrong.
            if is_next && matches!(text, [b' ' | b'+' | b'-', ..]) {
                self.summary.is_partial |= text[0] != b' ' && !text.starts_with(b"--");
                self.last = line.number;
            }
            Role::Outside
        };
        self.previous.replace(line.quote());
        if role != Role::Outside {
            (self.last, self.resumes_until) = (line.number, line.number + 1);
        }
        role
    }

    /// Returns whether the line is one that names a file.
    fn read_file_start(&mut self, line: &Line, is_in_header: bool) -> bool {
        let text = line.text;
        if text.starts_with(b"--- ") {
            return is_in_header || is_path(&name_in_marker(text));
        } else if text.starts_with(b"+++ ") {
            let is_paired =
                self.previous.number + 1 == line.number && self.previous.text.starts_with(b"--- ");
            if is_paired {
                self.read_markers(line, is_in_header);
            }
            return is_paired;
        }
        let Some((meaning, written)) = rules::first_of(syntax::FILE_STARTS, text) else { return false };
        let (name, status) = match meaning {
            Meaning::GitDiffStart if text.starts_with(b"diff --git") => (name_in_pair(written), None),
            Meaning::GitDiffStart => (unquoted(written), None),
            Meaning::OneSided => (syntax::one_sided_path(written).into(), Some(Status::OneSided)),
            Meaning::BinaryDiffers => (unquoted(written), Some(Status::Binary)),
            _ => (last_argument(written), None),
        };
        self.end_file();
        self.file = Some(OpenFile {
            name: name.into(),
            is_of_git: meaning == Meaning::GitDiffStart,
            title: line.excerpt(),
            first: line.number,
            changes: Changes { status, ..Changes::default() },
        });
        true
    }

    /// Takes the line `+++ name`, which follows `--- name`.
    fn read_markers(&mut self, plus: &Line, is_in_header: bool) {
        if !is_in_header || self.file.as_ref().is_some_and(|file| !file.is_of_git && !file.changes.is_empty())
        {
            self.end_file();
        }
        let file =
            self.file.get_or_insert_with(|| OpenFile { first: plus.number - 1, ..OpenFile::default() });
        file.title =
            if plus.text.starts_with(b"+++ /dev/null") { self.previous.clone() } else { plus.excerpt() };
        if !file.is_of_git {
            file.name = name_in_marker(&file.title.text).into();
        }
    }

    /// Returns whether the line belongs between the start of a file and its first hunk.
    fn read_file_header(&mut self, text: &[u8]) -> bool {
        let Some(file) = self.file.as_mut() else { return false };
        let status = &mut file.changes.status;
        if !is_file_header(text) {
            // The data of a binary patch has no spaces.
            return file.is_of_git && *status == Some(Status::Binary) && !text.contains(&b' ');
        } else if !file.is_of_git {
            return !syntax::starts_file(text);
        }
        *status = rules::capture(Meaning::FileStatus, text).and_then(Status::named).or(*status);
        if let Some(name) = rules::capture(Meaning::MovedTo, text) {
            file.name = unquoted(name).into();
        }
        true
    }

    fn begin_hunk(&mut self, header: &Line, mut body: Body) -> Role {
        let is_interrupted = header.number > self.last + 1;
        let goes_on = |file: &OpenFile| {
            header.number <= self.resumes_until && !(is_interrupted && file.name.is_empty())
        };
        if !self.file.as_ref().is_some_and(goes_on) {
            // Out of a diff, it could as well be a short hash.
            if body.notation == Notation::Normal && header.number > 1 {
                return Role::Outside;
            }
            self.end_file();
            // Whoever prints hunks without their files is likely to put a name above them.
            let has_title = is_interrupted && self.previous.number + 1 == header.number;
            let title = if has_title { self.previous.clone() } else { header.excerpt() };
            self.file = Some(OpenFile { title, first: header.number, ..OpenFile::default() });
        }
        let Some(file) = &mut self.file else { return Role::Outside };
        if file.changes.hunks == 0 {
            let (mut titles, of_commit) = self.commit.clone().unwrap_or((Vec::new(), 1.0));
            titles.push(std::mem::take(&mut file.title));
            let of_status = if file.changes.status == Some(Status::Deleted) { 0.15 } else { 1.0 };
            self.hunks.begin_file(titles, interest_of(&file.name) * of_status * of_commit);
        }
        if self.summary.is_by_words {
            body.notation = Notation::Words;
            self.summary.is_coloured |= header.is_styled;
        }
        file.changes.hunks += 1;
        (self.body, self.signed_lines) = (Some(body), 0);
        self.hunks.begin_hunk(header);
        if file.name.is_empty() { Role::Unnamed } else { Role::Certain }
    }

    fn end_hunk(&mut self) {
        let (Some(body), Some(file)) = (self.body.take(), &mut self.file) else { return };
        file.changes.is_cut |= !body.is_complete();
        self.is_by_lines |= body.notation != Notation::Words && body.is_complete();
        let missing = if body.is_complete() { 0 } else { body.old + body.new };
        self.resumes_until = self.last + missing + MAX_INTERRUPTION_LINES + 1;
        self.hunks.end_hunk();
    }
}
