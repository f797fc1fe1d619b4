//! Saved state: what it holds, what edits it outlasts, and what it refuses.

use quickstep::{Engine, ErrorKind, Loader, Source, Value};
use serde_json::{Value as Json, json};

const STORY: &str = include_str!("saves/story.step");
const VERSION_1: &str = include_str!("saves/version-1.json");

fn engine(source: &str) -> Engine {
    Loader::new().source(Source::new("story.step", source)).load().unwrap().engine()
}

fn text(engine: &mut Engine, query: &str) -> String {
    engine.run(query).unwrap().unwrap().text
}

fn after(source: &str, query: &str) -> Engine {
    let mut engine = engine(source);
    text(&mut engine, query);
    engine.choices().unwrap();
    engine
}

/// Loads the state that a query leaves into an edited program, and gives that with its warnings.
fn carried(source: &str, query: &str, edited: &str) -> (Engine, String) {
    let mut engine = engine(edited);
    let warnings = engine.load_save(&after(source, query).save().unwrap()).unwrap();
    (engine, warnings.iter().map(ToString::to_string).collect())
}

/// What each choice, and then a typed line, would print.
fn futures(engine: &mut Engine) -> Vec<String> {
    let labels = engine.choices().unwrap();
    let chosen = (0..labels.len()).map(|index| engine.clone().choose(index));
    let outcomes = chosen.chain([engine.clone().command("look")]);
    outcomes.map(|outcome| outcome.unwrap().unwrap().text).chain(labels).collect()
}

#[test]
fn every_kind_of_value_and_choice_comes_back() {
    let mut original = after(STORY, "Setup");
    let (mut loaded, warnings) = carried(STORY, "Setup", STORY);
    assert_eq!(warnings, "");
    assert_eq!(futures(&mut loaded), futures(&mut original));
    assert_eq!(loaded.save().unwrap(), original.save().unwrap());
}

