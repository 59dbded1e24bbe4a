//! Keeps the two ends of a text that is too large to show.

mod window;

pub use window::{Retained, Window};
