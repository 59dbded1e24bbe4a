//! Bounds the bytes under one root. Saves reserve their size first, so they cannot overshoot together.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::clock::{HOUR_MS, now_ms};
use super::spill::Spill;
use super::walk::{CheckedDir, Scope, ScopedRoot};
use super::warnings::Warnings;
use crate::pool::lock;
use crate::store::error::{Error, Result};
use crate::store::layout::Id;
use crate::store::root::Root;

/// How long what other processes add to the root may go unnoticed.
const MAX_SCAN_AGE: Duration = Duration::from_secs(60);
/// Scans are at least this many times their own length apart.
const SCAN_SPACING: u32 = 20;
/// A scan this quick is always worth it before refusing a save.
const CHEAP_SCAN: Duration = Duration::from_millis(20);

pub struct Quota {
    limit: u64,
    may_remove: bool,
    ledger: Mutex<Ledger>,
}

#[derive(Default)]
struct Ledger {
    /// What the last scan found, and what this store has saved and removed since.
    stored: u64,
    reserved: HashMap<Id, u64>,
    own_sessions: HashSet<String>,
    /// Oldest first, and none from `own_sessions`.
    removable: VecDeque<Candidate>,
    scan: Option<Scan>,
}

struct Candidate {
    date: f64,
    session_dir: Arc<str>,
    spill: Spill,
}

struct Scan {
    root: ScopedRoot,
    ended: Instant,
    took: Duration,
}

/// Room for one save. What has not been committed is given back on drop.
pub struct Reservation {
    quota: Arc<Quota>,
    root: Root,
    id: Id,
    bytes: u64,
}

impl Quota {
    pub fn new(limit: u64, may_remove: bool) -> Self {
        Self { limit, may_remove, ledger: Mutex::default() }
    }

    /// Refuses a save that no removal could make room for.
    pub fn check_size(&self, bytes: u64, path: &Path) -> Result<()> {
        let reason = || format!("{bytes} bytes are more than maxTotalBytes ({})", self.limit);
        if bytes > self.limit { Err(Error::refused("EDQUOT", "write", path, reason())) } else { Ok(()) }
    }

    /// An empty reservation. From now on, nothing of this session is removed to make room.
    pub fn reserve(self: Arc<Self>, root: Root, session_dir: &str, id: Id) -> Reservation {
        let mut ledger = lock(&self.ledger);
        if ledger.own_sessions.insert(session_dir.into()) {
            ledger.removable.retain(|candidate| &*candidate.session_dir != session_dir);
        }
        drop(ledger);
        Reservation { quota: self, root, id, bytes: 0 }
    }
}

impl Reservation {
    /// Makes room for the save to take `bytes` in all.
    pub fn grow_to(&mut self, bytes: u64) -> Result<()> {
        let Some(more) = bytes.checked_sub(self.bytes).filter(|&more| more > 0) else { return Ok(()) };
        let (limit, root) = (self.quota.limit, self.root.ensure()?);
        let mut ledger = lock(&self.quota.ledger);
        if bytes > limit || !ledger.make_room(&root, limit - more, self.quota.may_remove) {
            let reason = format!("no room for {more} more bytes within maxTotalBytes ({limit})");
            return Err(Error::refused("EDQUOT", "write", &root, reason));
        }
        ledger.reserved.insert(self.id, bytes);
        self.bytes = bytes;
        Ok(())
    }

    /// Counts `bytes` as stored, in place of what was reserved.
    pub fn commit(self, bytes: u64) {
        let mut ledger = lock(&self.quota.ledger);
        ledger.reserved.remove(&self.id);
        ledger.stored = ledger.stored.saturating_add(bytes);
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        lock(&self.quota.ledger).reserved.remove(&self.id);
    }
}

impl Ledger {
    /// Brings the bytes in use down to `target`. Removes nothing if that would not be enough.
    fn make_room(&mut self, root: &Path, target: u64, may_remove: bool) -> bool {
        if self.needs_scan(root, target) {
            self.rescan(root);
        }
        while self.used() > target {
            let Some(count) = self.removals_to_reach(target).filter(|_| may_remove) else { return false };
            self.remove_oldest(count);
        }
        true
    }

    fn used(&self) -> u64 {
        self.reserved.values().copied().fold(self.stored, u64::saturating_add)
    }

    fn needs_scan(&self, root: &Path, target: u64) -> bool {
        let Some(scan) = self.scan.as_ref().filter(|scan| scan.root.path == root) else { return true };
        let age = scan.ended.elapsed();
        let affordable = age > scan.took * SCAN_SPACING;
        if self.used() <= target {
            return affordable && age > MAX_SCAN_AGE;
        }
        // Someone else may have made room already.
        affordable || (scan.took < CHEAP_SCAN && self.removals_to_reach(target).is_none())
    }

    fn removals_to_reach(&self, target: u64) -> Option<usize> {
        let (mut used, old_enough) = (self.used(), now_ms() - HOUR_MS);
        let last =
            self.removable.iter().take_while(|candidate| candidate.date < old_enough).position(|candidate| {
                used = used.saturating_sub(candidate.spill.bytes());
                used <= target
            });
        last.map(|index| index + 1)
    }

    fn remove_oldest(&mut self, count: usize) {
        let warnings = Warnings::default();
        let root = self.scan.as_ref().and_then(|scan| CheckedDir::root(&scan.root, &warnings));
        for Candidate { session_dir, spill, .. } in self.removable.drain(..count) {
            let Some(root) = &root else { continue };
            let Some(session) = root.session(&session_dir, &warnings) else { continue };
            let remove = || warnings.unless_missing("failed to delete a spill", spill.remove(&session.dir));
            if session.trusted && spill.is_unchanged(&session.dir) && remove().is_some() {
                tracing::debug!(session = &*session_dir, bytes = spill.bytes(), "removed to make room");
                self.stored = self.stored.saturating_sub(spill.bytes());
                session.remove_if_empty(&root.dir);
            }
        }
    }

    fn rescan(&mut self, root: &Path) {
        let _span = tracing::debug_span!("quota_scan").entered();
        let (started, now, warnings) = (Instant::now(), now_ms(), Warnings::default());
        let root = ScopedRoot { path: root.into(), prune_when_empty: false };
        let scope = Scope { roots: vec![root.clone()], ..Scope::default() };
        self.stored = 0;
        self.removable.clear();
        scope.for_each_root(&warnings, |root, _| {
            scope.for_each_session(&root, &warnings, |name, session| {
                let (session_dir, own) = (Arc::<str>::from(name), self.own_sessions.contains(name));
                session.for_each_spill(&warnings, |spill| {
                    // A save in flight is counted by its reservation.
                    if spill.role.id().is_some_and(|id| self.reserved.contains_key(&id)) {
                        return;
                    }
                    self.stored = self.stored.saturating_add(spill.bytes());
                    if let Some(date) = session.date_of(&spill, now).filter(|_| !own) {
                        self.removable.push_back(Candidate { date, session_dir: session_dir.clone(), spill });
                    }
                });
            });
        });
        self.removable.make_contiguous().sort_by(|a, b| a.date.total_cmp(&b.date));
        self.scan = Some(Scan { root, ended: Instant::now(), took: started.elapsed() });
    }
}
