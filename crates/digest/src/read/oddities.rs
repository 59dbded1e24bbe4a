//! Watches the values of lines that are alike: the rows of a table, the lines of a common kind, or those of a family
//! that makes up much of the text.

use std::ops::Range;

use dsh_spill_scan::lanes::positions_in;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::census::{Census, spread_over};
use super::kinds::Kinds;
use super::pieces::{Id, Piece, Pieces, Role};
use super::table::Table;
use super::watch::{MAX_SLOTS, Oddity, Watch};
use crate::text::Traits;
use crate::text::key::{Key, combine};
use crate::text::look::is_indented;
use crate::text::tokens::{self, Token};

/// With fewer lines there is no telling what is usual.
const MIN_LINES: u32 = 5;
/// A kind of fewer lines is watched with its family, if that has so many kinds.
const KINDS_OF_A_WATCHED_FAMILY: u32 = 16;
const LINES_OF_A_COMMON_KIND: u32 = 32;
/// Bounds the memory of all the watches together.
const MAX_WATCHED_SLOTS: usize = 4096;
const SAMPLES: u32 = 4;

const UNWATCHED: Traits = Traits::WORDLESS
    .union(Traits::BINARY)
    .union(Traits::QUOTED)
    .union(Traits::IN_JSON)
    .union(Traits::IN_TEST)
    .union(Traits::HAS_CODE)
    .union(Traits::GOES_ON)
    .union(Traits::CONTINUES);

/// What a line is compared with.
#[derive(Clone, Copy)]
enum Among {
    Kind,
    Family,
    Rows(Table),
}

#[derive(Default)]
pub struct Oddities {
    watches: IndexMap<Key, Watch, RandomState>,
    slots: usize,
    tokens: Vec<Token>,
    /// The pieces that may turn out to be odd.
    suspects: Vec<(Id, Among)>,
}

impl Oddities {
    pub fn read(&mut self, pieces: &mut Pieces, new: Range<usize>, kinds: &Kinds, census: &Census) {
        // A console that reports failures has little to add by its numbers.
        let is_console = census.reports > 0 && (census.styled * 50 > census.pieces || census.is_stamped);
        let is_common = |count: u32| match is_console {
            true => u64::from(count) * 2 > census.pieces,
            false => count >= LINES_OF_A_COMMON_KIND || u64::from(count) * 20 > census.pieces,
        };
        let sample = spread_over(new.clone(), 48);
        let rows = sample.clone().filter(|&at| !pieces.list[at].is(UNWATCHED)).map(|at| pieces.text(at));
        let may_be_table = !is_console && rows.clone().count() * 3 > sample.count() * 2;
        let table = may_be_table.then(|| Table::of(rows)).flatten();
        let has_common = !is_console || kinds.has_family_of(census.pieces / 2);
        for piece in pieces.list[if has_common { new } else { 0..0 }]
            .iter_mut()
            .filter(|piece| !piece.is(UNWATCHED) && piece.role == Role::None)
        {
            let ((kind, family), text) = (kinds.get(piece.kind), &pieces.bytes[piece.range().start..]);
            let is_of_large_family = family.kinds >= KINDS_OF_A_WATCHED_FAMILY
                && !kind.clues.is_pass
                && kind.count < LINES_OF_A_COMMON_KIND
                && u64::from(family.lines) * if is_console { 2 } else { 4 } > census.pieces;
            let among = match table {
                Some(table) if !table.is_aligned() || kind.count < LINES_OF_A_COMMON_KIND => {
                    Among::Rows(table)
                }
                _ if kind.clues.has_location && is_indented(text) => continue,
                _ if is_of_large_family => Among::Family,
                _ if piece.is(Traits::HAS_DIGITS) && kind.count >= MIN_LINES && is_common(kind.count) => {
                    Among::Kind
                }
                _ => continue,
            };
            // The numbers in a list of paths are only names.
            if !matches!(among, Among::Rows(_)) && is_lone_path(text, piece.length.into()) {
                continue;
            }
            let Some(key) = self.split(piece, text, among, kinds) else {
                piece.traits |= Traits::OUT_OF_TABLE;
                continue;
            };
            let watch = match self.watches.get_mut(&key) {
                Some(watch) => watch,
                None if self.slots > MAX_WATCHED_SLOTS => continue,
                None => {
                    self.slots += self.tokens.len().clamp(1, MAX_SLOTS);
                    self.watches.entry(key).or_default()
                }
            };
            if watch.observe(&self.tokens, piece.id) || is_sample(piece.ordinal, piece.ordinal) {
                self.suspects.push((piece.id, among));
            }
        }
        self.judge(pieces, kinds, census.pieces);
    }

    /// Says of each suspect whether it is odd, by all that has been seen.
    fn judge(&mut self, pieces: &mut Pieces, kinds: &Kinds, all: u64) {
        let suspects = std::mem::take(&mut self.suspects);
        for &(id, among) in &suspects {
            let Some(piece) = pieces.find(id).map(|at| &mut pieces.list[at]) else { continue };
            let key = self.split(piece, &pieces.bytes[piece.range().start..], among, kinds);
            let Some(watch) = key.and_then(|key| self.watches.get(&key)) else { continue };
            let is_sample = is_sample(piece.ordinal, kinds.get(piece.kind).0.count) && watch.has_measure();
            piece.oddity = watch.judge(&self.tokens, id).or(is_sample.then_some(Oddity::Sample));
            piece.compared_with = (watch.lines * 255 / all.max(1)).min(255) as u8;
        }
        self.suspects = suspects;
    }

    /// It also makes room for new watches, at the cost of those of few lines.
    pub fn forget_lost(&mut self, pieces: &Pieces) {
        self.suspects.retain(|&(id, _)| pieces.find(id).is_some());
        if self.slots > MAX_WATCHED_SLOTS {
            let mut sizes: Vec<_> = self.watches.values().map(|watch| watch.lines).collect();
            let least = *sizes.select_nth_unstable(self.watches.len() * 3 / 4).1;
            self.watches.retain(|_, watch| watch.lines > least);
            self.slots = self.watches.values().map(Watch::slots).sum();
        }
    }

    /// Fills `tokens` from the piece that `buffer` starts with, and returns the key of the watch that they belong to.
    fn split(&mut self, piece: &Piece, buffer: &[u8], among: Among, kinds: &Kinds) -> Option<Key> {
        let ((kind, family), length) = (kinds.get(piece.kind), piece.length.into());
        let key = match among {
            Among::Rows(table) => table.split(&buffer[..length], &mut self.tokens).then_some(0)?,
            Among::Kind => kind.key,
            Among::Family => family.key,
        };
        if !matches!(among, Among::Rows(_)) {
            tokens::split(buffer, length, matches!(among, Among::Family), &mut self.tokens);
        }
        Some(combine(key, self.tokens.len() as u64))
    }
}

fn is_lone_path(buffer: &[u8], length: usize) -> bool {
    positions_in(buffer, length, |lanes| lanes.any_of(*b" :\t")).next().is_none()
        && positions_in(buffer, length, |lanes| lanes.equal(b'/')).next().is_some()
}

/// Whether the line of that ordinal among so many of its kind is one of a few that are evenly spaced.
fn is_sample(ordinal: u32, count: u32) -> bool {
    count >= 8 * SAMPLES && ordinal.trailing_zeros() >= (count / SAMPLES).ilog2()
}
