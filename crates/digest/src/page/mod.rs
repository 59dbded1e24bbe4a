//! Lays out chosen lines in their order, with a marker for each gap, within a number of bytes.

pub mod ends;
pub mod notes;
pub mod room;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::{Range, RangeInclusive};

use dsh_spill_scan::utf8::{lossy, whole_characters};

use crate::text::look::find;
use crate::text::numbering::Numbering;
use crate::text::{Excerpt, PART_OMITTED, Quote};
use notes::Notes;

/// No page has more rows, which bounds the work of laying it out.
const MAX_ROWS: usize = 40_000;
const GAP_FRAME_BYTES: usize = "[...  omitted ...]\n".len();

/// Why a line is shown.
#[derive(Clone, Copy, PartialEq)]
pub enum Reason {
    Start,
    End,
    /// As a form says it.
    Because(&'static str),
    /// The same, of a line that tells of a failure.
    Failure(&'static str),
    /// The ranking can say, given this index.
    Ranked(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Start,
    End,
}

struct Row {
    /// The last line that it stands for. Only an outline stands for several.
    last: u64,
    text: Range<usize>,
    /// How many bytes of the source are in it.
    source_bytes: u64,
    side: Option<Side>,
    reason: Reason,
}

pub struct Page<'a> {
    pub numbering: &'a Numbering,
    rows: BTreeMap<u64, Row>,
    texts: String,
    /// By the line that they stand before. The summary stands before line 0.
    notes: BTreeMap<u64, String>,
    /// For the gaps that start at these lines.
    remarks: BTreeMap<u64, String>,
    /// The gap after the row that was added last, in which the next one mostly is.
    next_gap: RangeInclusive<u64>,
    room: usize,
    used: usize,
}

impl<'a> Page<'a> {
    /// `None` if there are no lines, or not even room to say that all are omitted.
    pub fn new(numbering: &'a Numbering, room: usize) -> Option<Self> {
        let (rows, notes, remarks) = Default::default();
        let mut page = Self {
            numbering,
            rows,
            texts: String::with_capacity(room.min(64 << 10)),
            notes,
            remarks,
            next_gap: 1..=numbering.last,
            room,
            used: 0,
        };
        page.used = page.gap_bytes(1, numbering.last);
        (1..=room).contains(&page.used).then_some(page)
    }

    pub fn used(&self) -> usize {
        self.used
    }

    pub fn left(&self) -> usize {
        self.room.saturating_sub(self.used)
    }

    /// Lets `fill` use no more than so many bytes.
    pub fn within<T>(&mut self, bytes: usize, fill: impl FnOnce(&mut Self) -> T) -> T {
        let share = self.room.min(self.used.saturating_add(bytes));
        let room = std::mem::replace(&mut self.room, share);
        let filled = fill(self);
        self.room = room;
        filled
    }

    /// Lets `fill` use all but so many bytes.
    pub fn sparing<T>(&mut self, bytes: usize, fill: impl FnOnce(&mut Self) -> T) -> T {
        self.within(self.left().saturating_sub(bytes), fill)
    }

    pub fn has(&self, number: u64) -> bool {
        !self.next_gap.contains(&number)
            && self.rows.range(..=number).next_back().is_some_and(|(_, row)| row.last >= number)
    }

    pub fn has_any(&self, numbers: Range<u64>) -> bool {
        self.rows.range(numbers).next().is_some()
    }

    /// How many lines stand between one that is shown and the nearest that is, before it and after it.
    pub fn hidden_around(&self, number: u64) -> (Option<u64>, Option<u64>) {
        let (before, after) = (self.rows.range(..number).next_back(), self.rows.range(number + 1..).next());
        (
            before.map(|(_, row)| number.saturating_sub(row.last + 1)),
            after.map(|(first, _)| first - number - 1),
        )
    }

    pub fn is_partial(&self, number: u64) -> bool {
        self.rows.get(&number).is_some_and(|row| row.side.is_some())
    }

    /// Returns whether the line is on the page.
    pub fn show(&mut self, quote: Quote, reason: Reason) -> bool {
        let Some(gap) = self.gap_around(quote.number) else { return true };
        if is_like_ours(quote.text)
            || !self.fits(self.used_with(&gap, quote.number..=quote.number, quote.text.len()))
        {
            return false;
        }
        let start = self.texts.len();
        push_visible(&mut self.texts, quote.text);
        let source_bytes = quote.text.len().saturating_sub(quote.added_bytes.into()) as u64;
        let row = Row { last: quote.number, text: start..self.texts.len(), source_bytes, side: None, reason };
        self.insert_in(gap, quote.number, row)
    }

    /// Shows all of a record, or none of it.
    pub fn show_whole(&mut self, record: &[Excerpt], reason: Reason) -> bool {
        self.show_quotes(record.iter().map(Excerpt::quote), |_| reason)
    }

    /// The same, of lines in their order.
    pub fn show_quotes<'b>(
        &mut self,
        mut record: impl Iterator<Item = Quote<'b>> + Clone,
        reason_of: impl Fn(u64) -> Reason,
    ) -> bool {
        let (mut bytes, mut previous) = (0, 0);
        for line in record.clone() {
            if !self.has(line.number) {
                let opens_gap = previous + 1 < line.number && !self.has(line.number - 1);
                bytes += line.text.len()
                    + 1
                    + if opens_gap { self.gap_bytes(line.number - 1, line.number) } else { 0 };
            }
            previous = line.number;
        }
        bytes <= self.left() && record.all(|line| self.show(line, reason_of(line.number)))
    }

    /// Shows a line, or if it has more than so many bytes then its start.
    pub fn show_clipped(&mut self, quote: Quote, bytes: usize, reason: Reason) -> bool {
        if quote.text.len() <= bytes + PART_OMITTED.len() || self.has(quote.number) {
            return self.show(quote, reason);
        }
        let bytes = bytes + 2 * PART_OMITTED.len();
        bytes <= self.left() && self.show_part(quote, Side::Start, bytes, reason)
    }

    /// Shows one end of a line, in so many bytes with its marker. The end joins a start that is shown already.
    pub fn show_part(&mut self, quote: Quote, side: Side, bytes: usize, reason: Reason) -> bool {
        let shown_start =
            self.rows.get(&quote.number).filter(|row| row.side == Some(Side::Start) && side == Side::End);
        if shown_start.is_none() && self.has(quote.number) {
            return false;
        }
        let (earlier, earlier_source) =
            shown_start.map_or((0..0, 0), |row| (row.text.clone(), row.source_bytes));
        // The cut may need a gap of its own.
        let mut length = bytes.saturating_sub(2 * PART_OMITTED.len());
        let uncut = &quote.text
            [..find(quote.text, PART_OMITTED).filter(|_| quote.added_bytes > 0).unwrap_or(quote.text.len())];
        length = length.min(uncut.len().saturating_sub(earlier_source as usize + 1));
        let (start, max_bytes) = (self.texts.len(), length + earlier.len() + PART_OMITTED.len());
        while length > 0 {
            let piece = whole_characters(if side == Side::Start {
                &uncut[..length]
            } else {
                &uncut[uncut.len() - length..]
            });
            self.texts.extend_from_within(earlier.clone());
            self.texts.push_str(match side {
                Side::Start => "",
                Side::End if earlier.is_empty() => PART_OMITTED.trim_start(),
                Side::End => " ",
            });
            push_visible(&mut self.texts, piece);
            self.texts.push_str(if side == Side::Start { PART_OMITTED.trim_end() } else { "" });
            let (text, source_bytes) = (start..self.texts.len(), earlier_source + piece.len() as u64);
            if text.len() <= max_bytes && !self.texts[start..].starts_with("[... line") {
                let row = Row { last: quote.number, text, source_bytes, side: Some(side), reason };
                if earlier.is_empty() {
                    return self.insert(quote.number, row);
                }
                self.used += row.text.len() - earlier.len();
                return self.rows.insert(quote.number, row).is_some();
            }
            // What stands in for a control character is longer than it.
            length = (length * max_bytes / text.len()).min(length * 7 / 8);
            self.texts.truncate(start);
        }
        false
    }

    /// How many bytes an outline may have that takes the place of some lines, none of which is shown.
    pub fn room_for_outline(&self, lines: RangeInclusive<u64>) -> usize {
        let gap = self.gap_around(*lines.start()).filter(|gap| gap.contains(lines.end()));
        gap.map_or(0, |gap| self.room.saturating_sub(self.used_with(&gap, lines, 0)))
    }

    /// Puts `outline`, which holds so many bytes of the source, in the place of some lines.
    pub fn show_outline(&mut self, lines: RangeInclusive<u64>, outline: &str, source_bytes: u64) -> bool {
        let text = self.texts.len()..self.texts.len() + outline.len();
        self.texts.push_str(outline);
        let reason = Reason::Because("the outline");
        self.insert(*lines.start(), Row { last: *lines.end(), text, source_bytes, side: None, reason })
    }

    /// Notes that may take so many bytes of what is left.
    pub fn notes(&self, bytes: usize) -> Notes<'a> {
        Notes::new(self.numbering, bytes.min(self.left()))
    }

