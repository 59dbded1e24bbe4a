//! Shows the lines of a gap in place of its marker, where they are no longer than it.

use crate::page::Page;
use crate::whole::Whole;

/// No marker is as long as so many lines.
const MAX_LINES: u64 = 64;
/// While there is room, a gap of so few lines is also closed if they are only a little longer.
const FEW_LINES: usize = 3;
const FEW_LINES_BYTES: usize = 160;

pub fn close(page: &mut Page, whole: &Whole) {
    let mut find = whole.lines_in_order();
    for gap in page.gaps().into_iter().filter(|gap| gap.end() - gap.start() < MAX_LINES) {
        let is_few = gap.clone().count() <= FEW_LINES;
        let mut left = page.marker_bytes(&gap).max(if is_few { FEW_LINES_BYTES } else { 0 });
        let line = |number| {
            let line = find(number)?;
            left = left.checked_sub(line.text.len() + 1)?;
            Some(line)
        };
        if let Some(lines) = gap.clone().map(line).collect::<Option<Vec<_>>>() {
            page.close_gap(&gap, &lines);
        }
    }
}
