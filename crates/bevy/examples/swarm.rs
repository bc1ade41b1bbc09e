//! A steered spider among a swarm. The arrow keys steer it, into a wall to climb that, and G shows or hides the gizmos.

mod common;

use bevy::prelude::*;
use common::{FLOOR, Set, WALL};
use legwork_bevy::prelude::*;

/// In metres a second.
const SPEED: f32 = 1.3;

fn main() -> AppExit {
    common::app().add_systems(Startup, setup).add_systems(Update, steer).run()
}

fn setup(mut set: Set, mut bodies: Bodies, mut gizmos: ResMut<GizmoConfigStore>) -> Result {
    set.look(Vec3::new(3.6, 3.6, 5.2), Vec3::new(-0.2, 0.9, -1.0));
    set.block([0.0, -0.1, 0.0], [10.0, 0.2, 8.0], FLOOR);
    set.block([0.0, 2.0, -3.5], [10.0, 4.0, 1.0], WALL);
    set.block([-2.8, 0.6, -0.5], [1.4, 1.2, 1.4], WALL);

    let mut plan = BodyPlan::default();
    plan.colour = Some([0.55, 0.06, 0.03]);
    // It walks at the wall until a key is pressed.
    let steer = Steer { velocity: Vec3::NEG_Z * SPEED, ..default() };
    let start = Transform::from_xyz(0.5, 0.0, 2.0).looking_to(Vec3::Z, Vec3::Y);
    let player = set.commands.spawn((bodies.build(&plan)?, Actor::default(), start, steer)).id();
    gizmos.config_mut::<LegworkGizmos>().1.only = Some(player);

    let small = bodies.build(&BodyPlan::default())?;
    for index in 0..36 {
        let at = Transform::from_xyz((index % 9) as f32 - 4.0, 0.0, [-2.4, -1.6, 0.7, 3.4][index / 9]);
        let go = if index % 2 == 0 { Go::chase(player).at_speed(0.9) } else { Go::wander(4.0) };
        set.commands.spawn((small.clone(), Actor::with_leg_length(0.35), at, go));
    }
    Ok(())
}

fn steer(keys: Res<ButtonInput<KeyCode>>, mut steer: Single<&mut Steer>) {
    let ways = [
        (KeyCode::ArrowUp, Vec3::NEG_Z),
        (KeyCode::ArrowDown, Vec3::Z),
        (KeyCode::ArrowLeft, Vec3::NEG_X),
        (KeyCode::ArrowRight, Vec3::X),
    ];
    if ways.iter().any(|&(key, _)| keys.pressed(key) || keys.just_released(key)) {
        let way: Vec3 = ways.iter().filter(|&&(key, _)| keys.pressed(key)).map(|(_, way)| way).sum();
        steer.velocity = way.normalize_or_zero() * SPEED;
    }
}
