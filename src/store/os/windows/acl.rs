//! Security descriptors. They are built and compared as SDDL text, which leaves no ACL to walk by pointer.

use std::ffi::c_void;
use std::fs::File;
use std::os::windows::io::AsRawHandle;
use std::sync::OnceLock;
use std::{io, ptr, slice};

use windows_sys::Win32::Foundation::{ERROR_SUCCESS, HANDLE, LocalFree};
use windows_sys::Win32::Security::{self as security, Authorization as auth};
use windows_sys::core::{BOOL, PWSTR};

use super::errors::{check_bool, error};
use crate::store::os::Access;

const OWNER_AND_DACL: u32 = security::OWNER_SECURITY_INFORMATION | security::DACL_SECURITY_INFORMATION;

/// An elevated process makes Administrators the owner of what it creates, and they can take anything anyway.
const TRUSTED_OWNERS: [&str; 2] = ["O:BA", "O:SY"];

/// Memory that Windows allocated for us.
struct Local<T>(*mut T);

impl<T> Drop for Local<T> {
    fn drop(&mut self) {
        // SAFETY: the pointer is null, or came from a call that asks for `LocalFree`, and is not used again.
        unsafe { LocalFree(self.0.cast()) };
    }
}

pub struct Descriptor(Local<c_void>);

impl Descriptor {
    /// Owned by this user, with full control for them alone, and nothing inherited from the parent.
    pub fn owner_only(is_dir: bool) -> io::Result<Self> {
        let (user, inheritance) = (current_user()?, if is_dir { "OICI" } else { "" });
        let sddl: Vec<u16> = format!("O:{user}D:P(A;{inheritance};FA;;;{user})\0").encode_utf16().collect();
        let mut made = Local(ptr::null_mut());
        // SAFETY: the text ends in NUL, and `made` takes over what is allocated.
        check_bool(unsafe {
            let revision = auth::SDDL_REVISION_1;
            auth::ConvertStringSecurityDescriptorToSecurityDescriptorW(
                sddl.as_ptr(),
                revision,
                &mut made.0,
                ptr::null_mut(),
            )
        })?;
        Ok(Self(made))
    }

    pub fn of(file: &File) -> io::Result<Self> {
        let mut found = Local(ptr::null_mut());
        let (sid, acl) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: the handle is open, the null outputs are optional, and `found` takes over what is allocated.
        let outcome = unsafe {
            auth::GetSecurityInfo(
                file.as_raw_handle(),
                auth::SE_FILE_OBJECT,
                OWNER_AND_DACL,
                sid,
                sid,
                acl,
                acl,
                &mut found.0,
            )
        };
        if outcome == ERROR_SUCCESS { Ok(Self(found)) } else { Err(error(outcome)) }
    }

    pub fn as_ptr(&self) -> *mut c_void {
        self.0.0
    }

    /// Replaces the DACL of `file`, which must be open for `WRITE_DAC`.
    pub fn apply_to(&self, file: &File) -> io::Result<()> {
        let parts = security::DACL_SECURITY_INFORMATION | security::PROTECTED_DACL_SECURITY_INFORMATION;
        // SAFETY: the handle is open, and the descriptor is valid while `self` lives.
        check_bool(unsafe { security::SetKernelObjectSecurity(file.as_raw_handle(), parts, self.as_ptr()) })
    }

    pub fn to_sddl(&self) -> io::Result<String> {
        let (descriptor, revision) = (self.as_ptr(), auth::SDDL_REVISION_1);
        // SAFETY: the descriptor is valid, and on success this call gives a string as `read_string` requires.
        unsafe {
            read_string(|text| {
                auth::ConvertSecurityDescriptorToStringSecurityDescriptorW(
                    descriptor,
                    revision,
                    OWNER_AND_DACL,
                    text,
                    ptr::null_mut(),
                )
            })
        }
    }
}

pub fn access(dir: &File) -> io::Result<Access> {
    Ok(classify(&Descriptor::of(dir)?.to_sddl()?, &Descriptor::owner_only(true)?.to_sddl()?))
}

fn classify(actual: &str, private: &str) -> Access {
    let ((owner, dacl), (user, private_dacl)) = (owner_and_dacl(actual), owner_and_dacl(private));
    if owner != user && !TRUSTED_OWNERS.contains(&owner) {
        Access::Foreign
    } else if dacl.replacen("PAI(", "P(", 1) == private_dacl {
        // AI only records how the list was last set.
        Access::Private
    } else {
        Access::Loose
    }
}

fn owner_and_dacl(sddl: &str) -> (&str, &str) {
    sddl.split_once("D:").unwrap_or((sddl, ""))
}

fn current_user() -> io::Result<&'static str> {
    /// What the inline function `GetCurrentProcessToken` returns.
    const PROCESS_TOKEN: HANDLE = ptr::without_provenance_mut(-4isize as usize);
    static USER: OnceLock<String> = OnceLock::new();
    if let Some(user) = USER.get() {
        return Ok(user);
    }
    // A `TOKEN_USER`, then room for the SID that it points to.
    let mut buffer = [security::TOKEN_USER::default(); 16];
    let (start, length) = (buffer.as_mut_ptr(), size_of_val(&buffer) as u32);
    // SAFETY: the buffer is aligned and `length` long, and holds the SID while it is converted. On success
    // the conversion gives a string as `read_string` requires.
    let user = unsafe {
        check_bool(security::GetTokenInformation(
            PROCESS_TOKEN,
            security::TokenUser,
            start.cast(),
            length,
            &mut 0,
        ))?;
        read_string(|text| auth::ConvertSidToStringSidW((*start).User.Sid, text))
    }?;
    Ok(USER.get_or_init(|| user))
}

/// # Safety
/// If `get` succeeds, it must have stored a NUL-terminated string that `LocalFree` frees.
unsafe fn read_string(get: impl FnOnce(&mut PWSTR) -> BOOL) -> io::Result<String> {
    let mut text = Local(ptr::null_mut());
    check_bool(get(&mut text.0))?;
    // SAFETY: the caller vouches for the string, and nothing is read past its NUL.
    let units =
        unsafe { slice::from_raw_parts(text.0, (0..).take_while(|&at| *text.0.add(at) != 0).count()) };
    Ok(String::from_utf16_lossy(units))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_protected_list_of_the_owner_alone_is_private() {
        let private = "O:S-1-5-21-7D:P(A;OICI;FA;;;S-1-5-21-7)";
        for (actual, expected) in [
            (private, Access::Private),
            ("O:BAD:PAI(A;OICI;FA;;;S-1-5-21-7)", Access::Private),
            ("O:S-1-5-21-7D:AI(A;OICIID;FA;;;S-1-5-21-7)", Access::Loose),
            ("O:S-1-5-21-7D:P(A;OICI;FA;;;S-1-5-21-7)(A;;FR;;;WD)", Access::Loose),
            ("O:S-1-5-21-8D:P(A;OICI;FA;;;S-1-5-21-7)", Access::Foreign),
            ("O:WDD:NO_ACCESS_CONTROL", Access::Foreign),
        ] {
            assert_eq!(classify(actual, private), expected, "{actual}");
        }
    }

    #[test]
    fn what_we_create_with_names_only_its_owner() {
        let sddl = Descriptor::owner_only(false).unwrap().to_sddl().unwrap();
        let (owner, dacl) = owner_and_dacl(&sddl);
        assert_eq!(dacl, format!("P(A;;FA;;;{})", &owner["O:".len()..]));
    }
}
