//! A level's meshes, and how any prim is placed and hidden.

use super::layer::{Content, Prim, Type, Value};
use super::{character, material};
use crate::names::identifiers;
use crate::puppet::Look;
use crate::{Presence, Puppet, Scenery};

const MATERIALS: &str = "Materials";
const FIXED: &str = "level";

/// The children of the prim at `path`.
pub(super) fn level(path: &str, Scenery { fixed, pieces }: &Scenery) -> Vec<Prim> {
    let mut looks: Vec<Look> = Vec::new();
    for look in std::iter::once(fixed).chain(pieces.iter().map(|it| &it.shape)).flat_map(|it| &it.looks) {
        looks.extend((!looks.contains(look)).then(|| look.clone()));
    }
    let (scope, paths) = material::scope(path, MATERIALS, &looks);
    let mesh = |name: &str, shape: &Puppet| {
        let place = |look| looks.iter().position(|known| known == look).unwrap_or_default();
        let materials: Vec<_> = shape.looks.iter().map(|look| paths[place(look)].clone()).collect();
        let mut mesh = character::mesh(name, shape.surfaces.first()?, &shape.looks, &materials, &[]);
        mesh.metadata.clear();
        Some(mesh)
    };
    let mut prims = Vec::from_iter([scope].into_iter().chain(mesh(FIXED, fixed)));
    let names = identifiers([MATERIALS, FIXED].into_iter().chain(pieces.iter().map(|piece| &*piece.name)));
    for (piece, name) in pieces.iter().zip(&names[2..]) {
        let Some(mut prim) = mesh(name, &piece.shape).map(|it| it.shown_as(&piece.name)) else { continue };
        let point = |place: glam::Vec3| Value::floats(Type::FLOAT3, place.to_array());
        let place = match &piece.way[..] {
            [] => Content::Plain(point(piece.place)),
            way => Content::Keys(way.iter().map(|&(time, place)| (time, point(place))).collect()),
        };
        let turn = Content::Plain(Value::doubles(Type::QUAT, piece.turn.as_dquat().normalize().to_array()));
        add_placement(&mut prim, [place, turn], 1.0, &piece.presence);
        prims.push(prim);
    }
    prims
}

/// While it is not there it is invisible, and also scaled to nothing for readers that key no visibility.
pub(super) fn add_placement(prim: &mut Prim, [place, turn]: [Content; 2], size: f32, presence: &Presence) {
    let steps = ["xformOp:translate", "xformOp:orient", "xformOp:scale"];
    prim.add(steps[0], Type::FLOAT3, place);
    prim.add(steps[1], Type::QUAT, turn);
    let scale = |share: f32| Value::floats(Type::FLOAT3, [share * size; 3]);
    if presence.is_always() {
        prim.set(steps[2], scale(1.0));
    } else {
        let scales = presence.scales().into_iter().map(|(time, share)| (time, scale(share)));
        prim.add(steps[2], Type::FLOAT3, Content::Keys(scales.collect()));
        let word = |is_there| Value::token(if is_there { "inherited" } else { "invisible" });
        let words = presence.changes().map(|(time, is_there)| (time, word(is_there)));
        prim.add("visibility", Type::TOKEN, Content::Keys(words.collect()));
    }
    prim.set_uniform("xformOpOrder", Value::words(Type::TOKENS, steps));
}
