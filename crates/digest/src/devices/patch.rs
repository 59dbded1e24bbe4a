//! Reads a diff: counts each file's added and removed lines, and keeps the first of them.

use super::files::{self, File};
use crate::page::notes::{Notes, counted};
use crate::page::{Page, Reason};
use crate::text::Excerpt;
use crate::text::look::{find, leading_number};
use crate::text::rules::{self, Meaning};
use crate::text::split::Line;

/// Further files are only counted.
const MAX_FILES: usize = 6000;
/// Less of a file than this says nothing.
const MIN_SHARE_BYTES: usize = 700;
/// What a kept line is charged besides its text.
const LINE_BYTES: usize = 24;

#[derive(Default)]
struct Changed {
    name: Vec<u8>,
    /// The line that names it.
    header: Excerpt,
    /// Where its part of the diff starts.
    first: u64,
    /// Such as `new`.
    status: Option<&'static str>,
    added: u64,
    removed: u64,
    has_hunks: bool,
    /// The first of its changed lines and hunk headers, and then of its other lines.
    kept: [FirstLines; 2],
}

#[derive(Default)]
struct FirstLines {
    lines: Vec<Excerpt>,
    bytes: usize,
}

#[derive(Default)]
pub struct Patch {
    files: Vec<Changed>,
    /// Past [`MAX_FILES`] the last one is replaced again and again. So many were.
    replaced: u64,
    added: u64,
    removed: u64,
    /// How many lines of the old file and of the new one the hunk has yet to give.
    hunk: (u64, u64),
    is_in_file: bool,
    /// The last line was `--- `, with this name.
    minus: Option<Excerpt>,
    /// How much of each file is kept, and how much of all of them may be.
    share: usize,
    budget: usize,
    kept_bytes: usize,
}

pub fn starts_file(line: &[u8]) -> bool {
    rules::is(Meaning::DiffStart, line)
}

/// One of the lines between the start of a file and its first hunk.
pub fn is_file_header(line: &[u8]) -> bool {
    rules::is(Meaning::DiffHeader, line)
}

/// How many lines of the old file and of the new one follow, in `@@ -1,2 +3,4 @@` or in `3,4c3`.
pub fn hunk_sizes(line: &[u8]) -> Option<(u64, u64)> {
    fn range(text: &[u8]) -> Option<(u64, Option<u64>, &[u8])> {
        let (first, rest) = leading_number(text)?;
        let second = rest.strip_prefix(b",").and_then(leading_number);
        Some((first, second.map(|(number, _)| number), second.map_or(rest, |(_, rest)| rest)))
    }
    if line.starts_with(b"@@@ -") {
        return Some((u64::MAX, u64::MAX));
    } else if let Some(rest) = line.strip_prefix(b"@@ -") {
        let (_, old, rest) = range(rest)?;
        return Some((old.unwrap_or(1), range(rest.strip_prefix(b" +")?)?.1.unwrap_or(1)));
    }
    let (_, _, [b'a' | b'c' | b'd', rest @ ..]) = range(line)? else { return None };
    range(rest)?.2.is_empty().then_some((0, 0))
}

