//! Misspelt features. A structure takes on any feature it is asked for, so nothing else would notice one.

use hashbrown::HashMap;

use super::{Code, MOST_OF_A_KIND, is_slip};
use crate::diagnostic::{Problem, Span};
use crate::program::{Method, Pattern};
use crate::suggest;
use crate::term::{Symbols, Word};

/// How often each feature is written.
type Counts = HashMap<Word, usize>;

pub fn check(code: Code, symbols: &Symbols) -> Vec<Problem> {
    if count(code.methods()).is_empty() {
        return Vec::new();
    }
    let rules = code.defs.tasks.iter().flat_map(|task| &task.rules);
    let initializers = code.defs.scopes.iter().flat_map(|scope| &scope.initializers).map(|method| &**method);
    let mut counts = count(rules.chain(initializers));
    // Of two names that are each written once, the later is taken for the slip.
    let mut methods: Vec<&Method> = code.methods().collect();
    methods.sort_by_key(|method| std::cmp::Reverse(method.span));
    let mut tries = MOST_OF_A_KIND;
    let mut in_method =
        |method: &Method| slips(method, code.text(method.span), &mut counts, symbols, &mut tries);
    methods.into_iter().flat_map(&mut in_method).collect()
}

/// A library's tasks are left to check the structures that a query gives them.
pub fn check_query(code: Code, symbols: &Symbols, query: &Method, text: &str) -> Vec<Problem> {
    if count([query].into_iter()).is_empty() {
        return Vec::new();
    }
    slips(query, text, &mut count(code.methods().chain([query])), symbols, &mut MOST_OF_A_KIND.clone())
}

fn each_structure(method: &Method, visit: &mut impl FnMut(&[Word])) {
    method.walk_patterns(&mut |pattern| {
        if let Pattern::Structure(parts) = pattern {
            visit(&parts.iter().step_by(2).filter_map(Pattern::as_atomic).collect::<Vec<_>>());
        }
    });
}

fn count<'m>(methods: impl Iterator<Item = &'m Method>) -> Counts {
    let mut counts = Counts::new();
    for method in methods {
        each_structure(method, &mut |names| {
            names.iter().for_each(|&name| *counts.entry(name).or_default() += 1)
        });
    }
    counts
}

/// The features of a method that are written nowhere else, and look like one that is.
fn slips(
    method: &Method,
    text: &str,
    counts: &mut Counts,
    symbols: &Symbols,
    tries: &mut usize,
) -> Vec<Problem> {
    let mut problems = Vec::new();
    each_structure(method, &mut |names| {
        for word in names {
            let Some(name) = symbols.as_str(*word).filter(|_| *tries > 0 && counts.get(word) == Some(&1))
            else {
                continue;
            };
            *tries -= 1;
            let others = counts.keys().filter_map(|&other| symbols.as_str(other));
            let is_sibling =
                |other: &str| names.iter().any(|&sibling| symbols.as_str(sibling) == Some(other));
            let similar = suggest::closest(name, others)
                .into_iter()
                .find(|other| is_slip(name, other) && !is_sibling(other));
            if let Some(similar) = similar {
                counts.remove(word);
                let problem = Problem::warning(format!("no other structure has a feature `{name}`"));
                problems.push(
                    problem
                        .at(find(name, method.span, text), "only here")
                        .help(format!("did you mean `{similar}`?")),
                );
            }
        }
    });
    problems
}

/// Where a feature's name is written in a method.
fn find(name: &str, method: Span, text: &str) -> Span {
    let written = text.get(method.start as usize..method.end as usize).unwrap_or_default();
    let is_feature = |&(at, _): &(usize, &str)| {
        !written[..at].ends_with(|c: char| c.is_alphanumeric() || c == '?')
            && written[at + name.len()..].trim_start().starts_with(':')
    };
    written.match_indices(name).find(is_feature).map_or(method, |(at, _)| {
        let start = method.start + at as u32;
        Span { start, end: start + name.len() as u32, ..method }
    })
}
