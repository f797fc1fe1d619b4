//! Fuel, and the limits that are checked when it runs out.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::choices::Choice;
use super::{Change, Halt, Machine};
use crate::fault::{ErrorKind, Fault, Result};

/// How many steps may pass between looks at the limits.
const SLICE: u64 = 256;
/// The fuel that a call or a retry burns. A return, or an element that a built-in goes through, burns 1.
pub(super) const STEP: i64 = 8;
/// The garbage that may gather before a collection, at the least. It is about what the cache holds.
const NURSERY_BYTES: usize = 1 << 20;
/// Addresses have 31 bits, and a collection needs room to spare.
const MOST_MEMORY: u64 = 1 << 32;

/// What one query, or loading, may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Calls and retries. By default there are 100 million, so that an endless loop cannot hang a game.
    pub max_steps: Option<u64>,
    /// Bytes of terms, stacks, state and text: by default 1 GiB, and never over 4 GiB.
    pub max_memory: usize,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { max_steps: Some(100_000_000), max_memory: 1 << 30 }
    }
}

/// A flag that another thread or a signal handler can raise to stop a query. Its clones share it.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<AtomicU8>);

impl Interrupt {
    const CANCELLED: u8 = 1;
    const TIMED_OUT: u8 = 2;

    /// Stops queries with [`ErrorKind::Cancelled`].
    pub fn cancel(&self) {
        self.0.store(Self::CANCELLED, Relaxed);
    }

    /// Stops queries with [`ErrorKind::TimedOut`].
    pub fn time_out(&self) {
        self.0.store(Self::TIMED_OUT, Relaxed);
    }

    /// Lets queries run again.
    pub fn clear(&self) {
        // A needless write would slow any thread whose own flag shares this one's cache line.
        if self.is_raised() {
            self.0.store(0, Relaxed);
        }
    }

    /// Whether it has been raised since it was last cleared.
    pub fn is_raised(&self) -> bool {
        self.0.load(Relaxed) != 0
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        match self.0.load(Relaxed) {
            0 => Ok(()),
            Self::CANCELLED => Err(Fault::of(ErrorKind::Cancelled, "interrupted")),
            _ => Err(Fault::of(ErrorKind::TimedOut, "the time limit was reached")),
        }
    }
}

#[derive(Clone, Default)]
pub struct Meter {
    pub limits: Limits,
    pub interrupt: Interrupt,
    /// Counts down; the machine looks up when it goes below zero.
    pub(super) fuel: i64,
    /// How much fuel will have been burnt when it is at zero.
    burnt_at_empty: u64,
    pause_at: Option<u64>,
    /// The program's own limits on steps: for this query, and for later ones.
    search_limit: Option<u64>,
    pub default_search_limit: Option<u64>,
    /// How much of the stack was live when the machine last stopped.
    pub(super) live: usize,
    /// The collectable bytes at which to collect next.
    collect_at: usize,
    /// Whether the machine is between instructions, rather than in one.
    pub(super) is_refuelling: bool,
}

impl Meter {
    pub(super) fn begin(&mut self, live: usize) {
        (self.fuel, self.burnt_at_empty, self.live, self.search_limit) =
            (0, 0, live, self.default_search_limit);
    }

    fn steps(&self) -> u64 {
        self.burnt_at_empty.saturating_add_signed(-self.fuel) / STEP as u64
    }

    fn fill(&mut self, steps: u64) {
        let fuel = steps as i64 * STEP;
        (self.burnt_at_empty, self.fuel) =
            (self.burnt_at_empty.saturating_add_signed(fuel - self.fuel), fuel);
    }

    /// Makes the machine look up at its next step.
    fn drain(&mut self) {
        self.fill(0);
    }

    pub(super) fn pause_after(&mut self, steps: Option<u64>) {
        self.pause_at = steps.map(|steps| self.steps().saturating_add(steps.max(1)));
    }

    pub fn limit_search(&mut self, steps: Option<u64>) {
        self.search_limit = steps.map(|steps| self.steps().saturating_add(steps));
        self.drain();
    }

    /// Counts the work of a built-in that goes through many elements.
    #[inline]
    pub fn spend(&mut self, elements: usize) {
        self.fuel -= elements as i64;
    }

    pub fn max_memory(&self) -> usize {
        (self.limits.max_memory as u64).min(MOST_MEMORY) as usize
    }

    pub fn out_of_memory(&self) -> Fault {
        let bytes = self.max_memory();
        let size = if bytes >= 1 << 20 { format!("{} MiB", bytes >> 20) } else { format!("{bytes} bytes") };
        Fault::of(ErrorKind::MemoryLimit, format!("the memory limit of {size} was reached"))
    }
}

