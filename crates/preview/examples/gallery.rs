//! Draws one of each kind of built body: `cargo run -p legwork-preview --example gallery -- bodies.png`.

use glam::{Quat, Vec3};
use legwork_autorig::{BodyPlan, build_body};
use legwork_preview::{Camera, Moment, Shot, Studio, Take};
use legwork_skeleton::{Frame, Pose};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("give the path of the PNG file to write")?;
    // Legs, bones, arms, bones of the tail, and where it stands.
    let cast = [
        (8, 3, 0, None, -2.9, 1.5),
        (6, 3, 0, None, -0.9, 1.5),
        (5, 3, 0, None, 1.0, 1.5),
        (8, 4, 0, Some(6), 2.9, 1.5),
        (2, 3, 2, None, -4.0, -1.2),
        (4, 3, 0, None, -2.5, -1.2),
        (2, 3, 0, None, -0.9, -1.2),
        (16, 3, 0, None, 1.1, -1.4),
        (4, 4, 4, None, 3.6, -1.2),
    ];
    let mut bodies = Vec::new();
    for (legs, bones, arms, tail, x, z) in cast {
        let mut plan = BodyPlan::default();
        (plan.legs, plan.bones, plan.arms, plan.tail) = (legs, bones, arms, tail);
        bodies.push((build_body(&plan)?, Frame::new(Vec3::new(x, 0.0, z), Quat::from_rotation_y(-0.75))));
    }
    let takes: Vec<Take> = (bodies.iter())
        .map(|(body, root)| {
            Take::new("", &body.model, &body.rig, 1, |_| Moment::new(*root, Pose::rest(body.rig.skeleton())))
        })
        .collect();
    let mut shot = Shot::default();
    shot.size = [1600, 680];
    shot.camera =
        Camera::Fixed { eye: Vec3::new(0.0, 6.0, 13.5), target: Vec3::new(-0.1, 0.55, 0.0), fov: 0.27 };
    Ok(std::fs::write(path, Studio::new([]).frame(&takes, 0, &shot).to_png())?)
}
