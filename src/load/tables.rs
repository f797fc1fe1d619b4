//! Methods that come from tables and from folders.

use std::sync::Arc;

use super::Loading;
use crate::diagnostic::{Problem, Source, Span, composed};
use crate::program::{TaskId, Traits};
use crate::syntax::ast::{Decl, DeclKind, Name};
use crate::syntax::{Parser, Plain, PlainRows, TableEvent, parse_table};
use crate::term::{Lifetime, Word};

impl Loading<'_> {
    pub(super) fn table(&mut self, stem: &str, text: &str, file: u32) {
        let mut tasks: Vec<(Option<TaskId>, Name)> = Vec::new();
        let interrupt = self.machine.meter.interrupt.clone();
        parse_table(stem, text, file, &|| !interrupt.is_raised(), &mut |event| match event {
            Err(problem) => self.report(problem),
            Ok(TableEvent::Task { name, arity, has_text }) => {
                let id = self.find_task(&name, arity, name.span, || vec!["?".to_owned(); arity]);
                id.filter(|_| !has_text)
                    .into_iter()
                    .for_each(|id| _ = self.defs().task_mut(id).annotated.add(Traits::TABULAR));
                tasks.push((id, name));
            }
            Ok(TableEvent::Rows(rows)) => tasks[0].0.into_iter().for_each(|id| self.plain_rows(id, rows)),
            Ok(TableEvent::Row { task, weight, args, body, span }) => {
                if let (Some(id), name) = &tasks[task]
                    && !(body.is_empty() && self.add_row(*id, args, weight, span))
                {
                    let (name, args, body) = (name.clone(), args.to_vec(), body.to_vec());
                    self.method(
                        *id,
                        &Decl { annotations: Vec::new(), kind: DeclKind::Method, name, args, body, span },
                        weight,
                        text,
                        &[],
                    );
                }
            }
        });
    }

    /// Takes in bulk any plain facts that go on with the task just added to.
    pub(super) fn further_facts(&mut self, parser: &mut Parser) {
        let Some(id) = self.recent.filter(|_| self.group.is_none()) else { return };
        while !self.machine.meter.interrupt.is_raised()
            && let Some(rows) =
                parser.plain_facts(&self.machine.defs.tasks[id].name, self.machine.defs.tasks[id].arity)
        {
            self.plain_rows(id, rows);
        }
    }

    fn plain_rows(&mut self, id: TaskId, rows: &PlainRows) {
        if self.machine.defs.tasks[id].method_count() + rows.spans.len() > Word::MAX_LEN {
            return self.report(super::too_many_methods(rows.spans[0]));
        }
        let symbols = &mut self.machine.symbols;
        self.row.clear();
        self.row.extend(rows.cells.iter().map(|&cell| match cell {
            Plain::Int(value) => Word::int(value),
            Plain::Word(word) => symbols.intern(word, Lifetime::Program),
        }));
        let task = Arc::make_mut(&mut self.machine.defs).task_mut(id);
        for ((cells, &weight), &span) in self.row.chunks_exact(task.arity).zip(&rows.weights).zip(&rows.spans)
        {
            task.push_row(cells, weight, span);
        }
    }

    pub(super) fn folder_structure(&mut self, id: TaskId, decl: &Decl) {
        if decl.args.len() != 2 {
            let problem =
                Problem::error("`folder_structure` needs a task of two arguments").at(decl.name.span, "");
            return self.report(
                problem.help(format!("write `folder_structure {} ?parent ?child.`", decl.name.text)),
            );
        }
        let file = self.machine.defs.sources[decl.span.file as usize].name.clone();
        let own_folder = &file[..file.rfind('/').map_or(0, |slash| slash + 1)];
        for (path, weight_file) in &self.surroundings.folders {
            let Some(path) = path.strip_prefix(own_folder).filter(|path| !path.is_empty()) else { continue };
            let weight = weight_file.as_ref().map_or(1.0, |source| self.folder_weight(source));
            let path = composed(path.into());
            let mut names = path.rsplit('/').map(|name| self.machine.symbols.intern(name, Lifetime::Program));
            let (child, parent) = (names.next().unwrap_or(Word::NULL), names.next().unwrap_or(Word::NULL));
            self.defs().task_mut(id).push_row(&[parent, child], weight, decl.span);
        }
    }

    fn folder_weight(&mut self, source: &Source) -> f64 {
        let line = source.text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
        line.map_or(Some(1.0), |line| line.parse().ok().filter(|weight| (0.0..1e300).contains(weight)))
            .unwrap_or_else(|| {
                let line = line.unwrap_or_default();
                let (file, start) =
                    (self.add_source(source), (line.as_ptr().addr() - source.text.as_ptr().addr()) as u32);
                self.report(
                    Problem::error("a folder's weight must be a number from 0 up")
                        .at(Span { file, start, end: start + line.len() as u32 }, ""),
                );
                1.0
            })
    }
}
