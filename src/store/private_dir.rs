//! Opens and creates directories that only this user can enter.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::Path;

use super::error::{During, Error, Result};
use super::os::{Access, Dir, EntryType};

/// Opens a real directory of ours inside `parent`, and tightens it if need be. Refuses anything else.
pub fn open(parent: &Dir, name: &OsStr) -> Result<Dir> {
    let dir = parent.open_dir(name).or_else(|error| {
        let path = parent.path().join(name);
        match parent.entry(name).during("open", &path)?.kind {
            EntryType::Link => {
                Err(Error::refused("ELOOP", "open", &path, "the directory is a symbolic link"))
            }
            EntryType::File | EntryType::Other => {
                Err(Error::refused("ENOTDIR", "open", &path, "not a directory"))
            }
            EntryType::Dir if error.kind() != ErrorKind::PermissionDenied => Err(error).during("open", &path),
            EntryType::Dir if parent.unlock_dir(name).during("chmod", &path)? => {
                parent.open_dir(name).during("open", &path)
            }
            EntryType::Dir => Err(foreign(&path)),
        }
    })?;
    match dir.access().during("fstat", dir.path())? {
        Access::Private => {}
        Access::Loose | Access::Shared => dir.make_private().during("chmod", dir.path())?,
        Access::Foreign => return Err(foreign(dir.path())),
    }
    Ok(dir)
}

fn foreign(path: &Path) -> Error {
    Error::refused("EACCES", "open", path, "the directory is owned by another user")
}

/// Creates a private directory inside `parent`. `None` if the name is taken.
pub fn create(parent: &Dir, name: &OsStr) -> Result<Option<Dir>> {
    match parent.create_dir(name) {
        Ok(()) => open(parent, name).map(Some),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(None),
        Err(error) => Err(error).during("mkdir", &parent.path().join(name)),
    }
}

pub fn open_or_create(parent: &Dir, name: &OsStr) -> Result<Dir> {
    create(parent, name)?.map_or_else(|| open(parent, name), Ok)
}

/// Opens `path` as the user has set it up, links and modes included. Missing parts are created private.
pub fn open_or_create_all(path: &Path) -> Result<Dir> {
    let opened = Dir::open(path).during("open", path);
    let (true, Some(parent), Some(name)) =
        (opened.as_ref().is_err_and(Error::is_missing), path.parent(), path.file_name())
    else {
        return opened;
    };
    match std::fs::read_link(path) {
        // The chain ends: had it looped, opening would have said so.
        Ok(missing_target) => drop(open_or_create_all(&parent.join(missing_target))?),
        Err(_) => drop(create(&open_or_create_all(parent)?, name)?),
    }
    Dir::open(path).during("open", path)
}
