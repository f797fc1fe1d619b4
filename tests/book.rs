//! Every example in the README and the book does what it says, and the generated pages are current.
//!
//! A `step` or `csv` block is a program, whose `# ask:` tests are run; one marked `continued` adds to the one before.
//! A `console` block holds `$ quickstep …` lines, each followed by all that it prints, where a line
//! holding only `…` stands for any lines, and one that begins with a prompt is typed. A command can name a block
//! above it that is marked `file=NAME`. With `QUICKSTEP_BLESS=1`, stale output is rewritten.
#![cfg(feature = "cli")]

mod user;

use std::collections::BTreeMap;
use std::fs;
use std::io::{Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use quickstep::analysis::Script;
use quickstep::{Limits, Loader, Source};
use user::{Folder, assert_none, entries, finish, quickstep, repository};

const ANY_LINES: &str = "…";
const PROMPTS: [&str; 3] = ["step> ", "debug> ", "> "];
const HOW_TO_BLESS: &str = "if this is right, run `QUICKSTEP_BLESS=1 cargo test --test book`";

struct Page {
    path: PathBuf,
    lines: Vec<String>,
}

struct Block {
    language: String,
    is_continued: bool,
    /// What the reader would save it as.
    file: Option<String>,
    indent: usize,
    /// The lines between the fences.
    lines: Range<usize>,
}

#[test]
fn step_examples_pass_their_tests() {
    let mut problems = Vec::new();
    for page in written_pages() {
        let mut sources = Vec::new();
        for block in page.blocks().iter().filter(|block| ["step", "csv"].contains(&&block.language[..])) {
            if !block.is_continued {
                sources.clear();
            }
            // The padding gives messages the page's line numbers.
            let text = "\n".repeat(block.lines.start) + &page.text_of(block).join("\n") + "\n";
            let table = block.file.as_deref().filter(|_| block.language == "csv");
            sources.push(Source::new(table.unwrap_or(&page.path.to_string_lossy()), text));
            problems.extend(test_last_of(&sources));
        }
    }
    assert_none(problems);
}

fn test_last_of(sources: &[Source]) -> Vec<String> {
    let loader = Loader::new().seed(1).limits(Limits { max_steps: None, ..Limits::default() });
    let mut engine = match sources.iter().cloned().fold(loader, Loader::source).load() {
        Ok(program) => program.engine(),
        Err(error) => return vec![error.to_string()],
    };
    let Script { tests, mistakes, .. } = Script::read(sources.last().unwrap());
    let failures = tests.iter().filter_map(|test| {
        let mismatch = test.judge(&mut engine, 1).err()?;
        Some(format!(
            "{}: {}\nexpected\n{}but got\n{}",
            test.place, test.query, mismatch.expected, mismatch.actual
        ))
    });
    failures.chain(mistakes.iter().map(ToString::to_string)).collect()
}

#[test]
fn commands_print_what_is_shown() {
    let mut problems = Vec::new();
    for mut page in written_pages() {
        let original = page.lines.clone();
        // From the end, so that rewriting an output moves nothing that is still to come.
        for block in page.blocks().iter().rev().filter(|block| block.language == "console") {
            let (lines, mut end) = (page.text_of(block), block.lines.end);
            for session in lines.chunk_by(|_, next| !next.starts_with("$ ")).rev() {
                let start = end - session.len();
                let saved = page.files_named_in(&session[0], start);
                let folder = saved.as_ref().map_or(repository().into(), |saved| saved.path(""));
                match (check_command(&folder, &session[0], &session[1..]), is_blessing()) {
                    (Ok(()), _) => {}
                    (Err((_, Some(fresh))), true) => {
                        let indented = fresh.iter().map(|line| format!("{:1$}{line}", "", block.indent));
                        page.lines.splice(start + 1..end, indented);
                    }
                    (Err((problem, _)), _) => problems.push(format!("{}: {problem}", page.place(start))),
                }
                end = start;
            }
        }
        if page.lines != original {
            fs::write(repository().join(&page.path), page.lines.join("\n") + "\n").unwrap();
        }
    }
    assert_none(problems);
}

/// The error is the problem, and the lines to show instead if they can be worked out.
fn check_command(
    folder: &Path,
    command: &str,
    shown: &[String],
) -> Result<(), (String, Option<Vec<String>>)> {
    let Some(arguments) = command.strip_prefix("$ quickstep") else {
        return Err((format!("expected `$ quickstep …`, found: {command}"), None));
    };
    let typed: Vec<_> = shown.iter().filter_map(|line| typed_part(line)).collect();
    let printed = both_streams(folder, arguments, &typed);
    let shown = tidy(shown.iter().map(String::as_str).filter(|line| typed_part(line).is_none()));
    let printed =
        tidy(printed.lines().filter(|line| typed_part(line).is_none_or(|echo| !typed.contains(&echo))));
    if fits(&shown, &printed) {
        return Ok(());
    }
    let has_error = |lines: &[&str]| lines.iter().any(|line| line.starts_with("error"));
    let fresh = refreshed(&shown, &printed)
        .filter(|_| typed.is_empty() && (has_error(&shown) || !has_error(&printed)));
    let advice = if fresh.is_some() { HOW_TO_BLESS } else { "mend the example" };
    Err((format!("{command}\n{}\n({advice})", printed.join("\n")), fresh))
}

fn typed_part(line: &str) -> Option<&str> {
    PROMPTS.iter().find_map(|prompt| line.strip_prefix(prompt))
}

/// Standard output and standard error together, as a terminal shows them.
fn both_streams(folder: &Path, arguments: &str, typed: &[&str]) -> String {
    let (input, mut keyboard) = std::io::pipe().unwrap();
    typed.iter().for_each(|line| writeln!(keyboard, "{line}").unwrap());
    drop(keyboard);
    let (mut reader, writer) = std::io::pipe().unwrap();
    let mut child = quickstep(folder, arguments)
        .stdin(input)
        .stdout(writer.try_clone().unwrap())
        .stderr(writer)
        .spawn()
        .unwrap();
    let mut printed = String::new();
    reader.read_to_string(&mut printed).unwrap();
    child.wait().unwrap();
    printed
}

/// Without the blanks that cannot be seen on a page.
fn tidy<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut lines: Vec<_> = lines.map(str::trim_end).collect();
    while lines.pop_if(|line| line.is_empty()).is_some() {}
    lines
}

