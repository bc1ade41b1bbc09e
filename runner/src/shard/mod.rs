//! `--shard I/N`: one share of a command's work, which needs no word with the others.

mod receipt;

use std::path::{Path, PathBuf};
use std::str::FromStr;

pub(crate) use receipt::{Receipt, Recipe};

/// More than a scheduler's arrays usually hold.
const MOST_SHARDS: usize = 10_000;

/// Share `index` of `count`, from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shard {
    pub index: usize,
    pub count: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = |(index, count): (&str, &str)| index.parse().ok().zip(count.parse().ok());
        match text.split_once('/').and_then(numbers) {
            None => Err("expected two whole numbers, as in 0/8".into()),
            Some((_, count)) if !(1..=MOST_SHARDS).contains(&count) => {
                Err(format!("there can be from 1 to {MOST_SHARDS} shards"))
            }
            Some((index, count)) if index >= count => {
                Err(format!("shards are counted from 0, so the last is {}/{count}", count - 1))
            }
            Some((index, count)) => Ok(Self { index, count }),
        }
    }
}

impl Shard {
    /// Whether the item at this place in a list is its own. Items are dealt in turn, since neighbours tend to cost alike.
    fn has(self, place: usize) -> bool {
        place % self.count == self.index
    }

    /// Whether it does what only one may.
    pub fn is_first(self) -> bool {
        self.index == 0
    }

    /// It and the others.
    pub fn all(self) -> impl Iterator<Item = Self> {
        (0..self.count).map(move |index| Self { index, ..self })
    }

    /// Its own file in place of one that all would write: crowd.usd becomes crowd.1-of-3.usd.
    pub fn file(self, path: &Path) -> PathBuf {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!(".{}-of-{}", self.index, self.count));
        path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
    }
}

/// The items of a shard, or with none all of them.
pub(crate) fn share<T>(shard: Option<Shard>, items: Vec<T>) -> Vec<T> {
    let is_own = |place| shard.is_none_or(|shard| shard.has(place));
    items.into_iter().enumerate().filter_map(|(place, item)| is_own(place).then_some(item)).collect()
}

/// The line that says that an output was skipped.
pub(crate) fn kept(path: &Path) -> String {
    format!("skipped {}: it is up to date", path.display())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shards_name_goes_before_the_last_extension() {
        let shard: Shard = "1/3".parse().unwrap();
        assert_eq!(shard.file(Path::new("a.b/shot.v2.usd")), Path::new("a.b/shot.v2.1-of-3.usd"));
        assert_eq!(shard.file(Path::new("results")), Path::new("results.1-of-3"));
    }
}
