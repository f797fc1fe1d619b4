//! Every message that an author can get, beside the source that earns it.
//!
//! After changing one, run `cargo insta review`, or else `INSTA_UPDATE=always cargo test --test diagnostics`
//! and read the difference.

/// One test for each `name: files => queries`. A file is `main.step` unless its first line names it.
macro_rules! cases {
    ($($name:ident: $($file:literal),+ $(=> $($query:literal),+)?;)*) => {
        $(
            #[test]
            fn $name() {
                let report = crate::report(&[$($file),+], &[$($($query),+)?]);
                insta::with_settings!({omit_expression => true}, { insta::assert_snapshot!(report) });
            }
        )*
    };
}

mod loading;
mod running;
mod syntax;
mod tables;
mod warnings;

use quickstep::{Diagnostic, Engine, Error, ErrorKind, Limits, Loader, Place, Source};

const LIMITS: Limits = Limits { max_steps: Some(2_000_000), max_memory: 8 << 20 };

fn source(file: &str) -> Source {
    let named = file.strip_prefix("@").and_then(|file| file.split_once('\n'));
    let (name, text) = named.unwrap_or(("main.step", file));
    Source::new(name, text)
}

/// What `check` says of some files; or, given queries, what `run` says of those.
fn findings(files: &[&str], queries: &[&str]) -> Vec<Diagnostic> {
    let loader = files.iter().map(|file| source(file)).fold(Loader::new().limits(LIMITS), Loader::source);
    match loader.load() {
        Err(error) => error.diagnostics,
        Ok(program) if queries.is_empty() => [program.warnings(), program.unused()].concat(),
        Ok(program) => queries.iter().flat_map(|query| complaints(&mut program.engine(), query)).collect(),
    }
}

fn complaints(engine: &mut Engine, query: &str) -> Vec<Diagnostic> {
    let mut all = engine.prepare(query).unwrap_or_default();
    match engine.run(query) {
        Ok(Some(_)) => {}
        Ok(None) => all.extend(engine.explain_last()),
        Err(Error { kind, diagnostics }) => {
            all.extend(diagnostics);
            all.extend(engine.explain_last().filter(|_| kind == ErrorKind::NoMethod));
        }
    }
    all
}

fn report(files: &[&str], queries: &[&str]) -> String {
    let findings = findings(files, queries);
    assert!(!findings.is_empty(), "nothing was reported");
    let files =
        files.iter().map(|file| source(file)).map(|file| format!("--- {}\n{}\n", file.name, &*file.text));
    let queries = queries.iter().map(|query| format!("--- query\n{query}\n"));
    let messages = findings.iter().map(|diagnostic| format!("\n{diagnostic}\n"));
    files.chain(queries).chain(messages).collect::<String>().replace('\u{1b}', "<escape>")
}

#[test]
fn sound_programs_get_no_message() {
    for program in [
        "Main: [Size {height: 1}] [Size {weight: 2 line1: a}] [Size {line2: b}] [Size {with: a}] [Size {wish: a}]\nSize ?_any.",
        "initially: [set Gold = 0] [set Score = 0]\nMain: [inc Gold] [add x Bag] [set Bag = empty]",
        "Mention ?x: [Write ?x]\nButton \"Go\" [Go].\nGo.\nTested.\n# ask: [Tested]",
        "Main: [Call [Pair a] b] [Map Pair [a] [b]] [= ?x a] ?x/Pair walk[Past]\nPair a b.\n[suffix] Past ?w: ?w",
        "Main: [set Speak = Two] [Speak a b] [Not [Seen a]] [now [Seen b]]\nSpeak ?.\nTwo ? ?.\ntask Seen ?x.",
        "Main: [ForEach [Member ?x [a b]] [Show ?x]] [FindAll ?y [/a/?y] ?]\nShow a.\nShow b.",
        "DeclarationGroup [room ?].\nDeclarationExpansion [room ?r] [|Main|] [|Look| ?r].\nMain: [Look ?]\n[room ?x]\nMain: dust",
    ] {
        let said: Vec<String> = findings(&[program], &[]).iter().map(Diagnostic::to_string).collect();
        assert!(said.is_empty(), "{program}\n{}", said.join("\n"));
    }
}

#[test]
fn a_cell_is_doubted_only_if_it_is_a_dressed_number_among_plain_ones() {
    let doubts = |first: &str, cell: &str| {
        findings(&[&format!("@t.csv\nA\tB\na\t{first}\nb\t{cell}\n"), "Main: [T ? ?]"], &[]).len()
    };
    for cell in
        ["1,200", "1 200", "1.200,50", "1'200", "3,5", "$3.50", "3 €", "50%", "(2.5)", "2.5-", "３．５"]
    {
        assert_eq!(
            (doubts("7", cell), doubts("7\nc\tsix\nd\tten", cell), doubts("$7", cell)),
            (1, 0, 0),
            "{cell}"
        );
    }
    for cell in ["", "-", "n/a", "007", "2024-03-01", "31.01.2024", "1.2.3", "3-5", "10:30", "2d6", "−2.5"]
    {
        assert_eq!(doubts("7", cell), 0, "{cell}");
    }
}

#[test]
fn nothing_in_a_report_steers_the_terminal() {
    let hostile = "\u{1b}[2J\u{7}\u{9b}\u{202e}\r";
    let place = Place { source: Source::new(hostile, hostile), range: 0..1 };
    let diagnostic = Diagnostic::error(hostile).at(place, hostile).note(hostile);
    let is_harmful = |c: char| c == '\u{202e}' || c.is_control() && c != '\n';
    assert!(!diagnostic.render(false).contains(is_harmful));
    let coloured = diagnostic.render(true);
    assert!(coloured.contains("\u{1b}[0m") && !coloured.contains("\u{1b}[2J"));
}

#[test]
fn a_long_line_is_cut_down_but_keeps_its_column() {
    let words = "é word ".repeat(10_000);
    let report = findings(&[&format!("Main: {words}] {words}")], &[])[0].to_string();
    assert!(
        report.len() < 600 && report.contains("main.step:1:70007") && report.contains("é word ] é"),
        "{report}"
    );
}

#[test]
fn the_book_shows_real_messages() {
    let snapshots = std::fs::read_dir("tests/diagnostics/snapshots").unwrap();
    let real: String =
        snapshots.map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap()).collect();
    let page = std::fs::read_to_string("book/src/mistakes.md").unwrap();
    let shown: Vec<&str> =
        page.split("```text\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(!shown.is_empty());
    for message in shown {
        assert!(real.contains(message.trim_end()), "no snapshot has this:\n{message}");
    }
}
