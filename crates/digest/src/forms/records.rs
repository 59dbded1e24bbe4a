//! Paragraphs that are written to a few patterns, as a plan, a leak report or a dump of threads is: each kind with its
//! count, the rare kinds first, and the largest.

use std::cmp::Reverse;

use dsh_spill_scan::utf8::lossy;

use super::{Form, Layout, Ownership, Reader, Recognised, Setup, Stance};
use crate::devices::tally::{Count, Item, Tally};
use crate::page::notes::{clipped, counted};
use crate::page::{Page, Reason};
use crate::text::Excerpt;
use crate::text::key::{Key, key_of};
use crate::text::look::{is_blank, is_code};
use crate::text::numbering::Numbering;
use crate::text::sample::Sample;
use crate::text::split::{Line, Splitter};
use crate::whole::Whole;

pub const FORM: Form = Form {
    name: "records",
    why: "most of it is paragraphs whose first lines have the same words",
    recognise,
};

/// So much from the middle of the sample is tried as records.
const TRIAL_BYTES: usize = 8 << 10;
const MIN_WORDS: usize = 3;
const MIN_LINES: usize = 3;
/// A kind of so many records is a pattern. Patterns must hold this share of the text.
const MIN_OF_A_PATTERN: u64 = 4;
const MIN_PERCENT: u64 = 60;
const MAX_KINDS: usize = 256;
/// A kind with more shapes has names in its body, and then a rare shape says nothing.
const MAX_SHAPES: usize = 8;
/// Of a kind with no more records, each is named by its first line.
const MAX_NAMED: usize = 10;
const MAX_LARGEST: usize = 3;
const MAX_RECORD_BYTES: usize = 1200;

/// The records whose first lines have the same plain words.
#[derive(Default)]
struct RecordKind {
    /// By the words of all their lines: how many have each shape, and the first of them.
    shapes: Vec<(Key, u64, Vec<Excerpt>)>,
    has_more_shapes: bool,
    heads: Vec<Excerpt>,
    /// Where the first line starts with an amount, the largest first.
    largest: Vec<(u64, Vec<Excerpt>)>,
    bytes: u64,
}

struct Paragraphs {
    patterns: Tally<RecordKind>,
    /// The start of the paragraph that is being read. Its buffers are reused.
    lines: Vec<Excerpt>,
    kept: usize,
    count: usize,
    bytes: usize,
    shape: Key,
    words: Vec<u8>,
}

fn recognise(sample: &Sample, _: &Setup) -> Option<Recognised> {
    let middle = &sample.bytes[sample.bytes.len() / 2..];
    let (trial, mut paragraphs) = (&middle[..middle.len().min(TRIAL_BYTES)], Paragraphs::new());
    // Most texts have too few breaks, which is quick to see.
    let mut start = 0;
    let lines = memchr::memchr_iter(b'\n', trial).chain([trial.len()]);
    let lines = lines.map(|end| &trial[std::mem::replace(&mut start, end + 1)..end]);
    lines.filter(|line| is_break(line)).nth(MIN_OF_A_PATTERN as usize - 1)?;
    Splitter::new(sample.convention, Numbering::default(), false)
        .write(trial, &mut |line| _ = paragraphs.read_line(line));
    paragraphs.are_most_of(trial.len() as u64).then(|| Recognised::surely(Paragraphs::new()))
}

/// It is blank, or a rule, or only the tag that a tool puts before each of its lines.
fn is_break(line: &[u8]) -> bool {
    is_blank(line)
        || matches!(line, [b'=', b'=', ..] | [b'-', b'-', ..]) && !line.iter().any(u8::is_ascii_alphabetic)
}

/// Writes the words of a line that are neither names nor numbers, and returns how many there are.
fn plain_words(line: &[u8], out: &mut Vec<u8>) -> usize {
    out.clear();
    let words = line
        .split(|byte| b" \t()[],".contains(byte))
        .map(|word| word.strip_suffix(b":").or(word.strip_suffix(b".")).unwrap_or(word));
    let is_plain = |word: &&[u8]| {
        word.first().is_some_and(u8::is_ascii_alphabetic)
            && word.iter().all(|&byte| byte.is_ascii_alphabetic() || byte == b'-')
    };
    words.filter(is_plain).inspect(|word| out.extend(word.iter().chain(b" "))).count()
}

/// As in `1,048,576 bytes`, before any word.
fn leading_amount(line: &[u8]) -> Option<u64> {
    let mut words =
        line.split(|&byte| byte == b' ').take_while(|word| !word.iter().any(u8::is_ascii_alphabetic));
    let amount = words.find(|word| word.first().is_some_and(u8::is_ascii_digit))?;
    let digit = |amount: u64, byte: &u8| {
        byte.is_ascii_digit().then(|| amount.saturating_mul(10).saturating_add(u64::from(byte & 15)))
    };
    amount.iter().filter(|&&byte| byte != b',').try_fold(0, digit)
}

impl Paragraphs {
    fn new() -> Self {
        let patterns = Tally::of_at_most(MAX_KINDS);
        Self { patterns, lines: Vec::new(), kept: 0, count: 0, bytes: 0, shape: 0, words: Vec::new() }
    }

    fn are_most_of(&self, bytes: u64) -> bool {
        let patterns = self.patterns.items.iter().filter(|item| item.count.least >= MIN_OF_A_PATTERN);
        patterns.map(|item| item.data.bytes).sum::<u64>() * 100 > bytes * MIN_PERCENT
    }

