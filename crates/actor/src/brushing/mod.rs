//! The last guard of skin against a level that a body passes close by. A path and a hull leave room for a body at
//! rest, and not for every arm that swings, knee that bends or head that nods.

mod arms;
mod shins;
mod trunk;

use glam::Vec3;
use legwork_posture::{Posture, Solver};
use legwork_skeleton::{Frame, LimbKind, Pose, Rig};
use legwork_surface::{Hit, Surface};

use crate::foot::{Foot, LONGEST_REACH, feet, soft_limit};
use crate::goal::extensions;
use crate::transition::Movement;
use shins::Shin;

/// In the height of its shoulders: how far from between them a swinging hand goes, and a bent knee.
const ARMS_REACH: f32 = 0.65;
const KNEES_REACH: f32 = 0.85;
/// In leg lengths: how far the end of a trunk sways from where it rests.
const NOD: f32 = 0.1;
/// In leg lengths: the furthest that a body is moved over its feet, and the least that shows.
const SHIFTS: (f32, f32) = (0.35, 1e-4);
/// In leg lengths a second: the fastest that it is moved. A face that it grazes may ask for all of that at once.
const FASTEST_SHIFT: f32 = 2.5;
/// The share of its length to which a planted leg may be folded.
const SHORTEST_REACH: f32 = 0.35;
/// The shares of its length beyond which a leg starts to draw the body back.
const EASY: (f32, f32) = (0.45, 0.9);
/// In seconds: the time constant with which it comes back, about a third of a step.
const RECOVERY: f32 = 0.2;
/// One for each face of a corner.
const PASSES: usize = 3;
/// In leg lengths: what it gives up of its shift, bit by bit, while that has a leg in the level. A leg goes in slowly,
/// so a little will mostly do, and more would be a jolt.
const BACKING_OFF: [f32; 12] =
    [0.003, 0.003, 0.004, 0.005, 0.007, 0.01, 0.015, 0.025, 0.04, 0.06, 0.1, SHIFTS.0];
/// The share of a leg's last bone that is looked at, since its tip may stand on the level.
const ABOVE_TIP: f32 = 0.98;

/// The capsule that holds all that is guarded, and not the floor, in the space of a body's root. While the level is
/// outside it there is nothing to do.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Feeler {
    axis: [Vec3; 2],
    pub radius: f32,
    /// The smaller radius that holds its arms and its trunk, if it has arms.
    pub arms: Option<f32>,
}

impl Feeler {
    pub fn of(rig: &Rig) -> Option<Self> {
        let (size, shoulder) =
            (rig.leg_length()?, extensions(rig, LimbKind::Arm).next().map(|arm| arm.points[0]));
        if let Some(chest) =
            shoulder.filter(|shoulder| shoulder.y > size).map(|shoulder| shoulder.with_x(0.0))
        {
            return Some(Self {
                axis: [chest; 2],
                radius: KNEES_REACH * chest.y,
                arms: Some(ARMS_REACH * chest.y),
            });
        }
        let (ends, radius) = trunk::ends(rig)?;
        Some(Self { axis: ends.map(|end| end.1), radius: radius + NOD * size, arms: None })
    }

    /// How far from the root its axis ends.
    pub fn arm(&self) -> f32 {
        self.axis[0].length_squared().max(self.axis[1].length_squared()).sqrt()
    }

    /// The nearest of the level that is within it, or no more than `beyond` metres outside.
    pub fn feel(&self, level: &dyn Surface, root: Frame, beyond: f32) -> Option<Hit> {
        let [from, to] = self.axis.map(|end| root.transform_point(end));
        if self.arms.is_some() {
            level.nearest(from, self.radius + beyond)
        } else {
            level.nearest_to_segment(from, to, self.radius + beyond)
        }
    }
}

/// The level, while some of it is within a body's [`Feeler`].
#[derive(Clone, Copy)]
pub(crate) struct Near<'a> {
    pub level: &'a dyn Surface,
    /// Whether that is only what its legs may touch.
    pub is_low: bool,
    /// Whether the pose that it is guarded with is its posture's already.
    pub is_solved: bool,
}

