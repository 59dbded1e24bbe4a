//! Counts paths by directory, and describes them from the top down, in bounded memory.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;

use dsh_spill_scan::utf8::lossy;
use foldhash::HashMap;
use memchr::memchr2;

use crate::page::notes::Notes;
use crate::text::key::{Key, combine, hash_of};

/// Past either of these, the deepest level is forgotten. Its paths still count toward the levels above.
const MAX_NODES: usize = 16_384;
const MAX_NAME_BYTES: usize = 1 << 20;
const MAX_CHILDREN: u32 = 6000;
const MAX_DEPTH: u8 = 32;
/// Below the first level, no more entries of one directory are named.
const NAMED_OF_A_DIRECTORY: usize = 60;
/// A directory that is described at all may take so many bytes.
const MIN_SHARE: usize = 160;
/// Once the room is nearly full, no more directories are tried after so many have not fitted.
const MAX_MISSES: usize = 4;
const NOTE_BYTES: usize = "[...  ...]\n".len();

/// As `du` writes it, and about how many bytes that is.
pub type Size<'a> = (&'a [u8], u64);

#[derive(Clone, Copy, Default)]
struct PathNode {
    /// A hash of its whole path.
    key: Key,
    /// How many paths lie under it and under none of its children.
    own_paths: u64,
    parent: u32,
    children: u32,
    /// Where its name starts in [`Tree::names`].
    name_start: u32,
    name_length: u16,
    depth: u8,
    /// It has more children than it knows.
    has_more: bool,
}

pub struct Tree {
    /// The first is the root. Each comes after its parent.
    nodes: Vec<PathNode>,
    names: Vec<u8>,
    indices: HashMap<Key, u32>,
    sizes: HashMap<Key, (String, u64)>,
    /// The last path, most of which the next one shares.
    last_text: Vec<u8>,
    /// The nodes of that path, each with where its name ends in that text.
    last_path: Vec<(u32, usize)>,
    max_depth: u8,
    pub has_sizes: bool,
}

impl Default for Tree {
    fn default() -> Self {
        let (names, sizes, last_text, last_path) = Default::default();
        Self {
            nodes: vec![PathNode::default()],
            names,
            indices: HashMap::with_capacity_and_hasher(MAX_NODES / 2, Default::default()),
            sizes,
            last_text,
            last_path,
            max_depth: MAX_DEPTH,
            has_sizes: false,
        }
    }
}

impl Tree {
    #[inline]
    pub fn add_path(&mut self, path: &[u8], size: Option<Size>) {
        let depth = self.enter(path);
        self.count(depth, size);
    }

    /// Adds a name under the first so many names of the last path.
    #[inline]
    pub fn add_at_depth(&mut self, depth: usize, name: &[u8]) {
        self.make_room();
        self.last_path.truncate(depth);
        if self.last_path.len() == depth {
            self.descend(name, usize::MAX);
        }
        self.count(depth + 1, None);
    }

    /// Makes `path` the last path without counting it, and returns how many names it has.
    #[inline]
    pub fn enter(&mut self, path: &[u8]) -> usize {
        self.make_room();
        let common = common_prefix(&self.last_text, path);
        let is_shared = |end: usize| end <= common && matches!(path.get(end), None | Some(b'/' | b'\\'));
        while self.last_path.pop_if(|&mut (_, end)| !is_shared(end)).is_some() {}
        self.last_text.truncate(common);
        self.last_text.extend_from_slice(&path[common..]);
        let (mut depth, mut start) =
            (self.last_path.len(), self.last_path.last().map_or(0, |&(_, end)| end + 1));
        while start < path.len() {
            let end = memchr2(b'/', b'\\', &path[start..]).map_or(path.len(), |length| start + length);
            // The root of an absolute path is named by its slash.
            let name = &path[start..end.max(1)];
            if !name.is_empty() && self.last_path.len() == depth {
                self.descend(name, end);
            }
            (depth, start) = (depth + usize::from(!name.is_empty()), end + 1);
        }
        depth
    }

    /// About how many bytes it takes to name the whole of the first level.
    pub fn first_level_bytes(&self) -> usize {
        let top = self.top() as u32;
        self.nodes
            .iter()
            .filter(|node| node.parent == top)
            .map(|node| usize::from(node.name_length) + 8)
            .sum()
    }

    pub fn describe(&self, notes: &mut Notes) {
        Description::of(self, true).write(notes);
    }

    pub fn describe_directories(&self, notes: &mut Notes) {
        Description::of(self, false).write(notes);
    }

    fn last_node(&self) -> usize {
        self.last_path.last().map_or(0, |&(node, _)| node as usize)
    }

