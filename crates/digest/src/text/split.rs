//! Cuts blocks into clean lines of a bounded length. Where the blocks end makes no difference.

use dsh_spill_scan::lanes::{LANES, Lanes};
use memchr::{memchr, memchr2};

use super::abridge::Abridged;
pub use super::abridge::MAX_WHOLE_BYTES;
use super::flood::Flood;
use super::numbering::Numbering;
use super::terminal::{Screen, is_styled};
use super::{Excerpt, Quote};

/// The most of a line that is in memory at once.
const MAX_HELD_BYTES: usize = 16 << 10;

pub struct Line<'a> {
    pub number: u64,
    /// As a terminal would show it, and abridged if it is long.
    pub text: &'a [u8],
    /// `text` and whatever follows it in memory, so that it can be read in whole vectors.
    pub buffer: &'a [u8],
    pub added_bytes: u16,
    pub has_red: bool,
    /// It was written for a terminal.
    pub is_styled: bool,
    /// It is known to have no control characters but tabs.
    pub is_plain: bool,
    /// Where it starts in the whole text.
    pub offset: u64,
    pub raw_bytes: u64,
}

impl<'a> Line<'a> {
    pub fn quote(&self) -> Quote<'a> {
        Quote { number: self.number, text: self.text, added_bytes: self.added_bytes }
    }

    pub fn excerpt(&self) -> Excerpt {
        self.quote().into()
    }
}

/// How a text writes its lines.
#[derive(Clone, Copy, Default)]
pub struct Convention {
    /// A lone CR ends a row, and does not redraw it.
    pub has_rows: bool,
    /// A CI runner has put the time before each line.
    pub is_stamped: bool,
}

impl Convention {
    /// A line without its ending and its stamp.
    pub fn trim(self, mut line: &[u8]) -> &[u8] {
        while let [start @ .., b'\r'] = line {
            line = start;
        }
        if self.is_stamped { without_stamp(line).unwrap_or(line) } else { line }
    }

    /// Where the first line of `text` ends, if it does.
    pub fn end_of_line(self, text: &[u8]) -> Option<usize> {
        if self.has_rows { memchr2(b'\n', b'\r', text) } else { memchr(b'\n', text) }
    }

    /// The same, and whether its ending is its first control character. One search answers both for most lines.
    #[inline]
    fn first_line(self, text: &[u8]) -> Option<(usize, bool)> {
        let control = (0..text.len()).step_by(LANES).find_map(|start| {
            let controls = Lanes::of(&text[start..]).controls();
            (controls != 0).then(|| start + controls.trailing_zeros() as usize)
        })?;
        match text[control..] {
            [b'\n', ..] => Some((control, true)),
            [b'\r', b'\n', ..] if !self.has_rows => Some((control + 1, true)),
            _ => Some((control + self.end_of_line(&text[control..])?, false)),
        }
    }
}

/// The runners of GitHub and Azure write seven decimals.
pub fn without_stamp(line: &[u8]) -> Option<&[u8]> {
    let line = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line);
    let (stamp, rest) = line.split_first_chunk::<29>()?;
    let marks = [4, 7, 10, 13, 16, 19, 27, 28].map(|at| stamp[at]);
    (&marks == b"--T::.Z " && stamp[0].is_ascii_digit()).then_some(rest)
}

#[derive(Default)]
pub struct Splitter {
    pub numbering: Numbering,
    convention: Convention,
    /// `None` if every line must be handed over.
    flood: Option<Box<Flood>>,
    screen: Screen,
    held: Vec<u8>,
    /// What has been let go of the line's current frame.
    released: Option<Abridged>,
    /// Of the line that is held.
    raw_bytes: u64,
    offset: u64,
    /// The last row ended in a CR, so an LF now is only the end of its line.
    is_after_cr: bool,
}

impl Splitter {
    pub fn new(convention: Convention, numbering: Numbering, may_pass_over: bool) -> Self {
        Self {
            numbering,
            convention,
            flood: (may_pass_over && !convention.has_rows).then(Box::default),
            ..Self::default()
        }
    }

    pub fn write(&mut self, mut rest: &[u8], take: &mut impl FnMut(&Line)) {
        while let Some((end, is_plain)) = self.convention.first_line(rest) {
            let is_lf = rest[end] == b'\n';
            if std::mem::replace(&mut self.is_after_cr, !is_lf) && is_lf && end == 0 && self.raw_bytes == 0 {
                self.offset += 1;
            } else if self.raw_bytes == 0 && end < MAX_HELD_BYTES {
                self.whole_line(rest, end, is_plain, take);
            } else {
                self.hold(&rest[..end]);
                self.end_held_line(take);
            }
            if self.convention.has_rows && is_lf {
                self.numbering.end_line();
            }
            rest = &rest[end + 1..];
            if let Some(flood) = &mut self.flood {
                let (bytes, lines) = flood.pass_over(rest);
                self.skip(bytes as u64, lines);
                rest = &rest[bytes..];
            }
        }
        self.hold(rest);
    }

