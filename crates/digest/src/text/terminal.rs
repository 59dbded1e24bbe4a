//! What a terminal would show of a stretch of text that has no CR or LF in it.

use dsh_spill_scan::lanes::{LANES, Lanes, any};
use dsh_spill_scan::utf8::is_continuation;
use memchr::memchr2;

use super::Traits;
use super::look::{is_blank, leading_number};

pub const ESC: u8 = 0x1B;
const BELL: u8 = 0x07;
const BACKSPACE: u8 = 0x08;

/// The most that one move of the cursor adds to a line.
const MAX_PADDING: usize = 16;

/// A line that is drawn on, in buffers that are reused.
#[derive(Default)]
pub struct Screen {
    text: Vec<u8>,
    /// What stands to the right of the cursor, from the last byte to the first.
    ahead: Vec<u8>,
    in_red: bool,
    has_red: bool,
    erases: bool,
    /// The cursor has gone back to the start, so the next text takes the place of all before it.
    rewound: bool,
    /// The cursor has jumped, so the next text must not run into the last.
    padding: usize,
}

/// A stretch as the program wrote it.
#[derive(Clone, Copy)]
pub struct Written<'a> {
    pub text: &'a [u8],
    /// `text` and whatever follows it in memory, so that it can be read in whole vectors.
    pub buffer: &'a [u8],
    /// It has no control characters.
    pub is_plain: bool,
}

impl<'a> Written<'a> {
    pub fn of(text: &'a [u8]) -> Self {
        Self { text, buffer: text, is_plain: !any(text, Lanes::controls) }
    }
}

pub struct Drawn<'a> {
    pub text: &'a [u8],
    /// As [`Written::buffer`].
    pub buffer: &'a [u8],
    pub traits: Traits,
    /// It has a command to clear the line.
    pub erases: bool,
}

impl Screen {
    #[inline(always)]
    pub fn draw<'a>(&'a mut self, written: Written<'a>) -> Drawn<'a> {
        let Written { text, buffer, is_plain } = written;
        if is_plain {
            Drawn { text, buffer, traits: Traits::empty(), erases: false }
        } else {
            self.draw_with_controls(text, buffer)
        }
    }

