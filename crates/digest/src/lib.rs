//! A *digest* is a short preview of a large tool output that shows what the command was run to learn. It selects
//! and counts. It never rewords a line, and all that it adds stands on lines of the form `[... like this ...]`.
//!
//! - A **line** is one of the text's, as a terminal would show it. It keeps its number.
//! - Lines of one **kind** have the same words, and differ only in numbers, ids and punctuation.
//! - A **form** is what the text is as a whole: a log, a diff, search hits, JSON and so on. It is told from the start
//!   of the text, and the caller's [`Hints`] tilt it. Each form is one module, which reads the lines that are its own.
//! - The **ranking** gives a **worth** to each line that no form takes, by how much it says about a failure. Its
//!   [`Weights`] were fitted to labelled logs. A log is nothing but ranked lines.
//! - A **page** holds the lines that are shown, a marker for each **gap** between them, and **notes**, such as counts
//!   or an outline. Its **room** is the number of bytes that it may take.
//!
//! ```
//! use dsh_spill_digest::{Digest, Options};
//!
//! let mut digest = Digest::new(Options { max_room: 400, ..Options::default() });
//! for shard in 1..=5000 {
//!     let failed = if shard == 3210 { 3 } else { 0 };
//!     digest.write(format!("shard {shard}: 10 passed, {failed} failed\n").as_bytes());
//! }
//! let shown = digest.finish().render(400).text;
//! assert!(shown.contains("shard 3210: 10 passed, 3 failed\n"));
//! assert!(shown.contains("[... lines ") && shown.len() <= 400);
//! ```
//!
//! Time is linear in the text, and memory does not grow with it. The result does not depend on where the blocks
//! end. The crate uses no files and starts no threads, but a caller can lend it one as a [`Helper`].

#![deny(missing_docs)]

mod devices;
mod digested;
mod forms;
mod hints;
mod page;
mod rank;
mod reading;
mod text;

pub use digested::{Digested, Shown};
pub use hints::{Hints, Stderr};
pub use rank::Weights;
use reading::Reading;
use text::ends::Ends;
use text::sample::SAMPLE_BYTES;

/// Only for `benches/words.rs`.
#[doc(hidden)]
pub mod for_benchmarks {
    pub fn failure_words() -> Vec<&'static [u8]> {
        crate::text::words::all().collect()
    }

    pub fn count_failure_words(line: &[u8]) -> usize {
        crate::text::words::find(line).count()
    }
}

/// No digest is longer, whatever the room.
pub const MAX_ROOM: usize = 1 << 20;

/// What a digest is made for.
#[derive(Clone, Default)]
pub struct Options {
    /// The most room that [`Digested::render`] will be given.
    pub max_room: usize,
    /// `max_room` is only a cap, and the caller will give the room that [`Digested::wanted_room`] asks for.
    pub auto: bool,
    /// What the caller knows of the text.
    pub hints: Hints,
    /// Only the fitter has reason to change them.
    pub weights: Weights,
    /// With one, lines are ranked while the next are read. The digest is the same without.
    pub helper: Option<Helper>,
}

/// Starts a job on another thread. The digest never waits for a job that has not begun.
pub type Helper = fn(Box<dyn FnOnce() + Send>);

/// Reads a text in blocks.
pub struct Digest {
    options: Options,
    /// How many JSON strings it is inside.
    nesting: u8,
    ends: Ends,
    /// `None` until there is enough of the text to tell its form.
    reading: Option<Reading>,
}

impl Digest {
    /// Starts on an empty text.
    pub fn new(options: Options) -> Self {
        Self::nested(options, 0)
    }

    fn nested(mut options: Options, nesting: u8) -> Self {
        options.max_room = options.max_room.min(MAX_ROOM);
        let ends = Ends::new(SAMPLE_BYTES.max(options.max_room + 1), options.max_room + 2);
        Self { options, nesting, ends, reading: None }
    }

    /// A block may end anywhere, and need not be valid UTF-8.
    pub fn write(&mut self, mut block: &[u8]) {
        if self.reading.is_none() {
            let missing = SAMPLE_BYTES - self.ends.head.len();
            let Some((sampled, rest @ [_, ..])) = block.split_at_checked(missing) else {
                return self.ends.push(block);
            };
            self.ends.push(sampled);
            self.reading = Some(Reading::begin(&mut self.ends, false, &self.options, self.nesting));
            block = rest;
        }
        self.ends.push(block);
        self.reading.iter_mut().for_each(|reading| reading.write(block));
    }

    /// Gives [`Hints::exit_code`], for a caller that learns it only once the text has ended.
    pub fn exited(&mut self, code: i32) {
        self.options.hints.exit_code = Some(code);
    }

    /// Ends the text.
    pub fn finish(mut self) -> Digested {
        let reading =
            self.reading.unwrap_or_else(|| Reading::begin(&mut self.ends, true, &self.options, self.nesting));
        reading.finish(self.ends, self.options, self.nesting)
    }
}
