//! Reads a command's streams as one, in the order in which their pieces arrive.

use std::io::{self, PipeReader, PipeWriter, Read};
use std::time::Duration;

use super::{Stream, os};
use crate::text::without_incomplete_end;

/// The most that an unprivileged process can make a pipe hold, so that one read empties it.
pub(super) const PIPE_BYTES: usize = 1 << 20;

pub struct Pipes {
    open: Vec<Pipe>,
    buffer: Vec<u8>,
}

struct Pipe {
    stream: Stream,
    reader: PipeReader,
    /// The start of a character. It waits for its end, so that the other stream cannot come between them.
    begun: Vec<u8>,
}

impl Default for Pipes {
    fn default() -> Self {
        Self { open: Vec::new(), buffer: vec![0; PIPE_BYTES + char::MAX.len_utf8()] }
    }
}

impl Pipes {
    /// Returns the end that the command writes to.
    pub(super) fn add(&mut self, stream: Stream) -> io::Result<PipeWriter> {
        let (reader, writer) = os::pipe()?;
        self.open.push(Pipe { stream, reader, begun: Vec::new() });
        Ok(writer)
    }

    pub(super) fn are_open(&self) -> bool {
        !self.open.is_empty()
    }

    /// Reads once from each pipe that has something, waiting up to `patience` for the first.
    pub(super) fn read(
        &mut self,
        patience: Duration,
        take: &mut impl FnMut(Stream, &[u8]),
    ) -> io::Result<()> {
        let readers: Vec<_> = self.open.iter().map(|pipe| &pipe.reader).collect();
        let ready = os::wait_until_readable(&readers, patience)?;
        for (mut pipe, is_ready) in std::mem::take(&mut self.open).into_iter().zip(ready) {
            if !is_ready || pipe.read(&mut self.buffer, take)? {
                self.open.push(pipe);
            }
        }
        Ok(())
    }

    /// Leaves each open pipe to a reader that outlives us, so that whatever still writes gets no SIGPIPE.
    pub(super) fn hand_over(self, take: &mut impl FnMut(Stream, &[u8])) {
        for Pipe { stream, reader, begun } in self.open {
            take(stream, &begun);
            if let Err(error) = os::drain_detached(reader) {
                tracing::warn!(%error, "no reader could be left for a pipe");
            }
        }
    }
}

impl Pipe {
    /// Returns whether it is still open.
    fn read(&mut self, buffer: &mut [u8], take: &mut impl FnMut(Stream, &[u8])) -> io::Result<bool> {
        let (begun, rest) = buffer.split_at_mut(self.begun.len());
        begun.copy_from_slice(&self.begun);
        let count = self.reader.read(rest)?;
        let piece = &buffer[..self.begun.len() + count];
        let whole = if count == 0 { piece } else { without_incomplete_end(piece) };
        take(self.stream, whole);
        self.begun = piece[whole.len()..].into();
        Ok(count > 0)
    }
}
