//! Chosen actors of a run, at a rate of their own.

use std::collections::BTreeMap;
use std::io::{BufWriter, Write};
use std::sync::Arc;

use legwork_cache::{Actor, Header, Writer};
use legwork_skeleton::{Frame, Pose};

use super::Film;
use super::glb::{Reel, check_size, glb_of};
use crate::error::{Error, Result};
use crate::load::{Assets, Role, stamp};
use crate::pattern::Pattern;
use crate::sim::{Member, Stage, trace_length};

/// An output frame this near to a simulated one, in frames, is that frame.
const SAME_FRAME: f64 = 1e-6;

/// Chosen actors of a scene, at a rate of their own. The stage keeps its rate, and frames in between are blended.
#[derive(Clone, Debug)]
pub struct Shoot {
    /// The index of each chosen member.
    chosen: Vec<usize>,
    /// Of each of them, with a node above it.
    joints: Vec<u64>,
    pub(super) fps: f64,
    /// Simulated frames for each output frame.
    step: f64,
    frames: usize,
    pub(super) is_first_share: bool,
}

/// One chosen member at the time of an output frame.
#[derive(Default)]
pub(super) struct Sample {
    pub is_there: bool,
    pub now: (Frame, Pose),
    /// The simulated frame before the last.
    before: (Frame, Pose),
}

impl Shoot {
    /// `actors` are names of actors or of whole entries, in which `*` is any text; none chooses all.
    /// `fps` is from 1 to 1000, and by default the scene's.
    pub fn new(assets: &Assets, actors: &[String], fps: Option<f64>) -> Result<Self> {
        if let Some(fps) = fps.filter(|fps| !(1.0..=1000.0).contains(fps)) {
            return Err(Error::new(format_args!("a rate of {fps} is outside the limits of 1 to 1000")));
        }
        let (chosen, fps) = (choose(assets, actors)?, fps.unwrap_or(assets.scene.fps));
        let step = assets.scene.fps / fps;
        Ok(Self {
            joints: chosen.iter().map(|(_, role)| 1 + role.character.model.skeleton.len() as u64).collect(),
            chosen: chosen.iter().map(|&(member, _)| member).collect(),
            frames: ((assets.scene.frames() - 1) as f64 / step + SAME_FRAME) as usize + 1,
            fps,
            step,
            is_first_share: true,
        })
    }

    /// Share `index` of `count`, counted from 0: a run of its actors, which may be empty. In USD only the first
    /// share holds the level, so that the shares [join](Self::join_usd).
    #[must_use]
    pub fn share(&self, index: usize, count: usize) -> Self {
        let edge = |index: usize| {
            (self.chosen.len() as u128 * index.min(count) as u128 / count.max(1) as u128) as usize
        };
        let run = edge(index)..edge(index.saturating_add(1));
        let (chosen, joints) = (self.chosen[run.clone()].to_vec(), self.joints[run].to_vec());
        Self { chosen, joints, is_first_share: self.is_first_share && index == 0, ..*self }
    }

    /// The index among the stage's actors of each that is chosen.
    pub fn actors(&self) -> &[usize] {
        &self.chosen
    }

    /// How many frames the output has.
    pub fn frames(&self) -> usize {
        self.frames
    }

    /// Refuses a shoot that would not fit in a GLB, before any pose is worked out.
    pub fn check_glb_size(&self) -> Result<()> {
        check_size(self.joints.iter().sum(), self.frames).map_err(Error::new)
    }

    /// Runs a stage that has not been stepped, and gives a GLB laid out like scene.glb. `progress` is called
    /// after each frame.
    pub fn glb(&self, stage: &mut Stage, progress: impl FnMut()) -> Result<Vec<u8>> {
        self.check_glb_size()?;
        self.check_stage(stage)?;
        let films = self.films(stage, progress)?;
        let reels: Vec<_> =
            self.members(stage).zip(&films).map(|(member, film)| Reel { member, film }).collect();
        glb_of(stage, &reels, self.fps as f32, self.frames)
    }

