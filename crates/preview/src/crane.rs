//! One continuous camera move that keeps up with an actor.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use legwork_skeleton::easing::eased;

use crate::camera::{Camera, FOV};
use crate::studio::Studio;
use crate::take::{Take, spread};

/// How far the camera leans from level towards the actor's up: 27 degrees above a floor.
const LEAN: f32 = 0.5;
/// The most time over which the actor's place is averaged each way, in seconds. It hides steps and corners.
const LONGEST_LAG: f32 = 0.7;
/// The time over which its up is averaged, in seconds, so that the camera swings before it reaches a wall.
const SWING: f32 = 1.2;
/// The half height of the picture, in radii of the actor.
const ROOM: f32 = 1.25;
/// The directions round the actor that are tried.
const AZIMUTHS: usize = 24;
/// The moments at which each is judged.
const JUDGED: usize = 40;
/// The cosine of the best angle to the actor's front: a flank, with some of the face.
const THREE_QUARTERS: f32 = 0.35;

/// How [`Studio::crane`] moves the camera. Angles are in radians, about +Y from +Z towards +X.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CraneSettings {
    /// Which side of the actor it is on halfway through. By default, the one with the clearest view.
    pub azimuth: Option<f32>,
    /// How far it circles the actor from first frame to last.
    pub orbit: f32,
}

impl Studio {
    /// One continuous camera move that keeps up with `takes[take]`: a camera for each of `frames`, which rise evenly
    /// at `fps` of them a second. Put each in a [`Shot`](crate::Shot).
    ///
    /// The horizon stays level. The camera looks down on an actor on a floor and up at one on a
    /// ceiling, and eases from each to the next.
    pub fn crane(
        &self,
        takes: &[Take],
        take: usize,
        frames: &[usize],
        fps: f32,
        settings: &CraneSettings,
    ) -> Vec<Camera> {
        let Some(actor) = takes.get(take).filter(|_| !frames.is_empty()) else {
            return vec![Camera::Overview; frames.len()];
        };
        let bodies: Vec<_> = frames.iter().map(|&frame| actor.carriage(&actor.at(frame))).collect();
        let along = |axis: Vec3| bodies.iter().map(|body| body.rotation * axis).collect::<Vec<_>>();
        let places: Vec<Vec3> = bodies.iter().map(|body| body.position).collect();
        let radius = actor.outline().iter().map(|point| point.length()).fold(actor.radius(), f32::max);
        let fastest = places.windows(2).map(|pair| pair[0].distance(pair[1])).fold(0.0, f32::max);
        // A runner would leave the picture in the time that suits a walker.
        let targets = smoothed(&places, (LONGEST_LAG * fps).min(0.7 * radius / fastest));
        let (ups, fronts) = (along(Vec3::Y), along(Vec3::Z));
        let leans = smoothed(&ups, SWING * fps);
        let distance = ROOM * radius / libm::tanf(FOV / 2.0);

        let last = frames.len() - 1;
        let from = |azimuth: f32, index: usize| {
            let share = index as f32 / last.max(1) as f32;
            let turn = azimuth + settings.orbit * (eased(share) - 0.5);
            (Quat::from_rotation_y(turn) * Vec3::Z + leans[index] * LEAN).normalize_or(Vec3::Z)
        };
        let flaws = |azimuth: &f32| {
            let flaw = |index: usize| {
                let from = from(*azimuth, index);
                let hidden = self.level.count_hidden(&[places[index]], targets[index] + from * distance);
                let from_below = (LEAN / 2.0 - from.dot(ups[index])).max(0.0);
                2.0 * hidden as f32 + 4.0 * from_below + (from.dot(fronts[index]) - THREE_QUARTERS).abs()
            };
            spread(last, JUDGED).map(flaw).sum::<f32>()
        };
        let azimuth = settings.azimuth.unwrap_or_else(|| {
            let tried = (0..AZIMUTHS).map(|step| TAU * step as f32 / AZIMUTHS as f32);
            tried.min_by(|a, b| flaws(a).total_cmp(&flaws(b))).unwrap_or(0.0)
        });
        let aimed = |(index, &target): (usize, &Vec3)| Camera::Aimed {
            take,
            eye: target + from(azimuth, index) * distance,
            target,
        };
        targets.iter().enumerate().map(aimed).collect()
    }
}

/// A Gaussian blur whose deviation is `width` entries. The ends are held, so a move eases in and out.
fn smoothed(values: &[Vec3], width: f32) -> Vec<Vec3> {
    let width = width.max(0.1);
    let reach = (3.0 * width).ceil() as isize;
    let weights: Vec<f32> =
        (-reach..=reach).map(|step| libm::expf(-0.5 * (step * step) as f32 / (width * width))).collect();
    let total: f32 = weights.iter().sum();
    let blurred = |(index, &own): (usize, &Vec3)| {
        let offset = |step: isize| values[index.saturating_add_signed(step).min(values.len() - 1)] - own;
        own + (-reach..).zip(&weights).map(|(step, weight)| offset(step) * *weight).sum::<Vec3>() / total
    };
    values.iter().enumerate().map(blurred).collect()
}
