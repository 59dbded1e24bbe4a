//! The first and last bytes of a stream, in memory bounded by their budgets.

use std::borrow::Cow;

use crate::text::{Block, Pairs, Text, without_incomplete_end, without_incomplete_start};

#[derive(Clone, Default)]
pub struct Window {
    head_budget: usize,
    tail_budget: usize,
    head: Vec<u8>,
    /// The latest bytes past the head. It is trimmed at twice its budget, which keeps pushes linear.
    tail: Vec<u8>,
    stored_total: u64,
    pairs: Pairs,
}

#[derive(Debug, PartialEq)]
pub struct Retained {
    /// Valid UTF-8 if all that was pushed is.
    pub bytes: Vec<u8>,
    /// Zero exactly when `bytes` is the whole stream.
    pub omitted_bytes: u64,
}

impl Window {
    pub fn new(head_budget: usize, tail_budget: usize) -> Self {
        Self { head_budget, tail_budget, ..Self::default() }
    }

    /// UTF-8 bytes pushed. An open pair counts as the U+FFFD it would be if the stream ended here.
    pub fn total(&self) -> u64 {
        self.stored_total + self.pairs.open_bytes() as u64
    }

    /// At least `least_to_come` more bytes will be pushed before the window is next read. Text that
    /// they will push out of the tail is counted and never encoded.
    pub fn push(&mut self, text: Text, least_to_come: usize) {
        let mut pairs = self.pairs;
        pairs.push(text, |run| self.add(run, least_to_come));
        self.pairs = pairs;
    }

    pub fn last_byte(&self) -> Option<u8> {
        let of_replacement = (self.pairs.open_bytes() > 0).then_some(0xBD);
        of_replacement.or(self.tail.last().or(self.head.last()).copied())
    }

    /// Both ends, cut at character boundaries and joined.
    pub fn finish(&self) -> Retained {
        let (head, tail) = self.ends();
        let bytes = if (head.len() + tail.len()) as u64 == self.total() {
            [head, tail].concat()
        } else {
            // No sequence can span the join, so each side decodes as it would alone.
            [without_incomplete_end(&head), without_incomplete_start(&tail)].concat()
        };
        Retained { omitted_bytes: self.total() - bytes.len() as u64, bytes }
    }

    /// The head and the tail as bytes. They never overlap.
    pub fn ends(&self) -> (Cow<'_, [u8]>, Cow<'_, [u8]>) {
        if self.pairs.open_bytes() == 0 {
            return (
                (&self.head).into(),
                self.tail[self.tail.len().saturating_sub(self.tail_budget)..].into(),
            );
        }
        let mut ended = self.clone();
        { self.pairs }.close(|run| ended.add(run, 0));
        ended.trim_tail();
        (ended.head.into(), ended.tail.into())
    }

    fn add(&mut self, text: Text, least_to_come: usize) {
        match text {
            _ if self.head.len() == self.head_budget && least_to_come >= self.tail_budget => {
                self.stored_total += text.utf8_len() as u64;
            }
            Text::Bytes(bytes) => self.store(bytes),
            Text::Latin1(bytes) if bytes.is_ascii() => self.store(bytes),
            _ => {
                let mut bytes = Block::default();
                text.encode_into(&mut bytes);
                self.store(&bytes);
            }
        }
    }

    fn store(&mut self, bytes: &[u8]) {
        self.stored_total += bytes.len() as u64;
        let (for_head, rest) = bytes.split_at(bytes.len().min(self.head_budget - self.head.len()));
        self.head.extend_from_slice(for_head);
        if rest.len() >= self.tail_budget {
            self.tail.clear();
        }
        self.tail.extend_from_slice(&rest[rest.len().saturating_sub(self.tail_budget)..]);
        if self.tail.len() / 2 >= self.tail_budget {
            self.trim_tail();
        }
    }

    fn trim_tail(&mut self) {
        self.tail.drain(..self.tail.len().saturating_sub(self.tail_budget));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{code_units, seeded};
    use proptest::prelude::*;

    fn reference(whole: &str, head: usize, tail: usize) -> Retained {
        if whole.len() <= head + tail {
            return Retained { bytes: whole.into(), omitted_bytes: 0 };
        }
        let end = (0..=head).rfind(|&at| whole.is_char_boundary(at)).unwrap();
        let start = (whole.len() - tail..).find(|&at| whole.is_char_boundary(at)).unwrap();
        Retained {
            bytes: [&whole[..end], &whole[start..]].concat().into(),
            omitted_bytes: (start - end) as u64,
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_slicing_gives_the_ends_of_the_whole(
            units in code_units(), head in 0..60usize, tail in 0..60usize, step in 1..40usize, announce: bool,
        ) {
            let mut window = Window::new(head, tail);
            let mut left = units.len();
            for slice in units.chunks(step) {
                left -= slice.len();
                window.push(Text::Utf16(slice), if announce { left } else { 0 });
            }
            prop_assert_eq!(window.finish(), reference(&String::from_utf16_lossy(&units), head, tail));
        }
    }

    #[test]
    fn finishing_leaves_an_open_pair_open() {
        let mut window = Window::new(usize::MAX, usize::MAX);
        window.push(Text::Utf16(&[0xD83D]), 0);
        assert_eq!(window.finish().bytes, "\u{FFFD}".as_bytes());
        window.push(Text::Utf16(&[0xDE00]), 0);
        assert_eq!(window.finish().bytes, "😀".as_bytes());
    }

    #[test]
    fn memory_follows_the_budget_and_not_the_input() {
        let mut window = Window::new(5, 5);
        window.push(Text::Bytes(&vec![b'x'; 1 << 20]), 0);
        (0..10_000).for_each(|_| window.push(Text::Latin1(b"abc"), 0));
        assert!(window.head.capacity() + window.tail.capacity() < 64);
    }
}
