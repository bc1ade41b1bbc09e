//! Teleports, which put nobody inside another.

use glam::{Quat, Vec3};
use legwork_actor::{Crowd, Presence};
use legwork_surface::Surface;

use super::Stage;
use super::member::Member;
use super::script::Terrain;
use crate::error::{Error, Result};

/// In leg lengths: well clear of rounding, and under any roof.
const JUST_ABOVE: f32 = 0.05;
/// The turn between the seeds of a sunflower, in radians, which fill a disc evenly (Vogel 1979).
const GOLDEN_ANGLE: f32 = 2.399_963;
/// The radius of the first n of those, over the root of n and the extent of a body. None is then in another's room.
const SPACING: f32 = 1.3;
/// The places that one actor tries before it is refused.
const MOST_TRIES: usize = 400;

/// Where those of one order are put.
pub(super) struct Arrivals {
    /// Those who stay where they are.
    bystanders: Crowd,
    /// How many seeds have been used.
    taken: usize,
}

impl Stage {
    /// For an order to the members of these indices.
    pub(super) fn arrivals(&self, indices: &[usize]) -> Arrivals {
        let report = |member: &Member| match &member.ragdoll {
            _ if member.is_waiting => Default::default(),
            None if member.is_simulated() => member.actor.report(),
            _ => member.report,
        };
        let mut reports: Vec<_> = self.members.iter().map(report).collect();
        indices.iter().for_each(|&index| reports[index] = Default::default());
        let mut bystanders = Crowd::default();
        bystanders.update(&reports);
        Arrivals { bystanders, taken: 0 }
    }

    /// Puts a member at `point`, or as near to that as there is room.
    pub(super) fn teleport(
        &mut self,
        index: usize,
        (point, heading): (Vec3, Option<Vec3>),
        arrivals: &mut Arrivals,
    ) -> Result<()> {
        let (member, scratch) = (&mut self.members[index], &mut self.workers.bench().stepping);
        let (level, world) = (&self.assets.level, super::world(&self.assets.level, &member.nav));
        let heading = heading.unwrap_or(member.actor.root().rotation * Vec3::Z);
        let mut put = |point: Vec3| {
            // With no bake it only looks straight down, so it is shown the nearest ground from just above.
            let ground = || Terrain::of(level, &member.role).nearest(point);
            let is_lost = member.nav.is_none() && point.is_finite();
            let point =
                if is_lost { ground() + Vec3::Y * (JUST_ABOVE * member.role.leg_length) } else { point };
            let mut actor = member.actor.clone();
            actor.teleport(&world, point, heading, scratch).map_err(Error::new)?;
            let body = actor.report().presence().copied();
            Ok::<_, Error>((body.ok_or_else(|| Error::new("it has no body"))?, actor))
        };
        let (wanted, there) = put(point)?;
        let mut actor = (arrivals.taken == 0 && arrivals.has_room_for(&wanted)).then_some(there);
        for _ in 0..MOST_TRIES {
            if actor.is_some() {
                break;
            }
            let offset = seed(&wanted, arrivals.taken.max(1));
            arrivals.taken = arrivals.taken.max(1) + 1;
            if level.cast(wanted.centre(), wanted.centre() + offset).is_none() {
                // One that is drawn back from over an edge would be on the seed of another.
                let suits = |body: &Presence| {
                    let drawn = (body.centre() - wanted.centre() - offset).reject_from_normalized(wanted.up);
                    drawn.length() < 0.3 * wanted.extent() && arrivals.has_room_for(body)
                };
                actor = put(wanted.centre() + offset).ok().filter(|(body, _)| suits(body)).map(|put| put.1);
            }
        }
        member.actor = actor.ok_or_else(|| Error::new("others fill all the room around that place"))?;
        (member.shown.is_cut, arrivals.taken) = (true, arrivals.taken.max(1));
        self.ragdolls.iter_mut().for_each(|ragdolls| ragdolls.free(member));
        Ok(())
    }
}

impl Arrivals {
    fn has_room_for(&self, body: &Presence) -> bool {
        let (others, mut has_room) = (self.bystanders.neighbours(), true);
        others.each_near(body.centre(), body.extent() + body.stature, |index, _| {
            has_room &= others.get(index).is_none_or(|other| {
                let [own, theirs] = body.nearest_points(other);
                own.distance(theirs) > body.core + other.core
            });
        });
        has_room
    }
}

/// The way from a body to one seed of a sunflower on its ground.
fn seed(body: &Presence, number: usize) -> Vec3 {
    let turn = Quat::from_scaled_axis(body.up * (GOLDEN_ANGLE * number as f32));
    turn * body.up.any_orthonormal_vector() * (SPACING * body.extent() * (number as f32 + 1.0).sqrt())
}
