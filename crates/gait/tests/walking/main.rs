//! A walker on surfaces that the tests own, with no nav.

mod driving;
mod patterns;
mod snapshots;
mod styles;
mod support;
mod yard;
