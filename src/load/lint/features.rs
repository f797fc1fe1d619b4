//! Misspelt features. A structure takes on any feature it is asked for, so nothing else would notice one.

use std::rc::Rc;

use hashbrown::HashMap;

use super::{Code, MOST_OF_A_KIND, is_slip};
use crate::diagnostic::{Problem, Span};
use crate::program::{Method, Pattern};
use crate::suggest;
use crate::term::{Symbols, Word};

/// A structure with more features is a table of data, in which names may well look alike.
const WIDEST: usize = 100;
/// How many pairs of names may be compared in all.
const MOST_COMPARISONS: usize = 200_000;

/// For each feature, the names in each structure that has it.
type Structures = HashMap<Word, Vec<Rc<[Word]>>>;

pub fn check(code: Code, symbols: &Symbols) -> Vec<Problem> {
    if gather(code.methods()).is_empty() {
        return Vec::new();
    }
    let rules = code.defs.tasks.iter().flat_map(|task| &task.rules);
    let initializers = code.defs.scopes.iter().flat_map(|scope| &scope.initializers).map(|method| &**method);
    let mut search = Search::among(rules.chain(initializers), symbols);
    // Of two names that are each written once, the later is taken for the slip.
    let mut methods: Vec<&Method> = code.methods().collect();
    methods.sort_by_key(|method| std::cmp::Reverse(method.span));
    methods.into_iter().flat_map(|method| search.slips(method, code.text(method.span))).collect()
}

/// A library's tasks are left to check the structures that a query gives them.
pub fn check_query(code: Code, symbols: &Symbols, query: &Method, text: &str) -> Vec<Problem> {
    if gather([query]).is_empty() {
        return Vec::new();
    }
    Search::among(code.methods().chain([query]), symbols).slips(query, text)
}

fn each_structure(method: &Method, visit: &mut impl FnMut(Rc<[Word]>)) {
    method.walk_patterns(&mut |pattern| {
        if let Pattern::Structure(parts) = pattern {
            visit(parts.iter().step_by(2).filter_map(Pattern::as_atomic).collect());
        }
    });
}

fn gather<'m>(methods: impl IntoIterator<Item = &'m Method>) -> Structures {
    let mut structures = Structures::new();
    for method in methods {
        each_structure(method, &mut |names| {
            names.iter().for_each(|&name| structures.entry(name).or_default().push(names.clone()));
        });
    }
    structures
}

struct Search<'s> {
    structures: Structures,
    symbols: &'s Symbols,
    /// How many more features may be looked into.
    tries: usize,
}

impl<'s> Search<'s> {
    fn among<'m>(methods: impl IntoIterator<Item = &'m Method>, symbols: &'s Symbols) -> Self {
        let structures = gather(methods);
        Search { tries: MOST_OF_A_KIND.min(MOST_COMPARISONS / structures.len().max(1)), structures, symbols }
    }

    /// The features of a method that are written nowhere else, and look like one that is.
    fn slips(&mut self, method: &Method, text: &str) -> Vec<Problem> {
        let mut problems = Vec::new();
        each_structure(method, &mut |names| {
            for &feature in names.iter().filter(|_| names.len() <= WIDEST) {
                if self.tries == 0 || self.structures.get(&feature).is_none_or(|all| all.len() > 1) {
                    continue;
                }
                self.tries -= 1;
                if let Some((name, similar)) = self.meant(feature, &names) {
                    self.structures.remove(&feature);
                    let problem = Problem::warning(format!("no other structure has a feature `{name}`"));
                    let problem = problem.at(find(name, method.span, text), "only here");
                    problems.push(problem.help(format!("did you mean `{similar}`?")));
                }
            }
        });
        problems
    }

    /// A feature's name, and the one that was probably meant. Being merely close is enough if the other
    /// keeps the same company.
    fn meant(&self, feature: Word, siblings: &[Word]) -> Option<(&'s str, &'s str)> {
        let name = self.symbols.as_str(feature)?;
        let others = self.structures.iter().filter(|(other, _)| !siblings.contains(other));
        let likely = others.filter_map(|(&other, structures)| {
            let other = self.symbols.as_str(other)?;
            let is_near = || other.get(..1) == name.get(..1) && !name.contains(|c: char| c.is_ascii_digit());
            let has_siblings =
                |names: &Rc<[Word]>| siblings.iter().all(|it| *it == feature || names.contains(it));
            let keeps_company = || siblings.len() > 1 && structures.iter().any(has_siblings);
            let is_close = !suggest::closest(name, [other]).is_empty();
            (is_close && (is_slip(name, other) || is_near() && keeps_company())).then_some(other)
        });
        Some((name, suggest::closest(name, likely).first()?))
    }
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