    /// Passes over bytes that a form has read for itself. They start a line, and end one unless the text ends.
    pub fn skip(&mut self, bytes: u64, lines: u64) {
        self.offset += bytes;
        self.numbering.last += lines;
    }

    /// Hands over a line that has begun and not ended.
    pub fn finish(&mut self, take: &mut impl FnMut(&Line)) {
        if self.raw_bytes > 0 {
            self.end_held_line(take);
        }
    }

    /// Of the lines of a flood that were not handed over.
    pub fn passed_over_bytes(&self) -> u64 {
        self.flood.as_ref().map_or(0, |flood| flood.bytes)
    }

    fn end_held_line(&mut self, take: &mut impl FnMut(&Line)) {
        let raw_bytes = std::mem::take(&mut self.raw_bytes);
        if self.released.is_some() {
            self.drop_old_frames();
        }
        let mut held = std::mem::take(&mut self.held);
        if let Some(flood) = self.flood.as_mut().filter(|_| raw_bytes > held.len() as u64) {
            flood.end();
        }
        match self.released.take() {
            Some(mut abridged) => {
                abridged.push(self.convention.trim(&held));
                let (text, added_bytes) = abridged.join(&mut self.screen);
                take(&Line { added_bytes, ..self.next_line(&text, raw_bytes) });
            }
            None if raw_bytes == held.len() as u64 => self.whole_line(&held, held.len(), false, take),
            None => {
                let line = self.next_line(&held, raw_bytes);
                hand_over_drawn(&mut self.screen, line, take);
            }
        }
        held.clear();
        self.held = held;
    }

    #[inline]
    fn whole_line(&mut self, buffer: &[u8], length: usize, is_plain: bool, take: &mut impl FnMut(&Line)) {
        if self.flood.as_mut().is_some_and(|flood| flood.takes(buffer, length)) {
            return self.skip(length as u64 + 1, 1);
        }
        let text = self.convention.trim(&buffer[..length]);
        let start = text.as_ptr().addr() - buffer.as_ptr().addr();
        let line = Line { buffer: &buffer[start..], is_plain, ..self.next_line(text, length as u64) };
        if !is_plain && is_styled(text) {
            hand_over_drawn(&mut self.screen, line, take)
        } else {
            hand_over_short(line, take)
        }
    }

    #[inline]
    fn next_line<'a>(&mut self, text: &'a [u8], raw_bytes: u64) -> Line<'a> {
        let offset = self.offset;
        self.skip(raw_bytes + 1, 1);
        let number = self.numbering.last;
        Line {
            number,
            text,
            buffer: text,
            added_bytes: 0,
            has_red: false,
            is_styled: false,
            is_plain: false,
            offset,
            raw_bytes,
        }
    }

    fn hold(&mut self, mut rest: &[u8]) {
        self.raw_bytes += rest.len() as u64;
        while let Some((filling, after)) = rest.split_at_checked(MAX_HELD_BYTES - self.held.len()) {
            self.held.extend_from_slice(filling);
            self.drop_old_frames();
            if self.held.len() > MAX_HELD_BYTES / 2 {
                self.released.get_or_insert_default().push(&self.held);
                self.held.clear();
            }
            rest = after;
        }
        self.held.extend_from_slice(rest);
    }

    fn drop_old_frames(&mut self) {
        if memchr(b'\r', &self.held).is_some()
            && let start @ 1.. = self.screen.draw_frames(&self.held)
        {
            self.held.drain(..start);
            self.released = None;
        }
    }
}

fn hand_over_drawn(screen: &mut Screen, line: Line, take: &mut impl FnMut(&Line)) {
    let drawn = screen.draw(line.text);
    let (text, added_bytes, has_red) = (drawn.text, drawn.added_bytes, drawn.has_red);
    hand_over_short(Line { text, buffer: text, added_bytes, has_red, is_styled: true, ..line }, take);
}

#[inline]
fn hand_over_short(line: Line, take: &mut impl FnMut(&Line)) {
    if line.text.len() <= MAX_WHOLE_BYTES {
        return take(&line);
    }
    let mut abridged = Abridged::default();
    abridged.push(line.text);
    let (text, added_bytes) = abridged.join(&mut Screen::default());
    take(&Line { text: &text, buffer: &text, added_bytes: added_bytes + line.added_bytes, ..line });
}
