//! Sizes and durations as people write them.

use bytesize::ByteSize;
use napi_derive::napi;

/// Bytes in a size such as `2GB` or `2 GiB`, or null if it is not one.
#[napi(catch_unwind)]
pub fn parse_size(text: String) -> Option<f64> {
    text.trim().parse::<ByteSize>().ok().map(|size| size.as_u64() as f64)
}

/// Milliseconds in a duration such as `7d` or `7 days`, or null if it is not one.
#[napi(catch_unwind)]
pub fn parse_duration(text: String) -> Option<f64> {
    // As typed first, since `M` is a month and `m` a minute.
    let parsed =
        humantime::parse_duration(&text).or_else(|_| humantime::parse_duration(&text.to_lowercase()));
    parsed.ok().map(|duration| duration.as_secs_f64() * 1e3)
}

/// Such as `1.5 MB`.
#[napi(catch_unwind)]
pub fn format_size(bytes: f64) -> String {
    ByteSize(bytes as u64).display().si().to_string()
}
