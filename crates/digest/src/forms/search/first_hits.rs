//! Shows a search from its start, without letting a hit in a minified file take the room of those that follow.

use crate::page::{Page, Reason};
use crate::text::Excerpt;
use crate::text::split::Line;
use crate::whole::Whole;

/// A longer line is shown by its ends.
const MAX_HIT_BYTES: u64 = 1500;

#[derive(Default)]
pub struct FirstHits {
    /// The lines from the first long one on, abridged. The start of the text that is kept may end within that one.
    from_long: Vec<Excerpt>,
    /// How much more of a page they could fill.
    room: usize,
}

impl FirstHits {
    pub fn new(max_room: usize) -> Self {
        Self { from_long: Vec::new(), room: max_room }
    }

    #[inline]
    pub fn read(&mut self, line: &Line) {
        if self.room == 0 {
            return;
        } else if line.raw_bytes > MAX_HIT_BYTES || !self.from_long.is_empty() {
            self.from_long.push(line.excerpt());
        }
        self.room = self.room.saturating_sub(line.text.len() + 1);
    }

    pub fn show(&self, page: &mut Page, whole: &Whole) {
        let (mut start, long) =
            (whole.ends.start(), self.from_long.first().map_or(u64::MAX, |line| line.number));
        start.show_before(page, page.left(), long);
        if start.next == long {
            self.from_long.iter().all(|line| page.show(line.quote(), Reason::Start));
        }
    }
}
