//! Ranks the lines that no form takes. The ranker keeps those that are worth the most so far, and the
//! [`Ranking`] puts the best of them on a page.

mod beside_forms;
mod choice;
mod index;
mod kinds;
mod oddities;
mod options;
mod ranking;
mod records;
mod relay;
mod remarks;
mod repeats;
mod reported;
mod score;
mod standouts;
mod store;
mod weights;

use kinds::Kinds;
use oddities::Oddities;
pub use options::{Helper, Options};
pub use ranking::Ranking;
use relay::{Batch, Scanned};
pub use relay::{Relay, Sort};
pub use remarks::binary_remark;
pub use reported::Reported;
use score::Scorer;
pub use score::Streams;
use store::{Entry, Look, Store, Watched};
pub use weights::Weights;

use crate::page::room::USUAL_ROOM;
use crate::text::key::Shape;
use crate::text::look::{is_indented, is_record, utf16_order};
use crate::text::words::Severity;

/// Several times the room is kept, since what a line is worth is known only at the end.
const KEPT_PER_ROOM: usize = 4;
const MIN_KEPT_BYTES: usize = 96 << 10;
/// Thinning waits for so much more, which keeps its cost linear.
const MIN_GROWTH_BYTES: usize = 1024 << 10;
/// Before that, each stretch of so many lines loses the dull ones, which takes no scoring.
const STRETCH_LINES: usize = 4096;
/// A line is dull if so many of its kind came before it, and no other line is this near.
const DULL_ORDINAL: u32 = 100;
const CONTEXT_LINES: usize = 32;
/// A clue seldom makes a line near it worth more than so many times its own worth.
const CLUE_REACH: f32 = 2.0;

/// How many of the ranked lines are of each sort.
#[derive(Default)]
pub struct Census {
    pub lines: u64,
    pub bytes: u64,
    /// In lines that were not abridged.
    pub whole_bytes: u64,
    pub wordless: u64,
    pub records: u64,
    pub styled: u64,
    pub repeats: u64,
    pub passes: u64,
    pub failures: u64,
    pub reports: u64,
    /// Those reports that only give an exit status.
    pub verdicts: u64,
    pub warnings: u64,
    /// In lines that no form has a share in.
    pub foreign_bytes: u64,
    pub foreign_failures: u64,
    /// Which UTF-16 the first binary line seems to be.
    pub utf16: Option<Option<&'static str>>,
}

struct Ranker {
    weights: Weights,
    max_room: usize,
    auto: bool,
    census: Census,
    kinds: Kinds,
    store: Store,
    oddities: Oddities,
    /// The index of the first entry of the current stretch.
    stretch: usize,
    /// The least worth that the last thinning kept.
    bar: f32,
    /// How the last line starts.
    opening: Option<u8>,
    streams: Streams,
}

impl Ranker {
    fn new(options: &Options) -> Self {
        Self {
            weights: options.weights.clone(),
            max_room: if options.auto { options.max_room.min(USUAL_ROOM) } else { options.max_room },
            auto: options.auto,
            census: Census::default(),
            kinds: Kinds::default(),
            store: Store::default(),
            oddities: Oddities::default(),
            stretch: 0,
            bar: 0.0,
            opening: None,
            streams: Streams::default(),
        }
    }

    fn read(&mut self, Batch { lines, texts, shapes }: &Batch) {
        let Some(last) = lines.last() else { return };
        if self.census.lines == 0 {
            self.store.entries.reserve(lines.len() * 8);
            self.store.texts.reserve(texts.len() * 8);
            self.kinds.reserve(lines.len() * 4);
        }
        let (start, mut at) = (self.store.texts.len(), 0);
        self.store.texts.extend_from_slice(texts);
        for (line, &shape) in lines.iter().zip(shapes) {
            let entry = self.entry_of(line, &texts[at..][..line.length.into()], shape);
            self.store.entries.push(Entry { start: (start + at) as u32, length: line.length, ..entry });
            at += usize::from(line.length);
        }
        if self.store.entries.len() - self.stretch >= STRETCH_LINES || self.store.bytes() > self.max_bytes() {
            self.end_stretch(last.number);
        }
    }

