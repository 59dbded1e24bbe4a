//! A *banner* is a line that parts one output from the next, such as `==> a.py <==` or `$ make`.

use std::ops::RangeInclusive;

use crate::page::notes::clipped;
use crate::page::{Page, Reason};
use crate::text::Excerpt;
use crate::text::hints::{Echo, Hints};
use crate::text::look::{is_binary, is_blank};
use crate::text::rules::{self, Meaning, Meanings};
use crate::text::split::Line;

pub const MEANINGS: Meanings = Meanings::of(&[Meaning::Banner, Meaning::Command]);

/// Later banners are only counted.
const MAX_PARTS: usize = 1024;
const FEW_PARTS: usize = 8;
const FEW_COMMANDS: usize = 4;
const MAX_LINE_BYTES: usize = 160;
const MAX_LABEL_BYTES: usize = 80;
/// About what the marker of a gap takes.
const MARKER_BYTES: usize = 36;
/// A longer block between two fences is taken for a fence that was never closed.
const MAX_FENCED_LINES: u64 = 200;
const MAX_FENCES: usize = 4096;

struct Part {
    /// The last line of the part before it.
    before: Option<Excerpt>,
    banner: Excerpt,
    label: String,
    /// Its banner is a command, as a shell traces one.
    is_command: bool,
    first: Option<Excerpt>,
}

pub struct Parts {
    echoes: Vec<Echo>,
    parts: Vec<Part>,
    unkept: u64,
    /// The latest line that is not blank.
    last: Excerpt,
    awaits_first: bool,
    /// Markdown's blocks of code, in which a command or an error is only an example.
    fenced: Vec<RangeInclusive<u64>>,
    open_fence: Option<u64>,
}

impl Parts {
    pub fn new(hints: &Hints) -> Self {
        let (parts, last, fenced) = Default::default();
        Self { echoes: hints.echoes(), parts, unkept: 0, last, awaits_first: false, fenced, open_fence: None }
    }

    pub fn last_line(&self) -> &Excerpt {
        &self.last
    }

