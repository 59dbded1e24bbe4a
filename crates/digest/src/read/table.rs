//! Tells whether most lines have the same columns, and splits a line into them.

use dsh_spill_scan::lanes::{Lanes, count, positions};

use super::watch::MAX_SLOTS;
use crate::text::tokens::Token;

/// In a table that spaces align, later columns are mostly free text.
const MAX_ALIGNED_COLUMNS: usize = 12;

#[derive(Clone, Copy, PartialEq)]
pub struct Table {
    /// A space stands for any number of them.
    separator: u8,
    columns: usize,
}

impl Table {
    pub fn of<'a>(sample: impl Iterator<Item = &'a [u8]> + Clone) -> Option<Self> {
        let rows = sample.clone().count();
        let usual = |columns_in: &dyn Fn(&[u8]) -> usize, spread: usize| {
            let mut counts: Vec<_> = sample.clone().map(columns_in).collect();
            counts.sort_unstable();
            let (low, high) = (*counts.get(counts.len() / 8)?, counts[counts.len() * 7 / 8]);
            (counts.len() >= 16 && low >= 2 && high - low <= spread).then_some(low)
        };
        let separated = |separator: u8| {
            // In a sentence, a space follows a comma or a colon.
            let marks = |lanes: &Lanes| {
                [lanes.equal(separator)
                    & if b",:".contains(&separator) { !(lanes.equal(b' ') >> 1) } else { !0 }]
            };
            let lacks_it = |line: &&[u8]| memchr::memchr(separator, line).is_none();
            // That is quicker to tell than how many columns each line has.
            sample.clone().filter(lacks_it).nth(rows / 8).is_none().then_some(())?;
            let has_times = separator == b':' && sample.clone().take(4).any(|line| line.contains(&b' '));
            let columns_in = |line: &[u8]| {
                line.split(|&byte| byte == b'"').step_by(2).map(|part| count(part, marks)[0]).sum::<usize>()
                    + 1
            };
            Some(Self { separator, columns: usual(&columns_in, 0).filter(|_| !has_times)? })
        };
        let aligned = || {
            let columns = usual(&|line| words(line).count(), 1)?;
            Some(Self { separator: b' ', columns: columns.min(MAX_ALIGNED_COLUMNS) })
        };
        b"\t;|,:".iter().find_map(|&separator| separated(separator)).or_else(aligned)
    }

    pub fn is_aligned(self) -> bool {
        self.separator == b' '
    }

    /// Fills `tokens` with a value for each column, and returns whether the line has those columns.
    pub fn split(self, line: &[u8], tokens: &mut Vec<Token>) -> bool {
        let token = |field: &[u8]| Token::of_field(field.trim_ascii(), self.separator == b';');
        tokens.clear();
        if self.is_aligned() {
            // A mark in the first or the second column, as `git status` has it, counts with its place.
            let mut words = words(line);
            let first = words.next().map(|word| {
                if word.len() <= 2 && line.len() > 2 && !word[0].is_ascii_digit() {
                    Token::word(&line[..2])
                } else {
                    token(word)
                }
            });
            tokens.extend(first.into_iter().chain(words.map(token)).take(self.columns));
            return tokens.len() == self.columns;
        }
        let (mut start, mut columns, mut is_quoted) = (0, 0, false);
        for end in positions(line, |lanes| lanes.any_of([self.separator, b'"'])).chain([line.len()]) {
            if line.get(end) == Some(&b'"') {
                is_quoted = !is_quoted;
            } else if !is_quoted || end == line.len() {
                tokens.extend((columns < MAX_SLOTS).then(|| token(&line[start..end])));
                (start, columns) = (end + 1, columns + 1);
            }
        }
        columns >= self.columns
    }
}

fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|&byte| byte == b' ').filter(|word| !word.is_empty())
}
