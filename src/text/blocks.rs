//! Gathers encoded text into blocks for writing.

use std::ops::Deref;
use std::sync::Mutex;

use super::Text;
use crate::pool::lock;

/// Writes that start and end on a multiple of this let the page cache use large folios.
const BLOCK_BYTES: usize = 256 << 10;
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
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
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
pub struct Blocks(Option<Block>);

impl Blocks {
    /// Returns whether a whole block is ready to take.
    pub fn push(&mut self, text: Text) -> bool {
        let filling = self.0.get_or_insert_default();
        text.encode_into(&mut filling.0);
        filling.len() >= BLOCK_BYTES
    }

    /// Takes a multiple of the block size, which may end inside a character.
    pub fn take_whole(&mut self) -> Block {
        let mut taken = self.take_rest();
        let whole = taken.len() - taken.len() % BLOCK_BYTES;
        self.push(Text::Bytes(&taken[whole..]));
        taken.0.truncate(whole);
        taken
    }

    pub fn take_rest(&mut self) -> Block {
        self.0.take().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_are_aligned_and_add_up_to_the_text() {
        let mut blocks = Blocks::default();
        let mut written = Vec::new();
        for _ in 0..40 {
            if blocks.push(Text::Utf16(&[0x4E2D; 10_007])) {
                written.extend_from_slice(&blocks.take_whole());
                assert_eq!(written.len() % BLOCK_BYTES, 0);
            }
        }
        assert_eq!(written.len(), 4 * BLOCK_BYTES);
        written.extend_from_slice(&blocks.take_rest());
        assert_eq!(written, "中".repeat(400_280).as_bytes());
    }
}
