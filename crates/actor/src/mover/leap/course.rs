//! Aiming a leap or a fall: the keys of its hips, its turn and its gestures.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};
use legwork_nav::Spot;
use legwork_posture::Solver;
use legwork_skeleton::Frame;
use legwork_skeleton::easing::ramp;

use super::fall::Fall;
use super::figure::{Figure, Gesture, Moment, centre};
use super::stand::Stand;
use super::{Circumstances, Leap, RISE};
use crate::foot::feet;
use crate::goal::arc;
use crate::mover::keys::Key;
use crate::mover::{Active, Handover};
use crate::transition::between;
use crate::{MoverError, Scratch, World};

// Lengths are in leg lengths, times in beats, and speeds in leg lengths a beat.
/// The time of a crouch: under half a second for a person.
const CROUCH: f32 = 1.45;
/// From this speed a crouch or a landing is as deep as it can be, and none is less than this share of that.
const FULL_EFFORT: (f32, f32) = (1.7, 0.65);
/// How far along the ground the hips are past the feet as they leave it, and short of them as they meet it, in
/// a level leap.
const LEAD: f32 = 0.42;
/// How far they are carried on past the feet in such a landing.
const FOLLOW_THROUGH: f32 = 0.1;
/// In shares of its sinking: how far an upright body sits back, to keep its weight over its feet.
const SIT_BACK: f32 = 0.4;
/// The share of the push after which the forelegs have left the ground.
const FORELEGS: f32 = 0.35;
/// How long a body that lets go falls before it turns, which takes it clear of a ceiling; and the longest that a half
/// turn takes. A cat needs about as long.
const RIGHTING: (f32, f32) = (0.65, 2.0);
/// The share of a flight by which it has turned.
const TURNED: f32 = 0.85;
/// The shortest flight, and what a half turn adds to it. A drop that would be shorter begins with a hop.
const SHORTEST: (f32, f32) = (0.5, 1.6);
/// How far the end of a fall is moved to where the body fits.
const LEEWAY: f32 = 1.0;

impl Leap {
    /// One that has no course yet.
    fn new(
        ground: &Active,
        from: &Handover,
        own: Circumstances,
        world: &World,
        scratch: &mut Scratch,
    ) -> Self {
        let (solver, figure) = (ground.solver(), Figure::of(ground.solver().rig()));
        let start = Stand::new(solver, world.level, from.root, from.posture, &mut scratch.pose);
        Self {
            figure,
            gravity: own.gravity,
            beat: (figure.size / own.gravity).sqrt(),
            keys: vec![Key { time: 0.0, position: start.hips.position, velocity: from.velocity }],
            gestures: vec![(0.0, Gesture::default())],
            time: 0.0,
            launch: 0.0,
            touch: f32::MAX,
            lifts: vec![0.0; start.holds.len()],
            dodges: vec![Vec3::ZERO; start.holds.len()],
            spin: Vec3::ZERO,
            turning: [0.0, 1.0],
            end: None,
            spot: None,
            carrier: None,
            carried: Frame::IDENTITY,
            lost: ground.next_walker().map_or(Vec::new(), |walker| walker.lost_legs().collect()),
            centre: centre(solver, from.posture),
            posture: from.posture.clone(),
            start,
        }
    }

