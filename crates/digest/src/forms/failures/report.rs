//! The report of one failure: where it starts and ends, and which of its lines give its cause and its place.

use dsh_spill_scan::lanes::{places, starts_with_any};

use crate::devices::causes::{Failure, place_in};
use crate::text::Excerpt;
use crate::text::clues::is_pass;
use crate::text::look::{contains, find, is_blank, is_indented, is_wordless, leading_number};
use crate::text::split::Line;

const MAX_LINES: u64 = 400;

/// How test runners begin the report of a failure: Jest, Node, TAP, unittest, Go and Vitest.
const HEADINGS: [&str; 7] = ["● ", "✖ ", "not ok ", "FAIL: ", "ERROR: test", "--- FAIL: ", "FAIL  "];
const LIBRARIES: [&str; 9] = [
    "node_modules",
    "node:",
    "site-packages",
    "java.base/",
    "at java.",
    "at jdk.",
    "org.junit",
    "org.opentest4j",
    "/rustc/",
];

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Subject {
    #[default]
    Test,
    /// Go prints a test's messages first, and only then says whether it failed.
    RunningTest,
    Trace,
}

/// How well a line says what went wrong.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Telling {
    #[default]
    Not,
    FirstLine,
    Expectation,
    Message,
    /// It names a type of error.
    Typed,
}

#[derive(Default)]
pub struct Report {
    pub subject: Subject,
    heading: Excerpt,
    cause: Excerpt,
    telling: Telling,
    /// The line that names the place, and that place.
    place: Option<(Excerpt, Vec<u8>)>,
    /// The last line says that the message is on the next.
    announces: bool,
    is_in_explanation: bool,
}

/// What the line is the heading of, if anything.
#[inline]
pub fn subject_of(line: &[u8]) -> Option<Subject> {
    match () {
        _ if heads_a_test(line) => Some(Subject::Test),
        _ if line.starts_with(b"=== RUN ") => Some(Subject::RunningTest),
        _ => heads_a_trace(line).then_some(Subject::Trace),
    }
}

/// As in pytest's `FAILED a.py::test - cause`.
#[inline]
pub fn in_one_line(line: &Line) -> Option<Failure> {
    let rest = line.text.strip_prefix(b"FAILED ")?;
    Some(Failure {
        cause: rest[find(rest, " - ")? + 3..].into(),
        lines: vec![line.excerpt()],
        ..Failure::default()
    })
}

#[inline]
fn heads_a_test(line: &[u8]) -> bool {
    match line.trim_ascii_start() {
        // pytest, and Rust.
        [b'_', b'_', .., b'_'] => !is_wordless(line),
        text @ [b'-', b'-', b'-', b'-', b' ', ..] => text.ends_with(b" stdout ----"),
        // Mocha and RSpec, and Maven.
        text @ [b'1'..=b'9', ..] => leading_number(text).is_some_and(|(_, rest)| rest.starts_with(b") ")),
        text @ [b'[', ..] => {
            (text.ends_with(b"<<< FAILURE!") || text.ends_with(b"<<< ERROR!")) && !contains(text, "Tests run")
        }
        text @ [0xE2 | b'n' | b'F' | b'E' | b'-', ..] => {
            starts_with_any(text, &HEADINGS) && !text.ends_with(b":")
        }
        _ => false,
    }
}

/// As in `java.io.IOException: no` and `TypeError: no`.
fn names_a_type(text: &[u8]) -> bool {
    let length = places(&text[..text.len().min(120)], |lanes| lanes.any_of(*b": ")).next();
    let (name, rest) = text.split_at(length.unwrap_or(text.len()));
    (name.ends_with(b"Error") || name.ends_with(b"Exception") || name.ends_with(b"Failure"))
        && matches!(rest, [] | [b':', ..] | [b' ', b'[' | b'(', ..])
        && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"._$".contains(byte))
}

#[inline]
fn heads_a_trace(line: &[u8]) -> bool {
    matches!(line, [b'A'..=b'Z' | b'a'..=b'z', ..])
        && (line.starts_with(b"Traceback (most")
            || line.starts_with(b"Exception in thread")
            || names_a_type(line))
}

impl Report {
    pub fn new(subject: Subject, heading: &Line) -> Self {
        Self { subject, heading: heading.excerpt(), ..Self::default() }
    }

