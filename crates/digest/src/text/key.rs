//! Tells which lines are alike. Lines of one *kind* have the same words, and differ only in numbers, ids and
//! the punctuation between them. A *family* is looser, and takes in lines that differ by a name.

use std::hash::BuildHasher;
use std::hash::Hasher;

use dsh_spill_scan::lanes::{self, LANES, Lanes};
use fearless_simd::{Level, Simd, dispatch};
use foldhash::fast::FixedState;

pub type Key = u64;

/// A bit for each mark that makes a line another kind where it stands by itself, as the `*` of the current branch does.
const MARKS: u64 = 1 << b'*' | 1 << b'+' | 1 << b'-' | 1 << b'!' | 1 << b'?' | 1 << b'<' | 1 << b'>';

/// What one look at a line's bytes tells.
#[derive(Clone, Copy, Default)]
pub struct Shape {
    /// It is 0 for a line with no words.
    pub kind: Key,
    pub first_word: Key,
    /// How many runs of spaces part its words.
    gaps: u32,
    pub has_digits: bool,
    /// It may have five in a row, as `-----BEGIN` does.
    pub has_dashes: bool,
    pub is_ascii: bool,
}

impl Shape {
    #[inline]
    pub fn family(&self) -> Key {
        combine(self.first_word, self.gaps.into())
    }
}

/// Of the first `length` bytes of `buffer`. A kind is a hash of the words that have no digit in them.
/// Chinese has no spaces, so a character beyond ASCII is kept whatever stands next to it.
#[inline(always)]
pub fn shape_of(buffer: &[u8], length: usize) -> Shape {
    dispatch!(Level::new(), simd => shape_with(simd, buffer, length))
}

#[inline(always)]
fn shape_with(simd: impl Simd, mut buffer: &[u8], mut length: usize) -> Shape {
    let mut seen = Seen::default();
    while length > 0 {
        let step = lanes::with_padding(
            buffer,
            #[inline(always)]
            |bytes| seen.take(simd, bytes, length),
        );
        (buffer, length) = (&buffer[step..], length - step);
    }
    let Seen { words, marks, first_word, gaps, digits, beyond_ascii, has_dashes, .. } = seen;
    Shape {
        kind: if marks == 0 || words == 0 { words } else { combine(words, marks) },
        gaps,
        first_word,
        has_digits: digits != 0,
        has_dashes,
        is_ascii: beyond_ascii == 0,
    }
}

/// What a line has had so far.
#[derive(Default)]
struct Seen {
    words: Key,
    first_word: Key,
    marks: u64,
    gaps: u32,
    digits: u64,
    beyond_ascii: u64,
    has_dashes: bool,
    /// It is 1 if the last lanes ended within a word that has a digit.
    id_goes_on: u64,
}

impl Seen {
    /// Takes the next bytes of a line that has `length` left, and returns how many. A word is read 16 bytes at a time.
    #[inline(always)]
    fn take(&mut self, simd: impl Simd, bytes: &[u8; LANES + 16], length: usize) -> usize {
        let lanes = Lanes::with(simd, bytes, length);
        let (digits, spaces, beyond_ascii) = (lanes.digits(), lanes.equal(b' '), lanes.beyond_ascii());
        let words = lanes.letters() | digits;
        let ids = runs_holding(digits | self.id_goes_on & words, words);
        let kept = words & !ids | beyond_ascii;
        // What may go on past these lanes is left for the next, unless it fills them.
        let open = if length > LANES { kept.leading_ones().max(words.leading_ones()) % 64 } else { 0 };
        let kept = kept & u64::MAX >> open;
        self.gaps += (spaces & !(spaces << 1 | u64::from(self.words == 0))).count_ones();
        self.digits |= digits;
        self.beyond_ascii |= beyond_ascii;
        self.id_goes_on = u64::from(open == 0) & ids >> 63;

        let others = lanes.filled & !(words | spaces | beyond_ascii);
        let alone = others & !(words << 1 | words >> 1) & u64::MAX >> open;
        if alone != 0 {
            // Of five that two sets of lanes share, one set has three.
            let dashes = lanes.equal(b'-');
            self.has_dashes |= dashes & dashes >> 1 & dashes >> 2 != 0;
            let mut edges = alone & ((spaces << 1 | 1) | (spaces | !lanes.filled) >> 1);
            while edges != 0 {
                self.marks |= MARKS & 1u64.unbounded_shl(bytes[edges.trailing_zeros() as usize].into());
                edges &= edges - 1;
            }
        }

        let (mut firsts, mut lasts) = (kept & !(kept << 1), kept & !(kept >> 1));
        if self.first_word == 0 && firsts != 0 {
            let start = firsts.trailing_zeros() as usize;
            self.first_word = mix(0, &bytes[start..], (lasts.trailing_zeros() as usize - start).min(7));
        }
        while firsts != 0 {
            let mut start = firsts.trailing_zeros() as usize;
            let mut last = (lasts.trailing_zeros() as usize).wrapping_sub(start);
            while last >= 16 {
                self.words = mix(self.words, &bytes[start..], 15);
                (start, last) = ((start + 16) % LANES, last - 16);
            }
            self.words = mix(self.words, &bytes[start..], last);
            (firsts, lasts) = (firsts & (firsts - 1), lasts & lasts.wrapping_sub(1));
        }
        length.min(LANES - open as usize)
    }
}

