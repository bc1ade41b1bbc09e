//! What the names of joints say. They are matched as whole words, so `Swing` is no wing.

use std::collections::BTreeMap;

use legwork_model::Model;

/// What a word calls a joint. Of several in one name the earliest here counts: `Skirt_Leg` is no leg.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    /// Hair, cloth, flesh and props, which ride on the body.
    Accessory,
    Wing,
    /// What grows on a head.
    Face,
    Tail,
    Foot,
    Leg,
    Hand,
    Arm,
    Head,
    /// A person's waist, and an insect's rear.
    Abdomen,
}

/// Where a name puts a joint within its part of the body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Finger,
    Elbow,
    /// A link from the spine out to a shoulder or a hip.
    Girdle,
    Neck,
    Back,
}

#[rustfmt::skip]
const WORDS: [(Role, &str); 10] = [
    (Role::Accessory, "hair ponytail pony twintail twin pigtail braid bun bang ahoge mane beard fur skirt dress gown robe coat \
        cape cloak mant mantle loincloth cloth scarf ribbon sleeve apron belt strap sash tassel hood hat helmet armor armour backpack bag pouch \
        quiver holster sheath scabbard sword blade knife dagger axe spear staff shield bow gun rifle pistol flail weapon \
        tie necktie necklace earring badge acce accessory glasses cap prop item socket slot breast bust boob saddle rein stirrup jiggle sec fin shell spike sode suso mune kami pagne"),
    (Role::Wing, "wing aile asa ala flugel flügel fluegel tsubasa"),
    (Role::Face, "eye eyelid eyeball eyebrow cheek muzzle brow ear nose snout jaw chin mouth lip tongue teeth tooth beak horn antler tusk whisker fang \
        antenna antennae feeler mandible chelicera chelicerae palp pedipalp"),
    (Role::Tail, "tail stinger sting spinneret queue cola cauda rabo coda schwanz schweif shippo"),
    (Role::Foot, "foot feet ankle toe paw hoof tarsus pie pied fuss pfote cheville tobillo"),
    (Role::Leg, "leg thigh shin calf knee femur tibia coxa hock pierna perna pata jambe bein gamba zampa noga ashi \
        oberschenkel unterschenkel cuisse genou patte muslo rodilla"),
    (Role::Hand, "hand wrist palm fist mano"),
    (Role::Arm, "arm elbow shldr humerus bicep brazo braco bras braccio ude flipper oberarm unterarm"),
    (Role::Head, "head skull cabeza cabeca tete tête kopf testa atama"),
    (Role::Abdomen, "abdomen gaster"),
];
/// Words that place a joint along the back or along an arm.
#[rustfmt::skip]
const PLACES: [(Place, &str); 5] = [
    (Place::Girdle, "clavicle collar collarbone scapula pelvis"),
    (Place::Finger, "finger thumb index pinky pinkie digit"),
    (Place::Elbow, "elbow forearm forarm lowerarm lowarm"),
    (Place::Neck, "neck cou cuello hals"),
    (Place::Back, "spine chest torso thorax ribcage hips body shoulders stomach belly tummy waist ribs"),
];
/// Words for bones that animators hold, and that are no part of a body.
const CONTROLS: &str = "ik pole target ctrl ctl control controller mch neutral";
/// Words that are often run together with the name of a part, as in `frontleg`, `iktail` and `handl`.
const AFFIXES: &str = "left right front fore back hind rear upper lower up low mid ik bone";
/// The same for the parts of limbs alone, so that `rear` is no right ear.
const SIDE_LETTERS: &str = "l r";
/// The fingers, from the thumb.
const DIGITS: [&str; 5] = ["thumb", "index pointer", "middle mid", "ring", "pinky pinkie little"];
/// Words that tools put on the joints of a family.
const TOOL_WORDS: &str = "def mixamorig bip j cc base bend jnt joint bone bn armature stretch";
/// No known word has more letters than this.
const LONGEST_WORD: usize = 16;
/// A word in more than this share of a skeleton's names is the model's name, and says nothing of a joint.
const COMMON: f32 = 0.7;

/// What one name says.
#[derive(Clone, Default)]
pub(super) struct Meaning {
    pub role: Option<Role>,
    pub place: Option<Place>,
    /// 1 for left, -1 for right, and else 0.
    pub left: f32,
    /// 1 for front, -1 for back, and else 0.
    pub front: f32,
    /// Which finger it would be on a hand, from 0 for the thumb.
    pub digit: Option<usize>,
    pub is_control: bool,
    /// Whether it belongs to the double of the body that Rigify keeps behind the deforming bones.
    pub is_double: bool,
    /// Its words run together, less sides, numbers and a tool's marks: `upleg` for `mixamorig:LeftUpLeg_07`.
    pub stem: String,
    /// Whether this comes from the file's own map, and not from the joint's name.
    pub is_stated: bool,
}

