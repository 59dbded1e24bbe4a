//! The report of one failure: where it ends, and which of its lines give its cause and its place.

use std::ops::{Range, RangeInclusive};

use crate::devices::causes::{Failure, place_in};
use crate::text::clues::{first_failure, names_a_type};
use crate::text::key::{Key, combine, key_of};
use crate::text::look::{indent_of, is_blank, is_frame, is_indented, is_library, is_wordless};
use crate::text::rules::{self, Meaning, Meanings};
use crate::text::split::Line;
use crate::text::{Excerpt, Quote};

const MAX_LINES: usize = 1000;
/// A longer report is shown by its heading, its cause and its place.
const WHOLE_BYTES: usize = 900;
/// How much of what follows the cause is shown with it, such as the values that were compared.
const MAX_DETAIL_BYTES: usize = 700;
const MAX_CHANGED_LINES: usize = 16;

const TELLING: Meanings = Meanings::of(&[
    Meaning::OfSuite,
    Meaning::BeforeMessage,
    Meaning::Message,
    Meaning::Expectation,
    Meaning::TraceHeading,
    Meaning::Cause,
    Meaning::Frame,
    Meaning::FrameInward,
]);

#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Test,
    /// Go prints a test's messages first, and only then says whether it failed.
    RunningTest,
    Trace,
    /// It only looks like a failure, as a test that is still to do does.
    Harmless,
}

/// How well a line says what went wrong.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Telling {
    #[default]
    Not,
    /// It is the first line that is neither source nor a frame.
    FirstLine,
    Expectation,
    Message,
    /// It names a type of error.
    Typed,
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
    has_frames: bool,
}

/// What a report says. Its lines are given by their indices.
#[derive(Default)]
pub struct Told {
    pub cause: Option<usize>,
    message: Vec<u8>,
    telling: Telling,
    /// The line that names the place in the user's own source, and that place.
    place: Option<(usize, Vec<u8>)>,
    /// The lines that a diff of expected and actual values marks as changed.
    changes: Vec<usize>,
    change_kinds: Key,
    is_of_trace: bool,
}

