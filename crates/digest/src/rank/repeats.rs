//! Counts the warnings of a log, and the failures that it reports again and again, since only a few of each are shown.

use std::cmp::Reverse;

use foldhash::HashSet;

use super::Ranking;
use crate::page::Page;
use crate::page::notes::{Notes, clipped};

/// Fewer lines are not worth a count.
const MIN_LINES: u32 = 8;
const MAX_KINDS: usize = 3;
const MAX_TEXT_BYTES: usize = 80;

impl Ranking {
    /// Each count is a lower bound, since a line may warn or fail in words that we do not know.
    pub fn repeats<'a>(&self, page: &Page<'a>, with_failures: bool) -> Notes<'a> {
        let (mut notes, mut kinds) = (page.notes(page.left() / 16), HashSet::default());
        let kind_of = |kind| self.kinds.get(kind).0;
        let mut repeated: Vec<_> = self
            .reports()
            .filter(|(_, entry)| {
                kind_of(entry.kind).count >= MIN_LINES && with_failures && kinds.insert(entry.kind)
            })
            .collect();
        repeated.sort_by_key(|(_, entry)| Reverse(kind_of(entry.kind).count));
        for (_, entry) in repeated.into_iter().take(MAX_KINDS) {
            let (count, text) = (kind_of(entry.kind).count, clipped(self.store.text(entry), MAX_TEXT_BYTES));
            notes
                .push(format!("{count}+ lines with the words of: {text}{}", notes.at("; see", entry.number)));
        }
        if self.census.warnings >= MIN_LINES.into() {
            notes.push(format!("{}+ lines with a warning", self.census.warnings));
        }
        notes
    }
}
