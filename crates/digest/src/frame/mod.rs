//! The *frame* is what every page shows, whatever the form: the end, the failures, the start and the parts.
//! A form is a guess, so it fills only what the frame leaves. A wrong guess then costs room, and never the answer.

mod evidence;
mod failures;
mod parts;
mod short_gaps;

use std::ops::RangeInclusive;

use failures::{Failed, Failures};
use parts::Parts;

use crate::forms::{Layout, Ownership, Stance};
use crate::page::ends::MIN_PART_BYTES;
use crate::page::room::{UNPRUNED_ROOM, USUAL_ROOM};
use crate::page::{Page, Reason};
use crate::rank::Reported;
use crate::text::clues::announces_failure;
use crate::text::hints::Hints;
use crate::text::rules::{self, Meaning, Meanings};
use crate::text::split::Line;
use crate::whole::{MIN_TEXT_BYTES, Whole};

/// At least 600 bytes of the text, with room for the marker of a gap.
const END_BYTES: usize = 660;
const START_BYTES: usize = 300;
/// A part of another kind is shown whole, up to this size.
const SHORT_PART_BYTES: usize = 3000;
/// So many lines after a report go to the ranking, whoever owns them, since they may continue it.
const LINES_AFTER_REPORT: u64 = 60;

const WATCHED: Meanings =
    failures::MEANINGS.and(parts::MEANINGS).and(Meanings::of(&[Meaning::FailureMark, Meaning::Report]));

/// Looks at every line, whoever owns it.
pub struct Watcher {
    failures: Failures,
    parts: Parts,
    /// Lines up to this number follow a report.
    reported_until: u64,
    /// The first and the last line that a form has proof of, and the size of all such lines.
    proven: Option<RangeInclusive<u64>>,
    proven_bytes: u64,
}

/// What the watcher makes of a line.
pub enum Seen<'a> {
    Ordinary,
    /// It tells of a failure, or continues a line that does, so the ranking needs it.
    Reporting,
    /// With its label.
    Banner(&'a [u8]),
}

impl Watcher {
    pub fn new(hints: &Hints) -> Self {
        Self {
            failures: Failures::default(),
            parts: Parts::new(hints),
            reported_until: 0,
            proven: None,
            proven_bytes: 0,
        }
    }

    #[inline]
    pub fn read<'a>(&mut self, line: &Line<'a>, ownership: Ownership) -> Seen<'a> {
        if ownership == Ownership::Proven {
            self.proven =
                Some(self.proven.as_ref().map_or(line.number, |lines| *lines.start())..=line.number);
            self.proven_bytes += line.raw_bytes + 1;
            self.parts.go_on(line);
            return Seen::Ordinary;
        }
        let mut found = rules::first_of(WATCHED, line.text);
        let is_marked =
            found.take_if(|(meaning, _)| matches!(meaning, Meaning::FailureMark | Meaning::Report)).is_some();
        if let Some(label) = self.parts.label_of(line, found, self.failures.may_be_in_diff(line)) {
            self.failures.end_part();
            self.parts.begin(line, label, found.is_some_and(|(meaning, _)| meaning == Meaning::Command));
            return Seen::Banner(label);
        }
        let is_of_a_failure =
            !self.parts.is_fenced(line.number) && self.failures.read(line, found, self.parts.last_line());
        self.parts.go_on(line);
        // The ranking finds the reports among the lines that it is given anyway.
        let is_of_a_form = matches!(ownership, Ownership::Shared | Ownership::Own);
        if is_of_a_form && !is_of_a_failure && (is_marked || announces_failure(line.text)) {
            self.reported_until = line.number + LINES_AFTER_REPORT;
        }
        if is_of_a_failure || line.number <= self.reported_until { Seen::Reporting } else { Seen::Ordinary }
    }

    pub fn takes_for_banner(&self, line: &Line) -> bool {
        self.parts.label_of(line, rules::first_of(WATCHED, line.text), false).is_some()
    }

    /// The shell's marker `[stderr]` parts the text as a banner does.
    pub fn begin_stderr(&mut self, marker: &Line) {
        self.failures.end_part();
        self.parts.begin(marker, b"", false);
    }

    pub fn finish(self) -> Frame {
        Frame {
            failed: self.failures.finish(),
            parts: self.parts,
            proven: self.proven,
            proven_bytes: self.proven_bytes,
        }
    }
}

pub struct Frame {
    failed: Failed,
    parts: Parts,
    proven: Option<RangeInclusive<u64>>,
    proven_bytes: u64,
}

