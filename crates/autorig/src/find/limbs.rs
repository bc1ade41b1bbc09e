//! Tells the trunk from the limbs that leave it, measures those, and pairs them.

use glam::Vec3;

use super::body::{Body, degrees, likeness};
use super::family;
use super::names::{Place, Role};
use super::weights::ramp;

/// The least length of a limb, as a share of the body's span. A centipede's legs are that short.
const SHORTEST: f32 = 0.02;
/// The most limbs that are weighed, longest first: twice what the longest built centipede has.
const MOST_LIMBS: usize = 128;
/// Twins start within this share of their length from each other's image.
const TWIN_GAP: f32 = 0.55;

/// The joints of a leg, as far as they are known before it is measured.
#[derive(Clone, Copy)]
pub(super) struct LegSeed {
    /// The first joint that belongs to this leg alone.
    pub start: usize,
    /// Set by a name key.
    pub hip: Option<usize>,
    pub foot: Option<usize>,
}

impl LegSeed {
    pub fn new(start: usize) -> Self {
        Self { start, hip: None, foot: None }
    }
}

/// A branch that leaves the trunk, measured on a body that is upright and faces along Z.
#[derive(Clone)]
pub(super) struct Branch {
    pub start: usize,
    pub path: Vec<usize>,
    /// Its joints and its tip, with none twice.
    pub points: Vec<Vec3>,
    pub length: f32,
    pub is_lateral: bool,
    has_link: bool,
    /// The height of its highest joint, and of the lowest skin of its outer part.
    pub top: f32,
    pub low: f32,
    /// What its names call it.
    pub role: Option<Role>,
    /// Whether a family of names calls it a leg.
    pub is_family_leg: bool,
    /// Whether the file's own map has it.
    pub is_stated: bool,
}

impl Branch {
    pub fn new(body: &Body, start: usize, is_lateral: bool) -> Self {
        let (path, length) = (body.main_path(start), body.reach[start]);
        let mut points: Vec<Vec3> = path.iter().map(|&joint| body.at[joint]).collect();
        points.push(body.far[start]);
        points.dedup_by(|a, b| a.distance(*b) <= 0.01 * length);
        let outer = path.iter().rfind(|&&joint| body.reach[joint] > 0.25 * length).unwrap_or(&start);
        let end = body.far[start];
        let near_end = body.points(*outer).filter(|point| point.distance(end) < 0.4 * length);
        let count = |roles: &[Role]| {
            path.iter().filter(|&&joint| body.names[joint].role.is_some_and(|it| roles.contains(&it))).count()
        };
        let (legs, arms) = (count(&[Role::Leg, Role::Foot]), count(&[Role::Arm, Role::Hand]));
        let role = match path.iter().take(2).find_map(|&joint| body.names[joint].role) {
            _ if count(&[Role::Wing]) > legs.max(arms) => Some(Role::Wing),
            _ if arms > legs => Some(Role::Arm),
            _ if legs > 0 => Some(Role::Leg),
            // A scarf or a tie may be longer than the head.
            _ if body.names[start].role.is_none() && body.names[start].place == Some(Place::Neck) => {
                Some(Role::Head)
            }
            Some(Role::Accessory)
                if body.names[start].place == Some(Place::Back)
                    && body.names[start].role.is_none()
                    && body.children[start].len() > 1 =>
            {
                None
            }
            first => first,
        };
        let aside = |index: usize| (points[index].x - body.at[body.top].x).abs();
        Self {
            start,
            has_link: points.len() > 3 && aside(0) < 0.25 * aside(1),
            top: points.iter().map(|point| point.y).fold(f32::MIN, f32::max),
            low: near_end.map(|point| point.y).reduce(f32::min).unwrap_or(end.y),
            is_family_leg: family::leg(body, start).is_some(),
            is_stated: path.iter().any(|&joint| body.names[joint].is_stated),
            path,
            points,
            length,
            is_lateral,
            role,
        }
    }

    pub fn root(&self) -> Vec3 {
        self.points[0]
    }

    /// Where it bends from: its root, or past a link that only leads out from the middle of the body.
    pub fn hip(&self) -> Vec3 {
        self.points[usize::from(self.has_link)]
    }

    pub fn end(&self) -> Vec3 {
        self.points[self.points.len() - 1]
    }

    pub fn middle(&self) -> Vec3 {
        self.points.iter().sum::<Vec3>() / self.points.len() as f32
    }

