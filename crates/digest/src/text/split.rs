//! Cuts blocks into pieces, as a terminal would show them. Where the blocks end makes no difference.

use dsh_spill_scan::utf8::without_incomplete_end;
use memchr::{memmem, memrchr};

use super::Traits;
use super::cuts::Cutter;
use super::ends::{End, for_each_end};
use super::look::is_blank;
use super::redraw::Row;
use super::terminal::{Drawn, ESC, Screen, Written};

/// The most of a line that is drawn at once.
const MAX_STRETCH_BYTES: usize = 16 << 10;
const MAX_ESCAPE_BYTES: usize = 64;

/// A piece, as it is handed over.
pub struct Fresh<'a> {
    pub text: &'a [u8],
    /// `text` and whatever follows it in memory, so that it can be read in whole vectors.
    pub buffer: &'a [u8],
    pub line: u64,
    /// Where its line starts in the whole text.
    pub offset: u64,
    pub traits: Traits,
}

/// What ends a stretch of a line.
#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Lf,
    Cr,
    /// Only its length.
    None,
}

#[derive(Default)]
pub struct Splitter {
    is_stamped: bool,
    lone_cr_ends_line: bool,
    screen: Screen,
    cutter: Cutter,
    /// The start of a stretch whose end has not come.
    held: Vec<u8>,
    row: Row,
    ends: Vec<End>,
    /// What ended the last stretch, unless that ended its line too.
    within_line: Option<Ending>,
    /// How many lines have ended, and where the next starts.
    lines: u64,
    line_offset: u64,
    offset: u64,
}

/// Whether the start of a text shows that a runner of GitHub or Azure has put the time before each line. Other programs
/// write such times too, so it takes one of the runner's own commands to tell.
pub fn is_stamped(start: &[u8]) -> bool {
    let lines = || start[..start.len().min(8192)].split(|&byte| byte == b'\n').take(24);
    lines().filter_map(without_stamp).count() * 2 > lines().count() && memmem::find(start, b"Z ##[").is_some()
}

#[inline]
fn without_stamp(line: &[u8]) -> Option<&[u8]> {
    let line = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line);
    let (stamp, rest) = line.split_first_chunk::<29>()?;
    let marks = [4, 7, 10, 13, 16, 19, 27, 28].map(|at| stamp[at]);
    (&marks == b"--T::.Z " && stamp[0].is_ascii_digit()).then_some(rest)
}

impl Splitter {
    pub fn new(cutter: Cutter, is_stamped: bool, lone_cr_ends_line: bool) -> Self {
        Self { cutter, is_stamped, lone_cr_ends_line, ..Self::default() }
    }

    /// Another that cuts as this one does, from the start of a line on.
    pub fn anew(&self) -> Self {
        Self::new(self.cutter.anew(), self.is_stamped, self.lone_cr_ends_line)
    }

    /// How many lines have ended, and how many bytes have been written.
    pub fn position(&self) -> (u64, u64) {
        (self.lines, self.offset)
    }

    /// Goes on after whole lines that another has cut.
    pub fn pass_over(&mut self, lines: u64, bytes: u64) {
        (self.lines, self.offset, self.line_offset) =
            (self.lines + lines, self.offset + bytes, self.offset + bytes);
    }

    pub fn write(&mut self, block: &[u8], take: &mut impl FnMut(&Fresh)) {
        let (mut start, mut ends) = (0, std::mem::take(&mut self.ends));
        for_each_end(
            block,
            &mut ends,
            #[inline(always)]
            |End { at, is_plain }| {
                // It is the LF of a CRLF that has been taken.
                let Some(text) = block.get(start..at) else { return };
                let written = Written { text, buffer: &block[start..], is_plain };
                let is_at_hand = self.held.is_empty() && text.len() < MAX_STRETCH_BYTES;
                let (is_lf, is_crlf) = (block[at] == b'\n', block[at..].starts_with(b"\r\n"));
                let is_line = is_at_hand && self.within_line.is_none() && (is_lf || is_crlf);
                let (taken, ending) = (
                    text.len() + 1 + usize::from(is_line && is_crlf),
                    if is_lf { Ending::Lf } else { Ending::Cr },
                );
                (start, self.offset) = (start + taken, self.offset + taken as u64);
                if is_line {
                    self.read_line(written, take);
                } else if is_at_hand {
                    self.read_stretch(written, ending, take);
                } else {
                    self.hold(text, take);
                    self.read_held(ending, take);
                }
            },
        );
        self.ends = ends;
        self.offset += (block.len() - start) as u64;
        self.hold(&block[start..], take);
    }