    /// Counts the line too.
    #[inline]
    fn entry_of(&mut self, line: &Scanned, text: &[u8], shape: Shape) -> Entry {
        if let Sort::Marker | Sort::Boundary = line.sort {
            self.streams.stderr = if line.sort == Sort::Boundary { line.number } else { self.streams.stderr };
            let kind = self.kinds.count(b"", Shape::default());
            return Entry {
                number: line.number,
                kind,
                ordinal: u32::MAX,
                look: Look::Marker,
                ..Entry::default()
            };
        }
        let id = self.kinds.count(text, shape);
        let kind = self.kinds.get(id).0;
        let look = match shape {
            _ if line.is_binary => Look::Binary,
            Shape { kind: 0, has_digits: false, .. } => Look::Wordless,
            _ => Look::Text,
        };
        let opening = text.first().map(|&byte| if byte.is_ascii_digit() { b'0' } else { byte });
        let starts_alike = std::mem::replace(&mut self.opening, opening) == opening;

        let (census, bytes) = (&mut self.census, line.bytes);
        let is_shared = line.sort != Sort::Foreign;
        census.lines += 1;
        census.bytes += bytes;
        census.whole_bytes += if line.added_bytes == 0 { bytes } else { 0 };
        census.foreign_bytes += if is_shared { 0 } else { bytes };
        census.styled += u64::from(line.is_styled);
        match look {
            Look::Wordless => census.wordless += 1,
            Look::Binary => {
                _ = census.utf16.get_or_insert_with(|| utf16_order(text.strip_prefix(b"\0").unwrap_or(text)))
            }
            _ => {
                census.records += u64::from(is_record(text));
                census.repeats += u64::from(kind.count > 8);
                census.passes += u64::from(kind.clues.is_pass);
                let is_failure = kind.clues.severity == Severity::Failure || line.has_red;
                census.warnings += u64::from(kind.clues.is_warning);
                census.verdicts += u64::from(kind.clues.is_report && kind.clues.is_verdict);
                census.reports += u64::from(kind.clues.is_report);
                census.failures += u64::from(is_failure);
                census.foreign_failures += u64::from(is_failure && !is_shared);
            }
        }
        Entry {
            number: line.number,
            kind: id,
            ordinal: kind.count,
            added_bytes: line.added_bytes,
            look,
            has_red: line.has_red,
            has_location: kind.clues.has_location,
            continues: !kind.clues.is_pass && (starts_alike || is_indented(text)),
            is_record: is_record(text),
            is_shared,
            is_counted: line.sort == Sort::Counted,
            watched: if shape.has_digits { Watched::No } else { Watched::NoDigits },
            ..Entry::default()
        }
    }

    /// `is_one_of_several` if other rankings will be in memory beside it.
    fn finish(mut self, streams: Streams, reported: &Reported, is_one_of_several: bool) -> Ranking {
        self.streams = streams;
        self.oddities.observe(&mut self.store, self.stretch, &self.kinds, &self.census);
        if is_one_of_several {
            self.thin();
            self.kinds.shrink(self.store.entries.iter_mut().map(|entry| &mut entry.kind));
            self.store.entries.shrink_to_fit();
            self.store.texts.shrink_to_fit();
        }
        self.oddities.judge(&mut self.store, &self.kinds, self.census.lines);
        let worths = self.scorer().worths(&self.store.entries);
        Ranking::new(self, worths, reported)
    }

    fn has_mostly_shared(&self) -> bool {
        self.census.foreign_bytes * 2 < self.census.bytes
    }

    fn kept_bytes(&self) -> usize {
        MIN_KEPT_BYTES.max(KEPT_PER_ROOM * self.max_room)
    }

