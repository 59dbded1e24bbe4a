//! A second form of a spill, for text that the harness's `read` and `grep` cannot show in full.

mod breaks;
mod detect;
mod wrap;

use std::io;

use super::draft::Draft;
use super::error::{During, Result};
use super::layout::Id;
use crate::text::{BLOCK_BYTES, Block};
use detect::Detector;
use wrap::Wrapper;

/// Watches the blocks of a save, and starts a file of its own at the first sign that one is needed.
pub struct ReadingCopy {
    id: Id,
    detector: Detector,
    writer: Option<Writer>,
}

struct Writer {
    draft: Draft,
    wrapper: Wrapper,
    unwritten: Block,
}

impl ReadingCopy {
    pub fn new(id: Id) -> Self {
        Self { id, detector: Detector::default(), writer: None }
    }

    pub fn is_begun(&self) -> bool {
        self.writer.is_some()
    }

    /// `block` is what was last appended to `original`.
    pub fn write(mut self, block: &[u8], least_to_come: u64, original: &Draft) -> Result<Self> {
        self.detector.feed(block);
        if !self.is_begun() && self.detector.needs_copy() {
            self.writer = Some(Writer::begin(self.id, original, original.bytes() - block.len() as u64)?);
        }
        if let Some(writer) = &mut self.writer {
            writer.write(block, least_to_come).during("write", original.dir_path())?;
        }
        Ok(self)
    }

    /// The whole copy, unless the text needs none.
    pub fn finish(self, original: &Draft) -> Result<Option<Draft>> {
        let Some(mut writer) = self.writer.filter(|_| self.detector.needs_copy()) else { return Ok(None) };
        writer.wrapper.finish(&mut writer.unwritten);
        writer.draft.append(&writer.unwritten, 0).during("write", original.dir_path())?;
        Ok(Some(writer.draft))
    }
}

impl Writer {
    /// Only the `missed_bytes` that went by before the need was seen are read back.
    fn begin(id: Id, original: &Draft, missed_bytes: u64) -> Result<Self> {
        let draft = original.sibling(id.partial_copy_name())?;
        let mut writer = Self { draft, wrapper: Wrapper::default(), unwritten: Block::default() };
        original
            .read_back(missed_bytes, |block| writer.write(block, 0))
            .during("read", original.dir_path())?;
        Ok(writer)
    }

    fn write(&mut self, block: &[u8], least_to_come: u64) -> io::Result<()> {
        self.wrapper.write(block, &mut self.unwritten);
        let whole = self.unwritten.len() / BLOCK_BYTES * BLOCK_BYTES;
        self.draft.append(&self.unwritten[..whole], least_to_come)?;
        self.unwritten.drain(..whole);
        Ok(())
    }
}
