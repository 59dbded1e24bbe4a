//! The lines that may yet be shown, and a count of those that were let go between them.

use std::ops::RangeInclusive;

use super::kinds::{KindId, Kinds};
use crate::devices::watch::Oddity;
use crate::text::Quote;
use crate::text::key::Key;

/// What an entry is charged besides its text.
const ENTRY_BYTES: usize = 32;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Look {
    #[default]
    Text,
    /// Punctuation or nothing.
    Wordless,
    Binary,
    /// It has the form of a marker of the shell.
    Marker,
}

/// What is known of a line's numbers.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Watched {
    #[default]
    NoDigits,
    No,
    /// With the others of its kind.
    ByKind,
    ByFamily,
}

#[derive(Clone, Copy, Default)]
pub struct Entry {
    pub number: u64,
    pub kind: KindId,
    /// 1 for the first line of its kind.
    pub ordinal: u32,
    pub start: u32,
    pub length: u16,
    pub added_bytes: u16,
    pub look: Look,
    pub has_red: bool,
    pub has_location: bool,
    /// It is indented, or starts as the line before it does.
    pub continues: bool,
    /// It is a record of JSON Lines.
    pub is_record: bool,
    /// A form will show it, if the text has that form.
    pub is_shared: bool,
    /// That form counts it as a report of a failure.
    pub is_counted: bool,
    pub watched: Watched,
    pub may_be_odd: bool,
    pub oddity: Option<Oddity>,
    /// The share of the text's lines that it was compared with, in 255ths.
    pub compared_with: u8,
    /// It is one of a few lines, evenly spaced, that show how a measure went.
    pub is_sample: bool,
}

impl Entry {
    pub fn cost(&self) -> usize {
        usize::from(self.length) + ENTRY_BYTES
    }

    /// It holds no surprise for someone who has read another of its kind, if their watch is uniform.
    pub fn is_ordinary(&self) -> bool {
        matches!(self.watched, Watched::NoDigits | Watched::ByKind)
            && self.added_bytes == 0
            && self.look == Look::Text
            && !self.oddity.is_some_and(Oddity::is_surprising)
    }
}

/// The commonest kinds among the ordinary lines of a run that was let go.
#[derive(Clone, Copy)]
pub struct LetGo {
    pub first: u64,
    pub last: u64,
    pub counts: [(Key, u64); 3],
    /// Lines that are known not to be ordinary.
    pub others: u64,
}

impl LetGo {
    pub fn new(first: u64) -> Self {
        Self { first, last: first, counts: Default::default(), others: 0 }
    }

    #[inline]
    pub fn add(&mut self, key: Key, count: u64) {
        if let Some(slot) = self.counts.iter_mut().find(|slot| slot.0 == key) {
            return slot.1 += count;
        }
        let smallest = self.counts.iter_mut().min_by_key(|slot| slot.1).expect("there are slots");
        *smallest = (key, count);
    }

    fn absorb(&mut self, next: Self) {
        next.counts.into_iter().filter(|slot| slot.1 > 0).for_each(|(key, count)| self.add(key, count));
        (self.last, self.others) = (next.last, self.others + next.others);
    }
}

#[derive(Default)]
pub struct Store {
    pub entries: Vec<Entry>,
    pub let_go: Vec<LetGo>,
    pub texts: Vec<u8>,
}

impl Store {
    pub fn text(&self, entry: &Entry) -> &[u8] {
        &self.texts[entry.start as usize..][..entry.length.into()]
    }

    pub fn quote(&self, entry: &Entry) -> Quote<'_> {
        Quote { number: entry.number, text: self.text(entry), added_bytes: entry.added_bytes }
    }

    pub fn bytes(&self) -> usize {
        self.texts.len() + self.entries.len() * ENTRY_BYTES
    }

    pub fn entries_in(&self, lines: &RangeInclusive<u64>) -> &[Entry] {
        let index_of = |number| self.entries.partition_point(|entry| entry.number < number);
        &self.entries[index_of(*lines.start())..index_of(lines.end() + 1)]
    }

    /// The runs that lie wholly within `lines`.
    pub fn let_go_in(&self, lines: &RangeInclusive<u64>) -> &[LetGo] {
        let start = self.let_go.partition_point(|run| run.first < *lines.start());
        &self.let_go[start..self.let_go.partition_point(|run| run.last <= *lines.end()).max(start)]
    }

    /// Of the entries `from` that index on, lets go of those that do not stay. `stays` is given each index in turn.
    pub fn retain(&mut self, from: usize, kinds: &Kinds, mut stays: impl FnMut(usize, &Entry) -> bool) {
        let Some(first) = self.entries.get(from) else { return };
        let (mut kept, mut end) = (from, first.start as usize);
        let before = from.checked_sub(1).map_or(0, |last| self.entries[last].number);
        let mut earlier = self
            .let_go
            .split_off(self.let_go.partition_point(|run| run.first < before))
            .into_iter()
            .peekable();
        let mut run = None::<LetGo>;
        for at in from..self.entries.len() {
            let entry = self.entries[at];
            while let Some(old) = earlier.next_if(|old| old.first < entry.number) {
                run.get_or_insert(LetGo::new(old.first)).absorb(old);
            }
            if stays(at, &entry) {
                self.let_go.extend(run.take());
                self.texts
                    .copy_within(entry.start as usize..entry.start as usize + usize::from(entry.length), end);
                self.entries[kept] = Entry { start: end as u32, ..entry };
                (kept, end) = (kept + 1, end + usize::from(entry.length));
                continue;
            }
            let run = run.get_or_insert(LetGo::new(entry.number));
            run.last = entry.number;
            match entry.watched {
                _ if entry.is_ordinary() => run.add(kinds.get(entry.kind).0.key, 1),
                Watched::No | Watched::ByFamily => {}
                _ => run.others += 1,
            }
        }
        self.let_go.extend(run.into_iter().chain(earlier));
        self.entries.truncate(kept);
        self.texts.truncate(end);
    }
}
