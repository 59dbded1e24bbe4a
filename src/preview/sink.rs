//! The seam between the pass and a kind of preview, which knows nothing of files, threads or JS.

/// Watches a text go by, in memory that is bounded by the room for its preview.
pub trait Sink: Send {
    /// A block may end anywhere, and need not be valid UTF-8.
    fn write(&mut self, block: &[u8]);

    fn finish(self: Box<Self>) -> Box<dyn Preview>;
}

/// What a sink has learnt. The room is known only later, since the notice that shares it names the file.
pub trait Preview: Send {
    /// Of the whole text.
    fn bytes(&self) -> u64;

    /// Of the whole text, as `read` counts them.
    fn lines(&self) -> u64;

    /// At most `room` bytes.
    fn render(&self, room: usize) -> Shown;
}

#[derive(Debug, PartialEq)]
pub struct Shown {
    pub text: String,
    /// How many bytes of the whole text are not in it.
    pub omitted_bytes: u64,
}
