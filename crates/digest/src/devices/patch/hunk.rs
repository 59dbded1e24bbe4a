//! The lines of one hunk, and the stretches in which a long one is shown.

use std::ops::Range;

use super::worth::LEAST_WORTH;
use crate::text::Quote;
use crate::text::look::is_indented;
use crate::text::split::Line;

/// How many lines of context a stretch has at most, on each side of a change.
const CONTEXT_LINES: usize = 3;

#[derive(Clone, Copy)]
struct KeptLine {
    /// Where it ends in the hunk's text.
    end: u32,
    added_bytes: u16,
    worth: u8,
}

/// Its header has the index 0.
#[derive(Default)]
pub struct Hunk {
    pub first: u64,
    /// The number of its last line, which may not have been kept.
    pub last: u64,
    text: Vec<u8>,
    lines: Vec<KeptLine>,
}

impl Hunk {
    /// Becomes another hunk, in the memory that it has.
    pub fn begin(&mut self, header: &Line) {
        self.text.clear();
        self.lines.clear();
        self.first = header.number;
        self.push(header, 0, usize::MAX);
    }

    /// Keeps the line, unless the hunk holds so many bytes already.
    #[inline]
    pub fn push(&mut self, line: &Line, worth: u8, max_bytes: usize) {
        self.last = line.number;
        if self.text.len() + self.lines.len() < max_bytes {
            self.text.extend_from_slice(line.text);
            self.lines.push(KeptLine { end: self.text.len() as u32, added_bytes: line.added_bytes, worth });
        }
    }

    /// Takes the worth from the changes that only lay the same code out anew, and returns how much that was.
    pub fn discount_reformatting(&mut self) -> u64 {
        let (mut start, mut discount) = (1, 0);
        while start < self.lines.len() {
            let end_of = |sign, from| {
                (from..self.lines.len())
                    .find(|&at| self.line(at).first() != Some(&sign))
                    .unwrap_or(self.lines.len())
            };
            let added = end_of(b'-', start);
            let end = end_of(b'+', added);
            if start < added && added < end && self.code_in(start..added).eq(self.code_in(added..end)) {
                for line in self.lines[start..end].iter_mut().filter(|line| line.worth > LEAST_WORTH) {
                    discount += u64::from(std::mem::replace(&mut line.worth, LEAST_WORTH) - LEAST_WORTH);
                }
            }
            start = end.max(start + 1);
        }
        discount
    }

    /// What those changed lines hold that a formatter would leave alone.
    fn code_in(&self, lines: Range<usize>) -> impl Iterator<Item = u8> {
        let is_layout =
            |byte: &u8| matches!(byte, b' ' | b'\t' | b'"' | b'\'' | b',' | b';' | b'(' | b')' | b'\\');
        lines.flat_map(|at| self.line(at)[1..].iter().copied()).filter(move |byte| !is_layout(byte))
    }

    /// A copy with only so many lines, and no spare capacity.
    pub fn first_lines(&self, count: usize) -> Self {
        Self { text: self.text[..self.offset_of(count)].into(), lines: self.lines[..count].into(), ..*self }
    }

    pub fn all(&self) -> Range<usize> {
        0..self.lines.len()
    }

    /// What they take of a page.
    pub fn bytes(&self, lines: &Range<usize>) -> usize {
        self.offset_of(lines.end) - self.offset_of(lines.start) + lines.len()
    }

    /// What so many of its first lines take of memory.
    pub fn memory(&self, lines: usize) -> usize {
        if lines == 0 { 0 } else { size_of::<Self>() + self.offset_of(lines) + lines * size_of::<KeptLine>() }
    }

    /// The worth of the lines beyond the least, and how many of them are changes.
    pub fn worth(&self, lines: &Range<usize>) -> (u32, u32) {
        let worths = self.lines[lines.clone()].iter().map(|line| u32::from(line.worth));
        worths.fold((0, 0), |(sum, changes), worth| {
            (sum + worth.saturating_sub(LEAST_WORTH.into()), changes + worth.min(1))
        })
    }

    pub fn quote(&self, index: usize) -> Quote<'_> {
        Quote {
            number: self.first + index as u64,
            text: self.line(index),
            added_bytes: self.lines[index].added_bytes,
        }
    }

    /// Parts of the hunk, in order. Each has a change, and none has context that is far from one.
    pub fn stretches(&self) -> Vec<Range<usize>> {
        let changes: Vec<_> = self.all().filter(|&index| self.lines[index].worth > 0).collect();
        let mut stretches = Vec::new();
        for run in changes.chunk_by(|a, b| b - a <= 2 * CONTEXT_LINES + 1) {
            let mut start = run[0].saturating_sub(CONTEXT_LINES).max(1);
            for pair in run.windows(2) {
                let stretch = start..pair[0] + 1;
                if self.bytes(&stretch) >= self.least_bytes_to_part(pair[0], pair[1]) {
                    start = stretch.end;
                    stretches.push(stretch);
                }
            }
            stretches.push(start..self.lines.len().min(run[run.len() - 1] + 1 + CONTEXT_LINES));
        }
        stretches
    }

    /// How long a stretch must be to end between these two changes. The more natural the break, the shorter.
    fn least_bytes_to_part(&self, before: usize, after: usize) -> usize {
        match (self.line(before), self.line(after)) {
            ([sign, ..], [next_sign, ..]) if before + 1 < after || sign != next_sign => 500,
            ([_], [_, next @ ..]) if !next.is_empty() => {
                if is_indented(next) {
                    900
                } else {
                    400
                }
            }
            _ => 1500,
        }
    }

    fn line(&self, index: usize) -> &[u8] {
        &self.text[self.offset_of(index)..self.offset_of(index + 1)]
    }

    fn offset_of(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |before| self.lines[before].end as usize)
    }
}
