//! Feet under a body that is steered: each step is aimed at a foothold, and the body rides on them.

mod platforms;
mod replan;
mod step;

use glam::{FloatExt, Quat, Vec3};
use legwork_ik::lanes::decay;
use legwork_posture::{Goal, Posture, prefetch};
use legwork_skeleton::Frame;
use legwork_surface::{Part, Patch, Surface};

use crate::foot::Foot;
use crate::foothold::{Eye, Foothold, footprint};
use crate::footing::DEEPEST_DROP;
use crate::passing::{opposite, sidestep};
use crate::pin::{Placed, levelled};
use crate::ride::{Ride, floor, middle};
use crate::swing::{Swing, posed};
use crate::underfoot::Underfoot;
use crate::{Footing, Job, Pins};

/// In leg lengths and in radians: a standing body leaves a foot that is this near its place.
const NEAR_ENOUGH: (f32, f32) = (0.06, 0.2);
/// In leg lengths: a swing raised by more than this is passing an obstacle, and keeps to its plan.
const OBSTACLE: f32 = 0.05;
/// In seconds: the time constant with which it takes up a change in the speed that its feet ask for.
const SURGE_LAG: f32 = 0.09;
/// In seconds: the time in which a body makes up the distance by which a foothold was moved. This locks
/// its steps to the treads of a stair.
const CATCH_UP: f32 = 0.45;
/// In leg lengths: how much further behind than the clip's a planted foot may be left. It then holds the
/// body back, by this many times as much as a moved foothold does.
const TRAILING: (f32, f32) = (0.07, 6.0);
/// In leg lengths: the height of the middle of its patch of the level, the radius that its feet need, and the one
/// that is gathered.
const PATCH: (f32, f32, f32) = (0.3, 1.35, 1.9);

/// In leg lengths: no foothold is further than this from its body. A body that is in the open knows of no wall beyond
/// the second, where a runner's may be.
const FURTHEST_STEP: f32 = 4.0;
const WALKING_STEP: f32 = 1.5;

/// A clip's coming postures, which a step is planned from.
pub trait Future {
    /// Goes back to the present.
    fn rewind(&mut self);

    /// Moves on by `dt` seconds of the clip, and gives that step's travel and the posture after it.
    fn next(&mut self, dt: f32) -> (Frame, &Posture);

    /// The same where the travel is not wanted, which may be quicker.
    fn next_in_place(&mut self, dt: f32) -> &Posture {
        self.next(dt).1
    }
}

/// How a body is being steered, in one frame.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Course<'a> {
    /// What it walks on. Up is +Y.
    pub surface: &'a dyn Surface,
    /// Where its root is expected to be in so many seconds. The height is not used.
    pub ahead: &'a dyn Fn(f32) -> Frame,
    /// Seconds of the clip in a second; above 0.
    pub pace: f32,
    /// From 0 for a body that stands, whose feet go to where they rest, to 1 for the clip's own steps.
    pub vigour: f32,
    /// Whether it is being neither moved nor turned.
    pub is_still: bool,
    /// Whether it is known that no wall is within a step, so that none is looked for.
    pub is_in_the_open: bool,
    /// Multiplies how far from its place a planted foot may be, before it is moved or holds the body back.
    pub leeway: f32,
    /// The share of its course that it is being let go, as in a crowd. Steps on even ground shorten to it.
    pub headway: f32,
}

impl<'a> Course<'a> {
    /// At the clip's own pace.
    pub fn new(surface: &'a dyn Surface, ahead: &'a dyn Fn(f32) -> Frame) -> Self {
        Self {
            surface,
            ahead,
            pace: 1.0,
            vigour: 1.0,
            is_still: false,
            is_in_the_open: false,
            leeway: 1.0,
            headway: 1.0,
        }
    }

    /// Where its root will be in so many seconds, if it goes on being held up as it is.
    fn held(&self, time: f32) -> Frame {
        let free = (self.ahead)(time);
        if self.headway >= 1.0 {
            return free;
        }
        Frame::new((self.ahead)(0.0).position.lerp(free.position, self.headway), free.rotation)
    }
}

/// What [`Footing::stride`] remembers of one actor. The default stands it afresh.
#[derive(Clone, Debug, Default)]
pub struct Steps {
    legs: Vec<Step>,
    pins: Pins,
    ride: Ride,
    /// The velocity at which the body is making up for moved footholds.
    surge: Vec3,
    /// In leg lengths: how much further behind than the clip's a planted foot is, at the most.
    trailing: f32,
    /// The moving parts that its footholds are on, and where they were last seen.
    platforms: Vec<(Part, Frame)>,
    /// The level about it, which its feet probe dozens of times a step.
    patch: Patch,
    /// That of the level, in its last frame.
    revision: u64,
}

impl Steps {
    /// How far the pelvis has had to sink for a planted foot to stay in reach, in metres.
    pub fn sag(&self) -> f32 {
        self.pins.drop
    }

    /// What it has cached of the level.
    #[doc(hidden)]
    pub fn patch(&self) -> &Patch {
        &self.patch
    }

