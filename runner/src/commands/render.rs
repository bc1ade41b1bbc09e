//! `legwork render`.

use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};
use legwork_preview::{Camera, CraneSettings, Gif, Look, SheetSettings, Shot, Studio, Take};
use legwork_stage::export::Film;
use legwork_stage::{Assets, Error, Result};
use rayon::prelude::*;

use crate::inputs::Inputs;
use crate::{console, host, outputs, preview};

/// The most pixels in all the frames of a GIF or a strip: a minute of 1280 by 720 at 25 frames a second.
const MOST_PIXELS: usize = 1_400_000_000;
/// The most pictures in a strip.
const MOST_TIMES: usize = 64;
/// The frames from which a GIF's colours are chosen.
const PALETTE_FRAMES: usize = 8;
/// The frames that one thread draws before they are compressed, which bounds how many are held.
const FRAMES_PER_TURN: usize = 8;
/// A follow camera's angle above the actor's surface, and by default from its front, in degrees.
const FOLLOW: [f32; 2] = [24.0, 65.0];

/// Draw a scene as a contact sheet (.png) or an animation (.gif), with no GPU
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Arguments {
    /// The scene's TOML file
    scene: PathBuf,
    /// The file to write; its extension chooses the kind
    #[arg(long, value_name = "FILE", default_value = "out/sheet.png")]
    out: PathBuf,
    /// The actor that the camera or the sheet is about
    #[arg(long, value_name = "NAME")]
    actor: Option<String>,
    /// Make a PNG of just these moments, in seconds, in place of the sheet
    #[arg(long, value_name = "T,T,...", value_delimiter = ',', value_parser = within(0.0, 86_400.0))]
    times: Vec<f64>,
    /// Draw each rig over its skin
    #[arg(long)]
    skeleton: bool,
    /// Write each actor's name beside it
    #[arg(long)]
    names: bool,
    /// How the camera moves [default: crane for one actor, and overview for more]
    #[arg(long, value_name = "KIND")]
    camera: Option<Kind>,
    /// Which side the camera is on: from +Z towards +X, or for `follow` from the actor's front
    #[arg(long, value_name = "DEGREES", value_parser = within(-360.0, 360.0))]
    azimuth: Option<f64>,
    /// How far a crane circles the actor from start to end
    #[arg(long, value_name = "DEGREES", value_parser = within(-3600.0, 3600.0))]
    orbit: Option<f64>,
    /// Above 1 is closer
    #[arg(long, value_name = "FACTOR", default_value = "1", value_parser = within(0.01, 100.0))]
    zoom: f64,
    /// Of one frame; of a sheet, only the width counts [default: 640x400, and 1600 for a sheet]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[usize; 2]>,
    /// Leave out footholds and paths
    #[arg(long)]
    no_marks: bool,
    /// Leave the grid off the level, which makes a GIF much smaller
    #[arg(long)]
    no_grid: bool,
    /// When a GIF starts
    #[arg(long, value_name = "SECONDS", value_parser = within(0.0, 86_400.0))]
    from: Option<f64>,
    /// When it ends
    #[arg(long, value_name = "SECONDS", value_parser = within(0.0, 86_400.0))]
    to: Option<f64>,
    /// The most frames a second in a GIF: it shows every frame of the scene, or every second, or third...
    #[arg(long, value_name = "N", default_value = "30", value_parser = within(1.0, 50.0))]
    fps: f64,
    /// How far a GIF's colours may stray to make it smaller; 0 for not at all
    #[arg(long, value_name = "0-64", default_value = "12", value_parser = clap::value_parser!(u8).range(..=64))]
    loss: u8,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// Glides after the actor with a level horizon: above it on a floor, below it on a ceiling
    Crane,
    /// Turns with the actor, so that its surface stays at the bottom
    Follow,
    /// Stands still and shows everywhere the actors go
    Overview,
}

fn within(least: f64, most: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.trim().parse().ok().filter(|number| (least..=most).contains(number));
        number.ok_or_else(|| format!("give a number from {least} to {most}"))
    }
}

fn size(text: &str) -> Result<[usize; 2], String> {
    let side = |text: &str| text.parse().ok().filter(|side| (16..=4096).contains(side));
    let size = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or_else(|| "give a width and a height from 16 to 4096, such as 640x400".into())
}

