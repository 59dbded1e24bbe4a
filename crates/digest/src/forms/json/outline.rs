//! Writes a tree as JSON with gaps, with as many of its nodes as fit.

use std::fmt::Write;
use std::ops::Range;

use dsh_spill_scan::utf8::whole_characters;

use super::importance::{BREADTH, Cut, Tiers, distance, is_listed, tiers};
use super::tree::{MAX_KEY_BYTES, MAX_STRING_BYTES, Node, Tree, Type};
use crate::page::push_visible;
use crate::{Digested, Shown};

/// A container that is shorter than this stands on one line, and so does a list of names.
const MAX_LINE_BYTES: usize = 400;
/// A string deep in the text is cut after so many bytes.
const INNER_STRING_BYTES: usize = 160;
/// With less, a text is shown only by its size.
const MIN_TEXT_ROOM: usize = 100;
const MAX_TRIES: usize = 5;

pub struct Outline {
    tree: Tree,
    tiers: Tiers,
}

impl Outline {
    pub fn new(tree: Tree) -> Self {
        Self { tiers: tiers(&tree), tree }
    }

    /// About what it takes to show the outer keys and the records' names.
    pub fn breadth_bytes(&self) -> usize {
        (0..self.tree.nodes.len())
            .filter(|&at| self.tiers.of_nodes[at] <= BREADTH)
            .map(|at| self.cost(at, 0))
            .sum()
    }

    /// The outline, and how many bytes of the JSON are in it. `None` if none fits.
    pub fn write(&self, room: usize) -> Option<(String, u64)> {
        let write = |cut, text_room| {
            let mut writer =
                Writer { outline: self, cut, room, text_room, out: String::new(), source_bytes: 0, texts: 0 };
            writer.top();
            writer
        };
        // The texts get half of the room or all that they need, and whatever the rest leaves.
        let of_texts: u64 = self.tree.texts.iter().map(Digested::bytes).sum();
        let for_the_rest = room - (room / 2).min(of_texts as usize);
        // What a node will take is only an estimate, so the budget is corrected by what comes out.
        let (mut budget, mut best) = (for_the_rest, None::<Writer>);
        for tries in 0.. {
            let cut = Cut::within(&self.tiers.of_nodes, |at| self.cost(at, room), budget);
            if best.as_ref().is_some_and(|best| best.cut == cut) {
                break;
            }
            let written = write(cut, 0);
            let bytes = written.out.len();
            if bytes <= for_the_rest || bytes <= room && budget == 0 {
                best = best.filter(|best| best.out.len() > bytes).or(Some(written));
            }
            let is_full = best
                .as_ref()
                .is_some_and(|best| best.out.len() * 16 > for_the_rest * 15 || tries >= MAX_TRIES);
            if is_full || budget == 0 {
                break;
            }
            budget = (budget as u64 * for_the_rest as u64 / bytes.max(1) as u64
                * if tries < MAX_TRIES { 97 } else { 70 }
                / 100) as usize;
        }
        let bare = best?;
        let text_room = (room - bare.out.len()).checked_div(bare.texts).filter(|&each| each >= MIN_TEXT_ROOM);
        let full = text_room
            .map(|each| write(bare.cut, each - MIN_TEXT_ROOM / 2))
            .filter(|full| full.out.len() <= room)
            .unwrap_or(bare);
        Some((full.out, full.source_bytes))
    }

    fn cost(&self, at: usize, room: usize) -> usize {
        let node = &self.tree.nodes[at];
        let value = if node.value_type == Type::Word {
            node.value_length.into()
        } else {
            usize::from(node.value_length).min(string_bytes(node, room) + 36)
        };
        usize::from(node.key_length) + value + 2
    }
}

fn string_bytes(node: &Node, room: usize) -> usize {
    if node.depth <= 2 || node.stands_out {
        (room / 16).clamp(40, MAX_STRING_BYTES)
    } else {
        INNER_STRING_BYTES
    }
}

struct Writer<'a> {
    outline: &'a Outline,
    cut: Cut,
    room: usize,
    text_room: usize,
    out: String,
    source_bytes: u64,
    /// How many have been met.
    texts: usize,
}

