//! Which parts of a JSON text matter most. A lower *tier* comes first, and no node's is below its parent's.

use foldhash::HashMap;

use super::columns::{self, Column, MAX_INNER_ITEMS, is_entered};
use super::tree::{JsonTree, MAX_FIELDS, Node, Standing, Type};
use super::values::{is_hash, is_opaque};

pub type Tier = u16;

/// What going one level deeper costs.
const STEP: Tier = 16;
/// Up to this, nodes give the breadth of the text: its outer keys, and the rows of its records.
pub const BREADTH: Tier = 4 * STEP;
/// It is never shown.
pub const NEVER: Tier = 1023;
/// What being a URL or a hash costs, inside a record.
const OPAQUE: Tier = 12 * STEP;
/// Nobody reads a longer hash.
const MAX_HASH_BYTES: u64 = 72;

/// The top object may have so many members and still not be a map.
const MAX_TOP_FIELDS: u64 = 400;
/// A shorter array counts as one value, unless it holds records.
const MAX_TUPLE: u64 = 8;
/// Each record of a shorter list may well get a row, so the rows come before the records that stand out.
const MAX_ALL_ROWS: u64 = 400;

/// Prose in a row is cut after the first of these lengths, and after a later one as there is more room.
pub const PROSE_BYTES: [usize; 11] = [48, 72, 100, 140, 200, 280, 400, 560, 800, 1200, 2000];
const TIERS_PER_RANK: Tier = 3;

#[derive(Clone, Copy, Default)]
pub struct Rank {
    /// From this tier it is shown at all, if only in a row.
    pub tier: Tier,
    /// From this one it is shown as JSON, with its key.
    pub in_full: Tier,
    /// For prose in a row, the [`List::tier`] of its list. Otherwise 0.
    prose_tier: Tier,
    has_row: bool,
}

/// A list whose records are shown as rows, until there is room for them in full.
pub struct List {
    pub columns: Vec<Column>,
    /// By this tier, every record has a row.
    tier: Tier,
}

pub struct Ranks {
    pub of_nodes: Vec<Rank>,
    pub lists: HashMap<usize, List>,
}

impl Rank {
    /// The tier at which prose gets each length after the first.
    pub fn prose_tiers(self) -> Option<impl Iterator<Item = Tier> + Clone> {
        let steps = 1..PROSE_BYTES.len() as Tier;
        (self.prose_tier > 0)
            .then(|| steps.map(move |step| (self.prose_tier + (step + 1) * TIERS_PER_RANK).min(NEVER)))
    }
}

impl List {
    /// The tier at which a row has that column.
    pub fn tier_of(&self, column: &Column, row: Tier) -> Tier {
        if column.rank == 0 { row } else { (self.tier + column.rank * TIERS_PER_RANK).clamp(row, NEVER) }
    }
}

/// What a container passes down to its children.
#[derive(Clone, Copy, Default)]
struct Context {
    /// The tier from which they count.
    base: Tier,
    /// What stands out comes no sooner.
    floor: Tier,
    is_in_record: bool,
    /// That record has a row, which holds the values of its short lists too.
    is_in_row: bool,
    /// It holds the end of the text.
    is_last: bool,
}

/// Whether the children of `parent` are a list, and not the fields of a record.
pub fn is_list(tree: &JsonTree, parent: usize) -> bool {
    let Node { size, depth, value_type, .. } = tree.nodes[parent];
    match value_type {
        Type::Object => {
            size > MAX_FIELDS && (depth != 1 || size > MAX_TOP_FIELDS || holds_records(tree, parent))
        }
        _ => {
            size > MAX_TUPLE
                || size > 1 && tree.children(parent).any(|at| tree.nodes[at].value_type == Type::Object)
        }
    }
}

/// Most of its first members are objects that start with the same key as the one before them.
fn holds_records(tree: &JsonTree, parent: usize) -> bool {
    let first_key = |at: usize| tree.children(at).next().map(|first| tree.nodes[first].key_hash);
    let keys = tree.children(parent).take(9).map(|at| first_key(at).filter(|&key| key != 0));
    keys.clone().zip(keys.skip(1)).filter(|(key, next)| key.is_some() && key == next).count() > 4
}

