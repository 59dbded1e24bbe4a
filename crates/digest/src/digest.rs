//! Takes a text in blocks.

use crate::digested::Digested;
use crate::options::Options;
use crate::relay::{Helper, Relay, SharedBlock};
use crate::room::MAX_ROOM;
use crate::text::cuts::Cutter;
use crate::text::split::{Splitter, is_stamped};
use crate::window::Window;

/// So much of the start is held before any of it is read, to tell how its lines are written.
const MIN_START_BYTES: usize = 16 << 10;

/// Reads a text in blocks.
pub struct Digest {
    options: Options,
    /// As it was written. A text that fits its room is all here.
    start: Vec<u8>,
    bytes: u64,
    ends_in_newline: bool,
    /// `None` until the start is all here.
    stages: Option<(Splitter, Window)>,
    relay: Relay,
}

impl Digest {
    /// Starts on an empty text.
    pub fn new(mut options: Options) -> Self {
        options.max_room = options.max_room.min(MAX_ROOM);
        Self {
            options,
            start: Vec::new(),
            bytes: 0,
            ends_in_newline: false,
            stages: None,
            relay: Relay::default(),
        }
    }

    /// A block may end anywhere, and need not be valid UTF-8.
    pub fn write(&mut self, block: &[u8]) {
        self.count(block);
        if let Some((splitter, window)) = &mut self.stages {
            self.relay.catch_up(splitter, window);
            window.read(splitter, block);
        }
    }

    /// The same, with a second thread to share the work. The digest is the same whenever that comes, if it does.
    pub fn write_helped(&mut self, block: &SharedBlock, helper: Helper) {
        self.count((**block).as_ref());
        if let Some((splitter, window)) = &mut self.stages {
            self.relay.add(block, helper, splitter, window);
        }
    }

    /// Gives [`Hints::exit_code`](crate::Hints::exit_code), for a caller that learns it only once the text has ended.
    pub fn exited(&mut self, code: i32) {
        self.options.hints.exit_code = Some(code);
    }

    /// Ends the text.
    pub fn finish(mut self) -> Digested {
        let (mut splitter, mut window) = self.stages.take().unwrap_or_else(|| self.begin(self.start.len()));
        self.relay.catch_up(&mut splitter, &mut window);
        Digested::new(window.finish(splitter), self.options, self.start, self.bytes, self.ends_in_newline)
    }

    /// Keeps what a block has of the start, and makes the stages once that is all here.
    fn count(&mut self, block: &[u8]) {
        self.bytes += block.len() as u64;
        self.ends_in_newline = block.last().map_or(self.ends_in_newline, |&last| last == b'\n');
        let (held, wanted) = (self.start.len(), MIN_START_BYTES.max(self.options.max_room));
        self.start.extend_from_slice(&block[..block.len().min(wanted - held)]);
        if self.stages.is_none() && self.start.len() == wanted {
            self.stages = Some(self.begin(held));
        }
    }

    /// Reads so many bytes of the start.
    fn begin(&self, bytes: usize) -> (Splitter, Window) {
        let (Options { hints, max_room, .. }, is_stamped) = (&self.options, is_stamped(&self.start));
        let mut splitter = Splitter::new(Cutter::new(*max_room), is_stamped, hints.lone_cr_ends_line);
        let mut window = Window::new(&self.options, is_stamped, self.bytes as usize);
        window.read(&mut splitter, &self.start[..bytes]);
        (splitter, window)
    }
}
