//! Finds how much of a tree fits in a room.

use super::importance::{BREADTH, Cut, NEVER, PROSE_BYTES, Ranks, Tier, rank};
use super::tree::{JsonTree, Type};
use super::writer::{MARKER_BYTES, Writer, Written, string_bytes};

/// With less, a text is shown only by its size.
const MIN_TEXT_ROOM: usize = 100;
/// About what a row takes besides its values, where it has a line to itself.
const ROW_FRAME_BYTES: usize = 16;
const GAP_BYTES: usize = "[... 2 of 4 keys omitted ...]".len();
const MAX_TRIES: usize = 5;

pub struct JsonOutline {
    tree: JsonTree,
    ranks: Ranks,
}

impl JsonOutline {
    pub fn new(tree: JsonTree) -> Self {
        Self { ranks: rank(&tree), tree }
    }

    pub fn has_rows(&self) -> bool {
        !self.ranks.lists.is_empty()
    }

    /// About what it takes to show the outer keys and the rows of the records.
    pub fn breadth_bytes(&self) -> usize {
        self.costs(0, BREADTH + 1).iter().map(|&(.., bytes)| bytes).sum()
    }

    /// The outline, and how many bytes of the JSON are in it. `None` if none fits.
    pub fn write(&self, room: usize) -> Option<(String, u64)> {
        let write = |cut, text_room| Writer::new(&self.tree, &self.ranks, cut, room, text_room).write();
        let costs = self.costs(room, NEVER);
        // The texts get half of the room or all that they need, and whatever the rest leaves.
        let texts = self.tree.nodes.iter().filter(|node| matches!(node.value_type, Type::Text(_)));
        let of_texts: u64 = texts.map(|node| node.size).sum();
        let for_the_rest = room - (room / 2).min(of_texts as usize);
        // What a node will take is only an estimate, so the budget is corrected by what comes out.
        let (mut budget, mut best) = (for_the_rest / 16 * 15, None::<Written>);
        let mut untried = 0..usize::MAX;
        for tries in 0.. {
            let cut = Cut::within(costs.iter().copied(), budget);
            if best.as_ref().is_some_and(|best| best.cut == cut) {
                break;
            }
            let written = write(cut, 0);
            let bytes = written.text.len();
            if bytes <= for_the_rest || bytes <= room && budget == 0 {
                best = best.filter(|best| best.text.len() > bytes).or(Some(written));
                untried.start = budget + 1;
            } else {
                untried.end = budget;
            }
            // A little room is worth another try only while some record still has no row.
            let has_breadth = best.as_ref().map_or(cut, |best| best.cut).takes(BREADTH, 0);
            let spare = for_the_rest / if has_breadth { 8 } else { 48 };
            let is_full = best
                .as_ref()
                .is_some_and(|best| best.text.len() + spare > for_the_rest || tries >= MAX_TRIES);
            if is_full || budget == 0 {
                break;
            }
            budget = (budget as u64 * for_the_rest as u64 / bytes.max(1) as u64
                * if tries < MAX_TRIES { 99 } else { 70 }
                / 100) as usize;
            // The size leaps where a list's rows all turn into objects, and no budget fills the room.
            if best.is_some() && !untried.contains(&budget) {
                if has_breadth || untried.end == usize::MAX {
                    break;
                }
                budget = untried.start.midpoint(untried.end);
            }
        }
        let bare = best?;
        let text_room =
            (room - bare.text.len()).checked_div(bare.texts).filter(|&each| each >= MIN_TEXT_ROOM);
        let full = text_room
            .map(|each| write(bare.cut, each - MIN_TEXT_ROOM / 2))
            .filter(|full| full.text.len() <= room)
            .unwrap_or(bare);
        Some((full.text, full.source_bytes))
    }

    /// About how many bytes each node adds at each tier before `end`.
    fn costs(&self, room: usize, end: Tier) -> Vec<(Tier, usize, usize)> {
        let mut costs = Vec::new();
        for (at, (node, rank)) in self.tree.nodes.iter().zip(&self.ranks.of_nodes).enumerate() {
            if rank.tier >= end {
                continue;
            }
            let mut add = |tier, bytes| costs.extend((tier < end).then_some((tier, at, bytes)));
            let (length, key) = (usize::from(node.value_length), usize::from(node.key_length) + 3);
            let mut value = length;
            if let Some(tiers) = rank.prose_tiers() {
                value = length.min(PROSE_BYTES[0]) + ROW_FRAME_BYTES;
                let steps = tiers.zip(PROSE_BYTES.windows(2)).take_while(|(_, step)| step[0] < length);
                steps.for_each(|(tier, step)| add(tier, length.min(step[1]) - step[0]));
            } else if node.value_type != Type::Word {
                value = length.min(string_bytes(node, room) + MARKER_BYTES);
                value += "\"\"".len();
            }
            let key = if node.has_key() { key } else { 0 }
                + if node.is_container() && self.ranks.has_gap(&self.tree, at) { GAP_BYTES } else { 0 };
            if rank.tier == rank.in_full {
                add(rank.tier, key + value + 1);
            } else {
                add(rank.tier, value + 1);
                add(rank.in_full, key);
            }
        }
        costs
    }
}