#[test]
fn a_version_1_file_still_loads() {
    let mut engine = engine(STORY);
    assert!(engine.load_save(VERSION_1).unwrap().is_empty());
    assert_eq!(engine.choices().unwrap(), ["Left", "Right", "Up", "Down"]);
    insta::assert_snapshot!(engine.choose(1).unwrap().unwrap().text, @r"
    [[|Old Tom| 7 7 2 -0.1 1152921504606846975 True null Empty [] [a | b] Bark Member] Infinity 1e-55 (lamp rope) <method 1 of Bark> right] it's 10:30, Dr. Who { name:ann pet:cat toy:cat age:3 new:1 } cook wash 1 [x x] [bob inn] [ann mill] [dog right] 4 { x:[1] } zoe amy door /amy/likes/[tea 2]
    /door!right
    /zoe/at!inn
    The well-read
    An owl Two. Grr. Three. 826824586
    ");
}

#[test]
fn loading_forgets_what_happened_since() {
    let source = "fluent Has ?x.\ninitially: [now [Has map]] [ElStore [/a]]\nBark: [once] Woof\nBark: Zzz";
    let mut engine = after(source, "[ResetFluent Has] [ElDelete [/a]]");
    let save = engine.save().unwrap();
    text(&mut engine, "[Bark] [now [Has key]] [set Late = 1] [ElStore [/b]] [AddButton x [Bark]]");
    engine.load_save(&save).unwrap();
    assert_eq!((engine.describe_state(), engine.choices().unwrap()), (vec![], vec![]));
    assert_eq!(text(&mut engine, "Bark"), "Woof");
}

#[test]
fn counts_stay_with_their_methods_when_others_are_added_or_moved() {
    let (first, second) = ("Say: [once] First.\n", "Say: [once] Second.\n");
    let clock = "Clock: [sequence] one [or] two [or] three [end]\n";
    let edited = format!(
        "Other: [sequence] x [or] y [end]\n{}Say: [once] New.\n{second}[2] {first}",
        clock.replace(' ', "  ")
    );
    let (mut engine, warnings) = carried(&[first, second, clock].concat(), "[Say] [Clock]", &edited);
    assert_eq!(text(&mut engine, "[Say] [Say] [Clock] [Other]"), "New. Second. Two x");
    assert_eq!(warnings, "");
}

#[test]
fn a_deck_keeps_its_place_when_a_card_is_put_on_top() {
    let deck = |top| format!("require Prose.\n[meta Deck]\n{top}Say: One.\nSay: Two.\n");
    let (mut engine, warnings) = carried(&deck(""), "[Say] [Say]", &deck("Say: Zero.\n"));
    assert_eq!((text(&mut engine, "Say"), warnings), ("Zero.".into(), String::new()));
}

#[test]
fn what_no_longer_fits_its_task_is_reported() {
    let query = "[now [At ann inn] [At ann mill]] [AddButton go [Leave]]";
    let (mut engine, warnings) =
        carried("fluent At ?x ?y.\nLeave: Bye.", query, "[function] fluent At ?x ?y.\nLeave ?: Bye.");
    assert!(warnings.contains("some entries of `At`") && warnings.contains("choice `Go`"), "{warnings}");
    assert!(engine.choices().unwrap().is_empty());
}

#[test]
fn what_is_gone_is_reported_and_what_is_new_starts_fresh() {
    let source = "fluent Has ?x.\nfluent Owes ?x.\nLeave: Bye.\nStay: Hi.\n\
                  Start: [once] [set Gold = 1] [set Mood = sad] [set Next = [[Leave]]] [now [Has key] [Owes ann]]";
    let edited = "fluent Has ?x.\nfluent Owes ?x ?sum.\nStay: Hi.\nStart: [once] [set Next = 1]\n\
                  initially: [set Gold = 50] [set Luck = 7]";
    let (mut engine, warnings) =
        carried(source, "[Start] [AddButton go [Leave]] [AddButton stay [Stay]]", edited);
    for gone in [
        "value of `Mood`",
        "value of `Next`",
        "entries of `Owes`",
        "task `Leave`",
        "choice `Go`",
        "once 1 in Start",
    ] {
        assert!(warnings.contains(gone), "{gone} is not in {warnings}");
    }
    assert_eq!(engine.describe_state(), ["[Has key]", "Gold = 1", "Luck = 7"]);
    assert_eq!(engine.choices().unwrap(), ["Stay"]);
}

#[test]
fn edited_buttons_are_asked_again() {
    let (mut engine, _) = carried("Button old [And].", "And", "Button new [And].");
    assert_eq!(engine.choices().unwrap(), ["New"]);
}

#[test]
fn what_only_a_query_did_comes_back_too() {
    let source = "Speak: Hello.\nWhisper: Psst.\nLikes ann.\nScene: [Speak] [Likes bob]";
    let (mut engine, warnings) =
        carried(source, "[set Speak = Whisper] [set Mine = 3] [now [Likes bob]]", source);
    assert_eq!((text(&mut engine, "[Scene] ^Mine").as_str(), warnings.as_str()), ("Psst. 3", ""));
}

#[test]
fn a_library_keeps_its_own_names_and_is_loaded_again() {
    let start = || {
        let library =
            Source::new("tally.step", "initially: [set Count = 0]\n[export] Tally: [inc Count] ^Count");
        let loader = Loader::new().libraries(move |_| Ok(Some(vec![library.clone()])));
        loader.source(Source::new("story.step", "initially: [set Count = 10]")).load().unwrap().engine()
    };
    let (mut original, mut loaded) = (start(), start());
    original.require("Tally").unwrap();
    text(&mut original, "[Tally] [dec Count]");
    assert!(loaded.load_save(&original.save().unwrap()).unwrap().is_empty());
    loaded.require("Tally").unwrap();
    assert_eq!(text(&mut loaded, "[Tally] ^Count"), "2 9");
}

#[test]
fn the_hosts_data_is_not_saved_over_newer_data() {
    let start = |map: &str| Loader::new().data("Map", map.into()).load().unwrap().engine();
    let mut engine = start("new");
    engine.load_save(&start("old").save().unwrap()).unwrap();
    assert_eq!(engine.global("Map"), Some(Value::from("new")));
}

#[test]
fn deep_and_much_shared_values_stay_small() {
    let source = "Nest 0.\nNest ?n: [set Deep = [Deep]] [set Wide = [Wide Wide]] [Nest @(- ?n 1)]\n\
                  Depth [] 0.\nDepth [?inner | ?] ?n: [Depth ?inner ?m] [set ?n = ?m + 1]";
    let (mut engine, _) = carried(source, "[set Deep = []] [set Wide = []] [Nest 20000]", source);
    assert_eq!(text(&mut engine, "[Depth Deep ?a] [Depth Wide ?b] ?a ?b"), "20000 20000");
    assert!(engine.save().unwrap().len() < 2 << 20);
}

#[test]
fn bad_files_are_refused_by_cause() {
    let mut engine = after(STORY, "[set Door = mine]");
    let before = engine.save().unwrap();
    let other_story = after("Cook: a\nServe: b\nMain: c", "Main").save().unwrap();
    for (file, cause) in [
        ("", "damaged"),
        ("Dear diary", "not a saved state"),
        ("[1, 2]", "not a saved state"),
        (&VERSION_1[..VERSION_1.len() / 2], "damaged"),
        (&VERSION_1.replace("\"version\": 1", "\"version\": 2"), "newer"),
        (&VERSION_1.replace("\"value\": 20", "\"value\": 9999"), "damaged"),
        (&format!("{{\"format\": \"quickstep save\", \"values\": {}", "[".repeat(100_000)), "damaged"),
        (&other_story, "another program"),
    ] {
        let error = engine.load_save(file).unwrap_err();
        assert!(error.kind == ErrorKind::Save && error.message().contains(cause), "{error}");
        assert_eq!(engine.save().unwrap(), before);
    }
}

fn pointers(json: &Json, at: String) -> Vec<String> {
    let parts: Vec<(String, &Json)> = match json {
        Json::Array(items) => {
            items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect()
        }
        Json::Object(items) => items.iter().map(|(key, item)| (key.replace('/', "~1"), item)).collect(),
        _ => Vec::new(),
    };
    let below: Vec<String> =
        parts.iter().flat_map(|(key, part)| pointers(part, format!("{at}/{key}"))).collect();
    [below, vec![at]].concat()
}

#[test]
fn damage_anywhere_is_refused_whole_or_is_safe_to_play() {
    let good: Json = serde_json::from_str(VERSION_1).unwrap();
    let junk = [
        json!(null),
        json!(3),
        json!(i64::MAX >> 3),
        json!("lambda"),
        json!([]),
        json!({"value": 0}),
        json!({"variable": 0}),
        json!({"token": ["", 255]}),
    ];
    let mut engine = engine(STORY);
    let (start, before) = (engine.snapshot(), engine.save().unwrap());
    let mut refused = 0;
    for pointer in pointers(&good, String::new()) {
        for junk in &junk {
            let mut damaged = good.clone();
            *damaged.pointer_mut(&pointer).unwrap() = junk.clone();
            if engine.load_save(&damaged.to_string()).is_ok() {
                _ = engine.choose(0);
                engine.save().unwrap();
                engine.restore(&start);
            } else {
                assert_eq!(engine.save().unwrap(), before);
                refused += 1;
            }
        }
    }
    assert!(refused > 1000);
}
