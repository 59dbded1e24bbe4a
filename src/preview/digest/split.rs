//! Cuts blocks into clean lines of a bounded length. Where the blocks end makes no difference.

use memchr::memchr_iter;

use super::page::PART_OMITTED;
use super::signal;
use super::terminal::Screen;
use crate::retain::Window;
use crate::text::{Text, whole_characters};

/// A longer line is shown by its start, its first failure and its end.
pub const MAX_WHOLE_BYTES: usize = 640;
const START_BYTES: usize = 300;
const END_BYTES: usize = 120;
const BYTES_BEFORE_FAILURE: usize = 60;
const BYTES_FROM_FAILURE: usize = 180;

/// The most of a line that is in memory at once.
const MAX_HELD_BYTES: usize = 16 << 10;

pub struct Line<'a> {
    pub text: &'a [u8],
    /// How many times [`PART_OMITTED`] was put into `text`.
    pub cuts: u8,
    pub has_red: bool,
    pub is_styled: bool,
    pub raw_bytes: u64,
}

#[derive(Default)]
pub struct Splitter {
    screen: Screen,
    held: Vec<u8>,
    /// What has been let go of the line's current frame.
    released: Option<Abridged>,
    raw_bytes: u64,
}

impl Splitter {
    pub fn write(&mut self, block: &[u8], mut take: impl FnMut(Line)) {
        let mut start = 0;
        for end in memchr_iter(b'\n', block) {
            if self.raw_bytes == 0 && end - start < MAX_HELD_BYTES {
                hand_over(&mut self.screen, &block[start..end], (end - start) as u64, &mut take);
            } else {
                self.hold(&block[start..end]);
                self.finish(&mut take);
            }
            start = end + 1;
        }
        self.hold(&block[start..]);
    }

    /// Hands over a line that has begun and not ended.
    pub fn finish(&mut self, take: &mut impl FnMut(Line)) {
        let raw_bytes = std::mem::take(&mut self.raw_bytes);
        if self.released.is_some() {
            self.drop_old_frames();
        }
        match self.released.take() {
            Some(mut abridged) => {
                abridged.push(&self.held);
                let (text, cuts) = abridged.join(&mut self.screen);
                take(Line { text: &text, cuts, has_red: false, is_styled: false, raw_bytes });
            }
            None if raw_bytes > 0 => hand_over(&mut self.screen, &self.held, raw_bytes, take),
            None => {}
        }
        self.held.clear();
    }

    fn hold(&mut self, mut rest: &[u8]) {
        self.raw_bytes += rest.len() as u64;
        while let Some((filling, after)) = rest.split_at_checked(MAX_HELD_BYTES - self.held.len()) {
            self.held.extend_from_slice(filling);
            self.drop_old_frames();
            if self.held.len() > MAX_HELD_BYTES / 2 {
                self.released.get_or_insert_with(Abridged::new).push(&self.held);
                self.held.clear();
            }
            rest = after;
        }
        self.held.extend_from_slice(rest);
    }

    fn drop_old_frames(&mut self) {
        let start = self.screen.last_frame(&self.held);
        if start > 0 {
            self.held.drain(..start);
            self.released = None;
        }
    }
}

fn hand_over(screen: &mut Screen, raw: &[u8], raw_bytes: u64, take: &mut impl FnMut(Line)) {
    let drawn = screen.draw(raw);
    let line =
        Line { text: drawn.text, cuts: 0, has_red: drawn.has_red, is_styled: drawn.is_styled, raw_bytes };
    if line.text.len() <= MAX_WHOLE_BYTES {
        return take(line);
    }
    let mut abridged = Abridged::new();
    abridged.push(line.text);
    let (text, cuts) = abridged.join(&mut Screen::default());
    take(Line { text: &text, cuts, ..line });
}

struct Abridged {
    ends: Window,
    /// Where it starts in the line, and its text.
    failure: Option<(u64, Vec<u8>)>,
}

impl Abridged {
    fn new() -> Self {
        Self { ends: Window::new(START_BYTES, END_BYTES), failure: None }
    }

    fn push(&mut self, bytes: &[u8]) {
        let before = self.ends.total();
        let unshown = (START_BYTES as u64).saturating_sub(before).min(bytes.len() as u64) as usize;
        if self.failure.is_none()
            && let Some(at) = signal::first_failure(&bytes[unshown..]).map(|at| at + unshown)
        {
            let start = at.saturating_sub(BYTES_BEFORE_FAILURE).max(unshown);
            let end = bytes.len().min(at + BYTES_FROM_FAILURE);
            self.failure = Some((before + start as u64, bytes[start..end].into()));
        }
        self.ends.push(Text::Bytes(bytes), 0);
    }

    fn join(self, screen: &mut Screen) -> (Vec<u8>, u8) {
        let (start, end) = self.ends.ends();
        let end_at = self.ends.total() - end.len() as u64;
        let mut pieces = vec![start.into_owned()];
        let mut reached = pieces[0].len() as u64;
        for (at, piece) in self.failure.into_iter().chain([(end_at, end.into_owned())]) {
            let overlap = reached.checked_sub(at).map(|bytes| piece.len().min(bytes as usize));
            reached = reached.max(at + piece.len() as u64);
            match (overlap, pieces.last_mut()) {
                (Some(overlap), Some(last)) => last.extend_from_slice(&piece[overlap..]),
                _ => pieces.push(piece),
            }
        }
        let drawn: Vec<_> =
            pieces.iter().map(|piece| screen.draw(whole_characters(piece)).text.to_vec()).collect();
        (drawn.join(PART_OMITTED.as_bytes()), drawn.len() as u8 - 1)
    }
}
