//! What a report says: which of its lines give its cause, its place and its diff.

use super::report::{Report, Subject};
use crate::devices::causes::{Failure, place_in};
use crate::text::Excerpt;
use crate::text::clues::names_a_type;
use crate::text::key::{Key, combine, key_of};
use crate::text::look::{indent_of, is_blank, is_frame, is_indented, is_library, is_wordless, unindented};
use crate::text::rules::{self, Meaning, Meanings};

/// A report is shown from its heading on, if its cause and its place come within so many bytes.
const WHOLE_BYTES: usize = 900;
/// How much of what follows the cause is shown with it, such as the values that were compared.
const MAX_DETAIL_BYTES: usize = 700;
const MAX_CHANGED_LINES: usize = 16;

const TELLING: Meanings = Meanings::of(&[
    Meaning::OfSuite,
    Meaning::BeforeMessage,
    Meaning::Explanation,
    Meaning::Message,
    Meaning::Expectation,
    Meaning::TraceHeading,
    Meaning::Cause,
    Meaning::Frame,
    Meaning::FrameInward,
]);

/// How well a line says what went wrong.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Telling {
    Not,
    /// It is the first line that is neither source nor a frame.
    FirstLine,
    Expectation,
    Message,
    /// It names a type of error.
    Typed,
}

/// Lines are given by their indices in the report.
pub struct Told<'a> {
    report: &'a Report,
    subject: Subject,
    pub cause: Option<usize>,
    message: &'a [u8],
    telling: Telling,
    /// The line that names the place in the user's own source, and that place.
    place: Option<(usize, Vec<u8>)>,
    is_place_inward: bool,
    /// The lines that a diff of expected and actual values marks as changed, and a hash of their kinds.
    changes: Vec<usize>,
    change_kinds: Key,
}

impl<'a> Told<'a> {
    /// `None` if the report is harmless, or is that of a suite, whose tests have their own.
    pub fn of(report: &'a Report, subject: Subject) -> Option<Self> {
        (subject != Subject::Harmless).then_some(())?;
        let (cause, message, place, is_place_inward, changes, change_kinds) = Default::default();
        let mut told = Self {
            report,
            subject,
            cause,
            message,
            telling: Telling::Not,
            place,
            is_place_inward,
            changes,
            change_kinds,
        };
        let mut previous = None;
        for at in usize::from(subject != Subject::Trace)..report.len() {
            let line = told.text(at);
            if report.is_outward_frame(at) {
                // Once an outward trace has given its place, its further frames say nothing.
                if told.place.is_none() {
                    previous = Some(Meaning::Frame);
                    if !is_library(line) {
                        told.read_place(at, previous);
                    }
                }
                continue;
            } else if is_blank(line) {
                continue;
            }
            let (meaning, message) = rules::first_of(TELLING, line).unzip();
            (meaning != Some(Meaning::OfSuite)).then_some(())?;
            let message = unindented(message.unwrap_or(line)).trim_ascii_end();
            told.read_cause(at, told.telling_of(at, message, meaning, previous), message, meaning);
            told.read_place(at, meaning);
            previous = meaning;
        }
        Some(told)
    }

