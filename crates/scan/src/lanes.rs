//! Asks a question of 64 bytes at once, and gives the answer as a bit for each. Lines are too short and too
//! varied for a loop over their bytes, whose branches cannot be predicted.

use std::ops::RangeInclusive;

use fearless_simd::prelude::*;
use fearless_simd::{Level, mask8x64, u8x64};

pub const LANES: usize = 64;

/// The instructions that every processor of the target has.
#[cfg(target_arch = "x86_64")]
type Baseline = fearless_simd::Sse2;
#[cfg(target_arch = "aarch64")]
type Baseline = fearless_simd::Neon;
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
type Baseline = fearless_simd::Fallback;

#[inline(always)]
fn baseline() -> Baseline {
    #[cfg(target_arch = "x86_64")]
    return Level::baseline().as_sse2().expect("x86-64 has SSE2");
    #[cfg(target_arch = "aarch64")]
    return Level::baseline().as_neon().expect("AArch64 has Neon");
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    Baseline::new()
}

#[derive(Clone, Copy)]
pub struct Lanes<S: Simd = Baseline> {
    bytes: u8x64<S>,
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
        Self::with(baseline(), buffer, length)
    }
}

impl<S: Simd> Lanes<S> {
    /// As [`Lanes::of_first`], for a loop that is worth compiling for each kind of processor.
    #[inline(always)]
    pub fn with(simd: S, buffer: &[u8], length: usize) -> Self {
        let bytes = with_padding::<LANES, _>(
            buffer,
            #[inline(always)]
            |bytes| u8x64::from_slice(simd, bytes),
        );
        Self { bytes, filled: if length < LANES { !(u64::MAX << length) } else { u64::MAX } }
    }

    #[inline(always)]
    pub fn digits(&self) -> u64 {
        self.within(b'0'..=b'9')
    }

    #[inline(always)]
    pub fn within(&self, range: RangeInclusive<u8>) -> u64 {
        // With the least moved to -128, one signed comparison tests both ends.
        let moved: fearless_simd::i8x64<S> = (self.bytes + 0x80u8.wrapping_sub(*range.start())).bitcast();
        self.bits(moved.simd_lt(((range.end() - range.start() + 1) ^ 0x80) as i8))
    }

    #[inline(always)]
    pub fn equal(&self, byte: u8) -> u64 {
        self.bits(self.bytes.simd_eq(byte))
    }

    #[inline(always)]
    pub fn same_as(&self, other: &Self) -> u64 {
        self.bits(self.bytes.simd_eq(other.bytes))
    }

    /// Quicker than asking of each.
    #[inline(always)]
    pub fn any_of<const N: usize>(&self, bytes: [u8; N]) -> u64 {
        let mut any = self.bytes.simd_eq(bytes[0]);
        for &byte in &bytes[1..] {
            any |= self.bytes.simd_eq(byte);
        }
        self.bits(any)
    }

    #[inline(always)]
    pub fn letters(&self) -> u64 {
        Self { bytes: self.bytes | 0x20, ..*self }.within(b'a'..=b'z')
    }

    /// A tab does not count as one, and DEL does.
    #[inline(always)]
    pub fn controls(&self) -> u64 {
        self.bits(self.bytes.simd_le(0x1F) ^ self.bytes.simd_eq(b'\t') | self.bytes.simd_eq(0x7F))
    }

    #[inline(always)]
    pub fn beyond_ascii(&self) -> u64 {
        self.within(0x80..=0xFF)
    }

    #[inline(always)]
    fn bits(&self, mask: mask8x64<S>) -> u64 {
        mask.to_bitmask() & self.filled
    }
}

/// Has `read` look at the start of `text`, with zeros after it if it is short.
#[inline(always)]
pub fn with_padding<const BYTES: usize, T>(text: &[u8], read: impl FnOnce(&[u8; BYTES]) -> T) -> T {
    let mut copy;
    read(match text.first_chunk() {
        Some(bytes) => bytes,
        None => {
            copy = [0; BYTES];
            copy[..text.len()].copy_from_slice(text);
            &copy
        }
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

/// What `questions` pick out of the stretch from `start` on, in the first `length` bytes of `buffer`.
#[inline(always)]
fn ask_at<const N: usize>(
    (buffer, length): (&[u8], usize),
    start: usize,
    questions: impl Fn(&Lanes) -> [u64; N],
) -> [u64; N] {
    // The last lanes are read back from the end, which saves copying them.
    let back = start.saturating_sub(buffer.len().saturating_sub(LANES));
    questions(&Lanes::of_first(&buffer[start - back..], length - start + back))
        .map(|positions| positions >> back & IN_STEP)
}

/// How many positions in `text` each of `questions` picks out.
#[inline]
pub fn count<const N: usize>(text: &[u8], questions: impl Fn(&Lanes) -> [u64; N]) -> [usize; N] {
    let (mut counts, mut start) = ([0; N], 0);
    while start < text.len() {
        for (count, positions) in counts.iter_mut().zip(ask_at((text, text.len()), start, &questions)) {
            *count += positions.count_ones() as usize;
        }
        start += STEP;
    }
    counts
}

#[inline(always)]
pub fn any(text: &[u8], question: impl Fn(&Lanes) -> u64) -> bool {
    positions(text, question).next().is_some()
}

/// The positions in `text` that `question` picks out, in order.
#[inline(always)]
pub fn positions(text: &[u8], question: impl Fn(&Lanes) -> u64) -> impl Iterator<Item = usize> {
    positions_in(text, text.len(), question)
}

/// The same, in the first so many bytes of `buffer`.
#[inline(always)]
pub fn positions_in(
    buffer: &[u8],
    length: usize,
    question: impl Fn(&Lanes) -> u64,
) -> impl Iterator<Item = usize> {
    let (mut positions, mut next) = (0u64, 0);
    std::iter::from_fn(
        #[inline(always)]
        move || {
            while positions == 0 {
                if next >= length {
                    return None;
                }
                [positions] = ask_at((buffer, length), next, |lanes| [question(lanes)]);
                next += STEP;
            }
            let first = next - STEP + positions.trailing_zeros() as usize;
            positions &= positions - 1;
            Some(first)
        },
    )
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
