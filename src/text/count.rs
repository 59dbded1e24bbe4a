//! Counts over UTF-16 in one pass. The compiler vectorises each for several CPUs, and one is picked at run time.

use fearless_simd::{Level, dispatch};

/// Counters as narrow as the units keep the vectors full, and runs this short cannot overflow them.
const RUN_UNITS: usize = 16 << 10;

/// The length in UTF-8, with a lone surrogate as U+FFFD.
pub fn utf8_len(units: &[u16]) -> usize {
    dispatch!(Level::new(), _ => count_utf8_bytes(units))
}

pub fn newlines(units: &[u16]) -> usize {
    dispatch!(Level::new(), _ => count_newlines(units))
}

#[inline(always)]
fn count_utf8_bytes(units: &[u16]) -> usize {
    let (mut bytes, mut any_surrogate) = (units.len(), false);
    for run in units.chunks(RUN_UNITS) {
        let (mut extra, mut least) = (0u16, u16::MAX);
        for &unit in run {
            extra += u16::from(unit >= 0x80) + u16::from(unit >= 0x800);
            least = least.min(unit ^ 0xD800);
        }
        bytes += usize::from(extra);
        any_surrogate |= least < 0x800;
    }
    if any_surrogate {
        // Each half was counted as three bytes, and a pair takes four.
        for (firsts, seconds) in units.chunks(RUN_UNITS).zip(units[1..].chunks(RUN_UNITS)) {
            let is_pair = |(&high, &low)| super::is_high_surrogate(high) & super::is_low_surrogate(low);
            bytes -= 2 * usize::from(firsts.iter().zip(seconds).map(is_pair).map(u16::from).sum::<u16>());
        }
    }
    bytes
}

#[inline(always)]
fn count_newlines(units: &[u16]) -> usize {
    let mut count = 0;
    for run in units.chunks(RUN_UNITS) {
        count += usize::from(run.iter().map(|&unit| u16::from(unit == 0x0A)).sum::<u16>());
    }
    count
}
