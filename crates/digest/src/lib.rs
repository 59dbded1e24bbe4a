//! A *digest* is a short preview of a large tool output that shows what the command was run to learn. It selects
//! and counts. It never rewords a line, and all that it adds is written `[... like this ...]`.
//!
//! - A **piece** is a line as a terminal would show it, or a part of a long one. It is what is shown or not.
//! - Lines of one **kind** have the same words, and differ only in numbers, ids and the punctuation between them.
//! - A **rule** says what one tool's line means. All of them are rows of one table.
//! - A **proposer** looks at what has been read and offers **candidates**: pieces with what they need to be readable,
//!   or a note. Each has a **worth**, and a **tier** that says whose share of the room it takes.
//! - A **note** quotes, counts or locates. There is a closed set of them.
//! - A **page** holds the pieces and the notes that were selected, and a marker for each **gap** between them. Its
//!   **room** is the number of bytes that it may take.
//!
//! ```
//! use dsh_spill_digest::{Digest, Options};
//!
//! let mut digest = Digest::new(Options { max_room: 400, ..Options::default() });
//! for shard in 1..=5000 {
//!     let failed = if shard == 3210 { 3 } else { 0 };
//!     digest.write(format!("shard {shard}: 10 passed, {failed} failed\n").as_bytes());
//! }
//! let shown = digest.finish().render(400, None).text;
//! assert!(shown.contains("shard 3210: 10 passed, 3 failed\n"));
//! assert!(shown.contains("[... lines ") && shown.len() <= 400);
//! ```
//!
//! Time is linear in the text, and memory does not grow with it. The result does not depend on where the blocks
//! end. The crate uses no files, and starts no threads.

#![deny(missing_docs)]

// Each module imports only those above it.
mod text;

mod read;

mod page;

mod propose;

mod room;

mod select;

mod options;

mod window;

mod relay;

mod digested;

mod digest;

pub use digest::Digest;
pub use digested::{Digested, Shown};
pub use options::Options;
pub use propose::Weights;
pub use relay::{Helper, SharedBlock};
pub use room::MAX_ROOM;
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
