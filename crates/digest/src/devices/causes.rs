//! Counts failures by their cause.

use super::tally::{Count, Item, Tally};
use crate::page::notes::{Notes, clipped, counted};
use crate::text::Excerpt;
use crate::text::key::{Key, combine, hash_of, key_of};
use crate::text::look::{contains, has_extension, leading_number, unindented};

const MAX_CAUSES: usize = 512;
const MAX_CAUSE_BYTES: usize = 200;
const MAX_PLACE_BYTES: usize = 120;
const MAX_CHANGE_BYTES: usize = 60;

#[derive(Clone, Default)]
pub struct Failure {
    /// The message of its error.
    pub cause: Vec<u8>,
    /// Such as `src/a.py:12`.
    pub place: Vec<u8>,
    /// The name of the test, if `lines` does not give it.
    pub test: Vec<u8>,
    /// The changed lines of its diff of expected and actual values, and a hash of their kinds, or 0.
    pub changes: Vec<Vec<u8>>,
    pub change_kinds: Key,
    /// The lines that tell of it.
    pub lines: Vec<Excerpt>,
}

/// How far the count of failures can be trusted.
#[derive(Clone, Copy, PartialEq)]
pub enum Counts {
    Exact,
    /// A failure that gives no cause may have been missed.
    Least,
    /// The text gives another total, so no count is given.
    Disputed,
}

#[derive(Default)]
struct Cause {
    first: Failure,
    text: Key,
    has_other_texts: bool,
    has_other_places: bool,
}

pub struct Causes(Tally<Cause>);

impl Default for Causes {
    fn default() -> Self {
        Self(Tally::of_at_most(MAX_CAUSES))
    }
}

impl Causes {
    pub fn total(&self) -> u64 {
        self.0.total
    }

    /// Returns how many failures have had its cause. Causes that differ only in their numbers count as one. Where
    /// there is a diff, that is the cause, since the message above it often holds the test's own name.
    pub fn add(&mut self, number: u64, failure: Failure, lines: impl FnOnce() -> Vec<Excerpt>) -> u64 {
        let label = failure.cause.split(|&byte| byte == b' ').next().unwrap_or_default();
        let key = match failure.change_kinds {
            // With no message, only the place tells one from another.
            0 if label.len() == failure.cause.len() => combine(key_of(label), hash_of(&failure.place)),
            0 => key_of(&failure.cause),
            changes => combine(key_of(label), changes),
        };
        let (item, text) = (self.0.add_as(key, b"", number), hash_of(&failure.cause));
        if item.count.least == 1 {
            item.data = Cause { first: Failure { lines: lines(), ..failure }, text, ..Cause::default() };
        } else {
            item.data.has_other_texts |= item.data.text != text;
            item.data.has_other_places |= item.data.first.place != failure.place;
        }
        item.count.least
    }

    /// The lines of the first failure of each cause, the most telling first.
    pub fn examples(&self) -> impl Iterator<Item = &[Excerpt]> {
        self.most_telling().into_iter().map(|item| &item.data.first.lines[..])
    }

    /// The commonest first. An error that was raised once still comes before all but the commonest assertions.
    fn most_telling(&self) -> Vec<&Item<Cause>> {
        let mut causes = self.0.by_count();
        let is_assertion = |cause: &[u8]| {
            ["ssert", "xpect"].iter().any(|part| contains(cause, part)) && !contains(cause, "Error(")
        };
        causes.sort_by_cached_key(|item| item.count.least < 3 && is_assertion(&item.data.first.cause));
        causes
    }

    /// `noun` is what one failure is called.
    pub fn describe(&self, notes: &mut Notes, noun: &str, counts: Counts) {
        let of = |count: Count| {
            counted(Count { is_bound: count.is_bound || counts == Counts::Least, ..count }, noun)
        };
        let distinct = counted(self.0.distinct(), "distinct cause");
        notes.push(match counts {
            Counts::Disputed => format!("{distinct} found, the commonest first:"),
            _ => format!("{distinct} found, for {}:", of(Count { least: self.total(), is_bound: false })),
        });
        let causes = self.most_telling();
        let described = notes.sparing(60, |notes| {
            let fitting = causes.iter().take_while(|item| {
                let count = if counts == Counts::Disputed { String::new() } else { of(item.count) + ": " };
                let cause = item.data.describe(&causes[0].data.first);
                notes.push(format!("{count}{cause}{}", notes.at("; see", item.first)))
            });
            fitting.count()
        });
        if let Some(next) = causes.get(described) {
            notes.push(format!("and other causes{}", notes.at(", as at", next.first)));
        }
    }
}

impl Cause {
    /// Of its diff, it gives the lines that the `commonest` cause does not have.
    fn describe(&self, commonest: &Failure) -> String {
        let Self { first, has_other_texts, has_other_places, .. } = self;
        let mut note = clipped(&first.cause, MAX_CAUSE_BYTES);
        note += match (has_other_texts, first.change_kinds) {
            (false, _) => "",
            (true, 0) => " (numbers vary)",
            (true, _) => " (in the first)",
        };
        let is_own =
            |change: &&Vec<u8>| commonest.changes.iter().all(|other| key_of(other) != key_of(change));
        let own: Vec<_> = first.changes.iter().filter(is_own).collect();
        let changes = if own.is_empty() { first.changes.iter().collect() } else { own };
        for (change, lead) in changes.into_iter().zip(["; its diff has", " and"]) {
            let words: Vec<_> = change.split(|&byte| byte == b' ').filter(|word| !word.is_empty()).collect();
            note += &format!("{lead} `{}`", clipped(&words.join(&b' '), MAX_CHANGE_BYTES));
        }
        if !first.place.is_empty() {
            let others = if *has_other_places { " and elsewhere" } else { "" };
            note += &format!("; at {}{others}", clipped(&first.place, MAX_PLACE_BYTES));
        }
        if !first.test.is_empty() {
            note += &format!("; first in {}", clipped(&first.test, MAX_PLACE_BYTES));
        }
        note
    }
}

/// The first place in a source file that a line names, as `a.py:12`.
pub fn place_in(line: &[u8]) -> Option<Vec<u8>> {
    if let Some(quoted) = unindented(line).strip_prefix(b"File \"") {
        let (path, rest) = quoted.split_at(memchr::memchr(b'"', quoted)?);
        let (row, _) = leading_number(rest.strip_prefix(b"\", line ")?)?;
        return Some([path, format!(":{row}").as_bytes()].concat());
    }
    memchr::memchr_iter(b':', line).find_map(|colon| {
        let (_, rest) = leading_number(&line[colon + 1..]).filter(|_| has_extension(&line[..colon]))?;
        let start = line[..colon].iter().rposition(|byte| b" \t('\"[".contains(byte)).map_or(0, |at| at + 1);
        Some(line[start..line.len() - rest.len()].into())
    })
}
