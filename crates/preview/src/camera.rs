//! Choosing where to look from.

use glam::{Quat, Vec3, Vec4};
use legwork_skeleton::Frame;

use crate::cutaway::Subject;
use crate::level::{Level, bounds_of};
use crate::take::{Moment, Take};
use crate::view::View;

/// The vertical field of view, in radians: a long lens, which keeps proportions true.
pub(crate) const FOV: f32 = 0.52;
/// The largest side of a picture, in pixels, which bounds its memory.
const LARGEST: usize = 4096;
/// A moving camera averages the body's place over this many frames each way, to ignore its bob.
const STEADYING: usize = 12;
/// The most points of one body or way that are checked for being in sight.
const MOST_PROBES: usize = 40;
/// The most that an overview checks in all.
const MOST_PLACES: usize = 400;
/// The most actors whose whole ways an overview frames; of more, it frames where they start and end.
const MOST_TRAILS: usize = 8;
/// The angles that close-ups try, best first: degrees from the front towards the left, and upwards.
const CLOSE_ANGLES: [(f32, f32); 10] = [
    (24.0, 26.0),
    (-24.0, 26.0),
    (72.0, 24.0),
    (-72.0, 24.0),
    (100.0, 24.0),
    (48.0, 50.0),
    (-48.0, 50.0),
    (130.0, 28.0),
    (-130.0, 28.0),
    (90.0, 65.0),
];

/// Where a picture is taken from. `take` is an index into the takes being drawn; angles are in radians.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Camera {
    /// Still, high up, and showing everywhere the actors go.
    Overview,
    /// The same, from one side.
    OverviewFrom {
        /// From +Z towards +X.
        azimuth: f32,
    },
    /// Close to one actor, from the angle with the clearest view. It may jump between frames.
    CloseUp {
        /// The actor.
        take: usize,
    },
    /// Turns with one actor, so that its surface is always at the bottom of the picture.
    Follow {
        /// The actor.
        take: usize,
        /// From its front towards its left.
        azimuth: f32,
        /// Above the surface it is on.
        elevation: f32,
    },
    /// Moves with one actor without turning, and keeps the level upright.
    Track {
        /// The actor.
        take: usize,
        /// The direction from the actor to the camera, in level space.
        from: Vec3,
    },
    /// Stands where it is put, and cuts away what would hide one actor.
    Aimed {
        /// The actor.
        take: usize,
        /// In level space.
        eye: Vec3,
        /// The point in the middle of the picture.
        target: Vec3,
    },
    /// Stands where it is put, and cuts nothing away.
    Fixed {
        /// In level space.
        eye: Vec3,
        /// The point in the middle of the picture.
        target: Vec3,
        /// The vertical field of view.
        fov: f32,
    },
}

/// The settings of one picture.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shot {
    /// Width and height in pixels, each kept between 16 and 4096.
    pub size: [usize; 2],
    /// By default a close-up of the first take.
    pub camera: Camera,
    /// Above 1 the subject is larger than the camera would make it, below 1 smaller.
    pub zoom: f32,
    /// Whether footholds are drawn, and in an overview paths too.
    pub marks: bool,
    /// Whether the level is ruled with a grid.
    pub grid: bool,
    /// Whether each actor in view has its name beside it, the nearest first, as far as there is room.
    pub names: bool,
    /// Whether a close-up prefers the flank to the face.
    pub(crate) side_on: bool,
}

impl Default for Shot {
    fn default() -> Self {
        Self {
            size: [640, 480],
            camera: Camera::CloseUp { take: 0 },
            zoom: 1.0,
            marks: true,
            grid: true,
            names: false,
            side_on: false,
        }
    }
}

impl Camera {
    pub(crate) fn take(self) -> Option<usize> {
        match self {
            Self::CloseUp { take }
            | Self::Follow { take, .. }
            | Self::Track { take, .. }
            | Self::Aimed { take, .. } => Some(take),
            Self::Overview | Self::OverviewFrom { .. } | Self::Fixed { .. } => None,
        }
    }
}

impl Shot {
    pub(crate) fn pixels(&self) -> [usize; 2] {
        self.size.map(|side| side.clamp(16, LARGEST))
    }

