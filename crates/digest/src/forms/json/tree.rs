//! The parts of a JSON text that an outline could show.

use std::ops::Range;

use foldhash::HashSet;

use crate::Digested;
use crate::text::key::{Key, combine};

pub const MAX_KEY_BYTES: usize = 200;
pub const MAX_STRING_BYTES: usize = 2000;
/// An object with more members is a map, whose keys are names.
pub const MAX_FIELDS: u64 = 40;

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    /// A number, `true`, `false` or `null`.
    Word,
    String,
    /// A string that was digested as a text of its own. It holds an index into [`JsonTree::texts`].
    Text(u8),
    Array,
    Object,
    /// A container that was not read, and whose size is not known. It holds the opening bracket.
    Deep(u8),
}

/// How much a value stands out among those of the same member of other records.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    #[default]
    Usual,
    Odd,
    Failure,
}

/// Nodes are in the order of the text, each followed by its descendants.
#[derive(Clone, Copy)]
pub struct Node {
    /// Its position among its parent's children, from 0.
    pub index: u64,
    /// How many children it has, or the length of the whole string.
    pub size: u64,
    /// Where its key starts in [`JsonTree::source`]. Its value follows, and neither has quotes.
    pub start: u32,
    /// The index after its last descendant, once [`JsonTree::link`] has run.
    pub end: u32,
    /// It is 0 in an array.
    pub key_hash: u32,
    /// The length of the whole key.
    pub key_size: u32,
    pub key_length: u8,
    pub value_length: u16,
    pub depth: u8,
    pub value_type: Type,
    /// For a container, the highest of its descendants'.
    pub standing: Standing,
    /// Whether it does stand out is known only once the other records have been read.
    pub may_stand_out: Standing,
    /// The text ends inside it, so its size is a lower bound.
    pub is_unfinished: bool,
}

#[derive(Default)]
pub struct JsonTree {
    /// The first is the top, which holds one value, or many for JSON Lines.
    pub nodes: Vec<Node>,
    pub source: Vec<u8>,
    pub texts: Vec<Digested>,
    /// The members whose values only count up.
    pub serial_members: HashSet<Key>,
}

impl Node {
    pub fn is_container(&self) -> bool {
        matches!(self.value_type, Type::Array | Type::Object | Type::Deep(_))
    }

    pub fn has_key(&self) -> bool {
        self.key_hash != 0
    }

    pub fn bytes(&self) -> usize {
        usize::from(self.key_length) + usize::from(self.value_length)
    }

    /// It is the same for the values that one key has in different records.
    pub fn member(&self) -> Key {
        combine(if self.index > MAX_FIELDS { 0 } else { self.key_hash.into() }, self.depth.into())
    }
}

impl JsonTree {
    pub fn key(&self, node: &Node) -> &[u8] {
        &self.source[node.start as usize..][..node.key_length.into()]
    }

    /// Of a scalar, as it is written.
    pub fn value(&self, node: &Node) -> &[u8] {
        &self.source[node.start as usize + usize::from(node.key_length)..][..node.value_length.into()]
    }

    /// Those that were kept.
    pub fn children(&self, parent: usize) -> impl Iterator<Item = usize> + Clone {
        self.siblings(parent + 1..self.nodes[parent].end as usize)
    }

    /// The first of a range of nodes, and the later children of its parent in that range.
    pub fn siblings(
        &self,
        Range { start: mut next, end }: Range<usize>,
    ) -> impl Iterator<Item = usize> + Clone {
        std::iter::from_fn(move || {
            let after = self.nodes[..end].get(next)?.end as usize;
            Some(std::mem::replace(&mut next, after))
        })
    }

    /// The member of `object` that has the same key as `other`.
    pub fn member_like(&self, object: usize, other: usize) -> Option<usize> {
        self.children(object).find(|&at| self.nodes[at].key_hash == self.nodes[other].key_hash)
    }

    /// It is the same for paths of nodes that have the same keys.
    pub fn path_hash(&self, path: &[usize]) -> Key {
        path.iter().fold(0, |hash, &at| combine(hash, self.nodes[at].key_hash.into()))
    }

    /// Works out where each node's descendants end, and which containers hold a value that stands out.
    pub fn link(&mut self) {
        // For each depth: where the latest node of no greater depth starts, and the standing of those below it.
        let mut levels = vec![(self.nodes.len() as u32, Standing::Usual)];
        for (at, node) in self.nodes.iter_mut().enumerate().rev() {
            let depth = usize::from(node.depth);
            if node.is_container() {
                node.standing = levels.get(depth + 1).map_or(Standing::Usual, |&(_, standing)| standing);
            }
            levels.resize(depth + 1, (levels[levels.len() - 1].0, Standing::Usual));
            node.end = levels[depth].0;
            levels[depth] = (at as u32, levels[depth].1.max(node.standing));
        }
    }
}
