//! Time, as a file's `mtimeMs` gives it.

use std::time::{SystemTime, UNIX_EPOCH};

pub const HOUR_MS: f64 = 3_600_000.0;

pub fn now_ms() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64() * 1e3
}
