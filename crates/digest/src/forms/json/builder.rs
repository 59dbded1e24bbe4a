//! Builds the tree of a JSON text. When its nodes grow too many, the least important go.

use super::importance::{Cut, rank};
use super::standouts::Standouts;
use super::tokens::Listener;
use super::tree::{JsonTree, MAX_FIELDS, MAX_KEY_BYTES, MAX_STRING_BYTES, Node, Standing, Type};
use super::unescape::Unescaper;
use crate::text::key::hash_of;
use crate::{Digest, Digested, Options};

/// What lies deeper is only counted.
const MAX_DEPTH: usize = 24;

/// In a list, only a longer string is digested as a text of its own. Elsewhere, any that is not kept whole is.
const MIN_LISTED_TEXT_BYTES: usize = 16 << 10;
/// How many strings may be, by how many strings the JSON itself is inside.
const MAX_TEXTS: [usize; 2] = [6, 1];
const MAX_TEXTS_TRIED: usize = 8;
const MAX_TEXT_ROOM: usize = 32_000;

/// What a node is charged besides its text.
const NODE_BYTES: usize = size_of::<Node>();
const MIN_KEPT_BYTES: usize = 256 << 10;
/// Past so many items of a list, numbers are only counted, but for the last. So are arrays, in a text with no strings.
const MAX_FIGURES: u64 = 20_000;
/// A list inside a later record than this keeps only its first records, its last, and any that stand out.
const MAX_EARLY_RECORDS: u64 = 8;
const MAX_INNER_RECORDS: u64 = 32;

struct Open {
    node: usize,
    children: u64,
    /// It, or a container around it, is an item of a list.
    is_in_list: bool,
    /// The same, of an item past [`MAX_EARLY_RECORDS`].
    is_in_late_record: bool,
    /// The node of its latest child, if that is a record that may be dropped for the next.
    spare: Option<usize>,
}

#[derive(Default)]
pub struct Builder {
    tree: JsonTree,
    standouts: Standouts,
    open: Vec<Open>,
    /// How many containers are open that are not being read.
    too_deep: usize,
    /// Where the next node's text starts.
    start: usize,
    /// The next node's `key_hash`, `key_size` and `key_length`.
    key: (u32, u32, u8),
    /// Of the string that is being read.
    string_bytes: u64,
    text: Option<(Unescaper, Box<Digest>)>,
    last_figure: Vec<u8>,
    texts_tried: usize,
    all_string_bytes: u64,
    text_options: Options,
    nesting: u8,
    kept_bytes: usize,
}

impl Builder {
    pub fn new(options: &Options, nesting: u8) -> Self {
        let max_room = options.max_room.min(MAX_TEXT_ROOM);
        let mut builder = Self {
            text_options: Options { max_room, weights: options.weights.clone(), ..Options::default() },
            nesting,
            kept_bytes: MIN_KEPT_BYTES.max(3 * options.max_room),
            ..Self::default()
        };
        builder.open(b'[');
        builder
    }

    pub fn finish(mut self) -> JsonTree {
        self.keep_last_figure();
        self.open[1..].iter().for_each(|open| self.tree.nodes[open.node].is_unfinished = true);
        // Only now is it known how much of the whole each text is, and whether the first record was one of many.
        let mut path = [false; MAX_DEPTH + 2];
        self.set_open_sizes();
        for at in 0..if self.tree.texts.is_empty() { 0 } else { self.tree.nodes.len() } {
            let Node { depth, size, value_type, .. } = self.tree.nodes[at];
            let is_in_list = path[usize::from(depth)];
            path[usize::from(depth) + 1] = is_in_list || value_type == Type::Array && size > 1;
            if let Type::Text(index) = value_type
                && is_in_list
                && !self.earns_room_in_list(&self.tree.texts[usize::from(index)])
            {
                (self.tree.nodes[at].value_type, self.tree.nodes[at].standing) =
                    (Type::String, Standing::Usual);
            }
        }
        self.settle();
        self.tree
    }

    fn set_open_sizes(&mut self) {
        self.open.iter().for_each(|open| self.tree.nodes[open.node].size = open.children);
    }

    fn settle(&mut self) {
        self.standouts.judge(&mut self.tree);
        self.tree.link();
    }

