//! A motion as a link plays it: mirrored, late, or both.

use glam::{Quat, Vec3};
use legwork_skeleton::easing::ramp;
use legwork_skeleton::{Frame, Side};

use crate::channel::{Key, Track};
use crate::math::percentile;
use crate::{Link, Mapping, Motion};

/// In chain lengths: a motion whose limbs all end this near where they began is a loop.
const CLOSED: f32 = 0.05;
/// The sine of the most that a straight path veers or drifts: 17 degrees.
const STRAIGHT: f32 = 0.3;
/// The share by which the strides, and the speed, of a steady gait may differ from their median.
const STEADY: f32 = 0.25;
/// The least share of its time that a walking foot is found planted. A running one is down for less.
const WALKING_DUTY: f32 = 0.45;
/// The share of strides that may be odd, for a landing at either end of a clip is easily missed.
const MISSED_LANDINGS: f32 = 0.25;

/// A motion, and each version of it that a mapping asks for.
pub(crate) struct Variants<'a> {
    plain: &'a Motion,
    others: Vec<((bool, f32), Motion)>,
}

fn version(link: Link) -> (bool, f32) {
    (link.mirror, link.phase.rem_euclid(1.0))
}

impl<'a> Variants<'a> {
    pub fn new(plain: &'a Motion, mapping: &Mapping) -> Self {
        let mut others: Vec<((bool, f32), Motion)> = Vec::new();
        for (mirror, phase) in mapping.links().iter().copied().map(version) {
            if (mirror || phase != 0.0) && others.iter().all(|other| other.0 != (mirror, phase)) {
                let mut motion = Motion { loose: Vec::new(), shapes: Vec::new(), ..plain.clone() };
                if mirror {
                    motion.mirror();
                }
                if phase != 0.0 {
                    motion.delay(phase);
                }
                others.push(((mirror, phase), motion));
            }
        }
        Self { plain, others }
    }

    pub fn plain(&self) -> &'a Motion {
        self.plain
    }

    pub fn of(&self, link: Link) -> &Motion {
        self.others.iter().find(|other| other.0 == version(link)).map_or(self.plain, |other| &other.1)
    }
}

pub(crate) fn opposite(side: Side) -> Side {
    match side {
        Side::Left => Side::Right,
        Side::Right => Side::Left,
        Side::Centre => Side::Centre,
    }
}

fn flip(point: &mut Vec3) {
    point.x = -point.x;
}

fn flip_turn(turn: &mut Quat) {
    *turn = Quat::from_xyzw(turn.x, -turn.y, -turn.z, turn.w);
}

/// Where one frame of a late motion is read: a mix of two moments, in frames.
#[derive(Clone, Copy)]
struct Reading {
    from: f32,
    to: f32,
    share: f32,
}

/// Replaces `values`, which hold equally many for each frame, by their readings.
fn reread<T: Copy>(values: &mut Vec<T>, readings: &[Reading], mix: impl Fn(T, T, f32) -> T) {
    let (width, last) = (values.len() / readings.len(), readings.len() - 1);
    let at = |time: f32, column: usize| {
        let frame = (time as usize).min(last);
        let value = |frame: usize| values[frame.min(last) * width + column];
        mix(value(frame), value(frame + 1), time - frame as f32)
    };
    let cells = readings.iter().flat_map(|reading| (0..width).map(move |column| (reading, column)));
    *values =
        cells.map(|(read, column)| mix(at(read.from, column), at(read.to, column), read.share)).collect();
}

fn mix_keys(from: Key, to: Key, share: f32) -> Key {
    Key {
        reach: from.reach.lerp(to.reach, share),
        end: from.end.lerp(to.end, share),
        stretch: from.stretch + (to.stretch - from.stretch) * share,
        shift: from.shift.lerp(to.shift, share),
        weight: from.weight + (to.weight - from.weight) * share,
    }
}

impl Motion {
    fn each_track(&mut self, edit: impl FnMut(&mut Track)) {
        let members = (self.channels.iter_mut())
            .flat_map(|channel| channel.effectors.iter_mut().chain([&mut channel.limb]));
        members.flat_map(|member| member.auxiliary.iter_mut().chain([&mut member.extension])).for_each(edit);
    }

    fn mirror(&mut self) {
        for frame in self.travel.iter_mut().chain(&mut self.hips).chain([&mut self.start]) {
            flip(&mut frame.position);
            flip_turn(&mut frame.rotation);
        }
        flip(&mut self.rest_hips);
        self.each_track(|track| {
            track.points.iter_mut().chain(&mut track.slides).for_each(flip);
            track.turns.iter_mut().for_each(flip_turn);
            track.hinge *= Vec3::new(1.0, -1.0, -1.0);
            for key in &mut track.keys {
                [&mut key.reach, &mut key.shift].into_iter().for_each(flip);
                flip_turn(&mut key.end);
            }
        });
        for channel in &mut self.channels {
            for member in channel.effectors.iter_mut().chain([&mut channel.limb]) {
                member.side = opposite(member.side);
            }
            if let Some(foot) = &mut channel.foot {
                foot.positions
                    .iter_mut()
                    .chain(&mut foot.sole_normal)
                    .chain([&mut foot.direction])
                    .for_each(flip);
            }
        }
    }

