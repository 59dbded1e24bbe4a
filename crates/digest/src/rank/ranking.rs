//! The ranked lines in order of their worth, and the ways to put them on a page.

use foldhash::HashSet;

use super::Reported;
use super::choice::{Choice, Priority, choose};
use super::kinds::Kinds;
use super::records::Records;
use super::score::Worth;
use super::store::{Entry, Look, Store};
use super::{Census, Ranker};
use crate::devices::watch::Oddity;
use crate::page::room::{NOTICE_BYTES, UNPRUNED_ROOM, USUAL_ROOM};
use crate::page::{Page, Reason};
use crate::text::Excerpt;
use crate::text::key::Key;
use crate::text::look::{is_blank, is_code};
use crate::text::words::Severity;

/// So many of the first choices are shown in part if they would take over a third of what is left.
const CUT_TO_FIT: usize = 12;
const MIN_CUT_BYTES: usize = 120;

/// A gap of no more than this reads better as it is than as a marker, and costs little more.
const MAX_BRIDGE_LINES: usize = 3;
const MAX_BRIDGE_BYTES: usize = 80;

/// With less room left, hardly any line would fit with its marker, and trying each takes time.
const MIN_LINE_ROOM: usize = 64;

const MIN_FAILURE_WORTH: f32 = 0.06;

pub struct Ranking {
    pub census: Census,
    pub(super) store: Store,
    pub(super) kinds: Kinds,
    pub(super) uniform_kinds: HashSet<Key>,
    pub(super) worths: Vec<Worth>,
    /// Of the entries that report a failure.
    pub(super) report_indices: Vec<u32>,
    choices: Vec<Choice>,
    /// For each entry, whether it is among the choices.
    is_chosen: Vec<bool>,
    more_room: f32,
}

impl Ranking {
    pub(super) fn new(ranker: Ranker, worths: Vec<Worth>, reported: &Reported) -> Self {
        let choices = choose(&ranker, &worths, reported);
        let Ranker { census, store, kinds, oddities, weights, .. } = ranker;
        let mut is_chosen = vec![false; worths.len()];
        choices.iter().for_each(|choice| is_chosen[choice.index as usize] = true);
        let is_report = |entry: &Entry| entry.look == Look::Text && kinds.get(entry.kind).0.clues.is_report;
        Self {
            report_indices: (0..)
                .zip(&store.entries)
                .filter(|(_, entry)| is_report(entry))
                .map(|(at, _)| at)
                .collect(),
            is_chosen,
            census,
            store,
            kinds,
            uniform_kinds: oddities.uniform_kinds(),
            worths,
            choices,
            more_room: weights.more_room,
        }
    }

    /// As little as the evidence needs.
    pub fn wanted_room(&self) -> usize {
        let (mut bytes, mut worth_beyond) = (NOTICE_BYTES, 0.0);
        for choice in &self.choices {
            // With its share of the markers.
            bytes += usize::from(self.entry(choice).length) + 12;
            if let (UNPRUNED_ROOM..USUAL_ROOM, Priority::Worth(worth)) = (bytes, choice.priority) {
                worth_beyond += worth;
            }
        }
        if worth_beyond > self.more_room { USUAL_ROOM } else { UNPRUNED_ROOM }
    }

    pub fn show_best(&self, page: &mut Page) {
        self.show_where(page, |_| true);
    }

    /// The same, of the lines that no form has a share in.
    pub fn show_foreign(&self, page: &mut Page) {
        self.show_where(page, |at| !self.store.entries[at].is_shared);
    }

    /// The same, of the lines that tell of a failure or stand near one.
    pub fn show_failures(&self, page: &mut Page) {
        if self.census.failures > 0 {
            self.show_where(page, |at| self.tells_of_failure(at));
        }
    }

    /// Whether the entry at that index tells of a failure, or stands near one.
    pub fn tells_of_failure(&self, index: usize) -> bool {
        self.worths[index].clues + self.worths[index].context >= MIN_FAILURE_WORTH
    }

    /// The same, if it is not source that only mentions one.
    pub fn is_evidence(&self, index: usize) -> bool {
        let entry = &self.store.entries[index];
        self.tells_of_failure(index)
            && !entry.is_shared
            && (entry.has_location || !is_code(self.store.text(entry).trim_ascii()))
    }

    /// Why the entry at that index is worth what it is.
    pub fn explain(&self, index: usize) -> String {
        let (entry, worth) = (&self.store.entries[index], self.worths[index]);
        let clues = self.kinds.get(entry.kind).0.clues;
        let words = match clues.severity {
            Severity::None => None,
            Severity::Warning => Some("a warning"),
            Severity::Trouble => Some("a word of trouble"),
            Severity::Failure => Some("a failure word"),
        };
        let own = [words, entry.has_red.then_some("red"), clues.has_location.then_some("a source location")];
        let parts = [
            (worth.clues, own.into_iter().flatten().collect::<Vec<_>>().join(" and ")),
            (worth.context, "near a failure".into()),
            (worth.position, "near an end".into()),
            (worth.rarity, "the first of its kind".into()),
            (worth.oddity, entry.oddity.map_or("a sample along the way", Oddity::describe).into()),
        ];
        let total = match self
            .choices
            .iter()
            .find(|choice| choice.index as usize == index)
            .map(|choice| choice.priority)
        {
            Some(Priority::Worth(total)) => total,
            Some(Priority::EndOfStream) => return "the first or last line of a stream".into(),
            None => return "it goes with the lines beside it".into(),
        };
        let thousandths = |worth: f32| (worth * 1000.0).round() as i64;
        let mut parts: Vec<_> = parts.into_iter().map(|(part, why)| (thousandths(part), why)).collect();
        parts.push((
            thousandths(total - worth.total()),
            if total > worth.total() { "in a failing test's report" } else { "it repeats others" }.into(),
        ));
        parts.retain(|&(part, _)| part != 0);
        let written = |thousandths: i64| format!("{:.3}", thousandths as f64 / 1000.0);
        let sum = written(parts.iter().map(|(part, _)| part).sum());
        let parts: Vec<_> = parts.into_iter().map(|(part, why)| format!("{why} {}", written(part))).collect();
        format!("worth {sum}: {}", parts.join(", "))
    }