    /// Adds to the summary, which stands first, where pruning spares it.
    pub fn add_notes(&mut self, notes: Notes) {
        self.add_notes_before(0, notes);
    }

    /// Adds notes that stand for what follows, such as an outline. They go before the first row from that line on.
    pub fn add_notes_before(&mut self, number: u64, notes: Notes) {
        if notes.len() <= self.left() {
            self.used += notes.len();
            self.notes.entry(number).or_default().push_str(notes.text());
        }
    }

    /// Adds to the marker of a gap. After this, a gap may be closed but not split.
    pub fn remark(&mut self, gap: &RangeInclusive<u64>, remark: &str) {
        if remark.len() <= self.left() {
            self.used += remark.len();
            self.remarks.entry(*gap.start()).or_default().push_str(remark);
        }
    }

    /// The size of a gap's marker, with its remark.
    pub fn marker_bytes(&self, gap: &RangeInclusive<u64>) -> usize {
        self.gap_bytes(*gap.start(), *gap.end()) + self.remarks.get(gap.start()).map_or(0, String::len)
    }

    /// Puts all the `lines` of a gap in the place of its marker, if they fit.
    pub fn close_gap(&mut self, gap: &RangeInclusive<u64>, lines: &[Excerpt]) {
        let is_clean = |text: &[u8]| {
            str::from_utf8(text).is_ok_and(|text| !text.contains(|c: char| c.is_control() && c != '\t'))
        };
        let bytes: usize = lines.iter().map(|line| line.text.len() + 1).sum();
        if bytes <= self.left() + self.marker_bytes(gap)
            && self.rows.len() + lines.len() < MAX_ROWS
            && lines.iter().all(|line| is_clean(&line.text) && !is_like_ours(&line.text))
        {
            self.used -= self.remarks.remove(gap.start()).map_or(0, |remark| remark.len());
            // Until the last line is in, the marker still takes its room.
            let room = std::mem::replace(&mut self.room, usize::MAX);
            lines.iter().for_each(|line| {
                _ = self.show(line.quote(), Reason::Because("it is no longer than a marker"))
            });
            self.room = room;
        }
    }

