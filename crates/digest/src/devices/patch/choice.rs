//! Keeps the hunks of a diff that may be shown, and chooses among them.
//!
//! Files share the room in proportion to their interest and to the square root of the worth of their changes. So
//! the source that changed most gets most, and a small fix beside it is still seen.

use std::ops::Range;

use super::hunk::Hunk;
use super::syntax::Change;
use super::worth::{Appraiser, FULL_WORTH, LEAST_INTEREST};
use crate::page::{Page, Reason};
use crate::text::Excerpt;
use crate::text::split::Line;

/// About what the lines that name a file and the gaps around its hunks take, with a bias against scraps.
const FILE_OVERHEAD_BYTES: usize = 800;
/// The hunk that ends the text is shown whole if it is no longer than this.
const MAX_COMPLETED_BYTES: usize = 1200;
/// A shorter hunk is not cut to fill the last of the room.
const LONG_HUNK_BYTES: usize = 2000;

/// The hunks of one file, in one commit.
struct Section {
    /// The lines that name the file and any commit.
    titles: Vec<Excerpt>,
    interest: f32,
    /// Of all its changes, whether they are kept or not.
    worth: u64,
    hunks: Vec<Hunk>,
}

/// A whole hunk, or a stretch of one that is too long to be shown whole.
struct Candidate {
    section: usize,
    hunk: usize,
    lines: Range<usize>,
    /// It goes on from another stretch, and is not shown without that.
    is_sequel: bool,
    priority: f32,
}

#[derive(Default)]
pub struct Hunks {
    sections: Vec<Section>,
    /// The one that is being read.
    open: Hunk,
    appraiser: Appraiser,
    max_room: usize,
    memory: usize,
}

impl Hunks {
    pub fn new(max_room: usize) -> Self {
        Self { max_room, ..Self::default() }
    }

    pub fn begin_file(&mut self, titles: Vec<Excerpt>, interest: f32) {
        self.memory += size_of::<Section>() + titles.iter().map(|title| title.text.len()).sum::<usize>();
        self.sections.push(Section { titles, interest, worth: 0, hunks: Vec::new() });
    }

    pub fn begin_hunk(&mut self, header: &Line) {
        self.open.begin(header);
    }

    #[inline]
    pub fn push(&mut self, line: &Line, change: Change) {
        let Some(section) = self.sections.last_mut() else { return };
        let worth = match change {
            Change::Context => 0,
            _ if section.interest <= LEAST_INTEREST => 2,
            _ => self.appraiser.worth_of(line, change),
        };
        section.worth += u64::from(worth);
        self.open.push(line, worth, self.max_room);
    }

    pub fn end_hunk(&mut self) {
        if self.memory > (1 << 20) + 8 * self.max_room {
            self.drop_the_least();
        }
        if let Some(section) = self.sections.last_mut() {
            section.worth = section.worth.saturating_sub(self.open.discount_reformatting());
            self.memory += self.open.memory(self.open.all().end);
            section.hunks.push(self.open.first_lines(self.open.all().end));
        }
    }

    /// Fills the page with hunks, each under its header and the name of its file.
    pub fn show(&self, page: &mut Page) {
        // The frame has shown the text's last line, which must not stand alone.
        if let Some(section) = self.sections.last()
            && let Some(hunk) = section.hunks.last().filter(|hunk| page.has(hunk.last))
        {
            let is_short = hunk.bytes(&hunk.all()) <= MAX_COMPLETED_BYTES.min(page.left() / 8);
            section.show(page, hunk, if is_short { hunk.all() } else { 0..1 });
        }
        // What is left at the end is not spent on a hunk just because it is small.
        let mut least_priority = 0.0f32;
        for Candidate { section, hunk, lines, is_sequel, priority } in self.candidates(page.left()) {
            let (section, hunk) = (&self.sections[section], &self.sections[section].hunks[hunk]);
            if priority < least_priority {
                break;
            } else if is_sequel && !page.has(hunk.first + lines.start as u64 - 1) {
                continue;
            } else if !section.show(page, hunk, lines.clone()) {
                // The start of the best hunk that is left says more than lesser ones would.
                if least_priority == 0.0 && lines == hunk.all() && hunk.bytes(&lines) > LONG_HUNK_BYTES {
                    hunk.stretches().into_iter().all(|lines| section.show(page, hunk, lines));
                }
                least_priority = least_priority.max(priority / 6.0);
            }
        }
    }

