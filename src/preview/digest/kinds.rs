//! Counts lines that are alike. A kind is a line without its numbers, ids and punctuation. A family is
//! looser, and takes in lines that differ by a name.

use std::hash::BuildHasher;
use std::hint::select_unpredictable;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::form::Look;
use super::signal::{Severity, Signal, signal_of};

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

const LETTER: u8 = 1;
const DIGIT: u8 = 2;
/// Part of a character beyond ASCII. Chinese has no spaces, so it ends the word before it.
const WIDE: u8 = 4;

static CLASSES: [u8; 256] = {
    let mut classes = [WIDE; 256];
    let mut byte = 0u8;
    while byte < 0x80 {
        classes[byte as usize] =
            byte.is_ascii_alphabetic() as u8 * LETTER + byte.is_ascii_digit() as u8 * DIGIT;
        byte += 1;
    }
    classes
};

/// A hash of the words that have no digit in them. Every line comes here, so it takes no branch.
pub fn key_of(line: &[u8]) -> Key {
    let (mut hash, mut before_word, mut has_digit) = (0u64, 0u64, false);
    for &byte in line {
        let class = CLASSES[usize::from(byte)];
        let in_word = class & (LETTER | DIGIT) != 0;
        has_digit = in_word & (has_digit | (class == DIGIT));
        let with_byte = hash.wrapping_mul(33).wrapping_add(u64::from(byte));
        hash =
            select_unpredictable(has_digit, before_word, select_unpredictable(class == 0, hash, with_byte));
        before_word = select_unpredictable(in_word, before_word, hash);
    }
    hash
}

/// The first word, and how many there are.
fn family_of(line: &[u8], severity: Severity) -> Key {
    let mut words = line.split(|&byte| byte == b' ').filter(|word| !word.is_empty());
    let first = words.by_ref().map(|word| key_of(&word[..word.len().min(8)])).find(|&key| key != 0);
    FixedState::default().hash_one((first, words.count(), severity))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_ids_and_padding_make_no_new_kind() {
        let key = |line: &str| key_of(line.as_bytes());
        assert_eq!(key("GET /a/7 req=ab12-9f 3 ms ..."), key("GET /a/1234   req=0c-x7Kp2 45 ms ......"));
        assert_eq!(key("第1条：完成"), key("第4096条：完成"));
        assert_ne!(key("第1条：完成"), key("第1条：失败"));
        assert_ne!(key("test 1 ok"), key("test 1 FAILED"));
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
