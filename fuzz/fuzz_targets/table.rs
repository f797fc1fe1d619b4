//! Any text, as a table, is read or refused; and every row that is read can be called.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some(mut engine) = quickstep_fuzz::load(&[("row.csv", text)]) else { return };
    for arity in 0..4 {
        quickstep_fuzz::run(&mut engine, &format!("[DoAll [Row{}]]", " ?".repeat(arity)));
    }
});