pub(crate) fn execute(arguments: &Arguments) -> Result<()> {
    let inputs = Inputs::default();
    let is_gif = arguments.is_gif()?;
    let assets = Assets::load(&arguments.scene, &inputs)?;
    let kind = if is_gif { outputs::Kind::Gif } else { outputs::Kind::Png };
    outputs::check(&arguments.out, kind, &inputs)?;
    let (lead, frames) = (arguments.lead(&assets)?, arguments.frames(&assets, is_gif)?);
    let camera = arguments.camera(lead, &assets)?;
    preview::check_film_size(&assets)?;
    let mut stage = host::set_stage(assets, &inputs)?;
    let mut films = vec![Film::default(); stage.actors().len()];
    counted("frame", 0..stage.assets().scene().frames()).for_each(|_| stage.step_observed(&mut films));
    host::show_notices(&mut stage);

    let (assets, mut takes) = (stage.assets(), preview::takes(&stage, &films));
    if arguments.skeleton {
        takes.iter_mut().for_each(|take| take.look = Look::SkinAndSkeleton);
    }
    let studio = || preview::studio(&stage);
    let fps = assets.scene().fps;
    let bytes = if is_gif {
        let seconds = arguments.stride(fps) as f64 / fps;
        let shots = arguments.shots(&studio(), &takes, camera, &frames, seconds);
        gif(studio, &takes, &shots, seconds, arguments.loss)
    } else if frames.is_empty() {
        let mut settings = SheetSettings::default();
        settings.width = arguments.size.map_or(settings.width, |[width, _]| width);
        (settings.zoom, settings.marks, settings.grid) =
            (arguments.zoom as f32, !arguments.no_marks, !arguments.no_grid);
        let shown = lead.map_or(&takes[..], |lead| &takes[lead..=lead]);
        studio().contact_sheet(shown, fps as f32, &settings).to_png()
    } else {
        let (mut studio, all): (_, Vec<_>) = (studio(), (0..assets.scene().frames()).collect());
        let shots = arguments.shots(&studio, &takes, camera, &all, fps.recip());
        let shots: Vec<_> = frames.iter().map(|&frame| shots[frame].clone()).collect();
        studio.storyboard(&takes, &shots, fps as f32).to_png()
    };
    outputs::write(&arguments.out, kind, &bytes, &inputs)?;
    console::result(format_args!("wrote {} ({} kB)", arguments.out.display(), bytes.len().div_ceil(1000)));
    Ok(())
}

