//! The character, and playing a motion on it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use glam::Quat;
use legwork_autorig::Character;
use legwork_clearance::{Clearance, Scratch};
use legwork_footing::{Footing, Ground, Pins};
use legwork_motion::{Mapping, MappingFile, Motion, Replay, Wrap};
use legwork_posture::{Posture, Solver};
use legwork_skeleton::{Frame, Pose};

use super::{Options, Travel};
use crate::error::{Error, Result};
use crate::host::Host;
use crate::load::{
    ClipFile, MotionOptions, load_character_with_meshes, load_motion, set_limb_mode, unused_shapes,
    without_armature,
};
use crate::text::read_source;

/// Frames times joints: about 2 GB of poses and keys.
const MOST_JOINT_FRAMES: usize = 32_000_000;
/// In seconds: pins remember about this much, so a cycle is played for this long before it is kept.
const SETTLING: f32 = 2.0;
/// In steps a second: pins are stepped at least this often, so that a low rate keeps the poses of a high one.
const PINNING_RATE: f32 = 60.0;

/// A character that is ready for any number of clips, from any number of threads.
pub struct Target {
    pub(super) character: Character,
    /// Of its model.
    pub(super) path: PathBuf,
    pub(super) options: Options,
    solver: Arc<Solver>,
    mapping: Option<MappingFile>,
    footing: Option<Footing>,
    clearance: Option<Clearance>,
    /// The motion of [`Options::shapes`].
    face: Option<Motion>,
    /// What has been warned of, so that a thousand clips do not repeat it.
    reported: Mutex<BTreeSet<String>>,
}

/// A take played once through on a [`Target`].
#[non_exhaustive]
pub struct Performance {
    /// The take, as it was converted, trimmed and closed.
    pub motion: Motion,
    /// Which of its channels drove each limb.
    pub mapping: Mapping,
    /// Frames a second.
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

impl Performance {
    /// The take's own name, without its armature's.
    pub fn name(&self) -> &str {
        without_armature(self.motion.name())
    }
}

impl Target {
    /// Reads and rigs the model at `path`, which may be a BVH file. Its doubts are left for the caller to show.
    pub fn load(path: &Path, options: &Options, host: &dyn Host) -> Result<Arc<Self>> {
        for (name, value, [least, most]) in
            [("stride", options.stride, [0.0, 10.0]), ("rate", options.rate, [1.0, 1000.0])]
        {
            if let Some(value) = value.filter(|value| !(least..=most).contains(value)) {
                return Err(Error::new(format!(
                    "a {name} of {value} is outside the limits of {least} to {most}"
                )));
            }
        }
        let Options { rig, hints, meshes, .. } = options;
        let character = load_character_with_meshes(path, rig.as_deref(), hints.clone(), meshes, host)?;
        let read =
            |path: &Path| MappingFile::parse_deferring(read_source(path, host)?).map_err(Error::in_text);
        let solver = Arc::new(Solver::new(&character.rig));
        Ok(Arc::new(Self {
            mapping: options.mapping.as_deref().map(read).transpose()?,
            face: options.shapes.as_deref().map(|path| load_face(path, host)).transpose()?,
            footing: options.foot_lock.then(|| Footing::new(solver.clone())),
            clearance: options.clearance.then(|| Clearance::fit(solver.clone(), &character.model)),
            path: path.to_owned(),
            options: options.clone(),
            reported: Mutex::default(),
            character,
            solver,
        }))
    }

    /// Its model and rig.
    pub fn character(&self) -> &Character {
        &self.character
    }

    /// Plays the take at this index of [`ClipFile::takes`].
    pub fn perform(&self, file: &ClipFile, take: usize, host: &dyn Host) -> Result<Performance> {
        let mut motion = file.motion(take, &self.options.clip, host)?;
        if let Some(face) = &self.face {
            motion = motion.with_shapes_of(face);
        }
        let mapping = self.mapping(&motion)?;
        let left_out = self.mapping.iter().flat_map(|file| file.left_out(&motion, &self.character.rig));
        for remark in left_out.filter(|remark| self.is_news(remark)) {
            host.warn(remark);
        }
        self.report(&mapping, &motion, &file.path, host);
        self.play(motion, mapping)
    }

    /// Warns of limbs that have no channel, or one of another kind, and of blend shapes that do not show.
    fn report(&self, mapping: &Mapping, motion: &Motion, clip: &Path, host: &dyn Host) {
        let rig = &self.character.rig;
        let idle = mapping
            .unmapped(rig)
            .filter(|_| !motion.is_keyed())
            .map(|node| format!("nothing drives `{}`, which keeps its rest pose", node.name));
        let stand_ins = mapping
            .stand_ins(motion, rig)
            .map(|(channel, node)| format!("`{}` stands in for `{}`", node.name, channel.name()));
        for remark in idle.chain(stand_ins).chain(unused_shapes(motion, mapping)) {
            if self.is_news(&remark) {
                host.warn(format_args!("{} on {}: {remark}", clip.display(), self.path.display()));
            }
        }
    }