    /// The best first.
    fn candidates(&self, room: usize) -> Vec<Candidate> {
        let files: f32 = self.sections.iter().map(|section| section.interest).sum();
        let worth: f32 = self.sections.iter().map(|section| section.interest * section.worth as f32).sum();
        // Where files are few, each gets some room however little it changed.
        let least_worth = worth / (files * files).max(1.0) + 1.0;
        let mut candidates = Vec::new();
        for (index, section) in self.sections.iter().enumerate() {
            let weight = section.interest * (section.worth as f32 + least_worth).sqrt();
            section.nominate(index, weight, room / 3, &mut candidates);
        }
        candidates.sort_by(|a, b| b.priority.total_cmp(&a.priority));
        candidates
    }

    /// Keeps a few pages' worth of the best hunks, and the file that is being read.
    fn drop_the_least(&mut self) {
        let mut kept: Vec<_> = self.sections.iter().map(|section| vec![0; section.hunks.len()]).collect();
        self.memory = 0;
        for Candidate { section, hunk, lines, .. } in self.candidates(self.max_room) {
            let (kept, hunk) = (&mut kept[section][hunk], &self.sections[section].hunks[hunk]);
            self.memory += hunk.memory(lines.end).saturating_sub(hunk.memory(*kept));
            *kept = lines.end.max(*kept);
            if self.memory > 3 * self.max_room {
                break;
            }
        }
        for (section, kept) in self.sections.iter_mut().zip(kept) {
            let hunks = section.hunks.drain(..).zip(kept).filter(|&(_, lines)| lines > 0);
            section.hunks = hunks.map(|(hunk, lines)| hunk.first_lines(lines)).collect();
        }
        let open = self.sections.pop();
        self.sections.retain(|section| !section.hunks.is_empty());
        self.sections.extend(open);
    }
}

impl Section {
    /// Adds its hunks, each with a priority that falls as the file is given more of the room.
    fn nominate(&self, section: usize, weight: f32, max_whole_bytes: usize, candidates: &mut Vec<Candidate>) {
        let is_whole = |hunk: &Hunk| hunk.bytes(&hunk.all()) <= max_whole_bytes;
        let preference = |hunk: &Hunk| if is_whole(hunk) { 1.0 } else { 0.6 };
        // The density of its worth, with a bias to a hunk that is large enough to say something.
        let merit = |hunk: &Hunk| {
            let bytes = hunk.bytes(&hunk.all()) as f32;
            hunk.worth(&hunk.all()).0 as f32 / bytes * bytes.min(1500.0).sqrt() * preference(hunk)
        };
        let mut order: Vec<_> = self.hunks.iter().map(merit).zip(0..).collect();
        order.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut given = FILE_OVERHEAD_BYTES;
        for (_, index) in order {
            let hunk = &self.hunks[index];
            let usual = substance(hunk, &hunk.all());
            let claim = weight * usual * preference(hunk);
            let mut add = |lines: Range<usize>, is_sequel| {
                given += hunk.bytes(&lines);
                candidates.push(Candidate {
                    section,
                    hunk: index,
                    lines,
                    is_sequel,
                    priority: claim / given as f32,
                });
            };
            if is_whole(hunk) {
                add(hunk.all(), false);
                continue;
            }
            // A licence, imports, or the old text of what was rewritten would take the room before the substance.
            let mut stretches = hunk.stretches();
            let dull = stretches.iter().position(|lines| substance(hunk, lines) >= usual * 0.6);
            stretches.rotate_left(dull.unwrap_or(0));
            let mut reached = 0;
            for lines in stretches {
                let is_sequel = lines.start == std::mem::replace(&mut reached, lines.end);
                add(lines, is_sequel);
            }
        }
    }

    /// Shows all of those lines with the hunk's header and the titles, or nothing.
    fn show(&self, page: &mut Page, hunk: &Hunk, lines: Range<usize>) -> bool {
        let body = lines.start.max(1)..lines.end;
        if hunk.bytes(&body) > page.left() {
            return false;
        }
        let headers = self.titles.iter().map(Excerpt::quote).chain([hunk.quote(0)]);
        let gap_bytes = page.marker_bytes(&(page.numbering.last.max(2) - 1..=page.numbering.last));
        let missing = headers.clone().filter(|header| !page.has(header.number));
        let header_bytes: usize = missing.map(|header| header.text.len() + 1 + gap_bytes).sum();
        let mut quotes = headers.chain(body.clone().map(|index| hunk.quote(index)));
        header_bytes + gap_bytes + hunk.bytes(&body) <= page.left()
            && quotes.all(|quote| page.show(quote, Reason::Because("a hunk, with what names it")))
    }
}

/// The mean worth of the changes among those lines, from 0 to 1.
fn substance(hunk: &Hunk, lines: &Range<usize>) -> f32 {
    let (worth, changes) = hunk.worth(lines);
    (worth + 1) as f32 / (changes * u32::from(FULL_WORTH) + 1) as f32
}
