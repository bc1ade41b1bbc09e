//! What each piece of evidence is worth. A point is about one step of log-odds: a reading that leads by one is
//! some three times as likely. Each measure runs from 0 to 1, or from -1 to 1, before it is weighed.

/// A lead below this leaves a doubt.
pub(super) const CLEAR_LEAD: f32 = 1.0;
/// A lead above this is worth no word, even where it goes against the file's own axes.
pub(super) const SURE_LEAD: f32 = 4.0;
/// The file's own map of its limbs, which outweighs all else.
pub(super) const STATED: f32 = 20.0;

/// Evidence for the axes.
pub(super) mod axes {
    /// Up is the format's own. Exporters get it wrong often enough that clear legs must outweigh it.
    pub const FORMAT_UP: f32 = 2.5;
    /// Up is +Y, as in most files.
    pub const Y_UP: f32 = 1.0;
    /// Up is +Z, as in Blender, 3ds Max and Unreal.
    pub const Z_UP: f32 = 0.5;
    /// The mirror plane is square to an axis, as modellers work.
    pub const ON_AXIS: f32 = 1.2;
    /// The body is its own image in the plane. Arms and props often differ, so legs must outweigh it.
    pub const SYMMETRY: f32 = 3.0;
    /// So is its skin, which is often modelled as one half while the bones are placed by eye.
    pub const SKIN_SYMMETRY: f32 = 2.5;
    /// The middle of the body is not over its feet. A pose may be off balance, so this is slight.
    pub const OFF_BALANCE: f32 = 1.5;
    /// A joint called a head lies above the hips.
    pub const HEAD_UP: f32 = 1.0;
}

/// Evidence that a limb, with its twin, is a leg.
pub(super) mod leg {
    /// What a limb must show before it is one. Most limbs are not.
    pub const BAR: f32 = 2.0;
    /// Its end is on the ground.
    pub const GROUNDED: f32 = 2.0;
    /// Its end is far above the ground.
    pub const AIRBORNE: f32 = 4.5;
    /// It comes down from the body. Legs that were modelled flat do not, and still are legs.
    pub const DESCENDS: f32 = 3.0;
    /// It ends in a level foot, which hair and cloth never do.
    pub const FOOT: f32 = 1.5;
    /// It is a straight row of equal bones, as hair and cloth are.
    pub const STRAND: f32 = 1.5;
    /// It has one bone, which only the simplest models give a leg.
    pub const ONE_BONE: f32 = 0.7;
    /// It is tiny for the body, as a fin is. So are a centipede's legs.
    pub const TINY: f32 = 2.0;
    /// It has no twin.
    pub const UNPAIRED: f32 = 3.0;
    /// The trunk hangs below its end.
    pub const OVERHANG: f32 = 6.0;
    /// Words call it a leg. So they may a dinosaur's arm.
    pub const LEG_WORD: f32 = 2.5;
    /// A family of names calls it one, on top of the words.
    pub const FAMILY: f32 = 2.0;
    /// Words call it an arm, as they often do a front leg.
    pub const ARM_WORD: f32 = 1.0;
    /// They call it an arm, it has fingers, and it clears the ground that the surest leg is on, if only just, as a dinosaur's may.
    pub const HELD_UP: f32 = 3.0;
    /// They call it the body's only arm, and it would be the only leg too.
    pub const ONLY_ARM: f32 = 5.0;
    /// It would be the only leg, but sweeps along the body as a fin does.
    pub const SWEPT: f32 = 3.5;
    /// It would be the only leg, but sticks out sideways from a long level body, as a fin does.
    pub const SPLAYED: f32 = 2.5;
    /// It would be the only leg, but is far too short to carry a long level body.
    pub const STUBBY: f32 = 2.5;
    /// It is one of four or more that all stand straight, and hold the trunk's skin well clear of the ground.
    pub const PILLARS: f32 = 2.5;
    /// It and all the other legs point one way along the body.
    pub const LYING: f32 = 5.0;
    /// It would be the only leg, but the skin of the trunk hangs below it.
    pub const BELLY: f32 = 4.0;
    /// Words call it a leg, and its skin holds the trunk's clear of the ground, though its bones may be mere stubs.
    pub const CLEAR: f32 = 1.2;
    /// Words call it something else, such as hair, a wing or a feeler.
    pub const OTHER_WORD: f32 = 6.0;
    /// In the model's clips it steps: it swings forwards when it is raised, and back when it is down.
    pub const STEPS: f32 = 1.0;
    /// It is built like the surest leg. Arms sometimes are.
    pub const KIN: f32 = 2.5;
    /// It is one of three or more pairs that are built alike, like a spider's raised front legs.
    pub const SERIES: f32 = 7.0;
    /// It is called a leg by the same name as the surest one, which sprawls. An insect may hold up its first pair.
    pub const NAMESAKE: f32 = 2.5;
    /// The share of the oddity of a leg in the air that is left if words call it one. A flier's all are.
    pub const NAMED_ALOFT: f32 = 0.1;
    /// It sprawls, and another pair like it is on the ground too.
    pub const SECONDED: f32 = 1.5;
    /// It is one of three or more such pairs, on top of that.
    pub const MANY: f32 = 2.5;
    /// It is far shorter than the surest leg, as palps and fangs are.
    pub const SHORT: f32 = 5.0;
    /// It hangs beside an upright leg and is built otherwise, as a skirt is. It would bear no weight.
    pub const CROWDED: f32 = 5.0;
    /// It starts far higher than the surest leg and is built otherwise, as long hair is.
    pub const HIGH: f32 = 5.0;
    /// A limb that is built like the legs, but has no twin, hints at the wrong mirror plane.
    pub const ODD_LEG: f32 = 1.0;
    /// It starts straight above an upright leg, as an ape's long arm does.
    pub const ABOVE: f32 = 4.0;
}

