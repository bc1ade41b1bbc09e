//! Two people of different builds start, run, turn and stop by one set of BVH clips, made for a third skeleton. Save one of
//! `scenes/motions/*.bvh` while it runs, and they take it up.

mod common;

use bevy::prelude::*;
use common::{FLOOR, Set, WALL};
use legwork_bevy::prelude::*;

/// Each goal, with the speed at which it is made for, in metres a second.
const ROUND: [(Vec3, f32); 3] =
    [(Vec3::new(3.0, 0.32, -1.5), 1.3), (Vec3::new(-4.0, 0.0, -2.0), 3.0), (Vec3::new(-3.0, 0.0, 1.5), 1.3)];

/// Its place in the round, and how far it keeps to the side of each goal.
#[derive(Component)]
struct Patrol(usize, Vec3);

impl Patrol {
    fn go(&self) -> Go {
        let (goal, speed) = ROUND[self.0 % ROUND.len()];
        Go::to(goal + self.1).at_speed(speed)
    }
}

fn main() -> AppExit {
    common::app().add_systems(Startup, setup).add_systems(Update, patrol).run()
}

fn setup(mut set: Set, mut bodies: Bodies, assets: Res<AssetServer>) -> Result {
    set.look(Vec3::new(0.5, 2.4, 6.5), Vec3::new(0.0, 0.7, 0.0));
    set.block([0.0, -0.1, 0.0], [12.0, 0.2, 8.0], FLOOR);
    set.block([3.5, 0.08, -1.0], [4.0, 0.16, 4.0], WALL);
    set.block([3.7, 0.16, -1.2], [3.6, 0.32, 3.6], WALL);

    let takes = ["stand", "walk", "run", "start_stop", "corner"];
    let moves = Moves(takes.map(|take| assets.load(format!("motions/{take}.bvh"))).into());
    for (leg_length, girth, aside) in [(0.95, 1.0, Vec3::ZERO), (0.75, 1.4, Vec3::Z * 1.3)] {
        let mut plan = BodyPlan::default();
        (plan.legs, plan.arms, plan.leg_length, plan.girth) = (2, 2, leg_length, girth);
        let (patrol, start) = (Patrol(0, aside), Transform::from_translation(ROUND[2].0 + aside));
        set.commands.spawn((
            bodies.build(&plan)?,
            Actor::default(),
            moves.clone(),
            start,
            patrol.go(),
            patrol,
        ));
    }
    Ok(())
}

fn patrol(mut arrivals: MessageReader<Arrived>, mut people: Query<(&mut Patrol, &mut Go)>) {
    for arrival in arrivals.read() {
        if let Ok((mut patrol, mut go)) = people.get_mut(arrival.actor) {
            patrol.0 += 1;
            *go = patrol.go();
        }
    }
}
