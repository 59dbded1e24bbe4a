//! Tells whether a lone CR ends a row of a text, or sends the cursor back to redraw one.

use dsh_spill_scan::lanes::count;
use memchr::{memchr, memchr_iter};

use super::look::{contains, is_binary, is_blank, is_logged, leading_number};

/// With fewer pieces between CRs that are not frames of progress, a text is left to be drawn.
const MIN_ROWS: usize = 16;

/// Most line ends are lone CRs, and some of what stands between them would be lost if it were drawn over.
pub fn has_rows(bytes: &[u8]) -> bool {
    if memchr(b'\r', bytes).is_none()
        || memchr_iter(b'\r', bytes).count() < 8 * memchr_iter(b'\n', bytes).count().max(2)
        || is_binary(&bytes[bytes.len() / 4..][..(bytes.len() / 2).min(1024)])
    {
        return false;
    }
    let mut last_percent = None;
    let is_row = |piece: &&[u8]| {
        // A percentage that falls by a little is a measure. Progress falls only to start again.
        let percent = percent_in(piece);
        let has_fallen = percent.zip(last_percent).is_some_and(|(now, last)| now < last && now > 10);
        last_percent = percent;
        !piece.contains(&b'\n') && (has_fallen || !is_progress(piece))
    };
    bytes.split(|&byte| byte == b'\r').filter(is_row).nth(MIN_ROWS).is_some()
}

/// Whether `frame` is plainly meant to be drawn over: it erases its line, is blank, or tells how far a job has got.
pub fn is_progress(frame: &[u8]) -> bool {
    let [measures, separators, letters, escapes] = count(frame, |lanes| {
        let (digits, spaces) = (lanes.digits(), lanes.equal(b' '));
        let measures = digits & (lanes.equal(b'%') >> 1 | lanes.equal(b'/') >> 1 & digits >> 2);
        // In a sentence, a space follows a comma.
        [measures, lanes.any_of(*b",;\t") & !(spaces >> 1), lanes.letters(), lanes.equal(0x1B)]
    });
    // A meter such as curl's has only figures, and a spinner has next to nothing.
    let is_meter = letters * 4 < frame.len() && (contains(frame, "  ") || frame.len() <= 3);
    escapes > 0 && (contains(frame, "[K") || contains(frame, "[2K") || contains(frame, "[0K"))
        || is_blank(frame)
        || (measures > 0 || is_meter) && (separators == 0 || escapes > 0) && !is_logged(frame)
}

fn percent_in(frame: &[u8]) -> Option<u64> {
    let before = &frame[..memchr(b'%', frame)?];
    let start =
        before.iter().rposition(|byte| !byte.is_ascii_digit() && *byte != b'.').map_or(0, |at| at + 1);
    leading_number(&before[start..]).map(|(percent, _)| percent)
}
