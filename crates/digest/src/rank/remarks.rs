//! What a gap's marker says of the lines that it stands for.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use foldhash::HashMap;

use super::Ranking;
use super::store::{Entry, Look, Watched};
use crate::page::Page;
use crate::text::key::Key;
use crate::text::look::is_indented;
use crate::text::words::Severity;

/// Lines of a kind are counted from so many up.
const MIN_COUNTED: u64 = 5;

pub fn binary_remark(utf16: Option<&str>) -> String {
    match utf16 {
        Some(order) => format!(
            ", probably UTF-16 text that was read as UTF-8; convert the output with iconv -f {order} -t UTF-8"
        ),
        None => ", binary data".into(),
    }
}

impl Ranking {
    /// Says what the gaps of a full page hold.
    pub fn remark_on_gaps(&self, page: &mut Page) {
        remark_on_gaps(page, self);
    }
}

/// The most telling are made first, for as long as they fit.
fn remark_on_gaps(page: &mut Page, ranking: &Ranking) {
    let Ranking { store, kinds, census, .. } = ranking;
    let gaps = page.gaps();
    if let Some(first) = gaps.first().filter(|_| census.records * 10 > (census.lines - census.wordless) * 9) {
        page.remark(first, &format!(", of {} records", census.records));
    }
    let mut examples = HashMap::<Key, Vec<&Entry>>::default();
    for entry in page.numbers().flat_map(|number| store.entries_in(&(number..=number))) {
        let kind = kinds.get(entry.kind).0;
        // A line that only continues another says nothing by itself.
        let is_continuation = || {
            is_indented(store.text(entry)) && !kind.clues.is_pass && u64::from(kind.count) * 2 < census.lines
        };
        if u64::from(kind.count) > MIN_COUNTED
            && entry.is_ordinary()
            && !is_continuation()
            && !page.is_partial(entry.number)
        {
            examples.entry(kind.key).or_default().push(entry);
        }
    }
    let remark = |gap: &RangeInclusive<u64>| {
        let (size, inside) = (gap.end() + 1 - gap.start(), store.entries_in(gap));
        if census.utf16.is_some()
            && inside.iter().filter(|entry| entry.look == Look::Binary).count() * 2 > inside.len()
        {
            return Some(((true, u64::MAX), gap.clone(), binary_remark(census.utf16.flatten())));
        }
        let (key, count, is_exact) =
            Some(gap).filter(|_| size >= MIN_COUNTED).and_then(|gap| majority(gap, ranking))?;
        let shown = examples.get(&key)?;
        let example = shown[shown.partition_point(|entry| entry.number < *gap.start()).saturating_sub(1)];
        let has_digits = example.watched != Watched::NoDigits
            || inside.iter().any(|entry| entry.kind == example.kind && entry.watched != Watched::NoDigits);
        if count < MIN_COUNTED || has_digits && !ranking.uniform_kinds.contains(&key) {
            return None;
        }
        let like =
            if page.numbering.is_plain() { format!("line {}", example.number) } else { "one shown".into() };
        let is_trouble = kinds.severity(example.kind) >= Severity::Trouble;
        Some((
            (is_trouble, count),
            gap.clone(),
            format!(", {count}{} like {like}", if is_exact { "" } else { "+" }),
        ))
    };
    let mut remarks: Vec<_> = gaps.iter().filter_map(remark).collect();
    remarks.sort_by_key(|&(weight, ..)| Reverse(weight));
    remarks.iter().for_each(|(_, gap, remark)| page.remark(gap, remark));
}

/// The kind that most of the lines of `gap` are ordinary lines of, their count, and whether that is exact.
fn majority(gap: &RangeInclusive<u64>, Ranking { store, kinds, .. }: &Ranking) -> Option<(Key, u64, bool)> {
    let (entries, let_go) = (store.entries_in(gap), store.let_go_in(gap));
    let key_of = |entry: &Entry| kinds.get(entry.kind).0.key;
    let counts = || {
        let kept = entries.iter().filter(|entry| entry.is_ordinary()).map(|entry| (key_of(entry), 1));
        kept.chain(let_go.iter().flat_map(|run| run.counts))
    };
    // Boyer and Moore's vote finds the only kind that can have a majority.
    let vote = |(leader, lead): (Key, u64), (key, count): (Key, u64)| match lead.checked_sub(count) {
        _ if key == leader => (leader, lead + count),
        Some(rest) => (leader, rest),
        None => (key, count - lead),
    };
    let (leader, size) = (counts().fold((0, 0), vote).0, gap.end() + 1 - gap.start());
    let count: u64 = counts().filter(|&(key, _)| key == leader).map(|(_, count)| count).sum();
    let known =
        |entry: &&Entry| key_of(entry) != leader || !matches!(entry.watched, Watched::No | Watched::ByFamily);
    let accounted = || {
        let of_runs = let_go.iter().map(|run| run.others + run.counts.iter().map(|slot| slot.1).sum::<u64>());
        entries.iter().filter(known).count() as u64 + of_runs.sum::<u64>()
    };
    (count * 2 > size).then(|| (leader, count, accounted() == size))
}
