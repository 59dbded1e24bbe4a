//! Keeps the parts of a JSON text that an outline could show. When they grow too many, the least important go.

use foldhash::{HashMap, HashSet};

use super::importance::{Cut, tiers};
use super::tokens::Listener;
use super::unescape::Unescaper;
use crate::devices::tokens::Token;
use crate::devices::watch::{Oddity, Slot};
use crate::text::clues::first_failure;
use crate::text::key::{Key, combine, hash_of, key_of};
use crate::{Digest, Digested, Options};

/// What lies deeper is only counted.
const MAX_DEPTH: usize = 24;
pub const MAX_KEY_BYTES: usize = 200;

/// A longer string is digested as a text of its own, if there are not too many such.
pub const MAX_STRING_BYTES: usize = 2000;
const MAX_TEXTS: [usize; 2] = [6, 1];
const MAX_TEXTS_TRIED: usize = 8;
const MAX_TEXT_ROOM: usize = 32_000;

/// What a node is charged besides its text.
pub const NODE_BYTES: usize = 32;
const MIN_KEPT_BYTES: usize = 256 << 10;
/// Past so many items of a list, numbers are only counted, but for the last. So are arrays, in a text with no strings.
const MAX_FIGURES: u64 = 20_000;

const MAX_MEMBERS_WATCHED: usize = 512;
/// With fewer records, there is no telling what is usual in them.
const MIN_COMPARED: u32 = 50;
const MAX_FAILURES: usize = 12;
const MAX_FAILURES_OF_A_KIND: u32 = 6;

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    /// A number, `true`, `false` or `null`.
    Word,
    String,
    /// An index into [`Tree::texts`].
    Text(u8),
    Array,
    Object,
    /// A container whose depth is past the limit, and whose size is not known.
    Deep(u8),
}

/// Nodes are in the order of the text, each followed by its descendants.
#[derive(Clone, Copy)]
pub struct Node {
    /// Its place among its parent's children, from 0.
    pub index: u64,
    /// How many children it has, or the length of the whole string.
    pub size: u64,
    /// Where its key starts in [`Tree::source`]. That has quotes and a colon, and its value follows it.
    pub start: u32,
    /// The length of the whole key.
    pub key_size: u32,
    pub key_length: u16,
    pub value_length: u16,
    pub depth: u8,
    pub value_type: Type,
    /// It tells of a failure, or has a value that is odd among its like.
    pub stands_out: bool,
    pub may_be_odd: bool,
}

#[derive(Default)]
pub struct Tree {
    /// The first is the top, which holds one value, or many for JSON Lines.
    pub nodes: Vec<Node>,
    source: Vec<u8>,
    pub texts: Vec<Digested>,
    /// The members whose values, over many records, are few or only count up.
    dull_members: HashSet<Key>,
}

impl Node {
    pub fn is_container(&self) -> bool {
        matches!(self.value_type, Type::Array | Type::Object | Type::Deep(_))
    }

    pub fn bytes(&self) -> usize {
        usize::from(self.key_length) + usize::from(self.value_length)
    }
}

impl Tree {
    /// Without its quotes. It is empty in an array.
    pub fn key(&self, node: &Node) -> &[u8] {
        self.written(node).get(1..usize::from(node.key_length).saturating_sub(2)).unwrap_or_default()
    }

    /// Of a scalar, without any quotes.
    pub fn value(&self, node: &Node) -> &[u8] {
        let value = &self.written(node)[node.key_length.into()..];
        if node.value_type == Type::Word {
            value
        } else {
            value.get(1..value.len().saturating_sub(1)).unwrap_or_default()
        }
    }

    /// As a status or a serial number does, it says too little to name its record.
    pub fn is_dull(&self, node: &Node) -> bool {
        !self.dull_members.is_empty() && self.dull_members.contains(&member_id(node, self.key(node)))
    }

    fn written(&self, node: &Node) -> &[u8] {
        &self.source[node.start as usize..][..node.bytes()]
    }
}

