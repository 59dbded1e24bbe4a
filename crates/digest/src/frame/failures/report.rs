//! The lines of one failure's report, and where it ends.

use std::ops::{Range, RangeInclusive};

use crate::text::Quote;
use crate::text::clues::names_a_type;
use crate::text::look::{find, indent_of, is_blank, is_indented, unindented};
use crate::text::rules::{self, Meaning};
use crate::text::split::Line;

const MAX_LINES: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Test,
    /// Go prints a test's messages first, and only then says whether it failed.
    RunningTest,
    Trace,
    /// It only looks like a failure, as a test that is still to do does.
    Harmless,
}

#[derive(Clone)]
struct Held {
    number: u64,
    /// In [`Report::texts`].
    text: Range<usize>,
    added_bytes: u16,
    /// Of a trace that gives the innermost call first.
    is_frame: bool,
}

/// Its buffers serve one report after another.
#[derive(Default)]
pub struct Report {
    /// `None` between two reports.
    pub subject: Option<Subject>,
    pub name: Vec<u8>,
    /// Of the heading.
    pub indent: usize,
    lines: Vec<Held>,
    texts: Vec<u8>,
    /// Of a trace that gives the innermost call first.
    pub has_frames: bool,
    /// A line since its last frame starts as a changed line does.
    pub has_diff: bool,
}

impl Report {
    pub fn begin(&mut self, subject: Subject, heading: Quote, name: &[u8]) {
        (self.subject, self.indent, self.has_frames) = (Some(subject), indent_of(heading.text), false);
        name.trim_ascii().clone_into(&mut self.name);
        self.has_diff = false;
        self.lines.clear();
        self.texts.clear();
        self.push(heading, false);
    }

    /// Returns whether the line, which no rule says is the start or the end of a report, is part of this one.
    pub fn takes(&mut self, line: &Line, is_frame: bool) -> bool {
        let Some(subject) = self.subject else { return false };
        let (text, indent) = (line.text, indent_of(line.text));
        let is_over = match subject {
            _ if self.lines.len() == MAX_LINES || line.number != self.numbers().end() + 1 => true,
            _ if is_blank(text) => false,
            _ if self.indent > 1 && indent < self.indent => true,
            Subject::RunningTest | Subject::Harmless => indent == 0,
            _ if indent > 0 || is_frame || rules::is(Meaning::Cause, text) => false,
            // Python gives the error after the frames, and may then go on to the error that it led to.
            Subject::Trace if !self.has_frames => {
                self.has_ended_inward() && !self.is_chained() && !rules::is(Meaning::Chained, text)
            }
            _ => self.has_frames,
        };
        if !is_over {
            self.has_frames |= is_frame;
            self.has_diff = !is_frame && (self.has_diff || matches!(text, [b'-' | b'+', b' ', ..]));
            self.push(line.quote(), is_frame);
        }
        !is_over
    }

    /// Its last words announce another trace.
    pub fn is_chained(&self) -> bool {
        self.last_worded().is_some_and(|(_, text)| rules::is(Meaning::Chained, text))
    }

    /// An inward trace has come to its error.
    fn has_ended_inward(&self) -> bool {
        self.last_worded().is_some_and(|(at, text)| at > 0 && !is_indented(text))
    }

    fn last_worded(&self) -> Option<(usize, &[u8])> {
        (0..self.lines.len())
            .rev()
            .take(4)
            .map(|at| (at, self.line(at).text))
            .find(|(_, text)| !is_blank(text))
    }

    /// Whether `line` is indented under the heading, and so is part of the message.
    pub fn is_above(&self, line: &Line) -> bool {
        self.subject.is_some() && self.lines.len() > 1 && indent_of(line.text) > self.indent + 1
    }

    /// It has only its heading, which starts as `line` does and stands straight above it.
    pub fn is_only_heading_above(&self, line: &Line) -> bool {
        let opening = |text: &[u8]| {
            unindented(text).first().map(|&byte| if byte.is_ascii_digit() { b'0' } else { byte })
        };
        self.subject == Some(Subject::Test)
            && self.lines.len() == 1
            && self.heading().number + 1 == line.number
            && opening(self.heading().text) == opening(line.text)
    }

    pub fn heading(&self) -> Quote<'_> {
        self.line(0)
    }

    /// What the heading has before the name of its test.
    pub fn before_name(&self) -> &[u8] {
        let heading = self.heading().text;
        &heading[..find(heading, &self.name).unwrap_or(0)]
    }

    pub fn line(&self, at: usize) -> Quote<'_> {
        let Held { number, text, added_bytes, .. } = self.lines[at].clone();
        Quote { number, text: &self.texts[text], added_bytes }
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn is_outward_frame(&self, at: usize) -> bool {
        self.lines[at].is_frame
    }

    pub fn numbers(&self) -> RangeInclusive<u64> {
        self.lines[0].number..=self.lines[self.lines.len() - 1].number
    }

    pub fn bytes(&self) -> u64 {
        (self.texts.len() + self.lines.len()) as u64
    }

    /// Mocha gives a test's name on several lines, each indented further, and ends it with a colon.
    pub fn name_in_full(&self, name: &[u8]) -> Vec<u8> {
        let text = |at: usize| self.line(at).text;
        let is_numbered =
            text(0).trim_ascii_start().first().is_some_and(u8::is_ascii_digit) && !name.ends_with(b":");
        let mut steps = (1..self.len().min(6))
            .take_while(|&at| is_numbered && indent_of(text(at)) > indent_of(text(at - 1)));
        let last = steps.find(|&at| text(at).ends_with(b":") && !names_a_type(text(at).trim_ascii()));
        let rest = (1..=last.unwrap_or(0)).map(|at| text(at).trim_ascii());
        [name].into_iter().chain(rest).collect::<Vec<_>>().join(&b' ')
    }

    fn push(&mut self, line: Quote, is_frame: bool) {
        let start = self.texts.len();
        self.texts.extend_from_slice(line.text);
        self.lines.push(Held {
            number: line.number,
            text: start..self.texts.len(),
            added_bytes: line.added_bytes,
            is_frame,
        });
    }
}
