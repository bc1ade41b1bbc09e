//! A model reduced to what shapes it: the joints that matter, as one tree, with their skin.

use std::rc::Rc;

use glam::{Affine3A, Mat3, Quat, Vec3};
use legwork_model::Model;
use legwork_skeleton::Skeleton;

use super::bones::{bones, ends};
use super::names::{Meaning, Role};
use super::{flat, graft, join};

/// The weight from which a vertex counts as a joint's skin, even if another joint moves it more.
const OWNING_WEIGHT: f32 = 0.3;
/// A rigid mesh this many times the size of the skinned bone that holds it is a prop, not a body part.
const PROP_SIZE: f32 = 3.0;
/// A leaf whose skin reaches less than this share of the bone before it only marks that bone's end.
const MARKER_SKIN: f32 = 0.2;
/// From this many loose pieces the bones are scattered: more than a trunk and four limbs.
const SCATTERED: usize = 6;
/// The most vertices that stand for the outline of a body.
const CLOUD: usize = 1024;
/// Joints closer than this share of the body's span are in one place.
const COINCIDENT: f32 = 1e-3;

/// What a survey goes by, besides the model.
#[derive(Clone)]
pub(super) struct Clues {
    pub names: Rc<[Meaning]>,
    /// Whether bones hang as the file has them. A control rig may scatter them, and hold them by constraints.
    pub trusts_tree: bool,
}

/// The logical tree. Every list is indexed by joint; joints outside `order` are no part of the body.
#[derive(Clone)]
pub(super) struct Body {
    pub names: Rc<[Meaning]>,
    pub at: Vec<Vec3>,
    /// Differs from the file's for what was grafted on, and skips nodes that are no bones.
    pub parent: Vec<Option<usize>>,
    pub children: Vec<Vec<usize>>,
    /// From `top` downwards, parents first.
    pub order: Vec<usize>,
    /// The lowest joint that the whole body hangs from.
    pub top: usize,
    /// Where a joint's end node lies.
    pub end: Vec<Option<Vec3>>,
    pub skin: Vec<Vec<Vec3>>,
    pub has_skin: bool,
    pub moves_skin: Vec<bool>,
    /// An even sample of the vertices of the body proper, once it is thinned.
    pub cloud: Vec<Vec3>,
    /// The vertices of the rigid meshes that no bone holds.
    pub loose_meshes: Vec<Vec<Vec3>>,
    /// For a joint in a copy of the skeleton, the joint that it copies.
    pub leader: Vec<Option<usize>>,
    /// For a bone that was cut from a control, the bone that this control doubles.
    pub holder: Vec<Option<usize>>,
    /// The diagonal of the box round the bones that matter.
    pub size: f32,
    /// Whether the file parents a joint somewhere other than the limb it ends.
    pub detached: Vec<bool>,
    /// The longest way along the bones from a joint to a tip below it.
    pub reach: Vec<f32>,
    /// Where that way ends.
    pub far: Vec<Vec3>,
    /// The number of joints at and below a joint, and their mean position.
    pub count: Vec<usize>,
    pub centre: Vec<Vec3>,
    /// Whether the file has its bones side by side, so that their tree is a guess.
    pub was_flat: bool,
    /// Whether many bones with skin hang from none that has any, as in a control rig.
    pub is_scattered: bool,
    /// Whether the file ends its chains with joints that carry no skin.
    marks_tips: bool,
}

