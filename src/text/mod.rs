//! JS string encodings to UTF-8.

mod blocks;
mod count;
mod pairs;

pub use blocks::{BLOCK_BYTES, Block, Encoder};
pub use dsh_spill_scan::lanes;
pub use dsh_spill_scan::utf8::{is_continuation, lossy, without_incomplete_end, without_incomplete_start};
pub use pairs::Pairs;

/// A run of text, in whichever form was cheapest to copy out of JS.
#[derive(Clone, Copy, Debug)]
pub enum Text<'a> {
    Latin1(&'a [u8]),
    /// A lone surrogate encodes as U+FFFD.
    Utf16(&'a [u16]),
    /// Taken as they are, valid UTF-8 or not.
    Bytes(&'a [u8]),
}

impl Text<'_> {
    /// Code units, or bytes. Each one encodes to at least one byte.
    pub fn units(self) -> usize {
        match self {
            Self::Latin1(bytes) | Self::Bytes(bytes) => bytes.len(),
            Self::Utf16(units) => units.len(),
        }
    }

    pub fn utf8_len(self) -> usize {
        match self {
            Self::Latin1(bytes) => simdutf::utf8_length_from_latin1(bytes),
            Self::Utf16(units) => count::utf8_len(units),
            Self::Bytes(bytes) => bytes.len(),
        }
    }

    pub fn newlines(self) -> usize {
        match self {
            Self::Latin1(bytes) | Self::Bytes(bytes) => memchr::memchr_iter(b'\n', bytes).count(),
            Self::Utf16(units) => count::newlines(units),
        }
    }

    /// Appends the UTF-8 form to `out`.
    pub fn encode_into(self, out: &mut Vec<u8>) {
        match self {
            Self::Latin1(bytes) => latin1_into(bytes, out),
            Self::Utf16(units) => utf16_into(units, out),
            Self::Bytes(bytes) => out.extend_from_slice(bytes),
        }
    }
}

pub fn is_high_surrogate(unit: u16) -> bool {
    (0xD800..0xDC00).contains(&unit)
}

pub fn is_low_surrogate(unit: u16) -> bool {
    (0xDC00..0xE000).contains(&unit)
}

fn chars(units: &[u16]) -> impl Iterator<Item = char> {
    char::decode_utf16(units.iter().copied()).map(|decoded| decoded.unwrap_or(char::REPLACEMENT_CHARACTER))
}

/// simdutf stores whole vectors, which can reach past the last byte that it produces.
const VECTOR_SLACK: usize = 64;

fn latin1_into(bytes: &[u8], out: &mut Vec<u8>) {
    out.reserve(bytes.len() * 2 + VECTOR_SLACK);
    // SAFETY: a Latin-1 character takes at most two bytes, which are reserved, and `out` cannot overlap
    // `bytes`. simdutf returns how many bytes it initialised.
    unsafe {
        let end = out.as_mut_ptr().add(out.len());
        let written = simdutf::convert_latin1_to_utf8(bytes.as_ptr(), bytes.len(), end);
        out.set_len(out.len() + written);
    }
}

fn utf16_into(units: &[u16], out: &mut Vec<u8>) {
    out.reserve(units.len() * 3 + VECTOR_SLACK);
    // SAFETY: a code unit takes at most three bytes, which are reserved, and `out` cannot overlap
    // `units`. simdutf returns how many bytes it initialised, or 0 on meeting a lone surrogate.
    let written = unsafe {
        let end = out.as_mut_ptr().add(out.len());
        let written = simdutf::convert_utf16_to_utf8(units.as_ptr(), units.len(), end);
        out.set_len(out.len() + written);
        written
    };
    if written == 0 {
        chars(units).for_each(|c| out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{code_units, seeded};
    use proptest::prelude::*;

    fn assert_matches(text: Text, expected: &str) {
        let mut out = b"kept".to_vec();
        text.encode_into(&mut out);
        assert_eq!(out, format!("kept{expected}").as_bytes());
        assert_eq!(text.utf8_len(), expected.len());
        assert_eq!(text.newlines(), expected.matches('\n').count());
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn utf16_matches_the_standard_library(units in code_units()) {
            assert_matches(Text::Utf16(&units), &String::from_utf16_lossy(&units));
        }

        #[test]
        fn latin1_matches_the_standard_library(units in code_units()) {
            let bytes: Vec<u8> = units.iter().map(|&unit| unit as u8).collect();
            assert_matches(Text::Latin1(&bytes), &bytes.iter().copied().map(char::from).collect::<String>());
        }
    }

    #[test]
    fn long_runs_do_not_overflow_narrow_counters() {
        assert_matches(Text::Utf16(&vec![0x0A; 200_000]), &"\n".repeat(200_000));
        assert_matches(Text::Utf16(&vec![0x4E2D; 900_000]), &"中".repeat(900_000));
        let pairs = format!("x{}", "😀".repeat(200_000));
        assert_matches(Text::Utf16(&pairs.encode_utf16().collect::<Vec<_>>()), &pairs);
        assert_matches(Text::Latin1(&vec![0xE9; 900_000]), &"é".repeat(900_000));
    }
}
