//! The head and tail window. Counts cross as doubles, and a budget too large for `usize` saturates.

use napi::JsString;
use napi::bindgen_prelude::*;
use napi_derive::napi;

use super::arguments::Fields;
use super::chunk::Chunk;
use super::content::{Kept, Reader};
use super::errors::invalid_value;
use super::{js, tasks};
use crate::retain::{Retained, Window};
use crate::text::Text;

/// The first and last bytes of `content`, each cut at a character boundary, without holding up the event loop.
#[napi(
    catch_unwind,
    ts_return_type = "Promise<{ text: string; truncated: boolean; omittedBytes: { kind: 'none' } | { kind: 'exact'; count: number } }>"
)]
pub fn retain_text<'env>(
    env: &'env Env,
    #[napi(ts_arg_type = "string | Uint8Array")] content: Unknown,
    #[napi(
        ts_arg_type = "{ kind: 'head' | 'tail'; maxBytes: number } | { kind: 'headTail'; headBytes: number; tailBytes: number }"
    )]
    strategy: Unknown,
) -> Result<Object<'env>> {
    tasks::promise(env, |thread| {
        let mut window = window_of(env, strategy)?;
        let unread = match Chunk::of(env, content, "content")? {
            // Only their ends are looked at, which is quicker than keeping a copy.
            bytes @ Chunk::Bytes(_) => {
                bytes.read(|slice, to_come| window.push(slice, to_come)).map(|()| None)
            }
            string => Kept::new(env, string).map(Some),
        }?;
        Ok(async move {
            if let Some(part) = unread {
                part.read(&thread, &mut window).await?;
            }
            retained_text(&thread.env, window.finish())
        })
    })
}

impl Reader for Window {
    fn take(&mut self, slice: Text, units_to_come: usize) {
        self.push(slice, units_to_come);
    }
}

fn window_of(env: &Env, strategy: Unknown) -> Result<Window> {
    let strategy = Fields::of(strategy, "strategy")?;
    match String::from_unknown(strategy.any("kind")?).as_deref() {
        Ok("head") => Ok(Window::new(strategy.budget("maxBytes")?, 0)),
        Ok("tail") => Ok(Window::new(0, strategy.budget("maxBytes")?)),
        Ok("headTail") => Ok(Window::new(strategy.budget("headBytes")?, strategy.budget("tailBytes")?)),
        _ => Err(invalid_value(env, "strategy.kind", "must be 'head', 'tail' or 'headTail'")),
    }
}

fn retained_text(env: &Env, Retained { bytes, omitted_bytes }: Retained) -> Result<Object<'static>> {
    let (mut retained, mut omitted) = (Object::new(env)?, Object::new(env)?);
    omitted.set("kind", if omitted_bytes > 0 { "exact" } else { "none" })?;
    if omitted_bytes > 0 {
        omitted.set("count", omitted_bytes as f64)?;
    }
    retained.set("text", js::string(env, &bytes)?)?;
    retained.set("truncated", omitted_bytes > 0)?;
    retained.set("omittedBytes", omitted)?;
    Ok(retained)
}

/// The first and last bytes of a stream.
#[napi]
pub struct TextWindow(Window);

#[napi]
impl TextWindow {
    #[napi(constructor, catch_unwind)]
    pub fn new(head_bytes: f64, tail_bytes: f64) -> Self {
        Self(Window::new(head_bytes as usize, tail_bytes as usize))
    }

    /// Returns the UTF-8 bytes pushed so far. `latin1` and `following` are ignored.
    #[napi(catch_unwind, ts_args_type = "chunk: string | Uint8Array, latin1?: boolean, following?: number")]
    pub fn push(&mut self, env: &Env, chunk: Unknown) -> Result<f64> {
        Chunk::of(env, chunk, "chunk")?.read(|slice, to_come| self.0.push(slice, to_come))?;
        Ok(self.0.total() as f64)
    }

    /// The retained text, and how many bytes it leaves out. Pushing can go on.
    #[napi(catch_unwind)]
    pub fn finish<'env>(&self, env: &'env Env) -> Result<(JsString<'env>, f64)> {
        let Retained { bytes, omitted_bytes } = self.0.finish();
        Ok((js::string(env, &bytes)?, omitted_bytes as f64))
    }
}

/// What a `TextWindow` would give for one chunk, without the cost of making one.
#[napi(catch_unwind)]
pub fn retain_chunk<'env>(
    env: &'env Env,
    #[napi(ts_arg_type = "string | Uint8Array")] chunk: Unknown,
    head_bytes: f64,
    tail_bytes: f64,
) -> Result<(JsString<'env>, f64)> {
    let mut window = TextWindow::new(head_bytes, tail_bytes);
    window.push(env, chunk)?;
    window.finish(env)
}
