//! Failing tests and stack traces: which tests failed, and each distinct cause once, with a whole example.

mod failed;
mod report;
mod told;
mod totals;

use std::ops::RangeInclusive;

pub use failed::Failed;
use failed::MAX_SHOWN_EACH;
use foldhash::{HashMap, HashSet};
use report::{Report, Subject};
use told::Told;
use totals::Totals;

use crate::devices::causes::{Causes, Failure};
use crate::devices::test_names::{TestNames, without_tag};
use crate::text::Excerpt;
use crate::text::clues::{first_failure, is_pass, is_report};
use crate::text::key::{Key, combine, hash_of, key_of};
use crate::text::look::{contains, find, indent_of, is_blank, is_indented, is_wordless};
use crate::text::rules::{Meaning, Meanings};
use crate::text::split::Line;

pub const MEANINGS: Meanings = Meanings::of(&[
    Meaning::Harmless,
    Meaning::Total,
    Meaning::Pass,
    Meaning::PassEnding,
    Meaning::TestHeading,
    Meaning::TestVerdict,
    Meaning::TestStart,
    Meaning::FailureList,
    Meaning::ListedFailure,
    Meaning::ReportEnd,
    Meaning::TraceHeading,
    Meaning::Frame,
]);

/// So many reports are remembered, since some runners print each again in a summary.
const MAX_REMEMBERED: usize = 1 << 15;
const MAX_AWAITING_VERDICT: usize = 256;
const MAX_STYLES: usize = 8;

#[derive(Default)]
pub struct Failures {
    report: Report,
    /// The names of earlier headings that stand straight above the report's, and so share it.
    sharers: Vec<(u64, Vec<u8>)>,
    /// What tests have printed while they ran, by their names.
    awaiting_verdict: HashMap<Key, Failure>,
    /// How far the last heading was indented.
    last_indent: usize,
    /// In the runner's list of failures: how its entries start, once the first has shown that.
    list: Option<Option<Vec<u8>>>,
    remembered: HashSet<Key>,
    /// How headings have been written, up to their names.
    styles: Vec<Key>,
    gathered: Gathered,
}

#[derive(Default)]
struct Gathered {
    /// The failing tests by the runner's list, by their reports, and by their verdicts.
    listed: TestNames,
    reported: TestNames,
    judged: TestNames,
    of_tests: Causes,
    /// From a list with a cause beside each test. It counts only where there are no reports.
    of_list: Causes,
    of_traces: Causes,
    totals: Totals,
    /// The lines of reports that only repeat a cause, and of those that are of no failure.
    of_known_causes: Vec<RangeInclusive<u64>>,
    harmless: Vec<RangeInclusive<u64>>,
    /// The lines of every failing test's report, and examples of the first few.
    failing: Vec<RangeInclusive<u64>>,
    each: Vec<Vec<Excerpt>>,
    /// Lines that only give a name or a cause that is counted.
    accounted: HashSet<u64>,
    /// Of the reports of tests.
    bytes: u64,
}

impl Failures {
    fn is_in_report(&self) -> bool {
        self.report.subject.is_some()
    }

    /// Whether `line` may be part of a report's diff of expected and actual values, or name its two sides.
    #[inline]
    pub fn may_be_in_diff(&self, line: &Line) -> bool {
        self.is_in_report()
            && line.text.starts_with(b"+")
            && (self.report.has_diff || contains(line.text, " - "))
    }

    /// Returns whether the line is part of a failure's report. `found` is the first rule that it matches, and
    /// `previous` is the last line before it that is not blank.
    #[inline]
    pub fn read(&mut self, line: &Line, found: Option<(Meaning, &[u8])>, previous: &Excerpt) -> bool {
        let may_begin =
            found.is_some_and(|(meaning, _)| !matches!(meaning, Meaning::Pass | Meaning::PassEnding));
        if may_begin || self.is_in_report() || self.list.is_some() {
            self.read_closely(line, found, previous)
        } else {
            false
        }
    }

