//! Keeps the parts of a JSON text that an outline could show: the first items of each array, the items
//! that tell of a failure, and the scalars beside them.

use std::ops::Range;

use super::super::kinds::{Key, key_of};
use super::super::signal::first_failure;
use super::super::{Digest, Digested};
use super::tokens::Listener;
use super::unescape::Unescaper;
use crate::preview::Sink;

/// What lies deeper is only counted.
const MAX_DEPTH: usize = 24;
pub const MAX_ITEMS: u64 = 20;
pub const MAX_MEMBERS: u64 = 200;
const MAX_FAILURES: usize = 8;

/// A longer string is digested as a text of its own, if there are not too many such.
pub const MAX_STRING_BYTES: usize = 2000;
const MAX_TEXTS: usize = 8;
const MAX_TEXT_NESTING: u8 = 2;

/// Nodes are in the order of the text, each followed by its descendants.
pub struct Node {
    /// Its place among its parent's children, from 0.
    pub index: u64,
    /// With its quotes and colon. Empty in an array.
    pub key: Range<usize>,
    pub value: Value,
    pub descendants: usize,
    /// It was kept for telling of a failure, or holds a node that was.
    pub has_failure: bool,
}

pub enum Value {
    Word(Range<usize>),
    /// The start of it as written, and the length of it all.
    String(Range<usize>, u64),
    /// An index into [`Tree::texts`].
    Text(usize),
    Container {
        bracket: u8,
        children: u64,
    },
}

#[derive(Default)]
pub struct Tree {
    /// The first is the top, which holds one value, or many for JSON Lines.
    pub nodes: Vec<Node>,
    pub source: Vec<u8>,
    pub texts: Vec<Digested>,
}

/// How much of a [`Tree`] there was at some point.
#[derive(Clone, Copy, Default)]
struct Mark {
    nodes: usize,
    source: usize,
    texts: usize,
}

impl Mark {
    fn bytes(self) -> usize {
        self.source + self.nodes * size_of::<Node>()
    }
}

#[derive(Default)]
struct Open {
    start: Mark,
    is_object: bool,
    children: u64,
    /// Where its latest child starts.
    child: Mark,
    failure_kinds: Vec<Key>,
}

pub struct Builder {
    tree: Tree,
    open: Vec<Open>,
    /// Open containers below [`MAX_DEPTH`].
    too_deep: usize,
    key: Range<usize>,
    string_start: usize,
    string_bytes: u64,
    in_key: bool,
    text: Option<(Unescaper, Box<Digest>)>,
    max_room: usize,
    nesting: u8,
}

impl Builder {
    pub fn new(max_room: usize, nesting: u8) -> Self {
        let top = Node {
            index: 0,
            key: 0..0,
            value: Value::Container { bracket: b'[', children: 0 },
            descendants: 0,
            has_failure: false,
        };
        let tree = Tree { nodes: vec![top], ..Tree::default() };
        Self {
            tree,
            open: vec![Open::default()],
            too_deep: 0,
            key: 0..0,
            string_start: 0,
            string_bytes: 0,
            in_key: false,
            text: None,
            max_room,
            nesting,
        }
    }

    pub fn finish(mut self) -> Tree {
        self.close();
        self.tree
    }

    fn mark(&self) -> Mark {
        Mark { nodes: self.tree.nodes.len(), source: self.tree.source.len(), texts: self.tree.texts.len() }
    }

    fn roll_back(&mut self, mark: Mark) {
        self.tree.nodes.truncate(mark.nodes);
        self.tree.source.truncate(mark.source);
        self.tree.texts.truncate(mark.texts);
    }

    fn begin_child(&mut self, is_key: bool) {
        let mark = self.mark();
        if let Some(parent) = self.open.last_mut().filter(|parent| parent.is_object == is_key) {
            parent.child = mark;
            self.key = 0..0;
        }
    }

    fn push(&mut self, value: Value) {
        let index = self.open.last().map_or(0, |parent| parent.children);
        self.tree.nodes.push(Node {
            index,
            key: self.key.clone(),
            value,
            descendants: 0,
            has_failure: false,
        });
    }