/// Where in the output the current line must end, while a container is being tried on one line.
type LineEnd = Option<usize>;

/// Items in a row of which only the names are shown.
#[derive(Default)]
struct Named {
    items: Range<u64>,
    /// The nodes that name them.
    names: Vec<usize>,
}

/// A method that takes a [`LineEnd`] gives `None` once it is past that.
impl<'a> Writer<'a> {
    fn top(&mut self) {
        match self.nodes() {
            [Node { size: 1, .. }, _, ..] => self.value(1, 0, None),
            _ => self.children(0, "records", 0, None),
        };
    }

    fn nodes(&self) -> &'a [Node] {
        &self.outline.tree.nodes
    }

    fn shown_children(&self, parent: usize) -> impl Iterator<Item = usize> + use<'a> {
        let (Tiers { ends, of_nodes, .. }, cut) = (&self.outline.tiers, self.cut);
        let children = std::iter::successors(Some(parent + 1), |&at| ends.get(at).map(|&end| end as usize));
        children
            .take_while(move |&at| at < ends[parent] as usize)
            .filter(move |&at| cut.takes(of_nodes[at], at))
    }

    fn value(&mut self, at: usize, depth: usize, line_end: LineEnd) -> Option<()> {
        let node = &self.nodes()[at];
        if node.key_length > 0 {
            self.key(node);
            self.copy(":");
        }
        match node.value_type {
            Type::Word | Type::String => self.scalar(node),
            Type::Text(_) if line_end.is_some() => return None,
            Type::Text(index) => self.text(index.into()),
            Type::Deep(bracket) => self.out.push_str(if bracket == b'{' {
                "{[... deeper levels omitted ...]}"
            } else {
                "[[... deeper levels omitted ...]]"
            }),
            Type::Array => self.container(at, ("[", "items", "]"), depth, line_end)?,
            Type::Object => self.container(at, ("{", "keys", "}"), depth, line_end)?,
        }
        self.check(line_end)
    }

    fn container(
        &mut self,
        at: usize,
        (open, noun, close): (&str, &str, &str),
        depth: usize,
        line_end: LineEnd,
    ) -> Option<()> {
        self.copy(open);
        let (length, source_bytes) = (self.out.len(), self.source_bytes);
        if self.children(at, noun, depth + 1, line_end.or(Some(length + MAX_LINE_BYTES))).is_none() {
            line_end.is_none().then_some(())?;
            self.out.truncate(length);
            self.source_bytes = source_bytes;
            self.children(at, noun, depth + 1, None)?;
            self.new_line(depth, None);
        }
        self.copy(close);
        Some(())
    }

    fn children(&mut self, parent: usize, noun: &str, depth: usize, line_end: LineEnd) -> Option<()> {
        let (count, mut next, mut named) = (self.nodes()[parent].size, 0, Named::default());
        // Scalars of a list share lines.
        let mut line_start = None;
        for at in self.shown_children(parent) {
            let node = &self.nodes()[at];
            let name = self.name_alone(at, parent);
            if name.is_none()
                || named.items.end != node.index
                || named
                    .names
                    .first()
                    .is_some_and(|&first| self.label(first) != self.label(name.unwrap_or(first)))
            {
                self.names(std::mem::take(&mut named), count, noun, depth, line_end)?;
            }
            if name == Some(0) {
                continue;
            }
            line_start = line_start.filter(|&start| {
                next == node.index && self.out.len() < start + MAX_LINE_BYTES / 2 && !node.is_container()
            });
            self.gap(next..node.index, count, noun, depth, line_end);
            next = node.index + 1;
            if let Some(name) = name {
                named.items = if named.names.is_empty() { node.index } else { named.items.start }..next;
                named.names.push(name);
                continue;
            }
            if line_start.is_none() {
                self.new_line(depth, line_end);
                line_start = Some(self.out.len())
                    .filter(|_| node.key_length == 0 && !node.is_container() && node.size < 80);
            }
            self.value(at, depth, line_end)?;
            self.copy(if next < count && depth > 0 { "," } else { "" });
        }
        self.names(named, count, noun, depth, line_end)?;
        self.gap(next..count, count, noun, depth, line_end);
        self.check(line_end)
    }

    /// If no more of an item is shown than its name, the node that has that. 0 if not even its name is.
    fn name_alone(&self, at: usize, parent: usize) -> Option<usize> {
        let (node, name) = (&self.nodes()[at], self.outline.tiers.names[at] as usize);
        let is_inner_item =
            is_listed(node, &self.nodes()[parent]) && distance(node, &self.nodes()[parent]) > 0;
        if !node.is_container()
            || !is_inner_item
            || node.size == 0
            || self.shown_children(at).any(|child| child != name)
        {
            return None;
        }
        Some(if node.key_length > 0 { at } else { self.shown_children(at).next().unwrap_or(0) })
    }

    /// The key of the member that names a record. `None` where the record's own key does.
    fn label(&self, name: usize) -> Option<&'a [u8]> {
        Some(&self.nodes()[name]).filter(|node| !node.is_container()).map(|node| self.outline.tree.key(node))
    }

    fn names(
        &mut self,
        Named { items, names }: Named,
        count: u64,
        noun: &str,
        depth: usize,
        line_end: LineEnd,
    ) -> Option<()> {
        let Some(&first) = names.first() else { return Some(()) };
        line_end.is_none().then_some(())?;
        self.gap(items, count, noun, depth, None);
        let mut names = names.into_iter().peekable();
        while names.peek().is_some() {
            self.new_line(depth, None);
            let start = self.out.len();
            self.out.push_str("[... their ");
            if self.label(first).is_some() {
                self.key(&self.nodes()[first])
            } else {
                self.out.push_str("keys")
            }
            let mut separator = ": ";
            while let Some(name) =
                names.next_if(|_| self.out.len() < start + MAX_LINE_BYTES || separator == ": ")
            {
                self.out.push_str(std::mem::replace(&mut separator, ", "));
                if self.label(name).is_some() {
                    self.scalar(&self.nodes()[name])
                } else {
                    self.key(&self.nodes()[name])
                }
            }
            self.out.push_str(" ...]");
        }
        Some(())
    }

    fn gap(
        &mut self,
        Range { start, end }: Range<u64>,
        count: u64,
        noun: &str,
        depth: usize,
        line_end: LineEnd,
    ) {
        let one = &noun[..noun.len() - 1];
        if start < end {
            self.new_line(depth, line_end);
        }
        let _ = match end - start {
            0 => Ok(()),
            all if all == count => {
                write!(self.out, "[... {count} {} omitted ...]", if count == 1 { one } else { noun })
            }
            1 => write!(self.out, "[... {one} {end} of {count} omitted ...]"),
            _ => write!(self.out, "[... {noun} {}-{end} of {count} omitted ...]", start + 1),
        };
    }

    fn key(&mut self, node: &Node) {
        self.string(self.outline.tree.key(node), node.key_size.into(), MAX_KEY_BYTES);
    }

    fn scalar(&mut self, node: &Node) {
        let value = self.outline.tree.value(node);
        if node.value_type != Type::Word {
            return self.string(value, node.size, string_bytes(node, self.room));
        }
        push_visible(&mut self.out, value);
        self.source_bytes += value.len() as u64;
    }

    /// `held` is the start of a string of so many `bytes`.
    fn string(&mut self, held: &[u8], bytes: u64, max_bytes: usize) {
        let is_whole = bytes == held.len() as u64 && held.len() <= max_bytes + 36;
        let shown = if is_whole { held } else { whole_characters(&held[..held.len().min(max_bytes)]) };
        self.copy("\"");
        push_visible(&mut self.out, shown);
        self.source_bytes += shown.len() as u64;
        if !is_whole {
            let _ = write!(self.out, " [... rest of {bytes} bytes omitted ...]");
        }
        self.copy("\"");
    }

    fn text(&mut self, index: usize) {
        let text = &self.outline.tree.texts[index];
        let Shown { text: shown, omitted_bytes } = text.render_inside(self.text_room);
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
            self.out.push('\n');
            self.out.extend(std::iter::repeat_n(' ', depth));
        }
    }

    fn check(&self, line_end: LineEnd) -> Option<()> {
        line_end.is_none_or(|end| self.out.len() <= end).then_some(())
    }
}
