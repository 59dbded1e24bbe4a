//! A *digest* is a short preview of a large tool output that shows what the command was run to learn. It selects
//! and counts. It never rewords a line, and all that it adds is written `[... like this ...]`.
//!
//! - A **line** is one of the text's, as a terminal would show it. It keeps its number.
//! - Lines of one **kind** have the same words, and differ only in numbers, ids and the punctuation between them.
//! - A **form** is what the text is as a whole: a log, a diff, search hits, JSON and so on. It is told from the start
//!   of the text, and the caller's [`Hints`] tilt it. Each form is one module, which reads the lines that are its own.
//! - The **frame** is what every page shows whatever its form, since a form is only a guess: the end, the failures,
//!   the start, and the banners that part one output from the next.
//! - A **rule** says what one tool's line means. All of them are rows of one table.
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

// Each module imports only those above it.
mod text;

mod page;

mod devices;

mod rank;

mod whole;

mod forms;

mod frame;

mod digested;

mod reading;

mod digest;

pub use digest::Digest;
pub use digested::{Digested, Shown};
pub use page::room::MAX_ROOM;
pub use rank::{Helper, Options, Weights};
pub use text::hints::{Hints, Stderr};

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
