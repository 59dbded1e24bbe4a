//! The one exception to "whole or nothing": a name for a file that is still being written.

use std::fs;
use std::path::PathBuf;

use super::draft::Draft;
use super::error::Result;
use super::layout::{Id, NAME_MAX};

/// The record beside an unfinished spill. Dropping it removes the record, as dropping or publishing the draft
/// removes the spill. So only a kill leaves them.
pub struct Unfinished {
    record: PathBuf,
}

impl Unfinished {
    /// Its id is not that of the finished spill, so that no record ever describes the wrong file.
    pub fn name(draft: &mut Draft, suggested_name: &[u16], record: &str) -> Result<(Self, PathBuf)> {
        let id = Id::random();
        let path = draft.name_for_now(id.spill_name(suggested_name, NAME_MAX))?;
        // Like any spill, it stands without its record.
        let _ = draft.write_beside(&id.record_name(), record.as_bytes());
        Ok((Self { record: path.with_file_name(id.record_name()) }, path))
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.record);
        // This fails unless the session is empty, as a long command with a short output can leave it.
        let _ = self.record.parent().map(fs::remove_dir);
    }
}
