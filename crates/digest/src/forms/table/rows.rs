//! Counts the rows of one table, and keeps those that stand out.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::columns::{Separator, marks_of};
use crate::devices::tally::Count;
use crate::devices::tokens::Token;
use crate::devices::watch::{MAX_SLOTS, Oddity, Watch};
use crate::page::notes::{Notes, clipped, counted};
use crate::text::Excerpt;
use crate::text::clues::first_failure;
use crate::text::split::Line;

/// Past this, the rows that no longer seem odd are let go.
const MAX_CANDIDATES: usize = 1024;
/// In more rows than this, a failure word is only a value, unless the command failed.
const FEW_FAILURES: usize = 8;
const MAX_FAILURES: usize = 50;
const MAX_ROWS_OF_WORDS: u64 = 32;
const MAX_VALUE_BYTES: usize = 40;
/// Fewer rows are read at a glance, and need no counts by value.
const MIN_SUMMED_ROWS: u64 = 20;

pub struct Rows {
    separator: Separator,
    /// How many fields a row has.
    pub width: usize,
    /// So many of them are watched.
    watched: usize,
    pub header: Option<Excerpt>,
    /// The header, or else the first row.
    pub first_number: u64,
    pub count: Count,
    /// Some of what was counted may be the header of another table.
    pub has_doubtful: bool,
    /// How many rows had no figure.
    pub of_words: u64,
    watch: Watch,
    /// For each column, its latest number, and whether its numbers have ever risen and ever fallen.
    trends: Vec<(f64, bool, bool)>,
    candidates: Vec<Excerpt>,
    /// How each value was written, in the columns that have few.
    values: HashMap<u32, String>,
    failures: Vec<Excerpt>,
    /// The most telling first, once [`Self::finish`] has run.
    pub odd: Vec<(Oddity, Excerpt)>,
}

impl Rows {
    pub fn new(separator: Separator, width: usize, watched: usize, first_number: u64) -> Self {
        let (count, watch, candidates, values, failures, odd) = Default::default();
        let watched = watched.min(MAX_SLOTS - 1);
        Self {
            separator,
            width,
            watched,
            header: None,
            first_number,
            count,
            has_doubtful: false,
            of_words: 0,
            watch,
            trends: vec![(f64::NAN, false, false); watched],
            candidates,
            values,
            failures,
            odd,
        }
    }

    /// `tokens` are those of its fields.
    pub fn add(&mut self, line: &Line, tokens: &mut Vec<Token>) {
        self.count.least += 1;
        if self.failures.len() < MAX_FAILURES
            && tokens.iter().any(|token| token.number.is_nan())
            && has_failure_word(line.text)
        {
            self.failures.push(line.excerpt());
        }
        if line.added_bytes > 0 {
            return;
        }
        for ((last, has_risen, has_fallen), token) in self.trends.iter_mut().zip(&*tokens) {
            *has_risen |= token.number > *last;
            *has_fallen |= token.number < *last;
            *last = token.number;
        }
        self.keep_watched(line.text, tokens);
        if !self.watch.observe(tokens, line.number) {
            return;
        }
        self.candidates.push(line.excerpt());
        let fields = self.separator.fields(line.text).zip(&tokens[1..]).zip(self.watch.varied().skip(1));
        for ((field, token), is_varied) in fields {
            if !is_varied && self.values.len() < MAX_CANDIDATES {
                let written =
                    || if field.is_empty() { "(empty)".into() } else { clipped(field, MAX_VALUE_BYTES) };
                self.values.entry(token.hash).or_insert_with(written);
            }
        }
        if self.candidates.len() > MAX_CANDIDATES {
            self.finish();
            self.candidates = self.odd.drain(..).map(|(_, row)| row).collect();
        }
    }

    /// Leaves the row's marks, and then its watched fields.
    fn keep_watched(&self, row: &[u8], tokens: &mut Vec<Token>) {
        tokens.truncate(self.watched);
        tokens.insert(0, marks_of(row, self.separator));
    }

    pub fn finish(&mut self) {
        let mut tokens = Vec::new();
        for row in std::mem::take(&mut self.candidates) {
            self.separator.split(&row.text, &mut tokens);
            self.keep_watched(&row.text, &mut tokens);
            self.odd.extend(self.watch.judge(&tokens, row.number).map(|oddity| (oddity, row)));
        }
        self.odd.sort_by_key(|(oddity, row)| {
            (Reverse(if *oddity == Oddity::RareValue { Oddity::NewValue } else { *oddity }), row.number)
        });
        self.odd.truncate(MAX_CANDIDATES / 4);
    }

    /// Its rows have figures, so a line of words alone may be the header of another table.
    pub fn has_figures(&self) -> bool {
        self.of_words * 4 < self.count.least && self.of_words < MAX_ROWS_OF_WORDS
    }

    /// Some column only ever falls, as in a profile, so the first rows are those that matter.
    pub fn is_sorted(&self) -> bool {
        self.trends.iter().any(|&(_, has_risen, has_fallen)| has_fallen && !has_risen)
    }

    /// The first rows with a failure word, if they are few or the command `has_failed`.
    pub fn failures(&self, has_failed: bool) -> &[Excerpt] {
        if has_failed || self.failures.len() <= FEW_FAILURES { &self.failures } else { &[] }
    }

    /// Where there are several tables, each is named by its line.
    pub fn describe(&self, notes: &mut Notes, is_one_of_several: bool) {
        let size = counted(self.count, if self.has_doubtful { "line" } else { "row" });
        let at = |before| if is_one_of_several { notes.at(before, self.first_number) } else { String::new() };
        notes.push(match self.header {
            Some(_) => format!("{size} below the header{}", at(" at")),
            None => format!("{size}{}, counting any header", at(" from")),
        });
        let names = self.header.iter().map(|header| self.separator.fields(&header.text).collect::<Vec<_>>());
        let names = names.filter(|names| names.len() == self.width && self.count.least >= MIN_SUMMED_ROWS);
        for (name, counts) in names.flatten().zip(self.watch.counts().skip(1)) {
            let is_of_all_rows = |counts: &Vec<(u32, u32)>| {
                counts.len() > 1
                    && counts.iter().map(|&(_, count)| u64::from(count)).sum::<u64>() == self.count.least
            };
            let describe = |(hash, count): (u32, u32)| {
                Some(format!("{} {}", self.values.get(&hash)?, Count { least: count.into(), ..self.count }))
            };
            let described = counts
                .filter(is_of_all_rows)
                .and_then(|counts| counts.into_iter().map(describe).collect::<Option<Vec<_>>>());
            if let Some(values) = described.filter(|_| !self.has_doubtful) {
                notes.push(format!("rows by {}: {}", clipped(name, MAX_VALUE_BYTES), values.join(", ")));
            }
        }
    }
}

/// A failure word counts where it stands by itself. In `test_error.py` or `f(KeyError)` it is part of a name.
fn has_failure_word(mut row: &[u8]) -> bool {
    let parts_words = |byte: &u8| b" \t,;|\"".contains(byte);
    while let Some(at) = first_failure(row) {
        let start = row[..at].iter().rposition(parts_words).map_or(0, |before| before + 1);
        let end = row[at..].iter().position(parts_words).map_or(row.len(), |length| at + length).max(at + 1);
        let word = row[start..end].strip_suffix(b":").unwrap_or(&row[start..end]);
        if !word.iter().any(|byte| byte.is_ascii_digit() || b"./\\_:(<-".contains(byte)) {
            return true;
        }
        row = &row[end..];
    }
    false
}
