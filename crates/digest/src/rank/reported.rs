//! What the frame has found out about the lines of failing tests, for the ranking to go by.

use std::ops::RangeInclusive;

/// Each list is in the order of the text.
#[derive(Default)]
pub struct Reported {
    /// The reports of failing tests.
    pub failing: Vec<RangeInclusive<u64>>,
    /// Lines that say no more than the summary and its examples do.
    pub spare: Vec<RangeInclusive<u64>>,
}

impl Reported {
    pub(super) fn is_failing(&self, number: u64) -> bool {
        holds(&self.failing, number)
    }

    pub(super) fn is_spare(&self, number: u64) -> bool {
        holds(&self.spare, number)
    }
}

fn holds(ranges: &[RangeInclusive<u64>], number: u64) -> bool {
    ranges
        .get(ranges.partition_point(|lines| *lines.end() < number))
        .is_some_and(|lines| lines.contains(&number))
}
