//! Counts the lines of each kind, and the kinds of each family.

use super::index::{Indexed, Keyed};
use crate::text::clues::{Clues, clues_in};
use crate::text::key::{Key, Shape, combine};
use crate::text::words::Severity;

/// Past this, the rarest are forgotten.
const MAX_KINDS: usize = 24_000;

/// The one family of every test that passed.
const PASSES: Key = 1;

/// An index into [`Kinds`]. It holds for as long as a line of its kind is kept.
pub type KindId = u32;

#[derive(Clone, Copy, Default)]
pub struct Kind {
    pub key: Key,
    pub count: u32,
    pub family: u32,
    pub clues: Clues,
}

#[derive(Clone, Copy, Default)]
pub struct Family {
    pub key: Key,
    pub kinds: u32,
    pub lines: u32,
}

impl Keyed for Kind {
    fn key(&self) -> Key {
        self.key
    }
}

impl Keyed for Family {
    fn key(&self) -> Key {
        self.key
    }
}

#[derive(Default)]
pub struct Kinds {
    kinds: Indexed<Kind>,
    families: Indexed<Family>,
}

impl Kinds {
    pub fn reserve(&mut self, kinds: usize) {
        self.kinds.reserve(kinds);
        self.families.reserve(kinds / 2);
    }

    /// Only the first line of a kind is read closely, which is what makes a long log quick.
    #[inline]
    pub fn count(&mut self, line: &[u8], shape: Shape) -> KindId {
        let mut id = self.id_of(shape.kind, shape, || clues_in(line, shape.has_digits));
        let first = &self.kinds.items[id as usize];
        if first.clues.hangs_on_number && first.count > 0 {
            // `3 failed` is not of the kind of `0 failed`.
            let clues = clues_in(line, shape.has_digits);
            if clues.severity != first.clues.severity {
                id = self.id_of(combine(shape.kind, clues.severity as u64), shape, || clues);
            }
        }
        let kind = &mut self.kinds.items[id as usize];
        kind.count = kind.count.saturating_add(1);
        let family = &mut self.families.items[kind.family as usize];
        family.lines = family.lines.saturating_add(1);
        id
    }

    #[inline]
    fn id_of(&mut self, key: Key, shape: Shape, clues: impl FnOnce() -> Clues) -> KindId {
        self.kinds.index_of(key, || {
            let clues = if key == 0 { Clues::default() } else { clues() };
            let of_family = if clues.is_pass { PASSES } else { combine(shape.family, clues.severity as u64) };
            let family = self.families.index_of(of_family, || Family { key: of_family, ..Family::default() });
            let kinds = &mut self.families.items[family as usize].kinds;
            *kinds = kinds.saturating_add(1);
            Kind { key, count: 0, family, clues }
        })
    }

    pub fn get(&self, id: KindId) -> (&Kind, &Family) {
        let kind = &self.kinds.items[id as usize];
        (kind, &self.families.items[kind.family as usize])
    }

    pub fn severity(&self, id: KindId) -> Severity {
        self.kinds.items[id as usize].clues.severity
    }

    pub fn are_too_many(&self) -> bool {
        self.kinds.items.len() >= MAX_KINDS
    }

    /// If there are too many, keeps the commonest and those `in_use`, which it renumbers.
    pub fn forget_rarest<'a>(&mut self, in_use: impl Iterator<Item = &'a mut KindId>) {
        if let Some(spare) = self.kinds.items.len().checked_sub(MAX_KINDS) {
            let mut counts: Vec<_> = self.kinds.items.iter().map(|kind| kind.count).collect();
            let least = *counts.select_nth_unstable(spare + MAX_KINDS / 3 * 2).1;
            let old = (self.kinds.take_all(), self.families.take_all());
            self.refill(old, least, in_use);
        }
    }

    /// Keeps only those `in_use`, in as little memory as they need.
    pub fn shrink<'a>(&mut self, in_use: impl Iterator<Item = &'a mut KindId>) {
        let Self { kinds, families } = std::mem::take(self);
        self.refill((kinds.items, families.items), u32::MAX, in_use);
    }

    /// Takes back those `in_use`, and those of more than `least` lines.
    fn refill<'a>(
        &mut self,
        (kinds, families): (Vec<Kind>, Vec<Family>),
        least: u32,
        in_use: impl Iterator<Item = &'a mut KindId>,
    ) {
        let mut keep = |kind: Kind| {
            self.kinds.index_of(kind.key, || {
                let family = families[kind.family as usize];
                Kind { family: self.families.index_of(family.key, || family), ..kind }
            })
        };
        in_use.for_each(|id| *id = keep(kinds[*id as usize]));
        kinds.iter().filter(|kind| kind.count > least).for_each(|&kind| _ = keep(kind));
    }
}
