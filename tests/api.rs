//! The library, as a game uses it. The examples in the book's chapter on embedding are tests too.

use std::sync::{Arc, Mutex};
use std::thread;

use quickstep::{Engine, ErrorKind, Interrupt, Limits, Loader, Message, Program, Progress, Source, Value};
use serde::{Deserialize, Serialize};

const COUNTING: &str = "
initially: [set Count = 0]
Tick 0.
Tick ?n: [inc Count] [Tick @(- ?n 1)]
Forever: [Forever]
Roll: [RandomIntegerInclusive 1 1000000000 ?n] ?n
";

fn loader(source: &str) -> Loader {
    Loader::new().source(Source::new("game.step", source))
}

fn engine(source: &str) -> Engine {
    loader(source).load().unwrap().engine()
}

fn text(engine: &mut Engine, query: &str) -> String {
    engine.run(query).unwrap().unwrap().text
}

fn count(engine: &Engine) -> Value {
    engine.global("Count").unwrap()
}

#[test]
fn the_types_can_cross_threads() {
    fn sent<T: Send>() {}
    fn shared<T: Send + Sync>() {}
    sent::<Engine>();
    sent::<quickstep::Snapshot>();
    shared::<Program>();
    shared::<quickstep::Error>();
}

#[test]
fn typed_values_go_in_and_come_out_unchanged() {
    #[derive(Serialize, Deserialize, PartialEq, Debug)]
    enum Mood {
        Calm,
        Angry { at: String },
    }
    #[derive(Serialize, Deserialize, PartialEq, Debug)]
    struct Guest {
        name: String,
        height: f64,
        room: Option<u8>,
        moods: Vec<Mood>,
    }
    let moods = vec![Mood::Calm, Mood::Angry { at: "the |cook]".into() }];
    let guest = Guest { name: "Zoë [Fail] ?x".into(), height: 2.0, room: None, moods };
    let mut engine = engine("");
    engine.set_global("Guest", Value::from_typed(&guest).unwrap()).unwrap();
    let solution = engine.run("[= ?guest Guest] [= ?guest {name:?name}] ?name").unwrap().unwrap();
    assert_eq!(solution.text, guest.name);
    assert_eq!(solution.get("guest").unwrap().to_typed::<Guest>().unwrap(), guest);
    assert!(solution.get("name").unwrap().to_typed::<Guest>().is_err());
}

#[test]
fn a_value_that_step_cannot_hold_is_an_error() {
    let mut engine = engine(COUNTING);
    let deep = (0..1000).fold(Value::Null, |inner, _| Value::List(vec![inner]));
    let named = |a: &str, b: &str| Value::Structure(vec![(a.into(), 1.into()), (b.into(), 2.into())]);
    for value in [Value::Int(i64::MAX), Value::Unbound, deep, named("a", "a"), named("é", "e\u{301}")] {
        assert!(engine.set_global("Count", value).is_err());
        assert_eq!(count(&engine), Value::Int(0));
    }
}

#[test]
fn a_host_function_gives_no_answer_one_or_many() {
    let below = |inputs: &[Value]| match inputs[0] {
        Value::Int(limit) => Ok((0..limit).map(Value::Int).collect()),
        _ => Err("not a number".into()),
    };
    let mut engine = loader("").function("Below", 1, below).load().unwrap().engine();
    for limit in [0, 1, 5] {
        assert_eq!(engine.solutions(&format!("Below {limit} ?n")).count(), limit);
    }
    assert_eq!(text(&mut engine, "[Below 5 3] [CallResult [Below x ?] ?error] ?error"), "Not a number");
}

#[test]
fn logs_and_warnings_go_to_the_host() {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let record = heard.clone();
    let listen = move |message| {
        record.lock().unwrap().push(match message {
            Message::Log(line) => line,
            Message::Warning(warning) => format!("warning: {}", warning.message),
        });
    };
    let mut engine = loader("").on_message(listen).load().unwrap().engine();
    assert_eq!(engine.run("[Log one] [Warn two] [Fail]").unwrap(), None);
    assert_eq!(*heard.lock().unwrap(), ["one", "warning: two"]);
}

