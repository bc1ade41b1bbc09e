//! A running hash of poses, cheap enough to take of every actor in every frame.

use legwork_skeleton::Frame;

/// 2^64 over the golden ratio. It makes zeros count.
const SPREAD: u64 = 0x9E37_79B9_7F4A_7C15;
/// Both halves of each are the bits of a NaN, so that no number of a pose cancels it and makes a factor zero.
const KEYS: [u64; 2] = [0xFFD5_3A9B_7FE1_C64D, 0x7FCB_92E7_FFA6_5D13];

/// One actor's history. It tells runs apart, and is not meant to withstand a forger.
///
/// It takes in sixteen bytes with one multiplication, whose high half is folded onto its low, as wyhash does. The four
/// words of the state take turns and do not wait for each other, which makes a joint cost about three cycles.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Digest([u64; 4]);

impl Digest {
    pub fn add(&mut self, frames: &[Frame]) {
        let pair = |low: f32, high: f32| u64::from(low.to_bits()) | u64::from(high.to_bits()) << 32;
        let words = |Frame { position: p, rotation: q }: &Frame| {
            [pair(p.x, p.y), pair(p.z, 1.0), pair(q.x, q.y), pair(q.z, q.w)]
        };
        // In twos, after which the words of the state are back in their places.
        let ((twos, rest), mut digest) = (frames.as_chunks(), *self);
        for [one, other] in twos {
            digest.mix(words(one));
            digest.mix(words(other));
        }
        rest.iter().for_each(|frame| digest.mix(words(frame)));
        *self = digest;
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
        let fold = |state: u64, pair: usize| {
            let product =
                u128::from(state ^ words[2 * pair] ^ SPREAD) * u128::from(words[2 * pair + 1] ^ KEYS[pair]);
            product as u64 ^ (product >> 64) as u64
        };
        let [a, b, c, d] = self.0;
        self.0 = [c, d, fold(a, 0), fold(b, 1)];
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
