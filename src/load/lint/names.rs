//! Names that are used, but that nothing defines or assigns.

use hashbrown::HashSet;

use super::{Code, MOST_OF_A_KIND, place, starts_in};
use crate::diagnostic::{Problem, Span};
use crate::program::{GlobalId, Pattern, Uses};
use crate::syntax::{self, ANNOTATIONS, BLOCK_WORDS, STATEMENTS};
use crate::text::Marker;
use crate::{builtins, stdlib, suggest};

pub fn check(code: Code, warnings: &mut Vec<Problem>) {
    let missing = code.missing_names();
    if missing.is_empty() {
        return;
    }
    let mut called = HashSet::<(GlobalId, Span)>::new();
    code.methods()
        .for_each(|method| code.each_site(method, &mut |site| called.extend(as_global(site.callee))));
    called.extend(code.metatasks().filter_map(as_global));
    let mut libraries = Vec::new();
    let mut problems = Vec::new();
    let mut swallowed = Vec::new();
    for (id, span) in missing {
        let name = &*code.global(id).name;
        if let Some((problem, text)) = code.swallowed(name) {
            swallowed.push((problem, text));
        } else if let Some(library) = stdlib::exporter_of(name).filter(|_| called.contains(&(id, span))) {
            // One `require` mends every call of the library.
            if !libraries.contains(&library) {
                problems.push(
                    no_task(name, span)
                        .help(format!("it is in a standard library; add the line `require {library}.`")),
                );
                libraries.push(library);
            }
        } else if called.contains(&(id, span)) {
            problems.push(code.undefined_task(name, span));
        } else {
            problems.push(code.undefined_value(name, span));
        }
    }
    warnings.append(&mut problems);
    swallowed.sort_by_key(|&(_, text)| text);
    swallowed.dedup_by_key(|(problem, _)| place(problem));
    for (problem, text) in swallowed {
        let before = Span { start: place(&problem).map_or(0, |head| head.start), end: text.start, ..text };
        let is_in = |warning: &Problem, part| place(warning).is_some_and(|span| starts_in(span, part));
        warnings.retain(|warning| !is_in(warning, text));
        // The parser may have seen it too. Its warning points both at the cause and at what was swallowed.
        if !warnings.iter().any(|warning| is_in(warning, before) && warning.labels.len() > 1) {
            warnings.push(problem);
        }
    }
}

fn as_global(pattern: &Pattern) -> Option<(GlobalId, Span)> {
    if let Pattern::Global(id, span) = *pattern { Some((id, span)) } else { None }
}

fn no_task(name: &str, span: Span) -> Problem {
    Problem::warning(format!("there is no task named `{name}`")).at(span, "called here")
}

impl<'d> Code<'d> {
    fn metatasks(self) -> impl Iterator<Item = &'d Pattern> {
        self.defs
            .tasks
            .iter()
            .filter(move |task| task.scope == self.scope)
            .filter_map(|task| task.meta.as_ref()?.first())
    }

    fn is_defined(self, id: GlobalId) -> bool {
        self.defs.initial(id).is_some() || self.global(id).uses.has(Uses::ASSIGNED)
    }

    /// The first place in each file at which each undefined name is used.
    pub(super) fn missing_names(self) -> Vec<(GlobalId, Span)> {
        let mut missing = Vec::new();
        let mut see =
            |pattern: &Pattern| missing.extend(as_global(pattern).filter(|&(id, _)| !self.is_defined(id)));
        self.methods().for_each(|method| method.walk_patterns(&mut see));
        self.metatasks().for_each(see);
        missing.sort_by_key(|&(_, span)| span);
        let mut seen = HashSet::new();
        missing.retain(|&(id, span)| seen.insert((id, span.file)));
        missing.truncate(MOST_OF_A_KIND);
        missing
    }

    /// If a head with this name stands in the text of another method: a warning, and the text from there on.
    fn swallowed(self, name: &str) -> Option<(Problem, Span)> {
        self.methods().find_map(|method| syntax::swallowed_head(self.text(method.span), method.span, name))
    }

    /// The likeliest of the defined names, and of some `others`.
    fn similar(self, name: &str, others: &[&'d str]) -> Option<&'d str> {
        let names = self.defs.scopes[self.scope].names.iter().chain(&self.defs.ambient);
        let own = names
            .filter(|&(_, &id)| self.is_defined(id) && !self.global(id).is_counter)
            .map(|(name, _)| &**name);
        let builtins = builtins::all().map(|(_, builtin)| builtin.name);
        suggest::closest(name, own.chain(builtins.map(|name| name as &str)).chain(others.iter().copied()))
            .first()
            .copied()
    }

    fn suggest(self, mut problem: Problem, similar: &str) -> Problem {
        let definition = self.defs.find(self.scope, similar).and_then(|id| self.definition(self.global(id)));
        problem.labels.extend(definition.map(|span| (span, "a task with a similar name".into())));
        problem.help(format!("did you mean `{similar}`?"))
    }

    fn undefined_task(self, name: &str, span: Span) -> Problem {
        let problem = no_task(name, span);
        let markers = Marker::ALL.iter().map(|marker| marker.name());
        let keywords: Vec<&str> = markers.chain([STATEMENTS, BLOCK_WORDS].concat()).collect();
        let private = self.defs.tasks.iter().find(|task| &*task.name == name && task.scope != self.scope);
        if keywords.contains(&name) {
            problem.help(format!("`[{name}]` stands alone in its brackets; with more in them, it is a call"))
        } else if ANNOTATIONS.contains(&name) {
            problem.help(format!(
                "`[{name}]` is an annotation, and goes before a head; is an `[end]` missing above it?"
            ))
        } else if let Some(similar) = self.similar(name, &keywords) {
            self.suggest(problem, similar)
        } else if let Some(library) =
            private.map(|task| &self.defs.scopes[task.scope].library).filter(|it| !it.is_empty())
        {
            problem.help(format!(
                "the library `{library}` has one, but a file sees only what its own `require` lines export"
            ))
        } else if name.starts_with(char::is_lowercase) {
            problem.help(format!("square brackets make a call; to print them, write `\\[{name}\\]`"))
        } else {
            problem.help(format!("give it a method, or declare it with `task {name}.` and its arguments"))
        }
    }

    fn undefined_value(self, name: &str, span: Span) -> Problem {
        let problem = Problem::warning(format!("`{name}` is not a task, and nothing gives it a value"));
        let is_marked = self.text(span).get(span.start as usize..).is_some_and(|rest| rest.starts_with('^'));
        let mut problem =
            problem.at(span, if is_marked { "read here" } else { "the capital makes this a global" });
        let similar = self.similar(name, &[]);
        if let Some(similar) = similar {
            problem = self.suggest(problem, similar);
        }
        match (is_marked, similar) {
            (false, _) => {
                problem.help(format!("for the word itself, write `|{name}|` or `{}`", name.to_lowercase()))
            }
            (true, None) => problem.help(format!("start it off with `initially: [set {name} = …]`")),
            (true, Some(_)) => problem,
        }
    }
}