impl Machine {
    /// The bytes that a collection might free.
    #[inline(always)]
    fn collectable_bytes(&self) -> usize {
        8 * self.heap.size()
            + 4 * self.heap.trail.len()
            + size_of::<Change>() * self.state.log.len()
            + self.symbols.bytes()
    }

    pub fn bytes(&self) -> usize {
        let collectors: usize = self.collectors.last().map_or(0, |collector| collector.bytes());
        let stacks = 8 * (self.meter.live + self.output.len()) + size_of::<Choice>() * self.choices.height();
        self.collectable_bytes()
            + stacks
            + collectors
            + self.record.bytes()
            + self.state.bytes()
            + self.offers.bytes()
    }

    /// Refuses an allocation that would go over the limit.
    pub fn afford(&mut self, bytes: usize) -> Result<()> {
        self.afford_more(0, bytes)
    }

    /// The same for something that a built-in is adding to. Only what is added counts as steps.
    pub fn afford_more(&mut self, held: usize, added: usize) -> Result<()> {
        self.meter.spend(added / 8);
        let bytes = held.saturating_add(added);
        if bytes > NURSERY_BYTES && bytes.saturating_add(self.bytes()) > self.meter.max_memory() {
            return Err(self.meter.out_of_memory());
        }
        self.meter.interrupt.check()
    }

    #[inline(always)]
    pub(super) fn pay_for_walks(&mut self) {
        let walked = self.heap.walked.get_mut();
        if *walked > 0 {
            self.meter.spend(std::mem::take(walked));
        }
    }

    /// A single built-in can take long or allocate much, so after each the checks are brought forward.
    #[inline(always)]
    pub(super) fn keep_watch_on_limits(&mut self) -> Result<()> {
        let bytes = 8 * self.heap.size() + self.symbols.bytes();
        if bytes > self.meter.collect_at {
            std::hint::cold_path();
            self.meter.drain();
            // No collection can happen until the next call, which a long method may put off.
            if bytes / 2 > self.meter.max_memory().max(NURSERY_BYTES) {
                return Err(self.meter.out_of_memory());
            }
        }
        self.meter.interrupt.check()
    }

    /// Between queries, collects garbage if it is due.
    pub fn tidy(&mut self) {
        self.clear();
        self.meter.live = 0;
        if self.collectable_bytes() > self.meter.collect_at {
            self.collect(0, usize::MAX);
        }
    }

    /// Says whether no more than `room` collectable bytes are left. If more are, it may stop halfway.
    fn collect(&mut self, live: usize, room: usize) -> bool {
        let before = self.collectable_bytes();
        if !self.collect_garbage(live, room / 8) {
            return false;
        }
        let after = self.collectable_bytes();
        let roots = self.code.constants.len() + self.weight_tables.len() + self.state.tables.len();
        // A program that is keeping nearly all that it makes will probably go on so.
        let patience = if after > before - before / 8 { 3 } else { 1 };
        let growth = (self.bytes() + 8 * roots).saturating_mul(patience).min(self.meter.max_memory());
        self.meter.collect_at = after.saturating_add(growth.max(NURSERY_BYTES));
        after <= room
    }

    pub(super) fn refuel(&mut self, live: usize) -> Result<Option<Halt>> {
        (self.meter.live, self.meter.is_refuelling) = (live, true);
        self.meter.interrupt.check()?;
        let most = self.meter.max_memory();
        // Looking a little short of the limit saves the heap from doubling just to pass it.
        if self.collectable_bytes() > self.meter.collect_at || self.bytes() > most - most / 16 {
            // Going on with little to spare would mean collecting again and again.
            let room = (most - most / 8).checked_sub(self.bytes() - self.collectable_bytes());
            if !room.is_some_and(|room| self.collect(live, room)) {
                return Err(self.meter.out_of_memory());
            }
        }
        let meter = &mut self.meter;
        let steps = meter.steps();
        let limit = meter.limits.max_steps.into_iter().chain(meter.search_limit).min().unwrap_or(u64::MAX);
        if steps > limit {
            return Err(Fault::of(ErrorKind::StepLimit, format!("the limit of {limit} steps was reached")));
        }
        let until_pause = meter.pause_at.map_or(SLICE, |at| at.saturating_sub(steps));
        meter.fill((SLICE.min(until_pause).saturating_sub(1)).min(limit - steps));
        meter.is_refuelling = false;
        Ok((until_pause == 0).then_some(Halt::Paused))
    }
}
