//! Reading the names that artists give to joints, blend shapes and takes.

/// The words of a name, in lower case. A word ends at a character that `is_gap`, which is dropped, and before a
/// capital that is next to a small letter.
///
/// ```
/// let words = legwork_skeleton::names::words("LUpperArm_02", |letter| !letter.is_alphabetic());
/// assert_eq!(words, ["l", "upper", "arm"]);
/// ```
pub fn words(name: &str, is_gap: impl Fn(char) -> bool) -> Vec<String> {
    let (letters, mut spaced) = (Vec::from_iter(name.chars()), String::new());
    for (index, &letter) in letters.iter().enumerate() {
        let is_lower = |at: usize| letters.get(at).is_some_and(|letter| letter.is_lowercase());
        if is_gap(letter) || letter.is_uppercase() && (is_lower(index.wrapping_sub(1)) || is_lower(index + 1))
        {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase().filter(|&letter| !is_gap(letter)));
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
