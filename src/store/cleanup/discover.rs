//! Finds the default roots that processes have left in a temp directory.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::walk::{CheckedDir, ScopedRoot};
use super::warnings::Warnings;
use crate::store::error::During;
use crate::store::layout;

/// Canonical paths of those that are safe to sweep.
pub fn discover_default_roots(temp_dir: &Path, warnings: &Warnings) -> Vec<PathBuf> {
    let mut found = candidates(temp_dir).during("scandir", temp_dir).unwrap_or_else(|error| {
        warnings.add(format!("failed to scan the temp directory: {error}"));
        Vec::new()
    });
    found.sort();
    found.retain(|path| {
        let root = ScopedRoot { path: path.clone(), prune_when_empty: true };
        CheckedDir::root(&root, warnings).is_some_and(|checked| checked.trusted)
    });
    found
}

fn candidates(temp_dir: &Path) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(fs::canonicalize(temp_dir)?)? {
        let entry = entry?;
        if entry.file_name().to_str().is_some_and(layout::is_default_root_name)
            && entry.file_type().is_ok_and(|kind| kind.is_dir())
        {
            found.push(entry.path());
        }
    }
    Ok(found)
}
