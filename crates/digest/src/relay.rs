//! Lets a second thread cut a block into pieces ahead of the first, which reads them. A block is parted into *slices*
//! of whole lines, so each can be cut by itself. Neither thread ever waits for the other: the first cuts for itself any
//! slice that is not ready when its turn comes.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use memchr::memchr;

use crate::read::glance::{Foresight, Glance};
use crate::text::look::offset_in;
use crate::text::split::{Fresh, Splitter};
use crate::window::Window;

/// Runs a job on another thread, at some time or never.
pub type Helper = fn(Box<dyn FnOnce() + Send>);

/// A block that another thread may read.
pub type SharedBlock = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// A slice ends with the line that takes it past this.
const SLICE_BYTES: usize = 4 << 10;
/// The helper leaves a longer one, which could have any number of pieces.
const MAX_SLICE_BYTES: usize = 32 << 10;
/// With fewer, the helper would come too late.
const MIN_SLICES: usize = 6;
/// The helper stops after so many pieces of a block, since each takes memory however short it is.
const MAX_PIECES: usize = 20_000;
/// So many blocks may be left unread, for the helper to work on meanwhile.
const MAX_UNREAD_BLOCKS: usize = 4;
/// The helper waits so long for another block. One that is called anew for each tends to be put on the reader's core.
const PATIENCE: Duration = Duration::from_millis(5);

#[derive(Default)]
pub struct Relay {
    unread: VecDeque<Arc<Sliced>>,
    to_helper: Option<Sender<Weak<Sliced>>>,
}

impl Relay {
    /// Adds a block, and reads those that have waited long enough.
    pub fn add(&mut self, block: &SharedBlock, helper: Helper, splitter: &mut Splitter, window: &mut Window) {
        let block = Arc::new(Sliced::of(block));
        let is_sent = |sender: &Sender<_>| sender.send(Arc::downgrade(&block)).is_ok();
        if block.slices.len() >= MIN_SLICES && !self.to_helper.as_ref().is_some_and(is_sent) {
            let ((sender, blocks), mut splitter) = (mpsc::channel(), splitter.anew());
            self.to_helper = Some(sender).filter(is_sent);
            helper(Box::new(move || {
                let mut foresight = Foresight::default();
                let blocks = std::iter::from_fn(|| blocks.recv_timeout(PATIENCE).ok());
                blocks
                    .filter_map(|block| block.upgrade())
                    .for_each(|block| block.cut_ahead(&mut splitter, &mut foresight));
            }));
        }
        self.unread.push_back(block);
        let due = self.unread.len().saturating_sub(MAX_UNREAD_BLOCKS);
        self.unread.drain(..due).for_each(|block| block.read(splitter, window));
    }

    /// Reads all that was added.
    pub fn catch_up(&mut self, splitter: &mut Splitter, window: &mut Window) {
        self.to_helper = None;
        self.unread.drain(..).for_each(|block| block.read(splitter, window));
    }
}

struct Sliced {
    block: SharedBlock,
    slices: Vec<(Range<usize>, OnceLock<Batch>)>,
    /// How many slices the reader has begun.
    begun: AtomicUsize,
}

impl Sliced {
    fn of(block: &SharedBlock) -> Self {
        let (bytes, mut slices, mut start) = ((**block).as_ref(), Vec::new(), 0);
        while start < bytes.len() {
            let least = bytes.len().min(start + SLICE_BYTES);
            let end = memchr(b'\n', &bytes[least..]).map_or(bytes.len(), |at| least + at + 1);
            slices.push((std::mem::replace(&mut start, end)..end, OnceLock::new()));
        }
        Self { block: Arc::clone(block), slices, begun: AtomicUsize::new(0) }
    }

    fn read(&self, splitter: &mut Splitter, window: &mut Window) {
        for (nth, (range, batch)) in self.slices.iter().enumerate() {
            self.begun.store(nth + 1, Ordering::Relaxed);
            let rest = &(*self.block).as_ref()[range.start..];
            match batch.get() {
                Some(batch) => batch.read(rest, splitter, window),
                None => window.read(splitter, &rest[..range.len()]),
            }
        }
    }

    /// The first slice and the last may each have only a part of a line, so those are left.
    fn cut_ahead(&self, splitter: &mut Splitter, foresight: &mut Foresight) {
        let (mut next, mut pieces) = (0, 0);
        loop {
            let begun = self.begun.load(Ordering::Relaxed);
            // Once the reader has caught up, it is left a third of the rest, so that no slice is cut twice over.
            next = if begun > next { begun + (self.slices.len() - begun) / 3 + 1 } else { next + 1 };
            let Some([(range, place), _, ..]) = self.slices.get(next..).filter(|_| pieces < MAX_PIECES)
            else {
                return;
            };
            if range.len() > MAX_SLICE_BYTES {
                continue;
            }
            pieces += place
                .get_or_init(|| Batch::of(&(*self.block).as_ref()[range.clone()], splitter, foresight))
                .pieces
                .len();
        }
    }
}

/// The pieces of a slice.
struct Batch {
    pieces: Vec<Cut>,
    /// The texts of those that are not in the slice as they are shown.
    drawn: Vec<u8>,
    lines: u64,
    bytes: u64,
}

/// A [`Fresh`] piece. Its line and its offset are counted from the start of its slice.
struct Cut {
    is_drawn: bool,
    start: u32,
    length: u16,
    line: u32,
    offset: u32,
    glance: Glance,
}

impl Batch {
    fn of(slice: &[u8], splitter: &mut Splitter, foresight: &mut Foresight) -> Self {
        let (mut pieces, mut drawn) = (Vec::with_capacity(slice.len() / 32), Vec::new());
        let before = splitter.position();
        splitter.write(slice, &mut |fresh| {
            let &Fresh { text, line, offset, .. } = fresh;
            let is_drawn = !slice.as_ptr_range().contains(&text.as_ptr());
            let start = if is_drawn { drawn.len() } else { offset_in(slice, text) } as u32;
            if is_drawn {
                drawn.reserve(slice.len().saturating_sub(drawn.len()));
                drawn.extend_from_slice(text);
            }
            let (line, offset) = ((line - before.0) as u32, (offset - before.1) as u32);
            pieces.push(Cut {
                is_drawn,
                start,
                length: text.len() as u16,
                line,
                offset,
                glance: foresight.glance_at(fresh),
            });
        });
        Self { pieces, drawn, lines: splitter.position().0 - before.0, bytes: slice.len() as u64 }
    }

    /// `rest` starts with its slice.
    fn read(&self, rest: &[u8], splitter: &mut Splitter, window: &mut Window) {
        let before = splitter.position();
        for &Cut { is_drawn, start, length, line, offset, ref glance } in &self.pieces {
            let buffer = &if is_drawn { &self.drawn } else { rest }[start as usize..];
            let (line, offset) = (before.0 + u64::from(line), before.1 + u64::from(offset));
            window.push(
                &Fresh { text: &buffer[..length.into()], buffer, line, offset, traits: glance.traits },
                glance,
            );
        }
        splitter.pass_over(self.lines, self.bytes);
    }
}
