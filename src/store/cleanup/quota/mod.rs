//! Bounds the bytes under one root, across processes. Space is reserved under the ledger's lock when a file is
//! about to be named, and old spills are removed for it only once it has been.

mod claim;
mod patience;
mod queue;
mod reservation;
mod scan;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::clock::steady_now_ms;
use super::ledger::{Ledger, Moment, Totals};
use super::walk::{CheckedDir, ScopedRoot};
use super::warnings::Warnings;
use crate::pool::{self, lock};
use crate::store::error::{During, Error, Result};
use crate::store::os::{Dir, plain_path};
use claim::Claim;
use patience::Patience;
use queue::Queue;
pub use queue::next_chance;
pub use reservation::Reservation;
use scan::Scan;

/// How long what is added by those who keep no ledger, such as the stock store, may go unnoticed.
const MAX_SCAN_AGE: Duration = Duration::from_secs(60);
/// A root of no more spills is counted in under a millisecond, so a save does that itself when in doubt.
const FEW_SPILLS: u64 = 256;
/// A root of no more takes about 10 ms, so a save counts it before making room. In a larger one, the
/// counting and the removal happen behind the save.
const MANY_SPILLS: u64 = 2048;
/// Routine scans of a larger root are at least this many times their own length apart.
const SCAN_SPACING: u32 = 20;
/// A count is left to another process only while the excess is within this share of the limit, since that
/// process may have been stopped.
const SHARED_EXCESS_DIVISOR: u64 = 16;

pub struct Quota {
    limit: u64,
    may_remove: bool,
    /// The last scan, and its root. To avoid deadlock, lock this first and the ledger second.
    last_scan: Mutex<Option<(PathBuf, Scan)>>,
    is_scanning: AtomicBool,
    queue: Arc<Queue>,
    patience: Patience,
    /// What was saved without the lock.
    unrecorded_bytes: AtomicU64,
    warning: Mutex<Warning>,
}

/// A quota warns once.
enum Warning {
    None,
    Due(String),
    Given,
}

/// Whether the ledger's total has just been checked against the files. Nothing is removed unless it has.
#[derive(Clone, Copy, PartialEq)]
enum Total {
    Checked,
    /// A count that any process has begun since this moment, when the save first asked, will do as a check.
    MayBeStale(Moment),
}

impl Quota {
    pub fn new(limit: u64, may_remove: bool) -> Self {
        Self {
            limit,
            may_remove,
            last_scan: Mutex::default(),
            is_scanning: AtomicBool::new(false),
            queue: Arc::default(),
            patience: Patience::default(),
            unrecorded_bytes: AtomicU64::new(0),
            warning: Mutex::new(Warning::None),
        }
    }

    /// Refuses a save that no removal could make room for.
    pub fn check_size(&self, bytes: u64, path: &Path) -> Result<()> {
        if bytes > self.limit { Err(self.refusal(bytes, path)) } else { Ok(()) }
    }

    /// It never waits for another process. It fails with [`Error::is_busy`] if it is worth asking again, and
    /// gives `None` if the lock is stuck, and the save should go ahead uncounted.
    pub fn reserve(
        self: &Arc<Self>,
        root: &Path,
        session_dir: &str,
        bytes: u64,
        first_asked: Moment,
    ) -> Result<Option<Reservation<'_>>> {
        match self.reserve_now(root, session_dir, bytes, first_asked) {
            Err(error) if error.is_busy() && self.patience.has_run_out(&error.path) => {
                self.unrecorded_bytes.fetch_add(bytes, Relaxed);
                self.warn(format!(
                    "another process, perhaps a stopped one, keeps the lock on {}. Until it lets go, spills are \
                     saved without regard to maxTotalBytes, and none is removed",
                    plain_path(&error.path)
                ));
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }

    /// What the user should be told, if anything.
    pub fn take_warning(&self) -> Option<String> {
        let mut warning = lock(&self.warning);
        let Warning::Due(text) = &mut *warning else { return None };
        let text = std::mem::take(text);
        *warning = Warning::Given;
        Some(text)
    }

    fn warn(&self, text: String) {
        if let warning @ Warning::None = &mut *lock(&self.warning) {
            *warning = Warning::Due(text);
        }
    }

    fn reserve_now(
        self: &Arc<Self>,
        root: &Path,
        session_dir: &str,
        bytes: u64,
        first_asked: Moment,
    ) -> Result<Reservation<'_>> {
        self.try_reserve(root, session_dir, bytes, Total::MayBeStale(first_asked)).or_else(|error| {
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
            self.try_reserve(root, session_dir, bytes, Total::Checked)
        })
    }

