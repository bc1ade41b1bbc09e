//! Animations as the bytes of a file.

use std::collections::BTreeSet;
use std::path::Path;

use glam::DVec3;
use legwork_formats::{
    FbxPerformance, FbxTake, FbxWriter, GlbEditor, GlbWriter, OwnClips, Presence, Space, write_bvh,
};
use legwork_skeleton::{Clip, Frame, Joint, Pose, Rig, Skeleton, SkeletonError, Transform};

use super::animation::root_joint;
use super::{Animation, Target, Travel};
use crate::error::{Error, Result};
use crate::export::puppet;
use crate::host::Notice;

/// A format that animations are written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// The character with its meshes, and any number of animations. A VRM file is one too.
    Glb,
    /// Its skeleton, and one animation without blend shapes.
    Bvh,
    /// The character with its meshes and one root joint, and any number of animations, but none of its own.
    Fbx,
}

impl Format {
    /// The one that the name of `path` asks for.
    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        let named = [Self::Glb, Self::Bvh, Self::Fbx]
            .into_iter()
            .find(|format| extension.eq_ignore_ascii_case(format.extension()));
        named.or(is_vrm(path).then_some(Self::Glb))
    }

    /// With no dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Glb => "glb",
            Self::Bvh => "bvh",
            Self::Fbx => "fbx",
        }
    }
}

fn is_vrm(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("vrm"))
}

impl Animation {
    /// The character with this animation, as the contents of a file of that name: `.glb`, `.vrm`, `.fbx` or `.bvh`.
    pub fn to_bytes(&self, name: impl AsRef<Path>) -> Result<Vec<u8>> {
        Ok(self.target.encode(std::slice::from_ref(self), name.as_ref())?.0)
    }

    /// The pose of each frame, in the space of its root.
    fn poses(&self) -> Vec<Pose> {
        let (rig, clip) = (&self.target.character.rig, &self.clip);
        let (skeleton, mut locals, mut matrices) = (rig.skeleton(), Vec::new(), Vec::new());
        let shapes = rig.shape_groups().iter().flat_map(|group| {
            group.shapes.iter().enumerate().map(|(index, shape)| {
                (clip.shapes.iter().find(|it| (it.joint, it.shape) == (group.joint, index)), shape.rest)
            })
        });
        let shapes: Vec<_> = shapes.collect();
        let at_frame = |(frame, root): (usize, &Frame)| {
            let time = (frame as f64 / f64::from(clip.rate)) as f32;
            clip.sample(skeleton, time, &mut locals);
            skeleton.model_matrices(&locals, &mut matrices);
            let mut pose = Pose::from_matrices(skeleton, &matrices);
            // Otherwise the keys have no travel in them.
            if !self.target.adds_root() {
                pose.frames.iter_mut().for_each(|frame| *frame = root.inverse() * *frame);
            }
            let changes =
                shapes.iter().map(|(track, rest)| track.map_or(0.0, |it| it.weight.sample(time) - rest));
            pose.shape_weights = changes.collect();
            pose
        };
        self.roots.iter().enumerate().map(at_frame).collect()
    }
}

impl Target {
    /// Refuses a format that cannot hold what the options ask for, or notes what is added to hold it.
    pub fn check_format(&self, format: Format) -> Result<Option<Notice>> {
        match format {
            _ if !self.adds_root() => Ok(None),
            Format::Bvh => {
                let cause = "it has no root joint on the ground, and one is added only to a GLB or FBX file";
                Err(Error::in_file(&self.path, cause).with_help("without --root-motion its hips travel"))
            }
            Format::Glb | Format::Fbx => {
                let note = "it has no root joint on the ground, so one is added";
                Ok(Some(Notice::Note(format!("{}: {note}", self.path.display()))))
            }
        }
    }