    /// Extends the last path by a name, unless it is too deep or its directory has too many.
    #[inline(always)]
    fn descend(&mut self, name: &[u8], end: usize) {
        let (at, next) = (self.last_node(), self.nodes.len() as u32);
        let parent = &mut self.nodes[at];
        let key = combine(parent.key, hash_of(name));
        let child = match self.indices.entry(key) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(_) if parent.depth == self.max_depth || parent.children == MAX_CHILDREN => {
                return parent.has_more |= parent.children == MAX_CHILDREN;
            }
            Entry::Vacant(entry) => {
                let name = &name[..name.len().min(u16::MAX.into())];
                let (name_start, name_length) = (self.names.len() as u32, name.len() as u16);
                let depth = parent.depth + 1;
                parent.children += 1;
                self.nodes.push(PathNode {
                    key,
                    parent: at as u32,
                    name_start,
                    name_length,
                    depth,
                    ..PathNode::default()
                });
                self.names.extend_from_slice(name);
                *entry.insert(next)
            }
        };
        self.last_path.push((child, end));
    }

    /// Counts the last path, which has so many names. Not all of them may have been kept.
    #[inline]
    fn count(&mut self, depth: usize, size: Option<Size>) {
        let last = self.last_node();
        if self.last_path.len() < depth {
            return self.nodes[last].own_paths += 1;
        }
        let PathNode { key, parent, .. } = self.nodes[last];
        self.nodes[parent as usize].own_paths += 1;
        if let Some((written, bytes)) = size {
            self.sizes.insert(key, (lossy(written).into(), bytes));
            self.has_sizes = true;
        }
    }

    fn name(&self, node: &PathNode) -> &[u8] {
        &self.names[node.name_start as usize..][..node.name_length.into()]
    }

    /// The deepest directory that holds everything.
    fn top(&self) -> usize {
        let only_child =
            |&at: &usize| (self.nodes[at].children == 1 && self.nodes[at + 1].children > 0).then_some(at + 1);
        std::iter::successors(Some(0), only_child).last().unwrap_or(0)
    }

    #[inline]
    fn make_room(&mut self) {
        if self.nodes.len() > MAX_NODES || self.names.len() > MAX_NAME_BYTES {
            self.forget_deepest_level();
        }
    }

    #[cold]
    fn forget_deepest_level(&mut self) {
        self.max_depth = self.nodes.iter().map(|node| node.depth).max().unwrap_or(1) - 1;
        let (mut nodes, mut names, mut moved_to) = (Vec::<PathNode>::new(), Vec::new(), Vec::new());
        self.indices.clear();
        for node in &self.nodes {
            moved_to.push(nodes.len() as u32);
            let parent = moved_to[node.parent as usize];
            if node.depth > self.max_depth {
                nodes[parent as usize].own_paths += node.own_paths;
                self.sizes.remove(&node.key);
                continue;
            }
            let children = if node.depth == self.max_depth { 0 } else { node.children };
            self.indices.insert(node.key, nodes.len() as u32);
            nodes.push(PathNode { parent, children, name_start: names.len() as u32, ..*node });
            names.extend_from_slice(self.name(node));
        }
        self.last_path.truncate(self.max_depth.into());
        self.last_path.iter_mut().for_each(|(node, _)| *node = moved_to[*node as usize]);
        (self.nodes, self.names) = (nodes, names);
    }
}

#[inline]
fn common_prefix(first: &[u8], second: &[u8]) -> usize {
    let words = first.as_chunks::<8>().0.iter().zip(second.as_chunks::<8>().0);
    let mut start = 0;
    for (first, second) in words {
        match u64::from_le_bytes(*first) ^ u64::from_le_bytes(*second) {
            0 => start += 8,
            unlike => return start + unlike.trailing_zeros() as usize / 8,
        }
    }
    start + first[start..].iter().zip(&second[start..]).take_while(|(first, second)| first == second).count()
}

/// A tree, with what it takes to go down it.
struct Description<'a> {
    tree: &'a Tree,
    /// For each node, how many paths lie under it.
    below: Vec<u64>,
    /// For each node, its first child and its next sibling, or 0. Only those to be named count.
    links: Vec<(u32, u32)>,
}

impl<'a> Description<'a> {
    fn of(tree: &'a Tree, names_files: bool) -> Self {
        let mut below: Vec<_> = tree.nodes.iter().map(|node| node.own_paths).collect();
        let mut links = vec![(0, 0); below.len()];
        for (at, node) in tree.nodes.iter().enumerate().skip(1).rev() {
            below[node.parent as usize] += below[at];
            if names_files || below[at] > 0 {
                links[at].1 = std::mem::replace(&mut links[node.parent as usize].0, at as u32);
            }
        }
        Self { tree, below, links }
    }

