//! Tells other processes that a large root is being counted, so that they need not count it too.

use std::fs::{File, TryLockError};
use std::path::Path;

/// A lock on the root directory itself, which adds nothing to what is stored. Earlier releases ignore it.
pub struct Claim(Option<File>);

impl Claim {
    /// `None` if another has it. Where a directory cannot be locked, as on Windows, everyone has it.
    pub fn on(root: &Path) -> Option<Self> {
        let dir = File::open(root).ok();
        let is_taken = matches!(dir.as_ref().map(File::try_lock), Some(Err(TryLockError::WouldBlock)));
        if is_taken { None } else { Some(Self(dir)) }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        // Closing would not do, while a child that is being spawned has a copy of the descriptor.
        let _ = self.0.as_ref().map(File::unlock);
    }
}
