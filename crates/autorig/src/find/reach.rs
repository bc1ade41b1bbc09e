//! The limbs that do not stand: arms, wings and heads, and the fingers, toes and jaws on any limb.

use glam::Vec3;
use legwork_skeleton::{Chain, LimbKind, Node, NodeKind, Side};

use super::arms::is_accessory;
use super::body::{least, mean};
use super::chains::Evidence;
use super::family;
use super::limbs::has_image;
use super::names::{Place, Role};
use super::trunk::central_path;
use super::weights::when;

/// An upper arm's usual length over the forearm's.
const UPPER_OVER_LOWER: f32 = 1.1;
/// The usual share of the way from the spine to the wrist that lies before the shoulder.
const SHOULDER_SHARE: f32 = 0.26;
/// A hand's usual length over the arm's.
const HAND_SHARE: f32 = 0.3;
/// The most that a hand's length counts against a wrist, since a hand may hold something long.
const ODD_HAND: f32 = 0.45;
/// What it counts against an arm that it has no joint in its hand.
const NO_HAND: f32 = 0.5;
/// What it counts for an elbow or a wrist that it is the first joint named so, and against a shoulder that it is named
/// a clavicle.
const NAMED: f32 = 0.8;
/// What an arm holds is a prop, and no finger, from this share of the arm's length.
const PROP_SHARE: f32 = 0.75;
/// A finger ends further from the elbow than this many forearms.
const FINGER_REACH: f32 = 1.2;
/// The most joints searched for a shoulder, an elbow and a wrist. A longer limb is a tentacle.
const ARM_JOINTS: usize = 20;

