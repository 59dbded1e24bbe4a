//! The start and the end of the text as they were written, and showing as much of them as fits.

use std::borrow::Cow;

use dsh_spill_scan::utf8::whole_characters;
use memchr::{memchr_iter, memrchr, memrchr2};

use super::{Page, Reason, Side};
use crate::text::look::is_binary;
use crate::text::split::Convention;
use crate::text::terminal::{Screen, is_styled};
use crate::text::{Excerpt, Quote};

/// A shorter line that does not fit is left out, and not cut.
const MIN_CUT_BYTES: usize = 200;
/// With less room than this, a part of a line would be all marker.
pub const MIN_PART_BYTES: usize = 100;
const SKIPPED_BYTES: usize = 1024;

#[derive(Default)]
pub struct Ends {
    pub head: Vec<u8>,
    /// The latest bytes past the head. It is trimmed at twice its size, which keeps the cost linear.
    tail: Vec<u8>,
    head_bytes: usize,
    tail_bytes: usize,
    pub total: u64,
    pub convention: Convention,
}

impl Ends {
    pub fn new(head_bytes: usize, tail_bytes: usize) -> Self {
        Self { head_bytes, tail_bytes, ..Self::default() }
    }

    pub fn push(&mut self, block: &[u8]) {
        self.total += block.len() as u64;
        let (for_head, rest) = block.split_at(block.len().min(self.head_bytes - self.head.len()));
        self.head.extend_from_slice(for_head);
        self.tail.extend_from_slice(&rest[rest.len().saturating_sub(self.tail_bytes)..]);
        if self.tail.len() / 2 >= self.tail_bytes {
            self.tail.drain(..self.tail.len() - self.tail_bytes);
        }
    }

    pub fn last_byte(&self) -> Option<u8> {
        self.tail.last().or(self.head.last()).copied()
    }

    /// Lines from the first on.
    pub fn start(&self) -> Start<'_> {
        let is_cut = self.total > self.head.len() as u64;
        Start { rest: &self.head, is_cut, next: 1, convention: self.convention, screen: Screen::default() }
    }

    fn end(&self) -> Cow<'_, [u8]> {
        match self.tail.len().checked_sub(self.tail_bytes) {
            Some(spare) => self.tail[spare..].into(),
            None => {
                let from_head =
                    &self.head[self.head.len().saturating_sub(self.tail_bytes - self.tail.len())..];
                if self.tail.is_empty() { from_head.into() } else { [from_head, &self.tail].concat().into() }
            }
        }
    }

    /// Shows lines from the last back, in so many bytes. One that is long may be shown in part.
    pub fn show_end(&self, page: &mut Page, bytes: usize) {
        self.show_back(page, bytes, 0, true);
    }

    /// The same, of whole lines after the one of that `number`. If a long line stops it, it returns how many of the
    /// bytes are still due to the end.
    pub fn show_last_whole_lines(&self, page: &mut Page, bytes: usize, number: u64) -> usize {
        let before = page.used();
        let is_stopped = self.show_back(page, bytes, number, false);
        if is_stopped && bytes >= MIN_PART_BYTES {
            bytes.saturating_sub(page.used().saturating_sub(before))
        } else {
            0
        }
    }

    /// Returns whether it stopped at a line that is long enough to cut.
    fn show_back(&self, page: &mut Page, bytes: usize, after: u64, may_cut: bool) -> bool {
        let (end, mut screen) = (self.end(), Screen::default());
        let (is_cut, has_rows) = (self.total > end.len() as u64, self.convention.has_rows);
        let mut rest = &end[..];
        page.within(bytes, |page| {
            for number in (after + 1..=page.numbering.last).rev() {
                rest = rest.strip_suffix(b"\n").unwrap_or(rest);
                rest = rest.strip_suffix(b"\r").unwrap_or(rest);
                let newline = if has_rows { memrchr2(b'\n', b'\r', rest) } else { memrchr(b'\n', rest) };
                let (before, raw) = rest.split_at(newline.map_or(0, |at| at + 1));
                // Of a line that is drawn over, the last frame is all that shows.
                let is_partial = newline.is_none() && is_cut && memrchr(b'\r', raw).is_none();
                let quote = drawn(number, raw, is_partial, self.convention, &mut screen);
                if !may_cut && is_binary(quote.text) {
                    break;
                } else if is_partial || page.is_partial(number) || !page.show(quote, Reason::End) {
                    let is_long = quote.text.len() >= MIN_CUT_BYTES.min(bytes / 2);
                    if is_long && may_cut {
                        page.show_part(quote, Side::End, page.left(), Reason::End);
                    }
                    return is_long;
                }
                rest = before;
            }
            false
        })
    }

    /// Shares what is left between the start and the end, so that the two come out even.
    pub fn show_both(&self, page: &mut Page) {
        let mut start = self.start();
        let [of_start, of_end] = page.bytes_of_ends();
        start.show(page, ((page.left() + of_end).saturating_sub(of_start) / 2).min(page.left()));
        self.show_end(page, page.left());
        start.show(page, page.left());
    }
}