    fn show_where(&self, page: &mut Page, is_wanted: impl Fn(usize) -> bool) {
        let entries = &self.store.entries;
        for (turn, choice) in
            self.choices.iter().filter(|choice| is_wanted(choice.index as usize)).enumerate()
        {
            let (at, share) = (choice.index as usize, (page.left() / 3).max(MIN_CUT_BYTES));
            if page.left() < MIN_LINE_ROOM {
                break;
            } else if page.has(entries[at].number) {
                continue;
            } else if turn < CUT_TO_FIT && usize::from(entries[at].length) > share {
                page.show_clipped(self.store.quote(&entries[at]), share, Reason::Ranked(at));
            } else if usize::from(entries[at].length) < page.left()
                && self.show_record(page, at, turn < CUT_TO_FIT)
            {
                let (before, after) = page.hidden_around(entries[at].number);
                self.bridge(page, (0..at).rev().take_while(|&at| is_wanted(at)), at, before);
                self.bridge(page, (at + 1..entries.len()).take_while(|&at| is_wanted(at)), at, after);
            }
        }
    }

    /// Adds the lines on one side of `from`, if few and short ones lead to a line that is shown. Failing
    /// that, it adds the punctuation that follows `from`, such as a caret or a closing brace. So many lines
    /// are `hidden` before the next that is shown.
    fn bridge(
        &self,
        page: &mut Page,
        side: impl Iterator<Item = usize> + Clone,
        from: usize,
        hidden: Option<u64>,
    ) {
        let entries = &self.store.entries;
        let is_in_a_row =
            |&at: &usize| entries[at].number.abs_diff(entries[from].number) == at.abs_diff(from) as u64;
        let near = side.take(MAX_BRIDGE_LINES + 1).take_while(is_in_a_row);
        let mut bytes = 0;
        let mut between = None;
        for (count, at) in near.clone().enumerate() {
            if hidden == Some(count as u64) {
                between = Some(count);
                break;
            }
            bytes += usize::from(entries[at].length);
            if bytes > MAX_BRIDGE_BYTES {
                break;
            }
        }
        let is_mark = |&at: &usize| {
            at > from && entries[at].look == Look::Wordless && !is_blank(self.store.text(&entries[at]))
        };
        let count =
            between.unwrap_or_else(|| near.clone().take(MAX_BRIDGE_LINES).take_while(is_mark).count());
        near.take(count).for_each(|at| _ = self.show(page, at));
    }

    /// If the record does not fit, one of the first choices is shown `even_alone`.
    fn show_record(&self, page: &mut Page, at: usize, even_alone: bool) -> bool {
        let (records, entries) = (Records(&self.store), &self.store.entries);
        let is_wanted = |&head: &usize| self.is_chosen[head] || page.has(entries[head].number);
        let Some(head) = records.head_of(at).filter(is_wanted) else { return false };
        let clues = self.kinds.get(entries[head].kind).0.clues;
        let is_message =
            clues.is_report || clues.severity > Severity::None && clues.has_location || head != at;
        if !is_message {
            return self.show(page, at);
        }
        let lines = records.lines_of(at, head);
        let reason_of = |number| {
            if number == entries[at].number {
                Reason::Ranked(at)
            } else {
                Reason::Failure("it is of one record with a line beside it")
            }
        };
        self.show_all(page, &lines, reason_of) || even_alone && head == at && self.show(page, at)
    }

    /// Shows all of these entries, or none.
    pub(super) fn show_all(
        &self,
        page: &mut Page,
        indices: &[usize],
        reason_of: impl Fn(u64) -> Reason,
    ) -> bool {
        let entries =
            indices.iter().map(|&at| &self.store.entries[at]).filter(|entry| entry.look != Look::Binary);
        page.show_quotes(entries.map(|entry| self.store.quote(entry)), reason_of)
    }

    /// The line of that number, if it was kept.
    pub fn line(&self, number: u64) -> Option<Excerpt> {
        self.store.entries_in(&(number..=number)).first().map(|entry| self.store.quote(entry).into())
    }

    pub(super) fn show(&self, page: &mut Page, at: usize) -> bool {
        let entry = &self.store.entries[at];
        entry.look != Look::Binary && page.show(self.store.quote(entry), Reason::Ranked(at))
    }

    fn entry(&self, choice: &Choice) -> &Entry {
        &self.store.entries[choice.index as usize]
    }
}
