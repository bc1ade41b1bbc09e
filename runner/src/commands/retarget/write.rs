//! Animations as the bytes of a file.

use std::collections::BTreeSet;
use std::path::Path;

use legwork_formats::{GlbWriter, write_bvh};
use legwork_model::Model;
use legwork_skeleton::{Joint, Rig, Skeleton, SkeletonError, Transform};

use super::animation::Animation;
use crate::console;
use crate::error::{Error, Result};
use crate::outputs::Kind;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum Format {
    Glb,
    Bvh,
}

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        [Self::Glb, Self::Bvh].into_iter().find(|format| extension.eq_ignore_ascii_case(format.extension()))
    }

    pub fn kind(self) -> Kind {
        match self {
            Self::Glb => Kind::Glb,
            Self::Bvh => Kind::Bvh,
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Glb => "glb",
            Self::Bvh => "bvh",
        }
    }
}

/// How the character is written, whatever its animations.
pub(super) struct Writer<'a> {
    pub format: Format,
    pub model: &'a Model,
    pub rig: &'a Rig,
    pub keeps_clips: bool,
    /// Whether a node is put above the model, to carry the travel.
    pub adds_root: bool,
}

impl Writer<'_> {
    /// `path` is only named in messages.
    pub fn bytes(&self, animations: &[Animation], path: &Path) -> Result<Vec<u8>> {
        let written = match (self.format, animations) {
            (Format::Glb, _) => self.glb(animations, path),
            (Format::Bvh, [only]) => {
                let skeleton = with_end_sites(self.rig).map_err(|cause| Error::in_file(path, cause))?;
                write_bvh(&skeleton, &only.clip).map(String::into_bytes)
            }
            (Format::Bvh, _) => {
                let cause = format!("a BVH file holds one animation, and there are {}", animations.len());
                return Err(
                    Error::in_file(path, cause).with_help("write a .glb file, or one take to each file")
                );
            }
        };
        written.map_err(|cause| Error::in_file(path, cause))
    }

    fn glb(&self, animations: &[Animation], path: &Path) -> Result<Vec<u8>, legwork_formats::Error> {
        let mut glb = GlbWriter::new();
        let mut joints: BTreeSet<String> =
            self.model.skeleton.joints().iter().map(|it| it.name.clone()).collect();
        let root =
            self.adds_root.then(|| glb.add_group(unused("root", &mut joints), None, Transform::IDENTITY));
        let nodes = glb.add_model(self.model, root);
        // Animations of one name would be merged. The model's own keep theirs, which a game knows them by.
        let mut names = BTreeSet::new();
        for clip in self.model.clips.iter().filter(|_| self.keeps_clips) {
            glb.add_clip(&unused(&clip.name, &mut names), clip, &nodes);
        }
        for Animation { clip, carrier, extras } in animations {
            let (wanted, name) = (&clip.name, unused(&clip.name, &mut names));
            if name != *wanted {
                console::warn(format_args!(
                    "{}: `{wanted}` is taken, so the next is `{name}`",
                    path.display()
                ));
            }
            glb.add_clip(&name, clip, &nodes);
            glb.set_extras(&name, &extras.to_string());
            root.zip(carrier.as_ref())
                .into_iter()
                .for_each(|(root, track)| glb.add_track(&name, root, track));
        }
        glb.finish()
    }
}

/// The skeleton, with a joint at each tip that only the skin showed. A BVH file has no skin, and would lose
/// the last bone of such a leg.
fn with_end_sites(rig: &Rig) -> Result<Skeleton, SkeletonError> {
    let (skeleton, mut joints) = (rig.skeleton(), rig.skeleton().joints().to_vec());
    for chain in rig.chains() {
        let last = chain.joints[chain.joints.len() - 1];
        let tip =
            rig.settings(chain).tip.map(|tip| skeleton.rest_matrices()[last].inverse().transform_point3(tip));
        if let Some(tip) =
            tip.filter(|tip| tip.is_finite() && joints.iter().all(|joint| joint.parent != Some(last)))
        {
            let name = format!("{}_end", joints[last].name);
            joints.push(Joint::new(name, Some(last), Transform::from_translation(tip)));
        }
    }
    Skeleton::new(joints)
}

/// `wanted`, with a number after it if need be, which is then taken.
fn unused(wanted: &str, taken: &mut BTreeSet<String>) -> String {
    let (mut name, mut count) = (wanted.to_owned(), 1);
    while !taken.insert(name.clone()) {
        count += 1;
        name = format!("{wanted}_{count}");
    }
    name
}
