//! Keeps the two ends of a text that is too large to show.

mod preview;
mod window;

pub use preview::Survey;
pub use window::{Retained, Window};
