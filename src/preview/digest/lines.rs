//! Reads a text of lines, and keeps those that are worth the most so far.

use super::diff::{Role, Tracker};
use super::document::{Document, has_cr_line_ends};
use super::form::{Census, Form, Look};
use super::kept::{Entry, Kept};
use super::log::{self, Streams};
use super::page::Extent;
use super::selection::Selection;
use super::shell;
use super::signal::Signal;
use super::split::{Line, Splitter};
use super::words::Severity;
use crate::retain::Window;
use crate::text::{Text, lossy};

/// Several times the room is kept, since what a line is worth is known only at the end.
const KEPT_PER_ROOM: usize = 4;
const MIN_KEPT_BYTES: usize = 96 << 10;
/// Thinning waits until there is so many times as much, which keeps its cost linear.
const GROWTH: usize = 8;
/// The latest lines stay, as the context of whatever comes next.
const RECENT_LINES: usize = 48;

pub struct Lines {
    splitter: Splitter,
    window: Window,
    reader: Reader,
}

struct Reader {
    max_room: usize,
    first: u64,
    census: Census,
    diff: Tracker,
    kept: Kept,
    /// How the last line starts.
    opening: Option<u8>,
    stderr: u64,
}

impl Lines {
    /// `first` is the number of the first line.
    pub fn new(max_room: usize, first: u64) -> Self {
        let (census, diff, kept) = Default::default();
        let reader = Reader { max_room, first, census, diff, kept, opening: None, stderr: 0 };
        Self { splitter: Splitter::default(), window: Window::new(max_room + 1, max_room + 1), reader }
    }

    pub fn bytes(&self) -> u64 {
        self.window.total()
    }

    /// The text itself, if it is short enough that it might fit.
    pub fn whole(&self) -> Option<String> {
        (self.bytes() <= self.reader.max_room as u64).then(|| lossy(&self.window.finish().bytes).into())
    }

    pub fn write(&mut self, block: &[u8]) {
        self.window.push(Text::Bytes(block), 0);
        self.splitter.write(block, |line| self.reader.read(line));
    }

    /// `has_numbers` is as in [`Extent`].
    pub fn finish(mut self, has_numbers: bool) -> Selection {
        self.splitter.finish(&mut |line| self.reader.read(line));
        let Self { window, reader, .. } = self;
        let ends_in_newline = window.last_byte() == Some(b'\n');
        let extent = Extent { first: reader.first, last: reader.last(), ends_in_newline, has_numbers };
        let form = match reader.census.form() {
            Form::Log if has_cr_line_ends(&window, extent) => Form::Document,
            form => form,
        };
        let document = (form == Form::Document).then(|| Document::new(&window, extent));
        let worths = reader.worths(form);
        Selection::new(extent, form, document, reader.kept, &worths, reader.max_room)
    }
}

impl Reader {
    fn last(&self) -> u64 {
        self.first + self.census.lines - 1
    }

    fn read(&mut self, line: Line) {
        let (key, kind) = self.kept.kinds.count(line.text);
        let (role, takes_over_name) = self.diff.next(line.text);
        if takes_over_name
            && let Some(entry) = self.kept.entries.iter_mut().rfind(|entry| entry.role == Some(Role::Name))
        {
            entry.role = Some(Role::OtherHeader);
        }
        // With no words there is no telling a number from a blank by its kind.
        let look = if key == 0 { Look::of(line.text, Severity::None) } else { kind.look };
        let is_shell_marker = shell::is_marker(line.text);
        let signal = if is_shell_marker || look == Look::Binary { Signal::default() } else { kind.signal };
        let opening = line.text.first().map(|&byte| if byte.is_ascii_digit() { b'0' } else { byte });
        let starts_alike = std::mem::replace(&mut self.opening, opening) == opening;
        let continues = look != Look::Pass && (starts_alike || matches!(opening, Some(b' ' | b'\t')));

        let census = &mut self.census;
        census.lines += 1;
        census.count_look(look, line.raw_bytes);
        census.in_diffs += u64::from(role.is_some());
        census.styled += u64::from(line.is_styled);
        census.repeats += u64::from(kind.count > 8 && look != Look::Blank);
        census.failures += u64::from(signal.severity == Severity::Failure || line.has_red);
        let is_plain = look == Look::Other && !matches!(opening, Some(b' ' | b'\t'));
        census.plain_failures += u64::from(signal.severity == Severity::Failure && is_plain);
        census.command_failed |= is_shell_marker && shell::says_failed(line.text);

        let (number, text) = (self.last(), self.kept.store_text(line.text));
        if is_shell_marker && line.text == shell::STDERR.as_bytes() {
            self.stderr = number;
        }
        let Line { cuts, has_red, .. } = line;
        let entry = Entry {
            number,
            key,
            ordinal: kind.count,
            text,
            cuts,
            signal,
            continues,
            look,
            has_red,
            is_shell_marker,
            role,
        };
        self.kept.entries.push(entry);

        let kept_bytes = MIN_KEPT_BYTES.max(KEPT_PER_ROOM * self.max_room);
        if self.kept.bytes() > GROWTH * kept_bytes {
            let mut worths = self.worths(self.census.form());
            worths.iter_mut().rev().take(RECENT_LINES).for_each(|worth| *worth = f32::MAX);
            self.kept.thin(&worths, kept_bytes);
        }
    }

    fn worths(&self, form: Form) -> Vec<f32> {
        let entries = &self.kept.entries;
        let mut worths =
            log::worths(entries, &self.kept.kinds, Streams { last: self.last(), stderr: self.stderr });
        for (worth, entry) in worths.iter_mut().zip(entries) {
            match (form, entry.role) {
                _ if entry.look == Look::Binary => *worth = 0.0,
                (Form::Diff, Some(role)) if entry.number > self.first => *worth = role.worth(),
                _ => {}
            }
        }
        worths
    }
}
