//! Bounds the bytes under one root, across processes. Room is found under the ledger's lock when a file is
//! about to be named, and is made only once it has been.

mod scan;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use super::clock::SteadyClock;
use super::ledger::{Ledger, Totals};
use super::walk::{CheckedDir, ScopedRoot};
use super::warnings::Warnings;
use crate::pool::{self, lock};
use crate::store::error::{During, Error, Result};
use crate::store::os::Dir;
use scan::{LIVE_FOR, Scan, Ticket};

/// How long what is added by those who keep no ledger, such as the stock store, may go unnoticed.
const MAX_SCAN_AGE: Duration = Duration::from_secs(60);
/// A root of no more spills is counted in under a millisecond, so a save does that itself when in doubt.
const FEW_SPILLS: u64 = 256;
/// Scans of a larger root are at least this many times their own length apart.
const SCAN_SPACING: u32 = 20;

pub struct Quota {
    limit: u64,
    may_remove: bool,
    clock: Mutex<SteadyClock>,
    /// The last scan, and its root. Whoever needs both takes this lock before the ledger's.
    last_scan: Mutex<Option<(PathBuf, Scan)>>,
    is_scanning: AtomicBool,
}

/// Room for a file that is about to be named. Unless it is taken, nothing is removed and nothing counted.
pub struct Room<'a> {
    ledger: Ledger,
    last_scan: MutexGuard<'a, Option<(PathBuf, Scan)>>,
    before: Totals,
    bytes: u64,
    /// What would be left within the limit.
    spare_bytes: u64,
    to_remove: Option<(CheckedDir, Vec<Ticket>)>,
    is_taken: bool,
}

impl Quota {
    pub fn new(limit: u64, may_remove: bool) -> Self {
        let clock = Mutex::new(SteadyClock::new(LIVE_FOR));
        Self { limit, may_remove, clock, last_scan: Mutex::default(), is_scanning: AtomicBool::new(false) }
    }

    /// Refuses a save that no removal could make room for.
    pub fn check_size(&self, bytes: u64, path: &Path) -> Result<()> {
        if bytes > self.limit { Err(self.refusal(bytes, path)) } else { Ok(()) }
    }

    pub fn find_room(self: &Arc<Self>, root: &Path, session_dir: &str, bytes: u64) -> Result<Room<'_>> {
        self.try_room(root, session_dir, bytes).or_else(|error| {
            // Someone who keeps no ledger may have freed space, or more sessions may have ended.
            let is_worth_a_scan =
                |(_, scan): &(_, Scan)| self.may_remove && scan.oldest.is_partial || is_affordable(scan);
            if !(error.is_refusal()
                && error.code == "EDQUOT"
                && lock(&self.last_scan).as_ref().is_none_or(is_worth_a_scan))
            {
                return Err(error);
            }
            self.scan_unlocked(root, bytes)?;
            self.try_room(root, session_dir, bytes)
        })
    }

    fn try_room(self: &Arc<Self>, root: &Path, session_dir: &str, bytes: u64) -> Result<Room<'_>> {
        let mut last_scan = lock(&self.last_scan);
        last_scan.take_if(|(scanned, _)| scanned != root);
        let mut ledger = Ledger::lock(&Dir::open(root).during("open", root)?)?;
        let now_ms = lock(&self.clock).now_ms();
        let excess = |totals: Totals| totals.bytes.saturating_add(bytes).saturating_sub(self.limit);

        let scan = last_scan.as_ref().map(|(_, scan)| scan);
        let is_due = scan.is_none_or(|scan| {
            scan.oldest.is_running_out() || scan.ended.elapsed() > MAX_SCAN_AGE && is_affordable(scan)
        });
        let before = match ledger.totals {
            Some(totals) if totals.spills > FEW_SPILLS => {
                if is_due || excess(totals) > 0 && scan.is_some_and(is_affordable) {
                    self.scan_in_background(root);
                }
                totals
            }
            Some(totals) if !is_due && excess(totals) == 0 => totals,
            earlier => {
                let scan = &last_scan.insert((root.into(), Scan::of(root, now_ms, bytes))).1;
                let totals = Totals {
                    bytes: scan.bytes,
                    spills: scan.spills,
                    count_id: rand::random(),
                    ..earlier.unwrap_or_default()
                };
                ledger.write(totals).map(|()| totals)?
            }
        };

        let (mut to_remove, mut freed) = (None, 0);
        if excess(before) > 0 {
            let scoped = ScopedRoot { path: root.into(), prune_when_empty: false };
            let checked = CheckedDir::root(&scoped, &Warnings::default()).filter(|_| self.may_remove);
            let picked = checked.zip(last_scan.as_mut()).and_then(|(checked, (_, scan))| {
                scan.pick(&checked, session_dir, now_ms, excess(before)).map(|picked| (checked, picked))
            });
            let (checked, (tickets, picked_bytes)) = picked.ok_or_else(|| self.refusal(bytes, root))?;
            (to_remove, freed) = (Some((checked, tickets)), picked_bytes);
        }
        let spare_bytes = self.limit.saturating_add(freed).saturating_sub(before.bytes);
        let mut room = Room { ledger, last_scan, before, bytes: 0, spare_bytes, to_remove, is_taken: false };
        room.count(bytes).map(|()| room)
    }

    fn scan_in_background(self: &Arc<Self>, root: &Path) {
        if !self.is_scanning.swap(true, Ordering::Relaxed) {
            let (quota, root) = (Arc::clone(self), root.to_owned());
            pool::run(move || {
                let _ = quota.scan_unlocked(&root, 0);
                quota.is_scanning.store(false, Ordering::Relaxed);
            });
        }
    }

    /// Saves go on meanwhile, so the scan may or may not have seen what came and went. The ledger is
    /// corrected only as far as it must be wrong.
    fn scan_unlocked(&self, root: &Path, bytes_to_add: u64) -> Result<()> {
        let dir = Dir::open(root).during("open", root)?;
        let at_start = Ledger::lock(&dir)?.totals.unwrap_or_default();
        let now_ms = lock(&self.clock).now_ms();
        let scan =
            Scan::of(root, now_ms, at_start.bytes.saturating_add(bytes_to_add).saturating_sub(self.limit));

        let mut last_scan = lock(&self.last_scan);
        let mut ledger = Ledger::lock(&dir)?;
        if let Some(totals) = ledger.totals.filter(|totals| totals.count_id == at_start.count_id) {
            let least = scan.bytes.saturating_sub(totals.removed.wrapping_sub(at_start.removed));
            let most = scan.bytes.saturating_add(totals.added.wrapping_sub(at_start.added));
            let bytes = totals.bytes.clamp(least, most);
            let count_id = if bytes == totals.bytes { totals.count_id } else { rand::random() };
            ledger.write(Totals { bytes, spills: scan.spills, count_id, ..totals })?;
        }
        *last_scan = Some((root.into(), scan));
        Ok(())
    }

    fn refusal(&self, bytes: u64, path: &Path) -> Error {
        let reason = format!("no room for {bytes} more bytes within maxTotalBytes ({})", self.limit);
        Error::refused("EDQUOT", "write", path, reason)
    }
}

