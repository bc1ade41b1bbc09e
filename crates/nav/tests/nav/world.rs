//! A level with its bake, and the checks that every path must pass.

use glam::{DVec3, Vec3};
use legwork_nav::{Agent, BakeSettings, Exclusion, Location, NavVolume, Outcome, Path, Search};
use legwork_surface::{Level, LevelBuilder, PartSettings, Surface};

/// A box's centre and size.
pub type Block = ([f64; 3], [f64; 3]);

pub const FLOOR: Block = ([0.0, -0.1, 0.0], [16.0, 0.2, 16.0]);

pub fn blocks(blocks: &[Block]) -> LevelBuilder {
    let mut builder = LevelBuilder::new();
    for &(centre, size) in blocks {
        builder.add_box(DVec3::from(centre), DVec3::from(size), PartSettings::default());
    }
    builder
}

pub struct World {
    pub level: Level,
    pub nav: NavVolume,
    pub agent: Agent,
}

impl World {
    pub fn new(builder: LevelBuilder, leg_length: f32) -> Self {
        let level = builder.build().unwrap();
        let nav = NavVolume::bake(&level, &BakeSettings::for_leg_length(leg_length)).unwrap();
        Self { level, nav, agent: Agent::for_leg_length(leg_length) }
    }

    pub fn plan(
        &self,
        from: impl Into<Location>,
        to: impl Into<Location>,
        avoid: &[Exclusion],
    ) -> (Outcome, Path) {
        let mut path = Path::default();
        let outcome =
            self.nav.plan(&self.level, &self.agent, from, to, avoid, &mut Search::default(), &mut path);
        assert_eq!(self.fault(&path), None);
        (outcome, path)
    }

    /// The first way in which a path breaks what `Path` promises.
    pub fn fault(&self, path: &Path) -> Option<String> {
        let Self { level, agent, .. } = self;
        path.points().windows(2).find_map(|pair| {
            let (a, b) = (pair[0], pair[1]);
            let checks = [
                (level.nearest_to_segment(a.position, b.position, 0.65 * agent.least).is_none(), "grazes"),
                (level.nearest(b.position, 1.05 * agent.greatest).is_some(), "floats"),
                (level.nearest(b.surface, 0.5 * agent.preferred).is_some(), "stands on nothing"),
                (b.up.is_normalized() && a.up.dot(b.up) > 0.93, "turns abruptly"),
                (a.position != b.position, "repeats a point"),
            ];
            checks.iter().find(|(holds, _)| !holds).map(|(_, fault)| format!("{fault} from {a:?} to {b:?}"))
        })
    }
}

/// The furthest that a path leans from upright, in degrees.
pub fn tilt(path: &Path) -> f32 {
    path.points().iter().map(|point| point.up.angle_between(Vec3::Y).to_degrees()).fold(0.0, f32::max)
}
