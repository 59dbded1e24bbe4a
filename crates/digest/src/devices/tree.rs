//! Counts paths by directory, and describes them from the top down, in bounded memory.

use std::cmp::Reverse;

use dsh_spill_scan::utf8::lossy;
use foldhash::HashMap;

use crate::page::notes::Notes;
use crate::text::key::{Key, combine, hash_of};

/// Past either of these, the deepest level is forgotten. Its paths still count toward the levels above.
const MAX_NODES: usize = 16_384;
const MAX_NAME_BYTES: usize = 1 << 20;
const MAX_CHILDREN: u32 = 6000;
const MAX_DEPTH: usize = 32;
/// Below the first level, no more entries of one directory are named.
const NAMED_OF_A_DIRECTORY: usize = 60;

/// As `du` writes it, and about how many bytes that is.
pub type Size<'a> = (&'a [u8], u64);

#[derive(Default)]
struct Node {
    /// A hash of its whole path.
    key: Key,
    parent: usize,
    depth: usize,
    name: Box<[u8]>,
    size: Option<(Box<[u8]>, u64)>,
    /// How many paths lie under it.
    below: u64,
    children: u32,
    /// It has more children than it knows.
    has_more: bool,
}

pub struct Tree {
    /// The first is the root. Each comes after its parent.
    nodes: Vec<Node>,
    places: HashMap<Key, usize>,
    /// The nodes of the last path, most of which the next one shares.
    last_path: Vec<usize>,
    /// As it was written, and how many of those nodes it has.
    last_directory: Option<(Vec<u8>, usize)>,
    max_depth: usize,
    name_bytes: usize,
    pub has_sizes: bool,
}

impl Default for Tree {
    fn default() -> Self {
        let (places, last_path) = Default::default();
        Self {
            nodes: vec![Node::default()],
            places,
            last_path,
            last_directory: None,
            max_depth: MAX_DEPTH,
            name_bytes: 0,
            has_sizes: false,
        }
    }
}

impl Tree {
    pub fn paths(&self) -> u64 {
        self.nodes[0].below
    }

    pub fn add_path(&mut self, path: &[u8], size: Option<Size>) {
        self.make_room();
        let (directory, name) = path.split_at(memchr::memrchr(b'/', path).map_or(0, |at| at + 1));
        // Most paths are in the directory of the one before.
        match self.last_directory.as_ref().filter(|(last, _)| last == directory && !name.is_empty()) {
            Some(&(_, depth)) => self.add_below(depth, components(name), size),
            None => {
                self.add_below(0, components(path), size);
                let depth = components(directory).count();
                self.last_directory = (depth <= self.last_path.len()).then(|| (directory.into(), depth));
            }
        }
    }

