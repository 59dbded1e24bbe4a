//! The head and tail window. Counts cross as doubles, and a budget too large for `usize` saturates.

use napi::bindgen_prelude::*;
use napi_derive::napi;

use super::chunk::with_text;
use crate::retain::{Retained, Survey, Window};

/// The first and last bytes of a stream.
#[napi]
pub struct TextWindow(Window);

#[napi]
impl TextWindow {
    #[napi(constructor, catch_unwind)]
    pub fn new(head_bytes: f64, tail_bytes: f64) -> Self {
        Self(Window::new(head_bytes as usize, tail_bytes as usize))
    }

    /// Returns the UTF-8 bytes pushed so far. `latin1` vouches that no code unit is above 0xFF, and
    /// `following` that at least so many more bytes will be pushed before `finish`.
    #[napi(catch_unwind)]
    pub fn push(
        &mut self,
        #[napi(ts_arg_type = "string | Uint8Array")] chunk: Unknown,
        latin1: bool,
        following: f64,
    ) -> Result<f64> {
        with_text(chunk, latin1, |text| self.0.push(text, following as usize))?;
        Ok(self.0.total() as f64)
    }

    /// The retained text, and how many bytes it leaves out. Pushing can go on.
    #[napi(catch_unwind)]
    pub fn finish(&self) -> (Utf16String, f64) {
        as_pair(self.0.finish())
    }
}

/// Gathers what a preview of whole lines needs to know of a text.
#[napi]
pub struct TextSurvey(Survey);

#[napi]
impl TextSurvey {
    #[napi(constructor, catch_unwind)]
    pub fn new(max_room: f64) -> Self {
        Self(Survey::new(max_room as usize))
    }

    /// As `TextWindow.push`.
    #[napi(catch_unwind)]
    pub fn push(
        &mut self,
        #[napi(ts_arg_type = "string")] chunk: Unknown,
        latin1: bool,
        following: f64,
    ) -> Result<()> {
        with_text(chunk, latin1, |text| self.0.push(text, following as usize))
    }

    /// UTF-8 bytes pushed so far.
    #[napi(getter, catch_unwind)]
    pub fn total(&self) -> f64 {
        self.0.total() as f64
    }

    /// A preview of at most `room` bytes, and how many bytes of the text it leaves out.
    #[napi(catch_unwind)]
    pub fn preview(&self, room: f64) -> (Utf16String, f64) {
        as_pair(self.0.preview(room as usize))
    }
}

/// `latin1` vouches that no code unit is above 0xFF.
#[napi(catch_unwind)]
pub fn utf8_length(#[napi(ts_arg_type = "string")] chunk: Unknown, latin1: bool) -> Result<f64> {
    with_text(chunk, latin1, |text| text.utf8_len() as f64)
}

/// The text crosses as UTF-16, which V8 takes several times faster than UTF-8 that is not ASCII.
fn as_pair(retained: Retained) -> (Utf16String, f64) {
    let mut units = vec![0; retained.bytes.len() + 1];
    let written = encoding_rs::mem::convert_utf8_to_utf16(&retained.bytes, &mut units);
    units.truncate(written);
    (units.into(), retained.omitted_bytes as f64)
}
