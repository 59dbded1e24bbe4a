//! CSV and other tables: the header, whole rows from both ends, the number of rows, and those that stand out.

use std::cmp::Reverse;

use dsh_spill_scan::lanes::count;
use foldhash::HashMap;

use super::{Form, Layout, Ownership, Reader, Recognised, Setup};
use crate::devices::tally::Count;
use crate::devices::tokens::Token;
use crate::devices::watch::{Oddity, Watch};
use crate::page::notes::{Notes, clipped};
use crate::page::{Page, Reason};
use crate::text::Excerpt;
use crate::text::clues::first_failure;
use crate::text::look::{is_record, is_wordless};
use crate::text::sample::Sample;
use crate::text::split::Line;
use crate::whole::Whole;

pub const FORM: Form = Form { name: "table", why: "nearly all lines have the same columns", recognise };

/// Past this, the rows that no longer seem odd are let go.
const MAX_CANDIDATES: usize = 1024;
/// In more rows than this, a failure word is only a value.
const MAX_FAILURES: usize = 8;
const MAX_ODD: usize = 32;
const MAX_VALUE_BYTES: usize = 40;

#[derive(Clone, Copy, PartialEq)]
struct Columns {
    /// A space stands for any run of spaces.
    separator: u8,
    count: usize,
}

struct Table {
    columns: Columns,
    /// Where spaces part the columns, those at the end may be free text, and are not watched.
    watched: usize,
    rows: u64,
    /// A line that does not fit the columns may be a row, or part of one, if others follow it.
    has_misfit: bool,
    has_rows_after_misfit: bool,
    first: Option<Excerpt>,
    watch: Watch,
    tokens: Vec<Token>,
    candidates: Vec<Excerpt>,
    /// How each value was written, in the columns that have few.
    values: HashMap<u32, String>,
    failures: Vec<Excerpt>,
    odd: Vec<(Oddity, Excerpt)>,
}

fn recognise(sample: &Sample, _: &Setup) -> Option<Recognised> {
    let middle = sample
        .lines()
        .nth(sample.len() / 2)
        .filter(|line| line.len() > 2 && !is_record(line) && !matches!(line, [.., b'{' | b'}' | b';']))?;
    let (mut columns, is_logged) =
        (b",\t;| ".iter().map(|&separator| Columns::of(middle, separator)), sample.run_share > 0.1);
    let is_so = |columns: &Columns| match columns.separator {
        b' ' => {
            !is_logged
                && sample.styled_share < 0.1
                && sample.mostly(0.9, |line| is_aligned(line) || is_numeric(line))
        }
        // In a sentence, a space follows.
        b',' | b';'
            if count(middle, |lanes| [lanes.equal(columns.separator) & lanes.equal(b' ') >> 1])[0] * 2
                >= columns.count - 1 =>
        {
            false
        }
        _ => {
            !is_logged
                && (columns.count > 2 || columns.count == 2 && !middle.contains(&b' '))
                && sample.mostly(0.9, |line| columns.fit(line))
        }
    };
    let columns = columns.find(is_so)?;
    let mut counts: Vec<_> = sample.lines().map(|line| columns.fields(line).count()).collect();
    counts.sort_unstable();
    let (few, many) = (counts[counts.len() / 10], counts[counts.len() * 9 / 10]);
    let table = Table {
        columns,
        watched: if few == many { few } else { few.saturating_sub(2).max(1) },
        rows: 0,
        has_misfit: false,
        has_rows_after_misfit: false,
        first: None,
        watch: Watch::default(),
        tokens: Vec::new(),
        candidates: Vec::new(),
        values: HashMap::default(),
        failures: Vec::new(),
        odd: Vec::new(),
    };
    Some(Recognised::surely(table))
}

fn is_aligned(line: &[u8]) -> bool {
    count(line, |lanes| [lanes.within(b'!'..=0xFF) & lanes.equal(b' ') >> 1 & lanes.equal(b' ') >> 2]) >= [2]
}

fn is_numeric(line: &[u8]) -> bool {
    line.iter().all(|byte| byte.is_ascii_digit() || matches!(byte, b' ' | b'.' | b'-' | b'+' | b'e'))
        && line.iter().any(u8::is_ascii_digit)
}

impl Columns {
    fn of(line: &[u8], separator: u8) -> Self {
        Self { separator, count: Self { separator, count: 0 }.fields(line).count() }
    }

    fn fields(self, line: &[u8]) -> impl Iterator<Item = &[u8]> {
        let mut is_quoted = false;
        let ends_field = move |&byte: &u8| {
            is_quoted ^= byte == b'"' && self.separator != b' ';
            byte == self.separator && !is_quoted
        };
        line.split(ends_field)
            .filter(move |field| self.separator != b' ' || !field.is_empty())
            .map(<[u8]>::trim_ascii)
    }

    fn fit(self, line: &[u8]) -> bool {
        self.fields(line).count() == self.count
    }

    fn split(self, line: &[u8], tokens: &mut Vec<Token>) {
        tokens.clear();
        if self.count == 1 && !line.contains(&self.separator) {
            return tokens.push(Token::of(line));
        }
        tokens.extend(self.fields(line).map(Token::of_field));
    }
}

