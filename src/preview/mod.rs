//! What stands in the place of a text that is too large to show.

mod digest;
mod ends;
mod fallback;
mod sink;

pub use ends::Ends;
pub use fallback::OrEnds;
pub use sink::{NoPreview, Preview, SharedBlock, Shown, Sink};
