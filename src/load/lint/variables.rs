//! Variables that a method uses only once.

use super::MOST_OF_A_KIND;
use crate::diagnostic::{Problem, Span};
use crate::program::Method;
use crate::suggest;
use crate::term::Symbols;

/// `occurrences` has each variable's first place and its count, and `shared` names those that the method has
/// in common with its group.
pub fn lone_variables(
    method: &Method,
    occurrences: &[(Span, usize)],
    shared: &[String],
    symbols: &Symbols,
    text: &str,
) -> Vec<Problem> {
    let named = || {
        let all = method.variables.iter().zip(occurrences);
        all.filter_map(|(&name, &(span, count))| Some((symbols.as_str(name)?, span, count)))
    };
    let is_meant = |name: &str| name.starts_with('_') || shared.iter().any(|shared| shared == name);
    let mut lone: Vec<_> =
        named().filter(|&(name, _, count)| count == 1 && !is_meant(name)).take(MOST_OF_A_KIND).collect();
    let mut problems = Vec::new();
    // From the last, so that of two lone spellings the later is taken for the slip.
    while let Some((name, span, _)) = lone.pop() {
        let problem = Problem::warning(format!("`?{name}` is used only once")).at(span, "only here");
        let is_numbered_alike =
            |other: &str| other.trim_end_matches(char::is_numeric) == name.trim_end_matches(char::is_numeric);
        let others = named().map(|(other, ..)| other).filter(|other| !is_numbered_alike(other));
        let similar = suggest::closest(name, others)
            .first()
            .and_then(|&best| named().find(|&(other, ..)| other == best));
        let ends_a_question =
            text.get(..span.start as usize).is_some_and(|before| before.ends_with(char::is_alphabetic));
        problems.push(match similar {
            Some((other, first, _)) => {
                lone.retain(|&(lone, ..)| lone != other);
                problem.at(first, "a variable with a similar name").help(format!("did you mean `?{other}`?"))
            }
            None if ends_a_question => problem.help("if the `?` ends a question, put a space after it"),
            None => problem.help(format!("if its value does not matter, write `?` or `?_{name}`")),
        });
    }
    problems.reverse();
    problems
}
