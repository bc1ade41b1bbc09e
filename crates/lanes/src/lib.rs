//! One number type, as `f32` or SIMD, that gives the same bits either way. Internal to legwork.
//!
//! Write a [`Kernel`] once over [`Lane`]; [`dispatch`] runs it at the widest level the processor has.
//!
//! ```
//! use legwork_lanes::{Kernel, Lane, WIDEST, dispatch};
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
//!   arithmetic out of closures and iterator adaptors. Otherwise it is right, but many times slower.
//!   [`Lane::enable`] makes an exception of a large function.
//! - Branch on [`Mask::any`] only to skip work whose result [`Lane::select`] would drop, so that no
//!   lane depends on its neighbours.
//!
//! [`Vector`] and [`Rotation`] are glam's `Vec3` and `Quat` over lanes; [`sin_cos`] and [`atan2`] are the
//! trigonometry.

mod lane;
mod rotation;
mod trigonometry;
mod vector;
mod wide;

pub use lane::{Lane, Mask};
pub use rotation::Rotation;
pub use trigonometry::{atan2, sin_cos};
pub use vector::Vector;
pub use wide::{Kernel, Level, WIDEST, dispatch};
