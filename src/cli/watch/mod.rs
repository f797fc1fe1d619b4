//! Seeing a run: the trace, the debugger and the profile.
//!
//! Each follows the engine's events. The engine makes none unless it is being watched, so an
//! ordinary run pays nothing for them.

mod debugger;
mod profile;
mod stack;
mod trace;

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};

use quickstep::{Engine, Event, Observer};

use self::debugger::Debugger;
use self::profile::Profile;
use self::trace::Trace;
use super::console;

#[derive(clap::Args, Clone, Default)]
pub struct WatchOptions {
    /// Shows each call as it happens; with `=`, only calls of those tasks
    #[arg(long, value_name = "TASK,…", help_heading = "Watching")]
    #[arg(num_args = 0..=1, require_equals = true, value_delimiter = ',')]
    pub trace: Option<Vec<String>>,
    /// Steps through the query, a call at a time
    #[arg(long, help_heading = "Watching")]
    pub debug: bool,
    /// Lists the calls made and the time spent, by task
    #[arg(long, help_heading = "Watching")]
    pub profile: bool,
    /// Starts the debugger at the first `[Break]`.
    #[arg(skip)]
    pub breaks: bool,
}

impl WatchOptions {
    pub fn is_on(&self) -> bool {
        self.trace.is_some() || self.debug || self.profile || self.breaks
    }
}

pub struct Watch(Arc<Mutex<Watchers>>);

struct Watchers {
    trace: Option<Trace>,
    debugger: Option<Debugger>,
    profile: Option<Profile>,
}

impl Watch {
    pub fn attach(options: &WatchOptions, engine: &mut Engine) -> Watch {
        let watchers = Arc::new(Mutex::new(Watchers {
            trace: options.trace.clone().map(Trace::new),
            debugger: (options.debug || options.breaks).then(|| Debugger::new(options.debug)),
            profile: options.profile.then(Profile::new),
        }));
        if options.is_on() {
            engine.observe(Some(watchers.clone()));
        }
        Watch(watchers)
    }

    /// Shows what is known only when the queries are over.
    pub fn report(&self) {
        let watchers = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(trace) = &watchers.trace {
            for task in trace.never_called() {
                console::remark(&format!("There was no call of `{task}` to trace."));
            }
        }
        if let Some(profile) = &watchers.profile {
            console::remark(&profile.table());
        }
    }
}

impl Observer for Watchers {
    fn event(&mut self, event: &Event) -> ControlFlow<()> {
        if let Some(profile) = &mut self.profile {
            profile.record(event);
        }
        if let Some(trace) = &mut self.trace {
            trace.record(event);
        }
        self.debugger.as_mut().map_or(ControlFlow::Continue(()), |debugger| debugger.record(event))
    }
}
