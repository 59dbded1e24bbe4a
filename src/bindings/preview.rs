//! Asking for a preview, and showing it.

use napi::JsString;
use napi::bindgen_prelude::*;
use napi_derive::napi;

use super::arguments::Fields;
use super::errors::invalid_value;
use super::js;
use crate::preview::{Preview, Shown, Sink, Style};

#[napi(object, object_from_js = false, object_to_js = false)]
pub struct PreviewOptions {
    #[napi(ts_type = "'ends' | 'digest'")]
    pub style: String,
    /// The most room that `render` will be given.
    pub max_bytes: f64,
}

pub(super) fn sink_of(env: &Env, options: Unknown) -> Result<Box<dyn Sink>> {
    let options = Fields::of(options, "preview")?;
    let style = match options.required::<String>("style", "a string")?.as_str() {
        "ends" => Style::Ends,
        "digest" => Style::Digest,
        _ => return Err(invalid_value(env, "preview", "must be 'ends' or 'digest'")),
    };
    Ok(style.sink(options.budget("maxBytes")?))
}

/// What a pass has learnt of a text.
#[napi]
pub struct TextPreview(pub(super) Box<dyn Preview>);

#[napi]
impl TextPreview {
    /// Of the whole text, in UTF-8.
    #[napi(getter, catch_unwind)]
    pub fn bytes(&self) -> f64 {
        self.0.bytes() as f64
    }

    /// Of the whole text.
    #[napi(getter, catch_unwind)]
    pub fn lines(&self) -> f64 {
        self.0.lines() as f64
    }

    /// A preview of at most `room` bytes, and how many bytes of the text it leaves out.
    #[napi(catch_unwind)]
    pub fn render<'env>(&self, env: &'env Env, room: f64) -> Result<(JsString<'env>, f64)> {
        rendered(env, self.0.as_ref(), room)
    }
}

pub(super) fn rendered<'env>(
    env: &'env Env,
    preview: &dyn Preview,
    room: f64,
) -> Result<(JsString<'env>, f64)> {
    let Shown { text, omitted_bytes } = preview.render(room as usize);
    Ok((js::string(env, text.as_bytes())?, omitted_bytes as f64))
}
