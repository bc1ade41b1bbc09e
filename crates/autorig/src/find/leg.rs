//! One leg: its hip, its ankle or tip, and how it meets the ground.

use glam::Vec3;
use legwork_skeleton::{Chain, Follower, Foot, Node};

use super::body::{degrees, least, likeness, mean};
use super::chains::Evidence;
use super::family;
use super::limbs::LegSeed;
use super::names::Place;

/// A first link shorter than this share of the rest of the leg only places the hip.
pub(super) const SHORT_LINK: f32 = 0.11;
/// So does one up to this share, if it leaves the middle of the body or runs level on an upright leg.
const LONG_LINK: f32 = 0.4;
/// A joint below this share of the leg's height is an ankle.
const ANKLE_HEIGHT: f32 = 0.2;
/// So is one below this share, if the bone after it slopes forwards as a foot does.
const HIGH_ANKLE_HEIGHT: f32 = 0.4;
/// So is one below this share that a family of names calls so, as in a big shoe. A bird's hock lies higher.
const NAMED_ANKLE_HEIGHT: f32 = 0.45;
/// A last joint has no tip if the one before it is below this share, and its skin lies within this angle of the way
/// back there, in degrees.
const FLAT_FOOT: f32 = 0.1;
const FOLDED: f32 = 20.0;
/// What is left of a sprawling leg after a joint is a foot from this share of its length, and else a claw.
const SHORTEST_FOOT: f32 = 0.1;
/// The thickness of the layer of skin that makes a flat sole, in leg lengths.
const SOLE_LAYER: f32 = 0.03;
/// The shares of a sole, from heel to toe, between which a joint is the ball of the foot.
const BALL: std::ops::Range<f32> = 0.3..0.85;
/// Two bones in line are not the halves of one if the shorter is this share of the longer.
const UNEVEN_HALVES: std::ops::Range<f32> = 0.3..0.85;
/// The thickness of the layer of skin that makes the point of a pointed leg, in leg lengths.
const POINT_LAYER: f32 = 0.003;

