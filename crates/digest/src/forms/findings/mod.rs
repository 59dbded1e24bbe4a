//! The findings of a compiler or a linter: counted by kind and by file, with one whole example of each kind.

mod layout;
mod parse;

use std::collections::VecDeque;

use foldhash::HashSet;

use super::{Form, Layout, Ownership, Reader, Recognised, Setup};
use crate::devices::tally::Tally;
use crate::text::Excerpt;
use crate::text::clues::is_report;
use crate::text::key::{Key, combine, hash_of, key_of};
use crate::text::look::{has_extension, is_blank, is_indented, is_library, is_path, is_snippet};
use crate::text::sample::Sample;
use crate::text::split::Line;
use crate::whole::Whole;
use parse::{Gravity, Place};

pub const FORM: Form =
    Form { name: "findings", why: "most of it is messages about places in files", recognise };

const MIN_FINDINGS: u64 = 3;
/// Of the text's bytes. With less, it is a log that has some findings.
const MIN_PERCENT: u64 = 70;
const MAX_KINDS: usize = 512;
const MAX_EXAMPLE_BYTES: usize = 1600;
/// Where findings are at no more places than this, each place is shown.
const MAX_PLACES: usize = 48;
/// Where a kind has no more findings than this, each may be a fault of its own. More are a habit, or one fault's echoes.
const FEW_OF_A_KIND: u64 = 6;
/// So many errors among far more warnings are all shown.
const FEW_ERRORS: u64 = 24;
/// The end of the text is under no more headings than this.
const LAST_HEADINGS: usize = 32;
const MAX_LOOSE: usize = 12;
/// After so many findings, and little else, the ranking is spared the rest.
const SURE_AFTER: u64 = 200;
const SURE_PERCENT: u64 = 90;

/// What the findings with one code, or with one message but for the names in it, have in common.
#[derive(Default)]
struct Complaint {
    /// Its name is a code, and not the words of its message.
    is_coded: bool,
    level: Gravity,
    /// The name of the lint, where the message does not give it.
    lint: Vec<u8>,
    /// Of the first finding.
    message: Vec<u8>,
    has_other_messages: bool,
    /// The next few findings, each as far as its message.
    others: Vec<Vec<Excerpt>>,
    example: Vec<Excerpt>,
    example_bytes: usize,
}

/// What may come next.
#[derive(Clone, Copy, Default, PartialEq)]
enum Expecting {
    #[default]
    Outside,
    /// Straight after a message, where the source may follow as it is.
    AfterMessage,
    Inside,
    /// After a blank line, only a snippet goes on with the finding.
    AfterBlank,
    /// Under a line that names a place, where the source and then its messages follow.
    UnderPlace,
    /// Under a line that offers a correction, which runs to the next blank line.
    InCorrection,
}

struct Findings {
    kinds: Tally<Complaint>,
    files: Tally,
    errors: u64,
    /// The first line for each place in the user's own files.
    places: Vec<Excerpt>,
    known_places: HashSet<Key>,
    /// Messages with no place, such as a compiler's last word.
    loose: Vec<Excerpt>,
    /// Of the lines that belong to findings.
    bytes: u64,
    /// Of the whole text, if that is known.
    total: Option<u64>,
    is_hopeless: bool,
    /// Some findings have been kept from the ranking, so only this form can show them.
    has_been_sure: bool,
    state: Expecting,
    /// The kind whose example is being read.
    example_of: Option<Key>,
    /// The kind of the last finding if it has given no code yet, and that finding's line.
    uncoded: Option<Key>,
    uncoded_line: Excerpt,
    /// A line that belongs to a finding only if the next one does.
    pending: Excerpt,
    /// This tool has been seen to quote the source as it is, straight after a message.
    quotes_source: bool,
    /// `pending` has been taken for such a quote, so the ranking may not have it.
    has_claimed_pending: bool,
    /// The line that names the file, where findings stand under it, and the source under that.
    file: Excerpt,
    source: Excerpt,
    /// The latest of the lines that findings stand under.
    headings: VecDeque<Excerpt>,
    /// The line after the last such finding.
    headings_end: u64,
    /// The last blank line inside an example.
    blank: Excerpt,
    template: Vec<u8>,
}

fn recognise(sample: &Sample, setup: &Setup) -> Option<Recognised> {
    sample.lines().find(|line| parse::names_a_place(line))?;
    Some(Recognised::perhaps(Findings {
        kinds: Tally::of_at_most(MAX_KINDS),
        files: Tally::default(),
        errors: 0,
        places: Vec::new(),
        known_places: HashSet::default(),
        loose: Vec::new(),
        bytes: 0,
        total: setup.total,
        is_hopeless: false,
        has_been_sure: false,
        state: Expecting::Outside,
        example_of: None,
        uncoded: None,
        uncoded_line: Excerpt::default(),
        pending: Excerpt::default(),
        quotes_source: false,
        has_claimed_pending: false,
        file: Excerpt::default(),
        source: Excerpt::default(),
        headings: VecDeque::new(),
        headings_end: 0,
        blank: Excerpt::default(),
        template: Vec::new(),
    }))
}

