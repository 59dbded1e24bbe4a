//! Spill files: how they are named, written and removed.

mod draft;
mod error;
pub mod layout;
mod os;
mod private_dir;
pub mod root;
mod save;

pub use error::{Cause, Error, Result};
pub use save::{Request, Save, Saved};
