//! A file in which the harness's shell has kept a command's output. It is only ever read.

use std::borrow::Cow;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use memchr::memmem::Finder;

use super::error::{During, Error, Result};
use super::os::{Access, Dir, Use};
use crate::pool::lock;
use crate::text::{BLOCK_BYTES, Block, lossy, without_incomplete_end};

/// The shell's window on a stream is nearly always within this much of its end.
const RECENT_BYTES: u64 = 512 << 10;

pub struct OutputFile {
    file: Mutex<File>,
    path: PathBuf,
    /// As it was when it was opened. A job may go on adding to it.
    pub bytes: u64,
    pub ends_in_newline: bool,
}

impl OutputFile {
    /// Refuses all but a regular file of ours with one name, in a real directory that only we can change.
    pub fn open(path: &Path) -> Result<Self> {
        let refusal = || Error::refused("EACCES", "open", path, "it is not a private file of this user");
        let dir_path = path.parent().ok_or_else(refusal)?;
        let ((above, dir_name), name) =
            dir_path.parent().zip(dir_path.file_name()).zip(path.file_name()).ok_or_else(refusal)?;
        let dir = Dir::open(above).and_then(|above| above.open_dir(dir_name)).during("open", dir_path)?;
        if dir.access().during("fstat", dir_path)? > Access::Loose {
            return Err(refusal());
        }
        let file = dir.open_own_file(name, Use::Read).during("open", path)?.ok_or_else(refusal)?;
        let bytes = file.metadata().during("fstat", path)?.len();
        let opened = Self { file: Mutex::new(file), path: path.into(), bytes, ends_in_newline: false };
        let (end, _) = opened.block_at(bytes.saturating_sub(1))?;
        Ok(Self { ends_in_newline: end.ends_with(b"\n"), ..opened })
    }

    /// The text from `offset`, with U+FFFD as Node would decode it, and the offset of the next block.
    pub fn block_at(&self, offset: u64) -> Result<(Block, u64)> {
        let (mut block, mut file) = (Block::default(), lock(&self.file));
        block.resize((self.bytes - offset).min(BLOCK_BYTES as u64) as usize, 0);
        file.seek(SeekFrom::Start(offset))
            .and_then(|_| file.read_exact(&mut block))
            .during("read", &self.path)?;
        if offset + (block.len() as u64) < self.bytes {
            let whole = without_incomplete_end(&block).len();
            block.truncate(whole);
        }
        let next = offset + block.len() as u64;
        if let Cow::Owned(mended) = lossy(&block) {
            block.clear();
            block.extend_from_slice(mended.as_bytes());
        }
        Ok((block, next))
    }

    pub fn text(&self) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        self.read_until(0, |block| {
            text.extend_from_slice(block);
            false
        })?;
        Ok(text)
    }

    pub fn includes(&self, text: &[u8]) -> Result<bool> {
        let finder = Finder::new(text);
        let search_from = |offset| {
            let mut window = Vec::new();
            self.read_until(offset, |block| {
                window.drain(..window.len().saturating_sub(text.len()));
                window.extend_from_slice(block);
                finder.find(&window).is_some()
            })
        };
        let recent = self.bytes.saturating_sub(RECENT_BYTES);
        Ok(search_from(recent)? || recent > 0 && search_from(0)?)
    }

    /// Returns whether `is_done` stopped it.
    fn read_until(&self, mut offset: u64, mut is_done: impl FnMut(&[u8]) -> bool) -> Result<bool> {
        while offset < self.bytes {
            let (block, next) = self.block_at(offset)?;
            if is_done(&block) {
                return Ok(true);
            }
            offset = next;
        }
        Ok(false)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;

    #[test]
    fn it_decodes_as_a_whole_wherever_a_block_ends() {
        let temp = tempfile::tempdir().unwrap();
        let path = temp.path().join("out");
        for before_end in 0..12 {
            let bytes =
                [&vec![b'x'; BLOCK_BYTES - before_end][..], b"\xF0\x9F\x98\x80\xE9\xF0\x9F\x98 \x80\xE4\xB8"]
                    .concat();
            fs::write(&path, &bytes).unwrap();
            let file = OutputFile::open(&path).unwrap();
            assert!(file.text().unwrap() == String::from_utf8_lossy(&bytes).as_bytes());
            assert!(
                file.includes("x😀\u{FFFD}\u{FFFD} ".as_bytes()).unwrap() && !file.includes(b"y").unwrap()
            );
        }
    }

    #[cfg(unix)]
    #[test]
    fn no_link_is_followed_and_no_pipe_waited_for() {
        use std::os::unix::fs::symlink;
        let temp = tempfile::tempdir().unwrap();
        let at = |name| temp.path().join(name);
        fs::write(at("plain"), "text").unwrap();
        symlink(at("plain"), at("soft")).unwrap();
        symlink(temp.path(), at("dir")).unwrap();
        fs::write(at("first"), "text").unwrap();
        fs::hard_link(at("first"), at("hard")).unwrap();
        assert!(std::process::Command::new("mkfifo").arg(at("pipe")).status().unwrap().success());
        assert!(OutputFile::open(&at("plain")).is_ok());
        for name in ["soft", "dir/plain", "hard", "pipe", "missing"] {
            assert!(OutputFile::open(&at(name)).is_err(), "{name}");
        }
    }
}
