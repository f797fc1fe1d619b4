//! An engine that runs for as long as a game does holds no more memory at the end than near the start.
//!
//! The allocator counts for the whole process, so this file has only one test.

use std::alloc::System;

use quickstep::{Engine, Loader, Source};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const GAME: &str = "
initially: [set Turn = 0]
Play: [inc Turn] [Format |turn{0}| [Turn] ?word] [set Last = {name:[?word]}] ?word
Offer: [inc Turn] [AddButton again [Offer]]
";

/// What happens in one round, and whether it went as it should.
type Round = fn(&mut Engine, u64) -> bool;

fn succeeds(engine: &mut Engine, query: &str) -> bool {
    matches!(engine.run(query), Ok(Some(_)))
}

/// The most that is held after any of these rounds. Garbage comes and goes, so one reading would say little.
fn most_bytes(engine: &mut Engine, rounds: std::ops::Range<u64>, round: Round) -> usize {
    let held = |n| {
        assert!(round(engine, n));
        let stats = ALLOCATOR.stats();
        stats.bytes_allocated - stats.bytes_deallocated
    };
    rounds.map(held).max().unwrap()
}

#[test]
fn an_engine_does_not_grow_with_its_queries() {
    let cases: [(&str, u64, Round); 7] = [
        ("one query", 1_000_000, |engine, _| succeeds(engine, "Play")),
        ("samples", 200_000, |engine, n| engine.sample("Play", 1, n).is_ok()),
        ("failures", 200_000, |engine, _| matches!(engine.run("[Play] [Fail]"), Ok(None))),
        ("errors", 200_000, |engine, _| engine.run("[Play] [Throw Last]").is_err()),
        ("new queries", 40_000, |engine, n| succeeds(engine, &format!("[set Last = [w{n} {n}.1]] t{n}"))),
        ("the host's values", 400_000, |engine, n| engine.set_global("Last", format!("w{n}").into()).is_ok()),
        ("choices", 200_000, |engine, _| succeeds(engine, "Offer") && engine.choose(0).is_ok()),
    ];
    let program = Loader::new().source(Source::new("game.step", GAME)).load().unwrap();
    for (name, rounds, round) in cases {
        let mut engine = program.engine();
        let early = most_bytes(&mut engine, 0..rounds / 2, round);
        let late = most_bytes(&mut engine, rounds / 2..rounds, round);
        // A hash table may double once, at a moment that its random keys decide.
        assert!(late <= early + early / 4, "{name}: {early} bytes, then {late}");
    }
}
