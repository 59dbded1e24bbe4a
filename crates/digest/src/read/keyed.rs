//! A list whose items are also found by their keys.

use std::hash::BuildHasher;
use std::ops::{Deref, DerefMut};

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use crate::text::key::Key;

pub trait HasKey {
    fn key(&self) -> Key;
}

/// Unlike an `IndexMap`, it keeps nothing beside an item, so twice as many stay in the cache.
pub struct Keyed<T> {
    items: Vec<T>,
    indices: HashTable<u32>,
    /// It is seeded, so that no text can be made to crowd one part of the table.
    hasher: RandomState,
}

impl<T> Default for Keyed<T> {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl<T> Keyed<T> {
    pub fn with_capacity(items: usize) -> Self {
        Self {
            items: Vec::with_capacity(items),
            indices: HashTable::with_capacity(items),
            hasher: RandomState::default(),
        }
    }

    /// Empties it.
    pub fn take(&mut self) -> Vec<T> {
        self.indices.clear();
        self.items.drain(..).collect()
    }
}

impl<T: HasKey> Keyed<T> {
    /// The index of the item with that key, which is `made` if there is none.
    #[inline(always)]
    pub fn index_of(&mut self, key: Key, made: impl FnOnce() -> T) -> usize {
        let Self { items, indices, hasher } = self;
        let key_at = |&index: &u32| items[index as usize].key();
        match indices.entry(
            hasher.hash_one(key),
            |index| key_at(index) == key,
            |index| hasher.hash_one(key_at(index)),
        ) {
            Entry::Occupied(known) => *known.get() as usize,
            Entry::Vacant(place) => {
                place.insert(items.len() as u32);
                items.push(made());
                items.len() - 1
            }
        }
    }
}

impl<T> Deref for Keyed<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> DerefMut for Keyed<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}
