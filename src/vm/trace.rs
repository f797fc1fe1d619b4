//! Where an error happened, and the chain of calls that led there.

use hashbrown::HashMap;

use super::Machine;
use super::frame::Frame;
use crate::compile::{Instr, Plan, Site};
use crate::diagnostic::{Diagnostic, Span};
use crate::fault::{ErrorKind, Fault};
use crate::program::PROGRAM;

/// A long chain shows this many calls from each end.
const SHOWN: usize = 8;
/// How many of the innermost calls are searched for the author's own, and for the task that recurs.
const INNERMOST: usize = 1000;

/// An error that has stopped a query.
pub struct Stop {
    pub kind: ErrorKind,
    pub diagnostic: Diagnostic,
}

/// One call of the chain.
struct Activation {
    plan: u32,
    /// Where it had got to.
    span: Span,
    /// `None` if it made a last call, which reused its frame.
    frame: Option<usize>,
}

impl Machine {
    /// The call that a frame is running.
    pub(super) fn call_in(&mut self, fp: usize, plan: &Plan) -> String {
        let frame = self.stack.frame(fp);
        let args: Vec<_> = plan.argument_slots().map(|slot| frame.get(slot)).collect();
        let shown = |(position, arg)| if plan.is_result(position) { self.heap.variable() } else { arg };
        let args: Vec<_> = args.into_iter().enumerate().map(shown).collect();
        self.printer().call(&plan.task.name, args)
    }

    /// Innermost first. Endless recursion leaves tens of millions.
    #[inline(always)]
    fn each_activation(&mut self, mut address: usize, mut visit: impl FnMut(Activation)) {
        let (mut fp, sites, stack) = (self.fp, &self.code.sites[..], self.stack.cells());
        while let Some(frame) = Frame::at(stack, fp).filter(|_| fp > 0) {
            if let Site { plan: Some(plan), span } = sites[address] {
                visit(Activation { plan, span, frame: Some(fp) });
            }
            if let Some(Site { plan: Some(plan), span }) = frame.last_call().map(|after| sites[after - 1]) {
                visit(Activation { plan, span, frame: None });
            }
            (address, fp) = frame.link();
            address -= 1;
        }
    }

    /// Reports a fault that has nothing to do with any one call.
    pub fn stop_nowhere(&self, fault: Fault) -> Stop {
        let diagnostic = fault.0.notes.into_iter().fold(Diagnostic::error(fault.0.message), Diagnostic::note);
        Stop { kind: fault.0.kind, diagnostic }
    }

    pub(super) fn stop(&mut self, mut fault: Fault) -> Stop {
        let address = self.pc - usize::from(!std::mem::take(&mut self.meter.is_refuelling));
        let (mut chain, mut omitted) = (Vec::new(), 0);
        self.each_activation(address, |activation| {
            if chain.len() < INNERMOST + SHOWN {
                chain.push(activation);
            } else {
                chain[INNERMOST + omitted % SHOWN] = activation;
                omitted += 1;
            }
        });
        chain.get_mut(INNERMOST..).into_iter().for_each(|outermost| outermost.rotate_left(omitted % SHOWN));
        let mut depths: HashMap<u32, usize> = HashMap::new();
        chain.iter().for_each(|activation| *depths.entry(activation.plan).or_default() += 1);
        let is_own = |plan: u32| !self.code.plans[plan as usize].hidden;
        if let ErrorKind::MemoryLimit | ErrorKind::StepLimit | ErrorKind::TimedOut = fault.0.kind
            && let Some((plan, _)) = depths
                .into_iter()
                .filter(|&(plan, _)| is_own(plan))
                .max_by_key(|&(plan, count)| (count, plan))
        {
            let name = &self.code.plans[plan as usize].task.name;
            fault.0.message += &format!(" in `{name}`");
            if omitted > 0 {
                fault = fault.help(format!("`{name}` keeps calling itself; check that some method ends the recursion, and that it is tried first"));
            }
        }
        let (shows_calls, notes) = (fault.0.shows_calls, std::mem::take(&mut fault.0.notes));
        let mut stop = self.stop_nowhere(fault);
        stop.diagnostic = self.point_at(stop.diagnostic, &chain, address, shows_calls);
        let calls = self.describe_chain(&chain, omitted);
        stop.diagnostic.notes.extend(calls.filter(|_| shows_calls).into_iter().chain(notes));
        stop
    }

    fn point_at(
        &self,
        mut diagnostic: Diagnostic,
        chain: &[Activation],
        address: usize,
        shows_calls: bool,
    ) -> Diagnostic {
        let place = |activation: &Activation| self.defs.place(activation.span, self.query.as_ref());
        let is_authors =
            |activation: &&Activation| self.code.plans[activation.plan as usize].task.scope == PROGRAM;
        // When no method is left, the mistake is in the call, or else in the task that was called.
        let (task, chain) = chain.split_at(usize::from(
            matches!(*self.code.instrs[address], Instr::NoMethod) && !chain.is_empty(),
        ));
        let innermost = chain.iter().find_map(place).filter(|_| shows_calls);
        let authors =
            chain.iter().filter(is_authors).find_map(place).filter(|place| Some(place) != innermost.as_ref());
        let remark = if innermost.is_some() { "reached from here" } else { "" };
        diagnostic.labels.extend(innermost.map(|place| (place, String::new())));
        diagnostic.labels.extend(authors.map(|place| (place, remark.to_owned())));
        diagnostic
            .labels
            .extend(task.iter().find_map(place).map(|place| (place, "the task is defined here".to_owned())));
        diagnostic
    }

    fn describe_chain(&mut self, chain: &[Activation], omitted: usize) -> Option<String> {
        let mut lines = Vec::new();
        for (position, activation) in chain.iter().enumerate() {
            if position == SHOWN && chain.len() + omitted > 2 * SHOWN {
                lines.push(format!("… {} more calls …", chain.len() + omitted - 2 * SHOWN));
            }
            let plan = self.code.plans[activation.plan as usize].clone();
            if plan.hidden || (position >= SHOWN && position + SHOWN < chain.len()) {
                continue;
            }
            let place = self
                .defs
                .place(activation.span, None)
                .map(|place| format!(" at {place}"))
                .unwrap_or_default();
            lines.push(match activation.frame {
                Some(fp) => format!("{}{place}", self.call_in(fp, &plan)),
                None => {
                    let args = if plan.task.arity > 0 { " …" } else { "" };
                    format!(
                        "[{}{args}]{place} (a last call: it and any before it were dropped)",
                        plan.task.name
                    )
                }
            });
        }
        (!lines.is_empty()).then(|| format!("calls, innermost first:\n  {}", lines.join("\n  ")))
    }
}
