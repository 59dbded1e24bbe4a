//! The definitions or headings of a document with their line numbers, so that one `read` lands right.

use dsh_spill_scan::utf8::whole_characters;
use foldhash::HashMap;

use crate::page::Page;
use crate::page::ends::Ends;
use crate::page::notes::{Notes, clipped};
use crate::text::key::{Key, hash_of};

/// Past this, the deepest go, or else every other one.
const MAX_ENTRIES: usize = 4096;
const MAX_LEVEL: usize = 31;
const MAX_TEXT_BYTES: usize = 90;
const MAX_NAME_BYTES: usize = 72;
/// A name that occurs more often, such as `Bug Fixes`, tells little.
const MAX_REPEATS: u32 = 6;
/// Less of a file than this is not worth a gap.
const MIN_PART_BYTES: usize = 160;
/// The least that a note takes besides its text.
const NOTE_BYTES: usize = "[...  ...]\n".len();
const REPEATED: u16 = 1000;

struct Landmark {
    number: u64,
    /// The lower are kept first.
    level: u16,
    /// Its position among those of its level.
    ordinal: u64,
    text: String,
    name: String,
    key: Key,
}

pub struct Outline {
    /// What its entries are, such as `headings`.
    pub noun: &'static str,
    entries: Vec<Landmark>,
    counts: [u64; MAX_LEVEL + 1],
    max_level: u16,
    /// Of `max_level`, only one in so many is kept.
    stride: u64,
    /// The number that `nl` has put before the line that is being read.
    pub printed_number: Option<u64>,
}

impl Outline {
    pub fn new(noun: &'static str) -> Self {
        Self {
            noun,
            entries: Vec::new(),
            counts: [0; MAX_LEVEL + 1],
            max_level: u16::MAX,
            stride: 1,
            printed_number: None,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Whether it would keep the next entry of that level. If not, that entry is counted, and need not be added.
    pub fn wants(&mut self, level: usize) -> bool {
        let level = (level + 1).min(MAX_LEVEL);
        let is_wanted = level < self.max_level.into()
            || level == self.max_level.into() && self.counts[level].is_multiple_of(self.stride);
        self.counts[level] += u64::from(!is_wanted);
        is_wanted
    }

    /// `name` stands for `text` where room is short.
    pub fn add(&mut self, number: u64, level: usize, text: &[u8], name: &[u8]) {
        if self.wants(level) {
            self.push(number, (level + 1).min(MAX_LEVEL), text, name);
        }
    }

    /// Adds the banner of another part, above all that follows, so that each entry is seen to be in its file.
    pub fn add_part(&mut self, number: u64, banner: &[u8]) {
        // The end of a long path is what names the file.
        let end = whole_characters(&banner[banner.len().saturating_sub(MAX_NAME_BYTES - "…".len())..]);
        let name = if end.len() < banner.len() { ["…".as_bytes(), end].concat() } else { end.into() };
        self.push(number, 0, &name, &name);
    }

    fn push(&mut self, number: u64, level: usize, text: &[u8], name: &[u8]) {
        let (key, mut text, mut name) =
            (hash_of(name), clipped(text, MAX_TEXT_BYTES), clipped(name, MAX_NAME_BYTES));
        if let Some(printed) = self.printed_number {
            (text, name) = (format!("{printed} {text}"), format!("{name} (printed as {printed})"));
        }
        self.entries.push(Landmark {
            number,
            level: level as u16,
            ordinal: self.counts[level],
            text,
            name,
            key,
        });
        self.counts[level] += 1;
        if self.entries.len() > MAX_ENTRIES {
            let deepest = self.entries.iter().map(|entry| entry.level).max().unwrap_or(0);
            self.stride = if deepest == self.max_level { self.stride * 2 } else { 2 };
            self.max_level = deepest;
            self.entries.retain(|entry| {
                entry.level < deepest || entry.ordinal > 0 && entry.ordinal % self.stride == 0
            });
        }
    }

    /// The start with no gap, then the outline of the rest.
    pub fn fill(&self, page: &mut Page, ends: &Ends, is_near_cap: bool) {
        if self.entries.len() < 2 && !is_near_cap || page.numbering.last < 4 && self.entries.is_empty() {
            return ends.show_both(page);
        }
        if self.entries.iter().filter(|entry| entry.level == 0).nth(1).is_some() {
            return self.fill_by_parts(page, ends);
        }
        // Near the cap the model will read on, so the start comes first. Otherwise it needs the map.
        let share = if is_near_cap { page.left() / 4 } else { page.left() / 4 * 3 };
        let mut start = ends.start();
        if page.numbering.last >= 4 {
            start.show(page, page.left() - share);
        }
        let for_notes = self.describe(page, share, start.next).len();
        start.show(page, page.left().saturating_sub(for_notes));
        page.add_notes_before(start.next, self.describe(page, usize::MAX, start.next));
    }

    /// Each file gets an even share for its start, and the outline of the rest comes first.
    fn fill_by_parts(&self, page: &mut Page, ends: &Ends) {
        let banners: Vec<_> =
            self.entries.iter().filter(|entry| entry.level == 0).map(|entry| entry.number).collect();
        let for_notes = self.describe_hidden(page, page.left() / 3).len();
        page.sparing(for_notes, |page| {
            // What the short files leave goes to the long ones, on the second time through.
            for _ in 0..2 {
                let mut start = ends.start();
                for (nth, &banner) in banners.iter().enumerate() {
                    let share = (page.left() / (banners.len() - nth)).max(MIN_PART_BYTES);
                    if start.next == banner || start.skip_to(banner - 1).is_some() {
                        start.show_whole_lines(
                            page,
                            share,
                            banners.get(nth + 1).copied().unwrap_or(u64::MAX),
                        );
                    }
                }
            }
        });
        page.add_notes(self.describe_hidden(page, usize::MAX));
    }

    /// Of the entries that are not on the page, each file's under its banner.
    fn describe_hidden<'a>(&self, page: &Page<'a>, bytes: usize) -> Notes<'a> {
        let mut hidden: Vec<_> =
            self.entries.iter().filter(|entry| entry.level == 0 || !page.has(entry.number)).collect();
        hidden.reverse();
        hidden.dedup_by(|earlier, later| earlier.level == 0 && later.level == 0);
        hidden.reverse();
        hidden.pop_if(|entry| entry.level == 0);
        self.describe_some(page.notes(bytes), &hidden, "that are not shown below, under their banners")
    }

