//! The one place where the room is spent. Candidates are taken tier by tier, and the ends get all that is left.

mod filling;
mod needed;

use filling::{Filling, line_share};
pub use needed::needed;

use crate::page::Page;
use crate::page::notes::Note;
use crate::propose::{Candidates, Tier};
use crate::read::Text;
use crate::room::{ASKED_BYTES, Budget, Reading, STANDOUT_BYTES, UNPRUNED_ROOM};

/// A candidate that is worth less says no more than as many bytes of the ends would.
const MIN_WORTH: f32 = 0.05;
/// The same in the log of a failed run, whose ends say little, and for a hunk.
const MIN_FAILURE_WORTH: f32 = 0.01;
/// Among so many lines, a long one must not keep the others out of an end.
const MANY_LINES: u64 = 100;
const FEW_LINES_BYTES: usize = 240;
const KEY_LINES_BYTES: usize = 2000;

/// Chooses a page. The `notes` about the whole text come first, as far as they fit.
pub fn select<'a>(text: &'a Text, candidates: &Candidates, notes: &[Note], budget: Budget) -> Page<'a> {
    let Budget { room, for_question, reading } = budget;
    let mut filling = Filling::new(text, candidates, room > UNPRUNED_ROOM);
    let own = room - for_question;
    let has_failures = candidates.best(MIN_WORTH).any(|candidate| candidate.tier == Tier::Failures);
    // What comes last must not find the page full.
    let for_key_lines =
        if has_failures { KEY_LINES_BYTES.min(room.saturating_sub(UNPRUNED_ROOM)) } else { 0 };
    let for_repeats = if text.usual.count > 0 { room / 32 } else { 0 };
    filling.limit = room - for_key_lines - for_repeats;
    if text.lines >= MANY_LINES && reading != Reading::Spill {
        filling.max_line_bytes = line_share(room);
    }

    let (start, failures, others) = match reading {
        Reading::FailedLog => (FEW_LINES_BYTES, own / 4 * 3, room),
        Reading::Failed => (own / 10, own / 4 * 3, STANDOUT_BYTES.min(own / 5 * 4)),
        Reading::Passed => (own / 10, own / 4, STANDOUT_BYTES.min(own / 5 * 4)),
        Reading::Spill => (own / 10, own / 8, 0),
    };
    let asked = match reading {
        Reading::FailedLog if for_question > 0 => for_question,
        Reading::FailedLog | Reading::Spill => own / 8,
        _ => for_question.max(ASKED_BYTES.min(own / 3)).max(own / 4),
    };
    let in_hunks = (text.diff.bytes as f32 * 1.5 / text.census.bytes.max(1) as f32).min(1.0);
    let hunks = if others == 0 { 0 } else { (own as f32 * 0.7 * in_hunks) as usize };
    let min_worth = if reading == Reading::FailedLog { MIN_FAILURE_WORTH } else { MIN_WORTH };

    filling.take(room, 0.0, |tier| tier == Tier::Markers);
    notes.iter().for_each(|note| _ = filling.page.add_note(note, 0, 0, filling.limit / 2));
    filling.show_ends([start.min(own / 10), own / 10]);
    filling.take(failures.min(filling.left() / 8 * 7), min_worth, |tier| tier == Tier::Failures);
    let before = filling.page.used();
    filling.take(asked, MIN_WORTH, |tier| tier == Tier::Asked);
    if reading != Reading::FailedLog && filling.page.used() > before {
        filling.show_lone_lines((filling.page.used() - before) / 4);
    }
    // The ends are sure of this much, so nothing in it needs a note.
    filling.show_more_ends(filling.left().saturating_sub(others + hunks), reading);
    // However many files a diff has, its best hunks are shown.
    filling.take((hunks / 4).min(filling.left() / 2), MIN_FAILURE_WORTH, |tier| tier == Tier::Hunks);
    filling.take(others, min_worth, |tier| {
        tier == Tier::Standouts || tier == Tier::Failures && reading == Reading::FailedLog
    });
    filling.take(hunks / 4 * 3, MIN_FAILURE_WORTH, |tier| tier == Tier::Hunks);
    // The ends make some notes needless, which leaves them more room.
    for _ in 0..3 {
        filling.show_more_ends(room, reading);
        filling.page.drop_needless_notes();
    }
    filling.limit += for_key_lines;
    filling.quote_key_lines(reading);
    filling.show_more_ends(room, reading);
    filling.page
}

/// How many bytes the question adds to a page of that `budget`. A few lines find their place without any.
pub fn bytes_asked_for(text: &Text, candidates: &Candidates, budget: Budget) -> usize {
    if !candidates.best(MIN_WORTH).any(|candidate| candidate.tier == Tier::Asked) {
        return 0;
    }
    let mut filling = Filling::new(text, candidates, false);
    filling.show_ends([FEW_LINES_BYTES, budget.room / 10]);
    filling.take(budget.room / 4 * 3, MIN_FAILURE_WORTH, |tier| tier == Tier::Failures);
    let before = filling.page.used();
    filling.take(ASKED_BYTES, MIN_WORTH, |tier| tier == Tier::Asked);
    Some(filling.page.used().saturating_sub(before)).filter(|&bytes| bytes > budget.room / 8).unwrap_or(0)
}
