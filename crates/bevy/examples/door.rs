//! A door that slides. Those who find no way ask for it, and it shuts behind them. The space bar opens and shuts it too.

mod common;

use bevy::prelude::*;
use common::{FLOOR, Set, WALL};
use legwork_bevy::prelude::*;

/// The height of the door's middle when it is shut and when it is open, in metres, and its speed in metres a second.
const HEIGHTS: [f32; 2] = [1.0, 2.9];
const SPEED: f32 = 1.5;

#[derive(Component, Default)]
struct Door {
    is_open: bool,
}

/// Where it goes next.
#[derive(Component)]
struct Goal(Vec3);

fn main() -> AppExit {
    common::app().add_systems(Startup, setup).add_systems(Update, (answer, slide)).run()
}

fn setup(mut set: Set, mut bodies: Bodies) -> Result {
    set.look(Vec3::new(3.5, 4.0, 6.5), Vec3::new(0.0, 0.6, 0.0));
    set.block([0.0, -0.1, 0.0], [8.0, 0.2, 9.0], FLOOR);
    // With no grip, a wall cannot be climbed.
    let slippery = Level { grip: false, ..default() };
    for side in [-1.0, 1.0] {
        set.block([3.0 * side, 1.0, 0.0], [3.6, 2.0, 0.3], WALL).insert(slippery);
    }
    set.block([0.0, HEIGHTS[0], 0.0], [2.5, 2.0, 0.2], Color::srgb(0.6, 0.35, 0.15))
        .insert((slippery, Door::default()));

    let mut plan = BodyPlan::default();
    (plan.legs, plan.leg_length) = (4, 0.6);
    let dog = bodies.build(&plan)?;
    for x in [-2.0, 0.0, 2.0] {
        let (start, goal) = (Transform::from_xyz(x, 0.0, -3.0), Vec3::new(x, 0.0, 3.0));
        set.commands.spawn((dog.clone(), Actor::default(), start, walk_to(goal), Goal(goal)));
    }
    Ok(())
}

fn walk_to(goal: Vec3) -> Go {
    Go { max_slope: Some(0.7), ..Go::to(goal).at_speed(1.0) }
}

fn answer(
    (mut blockages, mut arrivals): (MessageReader<Blocked>, MessageReader<Arrived>),
    keys: Res<ButtonInput<KeyCode>>,
    mut door: Single<(&mut Door, &Transform)>,
    mut dogs: Query<(&mut Goal, &mut Go)>,
    mut across: Local<usize>,
) {
    door.0.is_open ^= keys.just_pressed(KeyCode::Space);
    door.0.is_open |= blockages.read().count() > 0;
    *across += arrivals.read().count();
    if *across >= dogs.count() {
        door.0.is_open = false;
        if door.1.translation.y == HEIGHTS[0] {
            *across = 0;
            for (mut goal, mut go) in &mut dogs {
                goal.0.z = -goal.0.z;
                *go = walk_to(goal.0);
            }
        }
    }
}

fn slide(time: Res<Time>, mut door: Single<(&Door, &mut Transform)>) {
    let wanted = Vec3::Y * HEIGHTS[usize::from(door.0.is_open)];
    door.1.translation = door.1.translation.move_towards(wanted, SPEED * time.delta_secs());
}