    /// Whether this is the first time that `remark` is made.
    pub(super) fn is_news(&self, remark: &str) -> bool {
        self.reported.lock().unwrap_or_else(PoisonError::into_inner).insert(remark.to_owned())
    }

    /// Which of the motion's channels drives each limb.
    fn mapping(&self, motion: &Motion) -> Result<Mapping> {
        let rig = &self.character.rig;
        let mut mapping = match &self.mapping {
            Some(file) => file.resolve(motion, rig).map_err(Error::in_text)?,
            None => Mapping::automatic(motion, rig),
        };
        mapping.set_stride(self.options.stride.unwrap_or(mapping.stride()));
        if let Some(mode) = self.options.mode {
            set_limb_mode(&mut mapping, rig, mode);
        }
        Ok(mapping)
    }

    /// Whether the motion's travel is played. Inferred travel exists to keep feet planted, so without
    /// pinning a clip on the spot stays there, unless its travel is asked for.
    pub(super) fn travels(&self, motion: &Motion) -> bool {
        self.footing.is_some() || self.options.travel == Travel::OnRoot || !motion.is_in_place()
    }

    fn play(&self, motion: Motion, mapping: Mapping) -> Result<Performance> {
        let is_cycle = self.options.clip.cycle;
        let (rig, failure) = (&self.character.rig, |cause: String| Error::in_file(&self.path, cause));
        let replay =
            Replay::bind(&motion, &self.solver, &mapping).map_err(|cause| failure(cause.to_string()))?;
        let (rate, duration) = (self.options.rate.unwrap_or(motion.rate()), replay.duration());
        // At another rate the time is stretched by under half a frame, so that the last frame is kept.
        let last = ((duration * f64::from(rate)).round() as usize).max(usize::from(duration > 0.0));
        let most = MOST_JOINT_FRAMES / rig.skeleton().len();
        if last >= most {
            let cause = format!(
                "`{}` would take {last} frames, over the limit of {most} for this many joints",
                motion.name()
            );
            return Err(failure(cause).with_help("use --trim, or a lower --rate"));
        }
        let times: Vec<f64> = (0..=last).map(|frame| duration * frame as f64 / last.max(1) as f64).collect();
        let travel: Vec<Frame> = times.iter().map(|&time| replay.travel(0.0, time, Wrap::Hold)).collect();

        let (mut posture, mut pins, mut scratch) = (Posture::rest(rig), Pins::default(), Scratch::default());
        let substeps = if self.footing.is_some() { (PINNING_RATE / rate).round().max(1.0) } else { 1.0 };
        let mut step = |posture: &mut Posture, frame: usize, origin: Frame| {
            // A first frame follows the last of the lap before, which is the same moment.
            let (count, from) = if frame == 0 { (1, 0.0) } else { (substeps as usize, times[frame - 1]) };
            for left in (0..count).rev() {
                let time = times[frame] - (times[frame] - from) * left as f64 / count as f64;
                replay.sample(time, Wrap::Hold, posture);
                if let Some(footing) = &self.footing {
                    let root = origin * replay.travel(0.0, time, Wrap::Hold);
                    let dt = if frame == 0 { 0.0 } else { (rate * substeps).recip() };
                    footing.apply(&mut pins, root, Ground::Flat, dt, posture);
                }
            }
        };
        let mut origin = replay.start();
        let laps = if is_cycle && last > 0 { (SETTLING * rate / last as f32).ceil() as usize } else { 0 };
        for _ in 0..laps {
            (0..=last).for_each(|frame| step(&mut posture, frame, origin));
            origin = origin * travel[last];
        }
        let (mut poses, mut stances) = (Vec::new(), vec![Vec::<[usize; 2]>::new(); rig.legs().len()]);
        for frame in 0..=last {
            step(&mut posture, frame, origin);
            if let Some(clearance) = &self.clearance {
                clearance.apply(&mut posture, &mut scratch);
            }
            self.solver.solve(&posture, poses.push_mut(Pose::default()));
            for (leg, spans) in rig.legs().iter().zip(&mut stances) {
                match spans.last_mut() {
                    _ if posture.goals[leg.chain].contact < legwork_posture::Goal::PLANTED => {}
                    Some([_, end]) if *end + 1 == frame => *end = frame,
                    _ => spans.push([frame; 2]),
                }
            }
        }
        if is_cycle {
            poses[last] = poses[0].clone();
        }
        Ok(Performance { motion, mapping, rate, times, start: replay.start(), travel, poses, stances })
    }

    /// A joint's frame at rest.
    pub(super) fn rest(&self, joint: usize) -> Frame {
        Frame::new(self.character.rig.skeleton().rest_position(joint), Quat::IDENTITY)
    }
}

fn load_face(path: &Path, host: &dyn Host) -> Result<Motion> {
    let motion = load_motion(path, &MotionOptions::default(), host)?;
    if motion.shapes().is_empty() {
        return Err(Error::in_file(path, format!("`{}` moves no blend shape", motion.name()))
            .with_help("`legwork convert --take NAME` makes a motion file of another take"));
    }
    Ok(motion)
}
