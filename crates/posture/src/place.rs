//! The solver itself, written once over lanes: one actor in each.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};
use legwork_ik::lanes::{Lane, Mask, Rotation, Vector, atan2};
use legwork_ik::{PosedChain, Reach};
use legwork_skeleton::Frame;

use crate::plan::{ChainPlan, Mount, Plan, RiderPlan, Roll};
use crate::{Goal, Posture};

/// The most twist, either way, that roll bones follow: 230 degrees. No limb goes further, so more than
/// this is a small twist written with the other sign of its quaternion.
const GREATEST_TWIST: f32 = 230.0 / 180.0 * PI;

/// A rigid frame per lane.
#[derive(Clone, Copy)]
pub(crate) struct Placed<L> {
    pub position: Vector<L>,
    pub rotation: Rotation<L>,
}

impl<L: Lane> Placed<L> {
    #[inline(always)]
    pub fn gather(zero: L, frame: impl Fn(usize) -> Frame) -> Self {
        Self {
            position: Vector::gather(zero, |lane| frame(lane).position),
            rotation: Rotation::gather(zero, |lane| frame(lane).rotation),
        }
    }
}

impl From<Placed<f32>> for Frame {
    #[inline(always)]
    fn from(placed: Placed<f32>) -> Self {
        Self::new(placed.position.into(), placed.rotation.into())
    }
}

/// Where solved joints go.
pub(crate) trait Frames<L> {
    fn get(&self, zero: L, joint: usize) -> Placed<L>;
    fn set(&mut self, joint: usize, placed: Placed<L>);
}

impl Frames<f32> for [Frame] {
    #[inline(always)]
    fn get(&self, zero: f32, joint: usize) -> Placed<f32> {
        Placed::gather(zero, |_| self[joint])
    }

    #[inline(always)]
    fn set(&mut self, joint: usize, placed: Placed<f32>) {
        self[joint] = placed.into();
    }
}

/// One chain's part of each lane's posture. Bones are counted along the chain.
pub(crate) trait Inputs {
    fn goal(&self, lane: usize) -> &Goal;
    fn turn(&self, lane: usize, bone: usize) -> Quat;
    /// One list for each lane, and the chain's first place in them; `None` if no lane has any.
    fn slides(&self) -> Option<(&[&[Vec3]], usize)>;
}

/// A goal alone, with one turn per bone, or none for the rest shape.
impl Inputs for (&Goal, &[Quat]) {
    #[inline(always)]
    fn goal(&self, _: usize) -> &Goal {
        self.0
    }

    #[inline(always)]
    fn turn(&self, _: usize, bone: usize) -> Quat {
        *self.1.get(bone).unwrap_or(&Quat::IDENTITY)
    }

    #[inline(always)]
    fn slides(&self) -> Option<(&[&[Vec3]], usize)> {
        None
    }
}

impl<L, const WIDTH: usize> Inputs for (&Actors<'_, L, WIDTH>, &ChainPlan) {
    #[inline(always)]
    fn goal(&self, lane: usize) -> &Goal {
        &self.0.postures[lane].goals[self.1.index]
    }

    #[inline(always)]
    fn turn(&self, lane: usize, bone: usize) -> Quat {
        self.0.postures[lane].turns[self.1.turns.start + bone]
    }

    #[inline(always)]
    fn slides(&self) -> Option<(&[&[Vec3]], usize)> {
        Some((self.0.slides.as_ref()?, self.1.turns.start))
    }
}

