//! Watches the numbers of each common kind, and the words too of a family that makes up much of the text.

use foldhash::{HashMap, HashSet};

use super::Census;
use super::kinds::Kinds;
use super::store::{Entry, Look, Store, Watched};
use crate::devices::tokens::{self, Token};
use crate::devices::watch::{MAX_SLOTS, Watch};
use crate::text::key::{Key, combine};
use crate::text::look::is_indented;

/// With fewer lines there is no telling what is usual.
const MIN_LINES: u32 = 5;
/// A kind of fewer lines is watched with its family, if that has so many kinds.
const KINDS_OF_A_WATCHED_FAMILY: u32 = 16;
const LINES_OF_A_COMMON_KIND: u32 = 32;
/// Bounds the memory of all the watches together.
const MAX_WATCHED_SLOTS: usize = 4096;
const SAMPLES: u32 = 4;

#[derive(Default)]
pub struct Oddities {
    /// By kind or family, and by how many values the lines have.
    watches: HashMap<Key, Watch>,
    /// The first watch of each kind, and whether the kind has any other.
    of_kinds: HashMap<Key, (Key, bool)>,
    slots: usize,
    tokens: Vec<Token>,
}

impl Oddities {
    /// Watches the entries `from` that index on, in a text that has had such lines.
    pub fn observe(&mut self, store: &mut Store, from: usize, kinds: &Kinds, census: &Census) {
        // A console that tells of failures in colour has little to add by the numbers of its minor kinds.
        let is_console = census.failures > 0 && census.styled * 50 > census.lines;
        let is_common = |count: u32| match is_console {
            true => u64::from(count) * 8 > census.lines,
            false => count >= LINES_OF_A_COMMON_KIND || u64::from(count) * 20 > census.lines,
        };
        for entry in &mut store.entries[from..] {
            let (kind, family) = kinds.get(entry.kind);
            let by_family = family.kinds >= KINDS_OF_A_WATCHED_FAMILY
                && !kind.clues.is_pass
                && kind.count < LINES_OF_A_COMMON_KIND
                && u64::from(family.lines) * if is_console { 2 } else { 4 } > census.lines;
            let watched = match entry.watched {
                _ if entry.look != Look::Text
                    || entry.added_bytes > 0
                    || entry.is_counted
                    || kind.clues.has_location && is_indented(&store.texts[entry.start as usize..]) =>
                {
                    continue;
                }
                _ if by_family => Watched::ByFamily,
                Watched::No if kind.count >= MIN_LINES && is_common(kind.count) => Watched::ByKind,
                _ => continue,
            };
            let key = self.split(&store.texts, &Entry { watched, ..*entry }, kinds);
            let watch = match self.watches.get_mut(&key) {
                Some(watch) => watch,
                None if self.slots > MAX_WATCHED_SLOTS => continue,
                None => {
                    self.slots += self.tokens.len().clamp(1, MAX_SLOTS);
                    self.of_kinds
                        .entry(kind.key)
                        .and_modify(|(_, has_other)| *has_other = true)
                        .or_insert((key, false));
                    self.watches.entry(key).or_default()
                }
            };
            entry.may_be_odd =
                watch.observe(&self.tokens, entry.number) || is_sample(entry.ordinal, entry.ordinal);
            entry.watched = watched;
        }
    }

    /// Says of each entry that may be odd whether it is, by all that has been seen.
    pub fn judge(&mut self, store: &mut Store, kinds: &Kinds, lines: u64) {
        for entry in store.entries.iter_mut().filter(|entry| entry.may_be_odd) {
            let key = self.split(&store.texts, entry, kinds);
            let Some(watch) = self.watches.get(&key) else { continue };
            entry.oddity = watch.judge(&self.tokens, entry.number);
            entry.compared_with = (watch.lines * 255 / lines.max(1)).min(255) as u8;
            entry.is_sample = is_sample(entry.ordinal, kinds.get(entry.kind).0.count) && watch.has_measure();
        }
    }

    /// Makes room for new watches, at the cost of those of few lines.
    pub fn forget_rarest(&mut self) {
        if self.slots > MAX_WATCHED_SLOTS {
            let mut sizes: Vec<_> = self.watches.values().map(|watch| watch.lines).collect();
            let middle = *sizes.select_nth_unstable(self.watches.len() * 3 / 4).1;
            self.watches.retain(|_, watch| watch.lines > middle);
            self.slots = self.watches.values().map(Watch::slots).sum();
            self.of_kinds.retain(|_, (key, _)| self.watches.contains_key(key));
        }
    }

    /// The kinds whose ordinary lines are all alike.
    pub fn uniform_kinds(self) -> HashSet<Key> {
        let is_so = |&(key, has_other): &(Key, bool)| {
            !has_other && self.watches.get(&key).is_some_and(Watch::is_uniform)
        };
        self.of_kinds.iter().filter(|(_, watch)| is_so(watch)).map(|(&kind, _)| kind).collect()
    }

    /// Fills `tokens`, and returns the key of the watch that they belong to.
    fn split(&mut self, texts: &[u8], entry: &Entry, kinds: &Kinds) -> Key {
        let ((kind, family), by_family) = (kinds.get(entry.kind), entry.watched == Watched::ByFamily);
        tokens::split(&texts[entry.start as usize..], entry.length.into(), by_family, &mut self.tokens);
        combine(if by_family { family.key } else { kind.key }, self.tokens.len() as u64)
    }
}

/// Whether the line of that ordinal among so many of its kind is one of a few that are evenly spaced.
fn is_sample(ordinal: u32, count: u32) -> bool {
    count >= 8 * SAMPLES && ordinal.trailing_zeros() >= (count / SAMPLES).ilog2()
}
