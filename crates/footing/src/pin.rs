//! Holds one foot still from frame to frame: that of one actor in each SIMD lane.

use glam::{Affine3A, Quat, Vec3};
use legwork_ik::lanes::{Lane, Mask, Rotation, Vector, WIDEST, atan2, decay};
use legwork_skeleton::Frame;
use legwork_surface::{Clearing, Part, Surface};

use crate::Ground;
use crate::foot::Foot;
use crate::lanes::{Frames, Group, arc};

/// The contact from which a foot starts to grip. Below it the foot is still swinging fast.
const GRIP_FROM: f32 = 0.6;
/// The share of a time step about which the movement of a foot that slows evenly to a stop is centred.
const LANDING_MIDDLE: f32 = 1.0 / 3.0;
/// The contact from which a foot is drawn all the way down to the ground.
const SETTLE_FROM: f32 = 0.3;
/// In leg lengths: how far a foot is drawn down before that. More would flatten the swing.
const EARLY_SETTLE: f32 = 0.02;
/// In seconds: the time constant with which a lifted foot rejoins the clip; a quarter of a swing.
const RELEASE: f32 = 0.1;
/// In seconds: the time constant with which a swinging foot follows the height of the ground.
const GROUND_LAG: f32 = 0.04;
/// In leg lengths: a foot pinned further than this from the clip's is dragged along.
const LEASH: f32 = 0.35;
/// In radians: a planted sole tilted less than this lies flat. Captured feet wobble by about as much.
const WOBBLE: f32 = 0.14;
/// In radians: by this tilt the foot is rolling, and follows the clip again.
const ROLLING: f32 = 0.7;
/// In radians: a flat foot that the clip turns further than this swivels.
const SWIVEL: f32 = 0.26;
/// In leg lengths: the furthest from its ankle that a foot swivels. A person's ball is nearer; a clown's
/// shoe turned on its toe would fling the leg round.
const SWIVEL_RADIUS: f32 = 0.22;
/// In leg lengths: how far above and below the actor's own floor ground is looked for.
const PROBE: f32 = 0.6;

/// The part of a small turn that is about `normal`, in radians.
#[inline(always)]
fn yaw_of<L: Lane>(turn: Rotation<L>, normal: Vector<L>) -> L {
    let sine = turn.xyz.dot(normal);
    atan2(L::select(turn.w.below(0.0), -sine, sine), turn.w.abs()) * 2.0
}

/// A foot's turn without the wobble that it has on ground with this normal, and how flat it lies there, from 0 to 1.
pub(crate) fn levelled(turn: Quat, normal: Vec3, contact: f32) -> (Quat, f32) {
    let (turn, flatness) = level(turn.into(), normal.into(), contact);
    (turn.into(), flatness)
}

#[inline(always)]
fn level<L: Lane>(turn: Rotation<L>, normal: Vector<L>, contact: L) -> (Rotation<L>, L) {
    let (zero, touches) = (contact.splat(0.0), contact.above(0.0));
    if !touches.any() {
        return (turn.normalize(), zero);
    }
    // The tangent of half the tilt is nearly half of it over this range, and takes no trigonometry.
    let sole_up = turn.rotate(Vector::splat(zero, Vec3::Y));
    let axis = sole_up.cross(normal) * (sole_up.dot(normal) + 1.0).floored(f32::EPSILON).recip();
    let tangent = L::select(sole_up.dot(normal).above(0.0), axis.length(), zero.splat(1.0));
    let flatness = (tangent * (tangent * tangent * (-2.0 / 3.0) + 2.0)).ramp(ROLLING, WOBBLE);
    let share = (zero.splat(0.5 * WOBBLE) / tangent).min(zero.splat(1.0)) * flatness * contact.eased();
    let levelling = Rotation { xyz: axis * share, w: zero.splat(1.0) };
    (Rotation::select(touches, levelling * turn, turn).normalize(), L::select(touches, flatness, zero))
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Pin {
    /// 1 once there has been a last frame, and before that 0.
    has_last: f32,
    /// The last frame's foot in the world, before `slide` moved it.
    last: Frame,
    /// The same before `yaw` turned it.
    last_unturned: Quat,
    /// Along the ground, in the world: from the clip's foot to the pinned one.
    pub slide: Vec3,
    /// About the ground's normal, likewise.
    yaw: f32,
    /// The last frame's.
    contact: f32,
    /// Of the ground under the foot, above the actor's floor.
    ground_height: f32,
    /// The moving part it stood on, and where that was.
    platform: Option<(Part, Affine3A)>,
}

/// Where a foot should be, in the world.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Placed {
    pub ankle: Frame,
    pub ground: Vec3,
    pub normal: Vec3,
}