    pub fn end_part(&mut self) {
        self.end_report();
        self.list = None;
    }

    pub fn finish(mut self) -> Failed {
        self.end_report();
        Failed::new(self.gathered)
    }

    fn read_closely(&mut self, line: &Line, found: Option<(Meaning, &[u8])>, previous: &Excerpt) -> bool {
        let found = found.filter(|&(meaning, _)| meaning != Meaning::PassEnding || is_pass(line.text));
        if self.list.is_some() && self.read_list(line, found.map(|(meaning, _)| meaning)) {
            return true;
        }
        let goes_on = match found {
            // pytest draws a rule between two frames.
            Some((Meaning::Harmless, _)) => is_wordless(line.text),
            None | Some((Meaning::Frame | Meaning::Command, _)) => true,
            Some((Meaning::TraceHeading, _)) => {
                self.report.subject != Some(Subject::Trace) || self.report.is_chained()
            }
            // Under a heading, a number and a bracket may as well be an item of the message.
            Some((Meaning::TestHeading, _)) => {
                line.text.trim_ascii_start()[0].is_ascii_digit() && self.report.is_above(line)
            }
            Some(_) => false,
        };
        if goes_on && self.report.takes(line, found.is_some_and(|(meaning, _)| meaning == Meaning::Frame)) {
            return true;
        }
        let Some((meaning, captured)) = found else {
            self.end_report();
            return false;
        };
        if meaning == Meaning::TestHeading && self.report.is_only_heading_above(line) {
            if self.report.indent == indent_of(line.text) && self.sharers.len() < MAX_AWAITING_VERDICT {
                self.sharers.push((line.number - 1, std::mem::take(&mut self.report.name)));
                self.report.subject = None;
            } else if self.report.indent < indent_of(line.text) {
                // It only holds the test that failed.
                self.report.subject = None;
            }
        }
        self.end_report();
        match meaning {
            Meaning::TestHeading => self.report.begin(Subject::Test, line.quote(), captured),
            Meaning::TestStart => self.report.begin(Subject::RunningTest, line.quote(), captured),
            Meaning::Harmless => self.report.begin(Subject::Harmless, line.quote(), b""),
            Meaning::TraceHeading => self.report.begin(Subject::Trace, line.quote(), b""),
            Meaning::Frame
                if previous.number + 1 == line.number && first_failure(&previous.text).is_some() =>
            {
                self.report.begin(Subject::Trace, previous.quote(), b"");
                self.report.takes(line, true);
            }
            Meaning::Total => self.gathered.totals.read(line),
            Meaning::TestVerdict => self.add_name(line, captured, |gathered| &mut gathered.judged),
            Meaning::ListedFailure => self.add_listed(line, captured),
            Meaning::FailureList => {
                self.list = Some(None);
                if !is_blank(captured) {
                    self.add_listed(line, captured);
                }
            }
            _ => return false,
        }
        meaning != Meaning::TestStart
    }

    /// Returns whether the line is part of the runner's list. Entries are indented, perhaps behind a tag, and the
    /// lines between them are the rest of their messages.
    fn read_list(&mut self, line: &Line, meaning: Option<Meaning>) -> bool {
        let entry = without_tag(line.text);
        let lead = &line.text[..line.text.len() - entry.len()];
        if !matches!(meaning, None | Some(Meaning::Frame | Meaning::PassEnding)) {
            self.list = None;
        } else if let Some(known) = &mut self.list {
            let is_entry = !is_blank(entry) && (is_indented(lead) || lead.ends_with(b"  "));
            if is_entry && known.get_or_insert_with(|| lead.into()) == lead && meaning.is_none() {
                self.add_listed(line, entry);
            } else if known.is_none() && !is_blank(entry) || is_blank(entry) && known.is_some() {
                self.list = None;
            }
        }
        self.list.is_some()
    }

