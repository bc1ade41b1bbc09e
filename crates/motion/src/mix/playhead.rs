//! One actor's place in a mix, and how time moves it.

use legwork_skeleton::Frame;

use super::{Mix, Tread};
use crate::Wrap;

/// Where one actor is in a [`Mix`]: all the state that playing needs.
#[derive(Debug, PartialEq)]
pub struct Playhead {
    time: f64,
    /// The clock that layers in step share.
    strides: f64,
    pace: f64,
    pub(super) vigour: f32,
    is_fading: bool,
    pub(super) is_for_legs: bool,
    pub(super) cursors: Vec<Cursor>,
}

impl Clone for Playhead {
    fn clone(&self) -> Self {
        Self { cursors: self.cursors.clone(), ..*self }
    }

    /// Allocates nothing, so that looking ahead need not.
    fn clone_from(&mut self, source: &Self) {
        self.cursors.clone_from(&source.cursors);
        *self = Self { cursors: std::mem::take(&mut self.cursors), ..*source };
    }
}

/// One layer's part of a playhead.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Cursor {
    /// In its replay, in seconds.
    pub time: f64,
    pub weight: f32,
    /// Its weight, as far as it has faded in.
    pub strength: f32,
}

impl Playhead {
    /// The seconds played so far.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Multiplies the rate of the loops that travel by steps; other layers and all fades keep time. A
    /// pace that is negative or not finite counts as 0.
    pub fn set_pace(&mut self, pace: f32) {
        self.pace = if pace.is_finite() { pace.max(0.0).into() } else { 0.0 };
    }

    /// Takes those loops from all of their movement, at 1, to standing in their mean posture, at 0.
    /// Their travel and their contacts stay as they are.
    pub fn set_vigour(&mut self, vigour: f32) {
        self.vigour = if vigour.is_finite() { vigour.clamp(0.0, 1.0) } else { 1.0 };
    }

    /// Keeps every layer as strong as it now is, for good. For a copy that is played ahead to see how the
    /// present movement goes on.
    pub fn hold_fades(&mut self) {
        self.is_fading = false;
    }

    /// From now on its postures say only where the hips and the feet are.
    #[doc(hidden)]
    pub fn keep_to_legs(&mut self) {
        self.is_for_legs = true;
    }

    #[doc(hidden)]
    #[inline]
    pub fn prefetch(&self) {
        legwork_posture::prefetch(&*self.cursors);
    }

    /// Changes a layer's weight for this actor, from the next step on. One that is negative or not
    /// finite counts as 0.
    ///
    /// # Panics
    /// If the mix has no such layer.
    pub fn set_weight(&mut self, layer: usize, weight: f32) {
        self.cursors[layer].weight = if weight.is_finite() { weight.max(0.0) } else { 0.0 };
    }
}

impl Mix {
    /// A playhead at time 0. Give the actors of a crowd each its own `phase`, from 0 to 1.
    pub fn playhead(&self, phase: f64) -> Playhead {
        let phase = if phase.is_finite() { phase } else { 0.0 };
        let cursors = self.layers.iter().map(|layer| {
            let usual = if layer.wrap == Wrap::Loop || layer.start == 0.0 { phase } else { 0.0 };
            let (time, weight) = (layer.phase.unwrap_or(usual) * layer.replay.duration(), layer.weight);
            Cursor { time, weight, strength: weight * layer.presence(0.0) }
        });
        let mut cursors: Vec<_> = cursors.collect();
        let first = self.in_step().next();
        let strides = first.map_or(0.0, |(layer, rhythm)| rhythm.strides_at(cursors[layer].time));
        self.in_step().for_each(|(layer, rhythm)| cursors[layer].time = rhythm.time_at(strides));
        Playhead { time: 0.0, strides, pace: 1.0, vigour: 1.0, is_fading: true, is_for_legs: false, cursors }
    }

    /// Moves a playhead of this mix on by `dt` seconds, and gives the step of travel: multiply the
    /// actor's root by it. A `dt` that is negative or not finite counts as 0.
    pub fn advance(&self, playhead: &mut Playhead, dt: f64) -> Frame {
        self.run_on::<true>(playhead, dt)
    }

