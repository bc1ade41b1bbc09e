//! A critically damped spring, integrated exactly, so that it is the same at any frame rate.

use std::ops::{Add, Mul, Sub};

/// A value that closes on its target as fast as it can without swinging past.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spring<T> {
    pub value: T,
    /// Its change in one lag.
    pub rate: T,
}

impl<T: Copy + Default + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>> Spring<T> {
    pub fn at(value: T) -> Self {
        Self { value, rate: T::default() }
    }

    /// Runs on by `step`, which is given in lags. After two lags from rest, a tenth of the way is left.
    pub fn follow(&mut self, target: T, step: f32) {
        let (offset, decay) = (self.value - target, libm::expf(-2.0 * step));
        let drift = (self.rate + offset * 2.0) * step;
        (self.value, self.rate) = (target + (offset + drift) * decay, (self.rate - drift * 2.0) * decay);
    }
}
