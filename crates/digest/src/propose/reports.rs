//! Offers each different message that a tool has reported, with one whole example, and a count of those that repeat.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use indexmap::map::Entry;

use super::candidate::{Candidate, Group, Tier};
use super::ranked::Ranking;
use super::records::{changed_lines, example, heads_trace, is_in_library, own_place_above, record};
use super::{Outcome, counts};
use crate::read::Text;
use crate::read::pieces::{Piece, Role};
use crate::text::Traits;
use crate::text::clues::first_failure;
use crate::text::cuts::quote_of;
use crate::text::key::{Key, combine, hash_of, without_numbers};
use crate::text::look::{find, is_indented, offset_in};
use crate::text::words::Severity;

/// A message that comes no more often than this is offered each time.
const FEW: u32 = 8;
/// With more messages than this, the ranking adds nothing to their examples.
const MANY: usize = 40;
const MAX_OF_A_FAMILY: u32 = 200;
const MAX_MESSAGES: usize = 2000;
const MAX_QUOTE_BYTES: usize = 100;
/// About what an example takes besides its message.
const EXAMPLE_BYTES: usize = 200;

/// Messages that differ in their free-standing numbers alone.
struct Message {
    /// The indices of its first pieces.
    firsts: Vec<usize>,
    count: u32,
    /// How many lines have just the words of the first.
    alike: u64,
    /// The last of those.
    line: u64,
    /// The piece of it that the ranking thinks most of.
    best: usize,
}