/// A [`Placed`] in each lane.
#[derive(Clone, Copy)]
pub(crate) struct Places<L> {
    pub ankle: Frames<L>,
    pub ground: Vector<L>,
    pub normal: Vector<L>,
}

impl<L: Lane> Places<L> {
    #[inline(always)]
    pub fn gather<'a>(zero: L, placed: impl Fn(usize) -> &'a Placed) -> Self {
        Self {
            ankle: Frames::gather(zero, |lane| placed(lane).ankle),
            ground: Vector::gather(zero, |lane| placed(lane).ground),
            normal: Vector::gather(zero, |lane| placed(lane).normal),
        }
    }
}

impl Pin {
    /// Goes along with the moving part that it stood on.
    #[cold]
    fn ride(&mut self, surface: &dyn Surface) {
        let Some((part, before)) = self.platform else { return };
        let moved = surface.placement(part).map_or(Affine3A::IDENTITY, |now| now * before.inverse());
        let turn = Quat::from_mat3a(&moved.matrix3).normalize();
        self.last = Frame::new(moved.transform_point3(self.last.position), turn * self.last.rotation);
        (self.last_unturned, self.slide) = (turn * self.last_unturned, turn * self.slide);
    }

    /// The height of the ground over a point of the actor's floor, and its normal.
    #[inline]
    fn probe(
        &mut self,
        (ground, clearing): (Ground, &Clearing),
        on_floor: Vec3,
        up: Vec3,
        range: f32,
    ) -> (f32, Vec3) {
        let Ground::Surface(surface) = ground else {
            (self.ground_height, self.platform) = (0.0, None);
            return (0.0, up);
        };
        if self.platform.is_some() {
            self.ride(surface);
        }
        let (from, to) = (on_floor + up * range, on_floor - up * range);
        self.platform = None;
        let hit = clearing.cast(from, to).or_else(|| {
            let hit = surface.cast(from, to)?;
            self.platform = surface.placement(hit.part).map(|placement| (hit.part, placement));
            Some(hit)
        });
        hit.map_or((0.0, up), |hit| ((hit.point - on_floor).dot(up), hit.normal))
    }
}

