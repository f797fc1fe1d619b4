//! Each limit in the book's reference gives its error, and what should fit in little memory does.

use quickstep::{Engine, Error, ErrorKind, Interrupt, Limits, Loader, Source, Value};

const PROGRAM: &str = "
fluent Holds ?x.
[remembered] Recalled ?.
Noted ?.
Spin: [Spin]
Talk: word [Talk]
Grow ?x: [Grow [?x]]
Sink: [Sink] word

Knot ?x: [= ?x [a ?x]]
Ring ?x: [= ?x [a | ?x]]
Mirror ?x: [= ?x {a: ?x}]
Vast ?x: [Doubled 60 ?x]
Doubled 0 a.
Doubled ?n [?half ?half]: [Doubled @(- ?n 1) ?half]

Nested 0 a.
Nested ?n [?inner]: [Nested @(- ?n 1) ?inner]
Depth 0 0.
Depth ?n ?depth: [Depth @(- ?n 1) ?below] [set ?depth = ?below + 1]
[predicate] Wrapped 0 ?n: [Between 1 1000 ?n]
Wrapped (> ?depth 0) ?n: [Wrapped @(- ?depth 1) ?m] [set ?n = ?m + 0]
Loop 0 ?.
Loop ?n ?: [inc Rounds] [now [Holds 1]] [Loop @(- ?n 1) [?n [?n]]]

Lengthen ?word: [JoinWords [?word ?word] || ?longer] [Lengthen ?longer]
Numbers ?list: [FindAll ?n [Between 1 20000 ?n] ?list]

[meta PartialOrder] predicate Before ?a ?b.
Before egg hen.
Before hen egg.
[predicate] Child ?node [?node].
predicate Never ?node.
Score ? 1.
";

const SMALL: Limits = Limits { max_steps: None, max_memory: 2 << 20 };
const BRIEF: Limits = Limits { max_steps: Some(50_000), max_memory: 1 << 30 };

/// These go on for ever in constant space.
const SPINNING: &[&str] = &[
    "[Spin]",
    "[CallResult [Spin] ?]",
    "[CountAttempts ?] [Fail]",
    "[Sum ?n [And [CountAttempts ?] [= ?n 0]] ?]",
    "[Maximal ?n [CountAttempts ?n]]",
    "[Test [Noted 1] 99999999999]",
    "[SampleUntil [Noted 1] [Spin]]",
    "[Ring ?list] [Member ? ?list] [Fail]",
];

/// These go on for ever, and keep what they make.
const GROWING: &[&str] = &[
    "[Talk]",
    "[Grow a]",
    "[Sink]",
    "[Lengthen ab]",
    "[CallResult [Grow a] ?]",
    "[FindAll ?n [CountAttempts ?n] ?]",
    "[FindUnique [?n] [CountAttempts ?n] ?]",
    "[WeightedChoice ?n [CountAttempts ?n]]",
    "[DoAll [CountAttempts ?n] [Write ?n]]",
    "[ForEach [CountAttempts ?n] [Write ?n]]",
    "[ForEach [CountAttempts ?n] [Recalled ?n]]",
    "[ForEach [CountAttempts ?n] [ElStore [/ ?n]]]",
    "[CountAttempts ?n] [AddButton ?n [Spin]] [Fail]",
    "[DoAll [Before egg ?]]",
    "[TreeSearch a ? ? Child Never Score]",
    "[Numbers ?list] [FindAll ?list [Member ? ?list] ?]",
];

fn loader(source: &str) -> Loader {
    Loader::new().source(Source::new("limits.step", source))
}

fn engine(limits: Limits) -> Engine {
    let mut engine = loader(PROGRAM).limits(limits).load().unwrap().engine();
    engine.set_global("Rounds", Value::Int(0)).unwrap();
    engine
}

#[track_caller]
fn text(engine: &mut Engine, query: &str) -> String {
    engine.run(query).unwrap_or_else(|error| panic!("{error}")).expect("it succeeds").text
}

/// The engine must still work afterwards.
#[track_caller]
fn error(engine: &mut Engine, query: &str) -> Error {
    let Err(error) = engine.run(query) else { panic!("no error from {query:.200}") };
    assert_eq!(text(engine, "[Write well]"), "Well");
    error
}

#[track_caller]
fn assert_says(error: &Error, part: &str) {
    assert!(error.message().contains(part), "no {part:?} in: {:.300}", error.message());
}

fn load_error(loader: Loader) -> Error {
    loader.load().unwrap_err()
}