fn is_affordable(scan: &Scan) -> bool {
    scan.ended.elapsed() > scan.took * SCAN_SPACING
}

impl Room<'_> {
    /// Makes the room larger, if that takes no further removal.
    pub fn extend(&mut self, bytes: u64) -> bool {
        bytes <= self.spare_bytes && self.count(bytes).is_ok()
    }

    /// The files have their names, and hold `bytes` in all.
    pub fn take(mut self, bytes: u64) {
        let mut totals = Totals { spills: self.before.spills + 1, ..self.before };
        totals.add(bytes);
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

impl Drop for Room<'_> {
    fn drop(&mut self) {
        if !self.is_taken {
            let _ = self.ledger.write(self.before);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{plant, wait_until};
    use std::fs;

    /// More than are counted on the spot, of 10 bytes each, the oldest first.
    fn many_spills(root: &Path) -> Vec<PathBuf> {
        (0..300).map(|n| plant(root, &format!("{}", n / 100), 10, 9000 - n)).collect()
    }

    fn save(quota: &Arc<Quota>, root: &Path, bytes: u64) -> Result<()> {
        let room = quota.find_room(root, "saving", bytes)?;
        plant(root, "saving", bytes as usize, 0);
        room.take(bytes);
        Ok(())
    }

    fn counted(root: &Path) -> u64 {
        Ledger::lock(&Dir::open(root).unwrap()).unwrap().totals.unwrap().bytes
    }

    #[test]
    fn room_that_is_not_taken_removes_nothing_and_counts_for_nothing() {
        let temp = tempfile::tempdir().unwrap();
        let old = plant(temp.path(), "old", 10, 99);
        drop(Arc::new(Quota::new(10, true)).find_room(temp.path(), "saving", 10).unwrap());
        assert!(old.exists());
        assert_eq!(counted(temp.path()), 10);
    }

    #[test]
    fn a_session_that_resumes_after_the_scan_loses_nothing_more() {
        let temp = tempfile::tempdir().unwrap();
        let (spills, quota) = (many_spills(temp.path()), Arc::new(Quota::new(3000, true)));
        save(&quota, temp.path(), 10).unwrap();
        std::thread::sleep(Duration::from_millis(20));
        plant(temp.path(), "0", 0, 0);
        save(&quota, temp.path(), 15).unwrap();
        let gone: Vec<_> = (0..300).filter(|&n| !spills[n].exists()).collect();
        assert_eq!(gone, [0, 100, 101]);
    }

    #[test]
    fn a_large_root_is_counted_again_behind_the_saves() {
        let temp = tempfile::tempdir().unwrap();
        let spills = many_spills(temp.path());
        save(&Arc::new(Quota::new(9999, true)), temp.path(), 0).unwrap();
        spills[..7].iter().for_each(|path| fs::remove_file(path).unwrap());
        let quota = Arc::new(Quota::new(9999, true));
        let room = quota.find_room(temp.path(), "saving", 0).unwrap();
        assert_eq!(room.before.bytes, 3000);
        drop(room);
        wait_until(|| counted(temp.path()) == 2930);
    }

    #[test]
    fn a_save_can_take_the_room_of_more_spills_than_are_remembered() {
        let temp = tempfile::tempdir().unwrap();
        let spills: Vec<_> = (0..5000).map(|n| plant(temp.path(), "old", 1, 9000 - n)).collect();
        let quota = Arc::new(Quota::new(5000, true));
        save(&quota, temp.path(), 1).unwrap();
        save(&quota, temp.path(), 4500).unwrap();
        assert_eq!(spills.iter().position(|path| path.exists()), Some(4501));
        assert_eq!(counted(temp.path()), 5000);
    }
}
