//! A directory descriptor and the `*at` calls on it.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::{self as sys, AtFlags, FileType, Mode, OFlags, RenameFlags};
use rustix::io::Errno;

use super::{PRIVATE_DIR, PRIVATE_FILE, others_can_write, our_uid, platform};
use crate::store::os::{Access, Entry, EntryType, Identity, Use};

const DIRECTORY: OFlags = OFlags::DIRECTORY.union(OFlags::CLOEXEC);

pub struct Dir {
    handle: File,
    path: PathBuf,
}

impl Dir {
    /// Follows links.
    pub fn open(path: &Path) -> io::Result<Self> {
        let handle = sys::open(path, DIRECTORY | platform::SEARCH_ONLY, Mode::empty())?;
        Ok(Self { handle: handle.into(), path: path.into() })
    }

    /// Fails on a link.
    pub fn open_dir(&self, name: &OsStr) -> io::Result<Self> {
        let handle = sys::openat(&self.handle, name, DIRECTORY | OFlags::NOFOLLOW, Mode::empty())?;
        Ok(Self { handle: handle.into(), path: self.path.join(name) })
    }

    /// Where it was when it was opened.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn identity(&self) -> io::Result<Identity> {
        self.handle.metadata().map(|status| Identity { device: status.dev(), file: status.ino() })
    }

    pub fn access(&self) -> io::Result<Access> {
        let status = self.handle.metadata()?;
        Ok(match status.mode() & 0o777 {
            _ if status.uid() != our_uid() => Access::Foreign,
            0o700 => Access::Private,
            _ if others_can_write(&status, &self.path) => Access::Shared,
            _ => Access::Loose,
        })
    }

    pub fn make_private(&self) -> io::Result<()> {
        Ok(sys::fchmod(&self.handle, PRIVATE_DIR)?)
    }

    /// Makes a child that cannot be opened private, as a umask of 0777 calls for. False if it is not ours.
    pub fn unlock_dir(&self, name: &OsStr) -> io::Result<bool> {
        if sys::statat(&self.handle, name, AtFlags::SYMLINK_NOFOLLOW)?.st_uid != our_uid() {
            return Ok(false);
        }
        platform::chmod_dir(&self.handle, name, PRIVATE_DIR).map(|()| true)
    }

    pub fn create_dir(&self, name: &OsStr) -> io::Result<()> {
        Ok(sys::mkdirat(&self.handle, name, PRIVATE_DIR)?)
    }

    /// A private file for reading and writing. Fails if the name is taken, even by a link.
    pub fn create_file(&self, name: &str) -> io::Result<File> {
        let flags = OFlags::RDWR | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        let file = sys::openat(&self.handle, name, flags, PRIVATE_FILE)?;
        sys::fchmod(&file, PRIVATE_FILE).inspect_err(|_| drop(self.remove_file(name.as_ref())))?;
        Ok(file.into())
    }

    /// `None` unless it is a regular file of ours that has no other name.
    pub fn open_own_file(&self, name: &OsStr, purpose: Use) -> io::Result<Option<File>> {
        let access = if purpose == Use::Read { OFlags::RDONLY } else { OFlags::RDWR };
        // Opening a pipe must not wait for a writer.
        let flags = access | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
        let file = match sys::openat(&self.handle, name, flags, Mode::empty()) {
            Err(Errno::LOOP) => return Ok(None),
            opened => File::from(opened?),
        };
        let status = file.metadata()?;
        Ok((status.is_file() && status.uid() == our_uid() && status.nlink() <= 1).then_some(file))
    }

    /// A private file that vanishes with its descriptor unless [`Self::link`] names it. `None` where
    /// there is no such thing.
    pub fn create_unnamed_file(&self) -> io::Result<Option<File>> {
        let Some(file) = platform::open_unnamed(&self.handle, PRIVATE_FILE)? else { return Ok(None) };
        sys::fchmod(&file, PRIVATE_FILE)?;
        Ok(Some(file))
    }

    /// Fails if the name is taken.
    pub fn link(&self, unnamed: &File, name: &str) -> io::Result<()> {
        platform::link_unnamed(unnamed, &self.handle, name)
    }

    /// Fails if `to` is taken.
    pub fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        let dir = &self.handle;
        let unsupported = |errno| {
            [Errno::INVAL, Errno::NOSYS, Errno::NOTSUP, Errno::OPNOTSUPP, Errno::PERM].contains(&errno)
        };
        match sys::renameat_with(dir, from, dir, to, RenameFlags::NOREPLACE) {
            Err(errno) if unsupported(errno) => {}
            outcome => return Ok(outcome?),
        }
        match sys::linkat(dir, from, dir, to, AtFlags::empty()) {
            Err(errno) if unsupported(errno) => {}
            // A leftover second name is harmless, and the sweep takes it.
            outcome => return Ok(outcome.map(|()| drop(self.remove_file(from.as_ref())))?),
        }
        // Not atomic, but `from` was created exclusively and has the same id, so no other save wants `to`.
        match sys::statat(dir, to, AtFlags::SYMLINK_NOFOLLOW) {
            Err(Errno::NOENT) => Ok(sys::renameat(dir, from, dir, to)?),
            Ok(_) => Err(Errno::EXIST.into()),
            Err(errno) => Err(errno.into()),
        }
    }

    pub fn remove_file(&self, name: &OsStr) -> io::Result<()> {
        Ok(sys::unlinkat(&self.handle, name, AtFlags::empty())?)
    }

    /// Fails unless it is empty.
    pub fn remove_dir(&self, name: &OsStr) -> io::Result<()> {
        Ok(sys::unlinkat(&self.handle, name, AtFlags::REMOVEDIR)?)
    }

    pub fn names(&self) -> io::Result<impl Iterator<Item = io::Result<OsString>> + use<>> {
        let entries = sys::Dir::new(sys::openat(&self.handle, ".", DIRECTORY, Mode::empty())?)?;
        let names = entries.map(|entry| Ok(OsStr::from_bytes(entry?.file_name().to_bytes()).to_owned()));
        Ok(names.filter(|name| !matches!(name, Ok(name) if name == "." || name == "..")))
    }

    pub fn entry(&self, name: &OsStr) -> io::Result<Entry> {
        let status = sys::statat(&self.handle, name, AtFlags::SYMLINK_NOFOLLOW)?;
        let kind = match FileType::from_raw_mode(status.st_mode) {
            FileType::RegularFile => EntryType::File,
            FileType::Directory => EntryType::Dir,
            FileType::Symlink => EntryType::Link,
            _ => EntryType::Other,
        };
        let modified_ms = status.st_mtime as f64 * 1e3 + status.st_mtime_nsec as f64 / 1e6;
        Ok(Entry { kind, bytes: status.st_size as u64, modified_ms })
    }

    /// Flushes its entries. They are durable once [`super::sync_file`] has followed.
    pub fn sync(&self) -> io::Result<()> {
        platform::sync_dir(&self.handle)
    }
}
