//! Gives each line its role, by the rules that it matches and the lines before it.

use super::diff::Diff;
use super::glance::Glance;
use super::pieces::{Piece, Pieces, Role};
use crate::text::Traits;
use crate::text::clues::{Clues, is_pass, names_a_type};
use crate::text::command::Command;
use crate::text::look::{indent_of, is_indented, is_snippet, unindented, without_tag};
use crate::text::rules::{self, Meaning, Meanings};

const WATCHED: Meanings = Meanings::of(&[
    Meaning::Harmless,
    Meaning::Total,
    Meaning::TestHeading,
    Meaning::TestVerdict,
    Meaning::FailureList,
    Meaning::ListedFailure,
    Meaning::Banner,
    Meaning::Command,
    Meaning::DiffStart,
    Meaning::Commit,
    Meaning::MailSubject,
]);
/// Those that matter only within the report of a test.
const IN_TEST: Meanings = WATCHED.and(Meanings::of(&[
    Meaning::Pass,
    Meaning::PassEnding,
    Meaning::ReportEnd,
    Meaning::Message,
    Meaning::Expectation,
    Meaning::Explanation,
    Meaning::BeforeMessage,
]));

const MAX_TEST_LINES: u64 = 1000;
/// A numbered item heads a test's report as often as it does anything else.
const MAX_NUMBERED_LINES: u64 = 60;
/// A longer block between two fences is taken for a fence that was never closed.
const MAX_FENCED_LINES: u64 = 100;

#[derive(Default)]
pub struct Roles {
    test: Option<Test>,
    /// In a runner's list of failing tests: how far its entries are indented, once the first has shown that.
    list: Option<Option<usize>>,
    /// A block of code in a document goes on up to this line at most.
    fenced_until: u64,
    awaits_subject: bool,
    pub is_after_blank: bool,
}

/// The report of a failing test, while it is read.
struct Test {
    indent: usize,
    last_line: u64,
    /// The meaning of its latest line.
    previous: Option<Meaning>,
}

impl Roles {
    pub fn is_in_test(&self) -> bool {
        self.test.is_some()
    }

    pub fn read_blank(&mut self) {
        self.is_after_blank = true;
        self.list.take_if(|entries| entries.is_some());
    }

    /// Takes a line that is neither blank nor in a hunk, and has not been added to `pieces`.
    #[inline]
    pub fn read(
        &mut self,
        piece: &mut Piece,
        text: &[u8],
        (glance, clues): (&Glance, &Clues),
        around: (&Pieces, &Command, &mut Diff),
    ) {
        let (pieces, command, diff) = around;
        let is_after_blank = std::mem::take(&mut self.is_after_blank);
        if text.starts_with(b"```") {
            let closes = piece.line <= self.fenced_until && text.trim_ascii_end() == b"```";
            self.fenced_until = if closes { 0 } else { piece.line + MAX_FENCED_LINES };
        } else if command.echoed(text) {
            return self.begin_part(piece, Role::Banner);
        }
        let meaning = match self.test {
            Some(_) => rules::first_of(IN_TEST, text).map(|(meaning, _)| meaning),
            None => glance.meaning(text),
        };
        piece.role = diff.read_other(pieces, piece, text, meaning);
        if matches!(piece.role, Role::File | Role::Commit) {
            (self.test, self.fenced_until, self.awaits_subject) = (None, 0, piece.role == Role::Commit);
            return;
        } else if piece.line <= self.fenced_until && meaning != Some(Meaning::Banner) {
            return piece.traits |= Traits::QUOTED;
        } else if self.awaits_subject && (is_after_blank || meaning == Some(Meaning::MailSubject)) {
            self.awaits_subject = false;
            if is_indented(text) || meaning.is_some() {
                return piece.role = Role::Subject;
            }
        }
        if meaning.is_some() || self.test.is_some() || self.list.is_some() {
            self.read_closely(piece, text, *clues, meaning, (pieces, is_after_blank));
        }
    }

    pub fn begin_part(&mut self, piece: &mut Piece, role: Role) {
        (*self, piece.role) = (Self::default(), role);
    }

