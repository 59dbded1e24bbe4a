//! Asking for a preview, and showing it.

use std::sync::Arc;

use dsh_spill_digest::{Digest, Hints, MAX_ROOM, Options, Stderr};
use napi::JsString;
use napi::bindgen_prelude::*;
use napi_derive::napi;

use super::arguments::Fields;
use super::errors::invalid_value;
use super::js;
use super::tasks::in_background;
use crate::preview::{Ends, NoPreview, OrEnds, Preview, Shown, Sink};

#[napi(object, object_from_js = false, object_to_js = false)]
pub struct PreviewOptions {
    #[napi(ts_type = "'ends' | 'digest'")]
    pub style: String,
    /// The most room that `render` will be given.
    pub max_bytes: f64,
    /// `maxBytes` is the cap, and the caller will render only the preview's `wantedBytes`.
    pub auto: Option<bool>,
    /// The command that printed the text.
    pub command: Option<String>,
    /// How it ended. Any other than 0 means that it failed.
    pub exit_code: Option<f64>,
    /// The offset in UTF-8 of the line `[stderr]` that the shell added, or Infinity if it added none.
    pub stderr_at: Option<f64>,
    /// What the call was made to learn, in words.
    pub question: Option<String>,
    /// The command reads a saved result, so its text is shown mostly as one unbroken start.
    pub reads_spill: Option<bool>,
    /// The text may lack a part of the output, so each count is given as a lower bound.
    pub may_be_partial: Option<bool>,
    /// Lines are numbered for a reader that takes a CR with no LF after it for the end of a line.
    pub lone_cr_ends_line: Option<bool>,
}

pub(super) fn sink_of(env: &Env, options: Unknown) -> Result<Box<dyn Sink>> {
    let options = Fields::of(options, "preview")?;
    let (style, max_room) = (options.required::<String>("style", "a string")?, options.budget("maxBytes")?);
    match style.as_str() {
        "ends" => Ok(Box::new(Ends::new(max_room))),
        "digest" => {
            let (auto, hints) = (options.flag("auto")?, hints_of(&options)?);
            let digest = Digest::new(Options { max_room, auto, hints, ..Options::default() });
            Ok(Box::new(OrEnds::new(digest, max_room.min(MAX_ROOM))))
        }
        _ => Err(invalid_value(env, "preview", "must be 'ends' or 'digest'")),
    }
}

fn hints_of(options: &Fields) -> Result<Hints> {
    let stderr = match options.optional::<f64>("stderrAt", "a number")? {
        None => Stderr::Unknown,
        Some(offset) if offset.is_finite() => Stderr::At(offset as u64),
        Some(_) => Stderr::Absent,
    };
    let exit_code = options.optional::<f64>("exitCode", "a number")?.map(|code| code as i32);
    Ok(Hints {
        command: options.optional("command", "a string")?,
        exit_code,
        stderr,
        question: options.optional("question", "a string")?,
        reads_spill: options.flag("readsSpill")?,
        may_be_partial: options.flag("mayBePartial")?,
        lone_cr_ends_line: options.flag("loneCrEndsLine")?,
    })
}

/// What a pass has learnt of a text.
#[napi]
pub struct TextPreview(pub(super) Arc<dyn Preview>);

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

    /// A preview of at most `room` bytes, and how many bytes of the text it leaves out. A long digest names
    /// the `path` of the whole near its top.
    #[napi(catch_unwind)]
    pub fn render<'env>(
        &self,
        env: &'env Env,
        room: f64,
        path: Option<String>,
    ) -> Result<(JsString<'env>, f64)> {
        let Shown { text, omitted_bytes } = self.0.render(room as usize, path.as_deref());
        Ok((js::string(env, text.as_bytes())?, omitted_bytes as f64))
    }

    /// The same, on another thread.
    #[napi(catch_unwind, ts_return_type = "Promise<[string, number]>")]
    pub fn render_aside<'env>(
        &self,
        env: &'env Env,
        room: f64,
        path: Option<String>,
    ) -> Result<Object<'env>> {
        let preview = Arc::clone(&self.0);
        in_background(env, move || {
            let Shown { text, omitted_bytes } = preview.render(room as usize, path.as_deref());
            (text, omitted_bytes as f64)
        })
    }

    /// The size that suits this text, notice included, where nobody has set one.
    #[napi(getter, catch_unwind)]
    pub fn wanted_bytes(&self) -> f64 {
        self.0.wanted_bytes() as f64
    }

    /// Why it shows the ends in the place of a digest, if it does.
    #[napi(getter, catch_unwind)]
    pub fn failure(&self) -> Option<String> {
        self.0.failure().map(Into::into)
    }

    /// Frees what it holds, which the collector cannot see and so would leave for long. It then shows nothing.
    #[napi(catch_unwind)]
    pub fn close(&mut self) {
        self.0 = Arc::new(NoPreview { bytes: self.0.bytes() });
    }

    /// The same preview for a person: with why each line is shown.
    #[napi(catch_unwind)]
    pub fn explain(&self, room: f64) -> String {
        self.0.explain(room as usize)
    }
}
