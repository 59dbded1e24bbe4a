//! Hands lines to the [`Ranker`] in batches, so that another thread can rank them while the next are read.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};

use super::Reported;
use super::{Helper, Options, Ranker, Ranking, Streams};
use crate::text::key::{Shape, shape_of};
use crate::text::look::is_binary;
use crate::text::split::Line;

/// The first batches are small, so that a text of the usual size has several.
const FIRST_BATCH_BYTES: usize = 16 << 10;
const MAX_BATCH_BYTES: usize = 128 << 10;
/// With so many waiting, the reader ranks them itself. That bounds the memory, and needs no helper to be free.
const MAX_WAITING: usize = 10;
/// What a line is charged besides its text.
const LINE_BYTES: usize = 32;

/// What the ranker needs to know of a line, besides its text.
#[derive(Clone, Copy)]
pub struct Scanned {
    pub number: u64,
    /// As it was written.
    pub bytes: u64,
    pub length: u16,
    pub added_bytes: u16,
    pub has_red: bool,
    pub is_styled: bool,
    pub is_binary: bool,
    pub sort: Sort,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Foreign,
    /// A form will show it, if the text has that form.
    Shared,
    /// The same, and that form counts it as a report of a failure.
    Counted,
    /// It looks like a marker of the shell.
    Marker,
    /// It is the marker `[stderr]`.
    Boundary,
}

#[derive(Default)]
pub struct Batch {
    pub lines: Vec<Scanned>,
    /// One after another.
    pub texts: Vec<u8>,
    /// Of each line. Whichever thread has time to spare finds them.
    pub shapes: Vec<Shape>,
}

impl Batch {
    fn find_shapes(&mut self) {
        let mut rest = &self.texts[..];
        if self.shapes.is_empty() {
            self.shapes.extend(self.lines.iter().map(|line| {
                let shape = shape_of(rest, line.length.into());
                rest = &rest[line.length.into()..];
                shape
            }));
        }
    }

    fn clear(&mut self) {
        self.lines.clear();
        self.texts.clear();
        self.shapes.clear();
    }
}

struct Shared {
    /// To avoid deadlock, lock this first and `batches` second.
    ranker: Mutex<Option<Ranker>>,
    batches: Mutex<Batches>,
}

#[derive(Default)]
struct Batches {
    waiting: VecDeque<Batch>,
    spare: Vec<Batch>,
    /// A helper has been asked, and has not yet run out of batches.
    has_helper: bool,
}

pub struct Relay {
    batch: Batch,
    batch_bytes: usize,
    sent_bytes: usize,
    shared: Arc<Shared>,
    helper: Option<Helper>,
}

impl Relay {
    pub fn new(options: &Options) -> Self {
        let shared =
            Arc::new(Shared { ranker: Mutex::new(Some(Ranker::new(options))), batches: Mutex::default() });
        Self {
            batch: Batch::default(),
            batch_bytes: FIRST_BATCH_BYTES,
            sent_bytes: 0,
            shared,
            helper: options.helper,
        }
    }

    #[inline]
    pub fn push(&mut self, line: &Line, sort: Sort) {
        let Line { number, text, added_bytes, has_red, is_styled, .. } = *line;
        let (bytes, length) = (line.raw_bytes + 1, text.len() as u16);
        self.batch.lines.push(Scanned {
            number,
            bytes,
            length,
            added_bytes,
            has_red,
            is_styled,
            is_binary: !line.is_plain && is_binary(text),
            sort,
        });
        let end = self.batch.texts.len() + text.len();
        // A copy of a fixed size has no branch to guess wrong.
        match line.buffer.first_chunk::<128>().filter(|_| text.len() <= 128) {
            Some(chunk) => self.batch.texts.extend_from_slice(chunk),
            None => self.batch.texts.extend_from_slice(text),
        }
        self.batch.texts.truncate(end);
        if self.batch.texts.len() + self.batch.lines.len() * LINE_BYTES > self.batch_bytes {
            self.send();
        }
    }

    pub fn finish(mut self, streams: Streams, reported: &Reported, is_one_of_several: bool) -> Ranking {
        self.helper = None;
        self.send();
        lock(&self.shared.ranker).take().expect("it is taken only here").finish(
            streams,
            reported,
            is_one_of_several,
        )
    }

    fn send(&mut self) {
        self.sent_bytes = self.sent_bytes.saturating_add(self.batch_bytes);
        self.batch_bytes = (self.sent_bytes / 8).clamp(FIRST_BATCH_BYTES, MAX_BATCH_BYTES);
        let is_helper_behind = !lock(&self.shared.batches).waiting.is_empty();
        if is_helper_behind {
            self.batch.find_shapes();
        }
        let mut batches = lock(&self.shared.batches);
        let next = batches.spare.pop().unwrap_or_default();
        batches.waiting.push_back(std::mem::replace(&mut self.batch, next));
        let is_full = batches.waiting.len() >= MAX_WAITING;
        let had_helper = std::mem::replace(&mut batches.has_helper, true);
        drop(batches);
        let Some(run) = self.helper else { return while self.shared.rank_one(false) {} };
        if !had_helper {
            let shared = Arc::clone(&self.shared);
            run(Box::new(move || while shared.rank_one(true) {}));
        }
        if is_full {
            self.shared.rank_one(false);
        }
    }
}

impl Shared {
    /// Returns false if no batch was waiting.
    fn rank_one(&self, is_helper: bool) -> bool {
        let mut ranker = lock(&self.ranker);
        let mut batches = lock(&self.batches);
        let Some((mut batch, ranker)) = batches.waiting.pop_front().zip(ranker.as_mut()) else {
            batches.has_helper &= !is_helper;
            return false;
        };
        drop(batches);
        batch.find_shapes();
        ranker.read(&batch);
        batch.clear();
        lock(&self.batches).spare.push(batch);
        true
    }
}

/// A helper that has panicked has lost lines, so the digest fails too.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no helper has panicked")
}
