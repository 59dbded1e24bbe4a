//! Counts things by name, in bounded memory.

use std::cmp::Reverse;
use std::fmt;

use foldhash::HashMap;

use crate::text::key::{Key, hash_of};

/// Past either of these, the rarer half is forgotten.
const MAX_ITEMS: usize = 8192;
const MAX_NAME_BYTES: usize = 1 << 20;

/// A number that is exact, or is a lower bound and is written with a `+`.
#[derive(Clone, Copy, Default)]
pub struct Count {
    pub least: u64,
    pub is_bound: bool,
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.least, if self.is_bound { "+" } else { "" })
    }
}

pub struct Item<T> {
    key: Key,
    pub name: Box<[u8]>,
    pub count: Count,
    /// The first line that was counted for it.
    pub first: u64,
    pub data: T,
}

pub struct Tally<T = ()> {
    /// In the order in which they were met.
    pub items: Vec<Item<T>>,
    indices: HashMap<Key, usize>,
    /// Of all that was counted. It is always exact.
    pub total: u64,
    name_bytes: usize,
    max_items: usize,
    /// How many items there were when some were first forgotten.
    most_known: Option<usize>,
}

impl<T> Default for Tally<T> {
    fn default() -> Self {
        Self::of_at_most(MAX_ITEMS)
    }
}

impl<T> Tally<T> {
    pub fn of_at_most(max_items: usize) -> Self {
        Self {
            items: Vec::new(),
            indices: HashMap::default(),
            total: 0,
            name_bytes: 0,
            max_items,
            most_known: None,
        }
    }

    /// How many different things there are.
    pub fn distinct(&self) -> Count {
        Count {
            least: self.most_known.unwrap_or(self.items.len()) as u64,
            is_bound: self.most_known.is_some(),
        }
    }

    /// The commonest first, and of equals the earliest.
    pub fn by_count(&self) -> Vec<&Item<T>> {
        let mut items: Vec<_> = self.items.iter().collect();
        items.sort_by_key(|item| Reverse(item.count.least));
        items
    }

    pub fn get_mut(&mut self, key: Key) -> Option<&mut Item<T>> {
        self.items.get_mut(*self.indices.get(&key)?)
    }

    /// Undoes the last count, which was of that `key`. If that leaves its item with none, returns the item's data.
    pub fn take_back(&mut self, key: Key) -> Option<T> {
        self.get_mut(key)?.count.least -= 1;
        self.total -= 1;
        let item = self.items.pop_if(|item| item.count.least == 0)?;
        self.indices.remove(&key);
        self.name_bytes -= item.name.len();
        Some(item.data)
    }

    fn forget_rarer_half(&mut self) {
        self.most_known = self.most_known.max(Some(self.items.len()));
        let mut ranks: Vec<_> =
            self.items.iter().map(|item| (Reverse(item.count.least), item.first, item.key)).collect();
        let middle = *ranks.select_nth_unstable(self.items.len() / 2).1;
        self.items.retain(|item| (Reverse(item.count.least), item.first, item.key) < middle);
        self.indices.clear();
        self.indices.extend(self.items.iter().map(|item| item.key).zip(0..));
        self.name_bytes = self.items.iter().map(|item| item.name.len()).sum();
    }
}

impl<T: Default> Tally<T> {
    /// Counts one more of `name`, at the line of that `number`.
    pub fn add(&mut self, name: &[u8], number: u64) -> &mut Item<T> {
        self.add_as(hash_of(name), name, number)
    }

    /// The same, where things of several names count as one. It keeps the first name.
    pub fn add_as(&mut self, key: Key, name: &[u8], number: u64) -> &mut Item<T> {
        self.total += 1;
        let is_latest = self.items.last().is_some_and(|item| item.key == key);
        let known = if is_latest { Some(self.items.len() - 1) } else { self.indices.get(&key).copied() };
        let at = known.unwrap_or_else(|| {
            if self.items.len() >= self.max_items || self.name_bytes > MAX_NAME_BYTES {
                self.forget_rarer_half();
            }
            // It may have been met and forgotten.
            let count = Count { least: 0, is_bound: self.most_known.is_some() };
            self.name_bytes += name.len();
            self.indices.insert(key, self.items.len());
            self.items.push(Item { key, name: name.into(), count, first: number, data: T::default() });
            self.items.len() - 1
        });
        self.items[at].count.least += 1;
        &mut self.items[at]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_is_exact_or_is_marked() {
        let mut tally = Tally::<()>::of_at_most(8);
        for n in 0..100u64 {
            tally.add(b"common", n);
            tally.add(&n.to_le_bytes(), n);
        }
        tally.add(&50u64.to_le_bytes(), 100);
        let count_of =
            |name: &[u8]| tally.items.iter().find(|item| *item.name == *name).unwrap().count.to_string();
        assert_eq!(
            [count_of(b"common"), count_of(&50u64.to_le_bytes()), tally.distinct().to_string()],
            ["100", "1+", "8+"]
        );
        assert_eq!(tally.total, 201);
    }
}
