//! Exclusion logic: storing, deleting and finding paths in the state's tree.

use super::Run::{Answers, Effect};
use super::{Builtin, builtin};
use crate::compile::Effects;
use crate::fault::{Fault, Result};
use crate::term::Word;
use crate::text::Marker;
use crate::vm::{Change, Edge, Machine, ROOT};

pub const ALL: &[Builtin] = &[
    builtin("ElStore sentence", Effect(|m, args| m.store_sentence(args[0])))
        .doc("Adds a path such as `[/ann/at!inn]` to the tree. A key after `!` replaces the one that was there, and all below it.")
        .example("[ElStore [/ann/at!inn]] [ElStore [/ann/at!mill]] [/ann/at!?place] ?place", "Mill")
        .effects(Effects::STATE),
    builtin("ElDelete sentence", Effect(delete)).doc("Removes the last key of a path, and all below it.").effects(Effects::STATE),
    builtin("/ ?part…", Answers(lookup))
        .doc("Finds each path that matches, as in `[/?who/at/inn]`. Here `/` and `!` mean the same.")
        .effects(Effects::READS),
    builtin("ElDump", Effect(dump)).doc("Prints every path of the tree, one to a line.").effects(Effects::READS.and(Effects::PRINTS)),
];

/// Each key of a sentence, and whether `!` stands before it.
fn steps(m: &mut Machine, sentence: Word) -> Result<Vec<(bool, Word)>> {
    let parts = m.heap.elements(sentence).unwrap_or_default();
    let (steps, odd) = parts.as_chunks::<2>();
    let is_separator = |word| word == Word::SLASH || word == Word::BANG;
    if parts.first() != Some(&Word::SLASH)
        || !odd.is_empty()
        || !steps.iter().all(|&[separator, _]| is_separator(separator))
    {
        return Err(m.expected("a sentence such as `[/ann/at!inn]`", sentence));
    }
    if !m.heap.is_ground(sentence)? {
        return Err(m.expected("a sentence in which every variable has a value", sentence));
    }
    Ok(steps.iter().map(|&[separator, key]| (separator == Word::BANG, key)).collect())
}

impl Machine {
    /// Removes an edge and all below it.
    pub fn remove_edge(&mut self, edge: Edge) {
        let mut doomed = vec![edge];
        while let Some(edge) = doomed.pop() {
            doomed.extend(self.state.tree.children(edge.child));
            self.state.apply(&self.heap, Change::Edge(Box::new((edge, false))));
        }
    }

    pub fn store_sentence(&mut self, sentence: Word) -> Result<()> {
        let mut parent = ROOT;
        for (exclusive, key) in steps(self, sentence)? {
            let (sibling, digest) = (self.state.tree.children(parent).next(), self.heap.digest(key)?);
            if sibling.is_some_and(|sibling| sibling.exclusive != exclusive) {
                let (new, old) = if exclusive { ("!", "/") } else { ("/", "!") };
                let (key, sentence) = (self.describe(key), self.describe(sentence));
                return Err(Fault::new(format!(
                    "{sentence} has `{new}` before {key}, where the tree already has `{old}`"
                )));
            }
            parent = match self.state.tree.child(parent, digest) {
                Some(edge) => edge.child,
                None => {
                    sibling.into_iter().filter(|_| exclusive).for_each(|sibling| self.remove_edge(sibling));
                    let edge = Edge {
                        parent,
                        child: self.state.tree.new_node(),
                        key: self.heap.freeze(key)?,
                        digest,
                        exclusive,
                    };
                    self.state.apply(&self.heap, Change::Edge(Box::new((edge, true))));
                    edge.child
                }
            };
        }
        Ok(())
    }

    /// The path to each leaf, as one word.
    pub fn sentences(&self) -> Result<Vec<String>> {
        let mut lines = Vec::new();
        let step = |edge: &Edge| {
            self.printer()
                .output(edge.key)
                .map(|key| format!("{}{key}", if edge.exclusive { '!' } else { '/' }))
        };
        self.state.tree.each_path(|path| lines.push(path.iter().map(step).collect::<Result<String>>()));
        lines.into_iter().collect()
    }
}

fn delete(m: &mut Machine, args: &[Word]) -> Result<()> {
    let mut last: Option<Edge> = None;
    for (_, key) in steps(m, args[0])? {
        last = m.state.tree.child(last.map_or(ROOT, |edge| edge.child), m.heap.digest(key)?);
        if last.is_none() {
            break;
        }
    }
    last.into_iter().for_each(|edge| m.remove_edge(edge));
    Ok(())
}

/// The cursor is the edges of the last path found. The search takes them again, and then goes on.
fn lookup(m: &mut Machine, args: &[Word], cursor: Word) -> Result<bool> {
    if let Some(&odd) =
        args.iter().skip(1).step_by(2).find(|&&word| word != Word::SLASH && word != Word::BANG)
    {
        return Err(m.expected("`/` or `!` between the keys", odd));
    }
    let keys: Vec<_> = args.iter().copied().step_by(2).collect();
    let mut resumed: Vec<u64> = m.heap.view(cursor).map(|child| child.index() as u64).collect();
    resumed.last_mut().into_iter().for_each(|last| *last += 1);
    resumed.reverse();
    let (start, mut path, mut is_forced) =
        (m.heap.trail.len(), Vec::<(Edge, usize)>::new(), cursor == Word::START);
    let mut from = resumed.pop().unwrap_or(0);
    while path.len() < keys.len() {
        let (parent, key) =
            (path.last().map_or(ROOT, |(edge, _)| edge.child), m.heap.resolve(keys[path.len()]));
        let edge = if m.heap.is_rigid(key)? {
            m.state.tree.child(parent, m.heap.digest(key)?).filter(|edge| edge.child >= from)
        } else {
            is_forced = false;
            m.state.tree.children_from(parent, from).next()
        };
        let (edge, mark) = match edge {
            Some(edge) => (edge, m.heap.trail.len()),
            None => match path.pop() {
                Some((edge, mark)) => {
                    m.heap.undo_to(mark);
                    from = edge.child + 1;
                    continue;
                }
                None => return Ok(false),
            },
        };
        let stored = m.heap.thaw(edge.key);
        if m.heap.unify(key, stored)? {
            path.push((edge, mark));
            from = resumed.pop().unwrap_or(0);
        } else {
            m.heap.undo_to(mark);
            from = edge.child + 1;
        }
    }
    if is_forced {
        return Ok(true);
    }
    m.heap.undo_to(start);
    let cursor =
        m.heap.list(&path.iter().map(|(edge, _)| Word::count(edge.child as usize)).collect::<Vec<_>>());
    m.retry_with(cursor);
    keys.iter().zip(path).try_fold(true, |_, (&key, (edge, _))| {
        let stored = m.heap.thaw(edge.key);
        m.heap.unify(key, stored)
    })
}

fn dump(m: &mut Machine, _: &[Word]) -> Result<()> {
    let mut lines = m.sentences()?;
    lines.sort_unstable();
    lines
        .iter()
        .try_for_each(|line| m.new_word(line).and_then(|line| m.emit(&[line, Word::marker(Marker::NewLine)])))
}
