//! The colours of a GIF, by splitting the group of greatest variance at its mean.
//!
//! This is exact for a picture with no more colours than the palette. color_quant's NeuQuant is not, and it
//! shifts the hue of a small actor's darker parts.

use std::collections::BTreeMap;

use glam::DVec3;

use crate::theme::Rgb;

/// The index that leaves a pixel as the frame before showed it. Every lower index is a colour.
pub(super) const UNCHANGED: u8 = 255;

/// The bits of each channel by which nearest colours are remembered.
const MEMO_BITS: usize = 7;

pub(super) struct Palette {
    pub colours: [Rgb; 256],
    count: usize,
    /// [`UNCHANGED`] where no search has been made yet.
    memo: Vec<u8>,
}

/// Colours, each with its weight, that one entry of the palette stands for.
struct Group {
    members: Vec<(DVec3, f64)>,
    mean: DVec3,
    /// The weighted sum of squares about the mean, for each channel.
    spread: DVec3,
}

impl Group {
    fn new(members: Vec<(DVec3, f64)>) -> Self {
        let total: f64 = members.iter().map(|(_, weight)| weight).sum();
        let mean = members.iter().map(|&(colour, weight)| colour * weight).sum::<DVec3>() / total;
        let spread = members.iter().map(|&(colour, weight)| (colour - mean) * (colour - mean) * weight).sum();
        Self { members, mean, spread }
    }
}

impl Palette {
    /// Splits the group with the most error until there are `most` of them.
    pub fn new(pixels: impl Iterator<Item = Rgb>, most: usize) -> Self {
        let mut counts = BTreeMap::<Rgb, f64>::new();
        pixels.for_each(|pixel| *counts.entry(pixel).or_default() += 1.0);
        let weighed = counts.into_iter().map(|(colour, count)| (DVec3::from(colour.map(f64::from)), count));
        let mut groups = vec![Group::new(weighed.collect())];
        while groups.len() < most.min(UNCHANGED.into()) {
            let error = |&index: &usize| groups[index].spread.element_sum();
            let divisible = (0..groups.len()).filter(|&index| groups[index].members.len() > 1);
            let Some(worst) = divisible.max_by(|a, b| error(a).total_cmp(&error(b))) else { break };
            let Group { members, mean, spread } = groups.swap_remove(worst);
            let axis = spread.max_position();
            let (low, high) = members.into_iter().partition(|(colour, _)| colour[axis] < mean[axis]);
            groups.extend([low, high].map(Group::new));
        }
        let mut colours = [[0; 3]; 256];
        for (colour, group) in colours.iter_mut().zip(&groups) {
            *colour = group.mean.to_array().map(|channel| channel.round() as u8);
        }
        Self { colours, count: groups.len(), memo: vec![UNCHANGED; 1 << (3 * MEMO_BITS)] }
    }

    pub fn nearest(&mut self, colour: Rgb) -> u8 {
        let cell = colour
            .iter()
            .fold(0, |cell, &channel| cell << MEMO_BITS | usize::from(channel) >> (8 - MEMO_BITS));
        if self.memo[cell] == UNCHANGED {
            let gap = |&index: &usize| {
                let gaps =
                    (0..3).map(|channel| u32::from(self.colours[index][channel].abs_diff(colour[channel])));
                gaps.map(|gap| gap * gap).sum::<u32>()
            };
            self.memo[cell] = (0..self.count).min_by_key(gap).unwrap_or(0) as u8;
        }
        self.memo[cell]
    }
}
