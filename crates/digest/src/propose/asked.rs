//! Offers the lines that the question asks for. A term counts by its rarity in this text.

use std::ops::Range;

use super::candidate::{Candidate, Group, Tier};
use super::needs::{headings, surroundings, within};
use super::{Outcome, counts};
use crate::page::notes::{Count, Note};
use crate::read::Text;
use crate::read::matches::Match;
use crate::read::pieces::Role;
use crate::text::Traits;

/// A match that is worth less asks for nothing, and so does one that is worth less than this share of the best.
const MIN_WORTH: f32 = 0.14;
const MIN_SHARE_OF_BEST: f32 = 0.15;
/// The share of its worth that a term has if it is only in a line above or beside the match.
const NEARBY: f32 = 0.5;
/// So many of the best matches are offered with their surroundings too.
const MAX_SURROUNDED: usize = 24;
const MAX_MATCHES: usize = 400;
/// So many of those that head a section are offered with as much of it, if they are worth enough.
const MAX_SECTIONS: usize = 5;
const MAX_SECTION_BYTES: usize = 12_000;
const MIN_WORTH_OF_SECTION: f32 = 0.2;
const STRETCH_BYTES: usize = 800;
/// The lines of a term that has fewer are all shown as a rule, and need no count.
const MIN_COUNTED: u64 = 12;

pub fn propose<'a>(text: &'a Text, outcome: Outcome, out: &mut Vec<Candidate<'a>>) {
    let (pieces, sought) = (&text.pieces, &text.matches.sought);
    if text.matches.matches.is_empty() {
        return;
    }
    let all = text.census.pieces as f32;
    let rarity = |count: u64| ((1.0 + all / count.max(1) as f32).ln() / (1.0 + all).ln()).powi(2);
    let of_terms: Vec<_> = sought.iter().map(|each| each.term.weight * rarity(each.pieces)).collect();
    let of_phrases: Vec<_> = sought.iter().map(|each| rarity(each.phrases)).collect();
    let sum = |worths: &[f32], terms: u64| bits(terms).map(|nth| worths[nth]).sum::<f32>();
    let patterns =
        (0..sought.len()).filter(|&nth| sought[nth].term.is_pattern).fold(0, |all, nth| all | 1 << nth);

    let heads = |at: usize| {
        pieces.list[at].section > 0 && !pieces.list[at].is(Traits::GOES_ON)
            || matches!(pieces.list[at].role, Role::Heading | Role::Subject)
    };

    // A failure is what a failed run was asked about, whatever else its description says.
    let min_worth = MIN_WORTH * if outcome.is_failed_log { 4.0 } else { 1.0 };
    let found = || text.matches.matches.iter().filter_map(|found| Some((pieces.find(found.id)?, found)));
    let mut terms_at = vec![0; pieces.list.len()];
    found().for_each(|(at, found)| terms_at[at] = found.terms);

    let (mut matches, mut last_line) = (Vec::new(), 0);
    for (at, &Match { terms, phrases, .. }) in found() {
        let (piece, own) = (&pieces.list[at], sum(&of_terms, terms) + sum(&of_phrases, phrases));
        // A search has printed a long line for what is somewhere in it.
        if terms & patterns != 0 && piece.is(Traits::CONTINUES) {
            let worth = if std::mem::replace(&mut last_line, piece.line) < piece.line { 0.6 } else { 0.3 };
            let window = Candidate::piece(text, at, "the command searched for it", Tier::Asked, worth);
            out.push(window.among(Group::of("window", piece.line, 600)));
        }
        // The lines near a match can at most double its worth.
        let as_heading = if heads(at) { 1.3 } else { 1.0 };
        if 2.0 * own * as_heading >= min_worth {
            let near =
                pieces.ancestors(at).take(4).chain(pieces.above(at).take(1)).chain(pieces.below(at).take(1));
            let nearby = near.fold(0, |all, at| all | terms_at[at]);
            let worth = own + (NEARBY * sum(&of_terms, nearby & !terms)).min(own);
            matches.push((at, terms, worth * as_heading));
        }
    }
    matches.sort_by(|a, b| b.2.total_cmp(&a.2));
    let least = matches.first().map_or(0.0, |best| min_worth.max(best.2 * MIN_SHARE_OF_BEST));
    let mut asked = 0u64;
    for (nth, &(at, terms, worth)) in
        matches.iter().take(MAX_MATCHES).take_while(|each| each.2 >= least).enumerate()
    {
        let rarest = bits(terms).max_by(|&a, &b| of_terms[a].total_cmp(&of_terms[b])).unwrap_or(0);
        let offer =
            |share: f32| Candidate::piece(text, at, "the question asks for it", Tier::Asked, worth * share);
        out.push(offer(1.6).needing(headings, 60).among(Group::of("term", rarest as u64, 700)));
        if nth < MAX_SURROUNDED {
            out.push(offer(0.8).needing(surroundings, 600).among(Group::of("surroundings", 0, 2500)));
        }
        asked |= 1 << rarest;
    }
    for (at, _, worth) in matches
        .iter()
        .take(MAX_SURROUNDED)
        .filter(|each| heads(each.0) && !outcome.is_failed_log)
        .take(MAX_SECTIONS)
        .copied()
    {
        out.extend(
            section_of(text, at)
                .map(|stretch| {
                    Candidate::pieces(
                        text,
                        stretch,
                        "the question asks for its heading",
                        Tier::Asked,
                        worth * 0.7,
                    )
                    .among(Group::of("sections", 0, 6000))
                })
                .filter(|_| worth >= least.max(MIN_WORTH_OF_SECTION)),
        );
    }
    for each in
        bits(asked).map(|nth| &sought[nth]).filter(|each| each.lines >= MIN_COUNTED && !each.term.is_part)
    {
        let Some((spelling, line)) = &each.spelling else { continue };
        let exact = counts::recount(text, spelling);
        let (at_least, line) = exact.unwrap_or((each.lines, *line));
        let note = Note::Lines(Count { at_least, is_exact: exact.is_some() }, spelling, line);
        out.push(Candidate::note(note, 0, Tier::Asked, 1.0));
    }
}

/// What stands under a line, in stretches from its start on.
fn section_of(text: &Text, heading: usize) -> impl Iterator<Item = Range<usize>> {
    let pieces = &text.pieces;
    let below = pieces.below(heading).take(pieces.list[heading].section.into());
    let (mut start, end) = (heading, heading + 1 + within(pieces, below, MAX_SECTION_BYTES).count());
    std::iter::from_fn(move || {
        let next = start + within(pieces, start..end, STRETCH_BYTES).count();
        Some(std::mem::replace(&mut start, next)..next).filter(|stretch| !stretch.is_empty())
    })
}

fn bits(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(lowest)
    })
}
