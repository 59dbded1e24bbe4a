//! What a terminal would show of one line.

use dsh_spill_scan::utf8::{is_continuation, whole_characters};
use memchr::{memchr, memchr2, memchr3};

use super::PART_OMITTED;
use super::clues::first_failure;
use super::key::key_of;
use super::look::{is_blank, leading_number};
use super::rows::is_progress;

const ESC: u8 = 0x1B;
const BELL: u8 = 0x07;
const BACKSPACE: u8 = 0x08;

/// The most that one move of the cursor adds to a line.
const MAX_PADDING: usize = 16;
const MAX_OVERDRAWN_BYTES: usize = 300;
/// Once so many bytes that may have been rows are drawn over, a marker says that something is missing.
const MAX_UNMARKED_BYTES: usize = 400;

/// A line that is drawn on, in buffers that are reused. A *frame* is what is drawn between two returns of the
/// cursor to the start.
#[derive(Default)]
pub struct Screen {
    text: Vec<u8>,
    /// What stands to the right of the cursor, from the last byte to the first.
    ahead: Vec<u8>,
    in_red: bool,
    has_red: bool,
    /// The cursor has gone back to the start, so the next text begins a new frame.
    rewound: bool,
    /// The cursor has jumped, so the next text must not run into the last.
    padding: usize,
    /// The first earlier frame that told of a failure.
    overdrawn: Vec<u8>,
    /// A CR has ended the frame, and it showed no progress, so it may have been a row.
    is_doubtful: bool,
    /// Of the earlier frames that were so.
    doubtful_bytes: usize,
}

pub struct Drawn<'a> {
    pub text: &'a [u8],
    pub has_red: bool,
    /// How many bytes of `text` are ours.
    pub added_bytes: u16,
}

/// Whether a terminal would show anything other than the bytes themselves.
pub fn is_styled(line: &[u8]) -> bool {
    memchr3(ESC, b'\r', BACKSPACE, line).is_some()
}

