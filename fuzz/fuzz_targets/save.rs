//! A real saved state with any edits in it is restored or refused, and the story can go on either way.

#![no_main]

const STORY: &str = "
fluent At ?who ?where.
[function] fluent Mood ?who ?mood.
[remembered] Name ?n: [= ?n ann] she is ?n
initially: [set Bag = empty] [set Jobs = EmptyMaxQueue] [set Hero = {name: ann age: ?}]
Turn:
  [now [At ann inn] [Not [At bo inn]] [Mood ann 0.5]] [add \"a key\" Bag] [add [dig 3] Jobs]
  [Hashtable a 1 ?table] [set Prices = ?table] [set Next = Turn] [set Say = !(lambda ?x: [Write ?x])]
  [ElStore [/ann!inn]] [Name ?] [Greet] [AddButton \"Again\" [Turn]]
[end]
Greet: [once] [sequence] hello [or] hi [end]
Greet: [cool 2] again
Greet.
Show: ^Bag ^Hero [ElDump] [DoAll [At ? ?]] [DoAll [Mood ? ?]] [DoAll [Prices ? ?]] [Say a] [removeNext ? Jobs] [Next]
";

// Each edit is a position, a number of bytes to remove, and what to put there.
libfuzzer_sys::fuzz_target!(|edits: Vec<(u16, u8, &str)>| {
    let mut engine = quickstep_fuzz::load(&[("story.step", STORY)]).expect("the story is sound");
    engine.run("[Turn]").expect("the story runs");
    let mut json = engine.save().expect("its state can be saved");
    for (position, length, replacement) in edits {
        let start = json.floor_char_boundary(usize::from(position) % (json.len() + 1));
        json.replace_range(start..json.floor_char_boundary(start + usize::from(length)), replacement);
    }
    match engine.load_save(&json) {
        Ok(warnings) => quickstep_fuzz::render(&warnings),
        Err(error) => quickstep_fuzz::render(&error.diagnostics),
    }
    let _ = (engine.describe_state(), engine.choices(), engine.save(), engine.choose(0));
    quickstep_fuzz::run(&mut engine, "[Show]");
});
