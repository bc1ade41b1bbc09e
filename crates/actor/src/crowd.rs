//! What actors know of each other.

use glam::Vec3;
use legwork_crowd::{Neighbourhood, Presence};
use legwork_skeleton::{Frame, LimbKind, Rig};

use crate::goal::extensions;
use crate::search_queue::SearchQueue;

/// The half-width of a trunk that has no measured skin, in leg lengths.
const USUAL_CORE: f32 = 0.15;
/// The radius of an upper arm, in such trunks.
const UPPER_ARM: f32 = 0.25;
/// The room that a body likes: this share of the way to its feet, since legs can interleave a little, and
/// at least so many times its trunk, for arms.
const TO_THE_FEET: f32 = 0.9;
const ELBOW_ROOM: f32 = 1.6;

/// What an actor tells the crowd at the end of a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Report {
    pub(crate) presence: Option<Presence>,
    pub(crate) wants_search: bool,
    pub(crate) work: u64,
}

impl Report {
    /// How others see it; `None` for the default report, which is that of an actor who is not there.
    pub fn presence(&self) -> Option<&Presence> {
        self.presence.as_ref()
    }

    /// Whether it asks for a turn to search, and the work of its searches in the last frame.
    pub fn searches(&self) -> (bool, u64) {
        (self.wants_search, self.work)
    }

    /// A report that was recorded, from its parts.
    pub fn new(presence: Option<Presence>, (wants_search, work): (bool, u64)) -> Self {
        Self { presence, wants_search, work }
    }
}

/// Of anything that walkers should go round.
impl From<Presence> for Report {
    fn from(presence: Presence) -> Self {
        Self { presence: Some(presence), ..Self::default() }
    }
}

/// Everyone's place in the last frame, and whose turn it is to search in this one. Actors only read it, so
/// they can step in any order, on any number of threads, with the same result.
#[derive(Clone, Debug)]
pub struct Crowd {
    pub(crate) neighbours: Neighbourhood,
    pub(crate) searches: SearchQueue,
    /// Whether anybody makes way for nobody, and so may have to be planned round.
    pub(crate) has_bystanders: bool,
}

impl Crowd {
    /// The [work](legwork_nav::Search::work) that searches may do in a frame, unless told otherwise: a few
    /// milliseconds.
    pub const USUAL_BUDGET: u32 = 20_000;

    /// A crowd whose searches do `budget` work in a frame, on average.
    pub fn new(budget: u32) -> Self {
        Self {
            neighbours: Neighbourhood::default(),
            searches: SearchQueue::new(budget),
            has_bystanders: false,
        }
    }

    /// Call it once before each frame. An actor's index is its place among `reports`.
    pub fn update(&mut self, reports: &[Report]) {
        self.neighbours.rebuild(reports.iter().map(|report| report.presence));
        self.has_bystanders = reports.iter().filter_map(Report::presence).any(|it| it.rank.is_none());
        let work = reports.iter().map(|report| report.work).sum();
        self.searches.next_frame(work, reports.iter().map(|report| report.wants_search));
    }

    /// Where everyone was.
    pub fn neighbours(&self) -> &Neighbourhood {
        &self.neighbours
    }
}

impl Default for Crowd {
    fn default() -> Self {
        Self::new(Self::USUAL_BUDGET)
    }
}

/// The capsule that stands for a rig in a crowd.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outline {
    /// The nose end first, in the root's space.
    axis: [Vec3; 2],
    radius: f32,
    core: f32,
    stature: f32,
}

impl Outline {
    /// Measures a rig's trunk and feet.
    pub fn of(rig: &Rig) -> Self {
        let pelvis = rig.skeleton().rest_position(rig.pelvis());
        let usual = USUAL_CORE * rig.leg_length().unwrap_or(pelvis.y.abs());
        let (low, high) =
            rig.draft().trunk.map_or((pelvis - usual, pelvis + usual), |skin| (skin.min, skin.max));
        let (middle, core) = (low.midpoint(high), 0.5 * (high.x - low.x));
        let shoulders = extensions(rig, LimbKind::Arm).map(|arm| (arm.points[0].x - middle.x).abs());
        let shoulders =
            shoulders.map(|shoulder| shoulder + UPPER_ARM * usual).fold(core, f32::max).min(2.0 * core);
        let feet = rig.legs().iter().map(|leg| (leg.foot.contact.x - middle.x).abs());
        let radius = (TO_THE_FEET * feet.fold(0.0, f32::max)).max(ELBOW_ROOM * core);
        // A tall body is kept low, where it meets the small ones at its feet.
        let centre = middle.with_y(pelvis.y.min(radius));
        // A person is wider than deep, and two who passed as near as they queue would put an arm through each other.
        let length = 0.5 * (high.z - low.z);
        let half = if length > shoulders { Vec3::Z * (length - core) } else { Vec3::X * (shoulders - core) };
        Self {
            axis: [centre + half, centre - half],
            radius,
            core,
            stature: (high.y - core - centre.y).max(0.0),
        }
    }

    /// A body whose origin is at `root`, and which makes way for nobody.
    pub fn at(&self, root: Frame, velocity: Vec3) -> Presence {
        let mut presence = Presence::new(Vec3::ZERO, root.up(), self.radius, self.core);
        (presence.axis, presence.velocity) = (self.axis.map(|end| root.transform_point(end)), velocity);
        presence.stature = self.stature;
        presence
    }
}
