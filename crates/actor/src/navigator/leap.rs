//! A leap on the way: the walk to its take-off, lining up, and waiting for room to land.

use glam::Vec3;
use legwork_crowd::Presence;
use legwork_gait::{Refusal, RefusalReason, Steering};
use legwork_nav::{Agent, Exclusion, Leap, Location, NavVolume, Outcome, Path, Search, Spot};
use legwork_surface::{Level, Surface};

use super::{Among, Navigator};
use crate::mover::{Abilities, Handling};
use crate::{Scratch, Status, World};

/// A walk that is no more than this many times the straight line, and so many of its widths, is not worth a search
/// for leaps.
const DIRECT: (f32, f32) = (1.1, 1.5);
/// How near its take-off it may leap: alone, and in a crush, where not all can stand on one spot.
const NEAR: (f32, f32) = (0.4, 3.0);
/// This near it can get no nearer.
const THERE: f32 = 0.12;
/// In sizes a beat: the fastest from which it can crouch.
const GATHERED: f32 = 0.3;
/// The cosine within which it must face the way, and within which two faces are one.
const LINED_UP: f32 = 0.96;
const SAME_FACE: f32 = 0.9;
/// A leap of which less than this share is along the ground is straight up, and may be made facing any way.
const ALONG: f32 = 0.3;
/// The beats for which it tries a leap whose arc is not clear, or waits for room to land, before it looks for another.
const PATIENCE: (f32, f32) = (4.0, 30.0);
/// In its widths: two leaps whose ends are this near serve alike.
const ALIKE: f32 = 3.0;
/// In its widths, aside and onwards: where it lands if others have its place.
const ELSEWHERE: [[f32; 2]; 9] = [
    [0.0, 0.0],
    [1.0, 0.0],
    [-1.0, 0.0],
    [0.0, 1.0],
    [1.0, 1.0],
    [-1.0, 1.0],
    [2.0, 0.0],
    [-2.0, 0.0],
    [0.0, 2.0],
];

/// The leap that its path leads to.
#[derive(Clone, Debug)]
pub(super) struct Vault {
    pub leap: Leap,
    /// The seconds for which it has stood at the take-off.
    waited: f32,
    /// Whether it should leap now, as `leap` says.
    is_ready: bool,
}

/// One search for a way.
pub(super) struct Request<'a> {
    pub nav: &'a NavVolume,
    pub level: &'a Level,
    pub agent: &'a Agent,
    pub from: Spot,
    pub to: Location,
    pub avoid: &'a [Exclusion],
}

impl Vault {
    /// If there is a better way with a leap than the `path` on foot, which came out as `outcome`, replaces that by
    /// the path to the leap.
    pub fn plan(
        request: &Request,
        outcome: Outcome,
        search: &mut Search,
        path: &mut Path,
    ) -> Option<Box<Self>> {
        let Request { nav, level, agent, from, to, avoid } = *request;
        let straight = path.points().last()?.position.distance(from.point);
        if outcome == Outcome::Complete && path.length() < DIRECT.0 * straight + DIRECT.1 * agent.width {
            return None;
        }
        let (leap, mut approach) = (nav.next_leap(level, agent, from, to, avoid, search)?, Path::default());
        let leads_there =
            nav.plan(level, agent, from, leap.from, avoid, search, &mut approach) == Outcome::Complete;
        // Clusters price a short way roughly.
        let is_shorter = outcome != Outcome::Complete || approach.length() + leap.onwards < path.length();
        (leads_there && is_shorter).then(|| {
            *path = approach;
            Box::new(Self { leap, waited: 0.0, is_ready: false })
        })
    }
}

/// Whether a body could land on `spot` with no other in its room. Only those before the index `until` count.
pub(crate) fn has_room(among: Among, spot: Spot, (radius, until): (f32, usize)) -> bool {
    let Some((crowd, index)) = among else { return true };
    let Some(own) = crowd.neighbours.get(index) else { return true };
    let mut landed = Presence::new(spot.point + spot.normal * own.core, spot.normal, radius, own.core);
    let mut flight = Presence::new(own.axis[0], spot.normal, own.core, own.core);
    (landed.stature, flight.axis[1]) = (own.stature, landed.axis[0]);
    let mut has_room = true;
    crowd.neighbours.each_near(flight.centre(), flight.extent() + radius, |other, _| {
        let Some(them) = crowd.neighbours.get(other).filter(|_| other != index && other < until) else {
            return;
        };
        // One in a leap claims all its way, and two must not cross in the air.
        let is_leaping = them.rank.is_none() && !them.is_settled && them.velocity == Vec3::ZERO;
        let [a, b] = flight.nearest_points(them);
        let would_cross = is_leaping && a.distance(b) < own.core + them.core;
        has_room &= !(landed.crowds(them) || would_cross);
    });
    has_room
}

impl Navigator {
    /// Where to leap to and how high, if it is time.
    pub fn take_leap(&mut self) -> Option<(Spot, f32)> {
        let vault = self.vault.as_mut()?;
        std::mem::take(&mut vault.is_ready).then_some((vault.leap.to, vault.leap.rise))
    }

