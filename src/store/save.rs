//! One save, from its first block to its locator.

use std::io::{self, Seek, Write};
use std::path::PathBuf;
use std::sync::Arc;

use super::cleanup::{Quota, Reservation};
use super::draft::{Destination, Draft};
use super::error::{During, Error, Result};
use super::layout::{self, Id, NAME_MAX, SHORT_NAME_MAX};
use super::os;
use super::reading_copy::{self, Detector};
use super::root::Root;

/// Below this, preallocating costs more than it saves.
const MIN_PREALLOCATION: u64 = 256 << 10;

pub struct Request {
    pub root: Root,
    pub session_id: String,
    pub suggested_name: Vec<u16>,
    pub fsync: bool,
    pub reading_copy: bool,
    pub quota: Option<Arc<Quota>>,
}

#[derive(Debug)]
pub struct Saved {
    pub path: PathBuf,
    pub bytes: u64,
    pub reading_copy: Option<PathBuf>,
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
    detector: Option<Detector>,
    reservation: Option<Reservation>,
}

impl Save {
    /// `promised` is the least that will be written. A quota must have room for it now.
    pub fn begin(request: Request, promised: u64) -> Result<Self> {
        let Request { root, session_id, suggested_name, fsync, reading_copy, quota } = request;
        let (id, session_dir) = (Id::random(), layout::session_dir_name(&session_id));
        let mut reservation = quota.map(|quota| quota.enrol(root.clone(), &session_dir, id));
        if let Some(reservation) = &mut reservation {
            reservation.cover(promised)?;
        }
        let draft = Draft::create(&Destination { root, session_dir, fsync }, id.partial_name())?;
        let intended_path = draft.dir_path().join(id.spill_name(&suggested_name, NAME_MAX));
        let detector = reading_copy.then(Detector::default);
        Ok(Self { id, suggested_name, draft, intended_path, bytes: 0, allocated: 0, detector, reservation })
    }

    /// `following` promises at least so many more bytes, for which space may be allocated now.
    pub fn write(&mut self, block: &[u8], following: u64) -> Result<()> {
        let end = self.bytes + block.len() as u64;
        let promised = end.saturating_add(following);
        if let Some(reservation) = &mut self.reservation {
            reservation.cover(promised)?;
        }
        if end > self.allocated && promised - self.bytes >= MIN_PREALLOCATION {
            os::preallocate(self.draft.file(), self.bytes..promised);
            self.allocated = promised;
        }
        self.draft.file().write_all(block).during("write", &self.intended_path)?;
        self.bytes = end;
        if let Some(detector) = &mut self.detector {
            detector.feed(block);
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Saved> {
        let without_copy = |error: Error| tracing::warn!(%error, "no reading copy");
        // Drafted first, so that little time passes between checking the locator and returning it.
        let needs_copy = self.detector.as_ref().is_some_and(Detector::needs_copy);
        let copy = needs_copy.then(|| self.draft_copy().map_err(without_copy).ok()).flatten();
        let path = self.publish()?;
        let copy = copy.and_then(|(mut draft, bytes)| {
            draft.publish(&self.id.reading_copy_name()).map(|path| (path, bytes)).map_err(without_copy).ok()
        });
        let (reading_copy, copy_bytes) = copy.unzip();
        if let Some(reservation) = self.reservation {
            reservation.commit(self.bytes + copy_bytes.unwrap_or(0));
        }
        Ok(Saved { path, bytes: self.bytes, reading_copy })
    }

    fn draft_copy(&mut self) -> Result<(Draft, u64)> {
        let wrap_into = |sink: &mut dyn Write| {
            let mut original = self.draft.file();
            original
                .rewind()
                .and_then(|()| reading_copy::wrap(original, sink))
                .during("write", self.draft.dir_path())
        };
        if let Some(reservation) = &mut self.reservation {
            reservation.cover(self.bytes + wrap_into(&mut io::sink())?)?;
        }
        let copy = self.draft.sibling(self.id.partial_copy_name())?;
        let bytes = wrap_into(&mut copy.file())?;
        Ok((copy, bytes))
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
        let mut save = Save::begin(crate::testing::request(temp.path(), "s"), 0).unwrap();
        save.write(b"ours", 0).unwrap();
        let taken = save.intended_path.clone();
        fs::write(&taken, "theirs").unwrap();
        assert_eq!(fs::read(save.finish().unwrap().path).unwrap(), b"ours");
        assert_eq!(fs::read(taken).unwrap(), b"theirs");
    }
}
