//! `legwork export`.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use legwork_cache::{Actor, Header, Writer};
use legwork_skeleton::{Frame, Pose};

use crate::error::{Error, Result};
use crate::export::{self, Reel};
use crate::inputs::Inputs;
use crate::load::{Assets, Bakes, Role, glob};
use crate::outputs::Kind;
use crate::simulate::{Film, Keep, Member, Simulation};
use crate::{console, outputs};

/// An output frame this near to a simulated one, in frames, is that frame.
const SAME_FRAME: f64 = 1e-6;

/// Simulate a scene, and write chosen actors at a chosen rate as a pose cache or a GLB
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The scene's TOML file
    scene: PathBuf,
    /// A .poses file, which is streamed and so fits any crowd and length, or a .glb file
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Names of actors or of whole crowds, with commas between; * is any text [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    actors: Vec<String>,
    /// Frames a second in the file; the simulation keeps its own [default: the scene's]
    #[arg(long, value_name = "N", value_parser = rate)]
    fps: Option<f64>,
    /// How many threads to use; the result is the same for any number [default: one per core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

fn rate(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|rate| (1.0..=1000.0).contains(rate)).ok_or("give a number from 1 to 1000")
}

pub(crate) fn execute(arguments: &Arguments) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.map_or(0, usize::from)).build();
    let pool = pool.map_err(|fault| Error::new(format_args!("cannot start the threads: {fault}")))?;
    pool.install(|| export(arguments))
}

fn export(arguments: &Arguments) -> Result<()> {
    let out = &arguments.out;
    let has_extension = |wanted| out.extension().is_some_and(|found| found.eq_ignore_ascii_case(wanted));
    if !has_extension("glb") && !has_extension("poses") {
        return Err(
            Error::in_file(out, "there is no such kind of export").with_help("end it in .poses or .glb")
        );
    }
    let inputs = Inputs::default();
    let assets = Assets::load(&arguments.scene, &inputs)?;
    outputs::check(out, if has_extension("glb") { Kind::Glb } else { Kind::Poses }, &inputs)?;
    let (chosen, fps) = (choose(&assets, arguments)?, arguments.fps.unwrap_or(assets.scene.fps));
    let step = assets.scene.fps / fps;
    let frames = ((assets.scene.frames() - 1) as f64 / step + SAME_FRAME) as usize + 1;
    if has_extension("glb") {
        let joints = chosen.iter().map(|(_, role)| 1 + role.character.model.skeleton.len() as u64).sum();
        export::check_size(joints, frames).map_err(|cause| {
            Error::in_file(out, cause)
                .with_help("choose fewer --actors or a lower --fps, or write a .poses file")
        })?;
    }
    let bakes = Bakes::load(&assets)?;
    bakes.distinct.iter().filter_map(|bake| bake.file.as_ref().err()).take(1).for_each(console::warn);

    let simulation = Simulation::new(&assets, &bakes, Keep::Passing)?;
    let samples = chosen.iter().map(|&(member, _)| Sample { member, ..Sample::default() }).collect();
    let mut shoot = Shoot { simulation, samples, step, frames, simulated: 0 };
    if has_extension("glb") {
        outputs::write(out, Kind::Glb, &glb(&assets, &mut shoot, fps)?, &inputs)?;
    } else {
        outputs::write_streamed(out, Kind::Poses, &inputs, |file| {
            cache(&assets, &mut shoot, fps, (file, out))
        })?;
    }
    console::result(format_args!("digest {}", shoot.simulation.digest()));
    console::result(format_args!(
        "wrote {} of the actors, {frames} frames, to {}",
        chosen.len(),
        out.display()
    ));
    Ok(())
}

/// The index and character of each member that is asked for.
fn choose<'a>(assets: &'a Assets, arguments: &Arguments) -> Result<Vec<(usize, &'a Role)>> {
    let mut is_used = vec![false; arguments.actors.len()];
    let members = assets.scene.actors.iter().flat_map(|entry| entry.names().map(move |name| (entry, name)));
    let mut chosen = Vec::new();
    for (index, (entry, name)) in members.enumerate() {
        let mut is_chosen = arguments.actors.is_empty();
        for (pattern, is_used) in arguments.actors.iter().zip(&mut is_used) {
            if glob(pattern, &name) || *pattern == *entry.name {
                (is_chosen, *is_used) = (true, true);
            }
        }
        chosen.extend(is_chosen.then(|| (index, assets.role_of(entry))));
    }
    let Some(unused) = is_used.iter().position(|is_used| !is_used) else { return Ok(chosen) };
    let names: Vec<_> =
        assets.scene.actors.iter().take(12).map(|entry| format!("`{}`", *entry.name)).collect();
    let cause = format!("no actor matches `{}`", arguments.actors[unused]);
    Err(Error::in_file(&arguments.scene, cause).with_help(format!("it has {}", names.join(", "))))
}