pub fn rank(tree: &JsonTree) -> Ranks {
    let mut ranks = Ranks { of_nodes: vec![Rank::default(); tree.nodes.len()], lists: HashMap::default() };
    ranks.rank_children(tree, 0, Context { is_last: true, ..Context::default() });
    ranks
}

impl Ranks {
    /// Whether the node is likely to hold a marker once it is shown as JSON.
    pub fn has_gap(&self, tree: &JsonTree, at: usize) -> bool {
        let Rank { in_full, has_row, .. } = self.of_nodes[at];
        !has_row && tree.children(at).any(|child| self.of_nodes[child].in_full >= in_full + STEP)
    }

    fn rank_children(&mut self, tree: &JsonTree, above: usize, context: Context) {
        let (parent, base, least) = (&tree.nodes[above], context.base, self.of_nodes[above].in_full);
        let is_list = is_list(tree, above);
        let may_have_rows = is_list && base < NEVER / 2 && (!context.is_in_row || !is_entered(parent));
        let columns = may_have_rows.then(|| columns::choose(tree, above)).flatten();
        let list = columns.map(|columns| List { columns, tier: base + 3 * STEP });
        for at in tree.children(above) {
            let node = &tree.nodes[at];
            let is_last = context.is_last && node.index + 1 == parent.size;
            if !node.is_container() && node.standing == Standing::Usual && !is_last {
                let (cost, _) =
                    if is_list { of_item(tree, node, parent) } else { of_field(tree, node, parent, context) };
                let tier = (base + cost).clamp(least, NEVER);
                self.of_nodes[at] = Rank { tier, in_full: tier, ..Rank::default() };
                continue;
            }
            let row = list.as_ref().filter(|_| node.is_container());
            let mut inner = Context {
                is_in_record: context.is_in_record || is_list,
                is_in_row: context.is_in_row || row.is_some(),
                is_last,
                ..context
            };
            let (cost, for_children) = match row {
                Some(_) => of_row(node, parent),
                None if is_list => of_item(tree, node, parent),
                None => of_field(tree, node, parent, context),
            };
            let mut tier = (base + cost).clamp(least, NEVER);
            inner.base = tier + for_children;
            match row.filter(|_| parent.size <= MAX_ALL_ROWS) {
                _ if node.standing == Standing::Usual => {}
                Some(list) => {
                    inner.base = inner.base.min(list.tier + STEP);
                    if node.standing == Standing::Odd {
                        inner.floor = list.tier;
                    } else {
                        tier = tier.min((STEP + 1).max(least));
                    }
                }
                None => {
                    // Only the keys of the first level come before it.
                    let soonest = STEP * Tier::from(node.depth > 1) + Tier::from(node.depth > 2);
                    tier = tier.min(soonest.max(context.floor).max(least));
                    inner.base = if context.floor > 0 { inner.base } else { tier };
                }
            }
            // So that the end of the text is always seen.
            if inner.is_last {
                tier = least;
            }
            self.of_nodes[at] = Rank { tier, in_full: tier, prose_tier: 0, has_row: row.is_some() };
            if node.is_container() {
                self.rank_children(tree, at, Context { base: inner.base.min(NEVER), ..inner });
            }
            if let Some(list) = row.filter(|_| node.value_type == Type::Object) {
                for column in &list.columns {
                    let prose_tier = if column.is_prose { list.tier } else { 0 };
                    self.promote(tree, at, &column.path, list.tier_of(column, tier), prose_tier);
                }
            }
        }
        self.lists.extend(list.map(|list| (above, list)));
    }

    /// Brings what lies on a column's `path` below `at` forward to that `tier`.
    fn promote(&mut self, tree: &JsonTree, at: usize, path: &[usize], tier: Tier, prose_tier: Tier) {
        let (node, rank) = (&tree.nodes[at], &mut self.of_nodes[at]);
        rank.tier = rank.tier.min(tier);
        match (node.value_type, path) {
            (Type::Array, _) if node.size <= MAX_INNER_ITEMS => {
                tree.children(at).for_each(|item| self.promote(tree, item, path, tier, prose_tier))
            }
            (Type::Object, [key, rest @ ..]) => {
                if let Some(member) = tree.member_like(at, *key) {
                    self.promote(tree, member, rest, tier, prose_tier);
                }
            }
            (Type::String, []) => rank.prose_tier = prose_tier,
            _ => {}
        }
    }
}

