//! Guessing what the author meant.

use serde_json::Value as Json;

/// The candidate that `word` is most likely a slip for.
pub(crate) fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.to_lowercase().chars().take(LONGEST_WORD).collect();
    let slips = |candidate: &'a str| {
        let known: String = candidate.to_lowercase().chars().take(LONGEST_WORD).collect();
        let distance = strsim::damerau_levenshtein(&word, &known);
        // One slip in three letters, as compilers allow; or a word cut short or run on.
        let near = distance <= word.len().max(known.len()).max(3) / 3;
        let part = word.len().min(known.len()) >= 4 && (known.contains(&word) || word.contains(&known));
        (near || part).then_some((distance, candidate))
    };
    candidates.into_iter().filter_map(slips).min().map(|(_, candidate)| candidate)
}

/// The letters of a word that are compared, since comparing is quadratic.
const LONGEST_WORD: usize = 64;

/// "Did you mean", or else what there is to choose from.
pub(crate) fn among(word: &str, candidates: &[&str]) -> String {
    match closest(word, candidates.iter().copied()) {
        Some(likely) => format!("did you mean `{likely}`?"),
        None if candidates.is_empty() => "there are none".to_owned(),
        None if candidates.len() > MOST_LISTED => {
            let more = candidates.len() - MOST_LISTED;
            format!("choose from `{}` or {more} more", candidates[..MOST_LISTED].join("`, `"))
        }
        None => format!("choose from {}", listed(candidates, "or")),
    }
}

/// The most names that a message lists.
const MOST_LISTED: usize = 24;

/// The help for a name that is not one of `names`: "did you mean", or else what there is to choose from.
#[doc(hidden)]
pub fn suggestion<'a>(name: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let mut seen = std::collections::BTreeSet::new();
    among(name, &names.into_iter().filter(|name| seen.insert(*name)).collect::<Vec<_>>())
}

/// Words in backticks, as a sentence lists them.
pub(crate) fn listed(words: &[&str], last_link: &str) -> String {
    let quoted: Vec<String> = words.iter().map(|word| format!("`{word}`")).collect();
    match quoted.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} {last_link} {last}", others.join(", ")),
        _ => quoted.concat(),
    }
}

/// The titles of the tables of `schema` that have `key`.
pub(crate) fn homes_of<'a>(key: &str, schema: &'a Json, homes: &mut Vec<&'a str>) {
    if schema["properties"].get(key).is_some() {
        homes.extend(schema["title"].as_str());
    }
    let properties = schema["properties"].as_object().into_iter().flat_map(|keys| keys.values());
    for inner in properties.chain(schema.get("items")).chain(schema.get("additionalProperties")) {
        homes_of(key, inner, homes);
    }
}
