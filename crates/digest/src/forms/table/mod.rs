//! CSV and other tables: the header, whole rows from both ends, the number of rows, and those that stand out.

mod columns;
mod names;
mod rows;

use super::{Form, Layout, Ownership, Reader, Recognised, Setup};
use crate::devices::tokens::Token;
use crate::page::{Page, Reason};
use crate::text::Excerpt;
use crate::text::clues::first_failure;
use crate::text::look::{is_path, is_record};
use crate::text::sample::Sample;
use crate::text::split::Line;
use crate::whole::Whole;
use columns::{Separator, is_aligned, is_numeric, is_ruling};
use names::Names;
use rows::Rows;

pub const FORM: Form = Form { name: "table", why: "nearly all lines have the same columns", recognise };

/// Fewer lines can be alike by chance.
const MIN_ROWS: usize = 8;
/// Rows after so many tables are left to the frame.
const MAX_TABLES: usize = 24;
/// Any text may be aligned here and there, so an aligned table ends after so many lines that are not, or at
/// one that is set apart.
const MAX_MISFITS: usize = 3;
/// Enough for the count of one table.
const MIN_NOTE_BYTES: usize = 64;
const MAX_ODD: usize = 32;
/// Of several tables, so many lines are shown from the top of each.
const LINES_OF_EACH: usize = 4;

struct Tables {
    separator: Separator,
    /// How many fields most rows have.
    usual_width: usize,
    /// Where spaces part the columns, those at the end may be free text, and are not watched.
    max_watched: usize,
    tables: Vec<Rows>,
    /// The header and the first rows of each.
    tops: Vec<Vec<Excerpt>>,
    /// Of the rows, while they may be one list of distinct names.
    names: Option<Names>,
    heading: Option<Heading>,
    /// The line before was blank, or a ruling.
    is_after_ruling: bool,
    /// How many lines have not fitted since the last row.
    misfits: usize,
    /// The last table has ended, so any further rows are those of another.
    is_closed: bool,
    tokens: Vec<Token>,
}

/// A line of words alone. The next lines tell whether it is the header of a table.
struct Heading {
    line: Excerpt,
    width: usize,
    /// A blank line, a ruling or other text stands next to it.
    is_set_apart: bool,
    is_underlined: bool,
}

fn recognise(sample: &Sample, setup: &Setup) -> Option<Recognised> {
    let middle = sample.lines().skip(sample.len() / 2).find(|line| !is_ruling(line))?;
    let is_source =
        |line: &[u8]| is_record(line) || matches!(line, [.., b'{'] | [.., b')' | b']' | b'}', b';' | b',']);
    if sample.len() < MIN_ROWS || sample.run_share > 0.1 || middle.len() <= 2 || sample.mostly(0.3, is_source)
    {
        return None;
    }
    let width = |separator: Separator, line: &[u8]| separator.fields(line).count();
    // There may be several tables, so a row is compared with the one before it.
    let is_regular = |separator: Separator, least: usize| {
        let mut last = 0;
        sample.mostly(0.85, |line| {
            is_ruling(line) || std::mem::replace(&mut last, width(separator, line)) == last && last >= least
        })
    };
    let is_so = |&separator: &Separator| {
        let least = if middle.contains(&b' ') { 3 } else { 2 };
        width(separator, middle) >= least && !separator.is_punctuation(middle) && is_regular(separator, least)
    };
    let is_spaced = || {
        !middle.ends_with(b";")
            && sample.styled_share < 0.1
            && sample.mostly(0.85, |line| is_aligned(line) || is_numeric(line) || is_ruling(line))
            && !has_places_under_paths(sample)
    };
    let separator = Separator::MARKS
        .into_iter()
        .filter(is_so)
        .max_by_key(|&separator| (separator != Separator::Byte(b','), width(separator, middle)))
        .or_else(|| is_spaced().then_some(Separator::Spaces))?;
    let max_watched = if separator != Separator::Spaces || is_regular(separator, 1) {
        usize::MAX
    } else {
        let mut widths: Vec<_> = sample.lines().map(|line| width(separator, line)).collect();
        widths.sort_unstable();
        widths[widths.len() / 10].saturating_sub(2).max(1)
    };
    let (tables, tops, tokens) = Default::default();
    let usual_width = width(separator, middle);
    Some(Recognised::surely(Tables {
        separator,
        usual_width,
        max_watched,
        tables,
        tops,
        names: Names::of(sample, separator, usual_width.min(max_watched), setup.options.max_room),
        heading: None,
        is_after_ruling: false,
        misfits: 0,
        is_closed: true,
        tokens,
    }))
}

/// A linter aligns its findings too, each after a row and a column, under the path of their file.
fn has_places_under_paths(sample: &Sample) -> bool {
    let starts_with_place = |line: &[u8]| {
        let first = Separator::Spaces.fields(line).next();
        line.starts_with(b" ") && first.is_some_and(|field| Token::of(field).is_time())
    };
    sample.mostly(0.7, starts_with_place)
        && sample.lines().any(|line| !line.starts_with(b" ") && is_path(line))
}