/// What a member of a record costs, and what more its own members do.
#[inline]
fn of_field(tree: &JsonTree, node: &Node, parent: &Node, context: Context) -> (Tier, Tier) {
    let is_a_level = parent.depth > 0 && (node.has_key() || node.is_container());
    // A wrapper, as in `{"data":{"user":...}}`, adds no depth.
    let is_wrapped = parent.size == 1 && parent.depth > 1 && node.is_container() && !context.is_in_record;
    let cost = match tree.value(node) {
        value if !context.is_in_record || !is_opaque(value) => STEP * Tier::from(is_a_level && !is_wrapped),
        value if node.size > MAX_HASH_BYTES && is_hash(value) => NEVER,
        _ => OPAQUE,
    };
    (cost, if context.is_in_row && node.has_key() && node.value_type == Type::Object { 3 * STEP } else { 0 })
}

/// The same for a record that has a row. The first is shown in full, as an example.
fn of_row(node: &Node, parent: &Node) -> (Tier, Tier) {
    let far = doublings(distance(node, parent));
    if node.index == 0 { (STEP, 0) } else { (2 * STEP + 1 + (far / STEP).min(STEP - 2), 4 * STEP + far) }
}

/// The same for any other item of a list.
#[inline]
fn of_item(tree: &JsonTree, node: &Node, parent: &Node) -> (Tier, Tier) {
    let is_figure = || is_figure(tree, node);
    match distance(node, parent) {
        0 => (STEP, if node.index == 0 { 0 } else { STEP / 2 }),
        1 | 2 => (2 * STEP, STEP / 2),
        13.. if parent.size > 200 && parent.depth > 1 && is_figure() => (NEVER, 0),
        far if node.has_key() && !is_figure() => (2 * STEP + doublings(far) / 8, 4 * STEP + doublings(far)),
        far => (2 * STEP + doublings(far) / 2, 0),
    }
}

/// How far an item of a list is from an end. The start counts for twice as much.
pub fn distance(node: &Node, parent: &Node) -> u64 {
    node.index.min(2 * parent.size.saturating_sub(node.index + 1))
}

/// About the logarithm to base 2, in sixteenths, so that ties are few.
fn doublings(distance: u64) -> Tier {
    ((((distance + 1) as f32).to_bits() >> 19) - (127 << 4)) as Tier
}

/// A number, a time or a version, under no name or under another such. A container that was not read counts too.
fn is_figure(tree: &JsonTree, node: &Node) -> bool {
    let starts_with_digit =
        |text: &[u8]| text.first().is_none_or(|byte| byte.is_ascii_digit() || *byte == b'-');
    !matches!(node.value_type, Type::Array | Type::Object)
        && starts_with_digit(tree.value(node))
        && starts_with_digit(tree.key(node))
}

/// Where a budget runs out: at a tier, and at one of the nodes that have it.
#[derive(Clone, Copy, PartialEq)]
pub struct Cut(Tier, usize);

impl Cut {
    /// Each of the `costs` is a tier, a node and its bytes, in the order of the nodes.
    pub fn within(mut costs: impl Iterator<Item = (Tier, usize, usize)> + Clone, mut left: usize) -> Self {
        let mut of_tiers = [0; NEVER as usize + 1];
        costs.clone().for_each(|(tier, _, bytes)| of_tiers[usize::from(tier)] += bytes);
        let mut is_over = |bytes: usize| left.checked_sub(bytes).map(|rest| left = rest).is_none();
        let Some(last) = (0..NEVER).find(|&tier| is_over(of_tiers[usize::from(tier)])) else {
            return Self(NEVER, 0);
        };
        Self(last, costs.find(|&(tier, _, bytes)| tier == last && is_over(bytes)).map_or(0, |(_, at, _)| at))
    }

    pub fn takes(self, tier: Tier, at: usize) -> bool {
        (tier, at) < (self.0, self.1)
    }
}