/// One chosen member at the time of an output frame.
#[derive(Default)]
struct Sample {
    member: usize,
    is_there: bool,
    now: (Frame, Pose),
    /// The simulated frame before the last.
    before: (Frame, Pose),
}

/// A simulation, seen at the output's rate.
struct Shoot<'a> {
    simulation: Simulation<'a>,
    samples: Vec<Sample>,
    /// Simulated frames for each output frame.
    step: f64,
    frames: usize,
    simulated: usize,
}

impl<'a> Shoot<'a> {
    fn members(&self) -> impl Iterator<Item = &Member<'a>> {
        self.samples.iter().map(|sample| &self.simulation.members()[sample.member])
    }

    /// Calls `visit` for each output frame.
    fn roll(&mut self, mut visit: impl FnMut(&[Sample]) -> Result<()>) -> Result<()> {
        let bar = console::frame_bar(self.frames);
        for frame in 0..self.frames {
            self.advance_to(frame as f64 * self.step);
            visit(&self.samples)?;
            bar.inc(1);
        }
        bar.finish_and_clear();
        Ok(())
    }

    fn advance_to(&mut self, frame: f64) {
        let copy = |member: &Member<'_>, (root, pose): &mut (Frame, Pose)| {
            *root = member.record.latest().0;
            pose.frames.clone_from(&member.record.latest().1.frames);
            pose.shape_weights.clone_from(&member.record.latest().1.shape_weights);
        };
        let next = (frame - SAME_FRAME).ceil() as usize;
        while self.simulated <= next {
            if self.simulated == next && next > 0 {
                let members = self.simulation.members();
                self.samples.iter_mut().for_each(|sample| copy(&members[sample.member], &mut sample.before));
            }
            self.simulation.advance();
            self.simulated += 1;
        }
        let back = next as f64 - frame;
        for Sample { member, is_there, now, before } in &mut self.samples {
            let member = &self.simulation.members()[*member];
            *is_there = member.record.film.absent <= next;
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

fn glb(assets: &Assets, shoot: &mut Shoot<'_>, fps: f64) -> Result<Vec<u8>> {
    let mut films: Vec<Film> = shoot.samples.iter().map(|_| Film::default()).collect();
    shoot.roll(|samples| {
        for (film, sample) in films.iter_mut().zip(samples) {
            film.roots.push(sample.now.0);
            film.poses.push(sample.now.1.clone());
            film.absent += usize::from(!sample.is_there);
        }
        Ok(())
    })?;
    let reels: Vec<_> = shoot.members().zip(&films).map(|(member, film)| Reel { member, film }).collect();
    export::glb_of(assets, &reels, fps as f32, shoot.frames)
}

fn cache(assets: &Assets, shoot: &mut Shoot<'_>, fps: f64, (file, path): (impl Write, &Path)) -> Result<()> {
    let failed = |fault| Error::in_file(path, format!("cannot write it: {fault}"));
    let mut roles: Vec<&Role> = Vec::new();
    let mut actors = Vec::new();
    for member in shoot.members() {
        let known = roles.iter().rposition(|&role| std::ptr::eq(role, member.role));
        actors.push(Actor::new(&member.name, known.unwrap_or(roles.len())));
        roles.extend(known.is_none().then_some(member.role));
    }
    let skeletons = roles.iter().map(|role| role.character.model.skeleton.clone()).collect();
    let header = Header::new(fps, shoot.frames as u32, assets.level.origin(), skeletons, actors);
    let mut writer = Writer::new(BufWriter::new(file), &header).map_err(failed)?;
    shoot.roll(|samples| {
        let actors = samples.iter().map(|sample| sample.is_there.then_some((sample.now.0, &sample.now.1)));
        writer.write_frame(actors).map_err(failed)
    })?;
    writer.finish().map(drop).map_err(failed)
}
