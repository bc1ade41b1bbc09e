//! The solver, its inverse and blending, on one body that has every kind of joint.

mod batch;
mod blend;
mod body;
mod capture;
mod poses;
mod solve;
mod table;
