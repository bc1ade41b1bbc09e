//! What a scene's players play: its motions, bound to their characters and stacked as layers.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use legwork_actor::{MoverKind, Routine};
use legwork_clearance::Clearance;
use legwork_motion::{Layer, Link, Mapping, MappingFile, Mix, Mode, Motion, Replay, ShapeChannel, Wrap};
use legwork_scene::{self as scene, Located, Scene};
use legwork_skeleton::{LimbKind, NodeKind, Rig, Side};

use super::{MotionOptions, Role, Variant, load_motion, seam};
use crate::error::{self, Error, Result};
use crate::host::Host;
use crate::text::read_source;

const LEG: NodeKind = NodeKind::Limb(LimbKind::Leg);

/// The motions that some actor plays or takes a style from, by name.
pub(super) fn load_motions(scene: &Scene, host: &dyn Host) -> Result<BTreeMap<String, Arc<Motion>>> {
    let layers = scene.actors.iter().flat_map(|actor| actor.layers());
    let styles = scene.actors.iter().flat_map(|actor| actor.styles());
    let used: BTreeSet<&String> =
        layers.map(|layer| &layer.motion).chain(styles).map(|name| &**name).collect();
    let load = |name: &String| {
        let entry = &scene.motions[name];
        let options = MotionOptions {
            take: entry.take.clone(),
            rig: entry.rig.as_ref().map(|rig| rig.value.clone()),
            trim: [0, 1].map(|end| entry.trim.as_ref().map(|trim| trim[end])),
            cycle: entry.cycle,
            drop_first_frame: entry.drop_first_frame,
            floor_height: entry.floor_height.map(|height| height as f32),
            ground_speed: entry.ground_speed.map(|speed| speed as f32),
            ..MotionOptions::default()
        };
        let make = |host: &dyn Host| load_motion(&entry.clip, &options, host);
        let motion = host.reuse(&format!("motion `{name}`"), entry.clone(), make).map_err(|error| {
            let culprit = entry.rig.as_ref().filter(|rig| error.is_in(rig)).unwrap_or(&entry.clip);
            error.at(&culprit.span)
        })?;
        Ok((name.clone(), motion))
    };
    Ok(error::all(used.into_iter().map(load))?.into_iter().collect())
}

/// One for each of the scene's `[[actor]]` entries, at its usual size.
pub(super) fn load_routines(
    scene: &Scene,
    roles: &BTreeMap<String, Arc<Role>>,
    motions: &BTreeMap<String, Arc<Motion>>,
    host: &dyn Host,
) -> Result<Vec<Variant>> {
    let (bound, clearances, warned) = Default::default();
    let mut binder = Binder { scene, roles, motions, host, bound, clearances, warned, is_quiet: false };
    error::all(scene.actors.iter().map(|actor| binder.variant(actor)))
}

/// An entry's routines for another size of its character. Whatever there is to warn of has been said.
pub(super) fn load_again(
    scene: &Scene,
    entry: &scene::Actor,
    role: &Arc<Role>,
    motions: &BTreeMap<String, Arc<Motion>>,
    host: &dyn Host,
) -> Result<Variant> {
    let roles = &BTreeMap::from([(entry.character.value.clone(), role.clone())]);
    let (bound, clearances, warned) = Default::default();
    let mut binder = Binder { scene, roles, motions, host, bound, clearances, warned, is_quiet: true };
    binder.variant(entry)
}

/// What moves an actor at the start, if it plays `mix`. Clips that take steps keep the legs on any errand.
pub(crate) fn first_mover(actor: &scene::Actor, role: &Role, mix: Option<&Mix>) -> MoverKind {
    let by_clips = actor.only_plays_at_first() || mix.is_some_and(Mix::walks);
    let mover =
        actor.needed_mover().map_or(if by_clips { MoverKind::Clips } else { MoverKind::Gait }, mover_named);
    let wants_gait = actor.mover.is_some() || actor.gait != scene::Gait::default();
    if mover == MoverKind::Gait && !wants_gait { role.usual_mover() } else { mover }
}

/// From a word of the `mover` key.
pub(crate) fn mover_named(word: &str) -> MoverKind {
    match word {
        "clip" => MoverKind::Clips,
        "moves" => MoverKind::Moves,
        "flight" => MoverKind::Flight,
        _ => MoverKind::Gait,
    }
}

