//! Globals that are assigned, but not as their author meant.

use hashbrown::{HashMap, HashSet};

use super::{Code, MOST_OF_A_KIND};
use crate::diagnostic::{Problem, Span};
use crate::program::{GlobalId, GoalKind, Pattern};
use crate::suggest;

pub fn check(code: Code) -> Vec<Problem> {
    // Where each global is first given a value of its own, and where it is first changed from the one it has.
    let (mut set, mut changed) = (HashMap::<GlobalId, Span>::new(), HashMap::<GlobalId, Span>::new());
    for method in code.methods() {
        method.walk_goals(&mut |goal| {
            let (first, id) = match &goal.kind {
                GoalKind::Set(id, value) if !reads(value, *id) => (&mut set, id),
                GoalKind::Set(id, _) | GoalKind::Add(id, _) | GoalKind::RemoveNext(id, _) => {
                    (&mut changed, id)
                }
                _ => return,
            };
            first.entry(code.defs.resolve(*id)).or_insert(goal.span);
        });
    }
    let is_own = |id: GlobalId| {
        let global = code.global(id);
        let is_shared = global.exported || code.defs.ambient.contains_key(&global.name);
        global.scope == code.scope && !is_shared && code.defs.initial(id).is_none()
    };
    let mut read: HashSet<GlobalId> = changed.keys().copied().collect();
    for method in code.methods().take_while(|_| !set.is_empty()) {
        method.walk_patterns(&mut |pattern| {
            if let Pattern::Global(id, _) = pattern {
                read.insert(code.defs.resolve(*id));
            }
        });
    }
    let in_order = |first: &HashMap<GlobalId, Span>, keep: &dyn Fn(&GlobalId) -> bool| {
        let mut kept: Vec<_> =
            first.iter().filter(|(id, _)| keep(id) && is_own(**id)).map(|(&id, &span)| (span, id)).collect();
        kept.sort_unstable();
        kept.into_iter().take(MOST_OF_A_KIND).map(|(span, id)| (span, &*code.global(id).name))
    };
    let similar = |name: &str, among: &dyn Fn(&GlobalId) -> bool| {
        suggest::closest(name, set.keys().filter(|id| among(id)).map(|&id| &*code.global(id).name))
            .first()
            .copied()
    };

    let never_set = in_order(&changed, &|id| !set.contains_key(id)).map(|(span, name)| {
        let problem =
            Problem::warning(format!("`{name}` is changed here, but nothing gives it a first value"))
                .at(span, "");
        problem.help(match similar(name, &|_| true) {
            Some(similar) => format!("did you mean `{similar}`?"),
            None => format!("start it off, as in `initially: [set {name} = 0]`, or `= empty` for a list"),
        })
    });
    // A host may read any global, so one that is only set is suspect only if it looks like another.
    let never_read = in_order(&set, &|id| !read.contains(id)).filter_map(|(span, name)| {
        let similar =
            similar(name, &|id| read.contains(id)).filter(|similar| super::is_slip(name, similar))?;
        let problem = Problem::warning(format!("`{name}` is set here, but nothing reads it")).at(span, "");
        Some(problem.help(format!("did you mean `{similar}`?")))
    });
    never_set.chain(never_read).collect()
}

fn reads(pattern: &Pattern, global: GlobalId) -> bool {
    matches!(*pattern, Pattern::Global(id, _) if id == global)
        || pattern.parts().iter().any(|part| reads(part, global))
}
