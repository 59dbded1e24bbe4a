//! Reads a string or a Uint8Array. A string is copied out in slices, as V8 stores it, since V8's own UTF-8
//! encoder is slow and fills a fresh full-size buffer. Nothing here takes a caller's word about a value.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Range;
use std::sync::atomic::{AtomicU8, Ordering};
use std::thread::LocalKey;
use std::{ptr, slice};

use napi::bindgen_prelude::*;
use napi::{JsString, sys};

use super::errors::invalid_type;
use super::js;
use super::tasks::JsThread;
use crate::text::Text;

/// Small enough that a slice and its UTF-8 stay in the core's own cache.
pub const SLICE_UNITS: usize = 32 << 10;

/// For a shorter string, asking how it is stored costs more than copying it as UTF-16.
const MIN_UNITS_TO_ASK: usize = 2 << 10;

thread_local! {
    static LATIN1: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static UTF16: RefCell<Vec<u16>> = const { RefCell::new(Vec::new()) };
}

pub enum Chunk<'env> {
    String(JsString<'env>, Layout),
    /// They may be lent by JS, so none may run while they are held.
    Bytes(Cow<'env, [u8]>),
}

impl<'env> Chunk<'env> {
    pub fn of(env: &Env, value: Unknown<'env>, field: &str) -> Result<Self> {
        if value.get_type()? == ValueType::String {
            let string = JsString::from_unknown(value)?;
            return Ok(Self::String(string, Layout::of(env, string)?));
        }
        bytes_of(value)?
            .map(Self::Bytes)
            .ok_or_else(|| invalid_type(field, "a string or a Uint8Array", value))
    }

    /// Hands `take` each slice at once, with the number of code units after it.
    pub fn read(&self, mut take: impl FnMut(Text, usize)) -> Result<()> {
        match self {
            Self::String(string, layout) => slices(layout.units).try_for_each(|range| {
                layout.read(*string, range.clone(), |text| take(text, layout.units - range.end))
            }),
            Self::Bytes(bytes) => {
                slices(bytes.len())
                    .for_each(|range| take(Text::Bytes(&bytes[range.clone()]), bytes.len() - range.end));
                Ok(())
            }
        }
    }
}

pub fn slices(units: usize) -> impl Iterator<Item = Range<usize>> {
    (0..units).step_by(SLICE_UNITS).map(move |start| start..units.min(start + SLICE_UNITS))
}

/// How V8 stores a string.
#[derive(Clone, Copy)]
pub struct Layout {
    pub units: usize,
    one_byte: bool,
}

impl Layout {
    fn of(env: &Env, string: JsString) -> Result<Self> {
        let units = string.utf16_len()?;
        Ok(Self { units, one_byte: units >= MIN_UNITS_TO_ASK && is_one_byte(env, string)? })
    }

    pub fn read<R>(self, string: JsString, range: Range<usize>, take: impl FnOnce(Text) -> R) -> Result<R> {
        // Node-API can only copy from the start of a string. A slice shares its parent's memory.
        let slice = match range.len() == self.units {
            true => string,
            false => js::call(
                &string.coerce_to_object()?,
                "slice",
                FnArgs::from((range.start as u32, range.end as u32)),
            )?,
        };
        if self.one_byte {
            copy_out(slice, &LATIN1, sys::napi_get_value_string_latin1, |units| take(Text::Latin1(units)))
        } else {
            copy_out(slice, &UTF16, sys::napi_get_value_string_utf16, |units| take(Text::Utf16(units)))
        }
    }
}

fn is_one_byte(env: &Env, string: JsString) -> Result<bool> {
    let thread = JsThread::of(env)?;
    let ask = thread.v8_module()?.get::<Function<JsString, bool>>("isStringOneByteRepresentation")?;
    ask.map_or(Ok(false), |ask| ask.call(string))
}

type GetString<Raw> =
    unsafe fn(sys::napi_env, sys::napi_value, *mut Raw, usize, *mut usize) -> sys::napi_status;

fn copy_out<Unit: Copy + Default, Raw, R>(
    slice: JsString,
    scratch: &'static LocalKey<RefCell<Vec<Unit>>>,
    get: GetString<Raw>,
    take: impl FnOnce(&[Unit]) -> R,
) -> Result<R> {
    const { assert!(size_of::<Unit>() == size_of::<Raw>()) };
    scratch.with_borrow_mut(|buffer| {
        // Node-API always adds a terminator.
        buffer.resize(SLICE_UNITS + 1, Unit::default());
        let mut len = 0;
        // SAFETY: the handles are live, and the buffer holds as many units as Node-API is told it does.
        check_status!(unsafe {
            get(slice.value().env, slice.raw(), buffer.as_mut_ptr().cast(), buffer.len(), &mut len)
        })?;
        Ok(take(&buffer[..len]))
    })
}

/// `None` unless it is a Uint8Array.
fn bytes_of(value: Unknown<'_>) -> Result<Option<Cow<'_, [u8]>>> {
    if !value.is_typedarray()? {
        return Ok(None);
    }
    let env = value.value().env;
    let (mut kind, mut len, mut data, mut buffer, mut unshared) =
        (0, 0, ptr::null_mut(), ptr::null_mut(), false);
    // SAFETY: the handles are live, and each pointer is to a local or is allowed to be null.
    unsafe {
        let offset = ptr::null_mut();
        check_status!(sys::napi_get_typedarray_info(
            env,
            value.raw(),
            &mut kind,
            &mut len,
            &mut data,
            &mut buffer,
            offset
        ))?;
        check_status!(sys::napi_is_arraybuffer(env, buffer, &mut unshared))?;
    }
    Ok((kind == sys::TypedarrayType::uint8_array).then(|| {
        if len == 0 {
            Cow::default()
        } else if unshared {
            // SAFETY: `data` has `len` bytes, which only JS on this thread could change or detach.
            Cow::Borrowed(unsafe { slice::from_raw_parts(data.cast::<u8>(), len) })
        } else {
            // SAFETY: `data` has `len` bytes, and shared memory never shrinks or moves. Another thread
            // may be writing to it, which atomics allow.
            let shared = unsafe { slice::from_raw_parts(data.cast::<AtomicU8>(), len) };
            shared.iter().map(|byte| byte.load(Ordering::Relaxed)).collect()
        }
    }))
}
