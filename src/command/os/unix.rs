//! Commands, pipes and signals on Linux and macOS.

use std::fs::File;
use std::io::{self, ErrorKind, PipeReader};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{self, Pid, Signal};

use super::{Program, Stream};

pub use std::io::pipe;

pub fn command_for(program: &Program) -> io::Result<Command> {
    let (name, arguments) = match program {
        Program::Words(name, arguments) => (name.as_str(), arguments.as_slice()),
        Program::Line(line) => ("/bin/sh", &["-c".into(), "--".into(), line.clone()][..]),
    };
    let mut command = Command::new(name);
    // Node marks its stdin to be closed on exec, so it cannot simply be inherited.
    command.args(arguments).stdin(io::stdin().as_fd().try_clone_to_owned()?);
    // SAFETY: the closure makes only system calls that are safe after a fork, and allocates nothing.
    unsafe {
        command.pre_exec(|| {
            // Node ignores this and SIGPIPE, and the standard library restores only SIGPIPE.
            libc::signal(libc::SIGXFSZ, libc::SIG_DFL);
            // A SIGKILL that is meant for the command cannot be passed on.
            #[cfg(target_os = "linux")]
            let _ = process::set_parent_process_death_signal(Some(Signal::KILL));
            Ok(())
        });
    }
    Ok(command)
}

pub fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0))
}

pub fn streams_are_one() -> io::Result<bool> {
    let identity = |stream| file_of(stream)?.metadata().map(|status| (status.dev(), status.ino()));
    Ok(identity(Stream::Stdout)? == identity(Stream::Stderr)?)
}

pub fn print(stream: Stream, mut bytes: &[u8]) -> io::Result<()> {
    let file = file_of(stream)?;
    while !bytes.is_empty() {
        match rustix::io::write(&file, bytes) {
            Ok(count) => bytes = &bytes[count..],
            // Whoever shares the stream may have made it non-blocking.
            Err(Errno::AGAIN) => drop(poll(&mut [PollFd::new(&file, PollFlags::OUT)], None)),
            Err(Errno::INTR) => {}
            Err(errno) => return Err(errno.into()),
        }
    }
    Ok(())
}

fn file_of(stream: Stream) -> io::Result<File> {
    match stream {
        Stream::Stdout => io::stdout().as_fd().try_clone_to_owned().map(File::from),
        Stream::Stderr => io::stderr().as_fd().try_clone_to_owned().map(File::from),
    }
}

/// Which of `pipes` can be read without waiting, as one that has closed can.
pub fn wait_until_readable(pipes: &[&PipeReader], patience: Duration) -> io::Result<Vec<bool>> {
    let mut polled: Vec<_> = pipes.iter().map(|&pipe| PollFd::new(pipe, PollFlags::IN)).collect();
    let timeout = Timespec::try_from(patience).map_err(|_| ErrorKind::InvalidInput)?;
    rustix::io::retry_on_intr(|| poll(&mut polled, Some(&timeout)))?;
    Ok(polled.iter().map(|pipe| !pipe.revents().is_empty()).collect())
}

pub fn drain_detached(pipe: PipeReader) -> io::Result<()> {
    cat().stdin(pipe).process_group(0).spawn().map(drop)
}

/// Reads its stdin to the end, and holds neither our streams nor our directory.
fn cat() -> Command {
    let mut cat = Command::new(if std::path::Path::new("/bin/cat").exists() { "/bin/cat" } else { "cat" });
    cat.stdout(Stdio::null()).stderr(Stdio::null()).current_dir("/");
    cat
}

/// Passes on the signals that were sent to us alone. The command is in our process group, so it has already
/// had those that were sent to the group. A signal does not say which way it came, so an idle process of
/// the group is the witness: if the signal killed the witness, it was sent to the group.
pub struct Relay {
    witness: Option<Child>,
    group_signals: Vec<i32>,
}

impl Relay {
    pub fn new() -> Self {
        Self { witness: start_witness(), group_signals: Vec::new() }
    }

    pub fn pass_on(&mut self, signal: i32, command: &Child) {
        let was_sent_to_group = self.ask_witness() == Some(signal);
        self.witness = start_witness();
        let pid = Pid::from_child(command);
        // Some commands, such as `timeout`, move to a group of their own.
        let has_had_it = was_sent_to_group && process::getpgid(Some(pid)) == Ok(process::getpgrp());
        if let Some(signal) = Signal::from_named_raw(signal).filter(|_| !has_had_it) {
            let _ = process::kill_process(pid, signal);
        }
    }

    /// The signal that killed the command, if it was sent to the group.
    pub fn finish(&mut self, status: ExitStatus) -> Option<i32> {
        self.ask_witness();
        status.signal().filter(|signal| self.group_signals.contains(signal))
    }

    /// Waiting closes the witness's stdin, so it ends either way, and a pending signal comes first.
    fn ask_witness(&mut self) -> Option<i32> {
        let signal = self.witness.take()?.wait().ok()?.signal()?;
        self.group_signals.push(signal);
        Some(signal)
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.ask_witness();
    }
}

/// Without a witness, every signal is passed on.
fn start_witness() -> Option<Child> {
    let witness = cat().stdin(Stdio::piped()).spawn().ok()?;
    // SIGQUIT must not make it dump core.
    #[cfg(target_os = "linux")]
    let _ = process::prlimit(
        Some(Pid::from_child(&witness)),
        process::Resource::Core,
        process::Rlimit { current: Some(0), maximum: Some(0) },
    );
    Some(witness)
}
