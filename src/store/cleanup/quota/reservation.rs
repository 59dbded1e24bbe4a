//! Space under the quota for a file that is about to be named.

use std::path::PathBuf;
use std::sync::MutexGuard;

use super::super::ledger::{Ledger, Totals};
use super::super::walk::CheckedDir;
use super::scan::{Scan, Ticket};
use crate::store::error::Result;

type LastScan<'a> = MutexGuard<'a, Option<(PathBuf, Scan)>>;

/// It holds the quota's locks. Unless it is taken, nothing is removed and nothing counted.
pub struct Reservation<'a> {
    ledger: Ledger,
    last_scan: LastScan<'a>,
    pub(super) before: Totals,
    bytes: u64,
    /// What would be left within the limit.
    spare_bytes: u64,
    to_remove: Option<(CheckedDir, Vec<Ticket>)>,
    is_taken: bool,
}

impl<'a> Reservation<'a> {
    pub(super) fn new(
        ledger: Ledger,
        last_scan: LastScan<'a>,
        before: Totals,
        bytes: u64,
        spare_bytes: u64,
        to_remove: Option<(CheckedDir, Vec<Ticket>)>,
    ) -> Result<Self> {
        let mut reservation =
            Self { ledger, last_scan, before, bytes: 0, spare_bytes, to_remove, is_taken: false };
        reservation.count(bytes).map(|()| reservation)
    }

    /// Makes it larger, if that takes no further removal.
    pub fn extend(&mut self, bytes: u64) -> bool {
        bytes <= self.spare_bytes && self.count(bytes).is_ok()
    }

    /// The files have their names, and hold `bytes` in all.
    pub fn take(mut self, bytes: u64) {
        self.before.spills += 1;
        self.before.add(bytes);
        self.clear();
    }

    /// Removes the spills that were picked to make way for it.
    pub(super) fn clear(mut self) {
        let mut totals = self.before;
        if let (Some((root, tickets)), Some((_, scan))) = (self.to_remove.take(), self.last_scan.as_mut()) {
            for freed in tickets.into_iter().filter_map(|ticket| scan.remove(&root, ticket)) {
                totals.remove(freed);
                totals.spills = totals.spills.saturating_sub(1);
            }
        }
        self.is_taken = true;
        let _ = self.ledger.write(totals);
    }

    /// Counted before the file has a name, so that a kill can leave the ledger too high and never too low.
    fn count(&mut self, bytes: u64) -> Result<()> {
        (self.bytes, self.spare_bytes) = (self.bytes + bytes, self.spare_bytes.saturating_sub(bytes));
        let mut totals = self.before;
        totals.add(self.bytes);
        self.ledger.write(totals)
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        if !self.is_taken {
            let _ = self.ledger.write(self.before);
        }
    }
}
