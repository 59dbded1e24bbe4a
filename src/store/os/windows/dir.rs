//! A directory handle. While it is open, the directory can be neither renamed nor removed.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, OpenOptions};
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{io, thread};

use windows_sys::Wdk::Storage::FileSystem::{FILE_DIRECTORY_FILE, FILE_NON_DIRECTORY_FILE};
use windows_sys::Win32::Foundation as win;
use windows_sys::Win32::Storage::FileSystem::{
    DELETE, FILE_FLAG_BACKUP_SEMANTICS, FILE_GENERIC_READ, FILE_GENERIC_WRITE, FILE_READ_ATTRIBUTES,
    FILE_TRAVERSE, READ_CONTROL, WRITE_DAC,
};

use super::acl::{self, Descriptor};
use super::errors::error;
use super::nt::{self, Open, SHARE_ALL, SHARE_PINNED};
use crate::store::os::{Access, Entry, EntryType, Identity, Use};

const DIR_ACCESS: u32 = FILE_TRAVERSE | FILE_READ_ATTRIBUTES | READ_CONTROL;

pub struct Dir {
    handle: File,
    path: PathBuf,
}

impl Dir {
    /// Follows links.
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut options = OpenOptions::new();
        options.access_mode(DIR_ACCESS).share_mode(SHARE_PINNED).custom_flags(FILE_FLAG_BACKUP_SEMANTICS);
        Self::checked(patiently(BUSY, || options.open(path))?, path.into())
    }

    /// Fails on a symbolic link or a junction.
    pub fn open_dir(&self, name: &OsStr) -> io::Result<Self> {
        let open = || Open { share: SHARE_PINNED, ..Open::existing(DIR_ACCESS) }.at(&self.handle, name);
        Self::checked(patiently(BUSY, open)?, self.path.join(name))
    }

    fn checked(handle: File, path: PathBuf) -> io::Result<Self> {
        if handle.metadata()?.is_dir() { Ok(Self { handle, path }) } else { Err(error(win::ERROR_DIRECTORY)) }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn identity(&self) -> io::Result<Identity> {
        nt::identity(&self.handle)
    }

    pub fn access(&self) -> io::Result<Access> {
        acl::access(&self.handle)
    }

    pub fn make_private(&self) -> io::Result<()> {
        let reopened = Open::existing(WRITE_DAC | READ_CONTROL).at(&self.handle, "".as_ref())?;
        Descriptor::owner_only(true)?.apply_to(&reopened)
    }

    /// There is no umask, so a directory that cannot be opened is not one that we made.
    pub fn unlock_dir(&self, _name: &OsStr) -> io::Result<bool> {
        Ok(false)
    }

    pub fn create_dir(&self, name: &OsStr) -> io::Result<()> {
        let create = Some(&Descriptor::owner_only(true)?);
        let open = || {
            Open { access: 0, share: SHARE_ALL, options: FILE_DIRECTORY_FILE, create }.at(&self.handle, name)
        };
        patiently(BUSY, open).map(drop)
    }

    /// A private file for reading and writing. Fails if the name is taken, even by a link.
    pub fn create_file(&self, name: &str) -> io::Result<File> {
        let (access, create) =
            (FILE_GENERIC_READ | FILE_GENERIC_WRITE, Some(&Descriptor::owner_only(false)?));
        Open { access, share: SHARE_ALL, options: FILE_NON_DIRECTORY_FILE, create }
            .at(&self.handle, name.as_ref())
    }

    /// `None` unless it is a regular file of ours.
    pub fn open_own_file(&self, name: &OsStr, purpose: Use) -> io::Result<Option<File>> {
        let access = FILE_GENERIC_READ | if purpose == Use::Read { 0 } else { FILE_GENERIC_WRITE };
        let file = Open::existing(access).at(&self.handle, name)?;
        Ok((file.metadata()?.is_file() && acl::access(&file)? != Access::Foreign).then_some(file))
    }

    pub fn create_unnamed_file(&self) -> io::Result<Option<File>> {
        Ok(None)
    }

    pub fn link(&self, _unnamed: &File, _name: &str) -> io::Result<()> {
        Err(error(win::ERROR_NOT_SUPPORTED))
    }

    /// Fails if `to` is taken.
    pub fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        // A scanner that has the file mapped makes this fail as "access denied".
        let held = [BUSY, &[win::ERROR_ACCESS_DENIED]].concat();
        patiently(&held, || {
            nt::rename(&self.open_to_delete(from.as_ref(), FILE_NON_DIRECTORY_FILE)?, &self.handle, to)
        })
    }

    pub fn remove_file(&self, name: &OsStr) -> io::Result<()> {
        patiently(&[win::ERROR_SHARING_VIOLATION], || {
            nt::delete(&self.open_to_delete(name, FILE_NON_DIRECTORY_FILE)?)
        })
    }

    /// Fails unless it is empty and nobody is using it.
    pub fn remove_dir(&self, name: &OsStr) -> io::Result<()> {
        let dir = Self::checked(self.open_to_delete(name, FILE_DIRECTORY_FILE)?, PathBuf::new())?;
        nt::delete(&dir.handle)
    }

    fn open_to_delete(&self, name: &OsStr, options: u32) -> io::Result<File> {
        Open { options, ..Open::existing(DELETE) }.at(&self.handle, name)
    }

    /// Listed by path, which is safe because each name is then looked up through the handle.
    pub fn names(&self) -> io::Result<impl Iterator<Item = io::Result<OsString>> + use<>> {
        Ok(fs::read_dir(&self.path)?.map(|entry| Ok(entry?.file_name())))
    }

    pub fn entry(&self, name: &OsStr) -> io::Result<Entry> {
        const MS_FROM_1601_TO_1970: f64 = 11_644_473_600_000.0;
        let status = Open::existing(0).at(&self.handle, name)?.metadata()?;
        let kind = match status.file_type() {
            kind if kind.is_symlink() => EntryType::Link,
            kind if kind.is_dir() => EntryType::Dir,
            _ => EntryType::File,
        };
        let (ms, ticks) = (status.last_write_time() / 10_000, status.last_write_time() % 10_000);
        Ok(Entry {
            kind,
            bytes: status.len(),
            modified_ms: ms as f64 - MS_FROM_1601_TO_1970 + ticks as f64 / 1e4,
        })
    }

    /// Its entries are durable once [`super::sync_file`] has followed.
    pub fn sync(&self) -> io::Result<()> {
        Ok(())
    }
}

