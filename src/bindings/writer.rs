//! Streams one text to the store: encoded here on the JS thread, written on the pool.

use napi::bindgen_prelude::*;
use napi_derive::napi;
use tracing::Span;

use super::chunk::with_text;
use super::failure::{Failure, as_data, path_string};
use super::promise::Settler;
use crate::pool::Strand;
use crate::store::root::Root;
use crate::store::{self, Request, Save};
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
}

#[napi(object, object_from_js = false)]
pub struct SavedFile {
    pub path: String,
    pub bytes: f64,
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
    #[napi(constructor, catch_unwind)]
    pub fn new(options: WriterOptions) -> Self {
        let path = options.path.into();
        let request = Request {
            root: if options.default_root { Root::Default { temp_dir: path } } else { Root::at(path) },
            session_id: options.session_id,
            suggested_name: options.suggested_name.to_vec(),
            fsync: options.fsync,
        };
        let span = tracing::debug_span!("save", root = ?request.root);
        Self { blocks: Blocks::default(), stage: Strand::new(Stage::Requested(request)), span }
    }

    /// Returns whether it is time to `flush`. A string must not end inside a surrogate pair, and
    /// `latin1` vouches that none of its code units is above 0xFF.
    #[napi(catch_unwind)]
    pub fn append(&mut self, #[napi(ts_arg_type = "string | Uint8Array")] chunk: Unknown, latin1: bool) -> Result<bool> {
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
            let written = span.in_scope(|| std::mem::take(stage).write(&block, following as u64));
            drop(block);
            *stage = written.map_or_else(Stage::Failed, |save| Stage::Writing(Box::new(save)));
            settler.resolve(matches!(stage, Stage::Writing(_)));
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
            let outcome = std::mem::take(stage).write(&block, 0).and_then(Save::finish);
            match &outcome {
                Ok(saved) => tracing::debug!(path = ?saved.path, bytes = saved.bytes, "saved"),
                Err(error) => tracing::warn!(%error, "not saved"),
            }
            drop((block, span));
            let saved = outcome.map(|saved| SavedFile { path: path_string(&saved.path), bytes: saved.bytes as f64 });
            settler.resolve(as_data(saved));
        });
        Ok(promise)
    }
}

/// The file is opened with the first block, so a small save is a single job.
#[derive(Default)]
enum Stage {
    Requested(Request),
    Writing(Box<Save>),
    Failed(store::Error),
    #[default]
    Ended,
}

impl Stage {
    fn write(self, block: &[u8], following: u64) -> store::Result<Save> {
        let mut save = match self {
            Self::Requested(request) => Save::begin(request)?,
            Self::Writing(save) => *save,
            Self::Failed(error) => return Err(error),
            Self::Ended => return Err(store::Error::refused("EBADF", "write", "".as_ref(), "the save has ended")),
        };
        save.write(block, following)?;
        Ok(save)
    }
}
