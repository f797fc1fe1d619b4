//! The two managed stories, played as a game would play them.

use quickstep::{Engine, Loader, Source};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use std::fs;
use std::path::Path;

/// More turns than either story has events.
const TOO_MANY_TURNS: usize = 100;

fn load(story: &str) -> Engine {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("programs").join(story);
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let sources =
        paths.iter().map(|path| Source::new(&path.display().to_string(), fs::read_to_string(path).unwrap()));
    let mut engine = sources.fold(Loader::new(), Loader::source).load().unwrap().engine();
    engine.run("[set Rollouts = 10]").unwrap().unwrap();
    engine
}

/// Starts a game in a copy of `story`, and gives its opening text.
fn begin(story: &Engine, query: &str, seed: u64) -> (Engine, String) {
    let mut game = story.clone();
    game.set_seed(seed);
    let opening = game.run(query).unwrap().unwrap().text;
    (game, opening)
}

/// Makes one random choice and gives what it printed, or `None` if the game is over.
fn take_turn(game: &mut Engine, player: &mut Xoshiro256PlusPlus) -> Option<String> {
    let choices = game.choices().unwrap().len();
    (choices > 0).then(|| game.choose(player.random_range(0..choices)).unwrap().unwrap().text)
}

fn play_out(game: &mut Engine, mut player: Xoshiro256PlusPlus) -> Vec<String> {
    std::iter::from_fn(|| take_turn(game, &mut player)).take(TOO_MANY_TURNS).collect()
}

/// Plays a game for each query, and gives the titles of the endings reached.
fn endings<'a>(story: &str, queries: impl Iterator<Item = &'a str>) -> Vec<String> {
    let story = load(story);
    let mut titles: Vec<_> = (0..)
        .zip(queries)
        .map(|(seed, query)| {
            let (mut game, _) = begin(&story, query, seed);
            let last = play_out(&mut game, Xoshiro256PlusPlus::seed_from_u64(seed)).pop().unwrap();
            let (_, title) =
                last.split_once("THE END: ").unwrap_or_else(|| panic!("{query}, seed {seed}: {last}"));
            title.trim().to_owned()
        })
        .collect();
    titles.sort();
    titles.dedup();
    titles
}

fn assert_every_save_resumes(story: &str, query: &str) {
    let story = load(story);
    let mut player = Xoshiro256PlusPlus::seed_from_u64(1);
    let (mut game, _) = begin(&story, query, 1);
    let whole = play_out(&mut game.clone(), player.clone());
    assert!(whole.len() > 8);
    for turn in 0..whole.len() {
        let mut resumed = story.clone();
        assert!(resumed.load_save(&game.save().unwrap()).unwrap().is_empty());
        assert_eq!(play_out(&mut resumed, player.clone()), whole[turn..], "{query}, saved at turn {turn}");
        take_turn(&mut game, &mut player);
    }
}

#[test]
fn a_thousand_dinners_reach_every_ending() {
    assert_eq!(endings("dinner", std::iter::repeat_n("[Main]", 1000)).len(), 6);
}

#[test]
fn a_thousand_nights_at_the_manor_reach_every_ending() {
    let managers =
        [("[Play search]", 10), ("[Play sas]", 10), ("[Play predict]", 30), ("[Play reactive]", 950)];
    let queries = managers.into_iter().flat_map(|(query, games)| std::iter::repeat_n(query, games));
    assert_eq!(endings("manor", queries).len(), 4);
}

#[test]
fn a_dinner_saved_at_any_turn_goes_on_the_same() {
    assert_every_save_resumes("dinner", "[Main]");
}

#[test]
fn a_night_at_the_manor_saved_at_any_turn_goes_on_the_same() {
    assert_every_save_resumes("manor", "[Play search]");
    assert_every_save_resumes("manor", "[Play predict]");
}

#[test]
fn evaluating_in_the_middle_of_a_game_changes_no_state() {
    for (story, manager) in [("dinner", "beats"), ("manor", "search"), ("manor", "sas"), ("manor", "predict")]
    {
        let (mut game, _) = begin(&load(story), "[set UnmanagedRuns = 10] [Main]", 1);
        take_turn(&mut game, &mut Xoshiro256PlusPlus::seed_from_u64(1));
        let before = game.describe_state();
        game.run(&format!("[NextEvent {manager} ?] [Evaluate {manager} 1 ?]")).unwrap().unwrap();
        assert_eq!(game.describe_state(), before);
    }
}
