//! Offers the shell's markers, and the banners that part one output from the next, with the ends of each part.

use super::Outcome;
use super::candidate::{Candidate, Group, Tier};
use super::needs::within;
use crate::read::Text;
use crate::read::pieces::Role;
use crate::text::Traits;
use crate::text::look::is_blank;
use crate::text::shell::MAX_IN_A_ROW;

const MAX_BANNERS: usize = 1000;
const FEW_PARTS: usize = 8;
/// The steps of a long build have banners too, and most of those steps are of no interest.
const FEW_COMMANDS: usize = 4;
/// Where the parts are few, one of up to so many bytes is offered whole, and a longer one by so much of each end.
const SHORT_PART_BYTES: usize = 3000;
const END_BYTES: usize = 700;

pub fn propose(text: &Text, outcome: Outcome, out: &mut Vec<Candidate>) {
    let (pieces, stderr) = (&text.pieces, text.pieces.find(text.stderr));
    // A command can print what looks like a marker. Those that count stand at an end of a stream.
    let is_marker = |&at: &usize| pieces.list[at].role == Role::Marker;
    let between = stderr.into_iter().flat_map(|at| {
        [at].into_iter()
            .chain(pieces.above(at).take(MAX_IN_A_ROW).take_while(is_marker))
            .chain(pieces.next(at).filter(is_marker))
    });
    let markers =
        text.closing_markers().chain(between).chain((0..pieces.list.len().min(1)).filter(is_marker));
    out.extend(markers.map(|at| Candidate::piece(text, at, "a marker of the shell", Tier::Markers, 1.0)));

    let (mut banners, mut commands): (Vec<_>, Vec<_>) = pieces
        .such_that(|piece| matches!(piece.role, Role::Banner | Role::Command))
        .partition(|&at| pieces.list[at].role == Role::Banner);
    // Of commands in a row, only the last has printed anything.
    let has_output = |&at: &usize| {
        text.census.commands <= FEW_COMMANDS as u64
            || pieces.next(at).is_none_or(|next| pieces.list[next].role != Role::Command)
    };
    commands.retain(has_output);
    if commands.len() <= FEW_COMMANDS || !outcome.is_failed_log {
        banners.extend(commands);
    }
    banners.extend(stderr);
    banners.sort_unstable();
    banners.truncate(MAX_BANNERS);
    let is_console = outcome.is_failed_log && text.census.is_console();
    let worth = if is_console {
        0.08
    } else if banners.len() <= FEW_PARTS {
        8.0
    } else {
        0.5
    };
    let banner =
        |&at: &usize| Candidate::piece(text, at, "a banner, or an end of its part", Tier::Standouts, worth);
    out.extend(
        banners.iter().map(|at| banner(at).needing(lines_beside, 120).among(Group::of("banners", 0, 500))),
    );

    // What comes before a diff or after it is the output of another command.
    let diff = text.diff.files.first().filter(|file| file.commit == 0 && file.first_line > 1);
    banners.extend(diff.and_then(|file| pieces.start_of_line(file.first_line, 0)));
    let diff = text.diff.files.last().filter(|file| file.commit == 0);
    banners.extend(diff.and_then(|_| pieces.start_of_line(text.diff.last_line + 1, 0)?.checked_sub(1)));
    banners.sort_unstable();
    banners.dedup();
    if (1..=FEW_PARTS).contains(&banners.len()) && !is_console {
        let starts = [0].into_iter().chain(banners.iter().map(|&at| at + 1));
        for part in
            starts.zip(banners.iter().copied().chain([pieces.list.len()])).map(|(start, end)| start..end)
        {
            let first = within(pieces, part.clone(), SHORT_PART_BYTES).count();
            if first == part.len() && first > 0 {
                out.push(Candidate::pieces(text, part, "a short part", Tier::Standouts, 0.4));
            } else if !outcome.is_failed_log {
                let [first, last] = [
                    within(pieces, part.clone(), END_BYTES).count(),
                    within(pieces, part.clone().rev(), END_BYTES).count(),
                ];
                let ends = [part.start..part.start + first, part.end - last..part.end]
                    .into_iter()
                    .filter(|end| !end.is_empty());
                out.extend(
                    ends.map(|end| Candidate::pieces(text, end, "an end of a part", Tier::Standouts, 0.3)),
                );
            }
        }
    }
}

fn lines_beside(text: &Text, at: usize, wanted: &mut Vec<usize>) {
    let pieces = &text.pieces;
    let has_text = |&line: &usize| !is_blank(pieces.text(line));
    let beside =
        pieces.above(at).take(4).find(has_text).into_iter().chain(pieces.below(at).take(4).find(has_text));
    wanted.extend(beside.filter(|&line| !pieces.list[line].is(Traits::BINARY)));
}
