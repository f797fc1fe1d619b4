//! Plurals and singulars: the table in `nouns.txt`, and then the regular rules.

use std::sync::LazyLock;

use hashbrown::HashMap;

use super::case::write_capitalized;
use super::english::inflect;

const TABLE: &str = include_str!("nouns.txt");

static PLURALS: LazyLock<Irregulars> = LazyLock::new(|| Irregulars::new(rows()));
static SINGULARS: LazyLock<Irregulars> =
    LazyLock::new(|| Irregulars::new(rows().map(|(one, many)| (many, one))));

fn rows() -> impl Iterator<Item = (&'static str, &'static str)> {
    TABLE.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(' '))
}

/// The table, read in one direction.
#[derive(Default)]
struct Irregulars {
    words: HashMap<&'static str, &'static str>,
    endings: Vec<(&'static str, &'static str)>,
}

impl Irregulars {
    fn new(rows: impl Iterator<Item = (&'static str, &'static str)>) -> Irregulars {
        let mut table = Irregulars::default();
        for (from, to) in rows {
            match from.strip_prefix('-').zip(to.strip_prefix('-')) {
                Some(ending) => table.endings.push(ending),
                None => _ = table.words.entry(from).or_insert(to),
            }
        }
        table
    }

    fn convert(&self, noun: &str) -> Option<String> {
        let key = noun.to_ascii_lowercase().replace([' ', '_'], "-");
        let last_word = key.rsplit('-').next()?;
        let whole_word = |word| self.words.get_key_value(word).map(|(from, to)| (*from, *to));
        let (from, to) = (whole_word(key.as_str()).or_else(|| whole_word(last_word)))
            .or_else(|| self.endings.iter().copied().find(|(ending, _)| key.ends_with(ending)))?;
        let (stem, old) = noun.split_at(noun.len() - from.len());
        let mut converted = String::from(stem);
        let separator = old.matches([' ', '_']).next().unwrap_or("-");
        write_in_case_of(&mut converted, &to.replace('-', separator), old);
        Some(converted)
    }
}

fn write_in_case_of(out: &mut String, new: &str, old: &str) {
    if !old.contains(char::is_lowercase) {
        out.push_str(&new.to_uppercase());
    } else if old.starts_with(char::is_uppercase) {
        write_capitalized(out, new);
    } else {
        out.push_str(new);
    }
}

pub fn plural(noun: &str) -> String {
    PLURALS.convert(noun).unwrap_or_else(|| {
        let mut plural = String::from(noun);
        inflect(&mut plural, 0, "s");
        plural
    })
}

/// `None` if the word does not look like a plural.
pub fn singular(noun: &str) -> Option<String> {
    SINGULARS.convert(noun).or_else(|| {
        if noun.ends_with("ss") || PLURALS.convert(noun).is_some() {
            return None;
        }
        if let Some(stem) = noun.strip_suffix("ies") {
            return Some(format!("{stem}y"));
        }
        let after_hiss = ["ches", "shes", "sses", "xes", "zzes"].iter().any(|ending| noun.ends_with(ending));
        noun.strip_suffix(if after_hiss { "es" } else { "s" }).map(String::from)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nouns_convert_both_ways() {
        let pairs = "hat hats, torch torches, city cities, toy toys, photo photos, bus buses, blouse blouses, \
                     child children, human humans, swordsman swordsmen, dormouse dormice, mongoose mongooses, \
                     shaman shamans, bookshelf bookshelves, oasis oases, stomach stomachs, fez fezzes, \
                     sheep sheep, glove gloves, olive olives, axe axes, zombie zombies, box boxes, \
                     Wolf Wolves, ELF ELVES, Ox Oxen, NPC NPCs, dire_wolf dire_wolves, musk ox musk oxen, \
                     Man_at_arms Men_at_arms, mother-in-law mothers-in-law, café cafés, éclair-man éclair-men";
        for pair in pairs.split(", ") {
            let words: Vec<&str> = pair.split(' ').collect();
            let (one, many) = words.split_at(words.len() / 2);
            assert_eq!(plural(&one.join(" ")), many.join(" "));
            assert_eq!(singular(&many.join(" ")), Some(one.join(" ")));
        }
        for noun in ["tidy", "", "princess", "bus", "cactus", "analysis"] {
            assert_eq!(singular(noun), None, "{noun}");
        }
    }

    #[test]
    fn the_table_is_well_formed() {
        for line in TABLE.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let (one, many) = line.split_once(' ').expect(line);
            assert!(!many.contains(' ') && line == line.to_ascii_lowercase(), "{line}");
            assert_eq!(one.starts_with('-'), many.starts_with('-'), "{line}");
        }
        let mut seen = hashbrown::HashSet::new();
        assert_eq!(rows().find(|row| !seen.insert(*row)), None);
    }
}
