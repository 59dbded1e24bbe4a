//! The words that failures are told by, and where they are in a line.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::LazyLock;

use crate::text::lanes::{self, Lanes};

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
    severe|crash|crashed|abort|aborted|erreur|fehler|errore|erro|échec|ошибка|Ошибка|ОШИБКА";

const FAILURES: &str = "traceback|panicked|segmentation fault|core dumped|undefined reference|assertion|\
    caused by|unhandled|uncaught|out of memory|stack overflow|deadlock|data race|sanitizer:|command not found|\
    ✗|✘|✖|✕|❌|⨯|错误|失败|异常|报错|致命|崩溃|錯誤|失敗|異常|エラー|例外|오류|실패|에러";

const TROUBLES: &str = "cannot|can't|could not|couldn't|unable to|not found|no such|does not|doesn't|did not|\
    didn't|is not|not be|denied|refused|rejected|timed out|timeout|expected|unexpected|actual|received|assert|invalid|\
    illegal|missing|undefined|unknown|unresolved|unsupported|unrecognized|incompatible|mismatch|conflict|killed|\
    terminated|exceeded|broken|violation|offense|offenses|problem|problems|must be|not defined|not allowed|not permitted|\
    incorrect|wrong|issues|fehlgeschlagen|falló|falha|не удалось|超时|无法|未找到|找不到|不存在|拒绝|期望|实际";

const WARNINGS: &str = "warn|warning|warnings|警告|경고|предупреждение";

/// A program has ended badly, unless a 0 follows.
const VERDICTS: &str = "exited with|exit status|exit code|exit with|returned non-zero|make: ***|]: ***";

#[derive(Clone, Copy, PartialEq)]
pub enum Word {
    Label,
    Verdict,
    Plain(Severity),
}

/// By their slots, and the longest first. Most slots are empty, which rules out most places at once.
static WORDS: LazyLock<Table> = LazyLock::new(|| {
    let lists = [
        (LABELS, Word::Label),
        (VERDICTS, Word::Verdict),
        (FAILURES, Word::Plain(Severity::Failure)),
        (TROUBLES, Word::Plain(Severity::Trouble)),
        (WARNINGS, Word::Plain(Severity::Warning)),
    ];
    let mut words: Vec<_> = lists
        .iter()
        .flat_map(|&(list, word)| list.split('|').map(move |each| (each.as_bytes(), word)))
        .collect();
    words.sort_by_key(|(written, _)| (slot_of(written), Reverse(written.len())));
    let first_in = |slot| words.partition_point(|(written, _)| slot_of(written) < Some(slot));
    Table {
        firsts: std::array::from_fn(|slot| u8::try_from(first_in(slot)).expect("the lists are short")),
        words,
    }
});

const SLOTS: usize = 1 << 12;

struct Table {
    words: Vec<(&'static [u8], Word)>,
    /// Where in `words` each slot starts.
    firsts: [u8; SLOTS + 1],
}

/// A hash of the first three bytes, in whichever case.
fn slot_of(text: &[u8]) -> Option<usize> {
    let opening = text.first_chunk().map(|&[a, b, c]| u32::from_le_bytes([a, b, c, 0]) | 0x20_2020)?;
    Some((opening.wrapping_mul(0x9E37_79B1) >> (32 - SLOTS.ilog2())) as usize)
}

/// From left to right, and none inside another.
pub fn find(text: &[u8]) -> impl Iterator<Item = (Range<usize>, Word)> {
    let (Table { words, firsts }, mut reached) = (&*WORDS, 0);
    let starts = (0..text.len().min(2)).chain(lanes::places(text, two_before_starts).map(|at| at + 2));
    starts.filter_map(move |start| {
        let (rest, slot) = (&text[start..], slot_of(&text[start..])?);
        let is_here =
            |written: &[u8]| rest.get(..written.len()).is_some_and(|here| here.eq_ignore_ascii_case(written));
        let alike = &words[firsts[slot].into()..firsts[slot + 1].into()];
        let &(written, word) = alike.iter().find(|(written, _)| start >= reached && is_here(written))?;
        reached = start + written.len();
        Some((start..reached, word))
    })
}

/// A word can start after what is not a letter, after `\n` in JSON, at a capital as in `TypeError`, and at
/// any character beyond ASCII.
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