impl Tables {
    fn add_name(&mut self, number: u64, row: &[u8]) {
        self.names.take_if(|names| self.tables.len() > 1 || names.add(number, row).is_none());
    }

    /// Whether the line whose tokens are held can be a row of a table of that `width`.
    fn fits(&self, line: &Line, width: usize) -> bool {
        let (text, is_as_wide) = (line.text, self.tokens.len() == width);
        match self.separator {
            Separator::Spaces => {
                is_numeric(text)
                    || is_aligned(text)
                    || is_as_wide && width > 2 && first_failure(text).is_none()
            }
            // A line that is too long to be held whole has lost some of its fields.
            _ => is_as_wide || line.added_bytes > 0 && self.tokens.len() > 2 && self.misfits == 0,
        }
    }

    fn has_figure(&self, line: &Line) -> bool {
        self.tokens.iter().any(|token| !token.number.is_nan())
            || self.separator.fields(line.text).any(|field| field.first().is_some_and(u8::is_ascii_digit))
    }

    /// Whether a line with no figure is unlike the rows so far.
    fn may_be_heading(&self, line: &Line, is_set_apart: bool) -> bool {
        let width = self.tokens.len();
        let is_unlike = |table: &Rows| match self.separator {
            Separator::Spaces => is_aligned(line.text) && (table.has_figures() || is_set_apart),
            _ => table.has_figures() || table.width != width,
        };
        width > 1 && self.open_table().is_none_or(is_unlike)
    }

    fn open_table(&self) -> Option<&Rows> {
        self.tables.last().filter(|_| !self.is_closed)
    }

    fn begin_table(&mut self, width: usize, first_number: u64, top: Vec<Excerpt>) -> &mut Rows {
        self.tables.push(Rows::new(self.separator, width, width.min(self.max_watched), first_number));
        self.tops.push(top);
        (self.misfits, self.is_closed) = (0, false);
        let last = self.tables.len() - 1;
        &mut self.tables[last]
    }

    /// Decides what `heading` was, now that `line` follows it.
    fn settle(&mut self, heading: Heading, line: &Line, may_be_heading: bool) {
        let is_delimited = self.separator != Separator::Spaces;
        let is_as_wide = self.open_table().is_some_and(|table| !is_delimited || table.width == heading.width);
        // Of two lines of words, the first may be a title, or the header of a table with no numbers.
        let is_title = may_be_heading && !heading.is_underlined && self.is_title(&heading.line.text);
        let is_new = heading.is_set_apart || !is_as_wide;
        let is_last_row = is_as_wide && may_be_heading;
        if is_new
            && !is_title
            && !is_last_row
            && self.fits(line, heading.width)
            && self.tables.len() < MAX_TABLES
        {
            // Of aligned rows, a sentence above them is neither the header nor one of them.
            if !is_delimited
                && !heading.is_underlined
                && !is_aligned(&heading.line.text)
                && heading.width != self.tokens.len()
            {
                return self.is_closed = true;
            }
            let is_header = heading.is_underlined || !may_be_heading;
            let width = if is_delimited { heading.width } else { self.tokens.len() };
            let table = self.begin_table(width, heading.line.number, vec![heading.line.clone()]);
            table.count.least = u64::from(!is_header);
            table.header = is_header.then_some(heading.line);
        } else {
            self.count_as_row(heading);
        }
    }

    /// It has a word or two, and nothing in most columns.
    fn is_title(&self, text: &[u8]) -> bool {
        match self.separator {
            Separator::Spaces => !is_aligned(text),
            separator => separator.fields(text).filter(|field| !field.is_empty()).count() < 2,
        }
    }

    /// Takes a line of words that has turned out to start no table.
    fn count_as_row(&mut self, heading: Heading) {
        let Some(table) = self.tables.last_mut().filter(|_| !self.is_closed) else { return };
        let is_repeated = table.header.as_ref().is_some_and(|header| header.text == heading.line.text);
        if self.separator != Separator::Spaces && table.width != heading.width {
            self.misfits += 1;
        } else if !is_repeated {
            (table.count.least, table.of_words) = (table.count.least + 1, table.of_words + 1);
            table.has_doubtful = true;
            self.add_name(heading.line.number, &heading.line.text);
        }
    }
}

