//! A table in which each row has a name of its own is read to look a name up, so its hidden rows are listed by name.

use std::ops::Range;

use dsh_spill_scan::utf8::lossy;
use foldhash::HashSet;

use super::columns::{Separator, is_ruling};
use crate::devices::tokens::Token;
use crate::page::Page;
use crate::text::key::hash_of;
use crate::text::sample::Sample;
use crate::whole::Whole;

/// A name stands in one of so many first columns, and its detail in one of so many after it.
const COLUMNS_TRIED: usize = 3;
/// A column before the names, such as a state, has no more different values than this.
const FEW_VALUES: usize = 8;
/// The longest that these may be, on average.
const MAX_NAME_BYTES: usize = 64;
const MAX_DETAIL_BYTES: usize = 24;
/// Whole rows say more than the names of less than one row in so many.
const MAX_ROWS_PER_LISTED: usize = 4;
/// Enough for the notes before and after the list.
const CAPTION_BYTES: usize = 120;

pub struct Names {
    separator: Separator,
    name_column: usize,
    /// A short column that goes with the name, such as a version.
    detail_column: Option<usize>,
    /// Each name, with a space and its detail after it.
    texts: Vec<u8>,
    rows: Vec<NamedRow>,
    max_bytes: usize,
}

struct NamedRow {
    number: u64,
    /// In [`Names::texts`].
    name: Range<usize>,
    detail_end: usize,
}

impl Names {
    /// `None` unless the first column that tells the sampled rows apart is of words. Past `width`, rows are free text.
    pub fn of(sample: &Sample, separator: Separator, width: usize, max_room: usize) -> Option<Self> {
        let column = |nth: usize| {
            let rows = sample.lines().filter(|line| !is_ruling(line));
            let values: Vec<_> = rows.filter_map(|row| separator.fields(row).nth(nth)).collect();
            let distinct = values.iter().collect::<HashSet<_>>().len();
            (nth, values, distinct)
        };
        let are_within = |values: &[&[u8]], mean| {
            values.iter().map(|value| value.len()).sum::<usize>() <= mean * values.len()
        };
        let (name_column, names, distinct) =
            (0..width.min(COLUMNS_TRIED)).map(column).find(|&(.., distinct)| distinct > FEW_VALUES)?;
        let words = names.iter().filter(|name| is_name(name)).count();
        (distinct.min(words) * 10 >= names.len() * 9 && are_within(&names, MAX_NAME_BYTES)).then_some(())?;
        // A header and one value make two.
        let detail_column = (name_column + 1..width)
            .take(COLUMNS_TRIED)
            .map(column)
            .find(|(_, values, distinct)| *distinct > 2 && are_within(values, MAX_DETAIL_BYTES))
            .map(|(nth, ..)| nth);
        let max_bytes = max_room.saturating_mul(2 * MAX_ROWS_PER_LISTED);
        Some(Self { separator, name_column, detail_column, texts: Vec::new(), rows: Vec::new(), max_bytes })
    }

    /// `None` once they are too many for any page to list a fair part of them.
    pub fn add(&mut self, number: u64, row: &[u8]) -> Option<()> {
        let (start, mut fields) = (self.texts.len(), self.separator.fields(row));
        self.texts.extend_from_slice(fields.nth(self.name_column).unwrap_or_default());
        let name = start..self.texts.len();
        if let Some(detail) = self.detail_column.and_then(|column| fields.nth(column - self.name_column - 1))
        {
            self.texts.push(b' ');
            self.texts.extend_from_slice(detail);
        }
        self.rows.push(NamedRow { number, name, detail_end: self.texts.len() });
        (self.texts.len() + self.rows.len() <= self.max_bytes).then_some(())
    }

    /// A few may come twice, as a package does that is installed in two versions.
    pub fn are_distinct(&self) -> bool {
        let distinct: HashSet<_> = self.rows.iter().map(|row| hash_of(self.text(row, false))).collect();
        distinct.len() * 20 >= self.rows.len() * 19
    }

    /// Lists the hidden rows, with their details if all of those fit. Whole rows from both ends get what that leaves.
    /// Returns false, and shows nothing, if too few would fit.
    pub fn show(&self, page: &mut Page, whole: &Whole) -> bool {
        let has_details = self.detail_column.is_some() && self.bytes(page, true) <= page.left();
        if self.bytes(page, has_details) > page.left() * MAX_ROWS_PER_LISTED {
            return false;
        }
        // A row that is shown needs no listing, which makes room for more.
        let mut start = whole.ends.start();
        for _ in 0..3 {
            page.sparing(self.bytes(page, has_details), |page| {
                start.show_whole_lines(page, page.left() / 2, u64::MAX);
                whole.ends.show_last_whole_lines(page, page.left(), 0);
            });
        }
        let hidden: Vec<_> = self.hidden(page).collect();
        let Some(middle) = hidden.get(hidden.len() / 2) else { return true };
        let mut notes = page.notes(usize::MAX);
        let columns = match self.detail_column.filter(|_| has_details) {
            Some(detail) => format!("columns {} and {}", self.name_column + 1, detail + 1),
            None => format!("column {}", self.name_column + 1),
        };
        notes.attempt(|notes| {
            let is_begun = notes.push(format!("the omitted rows, by {columns}:"));
            let items = hidden.iter().map(|row| lossy(self.text(row, has_details)).into_owned());
            let listed = notes.sparing(CAPTION_BYTES / 2, |notes| notes.list("", items));
            is_begun && listed > 0 && (listed == hidden.len() || notes.push("grep for any later name"))
        });
        page.add_notes_before(middle.number, notes);
        true
    }

    fn hidden<'a>(&'a self, page: &Page) -> impl Iterator<Item = &'a NamedRow> {
        let mut shown = page.numbers().peekable();
        self.rows.iter().filter(move |row| {
            while shown.next_if(|&number| number < row.number).is_some() {}
            shown.peek() != Some(&row.number)
        })
    }

    /// About what the list takes, with its commas and the brackets of its notes.
    fn bytes(&self, page: &Page, has_details: bool) -> usize {
        let items: usize = self.hidden(page).map(|row| self.text(row, has_details).len() + 2).sum();
        items + items / 32 + CAPTION_BYTES
    }

    fn text(&self, row: &NamedRow, has_detail: bool) -> &[u8] {
        &self.texts[row.name.start..if has_detail { row.detail_end } else { row.name.end }]
    }
}

/// It is mostly not digits, and is neither a hash nor a number with a label.
fn is_name(field: &[u8]) -> bool {
    let digits = field.iter().filter(|byte| byte.is_ascii_digit()).count();
    let is_hash = digits > 0 && field.iter().all(|byte| byte.is_ascii_hexdigit() || *byte == b'-');
    digits * 2 < field.len() && !is_hash && Token::of_field(field, false).number.is_nan()
}
