//! When the context is full, the harness prunes a long result to its ends. So a long page quotes its best evidence
//! in its summary, which is spared.

use crate::page::Page;
use crate::page::notes::clipped;
use crate::page::room::{NOTICE_BYTES, PRUNED_END, PRUNED_START, UNPRUNED_ROOM};
use crate::rank::Ranking;

const MAX_QUOTES_BYTES: usize = 1200;
const MAX_LINE_BYTES: usize = 200;
const HEADING: &str = "the key lines, which also stand in their places below:";
/// What a quote takes besides its text.
const QUOTE_BYTES: usize = "[... at 1234: ...]\n".len() + 2;

/// How much to set aside, where so many `more_bytes` of summary are yet to come. A page that pruning would leave alone
/// needs none.
pub fn room_for_quotes(page: &Page, more_bytes: usize) -> usize {
    let wanted = MAX_QUOTES_BYTES.saturating_sub(page.summary_bytes() + more_bytes / 2);
    (page.used() + page.left()).saturating_sub(UNPRUNED_ROOM).min(wanted)
}

pub fn will_be_pruned(page: &Page) -> bool {
    page.used() + NOTICE_BYTES > UNPRUNED_ROOM
}

pub fn quote(page: &mut Page, bytes: usize, ranking: &Ranking) {
    if bytes == 0 || !will_be_pruned(page) {
        return;
    }
    let room = PRUNED_START.saturating_sub(page.summary_bytes()).min(bytes).min(page.left());
    let pruned = PRUNED_START - room..page.used().saturating_sub(PRUNED_END - NOTICE_BYTES);
    let mut left = room.saturating_sub(HEADING.len() + QUOTE_BYTES);
    let mut quotes: Vec<_> = page
        .evidence_within(pruned, |index| ranking.is_evidence(index))
        .into_iter()
        .map(|(number, text)| (number, clipped(text.as_bytes(), MAX_LINE_BYTES)))
        .filter(|(_, text)| text.chars().any(char::is_alphabetic))
        .take_while(|(_, text)| left.checked_sub(text.len() + QUOTE_BYTES).map(|rest| left = rest).is_some())
        .collect();
    quotes.sort();
    let mut notes = page.notes(room);
    if !quotes.is_empty() && notes.push(HEADING) {
        for (number, text) in quotes {
            notes.push(
                notes.line_of(number).map_or(format!("quoted: {text}"), |line| format!("at {line}: {text}")),
            );
        }
        page.add_notes(notes);
    }
}