impl Frame {
    /// Most of the text is the reports of failing tests, whatever their lines look like.
    pub fn is_mostly_failures(&self, whole: &Whole) -> bool {
        self.failed.bytes * 2 > whole.ends.total
            && self.proven_bytes < MIN_TEXT_BYTES
            && !whole.options.hints.starts_by_printing()
    }

    pub fn reported(&self) -> &Reported {
        &self.failed.reported
    }

    pub fn has_failing_tests(&self) -> bool {
        self.failed.has_tests()
    }

    pub fn has_failures(&self) -> bool {
        !self.failed.is_empty()
    }

    /// The room that suits the text, given what its `layout` asks for.
    pub fn wanted_room(&self, whole: &Whole, layout: &dyn Layout) -> usize {
        let for_failures = if self.failed.wanted_bytes() > UNPRUNED_ROOM / 4 * 3 { USUAL_ROOM } else { 0 };
        // A few commands in one line are a few questions, and each needs its answer.
        let is_read = layout.stance() == Stance::Guesses || layout.stance() == Stance::Covers;
        let for_parts = self.parts.few().filter(|_| is_read).map_or(0, |parts| parts * USUAL_ROOM);
        layout.wanted_room(whole).max(for_failures).max(for_parts)
    }

    /// Puts the frame on an empty page, and lets `layout` fill what is left.
    pub fn fill(&self, page: &mut Page, whole: &Whole, layout: &dyn Layout) {
        for marker in whole.markers.all(whole.numbering.last) {
            page.show(marker.quote(), Reason::Because("a marker of the shell"));
        }
        if whole.ends.convention.is_stamped {
            let mut notes = page.notes(page.left() / 8);
            notes.push("each line's leading time is left off");
            page.add_notes(notes);
        }
        let filling = Filling {
            frame: self,
            whole,
            layout,
            stance: layout.stance(),
            room: page.left(),
            tells_of_failure: whole.has_failed
                || whole.ranking.has_reports(|number| self.parts.is_quoted(number)),
        };
        filling.fill(page);
        short_gaps::close(page, whole);
    }
}

/// One page, while it is being filled.
struct Filling<'a> {
    frame: &'a Frame,
    whole: &'a Whole,
    layout: &'a dyn Layout,
    stance: Stance,
    room: usize,
    tells_of_failure: bool,
}