/// Evidence for the way a body faces.
pub(super) mod facing {
    /// It faces as most files with that up axis do. Alone, this must still leave a doubt.
    pub const HABIT: f32 = 0.8;
    /// Feet reach further before the ankle than behind it.
    pub const TOES: f32 = 3.0;
    /// A biped's knees point forwards. A bird's seem not to.
    pub const KNEES: f32 = 0.5;
    /// Riggers start at the hips, so the spine runs forwards.
    pub const SPINE: f32 = 1.5;
    /// An insect's or a spider's bulk is its abdomen.
    pub const BULK: f32 = 1.2;
    /// The highest skin of a long body on two or four legs is its head, unless it holds its tail up.
    pub const CROWN: f32 = 1.5;
    /// Modellers spend their vertices on the face, so a long body has most of them in its front half.
    pub const DETAIL: f32 = 1.0;
    /// The head is the end that forks, into jaws, eyes, ears and feelers.
    pub const FORKS: f32 = 1.2;
    /// Words put the head and face in front, and the tail behind.
    pub const END_WORDS: f32 = 3.0;
    /// A biped holds its named arms straight out before it, and never behind. A bird's folded wings may be called arms.
    pub const ARMS: f32 = 1.5;
    /// Words call legs front and back.
    pub const LEG_WORDS: f32 = 2.5;
    /// Words call joints left and right. One rigger in ten names them as a viewer sees them.
    pub const SIDE_WORDS: f32 = 1.5;
    /// In the model's clips, feet move backwards while they are down.
    pub const STEPS: f32 = 1.5;
}

/// Evidence that a limb which is no leg is an arm or a wing.
pub(super) mod arm {
    /// Most long pairs that are no legs are arms.
    pub const PRIOR: f32 = 1.5;
    /// It is short for the body, as ears, horns and fangs are.
    pub const SHORT: f32 = 3.5;
    /// It has one bone.
    pub const ONE_BONE: f32 = 2.0;
    /// It forks into fingers.
    pub const FINGERS: f32 = 1.5;
    /// It is a straight row of equal bones, or has more than an arm needs.
    pub const STRAND: f32 = 2.5;
    /// It grows where the trunk ends, which is most often a head.
    pub const ON_HEAD: f32 = 2.0;
    /// It rises from a body on four legs or more, as antlers and eye stalks do.
    pub const RISES: f32 = 2.5;
    /// It reaches out sideways from a biped.
    pub const SPREAD: f32 = 1.0;
    /// It hangs from a biped's hips, as straps and skirts do.
    pub const ON_HIPS: f32 = 3.0;
    /// It has no twin.
    pub const UNPAIRED: f32 = 1.0;
    /// It is the likeliest pair on a biped, and starts between the hips and the head. Few bipeds have no arms.
    pub const SHOULDERS: f32 = 2.5;
    /// The body has a likelier pair that is built otherwise.
    pub const SECOND: f32 = 2.5;
    /// Words call it an arm, a wing or a front leg.
    pub const WORD: f32 = 5.0;
    /// Words call it something else.
    pub const OTHER_WORD: f32 = 8.0;
}

/// What a whole reading pays for the evidence that it contradicts, once for each kind.
pub(super) mod audit {
    /// Joints with skin are named as one kind of limb, and lie in another. Names are copied and left, now and then.
    pub const MISCAST: f32 = 2.0;
    /// Its two sides have unlike limbs.
    pub const UNEVEN: f32 = 1.5;
}

/// From 0 where `value` is `from` to 1 where it is `to`, and no further. Evidence fades, where a threshold would flip.
pub(super) fn ramp(value: f32, from: f32, to: f32) -> f32 {
    let share = (value - from) / (to - from);
    if share > 0.0 { share.min(1.0) } else { 0.0 }
}

/// From -1 to 1 as `value` goes from `-sure` to `sure`.
pub(super) fn lean(value: f32, sure: f32) -> f32 {
    ramp(value, 0.0, sure) - ramp(-value, 0.0, sure)
}

/// `weight` if something holds, and else nothing.
pub(super) fn when(holds: bool, weight: f32) -> f32 {
    if holds { weight } else { 0.0 }
}