/// All that a replay depends on: character, motion, mapping file, mode, stride, and whether its seam is closed.
type Binding<'a> = (&'a str, &'a str, Option<&'a Path>, Option<&'a str>, Option<u64>, bool);

/// Makes routines, and keeps what several of them can share.
struct Binder<'a> {
    scene: &'a Scene,
    roles: &'a BTreeMap<String, Arc<Role>>,
    motions: &'a BTreeMap<String, Arc<Motion>>,
    host: &'a dyn Host,
    bound: BTreeMap<Binding<'a>, (Arc<Mapping>, Arc<Replay>)>,
    clearances: BTreeMap<&'a str, Arc<Clearance>>,
    warned: BTreeSet<String>,
    is_quiet: bool,
}

impl<'a> Binder<'a> {
    fn variant(&mut self, actor: &'a scene::Actor) -> Result<Variant> {
        let routine = actor.play.as_ref().map(|play| self.routine(actor, play, None)).transpose()?;
        let later = actor.orders().map(|change| {
            change.play.as_ref().map(|play| self.routine(actor, play, Some(change))).transpose()
        });
        Ok(Variant { routine, later: error::all(later)?, role: self.roles[&*actor.character].clone() })
    }

    /// `play` is that of a `change`, or else the actor's own.
    fn routine(
        &mut self,
        actor: &'a scene::Actor,
        play: &'a [scene::Layer],
        change: Option<&scene::Orders>,
    ) -> Result<Arc<Routine>> {
        let role = &self.roles[&*actor.character];
        let has_the_body = change.map_or(actor.only_plays_at_first(), |change| {
            !actor.finds_its_way() || change.needed_mover() == Some("clip")
        });
        let is_lowest = |index| index == 0 && has_the_body;
        let layers = play
            .iter()
            .enumerate()
            .map(|(index, entry)| self.layer(&actor.character, entry, is_lowest(index)));
        let layers = error::all(layers)?;
        let mix = Mix::new(role.solver.clone(), layers.clone())
            .map_err(|fault| Error::new(fault).at(&actor.name.span))?;
        if change.is_none()
            && matches!(first_mover(actor, role, Some(&mix)), MoverKind::Gait | MoverKind::Moves)
        {
            error::all(
                play.iter().zip(&layers).map(|(entry, layer)| self.check_over_gait(actor, entry, layer)),
            )?;
        }
        let mut routine = Routine::new(mix);
        routine.footing.take_if(|_| !actor.foot_lock);
        routine.clearance = actor.clearance.then(|| {
            let fit = || Arc::new(Clearance::fit(role.solver.clone(), &role.character.model));
            self.clearances.entry(&actor.character).or_insert_with(fit).clone()
        });
        Ok(Arc::new(routine))
    }

    /// Refuses a layer that was surely meant to move the legs, and warns of legs that one is denied.
    fn check_over_gait(&mut self, actor: &scene::Actor, entry: &scene::Layer, layer: &Layer) -> Result<()> {
        let role = &self.roles[&*actor.character];
        let travel = layer.replay.travel(0.0, layer.replay.duration(), Wrap::Hold).position.length();
        let wants_gait = actor.needed_mover().is_some();
        if layer.nodes.is_none() && layer.wrap == Wrap::Hold && !wants_gait && travel > role.leg_length {
            let help = format!("set `cycle = true` or `loop = true` under [motion.{}]", *entry.motion);
            let cause = format!("`{}` cannot follow a path on a motion that ends", *actor.name);
            // Format 1 accepts it wherever there is more to the errand than goals and a speed.
            let turns = |facing: &Option<_>, sidle: &Option<_>| facing.is_some() || sidle.is_some();
            let is_directed = actor.walk.as_ref().is_none_or(|it| {
                it.chase.is_some() || it.route.is_some() || it.guide.is_some() || turns(&it.facing, &it.sidle)
            });
            let is_changed = actor.orders().any(|it| it.needed_mover().is_some() || it.turns());
            if !is_directed && !is_changed {
                return Err(Error::new(cause).with_help(help).at(&entry.motion.span));
            }
            self.warn(&actor.character, entry, &format!("{cause}, so a gait has its legs; {help}"));
        }
        let rig = &role.character.rig;
        for &node in layer.nodes.iter().flatten().filter(|&&node| rig.bears_weight(node)) {
            self.warn(&actor.character, entry, &format!("`{}` is left to the gait", rig.nodes()[node].name));
        }
        Ok(())
    }