    /// Runs a stage that has not been stepped, and streams a pose cache to `out`. `progress` is called after each frame.
    pub fn write_poses(&self, stage: &mut Stage, out: impl Write, mut progress: impl FnMut()) -> Result<()> {
        self.check_stage(stage)?;
        let failed = |fault| Error::new(format_args!("cannot write it: {fault}"));
        // Only a cache of everybody at the scene's own rate can be a `base`, and needs the traces.
        let is_whole = self.step == 1.0 && self.chosen.len() == stage.actors().len();
        let (mut roles, mut actors) = (Vec::<&Arc<Role>>::new(), Vec::new());
        for member in self.members(stage) {
            let known = roles.iter().rposition(|role| Arc::ptr_eq(role, &member.role));
            let mut actor = Actor::new(&member.name, known.unwrap_or(roles.len()));
            actor.extra = if is_whole { trace_length(&member.role.character.rig) } else { 0 };
            actors.push(actor);
            roles.extend(known.is_none().then_some(&member.role));
        }
        let skeletons = roles.iter().map(|role| role.character.model.skeleton.clone()).collect();
        let mut header =
            Header::new(self.fps, self.frames as u32, stage.assets().level.origin(), skeletons, actors);
        header.stamp = if is_whole { stamp(stage.assets()) } else { String::new() };
        let mut writer = Writer::new(BufWriter::new(out), &header).map_err(failed)?;
        if self.step == 1.0 {
            for frame in 0..self.frames {
                if frame == 0 || frame + 1 == self.frames {
                    stage.skip_replayed_poses(frame + 1 < self.frames);
                }
                stage.step();
                self.put_frame(stage, is_whole, &mut writer).map_err(failed)?;
                progress();
            }
        } else {
            self.roll(stage, progress, |samples| {
                let actors =
                    samples.iter().map(|sample| sample.is_there.then_some((sample.now.0, &sample.now.1)));
                writer.write_frame(actors).map_err(failed)
            })?;
        }
        writer.finish().map(drop).map_err(failed)
    }

    /// The stage's latest frame. What it has from a base is copied, so that no bit of it changes.
    fn put_frame(
        &self,
        stage: &Stage,
        has_traces: bool,
        writer: &mut Writer<impl Write>,
    ) -> Result<(), legwork_cache::Error> {
        let mut trace = Vec::new();
        for member in self.members(stage) {
            let record = member.record();
            if let Some((record, true)) = record {
                writer.copy(record, None, if has_traces { record.extra() } else { &[] })?;
                continue;
            } else if has_traces {
                stage.write_trace(member, &mut trace);
            }
            match record {
                Some((record, _)) => writer.copy(record, Some(member.root()), &trace)?,
                None => writer.put(member.is_present().then(|| (member.root(), member.pose())), &trace)?,
            }
        }
        writer.end_frame()
    }

    pub(super) fn check_stage(&self, stage: &Stage) -> Result<()> {
        let fits = stage.frames_done() == 0 && self.chosen.iter().all(|&index| index < stage.actors().len());
        fits.then_some(())
            .ok_or_else(|| Error::new("a shoot needs a stage of its own scene, not yet stepped"))
    }

