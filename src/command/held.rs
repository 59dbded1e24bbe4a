//! Holds a command's output while it is short enough to be printed unchanged.

use std::io;

use super::{Stream, os, streams_are_one};

pub struct Held {
    max_bytes: u64,
    bytes: u64,
    /// Empty once the output is too long.
    pieces: Vec<(Stream, Vec<u8>)>,
    /// What was printed stops in the middle of a line, in the file that stderr leads to.
    is_line_open: bool,
}

impl Held {
    pub fn new(max_bytes: u64) -> Self {
        Self { max_bytes, bytes: 0, pieces: Vec::new(), is_line_open: false }
    }

    /// Of the whole output, held or not.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn take(&mut self, stream: Stream, piece: &[u8]) {
        self.bytes += piece.len() as u64;
        match self.pieces.last_mut() {
            _ if self.bytes > self.max_bytes => self.pieces = Vec::new(),
            _ if piece.is_empty() => {}
            Some((to, last)) if *to == stream => last.extend_from_slice(piece),
            _ => self.pieces.push((stream, piece.into())),
        }
    }

    /// Prints each piece to its own stream. It fails only for stdout, and not if its reader has stopped early.
    pub fn print(&mut self) -> io::Result<()> {
        let are_one = streams_are_one();
        for (stream, piece) in std::mem::take(&mut self.pieces) {
            if are_one || stream == Stream::Stderr {
                self.is_line_open = !piece.ends_with(b"\n");
            }
            match os::print(stream, &piece) {
                Err(error) if stream == Stream::Stdout && error.kind() != io::ErrorKind::BrokenPipe => {
                    return Err(error);
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Prints a line of ours on stderr, where it does not run into the command's.
    pub fn print_note(&mut self, note: &str) {
        let before = if std::mem::take(&mut self.is_line_open) { "\n" } else { "" };
        let _ = os::print(Stream::Stderr, format!("{before}{note}\n").as_bytes());
    }
}
