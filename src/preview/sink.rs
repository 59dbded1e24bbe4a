//! The seam between the pass and a kind of preview, which knows nothing of files, threads or JS.

pub use dsh_spill_digest::{SharedBlock, Shown};

/// Watches a text go by, in memory that does not grow with the text.
pub trait Sink: Send {
    /// A block may end anywhere, and need not be valid UTF-8.
    fn write(&mut self, block: &SharedBlock);

    /// The text is the output of a command that has now ended so.
    fn exited(&mut self, _code: i32) {}

    /// Whether it would be done with this text, which is no more than a block, in a millisecond or two.
    fn is_quick_over(&self, _text: &[u8]) -> bool {
        true
    }

    fn finish(self: Box<Self>) -> Box<dyn Preview>;
}

/// What a sink has learnt. The room is known only later, since the notice that shares it names the file.
pub trait Preview: Send + Sync {
    /// Of the whole text.
    fn bytes(&self) -> u64;

    /// Of the whole text, as `read` counts them.
    fn lines(&self) -> u64;

    /// At most `room` bytes. `path` is where the whole text is saved.
    fn render(&self, room: usize, path: Option<&str>) -> Shown;

    /// The size that suits this text, notice included, where nobody has set one.
    fn wanted_bytes(&self) -> usize;

    /// Why it shows what it does.
    fn explain(&self, room: usize) -> String {
        self.render(room, None).text
    }

    /// Why it shows something plainer than was asked for, if it does.
    fn failure(&self) -> Option<&str> {
        None
    }
}

/// Takes the place of a preview that was closed. It does not know the number of lines.
pub struct NoPreview {
    pub bytes: u64,
}

impl Preview for NoPreview {
    fn bytes(&self) -> u64 {
        self.bytes
    }

    fn lines(&self) -> u64 {
        0
    }

    fn render(&self, _room: usize, _path: Option<&str>) -> Shown {
        Shown { text: String::new(), omitted_bytes: self.bytes }
    }

    fn wanted_bytes(&self) -> usize {
        usize::MAX
    }
}
