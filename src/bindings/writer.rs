//! Streams one text to the store: encoded here on the JS thread, written on the pool.

use std::sync::Arc;

use napi::bindgen_prelude::*;
use napi_derive::napi;
use tracing::Span;

use super::chunk::with_text;
use super::failure::{Failure, as_data};
use super::promise::Settler;
use crate::pool::Strand;
use crate::store::cleanup::Quota;
use crate::store::root::Root;
use crate::store::{self, Request, Save, Saved, literal_path, plain_path};
use crate::text::Blocks;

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

#[napi(object, object_from_js = false)]
pub struct SavedFile {
    pub path: String,
    pub bytes: f64,
    pub reading_copy: Option<String>,
}

impl From<Saved> for SavedFile {
    fn from(saved: Saved) -> Self {
        let reading_copy = saved.reading_copy.as_deref().map(plain_path);
        Self { path: plain_path(&saved.path), bytes: saved.bytes as f64, reading_copy }
    }
}

/// A bound on the bytes under one root, shared by the writers that save there.
#[napi]
pub struct SpillQuota(Arc<Quota>);

#[napi]
impl SpillQuota {
    /// With `mayRemove: false` it only refuses, and never makes room.
    #[napi(constructor, catch_unwind)]
    pub fn new(max_total_bytes: f64, may_remove: Option<bool>) -> Self {
        Self(Arc::new(Quota::new(max_total_bytes as u64, may_remove.unwrap_or(true))))
    }
}

/// One save. Nothing appears on disk under a final name until `finish`.
#[napi]
pub struct SpillWriter {
    blocks: Blocks,
    stage: Strand<Stage>,
    span: Span,
}

#[napi]
impl SpillWriter {
    /// Starts opening the file, while the caller encodes. At least `promisedBytes` will be appended.
    #[napi(constructor, catch_unwind)]
    pub fn new(options: WriterOptions, promised_bytes: f64, quota: Option<&SpillQuota>) -> Self {
        // Or the end of a worker could unload this library under the pool's threads.
        retain_current_module_for_unload_safety();
        let path = literal_path(options.path);
        let request = Request {
            root: if options.default_root { Root::Default { temp_dir: path } } else { Root::at(path) },
            session_id: options.session_id,
            suggested_name: options.suggested_name.to_vec(),
            fsync: options.fsync,
            reading_copy: options.reading_copy,
            quota: quota.map(|quota| Arc::clone(&quota.0)),
        };
        let span = tracing::debug_span!("save", root = ?request.root);
        let (stage, opening) = (Strand::new(Stage::default()), span.clone());
        stage.run(move |stage| {
            *stage = Stage(opening.in_scope(|| Save::begin(request, promised_bytes as u64)))
        });
        Self { blocks: Blocks::default(), stage, span }
    }

    /// Returns whether it is time to `flush`. A string must not end inside a surrogate pair, and
    /// `latin1` vouches that none of its code units is above 0xFF.
    #[napi(catch_unwind)]
    pub fn append(
        &mut self,
        #[napi(ts_arg_type = "string | Uint8Array")] chunk: Unknown,
        latin1: bool,
    ) -> Result<bool> {
        with_text(chunk, latin1, |text| self.blocks.push(text))
    }

    /// Writes the whole blocks appended so far. `following` promises at least so many more bytes.
    /// Resolves to false once the save has failed, and `finish` then says why.
    #[napi(catch_unwind, ts_return_type = "Promise<boolean>")]
    pub fn flush<'env>(&mut self, env: &'env Env, following: f64) -> Result<Object<'env>> {
        let block = self.blocks.take_whole();
        let (settler, promise) = Settler::new(env)?;
        let span = self.span.clone();
        self.stage.run(move |stage| {
            *stage = Stage(span.in_scope(|| stage.take_and_write(&block, following as u64)));
            drop(block);
            settler.resolve(stage.0.is_ok());
        });
        Ok(promise)
    }

    /// Writes the rest and gives the file its name.
    #[napi(catch_unwind, ts_return_type = "Promise<SavedFile | Failure>")]
    pub fn finish<'env>(&mut self, env: &'env Env) -> Result<Object<'env>> {
        let block = self.blocks.take_rest();
        let (settler, promise) = Settler::<Either<SavedFile, Failure>>::new(env)?;
        let span = std::mem::replace(&mut self.span, Span::none());
        self.stage.run(move |stage| {
            let span = span.entered();
            let outcome = stage.take_and_write(&block, 0).and_then(Save::finish);
            match &outcome {
                Ok(saved) => tracing::debug!(path = ?saved.path, bytes = saved.bytes, "saved"),
                Err(error) => tracing::warn!(%error, "not saved"),
            }
            drop((block, span));
            settler.resolve(as_data(outcome.map(SavedFile::from)));
        });
        Ok(promise)
    }
}

/// A save in progress, or why there is none. A failed one is dropped at once, which frees its space.
struct Stage(store::Result<Save>);

impl Default for Stage {
    fn default() -> Self {
        Self(Err(store::Error::refused("EBADF", "write", "".as_ref(), "the save has ended")))
    }
}

impl Stage {
    fn take_and_write(&mut self, block: &[u8], following: u64) -> store::Result<Save> {
        let mut save = std::mem::take(self).0?;
        save.write(block, following).map(|()| save)
    }
}
