//! Finds the rig in a model, and builds bodies from a few numbers.
//!
//! Both give a [`Character`]: a model in character space with its rig. [`find_rig`] reads a model's
//! shape and skin, takes [`Hints`] where it guesses wrong, and lists its close calls as doubts.
//! [`build_body`] makes a skinned creature from a [`BodyPlan`].
//!
//! ```
//! use legwork_autorig::{BodyPlan, Hints, build_body, find_rig};
//!
//! let mut plan = BodyPlan::default();
//! plan.legs = 6;
//! let model = build_body(&plan)?.model;
//!
//! let mut ant = find_rig(model, &Hints::default())?;
//! assert_eq!(ant.rig.legs().len(), 6);
//! ant.scale(0.2 / ant.height())?;
//! assert!(ant.rig_file()?.text().contains("left_leg_1"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod build;
mod character;
mod find;

pub use build::{BodyPlan, BuildError, build_body};
pub use character::{Character, Placement};
pub use find::{AutorigError, Hints, find_rig};