    /// Stands through the frame after a landing, which is about `dt` long. The hand-over would take the start of a
    /// step for a jolt to be undone.
    pub fn settle(&mut self, dt: f32) {
        self.pause = 1.5 * dt;
    }

    /// Whether its next leap is close by, and ends about on `spot`.
    pub fn would_leap_to(&self, spot: Spot) -> bool {
        let range = ALIKE * self.agent.width;
        self.remaining < range
            && self.vault.as_ref().is_some_and(|it| it.leap.to.point.distance(spot.point) < range)
    }

    /// Slows for a take-off, and there turns to the leap and waits until it can be made.
    pub(super) fn line_up(
        &mut self,
        (world, among): (&World, Among),
        me: &Abilities,
        steering: &mut Steering,
        dt: f32,
        scratch: &mut Scratch,
    ) {
        let is_on_its_way = self.status == Status::Moving && self.next.is_some() && self.errand.speed > 0.0;
        let Some(planned) = self.vault.as_ref().filter(|_| is_on_its_way).map(|vault| vault.leap) else {
            return;
        };
        let creeping = 0.5 * GATHERED * me.size / me.beat;
        let speed = (creeping * creeping + 2.0 * me.braking * self.remaining).sqrt();
        (steering.velocity, steering.remaining) =
            (steering.velocity.clamp_length_max(speed), Some(self.remaining));
        let has_waited = self.vault.as_ref().is_some_and(|vault| vault.waited > 0.0);
        let near = if self.avoidance.is_jostled() || has_waited { NEAR.1 } else { NEAR.0 };
        let below = me.lead.position - me.up() * (me.height + me.size);
        let ground =
            (self.remaining < near * me.size).then(|| world.level.cast(me.lead.position, below)).flatten();
        let here = ground.filter(|hit| hit.normal.dot(planned.from.normal) > SAME_FACE);
        let is_there = self.remaining < THERE * me.size;
        let Some(here) =
            here.map(|hit| Spot::new(hit.point, hit.normal)).or(is_there.then_some(planned.from))
        else {
            return;
        };

        let radius =
            among.and_then(|(crowd, index)| crowd.neighbours.get(index)).map_or(0.0, Presence::extent);
        let mut is_taken = false;
        let leap = self
            .landings(world.level, me, planned, here)
            .take(if among.is_some() { usize::MAX } else { 2 })
            .find_map(|to| {
                let is_free = has_room(among, to, (radius, usize::MAX));
                is_taken |= !is_free;
                is_free.then(|| Leap::between(world.level, &self.agent, here, to)).flatten()
            });
        if leap.is_none() && !is_there && !(is_taken && self.remaining < NEAR.0 * me.size) {
            return;
        }
        let Leap { from, to, .. } = leap.unwrap_or(planned);
        let way = me.along(to.point - from.point);
        let facing =
            (way.length() > ALONG * from.point.distance(to.point) && !me.is_long()).then(|| way.normalize());
        *steering = Steering::default();
        (steering.facing, self.best.1) = (facing, 0.0);
        let Some(vault) = &mut self.vault else { return };
        vault.waited += dt;
        let is_gathered = me.velocity.length() < GATHERED * me.size / me.beat
            && facing.is_none_or(|facing| facing.dot(me.forward()) > LINED_UP);
        if let Some(leap) = leap.filter(|_| is_gathered) {
            (vault.leap, vault.is_ready) = (leap, true);
        } else if vault.waited > me.beat * if is_taken || leap.is_some() { PATIENCE.1 } else { PATIENCE.0 } {
            let place = planned.to.point + planned.to.normal * me.height;
            self.take_refusal(world, me, Refusal::new(place, RefusalReason::NoRoom), scratch);
        }
    }

    /// The places to try for the end of a leap from `here`, the best first.
    fn landings(
        &self,
        level: &Level,
        me: &Abilities,
        planned: Leap,
        here: Spot,
    ) -> impl Iterator<Item = Spot> {
        let Spot { point, normal, .. } = planned.to;
        let onwards = (point - planned.from.point).reject_from_normalized(normal);
        let onwards = onwards.try_normalize().unwrap_or(normal.any_orthonormal_vector());
        let (aside, width, reach) = (normal.cross(onwards), self.agent.width, normal * (0.3 * me.size));
        // Those who stand abreast leap abreast. A long body needs room behind its middle.
        let trailing =
            if let Handling::Long(centre) = me.handling { centre.distance(me.lead.position) } else { 0.0 };
        let abreast = point + aside * (here.point - planned.from.point).dot(aside) + onwards * trailing;
        let others = ELSEWHERE.into_iter().map(move |[x, z]| point + (aside * x + onwards * z) * width);
        let ground = move |point: Vec3| {
            let hit = level.cast(point + reach, point - reach)?;
            (level.grips(hit.part) && hit.normal.dot(normal) > SAME_FACE)
                .then(|| Spot::new(hit.point, hit.normal))
        };
        let is_roomy = move |spot: &Spot| {
            let mut around =
                [aside, -aside, onwards, -onwards].into_iter().map(|way| spot.point + way * (0.35 * width));
            spot.point.distance(point) < THERE * width || around.all(|point| ground(point).is_some())
        };
        std::iter::once(abreast).chain(others).filter_map(ground).filter(is_roomy)
    }
}
