//! JSON gets an outline, with breadth before depth. The lines before and after it are ranked as any others are.

mod builder;
mod columns;
mod importance;
mod outline;
mod selection;
mod standouts;
mod tokens;
mod tree;
mod unescape;
mod values;
mod writer;

use std::ops::RangeInclusive;

use dsh_spill_scan::utf8::{lossy, whole_characters};
use memchr::{memchr, memchr_iter, memchr2_iter, memrchr};

use super::{Form, Layout, Reader, Recognised, Setup};
use crate::page::room::USUAL_ROOM;
use crate::page::{Page, push_visible};
use crate::text::PART_OMITTED;
use crate::text::sample::Sample;
use crate::text::split::MAX_WHOLE_BYTES;
use crate::whole::Whole;
use builder::Builder;
use outline::JsonOutline;
use tokens::{Listener, Tokenizer};

pub const FORM: Form = Form { name: "json", why: "it is JSON, from one of its first lines on", recognise };

/// The JSON must start within so much of the text, and within so much of its line.
const MAX_BYTES_BEFORE: usize = 8 << 10;
const MAX_BYTES_BESIDE: usize = 200;
const MAX_STARTS_TRIED: usize = 64;
/// It is taken for JSON once so much of it has been read.
const PROOF_BYTES: usize = 2048;
/// Where it breaks off in a long line, so much of the end of that line is shown.
const BROKEN_END_BYTES: usize = 300;
const BROKEN_OFF: &str = "[... the JSON breaks off here ...]";

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// So many bytes stand before it on its line.
    Before(usize),
    Inside,
    /// On the line on which a value has ended.
    After,
    AtLineStart,
    /// On the line on which it turned out not to be JSON.
    Broken,
    /// At the start of the line after that.
    Abandoned,
}

struct Json {
    state: Phase,
    tokenizer: Tokenizer,
    builder: Builder,
    /// What stands on its first line before it, and on its last line after it.
    beside: [Vec<u8>; 2],
    first: u64,
    last: u64,
    bytes: u64,
    /// The end of the last line that it took, which is all of that line if it is short.
    line_end: Vec<u8>,
    /// How much of that line came after the JSON broke.
    broken_bytes: usize,
}

fn recognise(sample: &Sample, setup: &Setup) -> Option<Recognised> {
    let bytes = sample.bytes;
    let starts = memchr2_iter(b'{', b'[', &bytes[..bytes.len().min(MAX_BYTES_BEFORE)]);
    let mut in_lines =
        starts.take(MAX_STARTS_TRIED).map(|at| (memrchr(b'\n', &bytes[..at]).map_or(0, |end| end + 1), at));
    let (line_start, at) = in_lines.find(|&(line_start, at)| {
        let before = &bytes[line_start..at];
        // In source, JSON is only a part.
        before.len() < MAX_BYTES_BESIDE
            && !matches!(before.trim_ascii_end(), [.., b'=' | b'(' | b',' | b'[' | b'{' | 0x1B])
            && !before.contains(&b'"')
            && goes_on_as_json(&bytes[at..])
    })?;
    let json = Json {
        state: Phase::Before(at - line_start),
        tokenizer: Tokenizer::default(),
        builder: Builder::new(setup.options, setup.nesting),
        beside: Default::default(),
        first: 0,
        last: 0,
        bytes: 0,
        line_end: Vec::new(),
        broken_bytes: 0,
    };
    Some(Recognised::from_byte(line_start, json))
}

fn goes_on_as_json(text: &[u8]) -> bool {
    struct Deaf;
    impl Listener for Deaf {
        fn open(&mut self, _: u8) {}
        fn close(&mut self) {}
        fn word(&mut self, _: &[u8]) {}
        fn string_piece(&mut self, _: &[u8], _: bool) {}
        fn end_key(&mut self) {}
        fn end_string(&mut self) {}
    }
    let (proof, mut tokenizer, mut at) = (&text[..text.len().min(PROOF_BYTES)], Tokenizer::default(), 0);
    while at < proof.len() {
        let Ok(taken) = tokenizer.read(&proof[at..], &mut Deaf) else { return false };
        // Short records read well as lines, with their numbers, their end and their rare kinds.
        let is_short_record = tokenizer.is_between_values()
            && at == 0
            && taken <= MAX_WHOLE_BYTES
            && !proof[..taken].contains(&b'\n');
        at += taken;
        if is_short_record || !matches!(proof[at..].trim_ascii_start(), [] | [b'{', ..]) {
            return at * 2 > text.len();
        }
    }
    true
}