impl Patch {
    pub fn new(max_room: usize) -> Self {
        Self { share: max_room, budget: (2 * max_room).max(96 << 10), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.added + self.removed == 0 && self.files.len() < 2
    }

    pub fn first_line(&self) -> u64 {
        self.files.first().map_or(u64::MAX, |file| file.first)
    }

    /// Returns whether the line is part of the diff.
    pub fn read(&mut self, line: &Line) -> bool {
        let (text, minus) = (line.text, self.minus.take());
        let is_in_hunk = self.hunk != (0, 0);
        match text {
            [b'-', b'-', b'-', b' ', ..] if self.hunk.0 == 0 => self.minus = Some(line.excerpt()),
            [b'+', b'+', b'+', b' ', ..] if minus.is_some() => {
                self.name_file(line, minus.unwrap_or_default())
            }
            _ if starts_file(text) => self.begin_file(line),
            [b'@' | b'0'..=b'9', ..] if hunk_sizes(text).is_some() => {
                if self.files.is_empty() {
                    self.begin_file(line);
                }
                (self.hunk, self.is_in_file) = (hunk_sizes(text).unwrap_or_default(), true);
                self.keep(line, 0, 0, 0);
            }
            _ if !self.is_in_file => return false,
            b"---" | b"-- " if !is_in_hunk => {}
            [b'+', ..] | [b'>', b' ', ..] | b">" => self.keep(line, 0, 1, 0),
            [b'-', ..] | [b'<', b' ', ..] | b"<" => self.keep(line, 0, 0, 1),
            [] | [b' ', ..] if is_in_hunk => {
                self.hunk = (self.hunk.0.saturating_sub(1), self.hunk.1.saturating_sub(1));
                self.keep(line, 1, 0, 0);
            }
            [b'\\', b' ', ..] => {}
            _ if !is_in_hunk && is_file_header(text) => self.note_status(text),
            _ => {
                (self.hunk, self.is_in_file) = ((0, 0), false);
                return false;
            }
        }
        true
    }

    /// Names every file with its added and removed lines.
    pub fn describe(&self, notes: &mut Notes, comfortable_bytes: usize) {
        let count = counted(self.files.len() as u64 + self.replaced, "file");
        let first = if self.replaced > 0 { format!("; of the first {}", MAX_FILES) } else { String::new() };
        notes.push(format!(
            "{count} changed, with {} lines added and {} removed{first}",
            self.added, self.removed
        ));
        let described = self.files.iter().take(MAX_FILES).map(|file| {
            let figure = match file.status {
                Some(status) if !file.has_hunks => status.into(),
                Some(status) => format!("+{} -{} {status}", file.added, file.removed),
                None => format!("+{} -{}", file.added, file.removed),
            };
            File { path: &file.name, figure, weight: file.added + file.removed, first: file.first }
        });
        files::list(notes, &described.collect::<Vec<_>>(), comfortable_bytes);
    }

    /// Changed lines come before their context, and source before what a program wrote.
    pub fn show_changes(&self, page: &mut Page) {
        let (generated, source): (Vec<_>, Vec<_>) = self
            .files
            .iter()
            .filter(|file| !file.kept[0].lines.is_empty())
            .partition(|file| file.is_generated());
        for (files, list) in [(&source, 0), (&source, 0), (&source, 1), (&generated, 0), (&generated, 1)] {
            let mut smallest_first: Vec<_> = files.iter().collect();
            // What a small file leaves of its share goes to the larger.
            if files.len() * MIN_SHARE_BYTES <= page.left() {
                smallest_first.sort_by_key(|file| file.kept[list].bytes);
            }
            for (nth, file) in smallest_first.into_iter().enumerate() {
                let share = (page.left() / (files.len() - nth)).max(MIN_SHARE_BYTES);
                if page.left() < file.header.text.len() + 200 {
                    break;
                }
                page.within(share, |page| file.show(page, list));
            }
        }
    }

    fn begin_file(&mut self, line: &Line) {
        let text = line.text;
        let name = match text.strip_prefix(b"Only in ").zip(find(text, ": ")) {
            Some((_, colon)) => [&text[8.min(colon)..colon], b"/", &text[colon + 2..]].concat(),
            None if text.starts_with(b"@") || text[0].is_ascii_digit() => b"(no name)".into(),
            None => {
                let last =
                    find(text, " b/").or(text.iter().rposition(|&byte| byte == b' ')).map_or(0, |at| at + 1);
                name_in(&text[last..]).into()
            }
        };
        if self.files.len() > MAX_FILES {
            self.replaced += 1;
            self.files.pop();
        }
        let status = text.starts_with(b"Only in ").then_some("on one side only");
        self.files.push(Changed {
            name,
            header: line.excerpt(),
            first: line.number,
            status,
            ..Changed::default()
        });
        (self.hunk, self.is_in_file) = ((0, 0), true);
    }

    fn name_file(&mut self, plus: &Line, minus: Excerpt) {
        if !self.is_in_file
            || self.files.last().is_none_or(|file| file.has_hunks || file.status == Some("on one side only"))
        {
            self.begin_file(plus);
        }
        let Some(file) = self.files.last_mut() else { return };
        file.first = file.first.min(minus.number);
        file.header = if plus.text.starts_with(b"+++ /dev/null") { minus } else { plus.excerpt() };
        file.name = name_in(&file.header.text[4..]).into();
    }

    fn note_status(&mut self, header: &[u8]) {
        let statuses =
            [("new file", "new"), ("deleted", "deleted"), ("rename", "renamed"), ("Binary", "binary")];
        if let Some(file) = self.files.last_mut() {
            let status = statuses.into_iter().find(|(start, _)| header.starts_with(start.as_bytes()));
            file.status = status.map(|(_, status)| status).or(file.status);
        }
    }

    #[inline]
    fn keep(&mut self, line: &Line, list: usize, added: u64, removed: u64) {
        (self.added, self.removed) = (self.added + added, self.removed + removed);
        self.hunk = (self.hunk.0.saturating_sub(removed), self.hunk.1.saturating_sub(added));
        let Some(file) = self.files.last_mut() else { return };
        (file.added, file.removed, file.has_hunks) = (file.added + added, file.removed + removed, true);
        let kept = &mut file.kept[list];
        if kept.bytes < self.share && self.kept_bytes <= self.budget {
            kept.bytes += line.text.len() + LINE_BYTES;
            self.kept_bytes += line.text.len() + LINE_BYTES;
            kept.lines.push(line.excerpt());
            if self.kept_bytes > self.budget {
                self.shrink_shares();
            }
        }
    }

    fn shrink_shares(&mut self) {
        while self.share > MIN_SHARE_BYTES && self.kept_bytes > self.budget * 3 / 4 {
            self.share = (self.share * 2 / 3).max(MIN_SHARE_BYTES);
            for kept in self.files.iter_mut().flat_map(|file| &mut file.kept) {
                while let Some(line) =
                    kept.lines.pop_if(|line| kept.bytes - line.text.len() - LINE_BYTES >= self.share)
                {
                    kept.bytes -= line.text.len() + LINE_BYTES;
                    self.kept_bytes -= line.text.len() + LINE_BYTES;
                }
            }
        }
    }
}

impl Changed {
    fn is_generated(&self) -> bool {
        rules::is(Meaning::Generated, &self.name)
    }

