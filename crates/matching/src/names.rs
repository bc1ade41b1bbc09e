//! What a take's name says of it. Keyed attacks and deaths can slide their feet much as a walk on the spot does, so a
//! name counts as evidence; a take with no telling name is judged by its movement alone.

/// Whole words, or the stems of words that end in one of [`ENDINGS`].
const ACTIONS: &str = "aim attack bite block cartwheel cheer climb crawl crouch dance dead death die dodge dribble drink eat \
    fall flap flip fly glide hit hitreact hop hurt impact jump kick kneel land leap lie pick pickup pirouette pull punch push reload roll shoot sit \
    sleep spellcast swim throw wave";
const STANDS: &str = "idle stand breath breathe survey wait";
const GAITS: &str = "walk run jog sprint trot canter gallop";
const ENDINGS: [&str; 3] = ["s", "ing", "ed"];

/// Whether it is named for something other than walking, running or standing.
pub(crate) fn names_an_action(name: &str) -> bool {
    has_any(name, ACTIONS)
}

pub(crate) fn names_a_stand(name: &str) -> bool {
    has_any(name, STANDS)
}

pub(crate) fn names_a_gait(name: &str) -> bool {
    has_any(name, GAITS)
}

fn has_any(name: &str, stems: &str) -> bool {
    let is_form_of = |word: &str, stem: &str| {
        // As in `dancing` and `hopping`.
        let bases = [stem, stem.trim_end_matches('e'), &[stem, &stem[stem.len() - 1..]].concat()];
        word == stem || ENDINGS.iter().any(|end| word.strip_suffix(end).is_some_and(|it| bases.contains(&it)))
    };
    words(name).iter().any(|word| stems.split_whitespace().any(|stem| is_form_of(word, stem)))
}

/// In lower case. Exporters put the armature's name before a bar.
fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut last) = (String::new(), ' ');
    for letter in name.rsplit('|').next().unwrap_or(name).chars() {
        if letter.is_uppercase() && last.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
        last = letter;
    }
    spaced.split_whitespace().map(Into::into).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_count() {
        let actions = ["Rig|Gallop_Jump", "WalkJump", "Eating", "dancing2", "Idle_HitReact_Left", "hopping"];
        assert!(actions.into_iter().all(names_an_action));
        let others = ["Attack|Walk", "stroll", "white_horse", "island_run", "soldier", "", "é"];
        assert!(!others.into_iter().any(names_an_action));
        assert!(names_a_stand("Idle_2") && !names_a_stand("standard_walk"));
    }
}
