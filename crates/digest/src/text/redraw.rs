//! A CR with no LF ends a *row* of a line. Most rows are states of a progress bar, which the next draws over. But
//! some programs end every row so, and an error may stand between two states, so a row is dropped only on evidence.

use dsh_spill_scan::lanes::{LANES, Lanes, any, count};

use super::Traits;
use super::clues::first_failure;
use super::key::{Shape, shape_of};
use super::look::{contains, is_blank, is_logged};
use super::terminal::Drawn;

/// The latest row, while it is not known whether another follows.
#[derive(Default)]
pub struct Row {
    pub text: Vec<u8>,
    pub traits: Traits,
    pub line: u64,
    /// The program has cleared the line since, or with it.
    pub is_erased: bool,
    /// Its start has been handed over, so it can no longer be dropped.
    pub is_begun: bool,
    /// The shape of the last row that was dropped as progress. One of the same kind needs no second look.
    pub progress: Option<Shape>,
}

impl Row {
    pub fn is_drawn_over_by(&mut self, next: &Drawn) -> bool {
        if self.is_begun || is_blank(&self.text) {
            return !self.is_begun;
        }
        if self.progress.is_some() && differs_only_in_digits(&self.text, next) {
            return true;
        }
        let next_shape = shape_of(next.buffer, next.text.len());
        let is_next_alike = |shape: Shape| shape.kind == next_shape.kind && next_shape.has_digits;
        if self.progress.take().is_some_and(is_next_alike) {
            self.progress = Some(next_shape);
            return true;
        }
        let shape = is_progress(&self.text).then(|| shape_of(&self.text, self.text.len()));
        let shape =
            shape.filter(|shape| shape.kind == next_shape.kind || shape.first_word == next_shape.first_word);
        let is_dropped =
            (shape.is_some() || self.is_erased || next.erases) && first_failure(&self.text).is_none();
        self.progress = shape.filter(|&shape| is_dropped && is_next_alike(shape));
        is_dropped
    }
}

/// Whether a row tells how far a job has got.
fn is_progress(row: &[u8]) -> bool {
    let measures = |lanes: &Lanes| {
        lanes.digits() & (lanes.equal(b'%') >> 1 | lanes.equal(b'/') >> 1 & lanes.digits() >> 2)
    };
    // In a sentence, a space follows a comma.
    let separators = |lanes: &Lanes| lanes.any_of(*b",;\t") & !(lanes.equal(b' ') >> 1);
    // A meter such as curl's has only figures, and a spinner has nothing but a mark.
    let is_meter = || count(row, |lanes| [lanes.letters()])[0] * 4 < row.len() && contains(row, "  ");
    let is_spinner = row.len() <= 3 && !row.iter().any(u8::is_ascii_alphanumeric);
    (any(row, measures) || is_meter() || is_spinner) && !any(row, separators) && !is_logged(row)
}

fn differs_only_in_digits(row: &[u8], next: &Drawn) -> bool {
    let is_alike = |start: usize| {
        let [one, other] = [row, next.buffer].map(|text| Lanes::of_first(&text[start..], row.len() - start));
        one.same_as(&other) | one.digits() & other.digits() == one.filled
    };
    row.len() == next.text.len() && (0..row.len()).step_by(LANES).all(is_alike)
}