    fn show(&self, page: &mut Page, list: usize) {
        let (changes, reason) = (&self.kept[0].lines, Reason::Because(["a changed line", "context"][list]));
        // A name with no change under it, or context with none beside it, tells nothing.
        let opening: Vec<_> = [&self.header].into_iter().chain(changes.iter().take(2)).cloned().collect();
        if page.show_whole(&opening, Reason::Because("the first change of a file")) {
            let last = changes
                .iter()
                .take_while(|line| list == 0 || page.has(line.number))
                .last()
                .map_or(0, |line| line.number);
            let lines = self.kept[list].lines.iter().take_while(|line| line.number <= last + 3);
            let _ = lines.into_iter().all(|line| page.show_clipped(line.quote(), 240, reason));
            // Context that is no longer than its marker costs nothing.
            let context = self.kept[1].lines.iter().take_while(|line| line.number < last);
            page.within(0, |page| {
                context.for_each(|line| _ = page.show(line.quote(), Reason::Because("context")))
            });
        }
    }
}

/// Without git's prefix, or the date that `diff` adds.
fn name_in(written: &[u8]) -> &[u8] {
    let name = written.split(|&byte| byte == b'\t').next().unwrap_or_default();
    name.strip_prefix(b"a/").or(name.strip_prefix(b"b/")).unwrap_or(name)
}