    fn text(&self, at: usize) -> &'a [u8] {
        self.report.line(at).text
    }

    /// `previous` is the meaning of the last line that is not blank.
    fn telling_of(
        &self,
        at: usize,
        message: &[u8],
        meaning: Option<Meaning>,
        previous: Option<Meaning>,
    ) -> Telling {
        let line = self.text(at);
        let is_source = is_indented(line) && self.place.as_ref().is_some_and(|&(frame, _)| frame + 1 == at);
        let ends_inward_trace = self.is_place_inward && !is_indented(line) && is_indented(self.text(at - 1));
        match meaning {
            Some(Meaning::Frame | Meaning::FrameInward | Meaning::BeforeMessage) => Telling::Not,
            Some(Meaning::Explanation) if previous == meaning => Telling::Not,
            Some(Meaning::Explanation) => Telling::Typed,
            _ if names_a_type(message) => Telling::Typed,
            Some(Meaning::TraceHeading) => Telling::Not,
            Some(Meaning::Message) => Telling::Message,
            _ if previous == Some(Meaning::BeforeMessage) || ends_inward_trace => Telling::Message,
            _ if is_source => Telling::Not,
            Some(Meaning::Expectation) => Telling::Expectation,
            _ if is_wordless(line) || is_indented(line) && line.contains(&b':') => Telling::Not,
            _ => Telling::FirstLine,
        }
    }

    fn read_cause(&mut self, at: usize, telling: Telling, message: &'a [u8], meaning: Option<Meaning>) {
        let is_root = meaning == Some(Meaning::Cause);
        // Of a chain of errors, the last is the root, or the one that was not handled.
        let is_later_in_chain =
            telling == Telling::Typed && (is_root || !is_indented(self.text(at))) && self.changes.is_empty();
        if telling > self.telling || is_later_in_chain {
            (self.cause, self.telling, self.message) = (Some(at), telling, message);
            self.place.take_if(|_| is_root);
        } else if let [sign @ (b'-' | b'+'), changed @ ..] = message
            && self.cause.is_some()
            && !is_wordless(changed)
        {
            self.changes.push(at);
            self.change_kinds = self.change_kinds.wrapping_add(combine(key_of(changed), (*sign).into()));
        }
    }

    /// An outward trace gives the innermost place first. An inward one, and pytest's, give it last.
    fn read_place(&mut self, at: usize, meaning: Option<Meaning>) {
        let (line, is_inward) = (self.text(at), meaning == Some(Meaning::FrameInward));
        let first_word = || line.split(|&byte| byte == b' ').next().filter(|word| word.ends_with(b":"));
        let starts_with_place =
            || self.cause != Some(at) && !is_indented(line) && first_word().and_then(place_in).is_some();
        if (self.place.is_none() || is_inward || starts_with_place())
            && let Some(place) = place_in(line).filter(|_| !is_library(line))
        {
            (self.place, self.is_place_inward) = (Some((at, place)), is_inward);
        }
    }

    /// `None` if the report gives no cause.
    pub fn failure(&self) -> Option<Failure> {
        let is_told = match (self.telling, self.subject) {
            (Telling::Not, _) => false,
            (Telling::FirstLine, Subject::Trace) => self.report.has_frames,
            (Telling::FirstLine, _) => self.place.is_some(),
            (_, subject) => subject != Subject::Trace || self.report.len() > 1,
        };
        let cause = self.cause.filter(|_| is_told)?;
        // RSpec gives the message under the type.
        let is_under = |&next: &usize| {
            next < self.report.len()
                && self.message.ends_with(b":")
                && indent_of(self.text(next)) > indent_of(self.text(cause))
        };
        let rest = Some(cause + 1).filter(is_under).map(|next| self.text(next).trim_ascii());
        // A diff starts by naming its two sides.
        let is_value =
            |line: &&[u8]| !line.iter().all(|byte| byte.is_ascii_alphabetic() || b" +-".contains(byte));
        let changes = self.changes.iter().map(|&at| self.text(at).trim_ascii()).filter(is_value);
        Some(Failure {
            cause: [self.message].into_iter().chain(rest).collect::<Vec<_>>().join(&b' '),
            place: self.place.as_ref().map(|(_, place)| place.clone()).unwrap_or_default(),
            change_kinds: self.change_kinds,
            changes: changes.take(MAX_CHANGED_LINES).map(Into::into).collect(),
            ..Failure::default()
        })
    }

    /// A short report as far as it tells anything. Of a long one, its heading and the lines that say the most.
    pub fn example(&self) -> Vec<Excerpt> {
        let place = self.place.as_ref().map(|&(at, _)| at);
        let mut shown: Vec<_> = [0].into_iter().chain(self.cause).chain(place).collect();
        shown.extend(self.changes.iter().take(MAX_CHANGED_LINES));
        let last = shown.iter().copied().max().unwrap_or(0);
        if self.run_from(0, WHOLE_BYTES, |_| true).end > last {
            shown.extend(0..last);
        }
        if let Some(cause) = self.cause {
            let is_detail = |line: &[u8]| match is_blank(line) {
                true => place > Some(cause),
                false => !is_frame(line) && indent_of(line) >= indent_of(self.text(cause)),
            };
            shown.extend(self.run_from(cause + 1, MAX_DETAIL_BYTES, is_detail));
            // A runner points at the line that failed.
            shown.extend((cause.saturating_sub(3)..cause).filter(|&at| self.text(at).starts_with(b">")));
        }
        shown.extend(
            place.map(|frame| frame + 1).filter(|&source| self.is_place_inward && source < self.report.len()),
        );
        shown.sort_unstable();
        shown.dedup();
        while shown.pop_if(|&mut at| is_wordless(self.text(at))).is_some() {}
        shown.into_iter().map(|at| self.report.line(at).into()).collect()
    }

    /// The lines from `start` on that pass the test, in no more than so many bytes.
    fn run_from(
        &self,
        start: usize,
        mut bytes: usize,
        test: impl Fn(&[u8]) -> bool,
    ) -> std::ops::Range<usize> {
        let fits = |&at: &usize| {
            test(self.text(at))
                && bytes.checked_sub(self.text(at).len() + 1).map(|left| bytes = left).is_some()
        };
        start..start + (start..self.report.len()).take_while(fits).count()
    }
}
