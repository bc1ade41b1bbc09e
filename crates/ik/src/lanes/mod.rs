//! One number type, as `f32` or SIMD, that gives the same bits either way.
//!
//! It is for a solver of your own that works on one character in each lane, as `legwork-posture` does, and calls
//! [`Chain::solve_lanes`](crate::Chain::solve_lanes) for its limbs. Write a [`Kernel`] once over [`Lane`];
//! [`dispatch`] runs it at the widest level the processor has.
//!
//! ```
//! use legwork_ik::lanes::{Kernel, Lane, WIDEST, dispatch};
//!
//! struct Roots<'a>(&'a mut [f32; WIDEST]);
//!
//! impl Kernel for Roots<'_> {
//!     type Output = ();
//!
//!     #[inline(always)]
//!     fn run<L: Lane>(self, zero: L) {
//!         for values in self.0.chunks_exact_mut(L::WIDTH) {
//!             (zero.load(values).sqrt() + 1.0).store(values);
//!         }
//!     }
//! }
//!
//! let mut values = [9.0; WIDEST];
//! dispatch(Roots(&mut values));
//! assert_eq!(values, [4.0; WIDEST]);
//! ```
//!
//! - A SIMD value proves that the processor can run it, so new values are made from one at hand:
//!   `zero.splat(2.0)`, `Vector::splat(zero, Vec3::Y)`.
//! - Mark every function between [`Kernel::run`] and the arithmetic `#[inline(always)]`, and keep lane
//!   arithmetic out of iterator adaptors and unmarked closures. Otherwise it is right, but many times slower.
//!   [`Lane::enable`] makes an exception of a large function.
//! - Branch on [`Mask::any`] only to skip work whose result [`Lane::select`] would drop, so that no
//!   lane depends on its neighbours.

mod lane;
mod prefetch;
mod rotation;
#[cfg(test)]
mod tests;
mod transpose;
mod trigonometry;
mod twice;
mod vector;
mod wide;

pub use lane::{Lane, Mask, ones};
pub use prefetch::prefetch;
pub use rotation::Rotation;
pub use trigonometry::{atan2, decay, sin_cos};
pub(crate) use twice::Twice;
pub use vector::Vector;
pub use wide::{Kernel, SimdLevel, WIDEST, dispatch};

mod sealed {
    /// Keeps other crates from implementing the traits, so that they can gain methods.
    pub trait Sealed {}
}
