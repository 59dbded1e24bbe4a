//! The files of one session directory, with each original and its reading copy taken as one.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;

use super::clock::HOUR_MS;
use super::warnings::Warnings;
use crate::store::error::{During, Result};
use crate::store::layout::Role;
use crate::store::os::{Dir, Kind};

#[derive(Clone, Debug, PartialEq)]
pub struct StoredFile {
    pub name: OsString,
    pub bytes: u64,
    pub modified_ms: f64,
}

impl StoredFile {
    /// `None` if it is gone, or is not a regular file.
    fn find(dir: &Dir, name: &OsStr) -> Result<Option<Self>> {
        match dir.entry(name) {
            Ok(entry) if entry.kind == Kind::File => {
                Ok(Some(Self { name: name.into(), bytes: entry.bytes, modified_ms: entry.modified_ms }))
            }
            Err(error) if error.kind() != ErrorKind::NotFound => {
                Err(error).during("lstat", &dir.path().join(name))
            }
            _ => Ok(None),
        }
    }
}

pub struct Spill {
    role: Role,
    file: StoredFile,
    copy: Option<StoredFile>,
}

impl Spill {
    /// The copy comes first, so that a removal that stops halfway leaves the original.
    pub fn files(&self) -> impl Iterator<Item = &StoredFile> {
        self.copy.iter().chain([&self.file])
    }

    pub fn disk_bytes(&self) -> u64 {
        self.files().map(|file| file.bytes).fold(0, u64::saturating_add)
    }

    /// What a killed save has left, unless that save is still in progress.
    pub fn is_leftover(&self) -> bool {
        matches!(self.role, Role::Partial(_))
    }

    /// The time by which it expires and is ordered for removal. `None` for a save in progress.
    pub fn date(&self, now_ms: f64) -> Option<f64> {
        let newest = self.files().map(|file| file.modified_ms).fold(f64::MIN, f64::max);
        match self.role {
            // A stream that stalls for longer still has its file open, and moves to a fresh one.
            Role::Partial(_) => ((now_ms - newest).abs() > HOUR_MS).then_some(f64::MIN),
            _ => Some(newest),
        }
    }

    /// Whether each of its files is as it was when it was listed.
    pub fn is_unchanged(&self, dir: &Dir) -> bool {
        self.files().all(|file| StoredFile::find(dir, &file.name).is_ok_and(|now| now.as_ref() == Some(file)))
    }

    /// Returns the bytes that this call freed, which leaves out what another cleaner got to first.
    pub fn remove(&self, dir: &Dir) -> Result<u64> {
        self.files().try_fold(0u64, |freed, file| match dir.remove_file(&file.name) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(freed),
            outcome => outcome
                .map(|()| freed.saturating_add(file.bytes))
                .during("unlink", &dir.path().join(&file.name)),
        })
    }
}

/// Streams the spills in `dir`, remembering only the ids of reading copies.
pub fn for_each(dir: &Dir, warnings: &Warnings, mut visit: impl FnMut(Spill)) -> Result<()> {
    let mut copies = HashMap::new();
    for_each_name(dir, |_, role| {
        if let Role::ReadingCopy(id) = role {
            copies.insert(id, false);
        }
    })?;

    let mut offer = |name: &OsStr, role, copy_name: Option<String>| {
        let copy = copy_name.map_or(Ok(None), |name| StoredFile::find(dir, name.as_ref()));
        match StoredFile::find(dir, name).and_then(|file| Ok((file, copy?))) {
            Ok((Some(file), copy)) => visit(Spill { role, file, copy }),
            Ok((None, _)) => {}
            Err(error) => warnings.add(format!("failed to stat a spill: {error}")),
        }
    };
    for_each_name(dir, |name, role| match role {
        Role::ReadingCopy(_) => {}
        Role::Spill(id) if copies.get(&id) == Some(&false) => {
            copies.insert(id, true);
            offer(name, role, Some(id.reading_copy_name()));
        }
        _ => offer(name, role, None),
    })?;
    for (id, _) in copies.into_iter().filter(|&(_, paired)| !paired) {
        offer(id.reading_copy_name().as_ref(), Role::ReadingCopy(id), None);
    }
    Ok(())
}

fn for_each_name(dir: &Dir, mut visit: impl FnMut(&OsStr, Role)) -> Result<()> {
    for name in dir.names().during("scandir", dir.path())? {
        let name = name.during("scandir", dir.path())?;
        visit(&name, Role::of(&name.to_string_lossy()));
    }
    Ok(())
}