/// A hash of the very bytes.
#[inline]
pub fn hash_of(text: &[u8]) -> Key {
    let mut hasher = FixedState::default().build_hasher();
    hasher.write(text);
    hasher.finish()
}

/// The same for two texts only if they differ in nothing but their digits.
pub fn without_digits(text: &[u8]) -> Key {
    without_numbers_where(text, |_| true)
}

/// The same for two messages only if they differ in free-standing numbers alone: `boto3` is not `boto4`.
pub fn without_numbers(text: &[u8]) -> Key {
    without_numbers_where(text, |before| {
        !before.last().is_some_and(|&byte| byte.is_ascii_alphabetic() || byte == b'_')
    })
}

#[inline(always)]
fn without_numbers_where(text: &[u8], is_masked_after: impl Fn(&[u8]) -> bool) -> Key {
    let (mut hash, mut start) = (0, 0);
    // The last digit of a number is found, and not the first, since a question cannot look back.
    for last in lanes::positions(text, |lanes| lanes.digits() & !(lanes.digits() >> 1)) {
        let before =
            &text[start..text[..last].iter().rposition(|byte| !byte.is_ascii_digit()).map_or(0, |at| at + 1)];
        if is_masked_after(before) {
            (hash, start) = (combine(hash, hash_of(before)), last + 1);
        }
    }
    combine(hash, hash_of(&text[start..]))
}

#[inline(always)]
pub fn combine(first: u64, second: u64) -> Key {
    let product = u128::from(first ^ 0x243F_6A88_85A3_08D3) * u128::from(second ^ 0x9E37_79B9_7F4A_7C15);
    product as u64 ^ (product >> 64) as u64
}

/// The runs of ones in `runs` that hold one of `seeds`. A carry spreads each seed up, and doubling steps down.
#[inline(always)]
fn runs_holding(seeds: u64, mut runs: u64) -> u64 {
    let mut held = (seeds.wrapping_add(runs) ^ runs) & runs | seeds;
    if held >> 1 & runs & !held == 0 {
        return held;
    }
    for step in [1, 2, 4, 8, 16, 32] {
        held |= held >> step & runs;
        runs &= runs >> step;
    }
    held
}

/// Takes in 16 bytes as far as the one at the index `last`.
#[inline(always)]
fn mix(hash: u64, bytes: &[u8], last: usize) -> u64 {
    static UP_TO: [u128; 16] = {
        let (mut masks, mut last) = ([0; 16], 0);
        while last < 16 {
            (masks[last], last) = (u128::MAX >> (8 * (15 - last)), last + 1);
        }
        masks
    };
    let piece = lanes::with_padding(bytes, |&bytes| u128::from_le_bytes(bytes)) & UP_TO[last];
    combine(piece as u64 ^ hash, (piece >> 64) as u64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn key_of(text: &[u8]) -> Key {
        shape_of(text, text.len()).kind
    }

    #[test]
    fn a_digit_in_a_name_makes_another_message() {
        assert_eq!(without_numbers(b"line 7: took 12 ms"), without_numbers(b"line 812: took 3 ms"));
        assert_ne!(without_numbers(b"no module boto3"), without_numbers(b"no module boto4"));
        assert_eq!(without_digits(b"no module boto3"), without_digits(b"no module boto44"));
    }

    #[test]
    fn numbers_ids_and_padding_make_no_new_kind() {
        let key = |line: &str| key_of(line.as_bytes());
        assert_eq!(key("GET /a/7 req=ab12-9f 3 ms ..."), key("GET /a/1234   req=0c-x7Kp2 45 ms ......"));
        assert_eq!(key("第1条：完成"), key("第4096条：完成"));
        assert_ne!(key("第1条：完成"), key("第1条：失败"));
        assert_ne!(key("  feature/a-1"), key("* feature/a-2"));
        assert_ne!(key(" a.c | 3 +++"), key(" a.c | 3 ++-"));
        assert_ne!(key("test 1 ok"), key("test 1 FAILED"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn only_the_words_count_wherever_they_fall(
            pieces in prop::collection::vec(("[a-z]{1,40}|[中文]{1,50}", "[ .]{1,70}", "[a-f]{0,20}7[0-9a-f]{0,150}"), 1..6),
        ) {
            let plain: String = pieces.iter().map(|(word, ..)| format!("{word} ")).collect();
            let noisy: String = pieces.iter().map(|(word, padding, id)| format!("{padding}{id}:{word}")).collect();
            prop_assert_eq!(key_of(noisy.as_bytes()), key_of(plain.as_bytes()));
            let on_oldest_processor = dispatch!(Level::baseline(), simd => shape_with(simd, noisy.as_bytes(), noisy.len()));
            prop_assert_eq!(on_oldest_processor.kind, key_of(plain.as_bytes()));
            for at in (0..plain.len()).filter(|&at| plain.as_bytes()[at] != b' ') {
                let mut other = plain.clone().into_bytes();
                other[at] = if other[at].is_ascii() { b'Z' } else { 0xFF };
                prop_assert_ne!(key_of(&other), key_of(plain.as_bytes()));
            }
        }
    }
}
