//! Finds the CRs and LFs of a block, and which of the stretches between them have other control characters.

use dsh_spill_scan::lanes::{LANES, Lanes};
use fearless_simd::{Level, Simd, dispatch};

/// So much is searched at once.
const SPAN_BYTES: usize = 4 << 10;

#[derive(Clone, Copy)]
pub struct End {
    pub at: usize,
    /// There has been no other control character since the end before, or the start of the block.
    pub is_plain: bool,
}

/// Calls `take` with each, in order.
#[inline(always)]
pub fn for_each_end(block: &[u8], ends: &mut Vec<End>, mut take: impl FnMut(End)) {
    let mut is_plain = true;
    for start in (0..block.len()).step_by(SPAN_BYTES) {
        ends.clear();
        let span = &block[..block.len().min(start + SPAN_BYTES)];
        is_plain = dispatch!(Level::new(), simd => add_ends(simd, span, start, is_plain, ends));
        ends.iter().for_each(|&end| take(end));
    }
}

/// Returns whether what follows the last of them is plain.
#[inline(always)]
fn add_ends(
    simd: impl Simd,
    span: &[u8],
    mut start: usize,
    mut is_plain: bool,
    found: &mut Vec<End>,
) -> bool {
    while start < span.len() {
        let lanes = Lanes::with(simd, &span[start..], span.len() - start);
        let mut ends = lanes.any_of(*b"\r\n");
        let mut others = lanes.controls() & !ends;
        while ends != 0 {
            let before = ends ^ (ends - 1);
            found.push(End {
                at: start + ends.trailing_zeros() as usize,
                is_plain: is_plain & (others & before == 0),
            });
            (ends, others, is_plain) = (ends & !before, others & !before, true);
        }
        (start, is_plain) = (start + LANES, is_plain & (others == 0));
    }
    is_plain
}
