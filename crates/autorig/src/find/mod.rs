//! Finds the rig in a model and brings the model into character space.

mod axes;
mod body;
mod chains;
mod detached;
mod draft;
mod hints;
mod leg;
mod limbs;
mod mirror;
mod reach;
mod rest;
mod shapes;
mod stand;
mod trunk;

use glam::{Affine3A, Vec3};
use legwork_model::Model;
use legwork_skeleton::{Frame, LimbKind, NodeKind, RestPose, Rig, RigFile, RigSetup};

use crate::{Character, Placement};
use body::{Body, mean};
pub use hints::{AutorigError, Hints};
use mirror::Mirror;

/// The mirror mismatch from which a rest pose is reported as uneven.
const UNEVEN: f32 = 0.08;
/// A clip's floor further than this from zero, in leg lengths, is reported.
const NOTABLE_FLOOR: f32 = 0.05;

/// Finds what `model`'s joints mean, and returns it in character space with its clips.
///
/// Shape decides and names only break ties; `hints` override both. Whatever was a close call is
/// listed in [`Character::doubts`].
pub fn find_rig(mut model: Model, hints: &Hints) -> Result<Character, AutorigError> {
    if model.skeleton.is_empty() {
        return Err(AutorigError::NoJoints);
    }
    model.check()?;
    let mut setup = hints.setup()?;
    let mut doubts = Vec::new();
    let rest = rest::choose(&mut model, setup.rest)?;
    match (setup.rest.replace(rest), rest) {
        (None, RestPose::Bind) => {
            doubts.push("the nodes hold an uneven pose, so the bind pose is the rest pose".into())
        }
        (None, RestPose::Frames) => {
            doubts.push("the nodes hold no standing body, so the rest pose is taken from the frames".into());
        }
        _ => {}
    }
    let turn = orient(&mut model, &mut setup, &mut doubts)?;
    let mut found = Found::in_model(&model, &setup)?;
    let is_bare = !found.body.has_skin;
    if is_bare {
        found = stand_up(&mut model, found, &setup, turn, &mut doubts)?;
    }
    let unit = *setup.unit.get_or_insert_with(|| {
        let (unit, name) = if is_bare { stand::guess_unit(&found.rig, found.body.span()) } else { (1.0, "") };
        doubts.extend((unit != 1.0).then(|| {
            format!("the unit is taken to be {unit} m ({name}); if it is not, set `unit` in a rig file")
        }));
        unit
    });

    // A found rig passes through its own file, so that loading that file gives the very same rig.
    let own_file;
    let file = match hints.rig_file.as_ref().filter(|file| file.has_nodes()) {
        Some(file) => file,
        None => {
            doubts.append(&mut found.doubts);
            own_file = RigFile::describe(&found.rig, setup.clone(), turn.rotation, 1.0)?;
            &own_file
        }
    };
    if unit != 1.0 {
        model.scale(unit)?;
    }
    let offset = origin(&model, &file.to_rig(&model.skeleton, turn.rotation, unit)?);
    model.place(Frame::new(offset, Default::default()))?;
    let mut rig = file.to_rig(&model.skeleton, turn.rotation, unit)?;
    if let Some(steering) = hints.rig_file.as_ref().filter(|file| !file.has_nodes()) {
        rig = steering.give_parts(&rig, turn.rotation, unit)?;
    }
    let rig = shapes::added(rig, &model, hints.rig_file.as_ref())?;
    if is_bare {
        ground_clips(&mut model, &rig, offset, &mut doubts)?;
    }
    let placement = Placement { scale: unit, frame: Frame::new(offset, turn.rotation) };
    Ok(Character { model, rig, doubts, placement, setup })
}

/// A rig for a model that is upright and faces along Z.
struct Found {
    body: Body,
    rig: Rig,
    poses: Vec<Vec<Affine3A>>,
    doubts: Vec<String>,
}

impl Found {
    fn in_model(model: &Model, setup: &RigSetup) -> Result<Self, AutorigError> {
        let skeleton = &model.skeleton;
        let mut body = Body::survey(model, skeleton.rest_matrices());
        let mut doubts = Vec::new();
        let mut doubt =
            |joint: usize, text: &str| doubts.push(format!("`{}` {text}", skeleton.joints()[joint].name));
        let legs = match (setup.hip_key.as_deref(), setup.foot_key.as_deref()) {
            (None, None) => limbs::legs_by_shape(&body, &mut doubt),
            (hip, foot) => limbs::legs_by_name(&body, skeleton, hip, foot)?,
        };
        trunk::seat_pelvis(&mut body, &legs);
        trunk::seat_arms(&mut body, &legs);
        let layout = trunk::lay_out(&body, skeleton, &legs);
        let poses = sample_poses(model);
        let evidence = chains::Evidence { body: &body, skeleton, poses: &poses };
        let rig = Rig::new(skeleton.clone(), draft::draft(&evidence, &layout, &legs))?;
        for node in rig.nodes().iter().filter(|node| node.kind == NodeKind::Limb(LimbKind::Other)) {
            doubt(node.extension.joints[0], &format!("starts a limb of no known kind, `{}`", node.name));
        }
        for leg in rig.legs().iter().map(|leg| &rig.chains()[leg.chain]).filter(|leg| leg.bones.len() < 2) {
            doubt(leg.joints[0], "is a leg with no knee, so it cannot shorten to keep a foot planted");
        }
        if body::is_unjointed(model) {
            doubts.push("the model has no skeleton, so its rig is only a pelvis".into());
        } else if legs.is_empty() {
            doubts.push(
                "no limb reaches the ground, so there are no legs; hip and foot keys can name them".into(),
            );
        }
        Ok(Self { body, rig, poses, doubts })
    }
}