    fn bones(&self) -> impl Iterator<Item = Vec3> + '_ {
        self.points.windows(2).map(|ends| ends[1] - ends[0])
    }

    /// How far it is a smooth row of three or more equal bones, as hair and cloth are.
    pub fn strand(&self) -> f32 {
        let bones: Vec<Vec3> = self.bones().collect();
        if bones.len() < 3 {
            return 0.0;
        }
        // The last bone's length may be only a guess from its skin.
        let even = bones[..bones.len() - 1].windows(2).map(|two| likeness(two[0].length(), two[1].length()));
        let bend = bones.windows(2).map(|two| degrees(two[0], two[1])).fold(0.0, f32::max);
        ramp(even.fold(1.0, f32::min), 0.6, 0.85) * ramp(bend, 35.0, 20.0)
    }

    /// How far it stands under the body, and does not sprawl.
    pub fn upright(&self) -> f32 {
        ramp((self.root().y - self.end().y) / self.length, 0.45, 0.65)
    }

    /// How far its first three bones are as long as another's, whatever either holds beyond them.
    pub fn begins_like(&self, other: &Self) -> f32 {
        let bones = self.bones().zip(other.bones()).take(3).map(|(a, b)| likeness(a.length(), b.length()));
        ramp(bones.fold(1.0, f32::min), 0.55, 0.75)
    }

    /// How far it is built like another: as many bones, in the same proportions, and about as long.
    pub fn kinship(&self, other: &Self) -> f32 {
        if self.points.len() != other.points.len() {
            return 0.0;
        }
        let shares = self
            .bones()
            .zip(other.bones())
            .map(|(a, b)| a.length() / self.length - b.length() / other.length);
        ramp(shares.map(f32::abs).fold(0.0, f32::max), 0.2, 0.1)
            * ramp(likeness(self.length, other.length), 0.55, 0.8)
            * ramp((self.strand() - other.strand()).abs(), 0.9, 0.5)
    }
}

/// A limb with its twin, if it has one. The two are of one kind.
pub(super) struct Pair {
    /// The one that is measured. Of twins it is the one with fewer joints, and so with no prop, or else the lower.
    pub limb: Branch,
    pub twin: Option<Branch>,
}

impl Pair {
    pub fn both(&self) -> impl Iterator<Item = &Branch> {
        std::iter::once(&self.limb).chain(&self.twin)
    }
}

/// The limbs at the sides of the trunk, and the plain ones on its middle, such as a tail or a fifth leg.
pub(super) fn pairs(body: &Body) -> Vec<Pair> {
    let (mut starts, mut open) = (Vec::new(), vec![body.top]);
    while let Some(joint) = open.pop() {
        for &child in &body.children[joint] {
            if is_lateral(body, child) {
                starts.extend(split_stalk(body, child).into_iter().map(|start| (start, true)));
            } else {
                let is_row = || body.below(child).into_iter().all(|joint| body.children[joint].len() < 2);
                starts.extend((body.children[joint].len() > 1 && is_row()).then_some((child, false)));
                open.push(child);
            }
        }
    }
    starts
        .retain(|&(it, _)| body.reach[it] > SHORTEST * body.span() && (body.count[it] > 1 || body.has_skin));
    starts.sort_by(|a, b| body.reach[b.0].total_cmp(&body.reach[a.0]));
    starts.truncate(MOST_LIMBS);
    let limbs: Vec<Branch> =
        starts.into_iter().map(|(start, lateral)| Branch::new(body, start, lateral)).collect();

    let middle = body.at[body.top].x;
    let sides: Vec<bool> = limbs.iter().map(|limb| is_left(body, limb.start)).collect();
    let misfit = |a: usize, b: usize| {
        let (one, other) = (&limbs[a], &limbs[b]);
        if !(one.is_lateral && other.is_lateral && sides[a] != sides[b]) {
            return f32::MAX;
        }
        let gap = |a: Vec3, b: Vec3| a.with_x(2.0 * middle - a.x).distance(b) / one.length.max(other.length);
        // Twins may be posed apart, or hold different things, so their ends only break ties.
        gap(one.root(), other.root()) + 0.1 * (gap(one.end(), other.end()) + 1.0 - one.kinship(other))
    };
    let mut twins: Vec<(f32, usize, usize)> = (0..limbs.len())
        .flat_map(|a| (0..a).map(move |b| (a, b)))
        .map(|(a, b)| (misfit(a, b), a, b))
        .collect();
    twins.retain(|twins| twins.0 < TWIN_GAP);
    twins.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut limbs: Vec<Option<Branch>> = limbs.into_iter().map(Some).collect();
    let mut pairs = Vec::new();
    for (_, a, b) in twins {
        if let (Some(one), Some(other)) = (limbs[a].clone(), limbs[b].clone()) {
            (limbs[a], limbs[b]) = (None, None);
            let is_first = (body.count[one.start], one.low) <= (body.count[other.start], other.low);
            let (limb, twin) = if is_first { (one, other) } else { (other, one) };
            pairs.push(Pair { limb, twin: Some(twin) });
        }
    }
    pairs.extend(limbs.into_iter().flatten().map(|limb| Pair { limb, twin: None }));
    pairs
}