impl Json {
    /// Returns how many bytes it took, or `None` if it takes no more.
    fn take(&mut self, rest: &[u8]) -> Option<usize> {
        let (taken, state) = match (self.state, rest[0]) {
            (Phase::Before(0), _) => (0, Phase::Inside),
            (Phase::Before(left), byte) => {
                self.beside[0].push(byte);
                (1, Phase::Before(left - 1))
            }
            (Phase::Inside, _) => match self.tokenizer.read(rest, &mut self.builder) {
                Ok(taken) => {
                    (taken, if self.tokenizer.is_between_values() { Phase::After } else { Phase::Inside })
                }
                Err(taken) => (taken, Phase::Broken),
            },
            (Phase::After, b'{' | b'[') | (Phase::AtLineStart, b'{') if self.beside[1].is_empty() => {
                (0, Phase::Inside)
            }
            (Phase::After, b'\n') => (1, Phase::AtLineStart),
            (Phase::After, byte) => {
                self.beside[1]
                    .extend((!byte.is_ascii_whitespace() || !self.beside[1].is_empty()).then_some(byte));
                (1, if self.beside[1].len() > MAX_BYTES_BESIDE { Phase::Broken } else { Phase::After })
            }
            (Phase::Broken, _) => {
                let end = memchr(b'\n', rest);
                self.broken_bytes = self.broken_bytes.saturating_add(end.unwrap_or(rest.len()));
                end.map_or((rest.len(), Phase::Broken), |end| (end + 1, Phase::Abandoned))
            }
            (Phase::AtLineStart | Phase::Abandoned, _) => return None,
        };
        self.state = state;
        Some(taken)
    }

    fn keep_line_end(&mut self, taken: &[u8]) {
        let latest = &taken[taken.len().saturating_sub(MAX_WHOLE_BYTES + 1)..];
        self.line_end.extend_from_slice(latest);
        let line_start = memrchr(b'\n', &self.line_end[..self.line_end.len() - 1]).map_or(0, |end| end + 1);
        self.line_end.drain(..line_start.max(self.line_end.len().saturating_sub(MAX_WHOLE_BYTES + 1)));
    }
}

impl Reader for Json {
    fn read_bytes(&mut self, block: &[u8], number: u64) -> usize {
        let mut at = 0;
        while let Some(taken) =
            block.get(at..).filter(|rest| !rest.is_empty()).and_then(|rest| self.take(rest))
        {
            at += taken;
        }
        if at > 0 {
            self.first = if self.first == 0 { number } else { self.first };
            self.last = number + memchr_iter(b'\n', &block[..at - 1]).count() as u64;
            self.bytes += at as u64;
            self.keep_line_end(&block[..at]);
        }
        at
    }

    fn finish(self: Box<Self>, whole: &Whole) -> Option<Box<dyn Layout>> {
        let Self { state, builder, beside, first, mut last, bytes, line_end, broken_bytes, .. } = *self;
        let outline = JsonOutline::new(builder.finish());
        let mut beside_bytes = beside[0].len() + beside[1].len();
        let [before, mut after] = beside.map(|text| visible(&text));
        if !matches!(state, Phase::After | Phase::AtLineStart) {
            // Records that were cut off, as by `head`, still say more in rows than their ends would.
            let is_mostly_json = bytes * 2 > whole.ends.total && broken_bytes <= BROKEN_END_BYTES;
            (outline.has_rows() && is_mostly_json).then_some(())?;
            after = format!("\n{BROKEN_OFF}");
            if line_end.len() <= MAX_WHOLE_BYTES && last > first {
                last -= 1;
            } else {
                let end = whole_characters(&line_end[line_end.len().saturating_sub(BROKEN_END_BYTES)..]);
                after.extend(["\n", PART_OMITTED.trim_start(), &visible(end)]);
                beside_bytes += end.len();
            }
        }
        Some(Box::new(Outlined { outline, before, after, beside_bytes, lines: first..=last }))
    }
}

fn visible(text: &[u8]) -> String {
    let (text, mut shown) = (lossy(text), String::new());
    let trimmed = text.trim_start_matches('\u{FEFF}').trim_start().trim_end_matches(['\r', '\n']);
    push_visible(&mut shown, trimmed.as_bytes());
    shown
}

struct Outlined {
    outline: JsonOutline,
    before: String,
    after: String,
    /// How many bytes of the source those two hold.
    beside_bytes: usize,
    lines: RangeInclusive<u64>,
}

impl Layout for Outlined {
    fn fill(&self, page: &mut Page, whole: &Whole) {
        let Self { outline, before, after, beside_bytes, lines } = self;
        page.within(page.left() / 8, |page| {
            whole.ends.start().show_before(page, page.left(), *lines.start())
        });
        let room = page.room_for_outline(lines.clone()).saturating_sub(before.len() + after.len());
        let shown = outline.write(room).is_some_and(|(text, source_bytes)| {
            page.show_outline(
                lines.clone(),
                &format!("{before}{text}{after}"),
                source_bytes + *beside_bytes as u64,
            )
        });
        if !shown {
            whole.ends.show_both(page);
        }
    }

    fn stands_for(&self) -> Option<RangeInclusive<u64>> {
        Some(self.lines.clone())
    }

    fn wanted_room(&self, whole: &Whole) -> usize {
        if self.outline.breadth_bytes() > USUAL_ROOM * 3 / 4 {
            whole.reading_room()
        } else {
            whole.data_room()
        }
    }
}