impl Body {
    /// Surveys `model` in the pose that `matrices` hold. It must have a joint.
    pub fn survey(model: &Model, clues: &Clues, matrices: &[Affine3A]) -> Self {
        let len = model.skeleton.len();
        let mut is_bone = bones(model);
        let mut parent: Vec<Option<usize>> = Vec::with_capacity(len);
        for joint in model.skeleton.joints() {
            parent.push(
                joint.parent.and_then(|above| if is_bone[above] { Some(above) } else { parent[above] }),
            );
        }
        let at: Vec<Vec3> = matrices.iter().map(|matrix| matrix.translation.into()).collect();
        let mut body = Self {
            parent,
            children: vec![Vec::new(); len],
            order: Vec::new(),
            top: 0,
            end: vec![None; len],
            skin: vec![Vec::new(); len],
            has_skin: false,
            cloud: Vec::new(),
            names: clues.names.clone(),
            moves_skin: vec![false; len],
            loose_meshes: vec![Vec::new(); len],
            leader: vec![None; len],
            holder: vec![None; len],
            size: 0.0,
            detached: vec![false; len],
            reach: vec![0.0; len],
            far: at.clone(),
            count: vec![1; len],
            centre: at.clone(),
            was_flat: false,
            is_scattered: false,
            marks_tips: false,
            at,
        };
        body.moves_skin = body.gather_skin(model, matrices, &is_bone);
        body.end = ends(&body, model, &mut is_bone);
        let matter = (0..len).filter(|&joint| is_bone[joint] && body.moves_skin[joint] >= body.has_skin);
        let points = matter.flat_map(|joint| body.skin[joint].iter().chain([&body.at[joint]]));
        let (min, max) = points.fold((Vec3::MAX, Vec3::MIN), |(min, max), &p| (min.min(p), max.max(p)));
        body.size = (max - min).max(Vec3::ZERO).length();
        body.link(&is_bone);
        let is_loose = |&joint: &usize| {
            body.moves_skin[joint] && body.upwards(joint).skip(1).all(|it| !body.moves_skin[it])
        };
        body.is_scattered = (0..len).filter(is_loose).count() >= SCATTERED;
        if body.has_skin {
            graft::merge_copies(&mut body, &model.skeleton, &is_bone);
            graft::cut_from_controls(&mut body);
        }
        let live = body.prune(&is_bone);
        body.was_flat = !clues.trusts_tree;
        if clues.trusts_tree {
            graft::attach_feet(&mut body, matrices, &live);
        } else {
            flat::link_all(&mut body, &live);
        }
        // A control that held a foot now holds nothing.
        let live = body.prune(&live);
        body.was_flat |= flat::link(&mut body, &live);
        body.choose_top(&model.skeleton, &live);
        let leaves = || body.order.iter().filter(|&&joint| body.children[joint].is_empty());
        let bare = leaves().filter(|&&joint| body.skin[joint].is_empty() && body.end[joint].is_none());
        body.marks_tips = 2 * bare.count() >= leaves().count();
        body
    }

    /// Fills `skin`, and returns which joints move any vertex.
    fn gather_skin(&mut self, model: &Model, matrices: &[Affine3A], is_bone: &[bool]) -> Vec<bool> {
        let mut weighted = vec![false; is_bone.len()];
        let mut parts = model.posed(matrices);
        // Skinned parts first, so that a rigid one knows whether it hangs from skin.
        parts.sort_by_key(|part| part.instance.skin.is_none());
        let mut skinned = weighted.clone();
        for part in &parts {
            let bone = |joint: usize| if is_bone[joint] { Some(joint) } else { self.parent[joint] };
            if part.instance.skin.is_none() {
                let Some(joint) = bone(part.instance.joint) else {
                    self.loose_meshes[part.instance.joint]
                        .extend(part.positions.iter().filter(|p| p.is_finite()));
                    continue;
                };
                let size = part.positions.iter().map(|p| p.distance(self.at[joint])).fold(0.0, f32::max);
                let held = self.parent[joint].is_some_and(|above| {
                    skinned[above] && size > PROP_SIZE * self.at[above].distance(self.at[joint])
                });
                weighted[joint] = true;
                if !held && !skinned[joint] {
                    self.skin[joint].extend(part.positions.iter().filter(|point| point.is_finite()));
                }
                continue;
            }
            for (vertex, &point) in part.positions.iter().enumerate().filter(|(_, p)| p.is_finite()) {
                let most = part.movers(model, vertex).map(|(_, weight)| weight).fold(0.0, f32::max);
                for (joint, weight) in part.movers(model, vertex) {
                    let Some(joint) = bone(joint) else { continue };
                    (weighted[joint], skinned[joint]) = (true, true);
                    if weight >= most.min(OWNING_WEIGHT) {
                        self.skin[joint].push(point);
                    }
                }
            }
        }
        self.has_skin = self.skin.iter().any(|points| !points.is_empty());
        weighted
    }

