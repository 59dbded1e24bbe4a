//! The words that failures are told by, and where they are in a line. It looks only where a word can start,
//! which is why it beats aho-corasick: `cargo bench --bench words` compares the two.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::LazyLock;

use dsh_spill_scan::lanes::{LANES, Lanes, with_padding};
use fearless_simd::{Level, Simd, dispatch};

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

const SLOTS: usize = 1 << 11;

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
    // The factor's low byte is 0, so the fourth byte falls off.
    ((u32::from_le_bytes(opening) | 0x20_2020).wrapping_mul(0x3779_B100) >> (32 - SLOTS.ilog2())) as usize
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
    let rest = text.get(start..).unwrap_or_default();
    rest.first_chunk().is_none_or(|&four| WORDS.may_open_a_word(four))
        && matches!(WORDS.word_that_starts(rest), Some((_, Word::Label | Word::Crash)))
}

/// From left to right, and none inside another.
pub fn find(text: &[u8]) -> impl Iterator<Item = (Range<usize>, Word)> {
    find_in(text, text)
}

/// The same, and quicker, where `buffer` has the text and goes on after it.
#[inline(always)]
pub fn find_in(text: &[u8], buffer: &[u8]) -> impl Iterator<Item = (Range<usize>, Word)> {
    let mut reached = 0;
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let found = dispatch!(Level::new(), simd => WORDS.first_from(simd, (text, buffer), reached));
            reached = found.as_ref().map_or(text.len(), |(range, _)| range.end);
            found
        },
    )
}

impl Table {
    #[inline(always)]
    fn first_from(
        &self,
        simd: impl Simd,
        (text, buffer): (&[u8], &[u8]),
        mut from: usize,
    ) -> Option<(Range<usize>, Word)> {
        while from + 2 < text.len() {
            let offset = from.saturating_sub(2);
            let mut likely = with_padding::<{ LANES + 4 }, _>(
                &buffer[offset..],
                #[inline(always)]
                |bytes| {
                    let starts = starts_in(&Lanes::with(simd, bytes, text.len() - offset));
                    // The first two bytes of a line have too few before them to be ruled out.
                    let (mut starts, mut likely) =
                        (if from < 2 { (starts | 0b11) >> from << from } else { starts & !0b11 }, 0);
                    while starts != 0 {
                        let start = starts.trailing_zeros() as usize;
                        likely |=
                            u64::from(self.may_open_a_word(with_padding(&bytes[start..], |&four| four)))
                                << start;
                        starts &= starts - 1;
                    }
                    likely
                },
            );
            while likely != 0 {
                let start = offset + likely.trailing_zeros() as usize;
                if let Some((length, word)) = text.get(start..).and_then(|rest| self.word_that_starts(rest)) {
                    return Some((start..start + length, word));
                }
                likely &= likely - 1;
            }
            from = offset + LANES - 1;
        }
        None
    }

    #[inline(always)]
    fn may_open_a_word(&self, opening: [u8; 4]) -> bool {
        self.fourths[slot_of_four(opening)] & bit_of(opening[3]) != 0
    }

    /// With its length.
    #[inline(never)]
    fn word_that_starts(&self, rest: &[u8]) -> Option<(usize, Word)> {
        let slot = slot_of(rest)?;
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
fn starts_in(lanes: &Lanes<impl Simd>) -> u64 {
    let (letters, capitals) = (lanes.letters(), lanes.within(b'A'..=b'Z'));
    let after_gap = letters & (!letters << 1 | lanes.equal(b'\\') << 2);
    (after_gap | capitals) & letters >> 1 | lanes.within(0xC0..=0xFF) | lanes.equal(b']')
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
