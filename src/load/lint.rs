//! Warnings about what is legal but probably not meant.

use crate::diagnostic::{Problem, Span};
use crate::program::{Definitions, Method, Pattern, ScopeId, Uses};
use crate::term::Symbols;

/// Variables that a method uses only once. `shared` names those that it has in common with its group.
pub fn lone_variables(
    method: &Method,
    occurrences: &[(Span, usize)],
    shared: &[String],
    symbols: &Symbols,
) -> Vec<Problem> {
    let named = method
        .variables
        .iter()
        .zip(occurrences)
        .filter_map(|(&name, &(span, count))| Some((symbols.as_str(name)?, span, count)));
    let lone = named.filter(|&(name, _, count)| {
        count == 1 && !name.starts_with('_') && !shared.iter().any(|shared| shared == name)
    });
    lone.map(|(name, span, _)| Problem::warning(format!("`?{name}` is used only once")).at(span, ""))
        .collect()
}

/// Likely mistakes in one method or query.
pub fn method(defs: &Definitions, method: &Method) -> Vec<Problem> {
    let mut problems = Vec::new();
    method.walk_patterns(&mut |pattern| {
        if let Pattern::Global(id, span) = *pattern
            && let global = &defs.globals[defs.resolve(id)]
            && defs.initial(id).is_none()
            && !global.uses.has(Uses::ASSIGNED)
        {
            problems.push(Problem::warning(format!("there is no task named `{}`", global.name)).at(span, ""));
        }
    });
    problems
}

/// Likely mistakes in the files of a program or library.
pub fn warnings(defs: &Definitions, _symbols: &Symbols, scope: ScopeId) -> Vec<Problem> {
    let is_here = |method: &&Method| defs.scopes[scope].files.contains(&method.span.file);
    let methods = defs.tasks.iter().flat_map(|task| &task.rules).filter(is_here);
    defs.scopes[scope].warnings.iter().cloned().chain(methods.flat_map(|each| method(defs, each))).collect()
}

/// Tasks that nothing calls or names.
pub fn unused(_defs: &Definitions, _scope: ScopeId) -> Vec<Problem> {
    Vec::new()
}