    pub fn add<'a>(&mut self, components: impl Iterator<Item = &'a [u8]>, size: Option<Size>) {
        self.make_room();
        self.last_directory = None;
        self.add_below(0, components, size);
    }

    fn make_room(&mut self) {
        if self.nodes.len() > MAX_NODES || self.name_bytes > MAX_NAME_BYTES {
            self.forget_deepest_level();
        }
    }

    /// The path starts with so many `shared` nodes of the last one.
    fn add_below<'a>(
        &mut self,
        shared: usize,
        components: impl Iterator<Item = &'a [u8]>,
        size: Option<Size>,
    ) {
        let mut at = 0;
        for &next in &self.last_path[..shared] {
            self.nodes[std::mem::replace(&mut at, next)].below += 1;
        }
        for (depth, name) in (shared..).zip(components) {
            self.nodes[at].below += 1;
            at = match self.last_path.get(depth) {
                Some(&same) if *self.nodes[same].name == *name => same,
                _ => {
                    self.last_path.truncate(depth);
                    let Some(child) = self.child(at, name) else { return };
                    self.last_path.push(child);
                    child
                }
            };
        }
        self.has_sizes |= size.is_some();
        self.nodes[at].size = size.map(|(written, bytes)| (written.into(), bytes));
    }

    /// About how many bytes it takes to name the whole of the first level.
    pub fn first_level_bytes(&self) -> usize {
        let top = self.top();
        self.nodes.iter().filter(|node| node.parent == top).map(|node| node.name.len() + 8).sum()
    }

    pub fn describe(&self, notes: &mut Notes) {
        self.describe_where(notes, |_| true);
    }

    pub fn describe_directories(&self, notes: &mut Notes) {
        self.describe_where(notes, |node| node.below > 0);
    }

    /// Level by level, and within a level the largest directories first.
    fn describe_where(&self, notes: &mut Notes, is_named: fn(&Node) -> bool) {
        let mut children = vec![Vec::new(); self.nodes.len()];
        for (at, node) in self.nodes.iter().enumerate().skip(1).filter(|(_, node)| is_named(node)) {
            children[node.parent].push(at);
        }
        let (top, mut trial) = (self.top(), notes.clone_empty());
        if children[top].is_empty() && top > 0 {
            notes.push(format!("{} {}", self.path_of(top), self.nodes[top].below));
        }
        let (mut level, mut described) = (vec![top], Vec::new());
        while !level.is_empty() && trial.left() > 60 {
            level.retain(|&at| !children[at].is_empty());
            level.sort_by_key(|&at| Reverse(self.weight(at)));
            let mut next = Vec::new();
            for (nth, &at) in level.iter().enumerate() {
                // The others of its level get their share.
                let share =
                    if at == top { trial.left() } else { (trial.left() / (level.len() - nth)).max(160) };
                let before = trial.len();
                children[at].sort_by_key(|&child| &self.nodes[child].name);
                trial.sparing(trial.left().saturating_sub(share), |trial| {
                    self.describe_one(trial, at, &children[at], at == top)
                });
                described.push((self.path_of(at), before..trial.len()));
                next.extend(children[at].iter().filter(|_| trial.len() > before));
                if trial.left() < 60 {
                    break;
                }
            }
            level = next;
        }
        described.sort_by(|a, b| a.0.cmp(&b.0));
        described.into_iter().for_each(|(_, text)| notes.copy(&trial, text));
    }

    fn describe_one(&self, notes: &mut Notes, at: usize, children: &[usize], is_top: bool) {
        let limit = if is_top { usize::MAX } else { NAMED_OF_A_DIRECTORY };
        let lead = if at == 0 { "at the top: ".into() } else { format!("{}: ", self.path_of(at)) };
        let label = |&child: &usize| {
            let Node { name, size, below, .. } = &self.nodes[child];
            let slash = if *below > 0 && **name != *b"/" { "/" } else { "" };
            match size {
                Some((written, _)) => format!("{}{slash} {}", lossy(name), lossy(written)),
                None if *below > 0 && !self.has_sizes => format!("{}{slash} {below}", lossy(name)),
                None => format!("{}{slash}", lossy(name)),
            }
        };
        let has_more = self.nodes[at].has_more;
        let fits = |notes: &mut Notes| notes.list(&lead, children.iter().map(label)) == children.len();
        if !has_more && !self.has_sizes && children.len() <= limit && notes.attempt(fits) {
            return;
        }
        let mut largest = children.to_vec();
        largest.sort_by_key(|&child| Reverse(self.weight(child)));
        let mut trial = notes.clone_empty();
        let mut count = trial.list(&lead, largest.iter().take(limit).map(label));
        while count > 0 {
            let rest = (count < children.len() || has_more)
                .then(|| format!("and {}{} more", children.len() - count, if has_more { "+" } else { "" }));
            let (wanted, items) =
                (count + usize::from(rest.is_some()), largest[..count].iter().map(label).chain(rest));
            if notes.attempt(|notes| notes.list(&lead, items) == wanted) {
                return;
            }
            count -= 1 + count / 50;
        }
    }

    /// The deepest directory that holds everything.
    fn top(&self) -> usize {
        let only_child =
            |&at: &usize| (self.nodes[at].children == 1 && self.nodes[at + 1].children > 0).then_some(at + 1);
        std::iter::successors(Some(0), only_child).last().unwrap_or(0)
    }

    fn weight(&self, at: usize) -> u64 {
        self.nodes[at].size.as_ref().map_or(self.nodes[at].below, |&(_, bytes)| bytes)
    }

    fn path_of(&self, at: usize) -> String {
        match &self.nodes[at] {
            Node { depth: 0, .. } => String::new(),
            Node { name, parent, .. } => {
                format!("{}{}/", self.path_of(*parent), lossy(name).trim_end_matches('/'))
            }
        }
    }

    fn child(&mut self, parent: usize, name: &[u8]) -> Option<usize> {
        let (key, depth) = (combine(self.nodes[parent].key, hash_of(name)), self.nodes[parent].depth + 1);
        if depth > self.max_depth {
            return None;
        } else if let Some(&known) = self.places.get(&key) {
            return Some(known);
        } else if self.nodes[parent].children == MAX_CHILDREN {
            self.nodes[parent].has_more = true;
            return None;
        }
        self.nodes[parent].children += 1;
        self.name_bytes += name.len();
        self.places.insert(key, self.nodes.len());
        self.nodes.push(Node { key, parent, depth, name: name.into(), ..Node::default() });
        Some(self.nodes.len() - 1)
    }

    fn forget_deepest_level(&mut self) {
        self.max_depth = self.nodes.iter().map(|node| node.depth).max().unwrap_or(1) - 1;
        let keys: Vec<_> = self.nodes.iter().map(|node| node.key).collect();
        self.nodes.retain(|node| node.depth <= self.max_depth);
        self.places = self.nodes.iter().map(|node| node.key).zip(0..).collect();
        for node in &mut self.nodes {
            node.parent = self.places[&keys[node.parent]];
            node.children = if node.depth == self.max_depth { 0 } else { node.children };
        }
        self.name_bytes = self.nodes.iter().map(|node| node.name.len()).sum();
        self.last_path.clear();
        self.last_directory = None;
    }
}

fn components(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    let root = path.starts_with(b"/").then_some(&b"/"[..]);
    root.into_iter().chain(path.split(|&byte| byte == b'/' || byte == b'\\').filter(|name| !name.is_empty()))
}
