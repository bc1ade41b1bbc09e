//! Leaps between any two surfaces. They are links between clusters, like Detour's off-mesh connections, but found
//! and not authored. A search over those gives the first leap of a way, and the walk to it is planned as any other.

mod arc;
mod links;

use glam::Vec3;
use legwork_surface::Level;

use crate::graph::Offers;
use crate::{Agent, Exclusion, Location, NavVolume, Search, Spot};
use arc::Leaper;
pub(crate) use links::LeapCache;
use links::{Known, Link, Linker};

/// The clusters that one search may visit, and the work of each, in cells visited.
const MOST_CLUSTERS: usize = 20_000;
const CLUSTER_WORK: u64 = 10;
/// A leap is lined up with the way so many clusters before it and after.
const LINED_UP: usize = 2;
/// The cosine within which it keeps to the faces that the search chose.
const ALIKE: f32 = 0.9;
/// In bake heights: an agent's measures are rounded to this, so that a crowd of about one size shares its leaps.
const ROUNDING: f32 = 1.0 / 8.0;

/// A jump from one surface to another.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Leap {
    /// Where it takes off.
    pub from: Spot,
    /// Where it lands.
    pub to: Spot,
    /// How far the middle of its parabola is above the straight line, in metres. Under a gravity of `g` it lasts
    /// the root of `8 * rise / g` seconds.
    pub rise: f32,
    /// About how long the way is from its take-off on, in metres.
    pub onwards: f32,
}

impl Leap {
    /// The easiest arc between two spots that is within the agent's [`leap`](Agent::leap), leaves and meets the
    /// surfaces squarely enough, and keeps its body clear of the level. Whether it can stand on them is not asked.
    pub fn between(level: &Level, agent: &Agent, from: Spot, to: Spot) -> Option<Self> {
        let rise = Leaper::of(agent, |length| length).rise(level, from, to)?;
        Some(Self { from, to, rise, onwards: from.point.distance(to.point) })
    }
}

impl NavVolume {
    /// The first leap of the best way between two places, for an agent that can [leap](Agent::leap). `None` if that
    /// way is all on foot, or there is none. [Plan](Self::plan) the walk to it, and ask again on landing.
    ///
    /// No leap starts or ends in a ball that is to be avoided.
    pub fn next_leap(
        &self,
        level: &Level,
        agent: &Agent,
        from: impl Into<Location>,
        to: impl Into<Location>,
        avoid: &[Exclusion],
        search: &mut Search,
    ) -> Option<Leap> {
        let ways = &*self.ways_for(level, agent).filter(|_| agent.leap > 0.0)?;
        let view = self.view(level)?;
        let level = view.baked;
        let [start, _] = self.berths(level, ways, view.place(from.into()), None);
        let goals = self
            .berths(level, ways, view.place(to.into()), None)
            .map(|side| side.filter(|berth| berth.is_as_asked));
        let (start, goal) = (start?, goals[0].or(goals[1])?.spot.point);
        let goals = goals.map(|berth| berth.map(|berth| ways.stop(berth.cell).cluster));

        // Rounded up, so that what clears the level for the kind does for each of it.
        let unit = ROUNDING * self.height;
        let known = Known::of(self, ways, Leaper::of(agent, |length| (length / unit).ceil() * unit));
        let linker = Linker { nav: self, level, ways, known: &known };
        let is_allowed = |link: &Link| {
            let is_in = |ball: &Exclusion, spot: Spot| {
                ball.centre.distance(spot.point + spot.normal * agent.preferred) < ball.radius
            };
            !avoid.iter().any(|ball| is_in(ball, link.from) || is_in(ball, link.to))
        };
        let leaps = |from: u32| linker.links(from).iter().filter(|link| is_allowed(link));
        let steps = |from, offers: &mut Offers<'_, u32>| {
            offers.extend(ways.crossings(from).iter().copied());
            offers.extend(leaps(from).map(|link| (link.cluster, link.cost)));
        };
        let centre = |cluster: u32| ways.cluster(cluster).centre;
        let estimate = |cluster: u32| ways.cheapest * centre(cluster).distance(goal);
        let (closed, first) = (&mut search.clusters, ways.stop(start.cell).cluster);
        closed.reset(ways.clusters.len());
        let route = closed.astar(first, MOST_CLUSTERS, steps, |at| goals.contains(&Some(at)), estimate);
        search.add_work(CLUSTER_WORK * search.clusters.nodes().len() as u64);

        // A link is kept only if it is cheaper than the walk, so where there is one it was taken.
        let route = route?.1;
        let link_at =
            |index: usize| Some((index, *leaps(route[index]).find(|it| it.cluster == route[index + 1])?));
        let (index, link) = (0..route.len() - 1).find_map(link_at)?;
        let place = |cluster: Option<&u32>, end: Vec3| cluster.map_or(end, |&cluster| centre(cluster));
        let before = index.checked_sub(LINED_UP).filter(|&before| before > 0).map(|before| &route[before]);
        let after = route[..route.len() - 1].get(index + 1 + LINED_UP);
        let ends = [place(before, start.spot.point), place(after, goal)];
        // Centres are a rough measure, so a neighbour of either cluster may have a better place.
        let mut pair = [route[index], link.cluster];
        let mut link = linker.between(pair, ends, f32::MAX).filter(is_allowed).unwrap_or(link);
        for side in 0..2 {
            for &(neighbour, _) in ways.crossings(pair[side]) {
                let mut other = pair;
                other[side] = neighbour;
                let is_alike = |new: &Link| {
                    new.from.normal.dot(link.from.normal).min(new.to.normal.dot(link.to.normal)) > ALIKE
                };
                if let Some(better) =
                    linker.between(other, ends, link.cost).filter(is_allowed).filter(is_alike)
                {
                    (pair, link) = (other, better);
                }
            }
        }

        let between = route[..route.len() - 1].iter().skip(index + 2).map(|&cluster| centre(cluster));
        let corners = [link.to.point].into_iter().chain(between).chain([goal]);
        let (_, onwards) =
            corners.fold((link.from.point, 0.0), |(last, sum), next| (next, sum + last.distance(next)));
        Some(Leap { from: view.spot(link.from), to: view.spot(link.to), rise: link.rise, onwards })
    }
}
