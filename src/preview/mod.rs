//! What stands in the place of a text that is too large to show.

mod digest;
mod ends;
mod sink;

use digest::Digest;
pub use ends::Ends;
pub use sink::{NoPreview, Preview, Shown, Sink};

/// The kinds of preview.
#[derive(Clone, Copy)]
pub enum Style {
    Ends,
    Digest,
}

impl Style {
    /// A sink that keeps enough for a preview of up to `max_room` bytes.
    pub fn sink(self, max_room: usize) -> Box<dyn Sink> {
        match self {
            Self::Ends => Box::new(Ends::new(max_room)),
            Self::Digest => Box::new(Digest::new(max_room)),
        }
    }
}
