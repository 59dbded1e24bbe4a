//! Counts failures by their cause.

use super::tally::{Item, Tally};
use crate::page::notes::{Notes, clipped, counted};
use crate::text::Excerpt;
use crate::text::key::{Key, hash_of, key_of};
use crate::text::look::{contains, has_extension, leading_number};

const MAX_CAUSES: usize = 512;
const MAX_CAUSE_BYTES: usize = 200;
const MAX_PLACE_BYTES: usize = 120;

#[derive(Default)]
pub struct Failure {
    pub cause: Vec<u8>,
    /// Such as `src/a.py:12`.
    pub place: Vec<u8>,
    /// The name of the test, if `lines` does not give it.
    pub test: Vec<u8>,
    /// The lines that tell of it.
    pub lines: Vec<Excerpt>,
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

    /// Causes that differ only in their numbers count as one.
    pub fn add(&mut self, number: u64, failure: Failure) {
        let (item, text) = (self.0.add_as(key_of(&failure.cause), b"", number), hash_of(&failure.cause));
        if item.count.least == 1 {
            item.data = Cause { first: failure, text, ..Cause::default() };
        } else {
            item.data.has_other_texts |= item.data.text != text;
            item.data.has_other_places |= item.data.first.place != failure.place;
        }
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
    pub fn describe(&self, notes: &mut Notes, noun: &str) {
        // A failure that gives no cause is not counted, so this must not claim to be the total.
        notes.push(format!(
            "{} found, for {}:",
            counted(self.0.distinct(), "distinct cause"),
            counted(self.total(), noun)
        ));
        let causes = self.most_telling();
        let described = notes.sparing(60, |notes| {
            let fitting = causes.iter().take_while(|item| {
                let Cause { first, has_other_texts, has_other_places, .. } = &item.data;
                let mut note =
                    format!("{}: {}", counted(item.count, noun), clipped(&first.cause, MAX_CAUSE_BYTES));
                note += if *has_other_texts { " (numbers vary)" } else { "" };
                if !first.place.is_empty() {
                    let others = if *has_other_places { " and elsewhere" } else { "" };
                    note += &format!("; raised at {}{others}", clipped(&first.place, MAX_PLACE_BYTES));
                }
                if !first.test.is_empty() {
                    note += &format!("; first in {}", clipped(&first.test, MAX_PLACE_BYTES));
                }
                notes.push(note + &notes.at("; see", item.first))
            });
            fitting.count()
        });
        if let Some(next) = causes.get(described) {
            notes.push(format!("and other causes{}", notes.at(", as at", next.first)));
        }
    }
}

/// The first place in a source file that a line names, as `a.py:12`.
pub fn place_in(line: &[u8]) -> Option<Vec<u8>> {
    if let Some(quoted) = line.trim_ascii_start().strip_prefix(b"File \"") {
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
