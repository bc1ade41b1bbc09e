//! Nobody is stuck, passes through anything, or reports what is not so.

mod bodies;
mod crowds;
mod support;
mod wandering;
