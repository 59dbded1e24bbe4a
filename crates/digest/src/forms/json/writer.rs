//! Writes the nodes that a cut takes, as JSON with gaps. A run of records that are shown in brief becomes rows.

use std::io::Write;
use std::ops::Range;

use dsh_spill_scan::utf8::whole_characters;
use memchr::memchr_iter;

use super::columns::is_entered;
use super::importance::{Cut, PROSE_BYTES, Ranks};
use super::selection::{INNER_STRING_BYTES, Selection, ShownChild};
use super::tree::{JsonTree, MAX_KEY_BYTES, MAX_STRING_BYTES, Node, Standing, Type};
use crate::Shown;
use crate::page::push_visible;

/// About the length of a marker. A string is not cut to save less.
pub const MARKER_BYTES: usize = 38;
/// A container that is shorter than this stands on one line, and so do several narrow rows.
const MAX_LINE_BYTES: usize = 400;
const MAX_NARROW_CELLS: usize = 3;

pub fn string_bytes(node: &Node, room: usize) -> usize {
    if node.depth <= 2 || node.standing == Standing::Failure {
        (room / 16).clamp(40, MAX_STRING_BYTES)
    } else {
        INNER_STRING_BYTES
    }
}

pub struct Writer<'a> {
    tree: &'a JsonTree,
    ranks: &'a Ranks,
    cut: Cut,
    room: usize,
    text_room: usize,
    out: Vec<u8>,
    source_bytes: u64,
    texts: usize,
}

pub struct Written {
    pub cut: Cut,
    pub text: String,
    pub source_bytes: u64,
    /// How many strings in it are texts of their own.
    pub texts: usize,
}

/// Where a container's children are being written.
#[derive(Clone, Copy)]
struct Writing {
    parent: usize,
    /// What a gap calls them.
    noun: &'static str,
    depth: usize,
    /// Where in the output the current line must end, while a container is being tried on one line. A method
    /// gives `None` once it is past that.
    line_end: Option<usize>,
}

/// Records that follow each other, and whose rows have the same columns.
#[derive(Default)]
struct RowRun {
    records: Vec<usize>,
    columns: usize,
}

impl<'a> Writer<'a> {
    pub fn new(tree: &'a JsonTree, ranks: &'a Ranks, cut: Cut, room: usize, text_room: usize) -> Self {
        Self { tree, ranks, cut, room, text_room, out: Vec::with_capacity(room), source_bytes: 0, texts: 0 }
    }

    pub fn write(mut self) -> Written {
        let top = Writing { parent: 0, noun: "records", depth: 0, line_end: None };
        match self.tree.nodes[..] {
            [Node { size: 1, .. }, _, ..] => self.value(1, top),
            _ => self.children(top),
        };
        let mut text = String::with_capacity(self.out.len() + 1);
        let mut start = 0;
        for end in memchr_iter(b'\n', &self.out).chain([self.out.len()]) {
            push_visible(&mut text, &self.out[start..end]);
            text.push('\n');
            start = end + 1;
        }
        text.pop();
        Written { cut: self.cut, text, source_bytes: self.source_bytes, texts: self.texts }
    }

    fn value(&mut self, at: usize, level: Writing) -> Option<()> {
        let node = &self.tree.nodes[at];
        if node.has_key() {
            self.key(node);
            self.copy(":");
        }
        match node.value_type {
            Type::Word => self.copy(self.tree.value(node)),
            Type::String => {
                let max_bytes = string_bytes(node, self.room).max(self.prose_bytes(at).unwrap_or(0));
                self.string(self.tree.value(node), node.size, max_bytes);
            }
            Type::Text(_) if level.line_end.is_some() => return None,
            Type::Text(index) => self.text(index.into()),
            Type::Deep(b'{') => self.add("{[... deeper levels omitted ...]}"),
            Type::Deep(_) => self.add("[[... deeper levels omitted ...]]"),
            Type::Array => self.container(at, ("[", "items", "]"), level)?,
            Type::Object => self.container(at, ("{", "keys", "}"), level)?,
        }
        self.check(level)
    }

