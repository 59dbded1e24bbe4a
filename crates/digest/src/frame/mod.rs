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
use crate::page::room::{UNPRUNED_ROOM, USUAL_ROOM};
use crate::page::{Page, Reason};
use crate::text::clues::is_report;
use crate::text::hints::Hints;
use crate::text::rules::{self, Meaning, Meanings};
use crate::text::split::Line;
use crate::whole::Whole;

/// At least 600 bytes of the text, with room for the marker of a gap.
const END_BYTES: usize = 700;
const START_BYTES: usize = 300;
/// A part of another kind is shown whole, up to this size.
const SHORT_PART_BYTES: usize = 3000;
/// So many lines after a report go to the ranking, whoever owns them, since they may continue it.
const LINES_AFTER_REPORT: u64 = 60;
/// A form's own lines are not the place of a log's, unless the other lines come to so much.
const MIN_LOG_BYTES: u64 = 8000;

const WATCHED: Meanings = failures::MEANINGS.and(parts::MEANINGS);

/// Looks at every line, whoever owns it.
pub struct Watcher {
    failures: Failures,
    parts: Parts,
    /// Lines up to this number follow a report.
    reported_until: u64,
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
        Self { failures: Failures::default(), parts: Parts::new(hints), reported_until: 0, proven_bytes: 0 }
    }

    #[inline]
    pub fn read<'a>(&mut self, line: &Line<'a>, ownership: Ownership) -> Seen<'a> {
        if ownership == Ownership::Proven {
            self.proven_bytes += line.raw_bytes + 1;
            self.parts.go_on(line);
            return Seen::Ordinary;
        }
        let found = rules::first_of(WATCHED, line.text);
        if let Some(label) = self.parts.label_of(line, found, self.failures.is_in_report()) {
            self.failures.end_part();
            self.parts.begin(line, label, found.is_some_and(|(meaning, _)| meaning == Meaning::Command));
            return Seen::Banner(label);
        }
        let is_of_a_failure =
            !self.parts.is_fenced(line.number) && self.failures.read(line, found, self.parts.last_line());
        self.parts.go_on(line);
        // The ranking finds the reports among the lines that it is given anyway.
        if ownership != Ownership::Foreign && is_report(line.text) {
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
        Frame { failed: self.failures.finish(), parts: self.parts, proven_bytes: self.proven_bytes }
    }
}

pub struct Frame {
    failed: Failed,
    parts: Parts,
    proven_bytes: u64,
}

impl Frame {
    /// Most of the text is the reports of failing tests, whatever their lines look like.
    pub fn is_mostly_failures(&self, whole: &Whole) -> bool {
        self.failed.bytes * 2 > whole.ends.total
    }

    /// The reports that only repeat an earlier one's cause, in order.
    pub fn repeats(&self) -> &[RangeInclusive<u64>] {
        self.failed.repeats()
    }

    pub fn has_failing_tests(&self) -> bool {
        self.failed.has_tests()
    }

    pub fn has_failures(&self) -> bool {
        !self.failed.is_empty()
    }

    /// The least room that suits what it has to show.
    pub fn wanted_room(&self) -> usize {
        if self.failed.wanted_bytes() > UNPRUNED_ROOM / 4 * 3 { USUAL_ROOM } else { 0 }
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
        let has_reports = whole.ranking.has_reports(|number| self.parts.is_quoted(number));
        let filling = Filling {
            frame: self,
            whole,
            stance: layout.stance(),
            rewritten: layout.stands_for(),
            room: page.left(),
            has_failed: whole.has_failed,
            has_reports,
        };
        let for_quotes = if filling.tells_of_failure() { evidence::room_for_quotes(page) } else { 0 };
        page.within(page.left() - for_quotes, |page| filling.fill(page, layout));
        if for_quotes > 0 {
            evidence::quote(page);
        }
        short_gaps::close(page, whole);
    }
}

/// One page, while it is being filled.
struct Filling<'a> {
    frame: &'a Frame,
    whole: &'a Whole,
    stance: Stance,
    rewritten: Option<RangeInclusive<u64>>,
    room: usize,
    has_failed: bool,
    has_reports: bool,
}