impl Findings {
    /// Returns whether the line belongs to a finding.
    fn read(&mut self, line: &Line) -> bool {
        let (text, state) = (line.text, self.state);
        let has_pending = self.pending.number + 1 == line.number && self.pending.number > 0;
        if has_pending && parse::may_lead(&self.pending.text) {
            let lead = std::mem::take(&mut self.pending);
            if let Some(place) = parse::arrow(text) {
                self.begin(place, lead.text.trim_ascii(), &[&lead], line);
                return true;
            }
            self.keep_loose(lead);
        } else if std::mem::take(&mut self.has_claimed_pending) && !is_snippet(text) {
            self.keep_loose(self.pending.clone());
        }
        let is_quote = self.quotes_source && state == Expecting::AfterMessage;
        if is_blank(text) {
            if self.example_of.is_some() {
                self.blank.replace(line.quote());
            }
            self.state = if state == Expecting::Outside { state } else { Expecting::AfterBlank };
            return state != Expecting::Outside;
        }
        if state == Expecting::Inside && !has_pending && is_indented(text) && is_snippet(text) {
            // Most lines are such, and need no further question.
            self.go_on(line);
        } else if state == Expecting::InCorrection {
            self.go_on(line);
            self.state = state;
        } else if let Some((place, message)) =
            parse::placed_message(text).filter(|(_, message)| !message.starts_with(b"in "))
        {
            if parse::level_of(message) == Gravity::Note {
                self.note_place(place, line, Gravity::Note);
                // What a library says of itself is no help.
                self.example_of.take_if(|_| is_library(place.path));
                self.go_on(line);
                self.state = Expecting::AfterMessage;
            } else {
                self.begin(place, message, &[], line);
            }
        } else if is_indented(text)
            && let Some((row, message)) = parse::grouped_message(text).filter(|_| self.file.number > 0)
        {
            let file = std::mem::take(&mut self.file);
            if self.headings.back().is_none_or(|last| last.number < file.number) {
                self.headings.drain(..usize::from(self.headings.len() == LAST_HEADINGS));
                self.headings.push_back(file.clone());
            }
            self.headings_end = line.number + 1;
            self.begin(Place { path: &file.text, row }, message, &[&file], line);
            self.file = file;
        } else if state == Expecting::UnderPlace {
            self.read_under_place(line);
        } else if parse::quoted_place(text).is_some() {
            self.file.replace(line.quote());
            (self.state, self.example_of) = (Expecting::UnderPlace, None);
        } else if parse::may_lead(text) {
            self.pending.replace(line.quote());
            (self.state, self.example_of) = (Expecting::Outside, None);
        } else if parse::is_aside(text) {
            self.example_of.take_if(|_| text.starts_with(b"In ") || text.ends_with(b":"));
            self.go_on(line);
            if parse::offers_correction(text) && state != Expecting::Outside {
                self.state = Expecting::InCorrection;
            }
        } else if state != Expecting::Outside
            && (is_snippet(text) || is_indented(text) && state != Expecting::AfterBlank)
        {
            if has_pending && self.pending.number > 0 {
                let source = std::mem::take(&mut self.pending);
                self.add_to_example(source);
                self.quotes_source |= text.trim_ascii_start().starts_with(b"^");
            }
            if let Some(code) = self.uncoded.and_then(|_| parse::late_code_in(text)) {
                self.count_under(code);
            }
            self.go_on(line);
        } else if matches!(state, Expecting::AfterMessage | Expecting::AfterBlank)
            && !has_pending
            && (is_quote || !has_extension(text))
        {
            // It is the source only if something points into it.
            self.pending.replace(line.quote());
            (self.state, self.has_claimed_pending) = (Expecting::AfterBlank, is_quote);
            return is_quote;
        } else {
            (self.state, self.example_of) = (Expecting::Outside, None);
            if !(has_extension(text) && is_path(text)) {
                return false;
            }
            self.file.replace(line.quote());
        }
        true
    }

    fn read_under_place(&mut self, line: &Line) {
        let text = line.text.trim_ascii_start();
        if line.number == self.file.number + 1 || !text.starts_with(b"^") {
            return self.source.replace(line.quote());
        }
        let (file, source) = (std::mem::take(&mut self.file), std::mem::take(&mut self.source));
        if let Some((place, space)) = parse::quoted_place(&file.text).zip(memchr::memchr(b' ', text)) {
            self.begin(place, &text[space + 1..], &[&file, &source], line);
        }
        (self.file, self.source, self.state) = (file, source, Expecting::UnderPlace);
    }