    /// The character with animations of its own making, as the contents of a file at `path`, whose name says
    /// the format. The notices tell of what was renamed or left out.
    pub fn encode(&self, animations: &[Animation], path: &Path) -> Result<(Vec<u8>, Vec<Notice>)> {
        let refusal = |cause: &str, help: &str| Error::in_file(path, cause).with_help(help);
        let unknown =
            || refusal("its name does not say which format to write", "end it with .glb, .fbx or .bvh");
        let (format, mut notices) = (Format::of(path).ok_or_else(unknown)?, Vec::new());
        self.check_format(format)?;
        if animations.iter().any(|animation| !std::ptr::eq(&*animation.target, self)) {
            return Err(Error::in_file(path, "an animation was made for another character"));
        }
        if is_vrm(path)
            && (self.character.model.humanoid.is_empty() || self.character.model.document.is_none())
        {
            return Err(refusal("only a VRM character can be written as VRM", "end the name with .glb"));
        }
        let mut warn =
            |warning: &str| notices.push(Notice::Warning(format!("{}: {warning}", path.display())));
        let written = match (format, animations) {
            (Format::Glb, _) => self.glb(animations, is_vrm(path), warn),
            (Format::Fbx, _) => self.fbx(animations, warn),
            (Format::Bvh, [only]) => {
                let lost = "a BVH file holds no blend shapes, so they are left out";
                if only.moves_shapes && self.is_news(lost) {
                    warn(lost);
                }
                let skeleton =
                    with_end_sites(&self.character.rig).map_err(|cause| Error::in_file(path, cause))?;
                write_bvh(&skeleton, &only.clip).map(String::into_bytes)
            }
            (Format::Bvh, _) => {
                let cause = format!("a BVH file holds one animation, and there are {}", animations.len());
                return Err(refusal(&cause, "write a .glb file, or one take to each file"));
            }
        };
        Ok((written.map_err(|cause| Error::in_file(path, cause))?, notices))
    }

    /// Whether a node is put above the model, to carry the travel.
    fn adds_root(&self) -> bool {
        self.options.travel == Travel::OnRoot && root_joint(&self.character).is_none()
    }

    /// The character's own clips that go into a GLB file.
    pub fn kept_clips(&self) -> &[Clip] {
        let model = &self.character.model;
        match self.options.own_clips {
            OwnClips::First => &model.clips,
            OwnClips::Last if model.document.is_some() => &model.clips,
            _ => &[],
        }
    }

    fn fbx(
        &self,
        animations: &[Animation],
        mut warn: impl FnMut(&str),
    ) -> Result<Vec<u8>, legwork_formats::Error> {
        let puppet = puppet(&self.character)?;
        puppet.warnings().iter().filter(|it| self.is_news(it)).for_each(|warning| warn(warning));
        let take = |Animation { clip, roots, .. }: &Animation| FbxTake {
            name: clip.name.clone(),
            rate: clip.rate.into(),
            frames: roots.len(),
        };
        let mut fbx = FbxWriter::new(animations.iter().map(take).collect(), DVec3::ZERO);
        let poses: Vec<_> = animations.iter().map(Animation::poses).collect();
        let performances = animations.iter().zip(&poses);
        let performances = performances.map(|(it, poses)| FbxPerformance {
            roots: &it.roots,
            poses,
            presence: Presence::default(),
        });
        fbx.add_body(&puppet, None, 1.0, &performances.collect::<Vec<_>>());
        fbx.finish()
    }

    /// The character's own document with the animations added, or else a new one.
    fn glb(
        &self,
        animations: &[Animation],
        is_vrm: bool,
        mut warn: impl FnMut(&str),
    ) -> Result<Vec<u8>, legwork_formats::Error> {
        let (model, placement) = (&self.character.model, self.character.placement);
        let mut joints: BTreeSet<String> = model.skeleton.joints().iter().map(|it| it.name.clone()).collect();
        let root = self.adds_root().then(|| unused("root", &mut joints));
        // Animations of one name would be merged. The model's own keep theirs, which a game knows them by.
        let mut names = BTreeSet::new();
        let own: Vec<_> =
            self.kept_clips().iter().map(|clip| (unused(&clip.name, &mut names), clip)).collect();
        let named = animations.iter().map(|animation| {
            let (wanted, name) = (&animation.clip.name, unused(&animation.clip.name, &mut names));
            if name != *wanted {
                warn(&format!("`{wanted}` is taken, so the next is `{name}`"));
            }
            (name, animation)
        });

        let open = if is_vrm { GlbEditor::in_own_space } else { GlbEditor::new };
        if let Some(mut glb) = open(model, Space::new(placement.scale, placement.frame)) {
            glb.set_own_clips(self.options.own_clips);
            let root = root.map(|name| glb.add_root(name));
            for (name, Animation { clip, carrier, extras, .. }) in named {
                glb.add_clip(&name, clip);
                glb.set_extras(&name, &extras.to_string());
                root.zip(carrier.as_ref())
                    .into_iter()
                    .for_each(|(root, track)| glb.add_track(&name, root, track));
            }
            return glb.finish();
        }
        let mut glb = GlbWriter::new();
        let root = root.map(|name| glb.add_group(name, None, Transform::IDENTITY));
        let nodes = glb.add_model(model, root);
        own.into_iter().for_each(|(name, clip)| glb.add_clip(&name, clip, &nodes));
        for (name, Animation { clip, carrier, extras, .. }) in named {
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
