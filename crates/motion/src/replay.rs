//! A motion fitted to one rig, as flat arrays of frames.

use glam::{Quat, Vec3, Vec4};
use legwork_ik::lanes::{Kernel, Lane, dispatch};
use legwork_posture::{LegParts, Posture};
use legwork_skeleton::Frame;

use crate::keys::{Keys, Place};
use crate::math::beside;

/// What happens past either end of a motion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wrap {
    /// The first or last frame stays.
    Hold,
    /// It starts again from where it got to. The last frame stands for the next cycle's first.
    Loop,
}

/// A motion bound to a rig by [`Replay::bind`]. It keeps no playing state, so actors share one.
///
/// Times are in seconds, as `f64` so that a loop stays smooth after days.
#[derive(Clone, Debug, PartialEq)]
pub struct Replay {
    rate: f64,
    start: Frame,
    travel: Vec<Frame>,
    pelvis: Vec<Frame>,
    goals: Keys<16>,
    turns: Keys<4>,
    slides: Rows<Vec3>,
    riders: Keys<7>,
    shapes: Rows<f32>,
    /// The blend shapes of the rig that it drives.
    pub(crate) driven_shapes: Vec<usize>,
}

/// The same number of values for each frame.
#[derive(Clone, Debug, PartialEq)]
struct Rows<T> {
    width: usize,
    values: Vec<T>,
}

impl<T: Copy> Rows<T> {
    fn new() -> Self {
        Self { width: 0, values: Vec::new() }
    }

    /// Adds a frame.
    fn push(&mut self, row: &[T]) {
        self.width = row.len();
        self.values.extend_from_slice(row);
    }

    #[inline]
    fn sample(&self, at: Between, into: &mut Vec<T>, mix: impl Fn(&T, &T) -> T) {
        let row = |frame: usize| &self.values[frame * self.width..][..self.width];
        into.clear();
        into.extend(row(at.from).iter().zip(row(at.to)).map(|(from, to)| mix(from, to)));
    }
}

#[derive(Clone, Copy)]
struct Between {
    cycle: i64,
    from: usize,
    to: usize,
    share: f32,
}

/// Falls short of unit length. Keys were put on the same side when they were stored, so this needs no test
/// of sign.
#[inline]
fn chord(from: Quat, to: Quat, share: f32) -> Quat {
    Quat::from_vec4(Vec4::from(from).lerp(to.into(), share))
}

#[inline]
fn mix_frames(from: &Frame, to: &Frame, share: f32) -> Frame {
    Frame::new(from.position.lerp(to.position, share), chord(from.rotation, to.rotation, share).normalize())
}

/// Without SSE4, the standard one is a call.
#[inline]
fn floor(value: f64) -> f64 {
    if (0.0..1e15).contains(&value) { value as i64 as f64 } else { value.floor() }
}

/// What a mix asks of a sample. The default is all of it, as it is.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sampling<'a> {
    /// With these, the rest of the posture is of no use afterwards.
    pub legs: Option<&'a LegParts>,
    /// A [still](Replay::still) of the same rig, and the share of the way to go to it. Contacts stay as they are.
    pub calm: Option<(&'a Replay, f32)>,
}

/// The part of a sample that is worth SIMD.
struct Reading<'a>(&'a Replay, Place, Sampling<'a>, &'a mut Posture);

impl Kernel for Reading<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lane>(self, zero: L) {
        // Twice over, so that plain playback pays nothing for calming.
        match self.2.calm {
            None => self.sample(zero, None),
            Some(calm) => self.sample(zero, Some(calm)),
        }
    }
}

impl Reading<'_> {
    #[inline(always)]
    fn sample<L: Lane>(self, zero: L, calm: Option<(&Replay, f32)>) {
        let (Self(replay, at, Sampling { legs, .. }, posture), all) = (self, &(0..usize::MAX));
        let [turns, riders, goals] = legs.map_or([all; 3], |legs| [&legs.turns, &(0..0), &legs.goals]);
        replay.turns.sample(
            zero,
            (at, calm.map(|(still, share)| (&still.turns, share))),
            turns,
            &mut posture.turns,
        );
        replay.riders.sample(
            zero,
            (at, calm.map(|(still, share)| (&still.riders, share))),
            riders,
            &mut posture.riders,
        );
        replay.goals.sample(
            zero,
            (at, calm.map(|(still, share)| (&still.goals, share))),
            goals,
            &mut posture.goals,
        );
    }
}

impl Replay {
    pub(crate) fn empty(rate: f32, start: Frame) -> Self {
        let (goals, turns, slides, riders) = (Keys::new(), Keys::new(), Rows::new(), Keys::new());
        Self {
            rate: rate.into(),
            start,
            travel: Vec::new(),
            pelvis: Vec::new(),
            goals,
            turns,
            slides,
            riders,
            shapes: Rows::new(),
            driven_shapes: Vec::new(),
        }
    }

    /// One posture, held.
    pub(crate) fn still(posture: &Posture) -> Self {
        let mut still = Self::empty(1.0, Frame::IDENTITY);
        still.push(Frame::IDENTITY, posture);
        still
    }

