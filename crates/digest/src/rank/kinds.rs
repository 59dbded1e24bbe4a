//! Counts the lines of each kind, and the kinds of each family.

use foldhash::HashMap;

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

#[derive(Default)]
pub struct Kinds {
    pub kinds: Vec<Kind>,
    pub families: Vec<Family>,
    kind_ids: HashMap<Key, KindId>,
    family_ids: HashMap<Key, u32>,
}

impl Kinds {
    pub fn reserve(&mut self, kinds: usize) {
        self.kinds.reserve(kinds);
        self.kind_ids.reserve(kinds);
        self.families.reserve(kinds / 2);
        self.family_ids.reserve(kinds / 2);
    }

    /// Only the first line of a kind is read closely, which is what makes a long log quick.
    #[inline]
    pub fn count(&mut self, line: &[u8], shape: Shape) -> KindId {
        let mut id = self.id_of(shape.kind, shape, || clues_in(line, shape.has_digits));
        let first = self.kinds[id as usize];
        if first.clues.hangs_on_number && first.count > 0 {
            // `3 failed` is not of the kind of `0 failed`.
            let clues = clues_in(line, shape.has_digits);
            if clues.severity != first.clues.severity {
                id = self.id_of(combine(shape.kind, clues.severity as u64), shape, || clues);
            }
        }
        let kind = &mut self.kinds[id as usize];
        kind.count = kind.count.saturating_add(1);
        let family = &mut self.families[kind.family as usize];
        family.lines = family.lines.saturating_add(1);
        id
    }

    #[inline]
    fn id_of(&mut self, key: Key, shape: Shape, clues: impl FnOnce() -> Clues) -> KindId {
        *self.kind_ids.entry(key).or_insert_with(|| {
            let clues = if key == 0 { Clues::default() } else { clues() };
            let key_of_family =
                if clues.is_pass { PASSES } else { combine(shape.family, clues.severity as u64) };
            let family = *self.family_ids.entry(key_of_family).or_insert_with(|| {
                self.families.push(Family { key: key_of_family, ..Family::default() });
                self.families.len() as u32 - 1
            });
            let kinds = &mut self.families[family as usize].kinds;
            *kinds = kinds.saturating_add(1);
            self.kinds.push(Kind { key, count: 0, family, clues });
            self.kinds.len() as KindId - 1
        })
    }

    pub fn get(&self, id: KindId) -> (&Kind, &Family) {
        let kind = &self.kinds[id as usize];
        (kind, &self.families[kind.family as usize])
    }

    pub fn severity(&self, id: KindId) -> Severity {
        self.kinds[id as usize].clues.severity
    }

    /// If there are too many, keeps the commonest and those `in_use`, which it renumbers.
    pub fn forget_rarest<'a>(&mut self, in_use: impl Iterator<Item = &'a mut KindId>) {
        if self.kinds.len() >= MAX_KINDS {
            let mut counts: Vec<_> = self.kinds.iter().map(|kind| kind.count).collect();
            self.forget_up_to(*counts.select_nth_unstable(self.kinds.len() - MAX_KINDS / 3).1, in_use);
        }
    }

    /// Keeps only those `in_use`. No line may be counted after this.
    pub fn shrink<'a>(&mut self, in_use: impl Iterator<Item = &'a mut KindId>) {
        self.forget_up_to(u32::MAX, in_use);
        (self.kind_ids, self.family_ids) = Default::default();
        self.kinds.shrink_to_fit();
        self.families.shrink_to_fit();
    }

    fn forget_up_to<'a>(&mut self, least: u32, in_use: impl Iterator<Item = &'a mut KindId>) {
        let (old_kinds, old_families) = (self.kinds.split_off(0), self.families.split_off(0));
        self.kind_ids.clear();
        self.family_ids.clear();
        let mut keep = |mut kind: Kind| {
            *self.kind_ids.entry(kind.key).or_insert_with(|| {
                let family = old_families[kind.family as usize];
                kind.family = *self.family_ids.entry(family.key).or_insert_with(|| {
                    self.families.push(family);
                    self.families.len() as u32 - 1
                });
                self.kinds.push(kind);
                self.kinds.len() as KindId - 1
            })
        };
        in_use.for_each(|id| *id = keep(old_kinds[*id as usize]));
        old_kinds.iter().filter(|kind| kind.count > least).for_each(|&kind| _ = keep(kind));
    }
}
