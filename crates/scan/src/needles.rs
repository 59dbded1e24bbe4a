//! Looks for several short texts in one pass, in whichever case of ASCII.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use crate::lanes::{LANES, with_padding};

/// So many bytes of a needle may be compared in the lanes.
const REACH: usize = 16;
const CASE_BIT: u8 = 0x20;

/// A text to look for, of two bytes or more.
pub struct Needle {
    text: Box<[u8]>,
    /// Its first two bytes, and the one at the index `far`, each with the [`CASE_BIT`] set.
    signs: [u8; 3],
    far: usize,
}

impl Needle {
    /// `None` if the text is too short.
    pub fn new(text: &[u8]) -> Option<Self> {
        let &[first, second] = text.first_chunk()?;
        let far = text.len().min(REACH) - 1;
        Some(Self { text: text.into(), signs: [first, second, text[far]].map(|byte| byte | CASE_BIT), far })
    }
}

/// Gives `take` each position in `text` where one of the `needles` starts, with the index of that needle, in order.
/// It passes over those where a needle may not start.
#[inline]
pub fn find_each(
    text: &[u8],
    needles: &[&Needle],
    may_start: impl Fn(usize) -> bool,
    mut take: impl FnMut(usize, usize),
) {
    let likely = dispatch!(Level::new(), simd => likely_starts(simd, text, needles));
    for (offset, mut starts) in likely {
        while starts != 0 {
            let start = offset + starts.trailing_zeros() as usize;
            starts &= starts - 1;
            if !may_start(start) {
                continue;
            }
            for (nth, needle) in needles.iter().enumerate() {
                let is_it = |here: &[u8]| {
                    here[needle.far] | CASE_BIT == needle.signs[2] && here.eq_ignore_ascii_case(&needle.text)
                };
                if text.get(start..start + needle.text.len()).is_some_and(is_it) {
                    take(start, nth);
                }
            }
        }
    }
}

/// The offset of each stretch that has the signs of a needle, with a bit for each place where it does.
#[inline(always)]
fn likely_starts<S: Simd>(simd: S, text: &[u8], needles: &[&Needle]) -> Vec<(usize, u64)> {
    let (mut likely, mut count) = (vec![(0, 0); text.len().div_ceil(LANES)], 0);
    for offset in (0..text.len()).step_by(LANES) {
        let starts = with_padding::<{ LANES + REACH }, _>(
            &text[offset..],
            #[inline(always)]
            |bytes| {
                let from = |at: usize| u8x64::from_slice(simd, &bytes[at % REACH..][..LANES]) | CASE_BIT;
                let (firsts, seconds) = (from(0), from(1));
                let mut any = firsts.simd_eq(0);
                for &&Needle { signs: [first, second, last], far, .. } in needles {
                    any |= firsts.simd_eq(first) & seconds.simd_eq(second) & from(far).simd_eq(last);
                }
                any.to_bitmask()
            },
        );
        // Whether a stretch has any cannot be predicted, so this takes no branch.
        likely[count] = (offset, starts);
        count += usize::from(starts != 0);
    }
    likely.truncate(count);
    likely
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_what_a_plain_loop_does() {
        let long = "ab".repeat(10);
        let wanted = ["ab", "aba", "b_я", "@ ", &long].map(str::as_bytes);
        let needles = wanted.map(|text| Needle::new(text).unwrap());
        let (parts, mut seed) = (["a", "B", "ab", "_", "я", "Я", "`", "@", " ", "\0", &long], 1u32);
        for length in (0..100).cycle().take(1000) {
            let mut part = || {
                seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                parts[(seed >> 24) as usize % parts.len()]
            };
            let (text, mut found) = ((0..length).map(|_| part()).collect::<String>(), Vec::new());
            find_each(
                text.as_bytes(),
                &needles.each_ref(),
                |start| start != 5,
                |start, nth| found.push((start, nth)),
            );
            let lower = text.to_ascii_lowercase().into_bytes();
            let all = (0..lower.len()).flat_map(|start| (0..wanted.len()).map(move |nth| (start, nth)));
            assert!(
                all.filter(|&(start, nth)| start != 5 && lower[start..].starts_with(wanted[nth])).eq(found),
                "{text:?}"
            );
        }
    }
}
