//! Finds an item of a list by its key. It holds only the items' places, and so stays in the cache where a map would not.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;

use crate::text::key::Key;

const MIN_SLOTS: usize = 64;
const EMPTY: u32 = u32::MAX;

pub trait Keyed {
    fn key(&self) -> Key;
}

pub struct Indexed<T> {
    pub items: Vec<T>,
    /// At most half are in use. An item is in the first free one from its [`Self::home_of`].
    slots: Vec<u32>,
    /// So that no text can be made to crowd one part of the slots.
    seed: u64,
}

impl<T> Default for Indexed<T> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            slots: vec![EMPTY; MIN_SLOTS],
            seed: RandomState::default().hash_one(0) | 1,
        }
    }
}

impl<T: Keyed> Indexed<T> {
    /// The place of the item with that key, which `make` makes if there is none.
    #[inline]
    pub fn place_of(&mut self, key: Key, make: impl FnOnce() -> T) -> u32 {
        let slot = self.slot_of(key);
        if self.slots[slot] != EMPTY {
            return self.slots[slot];
        }
        self.slots[slot] = self.items.len() as u32;
        self.items.push(make());
        if self.items.len() * 2 > self.slots.len() {
            self.reserve(self.items.len() * 2);
        }
        self.items.len() as u32 - 1
    }

    /// Reads what [`Self::place_of`] will. It has no branch, so the processor waits for many such reads at once.
    #[inline]
    pub fn prefetch(&self, key: Key) -> Key {
        let place = (self.slots[self.home_of(key)] as usize).min(self.items.len().wrapping_sub(1));
        self.items.get(place).map_or(0, T::key)
    }

    /// Makes room for so many items in all.
    pub fn reserve(&mut self, items: usize) {
        if items * 2 > self.slots.len() {
            self.items.reserve(items.saturating_sub(self.items.len()));
            self.slots = vec![EMPTY; (items * 2).next_power_of_two()];
            for place in 0..self.items.len() {
                let slot = self.slot_of(self.items[place].key());
                self.slots[slot] = place as u32;
            }
        }
    }

    /// Empties it, and keeps its room.
    pub fn take_all(&mut self) -> Vec<T> {
        self.slots.fill(EMPTY);
        self.items.split_off(0)
    }

    #[inline]
    fn slot_of(&self, key: Key) -> usize {
        let mut slot = self.home_of(key);
        while self.items.get(self.slots[slot] as usize).is_some_and(|item| item.key() != key) {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        slot
    }

    #[inline]
    fn home_of(&self, key: Key) -> usize {
        (key.wrapping_mul(self.seed) >> (64 - self.slots.len().trailing_zeros())) as usize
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
    fn an_item_keeps_its_place_as_the_list_grows() {
        let mut indexed = Indexed::default();
        for n in (0..5000).chain(0..5000) {
            let key = u64::from(n) << 40;
            assert_eq!(indexed.place_of(key, || key), n);
        }
        assert_eq!(indexed.take_all().len(), 5000);
        assert_eq!(indexed.place_of(7 << 40, || 7 << 40), 0);
    }
}