impl Filling<'_> {
    fn fill(&self, page: &mut Page) {
        let Self { frame: Frame { parts, failed, .. }, whole, layout, .. } = *self;
        let (is_log, (start_before, end_after)) = (self.stance == Stance::Ranks, self.limits_of_ends());
        // A long line is cut only at the very end, since a form may want more of it than the frame does.
        let for_end = whole.ends.show_last_whole_lines(page, self.end_bytes(), end_after);
        let mut start = whole.ends.start();
        let is_ranked = is_log && whole.ranking.line(1).is_some();
        let first_bytes = if is_ranked || start_before == 1 { 0 } else { START_BYTES.min(self.room / 8) };
        start.show_whole_lines(page, first_bytes, start_before);
        let for_start = if start.next == 1 && first_bytes >= MIN_PART_BYTES { first_bytes } else { 0 };

        failed.describe_causes(page);
        if is_log {
            page.add_notes(whole.ranking.repeats(page, failed.is_empty()));
        }
        // What the summary must repeat depends on what the page turns out to show.
        let for_names = failed.names_bytes().min(page.left() / 2);
        let for_quotes = if self.tells_of_failure { evidence::room_for_quotes(page, for_names) } else { 0 };
        let for_remarks = if is_log { (self.room / 100).max(48) } else { 0 };
        page.sparing(for_start + for_end + for_names + for_quotes + for_remarks, |page| {
            // The start and the banners each get half of what is left.
            page.sparing((4 * parts.bytes_of_few()).min(self.banner_bytes()), |page| {
                if is_log { self.show_failures_of_log(page) } else { self.show_failures(page) }
            });
            start.show_whole_lines(page, self.start_bytes().min(page.left() / 2), start_before);
            let for_banners = parts.show(page, self.banner_bytes().min(page.left() / 2), is_log);
            if layout.stands_for().is_none() && !(is_log && whole.is_console()) {
                let bytes = SHORT_PART_BYTES.max(self.room / 3);
                page.within(page.left() / 3 * 2, |page| {
                    parts.show_short_ones(page, bytes, whole.lines_in_order())
                });
            }
            if matches!(self.stance, Stance::Guesses | Stance::Counts) {
                self.show_other_kinds(page);
            }
            page.sparing(for_banners, |page| layout.fill(page, whole));
            parts.show_above_lines(page);
            if is_log {
                whole.ranking.show_runs_unlike_the_rest(page, SHORT_PART_BYTES);
            }
        });
        if for_start > 0 && !page.has(1) {
            start.show_first_in_part(page, for_start);
        }
        if for_end > 0 {
            whole.ends.show_end(page, for_end);
        }
        failed.name_tests(page, evidence::will_be_pruned(page));
        evidence::quote(page, for_quotes, &whole.ranking);
        if is_log {
            page.sparing(for_remarks, |page| whole.ranking.show_best(page));
            whole.ranking.remark_on_gaps(page);
        }
    }

    /// The line before which the start stops, and the one after which the end begins.
    fn limits_of_ends(&self) -> (u64, u64) {
        match (self.layout.stands_for(), &self.frame.proven) {
            (Some(rewritten), _) => rewritten.into_inner(),
            (None, Some(proven)) if self.layout.keeps_records_whole() => {
                ((*proven.start()).max(2), (*proven.end()).min(self.whole.last_line().saturating_sub(1)))
            }
            _ => (u64::MAX, 0),
        }
    }

    fn end_bytes(&self) -> usize {
        let bytes = match self.stance {
            Stance::Ranks => END_BYTES,
            _ if self.whole.options.hints.runs_after_printing() && self.frame.failed.is_empty() => {
                SHORT_PART_BYTES
            }
            _ => END_BYTES.max(self.room / 32),
        };
        bytes.min(self.room / 4)
    }

    fn is_about_failure(&self) -> bool {
        self.whole.has_failed || self.tells_of_failure && self.stance == Stance::Ranks
    }

    fn start_bytes(&self) -> usize {
        // Lines that a form has proof of are no guess, and a list of passes has nothing to read.
        let is_known = self.frame.proven_bytes * 2 > self.whole.ends.total
            || self.whole.ranking.census.passes * 2 > self.whole.lines
            || self.stance == Stance::Counts;
        if is_known || self.is_about_failure() && !self.whole.starts_with_a_file() {
            0
        } else {
            self.room / 4
        }
    }

    fn banner_bytes(&self) -> usize {
        let is_console = self.stance == Stance::Ranks && self.whole.is_console();
        self.room / if is_console && self.is_about_failure() { 24 } else { 4 }
    }

    fn show_failures(&self, page: &mut Page) {
        let (failed, counts) = (&self.frame.failed, self.stance == Stance::Counts);
        page.within(self.room / 4 * if self.whole.has_failed { 3 } else { 1 }, |page| {
            page.within(page.left() / 4 * 3, |page| failed.show_examples(page));
            self.whole
                .ranking
                .show_reports(page, |number, is_counted| !(counts && is_counted) && self.is_news(number));
        });
    }

    /// A long build may report failures that it got over. Its ranking knows best which ones ended it.
    fn show_failures_of_log(&self, page: &mut Page) {
        let (failed, ranking) = (&self.frame.failed, &self.whole.ranking);
        let is_test_run = failed.bytes * 8 > self.whole.ends.total;
        page.within(page.left() / 5 * if is_test_run { 1 } else { 3 }, |page| ranking.show_best(page));
        page.within(page.left() / 4 * 3, |page| failed.show_examples(page));
        let share = self.room / if self.whole.is_console() { 16 } else { 4 };
        page.within(share, |page| ranking.show_reports(page, |number, _| self.is_news(number)));
    }

    /// Whether the report at that line says more than the summary does.
    fn is_news(&self, number: u64) -> bool {
        !self.frame.failed.accounts_for(number) && !self.frame.parts.is_quoted(number)
    }

    /// Shows what stands among the lines of a form and is none of it: a log that holds a diff is still a log.
    fn show_other_kinds(&self, page: &mut Page) {
        let (ranking, census) = (&self.whole.ranking, &self.whole.ranking.census);
        let for_form = if self.whole.has_failed { self.room / 8 } else { self.room / 3 };
        page.within(page.left().saturating_sub(for_form), |page| {
            ranking.show_foreign_runs(page, SHORT_PART_BYTES)
        });
        let eighths = match (census.foreign_bytes, self.tells_of_failure) {
            (bytes, _) if bytes * 2 > self.whole.ends.total => 7,
            (MIN_TEXT_BYTES.., true) => 5,
            (_, true) => 3,
            (_, false) => 1,
        };
        let share = (page.left() / 8 * eighths).min(page.left().saturating_sub(for_form));
        page.within(share, |page| ranking.show_foreign(page));
    }
}
