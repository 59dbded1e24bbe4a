//! The pass, for a text that comes in pieces.

use std::rc::Rc;

use napi::bindgen_prelude::*;
use napi_derive::napi;
use tokio::sync::Mutex;

use super::arguments::{Fields, Signal, given};
use super::chunk::Chunk;
use super::content::Kept;
use super::errors::OrThrow;
use super::options::request_of;
use super::preview::sink_of;
use super::save::{Part, feed, finish};
use super::tasks;
use crate::pass::Pass;
use crate::store;

/// Calls take effect in order, awaited or not. After one fails, so do all that follow, and nothing is left.
/// Between calls it holds no thread and no place in any queue.
#[napi]
pub struct TextStream(Rc<Shared>);

/// What is known only once a stream has ended.
#[napi(object, object_to_js = false)]
pub struct StreamEnding {
    /// As in `PreviewOptions`.
    pub exit_code: Option<i32>,
    /// As in `SaveOptions`.
    pub record: Option<String>,
}

struct Shared {
    pass: Mutex<Option<Pass>>,
    signal: Signal,
}

#[napi]
impl TextStream {
    #[napi(constructor, catch_unwind)]
    pub fn new(
        env: &Env,
        #[napi(ts_arg_type = "{ save?: SaveOptions; preview?: PreviewOptions; signal?: AbortSignal }")]
        options: Unknown,
    ) -> Result<Self> {
        let options = Fields::of(options, "options")?;
        let request = given(options.any("save")?)?.map(|save| request_of(env, &Fields::of(save, "save")?));
        let sink = given(options.any("preview")?)?.map(|preview| sink_of(env, preview));
        let pass = Mutex::new(Some(Pass::new(request.transpose()?, sink.transpose()?)));
        Ok(Self(Rc::new(Shared { pass, signal: Signal::of(env, options.any("signal")?)? })))
    }

    /// Resolves when there is room for more. A chunk may end inside a character.
    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn write<'env>(
        &self,
        env: &'env Env,
        #[napi(ts_arg_type = "string | Uint8Array")] chunk: Unknown,
    ) -> Result<Object<'env>> {
        let stream = Rc::clone(&self.0);
        tasks::promise(env, |thread| {
            let part = Chunk::of(env, chunk, "chunk").and_then(|chunk| Kept::new(env, chunk));
            Ok(async move {
                let mut slot = stream.pass.lock().await;
                let mut pass = take(&thread.env, &mut slot)?;
                // An endless run of empty chunks must not stall the loop either.
                thread.pace(0).await;
                let fed = async { feed(&thread, &mut pass, &[Part::Js(part?)], &stream.signal).await }.await;
                match fed {
                    Ok(()) => *slot = Some(pass),
                    Err(_) => pass.abandon().await,
                }
                fed
            })
        })
    }

    /// Names the file.
    #[napi(catch_unwind, ts_return_type = "Promise<Passed>")]
    pub fn finish<'env>(&self, env: &'env Env, ending: Option<StreamEnding>) -> Result<Object<'env>> {
        let stream = Rc::clone(&self.0);
        tasks::promise(env, |thread| {
            Ok(async move {
                let mut pass = take(&thread.env, &mut *stream.pass.lock().await)?;
                if let Some(StreamEnding { exit_code, record }) = ending {
                    pass.conclude(exit_code, record);
                }
                finish(&thread, pass, Ok(()), &stream.signal).await
            })
        })
    }

    /// Resolves once nothing is left on disk. After `finish` it does nothing.
    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn abandon<'env>(&self, env: &'env Env) -> Result<Object<'env>> {
        let stream = Rc::clone(&self.0);
        tasks::promise(env, |_| {
            Ok(async move {
                if let Some(pass) = stream.pass.lock().await.take() {
                    pass.abandon().await;
                }
                Ok(())
            })
        })
    }
}

fn take(env: &Env, slot: &mut Option<Pass>) -> Result<Pass> {
    slot.take().ok_or_else(store::Error::ended).or_throw(env)
}
