//! Finds the pieces that have terms of the question, and how common each term is.

use std::ops::Range;

use dsh_spill_scan::needles::{Needle, find_each};

use super::pieces::{Id, Piece, Pieces};
use super::question::{ENDINGS, MAX_TERMS, Term, terms_of};
use crate::text::Traits;
use crate::text::command::Command;
use crate::text::cuts::quote_of;
use crate::text::hints::Hints;

/// After so many pieces, it is asked again which terms are too common.
const PIECES_AT_ONCE: usize = 512;
/// A term that is in so many pieces, and in over a tenth of all, asks for nothing and is no longer looked for.
const COMMON_PIECES: u64 = 2000;

/// A stem of so many letters is the same word whatever follows it, as in `postgres` and `postgresql`.
const LONG_STEM_BYTES: usize = 6;
const MAX_ENDING_BYTES: usize = 12;

/// A piece with a bit for each term that it has, and for each that it has straight after the term before.
#[derive(Clone, Copy)]
pub struct Match {
    pub id: Id,
    pub terms: u64,
    pub phrases: u64,
}

pub struct Sought {
    pub term: Term,
    /// How many pieces have it, and how many have it straight after the term before.
    pub pieces: u64,
    pub phrases: u64,
    /// How the text first spells it, with the number of that line, and how many lines are known to spell it so.
    pub spelling: Option<(Vec<u8>, u64)>,
    pub lines: u64,
    last_line: u64,
}

impl Sought {
    /// The term has so many `bytes` from the index `from` of the piece. `rest` is the piece and what follows it.
    #[inline]
    fn count_spelling(&mut self, piece: &Piece, rest: &[u8], from: usize, bytes: usize) {
        if self.spelling.is_none() && !piece.is(Traits::CONTINUES | Traits::LEANS | Traits::ARMORED) {
            let text = &rest[..piece.length.into()];
            let quote = quote_of(text, from..text.len().min(from + bytes), 80);
            self.spelling = quote
                .filter(|&quote| quote == &rest[from..from + bytes])
                .map(|quote| (quote.into(), piece.line));
        }
        if self.last_line < piece.line
            && self.spelling.as_ref().is_some_and(|(known, _)| rest[from..].starts_with(known))
        {
            (self.lines, self.last_line) = (self.lines + 1, piece.line);
        }
    }
}

#[derive(Default)]
pub struct Matches {
    pub sought: Vec<Sought>,
    pub matches: Vec<Match>,
    /// One for each spelling of each term, with the index of that term.
    needles: Vec<(usize, Needle)>,
    pieces: u64,
}

impl Matches {
    pub fn new(hints: &Hints, command: &Command) -> Self {
        let [question, line] =
            [&hints.question, &hints.command].map(|text| text.as_deref().unwrap_or_default());
        let terms = terms_of(question, line, &command.patterns);
        let needles = terms.iter().enumerate().flat_map(|(nth, term)| {
            term.spellings.iter().filter_map(move |spelling| Some((nth, Needle::new(spelling.as_bytes())?)))
        });
        let seek = |term| Sought { term, pieces: 0, phrases: 0, spelling: None, lines: 0, last_line: 0 };
        Self { needles: needles.collect(), sought: terms.into_iter().map(seek).collect(), ..Self::default() }
    }

    pub fn read(&mut self, pieces: &Pieces, new: Range<usize>) {
        if !self.needles.is_empty() {
            pieces.list[new].chunks(PIECES_AT_ONCE).for_each(|list| self.read_some(list, &pieces.bytes));
        }
    }

    fn read_some(&mut self, list: &[Piece], bytes: &[u8]) {
        let Self { sought, needles, matches, pieces } = self;
        *pieces += list.len() as u64;
        let is_wanted = |sought: &Sought| {
            sought.pieces <= COMMON_PIECES.max(*pieces / 10)
                || sought.term.is_pattern && list.iter().any(|piece| piece.is(Traits::CONTINUES))
        };
        let (terms, needles): (Vec<usize>, Vec<_>) = needles
            .iter()
            .filter(|(nth, _)| is_wanted(&sought[*nth]))
            .map(|(nth, needle)| (nth, needle))
            .unzip();

        let offset = list[0].range().start;
        let written = &bytes[offset..list[list.len() - 1].range().end];
        let (mut at, mut ends) = (0, [None; MAX_TERMS]);
        let starts_word = |at| is_edge(written, at) || written[..at].ends_with(b"\\n");
        find_each(written, &needles, starts_word, |start, needle| {
            let (nth, sought) = (terms[needle], &mut sought[terms[needle]]);
            let Some(end) = end_of_word(written, start, &sought.term) else { return };
            at += list[at + 1..].iter().take_while(|next| next.range().start <= offset + start).count();
            // Two pairs of characters overlap by one, and two words have a mark between them at most.
            let is_near = |before: usize| before + 1 >= start && before < end;
            let is_phrase = sought.term.follows && ends[..nth].last().copied().flatten().is_some_and(is_near);
            ends[nth] = Some(end);

            let piece = &list[at];
            let none = Match { id: piece.id, terms: 0, phrases: 0 };
            let mut found = matches.pop_if(|last| last.id == piece.id).unwrap_or(none);
            sought.pieces += !found.terms >> nth & 1;
            sought.phrases += u64::from(is_phrase) & !found.phrases >> nth;
            found.terms |= 1 << nth;
            found.phrases |= u64::from(is_phrase) << nth;
            matches.push(found);
            let of_piece = piece.range().start - offset;
            sought.count_spelling(piece, &written[of_piece..], start - of_piece, end - start);
        });
    }

    pub fn forget_lost(&mut self, pieces: &Pieces) {
        self.matches.retain(|found| pieces.find(found.id).is_some());
    }
}

/// Whether a word or a part of a name may start or end there.
#[inline]
fn is_edge(text: &[u8], at: usize) -> bool {
    match text.get(at.wrapping_sub(1)..).unwrap_or_default() {
        [b'a'..=b'z', b'a'..=b'z', ..] | [b'A'..=b'Z', b'a'..=b'z', ..] | [b'0'..=b'9', b'0'..=b'9', ..] => {
            false
        }
        [b'A'..=b'Z', b'A'..=b'Z', rest @ ..] => rest.first().is_some_and(u8::is_ascii_lowercase),
        _ => true,
    }
}

/// Where the word that starts with the term at `start` ends, if it is the same word.
#[inline]
fn end_of_word(text: &[u8], start: usize, term: &Term) -> Option<usize> {
    let of_term = text.len().min(start + term.spellings[0].len());
    let most = if term.is_stem { MAX_ENDING_BYTES } else { 0 };
    let end = (of_term..=text.len().min(of_term + most)).find(|&end| is_edge(text, end))?;
    let is_known = |rest: &[u8]| ENDINGS.iter().any(|ending| rest.eq_ignore_ascii_case(ending.as_bytes()));
    let is_same_word = match &text[of_term..end] {
        [] => true,
        _ if of_term - start >= LONG_STEM_BYTES => true,
        // A letter may be doubled, as in `running` and `stopped`.
        rest @ [first, after @ ..] => is_known(rest) || *first == text[of_term - 1] && is_known(after),
    };
    is_same_word.then_some(end)
}
