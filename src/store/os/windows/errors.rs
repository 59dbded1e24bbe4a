//! Windows's three ways to fail, as `io::Error`, and Node's names for them.

use std::io;

use windows_sys::Win32::Foundation::{self as win, NTSTATUS};
use windows_sys::core::BOOL;

pub fn check(status: NTSTATUS) -> io::Result<()> {
    match status {
        0.. => Ok(()),
        // The usual translation would make this "access denied".
        win::STATUS_DELETE_PENDING => Err(error(win::ERROR_DELETE_PENDING)),
        // SAFETY: the call takes any number, and touches no memory of ours.
        _ => Err(error(unsafe { win::RtlNtStatusToDosError(status) })),
    }
}

pub fn check_bool(succeeded: BOOL) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

pub fn error(code: win::WIN32_ERROR) -> io::Error {
    io::Error::from_raw_os_error(code.cast_signed())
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
