//! Guessing which name an author meant.

/// Up to three of the candidates that `word` may be a slip for, likeliest first.
///
/// A name that differs only in case beats any other. The rest go by how few edits make them from `word`,
/// and then alphabetically, so the order of the candidates never matters.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    /// Comparing two words takes time in proportion to both their lengths.
    const LONGEST_WORD: usize = 64;
    let lower = word.to_lowercase();
    let length = lower.chars().count();
    let allowed =
        if length > LONGEST_WORD { 0 } else { ((length + 1) / 4).max(usize::from(length > 2)).min(3) };
    let edits = |candidate: &str| match candidate.to_lowercase() {
        candidate if candidate == lower => Some(0),
        candidate if allowed == 0 || candidate.chars().count().abs_diff(length) > allowed => None,
        // So many short names are one letter apart that it says nothing: `Ann` is no slip for `And`.
        other if length == 3 && other != candidate && strsim::hamming(&lower, &other) == Ok(1) => None,
        candidate => Some(strsim::osa_distance(&lower, &candidate)).filter(|&edits| edits <= allowed),
    };
    let mut near: Vec<(usize, &str)> = candidates
        .into_iter()
        .filter(|&candidate| candidate != word)
        .filter_map(|candidate| Some((edits(candidate)?, candidate)))
        .collect();
    near.sort_unstable();
    near.dedup();
    near.into_iter().take(3).map(|(_, candidate)| candidate).collect()
}

#[cfg(test)]
mod tests {
    use super::closest;

    #[test]
    fn case_comes_before_edits() {
        assert_eq!(closest("greet", ["Great", "Greet", "Meet"]), ["Greet", "Great"]);
    }

    #[test]
    fn swapped_letters_are_one_slip() {
        assert_eq!(closest("Wirte", ["Write", "Wait"]), ["Write"]);
    }

    #[test]
    fn short_words_are_not_slips_for_each_other() {
        assert!(closest("A", ["B", "An"]).is_empty());
        assert_eq!(closest("Cat", ["Dog", "Cut", "Cart"]), ["Cart"]);
        assert_eq!(closest("agr", ["age"]), ["age"]);
    }

    #[test]
    fn there_are_at_most_three_and_no_repeats() {
        assert_eq!(
            closest("bake", ["rake", "cake", "cake", "make", "lake", "bake"]),
            ["cake", "lake", "make"]
        );
    }
}