impl Evidence<'_> {
    /// Fills in a leg's chains and foot, and returns the joints that must follow its last bone.
    pub fn shape_leg(&self, node: &mut Node, seed: LegSeed, is_biped: bool) -> Option<Follower> {
        let body = self.body;
        // An animal's hock may be called its foot, so a family's names count only on a leg with one knee.
        let named = family::leg(body, seed.start).filter(|&[hip, knee, ankle]| {
            let is_plain = body.parent[knee] == Some(hip) && body.parent[ankle] == Some(knee);
            let is_keyed = seed.hip.or(seed.foot).is_some();
            is_biped && !is_keyed && (is_plain || body.names[ankle].is_stated)
        });
        let seed = LegSeed { hip: seed.hip.or(named.map(|joints| joints[0])), ..seed };
        let through = seed.foot.or(named.map(|joints| joints[2])).or(seed.hip).unwrap_or(seed.start);
        let path = body.path_through(seed.start, through);
        let last = path[path.len() - 1];
        let (end, ground) = (body.far[last], body.lowest(seed.start, Vec3::Y));
        let arcs = self.arcs(&path);
        let remaining = |index: usize| arcs[path.len() - 1] - arcs[index] + body.reach[last];
        let rise = |index: usize| body.at[path[index]].y - ground;
        let height = (0..path.len()).map(rise).fold(0.0, f32::max);
        // Skin that lies back along a foot on the ground was only weighted to that foot's far end.
        let folds_back = path.len() > 2 && {
            let (heel, toe) = (path.len() - 2, body.at[last]);
            rise(heel) < FLAT_FOOT * height && degrees(body.at[path[heel]] - toe, end - toe) < FOLDED
        };
        let end = if folds_back { body.at[last] } else { end };
        let middle = (0..path.len()).find(|&index| remaining(index) < 0.8 * remaining(0)).unwrap_or(0);
        // Under the body, with no knee above the hip. The first bones may only lead out sideways.
        let upright = (end - body.at[path[middle]]).x.abs() < 0.4 * height
            && (end - body.at[path[0]]).z.abs() < 0.9 * height
            && rise(0) > (0.4 * remaining(0)).max(0.9 * height);

        let place = |joint: Option<usize>| path.iter().position(|&on| Some(on) == joint);
        let keyed_foot = place(seed.foot).filter(|&foot| foot > 0);
        let bones =
            keyed_foot.unwrap_or(path.len() - usize::from(body.is_marker(last) || body.reach[last] == 0.0));
        let places_hip = |index: usize| {
            let [a, b, c] = [0, 1, 2].map(|step| path.get(index + step).map_or(end, |&joint| body.at[joint]));
            let (link, centre) = (b - a, body.at[body.top]);
            let share = link.length() / remaining(index + 1);
            let is_stub =
                share < SHORT_LINK && link.length() < 0.5 * b.distance(c) && degrees(link, c - b) > 5.0;
            let leaves_midline =
                (a.x - centre.x).abs() < 0.05 * link.length() && link.x.abs() > 0.1 * link.length();
            let leaves_centre = (a - centre).with_y(0.0).length() < 0.05 * link.length();
            // A crouching animal's thigh is level too, but comes after the link and does not run sideways.
            let is_level = upright
                && -link.y < 0.5 * link.length()
                && (index == 0 || link.x.abs() > 0.5 * link.length());
            // A sprawling animal's thigh runs sideways, as a link does.
            let is_thigh = body.names[path[index]].stem.ends_with("thigh")
                && !body.names[path[index + 1]].stem.starts_with("up");
            // An animal's shoulder blade lies in its chest, and comes before the bone that is named as the first.
            let stem = |index: usize| path.get(index).map_or("", |&joint| body.names[joint].stem.as_str());
            let is_blade = upright
                && stem(index).ends_with("shoulder")
                && bones > index + 3
                && (stem(index + 1).starts_with("upper") || stem(index + 1).ends_with("thigh"));
            body.coincide(a, b)
                || is_blade
                || body.names[path[index]].place == Some(Place::Girdle)
                || is_stub
                || (share < LONG_LINK && !is_thigh && (leaves_midline || leaves_centre || is_level))
        };
        let hip = place(seed.hip).unwrap_or_else(|| {
            (0..bones.saturating_sub(2)).find(|&index| !places_hip(index)).unwrap_or(bones.saturating_sub(2))
        });
        let length = remaining(hip);
        // Proportions give a person's ankle away even when the foot is off the ground.
        let has_human_foot = |index: usize| {
            let leg = arcs[index] - arcs[hip];
            let halves = |knee: usize| (0.42..0.58).contains(&((arcs[knee] - arcs[hip]) / leg));
            (hip + 1..index).any(halves) && (0.1 * leg..0.33 * leg).contains(&remaining(index))
        };
        let is_ankle = |&index: &usize| {
            let at = body.at[path[index]];
            let next = path.get(index + 1).map_or(end, |&joint| body.at[joint]);
            let slope = degrees(next - at, Vec3::NEG_Y);
            if body.is_marker(path[index]) && rise(index) < SOLE_LAYER * length {
                false
            } else if is_biped && has_human_foot(index)
                || named.is_some_and(|it| it[2] == path[index]) && rise(index) < NAMED_ANKLE_HEIGHT * height
            {
                true
            } else if upright {
                rise(index) < ANKLE_HEIGHT * height
                    || (rise(index) < HIGH_ANKLE_HEIGHT * height && slope > 35.0)
            } else {
                rise(index) < ANKLE_HEIGHT * height
                    && remaining(index) > SHORTEST_FOOT * length
                    && degrees(end - at, Vec3::NEG_Y) > 60.0
            }
        };
        let ankle = match keyed_foot {
            Some(foot) => {
                Some(foot).filter(|&foot| foot > hip + 1 && remaining(foot) > SHORTEST_FOOT * length)
            }
            // A foot that the file keeps apart for IK is the ankle, though a frog's shin lies as low.
            None => (hip + 2..path.len()).find(is_ankle).map(|ankle| {
                let apart = (ankle..path.len()).find(|&index| body.detached[path[index]]);
                apart.filter(|&foot| arcs[foot] - arcs[ankle] > SHORTEST_FOOT * length).unwrap_or(ankle)
            }),
        };

        node.auxiliary = Chain::new(path[..hip].to_vec());
        let mut follower = None;
        if let Some(ankle) = ankle {
            node.extension = Chain::new(path[hip..=ankle].to_vec());
            node.foot = Some(self.flat_foot(path[ankle], end, length, upright));
        } else {
            // A claw or a marker rides on the last bone, so that the leg ends where its skin does.
            let claw = (hip + 1..path.len()).find(|&index| remaining(index) < SHORTEST_FOOT * length);
            let claw = claw.filter(|_| body.has_skin).unwrap_or(path.len());
            let kept = (claw..path.len()).find(|&index| body.detached[path[index]]).unwrap_or(path.len());
            follower = path.get(kept).map(|&joint| Follower::new(joint, path[claw - 1]));
            node.extension = Chain::new(path[hip..kept].to_vec());
            node.extension.excluded = path[claw..kept].to_vec();
            let contact = if body.has_skin { self.point(path[claw - 1], end, length) } else { end };
            node.extension.tip =
                Some(contact).filter(|&tip| claw == hip + 1 || !body.coincide(tip, body.at[path[claw - 1]]));
            let outwards = (contact - body.at[path[hip]]).with_y(0.0);
            let direction = if upright { Vec3::Z } else { outwards.normalize_or(Vec3::Z) };
            node.foot = Some(Foot::pointed(contact, direction));
        }
        if (upright || is_biped) && ankle.is_some() {
            self.exclude_twists(&mut node.extension, is_biped);
            self.add_rolls(&mut node.extension);
        }
        self.set_bend_plane(&mut node.extension, (is_biped && upright).then_some(Vec3::Z));
        follower
    }

    /// Leaves only the joints that bend. A straight leg keeps its knee, and on an animal all its joints.
    fn exclude_twists(&self, chain: &mut Chain, is_biped: bool) {
        let joints = &chain.joints;
        let inner = 1..joints.len() - 1;
        let mut twists: Vec<usize> =
            inner.clone().filter(|&i| self.is_in_line([joints[i - 1], joints[i], joints[i + 1]])).collect();
        // An animal's knee may be straight by chance. Its twist joints cut their bones evenly.
        let length = |index: usize| self.body.at[joints[index]].distance(self.body.at[joints[index + 1]]);
        let is_chance = |index: usize| UNEVEN_HALVES.contains(&likeness(length(index - 1), length(index)));
        if !is_biped && matches!(twists[..], [only] if is_chance(only)) {
            twists.clear();
        }
        if twists.len() == inner.len() {
            let arcs = self.arcs(joints);
            let knee = least(inner, |index| (arcs[index] - 0.5 * arcs[joints.len() - 1]).abs());
            twists.retain(|&index| is_biped && Some(index) != knee);
        }
        chain.excluded = twists.into_iter().map(|index| joints[index]).collect();
    }

    fn flat_foot(&self, ankle: usize, end: Vec3, length: f32, upright: bool) -> Foot {
        let body = self.body;
        let (at, ground) = (body.at[ankle], body.lowest(ankle, Vec3::Y));
        let sole: Vec<Vec3> =
            body.points(ankle).filter(|point| point.y < ground + SOLE_LAYER * length).collect();
        let middle = mean(sole.iter().copied()).filter(|_| body.has_skin).unwrap_or(end);
        // The far corner of a foot's skin lies to one side, so bones say better where it points.
        let toe = body.main_path(ankle).pop().map_or(at, |last| body.end[last].unwrap_or(body.at[last]));
        let level = |to: Vec3| Some((to - at).with_y(0.0)).filter(|ahead| ahead.length() > 0.03 * length);
        let ahead = level(toe).or(level(middle).filter(|_| !upright)).map_or(Vec3::Z, Vec3::normalize);
        let along = |point: Vec3| (point - at).dot(ahead);
        let (back, front) = if body.has_skin && !sole.is_empty() {
            sole.iter()
                .fold((f32::MAX, f32::MIN), |(back, front), &p| (back.min(along(p)), front.max(along(p))))
        } else {
            // A heel reaches about a quarter as far behind the ankle as the toes do before it.
            (-0.25 * along(end).abs(), along(end).abs())
        };
        let aside =
            if body.has_skin { (middle - at).with_y(0.0).reject_from_normalized(ahead) } else { Vec3::ZERO };
        let on_sole = |distance: f32| (at + aside + ahead * distance).with_y(ground);
        // A walker's heel lifts about the contact point, so that is the ball of the foot.
        let share = |distance: f32| (distance - back) / (front - back);
        let mut toes = body.main_path(ankle).into_iter().skip(1).map(|joint| along(body.at[joint]));
        let ball = toes.find(|&toe| toe > 0.0 && BALL.contains(&share(toe)));
        Foot::flat(on_sole(ball.unwrap_or(back + (front - back) * BALL.end)), on_sole(back), on_sole(front))
    }

    /// The point of the skin that a pointed leg stands on.
    fn point(&self, last: usize, end: Vec3, length: f32) -> Vec3 {
        // Only skin near the end counts, since a raised leg is lowest somewhere else.
        let nearest = self.body.points(last).map(|point| point.distance(end)).fold(f32::MAX, f32::min);
        let near: Vec<Vec3> =
            self.body.points(last).filter(|p| p.distance(end) < nearest + SHORTEST_FOOT * length).collect();
        let ground = near.iter().map(|point| point.y).fold(f32::MAX, f32::min);
        let lowest = mean(near.iter().copied().filter(|point| point.y < ground + POINT_LAYER * length));
        lowest.filter(|_| nearest < SHORTEST_FOOT * length).map_or(end, |point| point.with_y(ground))
    }
}
