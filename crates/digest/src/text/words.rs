//! The words that failures are told by, and where they are in a line. It looks only where a word can start,
//! which is why it beats aho-corasick: `cargo bench --bench words` compares the two.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::LazyLock;

use dsh_spill_scan::lanes::{LANES, Lanes};
use multiversion::multiversion;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    #[default]
    None,
    Warning,
    /// Words that failures use, and other lines too.
    Trouble,
    Failure,
}

/// Failures when a tool prints them as a label, and otherwise trouble.
const LABELS: &str = "error|errors|err|fail|fails|failed|failing|failure|failures|fatal|exception|panic|critical|\
    severe|crash|abort|aborted|erreur|fehler|errore|erro|échec|ошибка|Ошибка|ОШИБКА";

const CRASHES: &str = "segmentation fault|core dumped|undefined reference";

const FAILURES: &str = "traceback|panicked|crashed|assertion|\
    caused by|unhandled|uncaught|out of memory|stack overflow|deadlock|data race|sanitizer:|command not found|\
    ✗|✘|✖|✕|❌|⨯|错误|失败|异常|报错|致命|崩溃|錯誤|失敗|異常|エラー|例外|오류|실패|에러";

const TROUBLES: &str = "cannot|can't|could not|couldn't|unable to|not found|no such|does not|doesn't|did not|\
    didn't|is not|not be|denied|refused|rejected|timed out|timeout|expected|unexpected|actual|received|assert|invalid|\
    illegal|missing|undefined|unknown|unresolved|unsupported|unrecognized|incompatible|mismatch|conflict|killed|\
    terminated|exceeded|broken|violation|offense|offenses|problem|problems|must be|not defined|not allowed|not permitted|\
    incorrect|wrong|nan|issues|fehlgeschlagen|falló|falha|не удалось|超时|无法|未找到|找不到|不存在|拒绝|期望|实际";

const WARNINGS: &str = "warn|warning|warnings|deprecated:|警告|경고|предупреждение";

/// A program has ended badly, unless a 0 follows.
const VERDICTS: &str =
    "exited with|exit status|exit code|exit with|exit=|exitcode|returned non-zero|make: ***|]: ***";

#[derive(Clone, Copy, PartialEq)]
pub enum Word {
    Label,
    Verdict,
    /// It says by itself that a program has ended badly.
    Crash,
    Plain(Severity),
}

/// By their slots, and the longest first. Most slots are empty, which rules out most positions at once.
static WORDS: LazyLock<Table> = LazyLock::new(|| {
    let lists = [
        (LABELS, Word::Label),
        (VERDICTS, Word::Verdict),
        (CRASHES, Word::Crash),
        (FAILURES, Word::Plain(Severity::Failure)),
        (TROUBLES, Word::Plain(Severity::Trouble)),
        (WARNINGS, Word::Plain(Severity::Warning)),
    ];
    let mut words: Vec<_> = lists
        .iter()
        .flat_map(|&(list, word)| list.split('|').map(move |each| (each.as_bytes(), word)))
        .collect();
    words.sort_by_key(|(written, _)| (slot_of(written), Reverse(written.len())));
    let mut slots = vec![0..0; SLOTS];
    for (at, (written, _)) in (0..).zip(&words) {
        let slot = &mut slots[slot_of(written).unwrap_or_default()];
        *slot = if slot.end == 0 { at } else { slot.start }..at + 1;
    }
    let mut fourths = [0; SLOTS];
    for (written, _) in &words {
        fourths[slot_of(written).unwrap_or_default()] |=
            written.get(3).map_or(u32::MAX, |&byte| bit_of(byte));
    }
    Table { words, slots, fourths }
});

const SLOTS: usize = 1 << 10;