    /// From where a body stands to `to`, on an arc whose middle is `rise` metres above the straight line. It stands
    /// `ground` there.
    pub fn jump(
        ground: &mut Active,
        from: &Handover,
        (to, rise): (Spot, f32),
        own: Circumstances,
        world: &World,
        scratch: &mut Scratch,
    ) -> Result<Self, MoverError> {
        let mut leap = Self::new(ground, from, own, world, scratch);
        let end = leap.stand(ground, to, own, world, scratch)?;
        let (solver, figure, pull) = (ground.solver(), leap.figure, Vec3::NEG_Y * own.gravity);
        leap.start.gather(solver, world.level, &end, &leap.lost);
        let (start, seconds) = (&leap.start, (8.0 * rise / own.gravity).sqrt());
        let velocity = |from: Vec3, to: Vec3| (to - from) / seconds - pull * (0.5 * seconds);

        // The arc from stand to stand tells how it leaves and arrives, and so where its legs run out at either end.
        let rough = velocity(start.hips.position, end.hips.position);
        let along = rough.normalize_or_zero().reject_from_normalized(start.up());
        let (onwards, effort) = (along.dot(start.forward()).max(0.0), leap.effort(rough.length()));
        let gesture = figure.gesture(Moment::Launch, onwards, effort);
        let position = start.stretched(solver, along * (LEAD * figure.size), gesture.pitch, 1.0);
        let touch = leap.touch_point(solver, &end, rough + pull * seconds);

        let depth = effort * figure.deepest(start.height);
        let low = leap.sunk(start, depth) - along * (FOLLOW_THROUGH * figure.size * (1.0 - figure.upright));
        let (crouch, velocity) = (CROUCH * leap.beat, velocity(position, touch));
        let push = 2.0 * low.distance(position) / velocity.length().max(0.3 * figure.size / leap.beat);
        let launch = Key { time: crouch + push, position, velocity };
        leap.keys.extend([Key::at_rest(crouch, low), launch]);
        leap.gestures
            .extend([(crouch, figure.gesture(Moment::Crouch, onwards, effort)), (launch.time, gesture)]);
        for (foot, lift) in feet(solver).zip(&mut leap.lifts) {
            *lift = launch.time
                - push * (1.0 - FORELEGS) * figure.frontness(foot).max(0.0) * ramp(0.0, 0.5, onwards);
        }
        (leap.launch, leap.turning) = (launch.time, [launch.time, launch.time + TURNED * seconds]);
        leap.land(end, to, launch.after(seconds, pull));
        Ok(leap)
    }

    /// From wherever a body is, with its velocity. It stands `ground` where that ends.
    pub fn fall(
        ground: &mut Active,
        from: &Handover,
        own: Circumstances,
        world: &World,
        scratch: &mut Scratch,
    ) -> Self {
        let mut leap = Self::new(ground, from, own, world, scratch);
        let (agent, size, beat) = (ground.agent(own.max_slope), leap.figure.size, leap.beat);
        let fall = Fall::trace(world.level, &agent, leap.keys[0], (size, own.gravity));
        leap.keys = fall.keys;
        let roomy = |spot: Spot| {
            let near = |near: &Spot| {
                near.point.distance(spot.point) < LEEWAY * size && near.normal.dot(spot.normal) > 0.7
            };
            world.nav.and_then(|nav| nav.snap(world.level, &agent, spot)).filter(near).unwrap_or(spot)
        };
        if fall.ground.is_none_or(|spot| leap.aim(ground, roomy(spot), own, world, scratch).is_err()) {
            leap.keys.extend([fall.end, Key::at_rest(fall.end.time, fall.end.position)]);
            leap.spin = between(leap.start.hips.rotation, leap.transport(Vec3::Y) * leap.start.hips.rotation);
        }
        let hang = if from.feet.iter().any(|foot| foot.planted) { RIGHTING.0 * beat } else { 0.0 };
        let hang = hang.min(0.3 * leap.touch);
        leap.turning = [hang, (hang + RIGHTING.1 * beat).min(TURNED * leap.touch)];
        let falling = leap.figure.gesture(Moment::Fall, 0.0, 0.0);
        // A short drop has no time to fling its arms out.
        let falling = Gesture::default().lerp(falling, ramp(0.0, 3.0 * beat, leap.touch.min(3.0 * beat)));
        leap.gestures.insert(1, ((CROUCH * beat).min(0.5 * leap.touch), falling));
        leap
    }

    /// Has a body that is falling land on `spot`, which must be near to where it would, and stands `ground` there.
    pub fn aim(
        &mut self,
        ground: &mut Active,
        spot: Spot,
        own: Circumstances,
        world: &World,
        scratch: &mut Scratch,
    ) -> Result<(), MoverError> {
        let (end, pull) = (self.stand(ground, spot, own, world, scratch)?, Vec3::NEG_Y * self.gravity);
        let is_new = self.end.is_none();
        if !is_new {
            let (now, touch) = (self.at(self.time), self.touch);
            self.keys.retain(|key| key.time < touch);
            self.gestures.retain(|gesture| gesture.0 < touch);
            self.keys.extend(self.keys.last().is_some_and(|last| last.time < now.time).then_some(now));
        }
        let mut last = self.keys[self.keys.len() - 1];
        let rough = time_to(last, pull, end.hips.position, end.up()).unwrap_or(0.0);
        let touch = self.touch_point(ground.solver(), &end, last.after(rough, pull).velocity);
        // One under a roof has no room to hop.
        let turn = self.start.up().angle_between(end.up()) / PI * f32::from(self.start.up().y > -0.3);
        let least = if is_new { (SHORTEST.0 + SHORTEST.1 * turn) * self.beat - last.time } else { 0.0 };
        let seconds = time_to(last, pull, touch, end.up()).unwrap_or(0.0).max(least).max(0.05 * self.beat);
        last.velocity += (touch - last.after(seconds, pull).position) / seconds;
        self.keys.push(last);
        self.land(end, spot, last.after(seconds, pull));
        Ok(())
    }

