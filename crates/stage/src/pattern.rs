//! Names with wildcards.

use globset::{GlobBuilder, GlobMatcher};

use crate::error::{Error, Result};

/// In bytes: five times the longest name in a scene, and far below what the matcher refuses to compile.
const LONGEST_PATTERN: usize = 1024;

/// A name in which `*` is any text. Nothing else is special, since models name their meshes `Cube[2]`.
pub(crate) struct Pattern(GlobMatcher);

impl Pattern {
    pub fn new(text: &str) -> Result<Self> {
        if text.len() > LONGEST_PATTERN {
            return Err(Error::new(format!(
                "the pattern `{text:.40}...` is over the limit of {LONGEST_PATTERN} bytes"
            )));
        }
        let mut glob: Vec<char> =
            text.split('*').map(globset::escape).collect::<Vec<_>>().join("*").chars().collect();
        // To globset, two stars in a row stand for folders.
        glob.dedup_by(|a, b| (*a, *b) == ('*', '*'));
        let glob =
            GlobBuilder::new(&String::from_iter(glob)).backslash_escape(false).build().map_err(Error::new)?;
        Ok(Self(glob.compile_matcher()))
    }

    pub fn fits(&self, name: &str) -> bool {
        self.0.is_match(name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fits(pattern: &str, name: &str) -> bool {
        Pattern::new(pattern).unwrap().fits(name)
    }

    #[test]
    fn a_star_stands_for_any_text() {
        assert!(["Round_Shield", "*", "*_S*d", "R*d_*", "R**d"].iter().all(|it| fits(it, "Round_Shield")));
        assert!(
            !["Round", "*Sword", "Round_S*Shield", "*S*R*", ""].iter().any(|it| fits(it, "Round_Shield"))
        );
        assert!(fits("a*b", "a/\n.b") && !fits("**/b", "b"));
    }

    #[test]
    fn nothing_else_is_special() {
        for name in ["Cube[2]", "[!a]", "a?", "{a,b}", "a\\", "]", "épée", "a.", ""] {
            assert!(fits(name, name) && fits(&format!("*{name}"), &format!("x{name}")), "{name}");
        }
        assert!(!fits("Cube[2]", "Cube2") && !fits("a?", "ab") && !fits("{a,b}", "a") && !fits("a", "A"));
    }

    #[test]
    fn the_longest_pattern_works_and_a_longer_one_is_refused() {
        assert!(fits(&"a*".repeat(LONGEST_PATTERN / 2), &"a".repeat(LONGEST_PATTERN)));
        assert!(Pattern::new(&"a".repeat(LONGEST_PATTERN + 1)).is_err());
    }
}
