//! Writes a tree as JSON with gaps, in the most detail that fits.

use std::fmt::Write;
use std::ops::Range;

use super::super::page::Row;
use super::tree::{MAX_ITEMS, MAX_MEMBERS, MAX_STRING_BYTES, Node, Tree, Value};
use crate::preview::{Preview, Shown};
use crate::text::{lossy, whole_characters};

/// A container that is shorter than this stands on one line.
const MAX_LINE_BYTES: usize = 400;
const MAX_KEY_BYTES: usize = 200;
/// With less, a text is shown only by its size.
const MIN_TEXT_ROOM: usize = 100;

#[derive(Clone, Copy)]
struct Detail {
    items: u64,
    members: u64,
    string_bytes: usize,
    depth: usize,
}

const fn detail(items: u64, members: u64, string_bytes: usize, depth: usize) -> Detail {
    Detail { items, members, string_bytes, depth }
}

const DETAILS: [Detail; 12] = [
    detail(MAX_ITEMS, MAX_MEMBERS, MAX_STRING_BYTES, 24),
    detail(10, MAX_MEMBERS, 600, 24),
    detail(5, 100, 400, 16),
    detail(3, 60, 300, 12),
    detail(2, 40, 200, 8),
    detail(1, 40, 120, 6),
    detail(1, 24, 80, 4),
    detail(1, 24, 60, 3),
    detail(1, 12, 60, 2),
    detail(0, 12, 60, 2),
    detail(0, 12, 40, 1),
    detail(0, 3, 20, 1),
];

/// The outline, and how many bytes of the JSON are in it. `None` if none fits.
pub fn outline(tree: &Tree, room: usize) -> Option<(String, u64)> {
    let write = |detail, text_room, room| {
        let mut writer =
            Writer { tree, detail, text_room, room, out: String::new(), source_bytes: 0, texts: 0 };
        writer.top().map(|()| writer)
    };
    // The texts get at least half of the room, and whatever the rest leaves.
    let for_the_rest = if tree.texts.is_empty() { room } else { room / 2 };
    let fitting = |room| DETAILS.iter().find_map(|&detail| write(detail, 0, room));
    let bare = fitting(for_the_rest).or_else(|| fitting(room))?;
    let text_room = (room - bare.out.len()).checked_div(bare.texts).filter(|&each| each >= MIN_TEXT_ROOM);
    let full = text_room.and_then(|each| write(bare.detail, each - MIN_TEXT_ROOM / 2, room)).unwrap_or(bare);
    Some((full.out, full.source_bytes))
}

struct Writer<'a> {
    tree: &'a Tree,
    detail: Detail,
    text_room: usize,
    room: usize,
    out: String,
    source_bytes: u64,
    /// How many have been met.
    texts: usize,
}

/// Where in the output the current line must end, while a container is being tried on one line.
type LineEnd = Option<usize>;

