//! The threads that do file work. They are ours, so spills never occupy libuv's four.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use tokio::runtime::{Builder, Runtime};

/// More than the medium and large saves admitted at once, so a small save always finds a thread.
const MAX_THREADS: usize = 8;

/// Only the blocking pool is used: its threads start on demand and end when idle.
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    Builder::new_current_thread()
        .max_blocking_threads(MAX_THREADS)
        .thread_name("dsh-spill")
        .build()
        .expect("a runtime without I/O or timer drivers acquires nothing that can fail")
});

pub fn spawn(job: impl FnOnce() + Send + 'static) {
    RUNTIME.spawn_blocking(job);
}

/// Locks through poisoning, so that one failed job cannot fail every later one.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

type Job<T> = Box<dyn FnOnce(&mut T) + Send>;

/// Runs jobs against one value, in order, holding a pool thread only while jobs are waiting.
pub struct Strand<T>(Arc<Mutex<Queue<T>>>);

struct Queue<T> {
    jobs: VecDeque<Job<T>>,
    /// `None` while a thread has the value out.
    idle: Option<T>,
}

impl<T: Default + Send + 'static> Strand<T> {
    pub fn new(value: T) -> Self {
        Self(Arc::new(Mutex::new(Queue { jobs: VecDeque::new(), idle: Some(value) })))
    }

    /// If `job` panics, the value it may have left half-changed is replaced by the default.
    pub fn run(&self, job: impl FnOnce(&mut T) + Send + 'static) {
        let idle = {
            let mut queue = lock(&self.0);
            queue.jobs.push_back(Box::new(job));
            queue.idle.take()
        };
        if let Some(value) = idle {
            let queue = Arc::clone(&self.0);
            spawn(move || Self::drain(&queue, value));
        }
    }

    fn drain(queue: &Mutex<Queue<T>>, mut value: T) {
        loop {
            let mut waiting = lock(queue);
            let Some(job) = waiting.jobs.pop_front() else {
                waiting.idle = Some(value);
                return;
            };
            drop(waiting);
            if catch_unwind(AssertUnwindSafe(|| job(&mut value))).is_err() {
                value = T::default();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn contents(strand: &Strand<Vec<u32>>) -> Vec<u32> {
        let (sender, receiver) = std::sync::mpsc::channel();
        strand.run(move |seen| sender.send(seen.clone()).unwrap());
        receiver.recv().unwrap()
    }

    #[test]
    fn jobs_run_in_order() {
        let strand = Strand::new(Vec::new());
        (0..5000).for_each(|n| strand.run(move |seen| seen.push(n)));
        assert_eq!(contents(&strand), (0..5000).collect::<Vec<_>>());
    }

    #[test]
    fn a_panic_resets_the_value_and_later_jobs_still_run() {
        let strand = Strand::new(vec![1]);
        strand.run(|_| panic!("on purpose"));
        strand.run(|seen| seen.push(2));
        assert_eq!(contents(&strand), [2]);
    }
}
