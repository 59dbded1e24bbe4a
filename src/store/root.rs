//! Where spills go: a configured root, or the process's own in the temp directory.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::error::{Error, Result, retry_while_missing};
use super::os::Dir;
use super::{layout, private_dir};
use crate::pool::lock;

/// Every default root that this process has had. The last is in use.
static DEFAULT_ROOTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Under a strict umask a new directory is unusable until its creator has set its mode.
static CREATING: Mutex<()> = Mutex::new(());

const MAX_NAME_ATTEMPTS: usize = 64;

#[derive(Clone, Debug)]
pub enum Root {
    /// May be a link, and keeps whatever mode it has.
    Configured(PathBuf),
    /// Must be a real directory of ours, since anyone can write next to it.
    Default { temp_dir: PathBuf },
}

impl Root {
    pub fn new(path: PathBuf, is_temp_dir: bool) -> Self {
        if is_temp_dir { Self::Default { temp_dir: path } } else { Self::at(path) }
    }

    /// A default root stays as guarded as ever when a caller passes it back by its path.
    pub fn at(path: PathBuf) -> Self {
        match path.parent() {
            Some(parent) if lock(&DEFAULT_ROOTS).contains(&path) => Self::Default { temp_dir: parent.into() },
            _ => Self::Configured(path),
        }
    }

    /// Creates the root if it is missing.
    pub fn ensure(&self) -> Result<PathBuf> {
        let _creating = lock(&CREATING);
        Ok(retry_while_missing(|| self.open_or_create())?.path().into())
    }

    /// Opens a session directory, creating it and the root if they are missing.
    pub(super) fn open_session(&self, name: &str) -> Result<Dir> {
        if let Some(existing) = self.open().and_then(|root| private_dir::open(&root, name.as_ref()).ok()) {
            return Ok(existing);
        }
        let _creating = lock(&CREATING);
        private_dir::open_or_create(&self.open_or_create()?, name.as_ref())
    }

    fn open(&self) -> Option<Dir> {
        match self {
            Self::Configured(path) => Dir::open(path).ok(),
            Self::Default { .. } => {
                let path = active_default()?;
                private_dir::open(&Dir::open(path.parent()?).ok()?, path.file_name()?).ok()
            }
        }
    }

    fn open_or_create(&self) -> Result<Dir> {
        match self {
            Self::Configured(path) => private_dir::open_or_create_all(path),
            Self::Default { temp_dir } => {
                let active = active_default();
                let Some((parent, name)) =
                    active.as_deref().and_then(|path| path.parent().zip(path.file_name()))
                else {
                    return create_default(temp_dir);
                };
                match private_dir::open_or_create(&private_dir::open_or_create_all(parent)?, name) {
                    Err(error) if error.is_refusal() => create_default(temp_dir),
                    outcome => outcome,
                }
            }
        }
    }
}

/// The default root in use, if one has been needed.
pub fn active_default() -> Option<PathBuf> {
    lock(&DEFAULT_ROOTS).last().cloned()
}

fn create_default(temp_dir: &Path) -> Result<Dir> {
    let parent = private_dir::open_or_create_all(temp_dir)?;
    for _ in 0..MAX_NAME_ATTEMPTS {
        match private_dir::create(&parent, OsStr::new(&layout::random_default_root_name())) {
            Ok(Some(root)) => {
                lock(&DEFAULT_ROOTS).push(root.path().into());
                return Ok(root);
            }
            Err(error) if !error.is_missing() => return Err(error),
            // The name was taken, or another process swept the directory away while it was empty.
            Ok(None) | Err(_) => {}
        }
    }
    Err(Error::refused("ENOENT", "mkdtemp", temp_dir, "no directory can be made in the temp directory"))
}
