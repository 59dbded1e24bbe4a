//! The seam behind which each form is one module. A form recognises a text from a sample, reads the lines that
//! are its own, and fills a page.

mod binary;
mod blame;
mod diff;
mod document;
mod findings;
mod history;
mod json;
mod junit;
mod listing;
mod log;
mod markup;
mod plain;
mod records;
mod search;
mod table;

use std::ops::RangeInclusive;

use crate::page::Page;
use crate::page::room::USUAL_ROOM;
use crate::rank::Options;
use crate::text::sample::Sample;
use crate::text::split::Line;
use crate::whole::Whole;

/// They are asked in this order, until one is sure.
pub const FORMS: &[Form] = &[
    binary::FORM,
    json::FORM,
    junit::FORM,
    markup::FORM,
    blame::FORM,
    history::FORM,
    diff::FORM,
    search::FORM,
    listing::FORM,
    findings::FORM,
    records::FORM,
    table::FORM,
    document::FORM,
];

/// For a text that turns out to have none of those.
pub fn fallback(whole: &Whole, has_failures: bool) -> (&'static Form, Box<dyn Layout>) {
    match log::Log::of(whole, has_failures) {
        Some(log) => (&log::FORM, Box::new(log)),
        None => (&plain::FORM, Box::new(plain::Plain)),
    }
}

pub struct Form {
    pub name: &'static str,
    /// Ends the sentence "It has this form because ...".
    pub why: &'static str,
    pub recognise: fn(&Sample, &Setup) -> Option<Recognised>,
}

pub struct Setup<'a> {
    pub options: &'a Options,
    /// How many JSON strings the text is inside.
    pub nesting: u8,
    /// The size of the whole text, if the sample has all of it.
    pub total: Option<u64>,
}

pub struct Recognised {
    pub reader: Box<dyn Reader>,
    /// No later form need be asked.
    pub is_sure: bool,
    /// From this start of a line, the text goes to [`Reader::read_bytes`].
    pub raw_start: Option<usize>,
    /// What the reader takes as bytes is also cut into lines, since it may turn out to be anything.
    pub reads_both_ways: bool,
}

impl Recognised {
    pub fn surely(reader: impl Reader + 'static) -> Self {
        Self { reader: Box::new(reader), is_sure: true, raw_start: None, reads_both_ways: false }
    }

    /// Only the whole text will tell.
    pub fn perhaps(reader: impl Reader + 'static) -> Self {
        Self { is_sure: false, ..Self::surely(reader) }
    }

    pub fn from_byte(start: usize, reader: impl Reader + 'static) -> Self {
        Self { raw_start: Some(start), ..Self::surely(reader) }
    }

    pub fn both_ways(start: usize, reader: impl Reader + 'static) -> Self {
        Self { reads_both_ways: true, ..Self::from_byte(start, reader) }
    }
}

/// What a line is to a form.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ownership {
    /// None of the form's. The ranking judges it.
    Foreign,
    /// The form's, but the ranking needs it too, in case the text turns out to be a log.
    Shared,
    /// The same, of a report of a failure that the form counts.
    Counted,
    /// The form's, as far as it can tell. The frame still looks at it, for a report of a failure or a banner.
    Own,
    /// The form has proof that it is neither, as of a line that a hunk's header counts. Or it is a finding, and the
    /// form shows one of each kind.
    Proven,
}

pub trait Reader: Send {
    fn read_line(&mut self, _line: &Line) -> Ownership {
        Ownership::Foreign
    }

    /// A banner has ended one part of the text and begun another. [`Self::read_line`] has just had it.
    fn begin_part(&mut self, _banner: &Line, _label: &[u8]) {}

    /// For a form whose lines may be of any length. `block` starts in the line of that `number`. Returns how many
    /// bytes it took. Once it takes less than all, it must be at the start of a line, and is given no more.
    fn read_bytes(&mut self, _block: &[u8], _number: u64) -> usize {
        0
    }

    /// `None` if the text does not have this form after all.
    fn finish(self: Box<Self>, whole: &Whole) -> Option<Box<dyn Layout>>;
}

/// What a layout does about the lines that the frame would otherwise have to show.
#[derive(Clone, Copy, PartialEq)]
pub enum Stance {
    /// It shows its own lines, and knows nothing of the others.
    Guesses,
    /// The same, but its own lines are reports of failures, and it shows one of each kind.
    Counts,
    /// It is a log, and shows all lines by their worth.
    Ranks,
    /// It has taken no line for its own, and chooses among all of them.
    Covers,
}

pub trait Layout: Send + Sync {
    /// The frame is on the page already.
    fn fill(&self, page: &mut Page, whole: &Whole);

    fn stance(&self) -> Stance {
        Stance::Guesses
    }

    /// Whether a run of its proven lines misleads if it is cut anywhere, as a hunk does. The frame then quotes none of
    /// them but the text's first and last.
    fn keeps_records_whole(&self) -> bool {
        false
    }

    /// The reason for this text, where [`Form::why`] would give several.
    fn why(&self, _whole: &Whole) -> Option<String> {
        None
    }

    /// The lines that it rewrites as a whole, which the frame must therefore not quote.
    fn stands_for(&self) -> Option<RangeInclusive<u64>> {
        None
    }

    /// The room that it should have where the user has set none.
    fn wanted_room(&self, _whole: &Whole) -> usize {
        USUAL_ROOM
    }
}