    fn link(&mut self, live: &[bool]) {
        self.children.iter_mut().for_each(Vec::clear);
        for joint in (0..live.len()).filter(|&joint| live[joint]) {
            self.parent[joint].into_iter().for_each(|parent| self.children[parent].push(joint));
        }
    }

    pub fn roots<'a>(&'a self, live: &'a [bool]) -> impl Iterator<Item = usize> + 'a {
        (0..live.len()).filter(|&joint| live[joint] && self.parent[joint].is_none())
    }

    /// Keeps those of `bones` that move skin, lead to one that does, or mark a tip. That leaves out controls.
    fn prune(&mut self, bones: &[bool]) -> Vec<bool> {
        let (mut live, mut continues) = (vec![false; bones.len()], vec![false; bones.len()]);
        // With no skin to tell, names do, unless the whole skeleton is called a control.
        let controls = (0..bones.len()).filter(|&joint| bones[joint] && self.names[joint].is_control).count();
        let trusts_names = 2 * controls < bones.iter().filter(|&&bone| bone).count();
        for joint in (0..bones.len()).filter(|&joint| bones[joint]) {
            let name = &self.names[joint];
            let is_control = trusts_names && name.is_control && !self.detached[joint];
            let mut next = Some(joint).filter(|_| {
                name.is_stated || if self.has_skin { self.moves_skin[joint] } else { !is_control }
            });
            while let Some(joint) = next.filter(|&joint| !live[joint]) {
                (live[joint], next) = (true, self.parent[joint]);
                next.into_iter().for_each(|parent| continues[parent] = true);
            }
        }
        for joint in (0..bones.len()).filter(|&joint| bones[joint]) {
            let Some(parent) = self.parent[joint] else { continue };
            // A limb goes on to its named hand or foot, though a cloak may leave those with no skin.
            let goes_on = matches!(
                (self.names[parent].role, self.names[joint].role),
                (Some(Role::Arm), Some(Role::Arm | Role::Hand))
                    | (Some(Role::Leg), Some(Role::Leg | Role::Foot))
            );
            if goes_on && live[parent] && !continues[parent] && !self.names[joint].is_control {
                (live[joint], continues[parent]) = (true, true);
            }
            // A limb that was given no skin does not mark the tip of the trunk.
            let is_limb = self.names[joint].left != 0.0
                && self.names[parent].left == 0.0
                && self.children[parent].len() > 1;
            if !live[joint] && self.moves_skin[parent] && !continues[parent] && !is_limb {
                let size = self.skin[parent].iter().map(|p| p.distance(self.at[parent])).fold(0.0, f32::max);
                live[joint] = self.at[joint].distance(self.at[parent]) < 2.0 * size;
                continues[parent] = live[joint];
            }
        }
        self.link(&live);
        live
    }

    fn choose_top(&mut self, skeleton: &Skeleton, live: &[bool]) {
        let roots: Vec<usize> = self.roots(live).collect();
        roots.iter().for_each(|&root| self.measure(root));
        self.top = join::join(self, skeleton, roots).unwrap_or(0);
        self.measure(self.top);
        loop {
            if !self.has_skin {
                self.drop_targets();
            }
            // A lone row of bones, such as a snake's, starts at its first joint with skin.
            let branches = self.below(self.top).iter().any(|&joint| self.children[joint].len() > 1);
            match self.children[self.top][..] {
                [only] if branches || (self.has_skin && self.skin[self.top].is_empty()) => self.top = only,
                _ => break,
            }
        }
        self.measure(self.top);
    }