struct Open {
    node: usize,
    children: u64,
    /// It, or a container around it, is an item of a list.
    is_in_list: bool,
}

/// The members of records that have one key.
#[derive(Default)]
struct Member {
    slot: Slot,
    key_tells_of_failure: bool,
}

pub struct Builder {
    tree: Tree,
    open: Vec<Open>,
    /// Open containers below [`MAX_DEPTH`].
    too_deep: usize,
    /// Where the next node's text starts, and the lengths of its key if it has one.
    start: usize,
    key: (u16, u32),
    string_start: usize,
    string_bytes: u64,
    is_in_key: bool,
    text: Option<(Unescaper, Box<Digest>)>,
    last_figure: Vec<u8>,
    texts_tried: usize,
    all_string_bytes: u64,
    members: HashMap<Key, Member>,
    failures: HashMap<Key, u32>,
    text_options: Options,
    nesting: u8,
    kept_bytes: usize,
}

impl Builder {
    pub fn new(options: &Options, nesting: u8) -> Self {
        let max_room = options.max_room.min(MAX_TEXT_ROOM);
        let mut builder = Self {
            tree: Tree::default(),
            open: Vec::new(),
            too_deep: 0,
            start: 0,
            key: (0, 0),
            string_start: 0,
            string_bytes: 0,
            is_in_key: false,
            text: None,
            last_figure: Vec::new(),
            texts_tried: 0,
            all_string_bytes: 0,
            members: HashMap::default(),
            failures: HashMap::default(),
            text_options: Options { max_room, weights: options.weights.clone(), ..Options::default() },
            nesting,
            kept_bytes: MIN_KEPT_BYTES.max(3 * options.max_room),
        };
        builder.open(b'[');
        builder
    }

    pub fn finish(mut self) -> Tree {
        self.close();
        self.judge_odd();
        self.find_dull_members();
        self.tree
    }

    #[inline]
    fn push(&mut self, value_type: Type, size: u64) {
        let (depth, (key_length, key_size)) = (self.open.len() as u8, std::mem::take(&mut self.key));
        let index = self.open.last_mut().map_or(0, |parent| {
            parent.children += 1;
            parent.children - 1
        });
        let value_length = (self.tree.source.len() - self.start) as u16 - key_length;
        let node = Node {
            index,
            size,
            start: self.start as u32,
            key_size,
            key_length,
            value_length,
            depth,
            value_type,
            stands_out: false,
            may_be_odd: false,
        };
        self.tree.nodes.push(node);
        self.start = self.tree.source.len();
    }

    #[inline]
    fn is_far_into_list(&self) -> bool {
        self.key.0 == 0 && self.open.last().is_some_and(|list| list.children > MAX_FIGURES)
    }

    #[inline]
    fn keep_last_figure(&mut self) {
        if !self.last_figure.is_empty() {
            let size = self.last_figure.len() as u64;
            self.tree.source.append(&mut self.last_figure);
            self.push(Type::Word, size);
        }
    }

    #[inline]
    fn end_scalar(&mut self) {
        let Some(&node) = self.tree.nodes.last() else { return };
        if self.open.last().is_some_and(|parent| parent.is_in_list)
            || node.index > 2 && node.key_length == 0
            || node.index > 40
        {
            self.watch(node);
        }
        self.thin_if_due();
    }

