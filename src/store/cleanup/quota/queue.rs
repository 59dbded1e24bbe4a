//! Waits for the ledger's lock in the system's queue. Processes that kept trying it instead would take the
//! cores from the one that has it, and would get their turns in no order.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::super::ledger::{Ledger, LedgerFile};
use crate::pool::{Reply, Ticker, lock};
use crate::store::error::Result;
use crate::store::os::Dir;

/// A lock that no save has taken by then is let go, since the save that wanted it may have been aborted.
const KEPT_FOR: Duration = Duration::from_millis(50);

static WAITING_SAVES: Ticker = Ticker::new(Duration::from_millis(25));

/// Comes when a save that found the lock taken should try again, or look for an abort.
pub fn next_chance() -> Reply<()> {
    WAITING_SAVES.next()
}

/// One quota's place in the queue. A thread of its own stands there, for however many saves.
#[derive(Default)]
pub struct Queue {
    place: Mutex<Place>,
    changed: Condvar,
}

#[derive(Default)]
struct Place {
    is_taken: bool,
    /// The ledger's file, with its lock, until a save takes it.
    won: Option<LedgerFile>,
}

impl Queue {
    /// As [`Ledger::lock`]. If it fails as busy, the place in the queue is kept for the next call.
    pub fn lock(self: &Arc<Self>, root: &Dir, patience: Duration) -> Result<Ledger> {
        let (mut place, deadline) = (lock(&self.place), Instant::now() + patience);
        loop {
            if let Some(file) = place.won.take() {
                place.is_taken = false;
                self.changed.notify_all();
                // The file may have been removed during the wait.
                if let Some(ledger) = Ledger::of_locked(file, root) {
                    return Ok(ledger);
                }
            }
            let busy = match Ledger::lock(root, Duration::ZERO) {
                Err(error) if error.is_busy() => error,
                outcome => return outcome,
            };
            if !place.is_taken {
                let (queue, file) = (Arc::clone(self), LedgerFile::open(root)?);
                let waiter = thread::Builder::new().name("dsh-spill-lock".into());
                place.is_taken = waiter.spawn(move || queue.stand_for(file)).is_ok();
            }
            let left = deadline.checked_duration_since(Instant::now()).ok_or(busy)?;
            place = self.changed.wait_timeout(place, left).unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    fn stand_for(&self, mut file: LedgerFile) {
        let is_won = file.wait_for_lock().is_ok();
        let mut place = lock(&self.place);
        if is_won {
            place.won = Some(file);
            self.changed.notify_all();
            WAITING_SAVES.tick_now();
            let waited = self.changed.wait_timeout_while(place, KEPT_FOR, |place| place.won.is_some());
            place = waited.unwrap_or_else(PoisonError::into_inner).0;
            if place.won.is_none() {
                return;
            }
        }
        *place = Place::default();
    }
}