#[test]
fn a_query_run_in_slices_gives_what_it_gives_in_one_go() {
    let query = "[Tick 20000] [Roll]";
    let expected = text(&mut engine(COUNTING), query);
    for steps in [1, 100, 5000] {
        let mut engine = engine(COUNTING);
        engine.start(query).unwrap();
        let mut slices = std::iter::repeat_with(|| engine.resume(steps).unwrap()).zip(1..);
        let (progress, slices) = slices.find(|(progress, _)| *progress != Progress::Paused).unwrap();
        assert!(matches!(progress, Progress::Solved(solution) if solution.text == expected));
        assert!((10_000 / steps..=80_000 / steps).contains(&slices), "{slices} slices of {steps}");
        engine.finish();
        assert_eq!(count(&engine), Value::Int(20000));
    }
}

#[test]
fn a_paused_query_that_is_given_up_leaves_no_mark() {
    let mut engine = engine(COUNTING);
    engine.start("Tick 1000000").unwrap();
    assert_eq!(engine.resume(1000).unwrap(), Progress::Paused);
    assert_eq!(text(&mut engine, "Write Count"), "0");
    assert!(engine.resume(1000).unwrap_err().message().contains("no query to resume"));
}

#[test]
fn unwrapping_an_error_shows_its_report() {
    let error = loader("Main: ]").load().unwrap_err();
    assert!(format!("{error:?}").starts_with("Load\nerror: this `]` closes nothing\n  ┌─ game.step:1:7"));
}

