//! Reads a clip ahead, from where a foot lifts until it lifts again.

use glam::{FloatExt, Vec3};
use legwork_ik::lanes::Lane;
use legwork_posture::{Goal, Solver};
use legwork_skeleton::Frame;
use legwork_skeleton::easing::ramp;

use super::{Reading, Swing, posed};
use crate::Future;
use crate::foot::Foot;

/// The contact below which a clip's foot has let go. A keyed stance that slips for a few frames stays above it.
const LET_GO: f32 = 0.4;
/// The contact from which it is about to land.
const NEARING: f32 = 0.85;
/// In seconds of the clip: the interval at which a swing is read ahead, and the stance after it.
const SWING_READING: f32 = 1.0 / 60.0;
const STANCE_READING: f32 = 1.0 / 20.0;
/// A foot that lands within so many readings was as good as down.
const SETTLING: usize = 2;
/// The most readings of either: two seconds of a swing. A longer one is taken in parts.
const MOST_READINGS: usize = 120;

impl Swing {
    /// Reads the clip from now until the foot has stood again. It starts `hover` metres up.
    pub fn read(&mut self, solver: &Solver, foot: &Foot, hover: f32, future: &mut dyn Future) {
        future.rewind();
        let (last_duration, last_print) = (self.duration(), self.stance);
        self.readings.clear();
        let (mut root, mut lands, mut skipped) = (Frame::IDENTITY, false, 0_u128);
        let (mut contacts, last_stance) = ([1.0; 2], 2.0 * (self.until_stance - last_duration));
        (self.is_flicker, self.interval) = (true, SWING_READING);
        while self.readings.len() < 2 || (!lands && self.readings.len() < MOST_READINGS) {
            // A foot that is not about to land moves smoothly, and is read half as often.
            let skips = contacts[1] + 2.0 * Lane::max(contacts[1] - contacts[0], 0.0) < NEARING
                && self.readings.len() + 1 < MOST_READINGS;
            let readings = u8::from(!self.readings.is_empty()) + u8::from(skips);
            let (travel, posture) = future.next(f32::from(readings) * SWING_READING);
            root = root * travel;
            let (print, tilt) = posed(solver, foot, posture);
            let reading = Reading { offset: root.transform_point(print.position), tilt, raise: 0.0 };
            if let Some(last) = self.readings.last().filter(|_| skips) {
                let (offset, tilt) = (last.offset.midpoint(reading.offset), last.tilt.lerp(tilt, 0.5));
                skipped |= 1 << self.readings.len();
                self.readings.push(Reading { offset, tilt, raise: 0.0 });
            }
            self.readings.push(reading);
            let contact = posture.goals[foot.chain].contact;
            (self.stance, lands, contacts) = (print, contact >= Goal::PLANTED, [contacts[1], contact]);
            self.is_flicker &= contact > LET_GO;
            if lands || self.readings.len() >= MOST_READINGS {
                self.landing =
                    (solver.chain_root(posture, foot.chain), posture.goals[foot.chain].reach.length(), tilt);
            }
        }
        let last = self.readings.len() - 1;
        round_off(&mut self.readings, skipped);
        let [start, end] = [0, last].map(|at| self.readings[at].offset);
        self.hover = if lands { 0.0 } else { end.y.max(0.0) };
        for (at, reading) in self.readings.iter_mut().enumerate() {
            let share = ramp(0.0, last as f32, at as f32);
            reading.offset += Vec3::Y * hover.lerp(self.hover, share) - start.lerp(end, share);
        }
        (self.span, self.clock) = (start.with_y(0.0).distance(end.with_y(0.0)), 0.0);

        if lands && last <= SETTLING && last_stance > 0.0 {
            // It is only the end of the last swing, and leads to the same stance.
            (self.stance, self.until_stance) = (last_print, self.duration() + last_stance / 2.0);
        } else {
            self.read_stance(solver, foot, lands.then_some(last_stance), future);
        }
    }

    /// Reads on through the stance, if it lands. That is expected to last about as many seconds as the `last`.
    fn read_stance(&mut self, solver: &Solver, foot: &Foot, last: Option<f32>, future: &mut dyn Future) {
        // The middle of a stance is the mean of it, which the body passes over whatever the stride.
        let (mut sum, mut count, mut lasts, mut time) = (self.stance.position, 1.0, 0.0, 0.0);
        let mut before = self.stance.position;
        while let Some(last) = last.filter(|_| time < (MOST_READINGS / 4) as f32 * STANCE_READING) {
            // The foot goes back evenly, so it is read half as often until it may be about to lift.
            let readings = if time + 3.5 * STANCE_READING < last { 2.0 } else { 1.0 };
            let posture = future.next_in_place(readings * STANCE_READING);
            time += readings * STANCE_READING;
            match posture.goals[foot.chain].contact {
                Goal::PLANTED.. => lasts = time,
                LET_GO.. => continue,
                _ => break,
            }
            let (print, _) = posed(solver, foot, posture);
            sum += print.position + before.midpoint(print.position) * (readings - 1.0);
            (count, before) = (count + readings, print.position);
            self.stance.rotation = self.stance.rotation.lerp(print.rotation, readings / count);
        }
        self.stance.position = (sum / count).with_y(0.0);
        self.until_stance = self.duration() + lasts / 2.0;
    }
}

/// Takes each reading whose bit is among the `skipped` from the chord between its neighbours onto the cubic through
/// four (Dubuc 1986), or near an end the parabola through three, so that the foot does not change its speed at every other one.
fn round_off(readings: &mut [Reading], skipped: u128) {
    for at in (1..readings.len() - 1).filter(|at| skipped >> at & 1 == 1) {
        let bend_from = |first: usize| {
            let [a, _, b, _, c] = readings.get(first..)?.first_chunk()?;
            Some(a.offset + c.offset - 2.0 * b.offset)
        };
        let [before, after] = [at.checked_sub(3).and_then(bend_from), bend_from(at - 1)];
        let bend = before.or(after).unwrap_or_default().midpoint(after.or(before).unwrap_or_default());
        readings[at].offset -= bend / 8.0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn skipped_readings_lie_on_the_arc() {
        let arc = |at: u8| Vec3::new(0.0, 0.1 * libm::sinf(f32::from(at) * 0.15), 0.03 * f32::from(at));
        let read = |at: u8| if at % 2 == 1 { arc(at - 1).midpoint(arc(at + 1)) } else { arc(at) };
        let mut readings = Vec::from_iter((0..21).map(|at| Reading {
            offset: read(at),
            tilt: Default::default(),
            raise: 0.0,
        }));
        assert!(read(11).distance(arc(11)) > 1e-3);
        round_off(&mut readings, 0xAAAAA);
        assert!((3..18).all(|at| readings[usize::from(at)].offset.distance(arc(at)) < 3e-5));
        assert!([1, 19].into_iter().all(|at| readings[usize::from(at)].offset.distance(arc(at)) < 2e-4));
    }
}
