//! A run with many failing tests, or many stack traces: each distinct cause once, and then what a log shows.

use dsh_spill_scan::lanes::starts_with_any;
use foldhash::HashSet;

use super::{Form, Layout, Ownership, Reader, Recognised, Setup};
use crate::devices::causes::{Causes, Failure, place_in};
use crate::digested::Whole;
use crate::page::{Page, Reason};
use crate::text::Excerpt;
use crate::text::clues::is_pass;
use crate::text::key::{Key, combine, hash_of};
use crate::text::look::{contains, is_blank, is_indented, is_wordless, leading_number};
use crate::text::sample::Sample;
use crate::text::split::Line;

pub const FORM: Form =
    Form { name: "failures", why: "it reports many failing tests or stack traces", recognise };

const MIN_FAILURES: u64 = 8;
const MAX_EXAMPLES: usize = 6;
const MAX_REPORT_LINES: u64 = 400;
/// So many reports are remembered, since some runners print each again in a summary.
const MAX_REMEMBERED: usize = 1 << 15;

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
struct Report {
    is_of_a_test: bool,
    heading: Excerpt,
    cause: Excerpt,
    telling: Telling,
    /// The line that names the place, and that place.
    place: Option<(Excerpt, Vec<u8>)>,
    /// The last line says that the message is on the next.
    announces: bool,
    is_in_explanation: bool,
}

#[derive(Default)]
struct Failures {
    report: Option<Report>,
    of_tests: Causes,
    of_traces: Causes,
    remembered: HashSet<Key>,
    /// Of the lines in reports.
    bytes: u64,
}

fn recognise(_: &Sample, _: &Setup) -> Option<Recognised> {
    Some(Recognised::perhaps(Failures::default()))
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
    let length = text
        .iter()
        .take(120)
        .take_while(|byte| byte.is_ascii_alphanumeric() || b"._$".contains(byte))
        .count();
    let (name, rest) = text.split_at(length);
    ["Error", "Exception", "Failure"].iter().any(|ending| name.ends_with(ending.as_bytes()))
        && matches!(rest, [] | [b':', ..] | [b' ', b'[' | b'(', ..])
}

#[inline]
fn heads_a_trace(line: &[u8]) -> bool {
    matches!(line, [b'A'..=b'Z' | b'a'..=b'z', ..])
        && (line.starts_with(b"Traceback (most")
            || line.starts_with(b"Exception in thread")
            || names_a_type(line))
}

impl Report {
    fn read(&mut self, line: &Line) {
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
            _ if is_frame || self.announces || line.number == self.heading.number && self.is_of_a_test => {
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

impl Failures {
    fn end_report(&mut self) {
        let Some(Report { is_of_a_test, heading, cause, telling, place, .. }) = self.report.take() else {
            return;
        };
        if telling < Telling::Expectation && place.is_none()
            || telling == Telling::Not
            || !is_of_a_test && place.is_none()
        {
            return;
        }
        let (place_line, place) = place.unzip();
        let identity = combine(
            combine(hash_of(heading.text.trim_ascii()), hash_of(&cause.text)),
            hash_of(place.as_deref().unwrap_or_default()),
        );
        if is_of_a_test && self.remembered.len() < MAX_REMEMBERED && !self.remembered.insert(identity) {
            return;
        }
        let (number, message) = (heading.number, message_in(cause.text.trim_ascii()).into());
        let mut lines: Vec<_> = [heading, cause].into_iter().chain(place_line).collect();
        lines.sort_by_key(|line| line.number);
        lines.dedup_by_key(|line| line.number);
        let causes = if is_of_a_test { &mut self.of_tests } else { &mut self.of_traces };
        causes.add(
            number,
            Failure { cause: message, place: place.unwrap_or_default(), lines, ..Failure::default() },
        );
    }

    fn causes(&self) -> (&Causes, &'static str) {
        if self.of_tests.total() >= MIN_FAILURES {
            (&self.of_tests, "failing test")
        } else {
            (&self.of_traces, "stack trace")
        }
    }
}

impl Reader for Failures {
    fn read_line(&mut self, line: &Line) -> Ownership {
        let text = line.text;
        let is_of_a_test = heads_a_test(text);
        if let Some(report) = &mut self.report {
            let is_over = if report.is_of_a_test {
                is_pass(text.trim_ascii())
                    || text.starts_with(b"=====")
                    || text == b"failures:"
                    || text.starts_with(b"-----") && contains(text, " Captured ")
            } else {
                let awaits_message = report.telling < Telling::Typed;
                !is_indented(text) && !text.starts_with(b"Caused by") && !awaits_message
            };
            if is_of_a_test || is_over || line.number > report.heading.number + MAX_REPORT_LINES {
                self.end_report();
            }
        }
        if self.report.is_none() && (is_of_a_test || heads_a_trace(text)) {
            self.report = Some(Report { is_of_a_test, heading: line.excerpt(), ..Report::default() });
        }
        if let Some(report) = &mut self.report {
            report.read(line);
            self.bytes += line.raw_bytes + 1;
        }
        Ownership::Foreign
    }

    fn finish(mut self: Box<Self>, whole: &Whole) -> Option<Box<dyn Layout>> {
        self.end_report();
        (self.causes().0.total() >= MIN_FAILURES && self.bytes * 20 > whole.ends.total).then_some(self)
    }
}

impl Layout for Failures {
    fn fill(&self, page: &mut Page, whole: &Whole) {
        let (causes, noun) = self.causes();
        // Where most causes differ, the failures themselves say more than a list of them.
        let mut notes = page
            .notes(page.left() / if causes.total() > 2 * causes.examples().count() as u64 { 4 } else { 12 });
        causes.describe(&mut notes, noun);
        page.add_notes(notes);
        page.within(page.left() / 2, |page| whole.ranking.show_best(page));
        page.within(page.left() / 4, |page| {
            causes.examples().take(MAX_EXAMPLES).for_each(|lines| {
                _ = page.show_whole(lines, Reason::Because("the first failure with its cause"))
            })
        });
        whole.ranking.fill(page);
    }

    fn wanted_room(&self, whole: &Whole) -> usize {
        whole.ranking.wanted_room()
    }
}
