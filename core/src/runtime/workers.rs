//! Spreads the agents of a call over threads. Not part of the public API.
//!
//! The constants are Limen's own.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};
use std::thread::{Builder, JoinHandle};
use std::time::Duration;

use rayon::prelude::*;
use rayon::{ThreadBuilder, ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use super::cancellation::{is_watching, stop_if_cancelled, under};
use super::per_process::PerProcess;
use super::scouting::{Scouting, scout};
use crate::base::error::Result;
use crate::base::limits::{Limits, check_limit};

pub use super::cancellation::Cancellation;

/// Below this many pairs or rays, waking other threads costs more than they save.
const SMALLEST_SHARED_WORK: u64 = 512;
/// Enough pieces per thread that uneven ones even out.
const PIECES_PER_THREAD: usize = 16;
/// About this many pairs or rays pass between two looks at a [`Cancellation`].
const LARGEST_CANCELLABLE_WORK: u64 = 1 << 16;
/// How often a thread that waits for the pool looks whether its caller wants to stop.
const WATCH_INTERVAL: Duration = Duration::from_millis(20);

/// A pool of threads, which is made when it is first needed.
pub struct Workers {
    threads: usize,
    pool: PerProcess<Pool>,
}

struct Pool {
    threads: ThreadPool,
    /// One call has the pool at a time. The others use their own thread, so that a small call
    /// never queues behind a large one.
    taken: Mutex<()>,
    /// It is dropped after `threads`, which tells them to end.
    _joined: Joined,
}

/// Waits for its threads, so that a game can unload the library once its engines are freed.
#[derive(Default)]
struct Joined(Vec<JoinHandle<()>>);

impl Drop for Joined {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|thread| _ = thread.join());
    }
}

/// One call's use of the pool.
struct Turn<'a> {
    threads: &'a ThreadPool,
    _taken: MutexGuard<'a, ()>,
}

impl Pool {
    fn new(count: usize) -> std::result::Result<Self, ThreadPoolBuildError> {
        let mut joined = Joined::default();
        let spawn = |thread: ThreadBuilder| {
            let named = Builder::new().name(format!("limen-{}", thread.index()));
            named.spawn(|| thread.run()).map(|handle| joined.0.push(handle))
        };
        let threads = ThreadPoolBuilder::new().num_threads(count).spawn_handler(spawn).build()?;
        Ok(Self { threads, taken: Mutex::default(), _joined: joined })
    }

    fn take(&self) -> Option<Turn<'_>> {
        let taken = match self.taken.try_lock() {
            Ok(taken) => taken,
            // A cancelled call unwinds, which does the pool no harm.
            Err(TryLockError::Poisoned(taken)) => taken.into_inner(),
            Err(TryLockError::WouldBlock) => return None,
        };
        Some(Turn { threads: &self.threads, _taken: taken })
    }
}

impl Turn<'_> {
    fn run(&self, work: &(dyn Fn() + Sync)) {
        if !is_watching() {
            return self.threads.install(work);
        }
        self.threads.in_place_scope(|scope| {
            // Nothing is sent. The channel closes when the work ends, in whatever way.
            let (working, ended) = channel::<()>();
            scope.spawn(move |_| {
                let _working = working;
                work();
            });
            while ended.recv_timeout(WATCH_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                stop_if_cancelled();
            }
        });
    }
}

/// Each thread of the pool starts on the same share of `numbers` at every call, so that what it
/// works on is still in its cache. Then it helps the others.
fn share_out(numbers: Range<usize>, job: &(dyn Fn(usize) + Sync)) {
    let shares = rayon::current_num_threads().min(numbers.len());
    let start = |share: usize| numbers.start + numbers.len() * share / shares;
    let cursors = Vec::from_iter((0..shares).map(|share| AtomicUsize::new(start(share))));
    (0..shares).into_par_iter().for_each(|_| {
        let own = rayon::current_thread_index().unwrap_or_default();
        for share in (own..own + shares).map(|it| it % shares) {
            let next = || cursors[share].fetch_add(1, Ordering::Relaxed);
            std::iter::repeat_with(next).take_while(|&it| it < start(share + 1)).for_each(job);
        }
    });
}

/// Runs `job` on each number below `count`. It is not generic, so that rayon is compiled once.
fn run_each(pool: Option<&Pool>, count: usize, job: &(dyn Fn(usize) + Sync)) {
    let cancellation = Cancellation::current();
    let run = |n| under(cancellation.as_ref(), || job(n));
    for next in 0..count {
        // A long call that found the pool taken moves there as soon as it is free.
        match pool.and_then(Pool::take) {
            Some(turn) => return turn.run(&|| share_out(next..count, &run)),
            None => run(next),
        }
    }
}

impl Workers {
    /// With at most this many threads.
    pub fn new(threads: usize) -> Self {
        Self { threads, pool: PerProcess::default() }
    }

    /// None where the system gives no threads; the caller's own then does the work.
    fn pool(&self) -> Option<Arc<Pool>> {
        self.pool.get_or_make(|| Pool::new(self.threads)).ok()
    }

