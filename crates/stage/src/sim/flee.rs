//! Running from another actor: one goal after another, each the best of a fan of ways that lead off from it.

use glam::{Quat, Vec3};
use legwork_actor::{Errand, MoverKind, Scratch, Status};
use legwork_surface::{Level, Surface};

use super::{ActorId, Member, Stage, find};

/// In the sum of both their leg lengths: how far off it feels safe, unless it is told.
const SAFE: f32 = 6.0;
/// In seconds: how often it looks back. Any sooner and it would dither.
const GLANCE: f64 = 0.4;
/// As shares of the safe distance: how far past that it runs, and how far the threat moves before it thinks again.
const MARGIN: f32 = 0.2;
const STALE: f32 = 0.15;
/// The turns from straight away that it weighs, in radians. The widest lead along a wall at its back.
const FAN: [f32; 7] = [0.0, 0.5, -0.5, 1.1, -1.1, 1.7, -1.7];
/// What keeping its course is worth, as a share of the run.
const HABIT: f32 = 0.1;
/// The cosine of the sharpest turn that it makes while its course still serves. With a wall at its back, left and
/// right are as good as each other, and it would swap them at every glance.
const SWERVE: f32 = 0.7;
/// The cosine from straight away below which a course leads back to the threat, and no longer serves.
const BACKWARDS: f32 = -0.5;
/// The cosine from its up below which a face is in its way, and is no slope to run up.
const WALL: f32 = 0.6;

/// In seconds: how long it expects the threat to keep its course, and the moments of that which it pictures.
const FORESIGHT: f32 = 4.0;
const MOMENTS: u8 = 12;
/// What each metre by which a way lets the threat come nearer costs, in metres gained at its end. With much less, a
/// long run across the threat's path would beat a shorter one along a wall.
const CAUTION: f32 = 3.0;

/// A member's flight from one other.
#[derive(Clone)]
pub(super) struct Fleeing {
    threat: ActorId,
    distance: Option<f32>,
    /// How it goes. It has no goals.
    pub manner: Errand,
    /// When it next looks back, and where the threat was when it last chose a goal.
    due: f64,
    seen: Option<Vec3>,
}

impl Fleeing {
    pub fn new(threat: ActorId, distance: Option<f32>, manner: Errand) -> Self {
        Self { threat, distance, manner, due: f64::MIN, seen: None }
    }

    pub fn threat(&self) -> ActorId {
        self.threat
    }

    fn errand_to(&self, goal: Vec3) -> Errand {
        let (mut errand, like) = (Errand::visit(vec![goal], self.manner.speed), &self.manner);
        (errand.pace, errand.avoids, errand.facing) = (like.pace, like.avoids, like.facing);
        (errand.max_slope, errand.leap) = (like.max_slope, like.leap);
        errand
    }
}

impl Stage {
    /// Gives new goals to those who flee and are not safe.
    pub(super) fn steer_fugitives(&mut self) {
        let scratch = &mut self.workers.bench().stepping;
        for index in 0..self.members.len() {
            let member = &self.members[index];
            let Some(fleeing) = member.outfit.fleeing.as_ref().filter(|it| it.due <= self.clock) else {
                continue;
            };
            let threat = find(&self.members, fleeing.threat).map(|index| &self.members[index]);
            let Some(threat) = threat.filter(|threat| threat.is_present() && member.is_present()) else {
                continue;
            };
            let safe = fleeing.distance.unwrap_or(SAFE * (threat.role.leg_length + member.role.leg_length));
            let at = threat.spot().point;
            let is_stale = member.actor.status() != Status::Moving
                || fleeing.seen.is_none_or(|seen| seen.distance(at) > STALE * safe);
            if is_stale && member.spot().point.distance(at) < safe {
                let velocity = threat.report.presence().map_or(Vec3::ZERO, |body| body.velocity);
                let (mut fleeing, member) = (fleeing.clone(), &mut self.members[index]);
                run(member, &fleeing, (at, velocity, safe), &self.assets.level, scratch);
                (fleeing.due, fleeing.seen) = (self.clock + GLANCE, Some(at));
                member.outfit.fleeing = Some(fleeing);
            }
        }
    }
}

/// Sends it to the best place that a way leads to. One that is cornered stays where it is.
fn run(
    member: &mut Member,
    fleeing: &Fleeing,
    (threat, coming, safe): (Vec3, Vec3, f32),
    level: &Level,
    scratch: &mut Scratch,
) {
    let (Some(nav), Ok(mover)) = (member.nav.clone(), member.outfit.to_mover(&member.role)) else { return };
    let (root, size, flies) =
        (member.actor.root(), member.role.leg_length, mover.kind() == MoverKind::Flight);
    let (up, eye) = (if flies { Vec3::Y } else { root.rotation * Vec3::Y }, member.actor.position());
    let away = (root.position - threat).reject_from_normalized(up).normalize_or(root.rotation * Vec3::Z);
    let (gap, agent) = (root.position.distance(threat), mover.agent(&fleeing.manner));
    let (length, course) = ((1.0 + MARGIN) * safe - gap, member.actor.velocity().normalize_or_zero());
    let ahead = member
        .actor
        .path()
        .last()
        .filter(|_| fleeing.seen.is_some() && member.actor.status() == Status::Moving);
    let held = ahead.and_then(|goal| (goal.position - eye).reject_from_normalized(up).try_normalize());
    let held = held.filter(|held| held.dot(away) > BACKWARDS);
    let speed = if fleeing.manner.pace.is_none() { fleeing.manner.speed } else { coming.length() };
    let speed = speed.max(member.actor.velocity().length());
    let weigh = |turn: f32| {
        let way = Quat::from_scaled_axis(up * turn) * away;
        let wall = level.cast(eye, eye + way * (length + size)).filter(|hit| hit.normal.dot(up).abs() < WALL);
        let end = eye + way * wall.map_or(length, |hit| (hit.point.distance(eye) - 2.0 * size).max(0.0));
        let goal = if flies { end } else { nav.snap(level, &agent, end)?.point };
        let way = (goal - root.position).normalize_or_zero();
        // It stops on its goal, so a dead end counts as the trap that it is.
        let apart = |moment: u8| {
            let time = FORESIGHT * f32::from(moment) / f32::from(MOMENTS);
            root.position.move_towards(goal, speed * time).distance(threat + coming * time)
        };
        let nearest = (0..=MOMENTS).map(apart).fold(gap, f32::min);
        let worth = goal.distance(threat) - CAUTION * (gap - nearest);
        let is_on_course = held.is_none_or(|held| held.dot((goal - eye).normalize_or_zero()) > SWERVE);
        (is_on_course && goal.distance(threat) > gap + size)
            .then(|| (worth + HABIT * length * way.dot(course), goal))
    };
    let mut goals: Vec<(f32, Vec3)> = FAN.into_iter().filter_map(weigh).collect();
    goals.sort_by(|a, b| b.0.total_cmp(&a.0));
    let world = legwork_actor::World::new(level, &nav);
    for (_, goal) in goals {
        // Its slope was accepted when it was told to flee.
        _ = member.actor.send(fleeing.errand_to(goal), &world, scratch);
        member.set_out(true);
        if !matches!(member.actor.status(), Status::Blocked(_)) {
            break;
        }
    }
}
