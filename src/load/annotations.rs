//! What the annotations before a declaration mean.

use super::Loading;
use crate::diagnostic::Problem;
use crate::program::{Pattern, TaskId, Traits, Uses};
use crate::syntax::ANNOTATIONS;
use crate::syntax::ast::{Annotation, Term, TermKind};

pub struct Annotations {
    pub weight: f64,
    pub traits: Traits,
    meta: Option<Vec<Pattern>>,
    properties: Vec<[Pattern; 2]>,
}

fn traits_named(name: &str) -> Option<Traits> {
    Some(match name {
        "randomly" | "randomized" => Traits::RANDOM,
        "fallible" => Traits::FALLIBLE,
        "retriable" => Traits::RETRIABLE,
        "predicate" | "generator" => Traits::PREDICATE,
        "fluent" => Traits::FLUENT,
        "function" => Traits::FUNCTION,
        "remembered" => Traits::REMEMBERED,
        "suffix" => Traits::SUFFIX,
        "main" => Traits::MAIN,
        "export" => Traits::EXPORTED,
        _ => return None,
    })
}

impl Loading<'_> {
    #[inline]
    pub(super) fn annotations(&mut self, written: &[Annotation], text: &str) -> Annotations {
        let mut all = Annotations { weight: 1.0, traits: Traits::NONE, meta: None, properties: Vec::new() };
        for annotation in written {
            if !self.open_group(annotation, text)
                && let Err(problem) = self.annotation(annotation, &mut all)
            {
                self.report(problem);
            }
        }
        all
    }

    fn annotation(&mut self, annotation: &Annotation, all: &mut Annotations) -> Result<(), Problem> {
        let mistake = |message: &str| Problem::error(message).at(annotation.span, "");
        let Some((first, rest)) = annotation.terms.split_first() else { return Ok(()) };
        let name = match &first.kind {
            TermKind::Word(name) | TermKind::Global(name) => &**name,
            _ => "",
        };
        match (&first.kind, name, rest) {
            (&TermKind::Int(weight @ 0..), _, []) => all.weight = weight as f64,
            (&TermKind::Float(weight @ 0.0..1e300), _, []) => all.weight = weight.abs(),
            (TermKind::Int(_) | TermKind::Float(_), _, []) => {
                return Err(mistake("a weight must be a number from 0 up"));
            }
            (_, "default", []) => all.weight = 0.0,
            (_, _, []) if let Some(traits) = traits_named(name) => _ = all.traits.add(traits),
            (_, "meta", [Term { kind: TermKind::Global(_), .. }, ..]) => {
                all.meta = Some(self.constants(rest)?)
            }
            (_, "meta", _) => {
                return Err(mistake("`meta` needs the name of a task")
                    .help("write it with its capital, as in `[meta Symmetric]`"));
            }
            (_, "property", [_, _]) => all.properties.extend(<[Pattern; 2]>::try_from(self.constants(rest)?)),
            (_, "property", _) => {
                return Err(mistake("`property` needs a name and a value")
                    .help("write it as in `[property mood grim]`"));
            }
            _ if ANNOTATIONS.contains(&name) => {
                return Err(mistake(&format!("`[{name}]` takes nothing more"))
                    .help("give each annotation brackets of its own"));
            }
            _ => return Err(unknown(annotation, name, matches!(first.kind, TermKind::Global(_)))),
        }
        Ok(())
    }

    fn constants(&mut self, terms: &[Term]) -> Result<Vec<Pattern>, Problem> {
        let mut lowerer = self.lowerer();
        let patterns = terms.iter().map(|term| lowerer.term(term)).collect();
        let variable = lowerer
            .occurrences
            .first()
            .map(|&(span, _)| Problem::error("an annotation cannot hold a variable").at(span, ""));
        lowerer.problems.into_iter().chain(variable).next().map_or(Ok(patterns), Err)
    }

    #[inline]
    pub(super) fn annotate(&mut self, id: TaskId, annotations: Annotations, declared: Traits) {
        let traits = annotations.traits.and(declared);
        if traits == Traits::NONE && annotations.meta.is_none() && annotations.properties.is_empty() {
            return;
        }
        let defs = self.defs();
        if annotations.meta.is_some() {
            defs.note_use(defs.home_id(id), Uses::ESCAPES);
        }
        let home = defs.home_id(id);
        defs.globals[home].exported |= traits.has(Traits::EXPORTED);
        let task = defs.task_mut(id);
        task.annotated.add(traits);
        task.meta = annotations.meta.or(task.meta.take());
        task.properties.extend(annotations.properties);
        if traits.has(Traits::SUFFIX) && task.arity != 1 {
            let problem =
                Problem::error(format!("the suffix task `{}` must have exactly one argument", task.name))
                    .at(task.span, "");
            self.report(problem.note("it is called with none, and gets the last word that was printed"));
        }
    }
}

fn unknown(annotation: &Annotation, name: &str, is_capitalised: bool) -> Problem {
    let message = if name.is_empty() {
        "this is not an annotation".to_owned()
    } else {
        format!("there is no annotation `[{name}]`")
    };
    let problem = Problem::error(message).at(annotation.span, "");
    match crate::suggest::closest(name, ANNOTATIONS.iter().copied()).first() {
        Some(similar) => problem.help(format!("did you mean `[{similar}]`?")),
        None if is_capitalised || matches!(name, "set" | "now") => {
            problem.help("a call must be inside a method; a body of several lines starts on the line after its `:` and ends with `[end]`")
        }
        None => problem.note(format!("an annotation is a weight such as `[3]`, or one of: {}", ANNOTATIONS.join(", "))),
    }
}
