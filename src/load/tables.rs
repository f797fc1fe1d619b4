//! Methods that come from tables and from folders.

use super::Loading;
use crate::diagnostic::{Problem, Source, Span};
use crate::program::{TaskId, Traits};
use crate::syntax::ast::{Decl, DeclKind, Name};
use crate::syntax::{TableEvent, parse_table};
use crate::term::{Lifetime, Word};

impl Loading<'_> {
    pub(super) fn table(&mut self, stem: &str, text: &str, file: u32) {
        let mut tasks: Vec<(Option<TaskId>, Name)> = Vec::new();
        parse_table(stem, text, file, &mut |event| match event {
            Err(problem) => self.report(problem),
            Ok(TableEvent::Task { name, arity, has_text }) => {
                let id = self.find_task(&name, arity, name.span, || vec!["?".to_owned(); arity]);
                id.filter(|_| !has_text)
                    .into_iter()
                    .for_each(|id| _ = self.defs().task_mut(id).annotated.add(Traits::TABULAR));
                tasks.push((id, name));
            }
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
