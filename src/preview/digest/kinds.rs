//! Counts lines that are alike. A kind is a line without its numbers, ids and punctuation. A family is
//! looser, and takes in lines that differ by a name.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use multiversion::multiversion;

use super::form::Look;
use super::signal::{Signal, signal_of};
use super::words::Severity;
use crate::text::lanes::{self, LANES, Lanes};

/// Past this, the rarest are forgotten.
const MAX_KINDS: usize = 28_000;

pub type Key = u64;

/// The one family of every test that passed.
const PASSES: Key = 1;

#[derive(Clone, Copy, Default)]
pub struct Kind {
    pub count: u32,
    pub family: Key,
    pub signal: Signal,
    pub look: Look,
    /// Some of its lines were left out without being counted.
    pub is_undercounted: bool,
}

#[derive(Default)]
pub struct Kinds {
    kinds: HashMap<Key, Kind>,
    /// How many kinds each has.
    families: HashMap<Key, u32>,
}

impl Kinds {
    /// Only the first line of a kind is read closely, which is what makes a long log quick.
    pub fn count(&mut self, line: &[u8]) -> (Key, Kind) {
        let key = key_of(line);
        if let Some(kind) = self.kinds.get_mut(&key) {
            kind.count = kind.count.saturating_add(1);
            let signal = if kind.signal.hangs_on_number { signal_of(line) } else { kind.signal };
            return (key, Kind { signal, ..*kind });
        }
        forget_rarest(&mut self.kinds, |kind| kind.count);
        forget_rarest(&mut self.families, |&kinds| kinds);
        let signal = signal_of(line);
        let look = Look::of(line, signal.severity);
        let family = if look == Look::Pass { PASSES } else { family_of(line, signal.severity) };
        let kinds_in_family = self.families.entry(family).or_default();
        *kinds_in_family = kinds_in_family.saturating_add(1);
        let kind = Kind { count: 1, family, signal, look, is_undercounted: false };
        self.kinds.insert(key, kind);
        (key, kind)
    }

    pub fn get(&self, key: Key) -> Kind {
        self.kinds.get(&key).copied().unwrap_or(Kind { count: 1, is_undercounted: true, ..Kind::default() })
    }

    pub fn kinds_in(&self, family: Key) -> u32 {
        self.families.get(&family).copied().unwrap_or(1)
    }

    pub fn mark_undercounted(&mut self, key: Key) {
        self.kinds.entry(key).and_modify(|kind| kind.is_undercounted = true);
    }
}

fn forget_rarest<T>(table: &mut HashMap<Key, T>, count: impl Fn(&T) -> u32) {
    let mut least = 1u64;
    while table.len() >= if least == 1 { MAX_KINDS } else { MAX_KINDS / 2 } {
        least *= 2;
        table.retain(|_, entry| u64::from(count(entry)) >= least);
    }
}

/// A hash of the words that have no digit in them. Chinese has no spaces, so a character beyond ASCII is
/// kept whatever stands next to it.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt"))]
pub fn key_of(mut line: &[u8]) -> Key {
    let (mut hash, mut id_goes_on) = (0, 0);
    while !line.is_empty() {
        let bytes = &lanes::padded::<{ LANES + 16 }>(line);
        let lanes = Lanes::of(bytes);
        let digits = lanes.within(b'0'..=b'9');
        let words = lanes.letters() | digits;
        let ids = runs_holding(digits | id_goes_on & words, words);
        let mut kept = words & !ids | lanes.beyond_ascii();
        // What may go on past these lanes is left for the next, unless it fills them.
        let open = if line.len() > LANES { kept.leading_ones().max(words.leading_ones()) % 64 } else { 0 };
        kept &= u64::MAX >> open;
        let (mut firsts, mut lasts) = (kept & !(kept << 1), kept & !(kept >> 1));
        while firsts != 0 {
            let (mut start, last) =
                (firsts.trailing_zeros() as usize, lasts.trailing_zeros() as usize % LANES);
            while last - start >= 16 {
                hash = mix(hash, &bytes[start..], 16);
                start += 16;
            }
            hash = mix(hash, &bytes[start..], last - start + 1);
            (firsts, lasts) = (firsts & (firsts - 1), lasts & (lasts - 1));
        }
        id_goes_on = u64::from(open == 0) & ids >> 63;
        line = line.get(LANES - open as usize..).unwrap_or_default();
    }
    hash
}

