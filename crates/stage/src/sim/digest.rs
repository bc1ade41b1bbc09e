//! A running hash of poses, cheap enough to take of every actor in every frame.

use legwork_skeleton::Frame;

/// Odd, so that multiplying by it loses nothing: 2^64 over the golden ratio.
const SPREAD: u64 = 0x9E37_79B9_7F4A_7C15;

/// One actor's history. It tells runs apart, and is not meant to withstand a forger.
///
/// Each step can be undone, so two histories that differ in a single word never agree. The four
/// words of the state do not wait for each other, which makes a joint cost a few cycles.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Digest([u64; 4]);

impl Digest {
    pub fn add(&mut self, frames: &[Frame]) {
        let pair = |low: f32, high: f32| u64::from(low.to_bits()) | u64::from(high.to_bits()) << 32;
        for Frame { position: p, rotation: q } in frames {
            // The constant makes a frame of zeros count too.
            self.mix([pair(p.x, p.y), pair(p.z, 1.0), pair(q.x, q.y), pair(q.z, q.w)]);
        }
    }

    /// A pose as a cache stores it.
    pub fn add_bytes(&mut self, bytes: &[u8]) {
        let ((blocks, rest), mut last) = (bytes.as_chunks::<32>(), [1; 32]);
        last[..rest.len()].copy_from_slice(rest);
        for block in blocks.iter().chain([&last]) {
            let (words, _) = block.as_chunks();
            self.mix([words[0], words[1], words[2], words[3]].map(u64::from_le_bytes));
        }
    }

    #[inline]
    fn mix(&mut self, words: [u64; 4]) {
        for (state, word) in self.0.iter_mut().zip(words) {
            let spread = (*state ^ word).wrapping_mul(SPREAD);
            // A product carries nothing out of its top bit, which is a sign: fold it down and go again.
            *state = (spread ^ (spread >> 32)).wrapping_mul(SPREAD).rotate_left(29);
        }
    }

    pub fn add_weights(&mut self, weights: &[f32]) {
        for &weight in weights {
            self.add(&[Frame::new(glam::Vec3::X * weight, glam::Quat::IDENTITY)]);
        }
    }

    pub fn feed(self, hasher: &mut blake3::Hasher) {
        self.0.iter().for_each(|word| _ = hasher.update(&word.to_le_bytes()));
    }

    /// The digest of a whole run, from those of its actors in order.
    pub fn of_all(digests: impl Iterator<Item = Self>) -> String {
        Self::following(blake3::Hasher::new(), digests)
    }

    /// The same, after those that `hasher` has been fed.
    pub fn following(mut hasher: blake3::Hasher, digests: impl Iterator<Item = Self>) -> String {
        digests.for_each(|digest| digest.feed(&mut hasher));
        hasher.finalize().to_hex()[..32].to_owned()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use glam::{Quat, Vec3};

    use super::*;

    #[test]
    fn any_one_or_two_flipped_bits_change_the_digest() {
        const BITS: usize = 2 * 7 * 32;
        let digest = |flips: &[usize]| {
            let mut words = [0.5f32.to_bits(); 14];
            flips.iter().for_each(|bit| words[bit / 32] ^= 1 << (bit % 32));
            let mut digest = Digest::default();
            for numbers in words.map(f32::from_bits).chunks(7) {
                digest.add(&[Frame::new(Vec3::from_slice(numbers), Quat::from_slice(&numbers[3..]))]);
            }
            digest.0
        };
        let mut seen = BTreeSet::from([digest(&[])]);
        for first in 0..BITS {
            assert!(seen.insert(digest(&[first])));
            assert!((0..first).all(|second| seen.insert(digest(&[first, second]))), "{first}");
        }
    }
}