    fn read_closely(
        &mut self,
        piece: &mut Piece,
        text: &[u8],
        clues: Clues,
        meaning: Option<Meaning>,
        (pieces, is_after_blank): (&Pieces, bool),
    ) {
        let indent = indent_of(text);
        self.test.take_if(|test| piece.line > test.last_line || test.indent > 1 && indent < test.indent);
        let is_numbered = unindented(text)[0].is_ascii_digit();
        let is_item = is_numbered
            && (!is_after_blank || self.test.as_ref().is_some_and(|test| indent > test.indent + 1));
        match meaning {
            Some(Meaning::Banner) if !clues.is_pass => return self.begin_part(piece, Role::Banner),
            Some(Meaning::ReportEnd) if rules::is(Meaning::Banner, text) => {
                return self.begin_part(piece, Role::Banner);
            }
            Some(Meaning::Command) if !is_added_line(text, pieces) => {
                return self.begin_part(piece, Role::Command);
            }
            Some(Meaning::TestHeading) if !is_item => {
                let last_line = piece.line + if is_numbered { MAX_NUMBERED_LINES } else { MAX_TEST_LINES };
                (self.test, self.list) = (Some(Test { indent, last_line, previous: None }), None);
                return piece.role = Role::TestHeading;
            }
            Some(Meaning::FailureList) => {
                (self.test, self.list) = (None, Some(None));
                piece.role =
                    if text.trim_ascii_end().ends_with(b":") { Role::None } else { Role::ListedTest };
                return;
            }
            Some(Meaning::Total) => piece.role = Role::Total,
            Some(Meaning::TestVerdict) => piece.role = Role::TestVerdict,
            Some(Meaning::ListedFailure) => piece.role = Role::ListedTest,
            Some(Meaning::Pass | Meaning::ReportEnd) => {}
            Some(Meaning::PassEnding) if is_pass(text) => {}
            // pytest draws a rule between two frames.
            Some(Meaning::Harmless) if !piece.is(Traits::WORDLESS) => {}
            _ => return self.read_within(piece, text, meaning),
        }
        (self.test, self.list) = (None, None);
    }

    /// Takes a line that neither starts nor ends a test's report or a list of them.
    fn read_within(&mut self, piece: &mut Piece, text: &[u8], meaning: Option<Meaning>) {
        if let Some(test) = &mut self.test {
            let previous = std::mem::replace(&mut test.previous, meaning);
            let is_message = match meaning {
                Some(Meaning::Explanation) => previous != meaning,
                Some(Meaning::Message) => true,
                Some(Meaning::BeforeMessage) => false,
                _ => previous == Some(Meaning::BeforeMessage) || names_a_type(unindented(text)),
            };
            piece.traits |= Traits::IN_TEST;
            if is_message || meaning == Some(Meaning::Expectation) {
                piece.role = if is_message { Role::Message } else { Role::Expectation };
            }
        } else if let Some(entries) = &mut self.list {
            // Entries are indented, perhaps behind a tag, and the lines between them are the rest of their messages.
            let lead = &text[..text.len() - without_tag(text).len()];
            let is_entry = (is_indented(lead) || lead.ends_with(b"  ")) && lead.len() < text.len();
            if is_entry && *entries.get_or_insert(lead.len()) == lead.len() {
                piece.role = Role::ListedTest;
            } else if entries.is_none() || lead.len() == text.len() {
                self.list = None;
            }
        }
    }
}

#[inline]
pub fn meaning_outside_tests(text: &[u8]) -> Option<Meaning> {
    let has_gutter =
        !text.first().is_some_and(u8::is_ascii_alphabetic) && text.iter().take(7).any(|&byte| byte == b'|');
    if has_gutter && is_snippet(text) {
        None
    } else {
        rules::first_of(WATCHED, text).map(|(meaning, _)| meaning)
    }
}

/// A plus starts a command that a shell traces, but also a line of a diff or an item of a list.
fn is_added_line(text: &[u8], pieces: &Pieces) -> bool {
    let has_sign = |piece: &Piece| match pieces.bytes[piece.range()] {
        [b'-', b' ', ..] => true,
        [b'+', b' ', ..] => piece.role != Role::Command,
        _ => false,
    };
    text[0] == b'+' && (text.starts_with(b"+  ") || pieces.list.iter().rev().take(6).any(has_sign))
}
