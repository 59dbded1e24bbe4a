//! The log of a build, a test run or a server: the lines of most worth.

use super::{Form, Layout, Stance};
use crate::page::Page;
use crate::whole::Whole;

pub const FORM: Form = Form { name: "log", why: "it is the output of a run", recognise: |_, _| None };

pub struct Log {
    why: &'static str,
    /// Nothing failed and the lines differ, so there is no telling which of them the reader wants.
    is_read: bool,
}

impl Log {
    /// `has_failures` if it reports failing tests, or many stack traces.
    pub fn of(whole: &Whole, has_failures: bool) -> Option<Self> {
        let census = &whole.ranking.census;
        let worded = census.lines - census.wordless;
        let signs = [
            (has_failures, "it reports failing tests, or many stack traces"),
            (whole.has_failed, "its command failed"),
            (whole.ends.convention.is_stamped, "a CI runner has put the time before its lines"),
            (census.failures * 100 > worded, "more than one line in a hundred has a failure word, or is red"),
            (census.warnings * 10 > worded, "more than one line in ten is a warning"),
            (census.styled * 50 > worded, "more than one line in fifty is written for a terminal"),
            (census.passes * 10 > worded, "more than one line in ten is of a test that passed"),
            (census.repeats * 2 > worded, "most of its lines repeat earlier ones, apart from their numbers"),
        ];
        // Of a few very long lines, the ranking has only scraps.
        let bytes = whole.ends.total.saturating_sub(whole.passed_over_bytes);
        let is_ranked = census.whole_bytes * 4 > bytes || census.lines > 100 && census.bytes * 2 > bytes;
        let (_, why) = signs.into_iter().find(|&(is_so, _)| is_so)?;
        let is_read =
            !whole.has_failed && census.reports == 0 && (census.repeats + census.passes) * 2 < worded;
        (is_ranked || census.styled * 2 > worded).then_some(Self { why, is_read })
    }
}

impl Layout for Log {
    fn fill(&self, page: &mut Page, whole: &Whole) {
        page.within(page.left() / 4, |page| whole.ranking.show_lone_lines(page));
        if !whole.has_failed && whole.ranking.census.reports == 0 {
            page.within(page.left() / 2, |page| whole.ranking.show_lead_ins(page));
        }
        page.within(page.left() / if self.is_read { 3 } else { 1 }, |page| whole.ranking.show_best(page));
        if self.is_read {
            whole.ends.show_both(page);
        }
    }

    fn stance(&self) -> Stance {
        Stance::Ranks
    }

    fn why(&self, _: &Whole) -> Option<String> {
        Some(self.why.into())
    }

    fn wanted_room(&self, whole: &Whole) -> usize {
        if self.is_read && !whole.is_console() { whole.reading_room() } else { whole.ranking.wanted_room() }
    }
}