/// The meaning of every joint.
pub(super) fn read(model: &Model) -> Vec<Meaning> {
    let mut names: Vec<Vec<String>> =
        model.skeleton.joints().iter().map(|joint| words(&joint.name)).collect();
    let bones = || names.iter().zip(&model.is_bone).filter(|(_, is_bone)| **is_bone).map(|(name, _)| name);
    let mut counts: BTreeMap<String, f32> = BTreeMap::new();
    bones().flatten().for_each(|word| *counts.entry(word.clone()).or_default() += 1.0);
    let most = COMMON * bones().count() as f32;
    // Most of a snake's joints are rightly called a tail, so a word for a part is the model's name only if the
    // trunk has it too: a fork that holds most of the skeleton.
    let (mut held, mut branches) = (vec![1; names.len()], vec![0; names.len()]);
    for (index, joint) in model.skeleton.joints().iter().enumerate().rev() {
        if let Some(parent) = joint.parent {
            held[parent] += held[index];
            branches[parent] += 1;
        }
    }
    let trunk = (0..names.len()).filter(|&joint| branches[joint] > 1 && held[joint] as f32 > most);
    let on_trunk: Vec<String> = trunk.flat_map(|joint| names[joint].clone()).collect();
    let is_common = |word: &String| {
        counts.get(word).is_some_and(|&n| n > most)
            && role(word).is_none_or(|role| role != Role::Leg && on_trunk.contains(word))
    };
    names.iter_mut().for_each(|name| name.retain(|word| !is_common(word)));
    while let Some(prefix) = prefix(&names) {
        names.iter_mut().filter(|name| name.first() == Some(&prefix)).for_each(|name| drop(name.remove(0)));
    }

    let mut meanings: Vec<Meaning> = names.iter().map(|name| meaning(name)).collect();
    for (name, &joint) in &model.humanoid {
        if let Some(entry) = meanings.get_mut(joint) {
            *entry = Meaning { is_stated: true, ..meaning(&words(name)) };
        }
    }
    meanings
}

/// A word with no meaning of its own that starts the names of a leg, an arm and a head or a back. It names the
/// character, though its hair and clothes may go without.
fn prefix(names: &[Vec<String>]) -> Option<String> {
    let mut parts: BTreeMap<&String, [bool; 3]> = BTreeMap::new();
    for (first, rest) in names.iter().filter_map(|name| name.split_first()) {
        let has = |roles: &[Role]| rest.iter().any(|word| role(word).is_some_and(|it| roles.contains(&it)));
        let is_axial = has(&[Role::Head]) || rest.iter().any(|word| word == "spine");
        let found = [has(&[Role::Leg, Role::Foot]), has(&[Role::Arm, Role::Hand]), is_axial];
        parts.entry(first).or_default().iter_mut().zip(found).for_each(|(seen, found)| *seen |= found);
    }
    let is_mute = |word: &str| {
        role(word).is_none() && [CONTROLS, AFFIXES, SIDE_LETTERS, "org"].iter().all(|list| !is_in(list, word))
    };
    parts.into_iter().find(|(word, seen)| *seen == [true; 3] && is_mute(word)).map(|it| it.0.clone())
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}

fn role(word: &str) -> Option<Role> {
    let singular = word.strip_suffix('s').unwrap_or(word);
    WORDS.iter().find(|(_, list)| list.split(' ').any(|it| it == word || it == singular)).map(|entry| entry.0)
}

fn meaning(words: &[String]) -> Meaning {
    let has = |list: &str| words.iter().any(|word| is_in(list, word));
    let sign = |plus: &str, minus: &str| f32::from(has(plus)) - f32::from(has(minus));
    let stem = words.iter().filter(|word| !is_in("l r left right", word) && !is_in(TOOL_WORDS, word));
    // `arm_upper` is an upper arm.
    let (first, rest): (Vec<_>, Vec<_>) = stem.partition(|word| is_in("upper lower up low", word));
    let stem: String = first.into_iter().chain(rest).map(String::as_str).collect();
    Meaning {
        role: words.iter().filter_map(|word| role(word)).min(),
        place: PLACES
            .iter()
            .find(|(_, list)| has(list) || is_in(list, &stem))
            .map(|entry| entry.0)
            .or((stem == "back").then_some(Place::Back)),
        left: sign("l left lf lft", "r right rt rgt"),
        front: sign("front", "back hind rear"),
        digit: DIGITS.into_iter().position(has),
        is_control: has(CONTROLS),
        is_double: has("org"),
        stem,
        is_stated: false,
    }
}

/// The words of a name in lower case, without its namespace and its numbers.
fn words(name: &str) -> Vec<String> {
    let own = name.rsplit([':', '|']).next().unwrap_or(name);
    let words = legwork_skeleton::names::words(own, |letter| !letter.is_alphabetic());
    words.iter().flat_map(|word| unglued(word)).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// A word as the two that were run together in it, or else as itself and nothing.
fn unglued(word: &str) -> [&str; 2] {
    let is_limb =
        |it: &str| matches!(role(it), Some(Role::Leg | Role::Foot | Role::Arm | Role::Hand | Role::Wing));
    let go_together = |affix: &str, part: &str| {
        is_in(AFFIXES, affix) && role(part).is_some() || is_in(SIDE_LETTERS, affix) && is_limb(part)
    };
    let mut halves = word.char_indices().skip(1).map(|(at, _)| word.split_at(at)).take(LONGEST_WORD);
    let glued = halves.find(|&(one, other)| go_together(one, other) || go_together(other, one));
    glued.filter(|_| role(word).is_none()).map_or([word, ""], Into::into)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_read_as_whole_words() {
        for (name, role, left, stem) in [
            ("mixamorig:LeftUpLeg_047", Some(Role::Leg), 1.0, "upleg"),
            ("Bip01 R Forearm", Some(Role::Arm), -1.0, "forearm"),
            ("lShldrBend", Some(Role::Arm), 1.0, "shldr"),
            ("DEF-upper_arm.L.001", Some(Role::Arm), 1.0, "upperarm"),
            ("Skirt_Leg_R", Some(Role::Accessory), -1.0, "skirtleg"),
            ("left_arm_upper", Some(Role::Arm), 1.0, "upperarm"),
            ("Swing", None, 0.0, "swing"),
            ("Charm", None, 0.0, "charm"),
        ] {
            let found = meaning(&words(name));
            assert_eq!((found.role, found.left, found.stem.as_str()), (role, left, stem), "{name}");
        }
    }
}