    fn end_paragraph(&mut self) {
        let (lines, shape) = (&self.lines[..std::mem::take(&mut self.kept)], std::mem::take(&mut self.shape));
        let (count, bytes) = (std::mem::take(&mut self.count), std::mem::take(&mut self.bytes));
        let Some(head) = lines.first().filter(|_| count > 1) else { return };
        let is_patterned = plain_words(&head.text, &mut self.words) >= MIN_WORDS
            && count >= MIN_LINES
            && !matches!(head.text[..], [.., b'{' | b';'])
            && (!is_code(head.text.trim_ascii()) || head.text.trim_ascii().starts_with(b"# "));
        let pattern = &mut self.patterns.add(&self.words, head.number).data;
        pattern.bytes += if is_patterned { bytes as u64 } else { 0 };
        if pattern.heads.len() <= MAX_NAMED {
            pattern.heads.push(head.clone());
        }
        if let Some(known) = pattern.shapes.iter_mut().find(|known| known.0 == shape) {
            known.1 += 1;
        } else if pattern.shapes.len() < MAX_SHAPES {
            pattern.shapes.push((shape, 1, lines.into()));
        } else {
            pattern.has_more_shapes = true;
        }
        if let Some(amount) = leading_amount(&head.text) {
            let rank = pattern.largest.partition_point(|&(other, _)| other >= amount);
            if rank < MAX_LARGEST {
                pattern.largest.insert(rank, (amount, lines.into()));
                pattern.largest.truncate(MAX_LARGEST);
            }
        }
    }

    /// A record that no break sets apart is missed, so each count is a lower bound.
    fn describe(&self, page: &mut Page) {
        let mut notes = page.notes(page.left() / 5);
        let describe = |item: &Item<RecordKind>, at: String| {
            format!(
                "{}: {}{at}",
                counted(Count { is_bound: true, ..item.count }, "record"),
                clipped(&item.name, 120)
            )
        };
        notes.push("the records that recur, by the words of their first lines, without names and numbers:");
        for item in self
            .patterns
            .by_count()
            .into_iter()
            .filter(|item| item.count.least > 1 && !lossy(&item.name).is_empty())
        {
            notes.push(describe(item, notes.at("; see", item.first)));
        }
        page.add_notes(notes);
    }
}

impl Reader for Paragraphs {
    fn read_line(&mut self, line: &Line) -> Ownership {
        if is_break(line.text) {
            self.end_paragraph();
            return Ownership::Foreign;
        }
        (self.count, self.bytes) = (self.count + 1, self.bytes + line.raw_bytes as usize + 1);
        // A sum does not depend on the order of the lines.
        self.shape = self.shape.wrapping_add(key_of(line.text));
        if self.kept == 0 || self.bytes <= MAX_RECORD_BYTES {
            self.lines.resize_with(self.lines.len().max(self.kept + 1), Excerpt::default);
            self.lines[self.kept].replace(line.quote());
            self.kept += 1;
        }
        Ownership::Foreign
    }

    fn finish(mut self: Box<Self>, whole: &Whole) -> Option<Box<dyn Layout>> {
        self.end_paragraph();
        (self.are_most_of(whole.ends.total) && !(whole.is_console() && whole.ranking.census.reports > 0))
            .then_some(self)
    }
}

impl Layout for Paragraphs {
    fn stance(&self) -> Stance {
        Stance::Covers
    }

    fn fill(&self, page: &mut Page, whole: &Whole) {
        self.describe(page);
        let mut rarest: Vec<_> = self.patterns.items.iter().collect();
        rarest.sort_by_key(|item| item.count.least);
        let patterns = || rarest.iter().map(|item| &item.data);
        let show_largest = |page: &mut Page, ranks: std::ops::Range<usize>| {
            let mut largest: Vec<_> = patterns()
                .flat_map(|pattern| pattern.largest.get(ranks.clone()).unwrap_or_default())
                .collect();
            largest.sort_by_key(|(amount, _)| Reverse(amount));
            largest.iter().for_each(|(_, lines)| {
                _ = page.show_whole(lines, Reason::Because("one of the largest of its kind"))
            });
        };
        page.within(page.left() / 4, |page| show_largest(page, 0..1));
        page.within(page.left() / 3, |page| {
            for head in patterns()
                .filter(|pattern| pattern.heads.len() <= MAX_NAMED)
                .flat_map(|pattern| &pattern.heads)
            {
                page.show(head.quote(), Reason::Because("the first line of a rare kind of record"));
            }
        });
        let mut shapes: Vec<_> = patterns()
            .flat_map(|pattern| {
                pattern.shapes.iter().enumerate().take(if pattern.has_more_shapes { 1 } else { MAX_SHAPES })
            })
            .collect();
        shapes.sort_by_key(|&(nth, &(_, count, _))| (nth > 0, if nth > 0 { count } else { 0 }));
        shapes.iter().for_each(|(_, (.., lines))| {
            _ = page.show_whole(lines, Reason::Because("the first record of its kind"))
        });
        show_largest(page, 1..MAX_LARGEST);
        if whole.has_failed {
            page.within(page.left() / 2, |page| whole.ranking.show_failures(page));
        }
        page.within(page.left() / 2, |page| whole.ranking.show_standouts(page));
    }
}
