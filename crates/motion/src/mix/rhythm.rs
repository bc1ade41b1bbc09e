//! A loop's time, counted in strides, so that a walk and a run can share one clock.

use legwork_posture::Posture;
use legwork_skeleton::Rig;

use crate::{Replay, Wrap};

/// Samples a second at which contacts are read: finer than the frames of most clips.
const READING_RATE: f64 = 120.0;
/// The most samples read of one loop, which bounds the work for one of hours.
const MOST_READINGS: f64 = 100_000.0;
/// In leg lengths: the least stride of a gait. An idle that shifts its feet keeps its own time.
const LEAST_STRIDE: f32 = 0.1;

/// The moments in a loop at which the rig's first stepping leg is in the middle of a stance. There a
/// foot is under its hip in any gait, whereas landings differ with the time that feet stay down.
#[derive(Clone, Debug)]
pub(super) struct Rhythm {
    /// In seconds, rising; then the first again, a loop later.
    beats: Vec<f64>,
    duration: f64,
}

impl Rhythm {
    /// `None` for a loop that takes no steps, or goes nowhere.
    pub fn of(replay: &Replay, rig: &Rig) -> Option<Self> {
        let duration = replay.duration();
        let count = (duration * READING_RATE).ceil().min(MOST_READINGS) as usize;
        let interval = duration / count as f64;
        let mut posture = Posture::rest(rig);
        let (mut planted, mut distance) = (vec![Vec::new(); rig.legs().len()], 0.0);
        for time in (0..count).map(|reading| reading as f64 * interval) {
            replay.sample(time, Wrap::Loop, &mut posture);
            distance += replay.travel(time, time + interval, Wrap::Loop).position.length();
            for (planted, leg) in planted.iter_mut().zip(rig.legs()) {
                planted.push(posture.goals[leg.chain].contact > 0.5);
            }
        }
        let mut beats = planted.iter().map(|planted| mid_stances(planted)).find(|beats| !beats.is_empty())?;
        if distance < LEAST_STRIDE * rig.leg_length()? * beats.len() as f32 {
            return None;
        }
        beats.iter_mut().for_each(|beat| *beat *= interval);
        beats.push(beats[0] + duration);
        Some(Self { beats, duration })
    }

    /// The mean length of a stride, in seconds.
    pub fn stride_time(&self) -> f64 {
        self.duration / (self.beats.len() - 1) as f64
    }

    /// The strides taken by `time`, counted from the first beat.
    pub fn strides_at(&self, time: f64) -> f64 {
        let per_loop = self.beats.len() - 1;
        let loops = ((time - self.beats[0]) / self.duration).floor();
        let time = time - loops * self.duration;
        let beat = self.beats.partition_point(|&beat| beat <= time).clamp(1, per_loop) - 1;
        let share = (time - self.beats[beat]) / (self.beats[beat + 1] - self.beats[beat]);
        loops * per_loop as f64 + beat as f64 + share
    }

    /// The inverse of [`strides_at`](Self::strides_at).
    pub fn time_at(&self, strides: f64) -> f64 {
        let per_loop = self.beats.len() - 1;
        let loops = (strides / per_loop as f64).floor();
        let strides = strides - loops * per_loop as f64;
        let beat = (strides as usize).min(per_loop - 1);
        let stride = self.beats[beat + 1] - self.beats[beat];
        loops * self.duration + self.beats[beat] + (strides - beat as f64) * stride
    }
}

/// The middle of each run of `true` in a series that loops, in rising order.
fn mid_stances(planted: &[bool]) -> Vec<f64> {
    let count = planted.len();
    let lands = |&at: &usize| planted[at] && !planted[(at + count - 1) % count];
    let middle = |landing: usize| {
        let length = (0..count).take_while(|after| planted[(landing + after) % count]).count();
        (landing as f64 + (length - 1) as f64 / 2.0) % count as f64
    };
    let mut middles: Vec<f64> = (0..count).filter(lands).map(middle).collect();
    middles.sort_by(f64::total_cmp);
    middles
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stance_across_the_seam_counts_once() {
        let planted = [1, 1, 0, 0, 1, 1, 1, 0, 0, 1].map(|down| down == 1);
        assert_eq!(mid_stances(&planted), [0.0, 5.0]);
        assert!(mid_stances(&[true; 4]).is_empty());
    }

    #[test]
    fn uneven_strides_convert_both_ways_across_loops() {
        let rhythm = Rhythm { beats: vec![0.5, 1.0, 2.5], duration: 2.0 };
        for (time, strides) in [(0.5, 0.0), (0.75, 0.5), (1.75, 1.5), (3.0, 3.0), (-0.25, -0.5)] {
            assert_eq!((rhythm.strides_at(time), rhythm.time_at(strides)), (strides, time));
        }
    }
}
