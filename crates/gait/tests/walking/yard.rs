//! Bodies, floors and a walk that checks every frame.

use std::cell::Cell;
use std::sync::Arc;

use glam::{Affine3A, DVec3, Vec3};
use legwork_autorig::{BodyPlan, build_body};
use legwork_gait::{Body, FootState, GaitSettings, GaitStyle, Place, Refusal, Steering, Walker};
use legwork_posture::Solver;
use legwork_skeleton::Pose;
use legwork_surface::{Hit, Level, LevelBuilder, Part, PartSettings, Surface};

pub const DT: f32 = 1.0 / 60.0;

/// A game's own surface: a level plane that can move, and can lose its grip.
pub struct Deck {
    pub grips: Cell<bool>,
    pub placement: Cell<Option<Affine3A>>,
}

impl Deck {
    pub fn new() -> Self {
        Self { grips: Cell::new(true), placement: Cell::new(None) }
    }

    fn height(&self) -> f32 {
        self.placement.get().map_or(0.0, |placement| placement.translation.y)
    }
}

impl Surface for Deck {
    fn cast(&self, from: Vec3, to: Vec3) -> Option<Hit> {
        let (above, below) = (from.y - self.height(), to.y - self.height());
        let point = from.lerp(to, above / (above - below)).with_y(self.height());
        (above * below < 0.0)
            .then(|| Hit::new(point, Vec3::Y * above.signum(), from.distance(point), Part(0)))
    }

    fn nearest(&self, point: Vec3, within: f32) -> Option<Hit> {
        let above = point.y - self.height();
        (above.abs() <= within)
            .then(|| Hit::new(point.with_y(self.height()), Vec3::Y * above.signum(), above.abs(), Part(0)))
    }

    fn grips(&self, _: Part) -> bool {
        self.grips.get()
    }

    fn placement(&self, _: Part) -> Option<Affine3A> {
        self.placement.get()
    }
}

/// A level of boxes, each a centre and a size.
pub fn boxes(boxes: &[([f64; 3], [f64; 3])]) -> Level {
    let mut builder = LevelBuilder::new();
    for &(centre, size) in boxes {
        builder.add_box(DVec3::from(centre), DVec3::from(size), PartSettings::default());
    }
    builder.build().unwrap()
}

pub fn body(legs: usize, bones: usize) -> Arc<Body> {
    let mut plan = BodyPlan::default();
    (plan.legs, plan.bones) = (legs, bones);
    Arc::new(Body::new(Arc::new(Solver::new(&build_body(&plan).unwrap().rig))).unwrap())
}

pub fn settings(edit: impl FnOnce(&mut GaitSettings)) -> GaitSettings {
    let mut settings = GaitSettings::default();
    edit(&mut settings);
    settings
}

/// For a body that does not stir at rest, so that any tremor shows.
pub fn frozen(body: &Body) -> GaitSettings {
    let mut style = GaitStyle::of(body);
    (style.breath, style.weight_shift) = (0.0, 0.0);
    settings(|gait| gait.style = Some(style.into()))
}

/// A walker and all that it has done. Legs are read from the solved pose, as a game would see them.
pub struct Walk {
    pub walker: Walker,
    pub feet: Vec<Vec<FootState>>,
    /// By frame and leg, from the hip to the contact point.
    pub legs: Vec<Vec<Vec<Vec3>>>,
    pub refusal: Option<Refusal>,
}

impl Walk {
    pub fn new(body: Arc<Body>, settings: &GaitSettings, surface: &dyn Surface) -> Self {
        let walker =
            Walker::new(body, settings, surface, Place::new(Vec3::ZERO, Vec3::Y, Vec3::Z), 1).unwrap();
        let mut walk = Self { walker, feet: Vec::new(), legs: Vec::new(), refusal: None };
        walk.note(surface);
        walk
    }

    pub fn go(&mut self, surface: &dyn Surface, seconds: f32, steer: impl Fn(&Walker) -> Steering) {
        for _ in 0..(seconds / DT).round() as usize {
            self.refusal = self.walker.step(surface, &steer(&self.walker), DT).err();
            self.note(surface);
        }
    }

    /// Walks on along its own heading, whatever it stands on.
    pub fn go_ahead(&mut self, surface: &dyn Surface, seconds: f32, speed: f32) {
        self.go(surface, seconds, |walker| Steering::along(walker.carriage().rotation * Vec3::Z * speed));
    }

    pub fn stand(&mut self, surface: &dyn Surface, seconds: f32) {
        self.go(surface, seconds, |_| Steering::default());
    }

    /// Records the frame, and checks that each foot is where the walker says and no bone is in the level.
    pub fn note(&mut self, surface: &dyn Surface) {
        let (solver, root) = (self.walker.body().solver(), self.walker.root());
        let mut pose = Pose::rest(solver.rig().skeleton());
        solver.solve(self.walker.posture(), &mut pose);
        let frame = self.feet.len();
        let mut legs = Vec::new();
        for (leg, foot) in solver.rig().legs().iter().zip(self.walker.feet()) {
            let joints = &solver.rig().chains()[leg.chain].joints;
            let last = *joints.last().unwrap();
            let tip = (root * pose.frames[last])
                .transform_point(leg.foot.contact - solver.rig().skeleton().rest_position(last));
            let mut points: Vec<Vec3> =
                joints.iter().map(|&joint| root.transform_point(pose.frames[joint].position)).collect();
            points.extend((tip.distance(points[points.len() - 1]) > 1e-4).then_some(tip));
            if foot.planted {
                assert!(
                    tip.distance(foot.position) < 2e-3,
                    "frame {frame}: a foot is {} off",
                    tip.distance(foot.position)
                );
                assert!(surface.nearest(tip, 3e-3).is_some(), "frame {frame}: a planted foot is in the air");
            }
            for bone in points.windows(2) {
                let end =
                    if bone[1].distance(tip) < 1e-3 { bone[1].move_towards(bone[0], 0.02) } else { bone[1] };
                assert!(surface.cast(bone[0], end).is_none(), "frame {frame}: a bone is through the level");
            }
            legs.push(points);
        }
        self.legs.push(legs);
        self.feet.push(self.walker.feet().collect());
    }

    /// The furthest that a foot moved between two frames of one stance.
    pub fn worst_slide(&self) -> f32 {
        let pairs = self.feet.windows(2).flat_map(|frames| frames[0].iter().zip(&frames[1]));
        pairs
            .filter(|(a, b)| a.planted && b.planted)
            .map(|(a, b)| a.position.distance(b.position))
            .fold(0.0, f32::max)
    }

    /// The greatest second difference of any joint.
    pub fn worst_pop(&self) -> f32 {
        let points = |frame: usize| self.legs[frame].iter().flatten();
        let pops = (2..self.legs.len())
            .flat_map(|frame| points(frame - 2).zip(points(frame - 1)).zip(points(frame)));
        pops.map(|((a, b), c)| (a - 2.0 * b + c).length()).fold(0.0, f32::max)
    }

    pub fn fewest_down(&self) -> usize {
        self.feet.iter().map(|feet| feet.iter().filter(|foot| foot.planted).count()).min().unwrap()
    }

    /// The frames, from `first` on, in which a leg came down.
    pub fn landings(&self, leg: usize, first: usize) -> Vec<usize> {
        (first..self.feet.len()).filter(|&frame| self.feet[frame][leg].landed).collect()
    }

    /// The centre of the hips in each frame.
    pub fn centres(&self) -> Vec<Vec3> {
        self.legs.iter().map(|legs| legs.iter().map(|leg| leg[0]).sum::<Vec3>() / legs.len() as f32).collect()
    }
}