impl Filling<'_> {
    fn tells_of_failure(&self) -> bool {
        self.has_failed || self.has_reports
    }

    fn fill(&self, page: &mut Page, layout: &dyn Layout) {
        let (Frame { parts, .. }, ends) = (self.frame, &self.whole.ends);
        let (first_rewritten, last_rewritten) =
            self.rewritten.clone().map_or((u64::MAX, 0), |lines| lines.into_inner());
        // A long line is cut only at the very end, since a form may want more of it than the frame does.
        let owed_to_end = ends.show_last_whole_lines(page, self.end_bytes(), last_rewritten);
        let for_remarks = if self.stance == Stance::Ranks { (self.room / 100).max(48) } else { 0 };
        page.within(page.left().saturating_sub(owed_to_end + for_remarks), |page| {
            ends.start().show_whole_lines(page, START_BYTES.min(self.room / 16), first_rewritten);
            page.within(self.room / 4 * if self.has_failed { 3 } else { 1 }, |page| self.show_failures(page));
            ends.start().show_whole_lines(page, self.start_bytes().min(page.left() / 2), first_rewritten);
            let share = (self.room / 4).min(page.left() / 2);
            let owed_to_banners = parts.show(page, share, self.stance == Stance::Ranks);
            if matches!(self.stance, Stance::Guesses | Stance::Counts) {
                self.show_other_kinds(page);
            }
            page.within(page.left().saturating_sub(owed_to_banners), |page| layout.fill(page, self.whole));
            page.within(owed_to_banners, |page| parts.show_above_lines(page));
        });
        if owed_to_end > 0 {
            ends.show_end(page, owed_to_end);
        }
        if self.stance == Stance::Ranks {
            self.whole.ranking.remark_on_gaps(page);
        }
    }

    fn end_bytes(&self) -> usize {
        let bytes = match self.stance {
            Stance::Ranks => END_BYTES,
            _ if self.whole.options.hints.runs_after_printing() => SHORT_PART_BYTES,
            _ => END_BYTES.max(self.room / 32),
        };
        bytes.min(self.room / 4)
    }

    fn start_bytes(&self) -> usize {
        let census = &self.whole.ranking.census;
        // Lines that a form has proof of are no guess, and a list of passes has nothing to read.
        let is_known = self.frame.proven_bytes * 2 > self.whole.ends.total
            || census.passes * 2 > self.whole.lines
            || self.stance == Stance::Counts;
        let is_about_failure = self.has_failed || self.has_reports && self.stance == Stance::Ranks;
        if is_known || is_about_failure { 0 } else { self.room / 4 }
    }

    fn show_failures(&self, page: &mut Page) {
        let (Frame { failed, parts, .. }, ranking) = (self.frame, &self.whole.ranking);
        let is_counted = self.stance == Stance::Counts;
        if is_counted && !failed.has_tests() {
            return ranking.show_reports(page, |number, is_shared| !is_shared && !parts.is_quoted(number));
        }
        let is_news = |number, is_shared| {
            !(is_counted && is_shared || failed.accounts_for(number) || parts.is_quoted(number))
        };
        failed.describe(page);
        if self.stance == Stance::Ranks {
            // A log may report failures that it got over. The ranking knows best which ones ended the run.
            page.within(page.left() / 3, |page| ranking.show_best(page));
        }
        page.within(page.left() / 4 * 3, |page| failed.show_examples(page));
        let share = if self.stance == Stance::Ranks { self.room / 6 } else { page.left() };
        page.within(share, |page| ranking.show_reports(page, is_news));
    }

    /// Shows what stands among the lines of a form and is none of it: a log that holds a diff is still a log.
    fn show_other_kinds(&self, page: &mut Page) {
        let (ranking, census) = (&self.whole.ranking, &self.whole.ranking.census);
        let for_form = if self.has_failed { self.room / 8 } else { self.room / 3 };
        page.within(page.left().saturating_sub(for_form), |page| {
            ranking.show_foreign_runs(page, SHORT_PART_BYTES)
        });
        let eighths = match (census.foreign_bytes, self.tells_of_failure()) {
            (bytes, _) if bytes * 2 > self.whole.ends.total => 7,
            (MIN_LOG_BYTES.., true) => 5,
            (_, true) => 3,
            (_, false) => 1,
        };
        let share = (page.left() / 8 * eighths).min(page.left().saturating_sub(for_form));
        page.within(share, |page| ranking.show_foreign(page));
    }
}
