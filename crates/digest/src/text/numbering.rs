//! The digest numbers what it takes for lines. That is how `read` numbers them too, unless lone CRs end
//! rows: `read` sees all the rows between two LFs as one line.

use std::ops::RangeInclusive;

/// With more lines of rows than this, gaps give counts and no numbers.
const MAX_LINES_OF_ROWS: usize = 1 << 16;

#[derive(Clone, Default)]
pub struct Numbering {
    /// How many have been read.
    pub last: u64,
    /// The last row of each line, where CRs end rows.
    line_ends: Option<Vec<u64>>,
    /// True inside a JSON string, whose lines are not those of the file.
    is_unknown: bool,
}

impl Numbering {
    pub fn new(has_rows: bool, is_unknown: bool) -> Self {
        Self { last: 0, line_ends: has_rows.then(Vec::new), is_unknown }
    }

    /// The row that was read last ended in an LF.
    pub fn end_line(&mut self) {
        match &mut self.line_ends {
            Some(ends) if ends.len() < MAX_LINES_OF_ROWS => ends.push(self.last),
            Some(_) => self.is_unknown = true,
            None => {}
        }
    }

    /// The line at which `read` finds it.
    pub fn line_of(&self, number: u64) -> Option<u64> {
        let of_row = |ends: &Vec<u64>| ends.partition_point(|&end| end < number) as u64 + 1;
        (!self.is_unknown).then(|| self.line_ends.as_ref().map_or(number, of_row))
    }

    /// Whether numbers are those of `read`.
    pub fn is_plain(&self) -> bool {
        self.line_ends.is_none() && !self.is_unknown
    }

    /// What a gap's marker calls these.
    pub fn describe(&self, gap: RangeInclusive<u64>) -> String {
        let (first, last) = gap.into_inner();
        let count = last + 1 - first;
        let Some((from, to)) = self.line_of(first).zip(self.line_of(last)) else {
            return format!("{count} of its lines");
        };
        let lines = if from == to { format!("line {from}") } else { format!("lines {from}-{to}") };
        let starts_line = first == 1 || self.line_of(first - 1) != Some(from);
        let ends_line = last == self.last || self.line_of(last + 1) != Some(to);
        if starts_line && ends_line {
            lines
        } else {
            format!("{count} {} of {lines}", if count == 1 { "row" } else { "rows" })
        }
    }

    /// The length of [`Self::describe`].
    pub fn described_bytes(&self, first: u64, last: u64) -> usize {
        let digits = |number: u64| number.max(1).ilog10() as usize + 1;
        match self.is_plain() {
            true if first == last => "line ".len() + digits(first),
            true => "lines -".len() + digits(first) + digits(last),
            false => self.describe(first..=last).len(),
        }
    }
}
