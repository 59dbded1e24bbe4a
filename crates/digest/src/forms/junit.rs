//! A JUnit report: the total, and each distinct cause with how many tests it fails.

use super::{Form, Layout, Ownership, Reader, Recognised, Setup, Stance};
use crate::devices::causes::{Causes, Counts, Failure, place_in};
use crate::devices::tags::{Scanner, Tag, TagListener, decoded, start_of_markup};
use crate::devices::tally::Count;
use crate::devices::test_names::TestNames;
use crate::page::Page;
use crate::page::notes::counted;
use crate::page::room::{UNPRUNED_ROOM, USUAL_ROOM};
use crate::text::clues::names_a_type;
use crate::text::look::{contains, is_library};
use crate::text::rules::{self, Meaning, Meanings};
use crate::text::sample::Sample;
use crate::text::split::Line;
use crate::whole::Whole;

pub const FORM: Form = Form { name: "junit", why: "it is XML that starts with a test suite", recognise };

/// No more of a failure's text is looked at.
const MAX_BODY_BYTES: usize = 8192;
const END_BYTES: usize = 600;

#[derive(Default)]
struct Suites {
    scanner: Scanner,
    cases: Cases,
}

#[derive(Default)]
struct Cases {
    count: u64,
    skipped: u64,
    causes: Causes,
    names: TestNames,
    /// The name of the case that is open, until it has failed.
    name: Option<Vec<u8>>,
    /// The failure that is open: its line, its message and its text so far.
    failure: Option<(u64, Vec<u8>, Vec<u8>)>,
}

fn recognise(sample: &Sample, _: &Setup) -> Option<Recognised> {
    let start = start_of_markup(sample.bytes)?;
    contains(&sample.bytes[start..sample.bytes.len().min(start + 512)], "<testsuite")
        .then(|| Recognised::both_ways(start, Suites::default()))
}

impl TagListener for Cases {
    fn tag(&mut self, tag: &Tag) {
        match (tag.name, tag.is_closing) {
            (b"testcase", false) => {
                self.count += 1;
                let names = ["classname", "name"].into_iter().filter_map(|name| tag.attribute(name));
                self.name = Some(names.collect::<Vec<_>>().join(&b' '));
            }
            (b"skipped", false) => self.skipped += 1,
            (b"failure" | b"error", false) => {
                let (kind, message) = (tag.attribute("type"), tag.attribute("message").unwrap_or_default());
                let kind = kind.filter(|kind| !kind.is_empty() && !message.starts_with(kind));
                let message = kind.map_or(message.into(), |kind| {
                    [kind, if message.is_empty() { b"" } else { b": " }, message].concat()
                });
                self.failure = Some((tag.number, message, Vec::new()));
            }
            _ => {}
        }
        if matches!(tag.name, b"failure" | b"error") && (tag.is_closing || tag.is_empty) {
            self.end_failure();
        }
    }

    fn text(&mut self, piece: &[u8]) {
        if let Some((_, _, body)) = &mut self.failure {
            body.extend_from_slice(&piece[..piece.len().min(MAX_BODY_BYTES - body.len())]);
        }
    }
}

impl Cases {
    fn end_failure(&mut self) {
        let Some(((number, message, body), test)) = self.failure.take().zip(self.name.take()) else { return };
        let (message, body) = (decoded(&message), decoded(&body));
        let cause = cause_in(&message, &body);
        let lines = || body.split(|&byte| byte == b'\n');
        // Python writes the innermost frame last, and the others first.
        let is_own_frame = |line: &&[u8]| rules::is(Meaning::Frame, line) && !is_library(line);
        let place =
            lines().filter(is_own_frame).find_map(place_in).or_else(|| lines().rev().find_map(place_in));
        self.names.add(&decoded(&test), number, None);
        self.causes.add(
            number,
            Failure { cause, place: place.unwrap_or_default(), test: decoded(&test), ..Failure::default() },
            Vec::new,
        );
    }
}

/// Some runners give every failure one `message`, such as `Failed`. The cause is then in the `body`.
fn cause_in(message: &[u8], body: &[u8]) -> Vec<u8> {
    const TELLING: Meanings = Meanings::of(&[Meaning::Explanation, Meaning::Message, Meaning::Expectation]);
    const FRAMING: Meanings =
        Meanings::of(&[Meaning::TestStart, Meaning::TestHeading, Meaning::Pass, Meaning::TraceHeading]);
    fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
        text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty())
    }
    let stated = lines(message).next();
    let telling = |line| {
        rules::first_of(TELLING, line).map(|(_, message)| message).or(names_a_type(line).then_some(line))
    };
    let cause = stated
        .filter(|line| line.contains(&b' '))
        .or_else(|| lines(body).find_map(telling))
        .or_else(|| stated.filter(|line| names_a_type(line)))
        .or_else(|| lines(body).find(|line| rules::first_of(FRAMING, line).is_none()))
        .or(stated);
    cause.unwrap_or(b"(no message)").trim_ascii().into()
}

impl Reader for Suites {
    fn read_bytes(&mut self, block: &[u8], number: u64) -> usize {
        self.scanner.read(block, number, &mut self.cases)
    }

    fn read_line(&mut self, line: &Line) -> Ownership {
        // Only a report that is cut off holds lines of anything else, and those have no tags.
        match () {
            _ if self.scanner.is_past(line.number) => Ownership::Foreign,
            _ if line.text.trim_ascii_start().starts_with(b"<") => Ownership::Proven,
            _ => Ownership::Counted,
        }
    }

    fn finish(self: Box<Self>, _: &Whole) -> Option<Box<dyn Layout>> {
        (self.cases.count > 0).then_some(self)
    }
}

impl Layout for Suites {
    fn fill(&self, page: &mut Page, whole: &Whole) {
        let (Cases { count, skipped, causes, names, .. }, is_cut_off) =
            (&self.cases, !self.scanner.has_ended);
        whole.ends.start().show(page, END_BYTES.min(page.left() / 4));
        let (mut notes, of) = (page.notes(usize::MAX), |least| Count { least, is_bound: is_cut_off });
        let cases = counted(of(*count), "test case");
        notes.push(format!("{cases}: {} failed or in error, {} skipped", of(causes.total()), of(*skipped)));
        if causes.total() > 0 {
            let counts = if is_cut_off { Counts::Least } else { Counts::Exact };
            notes.sparing(notes.left() / 3, |notes| causes.describe(notes, "test", counts));
            names.describe(&mut notes, !is_cut_off && names.count() == causes.total());
        }
        page.add_notes(notes);
    }

    fn stance(&self) -> Stance {
        if self.scanner.has_ended { Stance::Counts } else { Stance::Guesses }
    }

    fn wanted_room(&self, _: &Whole) -> usize {
        if self.cases.causes.examples().count() > 20 { USUAL_ROOM } else { UNPRUNED_ROOM }
    }
}