impl Screen {
    /// The last frame that shows anything, after any earlier one that told of a failure.
    pub fn draw(&mut self, line: &[u8]) -> Drawn<'_> {
        self.draw_frames(line);
        let mut added_bytes = 0;
        if std::mem::take(&mut self.doubtful_bytes) > MAX_UNMARKED_BYTES {
            self.text.splice(..0, PART_OMITTED.trim_start().bytes());
            added_bytes += PART_OMITTED.trim_start().len() as u16;
        }
        if self.overdrawn.is_empty() || key_of(&self.overdrawn) == key_of(&self.text) {
            self.overdrawn.clear();
        } else {
            self.text.splice(..0, self.overdrawn.drain(..).chain("␍".bytes()));
            added_bytes += "␍".len() as u16 - 1;
        }
        Drawn { text: &self.text, has_red: self.has_red, added_bytes }
    }

    /// Goes through the start of a line, and returns where its last frame that shows anything starts.
    pub fn draw_frames(&mut self, line: &[u8]) -> usize {
        self.text.clear();
        (self.in_red, self.has_red, self.rewound, self.padding) = (false, false, false, 0);
        self.is_doubtful = false;
        let (mut rest, mut frame, mut shown_frame) = (line, 0, 0);
        loop {
            let at = next_command(rest);
            if at > 0 && self.print(&rest[..at]) {
                shown_frame = frame;
            }
            rest = match &rest[at..] {
                [] => break,
                [ESC, after @ ..] => self.obey(after),
                [BACKSPACE, after @ ..] => {
                    self.move_left(1);
                    after
                }
                // So short a line hides too little to need a marker, and has too few frames to pass over.
                [_, after @ ..] if line.len() <= MAX_UNMARKED_BYTES => {
                    (self.rewound, self.padding, frame) = (true, 0, line.len() - after.len());
                    after
                }
                [_, after @ ..] => {
                    let drawn = &line[frame..line.len() - after.len()];
                    let is_progress = is_progress(drawn);
                    let after = if is_progress { past_like_frames(drawn, after) } else { after };
                    self.is_doubtful |= !is_progress && !self.text.is_empty();
                    (self.rewound, self.padding, frame) = (true, 0, line.len() - after.len());
                    after
                }
            };
        }
        self.move_to_end();
        shown_frame
    }

    /// Returns whether it shows anything.
    fn print(&mut self, text: &[u8]) -> bool {
        let is_visible = !is_blank(text);
        if self.rewound {
            if !is_visible {
                self.padding += text.len();
                return false;
            }
            self.begin_frame();
        }
        if !text.is_empty() {
            self.text.resize(self.text.len() + std::mem::take(&mut self.padding).min(MAX_PADDING), b' ');
        }
        self.has_red |= self.in_red && is_visible;
        if !self.ahead.is_empty() {
            for _ in text.iter().filter(|&&byte| !is_continuation(byte)) {
                self.ahead.pop();
                while self.ahead.pop_if(|&mut byte| is_continuation(byte)).is_some() {}
            }
        }
        self.text.extend_from_slice(text);
        is_visible
    }

    fn begin_frame(&mut self) {
        self.move_to_end();
        self.doubtful_bytes += if std::mem::take(&mut self.is_doubtful) { self.text.len() } else { 0 };
        if self.overdrawn.is_empty() && first_failure(&self.text).is_some() {
            self.overdrawn.extend(whole_characters(&self.text[..self.text.len().min(MAX_OVERDRAWN_BYTES)]));
        }
        self.text.clear();
        (self.rewound, self.has_red) = (false, false);
    }

    /// To go back over all of a line is to start it again.
    fn move_left(&mut self, columns: usize) {
        if columns > MAX_PADDING && columns >= self.text.len() {
            return self.rewound = true;
        }
        for _ in 0..columns.min(4 * MAX_PADDING) {
            while let Some(byte) = self.text.pop() {
                self.ahead.push(byte);
                if !is_continuation(byte) {
                    break;
                }
            }
        }
        self.rewound |= self.text.is_empty() && self.ahead.len() > 4;
    }

    fn move_to_end(&mut self) {
        self.text.extend(self.ahead.drain(..).rev());
    }

    /// Takes the escape sequence that `rest` completes, as ECMA-48 delimits it.
    fn obey<'a>(&mut self, rest: &'a [u8]) -> &'a [u8] {
        let while_in =
            |bytes: &[u8], last| bytes.iter().take_while(|&byte| (b' '..=last).contains(byte)).count();
        let (parameters, ending) = match rest {
            [b'[', body @ ..] => body.split_at(while_in(body, b'?')),
            // A title or a link. It ends at a bell, or at `ESC \`, which is a sequence of its own.
            [b']' | b'P' | b'_' | b'^', body @ ..] => {
                let end = memchr2(BELL, ESC, body).or_else(|| memchr(b'\r', body)).unwrap_or(body.len());
                return body[end..].strip_prefix(&[BELL]).unwrap_or(&body[end..]);
            }
            _ => rest.split_at(while_in(rest, b'/')),
        };
        let [last @ b'0'..=b'~', after @ ..] = ending else { return ending };
        let count = || leading_number(parameters).map_or(1, |(count, _)| count.clamp(1, 9999) as usize);
        match (rest[0], last) {
            (b'[', b'm') => self.in_red = is_red_after(parameters, self.in_red),
            (b'[', b'G') if count() == 1 => (self.rewound, self.padding) = (true, 0),
            (b'[', b'K') if parameters == b"2" => (self.rewound, self.padding) = (true, 0),
            (b'[', b'K') if !self.rewound => self.ahead.clear(),
            (b'[', b'D') => self.move_left(count()),
            (b'[', b'A'..=b'C' | b'E'..=b'H' | b'd' | b'f') if !self.rewound => {
                self.move_to_end();
                self.padding = if *last == b'C' { count() } else { usize::from(!self.text.is_empty()) };
            }
            _ => {}
        }
        after
    }
}

