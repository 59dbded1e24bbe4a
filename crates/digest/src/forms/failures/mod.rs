//! A run with many failing tests, or many stack traces: each distinct cause once, and then what a log shows.

mod report;

use foldhash::HashSet;

use super::{Form, Layout, Ownership, Reader, Recognised, Setup};
use crate::devices::causes::Causes;
use crate::page::{Page, Reason};
use crate::text::key::{Key, combine, hash_of};
use crate::text::sample::Sample;
use crate::text::split::Line;
use crate::whole::Whole;
use report::{Report, Subject};

pub const FORM: Form =
    Form { name: "failures", why: "it reports many failing tests or stack traces", recognise };

const MIN_FAILURES: u64 = 8;
const MAX_EXAMPLES: usize = 6;
/// So many reports are remembered, since some runners print each again in a summary.
const MAX_REMEMBERED: usize = 1 << 15;

#[derive(Default)]
struct Failures {
    report: Option<Report>,
    of_tests: Causes,
    /// From a summary with one line for each test. It counts only where there are no reports.
    of_summary: Causes,
    of_traces: Causes,
    remembered: HashSet<Key>,
    /// Of the lines in reports.
    bytes: u64,
}

fn recognise(_: &Sample, _: &Setup) -> Option<Recognised> {
    Some(Recognised::perhaps(Failures::default()))
}

impl Failures {
    fn end_report(&mut self) {
        let Some(report) = self.report.take() else { return };
        let is_of_a_test = report.subject == Subject::Test;
        let Some((heading, failure)) = report.finish() else { return };
        let identity = [heading.text.trim_ascii(), &failure.cause, &failure.place]
            .map(hash_of)
            .into_iter()
            .fold(0, combine);
        if !is_of_a_test {
            self.of_traces.add(heading.number, failure);
        } else if self.remembered.len() >= MAX_REMEMBERED || self.remembered.insert(identity) {
            self.of_tests.add(heading.number, failure);
        }
    }

    fn causes(&self) -> Option<(&Causes, &'static str)> {
        [
            (&self.of_tests, "failing test"),
            (&self.of_summary, "failing test"),
            (&self.of_traces, "stack trace"),
        ]
        .into_iter()
        .find(|(causes, _)| causes.total() >= MIN_FAILURES)
    }
}

impl Reader for Failures {
    fn read_line(&mut self, line: &Line) -> Ownership {
        let subject = report::subject_of(line.text);
        if self.report.as_mut().is_some_and(|report| !report.goes_on(line, subject)) {
            self.end_report();
        }
        if let (None, Some(subject)) = (&self.report, subject) {
            self.report = Some(Report::new(subject, line));
        }
        if let Some(report) = &mut self.report {
            report.read(line);
            self.bytes += if report.subject == Subject::RunningTest { 0 } else { line.raw_bytes + 1 };
        } else if let Some(failure) = report::in_one_line(line) {
            self.of_summary.add(line.number, failure);
            self.bytes += line.raw_bytes + 1;
        }
        Ownership::Foreign
    }

    fn finish(mut self: Box<Self>, whole: &Whole) -> Option<Box<dyn Layout>> {
        self.end_report();
        (self.causes().is_some() && self.bytes * 20 > whole.ends.total).then_some(self)
    }
}

impl Layout for Failures {
    fn fill(&self, page: &mut Page, whole: &Whole) {
        let Some((causes, noun)) = self.causes() else { return };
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