impl Report {
    pub fn begin(&mut self, subject: Subject, heading: Quote, name: &[u8]) {
        (self.subject, self.indent, self.has_frames) = (Some(subject), indent_of(heading.text), false);
        name.trim_ascii().clone_into(&mut self.name);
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
                self.has_ended_inward()
                    && !text.ends_with(b"exception:")
                    && !self.is_chained()
                    && !text.ends_with(b"occurred:")
            }
            _ => self.has_frames,
        };
        if !is_over {
            self.has_frames |= is_frame;
            self.push(line.quote(), is_frame);
        }
        !is_over
    }

    /// Its last words announce another trace.
    pub fn is_chained(&self) -> bool {
        self.last_worded().is_some_and(|(at, text)| at > 0 && !is_indented(text) && text.ends_with(b":"))
    }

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

    /// Whether `line` is indented under a heading that has a number of its own, or under any other report.
    pub fn is_above(&self, line: &Line) -> bool {
        self.subject.is_some() && self.lines.len() > 1 && indent_of(line.text) > self.indent + 1
    }

    pub fn is_only_heading_above(&self, line: &Line) -> bool {
        self.subject == Some(Subject::Test)
            && self.lines.len() == 1
            && self.heading().number + 1 == line.number
    }

    pub fn heading(&self) -> Quote<'_> {
        self.line(0)
    }

    pub fn line(&self, at: usize) -> Quote<'_> {
        let Held { number, text, added_bytes, .. } = self.lines[at].clone();
        Quote { number, text: &self.texts[text], added_bytes }
    }

    pub fn numbers(&self) -> RangeInclusive<u64> {
        self.lines[0].number..=self.lines[self.lines.len() - 1].number
    }

    pub fn bytes(&self) -> u64 {
        (self.texts.len() + self.lines.len()) as u64
    }

    /// Mocha gives a test's name on several lines, each indented further, and ends it with a colon.
    pub fn name_in_full(&self, name: &[u8]) -> Vec<u8> {
        let mut full = name.to_vec();
        for at in (1..self.lines.len().min(6)).take_while(|_| !name.ends_with(b":")) {
            let text = self.line(at).text;
            if indent_of(text) <= indent_of(self.line(at - 1).text)
                || is_blank(text)
                || !self.heading().text.trim_ascii()[0].is_ascii_digit()
            {
                break;
            }
            full.extend([b" ", text.trim_ascii()].concat());
            if text.ends_with(b":") && text.trim_ascii().contains(&b' ')
                || text.ends_with(b":") && first_failure(text).is_none()
            {
                return full;
            }
        }
        name.into()
    }

    /// `None` if it is harmless, or is the report of a suite, whose tests have their own.
    pub fn read(&self, subject: Subject) -> Option<Told> {
        (subject != Subject::Harmless).then_some(())?;
        let mut told = Told { is_of_trace: subject == Subject::Trace, ..Told::default() };
        let (mut is_announced, mut is_explaining) = (false, false);
        for at in usize::from(subject != Subject::Trace)..self.lines.len() {
            let line = self.line(at).text;
            let text = line.trim_ascii();
            // Once an outward trace has given its place, its further frames say nothing.
            if text.is_empty() || self.lines[at].is_frame && told.place.is_some() {
                continue;
            }
            let (meaning, message) = rules::first_of(TELLING, line)
                .map_or((None, text), |(meaning, message)| (Some(meaning), message.trim_ascii()));
            // pytest puts an `E` before each line of an error.
            let is_marked = meaning == Some(Meaning::Message) && text.starts_with(b"E ") || text == b"E";
            let goes_on = std::mem::replace(&mut is_explaining, is_marked) && is_marked;
            let was_announced = std::mem::replace(&mut is_announced, meaning == Some(Meaning::BeforeMessage));
            let telling = match meaning {
                Some(Meaning::OfSuite) => return None,
                Some(Meaning::Frame | Meaning::FrameInward | Meaning::BeforeMessage) => Telling::Not,
                _ if goes_on => Telling::Not,
                _ if is_marked || names_a_type(message) => Telling::Typed,
                Some(Meaning::TraceHeading) => Telling::Not,
                Some(Meaning::Message) => Telling::Message,
                _ if was_announced => Telling::Message,
                // In a trace, an indented line is source.
                _ if told.place.as_ref().is_some_and(|(frame, _)| frame + 1 == at) && is_indented(line) => {
                    Telling::Not
                }
                Some(Meaning::Expectation) => Telling::Expectation,
                None if !is_indented(line)
                    && at > 0
                    && is_indented(self.line(at - 1).text)
                    && told.place.is_some()
                    && !told.has_outward_place(self) =>
                {
                    Telling::Message
                }
                _ if is_wordless(text) || is_indented(line) && text.contains(&b':') => Telling::Not,
                _ => Telling::FirstLine,
            };
            // Of a chain of errors, the last is the root, or the one that was not handled.
            let is_later_in_chain = telling == Telling::Typed
                && (!is_indented(line) || meaning == Some(Meaning::Cause))
                && told.changes.is_empty();
            if telling > told.telling || is_later_in_chain {
                (told.cause, told.telling, told.message) = (Some(at), telling, message.into());
                told.place.take_if(|_| meaning == Some(Meaning::Cause));
                if telling == Telling::Typed
                    && message.ends_with(b":")
                    && at + 1 < self.lines.len()
                    && indent_of(self.line(at + 1).text) > indent_of(line)
                {
                    told.message.extend([b" ", self.line(at + 1).text.trim_ascii()].concat());
                }
            } else if let [sign @ (b'-' | b'+'), rest @ ..] = if is_marked { message } else { text }
                && told.cause.is_some()
                && !is_wordless(rest)
            {
                told.changes.push(at);
                told.change_kinds = told.change_kinds.wrapping_add(combine(key_of(rest), (*sign).into()));
            }
            let starts_with_place = || {
                !is_indented(line)
                    && text
                        .split(|&byte| byte == b' ')
                        .next()
                        .is_some_and(|word| word.ends_with(b":") && place_in(word).is_some())
            };
            if (told.place.is_none()
                || meaning == Some(Meaning::FrameInward)
                || told.cause != Some(at) && starts_with_place())
                && let Some(place) = place_in(text).filter(|_| !is_library(text))
            {
                told.place = Some((at, place));
            }
        }
        Some(told)
    }

    /// All of a short report but the frames of libraries. Of a long one, the lines that say the most.
    pub fn example(&self, told: &Told) -> Vec<Excerpt> {
        let text = |at: usize| self.line(at).text;
        let last_telling = [told.cause, told.place.as_ref().map(|(at, _)| *at), told.changes.last().copied()]
            .into_iter()
            .flatten()
            .max()
            .unwrap_or(0);
        let mut is_shown = vec![false; self.lines.len()];
        let mut show_from = |start: usize, mut bytes: usize, goes_on: &dyn Fn(&[u8]) -> bool| {
            for at in start..self.lines.len() {
                let Some(left) = bytes
                    .checked_sub(text(at).len() + 1)
                    .filter(|_| goes_on(text(at)))
                    .or((at == start).then_some(0))
                else {
                    break;
                };
                (is_shown[at], bytes) = (true, left);
            }
        };
        let bytes_to = |last: usize| self.lines[last].text.end + last + 1;
        show_from(0, if bytes_to(last_telling) <= WHOLE_BYTES { bytes_to(last_telling) } else { 0 }, &|_| {
            true
        });
        if let Some(cause) = told.cause {
            let is_detail = |line: &[u8]| {
                !is_frame(line) && (is_blank(line) || indent_of(line) >= indent_of(text(cause)))
            };
            let is_before_place = told.place.as_ref().is_some_and(|(place, _)| *place > cause);
            show_from(cause, MAX_DETAIL_BYTES, &|line| {
                is_detail(line) && (is_before_place || !is_blank(line))
            });
            // pytest marks the line that failed.
            (cause.saturating_sub(3)..cause)
                .filter(|&at| text(at).starts_with(b">"))
                .for_each(|at| show_from(at, 0, &|_| true));
        }
        if let Some((place, _)) = told.place {
            let has_source = rules::is(Meaning::FrameInward, text(place)) && place + 1 < self.lines.len();
            (place..=place + usize::from(has_source)).for_each(|at| show_from(at, 0, &|_| true));
        }
        told.changes.iter().take(MAX_CHANGED_LINES).for_each(|&at| show_from(at, 0, &|_| true));
        let mut lines: Vec<Excerpt> =
            (0..self.lines.len()).filter(|&at| is_shown[at]).map(|at| self.line(at).into()).collect();
        while lines.pop_if(|line| is_wordless(&line.text)).is_some() {}
        lines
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

impl Told {
    fn has_outward_place(&self, report: &Report) -> bool {
        self.place.as_ref().is_some_and(|&(at, _)| !rules::is(Meaning::FrameInward, report.line(at).text))
    }

    /// `None` if the report gives no cause.
    pub fn failure(&self, report: &Report) -> Option<Failure> {
        let is_told = match self.telling {
            Telling::Not => false,
            Telling::FirstLine => {
                self.place.is_some() && !self.is_of_trace || self.is_of_trace && report.has_frames
            }
            Telling::Expectation | Telling::Message | Telling::Typed => {
                !self.is_of_trace || report.lines.len() > 1
            }
        };
        let is_label = |&&at: &&usize| {
            report.line(at).text.iter().all(|byte| byte.is_ascii_alphabetic() || b" +-".contains(byte))
        };
        is_told.then(|| Failure {
            cause: self.message.clone(),
            place: self.place.as_ref().map(|(_, place)| place.clone()).unwrap_or_default(),
            change_kinds: self.change_kinds,
            changes: self
                .changes
                .iter()
                .filter(|at| !is_label(at))
                .take(MAX_CHANGED_LINES)
                .map(|&at| report.line(at).text.trim_ascii().into())
                .collect(),
            ..Failure::default()
        })
    }
}
