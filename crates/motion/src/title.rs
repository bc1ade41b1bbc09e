//! What a take's name says of it. Keyed attacks and deaths can slide their feet much as a walk on the spot does, so a
//! name counts as evidence; a take with no telling name is judged by its movement alone.

/// Whole words, or the stems of words that end in one of [`ENDINGS`].
const ACTIONS: &str = "aim attack bite block carry cartwheel cheer climb crawl crouch dance dead death die dodge dribble drink eat \
    fall flap flip fly glide hit hitreact hold hop hurt impact jump kick kneel land leap lie pick pickup pirouette pull punch push reload roll shoot sit \
    sleep spellcast swim throw wave";
const STANDS: &str = "idle stand breath breathe survey wait";
const GAITS: &str = "walk run jog sprint trot canter gallop";
/// What says that a gait does not go straight ahead, or not all the time.
const ASIDES: &str =
    "back backward bwd end idle l left r reverse right side sideways start stop strafe to turn";
const ENDINGS: [&str; 3] = ["s", "ing", "ed"];

/// The words of a take's name, as evidence of what it does.
#[derive(Clone, Debug)]
pub struct Title(Vec<String>);

impl Title {
    /// Exporters put the armature's name before a bar, and that is passed over.
    pub fn of(name: &str) -> Self {
        let own = name.rsplit('|').next().unwrap_or(name);
        Self(legwork_skeleton::names::words(own, |letter| !letter.is_alphabetic()))
    }

    /// Whether it is named for something other than walking, running or standing.
    pub fn names_an_action(&self) -> bool {
        self.has_any(ACTIONS)
    }

    /// Whether it is named as an idle.
    pub fn names_a_stand(&self) -> bool {
        self.has_any(STANDS)
    }

    /// Whether it is named as a walk or a run of any kind.
    pub fn names_a_gait(&self) -> bool {
        self.has_any(GAITS)
    }

    /// Whether it names a gait, and nothing that would take it any way but ahead.
    pub(crate) fn names_a_gait_ahead(&self) -> bool {
        self.names_a_gait() && !self.has_any(ASIDES) && !self.names_an_action()
    }

    /// Whether it names a gait and says no more. Any other word might mean `back`.
    pub(crate) fn names_only_a_gait(&self) -> bool {
        self.0.len() == 1 && self.names_a_gait()
    }

    fn has_any(&self, stems: &str) -> bool {
        let is_form_of = |word: &str, stem: &str| {
            // As in `dancing` and `hopping`.
            let bases = [stem, stem.trim_end_matches('e'), &[stem, &stem[stem.len() - 1..]].concat()];
            word == stem
                || ENDINGS.iter().any(|end| word.strip_suffix(end).is_some_and(|it| bases.contains(&it)))
        };
        self.0.iter().any(|word| stems.split_whitespace().any(|stem| is_form_of(word, stem)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_count() {
        let actions = ["Rig|Gallop_Jump", "WalkJump", "Eating", "dancing2", "Idle_HitReact_Left", "hopping"];
        assert!(actions.into_iter().all(|name| Title::of(name).names_an_action()));
        let others = ["Attack|Walk", "stroll", "white_horse", "island_run", "soldier", "", "é"];
        assert!(!others.into_iter().any(|name| Title::of(name).names_an_action()));
        assert!(Title::of("Idle_2").names_a_stand() && !Title::of("standard_walk").names_a_stand());
        let is_ahead = |name| Title::of(name).names_a_gait_ahead();
        assert!(is_ahead("Running_B") && !is_ahead("Walking_Backwards") && !is_ahead("RunToStop"));
    }
}