    fn add_listed(&mut self, line: &Line, entry: &[u8]) {
        self.add_name(line, entry, |gathered| &mut gathered.listed);
        if let Some(dash) = find(entry, " - ").filter(|_| self.list.is_none()) {
            let failure = Failure { cause: entry[dash + 3..].into(), ..Failure::default() };
            self.gathered.of_list.add(line.number, failure, || vec![line.excerpt()]);
        }
    }

    fn add_name(&mut self, line: &Line, written: &[u8], names: fn(&mut Gathered) -> &mut TestNames) {
        names(&mut self.gathered).add(written, line.number, Some(line.quote()));
        self.gathered.account_for(line.number);
    }

    fn end_report(&mut self) {
        let Some(subject) = self.report.subject.take() else { return };
        let (report, gathered) = (&self.report, &mut self.gathered);
        let (heading, sharers) = (report.heading(), std::mem::take(&mut self.sharers));
        let Some(told) = Told::of(report, subject) else { return remember(&mut gathered.harmless, report) };
        let example = || told.example();
        let name_key = hash_of(&report.name);
        let failure = match (subject, told.failure()) {
            (Subject::Trace, Some(failure)) => {
                let count = gathered.of_traces.add(heading.number, failure, example);
                return gathered.note_repeat(count, report, told.cause);
            }
            (Subject::RunningTest, Some(failure)) if self.awaiting_verdict.len() < MAX_AWAITING_VERDICT => {
                self.awaiting_verdict.insert(name_key, Failure { lines: example(), ..failure });
                return;
            }
            (Subject::Test, failure) => failure,
            _ => return,
        };
        // A suite's heading comes after those of its tests, and is indented less.
        let is_suite = std::mem::replace(&mut self.last_indent, report.indent) > report.indent;
        let says_failed = is_report(heading.text) && !is_suite;
        // A heading in a new style is another runner's, and the summary may have no room left for its names.
        let style = key_of(report.before_name());
        let is_new_style = self.styles.len() < MAX_STYLES && !self.styles.contains(&style);
        self.styles.extend(is_new_style.then_some(style));
        let is_news = is_new_style && self.styles.len() > 1;
        let mut count = 0;
        for (number, name) in
            sharers.iter().map(|(number, name)| (*number, name)).chain([(heading.number, &report.name)])
        {
            let failure = failure.clone().or_else(|| self.awaiting_verdict.remove(&hash_of(name)));
            if failure.is_some() || says_failed {
                gathered.reported.add(&report.name_in_full(name), number, None);
            }
            let Some(failure) = failure else { continue };
            let identity =
                [name, &failure.cause, &failure.place].map(|text| hash_of(text)).into_iter().fold(0, combine);
            if !is_news {
                gathered.account_for(number);
            }
            if self.remembered.len() < MAX_REMEMBERED && !self.remembered.insert(identity) {
                count = u64::MAX;
            } else {
                let kept = failure.lines.clone();
                count = gathered.of_tests.add(number, failure, || {
                    if kept.is_empty() { example() } else { [kept, example()].concat() }
                });
            }
        }
        if count > 0 {
            gathered.bytes += report.bytes();
            remember(&mut gathered.failing, report);
        }
        if (2..u64::MAX).contains(&count) && gathered.of_tests.total() <= MAX_SHOWN_EACH {
            gathered.each.push(example());
        }
        if !is_news {
            gathered.note_repeat(count, report, told.cause);
        }
    }
}

impl Gathered {
    fn account_for(&mut self, number: u64) {
        if self.accounted.len() < MAX_REMEMBERED {
            self.accounted.insert(number);
        }
    }

    /// The `report` is the last of so many with its cause, which its line of that index gives.
    fn note_repeat(&mut self, count: u64, report: &Report, cause: Option<usize>) {
        if count > 1 {
            cause.into_iter().for_each(|cause| self.account_for(report.line(cause).number));
            remember(&mut self.of_known_causes, report);
        }
    }
}

fn remember(reports: &mut Vec<RangeInclusive<u64>>, report: &Report) {
    if reports.len() < MAX_REMEMBERED {
        reports.push(report.numbers());
    }
}