    /// Returns whether `line`, which is the heading of `next`, is still part of it.
    pub fn goes_on(&mut self, line: &Line, next: Option<Subject>) -> bool {
        let text = line.text;
        let is_over = match (self.subject, next) {
            (Subject::RunningTest, Some(Subject::Test)) if text.starts_with(b"--- FAIL") => {
                self.subject = Subject::Test;
                self.heading.replace(line.quote());
                false
            }
            (_, Some(Subject::Test | Subject::RunningTest)) => true,
            (Subject::RunningTest, _) => !is_indented(text) || is_pass(text.trim_ascii()),
            (Subject::Test, _) => {
                is_pass(text.trim_ascii())
                    || starts_with_any(text, &["=====", "ℹ "])
                    || text == b"failures:"
                    || text.starts_with(b"-----") && contains(text, " Captured ")
            }
            (Subject::Trace, _) => {
                !is_indented(text) && !text.starts_with(b"Caused by") && self.telling == Telling::Typed
            }
        };
        !is_over && line.number <= self.heading.number + MAX_LINES
    }

    /// The heading, and the failure if it gave a cause.
    pub fn finish(self) -> Option<(Excerpt, Failure)> {
        let Self { subject, heading, cause, telling, place, .. } = self;
        let is_told = match subject {
            Subject::Test => telling >= Telling::Expectation || telling > Telling::Not && place.is_some(),
            Subject::Trace => telling > Telling::Not && place.is_some(),
            Subject::RunningTest => false,
        };
        is_told.then(|| {
            let (place_line, place) = place.unzip();
            let message = message_in(cause.text.trim_ascii()).into();
            let mut lines: Vec<_> = [heading.clone(), cause].into_iter().chain(place_line).collect();
            lines.sort_by_key(|line| line.number);
            lines.dedup_by_key(|line| line.number);
            (
                heading,
                Failure { cause: message, place: place.unwrap_or_default(), lines, ..Failure::default() },
            )
        })
    }

    pub fn read(&mut self, line: &Line) {
        let text = line.text.trim_ascii();
        if is_blank(text) {
            return;
        }
        let explained = text.strip_prefix(b"E ").map(<[u8]>::trim_ascii_start);
        let goes_on_explaining =
            std::mem::replace(&mut self.is_in_explanation, explained.is_some() || text == b"E");
        let message = message_in(text);
        let is_frame = text.starts_with(b"at ") || text.starts_with(b"File \"");
        let is_announced = std::mem::replace(
            &mut self.announces,
            text == b"error: |-" || text.starts_with(b"thread '") && text.ends_with(b":"),
        );
        let telling = match () {
            _ if explained.is_some() => {
                if goes_on_explaining {
                    Telling::Not
                } else {
                    Telling::Typed
                }
            }
            _ if is_frame
                || self.announces
                || line.number == self.heading.number && self.subject != Subject::Trace =>
            {
                Telling::Not
            }
            _ if names_a_type(message) && !message.ends_with(b":") => Telling::Typed,
            _ if self.telling >= Telling::Message => Telling::Not,
            _ if is_announced
                || starts_with_any(text, &["error: ", "Failure/Error:"])
                || contains(text, "_test.go:") =>
            {
                Telling::Message
            }
            _ if starts_with_any(text, &["expect", "Expect", "assert", "Assert"]) => Telling::Expectation,
            _ if is_wordless(text)
                || is_indented(line.text) && text.contains(&b':') && !text.contains(&b'(') =>
            {
                Telling::Not
            }
            _ => Telling::FirstLine,
        };
        // Of a chain of errors, the last is the root, or the one that was not handled.
        let is_later_in_chain =
            telling == Telling::Typed && (!is_indented(line.text) || message.len() < text.len());
        if telling > self.telling || is_later_in_chain {
            self.cause.replace(line.quote());
            self.telling = telling;
            self.place.take_if(|_| text.starts_with(b"Caused by"));
        }
        // Python writes the innermost frame last, and the others first.
        let is_later_frame = text.starts_with(b"File \"")
            || !is_indented(line.text)
                && text
                    .split(|&byte| byte == b' ')
                    .next()
                    .is_some_and(|word| word.ends_with(b":") && place_in(word).is_some());
        if (self.place.is_none() || is_later_frame)
            && let Some(place) =
                place_in(text).filter(|_| !LIBRARIES.iter().any(|library| contains(text, library)))
        {
            self.place = Some((line.excerpt(), place));
        }
    }
}

/// Without what a runner puts before it.
fn message_in(text: &[u8]) -> &[u8] {
    let rest = ["E ", "Caused by: "].iter().find_map(|lead| text.strip_prefix(lead.as_bytes()));
    let in_thread = || {
        text.strip_prefix(b"Exception in thread \"")
            .and_then(|rest| Some(&rest[memchr::memchr(b'"', rest)? + 1..]))
    };
    rest.or_else(in_thread).unwrap_or(text).trim_ascii_start()
}
