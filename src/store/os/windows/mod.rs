//! Windows: owner-only ACLs in place of modes, and the NT calls that open relative to a handle.

mod acl;
mod dir;
mod nt;

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::{Component, Path, PathBuf, Prefix};

use windows_sys::Win32::Foundation as win;

pub use dir::Dir;

/// The `\\?\` form of an absolute path, as Node uses. It lifts the length limit and keeps final dots.
pub fn literal_path(path: String) -> PathBuf {
    let Some(Component::Prefix(prefix)) = Path::new(&path).components().next() else { return path.into() };
    match prefix.kind() {
        Prefix::Disk(_) => format!(r"\\?\{path}").into(),
        Prefix::UNC(..) => format!(r"\\?\UNC{}", &path[1..]).into(),
        _ => path.into(),
    }
}

/// The form that people and other programs expect.
pub fn plain_path(path: &Path) -> String {
    let text = path.to_string_lossy();
    let Some(Component::Prefix(prefix)) = path.components().next() else { return text.into() };
    match prefix.kind() {
        Prefix::VerbatimDisk(_) => text[r"\\?\".len()..].into(),
        Prefix::VerbatimUNC(..) => format!(r"\{}", &text[r"\\?\UNC".len()..]),
        _ => text.into(),
    }
}

/// As libuv maps them, except where noted.
pub fn error_code(raw: i32) -> Option<&'static str> {
    Some(match raw.cast_unsigned() {
        win::ERROR_ACCESS_DENIED | win::ERROR_PRIVILEGE_NOT_HELD => "EPERM",
        win::ERROR_CANT_ACCESS_FILE | win::ERROR_ELEVATION_REQUIRED => "EACCES",
        win::ERROR_SHARING_VIOLATION | win::ERROR_LOCK_VIOLATION => "EBUSY",
        win::ERROR_ALREADY_EXISTS | win::ERROR_FILE_EXISTS => "EEXIST",
        win::ERROR_FILE_NOT_FOUND | win::ERROR_PATH_NOT_FOUND | win::ERROR_BAD_PATHNAME => "ENOENT",
        win::ERROR_INVALID_NAME | win::ERROR_INVALID_DRIVE | win::ERROR_INVALID_REPARSE_DATA => "ENOENT",
        win::ERROR_DISK_FULL | win::ERROR_HANDLE_DISK_FULL | win::ERROR_CANNOT_MAKE => "ENOSPC",
        win::ERROR_FILENAME_EXCED_RANGE | win::ERROR_BUFFER_OVERFLOW => "ENAMETOOLONG",
        win::ERROR_CRC | win::ERROR_DISK_CORRUPT | win::ERROR_GEN_FAILURE | win::ERROR_IO_DEVICE => "EIO",
        win::ERROR_NOT_ENOUGH_MEMORY | win::ERROR_OUTOFMEMORY => "ENOMEM",
        win::ERROR_CANT_RESOLVE_FILENAME => "ELOOP",
        win::ERROR_DIR_NOT_EMPTY => "ENOTEMPTY",
        win::ERROR_INVALID_HANDLE => "EBADF",
        win::ERROR_INVALID_PARAMETER => "EINVAL",
        win::ERROR_NETNAME_DELETED => "ECONNRESET",
        win::ERROR_NOT_SUPPORTED => "ENOTSUP",
        win::ERROR_SEM_TIMEOUT => "ETIMEDOUT",
        win::ERROR_TOO_MANY_OPEN_FILES => "EMFILE",
        win::ERROR_WRITE_PROTECT => "EROFS",
        // libuv says ENOENT, which would make the store try to create the directory.
        win::ERROR_DIRECTORY => "ENOTDIR",
        // libuv has no name for these.
        win::ERROR_DISK_QUOTA_EXCEEDED => "EDQUOT",
        win::ERROR_FILE_TOO_LARGE => "EFBIG",
        win::ERROR_DELETE_PENDING => "ENOENT",
        _ => return None,
    })
}

pub fn preallocate(_file: &File, _range: Range<u64>) {}

/// On NTFS this also commits the journal, and with it the entries that lead to the file.
pub fn sync_file(file: &File) -> io::Result<()> {
    file.sync_all()
}

pub fn sync_ancestors(_dir: &Path) -> io::Result<()> {
    Ok(())
}

/// Closing a handle reports nothing.
pub fn surface_write_errors(_file: &File) -> io::Result<()> {
    Ok(())
}

/// Only owners are checked on Windows, through the open directories.
pub fn replaceable_ancestor(_dir: &Path) -> io::Result<Option<PathBuf>> {
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_go_in_literal_and_come_out_plain() {
        for (plain, literal) in
            [(r"C:\临时\a.", r"\\?\C:\临时\a."), (r"\\host\share\a", r"\\?\UNC\host\share\a")]
        {
            assert_eq!(literal_path(plain.into()).to_str(), Some(literal));
            assert_eq!(literal_path(literal.into()).to_str(), Some(literal));
            assert_eq!(plain_path(literal.as_ref()), plain);
        }
    }
}