    /// Runs `job` on consecutive pieces of `items`, and returns what it gave in their order.
    /// `work` counts the pairs or rays of all items together.
    pub fn pieces<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: u64,
        job: impl Fn(usize, &[T]) -> R + Sync,
    ) -> Vec<R> {
        if items.is_empty() {
            return vec![job(0, items)];
        }
        let shared = self.threads > 1 && items.len() > 1 && work >= SMALLEST_SHARED_WORK;
        let pool = shared.then(|| self.pool()).flatten();
        let fewest_pieces = match Cancellation::current() {
            Some(_) => work.div_ceil(LARGEST_CANCELLABLE_WORK) as usize,
            None => 1,
        };
        let wanted_pieces = if pool.is_some() { self.threads * PIECES_PER_THREAD } else { 1 };
        let size = items.len().div_ceil(wanted_pieces.max(fewest_pieces));
        // Each slot is filled once, by the one thread that has its piece.
        let slots: Vec<Mutex<Option<R>>> = items.chunks(size).map(|_| Mutex::new(None)).collect();
        run_each(pool.as_deref(), slots.len(), &|n| {
            let result = job(n * size, &items[n * size..items.len().min((n + 1) * size)]);
            *slots[n].lock().unwrap_or_else(PoisonError::into_inner) = Some(result);
        });
        slots.into_iter().filter_map(|slot| slot.into_inner().ok()?).collect()
    }

    /// What `job` gives for each number in `order`, by rising number. `order` lists every number
    /// below its length, as they are to be worked on. `S` holds buffers that the jobs reuse.
    pub fn each<S: Default, R: Send>(
        &self,
        order: &[usize],
        work: u64,
        job: impl Fn(usize, &mut S) -> R + Sync,
    ) -> Vec<R> {
        let mut results: Vec<Option<R>> = order.iter().map(|_| None).collect();
        self.fill_in(&mut results, order, work, &job);
        results.into_iter().flatten().collect()
    }

    /// Puts what `job` gives for each of `numbers` at that index of `results`.
    fn fill_in<S: Default, R: Send>(
        &self,
        results: &mut [Option<R>],
        numbers: &[usize],
        work: u64,
        job: &(impl Fn(usize, &mut S) -> R + Sync),
    ) {
        let pieces = self.pieces(numbers, work, |_, piece| {
            let mut scratch = S::default();
            let numbers = piece.iter().inspect(|_| stop_if_cancelled());
            numbers.map(|&number| job(number, &mut scratch)).collect::<Vec<R>>()
        });
        for (&number, result) in numbers.iter().zip(pieces.into_iter().flatten()) {
            results[number] = Some(result);
        }
    }

    /// The rows that `fill` appends for each number in `order`, by rising number.
    pub(crate) fn rows<S: Default, R: Send>(
        &self,
        order: &[usize],
        work: u64,
        scouting: Scouting,
        limits: &Limits,
        fill: impl Fn(usize, &mut S, &mut Vec<R>) + Sync,
    ) -> Result<Vec<R>> {
        let total = AtomicUsize::new(0);
        let job = |number: usize, (scratch, rows): &mut (S, Vec<R>)| {
            // Once the limit is passed, the rest need not start.
            if total.load(Ordering::Relaxed) as u64 <= limits.rows {
                fill(number, scratch, rows);
                total.fetch_add(rows.len(), Ordering::Relaxed);
            }
            let mut own = Vec::with_capacity(rows.len());
            own.append(rows);
            own
        };
        let mut parts: Vec<Option<Vec<R>>> = order.iter().map(|_| None).collect();
        if let Scouting::Pairs(pairs) = scouting
            && pairs > limits.rows
        {
            scout(order.len(), pairs, limits.rows, &mut |numbers| {
                let share = work / order.len() as u64 * numbers.len() as u64;
                self.fill_in(&mut parts, numbers, share, &job);
                check_limit!(limits, rows, total.load(Ordering::Relaxed))?;
                Ok(numbers.iter().flat_map(|&number| &parts[number]).map(Vec::len).collect())
            })?;
        }
        let rest: Vec<usize> = order.iter().copied().filter(|&it| parts[it].is_none()).collect();
        self.fill_in(&mut parts, &rest, work, &job);
        let mut parts = parts.into_iter().flatten();
        let (total, mut rows) = (total.into_inner(), parts.next().unwrap_or_default());
        check_limit!(limits, rows, total)?;
        rows.reserve_exact(total - rows.len());
        parts.for_each(|mut part| rows.append(&mut part));
        Ok(rows)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_works_alone_while_the_pool_is_taken_and_moves_there_once_it_is_free() {
        let (workers, items) = (Workers::new(2), [(); 8]);
        let pool = workers.pool().unwrap();
        let (release, released) = channel();
        let (report, reports) = channel();
        let reports = Mutex::new(reports);
        let is_pooled = std::thread::scope(|scope| {
            scope.spawn(move || {
                let turn = pool.take();
                report.send(()).unwrap();
                released.recv().unwrap();
                drop(turn);
                report.send(()).unwrap();
            });
            reports.lock().unwrap().recv().unwrap();
            workers.pieces(&items, SMALLEST_SHARED_WORK, |first, _| {
                if first == 2 {
                    release.send(()).unwrap();
                    reports.lock().unwrap().recv().unwrap();
                }
                rayon::current_thread_index().is_some()
            })
        });
        assert_eq!(is_pooled, [false, false, false, true, true, true, true, true]);
    }

    #[test]
    fn a_cancelled_call_stops_early_on_any_number_of_threads() {
        for threads in [1, 3] {
            let (workers, items) = (Workers::new(threads), Vec::from_iter(0..10_000));
            let (cancellation, done) = (Cancellation::default(), AtomicUsize::new(0));
            let fill = |_, _: &mut (), rows: &mut Vec<()>| {
                if done.fetch_add(1, Ordering::Relaxed) >= 100 {
                    cancellation.cancel();
                }
                rows.push(());
            };
            let call = || workers.rows(&items, 10_000, Scouting::None, &Limits::default(), fill);
            assert!(cancellation.run(call).is_none());
            assert!((101..1000).contains(&done.load(Ordering::Relaxed)));
            assert_eq!(call().unwrap().len(), items.len(), "the next call is not affected");
        }
    }
}
