//! The lines that the harness's shell adds to a command's output.

use dsh_spill_scan::lanes::starts_with_any;

use super::Excerpt;
use super::hints::Stderr;
use super::look::{find, leading_number};
use super::split::Line;

const STDERR: &str = "[stderr]";
const STOPPED: [&str; 6] = [
    "[timed out after ",
    "[killed by signal: ",
    "[stopped: ",
    "[shell killed by ",
    "[status: killed",
    "[status: failed",
];
const WITH_CODES: [&str; 4] = ["[exit code: ", "[status: ", "[Command finished with ", "[shell exited"];
const OTHERS: [&str; 6] = [
    STDERR,
    "[sandbox: ",
    "[still running after ",
    "[output truncated; ",
    "[some output was dropped ",
    "[the beginning of ",
];

/// The shell adds no more in one place.
const MAX_IN_A_ROW: usize = 6;

#[inline]
pub fn looks_like_marker(line: &[u8]) -> bool {
    matches!(line, [b'[', b'a'..=b'z' | b'C', .., b']'])
        && [&STOPPED[..], &WITH_CODES, &OTHERS].iter().any(|starts| starts_with_any(line, starts))
}

pub fn says_failed(marker: &[u8]) -> bool {
    let code = || {
        let after = &marker[find(marker, "code")?..];
        leading_number(&after[after.iter().position(u8::is_ascii_digit)?..])
    };
    starts_with_any(marker, &STOPPED)
        || starts_with_any(marker, &WITH_CODES) && code().is_some_and(|(code, _)| code != 0)
}

/// A command can print what looks like a marker. Those that count stand at an end of a stream.
#[derive(Default)]
pub struct Markers {
    at_start: Vec<Excerpt>,
    /// `[stderr]`, and those just before and after it.
    between: Vec<Excerpt>,
    /// The latest, with no other line between them.
    latest: Vec<Excerpt>,
    /// The line `[stderr]`, or 0.
    pub stderr: u64,
}

impl Markers {
    /// Takes a line that [`looks_like_marker`].
    pub fn read(&mut self, line: &Line, hint: Stderr) {
        if self.latest.last().is_some_and(|last| last.number + 1 < line.number) {
            self.latest.clear();
        } else if self.latest.len() == MAX_IN_A_ROW {
            self.latest.remove(0);
        }
        self.latest.push(line.excerpt());
        let is_boundary = match hint {
            Stderr::Unknown => line.text == STDERR.as_bytes(),
            Stderr::Absent => false,
            Stderr::At(offset) => line.offset == offset,
        };
        if is_boundary {
            (self.stderr, self.between) = (line.number, self.latest.clone());
        } else if line.number == 1 {
            self.at_start.push(line.excerpt());
        } else if line.number == self.stderr + 1 {
            self.between.push(line.excerpt());
        }
    }

    /// Those that end a text of so many lines.
    pub fn closing(&self, last: u64) -> &[Excerpt] {
        if self.latest.last().is_some_and(|marker| marker.number == last) { &self.latest } else { &[] }
    }

    /// The most telling first.
    pub fn all(&self, last: u64) -> impl Iterator<Item = &Excerpt> {
        self.closing(last).iter().rev().chain(self.between.iter().rev()).chain(&self.at_start)
    }
}