impl Table {
    /// The most telling first.
    fn judge(&mut self) -> Vec<(Oddity, Excerpt)> {
        let judge = |row: Excerpt| {
            self.columns.split(&row.text, &mut self.tokens);
            Some((self.watch.judge(&self.tokens, row.number)?, row))
        };
        let mut odd: Vec<_> = std::mem::take(&mut self.candidates).into_iter().filter_map(judge).collect();
        odd.sort_by_key(|(oddity, row)| {
            (Reverse(if *oddity == Oddity::RareValue { Oddity::NewValue } else { *oddity }), row.number)
        });
        odd.truncate(MAX_CANDIDATES / 4);
        odd
    }

    /// A first row with no numbers, over columns that have them.
    fn header(&self) -> Option<&Excerpt> {
        let has_number = |row: &Excerpt| {
            self.columns.fields(&row.text).any(|field| !Token::of_field(field).number.is_nan())
        };
        self.first.as_ref().filter(|first| !has_number(first) && self.watch.has_numbers())
    }

    fn describe(&self, notes: &mut Notes) {
        let is_bound = self.has_rows_after_misfit;
        notes.push(match self.header() {
            Some(_) => format!("{} rows below the header", Count { least: self.rows - 1, is_bound }),
            None => format!("{} rows, counting any header", Count { least: self.rows, is_bound }),
        });
        let Some(header) = self.header().filter(|header| self.columns.fit(&header.text)) else { return };
        for (name, counts) in self.columns.fields(&header.text).zip(self.watch.counts()) {
            let Some(counts) = counts.filter(|counts| {
                counts.len() > 1
                    && counts.iter().map(|&(_, count)| u64::from(count)).sum::<u64>() == self.rows - 1
            }) else {
                continue;
            };
            let described: Option<Vec<_>> = counts
                .iter()
                .map(|&(hash, count)| {
                    Some(format!("{} {}", self.values.get(&hash)?, Count { least: count.into(), is_bound }))
                })
                .collect();
            described.map(|values| {
                notes.push(format!("rows by {}: {}", clipped(name, MAX_VALUE_BYTES), values.join(", ")))
            });
        }
    }
}

impl Reader for Table {
    fn read_line(&mut self, line: &Line) -> Ownership {
        let (text, columns) = (line.text, self.columns);
        columns.split(text, &mut self.tokens);
        let is_row = match columns.separator {
            b' ' => {
                is_numeric(text)
                    || is_aligned(text)
                    || self.tokens.len() == columns.count
                        && columns.count > 2
                        && first_failure(text).is_none()
                    || line.number == 1
            }
            _ => self.tokens.len() == columns.count || line.added_bytes > 0,
        };
        if !is_row {
            self.has_misfit |= self.rows > 0 && !is_wordless(text);
            return Ownership::Foreign;
        }
        self.has_rows_after_misfit |= self.has_misfit;
        self.rows += 1;
        self.tokens.truncate(self.watched);
        if self.first.is_none() {
            self.first = Some(line.excerpt());
            if self.tokens.iter().all(|token| token.number.is_nan()) {
                return Ownership::Own;
            }
        }
        if line.added_bytes == 0 && self.watch.observe(&self.tokens, line.number) {
            self.candidates.push(line.excerpt());
            if self.values.len() < MAX_CANDIDATES {
                for (field, token) in columns
                    .fields(text)
                    .zip(&self.tokens)
                    .zip(self.watch.varied())
                    .filter_map(|(pair, is_varied)| (!is_varied).then_some(pair))
                {
                    self.values.entry(token.hash).or_insert_with(|| {
                        if field.is_empty() { "(empty)".into() } else { clipped(field, MAX_VALUE_BYTES) }
                    });
                }
            }
            if self.candidates.len() > MAX_CANDIDATES {
                self.candidates = self.judge().into_iter().map(|(_, row)| row).collect();
            }
        }
        if self.failures.len() <= MAX_FAILURES
            && self.tokens.iter().any(|token| token.number.is_nan())
            && first_failure(text).is_some()
        {
            self.failures.push(line.excerpt());
        }
        Ownership::Own
    }

    fn finish(mut self: Box<Self>, _: &Whole) -> Option<Box<dyn Layout>> {
        self.odd = self.judge();
        Some(self)
    }
}

impl Layout for Table {
    fn fill(&self, page: &mut Page, whole: &Whole) {
        self.first.iter().for_each(|first| {
            _ = page.show_clipped(first.quote(), page.left() / 3, Reason::Because("the first row"))
        });
        page.within(page.left() / 3, |page| whole.ranking.show_failures(page));
        let mut notes = page.notes((page.left() / 20).max(48));
        self.describe(&mut notes);
        page.add_notes(notes);
        let has_room = page.left() > 6000;
        page.within(page.left() / 3, |page| {
            for row in self.failures.iter().filter(|_| self.failures.len() <= MAX_FAILURES) {
                page.show(row.quote(), Reason::Because("one of a few rows with a failure word"));
            }
            for (oddity, row) in
                self.odd.iter().filter(|(oddity, _)| has_room || oddity.is_surprising()).take(MAX_ODD)
            {
                page.show(row.quote(), Reason::Because(oddity.describe()));
            }
        });
        whole.ends.show_both(page);
    }

    fn wanted_room(&self, whole: &Whole) -> usize {
        whole.data_room()
    }
}
