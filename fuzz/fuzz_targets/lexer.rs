//! Any characters survive being escaped, or put between bars; and a player may type any line.

#![no_main]

use quickstep::{Source, Value};

const ECHO: &str = "Setup: [EnvironmentOption commandProcessor Echo]\nEcho ?line: ?line";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut engine = quickstep_fuzz::load(&[("echo.step", ECHO)]).expect("the program is sound");
    // A source's line ends and accents are made uniform before it is read.
    let uniform = |c: char| Source::new("", c).text.to_string();
    let word: String = text.chars().map(uniform).collect();
    let escaped: String = word.chars().flat_map(|c| ['\\', c]).collect();
    let bare = if word.is_empty() { "||" } else { &escaped };
    if let Ok(solution) = engine.run(&format!("[= ?word {bare}] [= ?word |{escaped}|]")) {
        assert_eq!(solution.expect("both spellings are one word").bindings[0].1, Value::Word(word));
    } else {
        panic!("{escaped:?} was refused");
    }
    quickstep_fuzz::run(&mut engine, "[Setup]");
    engine.command(&format!("say {text}")).expect("any line is a text");
});
