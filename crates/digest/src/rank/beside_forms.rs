//! What the ranking adds to the page of a form: reported failures, and the lines that are none of the form's.

use foldhash::{HashMap, HashSet};

use super::Ranking;
use super::records::Records;
use super::store::{Entry, Look};
use crate::page::{Page, Reason};

/// So many reports of one family are shown before any more of it are.
const FIRST_OF_A_FAMILY: u32 = 1;
const MAX_OF_A_FAMILY: u32 = 12;
const MAX_REPORT_BYTES: usize = 300;
/// With more runs of foreign lines, they are not parts of the text but strays, and are left to their worth.
const MAX_RUNS: usize = 12;

impl Ranking {
    pub fn has_reports(&self, is_quoted: impl Fn(u64) -> bool) -> bool {
        self.reports().any(|(_, entry)| !is_quoted(entry.number))
    }

    /// Shows one report of each kind, and then what continues each. `is_news` is given a line's number, and whether
    /// a form counts it.
    pub fn show_reports(&self, page: &mut Page, is_news: impl Fn(u64, bool) -> bool) {
        let mut reports: Vec<_> =
            self.reports().filter(|(_, entry)| is_news(entry.number, entry.is_counted)).collect();
        let mut kinds: HashSet<_> =
            self.reports().filter(|(_, entry)| page.has(entry.number)).map(|(_, entry)| entry.kind).collect();
        reports.sort_by(|a, b| self.worths[b.0].total().total_cmp(&self.worths[a.0].total()));
        reports.retain(|(_, entry)| kinds.insert(entry.kind));
        let (mut families, records) = (HashMap::<u32, u32>::default(), Records(&self.store));
        let mut turn_of = |entry: &Entry| {
            *families.entry(self.kinds.get(entry.kind).0.family).and_modify(|seen| *seen += 1).or_insert(1)
        };
        let mut turns: Vec<_> = reports
            .iter()
            .filter_map(|&(at, entry)| {
                Some((turn_of(entry), records.head_of(at).unwrap_or(at), at))
                    .filter(|(turn, ..)| *turn <= MAX_OF_A_FAMILY)
            })
            .collect();
        turns.sort_by_key(|&(turn, ..)| turn > FIRST_OF_A_FAMILY);
        let reason = Reason::Failure("it reports a failure");
        turns.retain(|&(_, head, _)| {
            page.show_clipped(self.store.quote(&self.store.entries[head]), MAX_REPORT_BYTES, reason)
        });
        for (_, head, at) in turns {
            self.show_all(page, &records.lines_of(at, head), |_| Reason::Failure("it continues a report"));
        }
    }

    /// Shows each run of lines that no form has a share in: whole if it has no more than so many bytes, and
    /// otherwise by its ends.
    pub fn show_foreign_runs(&self, page: &mut Page, whole_bytes: usize) {
        self.show_runs(page, whole_bytes, true, |entry| !entry.is_shared);
    }

    /// Where most lines of a log are of one family, shows each short run of other lines whole.
    pub fn show_runs_unlike_the_rest(&self, page: &mut Page, whole_bytes: usize) {
        let is_usual = |entry: &Entry| u64::from(self.kinds.get(entry.kind).1.lines) * 2 > self.census.lines;
        if self.store.entries.iter().any(is_usual) {
            self.show_runs(page, whole_bytes, false, |entry| !is_usual(entry));
        }
    }

    fn show_runs(
        &self,
        page: &mut Page,
        whole_bytes: usize,
        with_long_ones: bool,
        is_other: impl Fn(&Entry) -> bool,
    ) {
        let is_run = |run: &&[Entry]| is_other(&run[0]) && run.iter().any(|entry| entry.look == Look::Text);
        let runs = self
            .store
            .entries
            .chunk_by(|a, b| a.number + 1 == b.number && is_other(a) == is_other(b))
            .filter(is_run);
        let bytes_of = |entry: &Entry| usize::from(entry.length) + 1;
        let mut runs: Vec<_> = runs.map(|run| (run.iter().map(bytes_of).sum::<usize>(), run)).collect();
        if runs.len() > MAX_RUNS && !with_long_ones {
            runs.retain(|(_, run)| run.iter().all(|entry| self.kinds.get(entry.kind).0.count == 1));
        }
        if runs.len() > MAX_RUNS {
            runs.drain(1..runs.len() - 1);
        }
        runs.sort_by_key(|&(bytes, _)| bytes);
        for (bytes, run) in runs.into_iter().filter(|&(bytes, _)| with_long_ones || bytes <= whole_bytes) {
            let show = |page: &mut Page, entry: &Entry| {
                entry.look == Look::Binary
                    || page.show(self.store.quote(entry), Reason::Because("a part of another kind"))
            };
            let share = if bytes <= whole_bytes && bytes + 80 <= page.left() {
                page.left()
            } else {
                page.left().min(whole_bytes) / 3
            };
            page.within(share, |page| run.iter().all(|entry| show(page, entry)));
            page.within(share, |page| run.iter().rev().all(|entry| show(page, entry)));
        }
    }

    pub(super) fn reports(&self) -> impl Iterator<Item = (usize, &Entry)> {
        self.report_indices.iter().map(|&at| (at as usize, &self.store.entries[at as usize]))
    }
}
