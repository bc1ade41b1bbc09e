//! Convex shapes round the skin of the trunk, the head and the legs.

use glam::{IVec3, Vec3};
use legwork_ik::lanes::{Lane, Mask, Vector};
use legwork_model::SkinPatch;
use legwork_skeleton::{ChainPart, LimbKind, NodeKind, Rig};

/// The share of a shape's radius, about its core, in which the way out fades: at the core there is none.
const CORE: f32 = 0.3;
/// The slabs that are tried between two looks at whether any point is still inside.
const SLABS_AT_ONCE: usize = 10;

/// The space between two parallel planes.
#[derive(Clone, Debug)]
struct Slab {
    normal: Vec3,
    /// The height of its middle along that, and half its thickness.
    middle: f32,
    extent: f32,
}

/// What all its slabs share. It is rigid on one joint, and its points are offsets from that joint at rest.
#[derive(Clone, Debug)]
pub(crate) struct Shape {
    pub joint: usize,
    /// The rig's node, if it is part of a head.
    pub head: Option<usize>,
    /// Of a ball round it.
    pub centre: Vec3,
    pub radius: f32,
    /// Half the sides of a box round it, about the same centre.
    pub extent: Vec3,
    /// All but those of the box.
    slabs: Vec<Slab>,
    /// The way out is away from this segment. The nearest face would not do: it changes abruptly, and
    /// may lie inside the next shape along the back.
    core: [Vec3; 2],
}

#[derive(Clone, Copy, PartialEq)]
enum Region {
    Trunk,
    Head,
    Leg,
}

fn region(rig: &Rig, chain: usize) -> Option<Region> {
    let chain = &rig.chains()[chain];
    match rig.nodes()[chain.node].kind {
        NodeKind::Pelvis | NodeKind::Spine => Some(Region::Trunk),
        NodeKind::Limb(LimbKind::Head) => Some(Region::Head),
        NodeKind::Limb(LimbKind::Leg) if chain.part == ChainPart::Auxiliary => Some(Region::Trunk),
        NodeKind::Limb(LimbKind::Leg) => Some(Region::Leg),
        _ => None,
    }
}

/// 49 directions about 20 degrees apart, which wrap a ball to within 3%. The three axes come first,
/// since they turn most points away.
fn normals() -> Vec<Vec3> {
    let cube = (0..125).map(|index| IVec3::new(index / 25, index / 5 % 5, index % 5) - 2);
    let mut steps: Vec<IVec3> = cube.skip(63).filter(|step| *step % 2 != IVec3::ZERO).collect();
    steps.sort_by_key(|step| step.length_squared());
    steps.into_iter().map(|step| step.as_vec3().normalize()).collect()
}

/// The point of a segment that is nearest to `point`.
pub(crate) fn nearest_on([from, to]: [Vec3; 2], point: Vec3) -> Vec3 {
    let share = (point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE);
    from.lerp(to, share.clamp(0.0, 1.0))
}

impl Shape {
    /// `None` for skin that limbs need not avoid.
    pub fn fit(rig: &Rig, patch: &SkinPatch) -> Option<Self> {
        let (own, origin) = (region(rig, patch.chain)?, rig.skeleton().rest_position(patch.joint));
        // With its fringe a shape overlaps its neighbours, and leaves no crack for a hand.
        let fringe = patch.fringe.iter().filter(|&&(_, chain)| region(rig, chain) == Some(own));
        let points = patch.points.iter().chain(fringe.map(|(point, _)| point));
        let points: Vec<Vec3> = points.map(|&point| point - origin).collect();
        let slab = |normal: Vec3| {
            let heights = || points.iter().map(|point| point.dot(normal));
            let (least, most) = (heights().fold(f32::MAX, f32::min), heights().fold(f32::MIN, f32::max));
            Slab { normal, middle: least.midpoint(most), extent: (most - least) / 2.0 }
        };
        let slabs: Vec<Slab> = normals().into_iter().map(slab).collect();
        let centre: Vec3 = slabs[..3].iter().map(|slab| slab.normal * slab.middle).sum();
        let extent: Vec3 = slabs[..3].iter().map(|slab| slab.normal * slab.extent).sum();
        let radius = extent.length();

        let chain = &rig.chains()[patch.chain];
        let next = chain.joints.iter().position(|&joint| joint == patch.joint)? + 1;
        let core = match (own, chain.points.get(next)) {
            (Region::Trunk, _) => [rig.skeleton().rest_position(rig.pelvis()) - origin, back(rig).1 - origin],
            (Region::Leg, Some(&end)) => [Vec3::ZERO, end - origin],
            _ => [centre; 2],
        };
        (radius > 0.0).then_some(Self {
            joint: patch.joint,
            head: (own == Region::Head).then_some(chain.node),
            centre,
            radius,
            extent,
            slabs: slabs[3..].to_vec(),
            core,
        })
    }

    /// How far inside each point is. If none is further in than it is `allowed`, which may be negative, they may all be
    /// further out than this says.
    #[inline(always)]
    pub fn depth<L: Lane>(&self, point: Vector<L>, allowed: L) -> L {
        let (apart, extent) =
            (point - Vector::splat(point.x, self.centre), Vector::splat(point.x, self.extent));
        let mut depth =
            (extent.x - apart.x.abs()).min(extent.y - apart.y.abs()).min(extent.z - apart.z.abs());
        for slabs in self.slabs.chunks(SLABS_AT_ONCE) {
            if !depth.greater(allowed).any() {
                break;
            }
            for slab in slabs {
                let height = point.dot(Vector::splat(allowed, slab.normal)) - slab.middle;
                depth = depth.min(allowed.splat(slab.extent) - height.abs());
            }
        }
        depth
    }

    /// Of unit length, but for near the core.
    #[inline(always)]
    pub fn way_out<L: Lane>(&self, point: Vector<L>) -> Vector<L> {
        let ([from, to], like) = (self.core, point.x);
        let (apart, along) = (point - Vector::splat(like, from), Vector::splat(like, to - from));
        let share = apart.dot(along) / from.distance_squared(to).max(f32::MIN_POSITIVE);
        let away = apart - along * share.within(0.0, 1.0);
        away * away.length().floored(CORE * self.radius).recip()
    }
}

/// The far end of the back, and the joint that carries it: the furthest place from the pelvis, on the
/// middle of the body, that a spine or a shoulder reaches.
pub(crate) fn back(rig: &Rig) -> (usize, Vec3) {
    let pelvis = rig.skeleton().rest_position(rig.pelvis());
    let ends = rig.chains().iter().filter_map(|chain| match rig.nodes()[chain.node].kind {
        NodeKind::Spine => Some((*chain.joints.last()?, chain.end())),
        NodeKind::Limb(LimbKind::Arm | LimbKind::Wing) => {
            let first = rig.chains().iter().find(|other| other.node == chain.node)?;
            Some((first.anchor?, chain.points[0].with_x(pelvis.x)))
        }
        _ => None,
    });
    ends.max_by(|a, b| a.1.distance(pelvis).total_cmp(&b.1.distance(pelvis)))
        .unwrap_or((rig.pelvis(), pelvis))
}
