//! The edges of characters in UTF-8.

use std::borrow::Cow;

pub fn is_continuation(byte: u8) -> bool {
    byte & 0xC0 == 0x80
}

/// Drops a final sequence whose lead byte announces more bytes than follow it.
pub fn without_incomplete_end(bytes: &[u8]) -> &[u8] {
    let Some(continuations) = bytes.iter().rev().take(3).position(|&byte| !is_continuation(byte)) else {
        return bytes;
    };
    let lead = bytes.len() - 1 - continuations;
    let announced = bytes[lead].leading_ones() as usize;
    if announced <= 4 && continuations + 1 < announced { &bytes[..lead] } else { bytes }
}

pub fn without_incomplete_start(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.iter().take_while(|&&byte| is_continuation(byte)).count()..]
}

/// For bytes that were cut out of a longer text.
pub fn whole_characters(bytes: &[u8]) -> &[u8] {
    without_incomplete_end(without_incomplete_start(bytes))
}

/// With U+FFFD for what is not UTF-8.
pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode_without_bom_handling(bytes).0
}