    fn try_reserve(
        self: &Arc<Self>,
        root: &Path,
        session_dir: &str,
        bytes: u64,
        mut total: Total,
    ) -> Result<Reservation<'_>> {
        let mut last_scan = lock(&self.last_scan);
        last_scan.take_if(|(scanned, _)| scanned != root);
        // A scan is not thrown away for want of patience.
        let mut ledger =
            self.lock_ledger(root, if total == Total::Checked { patience::LIMIT } else { Duration::ZERO })?;
        let now_ms = steady_now_ms();
        let excess = |totals: Totals| totals.bytes.saturating_add(bytes).saturating_sub(self.limit);

        let scan = last_scan.as_ref().map(|(_, scan)| scan);
        let is_due = scan.is_none_or(|scan| {
            scan.oldest.is_running_out() || scan.ended.elapsed() > MAX_SCAN_AGE && is_affordable(scan)
        });
        if let (Total::MayBeStale(first_asked), Some(totals), false) = (total, ledger.totals, is_due)
            && totals.were_counted_since(first_asked)
        {
            total = Total::Checked;
        }
        let must_count = |totals: &Totals| match excess(*totals) {
            _ if total == Total::Checked => false,
            0 => is_due && totals.spills <= FEW_SPILLS,
            _ => totals.spills <= MANY_SPILLS,
        };
        let before = match ledger.totals.filter(|totals| !must_count(totals)) {
            Some(totals) => totals,
            None => {
                let count_id = Moment::now().0;
                let scan = &last_scan.insert((root.into(), Scan::of(root, now_ms, bytes))).1;
                let earlier = ledger.totals.unwrap_or_default();
                let totals = Totals { bytes: scan.bytes, spills: scan.spills, count_id, ..earlier };
                total = Total::Checked;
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
            (to_remove, freed) = ((total == Total::Checked).then_some((checked, tickets)), picked_bytes);
        }
        if total != Total::Checked && (is_due || excess(before) > 0) {
            self.catch_up_in_background(root, session_dir, excess(before));
        }
        let spare_bytes = self.limit.saturating_add(freed).saturating_sub(before.bytes);
        Reservation::new(ledger, last_scan, before, bytes, spare_bytes, to_remove)
    }

    fn lock_ledger(&self, root: &Path, patience: Duration) -> Result<Ledger> {
        let mut ledger = self.queue.lock(&Dir::open(root).during("open", root)?, patience)?;
        self.patience.renew();
        if !ledger.has_file_lock() {
            self.warn(format!(
                "the filesystem of {} has no file locks, so maxTotalBytes holds for this process, but not for \
                 several at once",
                plain_path(root)
            ));
        }
        if let (unrecorded @ 1.., Some(mut totals)) = (self.unrecorded_bytes.swap(0, Relaxed), ledger.totals)
        {
            totals.add(unrecorded);
            ledger.write(totals)?;
        }
        Ok(ledger)
    }

    /// Counts the root again, and then removes what must go. If another process is counting, it will do both:
    /// we have the ledger's lock, and it takes that only after it has given up its claim.
    fn catch_up_in_background(self: &Arc<Self>, root: &Path, session_dir: &str, excess: u64) {
        let claim = Claim::on(root);
        if claim.is_none() && excess <= self.limit / SHARED_EXCESS_DIVISOR {
            return;
        }
        if !self.is_scanning.swap(true, Relaxed) {
            let (quota, root, saving) = (Arc::clone(self), root.to_owned(), session_dir.to_owned());
            pool::run(move || {
                // The save that asked for this still has the locks.
                drop(lock(&quota.last_scan));
                let scanned = quota.scan_unlocked(&root, 0);
                quota.is_scanning.store(false, Relaxed);
                drop(claim);
                scanned
                    .and_then(|()| quota.try_reserve(&root, &saving, 0, Total::Checked))
                    .map(Reservation::clear)
            });
        }
    }

    /// Saves go on meanwhile, so the scan may or may not have seen what came and went. The ledger is
    /// corrected only as far as it must be wrong.
    fn scan_unlocked(&self, root: &Path, bytes_to_add: u64) -> Result<()> {
        let at_start = self.lock_ledger(root, patience::LIMIT)?.totals.unwrap_or_default();
        let needed_bytes = at_start.bytes.saturating_add(bytes_to_add).saturating_sub(self.limit);
        let scan = Scan::of(root, steady_now_ms(), needed_bytes);

        let mut last_scan = lock(&self.last_scan);
        let mut ledger = self.lock_ledger(root, patience::LIMIT)?;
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
        let reservation =
            quota.reserve(root, "saving", bytes, Moment::now())?.expect("nobody else has the lock");
        plant(root, "saving", bytes as usize, 0);
        reservation.take(bytes);
        Ok(())
    }

