//! Which methods never succeed.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};

use hashbrown::HashSet;
use serde::Serialize;

use crate::{Engine, Event, MethodId, MethodInfo, Observer, Place, Port};

/// Watches engines that run the same program, and notes each method that succeeds.
pub struct MethodUse {
    methods: Vec<MethodInfo>,
    /// One for each engine, so that threads do not wait for each other.
    records: Vec<Arc<Mutex<Successes>>>,
}

/// One of the program's own methods that never succeeded.
#[derive(Clone, Debug, Serialize)]
pub struct UnusedMethod {
    /// The task that it belongs to.
    pub task: String,
    /// Its source's name.
    pub file: String,
    /// Counted from 1.
    pub line: usize,
    /// The text of that line.
    pub excerpt: String,
}

#[derive(Default)]
struct Successes(HashSet<MethodId>);

impl Observer for Successes {
    fn event(&mut self, event: &Event) -> ControlFlow<()> {
        if matches!(event.port(), Port::Exit) {
            self.0.extend(event.method());
        }
        ControlFlow::Continue(())
    }
}

impl MethodUse {
    /// Becomes the observer of each engine.
    pub fn watch(engines: &mut [Engine]) -> MethodUse {
        let methods = engines.first().map(Engine::methods).unwrap_or_default();
        let attach = |engine: &mut Engine| {
            let record = Arc::new(Mutex::new(Successes::default()));
            engine.observe(Some(record.clone()));
            record
        };
        MethodUse { methods, records: engines.iter_mut().map(attach).collect() }
    }

    /// How many methods the program has, apart from its libraries'.
    pub fn methods(&self) -> usize {
        self.methods.len()
    }

    /// Those that have not succeeded so far, by file and line.
    pub fn unused(&self) -> Vec<UnusedMethod> {
        let records: Vec<_> =
            self.records.iter().map(|record| record.lock().unwrap_or_else(PoisonError::into_inner)).collect();
        let is_unused = |method: &&MethodInfo| records.iter().all(|record| !record.0.contains(&method.id));
        let mut unused = Vec::new();
        for MethodInfo { task, place, .. } in self.methods.iter().filter(is_unused) {
            let (file, text) = (&*place.source.name, &*place.source.text);
            let start = head_line(task, place);
            let (line, _) = place.source.position(start);
            let excerpt = text[start..].lines().next().unwrap_or_default().into();
            unused.push(UnusedMethod { task: task.clone(), file: file.into(), line, excerpt });
        }
        unused.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        unused
    }
}

/// Where the line with a method's head starts, past any lines of annotations.
fn head_line(task: &str, Place { source, range }: &Place) -> usize {
    let method = &source.text[range.clone()];
    let before_name = method.split_once(task).filter(|_| method.starts_with('[')).map(|(before, _)| before);
    range.start + before_name.and_then(|before| before.rfind('\n')).map_or(0, |end| end + 1)
}