    /// If the line is a banner, what it says. `found` is the first rule that it matches.
    #[inline]
    pub fn label_of<'a>(
        &self,
        line: &Line<'a>,
        found: Option<(Meaning, &'a [u8])>,
        may_be_in_diff: bool,
    ) -> Option<&'a [u8]> {
        let by_rule = match found {
            Some((Meaning::Banner, label)) => Some(label),
            Some((Meaning::ReportEnd, _)) => rules::capture(Meaning::Banner, line.text),
            // A plus also starts the added lines of a diff, and the items of a list.
            Some((Meaning::Command, label)) => {
                let is_added = line.text[0] == b'+' && (may_be_in_diff || self.last.text.starts_with(b"- "));
                Some(label).filter(|label| !is_added && !label.starts_with(b" "))
            }
            _ => None,
        };
        by_rule.or_else(|| self.echoes.iter().any(|echo| echo.printed(line.text)).then_some(line.text))
    }

    pub fn begin(&mut self, banner: &Line, label: &[u8], is_command: bool) {
        let mut before = Some(&self.last).filter(|last| last.number > 0 && !self.awaits_first).cloned();
        // Of commands in a row, only the last has printed anything.
        if let Some(silent) = self.parts.pop_if(|part| self.awaits_first && is_command && part.is_command) {
            before = silent.before;
        }
        self.open_fence.take_if(|_| !is_command);
        self.awaits_first = self.parts.len() < MAX_PARTS;
        if self.awaits_first {
            let label = clipped(label, MAX_LABEL_BYTES);
            self.parts.push(Part { before, banner: banner.excerpt(), label, is_command, first: None });
        } else {
            self.unkept += 1;
        }
    }

    /// Takes a line that is no banner.
    #[inline]
    pub fn go_on(&mut self, line: &Line) {
        if is_blank(line.text) {
            return;
        }
        self.last.replace(line.quote());
        if self.awaits_first {
            self.awaits_first = false;
            self.parts.last_mut().into_iter().for_each(|part| part.first = Some(line.excerpt()));
        }
        if line.text.starts_with(b"```") {
            self.read_fence(line);
        }
    }

    fn read_fence(&mut self, line: &Line) {
        let closes =
            |&open: &u64| line.text.trim_ascii_end() == b"```" && line.number - open < MAX_FENCED_LINES;
        let Some(open) = self.open_fence.take().filter(closes) else {
            return self.open_fence = Some(line.number);
        };
        while self.parts.pop_if(|part| part.banner.number > open).is_some() {}
        if self.fenced.len() < MAX_FENCES {
            self.fenced.push(open..=line.number);
        }
    }

    /// Whether the line that is being read follows a fence that has not been closed.
    pub fn is_fenced(&self, number: u64) -> bool {
        self.open_fence.is_some_and(|open| number - open < MAX_FENCED_LINES)
    }

    /// Whether the line stands in a document's block of code.
    pub fn is_quoted(&self, number: u64) -> bool {
        self.fenced
            .get(self.fenced.partition_point(|block| *block.end() < number))
            .is_some_and(|block| block.contains(&number))
    }

    /// Shows each banner with the lines on either side of it, in so many bytes. If they are too many for that, it
    /// lists them, and returns how many of the bytes to keep for [`Self::show_above_lines`].
    pub fn show(&self, page: &mut Page, bytes: usize, is_log: bool) -> usize {
        let cost =
            |line: &Excerpt| if page.has(line.number) { 0 } else { line.text.len().min(MAX_LINE_BYTES) + 1 };
        let cost_of = |part: &Part| match part.lines().map(cost).sum() {
            0 => 0,
            bytes => bytes + MARKER_BYTES,
        };
        // The steps of a long build have banners too, and most of those steps are of no interest.
        let (commands, others): (Vec<_>, Vec<_>) =
            self.parts.iter().partition(|part| part.is_command && is_log);
        let mut left = bytes;
        let mut fit = |parts: &[&Part]| {
            let needed = parts.iter().map(|part| cost_of(part)).sum();
            self.unkept == 0 && left.checked_sub(needed).map(|rest| left = rest).is_some()
        };
        let (others_fit, commands_fit) = (fit(&others), commands.len() <= FEW_COMMANDS && fit(&commands));
        let shown = others.iter().filter(|_| others_fit).chain(commands.iter().filter(|_| commands_fit));
        for line in shown.flat_map(|part| part.lines()) {
            page.show_clipped(
                line.quote(),
                MAX_LINE_BYTES,
                Reason::Because("a banner, or an end of its part"),
            );
        }
        if !others_fit {
            self.list(page, &others, (bytes / 4 * 3).saturating_sub(if is_log { 600 } else { 0 }));
        }
        if others_fit && commands_fit { 0 } else { left.min(if is_log { bytes.min(400) } else { bytes / 4 }) }
    }

    /// The most that [`Self::show`] takes, if the banners are only a few.
    pub fn bytes_of_few(&self) -> usize {
        let lines = self.parts.iter().filter(|_| self.parts.len() <= FEW_COMMANDS).flat_map(Part::lines);
        lines.map(|line| line.text.len().min(MAX_LINE_BYTES) + MARKER_BYTES).sum()
    }

    /// How many outputs the command's own `echo`s part, if there are several but only a few.
    pub fn few(&self) -> Option<usize> {
        let is_echoed = |part: &&Part| self.echoes.iter().any(|echo| echo.printed(&part.banner.text));
        let banners = self.parts.iter().filter(is_echoed).count();
        (1..=FEW_PARTS).contains(&banners).then(|| banners + usize::from(self.parts[0].banner.number > 1))
    }

    /// Where the parts are few, shows each whole that has no more than so many bytes. `line` finds a line by its number.
    pub fn show_short_ones(
        &self,
        page: &mut Page,
        bytes: usize,
        mut line: impl FnMut(u64) -> Option<Excerpt>,
    ) {
        let banners =
            self.parts.iter().filter(|_| self.parts.len() <= FEW_PARTS).map(|part| part.banner.number);
        let ends: Vec<_> = banners.chain([page.numbering.last + 1]).collect();
        for (start, end) in [0].into_iter().chain(ends.clone()).zip(ends).filter(|_| !self.parts.is_empty()) {
            let mut left = bytes;
            let fitting = |number| {
                line(number).filter(|line| {
                    !is_binary(&line.text)
                        && left.checked_sub(line.text.len() + 1).map(|rest| left = rest).is_some()
                })
            };
            if let Some(lines) = (start + 1..end).map(fitting).collect::<Option<Vec<_>>>() {
                page.show_whole(&lines, Reason::Because("a short part"));
            }
        }
    }

    fn list(&self, page: &mut Page, parts: &[&Part], bytes: usize) {
        let mut notes = page.notes(bytes);
        let named: Vec<_> = parts
            .iter()
            .filter(|part| part.label.chars().any(char::is_alphanumeric))
            .filter_map(|part| Some(format!("{} {}", part.label, notes.line_of(part.banner.number)?)))
            .collect();
        let heading = |some: &str| format!("{some}the banners that part the text, with their line numbers");
        let is_whole = self.unkept == 0
            && named.len() == parts.len()
            && notes.attempt(|notes| notes.push(heading("")) && notes.list("", named.clone()) == named.len());
        if !is_whole {
            let count = parts.len() as u64 + self.unkept;
            notes.attempt(|notes| {
                notes.push(heading(&format!("of {count}, the first of "))) && notes.list("", named) > 0
            });
        }
        page.add_notes(notes);
    }

    /// Shows the banner of each part that has a line on the page, from the last part back.
    pub fn show_above_lines(&self, page: &mut Page) {
        let mut end = if self.unkept == 0 { u64::MAX } else { 0 };
        for Part { banner, .. } in self.parts.iter().rev() {
            if page.has_any(banner.number..end.max(banner.number)) {
                page.show_clipped(
                    banner.quote(),
                    MAX_LINE_BYTES,
                    Reason::Because("the banner of what follows"),
                );
            }
            end = banner.number;
        }
    }
}

impl Part {
    fn lines(&self) -> impl Iterator<Item = &Excerpt> {
        [&self.banner]
            .into_iter()
            .chain(&self.first)
            .chain(&self.before)
            .filter(|line| !is_binary(&line.text))
    }
}
