//! A running total of what a root holds, in a file whose lock is also the quota's. It is only a cache:
//! whatever it says, or fails to say, the spills themselves can be counted again.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use sha2::{Digest, Sha256};

use crate::pool;
use crate::store::error::{During, Error, Result, retry_while_missing};
use crate::store::layout;
use crate::store::os::{self, Dir, Use};

/// How long work that no save is waiting for may hold a thread while it waits for the lock.
const BRIEFLY: Duration = Duration::from_millis(100);

/// Stands in for the file's lock, within this process, where the filesystem has none.
static WITHOUT_FILE_LOCKS: Mutex<()> = Mutex::new(());

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    pub bytes: u64,
    /// About how many there are, which tells how long counting them would take.
    pub spills: u64,
    /// Changes whenever the files are counted again. It is the [`Moment`] at which a count under the lock
    /// began, and random for any other count, as for all those of earlier releases.
    pub count_id: u64,
    /// All that has come and gone, so that a count that was made meanwhile can allow for it.
    pub added: u64,
    pub removed: u64,
}

/// Nanoseconds on the wall clock, which all processes share.
#[derive(Clone, Copy, PartialEq)]
pub struct Moment(pub u64);

impl Moment {
    pub fn now() -> Self {
        Self(SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_nanos() as u64)
    }
}

const FIELDS: usize = 5;
const CHECKSUM_BYTES: usize = 8;

impl Totals {
    pub fn add(&mut self, bytes: u64) {
        self.bytes = self.bytes.saturating_add(bytes);
        self.added = self.added.wrapping_add(bytes);
    }

    pub fn remove(&mut self, bytes: u64) {
        self.bytes = self.bytes.saturating_sub(bytes);
        self.removed = self.removed.wrapping_add(bytes);
    }

    pub fn were_counted_since(&self, moment: Moment) -> bool {
        (moment.0..=Moment::now().0).contains(&self.count_id)
    }

    fn encode(self) -> Vec<u8> {
        let fields: [_; FIELDS] = [self.bytes, self.spills, self.count_id, self.added, self.removed];
        let body = fields.map(u64::to_le_bytes).concat();
        [&body, &Sha256::digest(&body)[..CHECKSUM_BYTES]].concat()
    }

    fn decode(stored: &[u8]) -> Option<Self> {
        let [bytes, spills, count_id, added, removed] =
            stored.as_chunks().0.first_chunk()?.map(u64::from_le_bytes);
        Some(Self { bytes, spills, count_id, added, removed }).filter(|totals| totals.encode() == stored)
    }
}

/// Lets go of its lock, if it has that, when it is dropped.
pub struct LedgerFile {
    file: File,
    path: PathBuf,
    is_locked: bool,
}

impl LedgerFile {
    pub fn open(root: &Dir) -> Result<Self> {
        let path = path_in(root);
        Ok(Self {
            file: open_or_create(root, &layout::ledger_name()).during("open", &path)?,
            path,
            is_locked: false,
        })
    }

    /// It waits for as long as it takes, which with a stopped process is for ever.
    pub fn wait_for_lock(&mut self) -> io::Result<()> {
        self.file.lock().map(|()| self.is_locked = true)
    }
}

impl Drop for LedgerFile {
    fn drop(&mut self) {
        if self.is_locked {
            // Shows those who wait that the lock changes hands, even if nothing was written.
            let _ = self.file.set_modified(SystemTime::now());
            // Closing would not do, while a child that is being spawned has a copy of the descriptor.
            let _ = self.file.unlock();
        }
    }
}

/// Holds the lock until it is dropped.
pub struct Ledger {
    stored: LedgerFile,
    /// `None` if it is new or damaged.
    pub totals: Option<Totals>,
    stand_in: Option<MutexGuard<'static, ()>>,
}

