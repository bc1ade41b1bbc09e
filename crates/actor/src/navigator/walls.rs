//! What a body feels of the level round it: the walls by its hull, and a ledge ahead.
//!
//! It feels several times a step, and keeps what it finds as planes, whose gaps are known in every frame.

use glam::Vec3;
use legwork_skeleton::Frame;
use legwork_surface::{Hit, Surface};

use super::Navigator;
use super::fences::CLOSING;
use crate::brushing::Feeler;
use crate::hull::Hull;
use crate::mover::{Abilities, Handling};

/// It feels again after this many beats, and after it has moved between so many sizes: the less, the nearer
/// the level is to its feeler.
const INTERVAL: f32 = 0.2;
const TRAVEL: (f32, f32) = (0.03, 0.1);
/// In sizes: with a floor this far over its root, it has a foot in a dip.
const DIP: f32 = 0.04;
/// Five balls of a hull, and a ledge.
pub(super) const MOST_WALLS: usize = 6;
/// A face whose normal has a cosine above this with a body's up, or with that of its coming ground, is ground.
pub(super) const GROUND: f32 = 0.55;
/// What it can climb at a pinch, in its highest steps.
const CLAMBER: f32 = 1.4;
/// In sizes: how far off its path it starts to look where it steps, and the spacing of the places that it looks at.
const OFF_PATH: f32 = 0.12;
const TREAD: f32 = 0.14;

/// A plane that one point of a body may not cross.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wall {
    /// In the space of the body's root.
    pub point: Vec3,
    /// The plane's normal, away from the body, and a point of it.
    pub towards: Vec3,
    pub limit: Vec3,
}

/// An upright body's hull, and what it felt last.
#[derive(Clone, Debug)]
pub(super) struct Felt {
    hull: Hull,
    pub walls: Vec<Wall>,
    is_in_the_open: bool,
    /// Where it was for those walls, and the seconds for which they still hold.
    place: Sounding,
    life: f32,
}

impl Felt {
    pub fn new(hull: Hull) -> Box<Self> {
        let (is_in_the_open, place, life) = Default::default();
        Box::new(Self { hull, walls: Vec::with_capacity(MOST_WALLS), is_in_the_open, place, life })
    }
}

/// Where a body's root was when it felt, the level's revision, and the metres for which what it found still holds.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sounding {
    root: Frame,
    revision: u64,
    slack: f32,
}

impl Sounding {
    /// Whether a body that is felt for up to `arm` metres from its root, or the level, has moved too far.
    fn is_stale(&self, level: &dyn Surface, root: Frame, arm: f32) -> bool {
        let turned = 2.0 * (root.rotation * self.root.rotation.conjugate()).xyz().length();
        let moved = root.position.distance(self.root.position) + arm * turned;
        moved >= self.slack || self.revision != level.revision()
    }
}

impl Navigator {
    pub(super) fn hull(&self) -> Option<&Hull> {
        self.felt.as_ref().map(|felt| &felt.hull)
    }

    /// Whether nothing is within reach of its arms, nor therefore of its trunk.
    pub fn is_in_the_open(&self) -> bool {
        self.felt.as_ref().is_some_and(|felt| felt.is_in_the_open)
    }

    /// Notes whether the level is near its skin where it is, with no allowance for travel.
    pub fn feel_at_rest(&mut self, level: &dyn Surface, me: &Abilities) {
        let feeler = self.feeler.filter(|_| me.air().is_none() && !me.is_long());
        self.is_near_level = feeler.is_some_and(|feeler| feeler.feel(level, me.root, 0.0).is_some());
    }

