//! What can be switched on, and the marks that each switch draws.

use glam::Vec3;
use legwork_skeleton::{NodeKind, RigChain};
use legwork_surface::Surface;

use crate::marks::{Ink, Marks, Strokes};
use crate::{Actor, Show, Viewer};

/// Seconds either side of the playhead for which footholds and swings are drawn: a stride or two.
const STEPS_SHOWN: f64 = 1.2;
/// The radius of a foothold's ring, in leg lengths.
const FOOTHOLD: f32 = 0.045;
/// Marks on a surface are raised this many leg lengths, so that it does not swallow them.
const RAISED: f32 = 0.01;
/// The most points of a trail, however long the show.
const TRAIL_POINTS: usize = 600;
/// How many spacings from the camera's target nav cells are drawn; more would be a fog.
const NAV_REACH: f32 = 9.0;
/// Up to this many actors are all marked. Of more, only the chosen one is.
const MOST_MARKED: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Switch {
    Skin,
    Skeleton,
    BendPlanes,
    Steps,
    Path,
    Nav,
    Parts,
    Footfalls,
    Former,
    Cutaway,
}

impl Switch {
    /// Each with its label and what it shows, in the order of the keys 1 to 9 and 0.
    pub const ALL: [(Self, &str, &str); 10] = [
        (Self::Skin, "Skin", "The character's meshes"),
        (Self::Skeleton, "Skeleton", "The rig's chains, coloured by the kind of their node"),
        (Self::BendPlanes, "Bend planes", "The plane that each limb bends in, and where its middle points"),
        (Self::Steps, "Footholds, arcs", "Where feet land, and the way between, with a dot a frame"),
        (Self::Path, "Path", "The planned path in green, and the pelvis's own in black"),
        (Self::Nav, "Nav cells", "The cells near the camera's target, each with its blended normal"),
        (Self::Parts, "Body parts", "The shapes that a ragdoll of this body is made of"),
        (Self::Footfalls, "Footfalls", "A bar for each time that a foot is planted"),
        (Self::Former, "Previous save", "The skeleton and arcs as they were before the last save"),
        (Self::Cutaway, "Cut away", "Opens the level where it hides the chosen actor"),
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Switches(pub u16);

impl Default for Switches {
    fn default() -> Self {
        Self([Switch::Skin, Switch::Footfalls, Switch::Cutaway].map(|on| 1 << on as u16).iter().sum())
    }
}

impl Switches {
    pub fn is_on(self, switch: Switch) -> bool {
        self.0 & 1 << switch as u16 != 0
    }

    pub fn flip(&mut self, switch: Switch) {
        self.0 ^= 1 << switch as u16;
    }
}

/// Everything that is switched on. `skinless` are the actors that would otherwise not be seen at all.
pub(crate) fn marks(viewer: &Viewer, skinless: &[usize]) -> Marks {
    let (mut marks, frame, is_on) =
        (Marks::default(), viewer.frame(), |switch| viewer.switches.is_on(switch));
    let Some(show) = viewer.show() else { return marks };
    for actor in skinless.iter().map(|&index| &show.actors[index]) {
        let ink = |chain: &RigChain| Ink::of_side(actor.rig().nodes()[chain.node].side);
        bones(actor, frame, |chain, points| marks.among.polyline(points, 2.5, ink(chain)));
    }
    let is_marked = |&(index, _): &(usize, _)| show.actors.len() <= MOST_MARKED || index == viewer.chosen;
    for (_, actor) in show.present(frame).filter(is_marked) {
        if let Some(former) = viewer.former.as_ref().filter(|_| is_on(Switch::Former))
            && let Some(before) = former.actors.iter().find(|before| before.name == actor.name)
        {
            let then = former.frame_at(viewer.clock.time);
            bones(before, then, |_, points| marks.over.polyline(points, 2.0, Ink::FORMER));
            if is_on(Switch::Steps) {
                steps(&mut marks.among, former, before, then, Some(Ink::FORMER));
            }
        }
        if is_on(Switch::Path) {
            path(&mut marks.among, actor, frame);
        }
        if is_on(Switch::Steps) {
            steps(&mut marks.among, show, actor, frame, None);
        }
        // With no skin they are drawn solid, in its place.
        if is_on(Switch::Parts) && is_on(Switch::Skin) {
            actor.parts(frame).for_each(|(corners, ink)| marks.tint(corners, ink.faded(0.2)));
        }
        if is_on(Switch::BendPlanes) {
            bend_planes(&mut marks, actor, frame);
        }
        if is_on(Switch::Skeleton) {
            skeleton(&mut marks.over, actor, frame);
        }
    }
    if let Some(actor) = viewer.actor() {
        if is_on(Switch::Nav) {
            nav_cells(&mut marks.among, actor, viewer.camera.target());
        }
        if show.actors.len() > 1 {
            let cut = viewer.cut();
            let (right, ahead) = cut.up.any_orthonormal_pair();
            marks.among.ring(
                cut.ground,
                [right, ahead].map(|axis| axis * actor.radius),
                1.5,
                Ink::DARK.faded(0.4),
            );
        }
    }
    marks
}

/// Visits each chain's points, from the joint that carries it to its contact point if it has one.
fn bones(actor: &Actor, frame: usize, mut visit: impl FnMut(&RigChain, &[Vec3])) {
    for (index, chain) in actor.rig().chains().iter().enumerate() {
        let anchor = chain.anchor.map(|joint| actor.at(frame).joint(joint).position);
        let sole =
            actor.rig().legs().iter().find(|leg| leg.chain == index).map(|leg| actor.contact(frame, leg));
        visit(chain, &anchor.into_iter().chain(actor.points(frame, chain)).chain(sole).collect::<Vec<_>>());
    }
}

fn skeleton(strokes: &mut Strokes, actor: &Actor, frame: usize) {
    let ink = |chain: &RigChain| Ink::of_kind(actor.rig().nodes()[chain.node].kind).1;
    // A dark edge keeps any colour legible on any skin.
    bones(actor, frame, |_, points| strokes.polyline(points, 4.5, Ink::DARK));
    bones(actor, frame, |chain, points| strokes.polyline(points, 2.5, ink(chain)));
    for chain in actor.rig().chains().iter().rev() {
        let width = if chain.anchor.is_none() { 10.0 } else { 5.5 };
        for point in chain.joints.iter().map(|&joint| actor.at(frame).joint(joint).position) {
            strokes.dot(point, width + 2.5, Ink::DARK);
            strokes.dot(point, width, ink(chain));
        }
    }
}

fn bend_planes(marks: &mut Marks, actor: &Actor, frame: usize) {
    for chain in actor.rig().chains().iter().filter(|chain| chain.points.len() > 2) {
        let node = &actor.rig().nodes()[chain.node];
        if !matches!(node.kind, NodeKind::Limb(_)) {
            continue;
        }
        let (points, ink) = (actor.points(frame, chain), Ink::of_side(node.side));
        let (root, end) = (points[0], points[points.len() - 1]);
        points[1..].windows(2).for_each(|pair| marks.tint([root, pair[0], pair[1]], ink.faded(0.35)));
        marks.over.polyline(&points, 1.5, ink);
        marks.over.line(root, end, 1.0, ink);
        // Taken from the upper bone, since the joints of a straight limb give no plane.
        let normal = actor.at(frame).joint(chain.joints[0]).rotation * chain.bend_normal;
        let outwards = normal.cross(end - root).normalize_or_zero();
        let bulge = |points: &[Vec3], outwards: Vec3| {
            points.iter().map(|&point| (point - points[0]).dot(outwards)).sum::<f32>()
        };
        let at_rest = bulge(&chain.points, chain.bend_normal.cross(chain.end() - chain.points[0]));
        let outwards = if at_rest > 0.0 { outwards } else { -outwards };
        let knee = points[1..points.len() - 1]
            .iter()
            .copied()
            .max_by(|a, b| a.dot(outwards).total_cmp(&b.dot(outwards)));
        let pole = knee.unwrap_or(root) + outwards * chain.length * 0.2;
        marks.over.line(knee.unwrap_or(root), pole, 1.5, ink);
        marks.over.dot(pole, 6.0, ink);
    }
}

fn steps(strokes: &mut Strokes, show: &Show, actor: &Actor, frame: usize, ink: Option<Ink>) {
    let reach = show.frame_at(STEPS_SHOWN);
    let frames = actor.around(frame, reach);
    for (index, leg) in actor.rig().legs().iter().enumerate() {
        let ink = ink.unwrap_or(Ink::of_side(actor.rig().nodes()[leg.node].side));
        let ink_at = |other: usize| {
            ink.faded((1.6 * (1.0 - other.abs_diff(frame) as f32 / (reach + 1) as f32)).clamp(0.0, 1.0))
        };
        let foot = |at: usize| actor.contact(at, leg) + actor.at(at).up() * RAISED * actor.size;
        let is_planted = |at: usize| actor.at(at).planted[index];
        for at in (*frames.start()..*frames.end()).filter(|&at| !is_planted(at) || !is_planted(at + 1)) {
            strokes.line(foot(at), foot(at + 1), 1.5, ink_at(at));
            strokes.dot(foot(at), 3.5, ink_at(at));
        }
        let stances = actor.stances[index].iter();
        for &[first, last] in stances.filter(|[first, last]| first <= frames.end() && last >= frames.start())
        {
            let face = show.level.nearest(foot(first), actor.size * 0.1);
            let (right, ahead) = face.map_or(actor.at(first).up(), |face| face.normal).any_orthonormal_pair();
            let (axes, nearest) =
                ([right, ahead].map(|axis| axis * FOOTHOLD * actor.size), frame.clamp(first, last));
            strokes.ring(foot(first), axes, if nearest == frame { 3.5 } else { 1.5 }, ink_at(nearest));
        }
    }
}

fn path(strokes: &mut Strokes, actor: &Actor, frame: usize) {
    let frames = (0..actor.moments.len()).step_by(actor.moments.len() / TRAIL_POINTS + 1);
    strokes.polyline(&frames.map(|at| actor.pelvis(at)).collect::<Vec<_>>(), 1.2, Ink::DARK.faded(0.8));
    // The first path may be planned a frame after the actor is placed.
    let plan = actor.latest(frame.max(1), |moment| Some(&moment.plan).filter(|plan| !plan.is_empty()));
    if let Some(plan @ [.., goal]) = plan.map(Vec::as_slice) {
        strokes.polyline(plan, 3.0, Ink::PLAN);
        strokes.dot(*goal, 14.0, Ink::PLAN);
    }
}

fn nav_cells(strokes: &mut Strokes, actor: &Actor, near: Vec3) {
    let Some(volume) = actor.nav.as_deref() else { return };
    let reach = volume.spacing() * NAV_REACH;
    for cell in volume.cells().iter().filter(|cell| cell.position.distance_squared(near) < reach * reach) {
        // As a normal map is coloured, so that a turning normal shows as a change of hue.
        let colour = (cell.normal * 90.0 + 90.0).to_array().map(|channel| channel as u8);
        let ink = Ink(colour, (3.0 * (1.0 - cell.position.distance(near) / reach)).min(1.0));
        strokes.line(cell.position + cell.offset, cell.position, 1.0, Ink::DARK.faded(0.12 * ink.1));
        strokes.line(cell.position, cell.position + cell.normal * volume.spacing() * 0.4, 1.5, ink);
        strokes.dot(cell.position, 5.0, ink);
    }
}