    /// Where each record has a long string, only one that is a failed log, or much of the whole, is shown as a text.
    fn earns_room_in_list(&self, text: &Digested) -> bool {
        text.tells_of_failure() && text.bytes() > MIN_LISTED_TEXT_BYTES as u64
            || text.bytes() * 4 > self.all_string_bytes
    }

    fn is_in_list(&self) -> bool {
        self.open.last().is_some_and(|parent| parent.is_in_list)
    }

    #[inline(always)]
    fn push(&mut self, value_type: Type, size: u64) {
        let (key_hash, key_size, key_length) = std::mem::take(&mut self.key);
        let (index, is_in_list) = self.open.last_mut().map_or((0, false), |parent| {
            (parent.children, parent.spare) = (parent.children + 1, None);
            (parent.children - 1, parent.is_in_list)
        });
        let mut node = Node {
            index,
            size,
            start: self.start as u32,
            end: 0,
            key_hash,
            key_size,
            key_length,
            value_length: (self.tree.source.len() - self.start) as u16 - u16::from(key_length),
            depth: self.open.len() as u8,
            value_type,
            standing: Standing::Usual,
            may_stand_out: Standing::Usual,
            is_unfinished: false,
        };
        let is_one_of_many = is_in_list || index > if node.has_key() { MAX_FIELDS } else { 2 };
        node.may_stand_out = match value_type {
            Type::Text(_) => Standing::Failure,
            Type::Word | Type::String if is_one_of_many => {
                self.standouts.observe(&node, self.tree.key(&node), self.tree.value(&node))
            }
            _ => Standing::Usual,
        };
        node.standing = node.may_stand_out;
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
            self.push_last_figure();
        }
    }

    #[cold]
    fn push_last_figure(&mut self) {
        let size = self.last_figure.len() as u64;
        self.tree.source.append(&mut self.last_figure);
        self.push(Type::Word, size);
    }

    fn drop_spare_record(&mut self) {
        let spare = self.open.last().and_then(|list| list.spare);
        let is_notable = |node| self.standouts.is_notable(&self.tree, node);
        if let Some(spare) = spare.filter(|&spare| !self.tree.nodes[spare..].iter().any(is_notable)) {
            self.start = self.tree.nodes[spare].start as usize;
            self.tree.nodes.truncate(spare);
            self.tree.source.truncate(self.start);
        }
    }

    #[inline]
    fn thin_if_due(&mut self) {
        if self.tree.source.len() + self.tree.nodes.len() * NODE_BYTES > 4 * self.kept_bytes {
            self.thin();
        }
    }

    #[cold]
    fn thin(&mut self) {
        self.set_open_sizes();
        self.settle();
        let mut ranks = rank(&self.tree).of_nodes;
        self.open.iter().for_each(|open| ranks[open.node].tier = 0);
        let costs = ranks.iter().zip(&self.tree.nodes).enumerate();
        let costs = costs.map(|(at, (rank, node))| (rank.tier, at, node.bytes() + NODE_BYTES));
        let cut = Cut::within(costs, self.kept_bytes);
        let (JsonTree { nodes, source, .. }, mut open) = (&mut self.tree, self.open.iter_mut().peekable());
        let (mut kept, mut end) = (0, 0);
        for at in 0..nodes.len() {
            let (node, still_open) = (nodes[at], open.next_if(|open| open.node == at));
            if still_open.is_some() || cut.takes(ranks[at].tier, at) {
                source.copy_within(node.start as usize..node.start as usize + node.bytes(), end);
                nodes[kept] = Node { start: end as u32, ..node };
                still_open.into_iter().for_each(|open| (open.node, open.spare) = (kept, None));
                (kept, end) = (kept + 1, end + node.bytes());
            }
        }
        nodes.truncate(kept);
        source.truncate(end);
        self.start = end;
    }

    /// Takes a piece of a string that is too long to keep whole.
    #[cold]
    fn overflow(&mut self, piece: &[u8], is_key: bool) {
        let string_start = self.start + usize::from(self.key.2);
        let most = match () {
            _ if is_key => MAX_KEY_BYTES,
            _ if self.is_in_list() => MIN_LISTED_TEXT_BYTES,
            _ => MAX_STRING_BYTES,
        };
        let (held, mut rest) = piece.split_at(piece.len().min(string_start + most - self.tree.source.len()));
        self.tree.source.extend_from_slice(held);
        let has_just_overflowed = !rest.is_empty() && self.string_bytes <= most as u64;
        let has_room =
            MAX_TEXTS.get(usize::from(self.nesting)).is_some_and(|&most| self.tree.texts.len() < most);
        let joined;
        if has_just_overflowed && !is_key && has_room && self.texts_tried < MAX_TEXTS_TRIED {
            let digest = Digest::nested(self.text_options.clone(), self.nesting + 1);
            self.text = Some((Unescaper::default(), Box::new(digest)));
            self.texts_tried += 1;
            joined = [&self.tree.source[string_start..], rest].concat();
            rest = &joined;
        }
        if let Some((unescaper, digest)) = &mut self.text {
            let mut block = Vec::with_capacity(rest.len());
            unescaper.write(rest, &mut block);
            digest.write(&block);
        }
    }

    #[cold]
    fn end_long_string(&mut self) -> Type {
        self.tree.source.truncate(self.start + usize::from(self.key.2) + MAX_STRING_BYTES);
        let digested = self.text.take().map(|(_, digest)| digest.finish());
        digested.filter(|text| !self.is_in_list() || self.earns_room_in_list(text)).map_or(
            Type::String,
            |text| {
                self.tree.texts.push(text);
                Type::Text(self.tree.texts.len() as u8 - 1)
            },
        )
    }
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
        let is_item = self.key.0 == 0;
        if is_item {
            self.drop_spare_record();
        }
        self.push(if bracket == b'{' { Type::Object } else { Type::Array }, 0);
        let (node, is_at_top) = (self.tree.nodes.len() - 1, self.open.len() == 1);
        let mut open = Open { node, children: 0, is_in_list: false, is_in_late_record: false, spare: None };
        if let Some(parent) = self.open.last_mut() {
            let is_listed =
                if is_item { !is_at_top || parent.children > 1 } else { parent.children > MAX_FIELDS };
            open.is_in_list = parent.is_in_list || is_listed;
            open.is_in_late_record =
                parent.is_in_late_record || is_listed && parent.children > MAX_EARLY_RECORDS;
            parent.spare = (parent.is_in_late_record && parent.children > MAX_INNER_RECORDS).then_some(node);
        }
        self.open.push(open);
    }

    fn close(&mut self) {
        if self.too_deep > 0 {
            self.too_deep -= 1;
        } else {
            self.keep_last_figure();
            if let Some(closed) = self.open.pop() {
                self.tree.nodes[closed.node].size = closed.children;
            }
        }
        if self.too_deep == 0 {
            self.thin_if_due();
        }
    }

    #[inline]
    fn word(&mut self, word: &[u8]) {
        if self.too_deep > 0 {
            return;
        } else if !self.is_far_into_list() {
            self.tree.source.extend_from_slice(word);
            self.push(Type::Word, word.len() as u64);
            return self.thin_if_due();
        }
        if let Some(list) = self.open.last_mut() {
            list.children += u64::from(!self.last_figure.is_empty());
        }
        word.clone_into(&mut self.last_figure);
    }

    #[inline(always)]
    fn string_piece(&mut self, piece: &[u8], is_key: bool) {
        if self.too_deep > 0 {
            return;
        }
        self.keep_last_figure();
        let bytes = self.string_bytes + piece.len() as u64;
        if bytes <= if is_key { MAX_KEY_BYTES } else { MAX_STRING_BYTES } as u64 {
            self.tree.source.extend_from_slice(piece);
        } else {
            self.overflow(piece, is_key);
        }
        self.string_bytes = bytes;
    }

    #[inline]
    fn end_key(&mut self) {
        if self.too_deep == 0 {
            let (key, size) = (&self.tree.source[self.start..], std::mem::take(&mut self.string_bytes));
            self.key = (hash_of(key) as u32 | 1, size.try_into().unwrap_or(u32::MAX), key.len() as u8);
        }
    }

    #[inline]
    fn end_string(&mut self) {
        if self.too_deep == 0 {
            let size = std::mem::take(&mut self.string_bytes);
            self.all_string_bytes += size;
            let value_type =
                if size > MAX_STRING_BYTES as u64 { self.end_long_string() } else { Type::String };
            self.push(value_type, size);
            self.thin_if_due();
        }
    }
}
