//! A table, prose or source: as much of the start and of the end as fits.

use std::collections::HashSet;

use super::kinds::key_of;
use super::page::{Extent, PART_OMITTED, Page, Row};
use super::terminal::Screen;
use crate::retain::Window;
use crate::text::whole_characters;

/// A shorter line that does not fit is left out, and not cut.
const MIN_CUT_BYTES: usize = 200;

pub struct Document {
    /// From the first line on.
    head: Vec<Edge>,
    /// From the last line back.
    tail: Vec<Edge>,
}

struct Edge {
    row: Row,
    /// It goes on beyond what was kept.
    is_partial: bool,
}

impl Document {
    pub fn new(window: &Window, extent: Extent) -> Self {
        let (mut head, mut tail) = window.ends();
        let is_whole = (head.len() + tail.len()) as u64 == window.total();
        if is_whole {
            head.to_mut().extend_from_slice(&tail);
            tail.clone_from(&head);
        }
        let keeps_crs = has_cr_line_ends(window, extent);
        let edges = |lines: Vec<&[u8]>, numbers: &mut dyn Iterator<Item = u64>| {
            let mut screen = Screen::default();
            let edge = |(at, (&line, number)): (usize, (&&[u8], u64))| {
                let is_partial = !is_whole && at + 1 == lines.len();
                let line = if is_partial { whole_characters(line) } else { line };
                Some(Edge {
                    row: Row::new(number, if keeps_crs { line } else { screen.draw(line).text }, 0)?,
                    is_partial,
                })
            };
            lines.iter().zip(numbers).enumerate().filter_map(edge).collect()
        };
        let is_newline = |&byte: &u8| byte == b'\n';
        let tail = tail.strip_suffix(b"\n").unwrap_or(&tail);
        Self {
            head: edges(head.split(is_newline).collect(), &mut (extent.first..=extent.last)),
            tail: edges(tail.rsplit(is_newline).collect(), &mut (extent.first..=extent.last).rev()),
        }
    }

    pub fn fill(&self, page: &mut Page) {
        let half = page.left() / 2;
        let add_whole = |page: &mut Page, edges: &'_ [Edge], spare| {
            edges.iter().position(|edge| {
                !page.has(edge.row.number) && (edge.is_partial || !page.add(edge.row.clone(), spare))
            })
        };
        let is_long = |edge: &&Edge| edge.row.text.len() >= MIN_CUT_BYTES;
        let first = add_whole(page, &self.head, half).map(|at| &self.head[at]);
        let head_share = if first.filter(is_long).is_some() { page.left().saturating_sub(half) } else { 0 };
        let last = add_whole(page, &self.tail, head_share).map(|at| &self.tail[at]).filter(is_long);
        let first =
            if last.is_some() { first } else { add_whole(page, &self.head, 0).map(|at| &self.head[at]) };

        // Either cut may need a gap of its own.
        let room = page.left().saturating_sub(2 * PART_OMITTED.len());
        let cuts = match (first.filter(is_long), last) {
            (Some(first), Some(last)) if first.row.number == last.row.number => {
                let (start, end) = (first.row.start(room / 2), last.row.end(room / 2));
                let text = [&start.text, &end.text[PART_OMITTED.trim().len()..]].concat();
                vec![Row { text, source_bytes: start.source_bytes + end.source_bytes, ..start }]
            }
            (Some(first), Some(last)) => vec![first.row.start(room / 2), last.row.end(room / 2)],
            (first, last) => {
                Vec::from_iter(first.map(|edge| edge.row.start(room)).or(last.map(|edge| edge.row.end(room))))
            }
        };
        for row in cuts.into_iter().filter(|row| row.source_bytes > 0) {
            page.add(row, 0);
        }
    }
}

/// One line to `read`, whose CRs end lines of a table or a text and do not redraw a progress bar.
pub fn has_cr_line_ends(window: &Window, extent: Extent) -> bool {
    extent.first == extent.last && {
        let head = window.ends().0;
        let kinds: HashSet<_> =
            head.split(|&byte| byte == b'\r').rev().skip(1).map(key_of).filter(|&key| key != 0).collect();
        kinds.len() > 1 && memchr::memchr2(b'%', 0x1B, &head).is_none()
    }
}
