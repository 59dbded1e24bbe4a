//! One save, from its first block to its locator.

use std::io::Write;
use std::path::PathBuf;

use super::draft::{Destination, Draft};
use super::error::{During, Result};
use super::layout::{self, Id, NAME_MAX, SHORT_NAME_MAX};
use super::os;
use super::root::Root;

/// Below this, preallocating costs more than it saves.
const MIN_PREALLOCATION: u64 = 256 << 10;

pub struct Request {
    pub root: Root,
    pub session_id: String,
    pub suggested_name: Vec<u16>,
    pub fsync: bool,
}

#[derive(Debug)]
pub struct Saved {
    pub path: PathBuf,
    pub bytes: u64,
}

/// Dropping a save before [`Save::finish`] leaves nothing behind.
pub struct Save {
    id: Id,
    suggested_name: Vec<u16>,
    draft: Draft,
    /// Where the file is headed, for errors to name.
    intended_path: PathBuf,
    bytes: u64,
    allocated: u64,
}

impl Save {
    pub fn begin(request: Request) -> Result<Self> {
        let Request { root, session_id, suggested_name, fsync } = request;
        let id = Id::random();
        let destination = Destination { root, session_dir: layout::session_dir_name(&session_id), fsync };
        let draft = Draft::create(&destination, id.partial_name())?;
        let intended_path = draft.dir_path().join(id.spill_name(&suggested_name, NAME_MAX));
        Ok(Self { id, suggested_name, draft, intended_path, bytes: 0, allocated: 0 })
    }

    /// `following` promises at least so many more bytes, for which space may be allocated now.
    pub fn write(&mut self, block: &[u8], following: u64) -> Result<()> {
        let end = self.bytes + block.len() as u64;
        let promised = end.saturating_add(following);
        if end > self.allocated && promised - self.bytes >= MIN_PREALLOCATION {
            os::preallocate(self.draft.file(), self.bytes..promised);
            self.allocated = promised;
        }
        self.draft.file().write_all(block).during("write", &self.intended_path)?;
        self.bytes = end;
        Ok(())
    }

    pub fn finish(mut self) -> Result<Saved> {
        let path = self.publish()?;
        Ok(Saved { path, bytes: self.bytes })
    }

    fn publish(&mut self) -> Result<PathBuf> {
        let mut name_max = NAME_MAX;
        let mut spare_ids = std::iter::repeat_with(Id::random).take(3);
        loop {
            let error = match self.draft.publish(&self.id.spill_name(&self.suggested_name, name_max)) {
                Ok(path) => return Ok(path),
                Err(error) => error,
            };
            match error.code {
                "EEXIST" => self.id = spare_ids.next().ok_or(error)?,
                "ENAMETOOLONG" if name_max > SHORT_NAME_MAX => name_max = SHORT_NAME_MAX,
                _ => return Err(error),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;

    #[test]
    fn a_save_whose_name_is_taken_draws_another() {
        let temp = tempfile::tempdir().unwrap();
        let mut save = Save::begin(crate::testing::request(temp.path(), "s")).unwrap();
        save.write(b"ours", 0).unwrap();
        let taken = save.intended_path.clone();
        fs::write(&taken, "theirs").unwrap();
        assert_eq!(fs::read(save.finish().unwrap().path).unwrap(), b"ours");
        assert_eq!(fs::read(taken).unwrap(), b"theirs");
    }
}
