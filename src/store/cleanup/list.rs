//! What is stored, by session.

use std::path::PathBuf;

use super::spill::StoredFile;
use super::walk::Scope;
use super::warnings::Warnings;

#[derive(Default)]
pub struct SessionListing {
    pub path: PathBuf,
    pub file_count: u64,
    pub bytes: u64,
    /// Of the newest file.
    pub modified_ms: Option<f64>,
    /// Filled only when the scope is one session.
    pub files: Vec<StoredFile>,
}

pub fn list(scope: &Scope, warnings: &Warnings) -> Vec<SessionListing> {
    let mut listings = Vec::new();
    scope.for_each_root(warnings, |root, _| {
        scope.for_each_session(&root, warnings, |_, session| {
            let mut listing = SessionListing { path: session.dir.path().into(), ..SessionListing::default() };
            session.for_each_spill(warnings, |spill| {
                for file in spill.files() {
                    listing.file_count += 1;
                    listing.bytes = listing.bytes.saturating_add(file.bytes);
                    listing.modified_ms = Some(file.modified_ms.max(listing.modified_ms.unwrap_or(f64::MIN)));
                    listing.files.extend(scope.session_dir.is_some().then(|| file.clone()));
                }
            });
            listings.push(listing);
        });
    });
    listings
}
