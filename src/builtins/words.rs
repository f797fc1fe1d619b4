//! Words: their letters, case, plurals and forms.

use super::Run::{Function, Test};
use super::{Builtin, builtin};
use crate::fault::{Fault, Result};
use crate::term::{Number, Word};
use crate::text::{self, FormatArg};
use crate::vm::Machine;

const DOWNCASED: Builtin =
    builtin("Downcased word ?result", Function(|m, args| changed(m, args[0], str::to_lowercase)))
        .doc("The word in small letters.");

pub const ALL: &[Builtin] = &[
    DOWNCASED,
    DOWNCASED.also("Downcase", "The same as Downcased."),
    builtin("Upcased word ?result", Function(|m, args| changed(m, args[0], str::to_uppercase))).doc("The word in capitals."),
    builtin("Capitalized word ?result", Function(|m, args| changed(m, args[0], capitalized)))
        .doc("The word with a capital at its start, and after each space or underscore.")
        .example("[Capitalized red_lion ?name] the ?name", "The Red Lion"),
    builtin("Contains word part", Test(|m, args| Ok(m.word_arg(args[0])?.contains(m.word_arg(args[1])?)))).doc("True when the part occurs in the word."),
    builtin("StartsWith word prefix", Test(|m, args| Ok(m.word_arg(args[0])?.starts_with(m.word_arg(args[1])?))))
        .doc("True when the word begins with the prefix.")
        .replaceable(),
    builtin("EndsWith word suffix", Test(|m, args| Ok(m.word_arg(args[0])?.ends_with(m.word_arg(args[1])?))))
        .doc("True when the word ends with the suffix.")
        .replaceable(),
    builtin("StartsWithVowel ?x", Test(starts_with_vowel)).doc("True when ?x is a word or text that begins with a, e, i, o or u."),
    builtin("NounSingularPlural ?singular ?plural", Test(singular_plural))
        .doc("Gives a noun's plural, or a plural's singular.")
        .example("[NounSingularPlural wolf ?many] ?many", "Wolves"),
    builtin("WordLength word ?n", Function(|m, args| Ok(Word::count(m.word_arg(args[0])?.chars().count())))).doc("The number of characters in a word.").replaceable(),
    builtin("Substring word from to ?part", Function(substring))
        .doc("The characters from one position up to, but not including, another, counting from 0.")
        .example("[Substring windmill 4 8 ?part] ?part", "Mill")
        .replaceable(),
    builtin("SplitWord word separator ?words", Function(split_word))
        .doc("The parts of a word between separators. The separator `||` gives its characters.")
        .example("[SplitWord old_mill _ ?parts] ?parts", "[old mill]")
        .replaceable(),
    builtin("JoinWords list separator ?word", Function(join_words))
        .doc("The printed forms of the elements as one word, with the separator between them.")
        .example("[JoinWords [wind mill] || ?word] ?word", "Windmill")
        .replaceable(),
    builtin("WordNumber ?word ?number", Test(word_number))
        .doc("The number that a word spells, or the word for a number. It fails for a word that spells none.")
        .example("[WordNumber |41| ?n] [set ?m = ?n + 1] ?m", "42")
        .replaceable(),
    builtin("StringForm x ?word", Function(|m, args| string_form(m, args[0]).and_then(|form| m.new_word(&form)))).doc("The printed form of any value, as one word."),
    builtin("Rendered text ?word", Function(|m, args| m.plain_text(args[0]).and_then(|text| m.new_word(&text))))
        .doc("A text as it would print in the middle of a sentence, as one word.")
        .example("[Rendered \"well, well\" ?word] [WordLength ?word ?n] ?n", "10")
        .replaceable(),
    builtin("Format pattern list ?word", Function(format))
        .doc("Fills each `{i}`, `{i,width}` or `{i:style}` in the pattern with element i. The styles are `F2` for two decimals, `N2` for the same with commas, `D3` for three digits, and `0.00`.")
        .example("[Format |{0:N2} gold| [1234.5] ?price] ?price", "1,234.50 gold"),
    builtin("Closest word candidates ?nearest", Function(closest))
        .doc("Up to three of the candidates that the word may be a misspelling of, the likeliest first.")
        .example("[Closest wich [wolf witch troll] ?nearest] ?nearest", "[witch]")
        .replaceable(),
];

fn changed(m: &mut Machine, word: Word, change: impl FnOnce(&str) -> String) -> Result<Word> {
    let changed = change(m.word_arg(word)?);
    m.new_word(&changed)
}