    fn container(
        &mut self,
        at: usize,
        (open, noun, close): (&str, &'static str, &str),
        level: Writing,
    ) -> Option<()> {
        self.copy(open);
        let (length, source_bytes) = (self.out.len(), self.source_bytes);
        let inner = Writing { parent: at, noun, depth: level.depth + 1, line_end: None };
        let is_finished = !self.tree.nodes[at].is_unfinished;
        if self
            .children(Writing { line_end: level.line_end.or(Some(length + MAX_LINE_BYTES)), ..inner })
            .is_none()
        {
            level.line_end.is_none().then_some(())?;
            self.out.truncate(length);
            self.source_bytes = source_bytes;
            self.children(inner)?;
            if is_finished {
                self.new_line(level);
            }
        }
        self.copy(if is_finished { close } else { "" });
        Some(())
    }

    fn children(&mut self, level: Writing) -> Option<()> {
        let (tree, selection) = (self.tree, self.selection());
        let (parent, shown) = (&tree.nodes[level.parent], selection.children(level.parent));
        let omitted = parent.size - shown.len() as u64;
        let has_one_marker = selection.has_one_marker(level.parent) && !shown.is_empty();
        let (mut next, mut rows) = (0, RowRun::default());
        // Scalars of a list share lines.
        let mut line_start = None;
        for ShownChild { at, columns } in shown {
            let node = &tree.nodes[at];
            if columns != Some(rows.columns) || next != node.index {
                self.rows(std::mem::take(&mut rows), level)?;
            }
            line_start = line_start.filter(|&start| {
                next == node.index && self.out.len() < start + MAX_LINE_BYTES / 2 && !node.is_container()
            });
            if !has_one_marker {
                self.gap(next..node.index, level);
            }
            next = node.index + 1;
            if let Some(columns) = columns {
                rows.columns = columns;
                rows.records.push(at);
                continue;
            }
            if line_start.is_none() {
                self.new_line(level);
                line_start =
                    (!node.has_key() && !node.is_container() && node.size < 80).then_some(self.out.len());
            }
            self.value(at, level)?;
            self.copy(if next < parent.size && level.depth > 0 { "," } else { "" });
        }
        self.rows(rows, level)?;
        if !has_one_marker {
            self.gap(next..parent.size, level);
        } else if omitted > 0 {
            self.add(if next == parent.size { "," } else { "" });
            self.new_line(level);
            let _ = write!(self.out, "[... {omitted} of {} keys omitted ...]", parent.size);
        }
        self.check(level)
    }

    fn selection(&self) -> Selection<'a> {
        Selection { tree: self.tree, ranks: self.ranks, cut: self.cut }
    }

    /// A gap for the records, the names of the columns, and then the rows.
    fn rows(&mut self, RowRun { records, columns }: RowRun, level: Writing) -> Option<()> {
        let Some(first) = records.first().map(|&first| &self.tree.nodes[first]) else { return Some(()) };
        level.line_end.is_none().then_some(())?;
        self.gap(first.index..first.index + records.len() as u64, level);
        let mut columns: Vec<_> = self.ranks.lists[&level.parent].columns[..columns].iter().collect();
        columns.sort_by_key(|column| column.is_prose);
        self.new_line(level);
        self.add(if first.has_key() { "[... their keys" } else { "[... their" });
        for (nth, column) in columns.iter().enumerate() {
            self.add(if nth > 0 || first.has_key() { ", " } else { " " });
            self.path(&column.path);
        }
        self.add(":");
        let is_narrow = columns.len() + usize::from(first.has_key()) <= MAX_NARROW_CELLS
            && !columns.iter().any(|column| column.is_prose);
        let mut line_end = 0;
        for record in records {
            if is_narrow && self.out.len() < line_end {
                self.add(",");
            } else {
                self.add(" ...]");
                self.new_line(level);
                self.add("[...");
                line_end = self.out.len() + MAX_LINE_BYTES;
            }
            if first.has_key() {
                self.add(" ");
                self.key(&self.tree.nodes[record]);
            }
            for column in &columns {
                self.add(" ");
                self.cell(record, &column.path);
            }
            for path in self.selection().extras(record) {
                if !columns
                    .iter()
                    .any(|column| self.tree.path_hash(&column.path) == self.tree.path_hash(&path))
                {
                    self.add(" and ");
                    self.path(&path);
                    self.add(":");
                    self.cell(path[path.len() - 1], &[]);
                }
            }
        }
        self.add(" ...]");
        Some(())
    }

    /// Such as `"steps"[3]."name"`.
    fn path(&mut self, nodes: &[usize]) {
        for (nth, node) in nodes.iter().map(|&at| &self.tree.nodes[at]).enumerate() {
            if node.has_key() {
                self.add(if nth > 0 { ".\"" } else { "\"" });
                self.out.extend_from_slice(whole_characters(self.tree.key(node)));
                self.add("\"");
            } else {
                let _ = write!(self.out, "[{}]", node.index);
            }
        }
    }

