//! The most that one file may hold. Each is far above real use, and low enough that the refusal comes
//! before 2 GB of memory is used. docs/reference/limits.md lists them.

use legwork_skeleton::Skeleton;

use crate::error::{Result, fail};

/// In bytes.
pub(crate) const LARGEST_FILE: u64 = 512 << 20;
/// What one file's data may decode to, in bytes.
pub(crate) const MOST_DECODED: usize = 1 << 30;

/// The most joints in one body. A film character's face and body come to about 1,000.
pub const MOST_JOINTS: usize = 5000;

#[derive(Clone, Copy)]
pub(crate) enum Limit {
    Nodes,
    /// In a file that holds nothing but a body.
    Joints,
    Depth,
    /// A key is one joint's translation, rotation or scale, or one shape's weight, at one time.
    Keys,
    Triangles,
    Vertices,
    /// The objects of glTF's JSON; the groups, materials and libraries of an OBJ file.
    Parts,
    /// The joints that move one vertex.
    Influences,
    /// Of one concave polygon. Ear clipping is quadratic at worst.
    Corners,
    /// That one primitive has.
    UvSets,
    /// Of the images that are converted or joined.
    Texels,
    /// The values in all the lists and objects of glTF's JSON.
    JsonValues,
}

impl Limit {
    pub const COUNT: usize = Self::JsonValues as usize + 1;

    /// The limit, what it counts, and what to do about it.
    const fn describe(self) -> (usize, &'static str, &'static str) {
        match self {
            Self::Nodes => (200_000, "joints and other nodes", "join meshes, or export less of the scene"),
            Self::Joints => {
                (MOST_JOINTS, "joints", "export one character, with only the bones that deform it")
            }
            Self::Depth => (1_000, "levels of hierarchy", "flatten it, or shorten its longest chain"),
            Self::Keys => {
                (20_000_000, "keys", "split the animation into several files, or lower its frame rate")
            }
            Self::Triangles => {
                (5_000_000, "triangles", "export a simpler mesh, such as the one for collisions")
            }
            Self::Vertices => {
                (15_000_000, "vertices", "export a simpler mesh, such as the one for collisions")
            }
            Self::Parts => {
                (1_000_000, "objects, materials and other parts", "join meshes, or export less of the scene")
            }
            Self::Influences => (256, "joints on one vertex", "limit the number of weights when exporting"),
            Self::Corners => (100_000, "corners in one concave polygon", "export it as triangles"),
            Self::UvSets => (64, "sets of texture coordinates on one mesh", "export only those that it uses"),
            Self::Texels => (500_000_000, "pixels in images that must be converted", "use smaller textures"),
            Self::JsonValues => (10_000_000, "values in its JSON", "export it without custom properties"),
        }
    }

    pub const fn most(self) -> usize {
        self.describe().0
    }

    pub fn check(self, count: usize) -> Result<()> {
        let (most, what, fix) = self.describe();
        if count > most {
            fail!("the file is over the limit of {most} {what}; {fix}");
        }
        Ok(())
    }
}

pub(crate) fn check_skeleton(skeleton: &Skeleton) -> Result<()> {
    Limit::Nodes.check(skeleton.len())?;
    let mut depths = Vec::with_capacity(skeleton.len());
    for joint in skeleton.joints() {
        depths.push(1 + joint.parent.map_or(0, |parent| depths[parent]));
    }
    Limit::Depth.check(depths.into_iter().fold(0, usize::max))
}
