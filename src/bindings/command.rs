//! A command whose output goes through the pass without entering JS.

use std::io::{self, IsTerminal};
use std::sync::{Arc, Mutex};

use napi::bindgen_prelude::*;
use napi_derive::napi;

use super::arguments::Fields;
use super::errors::{OrThrow, invalid_value};
use super::options::request_of;
use super::preview::sink_of;
use super::save::Passed;
use super::tasks::{self, on_pool};
use crate::command::{self, Capture, Ending, Held, Pipes, Process, Program};
use crate::pass::Pass;
use crate::pool::lock;
use crate::store::{self, During, plain_path};

// Only a type for index.d.ts.
#[napi(object, object_from_js = false, object_to_js = false)]
pub struct CommandOptions {
    /// A program and its arguments, or a line for the system's shell.
    pub command: Either<Vec<String>, String>,
    /// Output of up to this size is held for `printHeld`.
    pub max_held_bytes: f64,
    /// Output past this size goes only to the preview.
    pub max_saved_bytes: f64,
    pub save: super::options::SaveOptions,
    pub preview: super::preview::PreviewOptions,
}

#[napi(object, object_from_js = false)]
pub struct CommandEnding {
    /// As a shell gives it: 128 plus the number of the signal, if one killed it.
    pub exit_code: i32,
    /// The signal that killed it, if that was sent to our whole process group, as Ctrl-C is.
    pub group_signal: Option<i32>,
    /// Something that it started still holds its streams, and what that prints from now on is dropped.
    pub is_output_open: bool,
}

/// It shares this process's stdin. Call `follow` at once, and after that either `save` or `discard`.
#[napi]
pub struct RunningCommand {
    process: Arc<Process>,
    pipes: Option<Pipes>,
    held: Arc<Mutex<Held>>,
    /// `None` once it is saved or discarded.
    capture: Arc<Mutex<Option<Capture>>>,
}

#[napi]
impl RunningCommand {
    /// Throws if the command cannot be started.
    #[napi(constructor, catch_unwind)]
    pub fn new(env: &Env, #[napi(ts_arg_type = "CommandOptions")] options: Unknown) -> Result<Self> {
        let options = Fields::of(options, "options")?;
        let program = match options
            .required::<Either<Vec<String>, String>>("command", "an array or a string")?
        {
            Either::A(words) => {
                let (name, arguments) =
                    words.split_first().ok_or_else(|| invalid_value(env, "command", "must not be empty"))?;
                Program::Words(name.clone(), arguments.into())
            }
            Either::B(line) => Program::Line(line),
        };
        let held = Held::new(options.budget("maxHeldBytes")? as u64);
        let request = request_of(env, &Fields::of(options.any("save")?, "save")?)?;
        let pass = Pass::new(Some(request), Some(sink_of(env, options.any("preview")?)?));
        let capture = Capture::new(pass, options.budget("maxSavedBytes")? as u64);
        let (Program::Words(name, _) | Program::Line(name)) = &program;
        let (process, pipes) = Process::start(&program).during("spawn", name.as_ref()).or_throw(env)?;
        Ok(Self {
            process: Arc::new(process),
            pipes: Some(pipes),
            held: Arc::new(Mutex::new(held)),
            capture: Arc::new(Mutex::new(Some(capture))),
        })
    }

    /// How much it has printed so far.
    #[napi(getter, catch_unwind)]
    pub fn bytes(&self) -> f64 {
        lock(&self.held).bytes() as f64
    }

    /// Reads its output until it has ended.
    #[napi(catch_unwind, ts_return_type = "Promise<CommandEnding>")]
    pub fn follow<'env>(&mut self, env: &'env Env) -> Result<Object<'env>> {
        let (process, pipes) = (Arc::clone(&self.process), self.pipes.take());
        let (held, capture) = (Arc::clone(&self.held), Arc::clone(&self.capture));
        tasks::try_in_background(env, move || {
            let take = |stream, piece: &[u8]| {
                lock(&held).take(stream, piece);
                lock(&capture).iter_mut().for_each(|capture| capture.take(piece));
            };
            let ending = process.follow(pipes.ok_or_else(store::Error::ended)?, take);
            let Ending { exit_code, group_signal, is_output_open } =
                ending.during("read", "pipe".as_ref())?;
            Ok(CommandEnding { exit_code, group_signal, is_output_open })
        })
    }

    /// Sends it a signal, by number, that this process was sent, unless it was sent that too.
    #[napi(catch_unwind)]
    pub fn pass_on(&self, signal: i32) {
        self.process.pass_on(signal);
    }

    /// Resolves to a spill that holds the output so far and keeps up with it, until `save` or `discard`.
    #[napi(catch_unwind, ts_return_type = "Promise<string>")]
    pub fn name_unfinished<'env>(
        &self,
        env: &'env Env,
        name: Utf16String,
        record: String,
    ) -> Result<Object<'env>> {
        let (capture, name) = (Arc::clone(&self.capture), name.to_vec());
        tasks::try_in_background(env, move || {
            let path =
                lock(&capture).as_mut().ok_or_else(store::Error::ended)?.name_unfinished(name, record)?;
            Ok(plain_path(&path))
        })
    }

    /// Prints the output, if it is held, each stream to this process's own.
    #[napi(catch_unwind)]
    pub fn print_held(&self, env: &Env) -> Result<()> {
        lock(&self.held).print().during("write", "stdout".as_ref()).or_throw(env)
    }

    /// Prints a line on stderr. Node's own stream would make a pipe non-blocking for all who share it.
    #[napi(catch_unwind)]
    pub fn print_note(&self, note: String) {
        lock(&self.held).print_note(&note);
    }

    /// Names the file.
    #[napi(catch_unwind, ts_return_type = "Promise<Passed>")]
    pub fn save<'env>(&self, env: &'env Env, exit_code: i32, record: String) -> Result<Object<'env>> {
        let capture = lock(&self.capture).take();
        tasks::promise(env, |thread| {
            let saving = on_pool(move || capture.ok_or_else(store::Error::ended)?.save(exit_code, record));
            Ok(async move { Ok(Passed::of(&thread.env, saving.await?.or_throw(&thread.env)?)) })
        })
    }

    /// Resolves once nothing is left on disk.
    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn discard<'env>(&self, env: &'env Env) -> Result<Object<'env>> {
        let capture = lock(&self.capture).take();
        tasks::in_background(env, move || capture.into_iter().for_each(Capture::discard))
    }
}

/// Whether this process's stdout is neither a terminal nor the same file as its stderr.
#[napi(catch_unwind)]
pub fn is_stdout_redirected() -> bool {
    !io::stdout().is_terminal() && !command::streams_are_one()
}
