//! Bodies, from a file or from numbers.

use super::*;

/// Of one part of a built body to the rest.
const PROPORTION: Number = Number(0.5..=2.0, "");
const AXIS: Choice = Choice(&["x", "y", "z", "+x", "+y", "+z", "-x", "-y", "-z"]);

table! {
    /// A body: exactly one of `model` and `build`, and at most one of the three sizes.
    Character, "[character.NAME]" {
        /// A glTF, GLB, FBX or BVH file, which is rigged automatically.
        model: Option<Located<PathBuf>> => Optional(FilePath),
        /// A body, with a mesh, from numbers.
        build: Option<Located<Build>> => Optional(At(Table::OF)),
        /// A rig file, which replaces the guess.
        rig: Option<Located<PathBuf>> => Optional(FilePath),
        /// The names of the meshes to keep, in which `*` is any text. One that starts with `!` is left out.
        meshes: Vec<String> => OrEmpty(List(Text, 0..=1000)),
        /// Text in the name of every leg's first joint.
        hip_key: Option<String> => Optional(Text),
        /// Text in the name of every leg's last joint.
        foot_key: Option<String> => Optional(Text),
        /// Which of the model's axes is up, such as `+z`, in place of the guess.
        up: Option<&'static str> => Optional(AXIS),
        /// Which of its axes it faces along, in place of the guess.
        forward: Option<&'static str> => Optional(AXIS),
        /// Scales it to this mean length from hip to tip, in metres.
        leg_length: Option<Located<f64>> => Optional(At(SIZE)),
        /// Scales it to this height, in metres.
        height: Option<Located<f64>> => Optional(At(SIZE)),
        /// Multiplies its size.
        scale: Option<Located<f64>> => Optional(At(FACTOR)),
    }
    [
        ExactlyOne(&["model", "build"]),
        AtMostOne(&["leg_length", "height", "scale"]),
        Need(&["rig", "meshes", "hip_key", "foot_key", "up", "forward"], "model"),
    ]
}

table! {
    /// The numbers that a body is built from.
    Build, "`build`" {
        /// How many legs.
        legs: usize => Required(Whole(2..=64)),
        /// How many bones in a leg.
        bones: usize => Or(Whole(2..=6), 3),
        /// From hip to tip, in metres.
        leg_length: f64 => Or(SIZE, 1.0),
        /// How many arms, on an upright torso with a head.
        arms: usize => Or(Whole(0..=8), 0),
        /// How many bones in the tail. By default it depends on the kind of body.
        tail: Option<usize> => Optional(Whole(0..=32)),
        /// How many rigid pieces in the trunk. By default a long body has one per pair of legs.
        segments: Option<usize> => Optional(Whole(1..=64)),
        /// Multiplies the length of a torso or back.
        torso_length: f64 => Or(PROPORTION, 1.0),
        /// Multiplies the length of the arms.
        arm_length: f64 => Or(PROPORTION, 1.0),
        /// Multiplies the thickness of body and limbs.
        girth: f64 => Or(PROPORTION, 1.0),
        /// Whether each forearm has bones that spread the wrist's twist.
        roll_bones: bool => Or(Flag, false),
        /// The main colour, as sRGB red, green and blue.
        colour: Option<[f64; 3]> => Optional(Triple(Number(0.0..=1.0, ""))),
    }
    []
}