impl Arguments {
    /// Refuses options that the kind of output would ignore.
    fn is_gif(&self) -> Result<bool> {
        let refuse = |cause: &str, help: &str| Err(Error::in_file(&self.out, cause).with_help(help));
        match self.out.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("gif") if !self.times.is_empty() => refuse("--times is for a PNG", "use --from and --to"),
            Some("gif") => Ok(true),
            Some("png") if self.from.or(self.to).is_some() => {
                refuse("--from and --to are for a GIF", "use --times")
            }
            Some("png")
                if self.times.is_empty()
                    && (self.camera.is_some() || self.azimuth.or(self.orbit).is_some()) =>
            {
                refuse("a sheet chooses its own cameras", "add --times, or write a GIF")
            }
            Some("png") if self.times.is_empty() && self.names => {
                refuse("a sheet chooses whom it names", "add --times, or write a GIF")
            }
            Some("png") => Ok(false),
            _ => refuse("only .png and .gif can be rendered", "change the extension after --out"),
        }
    }

    /// The index of the actor that is named. An entry with a `count` stands for its first.
    fn lead(&self, assets: &Assets) -> Result<Option<usize>> {
        let Some(wanted) = &self.actor else { return Ok(None) };
        let entries = &assets.scene().actors;
        let mut names = entries.iter().flat_map(|entry| entry.names().map(move |name| (name, entry)));
        names.position(|(name, entry)| name == *wanted || *entry.name == *wanted).map(Some).ok_or_else(|| {
            let fault = Error::in_file(&self.scene, format_args!("there is no actor named `{wanted}`"));
            fault.with_choices(wanted, entries.iter().map(|entry| entry.name.as_str()))
        })
    }

    /// The kind of camera, and the actor that it is about.
    fn camera(&self, lead: Option<usize>, assets: &Assets) -> Result<(Kind, usize)> {
        let is_alone = assets.scene().actors.iter().flat_map(|entry| entry.names()).count() == 1;
        let kind =
            self.camera.unwrap_or(if lead.is_some() || is_alone { Kind::Crane } else { Kind::Overview });
        if self.orbit.is_some() && !matches!(kind, Kind::Crane) {
            return Err(Error::new("only a crane can --orbit").with_help("add --camera crane"));
        }
        Ok((kind, lead.unwrap_or(0)))
    }

    /// Frames are skipped evenly and never blended, so that a planted foot stays still.
    fn stride(&self, fps: f64) -> usize {
        (fps / self.fps).ceil() as usize
    }

    /// The frames to draw; none for a sheet.
    fn frames(&self, assets: &Assets, is_gif: bool) -> Result<Vec<usize>> {
        let (scene, duration) = (assets.scene(), *assets.scene().duration);
        if let Some(late) = self.times.iter().chain(&self.from).chain(&self.to).find(|&&time| time > duration)
        {
            return Err(Error::in_file(
                &self.scene,
                format_args!("it lasts {duration} s, and has no moment at {late} s"),
            ));
        }
        let frame = |time: f64| ((time * scene.fps).round() as usize).min(scene.frames() - 1);
        let frames: Vec<usize> = if is_gif {
            (frame(self.from.unwrap_or(0.0))..=frame(self.to.unwrap_or(duration)))
                .step_by(self.stride(scene.fps))
                .collect()
        } else {
            self.times.iter().copied().map(frame).collect()
        };
        let (count, [width, height]) = (frames.len(), self.pixels());
        let (most_frames, most_pixels) =
            if is_gif { (usize::MAX, MOST_PIXELS) } else { (MOST_TIMES, MOST_PIXELS / 20) };
        if is_gif && frames.is_empty() {
            return Err(Error::new("--to is before --from"));
        } else if count > most_frames.min(most_pixels / (width * height)) {
            let most = most_frames.min(most_pixels / (width * height));
            let cause =
                format!("{count} frames of {width}x{height} are over the limit of {most} of that size");
            return Err(Error::in_file(&self.out, cause).with_help("lower --size, or draw fewer frames"));
        }
        Ok(frames)
    }

    fn pixels(&self) -> [usize; 2] {
        self.size.unwrap_or([640, 400])
    }

    /// Each of `frames`, which are `seconds` apart, with its shot.
    fn shots(
        &self,
        studio: &Studio,
        takes: &[Take],
        (kind, take): (Kind, usize),
        frames: &[usize],
        seconds: f64,
    ) -> Vec<(usize, Shot)> {
        let radians = |degrees: f64| degrees.to_radians() as f32;
        let cameras = match kind {
            Kind::Crane => {
                let mut settings = CraneSettings::default();
                (settings.azimuth, settings.orbit) =
                    (self.azimuth.map(radians), self.orbit.map_or(0.0, radians));
                studio.crane(takes, take, frames, seconds.recip() as f32, &settings)
            }
            Kind::Follow => {
                let [elevation, azimuth] = FOLLOW.map(f32::to_radians);
                vec![
                    Camera::Follow { take, azimuth: self.azimuth.map_or(azimuth, radians), elevation };
                    frames.len()
                ]
            }
            Kind::Overview => {
                let from = |azimuth| Camera::OverviewFrom { azimuth: radians(azimuth) };
                vec![self.azimuth.map_or(Camera::Overview, from); frames.len()]
            }
        };
        let shot = |camera| {
            let mut shot = Shot::default();
            (shot.size, shot.camera, shot.zoom, shot.marks) =
                (self.pixels(), camera, self.zoom as f32, !self.no_marks);
            (shot.grid, shot.names) = (!self.no_grid, self.names);
            shot
        };
        frames.iter().copied().zip(cameras.into_iter().map(shot)).collect()
    }
}

/// Draws on all cores. `shots` is not empty.
fn gif(
    studio: impl Fn() -> Studio,
    takes: &[Take],
    shots: &[(usize, Shot)],
    seconds: f64,
    loss: u8,
) -> Vec<u8> {
    let mut studios: Vec<_> = (0..rayon::current_num_threads().min(shots.len())).map(|_| studio()).collect();
    let turn = studios.len() * FRAMES_PER_TURN;
    let mut draw = |shots: &[(usize, Shot)]| -> Vec<_> {
        let shares = shots.par_chunks(shots.len().div_ceil(studios.len()));
        let draw = |(studio, share): (&mut Studio, &[(usize, Shot)])| {
            share.iter().map(|(frame, shot)| studio.frame(takes, *frame, shot)).collect::<Vec<_>>()
        };
        studios.par_iter_mut().zip(shares).flat_map_iter(draw).collect()
    };
    let samples: Vec<_> = shots.iter().step_by(shots.len().div_ceil(PALETTE_FRAMES)).cloned().collect();
    let samples = draw(&samples);
    let mut gif = Gif::new(&samples[0], &samples[1..], loss);
    for share in counted("drawing", shots.chunks(turn)) {
        draw(share).iter().for_each(|picture| gif.add(picture, seconds));
    }
    gif.finish()
}

/// `steps`, under a progress bar on a terminal.
fn counted<I: ExactSizeIterator>(doing: &'static str, steps: I) -> impl Iterator<Item = I::Item> {
    let style = ProgressStyle::with_template("{msg} {percent}% {wide_bar} {eta}");
    let bar = ProgressBar::new(steps.len() as u64).with_message(doing);
    bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())).wrap_iter(steps)
}
