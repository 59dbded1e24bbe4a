//! Writes the copy. Removing every `↩` that ends a line, with its newline, gives back the lines as they were.

use std::io::{self, BufWriter, Read, Write};

use memchr::memchr;

use super::MAX_LINE_BYTES;
use super::breaks::best_break;

const BREAK_MARK: &[u8] = "↩".as_bytes();
const VISIBLE_NUL: &[u8] = "␀".as_bytes();
const CHUNK_BYTES: usize = 128 << 10;

/// Enough of a line to place its next break, however the line goes on.
const LOOKAHEAD: usize = MAX_LINE_BYTES + 8;

/// Returns how many bytes the copy takes.
pub fn wrap(mut source: impl Read, sink: impl Write) -> io::Result<u64> {
    let mut out = Output { sink: BufWriter::with_capacity(CHUNK_BYTES, sink), bytes: 0 };
    let mut pending = Vec::with_capacity(CHUNK_BYTES + LOOKAHEAD);
    loop {
        let carried = pending.len();
        let ended = source.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut pending)? < CHUNK_BYTES;
        show_nuls(&mut pending, carried);
        let mut done = 0;
        while pending.len() - done > if ended { 0 } else { LOOKAHEAD } {
            done += out.write_row(&pending[done..])?;
        }
        if ended {
            return out.sink.flush().map(|()| out.bytes);
        }
        pending.drain(..done);
    }
}

fn show_nuls(text: &mut Vec<u8>, from: usize) {
    let Some(first) = memchr(0, &text[from..]) else { return };
    for run in text.split_off(from + first).split(|&byte| byte == 0).skip(1) {
        text.extend_from_slice(VISIBLE_NUL);
        text.extend_from_slice(run);
    }
}

struct Output<W: Write> {
    sink: BufWriter<W>,
    bytes: u64,
}

impl<W: Write> Output<W> {
    /// Writes one line of the copy, and returns how much of `text` it took.
    fn write_row(&mut self, text: &[u8]) -> io::Result<usize> {
        let nearby = &text[..text.len().min(LOOKAHEAD)];
        let line = memchr(b'\n', nearby).map_or(nearby, |newline| &nearby[..=newline]);
        let body = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line);
        let limit = MAX_LINE_BYTES - BREAK_MARK.len();

        // A real line that ends in the mark gets a break after it, or it would pass for a broken one.
        let looks_broken = body.len() < line.len() && body.ends_with(BREAK_MARK);
        if !looks_broken && body.len() <= MAX_LINE_BYTES {
            return self.write(line).map(|()| line.len());
        }
        let end = if body.len() <= limit { body.len() } else { best_break(body, limit) };
        [&body[..end], BREAK_MARK, b"\n"].into_iter().try_for_each(|part| self.write(part)).map(|()| end)
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.bytes += bytes.len() as u64;
        self.sink.write_all(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use proptest::prelude::*;

    fn wrapped(text: &[u8]) -> Vec<u8> {
        let mut copy = Vec::new();
        assert_eq!(wrap(text, &mut copy).unwrap(), copy.len() as u64);
        copy
    }

    #[test]
    fn short_lines_are_left_as_they_are() {
        let text = format!("\u{FEFF}a\r\n\n{}\r\nlast", "é".repeat(1000)).repeat(200);
        assert_eq!(wrapped(text.as_bytes()), text.as_bytes());
    }

    #[test]
    fn a_real_line_that_ends_in_the_mark_is_told_apart() {
        assert_eq!(wrapped("a↩\nb↩\r\n".as_bytes()), "a↩↩\n\nb↩↩\n\r\n".as_bytes());
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn every_line_fits_and_nothing_is_lost(
            offset in prop_oneof![Just(0), CHUNK_BYTES - 3000..CHUNK_BYTES],
            runs in prop::collection::vec(("[a, \\\\n\0\r\n↩é中。😀\u{301}]", prop_oneof![1..3usize, 495..2005usize]), 0..9),
        ) {
            let text = "a ".repeat(offset / 2) + &runs.iter().map(|(c, times)| c.repeat(*times)).collect::<String>();
            let copy = String::from_utf8(wrapped(text.as_bytes())).unwrap();
            prop_assert!(copy.lines().all(|line| line.len() <= 2000));
            prop_assert!(copy.replace("↩\n", "") == text.replace('\0', "␀"));
        }

        #[test]
        fn invalid_utf8_is_carried_over(bytes in prop::collection::vec(prop_oneof![0x80..=0xE1u8, Just(b'a')], 0..5000)) {
            let copy = wrapped(&bytes);
            let rows = copy.split(|&byte| byte == b'\n').map(|row| row.strip_suffix(BREAK_MARK).unwrap_or(row));
            prop_assert_eq!(rows.collect::<Vec<_>>().concat(), bytes);
        }
    }
}
