//! Warnings about what is legal but probably not meant.
//!
//! Each slip gets one warning. A misspelt call does not also make its task "never called", and a method
//! that swallowed the next one is not blamed for what it swallowed.

mod calls;
mod features;
mod globals;
mod names;
mod sites;
mod unused;
mod variables;

pub use unused::unused;
pub use variables::lone_variables;

use crate::diagnostic::{Problem, Span};
use crate::program::{Definitions, Global, GlobalId, Method, ScopeId};
use crate::term::Symbols;

/// Looking for what was meant is slow, so each kind of warning stops after this many.
const MOST_OF_A_KIND: usize = 100;

/// The code of a program or of one library.
#[derive(Clone, Copy)]
struct Code<'d> {
    defs: &'d Definitions,
    scope: ScopeId,
}

impl<'d> Code<'d> {
    /// The methods that were written in its files, whichever task they belong to. Plain rows are left out.
    fn methods(self) -> impl Iterator<Item = &'d Method> {
        let scope = &self.defs.scopes[self.scope];
        let rules = self.defs.tasks.iter().flat_map(|task| &task.rules);
        let own = rules.filter(|method| scope.files.binary_search(&method.span.file).is_ok());
        own.chain(scope.initializers.iter().map(|method| &**method))
    }

    fn global(self, id: GlobalId) -> &'d Global {
        &self.defs.globals[self.defs.resolve(id)]
    }

    fn text(self, span: Span) -> &'d str {
        self.defs.sources.get(span.file as usize).map_or("", |source| &source.text)
    }

    /// Where a task is defined, if an author wrote it.
    fn definition(self, global: &Global) -> Option<Span> {
        global.task.map(|task| self.defs.tasks[task].span).filter(|span| !span.is_nowhere())
    }
}

/// Likely mistakes in the files of a program or library, in the order of their places.
pub fn warnings(defs: &Definitions, symbols: &Symbols, scope: ScopeId) -> Vec<Problem> {
    let code = Code { defs, scope };
    let mut warnings = defs.scopes[scope].warnings.clone();
    names::check(code, &mut warnings);
    warnings.extend(calls::check(code, symbols));
    warnings.extend(globals::check(code));
    warnings.extend(features::check(code, symbols));
    warnings.sort_by_key(place);
    warnings
}

/// Likely mistakes in a query, leaving out those that running it will report.
pub fn query(
    defs: &Definitions,
    symbols: &Symbols,
    scope: ScopeId,
    query: &Method,
    text: &str,
) -> Vec<Problem> {
    features::check_query(Code { defs, scope }, symbols, query, text)
}

fn place(problem: &Problem) -> Option<Span> {
    problem.labels.first().map(|&(span, _)| span)
}

/// Whether `inner` starts within `outer`.
fn starts_in(inner: Span, outer: Span) -> bool {
    inner.file == outer.file && (outer.start..outer.end).contains(&inner.start)
}

/// Whether two names that are both legal differ as only a slip of the fingers would make them: in case, or by
/// a letter dropped, added or swapped inside. Real pairs, such as `height` and `weight` or `line` and `lines`, do not.
fn is_slip(name: &str, other: &str) -> bool {
    let mut names = [name, other].map(|name| name.to_lowercase());
    names.sort_by_key(|name| name.chars().count());
    let [shorter, longer] = &names;
    let is_swap = strsim::levenshtein(shorter, longer) == 2;
    let is_extra_letter =
        shorter.len() < longer.len() && !longer.starts_with(shorter) && !longer.ends_with(shorter);
    shorter == longer || strsim::osa_distance(shorter, longer) == 1 && (is_swap || is_extra_letter)
}