fn numbered(count: usize, each: impl Fn(usize) -> String) -> String {
    (0..count).map(each).collect::<Vec<_>>().join(" ")
}

#[test]
fn source_nests_only_so_deep() {
    for (start, open, close) in
        [("T ", "[", "]"), ("T ", "{a: ", "}"), ("T ", "@(+ ", ")"), ("T: ", "[firstOf] ", " [end]")]
    {
        let nested = |depth| loader(&format!("{start}{}1{}.", open.repeat(depth), close.repeat(depth)));
        assert!(nested(190).load().is_ok());
        assert_says(&load_error(nested(100_000)), "200");
    }
}

#[test]
fn goals_nested_almost_that_deep_compile() {
    let query = format!("{}[Write a]{}", "[ForEach [Noted 1] [Once ".repeat(95), "]]".repeat(95));
    assert_eq!(text(&mut engine(BRIEF), &query), "A");
}

#[test]
fn values_nest_freely_but_reach_the_host_only_so_deep() {
    let mut engine = engine(Limits::default());
    text(
        &mut engine,
        "[Nested 100000 ?a] [CopyTerm ?a ?b] [= ?a ?b] [now [Holds ?a]] [Holds ?b] [StringForm ?a ?]",
    );
    let solution = engine.run("[Nested 300 ?x]").unwrap().unwrap();
    assert_eq!(solution.get("x"), Some(&Value::Other("…".into())));
    let deep = (0..300).fold(Value::Null, |inner, _| Value::List(vec![inner]));
    assert_says(&engine.set_global("Deep", deep).unwrap_err(), "256");
}

#[test]
fn a_call_has_only_so_many_arguments() {
    let wide = |count| format!("Wide {}", numbered(count, |n| n.to_string()));
    let mut widest = loader(&format!("{}: wide", wide(10_000))).load().unwrap().engine();
    assert_eq!(text(&mut widest, &wide(10_000)), "Wide");
    assert_says(&load_error(loader(&format!("{}.", wide(10_001)))), "at most 10000 arguments");
    assert_says(
        &error(&mut engine(BRIEF), "[Numbers ?list] [Call [Log | ?list]]"),
        "at most 10000 arguments",
    );
}

#[test]
fn a_method_holds_only_so_many_features_but_a_value_holds_any_number() {
    let written = |count| format!("[= {{{}}} {{f7: ?n}}] ?n", numbered(count, |n| format!("f{n}: {n}")));
    let mut engine = engine(Limits::default());
    assert_eq!(text(&mut engine, &written(10_000)), "7");
    assert_says(&error(&mut engine, &written(40_000)), "too large");
    let features = (0..100_000).map(|n| (format!("f{n}"), Value::Int(n))).collect();
    engine.set_global("Wide", Value::Structure(features)).unwrap();
    assert_eq!(text(&mut engine, "[= Wide {f99999: ?n}] ?n"), "99999");
}

#[test]
fn a_wide_structure_is_not_searched_for_misspelt_features() {
    let warnings = |count| {
        let features = numbered(count, |n| format!("f{n}: {n}"));
        loader(&format!("A {{height: 1}}.\nA {{height: 2}}.\nA {{hieght: 3 {features}}}."))
            .load()
            .unwrap()
            .warnings()
    };
    assert_eq!((warnings(2).len(), warnings(40_000).len()), (1, 0));
}

#[test]
fn a_task_has_only_so_many_methods() {
    let table = Source::new("row.csv", "a\n".repeat(1 + (1 << 24)));
    assert_says(&load_error(Loader::new().source(table)), "at most 16777215 methods");
}

#[test]
fn a_text_has_only_so_many_words() {
    assert_says(&load_error(loader(&format!("T \"{}\".", "a ".repeat(1_000_001)))), "over 1000000 words");
    let babble = "[SaveText [DoAll [Between 1 17000 ?] [Write Thousand]] ?]";
    let query = format!("[set Thousand = \"{}\"] {babble}", "1 ".repeat(1000));
    assert_says(&error(&mut engine(Limits::default()), &query), "over 16777215 words");
}

#[test]
fn a_program_has_only_so_much_source() {
    let comment = Source::new("long.step", "#".repeat(16 << 20));
    let of = |count| std::iter::repeat_n(comment.clone(), count).fold(Loader::new(), Loader::source);
    assert!(of(64).load().is_ok());
    assert_says(&load_error(of(65)), "past 1 GiB");
}