/// Where the text that is printed ends. Commands often follow one another, and then no search is needed.
#[inline]
fn next_command(rest: &[u8]) -> usize {
    match rest {
        [] | [ESC | b'\r' | BACKSPACE, ..] => 0,
        _ => memchr3(ESC, b'\r', BACKSPACE, rest).unwrap_or(rest.len()),
    }
}

/// Passes over the frames of a progress bar that are laid out as the one `before` is, all but the last of them.
fn past_like_frames<'a>(before: &[u8], mut rest: &'a [u8]) -> &'a [u8] {
    let outline = |byte: &u8| if byte.is_ascii_digit() { b' ' } else { *byte };
    let like_frame = |text: &[u8]| {
        let length = memchr(b'\r', text)? + 1;
        let is_alike = length >= 16
            && length.abs_diff(before.len()) <= 4
            && text[..12].iter().map(outline).eq(before.iter().take(12).map(outline));
        is_alike.then_some(length)
    };
    let mut next = like_frame(rest);
    while let Some(length) = next {
        next = like_frame(&rest[length..]).filter(|&next| !is_blank(&rest[length..length + next]));
        rest = if next.is_some() { &rest[length..] } else { rest };
    }
    rest
}

fn is_red_after(parameters: &[u8], mut in_red: bool) -> bool {
    let number =
        |digits: &[u8]| digits.iter().fold(0u8, |n, digit| n.saturating_mul(10).saturating_add(digit & 15));
    let mut codes = parameters.split(|&byte| byte == b';' || byte == b':').map(number);
    while let Some(code) = codes.next() {
        match code {
            31 | 41 | 91 | 101 => in_red = true,
            0 | 30..=37 | 39 | 49 | 90..=97 => in_red = false,
            38 | 48 if codes.next() == Some(5) => in_red = matches!(codes.next(), Some(1 | 9 | 160 | 196)),
            38 | 48 => {
                in_red = matches!([(); 3].map(|()| codes.next()), [Some(160..), Some(..100), Some(..100)])
            }
            _ => {}
        }
    }
    in_red
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(line: &str) -> (String, bool) {
        let mut screen = Screen::default();
        let drawn = screen.draw(line.as_bytes());
        (String::from_utf8(drawn.text.into()).unwrap(), drawn.has_red)
    }

    #[test]
    fn it_shows_what_a_terminal_would() {
        for (line, shown) in [
            ("  as it is \t\r", "  as it is \t"),
            ("error: cannot link\rdone", "error: cannot link␍done"),
            ("1 failed\r2 failed", "2 failed"),
            ("kept\x08\x08", "kept"),
            ("at 10%\x08\x08\x0895", "at 95%"),
            ("name\x1b[3Cvalue\x1b[40Gend\x1b[2;1Hnext\x1b[12D", "name   value end next"),
            ("10%\r20%\r100% done\r\x1b[K\r   \r", "100% done"),
            ("\x1b[?25l⠋ one\x1b[2K\x1b[1G⠙ two\x1b[0G", "⠙ two"),
            ("\x1b]8;;file:///a\x1b\\link\x1b]8;;\x07 \x1b(Btext\x1b", "link text"),
            ("N\x08N中\x08AME", "NAME"),
            ("\x1b[中", "中"),
        ] {
            assert_eq!(drawn(line).0, shown);
        }
    }

    #[test]
    fn red_counts_only_where_it_colours_text() {
        for red in ["\x1b[1;31mx", "\x1b[38;5;9mx", "\x1b[38;2;255;0;0mx"] {
            assert!(drawn(red).1, "{red:?}");
        }
        for other in ["\x1b[31m \x1b[mx", "\x1b[38;5;31mx", "\x1b[38;2;31;31;31mx", "\x1b[31ma\x1b[m\rb"] {
            assert!(!drawn(other).1, "{other:?}");
        }
    }
}