    /// Decides what stays of the child that has just ended.
    fn end_child(&mut self) {
        let Some(parent) = self.open.last_mut() else { return };
        let (child, index) = (parent.child, parent.children);
        parent.children += 1;
        // More than this of one container could never be shown.
        let shares_used =
            (child.bytes() - parent.start.bytes()) / (4 * self.max_room.clamp(4 << 10, 64 << 10));
        let node = &mut self.tree.nodes[child.nodes];
        let is_scalar = !matches!(node.value, Value::Container { .. });
        let is_early = index < if parent.is_object { MAX_MEMBERS } else { MAX_ITEMS };

        self.tree.source.push(b',');
        let source = &self.tree.source[child.source..];
        let is_short_member = parent.is_object && is_early && source.len() < 200;
        let is_plain_member = is_short_member && shares_used == 0;
        let may_fail = !is_plain_member && parent.failure_kinds.len() < MAX_FAILURES && shares_used < 3;
        if let Some(kind) = may_fail
            .then(|| first_failure(source))
            .flatten()
            .map(|at| key_of(&source[at..source.len().min(at + 200)]))
            && !parent.failure_kinds.contains(&kind)
        {
            parent.failure_kinds.push(kind);
            node.has_failure = true;
        } else if is_short_member && is_scalar {
            // Such as a cursor, which stays however much came before it.
        } else if shares_used >= 2 || !(is_early || is_scalar && parent.is_object) {
            self.roll_back(child);
        } else if shares_used == 1 && !is_scalar {
            node.descendants = 0;
            let source = node.key.end.max(child.source);
            self.roll_back(Mark { nodes: child.nodes + 1, source, ..child });
        }
    }

    fn may_digest_string(&self) -> bool {
        !self.in_key
            && self.nesting < MAX_TEXT_NESTING
            && self.tree.texts.len() < MAX_TEXTS
            && self
                .open
                .iter()
                .all(|open| open.children < if open.is_object { MAX_MEMBERS } else { MAX_ITEMS })
    }
}

impl Listener for Builder {
    fn open(&mut self, bracket: u8) {
        if self.too_deep > 0 {
            return self.too_deep += 1;
        }
        self.begin_child(false);
        let start = self.mark();
        self.push(Value::Container { bracket, children: 0 });
        // So that `"errors":[]` reads as it is written.
        self.tree.source.push(b'[');
        self.open.push(Open { start, is_object: bracket == b'{', ..Open::default() });
        self.too_deep = usize::from(self.open.len() > MAX_DEPTH);
    }

    fn close(&mut self) {
        self.too_deep = self.too_deep.saturating_sub(1);
        if self.too_deep > 0 {
            return;
        }
        let is_cut_off = self.open.len() > MAX_DEPTH;
        let Some(closed) = self.open.pop() else { return };
        let descendants = self.tree.nodes.len() - closed.start.nodes - 1;
        let node = &mut self.tree.nodes[closed.start.nodes];
        let bracket = if closed.is_object { b'{' } else { b'[' };
        node.value =
            Value::Container { bracket, children: if is_cut_off { u64::MAX } else { closed.children } };
        node.descendants = descendants;
        self.tree.source.push(b']');
        self.end_child();
    }

    fn word(&mut self, word: &[u8]) {
        if self.too_deep == 0 {
            self.begin_child(false);
            let start = self.tree.source.len();
            self.tree.source.extend_from_slice(word);
            self.push(Value::Word(start..self.tree.source.len()));
            self.end_child();
        }
    }

    fn begin_string(&mut self, is_key: bool) {
        if self.too_deep == 0 {
            self.begin_child(is_key);
            self.tree.source.push(b'"');
            (self.string_start, self.string_bytes, self.in_key) = (self.tree.source.len(), 0, is_key);
        }
    }

    fn string_piece(&mut self, piece: &[u8]) {
        if self.too_deep > 0 {
            return;
        }
        let held = self.tree.source.len() - self.string_start;
        let (start, mut rest) = piece.split_at(piece.len().min(MAX_STRING_BYTES - held));
        self.tree.source.extend_from_slice(start);
        let has_just_overflowed = !rest.is_empty() && self.string_bytes <= MAX_STRING_BYTES as u64;
        self.string_bytes += piece.len() as u64;
        let joined;
        if has_just_overflowed && self.may_digest_string() {
            self.text =
                Some((Unescaper::default(), Box::new(Digest::nested(self.max_room, self.nesting + 1))));
            joined = [&self.tree.source[self.string_start..], rest].concat();
            rest = &joined;
        }
        if let Some((unescaper, digest)) = &mut self.text {
            let mut block = Vec::with_capacity(rest.len());
            unescaper.write(rest, &mut block);
            digest.write(&block);
        }
    }

    fn end_string(&mut self, is_key: bool) {
        if self.too_deep > 0 {
            return;
        }
        let held = self.string_start..self.tree.source.len();
        self.tree.source.push(b'"');
        if is_key {
            self.tree.source.push(b':');
            return self.key = held.start - 1..self.tree.source.len();
        }
        let value = match self.text.take() {
            Some((_, digest)) => {
                self.tree.texts.push(digest.into_digested());
                Value::Text(self.tree.texts.len() - 1)
            }
            None => Value::String(held, self.string_bytes),
        };
        self.push(value);
        self.end_child();
    }
}