fn capitalized(word: &str) -> String {
    word.split_inclusive([' ', '_']).map(|part| text::spell(part, text::Style::CAPITAL)).collect()
}

fn starts_with_vowel(m: &mut Machine, args: &[Word]) -> Result<bool> {
    let word = if args[0].is_text() { m.heap.view(args[0]).next() } else { Some(args[0]) };
    Ok(word
        .and_then(|word| m.symbols.as_str(word))
        .is_some_and(|word| word.starts_with(|c| "aeiouAEIOU".contains(c))))
}

fn singular_plural(m: &mut Machine, args: &[Word]) -> Result<bool> {
    if !args[0].is_ref() {
        let plural = changed(m, args[0], text::plural)?;
        return Ok(m.heap.unify_atomic(args[1], plural));
    }
    let plural = m.word_arg(args[1])?;
    let singular = text::singular(plural)
        .ok_or_else(|| Fault::new(format!("`{plural}` does not look like the plural of any noun")))?;
    let singular = m.new_word(&singular)?;
    Ok(m.heap.unify_atomic(args[0], singular))
}

fn substring(m: &mut Machine, args: &[Word]) -> Result<Word> {
    let (from, to) = (m.int_arg(args[1])?.max(0) as usize, m.int_arg(args[2])?.max(0) as usize);
    changed(m, args[0], |word| word.chars().take(to).skip(from).collect())
}

fn split_word(m: &mut Machine, args: &[Word]) -> Result<Word> {
    let (word, separator) = (m.word_arg(args[0])?.to_owned(), m.word_arg(args[1])?.to_owned());
    m.afford(24 * word.len())?;
    let parts = word.split(&separator).filter(|part| !(separator.is_empty() && part.is_empty()));
    let parts: Vec<_> = parts.map(|part| m.symbols.word(part)).collect();
    Ok(m.heap.list(&parts))
}

fn string_form(m: &mut Machine, value: Word) -> Result<String> {
    match value {
        _ if value.is_ref() => Err(m.expected("a value", value)),
        _ if value.is_text() => m.plain_text(value),
        _ => m.printer().output(value),
    }
}

fn join_words(m: &mut Machine, args: &[Word]) -> Result<Word> {
    let (separator, mut joined) = (m.word_arg(args[1])?.to_owned(), String::new());
    for (position, element) in m.list_arg(args[0])?.into_iter().enumerate() {
        let form = string_form(m, element)?;
        m.afford_more(joined.len(), separator.len() + form.len())?;
        joined.extend([if position > 0 { &separator } else { "" }, &form]);
    }
    m.new_word(&joined)
}

fn word_number(m: &mut Machine, args: &[Word]) -> Result<bool> {
    if args[0].is_ref() {
        let word = m.number_arg(args[1])?.to_string();
        let word = m.new_word(&word)?;
        return Ok(m.heap.unify_atomic(args[0], word));
    }
    m.word_arg(args[0])?;
    let read = m.read_token(args[0]);
    Ok(m.symbols.as_number(read).is_some() && m.heap.unify_atomic(args[1], read))
}

fn format(m: &mut Machine, args: &[Word]) -> Result<Word> {
    let (mut values, mut longest, mut held) = (Vec::new(), 0, 0);
    for value in m.list_arg(args[1])? {
        values.push(match m.symbols.as_number(value) {
            Some(Number::Int(n)) => FormatArg::Int(n),
            Some(Number::Float(x)) => FormatArg::Float(x),
            None => {
                let word = string_form(m, value)?;
                m.afford_more(held, word.len())?;
                (longest, held) = (word.len().max(longest), held + word.len());
                FormatArg::Word(word)
            }
        });
    }
    let holes = m.word_arg(args[0])?.matches('{').count();
    m.afford(holes.saturating_mul(longest + 1000))?;
    let filled = text::format(m.word_arg(args[0])?, &values).map_err(Fault::new)?;
    m.new_word(&filled)
}

fn closest(m: &mut Machine, args: &[Word]) -> Result<Word> {
    let candidates = m.list_arg(args[1])?;
    let names = candidates.iter().filter_map(|&candidate| m.symbols.as_str(candidate));
    let nearest: Vec<_> =
        crate::suggest::closest(m.word_arg(args[0])?, names).into_iter().map(str::to_owned).collect();
    let nearest: Vec<_> = nearest.iter().map(|name| m.symbols.word(name)).collect();
    Ok(m.heap.list(&nearest))
}