    /// Stands `ground` on `spot`, facing as the least turn leaves the body.
    fn stand(
        &self,
        ground: &mut Active,
        spot: Spot,
        own: Circumstances,
        world: &World,
        scratch: &mut Scratch,
    ) -> Result<Stand, MoverError> {
        let heading = self.transport(spot.normal) * self.start.forward();
        ground.stand((spot, heading), own.is_steered, world, scratch)?;
        Ok(Stand::new(ground.solver(), world.level, ground.root(), ground.posture(), &mut scratch.pose))
    }

    /// The turn from how it started to ground with this normal. From a ceiling any way round is as short, and it rolls.
    fn transport(&self, normal: Vec3) -> Quat {
        let (up, roll) = (self.start.up(), Quat::from_axis_angle(self.start.forward(), PI));
        if up.dot(normal) < -0.8 { arc(-up, normal) * roll } else { arc(up, normal) }
    }

    /// The share of its deepest crouch that this speed takes.
    fn effort(&self, speed: f32) -> f32 {
        (speed * self.beat / (FULL_EFFORT.0 * self.figure.size)).clamp(FULL_EFFORT.1, 1.0)
    }

    /// Where the hips of a stand are when they have sunk by `depth` metres.
    fn sunk(&self, stand: &Stand, depth: f32) -> Vec3 {
        stand.hips.position - (stand.up() + stand.forward() * (SIT_BACK * self.figure.upright)) * depth
    }

    /// Where hips that arrive at `velocity` are when the legs begin to bear.
    fn touch_point(&self, solver: &Solver, end: &Stand, velocity: Vec3) -> Vec3 {
        let along = velocity.normalize_or_zero().reject_from_normalized(end.up());
        let pitch = self.figure.gesture(Moment::Touch, along.dot(end.forward()).max(0.0), 1.0).pitch;
        end.stretched(solver, along * (-LEAD * self.figure.size), pitch, 0.0)
    }

    /// Adds a landing that begins at `touch`. The legs brake evenly, over as long a stroke as the speed needs.
    fn land(&mut self, end: Stand, spot: Spot, touch: Key) {
        let (figure, speed) = (self.figure, touch.velocity.length());
        let along = touch.velocity.normalize_or_zero().reject_from_normalized(end.up());
        let (onwards, effort) = (along.dot(end.forward()).max(0.0), self.effort(speed));
        let low =
            self.sunk(&end, effort * figure.deepest(end.height)) + along * (FOLLOW_THROUGH * figure.size);
        let squash = touch.time + (2.0 * low.distance(touch.position) / speed).min(CROUCH * self.beat);
        let risen = squash + RISE * self.beat;
        self.keys.extend([touch, Key::at_rest(squash, low), Key::at_rest(risen, end.hips.position)]);
        // The trunk and arms go on folding after the hips have stopped.
        let folded = squash + 0.2 * RISE * self.beat;
        self.gestures.extend([
            (touch.time, figure.gesture(Moment::Touch, onwards, effort)),
            (folded, figure.gesture(Moment::Squash, onwards, effort)),
            (risen, Gesture::default()),
        ]);
        // A half turn that has begun keeps to its side.
        let spin = between(self.start.hips.rotation, end.hips.rotation);
        let other = spin - spin.normalize_or_zero() * TAU;
        self.spin = if other.distance(self.spin) < spin.distance(self.spin) { other } else { spin };
        (self.touch, self.end, self.spot) = (touch.time, Some(end), Some(spot));
    }
}

/// The seconds in which a body that starts at `from` comes to the plane through `point`, from the side of `normal`.
fn time_to(from: Key, pull: Vec3, point: Vec3, normal: Vec3) -> Option<f32> {
    let (gap, speed, pull) =
        ((from.position - point).dot(normal), from.velocity.dot(normal), pull.dot(normal));
    let arriving = (speed * speed - 2.0 * pull * gap).sqrt();
    // Of the two forms of the root, each loses its digits where the other does not.
    let seconds = if speed < 0.0 { 2.0 * gap / (arriving - speed) } else { (speed + arriving) / -pull };
    (seconds.is_finite() && seconds > 0.0).then_some(seconds)
}