/// The runs of ones in `runs` that hold one of `seeds`. A carry spreads each seed up, and doubling steps down.
#[inline]
fn runs_holding(seeds: u64, mut runs: u64) -> u64 {
    let mut held = (seeds.wrapping_add(runs) ^ runs) & runs | seeds;
    for step in [1, 2, 4, 8, 16, 32] {
        held |= held >> step & runs;
        runs &= runs >> step;
    }
    held
}

/// Takes in the first `length` of 16 bytes.
#[inline]
fn mix(hash: u64, bytes: &[u8], length: usize) -> u64 {
    const ONES_THEN_ZEROS: &[u8] = [[0xFF; 16], [0; 16]].as_flattened();
    let load = |bytes| u128::from_le_bytes(lanes::padded(bytes));
    let piece = load(bytes) & load(&ONES_THEN_ZEROS[16 - length..]);
    let (low, high) =
        (piece as u64 ^ hash ^ 0x243F_6A88_85A3_08D3, (piece >> 64) as u64 ^ 0x9E37_79B9_7F4A_7C15);
    let product = u128::from(low) * u128::from(high);
    product as u64 ^ (product >> 64) as u64
}

/// The first word, and how many there are.
fn family_of(line: &[u8], severity: Severity) -> Key {
    let mut starts =
        line.trim_ascii_start().split(|&byte| byte == b' ').map(|word| &word[..word.len().min(8)]);
    let first = starts.find_map(|start| Some(key_of(start)).filter(|&key| key != 0));
    let [gaps] = lanes::count(line.trim_ascii(), |lanes| [lanes.equal(b' ') & !lanes.equal(b' ') >> 1]);
    FixedState::default().hash_one((first, gaps, severity))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use proptest::prelude::*;

    #[test]
    fn numbers_ids_and_padding_make_no_new_kind() {
        let key = |line: &str| key_of(line.as_bytes());
        assert_eq!(key("GET /a/7 req=ab12-9f 3 ms ..."), key("GET /a/1234   req=0c-x7Kp2 45 ms ......"));
        assert_eq!(key("第1条：完成"), key("第4096条：完成"));
        assert_ne!(key("第1条：完成"), key("第1条：失败"));
        assert_ne!(key("test 1 ok"), key("test 1 FAILED"));
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn only_the_words_count_wherever_they_fall(
            pieces in prop::collection::vec(("[a-z]{1,40}|[中文]{1,50}", "[ .]{1,70}", "[a-f]{0,20}7[0-9a-f]{0,150}"), 1..6),
        ) {
            let plain: String = pieces.iter().map(|(word, ..)| format!("{word} ")).collect();
            let noisy: String = pieces.iter().map(|(word, padding, id)| format!("{padding}{id}:{word}")).collect();
            prop_assert_eq!(key_of(noisy.as_bytes()), key_of(plain.as_bytes()));
            for at in (0..plain.len()).filter(|&at| plain.as_bytes()[at] != b' ') {
                let mut other = plain.clone().into_bytes();
                other[at] = if other[at].is_ascii() { b'Z' } else { 0xFF };
                prop_assert_ne!(key_of(&other), key_of(plain.as_bytes()));
            }
        }
    }

    #[test]
    fn a_common_kind_is_counted_through_any_number_of_others() {
        let mut kinds = Kinds::default();
        for n in 0..200_000u32 {
            let word: Vec<u8> =
                format!("{n:o}").bytes().map(|digit| b"bdfkmqvz"[usize::from(digit & 7)]).collect();
            kinds.count(&word);
            assert_eq!(kinds.count(b"again").1.count, n + 1);
        }
        assert!(kinds.kinds.len() <= MAX_KINDS && kinds.families.len() <= MAX_KINDS);
    }
}