    pub(crate) fn push(&mut self, travel: Frame, posture: &Posture) {
        let follow =
            |frame: Frame, last: Frame| Frame::new(frame.position, beside(frame.rotation, last.rotation));
        self.travel.push(self.travel.last().map_or(travel, |&last| follow(travel, last)));
        self.pelvis.push(self.pelvis.last().map_or(posture.pelvis, |&last| follow(posture.pelvis, last)));
        self.goals.push(&posture.goals);
        self.turns.push(&posture.turns);
        self.slides.push(&posture.slides);
        self.riders.push(&posture.riders);
        self.shapes.push(&posture.shape_weights);
    }

    /// The same, after `edit` has had each frame's posture. It must leave them all with lists of the same lengths.
    #[must_use]
    pub fn edited(&self, mut edit: impl FnMut(&mut Posture), posture: &mut Posture) -> Self {
        let mut edited = Self { rate: self.rate, ..Self::empty(1.0, self.start) };
        edited.driven_shapes.clone_from(&self.driven_shapes);
        for (frame, &travel) in self.travel.iter().enumerate() {
            self.read(Between { cycle: 0, from: frame, to: frame, share: 0.0 }, Sampling::default(), posture);
            edit(posture);
            edited.push(travel, posture);
        }
        edited
    }

    /// The time of the last frame, which is also the length of a cycle.
    pub fn duration(&self) -> f64 {
        (self.pelvis.len() - 1) as f64 / self.rate
    }

    /// Where on its own floor the clip began, at this rig's size. An actor placed here retraces it.
    pub fn start(&self) -> Frame {
        self.start
    }

    /// Writes the posture at `time`, in the space of an actor that [travels](Self::travel). It
    /// allocates nothing once `posture` has held one of this replay's.
    pub fn sample(&self, time: f64, wrap: Wrap, posture: &mut Posture) {
        self.sample_as(Sampling::default(), time, wrap, posture);
    }

    /// With `legs`, the rest of the posture is of no use afterwards.
    #[doc(hidden)]
    pub fn sample_only(&self, legs: Option<&LegParts>, time: f64, wrap: Wrap, posture: &mut Posture) {
        self.sample_as(Sampling { legs, calm: None }, time, wrap, posture);
    }

    pub(crate) fn sample_as(&self, sampling: Sampling, time: f64, wrap: Wrap, posture: &mut Posture) {
        self.read(self.locate(time, wrap), sampling, posture);
    }

    #[inline]
    fn read(&self, at: Between, sampling: Sampling, posture: &mut Posture) {
        let share = at.share;
        posture.pelvis = mix_frames(&self.pelvis[at.from], &self.pelvis[at.to], share);
        self.slides.sample(at, &mut posture.slides, |from, &to| from.lerp(to, share));
        self.shapes.sample(at, &mut posture.shape_weights, |from, to| from + (to - from) * share);
        if let Some((still, share)) = sampling.calm {
            posture.pelvis = posture.pelvis.lerp(still.pelvis[0], share);
            posture
                .slides
                .iter_mut()
                .zip(&still.slides.values)
                .for_each(|(own, &to)| *own = own.lerp(to, share));
            posture
                .shape_weights
                .iter_mut()
                .zip(&still.shapes.values)
                .for_each(|(own, to)| *own += (to - *own) * share);
        }
        dispatch(Reading(self, (at.from, at.to, share), sampling, posture));
    }

    /// One of the weights that [`sample`](Self::sample) writes.
    pub(crate) fn shape_weight(&self, time: f64, wrap: Wrap, shape: usize) -> f32 {
        let at = self.locate(time, wrap);
        let [from, to] = [at.from, at.to].map(|frame| self.shapes.values[frame * self.shapes.width + shape]);
        from + (to - from) * at.share
    }

    /// Where an actor is at time `to`, as seen from where it was at time `from`: multiply its root by
    /// this. Steps add up to the same travel however time is cut.
    pub fn travel(&self, from: f64, to: f64, wrap: Wrap) -> Frame {
        let (from, to) = (self.locate(from, wrap), self.locate(to, wrap));
        let within = |at: Between| mix_frames(&self.travel[at.from], &self.travel[at.to], at.share);
        let cycles = to.cycle.saturating_sub(from.cycle);
        let cycle = self.travel[self.travel.len() - 1];
        let (mut whole, mut power) = (Frame::IDENTITY, if cycles < 0 { cycle.inverse() } else { cycle });
        let mut left = cycles.unsigned_abs();
        while left > 0 {
            if left % 2 == 1 {
                whole = whole * power;
            }
            power = power * power;
            power.rotation = power.rotation.normalize();
            left /= 2;
        }
        let back = within(from).inverse();
        let step = if cycles == 0 { back } else { back * whole } * within(to);
        Frame::new(step.position, step.rotation.normalize())
    }

    #[inline]
    fn locate(&self, time: f64, wrap: Wrap) -> Between {
        // By way of signed numbers, which x86 converts with one instruction.
        let last = self.pelvis.len() as i64 - 1;
        let frames = if (time * self.rate).is_finite() { time * self.rate } else { 0.0 };
        let cycle = if wrap == Wrap::Loop && last > 0 { floor(frames / last as f64) } else { 0.0 };
        let frame = (frames - cycle * last as f64).clamp(0.0, last as f64);
        let from = frame as i64;
        let (to, share) = ((from + 1).min(last), (frame - from as f64) as f32);
        Between { cycle: cycle as i64, from: from as usize, to: to as usize, share }
    }
}
