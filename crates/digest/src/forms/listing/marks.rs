//! Counts the marks that the lines of a listing have, and shows the lines whose mark is rare.

use crate::devices::tally::Tally;
use crate::page::notes::clipped;
use crate::page::{Page, Reason};
use crate::text::Excerpt;
use crate::text::split::Line;

const MAX_MARKS: usize = 64;
const MAX_MARK_BYTES: usize = 40;
const KEPT_OF_A_MARK: usize = 50;

pub struct Marks(Tally<Vec<Excerpt>>);

impl Default for Marks {
    fn default() -> Self {
        Self(Tally::of_at_most(MAX_MARKS))
    }
}

impl Marks {
    /// A blank `mark` stands for none.
    pub fn add(&mut self, mark: &[u8], line: &Line) {
        let lines = &mut self.0.add(mark, line.number).data;
        lines.extend((lines.len() < KEPT_OF_A_MARK).then(|| line.excerpt()));
    }

    /// The rarest lines come first, in up to a third of what is left.
    pub fn show(&self, page: &mut Page) {
        let marks = self.0.by_count();
        let mut notes = page.notes(page.left() / 8);
        let marked = marks.iter().filter(|mark| !mark.name.trim_ascii().is_empty());
        // In a mark of two columns, it matters which one is blank.
        let counts = marked.map(|mark| {
            let pad = |is_blank| if is_blank { " " } else { "" };
            let (before, after) = (pad(mark.name.starts_with(b" ")), pad(mark.name.ends_with(b" ")));
            format!("{} \"{before}{}{after}\"", mark.count, clipped(&mark.name, MAX_MARK_BYTES))
        });
        notes.list("marked: ", counts);
        page.add_notes(notes);
        page.within(page.left() / 3, |page| {
            for mark in marks.iter().skip(1).rev() {
                let is_rare = mark.count.least * 5 <= self.0.total;
                for line in mark.data.iter().take(if is_rare { KEPT_OF_A_MARK } else { 1 }) {
                    page.show(line.quote(), Reason::Because("a rare mark"));
                }
            }
        });
    }
}