/// Pins one leg of each of a group. `free` is where its clip has the foot, in the world.
#[inline(always)]
pub(crate) fn place<L: Lane>(
    group: &mut Group<L>,
    (leg, foot): (usize, &Foot),
    (free, contact): (Frames<L>, L),
    ground: Ground,
) -> Places<L> {
    let (zero, up, dt) = (group.zero, group.up, group.dt);
    let nothing = Vector::splat(zero, Vec3::ZERO);

    // The ground under it. The level is asked for one actor at a time.
    let slide = Vector::gather(zero, |lane| group.held(lane, leg).pin.slide);
    let on_floor = group.root.position + (free.position + slide - group.root.position).reject(up);
    let (mut rays, mut found) = ([[Vec3::ZERO; 2]; WIDEST], [[0.0; 4]; WIDEST]);
    on_floor.scatter(|lane, point| rays[lane][0] = point);
    up.scatter(|lane, up| rays[lane][1] = up);
    for ((job, [point, up]), found) in group.jobs.iter_mut().zip(rays).zip(&mut found) {
        let (height, normal) =
            job.pins.legs[leg].pin.probe((ground, &job.clearing), point, up, PROBE * foot.length);
        *found = normal.extend(height).to_array();
    }
    let [x, y, z, height] = zero.gather4(|lane| found[group.index(lane)]);
    let normal = Vector::new(x, y, z);

    let pin = |lane: usize| &group.held(lane, leg).pin;
    let (last, mut slide) =
        (Frames::gather(zero, |lane| pin(lane).last), Vector::gather(zero, |lane| pin(lane).slide));
    let [has_last, mut yaw, before, ground_height] = zero.gather4(|lane| {
        let pin = pin(lane);
        [pin.has_last, pin.yaw, pin.contact, pin.ground_height]
    });
    let grip = contact.ramp(GRIP_FROM, 1.0);
    let lag = has_last * (-grip + 1.0) * decay(dt * GROUND_LAG.recip());
    let ground_height = height + (ground_height - height) * lag;
    let point = on_floor + up * ground_height;
    // A landing foot slows down, so it made most of this step before it gripped as it does now. At a low frame
    // rate that is much of a stride, and is no slide.
    let grip = has_last * grip.min((before + (contact - before) * LANDING_MIDDLE).ramp(GRIP_FROM, 1.0));
    let releases = dt * RELEASE.recip();

    let (mut turn, mut unturned) = (free.rotation, free.rotation);
    if foot.sole.is_some() {
        let flatness;
        (unturned, flatness) =
            level(Rotation::identity(zero).lerp(arc(up, normal), contact) * turn, normal, contact);
        let holds = (grip * flatness).above(0.0);
        if holds.any() {
            let turned = unturned * Rotation::gather(zero, |lane| pin(lane).last_unturned).conjugate();
            yaw = L::select(holds, yaw - grip * flatness * yaw_of(turned, normal), yaw);
        }
        yaw = (yaw * decay(releases * (-(contact * flatness) + 1.0))).within(-SWIVEL, SWIVEL);
        turn = Rotation::from_axis_angle(normal, yaw) * unturned;
    }

    let (pivot, underside) = foot.supports(turn.conjugate().rotate(normal));
    let grips = grip.above(0.0);
    if grips.any() {
        let level_pivot = Vector::new(pivot.x, zero, pivot.z);
        let beyond = level_pivot - level_pivot.clamp_length_max(zero.splat(SWIVEL_RADIUS * foot.length));
        let (is_long, mut sweep) = (beyond.length_squared().above(0.0), nothing);
        if is_long.any() {
            let swivel = Rotation::from_axis_angle(normal, yaw_of(turn * last.rotation.conjugate(), normal));
            let beyond = last.rotation.rotate(beyond);
            sweep = Vector::select(is_long, swivel.rotate(beyond) - beyond, nothing);
        }
        let moved = (free.position - last.position) + (turn.rotate(pivot) - last.rotation.rotate(pivot));
        slide = Vector::select(grips, slide - (moved - sweep) * grip, slide);
    }
    let slide = (slide.reject(normal) * decay(releases * (-contact + 1.0)))
        .clamp_length_max(zero.splat(LEASH * foot.length));

    group.set_vectors(free.position, |job| &mut job.pins.legs[leg].pin.last.position);
    group.set_vectors(slide, |job| &mut job.pins.legs[leg].pin.slide);
    group.set_rotations(turn, |job| &mut job.pins.legs[leg].pin.last.rotation);
    group.set_rotations(unturned, |job| &mut job.pins.legs[leg].pin.last_unturned);
    group.set([zero.splat(1.0), yaw, contact, ground_height], |job, numbers| {
        let pin = &mut job.pins.legs[leg].pin;
        [pin.has_last, pin.yaw, pin.contact, pin.ground_height] = numbers;
    });

    let position = free.position + slide;
    let gap = (position - point).dot(normal) + underside;
    // In the air a foot keeps the height it has above the actor's floor, but over the real ground.
    let swinging = (gap + ground_height * up.dot(normal)).floored(0.0);
    let nearing = swinging - contact.eased() * swinging.min(zero.splat(EARLY_SETTLE * foot.length));
    let wanted = nearing * contact.ramp(1.0, SETTLE_FROM);
    Places {
        ankle: Frames { position: position + normal * (wanted - gap), rotation: turn },
        ground: point,
        normal,
    }
}
