//! Asks a question of 64 bytes at once, and gives the answer as a bit for each. Lines are too short and too
//! varied for a loop over their bytes, whose branches cannot be predicted.

use std::ops::RangeInclusive;

use wide::u8x16;

pub const LANES: usize = 64;

pub struct Lanes {
    vectors: [u8x16; LANES / 16],
    /// Which lanes hold a byte of the text.
    pub filled: u64,
}

impl Lanes {
    /// The start of `text`.
    #[inline(always)]
    pub fn of(text: &[u8]) -> Self {
        Self::of_first(text, text.len())
    }

    /// The first so many bytes of `buffer`. It is quickest where the buffer has [`LANES`] bytes or more.
    #[inline(always)]
    pub fn of_first(buffer: &[u8], length: usize) -> Self {
        let bytes = padded::<LANES>(buffer);
        let vectors = std::array::from_fn(|nth| u8x16::new(bytes.as_chunks().0[nth]));
        Self { vectors, filled: !u64::MAX.unbounded_shl(length.min(LANES) as u32) }
    }

    #[inline(always)]
    pub fn digits(&self) -> u64 {
        self.within(b'0'..=b'9')
    }

    #[inline(always)]
    pub fn within(&self, range: RangeInclusive<u8>) -> u64 {
        let (least, span) = (u8x16::splat(*range.start()), u8x16::splat(range.end() - range.start()));
        self.test(|vector| (vector - least).min(span).simd_eq(vector - least))
    }

    #[inline(always)]
    pub fn equal(&self, byte: u8) -> u64 {
        self.test(|vector| vector.simd_eq(u8x16::splat(byte)))
    }

    /// Quicker than asking of each.
    #[inline(always)]
    pub fn any_of<const N: usize>(&self, bytes: [u8; N]) -> u64 {
        self.test(|vector| {
            bytes.iter().fold(u8x16::splat(0), |any, &byte| any | vector.simd_eq(u8x16::splat(byte)))
        })
    }

    #[inline(always)]
    pub fn letters(&self) -> u64 {
        let lower_case = self.vectors.map(|vector| vector | u8x16::splat(0x20));
        Self { vectors: lower_case, ..*self }.within(b'a'..=b'z')
    }

    /// A tab does not count as one.
    #[inline(always)]
    pub fn controls(&self) -> u64 {
        let is_low = |vector: u8x16| vector.min(u8x16::splat(0x1F)).simd_eq(vector);
        self.test(|vector| is_low(vector) & !vector.simd_eq(u8x16::splat(b'\t')))
    }

    #[inline(always)]
    pub fn beyond_ascii(&self) -> u64 {
        self.test(|vector| vector)
    }

    #[inline(always)]
    fn test(&self, top_bits: impl Fn(u8x16) -> u8x16) -> u64 {
        let add = |bits, &vector| bits << 16 | u64::from(top_bits(vector).to_bitmask());
        self.vectors.iter().rev().fold(0, add) & self.filled
    }
}

/// The start of `text`, with zeros after it if it is short.
#[inline]
pub fn padded<const BYTES: usize>(text: &[u8]) -> [u8; BYTES] {
    text.first_chunk().copied().unwrap_or_else(|| {
        let mut bytes = [0; BYTES];
        bytes[..text.len()].copy_from_slice(text);
        bytes
    })
}

/// The first byte rules out most, with no call to compare.
#[inline]
pub fn starts_with_any(text: &[u8], starts: &[&str]) -> bool {
    starts.iter().any(|start| text.first() == start.as_bytes().first() && text.starts_with(start.as_bytes()))
}

/// A question may look two bytes ahead, by shifting right, so stretches of a text overlap by that much.
const STEP: usize = LANES - 2;
const IN_STEP: u64 = (1 << STEP) - 1;

/// How many positions in `text` each of `questions` picks out.
#[inline]
pub fn count<const N: usize>(text: &[u8], questions: impl Fn(&Lanes) -> [u64; N]) -> [usize; N] {
    let mut counts = [0; N];
    for start in (0..text.len()).step_by(STEP) {
        for (count, positions) in counts.iter_mut().zip(questions(&Lanes::of(&text[start..]))) {
            *count += (positions & IN_STEP).count_ones() as usize;
        }
    }
    counts
}

/// The positions in `text` that `question` picks out, in order.
#[inline]
pub fn positions(text: &[u8], question: impl Fn(&Lanes) -> u64) -> impl Iterator<Item = usize> {
    let (mut positions, mut next) = (0u64, 0);
    std::iter::from_fn(move || {
        while positions == 0 {
            positions = question(&Lanes::of(text.get(next..).filter(|rest| !rest.is_empty())?)) & IN_STEP;
            next += STEP;
        }
        let first = next - STEP + positions.trailing_zeros() as usize;
        positions &= positions - 1;
        Some(first)
    })
}

/// The same, from the last to the first.
#[inline]
pub fn positions_back(text: &[u8], question: impl Fn(&Lanes) -> u64) -> impl Iterator<Item = usize> {
    (0..text.len()).step_by(STEP).rev().flat_map(move |start| {
        let mut positions = question(&Lanes::of(&text[start..])) & IN_STEP;
        std::iter::from_fn(move || {
            let last = positions.checked_ilog2()?;
            positions ^= 1 << last;
            Some(start + last as usize)
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_and_positions_are_those_of_a_plain_loop() {
        let mut seed = 1u32;
        for length in (0..200).cycle().take(2000) {
            let mut byte = || {
                seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                (seed >> 24) as u8 & if seed & 1 << 20 == 0 { 1 } else { 0xFF }
            };
            let text: Vec<u8> = (0..length).map(|_| byte()).collect();
            let counts = count(&text, |lanes| {
                [
                    lanes.letters(),
                    lanes.beyond_ascii(),
                    lanes.within(0..=b'9'),
                    lanes.equal(1) & lanes.equal(0) >> 2,
                ]
            });
            let plain = |test: fn(&u8) -> bool| text.iter().filter(|byte| test(byte)).count();
            let apart = text.windows(3).filter(|three| matches!(three, [1, _, 0])).count();
            assert_eq!(
                counts,
                [plain(u8::is_ascii_alphabetic), plain(|&b| b > 0x7F), plain(|&b| b <= b'9'), apart]
            );
            let ones = (0..text.len()).filter(|&at| text[at] == 1);
            assert!(positions(&text, |lanes| lanes.equal(1)).eq(ones.clone()));
            assert!(positions_back(&text, |lanes| lanes.equal(1)).eq(ones.rev()));
        }
    }
}