fn sample_poses(model: &Model) -> Vec<Vec<Affine3A>> {
    rest::sample(model).iter().map(|locals| rest::matrices(&model.skeleton, locals)).collect()
}

/// Turns the model upright and to the front, and fills in the axes that `setup` left open.
fn orient(model: &mut Model, setup: &mut RigSetup, doubts: &mut Vec<String>) -> Result<Frame, AutorigError> {
    let body = Body::survey(model, model.skeleton.rest_matrices());
    let mirror = Mirror::find(&body);
    if mirror.mismatch > UNEVEN && setup.forward.is_none() {
        doubts.push("the rest pose is not symmetric, so sides and facing may be wrong".into());
    }
    let up = *setup.up.get_or_insert_with(|| {
        let up = axes::find_up(&body, &mirror);
        doubts.extend(
            (up != Vec3::Y)
                .then(|| format!("up is taken to be {}; set `up` if it is not", RigSetup::axis_name(up))),
        );
        up
    });
    let forward = match setup.forward {
        Some(forward) => forward,
        None => {
            let usual = axes::usual_forward(up.normalize_or(Vec3::Y), &mirror);
            let mut trial = model.clone();
            trial.clips.clear();
            let turn = axes::upright(up, usual).ok_or(AutorigError::Axes)?;
            trial.place(turn)?;
            let found = Found::in_model(&trial, setup)?;
            let votes = axes::facing_votes(&found.body, &found.rig);
            let is_uneven = setup.rest == Some(RestPose::Frames) || mirror.mismatch > UNEVEN;
            let usual = axes::square_to_hips(&found.rig, turn).filter(|_| is_uneven).unwrap_or(usual);
            // Adding zero clears a negative zero, which a rig file would not keep.
            let forward = usual * votes.signum() + 0.0;
            if votes.abs() < axes::CLEAR_LEAD {
                let name = RigSetup::axis_name(forward);
                doubts.push(format!("little shows which way it faces; set `forward` if it is not {name}"));
            }
            *setup.forward.insert(forward)
        }
    };
    let turn = axes::upright(up, forward).ok_or(AutorigError::Axes)?;
    model.place(turn)?;
    Ok(turn)
}

/// Gives a skeleton with no mesh a standing rest pose, and clips that are upright when it is.
fn stand_up(
    model: &mut Model,
    mut found: Found,
    setup: &RigSetup,
    turn: Frame,
    doubts: &mut Vec<String>,
) -> Result<Found, AutorigError> {
    let files_y = turn.rotation * Vec3::Y;
    if files_y.y < 0.5 && stand::clips_stand_along(&found.rig, &found.poses, files_y) {
        rest::move_clips(model, turn.inverse())?;
        found.poses = sample_poses(model);
        doubts.push("the frames have +y up although the rest pose does not, so they are not turned".into());
    }
    match stand::stand(&found.body, &found.rig, &found.poses, setup.rest == Some(RestPose::Frames)) {
        Some(locals) => {
            rest::repose(model, &locals)?;
            Found::in_model(model, setup)
        }
        None => Ok(found),
    }
}

/// The move that puts the soles on y = 0 and the centre of the hips over the origin.
fn origin(model: &Model, rig: &Rig) -> Vec3 {
    let hips = mean(rig.legs().iter().map(|leg| rig.chains()[leg.chain].points[0]));
    let ground = rig.legs().iter().map(|leg| leg.foot.contact.y).reduce(f32::min).or_else(|| {
        let parts = model.posed(model.skeleton.rest_matrices());
        let skin = parts.iter().flat_map(|part| &part.positions).map(|point| point.y).reduce(f32::min);
        skin.or_else(|| {
            rig.chains().iter().flat_map(|chain| &chain.points).map(|point| point.y).reduce(f32::min)
        })
    });
    -hips.unwrap_or(model.skeleton.rest_position(rig.pelvis())).with_y(ground.unwrap_or(0.0))
}

/// A bare skeleton's rest pose says nothing about its clips' floor, so that is found from the feet.
fn ground_clips(
    model: &mut Model,
    rig: &Rig,
    offset: Vec3,
    doubts: &mut Vec<String>,
) -> Result<(), AutorigError> {
    let floor = stand::floor(model, rig, &sample_poses(model)).unwrap_or(offset.y);
    let in_file = floor - offset.y;
    if rig.leg_length().is_some_and(|leg| in_file.abs() > NOTABLE_FLOOR * leg) {
        doubts.push(format!(
            "the feet stand at a height of {in_file:.2} m in the frames, which is taken for the floor"
        ));
    }
    Ok(rest::move_clips(model, Frame::new(-offset.with_y(floor), Default::default()))?)
}
