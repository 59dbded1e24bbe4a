//! Shows a search from its start, without letting a hit in a minified file take the room of those that follow.

use crate::page::{Page, Reason};
use crate::text::Excerpt;
use crate::text::split::Line;
use crate::whole::Whole;

/// A longer line is shown by its ends.
const MAX_HIT_BYTES: u64 = 1500;
/// About what the marker of a gap takes.
const MARKER_BYTES: usize = 32;

#[derive(Default)]
pub struct FirstHits {
    /// The lines from the first long one on, abridged. The start of the text that is kept may end within that one.
    from_long: Vec<Excerpt>,
    /// How much more of a page they could fill.
    room: usize,
    /// Where hits have context, the first hits by themselves, and how much more of a page those could fill.
    bare: Vec<Excerpt>,
    bare_room: usize,
}

impl FirstHits {
    pub fn new(max_room: usize, has_context: bool) -> Self {
        Self { room: max_room, bare_room: if has_context { max_room } else { 0 }, ..Self::default() }
    }

    /// Takes a line that [`Self::read`] has had, and that is a hit.
    #[inline]
    pub fn note_hit(&mut self, line: &Line) {
        if let Some(left) = self.bare_room.checked_sub(line.text.len() + MARKER_BYTES) {
            self.bare.push(line.excerpt());
            self.bare_room = left;
        }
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
        page.within(page.left() / 4 * 3, |page| {
            self.bare
                .iter()
                .all(|line| page.show(line.quote(), Reason::Because("a hit, which comes before context")))
        });
        let (mut start, long) =
            (whole.ends.start(), self.from_long.first().map_or(u64::MAX, |line| line.number));
        start.show_before(page, page.left(), long);
        if start.next == long {
            self.from_long.iter().all(|line| page.show(line.quote(), Reason::Start));
        }
    }
}
