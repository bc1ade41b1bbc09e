//! Drives the real binary as a user would. One test program, so that it is linked once.

mod authoring;
mod bad_input;
mod bakes;
mod checking;
mod crowds;
mod damage;
mod directing;
mod docs;
mod outputs;
mod playing;
mod ragdolls;
mod retarget;
mod retarget_clearance;
mod retarget_games;
mod retarget_inputs;
mod retarget_support;
mod rig;
mod shapes;
mod snapshots;
mod stage;
mod strangers;
mod support;
mod travelling;
mod validator;
mod walking;
mod watching;