#[test]
fn a_value_gives_what_it_holds_and_nothing_else() {
    let solution = engine("").run(r#"[= [?n ?x ?word ?text] [2 0.5 ale "old ale"]]"#).unwrap().unwrap();
    let views: Vec<_> =
        solution.bindings.iter().map(|(_, it)| (it.as_i64(), it.as_f64(), it.as_str())).collect();
    assert_eq!(
        views,
        [
            (Some(2), Some(2.0), None),
            (None, Some(0.5), None),
            (None, None, Some("ale")),
            (None, None, Some("old ale"))
        ]
    );
}

#[test]
fn an_endless_loop_ends_by_default() {
    assert_eq!(engine(COUNTING).run("Forever").unwrap_err().kind, ErrorKind::StepLimit);
}

#[test]
fn each_kind_of_error_leaves_the_engine_as_it_was() {
    let mut engine = engine(&format!("{COUNTING}Grow ?list: [Grow [a | ?list]] [Write ?list]"));
    engine.set_limits(Limits { max_steps: Some(2_000_000), max_memory: 4 << 20 });
    for (query, kind) in [
        ("[Oops", ErrorKind::Load),
        ("[Throw oops]", ErrorKind::Run),
        ("[Tick]", ErrorKind::Run),
        ("[Forever]", ErrorKind::StepLimit),
        ("[Grow []]", ErrorKind::MemoryLimit),
    ] {
        assert_eq!(engine.run(&format!("[inc Count] {query}")).unwrap_err().kind, kind, "{query}");
        assert_eq!(text(&mut engine, "Write Count"), "0");
    }
}

#[test]
fn another_thread_can_stop_a_query() {
    let (interrupt, (tell, hear)) = (Interrupt::default(), std::sync::mpsc::channel());
    let loader = loader(COUNTING).interrupt(interrupt.clone()).on_message(move |_| tell.send(()).unwrap());
    let mut engine = loader.limits(Limits { max_steps: None, ..Limits::default() }).load().unwrap().engine();
    let running = thread::spawn(move || (engine.run("[Log begun] [Forever]"), engine));
    hear.recv().unwrap();
    interrupt.cancel();
    let (outcome, mut engine) = running.join().unwrap();
    assert_eq!(outcome.unwrap_err().kind, ErrorKind::Cancelled);
    interrupt.clear();
    assert_eq!(text(&mut engine, "Write Count"), "0");
}

#[test]
fn engines_of_one_program_share_no_state() {
    let program = loader(COUNTING).load().unwrap();
    let ticked = |ticks: i64| {
        let mut engine = program.engine();
        (0..100).for_each(|_| drop(text(&mut engine, &format!("Tick {ticks}"))));
        count(&engine)
    };
    let counts =
        thread::scope(|scope| [1, 2, 3].map(|ticks| scope.spawn(move || ticked(ticks))).map(|it| it.join()));
    assert_eq!(counts.map(Result::unwrap), [100, 200, 300].map(Value::Int));
}

#[test]
fn a_snapshot_holds_the_program_the_state_and_the_generator() {
    let mut engine = engine(COUNTING);
    text(&mut engine, "[Tick 2] [Roll]");
    let snapshot = engine.snapshot();
    let next = text(&mut engine, "[Tick 1] ^Count [Roll]");
    for _ in 0..2 {
        engine.load(Source::new("more.step", "Extra: more")).unwrap();
        engine.restore(&snapshot);
        assert_eq!(text(&mut engine, "[Tick 1] ^Count [Roll]"), next);
        assert!(engine.run("Extra").is_err());
    }
}

#[test]
fn adding_methods_keeps_the_choices_on_offer() {
    let mut engine = engine("");
    text(&mut engine, "AddButton stay [Write here]");
    engine.load(Source::new("more.step", "initially: [set New = 1]\nButton go [Write New].")).unwrap();
    assert_eq!(engine.choices().unwrap(), ["Stay", "Go"]);
    assert_eq!(engine.choose(0).unwrap().unwrap().text, "Here");
}

#[test]
fn a_snapshot_tells_its_size() {
    let mut engine = engine("");
    let before = engine.snapshot().bytes();
    engine.set_global("Long", vec![1; 100_000].into()).unwrap();
    let growth = engine.snapshot().bytes() - before;
    assert!((800_000..1_600_000).contains(&growth), "{growth}");
}

#[test]
fn json_numbers_keep_their_kind_unless_an_integer_is_too_large() {
    let value: Value = serde_json::from_str("[-3, 2.0, 1152921504606846976, 18446744073709551615]").unwrap();
    let expected =
        [Value::Int(-3), Value::Float(2.0), "1152921504606846976".into(), "18446744073709551615".into()];
    assert_eq!(value, Value::List(expected.into()));
}

#[test]
fn the_choices_follow_a_global_that_the_host_sets() {
    let mut engine = engine("initially: [set Gold = 0]\n[predicate] Button buy [Write sold]: [> Gold 5]");
    for (gold, count) in [(0, 0), (10, 1), (0, 0)] {
        engine.set_global("Gold", gold.into()).unwrap();
        assert_eq!(engine.choices().unwrap().len(), count);
    }
}

#[test]
fn values_keep_their_meaning_between_the_host_and_the_story() {
    let mut engine = engine("initially: [set Bag = empty] [set Jobs = EmptyMaxQueue]");
    assert_eq!(engine.global("Bag"), Some(Value::List(Vec::new())));
    assert!(engine.set_global("Jobs", engine.global("Jobs").unwrap()).is_err());
    engine.set_global("Name", "zoe\u{308}".into()).unwrap();
    assert_eq!(text(&mut engine, "[= Name zoë] same"), "Same");
}

#[test]
fn a_kept_order_takes_in_facts_that_are_loaded_later() {
    let mut engine = engine("[meta FastPartialOrder] predicate Above ?a ?b.\nAbove duke earl.");
    text(&mut engine, "Above duke earl");
    engine.load(Source::new("more.step", "Above earl baron.")).unwrap();
    assert!(engine.run("Above duke baron").unwrap().is_some());
}
