//! Comparing terms, and telling what they are.

use super::Run::{Expand, Function, Test};
use super::{Builtin, builtin};
use crate::compile::{Comparison, Expander, Op};
use crate::program::Pattern;
use crate::term::Tag;

fn pair(args: &[Pattern]) -> [Pattern; 2] {
    [args[0].clone(), args[1].clone()]
}

fn compare(x: &mut Expander, test: Comparison, args: &[Pattern]) {
    x.push(Op::Compare(test, pair(args)));
}

pub const ALL: &[Builtin] = &[
    builtin("= ?a ?b", Expand(|x, args| x.push(Op::Unify(pair(args)))))
        .doc("Matches two values, giving values to variables as needed.")
        .example("[= [cat ?name] [cat tom]] ?name", "Tom"),
    builtin("Different ?a ?b", Expand(|x, args| x.push(Op::Differ(pair(args)))))
        .doc("True when the two cannot match. A variable with no value matches anything.")
        .example("[Different cat dog] yes", "Yes"),
    builtin("Identical ?a ?b", Test(|m, args| m.heap.identical(args[0], args[1])))
        .doc("True when the two are already the same, with nothing left to bind or add.")
        .example("[NotAny [Identical ?x cat]] unknown", "Unknown")
        .replaceable(),
    builtin("< a b", Expand(|x, args| compare(x, Comparison::LESS, args))).doc("True when the number a is less than b."),
    builtin("> a b", Expand(|x, args| compare(x, Comparison::GREATER, args))).doc("True when the number a is greater than b."),
    builtin("<= a b", Expand(|x, args| compare(x, Comparison::AT_MOST, args))).doc("True when the number a is at most b."),
    builtin(">= a b", Expand(|x, args| compare(x, Comparison::AT_LEAST, args))).doc("True when the number a is at least b."),
    builtin("Precedes a b", Test(|m, args| Ok(m.heap.order(args[0], args[1], &m.symbols)?.is_lt())))
        .doc("True when a sorts before b: numbers by size, then words by their letters, then lists by their elements.")
        .example("[Precedes ant bee] yes", "Yes")
        .replaceable(),
    builtin("Var ?x", Test(|_, args| Ok(args[0].is_ref()))).doc("True when ?x has no value yet."),
    builtin("NonVar ?x", Test(|_, args| Ok(!args[0].is_ref()))).doc("True when ?x has a value."),
    builtin("Ground ?x", Test(|m, args| m.heap.is_ground(args[0]))).doc("True when every variable in ?x has a value."),
    builtin("Nonground ?x", Test(|m, args| Ok(!m.heap.is_ground(args[0])?))).doc("True when some variable in ?x has no value."),
    builtin("String ?x", Test(|_, args| Ok(args[0].is_symbol()))).doc("True when ?x is a word. Text in quotes is not one."),
    builtin("Number ?x", Test(|m, args| Ok(m.symbols.as_number(args[0]).is_some()))).doc("True when ?x is a number."),
    builtin("Integer ?x", Test(|_, args| Ok(args[0].is(Tag::Int)))).doc("True when ?x is an integer. 2.0 is not one.").replaceable(),
    builtin("FeatureStructure ?x", Test(|_, args| Ok(args[0].is(Tag::Structure)))).doc("True when ?x is a feature structure."),
    builtin("Tuple ?x", Test(|m, args| Ok(args[0].is_compound() && m.heap.list_len(args[0]).is_some())))
        .doc("True when ?x is a complete list or a text."),
    builtin("BinaryTask ?x", Test(|m, args| Ok(m.defs.arity_of(args[0]) == Some(2)))).doc("True when ?x is a task of two arguments."),
    builtin("CopyTerm ?x ?copy", Function(|m, args| m.heap.copy(args[0])))
        .doc("Copies ?x, with new variables in place of those that have no value.")
        .example("[CopyTerm [?x ?x] [1 ?y]] [Var ?x] ?y", "1"),
];