struct Table {
    words: Vec<(&'static [u8], Word)>,
    /// Which of `words` each slot has.
    slots: Vec<Range<u16>>,
    /// The bits of their fourth bytes, since many a harmless word starts as one of them does.
    fourths: [u32; SLOTS],
}

/// A hash of the first three bytes, in whichever case.
#[inline(always)]
fn slot_of(text: &[u8]) -> Option<usize> {
    text.first_chunk().map(|&[a, b, c]| slot_of_four([a, b, c, 0]))
}

#[inline(always)]
fn slot_of_four(opening: [u8; 4]) -> usize {
    let three = (u32::from_le_bytes(opening) | 0x20_2020) << 8;
    (three.wrapping_mul(0x9E37_79B1) >> (32 - SLOTS.ilog2())) as usize
}

/// It is the same in either case.
#[inline(always)]
fn bit_of(byte: u8) -> u32 {
    1 << (byte % 32)
}

/// Every word that [`find`] looks for.
pub fn all() -> impl Iterator<Item = &'static [u8]> {
    WORDS.words.iter().map(|&(written, _)| written)
}

/// Whether a word that can announce a failure starts at that position.
#[inline]
pub fn is_grave_at(text: &[u8], start: usize) -> bool {
    WORDS.word_at(text, start).is_some_and(|(_, word)| matches!(word, Word::Label | Word::Crash))
}

/// From left to right, and none inside another.
pub fn find(text: &[u8]) -> impl Iterator<Item = (Range<usize>, Word)> {
    let next = |from| first_from(&WORDS, text, from);
    let mut reached = Some(0);
    std::iter::from_fn(move || {
        let found = next(reached?);
        reached = found.as_ref().map(|(range, _)| range.end);
        found
    })
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn first_from(table: &Table, text: &[u8], from: usize) -> Option<(Range<usize>, Word)> {
    // The filter compares each byte with the two before it, so the first two bytes of a line are checked one by one.
    if let Some(found) = (from..2).find_map(|start| table.word_at(text, start)) {
        return Some(found);
    }
    let mut offset = from.saturating_sub(2);
    while offset + 4 < text.len() {
        // The last lanes are read back from the end, which saves copying them.
        let back = if text.len() >= LANES { (offset + LANES).saturating_sub(text.len()) } else { 0 };
        let mut starts = (two_before_starts(&Lanes::of(&text[offset - back..])) & u64::MAX >> 2) >> back;
        while starts != 0 {
            if let Some(found) = table.word_at(text, offset + 2 + starts.trailing_zeros() as usize) {
                return Some(found);
            }
            starts &= starts - 1;
        }
        offset += LANES - 2;
    }
    None
}

impl Table {
    #[inline(always)]
    fn word_at(&self, text: &[u8], start: usize) -> Option<(Range<usize>, Word)> {
        let rest = text.get(start..)?;
        let opening = match *rest {
            [a, b, c, d, ..] => [a, b, c, d],
            [a, b, c] => [a, b, c, 0],
            _ => return None,
        };
        let slot = slot_of_four(opening);
        if self.fourths[slot] & bit_of(opening[3]) == 0 {
            return None;
        }
        self.word_in(slot, rest).map(|(length, word)| (start..start + length, word))
    }

    /// Which word of that slot `rest` starts with, and its length.
    #[inline(never)]
    fn word_in(&self, slot: usize, rest: &[u8]) -> Option<(usize, Word)> {
        let is_here = |written: &[u8]| {
            rest.get(..written.len()).is_some_and(|here| {
                here[written.len() - 1] | 0x20 == written[written.len() - 1] | 0x20
                    && here.eq_ignore_ascii_case(written)
            })
        };
        let alike = &self.words[self.slots[slot].start.into()..self.slots[slot].end.into()];
        alike.iter().find(|(written, _)| is_here(written)).map(|&(written, word)| (written.len(), word))
    }
}

/// A word can start after what is not a letter, after `\n` in JSON, at a capital as in `TypeError`, and at
/// any character beyond ASCII.
#[inline(always)]
fn two_before_starts(lanes: &Lanes) -> u64 {
    let (letters, capitals) = (lanes.letters(), lanes.within(b'A'..=b'Z'));
    let after_gap = letters >> 2 & (!letters >> 1 | lanes.equal(b'\\'));
    after_gap | (capitals | lanes.within(0xC0..=0xFF) | lanes.equal(b']')) >> 2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_is_found_whole_wherever_it_stands() {
        for &(written, _) in &WORDS.words {
            for indent in 0..130 {
                let line = [vec![b' '; indent], written.to_ascii_uppercase()].concat();
                assert!(find(&line).map(|(range, _)| range).eq(Some(indent..line.len())), "{line:?}");
            }
        }
    }
}
