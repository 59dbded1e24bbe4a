//! Copies a piece of a JS string into a warm buffer, without V8's slow UTF-8 encoder.

use std::cell::RefCell;
use std::ptr;
use std::thread::LocalKey;

use napi::bindgen_prelude::*;
use napi::sys;

use crate::text::Text;

/// More than any slice that the plugin sends. A larger buffer is not kept.
const MAX_KEPT_UNITS: usize = 256 << 10;

thread_local! {
    static LATIN1: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static UTF16: RefCell<Vec<u16>> = const { RefCell::new(Vec::new()) };
}

/// Lends a string or a Uint8Array to `read`. `latin1` vouches that no code unit is above 0xFF.
pub fn with_text<R>(chunk: Unknown, latin1: bool, read: impl FnOnce(Text) -> R) -> Result<R> {
    if chunk.get_type()? != ValueType::String {
        // SAFETY: `cast` checks the type. No JS runs while `read` has the bytes, so none can detach them.
        let bytes: &[u8] = unsafe { chunk.cast() }?;
        Ok(read(Text::Bytes(bytes)))
    } else if latin1 {
        copy_out(chunk, &LATIN1, sys::napi_get_value_string_latin1, |units| read(Text::Latin1(units)))
    } else {
        copy_out(chunk, &UTF16, sys::napi_get_value_string_utf16, |units| read(Text::Utf16(units)))
    }
}

type GetString<Raw> =
    unsafe fn(sys::napi_env, sys::napi_value, *mut Raw, usize, *mut usize) -> sys::napi_status;

fn copy_out<Unit: Copy + Default, Raw, R>(
    string: Unknown,
    scratch: &'static LocalKey<RefCell<Vec<Unit>>>,
    get: GetString<Raw>,
    read: impl FnOnce(&[Unit]) -> R,
) -> Result<R> {
    const { assert!(size_of::<Unit>() == size_of::<Raw>()) };
    let (env, value) = (string.value().env, string.raw());
    let mut len = 0;
    // SAFETY: the handles are live for this call. With no buffer, only `len` is written.
    check_status!(unsafe { get(env, value, ptr::null_mut(), 0, &mut len) })?;
    scratch.with_borrow_mut(|buffer| {
        // Node-API always adds a terminator.
        if buffer.len() <= len {
            buffer.resize(len + 1, Unit::default());
        }
        // SAFETY: the handles are live, and the buffer holds the `len + 1` units that may be written.
        check_status!(unsafe { get(env, value, buffer.as_mut_ptr().cast(), len + 1, &mut len) })?;
        let result = read(&buffer[..len]);
        if len > MAX_KEPT_UNITS {
            *buffer = Vec::new();
        }
        Ok(result)
    })
}