#[test]
fn a_format_is_only_so_wide() {
    let mut engine = engine(BRIEF);
    for (hole, length) in [(",", 10_000), (":F", 10_002)] {
        let format = |size| format!("[Format |{{0{hole}{size}}}| [1] ?word]");
        let solution = engine.run(&format(10_000)).unwrap().unwrap();
        assert!(matches!(solution.get("word"), Some(Value::Word(word)) if word.len() == length), "{hole}");
        assert_says(&error(&mut engine, &format(10_001)), "up to 10000");
    }
}

#[test]
fn sampling_gives_up_in_the_end() {
    assert_says(
        &error(&mut engine(Limits::default()), "[SampleUntil [Noted 1] [Fail]]"),
        "a million attempts",
    );
}

#[test]
fn memory_over_four_gibibytes_counts_as_that() {
    let mut engine = engine(Limits { max_steps: None, max_memory: usize::MAX });
    engine.set_global("Long", "{0}".repeat(1 << 16).into()).unwrap();
    assert_says(&error(&mut engine, "[Format Long [Long] ?]"), "4096 MiB");
}

#[test]
fn integers_never_wrap() {
    let (mut engine, most) = (engine(BRIEF), (1_i64 << 60) - 1);
    assert_eq!(text(&mut engine, &format!("[set ?n = {} + 1] ?n", most - 1)), most.to_string());
    for sum in ["Most + 1", "Most + Most", "0 - Most - 2", "Most * Most", "round (Most * 2.0)", "Most // 0.5"]
    {
        assert_says(&error(&mut engine, &format!("[set Most = {most}] [set ?n = {sum}]")), "too large");
    }
    assert_says(&error(&mut engine, "[Power 2 5000000000 ?]"), "too large");
    assert_eq!(text(&mut engine, "[Power -1 5000000001 ?n] [Integer ?n] ?n"), "-1");
    assert_eq!(load_error(loader(&format!("Size {}.", most + 1))).kind, ErrorKind::Load);
}

#[test]
fn a_value_that_contains_itself_or_shares_too_much_is_refused() {
    let uses = [
        "[Write ?x]",
        "[= ?x ?y]",
        "[Identical ?x ?y]",
        "[Ground ?x]",
        "[CopyTerm ?x ?]",
        "[set Kept = ?x]",
        "[now [Holds ?x]]",
        "[FindUnique ?x [And] ?]",
    ];
    let mut engine = engine(Limits::default());
    let cases = ["Ring", "Vast"].into_iter().flat_map(|maker| uses.map(|goal| (maker, goal)));
    for (maker, goal) in cases.chain([("Knot", "[Write ?x]"), ("Mirror", "[set Kept = ?x]")]) {
        assert_says(&error(&mut engine, &format!("[{maker} ?x] [{maker} ?y] {goal}")), "contains itself");
    }
}

#[test]
fn libraries_cannot_require_one_another_without_end() {
    let requiring = |next: fn(&str) -> String| {
        let library = move |name: &str| Source::new("library.step", format!("require {}.", next(name)));
        load_error(loader("require Egg.").libraries(move |name| Ok(Some(vec![library(name)]))))
    };
    assert_says(&requiring(|name| if name == "Egg" { "Hen" } else { "Egg" }.into()), "in a circle");
    assert_says(&requiring(|name| format!("{name}s")), "at most 32 deep");
}

#[test]
fn the_step_limit_stops_whatever_does_not_end() {
    let mut engine = engine(BRIEF);
    for query in SPINNING.iter().chain(GROWING) {
        assert_eq!(error(&mut engine, query).kind, ErrorKind::StepLimit, "{query}");
    }
}

#[test]
fn going_through_a_long_list_counts_as_steps() {
    let mut engine = engine(BRIEF);
    for search in ["[Member a ?list]", "[FastMember a ?list]", "[Nth ?list ? a]", "[Sorted ?list []]"] {
        let query = format!("[Numbers ?list] [Between 1 100 ?] {search}");
        assert_eq!(error(&mut engine, &query).kind, ErrorKind::StepLimit, "{search}");
    }
}

#[test]
fn building_a_long_result_counts_each_part_once() {
    let mut engine = engine(Limits { max_steps: Some(200_000), ..BRIEF });
    for goal in [
        "[Distinct ?list ?]",
        "[JoinWords ?list _ ?]",
        "[Map StringForm ?list ?words] [Format |{0}| ?words ?]",
        "[Slice ?list 0 2000 ?part] [FindAll ?part [Between 1 100 ?] ?parts] [Concatenated ?parts ?]",
    ] {
        assert_eq!(text(&mut engine, &format!("[Numbers ?list] {goal} [Depth 1 ?] done")), "Done");
    }
}