    #[doc(hidden)]
    pub fn pins_mut(&mut self) -> &mut Pins {
        &mut self.pins
    }

    #[doc(hidden)]
    pub fn prefetch(&self) {
        prefetch(&*self.legs);
        self.pins.prefetch();
    }

    /// Whether any foot is in the air.
    pub fn is_swinging(&self) -> bool {
        self.legs.iter().any(Step::is_swinging)
    }

    /// The velocity with which it last moved the root along stairs, in metres a second.
    pub fn surge(&self) -> Vec3 {
        self.surge
    }
}

#[derive(Clone, Debug)]
struct Step {
    from: Foothold,
    to: Foothold,
    swing: Swing,
    phase: Phase,
    /// Whether its swing is over even ground, with nothing in the way.
    is_even: bool,
    /// From `to` to the ankle as it lands, when it was aimed.
    landing: Vec3,
    /// Where `to` was last found to fit.
    fitted: Frame,
    /// How high it is held while it is not swinging.
    hover: f32,
    /// How far the body sinks for it, in metres.
    dip: f32,
    /// How far a wall has moved it from its swing.
    swerve: Vec3,
    /// How far [`Footing::replan`] has moved its aim.
    amendment: Vec3,
    /// Where the clip has the foot in this frame: its footprint in the actor's space, and its tilt.
    posed: (Frame, Quat),
    eye: Eye,
    placed: Placed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Planted,
    /// Planted through one of the clip's swings. It thinks again when its swing's clock has run out.
    Waiting,
    /// Its foothold still follows the steering.
    Aiming,
    Committed,
}

impl Footing {
    /// The steps of a body that is taken over in mid-stride, to go on with [`stride`](Self::stride). `planted`
    /// gives, for a leg's chain, the frame of an ankle that is to stay where it is. Any other foot starts
    /// where `posture` has it.
    pub fn resume(
        &self,
        surface: &dyn Surface,
        root: Frame,
        posture: &Posture,
        planted: impl Fn(usize) -> Option<Frame>,
    ) -> Steps {
        let ground = Underfoot { surface, patch: &Patch::default() };
        let step = |foot: &Foot| match planted(foot.chain) {
            Some(ankle) => {
                let (place, _) = footprint(foot, ankle);
                let point = place.position;
                let unsupported =
                    Foothold { point, heading: place.rotation, normal: Vec3::Y, roughness: 0.0, part: None };
                Step::on(Foothold::fit(ground, foot, place, point.y).map_or(unsupported, |(hold, _)| hold))
            }
            None => Step::near(ground, foot, root, posed(&self.solver, foot, posture).0),
        };
        Steps { legs: self.feet.iter().map(step).collect(), ..Steps::default() }
    }

    /// As [`apply`](Self::apply), for a body whose root is steered and not moved by its clip. Each step
    /// keeps the clip's timing and roll, and is as long as the course needs. It lands where the sole
    /// fits, and clears what lies between.
    ///
    /// It sets the height of `root`, which must be upright, and moves it a little along stairs, and with any
    /// moving part that the feet are on. A leg's contact is 1 afterwards exactly while its foot is planted.
    pub fn stride(
        &self,
        steps: &mut Steps,
        root: &mut Frame,
        course: &Course,
        future: &mut dyn Future,
        dt: f32,
        posture: &mut Posture,
    ) {
        self.place_steps(steps, root, course, future, dt, posture);
        self.fit_alone(Job { pins: &mut steps.pins, clearing: Default::default(), root: *root, dt, posture });
    }

