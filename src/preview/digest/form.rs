//! Tells what form a text has, from a census of its lines.

use super::signal::is_pass;
use super::words::Severity;
use crate::text::lanes::{Lanes, count, starts_with_any};

/// A few failures in a document or among binary data are taken for a run's. More are its content.
pub const MAX_STRAYS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Log,
    /// JSON Lines, which are valued as a log's are.
    Records(u64),
    Diff,
    /// A table, prose or source, in which a failure word is only a word.
    Document,
    Binary,
}

impl Form {
    pub fn is_log(self) -> bool {
        matches!(self, Self::Log | Self::Records(_))
    }
}

/// What one line looks like.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Look {
    #[default]
    Other,
    /// Punctuation or nothing.
    Blank,
    /// It says that a test passed.
    Pass,
    Row,
    /// Of JSON Lines.
    Record,
    Prose,
    Code,
    Binary,
}

impl Look {
    pub fn of(line: &[u8], severity: Severity) -> Self {
        let line = line.trim_ascii();
        if line.is_empty() {
            Self::Blank
        } else if is_binary(line) {
            Self::Binary
        } else if !line.iter().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii()) {
            Self::Blank
        } else if matches!(line, [b'{', b'"', .., b'}']) {
            Self::Record
        } else if is_pass(line) {
            Self::Pass
        } else if is_logged(line) {
            Self::Other
        } else if is_code(line) {
            Self::Code
        } else if is_row(line) {
            Self::Row
        } else if is_prose(line) && (severity < Severity::Failure || !line.contains(&b':')) {
            Self::Prose
        } else {
            Self::Other
        }
    }
}

/// A few NULs only separate names, as from `find -print0`.
fn is_binary(line: &[u8]) -> bool {
    if count(line, |lanes| [lanes.within(0..=0x1F)]) == [0] {
        return false;
    }
    let [controls, nuls] = count(line, |lanes| {
        [lanes.within(1..=6) | lanes.within(0x0E..=0x1F) & !lanes.equal(0x1B), lanes.equal(0)]
    });
    controls >= 2 && controls * 64 > line.len() || nuls * 4 > line.len()
}

/// It has a log level near its start.
fn is_logged(line: &[u8]) -> bool {
    let is_level = |word: &[u8]| matches!(word, b"INFO" | b"DEBU" | b"WARN" | b"TRAC");
    let start = &line[..line.len().min(48)];
    let lanes = Lanes::of(start);
    let capitals = lanes.within(b'A'..=b'Z');
    let shouted = capitals & capitals >> 1 & capitals >> 2 & capitals >> 3;
    shouted != 0 && start[shouted.trailing_zeros() as usize..].windows(4).any(is_level)
        || lanes.beyond_ascii() != 0 && start.windows(6).any(|word| word == "信息".as_bytes())
}

fn is_code(line: &[u8]) -> bool {
    const STARTS: [&str; 16] = [
        "//", "/*", "* ", "# ", "def ", "class ", "import ", "from ", "return ", "if ", "for ", "raise ",
        "const ", "let ", "export ", "self.",
    ];
    matches!(line, [.., b'{' | b'}' | b';']) || starts_with_any(line, &STARTS)
}

fn is_row(line: &[u8]) -> bool {
    let [delimiters, wide_gaps] = count(line, |lanes| {
        let (spaces, visible) = (lanes.equal(b' '), lanes.within(b'!'..=0xFF));
        let tight = (lanes.equal(b',') | lanes.equal(b';')) & visible >> 1;
        let bars = (lanes.equal(b'\t') | lanes.equal(b'|')) & lanes.filled >> 1;
        [tight | bars, visible & spaces >> 1 & spaces >> 2]
    });
    delimiters >= 2
        || delimiters == 1 && !line.contains(&b' ')
        || wide_gaps >= 2
        || !line.iter().any(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii())
}

fn is_prose(line: &[u8]) -> bool {
    let [spaces, beyond_ascii] = count(line, |lanes| [lanes.equal(b' '), lanes.beyond_ascii()]);
    let others =
        |lanes: &Lanes| [lanes.within(b'/'..=b':') | lanes.within(b'<'..=b'>') | lanes.within(b'['..=b'`')];
    (spaces >= 9 || beyond_ascii >= 90) && line[0] != b'[' && count(line, others)[0] * 16 < line.len()
}

#[derive(Default)]
pub struct Census {
    pub lines: u64,
    pub bytes: u64,
    pub binary_bytes: u64,
    pub blank: u64,
    pub rows: u64,
    pub records: u64,
    pub prose_or_code: u64,
    pub in_diffs: u64,
    pub styled: u64,
    pub repeats: u64,
    pub passes: u64,
    pub failures: u64,
    /// Failures that start a line and look like nothing else, as they seldom do in a document.
    pub plain_failures: u64,
    /// The shell says so.
    pub command_failed: bool,
}

impl Census {
    pub fn count_look(&mut self, look: Look, raw_bytes: u64) {
        self.bytes += raw_bytes;
        match look {
            Look::Binary => self.binary_bytes += raw_bytes,
            Look::Blank => self.blank += 1,
            Look::Row => self.rows += 1,
            Look::Record => self.records += 1,
            Look::Prose | Look::Code => self.prose_or_code += 1,
            Look::Pass => self.passes += 1,
            Look::Other => {}
        }
    }

    pub fn form(&self) -> Form {
        let worded = self.lines - self.blank;
        let is_a_run = self.command_failed
            || self.styled * 50 > worded
            || self.passes * 10 > worded
            || self.failures * 2 > worded;
        let is_text = self.prose_or_code * 10 > worded * 4 && self.plain_failures <= MAX_STRAYS as u64;
        let is_table_or_text = self.rows * 10 > worded * 9 || is_text;
        let has_nothing_to_find = self.failures == 0 && self.repeats * 2 <= worded;
        if self.binary_bytes * 2 > self.bytes {
            Form::Binary
        } else if self.in_diffs * 10 > self.lines * 8 {
            Form::Diff
        } else if self.records * 10 > worded * 9 {
            Form::Records(self.records)
        } else if !is_a_run && (is_table_or_text || has_nothing_to_find) {
            Form::Document
        } else {
            Form::Log
        }
    }
}