impl Reader for Tables {
    fn read_line(&mut self, line: &Line) -> Ownership {
        if is_ruling(line.text) {
            if let Some(heading) = &mut self.heading {
                heading.is_underlined |= line.text.iter().any(|byte| b"-=\xE2".contains(byte));
                heading.is_set_apart = true;
            }
            self.is_after_ruling = true;
            return Ownership::Foreign;
        }
        self.separator.split(line.text, &mut self.tokens);
        let (is_after_ruling, is_spaced) =
            (std::mem::take(&mut self.is_after_ruling), self.separator == Separator::Spaces);
        let is_set_apart = is_after_ruling || self.misfits > 0;
        let is_of_words = !self.has_figure(line);
        if let Some(heading) = self.heading.take() {
            self.settle(heading, line, is_of_words && self.may_be_heading(line, false));
        }
        let is_first_row = self.open_table().is_some_and(|table| table.count.least == 0);
        if is_of_words && !is_first_row && self.may_be_heading(line, is_set_apart) {
            let width = self.tokens.len();
            self.heading = Some(Heading { line: line.excerpt(), width, is_set_apart, is_underlined: false });
            return Ownership::Foreign;
        }
        if self.is_closed && self.tables.len() < MAX_TABLES && self.fits(line, self.usual_width) {
            self.begin_table(self.usual_width, line.number, Vec::new());
        }
        // A sentence may have as many words as a row has fields.
        let is_sentence =
            |table: &Rows| is_spaced && is_of_words && table.has_figures() && !is_aligned(line.text);
        let fits = self.open_table().is_some_and(|table| self.fits(line, table.width) && !is_sentence(table));
        let Some((table, top)) = self.tables.last_mut().zip(self.tops.last_mut()).filter(|_| fits) else {
            self.misfits += 1;
            self.is_closed |= is_spaced && (is_after_ruling || self.misfits > MAX_MISFITS);
            return Ownership::Foreign;
        };
        // What stood between two rows may have been one too, or part of one.
        table.count.is_bound |= std::mem::take(&mut self.misfits) > 0;
        table.of_words += u64::from(is_of_words);
        table.add(line, &mut self.tokens);
        top.extend((top.len() < LINES_OF_EACH).then(|| line.excerpt()));
        self.add_name(line.number, line.text);
        Ownership::Own
    }

    fn begin_part(&mut self, banner: &Line, _: &[u8]) {
        // The rule under a header may look like a banner.
        if self.heading.is_none() || !is_ruling(banner.text) {
            (self.heading, self.is_closed) = (None, true);
        }
    }

    fn finish(mut self: Box<Self>, _: &Whole) -> Option<Box<dyn Layout>> {
        if let Some(heading) = self.heading.take().filter(|heading| !heading.is_set_apart) {
            self.count_as_row(heading);
        }
        self.tables.iter_mut().for_each(Rows::finish);
        self.names.take_if(|names| self.tables.iter().any(Rows::is_sorted) || !names.are_distinct());
        let rows: u64 = self.tables.iter().map(|table| table.count.least).sum();
        (rows >= MIN_ROWS as u64).then_some(self)
    }
}

impl Layout for Tables {
    fn fill(&self, page: &mut Page, whole: &Whole) {
        let is_several = self.tables.len() > 1;
        page.within(page.left() / 3, |page| {
            for nth in 0..LINES_OF_EACH {
                for line in self.tops.iter().filter_map(|top| top.get(nth)).filter(|_| nth == 0 || is_several)
                {
                    page.show_clipped(line.quote(), page.left() / 2, Reason::Because("the top of a table"));
                }
            }
        });
        let share = page.left() / 20;
        // A few aligned lines with no header in columns are not known to be a table.
        let is_header = |line: &Excerpt| self.separator != Separator::Spaces || is_aligned(&line.text);
        let is_known = |table: &&Rows| {
            table.header.as_ref().is_some_and(is_header) || table.count.least >= MIN_ROWS as u64
        };
        for table in self.tables.iter().filter(is_known) {
            let mut notes = page.notes(share.min(page.left() / 4).max(MIN_NOTE_BYTES));
            table.describe(&mut notes, is_several);
            page.add_notes(notes);
        }
        let is_sorted = self.tables.iter().max_by_key(|table| table.count.least).is_some_and(Rows::is_sorted);
        let is_roomy = page.left() > 6000 && !is_sorted;
        let share = page.left() / if is_sorted { 8 } else { 3 };
        page.within(if whole.has_failed { page.left() / 4 * 3 } else { share }, |page| {
            for row in self.tables.iter().flat_map(|table| table.failures(whole.has_failed)) {
                page.show(row.quote(), Reason::Because("a row with a failure word"));
            }
            for table in &self.tables {
                let odd = table.odd.iter().filter(|(oddity, _)| is_roomy || oddity.is_surprising());
                for (oddity, row) in odd.take(MAX_ODD.div_ceil(self.tables.len())) {
                    page.show(row.quote(), Reason::Because(oddity.describe()));
                }
            }
        });
        if is_sorted {
            whole.ends.start().show(page, page.left());
        }
        if !self.names.as_ref().is_some_and(|names| names.show(page, whole)) {
            whole.ends.show_both(page);
        }
    }

    fn wanted_room(&self, whole: &Whole) -> usize {
        if self.names.is_some() { whole.reading_room() } else { whole.data_room() }
    }
}
