//! Shows a long line by its start, its first failure and its end, without holding all of it.

use dsh_spill_scan::utf8::whole_characters;

use super::PART_OMITTED;
use super::clues::first_failure;
use super::terminal::Screen;

/// A longer line is abridged.
pub const MAX_WHOLE_BYTES: usize = 640;
const START_BYTES: usize = 300;
const END_BYTES: usize = 120;
const BYTES_BEFORE_FAILURE: usize = 60;
const BYTES_FROM_FAILURE: usize = 180;

#[derive(Default)]
pub struct Abridged {
    start: Vec<u8>,
    /// Where it starts in the line, and its text.
    failure: Option<(u64, Vec<u8>)>,
    end: Vec<u8>,
    bytes: u64,
}

impl Abridged {
    pub fn push(&mut self, bytes: &[u8]) {
        let (start, rest) = bytes.split_at(bytes.len().min(START_BYTES - self.start.len()));
        self.start.extend_from_slice(start);
        if self.failure.is_none()
            && let Some(at) = first_failure(rest)
        {
            let around = at.saturating_sub(BYTES_BEFORE_FAILURE)..rest.len().min(at + BYTES_FROM_FAILURE);
            self.failure = Some((self.bytes + (start.len() + around.start) as u64, rest[around].into()));
        }
        self.end.extend_from_slice(&rest[rest.len().saturating_sub(END_BYTES)..]);
        self.end.drain(..self.end.len().saturating_sub(END_BYTES));
        self.bytes += bytes.len() as u64;
    }

    /// The text, and how many of its bytes are ours.
    pub fn join(self, screen: &mut Screen) -> (Vec<u8>, u16) {
        let end_at = self.bytes - self.end.len() as u64;
        let mut reached = self.start.len() as u64;
        let mut pieces = vec![self.start];
        for (at, piece) in self.failure.into_iter().chain([(end_at, self.end)]) {
            let overlap = reached.checked_sub(at).map(|bytes| piece.len().min(bytes as usize));
            reached = reached.max(at + piece.len() as u64);
            match (overlap, pieces.last_mut()) {
                (Some(overlap), Some(last)) => last.extend_from_slice(&piece[overlap..]),
                _ => pieces.push(piece),
            }
        }
        let mut added_bytes = ((pieces.len() - 1) * PART_OMITTED.len()) as u16;
        let mut draw = |piece: &Vec<u8>| {
            let drawn = screen.draw(whole_characters(piece));
            added_bytes += drawn.added_bytes;
            drawn.text.to_vec()
        };
        let text = pieces.iter().map(&mut draw).collect::<Vec<_>>().join(PART_OMITTED.as_bytes());
        (text, added_bytes)
    }
}