    fn draw_with_controls(&mut self, written: &[u8], buffer: &[u8]) -> Drawn<'_> {
        self.text.clear();
        (self.in_red, self.has_red, self.erases, self.rewound, self.padding) = Default::default();
        let (mut done, mut traits) = (0, Traits::empty());
        for start in (0..written.len()).step_by(LANES) {
            let mut controls = Lanes::of_first(&buffer[start..], written.len() - start).controls();
            while controls != 0 {
                let at = start + controls.trailing_zeros() as usize;
                controls &= controls - 1;
                let [command @ (ESC | BACKSPACE), ref after @ ..] = written[at..] else {
                    traits |= Traits::HAS_CONTROLS;
                    continue;
                };
                if at > done {
                    self.print(&written[done..at]);
                }
                if at >= done {
                    let rest = if command == ESC {
                        self.obey(after)
                    } else {
                        self.move_left(1);
                        after
                    };
                    (done, traits) = (written.len() - rest.len(), traits | Traits::STYLED);
                }
            }
        }
        if done < written.len() {
            self.print(&written[done..]);
        }
        self.move_to_end();
        let length = self.text.len();
        self.text.extend_from_slice(&[0; LANES + 16]);
        traits.set(Traits::RED, self.has_red);
        Drawn { text: &self.text[..length], buffer: &self.text, traits, erases: self.erases }
    }

    #[inline(always)]
    fn print(&mut self, text: &[u8]) {
        if self.rewound {
            if is_blank(text) {
                return self.padding += text.len();
            }
            self.text.clear();
            self.ahead.clear();
            (self.rewound, self.has_red) = (false, false);
        }
        if self.padding > 0 {
            self.text.resize(self.text.len() + std::mem::take(&mut self.padding).min(MAX_PADDING), b' ');
        }
        self.has_red |= self.in_red && !is_blank(text);
        if !self.ahead.is_empty() {
            for _ in text.iter().filter(|&&byte| !is_continuation(byte)) {
                self.ahead.pop();
                while self.ahead.pop_if(|&mut byte| is_continuation(byte)).is_some() {}
            }
        }
        self.text.extend_from_slice(text);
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

    #[inline]
    fn move_to_end(&mut self) {
        while let Some(byte) = self.ahead.pop() {
            self.text.push(byte);
        }
    }

    /// Takes the escape sequence that `rest` completes, as ECMA-48 delimits it.
    #[inline(always)]
    fn obey<'a>(&mut self, rest: &'a [u8]) -> &'a [u8] {
        // Nearly all are colours, of a short number or two.
        let (mut in_red, mut codes) = (self.in_red, rest.strip_prefix(b"[").unwrap_or_default());
        loop {
            let (code, end, after) = match *codes {
                [end @ b'm', ref after @ ..] => (0, end, after),
                [ones @ b'0'..=b'9', end @ (b'm' | b';'), ref after @ ..] => (ones & 15, end, after),
                [tens @ b'0'..=b'9', ones @ (b'0'..=b'7' | b'9'), end @ (b'm' | b';'), ref after @ ..] => {
                    ((tens & 15) * 10 + (ones & 15), end, after)
                }
                _ => return self.obey_any(rest),
            };
            (in_red, codes) = (is_red(code).unwrap_or(in_red), after);
            if end == b'm' {
                self.in_red = in_red;
                return after;
            }
        }
    }

    fn obey_any<'a>(&mut self, rest: &'a [u8]) -> &'a [u8] {
        let while_in =
            |bytes: &[u8], last| bytes.iter().take_while(|&byte| (b' '..=last).contains(byte)).count();
        let (parameters, ending) = match rest {
            [b'[', body @ ..] => body.split_at(while_in(body, b'?')),
            // A title or a link. It ends at a bell, or at `ESC \`, which is a sequence of its own.
            [b']' | b'P' | b'_' | b'^', body @ ..] => {
                let end = memchr2(BELL, ESC, body).unwrap_or(body.len());
                return body[end..].strip_prefix(&[BELL]).unwrap_or(&body[end..]);
            }
            _ => rest.split_at(while_in(rest, b'/')),
        };
        let [last @ b'0'..=b'~', after @ ..] = ending else { return ending };
        let count = || leading_number(parameters).map_or(1, |(count, _)| count.clamp(1, 9999) as usize);
        self.erases |= rest[0] == b'[' && *last == b'K';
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

/// `None` if that code leaves the colour as it is.
#[inline]
fn is_red(code: u8) -> Option<bool> {
    match code {
        31 | 41 | 91 | 101 => Some(true),
        0 | 30..=37 | 39 | 49 | 90..=97 => Some(false),
        _ => None,
    }
}

fn is_red_after(parameters: &[u8], mut in_red: bool) -> bool {
    let number =
        |digits: &[u8]| digits.iter().fold(0u8, |n, digit| n.saturating_mul(10).saturating_add(digit & 15));
    let mut codes = parameters.split(|&byte| byte == b';' || byte == b':').map(number);
    while let Some(code) = codes.next() {
        match code {
            38 | 48 if codes.next() == Some(5) => in_red = matches!(codes.next(), Some(1 | 9 | 160 | 196)),
            38 | 48 => {
                in_red = matches!([(); 3].map(|()| codes.next()), [Some(160..), Some(..100), Some(..100)])
            }
            _ => in_red = is_red(code).unwrap_or(in_red),
        }
    }
    in_red
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(line: &str) -> (String, bool) {
        let mut screen = Screen::default();
        let drawn = screen.draw(Written::of(line.as_bytes()));
        (String::from_utf8(drawn.text.into()).unwrap(), drawn.traits.contains(Traits::RED))
    }

    #[test]
    fn it_shows_what_a_terminal_would() {
        for (line, shown) in [
            ("  as it is \t", "  as it is \t"),
            ("kept\x08\x08", "kept"),
            ("at 10%\x08\x08\x0895", "at 95%"),
            ("name\x1b[3Cvalue\x1b[40Gend\x1b[2;1Hnext\x1b[12D", "name   value end next"),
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
        for other in ["\x1b[31m \x1b[mx", "\x1b[38;5;31mx", "\x1b[38;2;31;31;31mx", "\x1b[31ma\x1b[m\x1b[Gb"]
        {
            assert!(!drawn(other).1, "{other:?}");
        }
    }
}
