//! One actor's performance, as the studio reads it.

use glam::{Mat3, Quat, Vec3};
use legwork_model::Model;
use legwork_skeleton::{Frame, Leg, Pose, Rig, Side};

/// The most places at which a trail is sampled, however long the run.
const TRAIL_SAMPLES: usize = 240;
/// The most footholds drawn for one actor; more would merge into a band.
const MOST_FOOTHOLDS: usize = 1500;
/// The most skin vertices that framing looks at.
const OUTLINE_SAMPLES: usize = 600;

/// An actor at one frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Moment {
    /// The actor's space in the level's. Its +Y points away from the surface the actor is on.
    pub root: Frame,
    /// In the actor's space. Joints and blend shapes that it lacks stay at rest.
    pub pose: Pose,
}

impl Moment {
    /// A moment from its parts.
    pub fn new(root: Frame, pose: Pose) -> Self {
        Self { root, pose }
    }

    pub(crate) fn joint(&self, joint: usize) -> Frame {
        self.root * self.pose.frames[joint]
    }
}

/// How a take is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Look {
    /// Its lit meshes, or solid bones if it has none.
    #[default]
    Skin,
    /// The same, with the rig's chains drawn over it.
    SkinAndSkeleton,
    /// Only its chains, in this sRGB colour and over everything else: a source over its result, say.
    /// A contact sheet gives it no row.
    Overlay([u8; 3]),
}

/// One actor's performance. Poses are asked for as they are needed, so a long run need not be stored.
#[non_exhaustive]
pub struct Take<'a> {
    /// What labels call it.
    pub name: String,
    /// Shown after the name, such as how its errand ended.
    pub note: String,
    /// For each of [`Rig::legs`], the first and last frame of each time its foot is planted. Footholds
    /// and the footfall diagram come from these.
    pub stances: Vec<Vec<[usize; 2]>>,
    /// The way it planned to go, in level space; drawn thinly beside the way it went.
    pub path: Vec<Vec3>,
    /// Whether it ends short of its goal, which an overview marks.
    pub is_blocked: bool,
    /// It is not drawn before this frame.
    pub first_frame: usize,
    /// How it is drawn.
    pub look: Look,
    pub(crate) model: &'a Model,
    pub(crate) rig: &'a Rig,
    pub(crate) frames: usize,
    source: Box<dyn Fn(usize) -> Moment + Send + Sync + 'a>,
}

impl std::fmt::Debug for Take<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Take").field("name", &self.name).field("look", &self.look).finish_non_exhaustive()
    }
}

impl<'a> Take<'a> {
    /// A take of `frames` frames, at least one. `moment` is called for any of them, in any order.
    pub fn new(
        name: impl Into<String>,
        model: &'a Model,
        rig: &'a Rig,
        frames: usize,
        moment: impl Fn(usize) -> Moment + Send + Sync + 'a,
    ) -> Self {
        let (note, stances, path, look) = Default::default();
        let (name, frames, source) = (name.into(), frames.max(1), Box::new(moment));
        Self {
            first_frame: 0,
            is_blocked: false,
            name,
            note,
            stances,
            path,
            look,
            model,
            rig,
            frames,
            source,
        }
    }

    /// A take from one root and one pose per frame. The shorter list holds its last entry.
    pub fn recorded(
        name: impl Into<String>,
        model: &'a Model,
        rig: &'a Rig,
        roots: &'a [Frame],
        poses: &'a [Pose],
    ) -> Self {
        Self::new(name, model, rig, roots.len().max(poses.len()), move |frame| {
            let root = roots.get(frame).or(roots.last()).copied().unwrap_or_default();
            Moment::new(root, poses.get(frame).or(poses.last()).cloned().unwrap_or_default())
        })
    }

    /// The actor at `frame`, or at its last.
    pub(crate) fn at(&self, frame: usize) -> Moment {
        let mut moment = (self.source)(frame.min(self.frames - 1));
        for skeleton in [self.rig.skeleton(), &self.model.skeleton] {
            let resting = |joint| Frame::new(skeleton.rest_position(joint), Quat::IDENTITY);
            moment.pose.frames.extend((moment.pose.frames.len()..skeleton.len()).map(resting));
        }
        moment
    }

    /// Where a point that rests at `rest` is carried by `joint`, in level space.
    pub(crate) fn carried(&self, moment: &Moment, joint: usize, rest: Vec3) -> Vec3 {
        moment.joint(joint).transform_point(rest - self.rig.skeleton().rest_position(joint))
    }

    pub(crate) fn contact(&self, moment: &Moment, leg: &Leg) -> Vec3 {
        let joints = &self.rig.chains()[leg.chain].joints;
        self.carried(moment, joints[joints.len() - 1], leg.foot.contact)
    }

