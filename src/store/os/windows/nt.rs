//! The NT calls that the standard library does not offer.

use std::ffi::OsStr;
use std::fs::File;
use std::mem::offset_of;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle};
use std::{io, ptr};

use windows_sys::Wdk::Foundation::OBJECT_ATTRIBUTES;
use windows_sys::Wdk::Storage::FileSystem as nt;
use windows_sys::Win32::Foundation::{self as win, UNICODE_STRING};
use windows_sys::Win32::Storage::FileSystem as fs;
use windows_sys::Win32::System::IO::IO_STATUS_BLOCK;

use super::acl::Descriptor;
use super::errors::{check, check_bool, error};
use crate::store::layout::NAME_MAX;
use crate::store::os::Identity;

pub const SHARE_ALL: u32 = SHARE_PINNED | fs::FILE_SHARE_DELETE;
/// Nobody can rename or remove what is open like this.
pub const SHARE_PINNED: u32 = fs::FILE_SHARE_READ | fs::FILE_SHARE_WRITE;

pub struct Open<'a> {
    pub access: u32,
    pub share: u32,
    pub options: u32,
    /// Create it with this security, and fail if the name is taken.
    pub create: Option<&'a Descriptor>,
}

impl Open<'_> {
    pub fn existing(access: u32) -> Self {
        Self { access, share: SHARE_ALL, options: 0, create: None }
    }

    /// As `openat` with `O_NOFOLLOW`, except that a link is opened as itself. An empty name reopens `dir`.
    pub fn at(self, dir: &File, name: &OsStr) -> io::Result<File> {
        let mut wide = wide_name(name)?;
        let length = size_of_val(&wide[..]) as u16;
        let name = UNICODE_STRING { Length: length, MaximumLength: length, Buffer: wide.as_mut_ptr() };
        let attributes = OBJECT_ATTRIBUTES {
            Length: size_of::<OBJECT_ATTRIBUTES>() as u32,
            RootDirectory: dir.as_raw_handle(),
            ObjectName: &name,
            Attributes: win::OBJ_CASE_INSENSITIVE,
            SecurityDescriptor: self.create.map_or(ptr::null(), |descriptor| descriptor.as_ptr().cast()),
            SecurityQualityOfService: ptr::null(),
        };
        let mut handle = ptr::null_mut();
        // SAFETY: every pointer is to a local that outlives the call, which is synchronous.
        check(unsafe {
            nt::NtCreateFile(
                &mut handle,
                self.access | fs::FILE_READ_ATTRIBUTES | fs::SYNCHRONIZE,
                &attributes,
                &mut IO_STATUS_BLOCK::default(),
                ptr::null(),
                fs::FILE_ATTRIBUTE_NORMAL,
                self.share,
                if self.create.is_some() { nt::FILE_CREATE } else { nt::FILE_OPEN },
                self.options | nt::FILE_OPEN_REPARSE_POINT | nt::FILE_SYNCHRONOUS_IO_NONALERT,
                ptr::null(),
                0,
            )
        })?;
        // SAFETY: the call succeeded, so the handle is open, and nothing else owns it.
        Ok(unsafe { File::from_raw_handle(handle) })
    }
}

/// Fails if `dir`, which holds `file`, has the name already.
pub fn rename(file: &File, dir: &File, name: &str) -> io::Result<()> {
    const UNSUPPORTED: [win::WIN32_ERROR; 2] = [win::ERROR_INVALID_PARAMETER, win::ERROR_NOT_SUPPORTED];
    match rename_in(file, dir.as_raw_handle(), name) {
        // SMB requires `RootDirectory` to be zero. A bare name then stays in the file's own directory.
        Err(error)
            if error.raw_os_error().is_some_and(|code| UNSUPPORTED.contains(&code.cast_unsigned())) =>
        {
            rename_in(file, ptr::null_mut(), name)
        }
        outcome => outcome,
    }
}

fn rename_in(file: &File, dir: win::HANDLE, name: &str) -> io::Result<()> {
    /// `FILE_RENAME_INFORMATION`, with room for the name.
    #[repr(C)]
    struct Rename {
        replace: u32,
        dir: win::HANDLE,
        name_bytes: u32,
        name: [u16; NAME_MAX],
    }
    const { assert!(offset_of!(Rename, name) == offset_of!(nt::FILE_RENAME_INFORMATION, FileName)) };

    let wide = wide_name(name.as_ref())?;
    let name_bytes = size_of_val(&wide[..]) as u32;
    let mut request = Rename { replace: 0, dir, name_bytes, name: [0; NAME_MAX] };
    request.name[..wide.len()].copy_from_slice(&wide);
    // SAFETY: `Rename` has the layout that this class takes, and holds the `name_bytes` that it announces.
    unsafe { set_information(file, nt::FileRenameInformation, &request) }
}

/// The name goes when the last handle is closed.
pub fn delete(file: &File) -> io::Result<()> {
    let request = nt::FILE_DISPOSITION_INFORMATION { DeleteFile: true };
    // SAFETY: this is the structure that this class takes.
    unsafe { set_information(file, nt::FileDispositionInformation, &request) }
}

pub fn identity(file: &File) -> io::Result<Identity> {
    let mut about = fs::BY_HANDLE_FILE_INFORMATION::default();
    // SAFETY: the handle is open, and `about` is the structure that the call fills.
    check_bool(unsafe { fs::GetFileInformationByHandle(file.as_raw_handle(), &mut about) })?;
    let index = u64::from(about.nFileIndexHigh) << 32 | u64::from(about.nFileIndexLow);
    Ok(Identity { device: about.dwVolumeSerialNumber.into(), file: index })
}

/// # Safety
/// `T` must be laid out as `class` requires.
unsafe fn set_information<T>(file: &File, class: nt::FILE_INFORMATION_CLASS, request: &T) -> io::Result<()> {
    let (request, length) = (ptr::from_ref(request).cast(), size_of::<T>() as u32);
    let mut status = IO_STATUS_BLOCK::default();
    // SAFETY: the handle is open and synchronous, and the caller vouches for the request.
    check(unsafe { nt::NtSetInformationFile(file.as_raw_handle(), &mut status, request, length, class) })
}

fn wide_name(name: &OsStr) -> io::Result<Vec<u16>> {
    let wide: Vec<u16> = name.encode_wide().collect();
    if wide.len() > NAME_MAX { Err(error(win::ERROR_FILENAME_EXCED_RANGE)) } else { Ok(wide) }
}
