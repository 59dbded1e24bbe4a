//! What a terminal would show of one line.

use memchr::{memchr, memchr2, memchr3, memrchr};

use crate::text::is_continuation;

const ESC: u8 = 0x1B;
const BELL: u8 = 0x07;
const BACKSPACE: u8 = 0x08;

/// A line that is drawn on, in a buffer that is reused.
#[derive(Default)]
pub struct Screen {
    text: Vec<u8>,
    in_red: bool,
    has_red: bool,
    /// The cursor has gone back to the start, so the next text replaces what is there.
    rewound: bool,
}

pub struct Drawn<'a> {
    pub text: &'a [u8],
    pub has_red: bool,
    /// It was written for a terminal.
    pub is_styled: bool,
}

impl Screen {
    pub fn draw<'a>(&'a mut self, line: &'a [u8]) -> Drawn<'a> {
        let line = without_timestamp(line.strip_suffix(b"\r").unwrap_or(line));
        if memchr3(ESC, b'\r', BACKSPACE, line).is_none() {
            return Drawn { text: line, has_red: false, is_styled: false };
        }
        self.last_frame(line);
        Drawn { text: &self.text, has_red: self.has_red, is_styled: true }
    }

    /// Draws the last frame that shows anything, and returns where it starts.
    pub fn last_frame(&mut self, mut line: &[u8]) -> usize {
        loop {
            let start = memrchr(b'\r', line).map_or(0, |cr| cr + 1);
            self.draw_frame(&line[start..]);
            if start == 0 || !self.text.trim_ascii_end().is_empty() {
                return start;
            }
            line = &line[..start - 1];
        }
    }

    fn draw_frame(&mut self, mut rest: &[u8]) {
        self.text.clear();
        (self.in_red, self.has_red, self.rewound) = (false, false, false);
        while let Some(at) = memchr2(ESC, BACKSPACE, rest) {
            self.print(&rest[..at]);
            let (control, after) = (rest[at], &rest[at + 1..]);
            rest = if control == ESC { self.obey(after) } else { self.rub_out(after) };
        }
        self.print(rest);
    }

    fn print(&mut self, text: &[u8]) {
        let is_visible = !text.trim_ascii_start().is_empty();
        if is_visible && std::mem::take(&mut self.rewound) {
            self.text.clear();
        }
        self.has_red |= self.in_red && is_visible;
        self.text.extend_from_slice(text);
    }

    fn rub_out<'a>(&mut self, rest: &'a [u8]) -> &'a [u8] {
        while self.text.pop().is_some_and(is_continuation) {}
        rest
    }

    /// Takes the escape sequence that `rest` completes, as ECMA-48 delimits it.
    fn obey<'a>(&mut self, rest: &'a [u8]) -> &'a [u8] {
        let while_in =
            |bytes: &[u8], last| bytes.iter().take_while(|&byte| (b' '..=last).contains(byte)).count();
        let (before_final, ending) = match rest {
            [b'[', body @ ..] => body.split_at(while_in(body, b'?')),
            // A title or a link. It ends at a bell, or at `ESC \`, which is a sequence of its own.
            [b']' | b'P' | b'_' | b'^', body @ ..] => {
                let end = memchr2(BELL, ESC, body).unwrap_or(body.len());
                return body[end..].strip_prefix(&[BELL]).unwrap_or(&body[end..]);
            }
            _ => rest.split_at(while_in(rest, b'/')),
        };
        let [last @ b'0'..=b'~', after @ ..] = ending else { return ending };
        match (rest[0], before_final, last) {
            (b'[', _, b'm') => self.in_red = is_red_after(before_final, self.in_red),
            (b'[', b"" | b"0" | b"1", b'G') | (b'[', b"2", b'K') | (b'[', [_, _, ..], b'D') => {
                self.rewound = true
            }
            _ => {}
        }
        after
    }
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

/// A runner stamps every line to a fraction of a microsecond. A program's own, coarser, times are kept.
fn without_timestamp(line: &[u8]) -> &[u8] {
    const SHAPE: &[u8] = b"0000-00-00T00:00:00.000000";
    let unmarked = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line);
    let fits = |(byte, shape): (&u8, &u8)| byte == shape || (*shape == b'0' && byte.is_ascii_digit());
    match unmarked.split_at_checked(SHAPE.len()) {
        Some((stamp, rest)) if stamp[10] == b'T' && stamp.iter().zip(SHAPE).all(fits) => {
            let zone = memchr(b'Z', &rest[..rest.len().min(4)]);
            zone.and_then(|zone| rest[zone + 1..].strip_prefix(b" ")).unwrap_or(line)
        }
        _ => line,
    }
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
            ("10%\r20%\r100% done\r\x1b[K\r   \r", "100% done"),
            ("\x1b[?25l⠋ one\x1b[2K\x1b[1G⠙ two\x1b[0G", "⠙ two"),
            ("\x1b]8;;file:///a\x1b\\link\x1b]8;;\x07 \x1b(Btext\x1b", "link text"),
            ("N\x08N中\x08AME", "NAME"),
            ("\x1b[中", "中"),
            ("\u{FEFF}2026-01-05T10:00:07.1234567Z ok", "ok"),
            ("2026-01-05T10:00:07.123Z INFO started", "2026-01-05T10:00:07.123Z INFO started"),
        ] {
            assert_eq!(drawn(line).0, shown);
        }
    }

    #[test]
    fn red_counts_only_where_it_colours_text() {
        for red in ["\x1b[1;31mx", "\x1b[38;5;9mx", "\x1b[38;2;255;0;0mx"] {
            assert!(drawn(red).1, "{red:?}");
        }
        for other in ["\x1b[31m \x1b[mx", "\x1b[38;5;31mx", "\x1b[38;2;31;31;31mx", "\x1b[31ma\rb"] {
            assert!(!drawn(other).1, "{other:?}");
        }
    }
}