impl Ledger {
    /// Fails with [`Error::is_busy`] if another keeps the lock for longer than `patience`. The system frees
    /// the lock of a process that is killed, but not of one that is stopped.
    pub fn lock(root: &Dir, patience: Duration) -> Result<Self> {
        let deadline = Instant::now() + patience;
        retry_while_missing(|| {
            let mut stored = LedgerFile::open(root)?;
            let stand_in = match lock_by(&stored.file, deadline).during("flock", &stored.path) {
                Ok(true) => None,
                Ok(false) => return Err(Error::busy(&stored.path)),
                Err(error) if matches!(error.code, "ENOLCK" | "ENOTSUP" | "EOPNOTSUPP" | "ENOSYS") => {
                    Some(pool::lock(&WITHOUT_FILE_LOCKS))
                }
                Err(error) => return Err(error),
            };
            stored.is_locked = stand_in.is_none();
            Self::read(stored, stand_in)
        })
    }

    /// `None` unless the file is still the ledger of `root`, and can be read.
    pub fn of_locked(stored: LedgerFile, root: &Dir) -> Option<Self> {
        (stored.path == path_in(root)).then(|| Self::read(stored, None).ok())?
    }

    fn read(stored: LedgerFile, stand_in: Option<MutexGuard<'static, ()>>) -> Result<Self> {
        let LedgerFile { file, path, .. } = &stored;
        if !os::has_name(file).during("fstat", path)? {
            return Err(Error::refused("ENOENT", "flock", path, "it was removed"));
        }
        let mut bytes = Vec::with_capacity(64);
        file.take(FIELDS as u64 * 8 + CHECKSUM_BYTES as u64).read_to_end(&mut bytes).during("read", path)?;
        Ok(Self { stored, totals: Totals::decode(&bytes), stand_in })
    }

    /// For those who have no quota of their own, and so make no ledger.
    pub fn lock_if_kept(root: &Dir) -> Option<Self> {
        root.entry(layout::ledger_name().as_ref()).ok().and_then(|_| Self::lock(root, BRIEFLY).ok())
    }

    /// It changes whenever a holder lets go, and is read without the lock.
    pub fn last_used(path: &Path) -> Option<SystemTime> {
        fs::symlink_metadata(path).and_then(|status| status.modified()).ok()
    }

    /// Whether other processes are kept out too.
    pub fn has_file_lock(&self) -> bool {
        self.stand_in.is_none()
    }

    pub fn write(&mut self, totals: Totals) -> Result<()> {
        self.totals = Some(totals);
        os::write_all_at(&self.stored.file, &totals.encode(), 0).during("write", &self.stored.path)
    }
}

fn path_in(root: &Dir) -> PathBuf {
    root.path().join(layout::ledger_name())
}

fn open_or_create(root: &Dir, name: &str) -> io::Result<File> {
    let open = || root.open_own_file(name.as_ref(), Use::ReadAndWrite);
    match open() {
        Ok(Some(file)) => return Ok(file),
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        Err(error) if error.kind() != ErrorKind::PermissionDenied => return Err(error),
        Ok(None) | Err(_) => root.remove_file(name.as_ref())?,
    }
    root.create_file(name).or_else(|error| match error.kind() {
        ErrorKind::AlreadyExists => open()?.ok_or(error),
        _ => Err(error),
    })
}

fn lock_by(file: &File, deadline: Instant) -> io::Result<bool> {
    let mut pause = Duration::from_micros(50);
    loop {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) if Instant::now() >= deadline => return Ok(false),
            Err(TryLockError::WouldBlock) => thread::sleep(pause),
            outcome => return Ok(outcome.map(|()| true)?),
        }
        pause = (pause * 2).min(Duration::from_millis(2));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn damage_to_any_byte_is_seen() {
        let totals = Totals { bytes: 1, spills: 2, count_id: 3, added: 4, removed: 5 };
        let stored = totals.encode();
        assert_eq!(Totals::decode(&stored), Some(totals));
        for at in 0..stored.len() {
            let mut damaged = stored.clone();
            damaged[at] ^= 1;
            assert_eq!((Totals::decode(&damaged), Totals::decode(&stored[..at])), (None, None));
        }
    }
}
