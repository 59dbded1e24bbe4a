//! A failure with what Node's filesystem errors carry.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fmt, io, thread};

use super::os;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug)]
pub struct Error {
    /// Node's name for the failure, such as `ENOSPC`.
    pub code: &'static str,
    pub syscall: &'static str,
    pub path: PathBuf,
    pub cause: Cause,
}

#[derive(Clone, Debug)]
pub enum Cause {
    /// The OS failed the call, in these words.
    System(String),
    /// The store declined to go on, for this reason.
    Refused(String),
}

impl Error {
    pub fn refused(
        code: &'static str,
        syscall: &'static str,
        path: &Path,
        reason: impl Into<String>,
    ) -> Self {
        Self { code, syscall, path: path.into(), cause: Cause::Refused(reason.into()) }
    }

    pub fn ended() -> Self {
        Self::refused("EBADF", "write", "".as_ref(), "the save has ended")
    }

    pub fn busy(path: &Path) -> Self {
        Self::refused("EAGAIN", "flock", path, "another process keeps the quota's lock")
    }

    pub fn is_busy(&self) -> bool {
        self.code == "EAGAIN" && self.is_refusal()
    }

    /// Something was removed, most likely by a cleaner that is running now.
    pub fn is_missing(&self) -> bool {
        matches!(self.code, "ENOENT" | "ESTALE")
    }

    pub fn is_refusal(&self) -> bool {
        matches!(self.cause, Cause::Refused(_))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Cause::System(words) | Cause::Refused(words)) = &self.cause;
        write!(f, "{}: {words}, {} '{}'", self.code, self.syscall, os::plain_path(&self.path))
    }
}

impl std::error::Error for Error {}

pub trait During<T> {
    /// Names the call that failed and its subject.
    fn during(self, syscall: &'static str, path: &Path) -> Result<T>;
}

impl<T> During<T> for io::Result<T> {
    fn during(self, syscall: &'static str, path: &Path) -> Result<T> {
        self.map_err(|error| {
            let code = error.raw_os_error().and_then(os::error_code).unwrap_or(match error.kind() {
                io::ErrorKind::InvalidInput => "EINVAL",
                _ => "UNKNOWN",
            });
            Error { code, syscall, path: path.into(), cause: Cause::System(error.to_string()) }
        })
    }
}

/// Starts over, within reason, each time that a cleaner removes what `attempt` was using. It pauses, since
/// a directory can be neither used nor made again for as long as its remover is descheduled halfway.
pub fn retry_while_missing<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    const MIN_ATTEMPTS: u32 = 8;
    const PATIENCE: Duration = Duration::from_millis(500);
    let (started, mut attempts) = (Instant::now(), 0);
    loop {
        let outcome = attempt();
        attempts += 1;
        let is_hopeless = || attempts >= MIN_ATTEMPTS && started.elapsed() > PATIENCE;
        if !outcome.as_ref().is_err_and(Error::is_missing) || is_hopeless() {
            return outcome;
        }
        thread::sleep(Duration::from_micros(50) * (attempts - 1));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_removal_that_takes_a_while_is_waited_out_and_a_lasting_one_is_not() {
        let missing = || Error::refused("ENOENT", "open", "dir".as_ref(), "it is being removed");
        let over = Instant::now() + Duration::from_millis(50);
        assert!(retry_while_missing(|| if Instant::now() < over { Err(missing()) } else { Ok(()) }).is_ok());
        assert!(retry_while_missing(|| Err::<(), _>(missing())).is_err());
    }
}
