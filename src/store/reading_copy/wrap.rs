//! Writes the copy. Removing every `↩` that ends a line, with its newline, gives back the lines as they were.

use std::borrow::Cow;

use memchr::{memchr, memmem, memrchr};

use super::breaks::best_break;
use super::detect::MAX_LINE_BYTES;

const BREAK_MARK: &[u8] = "↩".as_bytes();
const VISIBLE_NUL: &[u8] = "␀".as_bytes();

/// Enough of a line to place its next break, however the line goes on.
const LOOKAHEAD: usize = MAX_LINE_BYTES + 8;

#[derive(Default)]
pub struct Wrapper {
    /// The end of the text so far, which is too short to place a break in.
    undecided: Vec<u8>,
}

impl Wrapper {
    pub fn write(&mut self, block: &[u8], out: &mut Vec<u8>) {
        let block = with_nuls_shown(block);
        let carried = self.undecided.len();
        self.undecided.extend_from_slice(&block[..block.len().min(LOOKAHEAD)]);
        let done = write_rows(&self.undecided, LOOKAHEAD, out);
        if block.len() <= LOOKAHEAD {
            return drop(self.undecided.drain(..done));
        }
        let rest = &block[done - carried..];
        rest[write_rows(rest, LOOKAHEAD, out)..].clone_into(&mut self.undecided);
    }

    pub fn finish(self, out: &mut Vec<u8>) {
        write_rows(&self.undecided, 1, out);
    }
}

fn with_nuls_shown(block: &[u8]) -> Cow<'_, [u8]> {
    match memchr(0, block) {
        Some(_) => block.split(|&byte| byte == 0).collect::<Vec<_>>().join(VISIBLE_NUL).into(),
        None => block.into(),
    }
}

/// Goes on while `least` bytes are left, and returns how many it took.
fn write_rows(text: &[u8], least: usize, out: &mut Vec<u8>) -> usize {
    let has_mark = memmem::find(text, BREAK_MARK).is_some();
    let mut rest = text;
    while rest.len() >= least {
        let taken = match memrchr(b'\n', &rest[..rest.len().min(MAX_LINE_BYTES + 1)]) {
            Some(newline) if !has_mark => {
                out.extend_from_slice(&rest[..=newline]);
                newline + 1
            }
            _ => write_row(rest, out),
        };
        rest = &rest[taken..];
    }
    text.len() - rest.len()
}

/// Writes one line of the copy, and returns how much of `text` it took.
fn write_row(text: &[u8], out: &mut Vec<u8>) -> usize {
    let nearby = &text[..text.len().min(LOOKAHEAD)];
    let line = memchr(b'\n', nearby).map_or(nearby, |newline| &nearby[..=newline]);
    let body = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line);
    let limit = MAX_LINE_BYTES - BREAK_MARK.len();

    // A real line that ends in the mark gets a break after it, or it would pass for a broken one.
    let looks_broken = body.len() < line.len() && body.ends_with(BREAK_MARK);
    if !looks_broken && body.len() <= MAX_LINE_BYTES {
        out.extend_from_slice(line);
        return line.len();
    }
    let end = if body.len() <= limit { body.len() } else { best_break(body, limit) };
    [&body[..end], BREAK_MARK, b"\n"].into_iter().for_each(|part| out.extend_from_slice(part));
    end
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use proptest::prelude::*;

    fn wrapped_in_blocks(text: &[u8], block_bytes: usize) -> Vec<u8> {
        let (mut wrapper, mut copy) = (Wrapper::default(), Vec::new());
        text.chunks(block_bytes).for_each(|block| wrapper.write(block, &mut copy));
        wrapper.finish(&mut copy);
        copy
    }

    fn wrapped(text: &[u8]) -> Vec<u8> {
        wrapped_in_blocks(text, usize::MAX)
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
            block_bytes in prop_oneof![1..9usize, 1990..2020usize, 1..6000usize],
            runs in prop::collection::vec(("[a, \\\\n\0\r\n↩é中。😀\u{301}]", prop_oneof![1..3usize, 495..2005usize]), 0..9),
        ) {
            let text = runs.iter().map(|(c, times)| c.repeat(*times)).collect::<String>();
            let copy = String::from_utf8(wrapped(text.as_bytes())).unwrap();
            prop_assert!(copy.as_bytes() == wrapped_in_blocks(text.as_bytes(), block_bytes));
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