    /// How much is shown for being at the start, and for being at the end.
    pub fn bytes_of_ends(&self) -> [usize; 2] {
        let bytes_of = |reason| {
            self.rows.values().filter(|row| row.reason == reason).map(|row| row.text.len() + 1).sum()
        };
        [Reason::Start, Reason::End].map(bytes_of)
    }

    pub fn summary_bytes(&self) -> usize {
        self.notes.get(&0).map_or(0, String::len)
    }

    /// The lines that tell of a failure and start at these offsets of the page, in the order in which they were chosen.
    pub fn evidence_within(
        &self,
        offsets: Range<usize>,
        is_ranked_evidence: impl Fn(usize) -> bool,
    ) -> Vec<(u64, &str)> {
        let (mut offset, mut rows) = (0, Vec::new());
        self.for_each_line(|line, shown| {
            let is_evidence = |reason| match reason {
                Reason::Ranked(index) => is_ranked_evidence(index),
                _ => matches!(reason, Reason::Failure(_)),
            };
            if let Some((number, _)) =
                shown.filter(|&(_, reason)| offsets.contains(&(offset + line.len())) && is_evidence(reason))
            {
                rows.push((number, self.rows[&number].text.clone()));
            }
            offset += line.len() + 1;
        });
        rows.sort_by_key(|(_, text)| text.start);
        rows.into_iter().map(|(number, text)| (number, &self.texts[text])).collect()
    }

    pub fn numbers(&self) -> impl Iterator<Item = u64> {
        self.rows.keys().copied()
    }

    pub fn gaps(&self) -> Vec<RangeInclusive<u64>> {
        let starts = [1].into_iter().chain(self.rows.values().map(|row| row.last + 1));
        let ends = self.numbers().map(|number| number - 1).chain([self.numbering.last]);
        starts.zip(ends).map(|(first, last)| first..=last).filter(|gap| !gap.is_empty()).collect()
    }

