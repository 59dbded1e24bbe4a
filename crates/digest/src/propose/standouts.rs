//! Offers what stands out where most is alike: an odd value, a rare line, or a failure among data.

use foldhash::HashSet;

use super::Outcome;
use super::candidate::{Candidate, Group, Tier};
use super::needs::{headings, within};
use crate::read::Text;
use crate::read::census::spread_over;
use crate::read::pieces::{Piece, Role};
use crate::read::watch::Oddity;
use crate::text::Traits;
use crate::text::key::without_numbers;
use crate::text::look::{after_hit, indent_of, is_code, is_prose, unindented};
use crate::text::words::Severity;

/// A text is regular if nearly all of its lines are of kinds, or of families, that have so many.
const COMMON_LINES: u32 = 12;
/// Where more lines than this stand out in one way, they are the text's content.
const FEW: usize = 60;
/// A family with no more kinds than this is one line with a word that varies.
const FEW_KINDS: u32 = 12;
const MAX_RARE: usize = 400;
const MAX_CLUSTER_BYTES: usize = 3000;
const MAX_FOLLOWING_BYTES: usize = 400;

pub fn propose(text: &Text, outcome: Outcome, out: &mut Vec<Candidate>) {
    let (list, census) = (&text.pieces.list, &text.census);
    // A failure that is told in words comes first.
    let scale = if outcome.is_failed_log && census.reports > census.verdicts { 0.2 } else { 1.0 };
    let [by_kinds, by_families] = text
        .kinds
        .lines_in_groups_of(COMMON_LINES)
        .map(|lines| lines * 100 >= census.pieces * 85 && text.diff.bytes * 2 < census.bytes);
    let has_mentions = text.json.bytes * 2 > census.bytes || !census.is_mostly_content();
    let (mut rare, mut strays, mut messages) = (Vec::new(), Vec::new(), HashSet::default());
    for (at, piece) in list.iter().enumerate() {
        if piece.is(Traits::WORDLESS | Traits::QUOTED | Traits::IN_TEST)
            || matches!(piece.role, Role::Marker | Role::File | Role::HunkHeader)
        {
            continue;
        }
        let is_plain_repeat =
            piece.ordinal >= COMMON_LINES && !piece.is(Traits::HAS_CLUES | Traits::OUT_OF_TABLE);
        if is_plain_repeat && piece.oddity.is_none() {
            continue;
        }
        let ((kind, family), line) = (text.kind(at), text.pieces.text(at));
        if let Some(oddity) = piece.oddity {
            let worth = worth_of(oddity, piece) * if kind.clues.is_pass { 0.25 } else { scale };
            let group = Group::of("odd", oddity as u64, 1000);
            out.push(
                Candidate::piece(text, at, oddity.describe(), Tier::Standouts, worth)
                    .needing(with_what_follows, 60)
                    .among(group),
            );
        }
        let is_variant = piece.ordinal == 1
            && family.kinds <= FEW_KINDS
            && family.lines >= 100
            && u64::from(family.lines) * 40 > census.pieces;
        let is_rare = by_families && family.lines < COMMON_LINES || by_kinds && kind.count < COMMON_LINES / 2;
        if is_variant || piece.is(Traits::OUT_OF_TABLE) || is_rare && !piece.is(Traits::CONTINUES) {
            rare.push((
                at,
                if is_variant { 1 } else { family.lines.min(200) + 4 * (piece.ordinal - 1).min(200) },
            ));
        }
        let is_data = || {
            line.starts_with(b"{\"")
                || has_mentions
                    && (piece.is(Traits::IN_JSON) || !is_code(line.trim_ascii()) && !is_prose(line))
        };
        if kind.clues.severity == Severity::Failure
            && !outcome.is_failed_log
            && strays.len() <= FEW
            && is_data()
            && (kind.count <= FEW as u32 || messages.insert(without_numbers(line)))
        {
            strays.push(at);
        }
    }
    let scale_for = |count: usize| scale * (FEW as f32 / count as f32).min(1.0).sqrt();
    let offer = |at, why, worth| {
        Candidate::piece(text, at, why, Tier::Standouts, worth)
            .needing(with_what_follows, 60)
            .among(Group::of(why, 0, 1000))
    };
    let worth = 0.5 * scale_for(rare.len());
    // Rare lines that stand close together are one event, or one output of another sort.
    for cluster in rare.chunk_by(|a, b| list[b.0].id - list[a.0].id <= 5).filter(|cluster| cluster.len() > 1)
    {
        let last = cluster[cluster.len() - 1].0;
        let end = last
            + 1
            + usize::from(text.pieces.next(last).is_some_and(|next| text.kind(next).0.count < FEW as u32));
        let whole = Candidate::pieces(
            text,
            cluster[0].0..end,
            "it is among rare lines",
            Tier::Standouts,
            worth / if cluster.len() < 16 { 1.0 } else { 2.0 },
        );
        out.extend(
            Some(whole.among(Group::of("clusters", 0, 1000)))
                .filter(|whole| whole.bytes <= MAX_CLUSTER_BYTES),
        );
    }
    rare.sort_by_key(|&(_, lines)| lines);
    rare.truncate(MAX_RARE);
    propose_hits(text, out);
    out.extend(
        rare.iter()
            .map(|&(at, lines)| offer(at, "few lines are like it", worth / (1.0 + lines as f32 / 16.0))),
    );
    let worth = if strays.len() > FEW { 0.12 } else { 0.5 };
    out.extend(strays.first().map(|&at| offer(at, "it has the first failure word", 1.0)));
    out.extend(strays.iter().map(|&at| {
        offer(at, "it has a failure word", worth / (1.0 + list[at].ordinal.min(20) as f32 / 8.0))
    }));
}