    /// [`advance`](Self::advance), and quicker, for a root that something else moves.
    #[doc(hidden)]
    pub fn advance_in_place(&self, playhead: &mut Playhead, dt: f64) {
        self.run_on::<false>(playhead, dt);
    }

    fn run_on<const TRAVELS: bool>(&self, playhead: &mut Playhead, dt: f64) -> Frame {
        let dt = if dt.is_finite() { dt.max(0.0) } else { 0.0 };
        playhead.time += dt;
        if playhead.is_fading {
            for (layer, cursor) in self.layers.iter().zip(&mut playhead.cursors) {
                cursor.strength = cursor.weight * layer.presence(playhead.time);
            }
        }
        playhead.strides += self.strides_in(playhead, dt);

        let mut travel = Frame::IDENTITY;
        for tier in &self.tiers {
            let (mut blended, mut total) = (Frame::IDENTITY, 0.0);
            for index in tier.layers.clone() {
                let played = self.played(index, playhead, dt);
                let (layer, cursor) = (&self.layers[index], &mut playhead.cursors[index]);
                let before = cursor.time;
                cursor.time = match self.rhythm(index) {
                    Some(rhythm) => rhythm.time_at(playhead.strides),
                    None => before + played,
                };
                if TRAVELS && tier.travels() && cursor.strength > 0.0 {
                    total += cursor.strength;
                    let step = layer.replay.travel(before, cursor.time, layer.wrap);
                    blended = towards(blended, step, cursor.strength / total);
                }
            }
            travel = towards(travel, blended, tier.cover(playhead) * f32::from(tier.travels()));
        }
        travel
    }

    /// Moves the loops that travel by steps on by so many `strides`, while no time passes and nothing travels.
    pub fn skip(&self, playhead: &mut Playhead, strides: f64) {
        let strides = if strides.is_finite() { strides } else { 0.0 };
        playhead.strides += strides;
        for (index, (tread, cursor)) in self.treads.iter().zip(&mut playhead.cursors).enumerate() {
            let Some(Tread { rhythm, .. }) = tread else { continue };
            let own = rhythm.strides_at(cursor.time) + strides;
            cursor.time = rhythm.time_at(self.rhythm(index).map_or(own, |_| playhead.strides));
        }
    }

    /// How far the shared clock moves: the mean of what its layers would take alone, by how much each
    /// shows in the pelvis. If none does, the first sets the pace.
    fn strides_in(&self, playhead: &Playhead, dt: f64) -> f64 {
        let alone = |index: usize| {
            let time = playhead.cursors[index].time + self.played(index, playhead, dt);
            Some(self.rhythm(index)?.strides_at(time) - playhead.strides)
        };
        let Some((first, _)) = self.in_step().next() else { return 0.0 };
        let (mut sum, mut shares) = (0.0, 0.0);
        self.each_share(playhead, |index, share| {
            if let Some(strides) = alone(index) {
                (sum, shares) = (sum + strides * f64::from(share), shares + f64::from(share));
            }
        });
        if shares > 0.0 { sum / shares } else { alone(first).unwrap_or(0.0) }
    }

    /// The seconds of its replay that a layer plays by itself in the `dt` that has just passed.
    fn played(&self, index: usize, playhead: &Playhead, dt: f64) -> f64 {
        let (layer, pace) =
            (&self.layers[index], if self.treads[index].is_some() { playhead.pace } else { 1.0 });
        (playhead.time - layer.start).clamp(0.0, dt) * layer.speed * pace
    }

    /// Calls `visit` with each layer that moves the pelvis, and how much of it shows there.
    pub(super) fn each_share(&self, playhead: &Playhead, mut visit: impl FnMut(usize, f32)) {
        let mut uncovered = 1.0;
        for tier in self.tiers.iter().rev().filter(|tier| tier.travels()) {
            let (cover, total) = (tier.cover(playhead), tier.strength(playhead));
            for index in tier.layers.clone().filter(|&index| playhead.cursors[index].strength > 0.0) {
                visit(index, uncovered * cover * playhead.cursors[index].strength / total);
            }
            uncovered *= 1.0 - cover;
        }
    }
}

/// Exact at both ends, so that a lone layer travels just as its replay does.
fn towards(from: Frame, to: Frame, share: f32) -> Frame {
    match share {
        1.0.. => to,
        0.0 => from,
        _ => from.lerp(to, share),
    }
}