/// Whether a branch leaves the trunk sideways. The body faces along Z.
pub(super) fn is_lateral(body: &Body, branch: usize) -> bool {
    let Some(parent) = body.parent[branch] else { return false };
    let aside = |joint: usize| (body.centre[joint].x + body.far[joint].x) / 2.0 - body.at[parent].x;
    let bulk = |joint: usize| body.centre[joint].x - body.at[parent].x;
    let length = body.length(branch);
    if has_image(body, branch) {
        return true;
    }
    if body.children[parent].len() < 2 || holds_twins(body, branch, body.at[parent].x) {
        return false;
    }
    let has_twin = body.children[parent].iter().any(|&other| {
        likeness(length, body.length(other)) > 0.6
            && bulk(branch) * bulk(other) < 0.0
            // A neck and a tail may lean opposite ways too, but they part far more along the body.
            && (bulk(branch) - bulk(other)).abs() > 0.25 * (body.centre[branch] - body.centre[other]).z.abs()
            && likeness(bulk(branch).abs(), bulk(other).abs()) > 0.4
            && likeness(body.count[branch] as f32, body.count[other] as f32) > 0.3
 && !has_image(body, other)
    });
    if has_twin && bulk(branch).abs() > 0.02 * length {
        return true;
    }
    // With no twin it must set out sideways, which a curled tail does not.
    let away = body.main_path(branch).into_iter().map(|joint| body.at[joint] - body.at[parent]);
    let first = away.chain([body.far[branch] - body.at[parent]]).find(|step| step.length() > 0.05 * length);
    // Limbs may all start from one point in the middle, some way from their parent.
    let bone = body.main_path(branch).get(1).map(|&next| body.at[next] - body.at[branch]);
    let fans_out =
        aside(branch).abs() > 0.3 * length && bone.is_some_and(|bone| bone.x.abs() > 0.8 * bone.length());
    fans_out
        || aside(branch).abs() > 0.15 * length && first.is_some_and(|step| step.x.abs() > 0.4 * step.length())
}

/// Wherever they are posed and whatever they hold, twins start as each other's image.
pub(super) fn has_image(body: &Body, branch: usize) -> bool {
    body.parent[branch].is_some_and(|parent| {
        (body.at[branch].x - body.at[parent].x).abs() > 0.005 * body.length(branch)
            && body.children[parent].iter().any(|&other| are_images(body, branch, other))
    })
}

/// Whether a limb sets out to the left of the trunk. It may end on either side.
pub(super) fn is_left(body: &Body, start: usize) -> bool {
    let middle = body.at[body.top].x;
    let mut asides = body.main_path(start).into_iter().map(|joint| body.at[joint].x - middle);
    asides.find(|aside| aside.abs() > 0.06 * body.reach[start]).unwrap_or(body.far[start].x - middle) > 0.0
}

/// Whether a branch starts on the plane x = `middle` and forks there to both sides. Such is the trunk, however
/// lopsided its limbs make it.
fn holds_twins(body: &Body, branch: usize, middle: f32) -> bool {
    let near = 0.02 * body.length(branch);
    let is_on_plane = |joint: usize| (body.at[joint].x - middle).abs() < near;
    let forks = |joint: usize| {
        let leaves =
            |side: f32| body.children[joint].iter().any(|&it| (body.centre[it].x - middle) * side > near);
        is_on_plane(joint) && leaves(1.0) && leaves(-1.0)
    };
    is_on_plane(branch) && body.below(branch).into_iter().any(forks)
}

/// The limbs in a lateral branch: itself, unless it is only a short stalk that several share. If its twin is one
/// limb then so is it, whatever is strapped to it.
pub(super) fn split_stalk(body: &Body, branch: usize) -> Vec<usize> {
    let limbs = shared_by(body, branch);
    let Some(parent) = body.parent[branch].filter(|_| limbs.len() > 1) else { return limbs };
    let mut twins = body.children[parent].iter().copied().filter(|&other| are_images(body, branch, other));
    let is_whole =
        |twin: usize| body.count[twin] * 3 > body.count[branch] && shared_by(body, twin).len() == 1;
    if twins.clone().count() == 1 && twins.all(is_whole) { vec![branch] } else { limbs }
}

/// Whether two joints with one parent start as each other's image.
fn are_images(body: &Body, one: usize, other: usize) -> bool {
    let parent = body.parent[one].map_or(Vec3::ZERO, |parent| body.at[parent]);
    let from = body.at[one] - parent;
    from.reflect(Vec3::X).distance(body.at[other] - parent) < 0.3 * from.x.abs()
}

fn shared_by(body: &Body, branch: usize) -> Vec<usize> {
    let (mut limbs, mut open) = (Vec::new(), vec![branch]);
    while let Some(start) = open.pop() {
        let mut travelled = 0.0;
        let fork = body.main_path(start).into_iter().find(|&joint| {
            travelled += body.offset(joint);
            let long = |&&child: &&usize| {
                body.count[child] > 1 && body.reach[child] > (0.55 * body.reach[joint]).max(2.5 * travelled)
            };
            body.children[joint].iter().filter(long).count() > 1
        });
        match fork {
            Some(fork) => open.extend(body.children[fork].iter().rev()),
            None => limbs.push(start),
        }
    }
    limbs
}
