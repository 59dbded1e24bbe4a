//! A second form of a spill, for text that the harness's `read` and `grep` cannot show in full.

mod breaks;
mod detect;
mod wrap;

pub use detect::Detector;
pub use wrap::wrap;

/// `grep` shows so many bytes of a line, and `read` so many characters. Neither counts the line ending.
const MAX_LINE_BYTES: usize = 2000;
