//! The usual style of each kind of body.

use super::{CycleStyle, GaitStyle};

/// From motion capture of people at 1 to 1.7 m/s.
const BIPED_WALK: CycleStyle = CycleStyle {
    stride: 2.35,
    // Both feet are down for a tenth of a cycle at each step.
    duty: 0.6,
    // The toes all but brush the ground. It is the heel that is seen to rise.
    lift: 0.05,
    kick: 0.45,
    toe_lift: 0.42,
    heel_lift: 1.2,
    narrowing: 0.4,
    crouch: 0.0,
    bob: 0.052,
    sway: 0.02,
    hip_roll: 0.05,
    hip_turn: 0.11,
    stoop: 0.04,
    shoulder_turn: 0.08,
    arm_swing: 0.36,
    elbow: 0.4,
    spine_flex: 0.0,
    head_nod: 0.02,
    neck_reach: 0.0,
    tail_swing: 0.28,
    tail_lift: 0.0,
    // People reach their pace, and lose it, in about two steps.
    acceleration: 0.28,
    braking: 0.3,
};

/// Likewise, at 2.8 to 4 m/s.
const BIPED_RUN: CycleStyle = CycleStyle {
    stride: 2.35,
    duty: 0.33,
    lift: 0.21,
    kick: 0.7,
    toe_lift: 0.15,
    narrowing: 0.55,
    crouch: 0.01,
    bob: 0.085,
    sway: 0.008,
    hip_turn: 0.08,
    stoop: 0.19,
    shoulder_turn: 0.2,
    arm_swing: 0.55,
    elbow: 1.55,
    head_nod: 0.03,
    neck_reach: 0.2,
    tail_swing: 0.15,
    tail_lift: 0.7,
    acceleration: 0.4,
    braking: 0.5,
    ..BIPED_WALK
};

/// A bird or a dinosaur has no heel to lift its foot by, and picks the whole foot up.
const TIPTOE_LIFT: f32 = 0.11;

/// Four legs take turns, so the trunk is steadier than a biped's and the head and tail show the beat.
const QUADRUPED_WALK: CycleStyle = CycleStyle {
    stride: 2.3,
    duty: 0.7,
    lift: 0.11,
    kick: 0.15,
    toe_lift: 0.1,
    heel_lift: 0.85,
    narrowing: 0.0,
    bob: 0.02,
    sway: 0.008,
    hip_roll: 0.025,
    hip_turn: 0.02,
    shoulder_turn: 0.04,
    arm_swing: 0.25,
    head_nod: 0.07,
    acceleration: 0.35,
    braking: 0.4,
    ..BIPED_WALK
};

/// The duty is that of a fast trot. A canter and a gallop have their own.
const QUADRUPED_RUN: CycleStyle = CycleStyle {
    duty: 0.38,
    lift: 0.22,
    kick: 0.2,
    bob: 0.06,
    sway: 0.003,
    hip_roll: 0.01,
    hip_turn: 0.01,
    stoop: 0.16,
    elbow: 1.4,
    spine_flex: 0.13,
    head_nod: 0.16,
    neck_reach: 0.2,
    tail_swing: 0.35,
    tail_lift: 1.0,
    acceleration: 0.4,
    braking: 0.55,
    ..QUADRUPED_WALK
};

/// Legs that reach out have the leverage to start and stop at once.
const SPRAWLED_WALK: CycleStyle = CycleStyle {
    kick: 0.0,
    bob: 0.032,
    sway: 0.016,
    hip_roll: 0.035,
    hip_turn: 0.025,
    head_nod: 0.05,
    braking: 0.525,
    ..QUADRUPED_WALK
};

/// Cockroaches and ghost crabs leave the ground at a sprint, in low, quick steps.
const SPRAWLED_RUN: CycleStyle = CycleStyle {
    duty: 0.25,
    lift: 0.13,
    sway: 0.005,
    hip_roll: 0.01,
    hip_turn: 0.008,
    neck_reach: 0.2,
    tail_lift: 0.7,
    ..SPRAWLED_WALK
};

/// People run from a Froude number of about 0.5, and four-legged animals trot from 0.35 and gallop from 3.
const BIPED: GaitStyle = GaitStyle {
    walk: BIPED_WALK,
    run: BIPED_RUN,
    run_from: 0.5,
    gallop_from: 3.0,
    lag: 0.25,
    breath: 0.02,
    weight_shift: 0.022,
};
const QUADRUPED: GaitStyle =
    GaitStyle { walk: QUADRUPED_WALK, run: QUADRUPED_RUN, run_from: 0.35, weight_shift: 0.012, ..BIPED };
const SPRAWLED: GaitStyle = GaitStyle { walk: SPRAWLED_WALK, run: SPRAWLED_RUN, run_from: 0.2, ..QUADRUPED };

impl GaitStyle {
    /// That of a person, or of a beast.
    pub(crate) fn upright(legs: usize) -> &'static Self {
        if legs == 2 { &BIPED } else { &QUADRUPED }
    }

    /// Its walk has the duty and lag of four legs, whatever their number.
    pub(crate) fn usual(legs: usize, is_upright: bool, has_heels: bool) -> Self {
        match legs {
            2 if is_upright && has_heels => BIPED,
            2 if is_upright => {
                Self { walk: CycleStyle { lift: TIPTOE_LIFT, kick: 0.2, ..BIPED_WALK }, ..BIPED }
            }
            _ if is_upright => QUADRUPED,
            2 | 4 => Self {
                run_from: QUADRUPED.run_from,
                run: CycleStyle { duty: 0.38, ..SPRAWLED_RUN },
                ..SPRAWLED
            },
            _ => SPRAWLED,
        }
    }
}