    fn warn(&mut self, character: &str, entry: &scene::Layer, warning: &str) {
        let warning = format!("motion `{}` on character `{character}`: {warning}", *entry.motion);
        if !self.is_quiet && self.warned.insert(warning.clone()) {
            self.host.warn(warning);
        }
    }

    fn layer(&mut self, character: &'a str, entry: &'a scene::Layer, is_lowest: bool) -> Result<Layer> {
        let (rig, motion) = (&self.roles[character].character.rig, &self.motions[&*entry.motion]);
        let (mapping, replay) = self.bind(character, entry, false)?;
        let source = &self.scene.motions[&*entry.motion];
        let mut layer =
            Layer::new(replay, if source.looped || source.cycle { Wrap::Loop } else { Wrap::Hold });
        (layer.weight, layer.speed, layer.phase) = (entry.weight as f32, entry.speed, entry.phase);
        (layer.start, layer.end) = (entry.start, entry.end.as_ref().map(|end| end.value));
        (layer.fade, layer.sync) = (entry.fade, entry.sync);
        layer.nodes = match &entry.channels {
            Some(names) => {
                let shapes = |name: &Located<String>| shapes_named(name, motion, &mapping, rig);
                layer.shapes = Some(names.iter().filter_map(shapes).flatten().collect());
                let limbs =
                    names.iter().filter(|name| motion.channel_id(name).is_some() || shapes(name).is_none());
                Some(error::all(limbs.map(|name| driven_by(name, motion, &mapping)))?.concat())
            }
            None => motion
                .is_keyed()
                .then(|| keyed_nodes(motion, &mapping, rig, is_lowest && !motion.channels().is_empty())),
        };

        let is_moved = |name: &str| {
            layer.nodes.as_ref().is_none_or(|nodes| nodes.iter().any(|&at| rig.nodes()[at].name == name))
        };
        let stand_ins = mapping.stand_ins(motion, rig).filter(|(_, node)| is_moved(&node.name));
        let mut warnings: Vec<_> = stand_ins
            .map(|(channel, node)| format!("`{}` stands in for `{}`", node.name, channel.name()))
            .collect();
        warnings.extend(unused_shapes(motion, &mapping));
        let role = &self.roles[character];
        if source.looped
            && !source.cycle
            && let Some(jump) = seam::jump(&layer, motion.rate(), &role.solver, role.character.height())
        {
            // Keys are their author's own word, and closing them would move every one.
            if motion.is_keyed() {
                warnings
                    .push(format!("each loop jumps by {jump:.2} m; make its last key the same as its first"));
            } else {
                layer.replay = self.bind(character, entry, true)?.1;
            }
        }
        let moves_shapes = layer.shapes.as_ref().map_or(mapping.shape_links().len(), Vec::len) > 0;
        match &layer.nodes {
            Some(_) if moves_shapes => {}
            _ if mapping.links().is_empty() => warnings.push("no channel has a limb to move".into()),
            Some(nodes) if nodes.is_empty() => warnings.push("its `channels` have no limb to move".into()),
            Some(_) => {}
            None => warnings.extend(
                mapping
                    .unmapped(rig)
                    .map(|node| format!("there is nothing for `{}`, which keeps its rest", node.name)),
            ),
        }
        warnings.iter().for_each(|warning| self.warn(character, entry, warning));
        Ok(layer)
    }

    fn bind(
        &mut self,
        character: &'a str,
        entry: &'a scene::Layer,
        is_closed: bool,
    ) -> Result<(Arc<Mapping>, Arc<Replay>)> {
        let file = entry.mapping.as_ref().map(|path| path.as_path());
        let key = (
            character,
            entry.motion.as_str(),
            file,
            entry.mode.as_deref(),
            entry.stride.map(f64::to_bits),
            is_closed,
        );
        if !self.bound.contains_key(&key) {
            let (role, motion) = (&self.roles[character], &self.motions[&*entry.motion]);
            let (mapping, left_out) = mapping(entry, motion, &role.character.rig, self.host)?;
            let closed = is_closed.then(|| motion.closed());
            let replay = Replay::bind(closed.as_ref().unwrap_or(motion), &role.solver, &mapping)
                .map_err(|fault| Error::new(fault).at(&entry.motion.span))?;
            self.bound.insert(key, (Arc::new(mapping), Arc::new(replay)));
            left_out.iter().for_each(|warning| self.warn(character, entry, warning));
        }
        Ok(self.bound[&key].clone())
    }
}

