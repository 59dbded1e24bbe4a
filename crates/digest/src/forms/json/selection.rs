//! Which children of a container a cut shows, and whether each is written as JSON or as a row.

use super::importance::{Cut, List, Ranks, distance, is_list};
use super::tree::{JsonTree, Node, Standing, Type};

/// A string deep in the text is cut after so many bytes.
pub const INNER_STRING_BYTES: usize = 160;
const MAX_EXTRAS: usize = 2;
/// The longest marker of a gap, without its three numbers.
const GAP_FRAME_BYTES: usize = "[... records - of + omitted ...]".len();

#[derive(Clone, Copy)]
pub struct Selection<'a> {
    pub tree: &'a JsonTree,
    pub ranks: &'a Ranks,
    pub cut: Cut,
}

pub struct ShownChild {
    pub at: usize,
    /// How many columns it has, if it is a row.
    pub columns: Option<usize>,
}

impl Selection<'_> {
    /// Whether one marker at its end stands for all that `parent` omits. In a list, each gap has its own.
    pub fn has_one_marker(self, parent: usize) -> bool {
        let node = &self.tree.nodes[parent];
        node.value_type == Type::Object && !node.is_unfinished && !is_list(self.tree, parent)
    }

    /// In their order.
    pub fn children(self, parent: usize) -> Vec<ShownChild> {
        let (tree, is_list) = (self.tree, is_list(self.tree, parent));
        // Of an inner record, a pair of brackets alone says nothing.
        let is_hollow = |at: usize| {
            let node = &tree.nodes[at];
            let is_inner = is_list && !node.has_key() && distance(node, &tree.nodes[parent]) > 0;
            is_inner && is_record(node) && !tree.children(at).any(|child| self.takes(child))
        };
        let taken = tree.children(parent).filter(|&at| self.takes(at) && !is_hollow(at));
        let mut shown: Vec<_> = taken.map(|at| ShownChild { at, columns: None }).collect();
        if let Some(list) = is_list.then(|| self.ranks.lists.get(&parent)).flatten() {
            self.choose_rows(list, &tree.nodes[parent], &mut shown);
        }
        if (shown.len() as u64) < tree.nodes[parent].size {
            self.close_short_gaps(parent, &mut shown);
        }
        shown
    }

    /// The paths to the few scalars of a record that its row shows with their keys.
    pub fn extras(self, record: usize) -> Vec<Vec<usize>> {
        self.all_extras(record).unwrap_or_else(|| {
            let mut paths = Vec::new();
            self.find_standouts(record, &mut Vec::new(), &mut paths);
            paths
        })
    }

    fn takes(self, at: usize) -> bool {
        self.cut.takes(self.ranks.of_nodes[at].tier, at)
    }

    /// The children of `parent` that there is room to show with their keys.
    fn in_full(self, parent: usize) -> impl Iterator<Item = usize> {
        self.tree.children(parent).filter(move |&at| self.cut.takes(self.ranks.of_nodes[at].in_full, at))
    }

    /// The inner records of a list all get the style that suits most of them. Only a failure may break a run of rows.
    fn choose_rows(self, list: &List, parent: &Node, shown: &mut [ShownChild]) {
        let (mut rows, mut lead_of_rows) = (Vec::new(), 0);
        for child in shown {
            let node = &self.tree.nodes[child.at];
            if node.index == 0 || !is_record(node) || !node.has_key() && node.value_type != Type::Object {
                continue;
            }
            let fits_row = self.all_extras(child.at).is_some();
            if fits_row || node.standing != Standing::Failure && node.index + 1 < parent.size {
                lead_of_rows += if fits_row { 1 } else { -1 };
                rows.push(child);
            }
        }
        for ShownChild { at, columns } in rows.into_iter().filter(|_| lead_of_rows > 0) {
            let row = self.ranks.of_nodes[*at].tier;
            let taken =
                list.columns.iter().take_while(|column| self.cut.takes(list.tier_of(column, row), *at));
            *columns = Some(taken.count());
        }
    }

    /// Adds the hidden children that are no longer than the marker that would stand for them.
    fn close_short_gaps(self, parent: usize, shown: &mut Vec<ShownChild>) {
        let (tree, size) = (self.tree, self.tree.nodes[parent].size);
        let marker_bytes = GAP_FRAME_BYTES + 3 * (size.ilog10() as usize + 1);
        let is_short = |hidden: &mut dyn Iterator<Item = usize>, count| {
            self.left_after(hidden, count, marker_bytes).is_some()
        };
        let mut added = Vec::new();
        if self.has_one_marker(parent) {
            let is_hidden = |at: &usize| shown.binary_search_by_key(at, |child| child.at).is_err();
            let hidden = tree.children(parent).filter(is_hidden);
            if is_short(&mut hidden.clone(), size - shown.len() as u64) {
                added.extend(hidden);
            }
        } else {
            let (mut start, mut next_index) = (parent + 1, 0);
            let ends = shown.iter().map(|child| (child.at, tree.nodes[child.at].index));
            for (end, index) in ends.chain([(tree.nodes[parent].end as usize, size)]) {
                if index > next_index && is_short(&mut tree.siblings(start..end), index - next_index) {
                    added.extend(tree.siblings(start..end));
                }
                (start, next_index) = (tree.nodes.get(end).map_or(end, |node| node.end as usize), index + 1);
            }
        }
        if !added.is_empty() {
            shown.extend(added.into_iter().map(|at| ShownChild { at, columns: None }));
            shown.sort_by_key(|child| child.at);
        }
    }

    /// What is left of so many `bytes` once `count` values are written whole. `None` if they do not fit, or if some
    /// are not among the `kept`.
    fn left_after(
        self,
        kept: &mut dyn Iterator<Item = usize>,
        count: u64,
        mut bytes: usize,
    ) -> Option<usize> {
        let mut written = 0;
        for at in kept {
            let node = &self.tree.nodes[at];
            let key = if node.has_key() { "\"\":".len() } else { 0 };
            let brackets = if node.value_type == Type::Word { 0 } else { 2 };
            bytes = bytes.checked_sub(node.bytes() + key + brackets + usize::from(written > 0))?;
            match node.value_type {
                Type::Word | Type::String => {}
                Type::Array | Type::Object => {
                    bytes = self.left_after(&mut self.tree.children(at), node.size, bytes)?
                }
                Type::Text(_) | Type::Deep(_) => return None,
            }
            written += 1;
        }
        (written == count).then_some(bytes)
    }

    /// The paths to all that is to be shown in full. `None` if that is too much to add to a row.
    fn all_extras(self, parent: usize) -> Option<Vec<Vec<usize>>> {
        let mut paths = Vec::new();
        for at in self.in_full(parent) {
            let node = &self.tree.nodes[at];
            let is_short = node.size <= INNER_STRING_BYTES as u64 || node.standing != Standing::Failure;
            match node.value_type {
                Type::Word | Type::String if node.has_key() && is_short => paths.push(vec![at]),
                Type::Object if node.has_key() => {
                    let inner = self.all_extras(at).filter(|inner| !inner.is_empty())?;
                    paths.extend(inner.iter().map(|path| [&[at], &path[..]].concat()));
                }
                _ => return None,
            }
            (paths.len() <= MAX_EXTRAS).then_some(())?;
        }
        Some(paths)
    }

    fn find_standouts(self, parent: usize, path: &mut Vec<usize>, paths: &mut Vec<Vec<usize>>) {
        for at in self.in_full(parent).filter(|&at| self.tree.nodes[at].standing != Standing::Usual) {
            path.push(at);
            if self.tree.nodes[at].is_container() {
                self.find_standouts(at, path, paths);
            } else if paths.len() < MAX_EXTRAS {
                paths.push(path.clone());
            }
            path.pop();
        }
    }
}

fn is_record(node: &Node) -> bool {
    node.is_container() && node.size > 0
}