/// Where a search has printed mostly context, the hits are what it was for.
fn propose_hits(text: &Text, out: &mut Vec<Candidate>) {
    let pieces = &text.pieces;
    let place_in = |at: usize| {
        after_hit(pieces.text(at)).map(|rest| &pieces.text(at)[..pieces.text(at).len() - rest.len()])
    };
    let is_context = |&at: &usize| place_in(at).is_some_and(|place| place.ends_with(b"-"));
    if spread_over(0..pieces.list.len(), 16).filter(is_context).count() < 6 {
        return;
    }
    let (mut file, mut of_file) = (&b""[..], 0.0);
    for (at, place) in (0..pieces.list.len()).filter_map(|at| Some((at, place_in(at)?.strip_suffix(b":")?))) {
        let name = &place[..memchr::memrchr(b':', place).unwrap_or(0)];
        of_file = if std::mem::replace(&mut file, name) == name { of_file + 1.0 } else { 0.0 };
        let hit = Candidate::piece(
            text,
            at,
            "a hit among its context",
            Tier::Standouts,
            0.5 + 0.5 / (1.0 + of_file),
        );
        out.push(hit.among(Group::of("hits", 0, 1200)));
    }
}

/// It counts for more, the more of the text is like it. These are not fitted, since labels mark only failures.
fn worth_of(oddity: Oddity, piece: &Piece) -> f32 {
    let share = f32::from(piece.compared_with) / 255.0;
    match oddity {
        Oddity::FirstRareValue => 0.05 + 1.2 * share,
        Oddity::Turn => 0.03 + 0.9 * share,
        Oddity::Outlier | Oddity::RareValue => 0.03 + 0.7 * share,
        Oddity::NewValue => 0.3 * share,
        Oddity::Extreme | Oddity::Sample => 0.1 * share,
    }
}

/// What it stands under, and unless it is a row among rows, the rest of its record.
fn with_what_follows(text: &Text, at: usize, wanted: &mut Vec<usize>) {
    let pieces = &text.pieces;
    headings(text, at, wanted);
    let (kind, family) = text.kind(at);
    // What was being done when trouble came.
    if kind.clues.severity >= Severity::Trouble
        && u64::from(family.lines) * 4 < text.census.pieces
        && !pieces.list[at].is(Traits::IN_JSON | Traits::REPORTS)
    {
        wanted.extend(within(pieces, pieces.above(at).take(6), MAX_FOLLOWING_BYTES / 2));
    }
    // A comment speaks of the line below it.
    wanted.extend(
        pieces
            .next(at)
            .filter(|_| matches!(unindented(pieces.text(at)), [b'#', b' ', ..] | [b'/', b'/', ..])),
    );
    if u64::from(family.lines) * 2 < text.census.pieces {
        let is_of_record = |&next: &usize| {
            let (kind, of_next) = text.kind(next);
            let is_under = indent_of(pieces.text(next)) > indent_of(pieces.text(at));
            // Where its family comes again and again, so do the lines between, unless each line is a row by itself.
            let is_between = family.lines >= COMMON_LINES
                && pieces.list[at].compared_with < 128
                && pieces.list[next].is(Traits::RUNS_ON);
            kind.key != 0 && of_next.key != family.key && (is_under || is_between && kind.clues.has_location)
        };
        wanted.extend(within(pieces, pieces.below(at).take(6).take_while(is_of_record), MAX_FOLLOWING_BYTES));
    }
}