    /// With no skin to tell, a root holds controls if all its lesser branches are lone joints, as poles
    /// are, or end on the body's own joints, as IK targets do.
    fn drop_targets(&mut self) {
        let branches = self.children[self.top].clone();
        let Some(&main) = branches.iter().max_by_key(|&&branch| self.count[branch]) else { return };
        let (joints, near) = (self.below(main), COINCIDENT * self.reach[main]);
        let is_on_body = |leaf: usize| joints.iter().any(|&j| self.at[j].distance(self.at[leaf]) < near);
        let is_control = |branch: usize| {
            let mut leaves = self.below(branch).into_iter().filter(|&joint| self.children[joint].is_empty());
            2 * self.count[branch] < self.count[main] && (self.count[branch] == 1 || leaves.any(is_on_body))
        };
        if branches.iter().all(|&branch| branch == main || is_control(branch)) {
            self.children[self.top] = vec![main];
        }
    }

    pub fn reparent(&mut self, joint: usize, parent: Option<usize>) {
        if let Some(old) = std::mem::replace(&mut self.parent[joint], parent) {
            self.children[old].retain(|&child| child != joint);
        }
        parent.into_iter().for_each(|parent| self.children[parent].push(joint));
    }

    /// A copy with about `most` points of each joint's skin, and its outermost ones.
    pub fn thinned(&self, most: usize) -> Self {
        let is_proper = |joint: &&usize| {
            !matches!(self.names[**joint].role, Some(Role::Accessory | Role::Tail | Role::Wing))
        };
        let proper = || self.order.iter().filter(is_proper).flat_map(|&joint| &self.skin[joint]);
        let cloud = proper().copied().step_by(proper().count().div_ceil(CLOUD).max(1)).collect();
        let mut body = Self { loose_meshes: Vec::new(), cloud, ..self.clone() };
        for skin in body.skin.iter_mut().filter(|skin| skin.len() > most) {
            let ways = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
            let outermost = ways.filter_map(|way| least(skin.iter().copied(), |point| point.dot(way)));
            *skin = outermost.chain(skin.iter().copied().step_by(skin.len().div_ceil(most))).collect();
        }
        body
    }

    pub fn turned(&self, turn: Quat) -> Self {
        let (mut body, turn) = (self.clone(), Mat3::from_quat(turn));
        let lists = [&mut body.at, &mut body.far, &mut body.centre, &mut body.cloud].into_iter();
        let points = lists.chain(&mut body.skin).chain(&mut body.loose_meshes).flatten();
        points.chain(body.end.iter_mut().flatten()).for_each(|point| *point = turn * *point);
        body
    }

    /// Fills `order`, and the measures of every joint at and below `top`.
    pub fn measure(&mut self, top: usize) {
        self.order = self.below(top);
        for index in (0..self.order.len()).rev() {
            let joint = self.order[index];
            let (mut far, mut reach, mut count, mut sum) = (self.at[joint], 0.0, 1, self.at[joint]);
            if let Some(tip) = self.tip(joint) {
                (far, reach) = (tip, tip.distance(self.at[joint]));
            }
            for &child in &self.children[joint] {
                if self.length(child) >= reach {
                    (far, reach) = (self.far[child], self.length(child));
                }
                count += self.count[child];
                sum += self.centre[child] * self.count[child] as f32;
            }
            (self.far[joint], self.reach[joint]) = (far, reach);
            (self.count[joint], self.centre[joint]) = (count, sum / count as f32);
        }
    }

    /// A joint and all below it, parents first.
    pub fn below(&self, joint: usize) -> Vec<usize> {
        let mut found = vec![joint];
        let mut next = 0;
        while let Some(&joint) = found.get(next) {
            found.extend(&self.children[joint]);
            next += 1;
        }
        found
    }

