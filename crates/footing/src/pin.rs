//! Holds one foot still from frame to frame.

use glam::{Affine3A, Quat, Vec3};
use legwork_skeleton::Frame;
use legwork_skeleton::easing::{eased, ramp};
use legwork_surface::Part;

use crate::Ground;
use crate::foot::{Foot, arc};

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
fn yaw_of(turn: Quat, normal: Vec3) -> f32 {
    2.0 * libm::atan2f(turn.xyz().dot(normal) * turn.w.signum(), turn.w.abs())
}

/// A foot's turn without the wobble that it has on ground with this normal, and how flat it lies there, from 0 to 1.
pub(crate) fn levelled(turn: Quat, normal: Vec3, contact: f32) -> (Quat, f32) {
    if contact <= 0.0 {
        return (turn.normalize(), 0.0);
    }
    let sole_up = turn * Vec3::Y;
    let tilt = libm::atan2f(sole_up.cross(normal).length(), sole_up.dot(normal));
    let flatness = 1.0 - ramp(WOBBLE, ROLLING, tilt);
    let levelling = tilt.min(WOBBLE) * flatness * eased(contact);
    (
        (Quat::from_scaled_axis(sole_up.cross(normal).normalize_or_zero() * levelling) * turn).normalize(),
        flatness,
    )
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Pin {
    /// The last frame's foot in the world, before `slide` moved it.
    last: Option<Frame>,
    /// The same before `yaw` turned it.
    last_unturned: Quat,
    /// Along the ground, in the world: from the clip's foot to the pinned one.
    slide: Vec3,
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

impl Pin {
    pub fn slide(&self) -> Vec3 {
        self.slide
    }

    /// `free` is where the clip has the foot, in the world.
    pub fn place(
        &mut self,
        foot: &Foot,
        free: Frame,
        contact: f32,
        root: Frame,
        ground: Ground,
        dt: f32,
    ) -> Placed {
        let grip = ramp(GRIP_FROM, 1.0, contact);
        let up = root.rotation * Vec3::Y;
        let (point, normal) = self.probe(foot, free.position, grip, root, ground, dt);
        // A landing foot slows down, so it made most of this step before it gripped as it does now. At a low frame
        // rate that is much of a stride, and is no slide.
        let before = std::mem::replace(&mut self.contact, contact);
        let grip = grip.min(ramp(GRIP_FROM, 1.0, before + (contact - before) * LANDING_MIDDLE));
        let relax = |hold: f32| libm::expf(-dt * (1.0 - hold) / RELEASE);

        let mut turn = free.rotation;
        if foot.sole.is_some() {
            turn = Quat::IDENTITY.lerp(arc(up, normal), contact) * turn;
            let flatness;
            (turn, flatness) = levelled(turn, normal, contact);
            if self.last.is_some() && grip * flatness > 0.0 {
                self.yaw -= grip * flatness * yaw_of(turn * self.last_unturned.conjugate(), normal);
            }
            self.yaw = (self.yaw * relax(contact * flatness)).clamp(-SWIVEL, SWIVEL);
            self.last_unturned = turn;
            turn = Quat::from_axis_angle(normal, self.yaw) * turn;
        }

        let turned = Frame::new(free.position, turn);
        let (pivot, underside) = foot.support(turn, normal);
        if let Some(last) = self.last.replace(turned).filter(|_| grip > 0.0) {
            let beyond = pivot.with_y(0.0) - pivot.with_y(0.0).clamp_length_max(SWIVEL_RADIUS * foot.length);
            let mut sweep = Vec3::ZERO;
            if beyond != Vec3::ZERO {
                let swivel = Quat::from_axis_angle(normal, yaw_of(turn * last.rotation.conjugate(), normal));
                sweep = swivel * last.rotation * beyond - last.rotation * beyond;
            }
            self.slide -= grip * (turned.transform_point(pivot) - last.transform_point(pivot) - sweep);
        }
        self.slide = (self.slide.reject_from_normalized(normal) * relax(contact))
            .clamp_length_max(LEASH * foot.length);

        let position = free.position + self.slide;
        let gap = (position - point).dot(normal) + underside;
        // In the air a foot keeps the height it has above the actor's floor, but over the real ground.
        let swinging = (gap + self.ground_height * up.dot(normal)).max(0.0);
        let nearing = swinging - eased(contact) * swinging.min(EARLY_SETTLE * foot.length);
        let wanted = nearing * (1.0 - ramp(SETTLE_FROM, 1.0, contact));
        Placed { ankle: Frame::new(position + normal * (wanted - gap), turn), ground: point, normal }
    }

    /// A point of the ground under the foot, and its normal. A moving part carries the pin along.
    fn probe(
        &mut self,
        foot: &Foot,
        ankle: Vec3,
        grip: f32,
        root: Frame,
        ground: Ground,
        dt: f32,
    ) -> (Vec3, Vec3) {
        let up = root.rotation * Vec3::Y;
        let on_floor = root.position + (ankle + self.slide - root.position).reject_from_normalized(up);
        let Ground::Surface(surface) = ground else {
            (self.ground_height, self.platform) = (0.0, None);
            return (on_floor, up);
        };
        if let (Some(last), Some((part, before))) = (&mut self.last, self.platform) {
            let moved = surface.placement(part).map_or(Affine3A::IDENTITY, |now| now * before.inverse());
            let turn = Quat::from_mat3a(&moved.matrix3).normalize();
            *last = Frame::new(moved.transform_point3(last.position), turn * last.rotation);
            (self.last_unturned, self.slide) = (turn * self.last_unturned, turn * self.slide);
        }
        let reach = up * PROBE * foot.length;
        let hit = surface.cast(on_floor + reach, on_floor - reach);
        self.platform = hit.and_then(|hit| Some((hit.part, surface.placement(hit.part)?)));
        let (height, normal) = hit.map_or((0.0, up), |hit| ((hit.point - on_floor).dot(up), hit.normal));
        let lags = self.last.is_some() && self.ground_height != height;
        let lag = if lags { (1.0 - grip) * libm::expf(-dt / GROUND_LAG) } else { 0.0 };
        self.ground_height = height + (self.ground_height - height) * lag;
        (on_floor + up * self.ground_height, normal)
    }
}