    /// Places the camera for `frame`. A camera whose take does not exist gives an overview.
    pub(crate) fn aim(&self, level: &Level, takes: &[Take], frame: usize) -> (View, Subject) {
        let size = self.pixels();
        let zoom = if self.zoom > 0.0 { self.zoom.clamp(0.01, 100.0) } else { 1.0 };
        if let Camera::Fixed { eye, target, fov } = self.camera {
            return (View::new(eye, target, Vec3::Y, (fov / zoom).clamp(0.01, 3.0), size), Subject::Nothing);
        }
        let Some(take) = self.camera.take().and_then(|take| takes.get(take)) else {
            let side = if let Camera::OverviewFrom { azimuth } = self.camera { Some(azimuth) } else { None };
            return overview(level, takes, side, zoom, size);
        };
        let (moment, outline) = (take.at(frame), take.outline());
        let placed =
            |body: Frame| outline.iter().map(|&point| body.transform_point(point)).collect::<Vec<_>>();
        let (probes, subject) = body_in_sight(take, &moment);
        let view = match self.camera {
            Camera::Follow { azimuth, elevation, .. } => {
                let body = steadied(take, frame);
                let from = body.rotation * direction(azimuth, elevation);
                View::fitted(&placed(body), from, body.rotation * Vec3::Y, FOV, 0.78 * zoom, size)
            }
            Camera::Aimed { eye, target, .. } => {
                View::new(target + (eye - target) / zoom, target, Vec3::Y, FOV, size)
            }
            Camera::Track { from, .. } => {
                let radius = outline.iter().map(|point| point.length()).fold(0.0, f32::max);
                let target = steadied(take, frame).position;
                let narrowest = (size[0] as f32 / size[1] as f32).min(1.0) * libm::tanf(FOV / 2.0);
                let eye = target + from.normalize_or(Vec3::Z) * radius * 1.2 / (narrowest * zoom);
                View::new(eye, target, Vec3::Y, FOV, size)
            }
            _ => {
                let body = take.carriage(&moment);
                let mut points = placed(body);
                points.extend(take.bones(&moment).iter().map(|(ends, _)| ends[1]));
                let view_at = |(azimuth, elevation): (f32, f32)| {
                    let from = body.rotation * direction(azimuth.to_radians(), elevation.to_radians());
                    View::fitted(&points, from, Vec3::Y, FOV, 0.78 * zoom, size)
                };
                // Looking straight up or down loses the sense of which way the level stands.
                let flaws = |view: &View| {
                    level.count_hidden(&probes, view.eye).min(4) + usize::from(view.forward.y.abs() > 0.72)
                };
                let mut angles = CLOSE_ANGLES;
                if self.side_on {
                    angles[..4].rotate_left(2);
                }
                best(angles.map(view_at), flaws)
            }
        };
        (view, subject)
    }
}

/// The first view with the fewest flaws.
fn best<const N: usize>(views: [View; N], flaws: impl Fn(&View) -> usize) -> View {
    views.into_iter().min_by_key(flaws).unwrap_or(views[0])
}

fn direction(azimuth: f32, elevation: f32) -> Vec3 {
    Quat::from_rotation_y(azimuth) * Quat::from_rotation_x(-elevation) * Vec3::Z
}

fn steadied(take: &Take, frame: usize) -> Frame {
    let frame = frame.min(take.frames - 1);
    let (reach, now) = (STEADYING.min(frame).min(take.frames - 1 - frame), take.carriage(&take.at(frame)));
    let (mut offset, mut turn, mut count) = (Vec3::ZERO, Vec4::ZERO, 0.0);
    for body in (frame - reach..=frame + reach).map(|frame| take.carriage(&take.at(frame))) {
        offset += body.position - now.position;
        turn += Vec4::from(body.rotation) * body.rotation.dot(now.rotation).signum();
        count += 1.0;
    }
    Frame::new(now.position + offset / count, Quat::from_vec4(turn.normalize_or(now.rotation.into())))
}

fn body_in_sight(take: &Take, moment: &Moment) -> (Vec<Vec3>, Subject) {
    let (centre, up) = (take.carriage(moment).position, moment.root.rotation * Vec3::Y);
    let bones = take.bones(moment);
    let lowest = bones.iter().map(|(ends, _)| (ends[1] - centre).dot(up)).fold(0.0, f32::min);
    // Drawn in towards the pelvis, so that a bump beside a foot is no reason to cut.
    let joints =
        bones.iter().step_by(bones.len() / MOST_PROBES + 1).map(|(ends, _)| ends[1].lerp(centre, 0.25));
    let probes: Vec<Vec3> = joints.chain([centre]).collect();
    (probes.clone(), Subject::Body { probes, centre, ground: centre + up * lowest * 0.7, up })
}

fn overview(
    level: &Level,
    takes: &[Take],
    side: Option<f32>,
    zoom: f32,
    size: [usize; 2],
) -> (View, Subject) {
    let (mut places, mut points) = (Vec::new(), Vec::new());
    for take in takes {
        let count = if takes.len() > MOST_TRAILS { 2 } else { MOST_PROBES };
        let room = take.radius() * 1.3;
        for frame in take.moments(take.last_lively_frame(), count) {
            let place = take.at(frame).joint(take.rig.pelvis()).position;
            if place.is_finite() {
                places.push(place);
                points.extend(
                    Vec3::AXES.into_iter().flat_map(|axis| [place + axis * room, place - axis * room]),
                );
            }
        }
    }
    // A level not much larger than the action is shown whole.
    let corners = level.triangles.as_flattened();
    let ([low, high], [min, max]) = (bounds_of(points.iter().copied()), bounds_of(corners.iter().copied()));
    if points.is_empty() || min.distance(max) < low.distance(high) * 1.6 {
        points.extend(corners.iter().step_by(corners.len() / 2000 + 1));
    }
    if points.is_empty() {
        points.extend([Vec3::NEG_ONE, Vec3::ONE]);
    }
    let probes: Vec<Vec3> = places.iter().copied().step_by(places.len() / MOST_PLACES + 1).collect();
    // Across the longer side of the action, where the way is least foreshortened.
    let first: f32 = if high.x - low.x > high.z - low.z { 32.0 } else { 58.0 };
    let angles = side.map_or([first, -first, 180.0 - first, 180.0 + first], |side| [side.to_degrees(); 4]);
    let view_at = |azimuth: f32| {
        View::fitted(&points, direction(azimuth.to_radians(), 0.58), Vec3::Y, FOV, 0.93 * zoom, size)
    };
    let views = angles.map(view_at);
    // A crowd is partly hidden from anywhere, so it gets the view that shows it largest.
    let view = if takes.len() > MOST_TRAILS {
        best(views, |view| view.distance.to_bits() as usize)
    } else {
        best(views, |view| level.count_hidden(&probes, view.eye) / 4)
    };
    (view, Subject::Way { probes, size: takes.first().map_or(1.0, Take::size) })
}