    fn counted(root: &Path) -> u64 {
        Ledger::lock(&Dir::open(root).unwrap(), Duration::from_secs(60)).unwrap().totals.unwrap().bytes
    }

    #[test]
    fn a_reservation_that_is_not_taken_removes_nothing_and_counts_for_nothing() {
        let temp = tempfile::tempdir().unwrap();
        let old = plant(temp.path(), "old", 10, 99);
        drop(Arc::new(Quota::new(10, true)).reserve(temp.path(), "saving", 10, Moment::now()).unwrap());
        assert!(old.exists());
        assert_eq!(counted(temp.path()), 10);
    }

    #[test]
    fn only_a_lock_that_does_not_change_hands_is_given_up_on() {
        let temp = tempfile::tempdir().unwrap();
        let quota = Arc::new(Quota::new(10, true));
        let take_turn = || Ledger::lock(&Dir::open(temp.path()).unwrap(), Duration::from_secs(60)).unwrap();
        let ask = || {
            quota.reserve(temp.path(), "saving", 1, Moment::now()).map(|reservation| reservation.is_some())
        };
        let waits = || ask().is_err_and(|error| error.is_busy());

        let turn = take_turn();
        assert!(waits());
        std::thread::sleep(patience::LIMIT + Duration::from_millis(50));
        assert!(matches!(ask(), Ok(false)));
        drop(turn);
        let _next_turn = take_turn();
        assert!(waits());
    }

    #[test]
    fn a_count_serves_the_saves_that_were_waiting_when_it_began_and_no_later_one() {
        let temp = tempfile::tempdir().unwrap();
        many_spills(temp.path());
        let [ours, theirs] = [(); 2].map(|()| Arc::new(Quota::new(3000, true)));
        let count_seen =
            |asked| ours.reserve(temp.path(), "saving", 10, asked).unwrap().unwrap().before.count_id;
        let (first, waiting_since) = (count_seen(Moment::now()), Moment::now());
        save(&theirs, temp.path(), 10).unwrap();
        let their_count =
            Ledger::lock(&Dir::open(temp.path()).unwrap(), patience::LIMIT).unwrap().totals.unwrap().count_id;
        assert_ne!(first, their_count);
        assert_eq!(count_seen(waiting_since), their_count);
        assert_ne!(count_seen(Moment::now()), their_count);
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
        let reservation = quota.reserve(temp.path(), "saving", 0, Moment::now()).unwrap().unwrap();
        assert_eq!(reservation.before.bytes, 3000);
        drop(reservation);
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

    #[test]
    fn nothing_is_removed_for_a_session_that_was_deleted_by_hand() {
        for small_spills in [300, MANY_SPILLS as usize + 9] {
            let temp = tempfile::tempdir().unwrap();
            let spills: Vec<_> = (0..small_spills).map(|_| plant(temp.path(), "old", 1, 9000)).collect();
            let large = plant(temp.path(), "large", 50_000 - small_spills, 99);
            let quota = Arc::new(Quota::new(50_000, true));
            save(&quota, temp.path(), 0).unwrap();
            fs::remove_dir_all(large.parent().unwrap()).unwrap();
            save(&quota, temp.path(), 200).unwrap();
            wait_until(|| counted(temp.path()) == small_spills as u64 + 200);
            assert!(spills.iter().all(|path| path.exists()));
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_count_is_left_to_another_process_until_the_excess_is_large() {
        let temp = tempfile::tempdir().unwrap();
        (0..3200).for_each(|n| drop(plant(temp.path(), "old", 1, 9000 - n)));
        let quota = Arc::new(Quota::new(3200, true));
        save(&quota, temp.path(), 0).unwrap();
        let _stopped = Claim::on(temp.path()).unwrap();
        let reservation = quota.reserve(temp.path(), "saving", 200, Moment::now()).unwrap();
        assert!(!quota.is_scanning.load(Relaxed));
        drop(reservation);
        save(&quota, temp.path(), 201).unwrap();
        wait_until(|| counted(temp.path()) == 3200);
    }

    #[test]
    fn a_very_large_root_is_brought_within_the_limit_behind_the_save() {
        let temp = tempfile::tempdir().unwrap();
        let spills: Vec<_> = (0..3000).map(|n| plant(temp.path(), "old", 1, 9000 - n)).collect();
        let quota = Arc::new(Quota::new(3000, true));
        save(&quota, temp.path(), 0).unwrap();
        save(&quota, temp.path(), 20).unwrap();
        wait_until(|| counted(temp.path()) == 3000);
        assert_eq!(spills.iter().position(|path| path.exists()), Some(20));
    }
}