/// The actors being solved, one per lane.
pub(crate) struct Actors<'a, L, const WIDTH: usize> {
    plan: &'a Plan,
    postures: [&'a Posture; WIDTH],
    /// `None` if no posture has any.
    slides: Option<[&'a [Vec3]; WIDTH]>,
    zero: L,
    body: Placed<L>,
}

impl<'a, L: Lane, const WIDTH: usize> Actors<'a, L, WIDTH> {
    /// Takes the first of `postures`, as many as there are lanes.
    #[inline(always)]
    pub fn new(plan: &'a Plan, zero: L, postures: [&'a Posture; WIDTH]) -> Self {
        let mut slides = None;
        for (lane, posture) in postures.iter().enumerate() {
            if !posture.slides.is_empty() {
                slides.get_or_insert([&plan.no_slides[..]; WIDTH])[lane] = &posture.slides;
            }
        }
        Self { plan, postures, slides, zero, body: Placed::gather(zero, |lane| postures[lane].pelvis) }
    }

    #[inline(always)]
    pub fn place_all(&self, frames: &mut (impl Frames<L> + ?Sized)) {
        let end = Rotation::gather(self.zero, |lane| self.postures[lane].goals[0].end).normalize();
        frames.set(self.plan.pelvis, Placed { rotation: self.body.rotation * end, ..self.body });
        for chain in &self.plan.chains[1..] {
            let root = self.root(chain, frames);
            self.place_chain(chain, root, frames);
        }
        self.place_riders(frames);
    }

    /// Every chain must have been placed.
    #[inline(always)]
    pub fn place_riders(&self, frames: &mut (impl Frames<L> + ?Sized)) {
        let moves_riders = self.postures.iter().any(|posture| !posture.riders.is_empty());
        for (index, rider) in self.plan.riders.iter().enumerate() {
            let mut placed = self.carry(rider, frames);
            if moves_riders {
                let own = |lane: usize| self.postures[lane].riders.get(index);
                let is_moved = self.zero.gather(|lane| own(lane).map_or(0.0, |_| 1.0)).above(0.0);
                let own = Placed::gather(self.zero, |lane| own(lane).copied().unwrap_or_default());
                let position = placed.position + placed.rotation.rotate(own.position);
                placed.position = Vector::select(is_moved, position, placed.position);
                placed.rotation = Rotation::select(is_moved, placed.rotation * own.rotation, placed.rotation);
            }
            frames.set(rider.joint, placed);
        }
    }

    /// Where a chain's first point is before its shift. Its carrier must have been placed.
    #[inline(always)]
    pub fn mounted(&self, chain: &ChainPlan, frames: &(impl Frames<L> + ?Sized)) -> Vector<L> {
        let carrier = match chain.mount.carrier {
            Some(joint) => frames.get(self.zero, joint),
            None => self.body,
        };
        carrier.position + carrier.rotation.rotate(self.offset(&chain.mount))
    }

    /// Where a chain's first point is. Its carrier must have been placed.
    #[inline(always)]
    pub fn root(&self, chain: &ChainPlan, frames: &(impl Frames<L> + ?Sized)) -> Vector<L> {
        let mounted = self.mounted(chain, frames);
        let shift = Vector::gather(self.zero, |lane| self.postures[lane].goals[chain.index].shift);
        let square = shift.length_squared();
        let is_shifted = square.above(0.0) & square.finite();
        if !is_shifted.any() {
            return mounted;
        }
        Vector::select(is_shifted, mounted + self.body.rotation.rotate(shift), mounted)
    }

    #[inline(always)]
    pub fn place_chain(&self, chain: &ChainPlan, root: Vector<L>, frames: &mut (impl Frames<L> + ?Sized)) {
        let mut walk = Walk { body: self.body.rotation, position: root, frames };
        Shape::new(chain, self.zero, (self, chain)).visit(&mut walk);
        if let Some(joint) = chain.end_joint {
            let end =
                Rotation::gather(self.zero, |lane| self.postures[lane].goals[chain.index].end).normalize();
            walk.frames.set(joint, Placed { position: walk.position, rotation: walk.body * end });
        }
    }

    /// Where a rider is before its own movement.
    #[inline(always)]
    pub fn carry(&self, rider: &RiderPlan, frames: &(impl Frames<L> + ?Sized)) -> Placed<L> {
        let offset = self.offset(&rider.mount);
        let Some(carrier) = rider.mount.carrier else {
            return Placed { position: offset, rotation: Rotation::identity(self.zero) };
        };
        let Placed { position, mut rotation } = frames.get(self.zero, carrier);
        if let Some(roll) = &rider.roll {
            rotation = rotation * self.roll(roll, frames);
        }
        Placed { position: position + rotation.rotate(offset), rotation }
    }

    #[inline(always)]
    fn roll(&self, roll: &Roll, frames: &(impl Frames<L> + ?Sized)) -> Rotation<L> {
        let (inner, outer) = (frames.get(self.zero, roll.inner), frames.get(self.zero, roll.outer));
        let between = inner.rotation.conjugate() * outer.rotation;
        let axis = Vector::splat(self.zero, roll.axis);
        let twist = atan2(between.xyz.dot(axis), between.w) * 2.0;
        let twist = L::select(twist.above(GREATEST_TWIST), twist - TAU, twist);
        let twist = L::select(twist.below(-GREATEST_TWIST), twist + TAU, twist);
        Rotation::from_axis_angle(axis, twist * roll.weight)
    }

    #[inline(always)]
    fn offset(&self, mount: &Mount) -> Vector<L> {
        let offset = Vector::splat(self.zero, mount.offset);
        let Some((chain, growth)) = mount.growth else { return offset };
        let stretch = self.zero.gather(|lane| self.postures[lane].goals[chain].stretch);
        offset + Vector::splat(self.zero, growth) * extra_length(&self.plan.chains[chain], stretch)
    }
}

