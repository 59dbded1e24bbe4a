//! Finding and removing spills. When in doubt, a file is kept and a warning given.

mod clock;
mod discover;
mod ledger;
mod list;
mod prune;
mod quota;
mod spill;
mod walk;
mod warnings;

pub use clock::steady_now_ms;
pub use discover::discover_default_roots;
pub use ledger::Moment;
pub use list::{SessionListing, list};
pub use prune::{Pruned, Rules, prune};
pub use quota::{Quota, Reservation, next_chance};
pub use walk::{Scope, ScopedRoot};
pub use warnings::Warnings;
