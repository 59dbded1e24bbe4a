//! A JUnit report: the total, and each distinct cause with how many tests it fails.

use super::{Form, Layout, Reader, Recognised, Setup};
use crate::devices::causes::{Causes, Failure, place_in};
use crate::devices::tags::{Listener, Scanner, Tag, decoded, start_of_markup};
use crate::page::Page;
use crate::page::notes::counted;
use crate::page::room::{UNPRUNED_ROOM, USUAL_ROOM};
use crate::text::look::{contains, is_blank, is_library};
use crate::text::rules::{self, Meaning};
use crate::text::sample::Sample;
use crate::whole::Whole;

pub const FORM: Form = Form { name: "junit", why: "it is XML that starts with a test suite", recognise };

/// No more of a failure's text is looked at.
const MAX_BODY_BYTES: usize = 8192;
const END_BYTES: usize = 600;

#[derive(Default)]
struct Report {
    scanner: Scanner,
    cases: Cases,
}

#[derive(Default)]
struct Cases {
    count: u64,
    skipped: u64,
    causes: Causes,
    /// The name of the case that is open, until it has failed.
    name: Option<Vec<u8>>,
    /// The failure that is open: its line, its message and its text so far.
    failure: Option<(u64, Vec<u8>, Vec<u8>)>,
}

fn recognise(sample: &Sample, _: &Setup) -> Option<Recognised> {
    let start = start_of_markup(sample.bytes)?;
    contains(&sample.bytes[start..sample.bytes.len().min(start + 512)], "<testsuite")
        .then(|| Recognised::from_byte(start, Report::default()))
}

impl Listener for Cases {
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
        let mut lines = message.split(|&byte| byte == b'\n').chain(body.split(|&byte| byte == b'\n'));
        let cause = lines.find(|line| !is_blank(line)).unwrap_or(b"(no message)").trim_ascii().into();
        let lines = || body.split(|&byte| byte == b'\n');
        // Python writes the innermost frame last, and the others first.
        let is_own_frame = |line: &&[u8]| rules::is(Meaning::Frame, line) && !is_library(line);
        let place =
            lines().filter(is_own_frame).find_map(place_in).or_else(|| lines().rev().find_map(place_in));
        self.causes.add(
            number,
            Failure { cause, place: place.unwrap_or_default(), test: decoded(&test), lines: Vec::new() },
        );
    }
}

impl Reader for Report {
    fn read_bytes(&mut self, block: &[u8], number: u64) -> usize {
        self.scanner.read(block, number, &mut self.cases)
    }

    fn finish(self: Box<Self>, _: &Whole) -> Option<Box<dyn Layout>> {
        (self.cases.count > 0).then_some(self)
    }
}

impl Layout for Report {
    fn fill(&self, page: &mut Page, whole: &Whole) {
        let Cases { count, skipped, causes, .. } = &self.cases;
        let mut start = whole.ends.start();
        start.show(page, END_BYTES.min(page.left() / 4));
        whole.ends.show_end(page, END_BYTES.min(page.left() / 8));
        let mut notes = page.notes(usize::MAX);
        notes.push(format!(
            "{}: {} failed or in error, {skipped} skipped",
            counted(count, "test case"),
            causes.total()
        ));
        if causes.total() > 0 {
            causes.describe(&mut notes, "test");
        }
        page.add_notes(notes);
    }

    fn wanted_room(&self, _: &Whole) -> usize {
        if self.cases.causes.examples().count() > 20 { USUAL_ROOM } else { UNPRUNED_ROOM }
    }
}