    /// Every bone of the rig's chains in level space, with the links between chains and the feet.
    pub(crate) fn bones(&self, moment: &Moment) -> Vec<([Vec3; 2], Side)> {
        let mut bones = Vec::new();
        for (index, chain) in self.rig.chains().iter().enumerate() {
            let last = chain.joints[chain.joints.len() - 1];
            let joints = chain.anchor.iter().chain(&chain.joints).map(|&joint| moment.joint(joint).position);
            let leg = self.rig.legs().iter().find(|leg| leg.chain == index);
            let ends = [Some(chain.end()), leg.map(|leg| leg.foot.contact)].into_iter().flatten();
            let points: Vec<Vec3> = joints.chain(ends.map(|end| self.carried(moment, last, end))).collect();
            let lengths = points.windows(2).filter(|pair| pair[0] != pair[1]);
            bones.extend(lengths.map(|pair| ([pair[0], pair[1]], self.rig.nodes()[chain.node].side)));
        }
        bones
    }

    /// From the pelvis to the furthest part of the rig at rest, in metres.
    pub(crate) fn radius(&self) -> f32 {
        let pelvis = self.rig.skeleton().rest_position(self.rig.pelvis());
        let trunk = self.rig.draft().trunk.into_iter().flat_map(|trunk| [trunk.min, trunk.max]);
        let points = self.rig.chains().iter().flat_map(|chain| chain.points.iter().copied()).chain(trunk);
        Some(points.map(|point| point.distance(pelvis)).fold(0.0, f32::max))
            .filter(|&far| far > 0.0)
            .unwrap_or(1.0)
    }

    /// The length that grids and marks are sized by, in metres.
    pub(crate) fn size(&self) -> f32 {
        self.rig.leg_length().filter(|&length| length > 0.0).unwrap_or_else(|| self.radius())
    }

    /// At the pelvis, with +Y away from the surface and +Z the way the pelvis faces along it.
    pub(crate) fn carriage(&self, moment: &Moment) -> Frame {
        let pelvis = moment.pose.frames[self.rig.pelvis()];
        // The line of the hips tells the heading even when the body bows or lies down.
        let left = (pelvis.rotation * Vec3::X).with_y(0.0).normalize_or(Vec3::X);
        moment.root
            * Frame::new(
                pelvis.position,
                Quat::from_mat3(&Mat3::from_cols(left, Vec3::Y, left.cross(Vec3::Y))),
            )
    }

    /// Points that outline the resting body, from its pelvis.
    pub(crate) fn outline(&self) -> Vec<Vec3> {
        let skin = self.model.posed(self.model.skeleton.rest_matrices());
        let count: usize = skin.iter().map(|part| part.positions.len()).sum();
        let skin = skin.iter().flat_map(|part| &part.positions).step_by(count / OUTLINE_SAMPLES + 1);
        let pelvis = self.rig.skeleton().rest_position(self.rig.pelvis());
        skin.chain(self.rig.chains().iter().flat_map(|chain| &chain.points))
            .map(|&point| point - pelvis)
            .collect()
    }

    /// `count` frames spread evenly from the one in which it appears to `last`.
    pub(crate) fn moments(&self, last: usize, count: usize) -> impl Iterator<Item = usize> {
        let first = self.first_frame.min(self.frames - 1);
        spread(last.saturating_sub(first), count).map(move |frame| first + frame)
    }

    /// Frames spread evenly over the take, and where the pelvis is at each.
    pub(crate) fn trail(&self) -> Vec<(usize, Vec3)> {
        let frames = self.moments(self.frames - 1, TRAIL_SAMPLES.min(self.frames));
        frames.map(|frame| (frame, self.at(frame).joint(self.rig.pelvis()).position)).collect()
    }

    /// Where each stance that starts within `frames` is, and whose side it is.
    pub(crate) fn footholds(&self, frames: std::ops::RangeInclusive<usize>) -> Vec<(Vec3, Side)> {
        let legs = self.rig.legs().iter().zip(&self.stances);
        let stances = legs.flat_map(|(leg, spans)| spans.iter().map(move |&span| (leg, span)));
        let stances: Vec<_> =
            stances.filter(|(_, [first, last])| first <= frames.end() && last >= frames.start()).collect();
        let foothold = |&(leg, [first, _]): &(&Leg, [usize; 2])| {
            (self.contact(&self.at(first), leg), self.rig.nodes()[leg.node].side)
        };
        stances.iter().step_by(stances.len() / MOST_FOOTHOLDS + 1).map(foothold).collect()
    }

    /// The frame after which a walker only stands; the last frame for any other take.
    pub(crate) fn last_lively_frame(&self) -> usize {
        let last_step = self.stances.iter().filter_map(|spans| spans.last()).map(|&[first, _]| first).max();
        let mut last_stances = self.stances.iter().filter_map(|spans| spans.last());
        let ends_standing = last_stances.any(|&[_, last]| last >= self.frames - 1);
        last_step
            .filter(|&frame| frame > self.first_frame && ends_standing)
            .unwrap_or(usize::MAX)
            .min(self.frames - 1)
    }
}

/// `count` whole numbers spread evenly from 0 to `last`.
pub(crate) fn spread(last: usize, count: usize) -> impl Iterator<Item = usize> {
    (0..count).map(move |index| (last as u128 * index as u128 / (count.max(2) - 1) as u128) as usize)
}
