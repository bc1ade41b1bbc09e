//! Which parts meet, and two corrections to their contacts.

use std::collections::BTreeMap;

use glam::Vec3;
use legwork_surface::Surface;
use rapier3d::geometry::SolverContact;
use rapier3d::prelude::{Collider, ContactModificationContext, PairFilterContext, PhysicsHooks, SolverFlags};

use crate::doll::Doll;

/// The cosine within which a contact's normal is its triangle's own: about 1 degree.
const FACE_ON: f32 = 0.9998;
/// In body sizes: how far from an edge the level is sounded, to learn whether that edge stands out.
const SOUNDING: f32 = 0.02;
/// In body sizes per second: how fast a part that started inside the level is eased out, under gravity.
const EASING_OUT: f32 = 0.15;
/// In body sizes: a deeper overlap is pushed out no faster than one this deep, so that none explodes.
const DEEPEST: f32 = 0.01;
/// In body sizes: a gap or a depth this small is rounding.
const NO_DEPTH: f32 = 1e-6;

/// What a collider is of. The level's have no tag.
#[derive(Clone, Copy)]
pub(crate) struct Tag {
    pub doll: usize,
    pub part: usize,
    pub is_prop: bool,
}

impl Tag {
    pub fn pack(self) -> u128 {
        (self.doll as u128 + 1) << 64 | (self.part as u128) << 1 | u128::from(self.is_prop)
    }

    fn of(collider: &Collider) -> Option<Self> {
        let bits = collider.user_data;
        let doll = ((bits >> 64) as usize).checked_sub(1)?;
        Some(Self { doll, part: (bits as u64 >> 1) as usize, is_prop: bits & 1 == 1 })
    }
}

pub(crate) struct Contacts<'a> {
    pub dolls: &'a BTreeMap<usize, Doll>,
    pub level: &'a (dyn Surface + Sync),
    /// The step, in seconds, or zero where there is no gravity.
    pub easing: f32,
}

impl Contacts<'_> {
    fn doll(&self, tag: Option<Tag>) -> Option<&Doll> {
        self.dolls.get(&tag?.doll)
    }
}

impl PhysicsHooks for Contacts<'_> {
    fn filter_contact_pair(&self, pair: &PairFilterContext) -> Option<SolverFlags> {
        let tags = [pair.collider1, pair.collider2].map(|collider| Tag::of(&pair.colliders[collider]));
        let is_loose = |tag: Option<Tag>| Some(self.doll(tag)?.is_loose(tag?.part));
        let meet = match tags {
            _ if !tags.iter().any(|&tag| is_loose(tag) == Some(true)) => false,
            [Some(a), Some(b)] if a.doll == b.doll => {
                !a.is_prop && !b.is_prop && self.doll(Some(a))?.parts_meet(a.part, b.part)
            }
            _ => true,
        };
        meet.then_some(SolverFlags::COMPUTE_RIGID_IMPULSES)
    }

    fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
        let colliders = [context.collider1, context.collider2].map(|collider| &context.colliders[collider]);
        let dolls = colliders.map(|collider| self.doll(Tag::of(collider)));
        let (Some(doll), Some(contact)) = (dolls[0].or(dolls[1]), context.rigid_mut()) else { return };
        let level_side = dolls.iter().position(Option::is_none);
        *contact.friction *= doll.grip();

        // An edge between two triangles of one floor would trip whatever slides over it. The level
        // itself tells, whatever its winding: a real edge is the nearest point to a spot off it.
        if let Some(side) = level_side
            && let Some(face) = colliders[side].shape().as_triangle().and_then(|triangle| triangle.normal())
            && face.dot(*contact.normal).abs() < FACE_ON
            && let Some(nearest) = contact.solver_contacts.iter().min_by(|a, b| a.dist.total_cmp(&b.dist))
        {
            let reach = SOUNDING * doll.size();
            let on_level = |point: &SolverContact| [point.anchor1, point.anchor2][side];
            let outwards = [1.0, -1.0][side];
            let off_edge = on_level(nearest) + *contact.normal * outwards * reach;
            if let Some(hit) = self.level.nearest(off_edge, reach * 0.995) {
                // It is no real edge, so the face beside it takes the contact.
                let height = |point: Vec3| hit.normal.dot(point - hit.point);
                *contact.normal = hit.normal * outwards * height(colliders[1 - side].translation()).signum();
                contact.solver_contacts.retain(|point| height(on_level(point)).abs() < reach / 10.0);
                for point in contact.solver_contacts.iter_mut() {
                    point.dist = (point.anchor2 - point.anchor1).dot(*contact.normal);
                }
            }
        }

        // An overlap that a ragdoll starts with is forgiven, and cannot grow. Otherwise it would be
        // thrown apart on its first step.
        let depth = contact.solver_contacts.iter().map(|point| -point.dist).fold(0.0, f32::max);
        let (deepest, before) = (DEEPEST * doll.size(), f32::from_bits(*contact.user_data));
        // Hulls that are deep in each other and share a plane of symmetry can be reported as barely touching.
        let is_untold =
            matches!(&contact.solver_contacts[..], [only] if only.dist.abs() < NO_DEPTH * doll.size());
        let is_inside = depth > 0.0 || is_untold;
        let forgiven = match (dolls.iter().flatten().any(|doll| doll.is_new()), level_side) {
            // Parts that start deep in each other have no telling way out, and pass freely until they part.
            (true, None) if depth > deepest || is_untold => f32::INFINITY,
            (false, None) if contact.solver_contacts.is_empty() || (before.is_infinite() && is_inside) => {
                before
            }
            (true, None) => depth,
            // With room to spare, since the depth of a part that lies across a face is rough.
            (true, Some(_)) => 2.0 * depth + deepest,
            (false, None) => before.min(depth),
            (false, Some(_)) => (before - EASING_OUT * doll.size() * self.easing).max(0.0),
        };
        *contact.user_data = forgiven.to_bits();
        if forgiven == f32::INFINITY {
            contact.solver_contacts.clear();
        }
        for point in contact.solver_contacts.iter_mut().filter(|point| point.dist < 0.0) {
            point.dist = (point.dist + forgiven).clamp(-deepest, 0.0);
        }
    }
}
