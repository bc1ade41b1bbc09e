//! Paths between random points that are connected.

use std::hint::black_box;

use glam::Vec3;
use legwork_nav::{Agent, NavVolume, Outcome, Path, Search, Spot};
use legwork_surface::Level;
use petgraph::algo::astar;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::recast::NavMesh;
use crate::table::Figure::{self, Metres, Seconds};
use crate::table::{Target, compare};
use crate::{Data, Result, bakes, crowds, race};

/// In metres.
const SPACING: f32 = 0.5;

pub fn in_dungeon(data: &Data) -> Result {
    let ((mesh, level), (settings, leg_length)) = (data.dungeon()?, bakes::spaced(SPACING));
    let nav = NavVolume::bake(&level, &settings)?;
    let (place, targets) = (crowds::hall(&level), [Target::AtMost(0.05), Target::AtMost(1.1)]);
    let ours = against_flat_search(data, "the dungeon at 0.5 m", (&level, &nav), leg_length, place, targets)?;

    let floors = NavMesh::bake(&mesh);
    let pairs = std::iter::repeat_with(|| [floors.random_point(), floors.random_point()]);
    let pairs: Vec<_> = pairs.filter(|&[from, to]| floors.find_path(from, to)).take(1000).collect();
    let mut search = || pairs.iter().for_each(|&[from, to]| assert!(floors.find_path(from, to)));
    let theirs = Seconds(race::fastest(9, [&mut search])[0] / pairs.len() as f64);
    compare("That path", ours, ("Detour, floors only", theirs), Target::AtMost(20.0));
    Ok(())
}

/// Prints time and length against A* over the same cells and links, and gives our time.
pub fn against_flat_search(
    data: &Data,
    name: &str,
    (level, nav): (&Level, &NavVolume),
    leg_length: f32,
    (centre, radius): (Vec3, f32),
    [time_target, length_target]: [Target; 2],
) -> Result<Figure> {
    let (agent, count, graph) = (Agent::for_leg_length(leg_length), data.effort(40, 200), graph(nav));
    let nearest = |spot: &Spot| {
        let body = spot.point + spot.normal * agent.preferred;
        let distance = |cell: &NodeIndex| graph[*cell].distance_squared(body);
        graph.node_indices().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or_default()
    };
    let spots = nav.scatter(level, &agent, centre, radius, 1, 2 * count);
    let cells: Vec<_> = spots.iter().map(nearest).collect();

    let (mut search, mut path, mut lengths) = (Search::default(), Path::default(), [0.0; 2]);
    let [our_length, their_length] = &mut lengths;
    let mut ours = || {
        let plan = |ends: &[Spot]| {
            assert_eq!(
                nav.plan(level, &agent, ends[0], ends[1], &[], &mut search, &mut path),
                Outcome::Complete
            );
            f64::from(path.length())
        };
        *our_length = spots.chunks(2).map(plan).sum();
    };
    let mut flat = || {
        let plan = |ends: &[NodeIndex]| {
            let left = |cell: NodeIndex| graph[cell].distance(graph[ends[1]]);
            let found = astar(&graph, ends[0], |cell| cell == ends[1], |link| *link.weight(), left);
            f64::from(black_box(found).expect("the ends are connected").0)
        };
        *their_length = cells.chunks(2).map(plan).sum();
    };
    if spots.is_empty() {
        return Err(format!("there is nowhere to stand in {name}").into());
    }
    let [ours, theirs] =
        race::fastest(data.effort(2, 4), [&mut ours, &mut flat]).map(|time| Seconds(time / count as f64));
    compare(&format!("A path in {name}"), ours, ("petgraph A*", theirs), time_target);
    let [length, shortest] = lengths.map(|length| Metres(length / count as f64));
    compare("Its length", length, ("petgraph A*", shortest), length_target);
    Ok(ours)
}

fn graph(nav: &NavVolume) -> DiGraph<Vec3, f32> {
    let mut graph = DiGraph::new();
    let nodes: Vec<_> = nav.cells().iter().map(|cell| graph.add_node(cell.position)).collect();
    for (cell, &from) in nodes.iter().enumerate() {
        for to in nav.neighbours(cell).map(|to| nodes[to]) {
            graph.add_edge(from, to, graph[from].distance(graph[to]));
        }
    }
    graph
}
