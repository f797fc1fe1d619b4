//! Metatasks for relations of two arguments. They are written in Step.

use hashbrown::HashMap;

use super::Run::{Effect, Function, Step, Test};
use super::{Builtin, builtin};
use crate::fault::{Fault, Result};
use crate::term::Word;
use crate::vm::Machine;

pub const ALL: &[Builtin] = &[
    builtin("Symmetric goal", Step("Symmetric ?goal: [Binary ?goal [?task ?a ?b]] [Or [CallDirect ?goal] [CallDirect [?task ?b ?a]]]"))
        .doc("With `[meta Symmetric]`, a task also holds with its arguments swapped."),
    builtin("RightClosedOver task goal", Step("RightClosedOver ?over ?goal: [Binary ?goal [?task ?a ?b]] [CallDirect [?task ?a ?c]] [?over ?c ?b]"))
        .doc("With `[meta RightClosedOver Kind]`, a task that holds of a and c also holds of a and each b for which `[Kind c b]` does."),
    builtin("PartialOrder goal", Step(PARTIAL_ORDER))
        .doc("With `[meta PartialOrder]`, a task also holds along any chain of its facts, and of each thing and itself. A cycle never ends."),
    builtin("FastPartialOrder goal", Step(FAST_PARTIAL_ORDER))
        .doc("As PartialOrder, but all the pairs are worked out at the first call and kept, without repeats."),
];

const PARTIAL_ORDER: &str = "\
PartialOrder ?goal:
  [Binary ?goal [?task ?a ?b]]
  [firstOf] [Var ?a] [Var ?b] [CallDirect [?task ?l ?r]] [Member [?a ?b] [[?l ?r] [?l ?l] [?r ?r]]]
  [or] [Var ?a] [Var ?b] [Chain ?task ?a ?b false]
  [or] [NotAny [Var ?a] [Var ?b]] [Chain ?task ?a ?b true]
  [end]
[end]";

const CHAIN: &str = "\
Chain ? ?a ?a true.
Chain ?task ?a ?b ?: [CallDirect [?task ?a ?b]]
Chain ?task ?a ?b ?reflexive: [CallDirect [?task ?a ?c]] [Chain ?task ?c ?b ?reflexive]";

const FAST_PARTIAL_ORDER: &str = "\
FastPartialOrder ?goal:
  [Binary ?goal [?task ?a ?b]]
  [Once [Or [HasOrder ?task] [And [FindUnique [?l ?r] [PartialOrder [?task ?l ?r]] ?all] [KeepOrder ?task ?all]]]]
  [PairsFor ?task ?a ?b ?pairs] [Member [?a ?b] ?pairs]
[end]";

pub const INTERNAL: &[Builtin] = &[
    builtin(
        "Binary ?goal ?same",
        Function(|m, args| match m.heap.list_len(args[0]) {
            Some(3) => Ok(args[0]),
            _ => Err(Fault::new(format!(
                "this metatask is for tasks of two arguments, but got {}",
                m.describe(args[0])
            ))),
        }),
    ),
    builtin("Chain task ?a ?b reflexive", Step(CHAIN)),
    builtin("HasOrder task", Test(|m, args| Ok(m.partial_orders.contains_key(&m.task_arg(args[0])?)))),
    builtin("KeepOrder task pairs", Effect(keep_order)),
    builtin("PairsFor task ?a ?b ?pairs", Function(pairs_for)),
];

/// Frozen lists of the pairs of one order, by the digests of their left and right sides where those are given.
#[derive(Clone, Default)]
pub struct PartialOrder(HashMap<[Option<Word>; 2], Word>, Word);

impl PartialOrder {
    pub fn each_root(&mut self, visit: &mut impl FnMut(&mut Word)) {
        self.0.values_mut().chain([&mut self.1]).for_each(visit);
    }
}

fn keep_order(m: &mut Machine, args: &[Word]) -> Result<()> {
    if !m.heap.is_ground(args[1])? {
        return Err(Fault::new("`FastPartialOrder` needs facts that have no variables"));
    }
    let (all, mut lefts) = (m.heap.freeze(args[1])?, Vec::new());
    let mut groups: HashMap<[Option<Word>; 2], Vec<Word>> = HashMap::new();
    for pair in m.list_arg(all)? {
        let [left, right] = [0, 1].map(|side| m.heap.digest(m.heap.cell(pair, side)).ok());
        lefts.extend((!groups.contains_key(&[left, None])).then_some(left));
        [[left, None], [None, right], [left, right]]
            .into_iter()
            .for_each(|key| groups.entry(key).or_default().push(pair));
    }
    groups.insert([None, None], lefts.iter().flat_map(|&left| groups[&[left, None]].clone()).collect());
    let lists = groups
        .into_iter()
        .map(|(key, pairs)| (key, m.heap.stored(crate::term::Tag::Tuple, &pairs)))
        .collect();
    m.partial_orders.insert(m.task_arg(args[0])?, PartialOrder(lists, all));
    Ok(())
}

fn pairs_for(m: &mut Machine, args: &[Word]) -> Result<Word> {
    let PartialOrder(lists, all) = &m.partial_orders[&m.task_arg(args[0])?];
    let side = |arg: Word| if m.heap.is_rigid(arg)? { m.heap.digest(arg).map(Some) } else { Ok(None) };
    let key = [side(args[1])?, side(args[2])?];
    let is_partly_given = key == [None, None] && !(args[1].is_ref() && args[2].is_ref());
    let pairs = if is_partly_given { *all } else { lists.get(&key).copied().unwrap_or(Word::NIL) };
    Ok(m.heap.thaw(pairs))
}
