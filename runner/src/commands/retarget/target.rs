//! The character, and playing a motion on it.

use std::path::Path;
use std::sync::Arc;

use glam::Quat;
use legwork_autorig::{Character, Hints};
use legwork_clearance::{Clearance, Scratch};
use legwork_footing::{Footing, Ground, Pins};
use legwork_motion::{Mapping, MappingFile, Motion, Replay, Wrap};
use legwork_posture::{Posture, Solver};
use legwork_skeleton::{Frame, Pose};

use super::Arguments;
use crate::console;
use crate::error::{Error, Result};
use crate::inputs::Inputs;
use crate::load::{load_character_with_meshes, set_limb_mode};

/// Frames times joints: about 2 GB of poses and keys.
const MOST_JOINT_FRAMES: usize = 32_000_000;
/// In seconds: pins remember about this much, so a cycle is played for this long before it is kept.
const SETTLING: f32 = 2.0;
/// The contact from which a foot counts as planted: all of it, but for rounding between frames.
const PLANTED: f32 = 0.99;

pub(super) struct Target<'a> {
    pub character: Character,
    arguments: &'a Arguments,
    solver: Arc<Solver>,
    mapping: Option<(&'a Path, String, MappingFile)>,
    footing: Option<Footing>,
    clearance: Option<Clearance>,
}

/// A motion played once through.
pub(super) struct Performance {
    pub rate: f32,
    /// The time in the motion of each frame.
    pub times: Vec<f64>,
    /// Where on its floor the clip began.
    pub start: Frame,
    /// For each frame, the actor's space as seen from `start`.
    pub travel: Vec<Frame>,
    /// In the actor's space.
    pub poses: Vec<Pose>,
    /// For each leg, the first and last frame of each time its foot is planted.
    pub stances: Vec<Vec<[usize; 2]>>,
}

impl<'a> Target<'a> {
    pub fn load(arguments: &'a Arguments, inputs: &Inputs) -> Result<Self> {
        let Arguments { to, model, fit, .. } = arguments;
        let mut hints = Hints::default();
        (hints.up, hints.forward, hints.unit) = (model.up, model.forward, model.unit);
        let character = load_character_with_meshes(to, model.rig.as_deref(), hints, &model.meshes, inputs)?;
        if !arguments.clips.contains(to) {
            character
                .doubts
                .iter()
                .for_each(|doubt| console::note(format_args!("{}: {doubt}", to.display())));
        }
        let read = |path: &'a Path| {
            let text = inputs.text(path)?;
            let file =
                MappingFile::parse(&text).map_err(|fault| Error::in_motion_text(path, &text, fault))?;
            Ok::<_, Error>((path, text, file))
        };
        let mapping = fit.mapping.as_deref().map(read).transpose()?;
        let solver = Arc::new(Solver::new(&character.rig));
        let footing = (!fit.no_foot_lock).then(|| Footing::new(solver.clone()));
        let clearance = (!fit.no_clearance).then(|| Clearance::fit(solver.clone(), &character.model));
        Ok(Self { character, arguments, solver, mapping, footing, clearance })
    }

    /// Which of the motion's channels drives each limb.
    pub fn mapping(&self, motion: &Motion) -> Result<Mapping> {
        let rig = &self.character.rig;
        let mut mapping = match &self.mapping {
            Some((path, text, file)) => {
                file.resolve(motion, rig).map_err(|fault| Error::in_motion_text(path, text, fault))?
            }
            None => Mapping::automatic(motion, rig),
        };
        mapping.set_stride(self.arguments.fit.stride.unwrap_or(mapping.stride()));
        if let Some(mode) = self.arguments.fit.mode {
            set_limb_mode(&mut mapping, rig, mode);
        }
        Ok(mapping)
    }

    /// Whether the motion's travel is played. Inferred travel exists to keep feet planted, so without
    /// pinning a clip on the spot stays there, unless its travel is asked for.
    pub fn travels(&self, motion: &Motion) -> bool {
        self.footing.is_some() || self.arguments.output.root_motion || !motion.is_in_place()
    }

    pub fn perform(&self, motion: &Motion, mapping: &Mapping, is_cycle: bool) -> Result<Performance> {
        let (rig, failure) = (&self.character.rig, |cause: String| Error::in_file(&self.arguments.to, cause));
        let replay =
            Replay::bind(motion, &self.solver, mapping).map_err(|cause| failure(cause.to_string()))?;
        let (rate, duration) = (self.arguments.output.rate.unwrap_or(motion.rate()), replay.duration());
        // At another rate the time is stretched by under half a frame, so that the last frame is kept.
        let last = ((duration * f64::from(rate)).round() as usize).max(usize::from(duration > 0.0));
        let most = MOST_JOINT_FRAMES / rig.skeleton().len();
        if last >= most {
            let cause =
                format!("`{}` would take {last} frames, and {most} fit with this many joints", motion.name());
            return Err(failure(cause).with_help("use --trim, or a lower --rate"));
        }
        let times: Vec<f64> = (0..=last).map(|frame| duration * frame as f64 / last.max(1) as f64).collect();
        let travel: Vec<Frame> = times.iter().map(|&time| replay.travel(0.0, time, Wrap::Hold)).collect();

        let (mut posture, mut pins, mut scratch) = (Posture::rest(rig), Pins::default(), Scratch::default());
        let mut step = |posture: &mut Posture, time: f64, root: Frame| {
            replay.sample(time, Wrap::Hold, posture);
            if let Some(footing) = &self.footing {
                footing.apply(&mut pins, root, Ground::Flat, rate.recip(), posture);
            }
        };
        let mut origin = replay.start();
        let laps = if is_cycle && last > 0 { (SETTLING * rate / last as f32).ceil() as usize } else { 0 };
        for _ in 0..laps {
            (0..last).for_each(|frame| step(&mut posture, times[frame], origin * travel[frame]));
            origin = origin * travel[last];
        }
        let (mut poses, mut stances) = (Vec::new(), vec![Vec::<[usize; 2]>::new(); rig.legs().len()]);
        for frame in 0..=last {
            step(&mut posture, times[frame], origin * travel[frame]);
            if let Some(clearance) = &self.clearance {
                clearance.apply(&mut posture, &mut scratch);
            }
            self.solver.solve(&posture, poses.push_mut(Pose::default()));
            for (leg, spans) in rig.legs().iter().zip(&mut stances) {
                match spans.last_mut() {
                    _ if posture.goals[leg.chain].contact < PLANTED => {}
                    Some([_, end]) if *end + 1 == frame => *end = frame,
                    _ => spans.push([frame; 2]),
                }
            }
        }
        if is_cycle {
            poses[last] = poses[0].clone();
        }
        Ok(Performance { rate, times, start: replay.start(), travel, poses, stances })
    }

    /// A joint's frame at rest.
    pub fn rest(&self, joint: usize) -> Frame {
        Frame::new(self.character.rig.skeleton().rest_position(joint), Quat::IDENTITY)
    }
}
