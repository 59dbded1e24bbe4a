//! What a proposer offers, and the order in which offers are taken.

use std::ops::Range;

use foldhash::HashMap;

use super::best_first::best_first;
use crate::page::Why;
use crate::page::notes::Note;
use crate::read::Text;
use crate::text::key::{Key, combine, hash_of};

/// Adds what the piece at that index needs to be readable. It is asked only once the candidate's turn has come.
pub type Needs = fn(&Text, usize, &mut Vec<usize>);

/// About what the marker of a gap takes.
const GAP_BYTES: usize = 24;

/// Each has a share of the room, which [`select`](crate::select) sets.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Tier {
    /// The shell's markers, and what must be said of the text as a whole.
    Markers,
    Failures,
    Asked,
    Standouts,
    Hunks,
}

pub enum Offer<'a> {
    /// They are shown with all that the first of them needs, or not at all.
    Pieces(Range<usize>, Needs, Why),
    /// With the index of the piece that it speaks of.
    Note(Note<'a>, usize),
}

/// What a candidate is one more of.
#[derive(Clone, Copy)]
pub struct Group {
    pub key: Key,
    /// Once its better candidates have so many bytes, the next is worth half as much.
    pub half_bytes: f32,
}

impl Group {
    /// Groups that have the same `name` are told apart by their `key`.
    pub fn of(name: &str, key: Key, half_bytes: usize) -> Self {
        let key = combine(hash_of(name.as_bytes()), key);
        Self { key, half_bytes: half_bytes as f32 }
    }
}

pub struct Candidate<'a> {
    pub offer: Offer<'a>,
    pub tier: Tier,
    /// For its size. A line near the end that says that something failed is worth 1.
    pub worth: f32,
    pub group: Option<Group>,
    /// About what it takes, with what it needs.
    pub bytes: usize,
}

impl<'a> Candidate<'a> {
    pub fn pieces(text: &Text, pieces: Range<usize>, why: Why, tier: Tier, worth: f32) -> Self {
        let bytes = GAP_BYTES
            + text.pieces.list[pieces.clone()]
                .iter()
                .map(|piece| usize::from(piece.length) + 1)
                .sum::<usize>();
        Self { offer: Offer::Pieces(pieces, |_, _, _| {}, why), tier, worth, group: None, bytes }
    }

    pub fn piece(text: &Text, at: usize, why: Why, tier: Tier, worth: f32) -> Self {
        Self::pieces(text, at..at + 1, why, tier, worth)
    }

    pub fn note(note: Note<'a>, anchor: usize, tier: Tier, worth: f32) -> Self {
        Self { bytes: note.bytes(), offer: Offer::Note(note, anchor), tier, worth, group: None }
    }

    /// What it `needs` is expected to take so many `bytes`.
    pub fn needing(mut self, needs: Needs, bytes: usize) -> Self {
        if let Offer::Pieces(_, slot, _) = &mut self.offer {
            *slot = needs;
        }
        Self { bytes: self.bytes + bytes, ..self }
    }

    pub fn among(self, group: Group) -> Self {
        Self { group: Some(group), ..self }
    }
}

/// Lowers the worth of each further candidate of a group, and returns the indices of all, from the best down.
pub fn order(candidates: &mut [Candidate]) -> Vec<usize> {
    let mut given = HashMap::<Key, f32>::default();
    let worths: Vec<_> = (0..)
        .zip(&*candidates)
        .filter(|(_, each)| each.group.is_some())
        .map(|(at, each)| (at, each.worth))
        .collect();
    for at in best_first(worths.into_iter()) {
        let Candidate { group: Some(group), worth, bytes, .. } = &mut candidates[at] else { continue };
        let given = given.entry(group.key).or_default();
        *worth /= 1.0 + *given / group.half_bytes;
        *given += *bytes as f32;
    }
    best_first(candidates.iter().map(|candidate| candidate.worth).enumerate()).collect()
}
