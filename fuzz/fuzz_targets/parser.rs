//! Any text, as a file and as a query, is read or refused.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Some(mut engine) = quickstep_fuzz::load(&[("main.step", text)]) {
        quickstep_fuzz::run(&mut engine, "[Main]");
    }
    let mut engine = quickstep_fuzz::load(&[]).expect("an empty program is sound");
    quickstep_fuzz::run(&mut engine, text);
});