pub fn propose<'a>(text: &'a Text, outcome: Outcome, ranking: &mut Ranking, out: &mut Vec<Candidate<'a>>) {
    let (pieces, census) = (&text.pieces, &text.census);
    if census.reports + census.test_headings + text.codes.findings == 0 {
        return;
    }
    let mut messages = IndexMap::<Key, Message, RandomState>::default();
    let mut of_families = HashMap::<Key, u32>::default();
    let may_tell = |piece: &Piece| piece.role != Role::None || piece.is(Traits::REPORTS | Traits::HAS_CODE);
    let mut told: Vec<_> = pieces.such_that(may_tell).filter(|&at| tells_why(text, at)).collect();
    // Two tests may have one message, and differ in what they got.
    let of_tests =
        told.iter().filter(|&&at| matches!(pieces.list[at].role, Role::Message | Role::Expectation));
    let changes: Vec<_> =
        of_tests.flat_map(|&at| changed_lines(text, at)).filter(|&at| !tells_why(text, at)).collect();
    told.extend(changes);
    for &at in &told {
        let words = words_of(text, at);
        let rest = wrapped_rest(text, at).map_or(0, |rest| without_numbers(pieces.text(rest)));
        let entry = messages.entry(combine(without_numbers(words), rest));
        // No page has room for more different messages of one family, and a flood of them would fill the memory.
        let mut is_new_and_spare = || {
            matches!(entry, Entry::Vacant(_))
                && *of_families
                    .entry(combine(text.kind(at).1.key, text.code(at).map_or(0, hash_of)))
                    .and_modify(|seen| *seen += 1)
                    .or_insert(1)
                    > MAX_OF_A_FAMILY
        };
        if entry.index() == MAX_MESSAGES || is_new_and_spare() {
            if !census.is_console() {
                ranking.pass_over(at);
            }
            continue;
        }
        let message = entry.or_insert(Message { firsts: Vec::new(), count: 0, alike: 0, line: 0, best: at });
        message.count += 1;
        message.firsts.extend((message.count <= FEW).then_some(at));
        if message.line < pieces.list[at].line && words_of(text, message.firsts[0]) == words {
            (message.alike, message.line) = (message.alike + 1, pieces.list[at].line);
        }
        // A long build may report a failure that it got over, and its ranking knows best which one ended it.
        if census.is_console() && ranking.worth(at) > ranking.worth(message.best) {
            message.best = at;
        }
        if !census.is_console() && (message.count > 1 && !is_detail(text, at) || told.len() > MANY) {
            ranking.pass_over(at);
        }
    }

    let tier = if outcome.has_failed { Tier::Failures } else { Tier::Standouts };
    let findings_share = (text.codes.findings as f32 * 16.0 / census.pieces as f32).min(1.0);
    let mut of_kinds = HashMap::<Key, u32>::default();
    for (nth, message) in messages.values().enumerate() {
        let (at, piece) = (message.best, &pieces.list[message.best]);
        let is_failure = piece.is(Traits::REPORTS | Traits::IN_TEST)
            || piece.role == Role::TestHeading
            // Codes of style that start with E have three digits.
            || matches!(text.code(at), Some([b'E', _, _, _, b'0'..=b'9']))
            || text.clues(at).severity >= Severity::Trouble && !text.clues(at).is_warning;
        let least = match () {
            _ if !is_failure && census.reports > census.verdicts => 0.03 * findings_share,
            _ if !is_failure => findings_share * if outcome.has_failed { 2.0 } else { 0.3 },
            _ if census.is_console() && !piece.is(Traits::IN_TEST) => ranking.weights.least_in_console,
            _ if census.is_console() => ranking.weights.least_in_test,
            // Nothing but one tool's findings or one runner's tests, of which the first and the commonest matter most.
            _ if is_detail(text, at) => 2.0,
            _ => 3.0,
        };
        let by_place = if is_in_library(text, at) { 0.4 } else { 1.0 }
            * if nth == 0 && !census.is_console() { 4.0 } else { 1.0 };
        // A name with a digit in it makes another message, but one that is much like the first.
        let of_kind = *of_kinds.entry(text.kind(at).0.key).and_modify(|seen| *seen += 1).or_insert(1) as f32;
        let least = least * by_place * (1.0 + (message.count as f32).ln() / 6.0)
            / (1.0 + ((of_kind - 1.0) / 2.0).powi(2));
        let worth = if is_failure && census.is_console() { ranking.worth(at).max(least) } else { least };
        if of_kind > FEW as f32 && !census.is_console() {
            ranking.pass_over(at);
        }
        let of_family = if is_detail(text, at) { 0 } else { text.kind(at).1.key };
        let group = Group::of("message", text.code(at).map_or(of_family, hash_of), 700);
        let whole = |at, worth| {
            Candidate::piece(text, at, "it reports a failure", tier, worth).needing(example, EXAMPLE_BYTES)
        };
        out.push(whole(at, worth * 0.7).among(group));
        // Where there is no room for every example, there may be for every message.
        let group = Group { key: !group.key, half_bytes: 250.0 };
        out.push(
            Candidate::piece(text, at, "it reports a failure", tier, worth).needing(bare, 0).among(group),
        );
        if is_detail(text, at) {
            continue;
        } else if message.count <= FEW {
            let is_news = |&&other: &&usize| {
                let place = |at| {
                    pieces
                        .next(at)
                        .filter(|&next| text.clues(next).has_location)
                        .map(|next| pieces.text(next))
                };
                other != at
                    && (piece.is(Traits::IN_TEST)
                        || pieces.text(other) != pieces.text(at)
                        || place(other) != place(at))
            };
            out.extend(
                message
                    .firsts
                    .iter()
                    .filter(is_news)
                    .map(|&other| whole(other, least * 0.15).among(Group::of("repeated", 0, 1500))),
            );
        } else if message.alike > FEW.into()
            && !piece.is(Traits::HAS_CODE)
            && pieces.may_quote(message.firsts[0])
        {
            let (first, words) = (message.firsts[0], words_of(text, message.firsts[0]));
            let start = offset_in(pieces.text(first), words);
            let quote = quote_of(pieces.text(first), start..start + words.len(), MAX_QUOTE_BYTES);
            let count =
                quote.filter(|quote| offset_in(pieces.text(first), quote) >= start && quote.len() > 8);
            let note =
                count.map(|quote| counts::lines_with(text, quote, message.alike, pieces.list[first].line));
            out.extend(
                note.map(|note| {
                    Candidate::note(note, first, tier, least).among(Group::of("repeats", 0, 200))
                }),
            );
        }
    }
    let totals = (0..pieces.list.len()).rev().find(|&at| pieces.list[at].role == Role::Total);
    out.extend(
        totals.map(|at| Candidate::piece(text, at, "a runner's own count", tier, 0.5).needing(record, 0)),
    );
}