    /// Notes whether the latest scalar tells of a failure, or may be odd.
    fn watch(&mut self, node: Node) {
        let (key, value) = (self.tree.key(&node), self.tree.value(&node));
        let (id, has_room) = (member_id(&node, key), self.members.len() < MAX_MEMBERS_WATCHED);
        let member = if has_room {
            Some(self.members.entry(id).or_insert_with(|| Member {
                key_tells_of_failure: first_failure(key).is_some(),
                ..Member::default()
            }))
        } else {
            self.members.get_mut(&id)
        };
        let (may_be_odd, may_fail) = member.map_or((false, true), |member| {
            let may_be_odd = member.slot.observe(Token::of(value), 1);
            (
                may_be_odd,
                member.key_tells_of_failure
                    || node.value_type != Type::Word && (may_be_odd || member.slot.has_many_values()),
            )
        });
        let written = self.tree.written(&node);
        let failure =
            (may_fail && self.failures.len() < MAX_FAILURES).then(|| first_failure(written)).flatten();
        let stands_out = failure.is_some_and(|at| {
            let count = self.failures.entry(key_of(&written[at..written.len().min(at + 200)])).or_default();
            *count += u32::from(*count <= MAX_FAILURES_OF_A_KIND);
            *count <= MAX_FAILURES_OF_A_KIND
        });
        self.tree
            .nodes
            .last_mut()
            .into_iter()
            .for_each(|node| (node.stands_out, node.may_be_odd) = (stands_out, may_be_odd));
    }

    /// Marks the few values that are odd, by all that has been seen. Returns their indices.
    fn judge_odd(&mut self) -> Vec<usize> {
        let Tree { nodes, .. } = &self.tree;
        let oddity = |node: &Node| {
            let member = self.members.get(&member_id(node, self.tree.key(node)))?;
            member
                .slot
                .judge(Token::of(self.tree.value(node)), u64::MAX)
                .filter(|&oddity| oddity >= Oddity::Outlier && member.slot.count() >= MIN_COMPARED)
        };
        let mut odd: Vec<_> = (0..nodes.len())
            .filter(|&at| nodes[at].may_be_odd && !nodes[at].stands_out)
            .filter_map(|at| Some((oddity(&nodes[at])?, at)))
            .collect();
        odd.sort_by_key(|&(oddity, at)| (std::cmp::Reverse(oddity), at));
        let odd: Vec<_> = odd.into_iter().take(8).map(|(_, at)| at).collect();
        odd.iter().for_each(|&at| self.tree.nodes[at].stands_out = true);
        odd
    }

    fn find_dull_members(&mut self) {
        let is_so =
            |slot: &Slot| slot.count() >= MIN_COMPARED && (!slot.has_many_values() || slot.is_serial());
        self.tree.dull_members =
            self.members.iter().filter(|(_, member)| is_so(&member.slot)).map(|(&id, _)| id).collect();
    }

    #[inline]
    fn thin_if_due(&mut self) {
        if self.tree.source.len() + self.tree.nodes.len() * NODE_BYTES > 4 * self.kept_bytes {
            self.thin();
        }
    }

    fn thin(&mut self) {
        self.open.iter().for_each(|open| self.tree.nodes[open.node].size = open.children);
        let odd = self.judge_odd();
        self.find_dull_members();
        let mut tiers = tiers(&self.tree).of_nodes;
        odd.into_iter().for_each(|at| self.tree.nodes[at].stands_out = false);
        self.open.iter().for_each(|open| tiers[open.node] = 0);
        let cut = Cut::within(&tiers, |at| self.tree.nodes[at].bytes() + NODE_BYTES, self.kept_bytes);
        let (Tree { nodes, source, .. }, mut open) = (&mut self.tree, self.open.iter_mut().peekable());
        let (mut kept, mut end) = (0, 0);
        for at in 0..nodes.len() {
            let (node, still_open) = (nodes[at], open.next_if(|open| open.node == at));
            if still_open.is_some() || cut.takes(tiers[at], at) {
                source.copy_within(node.start as usize..node.start as usize + node.bytes(), end);
                nodes[kept] = Node { start: end as u32, ..node };
                still_open.into_iter().for_each(|open| open.node = kept);
                (kept, end) = (kept + 1, end + node.bytes());
            }
        }
        nodes.truncate(kept);
        source.truncate(end);
        self.start = end;
    }

    fn may_digest_string(&self) -> bool {
        !self.is_in_key
            && self.texts_tried < MAX_TEXTS_TRIED
            && MAX_TEXTS.get(usize::from(self.nesting)).is_some_and(|&most| self.tree.texts.len() < most)
    }
}