    /// The text, and how many bytes of the source are in it.
    pub fn finish(&self, ends_in_newline: bool) -> (String, u64) {
        let mut text = String::with_capacity(self.used);
        self.for_each_line(|line, _| text.extend([line, "\n"]));
        let mut source_bytes = self.rows.values().map(|row| row.source_bytes + 1).sum::<u64>();
        let shows_last = self.has(self.numbering.last);
        if !(shows_last && ends_in_newline) {
            text.pop();
            source_bytes -= u64::from(shows_last);
        }
        (text, source_bytes)
    }

    /// Gives each line of the page, and for a line of the text its number and why it is shown.
    pub fn for_each_line(&self, mut take: impl FnMut(&str, Option<(u64, Reason)>)) {
        let (mut gaps, mut notes) = (self.gaps().into_iter().peekable(), self.notes.iter().peekable());
        let summary = notes.next_if(|&(&before, _)| before == 0);
        summary.into_iter().flat_map(|(_, notes)| notes.lines()).for_each(|note| take(note, None));
        let mut marker = String::new();
        for row in self.rows.iter().map(Some).chain([None]) {
            let next = row.map_or(u64::MAX, |(&number, _)| number);
            if let Some(gap) = gaps.next_if(|gap| *gap.start() < next) {
                let remark = self.remarks.get(gap.start()).map_or("", String::as_str);
                marker.clear();
                let _ = write!(marker, "[... {} omitted{remark} ...]", self.numbering.describe(gap));
                take(&marker, None);
            }
            while let Some((_, notes)) = notes.next_if(|&(&before, _)| before <= next) {
                notes.lines().for_each(|note| take(note, None));
            }
            if let Some((&number, row)) = row {
                take(&self.texts[row.text.clone()], Some((number, row.reason)));
            }
        }
    }

    /// `None` if the line is shown.
    fn gap_around(&self, number: u64) -> Option<RangeInclusive<u64>> {
        if self.next_gap.contains(&number) {
            return Some(self.next_gap.clone());
        }
        let first = self.rows.range(..=number).next_back().map_or(1, |(_, before)| before.last + 1);
        let last = || self.rows.range(number..).next().map_or(self.numbering.last, |(after, _)| after - 1);
        (first <= number).then(|| first..=last())
    }

    /// With a row of so many bytes for some `lines` of a `gap`.
    fn used_with(&self, gap: &RangeInclusive<u64>, lines: RangeInclusive<u64>, bytes: usize) -> usize {
        let parts =
            self.gap_bytes(*gap.start(), lines.start() - 1) + self.gap_bytes(lines.end() + 1, *gap.end());
        self.used + bytes + 1 + parts - self.gap_bytes(*gap.start(), *gap.end())
    }

    fn fits(&self, used: usize) -> bool {
        used <= self.room.max(self.used) && self.rows.len() < MAX_ROWS
    }

    fn insert(&mut self, number: u64, row: Row) -> bool {
        self.gap_around(number).is_some_and(|gap| self.insert_in(gap, number, row))
    }

    fn insert_in(&mut self, gap: RangeInclusive<u64>, number: u64, row: Row) -> bool {
        let used = gap.contains(&row.last).then(|| self.used_with(&gap, number..=row.last, row.text.len()));
        let Some(used) = used.filter(|&used| self.fits(used)) else {
            self.texts.truncate(row.text.start);
            return false;
        };
        (self.used, self.next_gap) = (used, row.last + 1..=*gap.end());
        self.rows.insert(number, row);
        true
    }

    fn gap_bytes(&self, first: u64, last: u64) -> usize {
        if first > last { 0 } else { GAP_FRAME_BYTES + self.numbering.described_bytes(first, last) }
    }
}

/// Whether a line of the text would pass for a marker.
fn is_like_ours(text: &[u8]) -> bool {
    text.strip_prefix(b"[... ").is_some_and(|rest| rest.starts_with(b"line") || rest.ends_with(b" ...]"))
}

/// Adds `text`, with a visible stand-in for each control character but the tab.
pub fn push_visible(out: &mut String, text: &[u8]) {
    if text.iter().fold(true, |is_plain, &byte| is_plain & (matches!(byte, b' '..=b'~') | (byte == b'\t')))
        && let Ok(plain) = str::from_utf8(text)
    {
        return out.push_str(plain);
    }
    for c in lossy(text).chars() {
        match c {
            '\t' => out.push(c),
            ..' ' => out.extend(char::from_u32(0x2400 + u32::from(c))),
            '\x7F' => out.push('␡'),
            '\u{80}'..='\u{9F}' => out.push(char::REPLACEMENT_CHARACTER),
            _ => out.push(c),
        }
    }
}
