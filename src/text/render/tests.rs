use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::text::{is_punctuation, joins_phrase};

#[derive(Clone, Debug)]
enum Item {
    Token(String, Style),
    Marker(Marker),
}

/// Reads a small likeness of a method body: `[name]` is a marker, or else a call that writes `name`.
fn items(source: &str) -> Vec<Item> {
    let mut items = Vec::new();
    for run in source.split(' ') {
        let (mut rest, mut left) = (run, Style::PLAIN);
        while let Some(first) = rest.chars().next() {
            let length = match first {
                '[' => rest.find(']').unwrap() + 1,
                '<' => rest.find('>').unwrap() + 1,
                _ if is_punctuation(first) => first.len_utf8(),
                _ => rest.find(is_punctuation).unwrap_or(rest.len()),
            };
            let (piece, after) = rest.split_at(length);
            let right = if after.is_empty() { Style::PLAIN } else { Style::TOUCHES_RIGHT };
            let call = piece.strip_prefix('[').map(|call| call.trim_end_matches(']'));
            items.push(match call {
                Some(name) => {
                    Marker::named(name).map_or(Item::Token(name.into(), Style::SPACED), Item::Marker)
                }
                None => Item::Token(piece.into(), left | right),
            });
            left = if call.is_some() { Style::TOUCHES_LEFT } else { Style::TOUCHES_LEFT | Style::JOINED };
            rest = after;
        }
    }
    items
}

fn render_by(token: fn(&mut Renderer, &str, Style), items: &[Item]) -> Result<String, UnbalancedCase> {
    let mut renderer = Renderer::new();
    for item in items {
        match item {
            Item::Token(text, style) => token(&mut renderer, text, *style),
            Item::Marker(marker) => renderer.marker(*marker),
        }
    }
    renderer.finish()
}

fn render(items: &[Item]) -> Result<String, UnbalancedCase> {
    render_by(Renderer::token, items)
}

#[track_caller]
fn prints(source: &str, expected: &str) {
    assert_eq!(render(&items(source)).unwrap(), expected);
}

#[test]
fn literal_text_keeps_its_spacing() {
    for text in [
        "At 10:30 pay $5 or 1,000 yen to R&D and/or x-1",
        "Salt & pepper - or not -- a—b – *very* good",
        "The dogs' ears, 'tis 'odd' and it’s friend(s)",
        "Fruit, e.g. figs, from the U.S. mail at figs.org... today",
        "Then “Who?” she asked",
        "The <i>'odd'</i> and <b><i>*rare*</i></b> one",
        "你好，世界。",
    ] {
        prints(text, text);
    }
}

#[test]
fn punctuation_clings_to_calls() {
    prints("so [ann] , ( [bo] ) 5 % [,] ok !", "So ann, (bo) 5%, ok!");
    prints("[red][fox] un[red] [red]-eyed $[5] [up]/[up]", "Red fox un red red-eyed $5 up/up");
    prints("[ann] 'd stay, [bo] ' s hat, <b>[cy]</b> 'll go", "Ann'd stay, bo's hat, <b>cy</b>'ll go");
    prints("one [] two [old_mill]", "One two old mill");
}

#[test]
fn a_space_goes_outside_tags() {
    prints("a <b>[big]</b> dog, un<i>real</i>. <b>yes</b>", "A <b>big</b> dog, un<i>real</i>. <b>Yes</b>");
    prints("<b>one</b> <i> <u> two", "<b>One</b> <i><u>two");
    prints("red-[<b>] eyed", "Red-<b>eyed");
}

#[test]
fn breaks() {
    prints("one [newline][newline] two [paragraph] [paragraph] three", "One\n\nTwo\n\nThree");
    prints("one [newline] [paragraph] two. [newline]", "One\n\n\nTwo.\n");
    prints(
        "a [freshLine][freshLine] b [newline][freshLine] c [freshLine][newline] d [freshLine]",
        "A\nB\nC\nD",
    );
    prints("[newline] [paragraph] [freshLine] one", "One");
    prints("* * * [paragraph] one", "* * *\n\nOne");
    prints("wait [forceSpace] , a [forceSpace] b [newline] [forceSpace][forceSpace] c", "Wait , a b\n  c");
}