    fn children(&self, parent: usize) -> impl Iterator<Item = usize> {
        let all = std::iter::successors(Some(self.links[parent].0), |&at| Some(self.links[at as usize].1));
        all.take_while(|&at| at > 0).map(|at| at as usize)
    }

    /// Level by level, and within a level the largest directories first.
    fn write(&self, notes: &mut Notes) {
        let (top, mut trial) = (self.tree.top(), notes.clone_empty());
        if self.links[top].0 == 0 && top > 0 {
            notes.push(format!("{} {}", self.path_of(top), self.below[top]));
        }
        let (mut level, mut described, mut misses) = (vec![top], Vec::new(), 0);
        while !level.is_empty() {
            level.retain(|&at| self.links[at].0 > 0);
            level.sort_by_key(|&at| Reverse(self.weight(at)));
            let mut next = Vec::new();
            for (nth, &at) in level.iter().enumerate() {
                if trial.left() < MIN_SHARE && misses >= MAX_MISSES {
                    break;
                }
                // The others of its level get their share.
                let share = (trial.left() / (level.len() - nth)).max(MIN_SHARE);
                let (before, path) = (trial.len(), self.path_of(at));
                trial.sparing(trial.left().saturating_sub(share), |trial| {
                    self.write_one(trial, at, &path, at == top)
                });
                if trial.len() == before {
                    misses += 1;
                } else {
                    described.push((path, before..trial.len()));
                    next.extend(self.children(at));
                }
            }
            level = next;
        }
        described.sort_by(|a, b| a.0.cmp(&b.0));
        described.into_iter().for_each(|(_, text)| notes.copy(&trial, text));
    }

    /// Names all of a directory's children in order if they fit, and otherwise the largest.
    fn write_one(&self, notes: &mut Notes, at: usize, path: &str, is_top: bool) {
        let limit = if is_top { usize::MAX } else { NAMED_OF_A_DIRECTORY };
        let lead = [if at == 0 { "at the top" } else { path }, ": "].concat();
        let (mut children, has_more): (Vec<_>, _) =
            (self.children(at).collect(), self.tree.nodes[at].has_more);
        children.sort_by_key(|&child| Reverse(self.weight(child)));
        // No more than these can fit.
        let mut left = notes.left().saturating_sub(lead.len() + NOTE_BYTES);
        let mut labels: Vec<_> = (children.iter().take(limit))
            .map(|&child| self.label(child))
            .take_while(|label| left.checked_sub(label.len() + 2).map(|rest| left = rest).is_some())
            .collect();
        if labels.len() == children.len() && !has_more && !self.tree.has_sizes {
            let mut by_name: Vec<_> = (0..children.len()).collect();
            by_name.sort_unstable_by_key(|&nth| self.name(children[nth]));
            let in_order = by_name.iter().map(|&nth| labels[nth].clone());
            if notes.attempt(|notes| notes.list(&lead, in_order) == children.len()) {
                return;
            }
        }
        while !labels.is_empty() {
            let (unnamed, bound) = (children.len() - labels.len(), if has_more { "+" } else { "" });
            let rest = (unnamed > 0 || has_more).then(|| format!("and {unnamed}{bound} more"));
            let wanted = labels.len() + usize::from(rest.is_some());
            if notes.attempt(|notes| notes.list(&lead, labels.iter().cloned().chain(rest)) == wanted) {
                return;
            }
            labels.truncate(labels.len() - 1 - labels.len() / 50);
        }
    }

    fn name(&self, at: usize) -> &[u8] {
        self.tree.name(&self.tree.nodes[at])
    }

    fn size(&self, at: usize) -> Option<&(String, u64)> {
        self.tree.has_sizes.then(|| self.tree.sizes.get(&self.tree.nodes[at].key))?
    }

    fn weight(&self, at: usize) -> u64 {
        self.size(at).map_or(self.below[at], |&(_, bytes)| bytes)
    }

    fn label(&self, at: usize) -> String {
        let (name, below) = (lossy(self.name(at)), self.below[at]);
        let slash = if below > 0 && name != "/" { "/" } else { "" };
        match self.size(at) {
            Some((written, _)) => format!("{name}{slash} {written}"),
            None if below > 0 && !self.tree.has_sizes => format!("{name}{slash} {below}"),
            None => [&name, slash].concat(),
        }
    }

    fn path_of(&self, at: usize) -> String {
        if at == 0 {
            return String::new();
        }
        self.path_of(self.tree.nodes[at].parent as usize) + lossy(self.name(at)).trim_end_matches('/') + "/"
    }
}
