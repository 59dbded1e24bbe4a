//! Looks at bytes of text, for the digest and for the store's reading copy.

pub mod lanes;
pub mod needles;
pub mod utf8;
