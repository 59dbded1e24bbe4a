//! Offers the names of the failing tests, as an index at the top of the page.

use foldhash::HashSet;

use super::candidate::{Candidate, Group, Tier};
use crate::page::notes::Note;
use crate::read::Text;
use crate::read::pieces::Role;
use crate::text::Traits;
use crate::text::cuts::quote_of;
use crate::text::look::{find, offset_in, without_tag};
use crate::text::rules::{self, Meaning, Meanings};

const MAX_NAMES: usize = 200;
/// Later names only get what the messages leave.
const FIRST_NAMES: usize = 50;
const MAX_NAME_BYTES: usize = 160;

pub fn propose<'a>(text: &'a Text, out: &mut Vec<Candidate<'a>>) {
    const NAMING: Meanings =
        Meanings::of(&[Meaning::TestHeading, Meaning::TestVerdict, Meaning::FailureList]);
    let pieces = &text.pieces;
    // A runner may name each test three times over. Its list has the fullest names, and its verdicts the barest.
    const ROLES: [Role; 3] = [Role::ListedTest, Role::TestHeading, Role::TestVerdict];
    let (mut names, mut seen) = (ROLES.map(|_| Vec::new()), HashSet::default());
    for at in pieces.such_that(|piece| piece.role != Role::None).take_while(|_| text.census.failures > 0) {
        let piece = &pieces.list[at];
        let Some(names) = ROLES.iter().position(|&role| role == piece.role).map(|nth| &mut names[nth]) else {
            continue;
        };
        let line = pieces.text(at);
        let has_failed = || {
            let tells = |at: usize| pieces.list[at].role == Role::Message || text.clues(at).has_location;
            piece.role != Role::TestHeading
                || piece.is(Traits::REPORTS)
                || pieces.below(at).take(piece.section.into()).any(tells)
        };
        if names.len() < MAX_NAMES && !piece.is(Traits::ARMORED) && has_failed() {
            let name = name_in(rules::first_of(NAMING, line).map_or(line, |(_, name)| name));
            // What follows a name at the end of the line before is not quoted without it.
            let start = offset_in(line, name);
            let quote = quote_of(line, start..start + name.len(), MAX_NAME_BYTES);
            let may_be_quoted = !piece.is(Traits::LEANS) || piece.role == Role::ListedTest;
            names.extend(quote.filter(|_| may_be_quoted && seen.insert(name)).map(|quote| (at, quote)));
        }
    }
    let most = names.iter().map(Vec::len).max().unwrap_or(0);
    let fullest = names.iter().position(|names| names.len() * 4 >= most * 3);
    for (nth, names) in names.iter().enumerate() {
        for (turn, &(at, quote)) in names.iter().enumerate() {
            let worth = if Some(nth) != fullest {
                0.1
            } else if turn < FIRST_NAMES {
                8.0
            } else {
                1.0
            };
            let note = Note::TopIndex(pieces.list[at].line, quote);
            out.push(
                Candidate::note(note, at, Tier::Failures, worth).among(Group::of("names", nth as u64, 500)),
            );
        }
    }
}

/// `written` is a name, perhaps with a tag before it and a time or a message after it.
fn name_in(written: &[u8]) -> &[u8] {
    let mut words = without_tag(written.trim_ascii());
    // A runner's verdict is in capitals, and a test's name is not.
    let is_verdict = |word: &[u8]| matches!(word, b"FAILED" | b"ERROR:" | b"ERROR");
    if let Some(space) = memchr::memchr(b' ', words).filter(|&space| is_verdict(&words[..space])) {
        words = &words[space + 1..];
    }
    words = words.strip_suffix(b" FAILED").unwrap_or(words);
    // A name that is an identifier ends before its message. One that is a sentence may hold anything.
    let first_word = &words[..memchr::memchr(b' ', words).unwrap_or(words.len())];
    let is_identifier = first_word.iter().rev().skip(1).any(|byte| b".:(".contains(byte));
    let ends_in_line_number = first_word.last().is_some_and(u8::is_ascii_digit)
        && first_word.contains(&b':')
        && !words[first_word.len()..].starts_with(b" #");
    let end = if is_identifier && (matches!(first_word, [.., b':' | b')']) || ends_in_line_number) {
        Some(first_word.len())
    } else {
        let marks = ["  ", " -- ", " Time elapsed"].iter().chain(is_identifier.then_some(&" - "));
        marks.filter_map(|mark| find(words, mark)).min()
    };
    let name = words[..end.unwrap_or(words.len())].trim_ascii();
    name.strip_suffix(b":").unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_told_from_its_tag_its_time_and_its_message() {
        for (written, name) in [
            ("[ERROR] adds(a.BTest)  Time elapsed: 0.1 s  ", "adds(a.BTest)"),
            ("[ERROR] a.BTest.adds -- Time elapsed: 0.1 s ", "a.BTest.adds"),
            ("  adds(a.BTest): expected:<1> but was:<2>", "adds(a.BTest)"),
            ("[ERROR]   BTest.adds:42 expected:<1> but was:<2>", "BTest.adds:42"),
            ("FAILED a.py::test_b[x y] - KeyError: 1", "a.py::test_b[x y]"),
            ("ERROR: test_a (b.C.test_a)", "test_a (b.C.test_a)"),
            ("cart › adds - twice: fast", "cart › adds - twice: fast"),
            ("spec/a_spec.rb:9 # Cart adds", "spec/a_spec.rb:9 # Cart adds"),
            ("a.BTest > adds() FAILED", "a.BTest > adds()"),
        ] {
            assert_eq!(name_in(written.as_bytes()), name.as_bytes(), "{written}");
        }
    }
}