impl Evidence<'_> {
    /// Takes the three joints that are named, or else proportioned, most like a shoulder, an elbow and a wrist.
    pub fn shape_arm(&self, node: &mut Node, start: usize) {
        let body = self.body;
        let named = family::arm(body, start);
        let mut path = body.main_path(start);
        // A sleeve may be longer than the hand.
        let is_palm =
            |&joint: &usize| body.names[joint].role == Some(Role::Hand) && !body.names[joint].is_control;
        if !path.iter().any(is_palm)
            && let Some(hand) = body.below(start).into_iter().find(is_palm)
        {
            path = body.path_through(start, hand);
        }
        let held = (1..path.len()).find(|&index| body.names[path[index]].role == Some(Role::Accessory));
        let grip = held.map(|index| body.at[path[index]]);
        path.truncate(held.unwrap_or(path.len()));
        if let Some([.., wrist]) = named {
            path = body.upwards(wrist).take_while(|&joint| Some(joint) != body.parent[start]).collect();
            path.reverse();
        }
        let named =
            named.map(|joints| joints.map(|joint| path.iter().position(|&it| it == joint).unwrap_or(0)));
        let mut arcs = self.arcs(&path);
        let last = path.len() - 1;
        let total = grip.map_or(body.reach[start], |grip| arcs[last] + grip.distance(body.at[path[last]]));
        let to_tip = |joints: &[usize]| {
            let mut chain = self.to_tip(joints);
            chain.tip = chain.tip.or(grip.filter(|&grip| !body.coincide(grip, body.at[path[last]])));
            chain
        };
        let inboard = (body.at[start].x - body.at[body.top].x).abs();
        let hand = (2..path.len()).find(|&index| {
            let next = path.get(index + 1).copied().unwrap_or(path[index]);
            let is_finger = |&&child: &&usize| {
                child == next
                    || self.along_bone(child, path[index], next).is_none()
                    || body.reach[child] > 0.0 && body.offset(next) < 0.15 * total
            };
            arcs[index] > 0.6 * total && body.children[path[index]].iter().filter(is_finger).count() > 1
        });
        let in_line = |index: usize| self.is_in_line([path[index - 1], path[index], path[index + 1]]);
        let count = if path.len() > ARM_JOINTS { 0 } else { path.len() };
        let twists: Vec<bool> = (0..count).map(|i| i > 0 && i + 1 < count && in_line(i)).collect();
        let place = |index: usize| path.get(index).and_then(|&joint| body.names[joint].place);
        let is_hand =
            |index: usize| path.get(index).is_some_and(|&it| body.names[it].role == Some(Role::Hand));
        let (named_elbow, named_hand) =
            ((0..count).find(|&it| place(it) == Some(Place::Elbow)), (0..count).find(|&it| is_hand(it)));
        // Where a shoulder is followed by another, or by an upper arm, it is a clavicle.
        let stem = |index: usize| path.get(index).map_or("", |&joint| body.names[joint].stem.as_str());
        let is_clavicle = |index: usize| {
            place(index) == Some(Place::Girdle)
                || stem(index) == "shoulder" && ["shoulder", "upperarm", "uparm"].contains(&stem(index + 1))
        };
        if named_hand == Some(0) && body.children[start].len() > 2 {
            // A hand that floats, as an avatar's does, has fingers and no arm.
            node.extension = Chain::new(vec![start]);
            return node.extension.tip = mean(body.children[start].iter().map(|&finger| body.at[finger]));
        }
        // With no joint in the hand, the tip of the last bone stands for the wrist.
        let has_tip = hand.is_none() && count > 0 && !body.is_marker(path[count - 1]);
        arcs.push(total);
        let cost = |(shoulder, elbow, wrist): (usize, usize, usize)| {
            let (upper, lower) = (arcs[elbow] - arcs[shoulder], arcs[wrist] - arcs[elbow]);
            let between = (shoulder + 1..wrist).filter(|&index| index != elbow);
            let cost = libm::logf(upper / lower / UPPER_OVER_LOWER).abs()
                + 4.0 * ((inboard + arcs[shoulder]) / (inboard + arcs[wrist]) - SHOULDER_SHARE).abs()
                + ((total - arcs[wrist]) / (upper + lower) - HAND_SHARE).abs().min(ODD_HAND)
                + between.map(|index| if twists[index] { 0.25 } else { 0.7 }).sum::<f32>()
                + when(wrist == count, NO_HAND)
                + when(is_clavicle(shoulder), 2.0 * NAMED)
                + when(named_elbow.is_some_and(|named| named >= wrist), NAMED)
                - when(named_elbow == Some(elbow), NAMED)
                - when(named_hand == Some(wrist), NAMED);
            if cost.is_finite() { cost } else { f32::MAX }
        };
        let wrists = (2..count + usize::from(has_tip))
            .filter(|&wrist| hand.is_none_or(|hand| hand == wrist) || named_hand == Some(wrist));
        let triples = wrists.flat_map(|w| (1..w).flat_map(move |e| (0..e).map(move |s| (s, e, w))));
        let Some((shoulder, elbow, wrist)) = named.map(Into::into).or_else(|| least(triples, cost)) else {
            return node.extension = to_tip(&path);
        };
        node.auxiliary = Chain::new(path[..shoulder].to_vec());
        node.extension = match path.get(wrist) {
            None => to_tip(&path[shoulder..]),
            // Fingers that grow from the forearm meet where the wrist would be.
            Some(&joint)
                if (place(wrist) == Some(Place::Finger)
                    || body.names[joint].digit.is_some() && !is_hand(wrist))
                    && body.children[path[wrist - 1]].len() > 1 =>
            {
                let mut chain = Chain::new(path[shoulder..wrist].to_vec());
                chain.tip = mean(body.children[path[wrist - 1]].iter().map(|&finger| body.at[finger]));
                chain
            }
            Some(_) => Chain::new(path[shoulder..=wrist].to_vec()),
        };
        node.extension.excluded = (shoulder + 1..wrist)
            .filter(|&i| {
                i != elbow
                    && (twists.get(i) == Some(&true)
                        || ["roll", "twist"].iter().any(|word| stem(i).contains(word)))
            })
            .map(|i| path[i])
            .collect();
        self.add_rolls(&mut node.extension);
        self.set_bend_plane(&mut node.extension, Some(Vec3::NEG_Z));
    }

    /// A first bone that starts on the spine is a wing's collar.
    pub fn shape_wing(&self, node: &mut Node, start: usize) {
        let path = self.body.main_path(start);
        let aside = |index: usize| (self.body.at[path[index]].x - self.body.at[self.body.top].x).abs();
        let collar = usize::from(path.len() > 3 && aside(0) < 0.25 * aside(1));
        node.auxiliary = Chain::new(path[..collar].to_vec());
        node.extension = self.to_tip(&path[collar..]);
    }

    /// A tail keeps to the middle, and ends among the feathers or flukes that it forks into.
    pub fn shape_tail(&self, node: &mut Node, start: usize) {
        let body = self.body;
        let mut path = body.main_path(start);
        if let Some(aside) = (1..path.len()).find(|&index| has_image(body, path[index])) {
            path.splice(aside - 1.., central_path(body, path[aside - 1]));
        }
        node.extension = self.to_tip(&path);
        let fan = body.children[path[path.len() - 1]].iter().map(|&child| body.far[child]);
        node.extension.tip = node.extension.tip.or(mean(fan));
    }

    /// The neck and the skull, which is where eyes or ears leave, or else the last real joint.
    pub fn shape_head(&self, node: &mut Node, start: usize) {
        let body = self.body;
        let mut path = central_path(body, start);
        let is_head = |&joint: &usize| body.names[joint].role == Some(Role::Head);
        // A jaw is no skull, though it may be the last joint.
        let is_face = |joint: usize| body.names[joint].role == Some(Role::Face);
        let last_named = path.iter().rposition(is_head).unwrap_or(0);
        let face = (last_named + 1..path.len()).find(|&index| is_face(path[index]));
        let forked = path.iter().position(|&joint| body.children[joint].len() > 1).map(|fork| {
            // Horns may hang from the neck and yet start in the skull.
            let in_next = |&child: &usize| {
                path.get(fork + 1).is_some_and(|&n| body.coincide(body.at[n], body.at[child]))
            };
            fork + usize::from(body.children[path[fork]].iter().all(in_next))
        });
        let named = path
            .iter()
            .position(|it| is_head(it) && !body.names[*it].is_control)
            .or(path.iter().position(is_head));
        let last = path.len() - 1;
        let stated = named.filter(|&index| body.names[path[index]].is_stated);
        // What hangs from a head is often named after it, as `head_top` is.
        let plain = path.iter().rposition(|&joint| body.names[joint].stem == "head");
        let skull = stated
            .or(plain.filter(|&plain| forked.is_some_and(|fork| plain < fork)))
            .or(forked.max(named))
            .unwrap_or(last - usize::from(last > 0 && body.is_marker(path[last])));
        path.truncate(face.unwrap_or(usize::MAX).min(skull + 1));
        node.extension = Chain::new(path);
    }

    /// The rows of joints that leave a limb, as auxiliary and extension chains.
    pub fn effectors(&self, limb: &Node, is_taken: impl Fn(usize) -> bool) -> Vec<(Chain, Chain)> {
        let body = self.body;
        let joints = || limb.auxiliary.joints.iter().chain(&limb.extension.joints);
        let rolls = |joint: usize| limb.extension.rolls.iter().any(|roll| roll.joint == joint);
        let mut open: Vec<usize> = joints().flat_map(|&joint| body.children[joint].clone()).collect();
        open.retain(|&child| !joints().any(|&joint| joint == child) && !rolls(child) && !is_taken(child));
        let mut found = Vec::new();
        let length = self.arcs(&limb.extension.joints).pop().unwrap_or(0.0);
        let is_arm = limb.kind == NodeKind::Limb(LimbKind::Arm) && limb.extension.tip.is_none();
        while let Some(start) = open.pop() {
            let hangs = limb.kind == NodeKind::Limb(LimbKind::Head) && is_accessory(body, start, true);
            // What leaves an arm short of its hand is a sleeve, a pad or a roll bone.
            let is_inboard = || {
                let [.., elbow, wrist] = limb.extension.joints[..] else { return false };
                let on_arm =
                    body.parent[start].is_some_and(|it| it != wrist && joints().any(|&joint| joint == it));
                let from_elbow = |point: Vec3| point.distance(body.at[elbow]);
                let stops_short = from_elbow(body.far[start]) < FINGER_REACH * from_elbow(body.at[wrist]);
                let name = &body.names[start];
                on_arm && name.place != Some(Place::Finger) && (stops_short || name.role == Some(Role::Arm))
            };
            // Some exporters give each skin a copy of every bone, named after it.
            let name = |joint: usize| self.skeleton.joints()[joint].name.as_str();
            let is_copy = |joint: usize| {
                body.count[start] == 1
                    && body.coincide(body.at[start], body.at[joint])
                    && name(start).strip_prefix(name(joint)).is_some_and(|rest| rest.starts_with('_'))
            };
            if hangs
                || body.parent[start].is_some_and(is_copy)
                || body.names[start].is_control && body.count[start] == 1
                || limb.kind == NodeKind::Limb(LimbKind::Arm) && is_inboard()
                || body.names[start].role == Some(Role::Accessory)
                || is_arm && body.reach[start] > PROP_SHARE * length
            {
                continue;
            }
            let path = body.main_path(start);
            open.extend(
                path.iter().flat_map(|&joint| &body.children[joint]).filter(|child| !path.contains(child)),
            );
            if path.len() == 1 && body.is_marker(start) {
                continue;
            }
            let bones = path.len() - usize::from(body.is_marker(path[path.len() - 1]));
            let wrist = limb.extension.joints.last().map_or(Vec3::NAN, |&joint| body.at[joint]);
            // A metacarpal: the first of four bones, or of three if it starts in the wrist.
            let has_palm = bones == 4 || (bones == 3 && body.coincide(body.at[start], wrist));
            let palm = usize::from(has_palm && limb.side != Side::Centre);
            found.push((Chain::new(path[..palm].to_vec()), self.to_tip(&path[palm..])));
        }
        found
    }
}
