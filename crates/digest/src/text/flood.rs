//! Passes over a flood of very short lines that have all been seen before, such as blank ones. Reading each
//! would cost far more than its bytes do, and tell nothing new.

/// With its line feed, such a line fits in one word.
const MAX_LINE_BYTES: usize = 7;
/// So many short lines in a row make a flood.
const MIN_LINES: u32 = 256;
const SLOTS: usize = 256;

pub struct Flood {
    short_lines_in_a_row: u32,
    seen: [u64; SLOTS],
    /// Of the lines that were passed over.
    pub bytes: u64,
}

impl Default for Flood {
    fn default() -> Self {
        Self { short_lines_in_a_row: 0, seen: [0; SLOTS], bytes: 0 }
    }
}

impl Flood {
    /// Returns whether the line is passed over.
    #[inline]
    pub fn takes(&mut self, line: &[u8]) -> bool {
        if line.len() > MAX_LINE_BYTES {
            self.end();
            return false;
        }
        let word = line.iter().rev().fold(u64::from(b'\n'), |word, &byte| word << 8 | u64::from(byte));
        let is_taken = std::mem::replace(&mut self.seen[slot_of(word)], word) == word
            && self.short_lines_in_a_row == MIN_LINES;
        self.short_lines_in_a_row = MIN_LINES.min(self.short_lines_in_a_row + 1);
        self.bytes += if is_taken { line.len() as u64 + 1 } else { 0 };
        is_taken
    }

    /// A long line has come.
    pub fn end(&mut self) {
        self.short_lines_in_a_row = 0;
    }

    /// How many bytes and lines [`Self::takes`] would take from the start of `text`, found more quickly.
    #[inline]
    pub fn pass_over(&mut self, text: &[u8]) -> (usize, u64) {
        const ONES: u64 = u64::from_le_bytes([1; 8]);
        let (mut bytes, mut lines) = (0, 0);
        while let Some(&next) = text[bytes..].first_chunk().filter(|_| self.short_lines_in_a_row == MIN_LINES)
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

fn slot_of(word: u64) -> usize {
    (word.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - SLOTS.ilog2())) as usize
}
