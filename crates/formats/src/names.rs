//! Names that are distinct, and that a format can spell.

use std::collections::BTreeMap;

/// The names that are taken. Case does not tell two apart, since Unreal and some file systems ignore it.
#[derive(Default)]
pub(crate) struct Names(BTreeMap<String, usize>);

impl Names {
    /// `wanted`, with a number after it if need be, which is then taken.
    pub fn take(&mut self, wanted: &str) -> String {
        let (key, mut name) = (wanted.to_lowercase(), wanted.to_owned());
        // Counting goes on from the last time, so that many of one name cost no more than any others.
        let mut count = self.0.get(&key).copied().unwrap_or(1);
        while self.has(&name) {
            count += 1;
            name = format!("{wanted}_{count}");
        }
        self.0.insert(name.to_lowercase(), 1);
        self.0.insert(key, count);
        name
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(&name.to_lowercase())
    }
}

/// In ASCII letters, digits and `_`, with no digit first: all that USD allowed before 24.03. A letter of
/// another script becomes its code point, so that such names stay apart.
pub(crate) fn identifier(name: &str) -> String {
    let mut spelt = String::new();
    for letter in name.chars() {
        match letter {
            _ if letter.is_ascii_alphanumeric() => spelt.push(letter),
            _ if letter.is_alphanumeric() => spelt += &format!("u{:04x}", u32::from(letter)),
            _ => spelt.push('_'),
        }
    }
    if spelt.chars().next().is_none_or(|first| first.is_ascii_digit()) { format!("_{spelt}") } else { spelt }
}

/// A distinct USD identifier for each name. Those that need no change are served first.
pub fn identifiers<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Vec<String> {
    let spell = |name: S| {
        let spelt = identifier(name.as_ref());
        (spelt != name.as_ref(), spelt)
    };
    let (mut spelt, mut taken): (Vec<_>, _) = (names.into_iter().map(spell).collect(), Names::default());
    for changed in [false, true] {
        spelt.iter_mut().filter(|it| it.0 == changed).for_each(|(_, name)| *name = taken.take(name));
    }
    spelt.into_iter().map(|(_, name)| name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_are_distinct_and_sound_names_are_kept() {
        let names = ["a.0", "a_0", "a_0", "A 0", "7", "", "蜘蛛", "it's \"x\""];
        let wanted = ["a_0_3", "a_0", "a_0_2", "A_0_4", "_7", "_", "u8718u86db", "it_s__x_"];
        assert_eq!(identifiers(names), wanted);
    }
}
