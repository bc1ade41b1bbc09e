//! The swing of hips that a skeleton keys on a bone below its pelvis, as Daz's does.

use glam::{Quat, Vec3};
use legwork_skeleton::{NodeKind, Rig};

use crate::channel::Track;
use crate::convert::size_of;
use crate::math::arc;
use crate::{Channel, Motion};

/// In leg lengths, or half radians: hips that move less than this against their pelvis are part of it.
const RIGID: f32 = 2e-3;
/// In leg lengths: hips nearer each other than this show no line.
const NARROWEST: f32 = 0.05;

/// `motion` with the whole swing of its two hips on its pelvis, and all else where it was. `None` if it is
/// there already, or if `rig` is the motion's own and has the bones that it was keyed on.
pub(super) fn swung_by_pelvis(motion: &Motion, rig: &Rig) -> Option<Motion> {
    let legs: Vec<&Channel> = motion.channels.iter().filter(|channel| channel.foot.is_some()).collect();
    let &[one, other] = legs.as_slice() else { return None };
    let rest = one.limb.extension.points[0] - other.limb.extension.points[0];
    let is_loose = legs.iter().any(|leg| moves_against_pelvis(motion, leg));
    if motion.keyed || !is_loose || rest.length() < NARROWEST || legs.iter().all(|leg| has(rig, motion, leg))
    {
        return None;
    }
    // A bone that carries nothing but the legs is the pelvis in all but name, and also shows its pitch.
    let carrier = one.parent.filter(|&parent| {
        let mut carried = motion.channels.iter().filter(|channel| channel.parent == Some(parent));
        other.parent == one.parent && carried.all(|channel| channel.foot.is_some())
    });
    let swing = |frame: usize| {
        let hip = |leg: &Channel| {
            let (track, ankle) = (&leg.limb.extension, leg.foot.as_ref().map(|foot| foot.positions[frame]));
            motion.hips[frame].inverse_transform_point(ankle.unwrap_or_default())
                - track.keys[frame].reach * track.length()
        };
        let turn = carrier.map_or(Quat::IDENTITY, |it| motion.channels[it].limb.extension.last_turn(frame));
        arc(turn * rest, hip(one) - hip(other)) * turn
    };
    let swings: Vec<Quat> = (0..motion.frame_count()).map(swing).collect();

    let mut swung = motion.clone();
    swung.hips.iter_mut().zip(&swings).for_each(|(hips, &swing)| hips.rotation *= swing);
    let channels = swung.channels.iter_mut().filter(|channel| channel.kind != NodeKind::Pelvis);
    let members = channels.flat_map(|channel| channel.effectors.iter_mut().chain([&mut channel.limb]));
    for track in members.flat_map(|member| member.auxiliary.iter_mut().chain([&mut member.extension])) {
        let bones = track.bones();
        for (frame, back) in swings.iter().map(|swing| swing.conjugate()).enumerate() {
            let key = &mut track.keys[frame];
            (key.reach, key.end, key.shift) = (back * key.reach, back * key.end, back * key.shift);
            track.turns[frame * bones..][..bones].iter_mut().for_each(|turn| *turn = back * *turn);
        }
    }
    // What slid the hips round the pelvis is in the swing now.
    for leg in swung.channels.iter_mut().filter(|channel| channel.foot.is_some()) {
        let first = leg.limb.auxiliary.as_mut().unwrap_or(&mut leg.limb.extension);
        first.keys.iter_mut().for_each(|key| key.shift = Vec3::ZERO);
    }
    Some(swung)
}

fn moves_against_pelvis(motion: &Motion, leg: &Channel) -> bool {
    let turns = |track: &Track| (0..track.keys.len()).any(|at| track.last_turn(at).xyz().length() > RIGID);
    let carrier = leg.parent.map(|parent| &motion.channels[parent].limb.extension);
    carrier.into_iter().chain(&leg.limb.auxiliary).any(turns)
        || leg.limb.extension.keys.iter().any(|key| key.shift.length() > RIGID)
}

/// Whether `rig` has this very leg, hanging from the same part.
fn has(rig: &Rig, motion: &Motion, leg: &Channel) -> bool {
    let size = size_of(rig);
    rig.legs().iter().any(|own| {
        let (node, points) = (&rig.nodes()[own.node], &rig.chains()[own.chain].points);
        node.parent.map(|parent| &*rig.nodes()[parent].name)
            == leg.parent.map(|it| motion.channels[it].name())
            && points.iter().zip(&leg.limb.extension.points).all(|(own, at)| at.distance(own / size) < RIGID)
    })
}