    /// Brings what it has felt up to date, `dt` seconds after the last call.
    pub(super) fn feel(&mut self, level: &dyn Surface, me: &Abilities, dt: f32) {
        let arm = self.feeler.map_or(0.0, |feeler| feeler.arm()).max(me.size);
        let was_in_the_open = self.is_in_the_open();
        if let Some(feeler) = self.feeler.filter(|_| self.sounding.is_stale(level, me.root, arm)) {
            self.feel_about(level, me, feeler);
        }
        self.felt.iter_mut().for_each(|felt| felt.life -= dt);
        let is_stale = |felt: &mut Box<Felt>| {
            felt.life <= 0.0
                || felt.is_in_the_open != was_in_the_open
                || felt.place.is_stale(level, me.root, arm)
        };
        if let Some(mut felt) = self.felt.take_if(is_stale) {
            self.feel_walls(&mut felt, level, me);
            self.felt = Some(felt);
        }
    }

    /// Finds whether its skin is near the level at all.
    fn feel_about(&mut self, level: &dyn Surface, me: &Abilities, feeler: Feeler) {
        let [least, most] = [TRAVEL.0, TRAVEL.1].map(|sizes| sizes * me.size);
        // A gait sees to its own feet.
        let is_on_clips = feeler.arms.is_some() && matches!(me.handling, Handling::Forwards);
        let beyond = most.max(if is_on_clips { feeler.arm() - DIP * me.size - feeler.radius } else { 0.0 });
        let nearest = feeler.feel(level, me.root, beyond);
        let distance = nearest.map_or(f32::MAX, |hit| hit.distance);
        // Beyond its arms, only what is low enough for a knee counts.
        let low = nearest.filter(|hit| feeler.arms.is_none() || hit.point.y < me.lead.position.y + me.height);
        let is_sunk = is_on_clips && low.is_some_and(|hit| hit.normal.y > GROUND);
        let by_arms = distance - feeler.arms.unwrap_or(feeler.radius);
        let room = if low.is_some() { distance - feeler.radius } else { by_arms };
        self.is_near_level = room < least || is_sunk;
        if let Some(felt) = &mut self.felt {
            felt.is_in_the_open = feeler.arms.is_some() && by_arms >= least && !felt.hull.is_long();
        }
        let slack = [room, by_arms].into_iter().filter(|&room| room >= least).fold(beyond, f32::min);
        self.sounding = Sounding { root: me.root, revision: level.revision(), slack };
    }

    fn feel_walls(&self, felt: &mut Felt, level: &dyn Surface, me: &Abilities) {
        felt.place = Sounding { root: me.root, revision: level.revision(), slack: TRAVEL.1 * me.size };
        felt.life = INTERVAL * me.beat;
        let balls = &felt.hull.balls()[if felt.is_in_the_open { Hull::TRUNK } else { 0 }..];
        let middle = me.root.transform_point(felt.hull.middle());
        felt.walls.clear();
        felt.walls.extend(self.ledge(level, me));
        felt.walls.extend(balls.iter().filter_map(|&ball| self.wall_by(level, me, middle, ball)));
    }

    /// The wall that a ball of its hull may touch before it feels again. The `middle` of its trunk is never in one.
    fn wall_by(
        &self,
        level: &dyn Surface,
        me: &Abilities,
        middle: Vec3,
        (point, radius): (Vec3, f32),
    ) -> Option<Wall> {
        let range = (CLOSING + INTERVAL) * me.beat * me.velocity.length().max(self.errand.speed);
        let centre = me.root.transform_point(point);
        let hit =
            level.nearest(centre, radius + range).filter(|hit| !self.is_ground(level, me, centre, hit))?;
        let mut towards = (hit.point - centre).normalize_or(-hit.normal);
        // A ball whose centre is through a face would be pushed further in. One that is in a step, as when its
        // feet have gone down before its body has passed the edge, must be free to leave by any face.
        if level.cast(middle, centre).is_some() {
            let is_between = hit.normal.dot(middle - hit.point) < 0.0;
            towards = is_between.then_some(-towards)?;
        }
        Some(Wall { point, towards, limit: hit.point - towards * radius })
    }