/// How far one body has given way to the level.
#[derive(Clone, Debug)]
pub(crate) struct Brushing {
    /// Of its pelvis, in the level.
    shift: Vec3,
    /// For each leg, how far its knee is turned out, in radians.
    swivels: Box<[f32]>,
}

impl Brushing {
    pub fn new(rig: &Rig) -> Self {
        Self { shift: Vec3::ZERO, swivels: vec![0.0; rig.legs().len()].into() }
    }

    pub fn is_at_rest(&self) -> bool {
        self.shift == Vec3::ZERO && self.swivels.iter().all(|&swivel| swivel == 0.0)
    }

    /// Forgets it all, as after a teleport.
    pub fn release(&mut self) {
        self.shift = Vec3::ZERO;
        self.swivels.fill(0.0);
    }

    /// Edits `posture`, `dt` seconds after the last call. With no level `near`, what it gave way by dies away.
    /// Legs are guarded only if it `minds_shins`. `pose` is working memory. Tells whether it changed anything.
    pub fn apply(
        &mut self,
        solver: &Solver,
        (near, root): (Option<Near>, Frame),
        (minds_shins, dt): (bool, f32),
        pose: &mut Pose,
        posture: &mut Posture,
    ) -> bool {
        let (rig, size) = (solver.rig(), solver.rig().leg_length().unwrap_or(0.0));
        let mut kept = self.shift * libm::expf(-dt / RECOVERY);
        if !minds_shins && kept != Vec3::ZERO {
            kept = eased_by_legs(solver, root, kept, posture);
        }
        let fold = if minds_shins { SHORTEST_REACH } else { 0.0 };
        let is_shifted = kept.length() > SHIFTS.1 * size;
        self.shift = if is_shifted { shift_body(solver, root, (kept, fold), posture) } else { Vec3::ZERO };
        let is_solved = !is_shifted && near.is_some_and(|near| near.is_solved);
        // Stairs are the usual case, and most of them touch nothing.
        let is_low = minds_shins && self.shift == Vec3::ZERO && near.is_some_and(|near| near.is_low);
        let near = near.map(|near| near.level);
        match near.filter(|_| !is_solved) {
            Some(_) if is_low => solver.solve_legs(posture, pose),
            Some(_) => solver.solve(posture, pose),
            None => {}
        }
        let (steps, mut is_stale, mut is_close) = (near.filter(|_| minds_shins), false, false);
        for (foot, swivel) in feet(solver).zip(&mut self.swivels) {
            let shin = steps.and_then(|level| Shin::of(foot, (level, root), pose, posture));
            let best = shin.and_then(|shin| shin.best_swivel(*swivel));
            (*swivel, is_close) =
                (shins::follow(*swivel, best.unwrap_or(0.0), dt), is_close || best.is_some());
            if *swivel != 0.0 {
                shins::swivel(foot, *swivel, posture);
                is_stale = true;
            }
        }
        let mut has_changed = is_shifted || is_stale;
        let Some(level) = near else { return has_changed };
        let steps = steps.filter(|_| is_close || is_stale);
        if is_low && steps.is_none() {
            return self.free_legs(solver, (level, root), false, pose, posture) || has_changed;
        }
        if is_stale || (is_low && !is_solved) {
            solver.solve(posture, pose);
        }
        let (start, mut is_grazed) = (self.shift, false);
        for _ in 0..PASSES {
            let shins = feet(solver).filter_map(|foot| Shin::of(foot, (steps?, root), pose, posture));
            let pushes = shins.map(|shin| shin.push(dt / PASSES as f32));
            let push: Vec3 = pushes.inspect(|&push| is_grazed |= push != Vec3::ZERO).sum();
            let clear = self.shift + push + trunk::push(rig, (level, root), pose);
            let clear = clear.clamp_length_max(SHIFTS.0 * size);
            let wanted = start.move_towards(clear, FASTEST_SHIFT * size * dt) - self.shift;
            if wanted.length() <= SHIFTS.1 * size {
                break;
            }
            self.shift += shift_body(solver, root, (wanted, SHORTEST_REACH), posture);
            solver.solve(posture, pose);
            has_changed = true;
        }
        if minds_shins {
            has_changed |= self.free_legs(solver, (level, root), is_grazed, pose, posture);
        }
        // A gait has threaded its legs for the body where it had it, and a bone in the level is the worse fault.
        for back in BACKING_OFF {
            if minds_shins || self.shift == Vec3::ZERO || !is_impaled(rig, (level, root), pose) {
                break;
            }
            let share = (back * size / self.shift.length()).min(1.0);
            // Its legs reached from where it goes back to, however folded they were.
            shift_body(solver, root, (-share * self.shift, 0.0), posture);
            self.shift *= 1.0 - share;
            solver.solve(posture, pose);
        }
        arms::keep_out(rig, (level, root), pose, posture) || has_changed
    }