    /// Hands over a line that has begun and not ended, and returns the number of lines.
    pub fn finish(&mut self, take: &mut impl FnMut(&Fresh)) -> u64 {
        if self.within_line.is_some() || !self.held.is_empty() {
            self.read_held(Ending::Lf, take);
        }
        self.lines
    }

    /// The quick way, for a line that is all at hand and has no row but one.
    #[inline(always)]
    fn read_line(&mut self, written: Written, take: &mut impl FnMut(&Fresh)) {
        let Drawn { text, buffer, traits, .. } = self.screen.draw(unstamped(written, self.is_stamped));
        self.lines += 1;
        self.cutter.cut(
            &Fresh { text, buffer, line: self.lines, offset: self.line_offset, traits },
            true,
            take,
        );
        self.line_offset = self.offset;
    }

    /// Adds to what is held, and reads each stretch that is then as long as one may be.
    fn hold(&mut self, mut text: &[u8], take: &mut impl FnMut(&Fresh)) {
        let mut held = std::mem::take(&mut self.held);
        while let Some(filling) = text.split_off(..MAX_STRETCH_BYTES - held.len()) {
            held.extend_from_slice(filling);
            let last = MAX_STRETCH_BYTES - MAX_ESCAPE_BYTES;
            let end = memrchr(ESC, &held[last..]).map_or(without_incomplete_end(&held).len(), |at| last + at);
            self.read_stretch(Written::of(&held[..end]), Ending::None, take);
            held.drain(..end);
        }
        held.extend_from_slice(text);
        self.held = held;
    }

    fn read_held(&mut self, ending: Ending, take: &mut impl FnMut(&Fresh)) {
        let mut held = std::mem::take(&mut self.held);
        self.read_stretch(Written::of(&held), ending, take);
        held.clear();
        self.held = held;
    }

    fn read_stretch(&mut self, written: Written, ending: Ending, take: &mut impl FnMut(&Fresh)) {
        let before = self.within_line;
        let is_crlf = written.text.is_empty() && ending == Ending::Lf;
        self.lines += u64::from(self.lone_cr_ends_line && before == Some(Ending::Cr) && !is_crlf);
        let written = unstamped(written, self.is_stamped && before.is_none());
        let (drawn, row) = (self.screen.draw(written), &mut self.row);
        if before == Some(Ending::None) {
            row.text.extend_from_slice(drawn.text);
            row.traits |= drawn.traits;
        } else if before.is_some() && is_blank(drawn.text) && ending != Ending::None {
            row.is_erased |= !written.text.is_empty();
        } else {
            let mut traits = drawn.traits;
            if before.is_none() {
                row.progress = None;
            } else if row.is_drawn_over_by(&drawn) {
                traits |= Traits::STYLED | row.traits & (Traits::CONTINUES | Traits::AFTER_CR);
            } else if self.lone_cr_ends_line {
                hand_over(row, &mut self.cutter, self.line_offset, true, take);
            } else {
                row.traits |= Traits::GOES_ON;
                hand_over(row, &mut self.cutter, self.line_offset, true, take);
                traits |= Traits::CONTINUES | Traits::AFTER_CR;
            }
            drawn.text.clone_into(&mut row.text);
            (row.traits, row.line, row.is_erased, row.is_begun) =
                (traits, self.lines + 1, drawn.erases, false);
        }
        if ending != Ending::Cr {
            hand_over(row, &mut self.cutter, self.line_offset, ending == Ending::Lf, take);
        }
        self.within_line = (ending != Ending::Lf).then_some(ending);
        if ending == Ending::Lf {
            (self.lines, self.line_offset) = (self.lines + 1, self.offset);
        }
    }
}

#[inline(always)]
fn unstamped(line: Written, is_stamped: bool) -> Written {
    let text = if is_stamped { without_stamp(line.text).unwrap_or(line.text) } else { line.text };
    Written { text, buffer: &line.buffer[line.text.len() - text.len()..], ..line }
}

/// Hands over all of a row that `has_ended`, and of another as many pieces as are certain.
fn hand_over(
    row: &mut Row,
    cutter: &mut Cutter,
    offset: u64,
    has_ended: bool,
    take: &mut impl FnMut(&Fresh),
) {
    let Row { text, traits, line, .. } = &*row;
    let taken =
        cutter.cut(&Fresh { text, buffer: text, line: *line, offset, traits: *traits }, has_ended, take);
    row.text.drain(..taken);
    row.is_begun |= taken > 0;
}