    /// [`stride`](Self::stride), but for taking the legs to their feet. A [batch](Self::apply_batch) does that.
    #[doc(hidden)]
    pub fn place_steps(
        &self,
        steps: &mut Steps,
        root: &mut Frame,
        course: &Course,
        future: &mut dyn Future,
        dt: f32,
        posture: &mut Posture,
    ) {
        if self.feet.is_empty() {
            return;
        }
        if steps.legs.is_empty() {
            let ground = Underfoot { surface: course.surface, patch: &steps.patch };
            let standing = |foot: &Foot| Step::near(ground, foot, *root, foot.stand);
            steps.legs.extend(self.feet.iter().map(standing));
        }
        // Its course was worked out before its ground moved.
        let (carried, own) = (steps.ride_platforms(course.surface, root), course.ahead);
        let ahead = |time: f32| carried.unwrap_or_default() * own(time);
        let course = &Course { ahead: if carried.is_some() { &ahead } else { own }, ..*course };
        let size = self.feet[0].length;
        let centre = root.position + Vec3::Y * (PATCH.0 * size);
        steps.patch.keep_up(course.surface);
        if !steps.patch.covers(centre, PATCH.1 * size) {
            steps.patch.refresh(course.surface, centre, PATCH.2 * size);
        }
        let (level, surface) = (course.surface, &steps.patch.over(course.surface));
        let (course, ground) = (&Course { surface, ..*course }, Underfoot { surface, patch: &steps.patch });
        let onwards = ((course.ahead)(CATCH_UP).position - root.position).with_y(0.0).normalize_or_zero();
        let seen = std::mem::replace(&mut steps.revision, level.revision());
        let has_changed = seen != steps.revision && level.has_changed(seen, centre, FURTHEST_STEP * size);
        let mut owed = 0.0;
        steps.trailing = 0.0;
        for (step, foot) in steps.legs.iter_mut().zip(&self.feet) {
            step.swing.prefetch();
            step.posed = posed(&self.solver, foot, posture);
        }
        for (leg, foot) in self.feet.iter().enumerate() {
            let contact = posture.goals[foot.chain].contact;
            // A foot of a pair keeps within a stair of its fellow.
            let fellow = (self.feet.len() == 2).then(|| steps.legs[1 - leg].to.point);
            let step = &mut steps.legs[leg];
            step.eye = Eye((!course.is_in_the_open).then_some(root.position));
            if has_changed {
                step.stop_short(ground, foot, root.position);
            }
            step.advance((course, ground), foot, dt);
            if !step.is_swinging() && contact >= Goal::PLANTED && step.hover == 0.0 {
                step.phase = Phase::Planted;
            } else if step.phase == Phase::Planted || (step.has_waited() && !course.is_still) {
                step.swing.read(&self.solver, foot, step.hover, future);
                step.lift((course, ground), foot, onwards, fellow);
                let is_far = step.to.point.distance(root.position) > WALKING_STEP * size;
                if course.is_in_the_open && (is_far || has_changed) {
                    step.stop_short(ground, foot, root.position);
                }
                steps.legs[leg].dip = self.dip(&steps.legs, leg, course);
            } else if step.draw_in((course, ground), foot, dt) {
                steps.legs[leg].dip = self.dip(&steps.legs, leg, course).min(steps.legs[leg].dip);
            }
            let ((print, tilt), step) = (steps.legs[leg].posed, &steps.legs[leg]);
            if step.phase == Phase::Committed && step.to.roughness > 0.0 {
                owed += (step.to.point - step.wanted(course, foot).position).dot(onwards);
            } else if !step.is_swinging() {
                let ahead = |place: Vec3| (step.to.point - root.transform_point(place)).dot(onwards);
                let lag = ahead(print.position).max(ahead(foot.rest) + TRAILING.0 * foot.length);
                steps.trailing = steps.trailing.max(-lag / foot.length);
                owed += TRAILING.1 * (lag + course.leeway * TRAILING.0 * foot.length).min(0.0);
            }
            let over = step.over(foot);
            let aside = step.is_swinging().then(|| opposite(&self.feet, leg)).flatten().map(|other| {
                let (feet, beside) = ([foot, &self.feet[other]], steps.legs[other].over(&self.feet[other]));
                let prints = [Frame::new(over.point, over.heading), Frame::new(beside.point, beside.heading)];
                sidestep(feet, prints, [print, steps.legs[other].posed.0], *root)
            });
            let tilt = levelled(tilt, Vec3::Y, contact).0;
            posture.goals[foot.chain].contact =
                steps.legs[leg].pose((course, ground), foot, over, (tilt, aside.unwrap_or_default()), dt);
        }

        let (legs, count) = (&steps.legs, self.feet.len() as f32);
        let speed = (course.ahead)(SURGE_LAG).position.distance(root.position) / SURGE_LAG;
        let surge = onwards * (owed * 2.0 / (count * CATCH_UP)).max(-speed).min(speed);
        steps.surge = surge.lerp(steps.surge, decay(dt / SURGE_LAG));
        root.position += steps.surge * dt;

        let mut floor =
            floor(&self.feet, legs.iter().map(|step| step.from.point.y.lerp(step.to.point.y, step.lead())));
        floor.x -= legs.iter().map(|step| step.dip * step.lead()).fold(0.0, f32::max);
        let climb = legs.iter().map(|step| step.to.point.y - step.from.point.y).sum::<f32>() / count;
        root.position.y = steps.ride.follow(&self.feet, floor, climb * course.vigour, dt, posture);
        steps.pins.place(legs.iter().map(|step| step.placed));
        steps.note_platforms(level);
    }

    /// How far the body must have sunk for a leg that has just lifted to reach its foothold. Left until
    /// it lands, that would be a jolt.
    fn dip(&self, legs: &[Step], leg: usize, course: &Course) -> f32 {
        let (foot, step) = (&self.feet[leg], &legs[leg]);
        if !step.is_swinging() {
            return 0.0;
        }
        let (hip, own, tilt) = step.swing.landing;
        let floor = floor(&self.feet, legs.iter().map(|step| step.to.point.y));
        let height = floor.x + hip.y + floor.y * (hip.z - middle(&self.feet).z);
        let hip = (course.ahead)((step.swing.duration() - step.swing.clock) / course.pace)
            .transform_point(hip)
            .with_y(height);
        let reach = own.midpoint(self.solver.reach_range(foot.chain).1).max(own) * foot.length;
        let way = hip - step.to.ankle(foot, tilt).position;
        let upright = (reach * reach - way.with_y(0.0).length_squared()).max(0.0).sqrt();
        (way.y - upright).clamp(0.0, DEEPEST_DROP * foot.length)
    }
}
