//! The digest, from its own crate, as a [`Sink`].

use dsh_spill_digest::{Digest, Digested};

use super::sink::{Preview, Shown, Sink};

impl Sink for Digest {
    fn write(&mut self, block: &[u8]) {
        self.write(block);
    }

    fn exited(&mut self, code: i32) {
        self.exited(code);
    }

    fn is_slow(&self) -> bool {
        true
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

    fn render(&self, room: usize) -> Shown {
        self.render(room)
    }

    fn wanted_bytes(&self) -> usize {
        self.wanted_room()
    }

    fn explain(&self, room: usize) -> String {
        self.explain(room)
    }
}
