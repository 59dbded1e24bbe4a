//! Which parts of a JSON text matter most. A lower *tier* comes first, and no node's is below its parent's.

use super::tree::{Node, Tree, Type};

pub type Tier = u16;

/// What going one level deeper costs.
const STEP: Tier = 16;
/// Up to this, nodes give the breadth of the text: its outer keys, and the names of its records.
pub const BREADTH: Tier = 4 * STEP + STEP / 2;
/// It is never shown.
pub const NEVER: Tier = 1023;

/// An object with more members is a map, whose keys are names. The top one may have more.
const MAX_FIELDS: u64 = 40;
const MAX_TOP_FIELDS: u64 = 400;
/// A shorter array of scalars counts as one value.
const MAX_TUPLE: u64 = 8;
const MAX_NAME_BYTES: u64 = 160;
/// In a longer list, a record is not named by just any string. Whole records say more than hundreds of those.
const MAX_LOOSELY_NAMED: u64 = 300;

pub struct Tiers {
    pub of_nodes: Vec<Tier>,
    /// For each record, the member that names it, or 0.
    pub names: Vec<u32>,
    /// For each node, the index after its last descendant.
    pub ends: Vec<u32>,
}

/// How well a member would name its record. 0 if not at all.
fn naming(tree: &Tree, member: &Node) -> u8 {
    if member.is_container() || member.size > MAX_NAME_BYTES || member.key_length == 0 {
        return 0;
    }
    let (key, is_string) = (tree.key(member), member.value_type == Type::String);
    let ends_in = |ending: &str| {
        key.get(key.len().wrapping_sub(ending.len())..)
            .is_some_and(|end| end.eq_ignore_ascii_case(ending.as_bytes()))
    };
    match key.last() {
        Some(b'e') if is_string && key.len() == 4 && ends_in("name") => 6,
        Some(b'e' | b'h') if is_string && ["name", "title", "path", "file"].into_iter().any(ends_in) => 5,
        Some(b'd' | b'D') if ends_in("id") && key.len() <= 3 => 3,
        Some(b'y' | b'l' | b'd') if is_string && ["key", "url", "label", "id"].into_iter().any(ends_in) => 2,
        _ => u8::from(is_string),
    }
}

/// Whether `node` is one of a list, and not a field of a record.
pub fn is_listed(node: &Node, parent: &Node) -> bool {
    match parent.value_type {
        Type::Object => parent.size > if parent.depth == 1 { MAX_TOP_FIELDS } else { MAX_FIELDS },
        _ => parent.size > MAX_TUPLE || parent.size > 1 && node.is_container(),
    }
}

/// How far an item of a list is from an end. The start counts for twice as much.
pub fn distance(node: &Node, parent: &Node) -> u64 {
    node.index.min(2 * parent.size.saturating_sub(node.index + 1))
}

pub fn tiers(tree: &Tree) -> Tiers {
    let (nodes, count) = (&tree.nodes, tree.nodes.len());
    let (mut names, mut ends, mut parents) =
        (vec![0u32; count], vec![count as u32; count], vec![0u32; count]);
    let (mut stands_out, mut path) = (vec![false; count], Vec::<(usize, u8)>::new());
    for (at, node) in nodes.iter().enumerate() {
        path.drain(usize::from(node.depth)..).for_each(|(ended, _)| ends[ended] = at as u32);
        if let Some((parent, best)) = path.last_mut() {
            parents[at] = *parent as u32;
            if *best < 6 && naming(tree, node) > *best && !tree.is_dull(node) {
                (names[*parent], *best) = (at as u32, naming(tree, node));
            }
        }
        let is_one_of_many = nodes[parents[at] as usize].size > MAX_LOOSELY_NAMED;
        path.push((at, u8::from(is_one_of_many)));
        if node.stands_out || matches!(node.value_type, Type::Text(_)) {
            path.iter().for_each(|&(above, _)| stands_out[above] = true);
        }
    }

    // `inner` is the tier from which a container's children count.
    let (mut of_nodes, mut inner) = (vec![0; count], vec![0 as Tier; count]);
    for (at, node) in nodes.iter().enumerate().skip(1) {
        let above = parents[at] as usize;
        let (parent, base) = (&nodes[above], inner[above]);
        let far = distance(node, parent);
        // In sixteenths of a doubling, so that ties are few.
        let far_tier = ((((far + 1) as f32).to_bits() >> 19) - (127 << 4)) as Tier;
        let is_named = node.is_container() && names[at] != 0 || node.key_length > 0;
        let (tier, for_children) = match () {
            // Only the keys of the first level come before it.
            _ if stands_out[at] => (STEP * Tier::from(node.depth > 1) + Tier::from(node.depth > 2), STEP),
            _ if names[above] as usize == at => (of_nodes[above], 0),
            _ if !is_listed(node, parent) => {
                (base + STEP * Tier::from(above > 0 && (node.key_length > 0 || node.is_container())), 0)
            }
            _ if far == 0 => (base + STEP, if node.index == 0 { 0 } else { STEP / 2 }),
            _ if (is_figure(tree, node) || matches!(node.value_type, Type::Deep(_)))
                && parent.size > 200
                && far > 12
                && parent.depth > 1 =>
            {
                (NEVER, 0)
            }
            _ if far <= 2 => (base + 2 * STEP, 2 * STEP),
            _ if is_named && !is_figure(tree, node) => (base + 2 * STEP + far_tier / 8, 4 * STEP + far_tier),
            _ => (base + 2 * STEP + far_tier / 2, 0),
        };
        of_nodes[at] = tier.max(of_nodes[above]).min(NEVER);
        inner[at] = (of_nodes[at] + if stands_out[at] { 0 } else { for_children }).min(NEVER);
    }
    Tiers { of_nodes, names, ends }
}

/// A number, a time or a version, under no name or under another such.
fn is_figure(tree: &Tree, node: &Node) -> bool {
    let starts_with_digit =
        |text: &[u8]| text.first().is_none_or(|byte| byte.is_ascii_digit() || *byte == b'-');
    !node.is_container() && starts_with_digit(tree.value(node)) && starts_with_digit(tree.key(node))
}

/// Where a budget runs out: at a tier, and at one of the nodes that have it.
#[derive(Clone, Copy, PartialEq)]
pub struct Cut(Tier, usize);

impl Cut {
    pub fn within(tiers: &[Tier], cost: impl Fn(usize) -> usize, mut left: usize) -> Self {
        let mut costs = [0; NEVER as usize + 1];
        tiers.iter().enumerate().for_each(|(at, &tier)| costs[usize::from(tier)] += cost(at));
        let mut is_over = |bytes: usize| left.checked_sub(bytes).map(|rest| left = rest).is_none();
        let Some(tier) = (0..NEVER).find(|&tier| is_over(costs[usize::from(tier)])) else {
            return Self(NEVER, 0);
        };
        Self(tier, (0..tiers.len()).find(|&at| tiers[at] == tier && is_over(cost(at))).unwrap_or(tiers.len()))
    }

    pub fn takes(self, tier: Tier, at: usize) -> bool {
        (tier, at) < (self.0, self.1)
    }
}