    fn describe<'a>(&self, page: &Page<'a>, bytes: usize, from: u64) -> Notes<'a> {
        let rest: Vec<_> =
            self.entries.iter().filter(|entry| entry.number >= from && !page.has(entry.number)).collect();
        self.describe_some(page.notes(bytes), &rest, "that follow")
    }

    fn describe_some<'a>(&self, mut notes: Notes<'a>, rest: &[&Landmark], which: &str) -> Notes<'a> {
        let mut repeats = HashMap::<Key, (u32, u64)>::default();
        rest.iter().for_each(|entry| repeats.entry(entry.key).or_insert((0, entry.number)).0 += 1);
        let level_of = |entry: &Landmark| match repeats[&entry.key] {
            (count, first) if count > MAX_REPEATS && entry.number > first => entry.level + REPEATED,
            _ => entry.level,
        };
        let numbers = notes.clone_empty();
        let line_of =
            |entry: &Landmark| numbers.line_of(entry.number).map(|line| line.to_string()).unwrap_or_default();
        let heading = |count: usize| {
            // Even a list that leaves out none of the entries may have missed some in the text, so it never says "the".
            let some = if count < rest.len() || self.max_level < u16::MAX { "some of the " } else { "" };
            format!(
                "{some}{} {which}{}",
                self.noun,
                if numbers.line_of(1).is_some() { ", with their line numbers in this output" } else { "" }
            )
        };

        let telling: Vec<_> = rest.iter().copied().filter(|entry| level_of(entry) < REPEATED).collect();
        for entries in [rest.to_vec(), telling].into_iter().filter(|entries| entries.len() * 4 > rest.len()) {
            let in_full =
                entries.iter().map(|entry| format!("{}  {}", line_of(entry), entry.text).trim().into());
            let may_fit =
                entries.iter().map(|entry| entry.text.len() + NOTE_BYTES).sum::<usize>() <= notes.left();
            if may_fit && notes.push_all([heading(entries.len())].into_iter().chain(in_full)) {
                return notes;
            }
        }
        // The top levels, and of the first level that does not fit, entries from all along it.
        let mut ranked = rest.to_vec();
        ranked.sort_by_cached_key(|entry| (level_of(entry), entry.ordinal.reverse_bits()));
        let mut left = notes.left().saturating_sub(100) * 24 / 25;
        let fits = |entry: &&&Landmark| {
            left.checked_sub(entry.name.len() + line_of(entry).len() + 3).map(|rest| left = rest).is_some()
        };
        let count = ranked.iter().take_while(fits).count();
        let count = count.min(ranked.partition_point(|entry| level_of(entry) < REPEATED));
        ranked.truncate(count);
        ranked.sort_by_key(|entry| entry.number);
        if count > 0 && notes.push(heading(count)) {
            notes.list(
                "",
                ranked.iter().map(|entry| format!("{} {}", entry.name, line_of(entry)).trim().into()),
            );
        }
        notes
    }
}
