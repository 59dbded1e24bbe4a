//! Deprecated. These exports are here only because a release had them, and programs may still call them.
//! Arguments that would have a caller vouch for something are taken and ignored.

use std::sync::Arc;

use napi::JsString;
use napi::bindgen_prelude::*;
use napi_derive::napi;

use super::chunk::Chunk;
use super::errors::{Failure, OrThrow};
use super::names::default_root_in;
use super::options::SpillQuota;
use super::preview::rendered;
use super::tasks::{self, JsThread};
use crate::pass::Pass;
use crate::preview::{Ends, Preview};
use crate::retain::Window;
use crate::store::root::Root;
use crate::store::{self, Request, literal_path, plain_path};

/// @deprecated Only `SpillWriter` takes it.
#[napi(object, object_to_js = false)]
pub struct WriterOptions {
    /// An absolute path: the root, or with `defaultRoot` the temp directory to keep it in.
    pub path: String,
    pub default_root: bool,
    pub session_id: String,
    #[napi(ts_type = "string")]
    pub suggested_name: Utf16String,
    pub fsync: bool,
    pub reading_copy: bool,
}

/// @deprecated Only `SpillWriter` gives it.
#[napi(object, object_from_js = false)]
pub struct SavedFile {
    pub path: String,
    pub bytes: f64,
    pub reading_copy: Option<String>,
}

/// One save, paced by the caller.
/// @deprecated Use `saveText` or `TextStream`.
#[napi]
pub struct SpillWriter {
    pass: store::Result<Pass>,
}

#[napi]
impl SpillWriter {
    /// `promisedBytes` is ignored.
    #[napi(
        constructor,
        catch_unwind,
        ts_args_type = "options: WriterOptions, promisedBytes?: number, quota?: SpillQuota | undefined | null"
    )]
    pub fn new(
        env: &Env,
        options: WriterOptions,
        _promised: Option<f64>,
        quota: Option<&SpillQuota>,
    ) -> Result<Self> {
        JsThread::of(env)?;
        let request = Request {
            root: Root::new(literal_path(options.path), options.default_root),
            session_id: options.session_id,
            suggested_name: options.suggested_name.to_vec(),
            fsync: options.fsync,
            reading_copy: options.reading_copy,
            quota: quota.map(|quota| Arc::clone(&quota.quota)),
            record: None,
            may_go_unsaved: false,
            spare_root: None,
        };
        Ok(Self { pass: Ok(Pass::new(Some(request), None)) })
    }

    /// Returns whether it is time to `flush`. `latin1` is ignored. If it throws, the save has failed.
    #[napi(catch_unwind, ts_args_type = "chunk: string | Uint8Array, latin1?: boolean")]
    pub fn append(&mut self, env: &Env, chunk: Unknown) -> Result<bool> {
        let (chunk, mut due) = (Chunk::of(env, chunk, "chunk")?, false);
        let mut pass = self.take().or_throw(env)?;
        chunk.read(|slice, _| due |= pass.push(slice))?;
        self.pass = Ok(pass);
        Ok(due)
    }

    /// Waits for the whole blocks appended so far. `following` is ignored.
    /// Resolves to false once the save has failed, and `finish` then says why.
    #[napi(catch_unwind, ts_args_type = "following?: number", ts_return_type = "Promise<boolean>")]
    pub fn flush<'env>(&mut self, env: &'env Env) -> Result<Object<'env>> {
        let written = self.pass.as_mut().map(Pass::written).map_err(drop);
        tasks::promise(env, |_| Ok(async { Ok(async { written?.await.map_err(drop) }.await.is_ok()) }))
    }

    /// Writes the rest and gives the file its name.
    #[napi(catch_unwind, ts_return_type = "Promise<SavedFile | Failure>")]
    pub fn finish<'env>(&mut self, env: &'env Env) -> Result<Object<'env>> {
        let pass = self.take();
        let saved = async move {
            let outcome = pass?.finish(|| false).await?;
            let saved = outcome.saved.unwrap_or_else(|| Err(store::Error::ended()))?;
            let reading_copy = saved.reading_copy.as_deref().map(plain_path);
            Ok(SavedFile { path: plain_path(&saved.path), bytes: outcome.bytes as f64, reading_copy })
        };
        tasks::promise(env, |_| Ok(async { Ok(as_data(saved.await)) }))
    }

    fn take(&mut self) -> store::Result<Pass> {
        std::mem::replace(&mut self.pass, Err(store::Error::ended()))
    }
}

/// Gathers what a preview of whole lines needs to know of a text.
/// @deprecated Use `surveyText`.
#[napi]
pub struct TextSurvey(Ends);

#[napi]
impl TextSurvey {
    #[napi(constructor, catch_unwind)]
    pub fn new(max_room: f64) -> Self {
        Self(Ends::new(max_room as usize))
    }

    /// `latin1` and `following` are ignored.
    #[napi(catch_unwind, ts_args_type = "chunk: string, latin1?: boolean, following?: number")]
    pub fn push(&mut self, env: &Env, chunk: Unknown) -> Result<()> {
        Chunk::of(env, chunk, "chunk")?.read(|slice, to_come| self.0.push(slice, to_come))
    }

    /// UTF-8 bytes pushed so far.
    #[napi(getter, catch_unwind)]
    pub fn total(&self) -> f64 {
        self.0.bytes() as f64
    }

    /// A preview of at most `room` bytes, and how many bytes of the text it leaves out.
    #[napi(catch_unwind)]
    pub fn preview<'env>(&self, env: &'env Env, room: f64) -> Result<(JsString<'env>, f64)> {
        rendered(env, &self.0, room)
    }
}

/// As `ensureDefaultRoot`, but a failure is returned.
/// @deprecated Use `ensureDefaultRoot`.
#[napi(catch_unwind)]
pub fn default_root(temp_dir: String) -> Either<String, Failure> {
    as_data(default_root_in(temp_dir))
}

fn as_data<T>(result: store::Result<T>) -> Either<T, Failure> {
    result.map_or_else(|error| Either::B(error.into()), Either::A)
}

/// `latin1` is ignored.
/// @deprecated Use `Buffer.byteLength`.
#[napi(catch_unwind, ts_args_type = "chunk: string, latin1?: boolean")]
pub fn utf8_length(env: &Env, chunk: Unknown) -> Result<f64> {
    let mut counter = Window::new(0, 0);
    Chunk::of(env, chunk, "chunk")?.read(|slice, to_come| counter.push(slice, to_come))?;
    Ok(counter.total() as f64)
}
