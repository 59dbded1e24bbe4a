//! What a gap's marker says of the lines that it stands for.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use foldhash::HashMap;

use super::form::{Form, Look};
use super::kept::{Entry, Kept};
use super::kinds::Key;
use super::page::Page;
use super::words::Severity;

/// Lines of a kind are counted from so many up.
const MIN_COUNTED: u64 = 5;

/// Each with the first line of its gap, and the most telling first.
pub fn remarks(page: &Page, form: Form, kept: &Kept) -> Vec<(u64, String)> {
    let mut shown = HashMap::<Key, Vec<&Entry>>::default();
    for entry in page.numbers().flat_map(|number| kept.entries_in(&(number..=number))) {
        if entry.look != Look::Blank {
            shown.entry(entry.key).or_default().push(entry);
        }
    }
    let remark = |gap: &RangeInclusive<u64>| {
        let (first, size, inside) = (*gap.start(), gap.end() + 1 - gap.start(), kept.entries_in(gap));
        let binary_lines = inside.iter().filter(|entry| entry.look == Look::Binary).count();
        if form == Form::Binary || binary_lines * 2 > inside.len() {
            return Some(((true, u64::MAX), first, ", binary data".into()));
        }
        let (count, example) =
            (form.is_log() && size >= MIN_COUNTED).then(|| commonest(gap, &shown, kept))??;
        let more = if count < size && kept.kinds.get(example.key).is_undercounted { "+" } else { "" };
        let like =
            if page.extent.has_numbers { format!("line {}", example.number) } else { "one shown".into() };
        let is_telling = is_trouble(example) || count * 2 >= size;
        is_telling.then(|| ((is_trouble(example), count), first, format!(", {count}{more} like {like}")))
    };
    let gaps = page.gaps();
    let mut remarks: Vec<_> = gaps.iter().filter_map(remark).collect();
    remarks.sort_by_key(|&(weight, ..)| Reverse(weight));
    let total = match (form, gaps.first()) {
        (Form::Records(count), Some(gap)) => Some((*gap.start(), format!(", of {count} records"))),
        _ => None,
    };
    total.into_iter().chain(remarks.into_iter().map(|(_, first, remark)| (first, remark))).collect()
}

/// Of the kinds that are shown, the one that has most lines in `gap`, a failure if there is one.
fn commonest<'a>(
    gap: &RangeInclusive<u64>,
    shown: &HashMap<Key, Vec<&'a Entry>>,
    kept: &Kept,
) -> Option<(u64, &'a Entry)> {
    let mut counts = HashMap::<Key, u64>::default();
    for (key, count) in kept.counts_in(gap).filter(|(key, _)| shown.contains_key(key)) {
        *counts.entry(key).or_default() += count;
    }
    let with_example = |(key, count): (Key, u64)| {
        let examples = &shown[&key];
        (count, examples[examples.partition_point(|entry| entry.number < *gap.start()).saturating_sub(1)])
    };
    let counted = counts.into_iter().filter(|&(_, count)| count >= MIN_COUNTED).map(with_example);
    counted.max_by_key(|&(count, example)| (is_trouble(example), count, example.number))
}

fn is_trouble(entry: &Entry) -> bool {
    entry.signal.severity >= Severity::Trouble
}
