//! Running one query many times, on any number of threads, with the results in order.
//!
//! Each worker has its own engine, and claims the next stretch of samples when it is free. With the
//! claim it queues a slot for that batch. The calling thread empties the slots in the order of the
//! queue, and the queue is short, so the workers are never far ahead and memory stays bounded.

use std::io::IsTerminal;
use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use quickstep::{Diagnostic, Engine, Error, Outcome};

use super::session::Session;
use super::watchdog::Watchdog;
use super::{console, refusal};

/// Batches grow or shrink to take about this long: handing one over is then cheap, and output prompt.
const BATCH_TIME: Duration = Duration::from_millis(5);
const LARGEST_BATCH: u64 = 4096;
const BATCHES_AHEAD_PER_WORKER: usize = 8;
/// A job shorter than this shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(500);

#[derive(clap::Args, Clone, Copy)]
pub struct Sampling {
    /// Starts at sample K, so that a large job can be split
    #[arg(long, value_name = "K", default_value_t = 0, value_parser = clap::value_parser!(u64).range(..1 << 63))]
    pub skip: u64,
    /// Threads to sample on, or 0 for one on each core; the output is the same for any number
    #[arg(short, long, value_name = "J", default_value_t = 1, value_parser = clap::value_parser!(u16).range(..=1024))]
    pub jobs: u16,
}

pub struct Sampler<'a> {
    session: &'a Session,
    query: &'a str,
    indexes: Range<u64>,
    /// One for each thread.
    pub engines: Vec<Engine>,
}

impl<'a> Sampler<'a> {
    pub fn new(session: &'a Session, engine: &Engine, query: &'a str, count: u64, how: Sampling) -> Self {
        let jobs = match how.jobs {
            0 => std::thread::available_parallelism().map_or(1, usize::from),
            jobs => jobs.into(),
        };
        let engines = (0..count.clamp(1, jobs as u64)).map(|_| engine.clone()).collect();
        Sampler { session, query, indexes: how.skip..how.skip.saturating_add(count), engines }
    }

    /// Hands over each sample with its index, showing progress.
    pub fn for_each(self, mut take: impl FnMut(u64, Outcome)) -> Result<(), Error> {
        let progress = Progress::new(self.indexes.end - self.indexes.start);
        let collect = |batch: &mut Vec<_>, index, outcome| batch.push((index, outcome));
        self.in_batches(collect, |batch| {
            progress.advance(batch.len() as u64);
            batch.into_iter().for_each(|(index, outcome)| take(index, outcome));
            ControlFlow::Continue(())
        })
    }

    /// Workers `add` samples to batches, and this thread `take`s the batches, until it breaks.
    pub fn in_batches<B: Default + Send>(
        self,
        add: impl Fn(&mut B, u64, Outcome) + Sync,
        mut take: impl FnMut(B) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let Sampler { session, query, mut indexes, engines } = self;
        let job = Job { query, seed: session.seed, add, is_over: AtomicBool::new(false) };
        let mut workers: Vec<_> = engines.into_iter().map(|engine| Worker::new(engine, session)).collect();
        if let [worker] = workers.as_mut_slice() {
            while let Some(stretch) = worker.claim(&mut indexes)
                && take(worker.fill(stretch, &job)).is_continue()
            {}
            return Ok(());
        }

        let pool = rayon::ThreadPoolBuilder::new().num_threads(workers.len()).build();
        let pool =
            pool.map_err(|error| refusal(Diagnostic::error(format!("cannot start the threads: {error}"))))?;
        let interrupts: Vec<_> = workers.iter().map(|worker| worker.watchdog.interrupt()).collect();
        let (queue, slots) = sync_channel(workers.len() * BATCHES_AHEAD_PER_WORKER);
        let (job, unclaimed) = (&job, &Mutex::new(indexes));
        pool.in_place_scope(|scope| {
            for (worker, queue) in workers.into_iter().zip(std::iter::repeat(queue)) {
                scope.spawn(move |_| worker.serve(job, unclaimed, &queue));
            }
            let _ = slots.into_iter().filter_map(|slot: Receiver<B>| slot.recv().ok()).try_for_each(take);
            job.is_over.store(true, Ordering::SeqCst);
            interrupts.iter().for_each(|interrupt| interrupt.cancel());
        });
        Ok(())
    }
}

struct Job<'a, F> {
    query: &'a str,
    seed: u64,
    add: F,
    is_over: AtomicBool,
}

struct Worker {
    engine: Engine,
    watchdog: Watchdog,
    batch_size: u64,
}

impl Worker {
    fn new(mut engine: Engine, session: &Session) -> Worker {
        let watchdog = Watchdog::new(session.options.timeout);
        engine.set_interrupt(watchdog.interrupt());
        Worker { engine, watchdog, batch_size: 1 }
    }

    fn serve<B: Default>(
        mut self,
        job: &Job<impl Fn(&mut B, u64, Outcome)>,
        unclaimed: &Mutex<Range<u64>>,
        queue: &SyncSender<Receiver<B>>,
    ) {
        loop {
            let (filled, slot) = sync_channel(1);
            // The lock is held until the slot is queued, to keep the slots in the order of the claims.
            let mut unclaimed = unclaimed.lock().unwrap_or_else(PoisonError::into_inner);
            let Some(stretch) = self.claim(&mut unclaimed).filter(|_| queue.send(slot).is_ok()) else {
                return;
            };
            drop(unclaimed);
            let _ = filled.send(self.fill(stretch, job));
        }
    }

    fn claim(&self, unclaimed: &mut Range<u64>) -> Option<Range<u64>> {
        let stretch = unclaimed.start..unclaimed.end.min(unclaimed.start.saturating_add(self.batch_size));
        unclaimed.start = stretch.end;
        (!stretch.is_empty()).then_some(stretch)
    }

    fn fill<B: Default>(&mut self, stretch: Range<u64>, job: &Job<impl Fn(&mut B, u64, Outcome)>) -> B {
        let (mut batch, began) = (B::default(), Instant::now());
        for index in stretch {
            // The guard clears the interrupt, so only after that is it safe to ask whether the job is over.
            let sample = || {
                (!job.is_over.load(Ordering::SeqCst)).then(|| self.engine.sample(job.query, job.seed, index))
            };
            let Some(outcome) = self.watchdog.guard(sample) else { break };
            (job.add)(&mut batch, index, outcome);
        }
        let size = if began.elapsed() < BATCH_TIME { self.batch_size * 2 } else { self.batch_size / 2 };
        self.batch_size = size.clamp(1, LARGEST_BATCH);
        batch
    }
}

/// A bar on a terminal's standard error, once the job has proved long. It is wiped when dropped.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(total: u64) -> Progress {
        Progress(ProgressBar::with_draw_target(Some(total), ProgressDrawTarget::hidden()))
    }

    pub fn advance(&self, by: u64) {
        let Progress(bar) = self;
        bar.inc(by);
        if bar.is_hidden() && bar.elapsed() > PATIENCE && std::io::stderr().is_terminal() {
            let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len}, {eta} left");
            bar.set_style(style.expect("the template is well formed"));
            bar.set_draw_target(ProgressDrawTarget::stderr());
            console::show_progress(Some(bar.clone()).filter(|bar| !bar.is_hidden()));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        console::show_progress(None);
    }
}
