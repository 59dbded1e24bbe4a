//! Counts the findings of compilers and linters by their codes, such as `TS2322` or `no-var`.

use std::ops::Range;

use dsh_spill_scan::lanes::{Lanes, positions};
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::kinds::Kinds;
use super::pieces::Pieces;
use crate::text::Traits;
use crate::text::cuts::quote_of;
use crate::text::look::{is_hit, is_path, offset_in};
use crate::text::rules::{self, Meaning};
use crate::text::words::Severity;

const MAX_TALLIES: usize = 1024;
const MAX_QUOTE_BYTES: usize = 120;
/// A code at the start of a finding stands within so many bytes of it.
const MAX_CODE_OFFSET: usize = 200;

#[derive(Clone, Copy)]
pub struct Tally {
    pub lines: u64,
    pub first_line: u64,
    last_line: u64,
}

/// By the text that is quoted for each, in the order in which they came.
pub type Tallies = IndexMap<Vec<u8>, Tally, RandomState>;

#[derive(Default)]
pub struct Codes {
    pub codes: Tallies,
    /// The files that findings name on a line of their own, after an arrow.
    pub files: Tallies,
    pub findings: u64,
}

impl Codes {
    pub fn read(&mut self, pieces: &mut Pieces, new: Range<usize>, kinds: &Kinds) {
        for at in new {
            let piece = &pieces.list[at];
            let (text, line) = (pieces.text(at), piece.line);
            if !piece.is(Traits::HAS_CLUES) && !matches!(text, [b'A'..=b'Z', b'A'..=b'Z' | b'0'..=b'9', ..]) {
                continue;
            }
            let clues = kinds.get(piece.kind).0.clues;
            // After `In function 'f':`, a line that starts with a place is no value of a name.
            if piece.is(Traits::QUOTED | Traits::IN_JSON | Traits::ARMORED | Traits::CONTINUES)
                || piece.is(Traits::LEANS) && !clues.has_location
            {
                continue;
            }
            let has_place_below =
                || pieces.next(at).is_some_and(|next| rules::is(Meaning::Arrow, pieces.text(next)));
            let is_finding = match text {
                [b' ', ..] => {
                    clues.severity > Severity::None
                        && text.trim_ascii_start().first().is_some_and(u8::is_ascii_digit)
                }
                _ if clues.has_location => {
                    clues.severity == Severity::Failure || clues.is_warning || !is_hit(text)
                }
                [b'A'..=b'Z', b'A'..=b'Z' | b'0'..=b'9', ..] => clues.is_warning || has_place_below(),
                _ => clues.is_warning || piece.is(Traits::REPORTS),
            };
            if let Some(code) = is_finding.then(|| code_in(text)).flatten() {
                add(&mut self.codes, text, code, line);
                self.findings += 1;
                pieces.list[at].traits |= Traits::HAS_CODE;
            } else if clues.has_location
                && text[0] == b' '
                && let Some(file) = file_after_arrow(text)
            {
                add(&mut self.files, text, file, line);
            }
        }
    }
}

fn add(tallies: &mut Tallies, text: &[u8], range: Range<usize>, line: u64) {
    let known = tallies.get_index_of(&text[range.clone()]);
    let quote = || quote_of(text, range.clone(), MAX_QUOTE_BYTES).filter(|quote| quote.len() >= range.len());
    let index = known.or_else(|| {
        let (quote, is_full) = (quote()?, tallies.len() == MAX_TALLIES);
        let new = Tally { lines: 0, first_line: line, last_line: 0 };
        tallies.get_index_of(quote).or_else(|| (!is_full).then(|| tallies.insert_full(quote.into(), new).0))
    });
    if let Some(tally) = index.map(|index| &mut tallies[index]).filter(|tally| tally.last_line < line) {
        (tally.lines, tally.last_line) = (tally.lines + 1, line);
    }
}

/// Where the code of a finding is: capitals and digits near its start, or the name of a rule at its end.
pub(super) fn code_in(finding: &[u8]) -> Option<Range<usize>> {
    numbered_code(finding).or_else(|| named_code(finding.trim_ascii_end()))
}

fn numbered_code(text: &[u8]) -> Option<Range<usize>> {
    let last_capitals = |lanes: &Lanes| lanes.within(b'A'..=b'Z') & lanes.digits() >> 1 & lanes.digits() >> 2;
    positions(&text[..text.len().min(MAX_CODE_OFFSET)], last_capitals).find_map(|at| {
        let start = at + 1 - text[..=at].iter().rev().take_while(|byte| byte.is_ascii_uppercase()).count();
        let end = at + 1 + text[at + 1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let stands_alone = matches!(text[..start], [] | [.., b' ' | b'[' | b'('])
            && matches!(text[end..], [] | [b' ' | b':' | b']' | b')', ..]);
        (stands_alone && at - start < 7 && (3..=5).contains(&(end - at - 1 + usize::from(at > start))))
            .then_some(start..end)
    })
}

fn named_code(text: &[u8]) -> Option<Range<usize>> {
    let end = text.len() - usize::from(matches!(text, [.., b']' | b')']));
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-_/@=.+".contains(byte);
    let start = end - text[..end].iter().rev().take_while(is_in_name).count();
    let name = &text[start..end];
    let is_set_apart = match text[..start] {
        [.., b' ', b'['] => end < text.len(),
        [.., b' ', b'('] => end < text.len() && (name.contains(&b'-') || name.starts_with(b"report")),
        [.., b' ', b' '] => end == text.len(),
        _ => false,
    };
    (is_set_apart && matches!(name, [b'a'..=b'z' | b'@' | b'-', b'A'..=b'z', ..])).then_some(start..end)
}

fn file_after_arrow(text: &[u8]) -> Option<Range<usize>> {
    let (_, place) = rules::first_of(const { rules::Meanings::of(&[Meaning::Arrow]) }, text)?;
    let (start, length) = (offset_in(text, place), memchr::memchr(b':', place)?);
    is_path(&place[..length]).then_some(start..start + length)
}
