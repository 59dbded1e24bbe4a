//! Lines that matter for being few, whatever they are worth. Where they are many, they are the text's content.

use super::Ranking;
use super::store::{Entry, Look};
use crate::devices::watch::Oddity;
use crate::page::{Page, Reason};
use crate::text::look::{is_code, is_indented, is_prose};
use crate::text::words::Severity;

const FEW: usize = 8;
/// Trouble that follows so many lines with none is new, and those lines say what was being done.
const LEAD_IN_LINES: usize = 8;

impl Ranking {
    /// Shows what a text that is no log should not hide.
    pub fn show_standouts(&self, page: &mut Page) {
        let is_stray_failure = |entry: &Entry| {
            let (kind, text) = (self.kinds.get(entry.kind).0, self.store.text(entry));
            kind.clues.severity == Severity::Failure
                && kind.count <= 3
                && entry.look == Look::Text
                && !(is_indented(text) || is_code(text) || is_prose(text) && !text.contains(&b':'))
        };
        let is_odd = |entry: &Entry| entry.oddity.is_some_and(Oddity::is_surprising);
        let is_alone = |entry: &Entry| entry.look == Look::Text && self.kinds.get(entry.kind).1.lines == 1;
        for test in [&is_stray_failure as &dyn Fn(&Entry) -> bool, &is_odd, &is_alone] {
            self.few_where(|_, entry| test(entry)).into_iter().for_each(|at| _ = self.show(page, at));
        }
    }

    /// Where all other messages recur, shows those that do not.
    pub fn show_lone_lines(&self, page: &mut Page) {
        let lone = self.few_where(|_, entry| {
            let is_message = entry.look == Look::Text && !is_indented(self.store.text(entry));
            is_message && self.kinds.get(entry.kind).0.count == 1 && !page.has(entry.number)
        });
        lone.into_iter().for_each(|at| _ = self.show(page, at));
    }

    /// Shows each line at which trouble starts, with the lines that lead to it.
    pub fn show_lead_ins(&self, page: &mut Page) {
        let entries = &self.store.entries;
        let is_trouble = |entry: &Entry| self.kinds.severity(entry.kind) >= Severity::Trouble;
        let lead_in = |at: usize| &entries[at.saturating_sub(LEAD_IN_LINES)..at];
        let starts = self.few_where(|at, entry| {
            is_trouble(entry) && !is_indented(self.store.text(entry)) && !lead_in(at).iter().any(is_trouble)
        });
        for at in starts {
            let is_near =
                |&before: &usize| entries[at].number - entries[before].number <= LEAD_IN_LINES as u64;
            let lines: Vec<_> = (at - lead_in(at).len()..=at).filter(is_near).collect();
            self.show_all(page, &lines, |_| Reason::Because("it leads to a word of trouble"));
        }
    }

    /// The indices of the entries that pass the test, or none if they are many.
    fn few_where(&self, test: impl Fn(usize, &Entry) -> bool) -> Vec<usize> {
        let entries = &self.store.entries;
        let found: Vec<_> = (0..entries.len()).filter(|&at| test(at, &entries[at])).take(FEW + 1).collect();
        if found.len() <= FEW { found } else { Vec::new() }
    }
}
