//! What clean-up could not do. It goes on regardless.

use std::cell::{Cell, RefCell};

use crate::store::error::Result;

const MAX_WARNINGS: usize = 100;

/// Bounded, since one bad disk can fail every file.
#[derive(Default)]
pub struct Warnings {
    first: RefCell<Vec<String>>,
    more: Cell<u64>,
}

impl Warnings {
    pub fn add(&self, warning: String) {
        let mut first = self.first.borrow_mut();
        if first.len() < MAX_WARNINGS {
            tracing::warn!(?warning);
            first.push(warning);
        } else {
            self.more.update(|more| more + 1);
        }
    }

    pub fn into_messages(self) -> Vec<String> {
        let mut messages = self.first.into_inner();
        messages.extend((self.more.get() > 0).then(|| format!("and {} more warnings", self.more.get())));
        messages
    }

    /// What has vanished is no cause for a warning: another cleaner got there first.
    pub(super) fn unless_missing<T>(&self, failure: &str, result: Result<T>) -> Option<T> {
        result.map_err(|error| (!error.is_missing()).then(|| self.add(format!("{failure}: {error}")))).ok()
    }
}