    fn max_bytes(&self) -> usize {
        self.kept_bytes() + MIN_GROWTH_BYTES.max(self.kept_bytes())
    }

    fn end_stretch(&mut self, last: u64) {
        self.streams.last = last;
        self.oddities.observe(&mut self.store, self.stretch, &self.kinds, &self.census);
        self.drop_dull_lines();
        if self.store.bytes() > self.max_bytes() / 4 * 3 || self.kinds.are_too_many() {
            self.thin();
        }
        self.stretch = self.store.entries.len();
    }

    fn drop_dull_lines(&mut self) {
        let stretch = &self.store.entries[self.stretch..];
        let (mut stays, mut reached) = (vec![false; stretch.len()], 0);
        let scorer = self.scorer();
        // Once what is kept is worth more than any line is for being rare, only a clue can bring a line in.
        let is_telling = |(_, entry): &(usize, &Entry)| match self.bar > 2.0 * self.weights.rarity {
            true => entry.look == Look::Marker || scorer.clues(entry) * CLUE_REACH > self.bar,
            false => entry.ordinal < DULL_ORDINAL || entry.has_red,
        };
        for at in stretch.iter().enumerate().filter(is_telling).map(|(at, _)| at).chain([0, stretch.len()]) {
            let (start, end) = (at.saturating_sub(CONTEXT_LINES), stretch.len().min(at + CONTEXT_LINES));
            stays[if at == 0 { 0 } else { start.max(reached.min(end)) }..end].fill(true);
            reached = end;
        }
        if stays.iter().filter(|&&stays| !stays).count() > stretch.len() / 8 {
            let from = self.stretch;
            self.store.retain(from, &self.kinds, |at, entry| stays[at - from] || entry.may_be_odd);
        }
    }

    /// Keeps the entries of most worth, and the latest, which are the context of whatever comes next.
    fn thin(&mut self) {
        self.oddities.judge(&mut self.store, &self.kinds, self.census.lines);
        let (worths, recent) = (
            self.scorer().worths(&self.store.entries),
            self.store.entries.len().saturating_sub(CONTEXT_LINES),
        );
        let bin_of = |at: usize, entry: &Entry| {
            if at >= recent || self.streams.is_end(entry.number) && entry.look != Look::Marker {
                BINS - 1
            } else {
                bin(worths[at].total())
            }
        };
        let mut bytes_by_bin = [0; BINS];
        self.store
            .entries
            .iter()
            .enumerate()
            .for_each(|(at, entry)| bytes_by_bin[bin_of(at, entry)] += entry.cost());
        let mut left = self.kept_bytes();
        let is_last = |&bin: &usize| left.checked_sub(bytes_by_bin[bin]).map(|rest| left = rest).is_none();
        let least = (1..BINS).rev().find(is_last).unwrap_or(0);
        self.store.retain(0, &self.kinds, |at, entry| match bin_of(at, entry) {
            bin if bin == least && bin > 0 => {
                left.checked_sub(entry.cost()).map(|rest| left = rest).is_some()
            }
            bin => bin > least,
        });
        self.bar = if least == 0 { 0.0 } else { least_in(least) };
        self.kinds.forget_rarest(self.store.entries.iter_mut().map(|entry| &mut entry.kind));
        self.oddities.forget_rarest();
    }

    fn scorer(&self) -> Scorer<'_> {
        Scorer {
            weights: &self.weights,
            kinds: &self.kinds,
            streams: self.streams,
            has_failures: self.census.failures > 0,
            has_reports: self.census.reports > 0,
        }
    }
}

const BINS: usize = 1024;

/// 32 steps to each doubling, from 2^-12 up. Counting worths by bin takes the place of a sort.
fn bin(worth: f32) -> usize {
    ((worth.to_bits() >> 18) as usize).saturating_sub((127 - 12) << 5).min(BINS - 2)
}

fn least_in(bin: usize) -> f32 {
    f32::from_bits(((bin + ((127 - 12) << 5)) as u32) << 18)
}
