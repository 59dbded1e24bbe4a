//! Tells whether a lone CR ends a row of a text, or sends the cursor back to redraw one.

use dsh_spill_scan::lanes::count;
use memchr::{memchr, memchr_iter};

use super::look::{contains, is_binary, is_logged, leading_number};

/// Most line ends are lone CRs, and what stands between them is not the frames of a progress bar.
pub fn has_rows(bytes: &[u8]) -> bool {
    if memchr(b'\r', bytes).is_none()
        || memchr_iter(b'\r', bytes).count() < 8 * memchr_iter(b'\n', bytes).count().max(2)
    {
        return false;
    }
    let middle = &bytes[bytes.len() / 4..];
    let frames = || middle[..middle.len().min(32 << 10)].split(|&byte| byte == b'\r').skip(1).take(64);
    let percent_in = |frame: &[u8]| {
        let before = &frame[..memchr(b'%', frame)?];
        let start =
            before.iter().rposition(|byte| !byte.is_ascii_digit() && *byte != b'.').map_or(0, |at| at + 1);
        leading_number(&before[start..]).map(|(percent, _)| percent)
    };
    let percents: Vec<_> = frames().filter_map(percent_in).collect();
    let falls = percents.windows(2).filter(|pair| pair[1] < pair[0]).count();
    let has_fields = frames().all(|frame| {
        count(frame, |lanes| [lanes.equal(b',') | lanes.equal(b'\t') | lanes.equal(b';')]) > [0]
    });
    let redraws = frames()
        .filter(|frame| {
            contains(frame, "\x1b[") && frame.ends_with(b"K")
                || frame.starts_with(b"\x1b[K")
                || frame.starts_with(b"\x1b[2K")
        })
        .count();
    let is_progress =
        percents.len() * 10 > frames().count() * 9 && falls <= 1 && !has_fields && !frames().any(is_logged);
    !(is_progress || redraws * 2 > frames().count() || is_binary(&middle[..middle.len().min(1024)]))
}