#[test]
fn sentences_start_with_a_capital() {
    prints("one. [élan] counts. 3 more; not… this", "One. Élan counts. 3 more; not… this");
    prints("who? me! yes?! fine", "Who? Me! Yes?! Fine");
    prints("“hello,” he said. (he lied.) so", "“Hello,” he said. (He lied.) so");
    prints("dr. who met <b>Mrs</b>. small. a. b. c", "Dr. who met <b>Mrs</b>. small. A. B. C");
}

#[test]
fn text_may_begin_inside_a_sentence() {
    let mut renderer = Renderer::mid_sentence();
    for token in ["one", ".", "two"] {
        renderer.token(token, Style::PLAIN);
    }
    assert_eq!(renderer.finish().unwrap(), "one. Two");
}

#[test]
fn case_modes() {
    prints(
        "a [allCaps] big [allLower] QUIET [restoreCase] <b>loud [restoreCase] end",
        "A BIG quiet <b>LOUD end",
    );
    prints("[verbatimCase] one. Two [sentenceCase] three. four", "one. Two three. Four");
    prints("[capitalizeAll] the cat's end of [old_mill]", "The Cat's End Of Old mill");
    prints("[titleCase] the cat's nap on [a] old mat up[s] it", "The Cat's Nap on an Old Mat Ups It");
    prints("[allLower] ΟΔΟΣ", "οδος");
    assert_eq!(render(&items("one [restoreCase] two")), Err(UnbalancedCase));
}

#[test]
fn an_article_suits_the_next_word() {
    prints("[a] egg, [an] pear, [a] [old_hat], [a], owl and [a]", "An egg, a pear, an old hat, a, owl and a");
    prints(
        "[a] “owl”, [a] <b>elk</b>, [a] 'ant', [a] [allCaps] ox",
        "An “owl”, an <b>elk</b>, an 'ant', an OX",
    );
    prints("[allCaps] [a] [restoreCase] owl", "AN owl");
}

#[test]
fn verbs_agree() {
    prints(
        "walk[s] go[es] try[s] fix[s] wash[s] play[es] [is] [has]",
        "Walks goes tries fixes washes plays is has",
    );
    prints("[firstPerson] [is] [has] go[es] [plural] [is] [thirdPerson] go[es]", "Am have go are go");
    prints("[secondPerson] [is] [thirdPerson] [allCaps] try[s] , [s]", "Are TRIES,");
}

/// Random bodies, dense in everything that a rule looks at.
fn random_bodies() -> impl Iterator<Item = Vec<Item>> {
    let tokens =
        "owl hour one e g U Mr Dr of the up try élan ß Σ 11 s ll . . . , ? ( ) “ ” ' - * <b> </b> [old_elm]";
    let tokens: Vec<&str> = tokens.split(' ').collect();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    (0..20_000).map(move |_| {
        let mut source = String::from("[sentenceCase]");
        for _ in 0..random.random_range(1..16) {
            source += if random.random_bool(0.7) { " " } else { "" };
            if random.random_bool(0.2) {
                source += &format!("[{}]", Marker::ALL[random.random_range(0..Marker::ALL.len())].name());
            } else {
                source += tokens[random.random_range(0..tokens.len())];
            }
        }
        items(&source)
    })
}

/// Joins literal words as the compiler does.
fn with_phrases(items: &[Item]) -> Vec<Item> {
    let literal = |style: Style| !style.has(Style::SPACED);
    let mut joined = Vec::new();
    for item in items {
        match (joined.last_mut(), item) {
            (Some(Item::Token(phrase, flags)), Item::Token(word, style))
                if literal(*flags | *style)
                    && !style.has(Style::JOINED)
                    && (flags.has(Style::PHRASE) || joins_phrase(phrase))
                    && joins_phrase(word) =>
            {
                *phrase += &format!(" {word}");
                *flags = *flags | *style | Style::PHRASE;
            }
            _ => joined.push(item.clone()),
        }
    }
    joined
}

#[test]
fn a_phrase_prints_as_its_words_would() {
    let mut with_a_phrase = 0;
    for body in random_bodies() {
        let joined = with_phrases(&body);
        with_a_phrase += usize::from(joined.len() < body.len());
        assert_eq!(render(&joined), render(&body), "{body:?}");
    }
    assert!(with_a_phrase > 5000);
}

#[test]
fn the_fast_paths_agree_with_the_general_one() {
    for body in random_bodies() {
        assert_eq!(render(&body), render_by(Renderer::any_token, &body), "{body:?}");
    }
}
