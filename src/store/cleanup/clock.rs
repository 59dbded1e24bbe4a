//! Time, as a file's `mtimeMs` gives it.

use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use crate::pool::lock;

pub const HOUR_MS: f64 = 3_600_000.0;

pub fn now_ms() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64() * 1e3
}

/// The wall clock, except that a jump ahead is believed only once it has stood for a day. Whatever is
/// removed for its age, without the user asking, goes by this.
pub fn steady_now_ms() -> f64 {
    static CLOCK: LazyLock<Mutex<SteadyClock>> =
        LazyLock::new(|| Mutex::new(SteadyClock::new(Duration::from_secs(24 * 60 * 60))));
    lock(&CLOCK).judge(Instant::now(), now_ms())
}

struct SteadyClock {
    patience: Duration,
    /// The last time that was believed.
    believed: (Instant, f64),
    ahead_since: Option<Instant>,
}

impl SteadyClock {
    fn new(patience: Duration) -> Self {
        Self { patience, believed: (Instant::now(), now_ms()), ahead_since: None }
    }

    fn judge(&mut self, now: Instant, wall_ms: f64) -> f64 {
        const DRIFT_MS: f64 = 60_000.0;
        let expected_ms = self.believed.1 + (now - self.believed.0).as_secs_f64() * 1e3;
        if wall_ms > expected_ms + DRIFT_MS && now - *self.ahead_since.get_or_insert(now) < self.patience {
            return expected_ms;
        }
        (self.believed, self.ahead_since) = ((now, wall_ms), None);
        wall_ms
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jump_ahead_is_believed_late_and_a_jump_back_at_once() {
        let mut clock = SteadyClock::new(Duration::from_secs(100));
        clock.believed.1 = 0.0;
        let start = clock.believed.0;
        let mut at = |seconds, wall_ms| clock.judge(start + Duration::from_secs(seconds), wall_ms);
        assert_eq!(
            [at(1, 1e3), at(2, 1e10), at(101, 1e10), at(102, 1e10), at(103, 5.0)],
            [1e3, 2e3, 101e3, 1e10, 5.0]
        );
    }
}
