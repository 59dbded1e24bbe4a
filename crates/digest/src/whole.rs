//! What is known of a text once all of it has been read.

use crate::page::ends::Ends;
use crate::page::room::USUAL_ROOM;
use crate::rank::{Options, Ranking};
use crate::text::Excerpt;
use crate::text::look::is_code;
use crate::text::numbering::Numbering;
use crate::text::shell::Markers;

/// So many bytes of one kind of output are a text in their own right.
pub const MIN_TEXT_BYTES: u64 = 8000;

/// What is known of the whole text, whatever its form.
pub struct Whole {
    pub options: Options,
    pub ends: Ends,
    pub numbering: Numbering,
    /// As `read` counts them.
    pub lines: u64,
    /// In floods of very short lines, which nothing has read.
    pub passed_over_bytes: u64,
    pub markers: Markers,
    /// By the exit code, or by the word of a test runner. Through a pipe, the code says little.
    pub has_failed: bool,
    /// Of the lines that no form took for its own.
    pub ranking: Ranking,
}

impl Whole {
    /// The number of the last line before the shell's closing markers.
    pub fn last_line(&self) -> u64 {
        self.numbering.last - self.markers.closing(self.numbering.last).len() as u64
    }

    /// Finds lines that were kept, by numbers that rise.
    pub fn lines_in_order(&self) -> impl FnMut(u64) -> Option<Excerpt> {
        let mut start = self.ends.start();
        move |number| self.ranking.line(number).or_else(|| start.skip_to(number))
    }

    /// By its command, or because its first lines are source.
    pub fn starts_with_a_file(&self) -> bool {
        const LINES: u64 = 40;
        let first_lines = || (1..=LINES).map_while(self.lines_in_order());
        let source_lines = || first_lines().filter(|line| is_code(line.text.trim_ascii())).count() as u64;
        self.options.hints.starts_by_printing() || !self.is_console() && source_lines() * 4 > LINES
    }

    /// One more `read` would finish it.
    pub fn is_near_cap(&self) -> bool {
        self.ends.total <= 2 * self.options.max_room as u64
    }

    /// The room for a text that the model asked to read.
    pub fn reading_room(&self) -> usize {
        if self.is_near_cap() { self.options.max_room } else { USUAL_ROOM }
    }

    /// The room for data, which the model may or may not have asked to read.
    pub fn data_room(&self) -> usize {
        if self.options.hints.prints_a_file() { self.reading_room() } else { USUAL_ROOM }
    }

    /// It was written for a terminal, or by a CI runner.
    pub fn is_console(&self) -> bool {
        self.ranking.census.styled > 0 || self.ends.convention.is_stamped
    }

    /// Beside a form's own lines, a console has told of a failure at length.
    pub fn has_failed_console(&self) -> bool {
        let census = &self.ranking.census;
        self.is_console() && census.foreign_failures > 0 && census.foreign_bytes >= MIN_TEXT_BYTES
    }
}
