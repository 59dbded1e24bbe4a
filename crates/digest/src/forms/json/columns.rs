//! Chooses the few members by which each record of a list is shown in brief, as a row of values.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::tree::{JsonTree, Node, Type};
use super::values::{APPEARANCES, Appearance, appearance_of, is_hash};
use crate::text::key::{Key, combine, hash_of};

const MIN_RECORDS: usize = 3;
/// The columns are told from so many records, spread over the list.
const SAMPLED_RECORDS: usize = 32;
const MAX_PATHS: usize = 256;
const MAX_KEYS_ON_PATH: usize = 5;
/// A longer array or a larger object inside a record is a list in its own right, and gives the record no columns.
pub const MAX_INNER_ITEMS: u64 = 16;
const MAX_INNER_FIELDS: u64 = 100;
const MAX_PROSE_COLUMNS: usize = 2;
const MAX_SHORT_COLUMNS: usize = 6;
/// The longest that these may be, on average.
const MAX_NAME_BYTES: usize = 160;
const MAX_ID_BYTES: usize = 24;
const MAX_SHORT_BYTES: usize = 60;
/// In a longer list, an id alone does not earn each record a row. Whole records say more than hundreds of ids.
const MAX_KNOWN_BY_ID: u64 = 300;

pub struct Column {
    /// The nodes whose keys lead from one record to its value. Arrays on the way are passed through.
    pub path: Vec<usize>,
    /// Columns of rank 0 tell the records apart, and every row has them. The others are added in order.
    pub rank: u16,
    pub is_prose: bool,
}

/// What the sampled records have at one path.
struct Sightings {
    path: Vec<usize>,
    /// For each record, a hash of its values, or 0 if it has none or `null`.
    hashes: [u32; SAMPLED_RECORDS],
    appearances: [usize; APPEARANCES.len()],
    bytes: usize,
    is_in_array: bool,
}

/// The same, summed up.
struct Field {
    path: Vec<usize>,
    hashes: [u32; SAMPLED_RECORDS],
    appearance: Appearance,
    /// How many records have it, and how many different values those have.
    present: usize,
    distinct: usize,
    mean_bytes: usize,
    is_in_array: bool,
}

struct Survey<'a> {
    tree: &'a JsonTree,
    sightings: Vec<Sightings>,
    by_path: HashMap<Key, usize>,
    path: Vec<usize>,
}

/// Whether columns are looked for inside this part of a record.
pub fn is_entered(node: &Node) -> bool {
    node.size <= if node.value_type == Type::Array { MAX_INNER_ITEMS } else { MAX_INNER_FIELDS }
}

/// In the order of their ranks. `None` if the items of `list` are better shown whole. The records of a map may
/// have no columns, and are then known by their keys alone.
pub fn choose(tree: &JsonTree, list: usize) -> Option<Vec<Column>> {
    let is_map = tree.nodes[list].value_type == Type::Object;
    let is_record = |&at: &usize| {
        tree.nodes[at].value_type == Type::Object || is_map && tree.nodes[at].value_type == Type::Array
    };
    let records: Vec<_> =
        tree.children(list).filter(is_record).filter(|&at| !tree.nodes[at].is_unfinished).collect();
    (records.len() >= MIN_RECORDS).then_some(())?;
    let sampled = records.len().min(SAMPLED_RECORDS);
    let mut survey = Survey { tree, sightings: Vec::new(), by_path: HashMap::default(), path: Vec::new() };
    for nth in 0..sampled {
        let record = records[nth * records.len() / sampled];
        if tree.nodes[record].value_type == Type::Object {
            survey.visit(record, nth, 0, false);
        }
    }
    let mut fields: Vec<_> = survey.sightings.into_iter().map(Field::from).collect();
    // A member that few records have, or that is the same in all, says nothing of each.
    fields.retain(|field| field.present * 5 >= sampled && (field.distinct > 1 || field.present < sampled));
    let mut choice = ColumnChoice { tree, sampled, fields, columns: Vec::new() };
    choice.take_all(is_map, tree.nodes[list].size)?;
    choice.columns.sort_by_key(|column| column.rank);
    Some(choice.columns)
}

impl Survey<'_> {
    fn visit(&mut self, parent: usize, record: usize, parent_id: Key, is_in_array: bool) {
        let (tree, keys) = (self.tree, self.path.len());
        for at in tree.children(parent) {
            let (node, mut id) = (&tree.nodes[at], parent_id);
            if node.has_key() {
                self.path.push(at);
                id = combine(id, node.key_hash.into());
            }
            if !node.is_container() {
                self.count(node, record, id, is_in_array);
            } else if is_entered(node) && self.path.len() < MAX_KEYS_ON_PATH {
                self.visit(at, record, id, is_in_array || node.value_type == Type::Array);
            }
            self.path.truncate(keys);
        }
    }

    fn count(&mut self, node: &Node, record: usize, id: Key, is_in_array: bool) {
        let (value, is_word) = (self.tree.value(node), node.value_type == Type::Word);
        let is_past_limit = self.sightings.len() == MAX_PATHS && !self.by_path.contains_key(&id);
        if value.is_empty() || is_word && value == b"null" || is_past_limit {
            return;
        }
        let position = *self.by_path.entry(id).or_insert_with(|| {
            let (hashes, appearances, bytes) = Default::default();
            self.sightings.push(Sightings {
                path: self.path.clone(),
                hashes,
                appearances,
                bytes,
                is_in_array,
            });
            self.sightings.len() - 1
        });
        let seen = &mut self.sightings[position];
        let hash = hash_of(&value[..value.len().min(MAX_NAME_BYTES)]);
        seen.hashes[record] = combine(seen.hashes[record].into(), hash) as u32 | 1;
        seen.appearances[if is_word { Appearance::Short } else { appearance_of(value) } as usize] += 1;
        seen.bytes += value.len();
    }
}

