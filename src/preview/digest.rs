//! The digest, from its own crate, as a [`Sink`].

use dsh_spill_digest::{Digest, Digested};

use super::sink::{Preview, SharedBlock, Shown, Sink};
use crate::pool;

/// A digest costs about as much for a row as for so many bytes.
const BYTES_OF_A_ROW: usize = 64;
/// About a millisecond and a half of digesting.
const MAX_QUICK_BYTES: usize = 320 << 10;

impl Sink for Digest {
    fn write(&mut self, block: &SharedBlock) {
        self.write_helped(block, |job| drop(pool::run(job)));
    }

    fn exited(&mut self, code: i32) {
        self.exited(code);
    }

    fn is_quick_over(&self, text: &[u8]) -> bool {
        let count = |byte| memchr::memchr_iter(byte, text).count();
        // In a long line, an escape or a record of JSON starts a row too.
        let rows = count(b'\n').max(count(b'\r')).max(count(b'\\') + count(b'{'));
        text.len() + rows * BYTES_OF_A_ROW <= MAX_QUICK_BYTES
    }

    fn finish(self: Box<Self>) -> Box<dyn Preview> {
        Box::new(Digest::finish(*self))
    }
}

impl Preview for Digested {
    fn bytes(&self) -> u64 {
        self.bytes()
    }

    fn lines(&self) -> u64 {
        self.lines()
    }

    fn render(&self, room: usize, path: Option<&str>) -> Shown {
        self.render(room, path)
    }

    fn wanted_bytes(&self) -> usize {
        self.wanted_room()
    }

    fn explain(&self, room: usize) -> String {
        self.explain(room)
    }
}
