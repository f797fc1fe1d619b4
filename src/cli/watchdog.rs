//! Stopping a query from outside: `--timeout` and Ctrl-C.
//!
//! The engine has no clock. It looks at a flag as it runs, and a thread here raises the flag.
//! That thread exists only if there is a time-out.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread;
use std::time::{Duration, Instant};

use quickstep::{Diagnostic, Interrupt};

use super::console;

/// Watches one engine.
pub struct Watchdog {
    interrupt: Interrupt,
    alarm: Option<Arc<Alarm>>,
}

struct Alarm {
    timeout: Duration,
    /// When the query now running began. The flag is raised only under this lock, so that a
    /// time-out meant for one query cannot stop the next.
    began: Mutex<Option<Instant>>,
}

impl Watchdog {
    pub fn new(timeout: Option<Duration>) -> Watchdog {
        let interrupt = Interrupt::default();
        let alarm = timeout.map(|timeout| Arc::new(Alarm { timeout, began: Mutex::new(None) }));
        if let Some(alarm) = &alarm {
            let (alarm, interrupt) = (Arc::downgrade(alarm), interrupt.clone());
            thread::spawn(move || keep_watch(&alarm, &interrupt));
        }
        Watchdog { interrupt, alarm }
    }

    /// The flag to give to the engine.
    pub fn interrupt(&self) -> Interrupt {
        self.interrupt.clone()
    }

    /// From now on, Ctrl-C cancels the guarded work instead of ending the process.
    pub fn catch_ctrl_c(&self) {
        let interrupt = self.interrupt();
        if let Err(error) = ctrlc::set_handler(move || interrupt.cancel()) {
            console::report(&Diagnostic::warning(format!("Ctrl-C will end the whole program: {error}")));
        }
    }

    /// Does one piece of work, with the whole time-out to itself.
    pub fn guard<T>(&self, work: impl FnOnce() -> T) -> T {
        self.interrupt.clear();
        let Some(alarm) = &self.alarm else { return work() };
        *alarm.began() = Some(Instant::now());
        let result = work();
        *alarm.began() = None;
        result
    }
}

impl Alarm {
    fn began(&self) -> MutexGuard<'_, Option<Instant>> {
        self.began.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Raises the flag if it is time. Returns how soon that could next be so.
    fn check(&self, interrupt: &Interrupt) -> Duration {
        let began = self.began();
        let spent = began.map_or(Duration::ZERO, |began| began.elapsed());
        self.timeout.checked_sub(spent).unwrap_or_else(|| {
            interrupt.time_out();
            self.timeout
        })
    }
}

fn keep_watch(alarm: &Weak<Alarm>, interrupt: &Interrupt) {
    while let Some(wait) = alarm.upgrade().map(|alarm| alarm.check(interrupt)) {
        thread::sleep(wait.max(Duration::from_millis(1)));
    }
}
