//! Built-in tasks, by topic. Each is declared once, and its checks, help and reference entry come from that.
//!
//! A topic's `INTERNAL` built-ins are the steps that its others are made of. Programs cannot name them.

mod args;
mod chance;
mod collecting;
mod control;
mod exclusion;
mod host;
mod lists;
mod loops;
mod meta;
mod numbers;
mod printing;
mod record;
mod reflection;
mod state;
mod structures;
mod testing;
mod watching;
mod weighted;
mod words;

pub use host::{Button, EnvironmentOptions, Host, Message, Offers};
pub use meta::PartialOrder;
pub use weighted::{WeightTables, out_of_attempts};

use crate::compile::{Effects, Expander};
use crate::fault::{Result, counted};
use crate::program::{Needs, Pattern};
use crate::term::{AtomKind, Word};
use crate::vm::Machine;

/// How a built-in does its work. Those in Rust get their arguments resolved, and never run a goal.
#[derive(Clone, Copy, Debug)]
pub enum Run {
    /// Succeeds once or fails.
    Test(fn(&mut Machine, &[Word]) -> Result<bool>),
    /// Always succeeds.
    Effect(fn(&mut Machine, &[Word]) -> Result<()>),
    /// Computes its last argument from the others.
    Function(fn(&mut Machine, &[Word]) -> Result<Word>),
    /// The same, but may fail.
    Partial(fn(&mut Machine, &[Word]) -> Result<Option<Word>>),
    /// Has many solutions. It gets [`Word::START`], or else the cursor that it asked to be retried with.
    Answers(fn(&mut Machine, &[Word], Word) -> Result<bool>),
    /// Is written out in place by the compiler.
    Expand(fn(&mut Expander, &[Pattern])),
    /// Is a predicate with these methods.
    Step(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub struct Builtin {
    pub name: &'static str,
    /// `?x` may be unbound and `x` may not; `[x]` may be left out; `x…` is any number.
    pub params: &'static str,
    pub doc: &'static str,
    /// A query, and what it prints.
    pub example: Option<(&'static str, &'static str)>,
    pub run: Run,
    pub effects: Effects,
    pub needs: Needs,
    /// Whether a program's own task of this name takes its place, rather than being an error.
    pub is_replaceable: bool,
    is_value: bool,
    least: usize,
    most: usize,
}

/// Declares a built-in from its call as the reference shows it, such as `Member ?item list`.
const fn builtin(call: &'static str, run: Run) -> Builtin {
    let bytes = call.as_bytes();
    let (mut name_end, mut least, mut most, mut at) = (bytes.len(), 0, 0_usize, bytes.len());
    while at > 0 {
        at -= 1;
        match bytes[at] {
            b' ' => (name_end, least, most) = (at, least + 1, most.saturating_add(1)),
            b'[' => least -= 1,
            // The first byte of `…`.
            0xe2 => (least, most) = (least - 1, usize::MAX),
            _ => {}
        }
    }
    let (name, params) = call.split_at(name_end);
    let (effects, needs, least, params) =
        (Effects::NONE, Needs::NONE, least as usize, params.trim_ascii_start());
    Builtin {
        name,
        params,
        doc: "",
        example: None,
        run,
        effects,
        needs,
        is_replaceable: false,
        is_value: false,
        least,
        most,
    }
}

impl Builtin {
    const fn doc(self, doc: &'static str) -> Builtin {
        Builtin { doc, ..self }
    }

    const fn example(self, ask: &'static str, prints: &'static str) -> Builtin {
        Builtin { example: Some((ask, prints)), ..self }
    }

    const fn effects(self, effects: Effects) -> Builtin {
        Builtin { effects, ..self }
    }

    const fn needs(self, needs: Needs) -> Builtin {
        Builtin { needs, ..self }
    }

    const fn replaceable(self) -> Builtin {
        Builtin { is_replaceable: true, ..self }
    }

    /// A name for what a function of no inputs gives.
    const fn value(self) -> Builtin {
        Builtin { is_value: true, ..self }
    }

    /// The same built-in under another name.
    const fn also(self, name: &'static str, doc: &'static str) -> Builtin {
        Builtin { name, doc, example: None, ..self }
    }

    #[inline]
    pub fn of(word: Word) -> Option<&'static Builtin> {
        word.as_atom(AtomKind::Builtin).map(|group| &GROUPS[group as usize].1[word.detail()])
    }

    pub fn is_value(&self) -> bool {
        self.is_value
    }

    pub fn arity(&self) -> Option<usize> {
        (self.least == self.most).then_some(self.least)
    }

    pub fn accepts(&self, count: usize) -> bool {
        (self.least..=self.most).contains(&count)
    }

    pub fn describe_arity(&self) -> String {
        match self.most {
            usize::MAX => format!("at least {}", counted(self.least, "argument")),
            most if most == self.least => counted(most, "argument"),
            most => format!("{} or {most} arguments", self.least),
        }
    }

    /// Whether the argument at this position is run as a goal.
    pub fn takes_goal_at(&self, position: usize) -> bool {
        let param = self.params.split(' ').take(position + 1).last().unwrap_or_default();
        matches!(param.trim_end_matches('…'), "goal" | "generator" | "condition")
    }

    /// Whether its later arguments are added to its goal.
    pub fn adds_arguments(&self) -> bool {
        self.params == "goal x…"
    }
}

const INTERNAL: &str = "";

static GROUPS: &[(&str, &[Builtin])] = &[
    ("Control", control::ALL),
    (INTERNAL, control::INTERNAL),
    ("Comparing and testing", testing::ALL),
    ("Printing", printing::ALL),
    (INTERNAL, printing::INTERNAL),
    ("Collecting", collecting::ALL),
    (INTERNAL, collecting::INTERNAL),
    ("Loops and searches", loops::ALL),
    (INTERNAL, loops::INTERNAL),
    ("Lists", lists::ALL),
    (INTERNAL, lists::INTERNAL),
    ("Structures, tables and queues", structures::ALL),
    (INTERNAL, structures::INTERNAL),
    ("Words", words::ALL),
    ("Numbers", numbers::ALL),
    ("Chance", chance::ALL),
    (INTERNAL, chance::INTERNAL),
    ("Fair conditioning", weighted::ALL),
    (INTERNAL, weighted::INTERNAL),
    ("State", state::ALL),
    (INTERNAL, state::INTERNAL),
    ("Exclusion logic", exclusion::ALL),
    ("Metatasks", meta::ALL),
    (INTERNAL, meta::INTERNAL),
    ("The call record", record::ALL),
    (INTERNAL, record::INTERNAL),
    ("Reflection", reflection::ALL),
    (INTERNAL, reflection::INTERNAL),
    ("The host", host::ALL),
    (INTERNAL, host::INTERNAL),
    (INTERNAL, watching::INTERNAL),
];

/// Every built-in that a program can name, with its topic.
pub fn all() -> impl Iterator<Item = (&'static str, &'static Builtin)> {
    GROUPS
        .iter()
        .filter(|(topic, _)| *topic != INTERNAL)
        .flat_map(|&(topic, group)| group.iter().map(move |builtin| (topic, builtin)))
}

#[inline]
fn find(name: &str) -> Option<Word> {
    GROUPS.iter().zip(0..).find_map(|((_, group), number)| {
        let position = group.iter().position(|builtin| builtin.name == name)?;
        Some(Word::atom(AtomKind::Builtin, number).with_detail(position))
    })
}

pub fn public(name: &str) -> Option<Word> {
    find(name).filter(|word| {
        word.as_atom(AtomKind::Builtin).is_some_and(|group| GROUPS[group as usize].0 != INTERNAL)
    })
}

/// A built-in that the implementation itself names, and so knows to exist.
#[inline]
pub fn named(name: &str) -> Word {
    find(name).unwrap_or_else(|| unreachable!("there is no built-in named {name}"))
}

pub fn internal(name: &str) -> &'static Builtin {
    Builtin::of(named(name)).unwrap_or_else(|| unreachable!())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_distinct() {
        let mut names: Vec<_> =
            GROUPS.iter().flat_map(|(_, group)| *group).map(|builtin| builtin.name).collect();
        names.sort_unstable();
        let repeated: Vec<_> = names.windows(2).filter(|pair| pair[0] == pair[1]).collect();
        assert!(repeated.is_empty(), "{repeated:?}");
    }

    #[test]
    fn those_written_in_step_parse_with_the_declared_arity() {
        for builtin in GROUPS.iter().flat_map(|(_, group)| *group) {
            if let Run::Step(source) = builtin.run {
                crate::syntax::parse(source, 0, &mut |decl| {
                    assert_eq!(decl.ok().map(|decl| decl.args.len()), builtin.arity(), "{source}")
                });
            }
        }
    }
}
