//! The threads that do file work. They are ours, so spills never occupy libuv's four.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use tokio::sync::oneshot;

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

/// The result of a job. It fails only if the job, or one before it in its queue, panicked.
pub type Reply<T> = oneshot::Receiver<T>;

pub fn run<R: Send + 'static>(job: impl FnOnce() -> R + Send + 'static) -> Reply<R> {
    let (sender, reply) = oneshot::channel();
    RUNTIME.spawn_blocking(move || drop(sender.send(job())));
    reply
}

/// For a job that waits for other jobs.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    RUNTIME.handle().block_on(future)
}

/// Comes within about a millisecond.
pub fn tick() -> Reply<()> {
    static TICKER: Ticker = Ticker::new(Duration::from_millis(1));
    TICKER.next()
}

/// One thread serves all who wait, and ends when none do.
pub struct Ticker {
    interval: Duration,
    /// `None` while there is no thread.
    waiting: Mutex<Option<Vec<oneshot::Sender<()>>>>,
}

impl Ticker {
    pub const fn new(interval: Duration) -> Self {
        Self { interval, waiting: Mutex::new(None) }
    }

    pub fn next(&'static self) -> Reply<()> {
        let ((sender, reply), mut waiting) = (oneshot::channel(), lock(&self.waiting));
        if waiting.is_some()
            || thread::Builder::new().name("dsh-spill-tick".into()).spawn(|| self.run()).is_ok()
        {
            waiting.get_or_insert_default().push(sender);
        }
        reply
    }

    pub fn tick_now(&self) {
        let due = lock(&self.waiting).as_mut().map(std::mem::take);
        due.into_iter().flatten().for_each(|sender| _ = sender.send(()));
    }

    fn run(&self) {
        loop {
            thread::sleep(self.interval);
            if lock(&self.waiting).take_if(|due| due.is_empty()).is_some() {
                return;
            }
            self.tick_now();
        }
    }
}

/// Locks through poisoning, so that one failed job cannot fail every later one.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Takes the value, and hands it back unless it was the last job.
type Job<T> = Box<dyn FnOnce(T) -> Option<T> + Send>;

/// Runs jobs against one value, in order, holding a pool thread only while jobs are waiting.
pub struct JobQueue<T>(Arc<Mutex<Waiting<T>>>);

struct Waiting<T> {
    /// `None` once the value is gone.
    jobs: Option<VecDeque<Job<T>>>,
    /// `None` while a thread has the value out.
    idle: Option<T>,
}

impl<T: Send + 'static> JobQueue<T> {
    pub fn new(value: T) -> Self {
        Self(Arc::new(Mutex::new(Waiting { jobs: Some(VecDeque::new()), idle: Some(value) })))
    }

    pub fn run<R: Send + 'static>(&self, job: impl FnOnce(&mut T) -> R + Send + 'static) -> Reply<R> {
        let (sender, reply) = oneshot::channel();
        self.push(Box::new(move |mut value| {
            drop(sender.send(job(&mut value)));
            Some(value)
        }));
        reply
    }

    pub fn finish<R: Send + 'static>(self, job: impl FnOnce(T) -> R + Send + 'static) -> Reply<R> {
        let (sender, reply) = oneshot::channel();
        self.push(Box::new(move |value| {
            drop(sender.send(job(value)));
            None
        }));
        reply
    }

    fn push(&self, job: Job<T>) {
        let mut waiting = lock(&self.0);
        let Some(jobs) = &mut waiting.jobs else { return };
        jobs.push_back(job);
        if let Some(value) = waiting.idle.take() {
            drop(waiting);
            let queue = Arc::clone(&self.0);
            RUNTIME.spawn_blocking(move || Self::work_through(&queue, value));
        }
    }

    fn work_through(queue: &Mutex<Waiting<T>>, mut value: T) {
        loop {
            let mut waiting = lock(queue);
            let Some(job) = waiting.jobs.as_mut().and_then(VecDeque::pop_front) else {
                waiting.idle = Some(value);
                return;
            };
            drop(waiting);
            match catch_unwind(AssertUnwindSafe(|| job(value))) {
                Ok(Some(kept)) => value = kept,
                Ok(None) | Err(_) => return lock(queue).jobs = None,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jobs_run_in_order() {
        let queue = JobQueue::new(Vec::new());
        (0..5000).for_each(|n| drop(queue.run(move |seen| seen.push(n))));
        assert_eq!(queue.finish(|seen| seen).blocking_recv(), Ok((0..5000).collect()));
    }

    #[test]
    fn after_a_panic_no_job_sees_the_value_and_none_is_waited_for() {
        let queue = JobQueue::new(1);
        let (panicked, queued) = (queue.run(|_| panic!("on purpose")), queue.run(|&mut value| value));
        assert!(panicked.blocking_recv().is_err() && queued.blocking_recv().is_err());
        assert!(queue.finish(|value| value).blocking_recv().is_err());
    }
}