#[test]
fn returning_through_deep_calls_counts_as_steps() {
    let query = "[Wrapped 5000 ?n] [> ?n 1000]";
    assert_eq!(error(&mut engine(BRIEF), query).kind, ErrorKind::StepLimit);
}

#[test]
fn matching_large_values_counts_as_steps() {
    let mut engine = engine(BRIEF);
    for values in ["[Numbers ?a] [Numbers ?b]", "[Doubled 14 ?a] [Doubled 14 ?b]"] {
        for test in ["[= ?a ?b] [Fail]", "[Different ?a ?b]", "[Member ?a [?b]] [Fail]"] {
            let query = format!("{values} [Between 1 100 ?] {test}");
            assert_eq!(error(&mut engine, &query).kind, ErrorKind::StepLimit, "{query}");
        }
    }
}

#[test]
fn looking_through_a_large_value_counts_as_steps() {
    let mut engine = engine(BRIEF);
    for goal in [
        "[Ground ?list]",
        "[Not [Never ?list]]",
        "[now [Holds ?list]]",
        "[Recalled ?list]",
        "[set Kept = ?list]",
        "[CopyTerm ?list ?]",
        "[StringForm ?list ?]",
        "[Precedes ?list ?list]",
    ] {
        let query = format!("[Numbers ?list] [Between 1 100 ?] {goal} [Fail]");
        assert_eq!(error(&mut engine, &query).kind, ErrorKind::StepLimit, "{goal}");
    }
}

#[test]
fn the_memory_limit_stops_whatever_grows() {
    let mut engine = engine(SMALL);
    for query in GROWING {
        assert_eq!(error(&mut engine, query).kind, ErrorKind::MemoryLimit, "{query}");
    }
}

#[test]
fn garbage_does_not_count_against_a_save_that_is_loaded() {
    let mut engine = engine(SMALL);
    let saved = engine.run("[set Kept = [a]]").and_then(|_| engine.save()).unwrap();
    assert_says(&engine.run("[Knot ?x] [set Kept = {knot: ?x}]").unwrap_err(), "contains itself");
    engine.load_save(&saved).unwrap();
}

#[test]
fn an_interrupt_stops_a_query_that_has_begun() {
    let (mut engine, interrupt) = (engine(Limits { max_steps: None, ..BRIEF }), Interrupt::default());
    engine.set_interrupt(interrupt.clone());
    for query in SPINNING.iter().chain(GROWING) {
        engine.start(query).and_then(|()| engine.resume(100)).unwrap();
        interrupt.cancel();
        assert_eq!(engine.next_solution().unwrap_err().kind, ErrorKind::Cancelled, "{query}");
        interrupt.clear();
    }
}

#[test]
fn the_limits_hold_while_loading() {
    let initially = |body: &str| loader(&format!("{PROGRAM}initially: {body}"));
    assert_says(&load_error(initially("[Spin]").limits(BRIEF)), "steps");
    assert_says(&load_error(initially("[Grow a]").limits(SMALL)), "memory limit");
    let interrupt = Interrupt::default();
    let raiser = interrupt.clone();
    let timed = initially("[Log late] [Spin]").interrupt(interrupt).on_message(move |_| raiser.time_out());
    assert_says(&load_error(timed), "time limit");
}

/// Each source has a mistake that is found only if reading goes on after the interrupt.
#[test]
fn an_interrupt_stops_the_reading_of_a_file() {
    let stop = "initially: [Log now]\n";
    for sources in [
        vec![Source::new("a.step", format!("{stop}Broken: ]"))],
        vec![Source::new("a.step", stop), Source::new("b.csv", "a,b\n1,2\n3\n")],
    ] {
        let interrupt = Interrupt::default();
        let loader = Loader::new().interrupt(interrupt.clone()).on_message(move |_| interrupt.time_out());
        let error = load_error(sources.into_iter().fold(loader, Loader::source));
        assert_eq!((error.kind, error.diagnostics.len()), (ErrorKind::TimedOut, 1), "{error}");
    }
}

#[test]
fn a_loop_runs_in_little_memory() {
    assert_eq!(text(&mut engine(SMALL), "[Loop 1000000 []] [Write Rounds]"), "1000000");
}

#[test]
fn recursion_goes_a_million_deep() {
    assert_eq!(text(&mut engine(Limits::default()), "[Depth 1000000 ?depth] ?depth"), "1000000");
}