/// Each method gives `None` once it is out of room.
impl Writer<'_> {
    fn top(&mut self) -> Option<()> {
        match self.tree.nodes[0].value {
            Value::Container { children: 1, .. } => self.value(1, 0, None),
            Value::Container { children, .. } => self.children(0, children, "records", 0, None),
            _ => None,
        }
    }

    fn value(&mut self, at: usize, depth: usize, line_end: LineEnd) -> Option<()> {
        let node = self.tree.nodes.get(at)?;
        if !node.key.is_empty() {
            let name = node.key.start + 1..node.key.end - 2;
            self.string(name.clone(), name.len() as u64, MAX_KEY_BYTES);
            self.copy(":");
        }
        match &node.value {
            Value::Word(word) => self.copy(&lossy(&self.tree.source[word.clone()])),
            Value::String(start, bytes) => {
                self.string(
                    start.clone(),
                    *bytes,
                    self.detail.string_bytes * if node.has_failure { 4 } else { 1 },
                );
            }
            Value::Text(_) if line_end.is_some() => return None,
            Value::Text(index) => self.text(*index),
            Value::Container { bracket, children } => {
                self.container(at, *bracket, *children, depth, line_end)?
            }
        }
        self.check(line_end)
    }

    fn container(
        &mut self,
        at: usize,
        bracket: u8,
        count: u64,
        depth: usize,
        line_end: LineEnd,
    ) -> Option<()> {
        let (open, noun, close) = if bracket == b'{' { ("{", "keys", "}") } else { ("[", "items", "]") };
        self.copy(open);
        let (length, source_bytes) = (self.out.len(), self.source_bytes);
        if self.children(at, count, noun, depth + 1, line_end.or(Some(length + MAX_LINE_BYTES))).is_none() {
            line_end.is_none().then_some(())?;
            self.out.truncate(length);
            self.source_bytes = source_bytes;
            self.children(at, count, noun, depth + 1, None)?;
            self.new_line(depth, None);
        }
        self.copy(close);
        Some(())
    }

    fn children(
        &mut self,
        parent: usize,
        count: u64,
        noun: &str,
        depth: usize,
        line_end: LineEnd,
    ) -> Option<()> {
        let Detail { items, members, .. } = self.detail;
        let nodes = &self.tree.nodes;
        let (mut at, mut next, mut failures, mut scalars) = (parent + 1, 0, 0, 0);
        while at <= parent + nodes[parent].descendants && depth <= self.detail.depth {
            let Node { index, has_failure, descendants, ref key, ref value } = nodes[at];
            let is_member = !key.is_empty();
            let is_early = index < if is_member { members } else { items };
            let is_scalar_member = is_member && !matches!(value, Value::Container { .. });
            failures += u64::from(!is_early && has_failure);
            scalars += u64::from(!is_early && is_scalar_member);
            if is_early || has_failure && failures <= 2 * items || is_scalar_member && scalars <= members / 3
            {
                self.gap(next..index, count, noun, depth, line_end);
                self.new_line(depth, line_end);
                self.value(at, depth, line_end)?;
                next = index + 1;
                self.copy(if next < count && depth > 0 { "," } else { "" });
            }
            at += descendants + 1;
        }
        self.gap(next..count, count, noun, depth, line_end);
        self.check(line_end)
    }

    fn gap(
        &mut self,
        Range { start, end }: Range<u64>,
        count: u64,
        noun: &str,
        depth: usize,
        line_end: LineEnd,
    ) {
        let what = match end - start {
            0 => return,
            u64::MAX => "deeper levels".into(),
            all if all == count => {
                format!("{count} {}", if count == 1 { &noun[..noun.len() - 1] } else { noun })
            }
            1 => format!("{} {end} of {count}", &noun[..noun.len() - 1]),
            _ => format!("{noun} {}-{end} of {count}", start + 1),
        };
        self.new_line(depth, line_end);
        let _ = write!(self.out, "[... {what} omitted ...]");
    }

    fn string(&mut self, held: Range<usize>, bytes: u64, max_bytes: usize) {
        let start = &self.tree.source[held.start..held.end.min(held.start + max_bytes)];
        let is_whole = start.len() as u64 == bytes;
        self.copy("\"");
        if let Some(row) = Row::new(0, if is_whole { start } else { whole_characters(start) }, 0) {
            self.out.push_str(&row.text);
            self.source_bytes += row.source_bytes as u64;
        }
        if !is_whole {
            let _ = write!(self.out, " [... rest of {bytes} bytes omitted ...]");
        }
        self.copy("\"");
    }

    fn text(&mut self, index: usize) {
        let text = &self.tree.texts[index];
        let Shown { text: shown, omitted_bytes } = text.render(self.text_room);
        let _ = write!(self.out, "[... a string of {} bytes", text.bytes());
        let _ = match shown.trim_end_matches('\n') {
            "" => write!(self.out, " omitted ...]"),
            shown => write!(self.out, ", unescaped ...]\n{shown}\n[... end of the string ...]"),
        };
        self.source_bytes += text.bytes() - omitted_bytes;
        self.texts += 1;
    }

    fn copy(&mut self, source: &str) {
        self.out.push_str(source);
        self.source_bytes += source.len() as u64;
    }

    fn new_line(&mut self, depth: usize, line_end: LineEnd) {
        if line_end.is_none() && !self.out.is_empty() {
            let _ = write!(self.out, "\n{:depth$}", "");
        }
    }

    fn check(&self, line_end: LineEnd) -> Option<()> {
        (self.out.len() <= line_end.unwrap_or(self.room)).then_some(())
    }
}