    /// `before` are the lines of the finding that came before `line`.
    fn begin(&mut self, place: Place, message: &[u8], before: &[&Excerpt], line: &Line) {
        let (code, level) =
            (parse::code_in(message), parse::level_of(line.text.strip_prefix(b"[").unwrap_or(message)));
        if code.is_none() {
            parse::template(message, &mut self.template);
        }
        let key = code.map_or_else(|| key_of(&self.template), hash_of);
        let first = before
            .first()
            .filter(|_| parse::grouped_message(line.text).is_none())
            .map_or(line.number, |first| first.number);
        self.uncoded = (code.is_none() && before.is_empty()).then_some(key);
        if self.uncoded.is_some() {
            self.uncoded_line.replace(line.quote());
        }
        let kind = self.kinds.add_as(key, code.unwrap_or(&self.template), first);
        self.example_of = (kind.count.least == 1).then_some(key);
        if self.example_of.is_some() {
            let example = before.iter().copied().cloned().collect();
            kind.data = Complaint {
                is_coded: code.is_some(),
                level,
                message: message.into(),
                example,
                ..Complaint::default()
            };
        } else {
            kind.data.has_other_messages |= code.is_none() && kind.data.message != message;
            let mut known = kind.data.example.iter().chain(kind.data.others.iter().flatten());
            let is_one_of_few =
                kind.count.least <= FEW_OF_A_KIND || level == Gravity::Error && self.errors < FEW_ERRORS;
            if is_one_of_few && (!before.is_empty() || known.all(|other| other.text != line.text)) {
                kind.data.others.push(before.iter().copied().cloned().chain([line.excerpt()]).collect());
            }
        }
        self.files.add(place.path, first);
        self.errors += u64::from(level == Gravity::Error);
        if before.is_empty() {
            self.note_place(place, line, level);
        }
        self.go_on(line);
        self.state = Expecting::AfterMessage;
    }

    /// Moves the last finding from the kind of its message to that of the `code` that a later line of it gives.
    fn count_under(&mut self, code: &[u8]) {
        let (begun, line) =
            (self.uncoded.take().and_then(|key| self.kinds.take_back(key)), &self.uncoded_line);
        let kind = self.kinds.add(code, line.number);
        self.example_of = (kind.count.least == 1).then(|| hash_of(code));
        if self.example_of.is_some() {
            let begun =
                begun.unwrap_or_else(|| Complaint { example: vec![line.clone()], ..Complaint::default() });
            kind.data = Complaint { is_coded: true, ..begun };
        }
    }

    fn go_on(&mut self, line: &Line) {
        if self.example_of.is_some() {
            self.add_to_example(line.excerpt());
        }
        self.state = Expecting::Inside;
    }

    fn add_to_example(&mut self, line: Excerpt) {
        let Some(kind) = self.example_of.and_then(|key| self.kinds.get_mut(key)).map(|kind| &mut kind.data)
        else {
            return;
        };
        if let Some(lint) = parse::lint_in(&line.text).filter(|_| kind.lint.is_empty()) {
            kind.lint = lint.into();
        }
        kind.example_bytes += line.text.len() + 1;
        if kind.example_bytes <= MAX_EXAMPLE_BYTES {
            let follows_blank = kind
                .example
                .last()
                .is_some_and(|last| last.number + 1 == self.blank.number && last.number + 2 == line.number);
            kind.example.extend(follows_blank.then(|| self.blank.clone()));
            kind.example.push(line);
        }
    }

    fn note_place(&mut self, place: Place, line: &Line, level: Gravity) {
        // A note may be all that ties a library's error to a row that has an error of its own too.
        let row = place.row * 2 + u64::from(level == Gravity::Note);
        if self.places.len() <= MAX_PLACES
            && !is_library(place.path)
            && self.known_places.insert(combine(hash_of(place.path), row))
        {
            self.places.push(line.excerpt());
        }
    }

    /// The first few and the last few, and errors before warnings.
    fn keep_loose(&mut self, line: Excerpt) {
        if self.loose.len() == MAX_LOOSE {
            self.loose
                .remove(self.loose.iter().position(|line| !is_report(&line.text)).unwrap_or(MAX_LOOSE / 3));
        }
        self.loose.push(line);
    }
}

impl Reader for Findings {
    fn read_line(&mut self, line: &Line) -> Ownership {
        if self.is_hopeless {
            return Ownership::Foreign;
        } else if !self.read(line) {
            let others = line.offset.saturating_sub(self.bytes);
            self.is_hopeless = !self.has_been_sure
                && others * 100 > self.total.unwrap_or(line.offset.max(2 << 20)) * (100 - MIN_PERCENT);
            return Ownership::Foreign;
        }
        self.bytes += line.raw_bytes + 1;
        let is_sure = self.kinds.total > SURE_AFTER
            && self.bytes * 100 > line.offset * SURE_PERCENT
            && self.state != Expecting::Outside;
        self.has_been_sure |= is_sure;
        match is_sure {
            // Until something points into it, it may as well be the start of another output.
            true if self.has_claimed_pending => Ownership::Own,
            true => Ownership::Proven,
            false => Ownership::Counted,
        }
    }

    fn finish(mut self: Box<Self>, whole: &Whole) -> Option<Box<dyn Layout>> {
        let last = std::mem::take(&mut self.pending);
        if parse::may_lead(&last.text) || self.has_claimed_pending {
            self.keep_loose(last);
        }
        let percent = self.bytes * 100 / whole.ends.total.max(1);
        let is_log = percent < MIN_PERCENT || percent < SURE_PERCENT && whole.has_failed_console();
        (self.has_been_sure || self.kinds.total >= MIN_FINDINGS && !self.is_hopeless && !is_log)
            .then_some(self)
    }
}