fn fits(shown: &[&str], printed: &[&str]) -> bool {
    match shown {
        [] => printed.is_empty(),
        [ANY_LINES, rest @ ..] => (0..=printed.len()).any(|skipped| fits(rest, &printed[skipped..])),
        [line, rest @ ..] => printed.first() == Some(line) && fits(rest, &printed[1..]),
    }
}

/// What was printed, cut down as the page had it, unless the page left out more than one part.
fn refreshed(shown: &[&str], printed: &[&str]) -> Option<Vec<String>> {
    let lines = match shown.split(|line| *line == ANY_LINES).collect::<Vec<_>>()[..] {
        [head, tail] if head.len() + tail.len() < printed.len() => {
            [&printed[..head.len()], &[ANY_LINES], &printed[printed.len() - tail.len()..]].concat()
        }
        [_] | [_, _] => printed.to_vec(),
        _ => return None,
    };
    Some(lines.into_iter().map(String::from).collect())
}

#[test]
fn generated_pages_are_current() {
    assert_none(generated_pages().into_iter().filter_map(|(path, command)| {
        let (file, fresh) =
            (repository().join(&path), finish(&mut quickstep(repository(), &command)).quiet());
        if is_blessing() {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(&file, &fresh).unwrap();
        }
        (fs::read_to_string(file).ok() != Some(fresh))
            .then(|| format!("{} is stale: {HOW_TO_BLESS}", path.display()))
    }));
}

/// Each with the command that writes it. Their examples are tested where they are written.
fn generated_pages() -> Vec<(PathBuf, String)> {
    let folder = Path::new("book/src/reference");
    let library = |name: &str| {
        (folder.join(format!("libraries/{}.md", name.to_lowercase())), format!("reference {name}"))
    };
    let libraries = quickstep::standard_libraries().into_iter().map(library);
    libraries.chain([(folder.join("builtins.md"), "reference".into())]).collect()
}

fn written_pages() -> Vec<Page> {
    let generated = generated_pages();
    let (mut pages, mut waiting) = (Vec::new(), entries(""));
    waiting.retain(|path| repository().join(path).is_file());
    waiting.push("book/src".into());
    while let Some(path) = waiting.pop() {
        let file = repository().join(&path);
        if file.is_dir() {
            waiting.extend(entries(path));
        } else if path.extension().is_some_and(|it| it == "md")
            && generated.iter().all(|(page, _)| *page != path)
        {
            let text = fs::read_to_string(file).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
            pages.push(Page { lines: text.lines().map(String::from).collect(), path });
        }
    }
    pages
}

fn is_blessing() -> bool {
    std::env::var_os("QUICKSTEP_BLESS").is_some_and(|value| value == "1")
}

impl Page {
    fn blocks(&self) -> Vec<Block> {
        let (mut blocks, mut lines) = (Vec::new(), self.lines.iter().enumerate());
        while let Some((open, line)) = lines.find(|(_, line)| line.trim_start().starts_with("```")) {
            let marks = line.trim().trim_start_matches('`');
            let fence = line.trim().strip_suffix(marks).unwrap();
            let close = lines.find(|(_, line)| line.trim() == fence);
            let (close, _) = close.unwrap_or_else(|| panic!("{}: this block never ends", self.place(open)));
            let indent = line.len() - line.trim_start().len();
            let mut marks = marks.split(',');
            let language = marks.next().unwrap().to_owned();
            let is_misspelt = language.starts_with("step") && language != "step";
            assert!(!is_misspelt, "{}: no block is called `{language}`", self.place(open));
            let mut block =
                Block { language, is_continued: false, file: None, indent, lines: open + 1..close };
            for mark in marks {
                match mark.strip_prefix("file=") {
                    Some(name) => block.file = Some(name.into()),
                    None if mark == "continued" => block.is_continued = true,
                    None => panic!("{}: no block is marked `{mark}`", self.place(open)),
                }
            }
            blocks.push(block);
        }
        blocks
    }

    /// A folder with the blocks above a line that a command names as files, if it names any.
    fn files_named_in(&self, command: &str, line: usize) -> Option<Folder> {
        let mut files = BTreeMap::<_, String>::new();
        for block in self.blocks().iter().filter(|block| block.lines.start < line) {
            if let Some(name) = block.file.clone().filter(|name| command.split(' ').any(|word| word == name))
            {
                *files.entry(name).or_default() += &(self.text_of(block).join("\n") + "\n");
            }
        }
        (!files.is_empty())
            .then(|| files.iter().fold(Folder::empty(), |folder, (name, text)| folder.with(name, text)))
    }

    fn text_of(&self, block: &Block) -> Vec<String> {
        self.lines[block.lines.clone()].iter().map(|line| line.chars().skip(block.indent).collect()).collect()
    }

    fn place(&self, line: usize) -> String {
        format!("{}:{}", self.path.display(), line + 1)
    }
}
