//! Removes spills by age or by total size. The daily sweep and the command line both come here.

use std::sync::atomic::{AtomicU64, Ordering};

use super::clock::now_ms;
use super::spill::Spill;
use super::walk::Scope;
use super::warnings::Warnings;
use crate::store::os::Dir;

pub struct Rules {
    /// Removes what was last modified strictly before this.
    pub cutoff_ms: f64,
    /// Also removes the oldest of the rest, until the scope holds no more than this.
    pub max_bytes: Option<u64>,
    pub dry_run: bool,
}

#[derive(Debug, Default)]
pub struct Pruned {
    pub removed: Tally,
    pub kept: Tally,
}

#[derive(Debug, Default)]
pub struct Tally {
    pub files: u64,
    pub bytes: u64,
}

impl Tally {
    fn add(&mut self, spill: &Spill) {
        self.files += spill.files().count() as u64;
        self.bytes = self.bytes.saturating_add(spill.bytes());
    }
}

/// `examined` counts up as it goes, for another thread to show.
pub fn prune(scope: &Scope, rules: &Rules, examined: &AtomicU64, warnings: &Warnings) -> Pruned {
    let _span = tracing::debug_span!("prune", rules.cutoff_ms, rules.max_bytes, rules.dry_run).entered();
    let now = now_ms();
    let mut size_cutoff =
        rules.max_bytes.and_then(|max_bytes| SizeCutoff::over(max_bytes, scope, now, examined));
    let mut is_due = |date: f64, bytes: u64| {
        size_cutoff.as_mut().is_some_and(|size_cutoff| size_cutoff.takes(date, bytes))
            || date < rules.cutoff_ms
    };

    let mut pruned = Pruned::default();
    scope.for_each_root(warnings, |root, prune_when_empty| {
        scope.for_each_session(&root, warnings, |_, session| {
            session.for_each_spill(warnings, |spill| {
                examined.fetch_add(1, Ordering::Relaxed);
                let remove =
                    || warnings.unless_missing("failed to delete a spill", spill.remove(&session.dir));
                let due = session.date_of(&spill, now).is_some_and(|date| is_due(date, spill.bytes()));
                let removed = due && (rules.dry_run || remove().is_some());
                if removed { &mut pruned.removed } else { &mut pruned.kept }.add(&spill);
            });
            if !rules.dry_run {
                session.remove_if_empty(&root.dir);
            }
        });
        if prune_when_empty
            && !rules.dry_run
            && let Some(Ok(parent)) = root.dir.path().parent().map(Dir::open)
        {
            root.remove_if_empty(&parent);
        }
    });
    tracing::debug!(?pruned);
    pruned
}

/// The oldest spills that must go to meet a size: all before a date, and some bytes of those at it.
struct SizeCutoff {
    date: f64,
    bytes_at_date: u64,
}

impl SizeCutoff {
    fn over(max_bytes: u64, scope: &Scope, now: f64, examined: &AtomicU64) -> Option<Self> {
        // The pass that removes gives the same warnings.
        let unheard = Warnings::default();
        let (mut total, mut removable) = (0u64, Vec::new());
        scope.for_each_root(&unheard, |root, _| {
            scope.for_each_session(&root, &unheard, |_, session| {
                session.for_each_spill(&unheard, |spill| {
                    examined.fetch_add(1, Ordering::Relaxed);
                    total = total.saturating_add(spill.bytes());
                    removable.extend(session.date_of(&spill, now).map(|date| (date, spill.bytes())));
                });
            });
        });
        removable.sort_by(|a, b| a.0.total_cmp(&b.0));

        let mut over = total.saturating_sub(max_bytes);
        let mut size_cutoff = None;
        for same_date in removable.chunk_by(|a, b| a.0 == b.0) {
            if over > 0 {
                size_cutoff = Some(Self { date: same_date[0].0, bytes_at_date: over });
            }
            over = same_date.iter().map(|&(_, bytes)| bytes).fold(over, u64::saturating_sub);
        }
        size_cutoff
    }

    fn takes(&mut self, date: f64, bytes: u64) -> bool {
        if date == self.date && self.bytes_at_date > 0 {
            self.bytes_at_date = self.bytes_at_date.saturating_sub(bytes);
            return true;
        }
        date < self.date
    }
}
