//! Gathers encoded text into blocks for writing.

use std::ops::{Deref, DerefMut};
use std::sync::Mutex;

use super::{Pairs, Text};
use crate::pool::lock;

/// Writes that start and end on a multiple of this let the page cache use large folios.
pub const BLOCK_BYTES: usize = 256 << 10;
const BUFFER_BYTES: usize = 2 * BLOCK_BYTES;
const MAX_SPARE_BUFFERS: usize = 12;

/// A fresh buffer costs a page fault every 4 KiB, which is more than encoding into it does.
static SPARE: Mutex<Vec<Vec<u8>>> = Mutex::new(Vec::new());

/// UTF-8 in a buffer that is reused after the drop.
pub struct Block(Vec<u8>);

impl Default for Block {
    fn default() -> Self {
        Self(lock(&SPARE).pop().unwrap_or_else(|| Vec::with_capacity(BUFFER_BYTES)))
    }
}

impl Deref for Block {
    type Target = Vec<u8>;

    fn deref(&self) -> &Vec<u8> {
        &self.0
    }
}

impl AsRef<[u8]> for Block {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl DerefMut for Block {
    fn deref_mut(&mut self) -> &mut Vec<u8> {
        &mut self.0
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let mut spare = lock(&SPARE);
        if spare.len() < MAX_SPARE_BUFFERS && self.0.capacity() == BUFFER_BYTES {
            self.0.clear();
            spare.push(std::mem::take(&mut self.0));
        }
    }
}

#[derive(Default)]
pub struct Encoder {
    filling: Option<Block>,
    pairs: Pairs,
}

impl Encoder {
    /// Returns a multiple of the block size once there is one. It may end inside a character.
    pub fn push(&mut self, text: Text) -> Option<Block> {
        let filling = self.filling.get_or_insert_default();
        self.pairs.push(text, |run| run.encode_into(filling));
        let whole = filling.len() / BLOCK_BYTES * BLOCK_BYTES;
        if whole == 0 {
            return None;
        }
        let mut next = Block::default();
        next.extend_from_slice(&filling[whole..]);
        filling.truncate(whole);
        self.filling.replace(next)
    }

    pub fn take_rest(&mut self) -> Block {
        let mut rest = self.filling.take().unwrap_or_default();
        self.pairs.close(|run| run.encode_into(&mut rest));
        rest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_are_aligned_and_add_up_to_the_text() {
        let mut blocks = Encoder::default();
        let mut written = Vec::new();
        for _ in 0..40 {
            if let Some(block) = blocks.push(Text::Utf16(&[0x4E2D; 10_007])) {
                written.extend_from_slice(&block);
                assert_eq!(written.len() % BLOCK_BYTES, 0);
            }
        }
        assert_eq!(written.len(), 4 * BLOCK_BYTES);
        written.extend_from_slice(&blocks.take_rest());
        assert_eq!(written, "中".repeat(400_280).as_bytes());
    }
}