/// The second line of a finding that was wrapped, which ends with its code.
fn wrapped_rest(text: &Text, at: usize) -> Option<usize> {
    let is_rest = |&next: &usize| text.pieces.text(next).ends_with(b"]") && !text.clues(next).has_location;
    text.pieces.next(at).filter(|_| text.clues(at).has_location).filter(is_rest)
}

/// A message says little without the file or the test that it stands under, or the place under it.
fn bare(text: &Text, at: usize, wanted: &mut Vec<usize>) {
    let pieces = &text.pieces;
    let is_test = |&above: &usize| pieces.list[above].role == Role::TestHeading;
    let file =
        pieces.parent(at).filter(|_| pieces.list[at].is(Traits::HAS_CODE) && is_indented(pieces.text(at)));
    let place = pieces.next(at).filter(|&next| {
        !text.clues(at).has_location && text.clues(next).has_location && pieces.text(next).len() < 160
    });
    wanted.extend(own_place_above(text, at).into_iter().chain(wrapped_rest(text, at)));
    wanted.extend(pieces.ancestors(at).find(is_test).into_iter().chain(file).chain(place));
}

/// Whether the piece says what went wrong. A test's heading does only if its report has no line that is known to.
fn tells_why(text: &Text, at: usize) -> bool {
    let (pieces, piece) = (&text.pieces, &text.pieces.list[at]);
    let has = |heading: usize, roles: &[Role]| {
        let mut report = pieces.below(heading).take(usize::from(pieces.list[heading].section).max(1));
        report.any(|at| roles.contains(&pieces.list[at].role))
    };
    match piece.role {
        Role::Message => true,
        Role::Expectation => {
            let heading = pieces.ancestors(at).find(|&above| pieces.list[above].role == Role::TestHeading);
            let is_first = || {
                pieces
                    .above(at)
                    .take_while(|&above| Some(above) > heading)
                    .all(|above| pieces.list[above].role != Role::Expectation)
            };
            heading.is_some_and(|heading| is_first() && !has(heading, &[Role::Message]))
        }
        Role::TestHeading => piece.is(Traits::REPORTS) && !has(at, &[Role::Message, Role::Expectation]),
        Role::TestVerdict | Role::ListedTest => text.census.test_headings == 0 && piece.is(Traits::REPORTS),
        Role::Total => false,
        _ => piece.is(Traits::REPORTS | Traits::HAS_CODE) && !heads_trace(text, at),
    }
}

/// It is in the report of a test, and is not its message.
fn is_detail(text: &Text, at: usize) -> bool {
    let piece = &text.pieces.list[at];
    piece.is(Traits::IN_TEST) && !matches!(piece.role, Role::Message | Role::Expectation)
}

/// The piece without the place or the name that it starts with.
fn words_of(text: &Text, at: usize) -> &[u8] {
    let (piece, line) = (&text.pieces.list[at], text.pieces.text(at).trim_ascii());
    let start = match line {
        [b'E', b' ', ..] => Some(1),
        [b'<', ..] => first_failure(line),
        _ if piece.role == Role::ListedTest => find(line, " - ").map(|dash| dash + 3),
        _ if text.clues(at).has_location => {
            memchr::memchr(b' ', line).filter(|&space| line[space - 1] == b':')
        }
        _ => None,
    };
    line[start.unwrap_or(0)..].trim_ascii_start()
}
