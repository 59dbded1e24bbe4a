//! The runner's own count of the tests that failed, which ours must agree with.

use crate::text::Excerpt;
use crate::text::look::leading_number;
use crate::text::split::Line;

/// A text may have a total for each suite, and then one for all of them.
#[derive(Default)]
pub struct Totals {
    /// The last line that counts any failure, and its count.
    pub last: Option<(Excerpt, u64)>,
    sum: u64,
    lines: u64,
}

impl Totals {
    pub fn read(&mut self, line: &Line) {
        let count = failures_in(line.text);
        (self.sum, self.lines) = (self.sum.saturating_add(count), self.lines + 1);
        if count > 0 {
            self.last = Some((line.excerpt(), count));
        }
    }

    pub fn is_given(&self) -> bool {
        self.lines > 0
    }

    pub fn agree_with(&self, count: u64) -> bool {
        self.last.as_ref().is_some_and(|&(_, last)| count == last || count == self.sum)
    }
}

/// Adds up the numbers that go with a word for failures or errors, as in `3 failed` and `Errors: 2`.
fn failures_in(line: &[u8]) -> u64 {
    let is_failure = |word: &[u8]| {
        ["fail", "error"].iter().any(|start| {
            word.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start.as_bytes()))
        })
    };
    let number =
        |word: &[u8]| leading_number(word).filter(|(_, rest)| rest.is_empty()).map(|(number, _)| number);
    let in_clause = |clause: &[u8]| {
        let words: Vec<_> =
            clause.split(|byte| b" =:".contains(byte)).filter(|word| !word.is_empty()).collect();
        let at = words.iter().position(|word| is_failure(word))?;
        let before = words[..at].iter().rev().find(|word| **word != b"tests");
        match before {
            Some(&b"expected") => None,
            _ => before.and_then(|word| number(word)).or_else(|| number(words.get(at + 1)?)),
        }
    };
    line.split(|byte| b",;|().".contains(byte)).filter_map(in_clause).fold(0, u64::saturating_add)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failures_and_errors_are_added_up_and_nothing_else_is() {
        for (line, count) in [
            ("[ERROR] Tests run: 9, Failures: 1, Errors: 2, Skipped: 4", 3),
            ("=== 3 failed, 9 passed, 2 xfailed, 1 error in 2.1s ===", 4),
            ("FAILED (failures=1, errors=4, skipped=8, expected failures=5)", 5),
            ("test result: FAILED. 3 passed; 1 failed; 0 ignored", 1),
            ("      Tests  2 failed | 7 passed (9)", 2),
            ("Tests:       7 passed, 7 total", 0),
            ("90% tests passed, 1 tests failed out of 10", 1),
            ("40 Tests 2 Failures 0 Ignored", 2),
            ("ℹ fail 3", 3),
        ] {
            assert_eq!(failures_in(line.as_bytes()), count, "{line}");
        }
    }
}