/// A layer's mapping, and a warning for each name that was left out of its file.
fn mapping(
    entry: &scene::Layer,
    motion: &Motion,
    rig: &Rig,
    host: &dyn Host,
) -> Result<(Mapping, Vec<String>)> {
    let from_file = |path: &Path| {
        MappingFile::parse_deferring(read_source(path, host)?)
            .and_then(|file| Ok((file.resolve(motion, rig)?, file.left_out(motion, rig))))
            .map_err(Error::in_text)
    };
    let (mut mapping, left_out) = match &entry.mapping {
        Some(path) => from_file(path).map_err(|error| error.at(&path.span))?,
        None => (Mapping::automatic(motion, rig), Vec::new()),
    };
    mapping.set_stride(entry.stride.map_or(mapping.stride(), |stride| stride as f32));
    if let Some(mode) = &entry.mode {
        set_limb_mode(
            &mut mapping,
            rig,
            if mode == "absolute" { Mode::Absolute } else { Mode::RestRelative },
        );
    }
    Ok((mapping, left_out))
}

/// Gives every leg, arm and wing one mode. A spine or a head that pointed as another body's does would
/// deform its own.
pub(crate) fn set_limb_mode(mapping: &mut Mapping, rig: &Rig, mode: Mode) {
    for mut link in Vec::<Link>::from(mapping.links()) {
        if let NodeKind::Limb(LimbKind::Leg | LimbKind::Arm | LimbKind::Wing) = rig.nodes()[link.node].kind {
            link.mode = mode;
            mapping.set(link);
        }
    }
}

/// A warning that names the blend shapes which drive nothing, if there are any.
pub(crate) fn unused_shapes(motion: &Motion, mapping: &Mapping) -> Option<String> {
    let names: Vec<String> =
        mapping.unused_shapes(motion).map(|shape| format!("`{}`", shape.name())).collect();
    (!names.is_empty()).then(|| format!("no blend shape plays {}", names.join(", ")))
}

/// The rig's shapes that are driven by the motion's shape or group of this name, or are in the rig's group
/// of this name. `None` if there is no such shape or group.
fn shapes_named(name: &str, motion: &Motion, mapping: &Mapping, rig: &Rig) -> Option<Vec<usize>> {
    let is_offered = |shape: &ShapeChannel| [shape.name(), shape.group()].contains(&name);
    let is_own: Vec<bool> = rig.shapes().map(|(group, _)| group.name == name).collect();
    let links = mapping.shape_links().iter();
    let named = links.filter(|link| is_own[link.shape] || is_offered(&motion.shapes()[link.channel]));
    (is_own.contains(&true) || motion.shapes().iter().any(is_offered))
        .then(|| named.map(|link| link.shape).collect())
}

/// The nodes that the channel of this name drives.
fn driven_by(name: &Located<String>, motion: &Motion, mapping: &Mapping) -> Result<Vec<usize>> {
    let channel = motion.channel_id(name).ok_or_else(|| {
        let limbs = motion.channels().iter().map(|channel| channel.name());
        Error::new(format_args!("the motion has no channel `{}`", **name))
            .with_choices(name, limbs.chain(motion.shapes().iter().map(ShapeChannel::name)))
            .at(&name.span)
    })?;
    Ok(mapping.links().iter().filter(|link| link.channel == channel).map(|link| link.node).collect())
}

/// What keys move when no channels are named. Over other layers that is only what was keyed. Alone, the
/// rest of the body is carried along, on legs that stay planted.
pub(super) fn keyed_nodes(motion: &Motion, mapping: &Mapping, rig: &Rig, is_lowest: bool) -> Vec<usize> {
    // Keys on the trunk bring a central leg channel with them, which only keeps the feet still.
    let is_keyed = |link: Link| {
        let channel = &motion.channels()[link.channel];
        (channel.kind(), channel.side()) != (LEG, Side::Centre)
    };
    let moves = |&node: &usize| match mapping.link(node) {
        Some(link) => is_lowest || is_keyed(link),
        None => is_lowest && !matches!(rig.nodes()[node].kind, LEG | NodeKind::Effector),
    };
    (0..rig.nodes().len()).filter(moves).collect()
}
