//! Lays out chosen lines in their order, with a marker for each gap, within a number of bytes.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::ops::RangeInclusive;

use foldhash::HashMap;

use crate::text::lossy;

/// Stands inside a line that is shown in part.
pub const PART_OMITTED: &str = " [... part of line omitted ...] ";

/// A line as it would be shown.
#[derive(Clone)]
pub struct Row {
    pub number: u64,
    pub text: String,
    /// How many bytes of the line `text` stands for.
    pub source_bytes: usize,
}

impl Row {
    /// `None` for a line that would pass for a gap.
    pub fn new(number: u64, text: &[u8], cuts: u8) -> Option<Self> {
        let mut source_bytes = text.len() - usize::from(cuts) * PART_OMITTED.len();
        let mut text = lossy(text).into_owned();
        if text.bytes().fold(false, |found, byte| found | (byte < b' ') | (byte == 0x7F) | (byte == 0xC2)) {
            let visible = |c: char| match c {
                '\0' => Some('␀'),
                '\r' => Some('␍'),
                _ if c.is_control() && c != '\t' => {
                    source_bytes -= c.len_utf8();
                    None
                }
                _ => Some(c),
            };
            text = text.chars().filter_map(visible).collect();
        }
        (!text.starts_with("[... line")).then_some(Self { number, text, source_bytes })
    }

    /// Its first so many bytes at most, and a note that there is more.
    pub fn start(&self, bytes: usize) -> Self {
        let uncut = self.text.split(PART_OMITTED).next().unwrap_or_default();
        let end = (0..=bytes).rfind(|&at| uncut.is_char_boundary(at)).unwrap_or(0);
        let text = [&uncut[..end], PART_OMITTED.trim_end()].concat();
        Self { number: self.number, text, source_bytes: self.source_bytes_in(&uncut[..end]) }
    }

    /// A note that there is more, and its last so many bytes at most.
    pub fn end(&self, bytes: usize) -> Self {
        let start =
            (self.text.len().saturating_sub(bytes)..).find(|&at| self.text.is_char_boundary(at)).unwrap_or(0);
        let text = [PART_OMITTED.trim_start(), &self.text[start..]].concat();
        Self { number: self.number, text, source_bytes: self.source_bytes_in(&self.text[start..]) }
    }

    fn source_bytes_in(&self, part: &str) -> usize {
        let stand_ins = if self.source_bytes < self.text.len() {
            part.matches(['␀', '␍', '\u{FFFD}']).count()
        } else {
            0
        };
        (part.len() - 2 * stand_ins).min(self.source_bytes)
    }
}

/// The lines that a page accounts for.
#[derive(Clone, Copy)]
pub struct Extent {
    pub first: u64,
    pub last: u64,
    pub ends_in_newline: bool,
    /// False inside a JSON string, whose lines are not those of the file.
    pub has_numbers: bool,
}

pub struct Page {
    pub extent: Extent,
    rows: HashMap<u64, Row>,
    numbers: BTreeSet<u64>,
    room: usize,
    used: usize,
}

impl Page {
    /// `None` if there are no lines, or not even room to say that all are omitted.
    pub fn new(extent: Extent, room: usize) -> Option<Self> {
        let mut page = Self { extent, rows: HashMap::default(), numbers: BTreeSet::new(), room, used: 0 };
        page.used = page.gap_bytes(extent.first..=extent.last);
        (1..=room).contains(&page.used).then_some(page)
    }

    pub fn left(&self) -> usize {
        self.room - self.used
    }

    pub fn has(&self, number: u64) -> bool {
        self.rows.contains_key(&number)
    }

    pub fn numbers(&self) -> impl Iterator<Item = u64> {
        self.numbers.iter().copied()
    }

    /// A quick look, before the work of making a row. A line can take the place of a marker.
    pub fn might_take(&self, number: u64, bytes: usize, spare: usize) -> bool {
        bytes < self.left().saturating_sub(spare) + "[... line 1000 omitted ...]".len() && !self.has(number)
    }

    /// Returns whether the line is on the page, which it is not put on unless `spare` bytes are left over.
    pub fn add(&mut self, row: Row, spare: usize) -> bool {
        if self.has(row.number) {
            return true;
        }
        let gap = self.gap_around(row.number);
        let parts =
            self.gap_bytes(*gap.start()..=row.number - 1) + self.gap_bytes(row.number + 1..=*gap.end());
        let used = self.used + row.text.len() + 1 + parts - self.gap_bytes(gap);
        let fits = used <= self.used.max(self.room.saturating_sub(spare));
        if fits {
            self.used = used;
            self.numbers.insert(row.number);
            self.rows.insert(row.number, row);
        }
        fits
    }

    pub fn gaps(&self) -> Vec<RangeInclusive<u64>> {
        let starts = [self.extent.first].into_iter().chain(self.numbers.iter().map(|number| number + 1));
        let ends = self.numbers.iter().map(|number| number - 1).chain([self.extent.last]);
        starts.zip(ends).map(|(first, last)| first..=last).filter(|gap| !gap.is_empty()).collect()
    }

    /// The text, and how many bytes of the source are in it. `remarks` are for the gaps that start at
    /// their lines, and are taken in order for as long as they fit.
    pub fn finish(mut self, remarks: Vec<(u64, String)>) -> (String, u64) {
        let mut fitting = BTreeMap::<u64, String>::new();
        for (first, remark) in remarks {
            if remark.len() <= self.left() {
                self.used += remark.len();
                fitting.entry(first).or_default().push_str(&remark);
            }
        }
        let (mut text, mut next, mut source_bytes) = (String::with_capacity(self.used), self.extent.first, 0);
        let remark = |first| fitting.get(&first).map_or("", String::as_str);
        for row in self.numbers.iter().map(|number| &self.rows[number]) {
            self.write_gap(&mut text, next..=row.number - 1, remark(next));
            text.extend([&row.text, "\n"]);
            source_bytes += row.source_bytes as u64 + 1;
            next = row.number + 1;
        }
        self.write_gap(&mut text, next..=self.extent.last, remark(next));
        if !self.has(self.extent.last) {
            text.pop();
        } else if !self.extent.ends_in_newline {
            text.pop();
            source_bytes -= 1;
        }
        (text, source_bytes)
    }

    fn gap_around(&self, number: u64) -> RangeInclusive<u64> {
        let first = self.numbers.range(..number).next_back().map_or(self.extent.first, |before| before + 1);
        first..=self.numbers.range(number..).next().map_or(self.extent.last, |after| after - 1)
    }

    fn gap_bytes(&self, gap: RangeInclusive<u64>) -> usize {
        let digits = |number: u64| number.max(1).ilog10() as usize + 1;
        let (first, last) = gap.into_inner();
        match (last + 1 - first, self.extent.has_numbers) {
            (0, _) => 0,
            (1, true) => "[... line  omitted ...]\n".len() + digits(first),
            (_, true) => "[... lines - omitted ...]\n".len() + digits(first) + digits(last),
            (count, false) => "[...  of its lines omitted ...]\n".len() + digits(count),
        }
    }

    fn write_gap(&self, out: &mut String, gap: RangeInclusive<u64>, remark: &str) {
        let (first, last) = gap.into_inner();
        let _ = match (last + 1 - first, self.extent.has_numbers) {
            (0, _) => Ok(()),
            (1, true) => writeln!(out, "[... line {first} omitted{remark} ...]"),
            (_, true) => writeln!(out, "[... lines {first}-{last} omitted{remark} ...]"),
            (count, false) => writeln!(out, "[... {count} of its lines omitted{remark} ...]"),
        };
    }
}
