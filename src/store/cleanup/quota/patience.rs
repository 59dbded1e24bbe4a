//! Tells a lock that one process keeps from one that several take in turn. The time that a save has waited
//! cannot: on a busy machine it grows long while every process is at work.

use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant, SystemTime};

use super::super::ledger::Ledger;
use crate::pool::lock;

/// How long saves wait for a lock that does not change hands.
pub const LIMIT: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Patience(Mutex<Option<Turn>>);

/// One holder's time with the lock, as those who wait see it.
struct Turn {
    ledger_used: Option<SystemTime>,
    first_seen: Instant,
}

impl Patience {
    /// To be asked each time that the lock on `ledger` is found taken.
    pub fn has_run_out(&self, ledger: &Path) -> bool {
        let (mut turn, ledger_used) = (lock(&self.0), Ledger::last_used(ledger));
        turn.take_if(|turn| turn.ledger_used != ledger_used);
        turn.get_or_insert(Turn { ledger_used, first_seen: Instant::now() }).first_seen.elapsed() > LIMIT
    }

    /// The lock was free.
    pub fn renew(&self) {
        *lock(&self.0) = None;
    }
}
