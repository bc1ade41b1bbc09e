//! From casts and edits, as they are written, to entries that each have one character and know their notes.

use std::ops::Range;

use legwork_toml::Faults;

use crate::keys::Cast;
use crate::{Actor, CharacterName, Diagnostic, Scene, Share};

/// How many of `count` each share gets, by the largest remainder (Hamilton's method).
fn apportion(shares: &[f64], count: usize) -> Vec<usize> {
    let sum: f64 = shares.iter().sum();
    let quotas: Vec<f64> = shares.iter().map(|share| share / sum * count as f64).collect();
    let mut counts: Vec<usize> = quotas.iter().map(|&quota| quota as usize).collect();
    let mut order: Vec<usize> = (0..shares.len()).collect();
    order.sort_by(|&a, &b| quotas[b].fract().total_cmp(&quotas[a].fract()));
    let left = count.saturating_sub(counts.iter().sum());
    order.into_iter().take(left).for_each(|index| counts[index] += 1);
    counts
}

/// Replaces each entry that has a `cast` by one for each of its characters.
pub(crate) fn split_casts(scene: &mut Scene, faults: &mut Faults) {
    for mut entry in std::mem::take(&mut scene.actors) {
        let Some(cast) = entry.cast.take() else {
            scene.actors.push(entry);
            continue;
        };
        let Cast(mut shares) = cast.value;
        shares.retain(|_, share| *share > 0.0);
        if shares.is_empty() {
            let fault = Diagnostic::new(&cast.span, "the cast has nobody in it");
            faults.add(fault.with_help("give a character a share above 0"));
        }
        let (mut first, of) = (0, entry.count.unwrap_or(1));
        let counts = apportion(&Vec::from_iter(shares.values().copied()), of);
        for (value, count) in shares.into_keys().zip(counts).filter(|&(_, count)| count > 0) {
            let mut part = entry.clone();
            (part.character, part.count) = (CharacterName { value }, entry.count.map(|_| count));
            part.share = Some(Share { first, of });
            scene.actors.push(part);
            first += count;
        }
    }
}

/// Tells each entry who is removed from it, and which orders its members are given by edits.
pub(crate) fn hand_out_edits(scene: &mut Scene) {
    for edit in scene.edits.clone() {
        let named: Vec<_> = edit.actors.iter().flat_map(|name| scene.members_named(name)).collect();
        for Members { entry, within, .. } in named {
            let entry = &mut scene.actors[entry];
            if edit.remove {
                entry.removed.extend(within);
            } else if let Some(from) = &edit.from {
                let (at, orders, span) = (from.value, edit.orders.clone(), edit.span.clone());
                entry.redirects.push(Redirect { members: within, at, orders, span });
            }
        }
    }
}

/// The orders of an edit, for some members of one entry.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Redirect {
    /// By their places in the entry.
    pub members: Range<usize>,
    /// When, in seconds.
    pub at: f64,
    /// What they are told.
    pub orders: crate::Orders,
    /// The edit.
    pub span: crate::Span,
}

/// Neighbouring members of one entry.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Members {
    /// Its index among the scene's.
    pub entry: usize,
    /// Their places in it.
    pub within: Range<usize>,
    /// Their places among all of the scene's actors, the removed ones included.
    pub places: Range<usize>,
}

impl Scene {
    /// The actor of this name, or all of the crowd.
    pub fn members_named(&self, name: &str) -> Vec<Members> {
        let (mut first, mut found) = (0, Vec::new());
        for (index, entry) in self.actors.iter().enumerate() {
            let count = entry.count.unwrap_or(1);
            let within =
                if *entry.name == name { Some(0..count) } else { entry.member(name).map(|at| at..at + 1) };
            found.extend(within.map(|within| Members {
                entry: index,
                places: first + within.start..first + within.end,
                within,
            }));
            first += count;
        }
        found
    }

    /// The entry that makes the actor of this name, and that actor's place among all of the scene's.
    pub fn find_actor(&self, name: &str) -> Option<(&Actor, usize)> {
        let mut first = 0;
        self.actors.iter().find_map(|entry| {
            let before = first;
            first += entry.count.unwrap_or(1);
            Some((entry, before + entry.member(name)?))
        })
    }
}

impl Actor {
    /// The place in this entry of the actor of this name.
    fn member(&self, name: &str) -> Option<usize> {
        let rest = name.strip_prefix(self.name.as_str())?;
        let Some(count) = self.count else { return rest.is_empty().then_some(0) };
        let number: usize = rest.strip_prefix('.')?.parse().ok()?;
        let member = number.checked_sub(self.share.map_or(0, |share| share.first))?;
        (member < count && self.name_of(member) == name).then_some(member)
    }
}

#[cfg(test)]
mod tests {
    use super::apportion;

    #[test]
    fn shares_are_exact_and_always_add_up() {
        assert_eq!(apportion(&[3.0, 1.0], 40), [30, 10]);
        assert_eq!(apportion(&[0.1, 0.2, 0.7], 10), [1, 2, 7]);
        assert_eq!(apportion(&[1.0, 1.0, 1.0], 10), [4, 3, 3]);
        assert_eq!(apportion(&[1.0, 9.0], 1), [0, 1]);
    }
}
