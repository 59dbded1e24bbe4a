//! Passes over most of a flood of short lines, since a line costs about as much to read whatever its length.
//! Tiny lines that have been seen before go almost at once. Other short ones go only when there have been very many.

use dsh_spill_scan::lanes::Lanes;

use super::clues::starts_as_failure;
use super::shell::looks_like_marker;
use super::words;

/// A shorter line runs up a debt by the bytes that it lacks, and a longer one pays it off.
const FAIR_LINE_BYTES: usize = 24;
const MAX_DEBT: usize = 2 << 20;

/// With its line feed, a tiny line fits in one word.
const MAX_TINY_BYTES: usize = 7;
/// So many tiny lines in a row make a flood.
const MIN_LINES: u32 = 256;
const SLOTS: usize = 256;

pub struct Flood {
    tiny_lines_in_a_row: u32,
    seen: [u64; SLOTS],
    debt: usize,
    /// Of the lines that were passed over.
    pub bytes: u64,
}

impl Default for Flood {
    fn default() -> Self {
        Self { tiny_lines_in_a_row: 0, seen: [0; SLOTS], debt: 0, bytes: 0 }
    }
}

impl Flood {
    /// Returns whether the line that is the first `length` bytes of `buffer` is passed over.
    #[inline]
    pub fn takes(&mut self, buffer: &[u8], length: usize) -> bool {
        let line = &buffer[..length];
        let is_taken = self.is_repeat(line)
            || self.debt == MAX_DEBT && length < FAIR_LINE_BYTES && is_quiet(buffer, line.trim_ascii_end());
        if is_taken {
            self.bytes += line.len() as u64 + 1;
        } else {
            self.debt = (self.debt + FAIR_LINE_BYTES).saturating_sub(line.len()).min(MAX_DEBT);
        }
        is_taken
    }

    #[inline]
    fn is_repeat(&mut self, line: &[u8]) -> bool {
        if line.len() > MAX_TINY_BYTES {
            self.end();
            return false;
        }
        let word = line.iter().rev().fold(u64::from(b'\n'), |word, &byte| word << 8 | u64::from(byte));
        let is_so = std::mem::replace(&mut self.seen[slot_of(word)], word) == word
            && self.tiny_lines_in_a_row == MIN_LINES;
        self.tiny_lines_in_a_row = MIN_LINES.min(self.tiny_lines_in_a_row + 1);
        is_so
    }

    /// A long line has come.
    pub fn end(&mut self) {
        self.tiny_lines_in_a_row = 0;
    }

    /// How many bytes and lines at the start of `text` are repeats, found more quickly than one by one.
    #[inline]
    pub fn pass_over(&mut self, text: &[u8]) -> (usize, u64) {
        const ONES: u64 = u64::from_le_bytes([1; 8]);
        let (mut bytes, mut lines) = (0, 0);
        while let Some(&next) = text[bytes..].first_chunk().filter(|_| self.tiny_lines_in_a_row == MIN_LINES)
        {
            let next = u64::from_le_bytes(next);
            let others = next ^ (ONES * u64::from(b'\n'));
            let line_feeds = others.wrapping_sub(ONES) & !others & ONES << 7;
            let word = next & (line_feeds ^ line_feeds.wrapping_sub(1));
            if line_feeds == 0 || self.seen[slot_of(word)] != word {
                break;
            }
            (bytes, lines) = (bytes + line_feeds.trailing_zeros() as usize / 8 + 1, lines + 1);
        }
        self.bytes += bytes as u64;
        (bytes, lines)
    }
}

/// `buffer` starts with the `line`.
fn is_quiet(buffer: &[u8], line: &[u8]) -> bool {
    let lanes = Lanes::of_first(buffer, line.len());
    let letters = lanes.letters() | lanes.beyond_ascii();
    let has_word = || letters & letters >> 1 & letters >> 2 != 0 && words::find(line).next().is_some();
    lanes.controls() == 0 && !(looks_like_marker(line) || starts_as_failure(line) || has_word())
}

fn slot_of(word: u64) -> usize {
    (word.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - SLOTS.ilog2())) as usize
}