pub struct Start<'a> {
    rest: &'a [u8],
    is_cut: bool,
    /// The first line that is not yet shown whole.
    pub next: u64,
    convention: Convention,
    screen: Screen,
}

impl Start<'_> {
    /// Whether all the lines before `end` would fit, as they were written.
    pub fn would_fit(&self, page: &Page, end: u64) -> bool {
        let within = &self.rest[..self.rest.len().min(page.left().saturating_sub(4))];
        end <= self.next || memchr_iter(b'\n', within).nth((end - self.next - 1) as usize).is_some()
    }

    /// Shows more lines, with no gap, in so many bytes. One that is long may be shown in part.
    pub fn show(&mut self, page: &mut Page, bytes: usize) {
        self.show_before(page, bytes, u64::MAX);
    }

    /// The same, up to the line before `end`.
    pub fn show_before(&mut self, page: &mut Page, bytes: usize, end: u64) {
        self.show_on(page, bytes, end, true);
    }

    /// The same, but it cuts no line, and shows none that is binary.
    pub fn show_whole_lines(&mut self, page: &mut Page, bytes: usize, end: u64) {
        self.show_on(page, bytes, end, false);
    }

    /// Shows the start of a first line that is too long to show whole.
    pub fn show_first_in_part(&mut self, page: &mut Page, bytes: usize) {
        let raw =
            &self.rest[..self.convention.end_of_line(self.rest).unwrap_or(self.rest.len()).min(4 * bytes)];
        let quote = drawn(1, raw, true, self.convention, &mut self.screen);
        if !is_binary(quote.text) && quote.text.len() >= bytes {
            page.show_part(quote, Side::Start, bytes, Reason::Start);
        }
    }

    /// Passes over the lines before the one of that `number`, and gives that one if the start holds all of it.
    pub fn skip_to(&mut self, number: u64) -> Option<Excerpt> {
        // Counting the line feeds of a block is far quicker than finding each.
        while let Some((block, after)) = self.rest.split_at_checked(SKIPPED_BYTES)
            && !self.convention.has_rows
            && let lines = memchr_iter(b'\n', block).count() as u64
            && self.next + lines < number
        {
            (self.rest, self.next) = (after, self.next + lines);
        }
        while self.next <= number {
            let (raw, after) = self.rest.split_at(self.convention.end_of_line(self.rest)?);
            self.rest = after.strip_prefix(b"\r\n").unwrap_or(&after[1..]);
            self.next += 1;
            if self.next > number {
                return Some(drawn(number, raw, false, self.convention, &mut self.screen).into());
            }
        }
        None
    }

    fn show_on(&mut self, page: &mut Page, bytes: usize, end: u64, may_cut: bool) {
        page.within(bytes, |page| {
            while !self.rest.is_empty() && self.next < end && self.next <= page.numbering.last {
                let ending = self.convention.end_of_line(self.rest);
                let (raw, after) = self.rest.split_at(ending.unwrap_or(self.rest.len()));
                let is_partial = ending.is_none() && self.is_cut;
                let quote = drawn(self.next, raw, is_partial, self.convention, &mut self.screen);
                if is_partial || !may_cut && is_binary(quote.text) || !page.show(quote, Reason::Start) {
                    if may_cut && quote.text.len() >= MIN_CUT_BYTES.max(bytes / 16) && !page.has(self.next) {
                        page.show_part(quote, Side::Start, page.left(), Reason::Start);
                    }
                    return;
                }
                self.rest = after.strip_prefix(b"\r\n").or(after.get(1..)).unwrap_or_default();
                self.next += 1;
            }
        });
    }
}

fn drawn<'a>(
    number: u64,
    raw: &'a [u8],
    is_partial: bool,
    convention: Convention,
    screen: &'a mut Screen,
) -> Quote<'a> {
    let text = convention.trim(if is_partial { whole_characters(raw) } else { raw });
    if !is_styled(text) {
        return Quote { number, text, added_bytes: 0 };
    }
    let drawn = screen.draw(text);
    Quote { number, text: drawn.text, added_bytes: drawn.added_bytes }
}
