//! The HIERARCHY section.

use glam::Vec3;
use legwork_skeleton::{Joint, Transform};

use crate::error::{Result, fail};
use crate::limits::Limit;
use crate::repair::node_name;
use crate::text::{Numbers, Word, Words};

/// The longest name of a joint, in bytes. Each End Site copies one, so it must be bounded.
const LONGEST_NAME: usize = 1024;

/// The most channels of one joint: three axes of three quantities, and room for repeats.
const MOST_CHANNELS: usize = 18;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quantity {
    Position,
    Rotation,
    Scale,
}

/// What one column of the rows means.
#[derive(Clone, Copy)]
pub(super) struct Channel {
    pub column: usize,
    pub quantity: Quantity,
    pub axis: usize,
}

#[derive(Default)]
pub(super) struct Hierarchy {
    pub joints: Vec<Joint>,
    pub is_bone: Vec<bool>,
    /// Those of each joint, in the file's order.
    pub channels: Vec<Vec<Channel>>,
    /// The number of values in a row.
    pub width: usize,
}

/// Reads up to and including the word MOTION.
pub(super) fn read(words: &mut Words, numbers: &Numbers) -> Result<Hierarchy> {
    let mut hierarchy = Hierarchy::default();
    let mut open: Vec<usize> = Vec::new();
    while let Some(word) = words.next() {
        Limit::Joints.check(hierarchy.joints.len())?;
        Limit::Depth.check(open.len())?;
        match (word.text.to_ascii_uppercase().as_str(), open.last().copied()) {
            ("HIERARCHY", None) => {}
            ("MOTION", None) => break,
            ("MOTION", Some(joint)) => {
                fail!(at word.at; "joint `{}` is never closed with `}}`", hierarchy.joints[joint].name)
            }
            ("ROOT" | "JOINT", parent) => {
                let name = node_name(words.line_until('{'), hierarchy.joints.len());
                open.push(hierarchy.open(words, name, parent, true)?);
            }
            ("END" | "ENDSITE", Some(parent)) => {
                words.line_until('{');
                let name = format!("{}_end", hierarchy.joints[parent].name);
                open.push(hierarchy.open(words, name, Some(parent), false)?);
            }
            ("OFFSET", Some(joint)) => {
                let mut offset = Vec3::ZERO;
                for value in offset.as_mut() {
                    *value = numbers.read(expect(words, "three numbers after OFFSET")?)? as f32;
                }
                hierarchy.joints[joint].rest.translation = offset;
            }
            ("CHANNELS", Some(joint)) => hierarchy.read_channels(words, joint)?,
            ("}", Some(_)) => _ = open.pop(),
            (_, Some(_)) => {
                fail!(at word.at; "expected OFFSET, CHANNELS, JOINT, End Site or `}}`, found {}", word.quoted())
            }
            (_, None) => fail!(at word.at; "expected HIERARCHY, ROOT or MOTION, found {}", word.quoted()),
        }
    }
    if let Some(&joint) = open.last() {
        fail!(at words.location(); "the file ends inside joint `{}`", hierarchy.joints[joint].name);
    }
    if hierarchy.joints.is_empty() {
        fail!(at words.location(); "there is no ROOT");
    }
    Ok(hierarchy)
}

impl Hierarchy {
    fn open(
        &mut self,
        words: &mut Words,
        name: String,
        parent: Option<usize>,
        is_bone: bool,
    ) -> Result<usize> {
        if is_bone && name.len() > LONGEST_NAME {
            fail!(at words.location(); "a joint's name is over the limit of {LONGEST_NAME} bytes");
        }
        let brace = expect(words, "`{`")?;
        if brace.text != "{" {
            fail!(at brace.at; "expected `{{` after joint `{name}`, found {}", brace.quoted());
        }
        if parent.is_some_and(|parent| !self.is_bone[parent]) {
            fail!(at brace.at; "an End Site cannot hold another joint");
        }
        self.joints.push(Joint::new(name, parent, Transform::IDENTITY));
        self.is_bone.push(is_bone);
        self.channels.push(Vec::new());
        Ok(self.joints.len() - 1)
    }

    fn read_channels(&mut self, words: &mut Words, joint: usize) -> Result<()> {
        let count = expect(words, "the number of channels")?;
        let Ok(count) = count.text.parse::<usize>() else {
            fail!(at count.at; "expected the number of channels, found {}", count.quoted());
        };
        for _ in 0..count {
            let word = expect(words, "a channel")?;
            let Some((axis, quantity)) = channel_named(&word.text.to_ascii_lowercase()) else {
                fail!(at word.at; "expected {count} channels such as Xposition or Zrotation, found {}", word.quoted());
            };
            if self.channels[joint].len() == MOST_CHANNELS {
                fail!(at word.at; "a joint is over the limit of {MOST_CHANNELS} channels");
            }
            self.channels[joint].push(Channel { column: self.width, quantity, axis });
            self.width += 1;
        }
        Ok(())
    }
}

fn channel_named(name: &str) -> Option<(usize, Quantity)> {
    let (axis, quantity) = name.split_at_checked(1)?;
    let quantity = match quantity {
        "position" => Quantity::Position,
        "rotation" => Quantity::Rotation,
        "scale" => Quantity::Scale,
        _ => return None,
    };
    Some(("xyz".find(axis)?, quantity))
}

pub(super) fn expect<'a>(words: &mut Words<'a>, wanted: &str) -> Result<Word<'a>> {
    match words.next() {
        Some(word) => Ok(word),
        None => fail!(at words.location(); "expected {wanted}, but the file ends"),
    }
}