    /// A drop just ahead that it could not climb back up. A path keeps clear of those, but not a body that cuts a
    /// corner or is jostled.
    fn ledge(&self, level: &dyn Surface, me: &Abilities) -> Option<Wall> {
        let is_off_path = self.astray > OFF_PATH * me.size || self.avoidance.is_jostled();
        let (step, way) =
            (self.upright_step(me).filter(|_| is_off_path)?, me.velocity.with_y(0.0).try_normalize()?);
        let (ahead, height, change) = ledge_towards(level, me, way, step)?;
        // Once its feet are down there, its body has to follow.
        if change > 0.0 || me.root.position.y < height - 0.5 * step {
            return None;
        }
        let under = (me.lead.position + way * ahead).with_y(height - 0.02 * me.size);
        let edge = level.cast(under, under - way * ahead);
        let towards = edge.map_or(way, |hit| hit.normal.with_y(0.0).normalize_or(way));
        // Its path may lead over a gap, or down a step that is a hair too high.
        let onwards =
            self.next.map(|next| (self.path()[next].position - me.lead.position).normalize_or_zero());
        let is_free = !self.avoidance.is_jostled() || self.is_penned(me);
        let is_meant = is_free && onwards.is_some_and(|onwards| onwards.dot(towards) > GROUND);
        let limit = me.lead.position + way * (ahead - 1.5 * TREAD * me.size).max(0.0);
        (!is_meant).then(|| Wall { point: me.root.inverse_transform_point(me.lead.position), towards, limit })
    }

    /// The highest step, for a body that keeps off walls.
    pub(super) fn upright_step(&self, me: &Abilities) -> Option<f32> {
        self.step.filter(|_| self.agent.max_slope.is_some() && me.air().is_none() && me.up().y > GROUND)
    }

    /// Whether the part of the level that is nearest to a ball is one that it walks on, or is about to.
    fn is_ground(&self, level: &dyn Surface, me: &Abilities, centre: Vec3, hit: &Hit) -> bool {
        let (up, away) = (me.up(), (centre - hit.point).normalize_or(hit.normal));
        let is_near = |point: &&legwork_nav::Waypoint| point.position.distance(centre) < 3.0 * me.size;
        let coming = self.path()[self.next.unwrap_or(self.path().len())..].iter().take_while(is_near);
        if away.dot(up) > GROUND
            || (self.agent.max_slope.is_none() && coming.clone().any(|point| point.up.dot(away) > GROUND))
        {
            return true;
        }
        // Where steps meet at a corner, a path may cross the higher. A body that is held there clambers up.
        let (easy, before) = (self.step.unwrap_or(0.0), hit.point + away * (0.02 * me.size));
        let climbs = self.is_penned(me)
            && coming.into_iter().any(|point| (point.position - me.lead.position).dot(up) > easy);
        let step = self.agent.step.filter(|_| climbs).map_or(easy, |highest| CLAMBER * highest);
        // A stair's riser ends within a step of the tread below.
        level.cast(before, before - up * step).is_some_and(|tread| {
            let over = tread.point + up * step;
            level.cast(over, over - away * (0.1 * me.size)).is_none()
        })
    }
}

/// Where the ground first changes by more than `step` along a level `way`: how far ahead, the height before that,
/// and the change.
pub(super) fn ledge_towards(
    level: &dyn Surface,
    me: &Abilities,
    way: Vec3,
    step: f32,
) -> Option<(f32, f32, f32)> {
    let height = |at: Vec3| level.cast(at, at - Vec3::Y * (me.height + 3.0 * step)).map(|hit| hit.point.y);
    let mut last = height(me.lead.position)?;
    // Over so short a way, ground that ends as high as it began has nothing in it that a foot cannot span.
    if height(me.lead.position + way * (3.0 * TREAD * me.size))
        .is_some_and(|end| (end - last).abs() < DIP * me.size)
    {
        return None;
    }
    for ahead in [1.0, 2.0, 3.0].map(|treads| treads * TREAD * me.size) {
        let change = height(me.lead.position + way * ahead).map_or(f32::MIN, |next| next - last);
        if change.abs() > step {
            return Some((ahead, last, change));
        }
        last += change;
    }
    None
}
