//! A *record* is a line with the lines that only make sense beside it: a message with its place and its source, or
//! an error with its frames. The ranking shows a record whole or not at all.

use std::ops::Range;

use super::store::{Look, Store};
use crate::text::look::{indent_of, is_blank, is_frame, is_indented, is_library, is_snippet};
use crate::text::rules::{self, Meaning};

/// A line's head is not looked for further away.
const MAX_DISTANCE: usize = 120;
/// So many lines between a line and its head are shown with them.
const MAX_BETWEEN: usize = 4;
const MAX_BODY_LINES: usize = 10;
const MAX_BODY_BYTES: usize = 600;

/// Entries are given by their indices.
pub struct Records<'a>(pub &'a Store);

impl Records<'_> {
    fn text(&self, at: usize) -> &[u8] {
        self.0.text(&self.0.entries[at])
    }

    /// Those of `side` that stand in a row with `from`, and are not too far from it.
    fn in_a_row(&self, from: usize, side: impl Iterator<Item = usize>) -> impl Iterator<Item = usize> {
        let entries = &self.0.entries;
        side.take(MAX_DISTANCE).take_while(move |&at| {
            entries[at].number.abs_diff(entries[from].number) == at.abs_diff(from) as u64
                && entries[at].look != Look::Marker
        })
    }

    fn below(&self, from: usize) -> impl Iterator<Item = usize> {
        self.in_a_row(from, from + 1..self.0.entries.len())
    }

    fn above(&self, from: usize) -> impl Iterator<Item = usize> {
        self.in_a_row(from, (0..from).rev())
    }

    /// It is a frame of a trace that ends in its error, or the source under such a frame.
    fn is_inward(&self, at: usize) -> bool {
        let is_one = |at| rules::is(Meaning::FrameInward, self.text(at));
        is_indented(self.text(at)) && (is_one(at) || self.above(at).take(1).any(is_one))
    }

    /// It is a frame of a library, or the source under one.
    pub fn is_of_library(&self, at: usize) -> bool {
        if !is_indented(self.text(at)) {
            return false;
        }
        let frame = [at].into_iter().chain(self.above(at).take(2)).find(|&at| is_frame(self.text(at)));
        frame.is_some_and(|frame| (frame == at || self.is_inward(frame)) && is_library(self.text(frame)))
    }

    /// It says where, or points into source, and not what.
    fn is_dependent(&self, at: usize) -> bool {
        let text = self.text(at);
        let is_under_place = |lines| self.above(at).take(lines).any(|at| self.0.entries[at].has_location);
        let is_pointed_into = || self.below(at).take(1).any(|next| is_caret(self.text(next)));
        is_frame(text)
            || rules::is(Meaning::Arrow, text)
            || is_snippet(text) && is_under_place(6)
            || !self.0.entries[at].has_location && is_under_place(1) && is_pointed_into()
    }

    /// The line that says what this one is about, which is mostly itself. `None` if that line was not kept.
    pub fn head_of(&self, at: usize) -> Option<usize> {
        if self.is_inward(at)
            || rules::is(Meaning::TraceHeading, self.text(at))
                && self.below(at).take(1).any(|at| self.is_inward(at))
        {
            self.below(at).find(|&at| !is_indented(self.text(at)))
        } else if self.is_dependent(at) {
            self.above(at).find(|&at| !self.is_dependent(at) && self.0.entries[at].look == Look::Text)
        } else {
            Some(at)
        }
    }

    /// The lines to show for `at`, whose head is `head`, in order.
    pub fn lines_of(&self, at: usize, head: usize) -> Vec<usize> {
        let mut lines = vec![at, head];
        if at.abs_diff(head) <= MAX_BETWEEN + 1 {
            lines.extend(at.min(head)..at.max(head));
        } else if self.is_inward(at) {
            lines.extend(self.inward_frame(at));
        }
        lines.extend(self.body_of(head));
        lines.sort_unstable();
        lines.dedup();
        lines
    }

    /// The frame that `at` is part of, with its source.
    fn inward_frame(&self, at: usize) -> Range<usize> {
        let start = if is_frame(self.text(at)) { at } else { at - 1 };
        start
            ..start
                + 1
                + self
                    .below(start)
                    .take(1)
                    .filter(|&next| self.is_inward(next) && !is_frame(self.text(next)))
                    .count()
    }

    /// What a message needs: where it arose, and the source that it points into.
    fn body_of(&self, head: usize) -> Vec<usize> {
        let is_own_frame = |&at: &usize| is_frame(self.text(at)) && !is_library(self.text(at));
        if !is_indented(self.text(head)) && self.above(head).take(2).any(|at| self.is_inward(at)) {
            let frame = self.above(head).take_while(|&at| is_indented(self.text(at))).find(is_own_frame);
            return frame.map(|frame| self.inward_frame(frame).collect()).unwrap_or_default();
        } else if self.below(head).take(1).any(|at| is_frame(self.text(at))) {
            return self
                .below(head)
                .take_while(|&at| is_frame(self.text(at)))
                .find(is_own_frame)
                .into_iter()
                .collect();
        }
        let mut left = MAX_BODY_BYTES;
        let is_under = |&at: &usize| {
            let text = self.text(at);
            let is_marked = || self.below(at).take(1).any(|next| is_caret(self.text(next)));
            !is_blank(text)
                && !is_frame(text)
                && (indent_of(text) > indent_of(self.text(head)) || is_snippet(text) || is_marked())
                && left.checked_sub(text.len()).map(|rest| left = rest).is_some()
        };
        self.below(head).take(MAX_BODY_LINES).take_while(is_under).collect()
    }
}

fn is_caret(line: &[u8]) -> bool {
    line.trim_ascii_start().starts_with(b"^")
}
