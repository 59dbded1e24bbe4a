//! Counts lines by the paths that they start with, as search hits, findings and listings do.

use std::ops::Range;

use dsh_spill_scan::lanes::{Lanes, positions};
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::census::spread_over;
use super::pieces::{Id, Pieces};
use crate::text::Traits;
use crate::text::look::is_path;

const MAX_PATH_BYTES: usize = 300;
const MAX_DEPTH: usize = 12;
/// A start that finds no place when it first comes never does, so the count of each that has a place is exact.
const MAX_STARTS_OF_A_DEPTH: usize = 1500;
const MAX_SHALLOW_FILES: usize = 300;

/// A directory with its slash, or a file with the mark that follows its name.
pub struct Start {
    /// The index of the longest start that it begins with.
    pub parent: Option<usize>,
    /// Of the lines that have no longer start.
    pub own_lines: u64,
    pub first_line: u64,
    /// Its first line may be a secret that a redactor knows only by the line before.
    pub is_private: bool,
}

#[derive(Default)]
pub struct Starts {
    /// Each comes after its parent.
    pub starts: IndexMap<Vec<u8>, Start, RandomState>,
    /// Lines that are only the path of a file near the top, each with the index of its directory.
    pub shallow_files: Vec<(Id, Option<usize>)>,
    /// Whether enough of the first lines start with a path for the counting to be worth its time.
    is_on: Option<bool>,
    of_depths: [usize; MAX_DEPTH],
    /// The indices of the last line's starts, most of which the next line has too.
    chain: Vec<usize>,
}

impl Starts {
    pub fn read(&mut self, pieces: &Pieces, new: Range<usize>) {
        let starts_with_path = |&at: &usize| {
            let text = pieces.text(at);
            let path = &text[..end_of_path(text)];
            !pieces.list[at].is(Traits::CONTINUES | Traits::QUOTED) && is_path(path) && !path.contains(&b',')
        };
        if !*self
            .is_on
            .get_or_insert_with(|| spread_over(new.clone(), 64).filter(starts_with_path).nth(7).is_some())
        {
            return;
        }
        for at in new.filter(|&at| !pieces.list[at].is(Traits::CONTINUES)) {
            let (piece, text) = (&pieces.list[at], pieces.text(at));
            // A hit after one that ends in a colon starts with its place all the same.
            let may_be_quoted = !piece.is(Traits::ARMORED | Traits::BINARY)
                && (!piece.is(Traits::LEANS) || text[end_of_path(text)..].starts_with(b":"));
            let is_only_path = self.follow(text, piece.line);
            for &start in self.chain.iter().filter(|_| !may_be_quoted) {
                self.starts[start].is_private |= self.starts[start].first_line == piece.line;
            }
            if let Some(&longest) = self.chain.last() {
                self.starts[longest].own_lines += 1;
            }
            if is_only_path
                && may_be_quoted
                && !piece.is(Traits::GOES_ON)
                && self.chain.len() <= 2
                && self.shallow_files.len() < MAX_SHALLOW_FILES
                && is_path(text)
            {
                self.shallow_files.push((piece.id, self.chain.last().copied()));
            }
        }
    }

    /// Makes `chain` that of this line, and returns whether the line may be nothing but a path.
    fn follow(&mut self, text: &[u8], line: u64) -> bool {
        let start_at = |starts: &IndexMap<Vec<u8>, _, _>, index| {
            starts.get_index(index).map_or(0, |(start, _)| start.len())
        };
        while self
            .chain
            .pop_if(|&mut last| self.starts.get_index(last).is_none_or(|(start, _)| !text.starts_with(start)))
            .is_some()
        {}
        let known = self.chain.last().map_or(0, |&last| start_at(&self.starts, last));
        if known > 0 && text[known - 1] != b'/' {
            return false;
        }
        let end = known + end_of_path(&text[known..text.len().min(MAX_PATH_BYTES)]);
        let file = matches!(text[end..], [b':' | b'(', ..]).then_some(end);
        for last in memchr::memchr_iter(b'/', &text[known..end]).map(|at| known + at).chain(file) {
            let (start, depth) = (&text[..=last], self.chain.len());
            let has_place = depth < MAX_DEPTH && self.of_depths[depth] < MAX_STARTS_OF_A_DEPTH;
            match self.starts.get_index_of(start) {
                Some(index) => self.chain.push(index),
                None if has_place => {
                    let new = Start {
                        parent: self.chain.last().copied(),
                        own_lines: 0,
                        first_line: line,
                        is_private: false,
                    };
                    self.chain.push(self.starts.insert_full(start.into(), new).0);
                    self.of_depths[depth] += 1;
                }
                None => return false,
            }
        }
        end == text.len()
    }
}

fn end_of_path(text: &[u8]) -> usize {
    let marks = |lanes: &Lanes| lanes.any_of(*b":(\t=\"") | lanes.equal(b' ') & lanes.equal(b' ') >> 1;
    positions(text, marks).next().unwrap_or(text.len())
}