    /// Knees and hips give way at their ease, which a leg that meets a high step at speed outruns. Such a leg is
    /// freed at once, by as little as will do: at its foot if that is in the air, then at its knee, then at its hip.
    /// Only a shin that `is_grazed` can be caught so high. Tells whether any was.
    fn free_legs(
        &mut self,
        solver: &Solver,
        around: (&dyn Surface, Frame),
        is_grazed: bool,
        pose: &mut Pose,
        posture: &mut Posture,
    ) -> bool {
        let (root, most) = (around.1, SHIFTS.0 * solver.rig().leg_length().unwrap_or(0.0));
        let mut was_caught = false;
        for (foot, swivel) in feet(solver).zip(&mut self.swivels) {
            for _ in 0..PASSES {
                let is_lifted = !foot.is_planted(posture);
                let shin = (is_lifted || is_grazed).then(|| Shin::of(foot, around, pose, posture));
                let Some(shin) = shin.flatten() else { break };
                let ankle = foot.ankle(root, posture);
                let toe = foot.sole().last().map(|toe| ankle.transform_point(toe));
                let mut low = if is_lifted { shin.caught_low(toe.is_some()) } else { Vec3::ZERO };
                if let Some(toe) = toe.filter(|_| is_lifted && low == Vec3::ZERO) {
                    low = shin.stubbed(ankle.transform_point(foot.drop()), toe);
                }
                let high = if is_grazed { shin.caught(0.0) } else { Vec3::ZERO };
                if low != Vec3::ZERO {
                    let (hip, longest) = (foot.hip(root, posture), LONGEST_REACH * foot.longest(posture));
                    let line = ankle.position + low - hip;
                    foot.reach_for(hip + line.clamp_length_max(longest), root, posture);
                } else if high == Vec3::ZERO {
                    break;
                } else if let Some(turn) = shin.freeing_swivel(*swivel) {
                    shins::swivel(foot, turn, posture);
                    *swivel += turn;
                } else {
                    let wanted = (self.shift + shins::LEVER * high).clamp_length_max(most) - self.shift;
                    self.shift += shift_body(solver, root, (wanted, SHORTEST_REACH), posture);
                }
                solver.solve(posture, pose);
                was_caught = true;
            }
        }
        was_caught
    }
}

/// Whether a body that is near the level may have to give way. A climber is near it at every corner and seldom
/// touches, and is spared a second posture until it does. `pose` is working memory.
pub(crate) fn may_brush(movement: &Movement, level: &dyn Surface, pose: &mut Pose) -> bool {
    let solver = movement.mover.solver();
    if movement.mover.walker().is_none() || extensions(solver.rig(), LimbKind::Arm).next().is_some() {
        return true;
    }
    solver.solve(movement.posture(), pose);
    trunk::push(solver.rig(), (level, movement.root()), pose).length()
        > SHIFTS.1 * solver.rig().leg_length().unwrap_or(0.0)
}