fn member_id(node: &Node, key: &[u8]) -> Key {
    // In a long map, the keys are names and not fields.
    combine(if node.index > 40 { 0 } else { hash_of(key) }, node.depth.into())
}

impl Listener for Builder {
    fn open(&mut self, bracket: u8) {
        if self.too_deep > 0 {
            return self.too_deep += 1;
        }
        self.keep_last_figure();
        if self.open.len() == MAX_DEPTH
            || bracket == b'[' && self.all_string_bytes == 0 && self.is_far_into_list()
        {
            self.too_deep = 1;
            return self.push(Type::Deep(bracket), 0);
        }
        let is_in_list = self.open.last().is_some_and(|parent| {
            parent.is_in_list || self.key.0 == 0 && self.open.len() > 1 || parent.children > 40
        });
        self.push(if bracket == b'{' { Type::Object } else { Type::Array }, 0);
        self.open.push(Open {
            node: self.tree.nodes.len() - 1,
            children: 0,
            is_in_list: is_in_list || self.open.len() == 1 && self.open[0].children > 1,
        });
    }

    fn close(&mut self) {
        if self.too_deep > 0 {
            self.too_deep -= 1;
        } else {
            self.keep_last_figure();
            self.open
                .pop()
                .into_iter()
                .for_each(|closed| self.tree.nodes[closed.node].size = closed.children);
        }
        if self.too_deep == 0 && !self.open.is_empty() {
            self.thin_if_due();
        }
    }

    fn word(&mut self, word: &[u8]) {
        if self.too_deep == 0 && self.is_far_into_list() {
            self.open
                .last_mut()
                .into_iter()
                .for_each(|list| list.children += u64::from(!self.last_figure.is_empty()));
            word.clone_into(&mut self.last_figure);
        } else if self.too_deep == 0 {
            self.tree.source.extend_from_slice(word);
            self.push(Type::Word, word.len() as u64);
            self.end_scalar();
        }
    }

    fn begin_string(&mut self, is_key: bool) {
        if self.too_deep == 0 {
            self.keep_last_figure();
            self.tree.source.push(b'"');
            (self.string_start, self.string_bytes, self.is_in_key) = (self.tree.source.len(), 0, is_key);
        }
    }

    fn string_piece(&mut self, piece: &[u8]) {
        if self.too_deep > 0 {
            return;
        }
        let (held, most) = (
            self.tree.source.len() - self.string_start,
            if self.is_in_key { MAX_KEY_BYTES } else { MAX_STRING_BYTES },
        );
        let (start, mut rest) = piece.split_at(piece.len().min(most - held));
        self.tree.source.extend_from_slice(start);
        let has_just_overflowed = !rest.is_empty() && self.string_bytes <= most as u64;
        self.string_bytes += piece.len() as u64;
        let joined;
        if has_just_overflowed && self.may_digest_string() {
            self.text = Some((
                Unescaper::default(),
                Box::new(Digest::nested(self.text_options.clone(), self.nesting + 1)),
            ));
            self.texts_tried += 1;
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
        self.tree.source.push(b'"');
        if is_key {
            self.tree.source.push(b':');
            return self.key = (
                (self.tree.source.len() - self.start) as u16,
                self.string_bytes.try_into().unwrap_or(u32::MAX),
            );
        }
        self.all_string_bytes += self.string_bytes;
        // Where each record has a long string, only one that tells of a failure or is much of the whole earns its room.
        let is_in_list = self.open.last().is_some_and(|parent| parent.is_in_list);
        let digested = self.text.take().map(|(_, digest)| digest.finish());
        let digested = digested.filter(|text| {
            !is_in_list || text.tells_of_failure() || text.bytes() * 4 > self.all_string_bytes
        });
        let value_type = digested.map_or(Type::String, |text| {
            self.tree.texts.push(text);
            Type::Text(self.tree.texts.len() as u8 - 1)
        });
        self.push(value_type, self.string_bytes);
        self.end_scalar();
    }
}
