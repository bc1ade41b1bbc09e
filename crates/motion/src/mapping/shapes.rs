//! Pairs blend shapes by name.

use legwork_skeleton::Rig;

use super::Mapping;
use crate::{Motion, ShapeChannel};

/// One of a motion's blend shapes driving one of a rig's. Several that drive the same shape add up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShapeLink {
    /// Its place among [`Rig::shapes`].
    pub shape: usize,
    /// Its place among [`Motion::shapes`].
    pub channel: usize,
    /// What the channel's weights are multiplied by.
    pub gain: f32,
}

impl ShapeLink {
    /// A link that plays the weights as they are.
    pub fn new(shape: usize, channel: usize) -> Self {
        Self { shape, channel, gain: 1.0 }
    }
}

impl Mapping {
    /// Every link between blend shapes.
    pub fn shape_links(&self) -> &[ShapeLink] {
        &self.shapes
    }

    /// Replaces them.
    pub fn set_shape_links(&mut self, links: Vec<ShapeLink>) {
        self.shapes = links;
    }

    /// The blend shapes of `motion` that drive nothing.
    pub fn unused_shapes<'a>(&'a self, motion: &'a Motion) -> impl Iterator<Item = &'a ShapeChannel> {
        let unused = |(index, _): &(usize, _)| self.shapes.iter().all(|link| link.channel != *index);
        motion.shapes.iter().enumerate().filter(unused).map(|(_, shape)| shape)
    }
}

/// Gives each shape of `rig` the channel whose name is most like its own, from its own group if there is a
/// choice. So a `smile` moves the face, the teeth and the beard. With `mirror`, left drives right.
pub(super) fn by_name(motion: &Motion, rig: &Rig, mirror: bool) -> Vec<ShapeLink> {
    let offered: Vec<[Vec<String>; 2]> = motion.shapes.iter().map(|shape| spellings(&shape.name)).collect();
    let links = rig.shapes().enumerate().filter_map(|(index, (group, shape))| {
        let mut own = spellings(&shape.name);
        own.iter_mut().flatten().filter(|_| mirror).for_each(swap_side);
        let own = own.map(|words| words.concat());
        let candidates =
            motion.shapes.iter().zip(&offered).enumerate().filter_map(|(id, (channel, words))| {
                let [whole, bare] = words.each_ref().map(|words| words.concat());
                let is_home = channel.group == group.name;
                let likeness =
                    [whole == own[0], whole == own[1] || bare == own[0]].iter().position(|&same| same)?;
                (is_home || !channel.keeps_to_group).then_some((
                    likeness,
                    !is_home,
                    channel.name != shape.name,
                    id,
                ))
            });
        Some(ShapeLink::new(index, candidates.min()?.3))
    });
    links.collect()
}

/// The words of a name, and of that name without its prefix. Only Maya's `blendShape1.` is sure to mean
/// nothing: `brow.down` is not `mouth.down`.
fn spellings(name: &str) -> [Vec<String>; 2] {
    match name.split_once(['.', ':']) {
        Some((prefix, bare)) if prefix.to_lowercase().contains("blend") => [bare; 2],
        Some((_, bare)) => [name, bare],
        None => [name; 2],
    }
    .map(words)
}

/// In lower case, with sides spelt out: `eyeBlink_L` and `Eye Blink Left` give the same.
fn words(name: &str) -> Vec<String> {
    // A sign tells `Brow+` from `Brow-`, but between words a hyphen is only a gap.
    let is_gap = |letter| matches!(letter, '_' | '.' | ':') || (letter == '-' && !name.ends_with('-'));
    let spelt = |word: String| match &*word {
        "l" => "left".into(),
        "r" => "right".into(),
        _ => word,
    };
    legwork_skeleton::names::words(name, is_gap).into_iter().map(spelt).collect()
}

fn swap_side(word: &mut String) {
    match word.as_str() {
        "left" => "right".clone_into(word),
        "right" => "left".clone_into(word),
        _ => {}
    }
}