/// Whether a bone of a leg crosses the level.
fn is_impaled(rig: &Rig, (level, root): (&dyn Surface, Frame), pose: &Pose) -> bool {
    rig.legs().iter().map(|leg| &rig.chains()[leg.chain]).any(|chain| {
        let mut bones = chain.joints.iter().zip(chain.points.windows(2)).enumerate();
        bones.any(|(bone, (&joint, ends))| {
            let share = if bone + 1 == chain.bones.len() { ABOVE_TIP } else { 1.0 };
            let frame = root * pose.frames[joint];
            level.cast(frame.position, frame.transform_point((ends[1] - ends[0]) * share)).is_some()
        })
    })
}

/// What is left of a `shift` as it gives way to legs that it has nearly straightened or folded. A gait does not know of
/// the shift, and walks on until such a leg would stop it with a jerk. Feet in the air count too, for they will land.
fn eased_by_legs(solver: &Solver, root: Frame, mut shift: Vec3, posture: &Posture) -> Vec3 {
    for foot in feet(solver) {
        let line = foot.hip(root, posture) - foot.ankle(root, posture).position;
        let (own, full) = (line.length(), foot.longest(posture));
        let (way, length) = (line + shift).normalize_and_length();
        let eased = if length > own {
            soft_limit(length, (EASY.1 * full).max(own), LONGEST_REACH * full)
        } else {
            -soft_limit(-length, -(EASY.0 * full).min(own), -SHORTEST_REACH * full)
        };
        shift += way * (eased - length);
    }
    shift
}

/// Moves the pelvis over feet that stay where they are, as far towards `wanted` as the planted ones let it.
/// It folds none to less than the share `fold` of its length.
fn shift_body(solver: &Solver, root: Frame, (wanted, fold): (Vec3, f32), posture: &mut Posture) -> Vec3 {
    let leg = |foot: Foot, posture: &Posture| {
        let line = foot.hip(root, posture) - foot.ankle(root, posture).position;
        (line, (LONGEST_REACH * foot.longest(posture)).max(line.length()))
    };
    // Each leg's hip stays in a ball about its ankle. Along the ball's edge it still has some way to go.
    let mut shift = wanted;
    for _ in 0..PASSES {
        for foot in feet(solver).filter(|foot| foot.is_planted(posture)) {
            let (line, longest) = leg(foot, posture);
            shift = (line + shift).clamp_length_max(longest) - line;
        }
    }
    let mut share = 1.0_f32;
    for foot in feet(solver).filter(|foot| foot.is_planted(posture)) {
        let ((line, longest), square) = (leg(foot, posture), shift.length_squared());
        let (along, room) = (line.dot(shift), longest * longest - line.length_squared());
        share = share.min(((along * along + square * room).max(0.0).sqrt() - along) / square);
        // Nor can a leg fold further than its bones let it.
        let shortest = (fold * foot.longest(posture)).min(line.length());
        let root = along * along - square * (line.length_squared() - shortest * shortest);
        if along < 0.0 && root > 0.0 {
            share = share.min((-along - root.sqrt()) / square);
        }
    }
    shift *= share.max(0.0);
    posture.pelvis.position += root.rotation.conjugate() * shift;
    for foot in feet(solver) {
        let (line, longest) = leg(foot, posture);
        foot.reach_for(foot.hip(root, posture) - (line + shift).clamp_length_max(longest), root, posture);
    }
    shift
}

/// The way out of the level for a ball that is reached in a line `from` the body, and how far that is. The first
/// `ease` metres are rounded off, so that what it moves does not start with a jolt. `None` if it is clear.
fn intrusion(
    level: &dyn Surface,
    from: Vec3,
    (centre, radius): (Vec3, f32),
    ease: f32,
) -> Option<(Vec3, f32)> {
    // A centre that is through a face would be pushed further in.
    let (away, depth) = match level.cast(from, centre) {
        Some(wall) => (wall.normal, radius + (wall.point - centre).dot(wall.normal)),
        None => level
            .nearest(centre, radius)
            .map(|hit| ((centre - hit.point).normalize_or(hit.normal), radius - hit.distance))?,
    };
    Some((away, if depth < ease { depth * depth / (2.0 * ease) } else { depth - ease / 2.0 }))
}
