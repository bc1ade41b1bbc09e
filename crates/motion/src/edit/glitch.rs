//! Mends what a swapped or hidden marker does to a capture: a joint that leaps away for a frame or two, or leaps
//! and drifts back. Distances are in leg lengths, and a turn counts as the arc that it takes half of one through.

use glam::{Quat, Vec3, Vec4};

use crate::Motion;
use crate::math::{beside, percentile};

/// In leg lengths a second squared: no gentler change of speed is a glitch.
const SUDDEN: f32 = 60.0;
/// Nor is one under this many times the hardest of the usual three quarters, for a running foot slaps down.
const UNUSUAL: f32 = 5.0;
/// In seconds: the longest that a joint stays away.
const LONGEST_SPIKE: f32 = 0.1;
/// The passes in which a leap is spread over its neighbours.
const PASSES: usize = 24;

impl Motion {
    /// The same motion without marker glitches. Frames that are not near one stay exactly as they are.
    #[must_use]
    pub fn without_glitches(&self) -> Self {
        let (mut motion, rate) = (self.clone(), self.rate);
        mend_points(motion.hips.iter_mut().map(|hips| &mut hips.position), rate);
        mend_turns(motion.hips.iter_mut().map(|hips| &mut hips.rotation), rate);
        for track in motion.tracks_mut() {
            mend_points(track.keys.iter_mut().map(|key| &mut key.reach), rate);
            mend_turns(track.keys.iter_mut().map(|key| &mut key.end), rate);
            let bones = track.bones();
            (0..bones).for_each(|bone| mend_turns(track.turns.iter_mut().skip(bone).step_by(bones), rate));
        }
        for foot in motion.channels.iter_mut().filter_map(|channel| channel.foot.as_mut()) {
            mend_points(foot.positions.iter_mut(), rate);
        }
        motion
    }
}

fn mend_points<'a>(series: impl Iterator<Item = &'a mut Vec3>, rate: f32) {
    let series: Vec<&mut Vec3> = series.collect();
    let mut values: Vec<Vec4> = series.iter().map(|point| point.extend(0.0)).collect();
    mend(&mut values, rate);
    series.into_iter().zip(values).for_each(|(point, value)| *point = value.truncate());
}

fn mend_turns<'a>(series: impl Iterator<Item = &'a mut Quat>, rate: f32) {
    let (series, mut last): (Vec<&mut Quat>, _) = (series.collect(), Quat::IDENTITY);
    let follow = |turn: &&mut Quat| {
        last = beside(**turn, last);
        Vec4::from(last)
    };
    let before: Vec<Vec4> = series.iter().map(follow).collect();
    let mut values = before.clone();
    mend(&mut values, rate);
    for ((turn, value), _) in series.into_iter().zip(values).zip(before).filter(|((_, new), old)| new != old)
    {
        *turn = value.try_normalize().map_or(*turn, |value| beside(Quat::from_vec4(value), *turn));
    }
}

fn mend(values: &mut [Vec4], rate: f32) {
    let bend = |values: &[Vec4], at: usize| (values[at - 1] + values[at + 1] - 2.0 * values[at]).length();
    let inner = 1..values.len().saturating_sub(1);
    let usual = percentile(inner.clone().map(|at| bend(values, at)), 0.75).unwrap_or(0.0);
    let limit = (SUDDEN / (rate * rate)).max(UNUSUAL * usual);

    // A spike leaps out and leaps back to where the rest was going, so it is bridged.
    for first in inner.clone() {
        let before = first - 1;
        let speed = values[before] - values[before.saturating_sub(1)];
        let leap = (values[first] - values[before] - speed).length();
        let longest = ((LONGEST_SPIKE * rate) as usize).max(1);
        let returns = |&after: &usize| {
            let expected = values[before] + speed * (after - before) as f32;
            values[after].distance(expected) < 0.5 * leap
        };
        let mut ends = first + 1..values.len().min(first.saturating_add(longest + 1));
        if let Some(after) = (leap > limit).then(|| ends.find(returns)).flatten() {
            for at in first..after {
                values[at] =
                    values[before].lerp(values[after], (at - before) as f32 / (after - before) as f32);
            }
        }
    }
    // What leaps and stays is spread out, until it is no more sudden than the rest.
    let mut sudden: Vec<usize> = inner.clone().filter(|&at| bend(values, at) > limit).collect();
    for _ in 0..PASSES {
        for &at in &sudden {
            values[at] = values[at].midpoint(values[at - 1].midpoint(values[at + 1]));
        }
        sudden = sudden.iter().flat_map(|&at| at - 1..=at + 1).collect();
        sudden.sort_unstable();
        sudden.dedup();
        sudden.retain(|&at| inner.contains(&at) && bend(values, at) > 0.5 * limit);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn swing() -> Vec<Vec4> {
        (0..60).map(|frame| Vec4::X * 0.3 * libm::sinf(0.2 * frame as f32)).collect()
    }

    #[test]
    fn a_smooth_swing_is_left_as_it_is() {
        let mut values = swing();
        mend(&mut values, 30.0);
        assert_eq!(values, swing());
    }

    #[test]
    fn a_spike_of_one_to_three_frames_is_bridged() {
        for frames in 1..=3 {
            let mut values = swing();
            values[20..20 + frames].iter_mut().for_each(|value| value.y += 0.6);
            mend(&mut values, 30.0);
            assert!(
                values.iter().zip(swing()).all(|(value, clean)| value.distance(clean) < 0.03),
                "{frames}"
            );
        }
    }

    #[test]
    fn a_leap_that_stays_is_spread_over_several_frames() {
        let mut values = swing();
        values[30..].iter_mut().for_each(|value| value.y += 0.4);
        mend(&mut values, 30.0);
        assert!(values.windows(2).all(|pair| pair[1].y - pair[0].y < 0.14));
    }
}