    /// The scene's entry for each chosen actor.
    pub(super) fn entries<'a>(&self, assets: &'a Assets) -> impl Iterator<Item = &'a legwork_scene::Actor> {
        let all: Vec<_> =
            assets.scene.actors.iter().flat_map(|entry| entry.names().map(move |_| entry)).collect();
        self.chosen.iter().filter_map(move |&index| all.get(index).copied())
    }

    pub(super) fn members<'a>(&self, stage: &'a Stage) -> impl Iterator<Item = &'a Member> {
        self.chosen.iter().map(|&index| &stage.actors()[index])
    }

    /// Runs the stage, and keeps every output frame of each chosen actor.
    pub(super) fn films(&self, stage: &mut Stage, progress: impl FnMut()) -> Result<Vec<Film>> {
        let mut films = vec![Film::default(); self.chosen.len()];
        self.roll(stage, progress, |samples| {
            for (film, sample) in films.iter_mut().zip(samples) {
                film.roots.push(sample.now.0);
                film.poses.push(sample.now.1.clone());
                film.absent += usize::from(!sample.is_there);
            }
            Ok(())
        })?;
        Ok(films)
    }

    /// Calls `visit` for each output frame, and leaves the stage at the end of its scene.
    pub(super) fn roll(
        &self,
        stage: &mut Stage,
        mut progress: impl FnMut(),
        mut visit: impl FnMut(&[Sample]) -> Result<()>,
    ) -> Result<()> {
        let mut samples: Vec<_> = self.chosen.iter().map(|_| Sample::default()).collect();
        for frame in 0..self.frames {
            self.advance_to(frame as f64 * self.step, stage, &mut samples);
            visit(&samples)?;
            progress();
        }
        // The last output frame may fall short of it, and the digest is of the whole run.
        while stage.frames_done() < stage.assets().scene.frames() {
            stage.step();
        }
        Ok(())
    }

    fn advance_to(&self, frame: f64, stage: &mut Stage, samples: &mut [Sample]) {
        let copy = |member: &Member, (root, pose): &mut (Frame, Pose)| {
            *root = member.root();
            pose.clone_from(member.pose());
        };
        let next = (frame - SAME_FRAME).ceil() as usize;
        while stage.frames_done() <= next {
            if stage.frames_done() == next && next > 0 {
                self.members(stage).zip(&mut *samples).for_each(|(member, it)| copy(member, &mut it.before));
            }
            stage.step();
        }
        let back = next as f64 - frame;
        for (member, Sample { is_there, now, before }) in self.members(stage).zip(samples) {
            *is_there = member.is_present();
            copy(member, now);
            if back > SAME_FRAME {
                now.0 = now.0.lerp(before.0, back as f32);
                let joints = now.1.frames.iter_mut().zip(&before.1.frames);
                joints.for_each(|(joint, &before)| *joint = joint.lerp(before, back as f32));
                let weights = now.1.shape_weights.iter_mut().zip(&before.1.shape_weights);
                weights.for_each(|(weight, before)| *weight += (before - *weight) * back as f32);
            }
        }
    }
}

/// The index and character of each member that is asked for.
fn choose<'a>(assets: &'a Assets, patterns: &[String]) -> Result<Vec<(usize, &'a Role)>> {
    // Plain names are looked up, since a script may list thousands.
    let wild =
        patterns.iter().filter(|text| text.contains('*')).map(|text| Ok((&**text, Pattern::new(text)?)));
    let wild = wild.collect::<Result<Vec<_>>>()?;
    let mut is_used: BTreeMap<&str, bool> = patterns.iter().map(|text| (&**text, false)).collect();
    let members = assets.scene.actors.iter().flat_map(|entry| entry.names().map(move |name| (entry, name)));
    let mut chosen = Vec::new();
    for (index, (entry, name)) in members.enumerate() {
        let mut is_chosen = patterns.is_empty();
        let fitting = wild.iter().filter(|(_, pattern)| pattern.fits(&name)).map(|(text, _)| *text);
        for text in fitting.chain([&*name, entry.name.as_str()]) {
            if let Some(is_used) = is_used.get_mut(text) {
                (is_chosen, *is_used) = (true, true);
            }
        }
        chosen.extend(is_chosen.then(|| (index, assets.role_of(entry))));
    }
    let Some(unused) = patterns.iter().find(|text| !is_used[text.as_str()]) else { return Ok(chosen) };
    let names: Vec<_> =
        assets.scene.actors.iter().take(12).map(|entry| format!("`{}`", *entry.name)).collect();
    let cause = format!("no actor matches `{unused:.200}`");
    Err(Error::new(cause).with_help(format!("it has {}", names.join(", "))))
}
