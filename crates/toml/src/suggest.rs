//! Guessing what the author meant.

use std::collections::BTreeSet;

/// The letters of a word that are compared, since comparing is quadratic.
const LONGEST_WORD: usize = 64;
/// The most names that a message lists.
const MOST_LISTED: usize = 24;

/// The one of `names` that `word` is most likely a slip for, by Damerau-Levenshtein distance in any case.
pub fn closest<'a>(word: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.to_lowercase().chars().take(LONGEST_WORD).collect();
    let slips = |name: &'a str| {
        let known: String = name.to_lowercase().chars().take(LONGEST_WORD).collect();
        let distance = strsim::damerau_levenshtein(&word, &known);
        // One slip in three letters, as compilers allow; or a word cut short or run on, as by `mixamorig:`.
        let near = distance <= word.len().max(known.len()).max(3) / 3;
        let part = word.len().min(known.len()) >= 4 && (known.contains(&word) || word.contains(&known));
        (near || part).then_some((distance, name))
    };
    names.into_iter().filter_map(slips).min().map(|(_, name)| name)
}

/// The help for a word that is none of `names`: "did you mean", or else what there is to choose from.
pub fn suggestion<'a>(word: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let mut seen = BTreeSet::new();
    let names: Vec<_> = names.into_iter().filter(|name| seen.insert(*name)).collect();
    match closest(word, names.iter().copied()) {
        Some(likely) => format!("did you mean `{likely}`?"),
        None if names.is_empty() => "there are none".to_owned(),
        None if names.len() > MOST_LISTED => {
            format!(
                "choose from `{}` or {} more",
                names[..MOST_LISTED].join("`, `"),
                names.len() - MOST_LISTED
            )
        }
        None => format!("choose from {}", listed(&names, "or")),
    }
}

/// Words in backticks, as a sentence lists them.
pub(crate) fn listed(words: &[&str], last_link: &str) -> String {
    let quoted: Vec<String> = words.iter().map(|word| format!("`{word}`")).collect();
    match quoted.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} {last_link} {last}", others.join(", ")),
        _ => quoted.concat(),
    }
}
