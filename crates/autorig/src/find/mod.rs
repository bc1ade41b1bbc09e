//! Finds the rig in a model and brings the model into character space.

mod arms;
mod audit;
mod body;
mod bones;
mod chains;
mod draft;
mod facing;
mod family;
mod flat;
mod followers;
mod graft;
mod hints;
mod join;
mod keys;
mod leg;
mod limbs;
mod mirror;
mod names;
mod reach;
mod reading;
mod rest;
mod search;
mod seat;
mod shapes;
mod skin;
mod stand;
mod steps;
mod support;
mod trunk;
mod weights;

use glam::{Affine3A, Quat, Vec3};
use legwork_model::Model;
use legwork_skeleton::{Frame, RestPose, Rig, RigFile, RigSetup};

use crate::{Character, Placement};
use body::{Body, Clues, mean};
pub use hints::{AutorigError, Hints};
use limbs::LegSeed;
use reading::Reading;
use search::Attempt;

/// A clip's floor further than this from zero, in leg lengths, is reported.
const NOTABLE_FLOOR: f32 = 0.05;

/// Finds what `model`'s joints mean, and returns it in character space with its clips.
///
/// Every likely reading is scored on the model's shape, skin, clips and names, and the best is taken;
/// `hints` override them all. Whatever was a close call is listed in [`Character::doubts`].
pub fn find_rig(model: Model, hints: &Hints) -> Result<Character, AutorigError> {
    if model.skeleton.is_empty() {
        return Err(AutorigError::NoJoints);
    }
    model.check()?;
    let mut setup = hints.setup()?;
    let mut doubts = Vec::new();
    let Attempt { mut model, clues, rest, best, second, .. } = search::best(&model, &setup)?;
    match (setup.rest.replace(rest), rest) {
        // A bind pose that is even is plainly the one that the model was made in.
        (None, RestPose::Bind) if !rest::is_even(&model, &clues) => {
            doubts.push("the nodes hold an uneven pose, so the bind pose is the rest pose".into())
        }
        (None, RestPose::Frames) => {
            doubts.push("the nodes hold no standing body, so the rest pose is taken from the frames".into());
        }
        _ => {}
    }
    let (turn, legs, rival) = orient(&mut model, best, second, &mut setup, &mut doubts)?;
    let mut found = Found::in_model(&model, &clues, &legs)?;
    let is_bare = !found.body.has_skin;
    if is_bare || rest == RestPose::Bind {
        turn_clips(&mut model, &mut found, turn, &mut doubts)?;
    }
    // A whole rig's points were measured on one pose, so its file says whether that was the adjusted one.
    let whole = hints.rig_file.as_ref().filter(|file| file.has_nodes());
    let adjusts = setup.adjust_rest.unwrap_or(whole.is_none());
    let freed = adjusts.then(|| skin::free_legs(&mut model, &found.rig)).flatten();
    if let Some(share) = freed {
        doubts.push(format!(
            "`{}` has {:.0}% of the weight of every foot's skin, which scenes give to the legs so that feet \
             stay planted; `adjust_rest = false` in a rig file keeps the weights",
            model.skeleton.joints()[found.rig.pelvis()].name,
            100.0 * share
        ));
        found = Found::in_model(&model, &clues, &legs)?;
    }
    let adjusted = adjusts.then(|| stand::adjust(&found.body, &found.rig)).flatten();
    if adjusted.is_some() || freed.is_some() {
        setup.adjust_rest = Some(true);
    }
    let standing = adjusted.or_else(|| {
        is_bare.then(|| stand::stand(&found.body, &found.rig, &found.poses, rest == RestPose::Frames))?
    });
    if let Some(locals) = standing {
        rest::repose(&mut model, &locals)?;
        found = Found::in_model(&model, &clues, &legs)?;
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
    let mut rival = rival.filter(|_| whole.is_none());
    doubts.extend(rival.as_mut().map(|rival| std::mem::take(&mut rival.1)));
    let file = match whole {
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
    let all = |faults, model: &Model| shapes::with_faults(faults, model, hints.rig_file.as_ref());
    let unplaced = file.to_rig(&model.skeleton, turn.rotation, unit).map_err(|faults| all(faults, &model))?;
    let offset = origin(&model, &unplaced);
    model.place(Frame::new(offset, Default::default()))?;
    let mut rig = file.to_rig(&model.skeleton, turn.rotation, unit)?;
    if let Some(steering) = hints.rig_file.as_ref().filter(|file| !file.has_nodes()) {
        rig = steering.give_parts(&rig, turn.rotation, unit).map_err(|faults| all(faults, &model))?;
    }
    let rig = shapes::added(rig, &model, hints.rig_file.as_ref())?;
    if is_bare {
        ground_clips(&mut model, &rig, offset, &mut doubts)?;
    }
    let placement = Placement { scale: unit, frame: Frame::new(offset, turn.rotation) };
    Ok(Character { model, rig, doubts, rival: rival.map(|rival| rival.0), placement, setup })
}

/// A rig for a model that is upright and faces along Z.
struct Found {
    body: Body,
    rig: Rig,
    poses: Vec<Vec<Affine3A>>,
    doubts: Vec<String>,
}

impl Found {
    fn in_model(model: &Model, clues: &Clues, legs: &[LegSeed]) -> Result<Self, AutorigError> {
        let skeleton = &model.skeleton;
        let mut body = Body::survey(model, clues, skeleton.rest_matrices());
        let legs: Vec<LegSeed> =
            legs.iter().copied().filter(|leg| body.order[1..].contains(&leg.start)).collect();
        let poses = sample_poses(model);
        let (mut draft, flaws) = draft::complete(&mut body, skeleton, &legs, &poses);
        let left_behind = followers::add(&mut draft, &body, model);
        let rig = Rig::new(skeleton.clone(), draft)?;

        let mut doubts = flaws.doubts;
        doubts.extend(left_behind);
        if body.was_flat {
            doubts.push(
                "its bones lie side by side in the file, so each is hung from the nearest; check the limbs"
                    .into(),
            );
        }
        if bones::is_unjointed(model) {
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

/// A close second reading: the hints that choose it, and the doubt that it raises.
type Rival = (Hints, String);

/// Turns the model upright and to the front by its best reading, and fills in the axes that `setup` left open.
fn orient(
    model: &mut Model,
    mut best: Reading,
    second: Option<Reading>,
    setup: &mut RigSetup,
    doubts: &mut Vec<String>,
) -> Result<(Frame, Vec<LegSeed>, Option<Rival>), AutorigError> {
    if setup.forward.is_none() {
        best.square_up();
    }
    // A rival with another up axis says so itself.
    let is_contested = second.as_ref().is_some_and(|second| second.up != best.up);
    // Where the format has no axes of its own, as in BVH, what was found is always told.
    let is_settled = best.is_surely_up && model.up.is_some();
    if setup.up.is_none() && !is_contested && !is_settled && best.up.dot(model.up.unwrap_or(Vec3::Y)) < 0.5 {
        doubts.push(format!("up is taken to be {}; set `up` if it is not", RigSetup::axis_name(best.up)));
    }
    if best.may_be_legless {
        doubts.push(
            "little shows that it has legs; if those limbs are none, change their `kind` in a rig file"
                .into(),
        );
    }
    (setup.up, setup.forward) = (Some(best.up), Some(best.forward));
    let (turn, rival) = (best.turn()?, second.map(|second| second.as_rival(&best, &model.skeleton)));
    model.place(turn)?;
    Ok((turn, best.legs, rival))
}

/// Stands up clips that have another up axis than the rest pose.
fn turn_clips(
    model: &mut Model,
    found: &mut Found,
    turn: Frame,
    doubts: &mut Vec<String>,
) -> Result<(), AutorigError> {
    let files_y = turn.rotation * Vec3::Y;
    let Some(up) = stand::clips_up(&found.rig, &found.poses, files_y, !found.body.has_skin) else {
        return Ok(());
    };
    let rotation = match up {
        _ if up == files_y => turn.rotation.conjugate(),
        // As between a camera's axes and the world's.
        Vec3 { y: ..-0.5, .. } => Quat::from_xyzw(1.0, 0.0, 0.0, 0.0),
        _ => Quat::from_rotation_arc(up, Vec3::Y),
    };
    rest::move_clips(model, Frame::new(Vec3::ZERO, rotation))?;
    found.poses = sample_poses(model);
    // A skin is often bound lying down, and stood up by its nodes.
    if found.body.has_skin && up == files_y {
        return Ok(());
    }
    let name = RigSetup::axis_name((turn.rotation.conjugate() * up).round() + 0.0);
    doubts.push(format!("the frames are taken to have {name} up, although the rest pose does not"));
    Ok(())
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
