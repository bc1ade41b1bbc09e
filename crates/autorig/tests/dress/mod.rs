//! Adds to a model what real characters wear and carry.

use glam::{Affine3A, Vec3};
use legwork_model::{Influences, Instance, Mesh, Model, Primitive, Skin};
use legwork_skeleton::{Joint, Skeleton, Transform};

/// Adds a row of joints through `points`, which are in model space. If `girth` is above zero they have skin, and
/// the last point is only where that ends.
pub fn add_row(model: &mut Model, name: &str, mut parent: Option<usize>, points: &[Vec3], girth: f32) {
    let mut joints = model.skeleton.joints().to_vec();
    let mut above = parent.map_or(Affine3A::IDENTITY, |parent| model.skeleton.rest_matrices()[parent]);
    let (mut primitive, mut skin) = (Primitive::default(), Skin::new(Vec::new(), Vec::new()));
    for (slot, &at) in points[..points.len() - usize::from(girth > 0.0)].iter().enumerate() {
        let local = Transform::from_translation(above.inverse().transform_point3(at));
        joints.push(Joint::new(format!("{name}_{slot}"), parent, local));
        (parent, above) = (Some(joints.len() - 1), above * local.to_affine());
        skin.joints.extend(parent);
        skin.inverse_binds.push(above.inverse());
        for centre in points[slot..].iter().take(2) {
            for offset in Vec3::AXES.into_iter().flat_map(|axis| [axis * girth, axis * -girth]) {
                primitive.positions.push(centre + offset);
                primitive
                    .influences
                    .push(Influences { joints: [slot as u16, 0, 0, 0], weights: [1.0, 0.0, 0.0, 0.0] });
            }
        }
    }
    model.is_bone.resize(joints.len(), true);
    if girth > 0.0 {
        model.instances.push(Instance::new(skin.joints[0], model.meshes.len(), Some(model.skins.len())));
        model.skins.push(skin);
        model.meshes.push(Mesh::new(name, vec![primitive]).into());
    }
    model.skeleton = Skeleton::new(joints).unwrap();
}

/// Hangs `count` strands of `bones` bones from a ring round a joint, down to the height `hem`.
pub fn add_strands(
    model: &mut Model,
    name: &str,
    joint: usize,
    [count, bones]: [usize; 2],
    radius: f32,
    hem: f32,
) {
    let centre = model.skeleton.rest_position(joint);
    for strand in 0..count {
        let (sin, cos) = libm::sincosf((strand as f32 + 0.5) / count as f32 * std::f32::consts::TAU);
        let out = Vec3::new(sin, 0.0, cos) * radius;
        let (from, to) = (centre + out, (centre + 1.5 * out).with_y(hem));
        let points: Vec<Vec3> = (0..=bones).map(|bone| from.lerp(to, bone as f32 / bones as f32)).collect();
        add_row(model, &format!("{name}_{strand}"), Some(joint), &points, 0.01);
    }
}
