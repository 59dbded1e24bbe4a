//! Finding and removing spills. When in doubt, a file is kept and a warning given.

mod discover;
mod list;
mod prune;
mod quota;
mod spill;
mod walk;

pub use discover::discover_default_roots;
pub use list::{SessionListing, list};
pub use prune::{Pruned, Rules, prune};
pub use quota::{Quota, Reservation};
pub use walk::{Scope, ScopedRoot, Warnings};

use std::time::{SystemTime, UNIX_EPOCH};

const HOUR_MS: f64 = 3_600_000.0;

fn now_ms() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64() * 1e3
}