    /// A joint and all above it.
    pub fn upwards(&self, joint: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(joint), |&joint| self.parent[joint])
    }

    /// The length of the bone that leads to a joint.
    pub fn offset(&self, joint: usize) -> f32 {
        self.parent[joint].map_or(0.0, |parent| self.at[parent].distance(self.at[joint]))
    }

    /// The length of a branch, from its parent.
    pub fn length(&self, joint: usize) -> f32 {
        self.offset(joint) + self.reach[joint]
    }

    /// The longest way from the top to a tip.
    pub fn span(&self) -> f32 {
        self.reach[self.top]
    }

    pub fn coincide(&self, a: Vec3, b: Vec3) -> bool {
        a.distance(b) <= COINCIDENT * self.span()
    }

    /// Where a leaf's bone ends: at its end node, or else at the far end of its skin.
    pub fn tip(&self, joint: usize) -> Option<Vec3> {
        if !self.children[joint].is_empty() {
            return None;
        }
        let from = self.at[joint];
        let apart = |tip: &Vec3| tip.distance(from) > COINCIDENT * self.offset(joint);
        self.end[joint].filter(apart).or_else(|| {
            let most = self.skin[joint].iter().map(|point| point.distance(from)).fold(0.0, f32::max);
            mean(self.skin[joint].iter().copied().filter(|point| point.distance(from) >= 0.9 * most))
                .filter(apart)
        })
    }

    /// Whether a joint only marks the end of the bone before it.
    pub fn is_marker(&self, joint: usize) -> bool {
        self.children[joint].is_empty()
            && self.end[joint].is_none()
            && (self.marks_tips || self.reach[joint] < MARKER_SKIN * self.offset(joint))
    }

    /// The longest way down from a joint. Of equally long ways it takes the middle one.
    pub fn main_path(&self, start: usize) -> Vec<usize> {
        let next = |&joint: &usize| {
            let children = self.children[joint].iter().copied();
            let long = children.filter(|&child| self.length(child) >= 0.95 * self.reach[joint]);
            let middle = mean(long.clone().map(|child| self.far[child]))?;
            least(long, |child| self.far[child].distance(middle) - self.length(child))
        };
        std::iter::successors(Some(start), next).collect()
    }

    /// The way down from `start` to `joint`, and the longest way on from there.
    pub fn path_through(&self, start: usize, joint: usize) -> Vec<usize> {
        let mut path: Vec<usize> = self.upwards(joint).take_while(|&above| above != start).collect();
        path.push(start);
        path.reverse();
        path.extend(&self.main_path(joint)[1..]);
        path
    }

    /// Every joint, tip and vertex of a branch.
    pub fn points(&self, start: usize) -> impl Iterator<Item = Vec3> + '_ {
        self.below(start).into_iter().flat_map(|joint| {
            let bare = !self.has_skin;
            let bones = [Some(self.at[joint]), self.tip(joint)].into_iter().flatten().filter(move |_| bare);
            self.skin[joint].iter().copied().chain(bones)
        })
    }

    /// How far a branch's skin, or its bones if it has none, go down along `up`.
    pub fn lowest(&self, start: usize, up: Vec3) -> f32 {
        let lowest = self.points(start).map(|point| point.dot(up)).reduce(f32::min);
        lowest.unwrap_or(self.far[start].dot(up))
    }
}

pub(super) fn mean(points: impl IntoIterator<Item = Vec3>) -> Option<Vec3> {
    let (sum, count) = points.into_iter().fold((Vec3::ZERO, 0), |(sum, count), p| (sum + p, count + 1));
    (count > 0).then(|| sum / count as f32)
}

/// The first item of least cost.
pub(super) fn least<T: Copy>(
    items: impl IntoIterator<Item = T>,
    mut cost: impl FnMut(T) -> f32,
) -> Option<T> {
    items.into_iter().map(|item| (item, cost(item))).min_by(|a, b| a.1.total_cmp(&b.1)).map(|best| best.0)
}

/// The lesser of two lengths over the greater.
pub(super) fn likeness(a: f32, b: f32) -> f32 {
    if a.max(b) > 0.0 { a.min(b) / a.max(b) } else { 1.0 }
}

/// The angle between two directions, in degrees; zero if one has no length.
pub(super) fn degrees(a: Vec3, b: Vec3) -> f32 {
    libm::atan2f(a.cross(b).length(), a.dot(b)).to_degrees()
}
