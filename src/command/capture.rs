//! Takes a command's output through the pass, from a thread that may wait.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::pass::{Outcome, Pass};
use crate::pool::block_on;
use crate::store;
use crate::text::{BLOCK_BYTES, Text, without_incomplete_end};

/// How often an unfinished file is brought up to date.
const FLUSH_INTERVAL: Duration = Duration::from_millis(50);

pub struct Capture {
    pass: Pass,
    /// The rest goes only to the preview.
    max_saved_bytes: u64,
    bytes: u64,
    /// When the unfinished file was last brought up to date, if there is one.
    flushed: Option<Instant>,
    is_flushed: bool,
}

impl Capture {
    pub fn new(pass: Pass, max_saved_bytes: u64) -> Self {
        Self { pass, max_saved_bytes, bytes: 0, flushed: None, is_flushed: false }
    }

    /// `piece` ends with a whole character. Waits while the disk or the preview is behind.
    pub fn take(&mut self, piece: &[u8]) {
        let room = self.max_saved_bytes.checked_sub(self.bytes);
        let (saved, unsaved) = match room.filter(|&room| room < piece.len() as u64) {
            Some(room) => piece.split_at(without_incomplete_end(&piece[..room as usize]).len()),
            None => (piece, &[][..]),
        };
        self.push(saved);
        if !unsaved.is_empty() {
            self.pass.stop_saving();
            self.push(unsaved);
        }
        if !self.is_flushed && self.flushed.is_some_and(|at| at.elapsed() > FLUSH_INTERVAL) {
            self.flush();
        }
    }

    /// As [`Pass::name_unfinished`], and keeps that file up to date from now on.
    pub fn name_unfinished(&mut self, name: Vec<u16>, record: String) -> store::Result<PathBuf> {
        self.flush();
        block_on(self.pass.name_unfinished(name, record))
    }

    pub fn save(mut self, exit_code: i32, record: String) -> store::Result<Outcome> {
        self.pass.conclude(Some(exit_code), Some(record));
        block_on(self.pass.finish(|| false))
    }

    /// Returns once nothing is left on disk.
    pub fn discard(self) {
        block_on(self.pass.abandon());
    }

    fn push(&mut self, bytes: &[u8]) {
        for block in bytes.chunks(BLOCK_BYTES) {
            self.bytes += block.len() as u64;
            self.is_flushed = false;
            if self.pass.push(Text::Bytes(block)) {
                // The command must go on whatever becomes of the save, whose failure is told at the end.
                let _ = block_on(self.pass.catch_up());
            }
        }
    }

    fn flush(&mut self) {
        let _ = block_on(self.pass.write_rest());
        (self.flushed, self.is_flushed) = (Some(Instant::now()), true);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::preview::Ends;
    use crate::testing::{request, seeded};
    use proptest::prelude::*;
    use std::fs;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 60, ..seeded() })]

        #[test]
        fn the_file_holds_the_whole_characters_that_fit_and_the_preview_sees_all(
            pieces in prop::collection::vec("[a中😀\n]{0,6}", 0..9),
            saved_bytes in 0..60u64,
        ) {
            let temp = tempfile::tempdir().unwrap();
            let pass = Pass::new(Some(request(temp.path(), "s")), Some(Box::new(Ends::new(99))));
            let mut capture = Capture::new(pass, saved_bytes);
            pieces.iter().for_each(|piece| capture.take(piece.as_bytes()));
            let (outcome, text) = (capture.save(0, "{}".into()).unwrap(), pieces.concat());
            let end = (0..=saved_bytes as usize).rfind(|&end| text.is_char_boundary(end)).unwrap();
            prop_assert_eq!(fs::read_to_string(outcome.saved.unwrap().unwrap().path).unwrap(), &text[..end]);
            prop_assert_eq!(outcome.preview.unwrap().bytes(), text.len() as u64);
        }
    }

    #[test]
    fn an_unfinished_file_follows_the_output_and_is_gone_at_the_end() {
        for is_saved in [true, false] {
            let temp = tempfile::tempdir().unwrap();
            let pass = Pass::new(Some(request(temp.path(), "s")), None);
            let mut capture = Capture::new(pass, 99);
            capture.take(b"one ");
            let path = capture.name_unfinished(vec![u16::from(b'u')], "unfinished".into()).unwrap();
            let count_files = || fs::read_dir(path.parent().unwrap()).map(Iterator::count).ok();
            assert_eq!((fs::read(&path).unwrap(), count_files()), (b"one ".into(), Some(2)));
            capture.take(b"two");
            std::thread::sleep(FLUSH_INTERVAL * 2);
            capture.take(b"");
            assert_eq!(fs::read(&path).unwrap(), b"one two");
            if is_saved {
                let saved = capture.save(0, "done".into()).unwrap().saved.unwrap().unwrap();
                assert_eq!(fs::read(saved.path).unwrap(), b"one two");
            } else {
                capture.discard();
            }
            assert_eq!((path.exists(), count_files()), (false, is_saved.then_some(2)));
        }
    }
}