    /// Plays everything but the travel `phase` strides late. A loop wraps round. Another gait opens with
    /// a later stride, and anything else waits on its first frame.
    fn delay(&mut self, phase: f32) {
        let last = (self.frame_count() - 1) as f32;
        if last == 0.0 {
            return;
        }
        let (is_loop, stride) = (self.ends_as_it_began(), percentile(self.strides().into_iter(), 0.5));
        let reading = |frame: usize| {
            let time = frame as f32 - phase * stride.unwrap_or(last);
            let (from, to, share) = match stride {
                _ if is_loop => (time.rem_euclid(last), 0.0, 0.0),
                Some(stride) => {
                    let fade = (stride / 2.0).min(last - stride).max(1.0);
                    ((time + stride).min(last), time.max(0.0), ramp(0.0, fade, time))
                }
                None => (time.max(0.0), 0.0, 0.0),
            };
            Reading { from, to, share }
        };
        let readings: Vec<Reading> = (0..self.frame_count()).map(reading).collect();
        reread(&mut self.hips, &readings, Frame::lerp);
        self.each_track(|track| {
            reread(&mut track.keys, &readings, mix_keys);
            reread(&mut track.turns, &readings, Quat::lerp);
            reread(&mut track.slides, &readings, Vec3::lerp);
        });
        for foot in self.channels.iter_mut().filter_map(|channel| channel.foot.as_mut()) {
            reread(&mut foot.positions, &readings, Vec3::lerp);
            reread(&mut foot.contacts, &readings, |from, to, share| from + (to - from) * share);
            let was_flat = |frame: &usize| {
                let Reading { from, to, share } = readings[*frame];
                foot.flat.binary_search(&(if share < 0.5 { from } else { to }.round() as usize)).is_ok()
            };
            foot.flat = (0..readings.len()).filter(was_flat).collect();
        }
    }

    pub(crate) fn ends_as_it_began(&self) -> bool {
        let last = self.frame_count() - 1;
        let mut keys = self.channels.iter().map(|channel| &channel.limb.extension.keys);
        keys.all(|keys| keys[0].reach.distance(keys[last].reach) < CLOSED)
    }

    /// The frames from each landing of each foot to its next.
    fn strides(&self) -> Vec<f32> {
        let (is_loop, mut strides) = (self.ends_as_it_began(), Vec::new());
        for contacts in self.channels.iter().map(|channel| channel.contacts()) {
            let lands = |&frame: &usize| contacts[frame] >= 1.0 && contacts[frame - 1] < 1.0;
            let mut landings: Vec<usize> = (1..contacts.len()).filter(lands).collect();
            if is_loop {
                landings.extend(landings.first().map(|first| first + contacts.len() - 1));
            }
            strides.extend(landings.windows(2).map(|pair| (pair[1] - pair[0]) as f32));
        }
        strides
    }

    /// Whether it keeps its heading, and never steps sideways.
    pub(crate) fn goes_straight(&self) -> bool {
        // Against the mean heading, since the first frame catches the hips in mid-sway.
        let forward =
            self.travel.iter().map(|frame| frame.rotation * Vec3::Z).sum::<Vec3>().normalize_or(Vec3::Z);
        self.travel.iter().all(|&Frame { position, rotation }| {
            (rotation * Vec3::Z).distance(forward) < STRAIGHT
                && position.cross(forward).length() < STRAIGHT * position.length().max(1.0)
        })
    }

    /// Whether it walks straight on at one pace, so that a leg may step late and still stay planted.
    pub(crate) fn walks_steadily(&self) -> bool {
        // A share `odd` of the values is forgiven at either extreme.
        let is_steady = |values: Vec<f32>, odd: f32| {
            let [least, median, most] =
                [odd, 0.5, 1.0 - odd].map(|share| percentile(values.iter().copied(), share).unwrap_or(0.0));
            least > (1.0 - STEADY) * median && most < (1.0 + STEADY) * median
        };
        let steps = self.travel.windows(2).map(|pair| pair[0].position.distance(pair[1].position));
        let contacts = || self.channels.iter().flat_map(|channel| channel.contacts());
        let down = contacts().filter(|&&contact| contact >= 1.0).count() as f32;
        self.goes_straight()
            && down > WALKING_DUTY * contacts().count() as f32
            && is_steady(self.strides(), MISSED_LANDINGS)
            && is_steady(steps.collect(), 0.0)
    }
}
