//! Inertialisation of a cut between two takes of one mover.
//!
//! Matching cuts several times a second, so this is the cheap case of a transition. Both postures have one form
//! and are near each other, so their channels are offset as they are, and the feet are left to the footing.

use glam::Vec4;
use legwork_posture::Posture;

use super::LAGS_TO_VANISH;
use super::channels::each_unspread;
use crate::spring::Spring;

/// In lags: the time over which rates are taken, about a frame of a clip.
const MOMENT: f32 = 0.25;

/// What is left of the last cut.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cut {
    /// For each channel, its offset and the rate of that, as the cut was made. Empty once they are gone.
    offsets: Vec<Spring<Vec4>>,
    /// Every spring is a mix of one that starts from an offset of 1, and one that starts with a rate of 1.
    from_offset: Spring<f32>,
    from_rate: Spring<f32>,
    /// In lags.
    age: f32,
}

impl Cut {
    /// `sample` writes the old take's posture or the new one's, so many lags after the cut. Whatever is left of an
    /// earlier cut is carried on.
    pub fn begin(
        &mut self,
        posture: &mut Posture,
        values: &mut Vec<Vec4>,
        sample: impl Fn(bool, f32, &mut Posture),
    ) {
        // What shows is taken as a whole, for the two takes may hold one turn as opposite quaternions.
        values.clear();
        for lags in [0.0, -MOMENT] {
            sample(true, lags, posture);
            self.apply(posture);
            each_unspread(posture, |channel| values.push(channel.value()));
            self.advance(-MOMENT);
        }
        let count = values.len() / 2;
        self.clear();
        self.offsets.resize(count, Spring::default());
        // The old rate is read backwards and the new one forwards, since either take may end at the cut.
        let (now, before) = values.split_at(count);
        let gaps =
            [(now, 0.0, 1.0, 0.0), (before, 0.0, 0.0, -1.0 / MOMENT), (now, MOMENT, 0.0, 1.0 / MOMENT)];
        for (values, lags, to_value, to_rate) in gaps {
            sample(false, lags, posture);
            let mut pairs = self.offsets.iter_mut().zip(values);
            each_unspread(posture, |channel| {
                if let Some((offset, &old)) = pairs.next() {
                    let gap = channel.chord_to(old);
                    *offset =
                        Spring { value: offset.value + gap * to_value, rate: offset.rate + gap * to_rate };
                }
            });
        }
        (self.from_offset, self.from_rate, self.age) =
            (Spring::at(1.0), Spring { value: 0.0, rate: 1.0 }, 0.0);
    }

    /// Runs on by `step` lags.
    pub fn advance(&mut self, step: f32) {
        self.age += step;
        if self.age > LAGS_TO_VANISH {
            self.clear();
        } else if !self.offsets.is_empty() {
            self.from_offset.follow(0.0, step);
            self.from_rate.follow(0.0, step);
        }
    }

    pub fn is_over(&self) -> bool {
        self.offsets.is_empty()
    }

    pub fn prefetch(&self) {
        legwork_posture::prefetch(&*self.offsets);
    }

    pub fn clear(&mut self) {
        self.offsets.clear();
    }

    /// Offsets a posture of the new take, and leaves its turns to be normalised.
    pub fn apply(&self, posture: &mut Posture) {
        if self.is_over() {
            return;
        }
        let (mut offsets, shares) = (self.offsets.iter(), [self.from_offset.value, self.from_rate.value]);
        each_unspread(posture, |channel| {
            if let Some(offset) = offsets.next() {
                channel.add_chord(offset.value * shares[0] + offset.rate * shares[1]);
            }
        });
        posture.pelvis.rotation = posture.pelvis.rotation.normalize();
    }
}
