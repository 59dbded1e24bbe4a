//! Starts a command, and follows it to its end.

use std::io;
use std::process::{Child, ExitStatus};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::{Pipes, Stream, os, streams_are_one};
use crate::pool::lock;

/// How long to keep reading after the command exits, in case its children still hold the pipes.
const GRACE: Duration = Duration::from_millis(200);
/// The longest wait for output before asking again whether the command has exited.
const MAX_PAUSE: Duration = Duration::from_millis(25);
const MIN_PAUSE: Duration = Duration::from_micros(100);

pub enum Program {
    /// A program and its arguments, which no shell sees.
    Words(String, Vec<String>),
    /// A line for the system's shell.
    Line(String),
}

pub struct Process {
    /// The lock keeps a signal from being sent to a process id that has been given up.
    child: Mutex<Child>,
    relay: Mutex<os::Relay>,
}

pub struct Ending {
    /// As a shell gives it: 128 plus the number of the signal, if one killed it.
    pub exit_code: i32,
    /// The signal that killed it, if that was sent to our whole process group, as Ctrl-C is.
    pub group_signal: Option<i32>,
    /// Something that it started still holds its pipes.
    pub is_output_open: bool,
}

impl Process {
    /// On Linux the command is killed if the calling thread ends first.
    pub fn start(program: &Program) -> io::Result<(Self, Pipes)> {
        let mut pipes = Pipes::default();
        let stdout = pipes.add(Stream::Stdout)?;
        let stderr = if streams_are_one() { stdout.try_clone()? } else { pipes.add(Stream::Stderr)? };
        let relay = Mutex::new(os::Relay::new());
        let child = Mutex::new(os::command_for(program)?.stdout(stdout).stderr(stderr).spawn()?);
        Ok((Self { child, relay }, pipes))
    }

    /// Sends the command a signal that we were sent, unless it was sent that too.
    pub fn pass_on(&self, signal: i32) {
        let mut child = lock(&self.child);
        if let Ok(None) = child.try_wait() {
            lock(&self.relay).pass_on(signal, &child);
        }
    }

    /// Hands `take` all that the command prints. While the pipes are quiet, it is handed empty pieces.
    pub fn follow(&self, mut pipes: Pipes, mut take: impl FnMut(Stream, &[u8])) -> io::Result<Ending> {
        let status = self.read_until_exit(&mut pipes, &mut take)?;
        let deadline = Instant::now() + GRACE;
        // However late it comes, the first read gets all that the command itself left in the pipes.
        while pipes.are_open() {
            pipes.read(deadline.saturating_duration_since(Instant::now()), &mut take)?;
            if Instant::now() >= deadline {
                break;
            }
        }
        let is_output_open = pipes.are_open();
        pipes.hand_over(&mut take);
        let group_signal = lock(&self.relay).finish(status);
        Ok(Ending { exit_code: os::exit_code(status), group_signal, is_output_open })
    }

    fn read_until_exit(
        &self,
        pipes: &mut Pipes,
        take: &mut impl FnMut(Stream, &[u8]),
    ) -> io::Result<ExitStatus> {
        // Pipes that have closed most often mean that the exit is a moment away.
        let mut pause = MIN_PAUSE;
        loop {
            if let Some(status) = lock(&self.child).try_wait()? {
                return Ok(status);
            }
            if pipes.are_open() {
                pipes.read(MAX_PAUSE, take)?;
            } else {
                std::thread::sleep(pause);
                pause = MAX_PAUSE.min(pause * 2);
            }
            take(Stream::Stdout, &[]);
        }
    }
}