const BUSY: &[win::WIN32_ERROR] =
    &[win::ERROR_SHARING_VIOLATION, win::ERROR_LOCK_VIOLATION, win::ERROR_DELETE_PENDING];

/// Waits out a virus scanner or an indexer, for about a second at most.
fn patiently<T>(passing: &[win::WIN32_ERROR], mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    for doublings in 0..10 {
        match attempt() {
            Err(error)
                if error.raw_os_error().is_some_and(|code| passing.contains(&code.cast_unsigned())) =>
            {
                thread::sleep(Duration::from_millis(1 << doublings));
            }
            outcome => return outcome,
        }
    }
    attempt()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::os::error_code;

    /// Opens `name` as a scanner does, without letting others rename it.
    fn held(dir: &Dir, name: &str) -> File {
        drop(dir.create_file(name).unwrap());
        OpenOptions::new().read(true).share_mode(SHARE_PINNED).open(dir.path().join(name)).unwrap()
    }

    #[test]
    fn a_rename_waits_for_a_scanner_but_not_for_ever() {
        let temp = tempfile::tempdir().unwrap();
        let dir = Dir::open(temp.path()).unwrap();
        let scanner = held(&dir, "partial");
        let error = dir.rename("partial", "final").unwrap_err();
        assert_eq!(error.raw_os_error().and_then(error_code), Some("EBUSY"));

        thread::spawn(move || {
            thread::sleep(Duration::from_millis(30));
            drop(scanner);
        });
        dir.rename("partial", "final").unwrap();
        assert!(temp.path().join("final").exists());
    }

    #[test]
    fn what_is_created_or_tightened_grants_nothing_to_other_users() {
        let temp = tempfile::tempdir().unwrap();
        let parent = Dir::open(temp.path()).unwrap();
        parent.create_dir("made".as_ref()).unwrap();
        fs::create_dir(temp.path().join("found")).unwrap();
        let [made, found] = ["made", "found"].map(|name| parent.open_dir(name.as_ref()).unwrap());
        let sddl = |handle: &File| Descriptor::of(handle).unwrap().to_sddl().unwrap();
        let inherited = sddl(&found.handle);
        found.make_private().unwrap();
        assert_ne!(sddl(&found.handle), inherited);
        for handle in [&made.handle, &found.handle, &parent.create_file("file").unwrap()] {
            let sddl = sddl(handle);
            assert!(![";WD)", ";BU)", ";AU)", ";BA)"].iter().any(|group| sddl.contains(group)), "{sddl}");
        }
    }

    #[test]
    fn an_open_directory_cannot_be_swapped() {
        let temp = tempfile::tempdir().unwrap();
        let parent = Dir::open(temp.path()).unwrap();
        parent.create_dir("session".as_ref()).unwrap();
        let session = parent.open_dir("session".as_ref()).unwrap();
        assert!(fs::rename(session.path(), temp.path().join("moved")).is_err());
        drop(session);
        parent.remove_dir("session".as_ref()).unwrap();
    }
}