impl From<Sightings> for Field {
    fn from(Sightings { path, hashes, appearances, bytes, is_in_array }: Sightings) -> Self {
        let mut values: Vec<_> = hashes.into_iter().filter(|&hash| hash != 0).collect();
        let present = values.len();
        values.sort_unstable();
        values.dedup();
        // What people write is often one word, or opens with code.
        let votes = |&appearance: &Appearance| {
            appearances[appearance as usize] * if appearance == Appearance::Prose { 3 } else { 1 }
        };
        let appearance = APPEARANCES.into_iter().max_by_key(votes).unwrap_or(Appearance::Short);
        Self {
            path,
            hashes,
            appearance,
            present,
            distinct: values.len(),
            mean_bytes: bytes / present,
            is_in_array,
        }
    }
}

struct ColumnChoice<'a> {
    tree: &'a JsonTree,
    sampled: usize,
    /// Those that are still to be had.
    fields: Vec<Field>,
    columns: Vec<Column>,
}

impl ColumnChoice<'_> {
    fn take_all(&mut self, is_map: bool, records: u64) -> Option<()> {
        let (tree, sampled) = (self.tree, self.sampled);
        let leaf = |field: &Field| &tree.nodes[field.path[field.path.len() - 1]];
        let key_ends_in = |field: &Field, endings: &[&str]| {
            let key = tree.key(leaf(field)).to_ascii_lowercase();
            endings.iter().position(|ending| key.ends_with(ending.as_bytes()))
        };
        let naming = |field: &Field| key_ends_in(field, &["name", "title", "path", "file"]);
        let is_varied = |field: &Field| field.distinct * 2 > field.present && field.distinct > 1;
        let is_in_most = |field: &Field| !field.is_in_array && field.present * 2 > sampled;
        let is_unique = |field: &Field| field.path.len() == 1 && field.distinct == sampled;

        let is_named = is_map
            || self.take(0, false, |field| {
                let fits = is_in_most(field) && is_varied(field) && field.mean_bytes <= MAX_NAME_BYTES;
                (fits && field.appearance != Appearance::Opaque && field.path.len() <= 2).then_some(())?;
                Some((field.path.len(), naming(field)?, leaf(field).key_length))
            });
        let mut has_prose = false;
        for nth in 0..MAX_PROSE_COLUMNS as u16 {
            has_prose |= self.take(nth + u16::from(is_named), true, |field| {
                (field.appearance == Appearance::Prose && is_varied(field) && !leaf(field).is_container())
                    .then_some((field.path.len(), field.mean_bytes))
            });
        }
        (is_named || has_prose || records <= MAX_KNOWN_BY_ID).then_some(())?;
        let has_id = self.take(0, false, |field| {
            let is_short = is_unique(field) && field.mean_bytes <= MAX_ID_BYTES;
            (is_short && !(is_named && tree.serial_members.contains(&leaf(field).member()))).then_some(())?;
            Some((key_ends_in(field, &["number", "id", "key"])?, leaf(field).key_length))
        });
        if !is_named && !has_id {
            // Whatever comes first, such as a commit's hash. Beside prose, a URL is not worth its room.
            let is_known = self.take(0, false, |field| {
                let (node, is_short) = (leaf(field), field.mean_bytes <= MAX_NAME_BYTES);
                let is_worth_it = !has_prose || node.index == 0 && is_hash(tree.value(node));
                (is_unique(field) && is_short && node.value_type == Type::String && is_worth_it).then_some(())
            });
            (is_known || has_prose).then_some(())?;
        }
        self.take(0, false, |field| {
            (field.appearance == Appearance::Version && is_in_most(field))
                .then_some((field.path.len(), Reverse(field.distinct)))
        });

        // Of an inner object, such as the author of each comment, one member is enough. So is one time.
        for rank in 1..=MAX_SHORT_COLUMNS as u16 {
            let is_taken = self.take(rank, false, |field| {
                let order = match (field.appearance, leaf(field).value_type) {
                    (Appearance::Opaque | Appearance::Code, _) => return None,
                    _ if field.mean_bytes > MAX_SHORT_BYTES => return None,
                    (Appearance::Time, _) => 4,
                    (_, Type::Word) => 3 + usize::from(field.mean_bytes > 6) * 2,
                    _ => usize::from(naming(field).is_none()),
                };
                Some((
                    order + field.path.len() / 3 + usize::from(field.is_in_array) * 2,
                    Reverse(field.present),
                    field.path.len(),
                ))
            });
            let Some(Column { path, .. }) = self.columns.last().filter(|_| is_taken) else { break };
            let was_time = appearance_of(tree.value(&tree.nodes[path[path.len() - 1]])) == Appearance::Time;
            let outer_keys = |path: &[usize]| tree.path_hash(&path[..path.len() - 1]);
            let object = Some(outer_keys(path)).filter(|_| path.len() > 1);
            self.fields.retain(|field| {
                Some(outer_keys(&field.path)) != object && !(was_time && field.appearance == Appearance::Time)
            });
        }
        Some(())
    }

    /// Makes a column of the first field with the lowest `order`, and drops those that only repeat it.
    fn take<T: Ord>(&mut self, rank: u16, is_prose: bool, order: impl Fn(&Field) -> Option<T>) -> bool {
        let ordered = self.fields.iter().enumerate().filter_map(|(at, field)| Some((order(field)?, at)));
        let Some((_, best)) = ordered.min() else { return false };
        let Field { path, hashes, .. } = self.fields.remove(best);
        self.fields.retain(|field| field.hashes != hashes);
        self.columns.push(Column { path, rank, is_prose });
        true
    }
}
