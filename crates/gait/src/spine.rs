//! The trunk: one rigid piece, or segments that follow the trail of the first.

use glam::{Quat, Vec3};
use legwork_skeleton::{Frame, NodeKind, Rig};

use crate::trail::Trail;

/// A trunk bends if its hips span more than this, in leg lengths; a shorter one fits round corners whole.
const LONGEST_RIGID: f32 = 1.5;
/// So does one with more legs than this, whose head and rump take it as far.
const MOST_RIGID_LEGS: usize = 11;

/// A piece of the trunk that moves rigidly.
#[derive(Clone, Debug)]
pub(crate) struct Segment {
    /// Where its frame rests in character space.
    pub origin: Vec3,
    /// The segment it is jointed to on the way to the first, and where that joint rests.
    joined: Option<(usize, Vec3)>,
    /// The stretch of trail it lies on, as distances behind the lead.
    span: [f32; 2],
}

/// The segments of a body. The first is the one that the carriage moves.
#[derive(Clone, Debug)]
pub(crate) struct Trunk {
    pub segments: Vec<Segment>,
    /// How far the first segment's origin is ahead of the centre of the hips.
    pub lead: f32,
    /// The segment that carries each joint of the skeleton.
    pub of_joint: Vec<usize>,
    /// The segment that each chain hangs from.
    of_chain: Vec<usize>,
}

impl Trunk {
    pub fn new(rig: &Rig, size: f32) -> Self {
        let hips: Vec<Vec3> = rig.legs().iter().map(|leg| rig.chains()[leg.chain].points[0]).collect();
        let centre = hips.iter().sum::<Vec3>() / hips.len() as f32;
        let (rear, front) =
            hips.iter().fold((f32::MAX, f32::MIN), |(rear, front), hip| (rear.min(hip.z), front.max(hip.z)));
        let mut trunk = Self {
            segments: vec![Segment { origin: centre, joined: None, span: [0.0; 2] }],
            lead: 0.0,
            of_joint: vec![0; rig.skeleton().len()],
            of_chain: vec![0; rig.chains().len()],
        };
        if front - rear > LONGEST_RIGID * size || hips.len() > MOST_RIGID_LEGS {
            trunk.divide(rig, centre, front, size);
        }
        trunk
    }

    /// Gives each joint of the pelvis and spines that lies behind the front hips its own segment.
    fn divide(&mut self, rig: &Rig, centre: Vec3, front: f32, size: f32) {
        let at = |joint| rig.skeleton().rest_position(joint);
        let is_trunk = |node: usize| matches!(rig.nodes()[node].kind, NodeKind::Pelvis | NodeKind::Spine);
        // Each link runs from a joint to the one that it carries.
        let mut links: Vec<(usize, usize)> = Vec::new();
        for chain in rig.chains().iter().filter(|chain| is_trunk(chain.node)) {
            let carriers = chain.anchor.into_iter().chain(chain.joints.iter().copied());
            links
                .extend(carriers.zip(chain.joints.iter().copied().skip(usize::from(chain.anchor.is_none()))));
        }
        let legs =
            rig.legs().iter().map(|leg| (rig.chains()[leg.chain].points[0].z, trunk_anchor(rig, leg.chain)));
        let Some((_, first)) = legs.max_by(|a, b| a.0.total_cmp(&b.0)) else { return };
        let lead = front - 0.2 * size;

        let mut placed = vec![(first, 0)];
        let mut next = 0;
        while let Some(&(joint, segment)) = placed.get(next) {
            next += 1;
            self.of_joint[joint] = segment;
            for &(carrier, carried) in &links {
                let other = if carrier == joint { carried } else { carrier };
                if (carrier != joint && carried != joint) || placed.iter().any(|&(seen, _)| seen == other) {
                    continue;
                }
                if at(other).z > at(joint).z - 0.02 * size {
                    placed.push((other, segment));
                    continue;
                }
                // A joint turns about itself, so the pivot is always the carried one of the two.
                let beyond = links
                    .iter()
                    .filter(|link| link.0 == other)
                    .map(|link| at(link.1).z)
                    .fold(at(other).z, f32::min);
                let ends = if carried == other { [at(other).z, beyond] } else { [at(joint).z, at(other).z] };
                let span = [lead - ends[0], (lead - ends[1]).max(lead - ends[0] + 0.2 * size)];
                let origin = centre.with_z((ends[0] + ends[1]) / 2.0);
                placed.push((other, self.segments.len()));
                self.segments.push(Segment { origin, joined: Some((segment, at(carried))), span });
            }
        }
        if self.bends() {
            self.segments[0].origin.z = lead;
            self.lead = lead - centre.z;
            for chain in 0..rig.chains().len() {
                self.of_chain[chain] = self.of_joint[trunk_anchor(rig, chain)];
            }
        }
    }

    pub fn bends(&self) -> bool {
        self.segments.len() > 1
    }

    pub fn segment_of(&self, chain: usize) -> usize {
        self.of_chain[chain]
    }

    /// How far behind the lead its last segment ends.
    pub fn length(&self) -> f32 {
        self.segments.iter().map(|segment| segment.span[1]).fold(0.0, f32::max)
    }

    /// How far a segment is behind the lead.
    pub fn behind(&self, segment: usize) -> f32 {
        self.segments[0].origin.z - self.segments[segment].origin.z
    }

    /// Lays the segments along the trail behind `lead`, jointed as the skeleton is.
    pub fn lay(&self, lead: Frame, trail: &Trail, frames: &mut [Frame]) {
        frames[0] = lead;
        for (index, segment) in self.segments.iter().enumerate() {
            let Some((ahead, pivot)) = segment.joined else { continue };
            let [near, far] = segment.span.map(|behind| trail.at(lead, behind));
            let along = near.rotation.lerp(far.rotation, 0.5);
            let joint = frames[ahead].transform_point(pivot - self.segments[ahead].origin);
            // Aimed from where its joint really is, so that errors do not add up along the body.
            let front = joint - along * (pivot - segment.origin).with_z(0.0);
            let chord = (front - far.position).normalize_or(along * Vec3::Z);
            let rotation = (Quat::from_rotation_arc(along * Vec3::Z, chord) * along).normalize();
            frames[index] = Frame::new(joint + rotation * (segment.origin - pivot), rotation);
        }
    }
}

/// The joint of the pelvis or a spine from which a chain hangs, through any chains between.
fn trunk_anchor(rig: &Rig, chain: usize) -> usize {
    let mut chain = &rig.chains()[chain];
    while let Some(anchor) = chain.anchor {
        let Some(above) = rig.chains().iter().find(|above| above.joints.contains(&anchor)) else { break };
        if matches!(rig.nodes()[above.node].kind, NodeKind::Pelvis | NodeKind::Spine) {
            return anchor;
        }
        chain = above;
    }
    rig.pelvis()
}
