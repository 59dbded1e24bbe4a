//! How many pieces there are of each sort, and what the text is like as a whole.

use std::ops::Range;

use dsh_spill_scan::lanes::positions;

use super::kinds::{Kind, Kinds};
use super::nesting::without_line_number;
use super::pieces::{Piece, Pieces, Role};
use crate::text::Traits;
use crate::text::command::Command;
use crate::text::definitions::is_statement;
use crate::text::look::{is_code, is_frame, is_hit, is_logged, is_path, is_prose, is_snippet};
use crate::text::words::Severity;

const SAMPLES: usize = 128;

#[derive(Default)]
pub struct Census {
    pub pieces: u64,
    pub bytes: u64,
    pub binary_bytes: u64,
    pub styled: u64,
    /// They have a failure word, or are red.
    pub failures: u64,
    pub reports: u64,
    /// Those reports that only give an exit status.
    pub verdicts: u64,
    pub warnings: u64,
    pub test_headings: u64,
    pub commands: u64,
    pub is_stamped: bool,
    /// By a sample, how many pieces have words, how many of those only a running program would write, and how many are
    /// something that was asked for, such as source, prose, a diff or data.
    worded: u64,
    of_runs: u64,
    of_content: u64,
}

impl Census {
    pub fn new(is_stamped: bool) -> Self {
        Self { is_stamped, ..Self::default() }
    }

    #[inline]
    pub fn count(&mut self, piece: &Piece, bytes: usize, Kind { clues, .. }: &Kind) {
        self.pieces += 1;
        self.bytes += bytes as u64 + 1;
        self.styled += u64::from(piece.is(Traits::STYLED));
        if !piece.is(Traits::HAS_CLUES | Traits::RED | Traits::BINARY) && piece.role == Role::None {
            return;
        }
        self.binary_bytes += if piece.is(Traits::BINARY) { bytes as u64 } else { 0 };
        self.failures += u64::from(clues.severity == Severity::Failure || piece.is(Traits::RED));
        self.reports += u64::from(piece.is(Traits::REPORTS));
        self.verdicts += u64::from(piece.is(Traits::REPORTS) && clues.is_verdict);
        self.warnings += u64::from(clues.is_warning);
        self.commands += u64::from(piece.role == Role::Command);
        self.test_headings += u64::from(piece.role == Role::TestHeading);
    }

    pub fn sample(&mut self, pieces: &Pieces, new: Range<usize>, kinds: &Kinds, command: &Command) {
        for at in spread_over(new.clone(), SAMPLES).filter(|&at| !pieces.list[at].is(Traits::WORDLESS)) {
            let (piece, weight) = (&pieces.list[at], (new.len() / SAMPLES).max(1) as u64);
            let (text, clues) = (without_line_number(pieces.text(at)), kinds.get(piece.kind).0.clues);
            let is_under = |test: fn(&Piece) -> bool| {
                pieces.ancestors(at).take(3).any(|above| test(&pieces.list[above]))
            };
            let is_quoted = piece.is(Traits::QUOTED | Traits::IN_JSON)
                || command.starts_by_searching
                || matches!(piece.role, Role::Heading | Role::Commit | Role::Subject | Role::File)
                || is_under(|above| matches!(above.role, Role::Commit | Role::Subject));
            let is_of_run = || {
                const SIGNS: Traits =
                    Traits::STYLED.union(Traits::REPORTS).union(Traits::IN_TEST).union(Traits::HAS_CODE);
                piece.is(SIGNS)
                    || clues.is_pass
                    || clues.is_warning && clues.has_location
                    || is_logged(text)
                    // The flags of a command that a build has echoed.
                    || positions(text, |lanes| lanes.equal(b' ') & lanes.equal(b'-') >> 1).nth(3).is_some()
                    || is_frame(text)
                    || is_snippet(text) && !text.trim_ascii_start().starts_with(b"| ")
                    || is_under(|above| above.is(Traits::REPORTS | Traits::HAS_CODE))
            };
            let is_content = || {
                let trimmed = text.trim_ascii();
                is_code(trimmed)
                    || is_statement(trimmed)
                    || is_hit(text)
                    || is_path(text)
                    || is_prose(trimmed)
            };
            self.worded += weight;
            if !is_quoted && is_of_run() {
                self.of_runs += weight;
            } else if is_quoted || is_content() {
                self.of_content += weight;
            }
        }
    }

    /// It was written for a terminal, or by a CI runner.
    pub fn is_console(&self) -> bool {
        self.styled > 0 || self.is_stamped
    }

    /// It is what a program said as it ran, and not something that the command was run to fetch.
    pub fn is_log(&self, command: &Command) -> bool {
        let has_few_signs = self.of_runs * 10 < self.worded;
        let has_read_much =
            command.starts_by_reading && self.of_content * 4 > self.worded && !self.is_console();
        self.is_stamped
            || self.commands >= 4 && self.styled >= self.commands / 2 && self.verdicts > 0
            || self.of_runs * if self.is_console() { 2 } else { 1 } > self.of_content
                && !has_few_signs
                && !has_read_much
            || self.of_content * 4 < self.worded && !command.starts_by_reading
    }

    /// Enough of it is as a running program writes for a report in it to be believed without an exit code.
    pub fn has_signs_of_a_run(&self) -> bool {
        self.is_console() || self.of_runs * 50 > self.worded
    }

    /// Most of it is source, prose or the like.
    pub fn is_mostly_content(&self) -> bool {
        self.of_content * 5 > self.worded * 2
    }

    pub fn is_binary(&self) -> bool {
        self.binary_bytes * 2 > self.bytes
    }
}

/// So many of the indices, from all along them, and in no step that a regular text could keep pace with.
pub fn spread_over(range: Range<usize>, count: usize) -> impl Iterator<Item = usize> + Clone {
    let step = (range.len() / count).max(1);
    range
        .clone()
        .step_by(step)
        .map(move |at| (at + (at.wrapping_mul(0x9E37_79B9) >> 16 & 0xFFFF) % step).min(range.end - 1))
}
