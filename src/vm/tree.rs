//! The tree of exclusion logic. A node is known by the number of the edge that leads to it.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use crate::term::Word;

pub const ROOT: u64 = 0;

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub parent: u64,
    /// Later edges have higher numbers, which keeps children in the order stored.
    pub child: u64,
    pub key: Word,
    pub digest: Word,
    /// Whether it was stored with `!`.
    pub exclusive: bool,
}

#[derive(Clone, Default)]
pub struct Tree {
    edges: BTreeMap<(u64, u64), Edge>,
    by_key: HashMap<(u64, Word), u64>,
    newest: u64,
}

impl Tree {
    pub fn new_node(&mut self) -> u64 {
        self.newest += 1;
        self.newest
    }

    pub fn children(&self, parent: u64) -> impl DoubleEndedIterator<Item = Edge> {
        self.children_from(parent, 0)
    }

    pub fn children_from(&self, parent: u64, first: u64) -> impl DoubleEndedIterator<Item = Edge> {
        self.edges.range((parent, first)..(parent + 1, 0)).map(|(_, edge)| *edge)
    }

    pub fn child(&self, parent: u64, digest: Word) -> Option<Edge> {
        self.by_key.get(&(parent, digest)).map(|&child| self.edges[&(parent, child)])
    }

    pub(super) fn set(&mut self, edge: Edge, present: bool) {
        if present {
            self.edges.insert((edge.parent, edge.child), edge);
            self.by_key.insert((edge.parent, edge.digest), edge.child);
        } else {
            self.edges.remove(&(edge.parent, edge.child));
            self.by_key.remove(&(edge.parent, edge.digest));
        }
    }

    /// Visits the path to each leaf, depth first.
    pub fn each_path(&self, mut visit: impl FnMut(&[Edge])) {
        let mut waiting: Vec<_> = self.children(ROOT).rev().map(|edge| (0, edge)).collect();
        let mut path = Vec::new();
        while let Some((depth, edge)) = waiting.pop() {
            path.truncate(depth);
            path.push(edge);
            let before = waiting.len();
            waiting.extend(self.children(edge.child).rev().map(|edge| (depth + 1, edge)));
            if waiting.len() == before {
                visit(&path);
            }
        }
    }

    pub(super) fn bytes(&self) -> usize {
        3 * size_of::<Edge>() * self.edges.len()
    }

    pub(super) fn each_root(&mut self, visit: &mut impl FnMut(&mut Word)) {
        self.edges.values_mut().for_each(|edge| visit(&mut edge.key));
    }
}