    /// What lies on a column's `path` below `at`. `-` stands for nothing, and `…` for more than is shown.
    fn cell(&mut self, at: usize, path: &[usize]) {
        let (tree, node) = (self.tree, &self.tree.nodes[at]);
        let is_all_kept = || tree.children(at).count() as u64 == node.size && !node.is_unfinished;
        match (node.value_type, path) {
            (Type::Array, _) if is_entered(node) && is_all_kept() => {
                self.add("[");
                for item in tree.children(at) {
                    self.add(if item > at + 1 { "," } else { "" });
                    self.cell(item, path);
                }
                self.add("]");
            }
            (Type::Object, [key, rest @ ..]) => match tree.member_like(at, *key) {
                Some(member) => self.cell(member, rest),
                None => self.add(if is_all_kept() { "-" } else { "…" }),
            },
            _ if node.is_container() => self.add("…"),
            (_, [_, ..]) => self.add("-"),
            (Type::Word, []) => self.copy(tree.value(node)),
            (_, []) => {
                let shown =
                    start_of(tree.value(node), node.size, self.prose_bytes(at).unwrap_or(INNER_STRING_BYTES));
                self.copy("\"");
                self.copy(shown);
                self.copy("\"");
                self.add(if shown.len() as u64 == node.size { "" } else { "…" });
            }
        }
    }

    fn prose_bytes(&self, at: usize) -> Option<usize> {
        let tiers = self.ranks.of_nodes[at].prose_tiers()?;
        Some(PROSE_BYTES[tiers.take_while(|&tier| self.cut.takes(tier, at)).count()])
    }

    fn gap(&mut self, Range { start, end }: Range<u64>, level: Writing) {
        if start == end {
            return;
        }
        self.new_line(level);
        let Node { size: count, is_unfinished, .. } = self.tree.nodes[level.parent];
        let (noun, more) = (level.noun, if is_unfinished { "+" } else { "" });
        let one = &noun[..noun.len() - 1];
        let _ = match end - start {
            all if all == count => {
                write!(self.out, "[... {count}{more} {} omitted ...]", if count == 1 { one } else { noun })
            }
            1 => write!(self.out, "[... {one} {end} of {count}{more} omitted ...]"),
            _ => write!(self.out, "[... {noun} {}-{end} of {count}{more} omitted ...]", start + 1),
        };
    }

    fn key(&mut self, node: &Node) {
        self.string(self.tree.key(node), node.key_size.into(), MAX_KEY_BYTES);
    }

    /// `held` is the start of a string of so many `bytes`.
    fn string(&mut self, held: &[u8], bytes: u64, max_bytes: usize) {
        let is_nearly_whole = held.len() as u64 == bytes && held.len() <= max_bytes + MARKER_BYTES;
        let before_marker = bytes.saturating_sub(MARKER_BYTES as u64).min(max_bytes as u64) as usize;
        let shown = start_of(held, bytes, if is_nearly_whole { held.len() } else { before_marker });
        self.copy("\"");
        self.copy(shown);
        if (shown.len() as u64) < bytes {
            let _ = write!(self.out, " [... rest of {bytes} bytes omitted ...]");
        }
        self.copy("\"");
    }

    fn text(&mut self, index: usize) {
        let text = &self.tree.texts[index];
        let Shown { text: shown, omitted_bytes } = text.render_inside(self.text_room);
        let _ = write!(self.out, "[... a string of {} bytes", text.bytes());
        let _ = match shown.trim_end_matches('\n') {
            "" => write!(self.out, " omitted ...]"),
            shown => write!(self.out, ", unescaped ...]\n{shown}\n[... end of the string ...]"),
        };
        self.source_bytes += text.bytes() - omitted_bytes;
        self.texts += 1;
    }

    /// Adds what is in the source.
    #[inline]
    fn copy(&mut self, source: impl AsRef<[u8]>) {
        self.out.extend_from_slice(source.as_ref());
        self.source_bytes += source.as_ref().len() as u64;
    }

    #[inline]
    fn add(&mut self, ours: &str) {
        self.out.extend_from_slice(ours.as_bytes());
    }

    fn new_line(&mut self, level: Writing) {
        if level.line_end.is_none() && !self.out.is_empty() {
            self.add("\n");
            self.out.extend(std::iter::repeat_n(b' ', level.depth));
        }
    }

    fn check(&self, level: Writing) -> Option<()> {
        level.line_end.is_none_or(|end| self.out.len() <= end).then_some(())
    }
}

/// At most `max_bytes` of a string of so many `bytes`, of which `held` is the start. It does not end in an escape.
fn start_of(held: &[u8], bytes: u64, max_bytes: usize) -> &[u8] {
    let mut start = &held[..held.len().min(max_bytes)];
    if start.len() as u64 == bytes {
        return start;
    }
    if let Some(back) = start.iter().rev().take(5).position(|&byte| byte == b'\\') {
        // Backslashes pair off from the first of a run.
        let run = start[..start.len() - back].iter().rev().take_while(|&&byte| byte == b'\\').count();
        start = &start[..start.len() - back - run % 2];
    }
    whole_characters(start)
}
