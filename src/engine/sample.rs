//! Running a query and keeping nothing: once with a given seed, or along every path of its choices.

use std::sync::Arc;

use super::query::Query;
use super::{Engine, Error, Outcome};
use crate::builtins;
use crate::fault::ErrorKind;
use crate::vm::{Chance, Coverage, Machine, Script, Tally};

impl Engine {
    /// Runs a query and keeps nothing. The result depends only on the state, the seed and the index, and
    /// sample 0 is what [`Engine::run`] gives after [`Engine::set_seed`].
    pub fn sample(&mut self, query: &str, seed: u64, index: u64) -> Outcome {
        let query = self.compiled(query)?;
        self.try_with(&query, Chance::new(seed, index)).0
    }

    /// Runs a query with chance of its own, undoes it, and gives that chance back.
    fn try_with(&mut self, query: &Arc<Query>, chance: Chance) -> (Outcome, Chance) {
        let (own, options) = (std::mem::replace(&mut self.machine.chance, chance), self.machine.host.options);
        let search_limit = self.machine.meter.default_search_limit;
        let fluents = self.machine.state.new_fluents.len();
        let orders: Vec<_> = self.machine.partial_orders.keys().copied().collect();
        self.begin(query.clone());
        let outcome = self.next_solution();
        self.abandon();
        self.machine.state.forget_fluents(fluents);
        // An order of plain facts is the same whichever run works it out.
        let Machine { partial_orders, defs, .. } = &mut self.machine;
        let is_fixed = |task: usize| defs.tasks[task].rules.is_empty() && !defs.may_have_entries(task);
        partial_orders.retain(|&task, _| orders.contains(&task) || is_fixed(task));
        (self.machine.host.options, self.machine.meter.default_search_limit) = (options, search_limit);
        (outcome, std::mem::replace(&mut self.machine.chance, own))
    }

    /// Follows every path of a query's random choices, giving each outcome with its probability, and keeps
    /// nothing. Unless the coverage is [`Coverage::Exact`], what was given is incomplete.
    pub fn enumerate(
        &mut self,
        query: &str,
        max_runs: u64,
        mut each: impl FnMut(f64, Outcome),
    ) -> Result<Coverage, Error> {
        let query = self.compiled(query)?;
        let hopeless = self.machine.stop_nowhere(builtins::out_of_attempts());
        let hopeless = Error::from(hopeless);
        let (mut script, mut tally) = (Box::new(Script::new(max_runs)), Tally::default());
        loop {
            let (outcome, chance) =
                self.try_with(&query, Chance { script: Some(script), ..Chance::new(0, 0) });
            script = chance.script.expect("a run leaves its script in place");
            if let Err(error) = &outcome
                && matches!(error.kind, ErrorKind::Cancelled | ErrorKind::TimedOut)
                && !script.was_rejected()
            {
                return Err(error.clone());
            }
            if !tally.add(&mut script, outcome, || Err(hopeless.clone()), &mut each) {
                return Ok(script.coverage);
            }
        }
    }
}
