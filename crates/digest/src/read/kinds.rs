//! Counts the lines of each kind, and the kinds of each family.

use super::glance::Glance;
use super::keyed::{HasKey, Keyed};
use crate::text::clues::Clues;
use crate::text::key::{Key, Shape, combine};
use crate::text::split::Fresh;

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
    family: u32,
    pub clues: Clues,
    /// The first byte of its first line, for which `clues` hold.
    pub opening: u8,
}

#[derive(Clone, Copy, Default)]
pub struct Family {
    pub key: Key,
    pub kinds: u32,
    pub lines: u32,
}

impl HasKey for Kind {
    fn key(&self) -> Key {
        self.key
    }
}

impl HasKey for Family {
    fn key(&self) -> Key {
        self.key
    }
}

#[derive(Default)]
pub struct Kinds {
    kinds: Keyed<Kind>,
    families: Keyed<Family>,
    /// The index of the last line's kind, which is often the next one's too.
    last: usize,
}

impl Kinds {
    pub fn with_capacity(kinds: usize) -> Self {
        Self { kinds: Keyed::with_capacity(kinds), families: Keyed::with_capacity(kinds / 2), last: 0 }
    }

    /// Only the first line of a kind is read closely, which is what makes a long log quick.
    #[inline(always)]
    pub fn count(&mut self, fresh: &Fresh, glance: &Glance) -> (KindId, &Kind) {
        let (line, shape) = (fresh.text, &glance.shape);
        if self.kinds.get(self.last).is_none_or(|last| last.key != shape.kind) {
            self.last = self.id_of(shape.kind, line, shape, || glance.clues(fresh));
        }
        let mut id = self.last;
        let first = &self.kinds[id];
        if first.clues.hangs_on_number && first.count > 0 {
            // `3 failed` is not of the kind of `0 failed`.
            let clues = glance.clues(fresh);
            if clues.severity != first.clues.severity {
                id = self.id_of(combine(shape.kind, clues.severity as u64), line, shape, || clues);
            }
        }
        let kind = &mut self.kinds[id];
        kind.count = kind.count.saturating_add(1);
        let family = &mut self.families[kind.family as usize];
        family.lines = family.lines.saturating_add(1);
        (id as KindId, kind)
    }

    #[inline]
    fn id_of(&mut self, key: Key, line: &[u8], shape: &Shape, clues: impl FnOnce() -> Clues) -> usize {
        self.kinds.index_of(key, || {
            let clues = if key == 0 { Clues::default() } else { clues() };
            let of_family =
                if clues.is_pass { PASSES } else { combine(shape.family(), clues.severity as u64) };
            let family = self.families.index_of(of_family, || Family { key: of_family, ..Family::default() });
            self.families[family].kinds = self.families[family].kinds.saturating_add(1);
            Kind { key, count: 0, family: family as u32, clues, opening: line.first().copied().unwrap_or(0) }
        })
    }

    #[inline]
    pub fn get(&self, id: KindId) -> (&Kind, &Family) {
        let kind = &self.kinds[id as usize];
        (kind, &self.families[kind.family as usize])
    }

    /// How many lines are of a kind that has so many or more, and how many of such a family.
    pub fn lines_in_groups_of(&self, lines: u32) -> [u64; 2] {
        let if_large = |count: u32| u64::from(if count >= lines { count } else { 0 });
        [
            self.kinds.iter().map(|kind| if_large(kind.count)).sum(),
            self.families.iter().map(|family| if_large(family.lines)).sum(),
        ]
    }

    /// Whether one has more lines than that.
    pub fn has_family_of(&self, lines: u64) -> bool {
        self.families.iter().any(|family| u64::from(family.lines) > lines)
    }

    /// If there are too many, keeps the commonest and those `in_use`, which it renumbers.
    pub fn forget_rarest<'a>(&mut self, in_use: impl Iterator<Item = &'a mut KindId>) {
        let Some(spare) = self.kinds.len().checked_sub(MAX_KINDS) else { return };
        let (kinds, families) = (self.kinds.take(), self.families.take());
        let mut counts: Vec<_> = kinds.iter().map(|kind| kind.count).collect();
        let least = *counts.select_nth_unstable(spare + MAX_KINDS / 3 * 2).1;
        let mut keep = |kind: Kind| {
            let family = families[kind.family as usize];
            let family = self.families.index_of(family.key, || family) as u32;
            self.kinds.index_of(kind.key, || Kind { family, ..kind }) as KindId
        };
        in_use.for_each(|id| *id = keep(kinds[*id as usize]));
        kinds.iter().filter(|kind| kind.count > least).for_each(|&kind| _ = keep(kind));
    }
}
