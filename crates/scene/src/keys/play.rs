//! Motions, the layers that play them, and goals for limbs.

use super::*;

table! {
    /// A source of movement.
    Motion, "[motion.NAME]" {
        /// A BVH, glTF, GLB or FBX clip, a motion file from `legwork convert`, or keys in a TOML file.
        clip: Located<PathBuf> => Required(FilePath),
        /// Which of the file's animations. By default, the first.
        take: Option<String> => Optional(Text),
        /// A rig file for the clip's own skeleton, which replaces the guess.
        rig: Option<Located<PathBuf>> => Optional(FilePath),
        /// Whether it starts again at its end, from where it got to. If not, it holds its last frame.
        looped as "loop": bool => Or(Flag, false),
        /// The first and last second of the part to keep.
        trim: Option<Located<Vec<f64>>> => Optional(At(List(TIME, 2..=2))),
        /// Whether to cut it to its best cycle, close the seam, and loop it.
        cycle: bool => Or(Flag, false),
        /// Whether to drop the clip's first frame. By default, only if it is an inserted T-pose.
        drop_first_frame: Option<bool> => Optional(Flag),
        /// How far the clip's floor is above its resting feet, in metres. By default, where its feet stand.
        floor_height: Option<f64> => Optional(Number(-1000.0..=1000.0, "metres")),
        /// The speed forwards that a clip on the spot stands for, in metres a second. By default, what its feet imply.
        ground_speed: Option<f64> => Optional(Number(-1000.0..=1000.0, "metres a second")),
    }
    []
}

table! {
    /// One motion among those that an actor plays.
    Layer, "`play`" {
        /// The name of its motion.
        motion: Located<String> => Required(At(NameIn("motion"))),
        /// Its share among neighbours with the same `start`, `end` and `channels`.
        weight: f64 => Or(Number(0.0..=1000.0, ""), 1.0),
        /// Multiplies the rate of its time.
        speed: f64 => Or(Number(0.0..=100.0, ""), 1.0),
        /// When it begins to play and fade in, in seconds.
        start: f64 => Or(TIME, 0.0),
        /// When it begins to fade out, in seconds.
        end: Option<Located<f64>> => Optional(At(TIME)),
        /// How long either fade takes, in seconds.
        fade: f64 => Or(TIME, 0.3),
        /// The share of its length at which it begins. By default 0, or with `count` each member's own.
        phase: Option<f64> => Optional(Number(0.0..=1.0, "")),
        /// Whether a loop that travels by steps keeps its footfalls with those of the other such layers.
        sync: bool => Or(Flag, true),
        /// The names of the motion's channels that it plays. By default, all that it has.
        channels: Option<Vec<Located<String>>> => Optional(List(At(Text), 1..=256)),
        /// How its legs, arms and wings replay, whatever the mapping says.
        mode: Option<&'static str> => Optional(Choice(&["absolute", "rest_relative"])),
        /// A mapping file, which says which channel drives which limb.
        mapping: Option<Located<PathBuf>> => Optional(FilePath),
        /// Multiplies the length of its steps, and so its travel.
        stride: Option<f64> => Optional(Number(0.1..=4.0, "")),
    }
    []
}

table! {
    /// A point that one limb looks at or reaches for.
    Goal, "`look_at` or `reach`" {
        /// The point, in the level.
        target: [f64; 3] => Required(POINT),
        /// The name of a limb or spine, as `legwork rig` shows it. A look is by default the head's.
        limb: Option<Located<String>> => Optional(At(Text)),
        /// How much of the way it goes.
        weight: f64 => Or(Number(0.0..=1.0, ""), 1.0),
        /// When it begins to fade in, in seconds.
        start: f64 => Or(TIME, 0.0),
        /// When it begins to fade out, in seconds.
        end: Option<Located<f64>> => Optional(At(TIME)),
        /// How long either fade takes, in seconds.
        fade: f64 => Or(TIME, 0.5),
    }
    []
}