/// How much longer than at rest a chain is, in chain lengths.
#[inline(always)]
pub(crate) fn extra_length<L: Lane>(chain: &ChainPlan, stretch: L) -> L {
    L::select(stretch.finite(), stretch.floored(chain.least_stretch) - 1.0, stretch.splat(0.0))
}

/// Takes a chain's bones in order.
pub(crate) trait Visitor<L> {
    /// `span` runs along the bone before its turn, which is in body space.
    fn bone(&mut self, joint: usize, turn: Rotation<L>, span: Vector<L>);
}

/// Lays bones end to end in the actor's space.
struct Walk<'a, L, F: ?Sized> {
    body: Rotation<L>,
    position: Vector<L>,
    frames: &'a mut F,
}

impl<L: Lane, F: Frames<L> + ?Sized> Visitor<L> for Walk<'_, L, F> {
    #[inline(always)]
    fn bone(&mut self, joint: usize, turn: Rotation<L>, span: Vector<L>) {
        let rotation = self.body * turn;
        self.frames.set(joint, Placed { position: self.position, rotation });
        self.position = self.position + rotation.rotate(span);
    }
}

/// One chain of every actor, in body space.
pub(crate) struct Shape<'a, L, I> {
    chain: &'a ChainPlan,
    inputs: I,
    zero: L,
    extra: L,
}

impl<'a, L: Lane, I: Inputs> Shape<'a, L, I> {
    #[inline(always)]
    pub fn new(chain: &'a ChainPlan, zero: L, inputs: I) -> Self {
        let extra = extra_length(chain, zero.gather(|lane| inputs.goal(lane).stretch));
        Self { chain, inputs, zero, extra }
    }

    /// Hands over each bone, turned and bent towards the goal as far as its weight says.
    #[inline(always)]
    pub fn visit(&self, visitor: &mut impl Visitor<L>) {
        let weight = self.zero.gather(|lane| self.inputs.goal(lane).weight);
        let bones = &self.chain.bones;
        if let Some(ik) = &self.chain.ik
            && weight.above(0.0).any()
        {
            return ik.solve_lanes(
                self,
                weight,
                #[inline(always)]
                |index, turn| visitor.bone(bones[index].joint, turn, self.span(index)),
            );
        }
        for (index, bone) in bones.iter().enumerate() {
            visitor.bone(bone.joint, self.turn(index), self.span(index));
        }
    }
}

impl<L: Lane, I: Inputs> PosedChain<L> for Shape<'_, L, I> {
    #[inline(always)]
    fn reach(&self) -> Reach<L> {
        let direction = Vector::gather(self.zero, |lane| self.inputs.goal(lane).reach);
        let bend_normal = Vector::gather(self.zero, |lane| self.inputs.goal(lane).bend_normal);
        Reach { direction, distance: direction.length() * self.chain.length, bend_normal }
    }

    #[inline(always)]
    fn turn(&self, index: usize) -> Rotation<L> {
        Rotation::gather(self.zero, |lane| self.inputs.turn(lane, index))
    }

    #[inline(always)]
    fn span(&self, index: usize) -> Vector<L> {
        let bone = &self.chain.bones[index];
        let span = Vector::splat(self.zero, bone.span) + Vector::splat(self.zero, bone.growth) * self.extra;
        let Some((slides, first)) = self.inputs.slides() else { return span };
        span + Vector::gather(self.zero, |lane| slides[lane][first + index])
    }
}
