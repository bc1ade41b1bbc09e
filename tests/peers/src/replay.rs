//! Clips played to model-space matrices, each actor at its own phase.

use std::sync::Arc;

use glam::DVec3;
use legwork_actor::Routine;
use legwork_autorig::Character;
use legwork_clearance::Clearance;
use legwork_footing::Ground;
use legwork_motion::{ConvertSettings, Layer, Mapping, Mix, Motion, Replay, Wrap};
use legwork_posture::Solver;
use legwork_surface::{Level, LevelBuilder, PartSettings};

use crate::table::{Figure::Seconds, alone};
use crate::troupe::Players;
use crate::{Data, Result, race};

/// Actor-frames in a round.
const ROUND: usize = 30_000;

/// The first `clips` of the people's, blended equally on the last one's body, with pins and clearance.
pub fn routine(people: &[Character; 2], clips: usize) -> Result<Routine> {
    let (body, solver) = (&people[1], Arc::new(Solver::new(&people[1].rig)));
    let layer = |source: &Character| -> Result<Layer> {
        let motion = Motion::convert(&source.rig, &source.model.clips[0], &ConvertSettings::default())?;
        let replay = Replay::bind(&motion, &solver, &Mapping::automatic(&motion, &body.rig))?;
        Ok(Layer::new(Arc::new(replay), Wrap::Loop))
    };
    let layers = people[..clips].iter().map(layer).collect::<Result<_>>()?;
    let mut routine = Routine::new(Mix::new(solver.clone(), layers)?);
    routine.clearance = Some(Arc::new(Clearance::fit(solver, &body.model)));
    Ok(routine)
}

/// A square whose top is at y = 0.
pub fn floor(width: f64) -> Result<Level> {
    let mut level = LevelBuilder::new();
    level.add_box(DVec3::Y * -0.1, DVec3::new(width, 0.2, width), PartSettings::default());
    Ok(level.build()?)
}

/// What a clip player with no retargeting does too, and no more.
pub fn plain(data: &Data) -> Result {
    let people = data.people()?;
    for (clips, name) in [(1, "Retargeted replay"), (2, "Two clips blended")] {
        let mut routine = routine(&people, clips)?;
        (routine.footing, routine.clearance) = (None, None);
        let routine = Arc::new(routine);
        for count in [1_000, 10_000] {
            let mut players = Players::new(&routine, Ground::Flat, count);
            let mut ours = || (0..ROUND / count).for_each(|_| players.advance());
            let (work, rounds) = (format!("{name}, of {count}"), data.effort(3, 9));
            #[cfg(feature = "fyrox")]
            {
                use crate::table::{Target, compare};
                let mut peer = crate::fyrox::Players::new(&people[..clips], count);
                let [ours, theirs] = race::fastest(rounds, [&mut ours, &mut || peer.advance()]);
                let peer = ("fyrox-animation", Seconds(theirs / count as f64));
                compare(&work, Seconds(ours / ROUND as f64), peer, Target::None);
            }
            #[cfg(not(feature = "fyrox"))]
            alone(&work, Seconds(race::fastest(rounds, [&mut ours])[0] / ROUND as f64));
        }
    }
    Ok(())
}

/// What a scene's players do unless told not to.
pub fn corrected(data: &Data) -> Result {
    const COUNT: usize = 10_000;
    let (routine, level) = (Arc::new(routine(&data.people()?, 1)?), floor(300.0)?);
    let mut players = Players::new(&routine, Ground::Surface(&level), COUNT);
    let mut round = || (0..ROUND / COUNT).for_each(|_| players.advance());
    let [time] = race::fastest(data.effort(4, 12), [&mut round]);
    alone("Replay on a level, with pins and clearance, of 10000", Seconds(time / ROUND as f64));
    Ok(())
}
