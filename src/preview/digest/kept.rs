//! The lines that may yet be shown, and a count of those that were let go between them.

use std::ops::{Range, RangeInclusive};

use super::diff::Role;
use super::form::Look;
use super::kinds::{Key, Kinds};
use super::signal::Signal;

#[derive(Clone)]
pub struct Entry {
    pub number: u64,
    pub key: Key,
    /// 1 for the first line of its kind.
    pub ordinal: u32,
    pub text: Range<u32>,
    pub cuts: u8,
    pub signal: Signal,
    pub look: Look,
    pub has_red: bool,
    /// It is indented, or starts as the line before it does.
    pub continues: bool,
    pub is_shell_marker: bool,
    pub role: Option<Role>,
}

/// The commonest kinds in a run of lines that were let go.
#[derive(Clone, Copy, Default)]
struct Tally {
    /// The run follows this line.
    after: u64,
    counts: [(Key, u64); 4],
}

impl Tally {
    fn add(&mut self, key: Key, count: u64, kinds: &mut Kinds) {
        if let Some(slot) = self.counts.iter_mut().find(|slot| slot.0 == key) {
            return slot.1 += count;
        }
        let smallest = self.counts.iter_mut().min_by_key(|slot| slot.1).expect("there are slots");
        let (evicted, lost) = std::mem::replace(smallest, (key, count));
        if lost > 0 {
            kinds.mark_undercounted(evicted);
        }
    }
}

#[derive(Default)]
pub struct Kept {
    pub entries: Vec<Entry>,
    /// Of all the lines so far.
    pub kinds: Kinds,
    tallies: Vec<Tally>,
    texts: Vec<u8>,
}

impl Kept {
    pub fn store_text(&mut self, text: &[u8]) -> Range<u32> {
        let start = self.texts.len() as u32;
        self.texts.extend_from_slice(text);
        start..self.texts.len() as u32
    }

    pub fn text(&self, entry: &Entry) -> &[u8] {
        &self.texts[entry.text.start as usize..entry.text.end as usize]
    }

    pub fn bytes(&self) -> usize {
        self.texts.len() + self.entries.len() * ENTRY_BYTES
    }

    pub fn entries_in(&self, lines: &RangeInclusive<u64>) -> &[Entry] {
        let index_of = |number| self.entries.partition_point(|entry| entry.number < number);
        &self.entries[index_of(*lines.start())..index_of(lines.end() + 1)]
    }

    /// Counts of kinds, kept or let go, that add up over `lines`. Those must lie between kept lines.
    pub fn counts_in(&self, lines: &RangeInclusive<u64>) -> impl Iterator<Item = (Key, u64)> {
        let index_of = |number| self.tallies.partition_point(|tally| tally.after + 1 < number);
        let let_go = &self.tallies[index_of(*lines.start())..index_of(lines.end() + 1)];
        self.entries_in(lines)
            .iter()
            .map(|entry| (entry.key, 1))
            .chain(let_go.iter().flat_map(|tally| tally.counts))
    }

    /// Keeps the entries of most worth that fit in `bytes`.
    pub fn thin(&mut self, worths: &[f32], bytes: usize) {
        let (least, mut room_at_least) = self.cutoff(worths, bytes);
        let mut earlier = std::mem::take(&mut self.tallies).into_iter().peekable();
        let (mut tally, mut end, mut worths) = (Tally::default(), 0, worths.iter());
        self.entries.retain_mut(|entry| {
            while let Some(old) = earlier.next_if(|old| old.after < entry.number) {
                old.counts
                    .into_iter()
                    .filter(|slot| slot.1 > 0)
                    .for_each(|(key, count)| tally.add(key, count, &mut self.kinds));
            }
            let grade = worths.next().map_or(0, |&worth| grade(worth));
            let stays = grade > least || grade == least && room_at_least >= entry.cost();
            if !stays {
                tally.add(entry.key, 1, &mut self.kinds);
                return false;
            }
            room_at_least -= if grade == least { entry.cost() } else { 0 };
            let ended = std::mem::replace(&mut tally, Tally { after: entry.number, ..Tally::default() });
            self.tallies.extend(ended.counts.iter().any(|slot| slot.1 > 0).then_some(ended));
            self.texts.copy_within(entry.text.start as usize..entry.text.end as usize, end as usize);
            entry.text = end..end + entry.text.len() as u32;
            end = entry.text.end;
            true
        });
        self.tallies.push(tally);
        self.texts.truncate(end as usize);
    }

    /// The grade at which `bytes` run out, and how many are left for it.
    fn cutoff(&self, worths: &[f32], mut bytes: usize) -> (usize, usize) {
        let mut bytes_by_grade = [0; GRADES];
        for (entry, &worth) in self.entries.iter().zip(worths) {
            bytes_by_grade[grade(worth)] += entry.cost();
        }
        for grade in (1..GRADES).rev() {
            let Some(left) = bytes.checked_sub(bytes_by_grade[grade]) else { return (grade, bytes) };
            bytes = left;
        }
        (0, 0)
    }
}

const ENTRY_BYTES: usize = size_of::<Entry>();

impl Entry {
    fn cost(&self) -> usize {
        self.text.len() + ENTRY_BYTES
    }
}

const GRADES: usize = 1024;

/// 32 steps to each doubling, from 2^-12 up. Counting by grade takes the place of a sort.
fn grade(worth: f32) -> usize {
    ((worth.to_bits() >> 18) as usize).saturating_sub((127 - 12) << 5).min(GRADES - 1)
}
