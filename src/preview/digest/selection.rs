//! The lines of a text in order of their worth, ready to fill whatever room there turns out to be.

use super::choice::choose;
use super::document::Document;
use super::form::{Form, Look};
use super::kept::Kept;
use super::log::SHELL_MARKER;
use super::page::{Extent, PART_OMITTED, Page, Row};
use super::remarks::remarks;

/// So many of the first choices are shown in part if they would take over a third of what is left.
const CUT_TO_FIT: usize = 12;
const MIN_CUT_BYTES: usize = 120;

/// A gap of no more than this reads better as it is than as a marker, and costs little more.
const MAX_BRIDGE_LINES: usize = 3;
const MAX_BRIDGE_BYTES: usize = 80;

pub struct Selection {
    pub extent: Extent,
    form: Form,
    document: Option<Document>,
    kept: Kept,
    /// Indices of entries, the most wanted first.
    shell_markers: Vec<usize>,
    choices: Vec<usize>,
}

impl Selection {
    pub fn new(
        extent: Extent,
        form: Form,
        document: Option<Document>,
        kept: Kept,
        worths: &[f32],
        max_room: usize,
    ) -> Self {
        let (shell_markers, choices) =
            choose(form, &kept, worths, max_room).into_iter().partition(|&at| worths[at] >= SHELL_MARKER);
        Self { extent, form, document, kept, shell_markers, choices }
    }

    /// At most `room` bytes, and how many bytes of the text are in them.
    pub fn render(&self, room: usize) -> (String, u64) {
        let Some(mut page) = Page::new(self.extent, room) else { return Default::default() };
        self.shell_markers.iter().for_each(|&at| _ = self.add(&mut page, at, 0));
        let Some(document) = &self.document else {
            self.fill(&mut page, (room / 64).max(48));
            let remarks = remarks(&page, self.form, &self.kept);
            return page.finish(remarks);
        };
        let for_the_ends = page.left() / 4 * 3;
        self.choices.iter().for_each(|&at| _ = self.add(&mut page, at, for_the_ends));
        document.fill(&mut page);
        page.finish(Vec::new())
    }

    fn fill(&self, page: &mut Page, for_remarks: usize) {
        for (place, &at) in self.choices.iter().enumerate() {
            let share = (page.left() / 3).max(MIN_CUT_BYTES);
            if place < CUT_TO_FIT && self.kept.entries[at].text.len() > share + PART_OMITTED.len() {
                self.row(at).map(|row| page.add(row.start(share), for_remarks));
            } else if self.add(page, at, for_remarks) && self.form != Form::Binary {
                self.bridge(page, (0..at).rev(), at, for_remarks);
                self.bridge(page, at + 1..self.kept.entries.len(), at, for_remarks);
            }
        }
    }

    /// Adds the lines on one side of `from`, if few and short ones lead to a line that is shown. Failing
    /// that, it adds the punctuation that follows `from`, such as a caret or a closing brace.
    fn bridge(&self, page: &mut Page, side: impl Iterator<Item = usize> + Clone, from: usize, spare: usize) {
        let entries = &self.kept.entries;
        let is_in_a_row =
            |&at: &usize| entries[at].number.abs_diff(entries[from].number) == at.abs_diff(from) as u64;
        let near = side.take(MAX_BRIDGE_LINES + 1).take_while(is_in_a_row);
        let bytes_of = |count| near.clone().take(count).map(|at| entries[at].text.len()).sum::<usize>();
        let is_mark = |&at: &usize| {
            at > from
                && entries[at].look == Look::Blank
                && !self.kept.text(&entries[at]).trim_ascii().is_empty()
        };
        let count = match near.clone().position(|at| page.has(entries[at].number)) {
            Some(between) if bytes_of(between) <= MAX_BRIDGE_BYTES => between,
            _ => near.clone().take(MAX_BRIDGE_LINES).take_while(is_mark).count(),
        };
        near.take(count).for_each(|at| _ = self.add(page, at, spare));
    }

    /// Returns whether the entry was put on the page now.
    fn add(&self, page: &mut Page, at: usize, spare: usize) -> bool {
        let entry = &self.kept.entries[at];
        page.might_take(entry.number, entry.text.len(), spare)
            && self.row(at).is_some_and(|row| page.add(row, spare))
    }

    fn row(&self, at: usize) -> Option<Row> {
        let entry = Some(&self.kept.entries[at]).filter(|entry| entry.look != Look::Binary)?;
        Row::new(entry.number, self.kept.text(entry), entry.cuts)
    }
}
