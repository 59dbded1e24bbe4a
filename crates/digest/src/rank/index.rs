//! Finds an item of a list by its key. It holds only the items' indices, and so stays in the cache where a map would not.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::text::key::Key;

pub trait Keyed {
    fn key(&self) -> Key;
}

pub struct Indexed<T> {
    pub items: Vec<T>,
    indices: HashTable<u32>,
    /// It is seeded, so that no text can be made to crowd one part of the table.
    hasher: RandomState,
}

impl<T> Default for Indexed<T> {
    fn default() -> Self {
        Self { items: Vec::new(), indices: HashTable::new(), hasher: RandomState::default() }
    }
}

impl<T: Keyed> Indexed<T> {
    /// The index of the item with that key, which `make` makes if there is none.
    #[inline]
    pub fn index_of(&mut self, key: Key, make: impl FnOnce() -> T) -> u32 {
        let Self { items, indices, hasher } = self;
        let hash = hasher.hash_one(key);
        if let Some(&known) = indices.find(hash, |&index| items[index as usize].key() == key) {
            return known;
        }
        let index = items.len() as u32;
        items.push(make());
        indices.insert_unique(hash, index, |&index| hasher.hash_one(items[index as usize].key()));
        index
    }

    /// Makes room for so many more items.
    pub fn reserve(&mut self, more: usize) {
        let Self { items, indices, hasher } = self;
        items.reserve(more);
        indices.reserve(more, |&index| hasher.hash_one(items[index as usize].key()));
    }

    /// Empties it, and keeps its room.
    pub fn take_all(&mut self) -> Vec<T> {
        self.indices.clear();
        self.items.split_off(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Keyed for Key {
        fn key(&self) -> Key {
            *self
        }
    }

    #[test]
    fn an_item_keeps_its_index_as_the_list_grows() {
        let mut indexed = Indexed::default();
        for n in (0..5000).chain(0..5000) {
            let key = u64::from(n) << 40;
            assert_eq!(indexed.index_of(key, || key), n);
        }
        assert_eq!(indexed.take_all().len(), 5000);
        assert_eq!(indexed.index_of(7 << 40, || 7 << 40), 0);
    }
}
