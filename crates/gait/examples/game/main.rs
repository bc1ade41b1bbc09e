//! A spider in a game: on the game's own collision world, with no nav volume and no scene file.
//!
//! ```sh
//! cargo run -p legwork-gait --example game
//! ```
//!
//! The game simulates 30 times a second and draws 120 times. It fails if a planted foot is drawn sliding.

mod world;

use std::error::Error;
use std::sync::Arc;

use glam::{Quat, Vec3};
use legwork_gait::{Body, GaitSettings, Place, Steering, Walker};
use legwork_posture::{Posture, Solver};
use legwork_skeleton::{Frame, Pose};
use legwork_surface::Part;

use world::{PLATFORM, ROOM, World};

const STEPS_A_SECOND: u16 = 30;
const DT: f32 = 1.0 / STEPS_A_SECOND as f32;
const DRAWS_A_STEP: u8 = 4;
/// In leg lengths. Blended poses cut the corners of a leg's arc, by far less than can be seen.
const MOST_SLIDE: f32 = 0.005;

type Fallible = Result<(), Box<dyn Error>>;

fn main() -> Fallible {
    // One solver and one body serve every creature of a kind. A game would load its own rig.
    let spider = legwork_autorig::build_body(&Default::default())?;
    let body = Arc::new(Body::new(Arc::new(Solver::new(&spider.rig)))?);
    let world = World::new();
    let start = Place::new(Vec3::ZERO, Vec3::Y, Vec3::Z);
    let walker = Walker::new(body, &GaitSettings::default(), &world, start, 1)?;
    let mut game = Game::new(world, walker);

    // 1. The player holds the stick forward. A velocity in the walker's own frame carries on over edges.
    let mut was_upside_down = false;
    game.play("a lap of floor, walls and ceiling", 24, ROOM, |walker, world, _| {
        let stick = Vec3::Z;
        walker.step(world, &Steering::along(walker.carriage().rotation * stick), DT)?;
        was_upside_down |= (walker.carriage().rotation * Vec3::Y).y < -0.99;
        Ok(())
    })?;
    if !was_upside_down {
        return Err("it never reached the ceiling".into());
    }

    // 2. It stands on a moving platform, then walks on it. The velocity is relative to the platform.
    let deck = game.world.frame_of(PLATFORM);
    game.teleport(Place::new(
        deck.transform_point(Vec3::new(0.0, 0.2, -2.0)),
        Vec3::Y,
        deck.rotation * Vec3::Z,
    ))?;
    game.play("a ride on a platform", 6, PLATFORM, |walker, world, time| {
        let speed = if time < 2.0 { 0.0 } else { 0.8 };
        walker.step(world, &Steering::along(walker.carriage().rotation * Vec3::Z * speed), DT)?;
        Ok(())
    })?;

    // 3. The game's character controller owns the body, here on a circle, and the legs keep up.
    game.teleport(Place::new(Vec3::X * -2.0, Vec3::Y, Vec3::Z))?;
    game.play("a circle that the game dictates", 8, ROOM, |walker, world, time| {
        let turn = Quat::from_rotation_y(0.4 * time);
        walker.follow(world, Frame::new(turn * Vec3::X * -2.0, turn), DT);
        Ok(())
    })
}

struct Game {
    world: World,
    time: f32,
    walker: Walker,
    /// The walker as it was before the last step. Frames are drawn between that and the present.
    before: (Frame, Posture),
    pose: Pose,
}

impl Game {
    fn new(world: World, walker: Walker) -> Self {
        Self {
            before: (walker.root(), walker.posture().clone()),
            world,
            time: 0.0,
            walker,
            pose: Pose::default(),
        }
    }

    fn remember(&mut self) {
        self.before.0 = self.walker.root();
        self.before.1.clone_from(self.walker.posture());
    }

    fn teleport(&mut self, place: Place) -> Fallible {
        self.walker.teleport(&self.world, place)?;
        // Or the next frames would be drawn on the way from the old place.
        self.remember();
        println!("teleported to {:.1}", self.walker.position());
        Ok(())
    }

    /// The game loop. `control` gets the time since the start of this part.
    fn play(
        &mut self,
        title: &str,
        seconds: u16,
        ground: Part,
        mut control: impl FnMut(&mut Walker, &World, f32) -> Fallible,
    ) -> Fallible {
        let (mut footfalls, mut slide) = (0, 0.0_f32);
        // Where each foot that is down was first drawn, on its ground.
        let mut prints = vec![None; self.walker.feet().len()];
        for step in 1..=seconds * STEPS_A_SECOND {
            // The world moves first, and then whoever stands on it.
            let ground_before = self.world.frame_of(ground);
            self.remember();
            self.time += DT;
            self.world.set_time(self.time);
            control(&mut self.walker, &self.world, f32::from(step) * DT)?;

            // Footfalls: play a sound at `foot.position`, raise dust along `foot.normal`.
            footfalls += self.walker.feet().filter(|foot| foot.landed).count();

            for draw in 1..=DRAWS_A_STEP {
                let share = f32::from(draw) / f32::from(DRAWS_A_STEP);
                let root = self.draw(share);
                let on_ground = ground_before.lerp(self.world.frame_of(ground), share).inverse() * root;
                for (leg, (foot, print)) in self.walker.feet().zip(&mut prints).enumerate() {
                    let drawn = on_ground.transform_point(self.sole(leg));
                    if !foot.planted || foot.landed {
                        *print = None;
                    } else {
                        slide = slide.max(drawn.distance(*print.get_or_insert(drawn)));
                    }
                }
            }
        }
        let end = self.walker.position();
        println!(
            "{title}: {footfalls} footfalls, ends at {end:.1}, feet slid {:.2} mm at most",
            1000.0 * slide
        );
        if footfalls == 0 || slide > MOST_SLIDE * self.walker.body().leg_length() {
            return Err(format!("in {title} the feet did not hold their ground").into());
        }
        Ok(())
    }

    /// Solves the pose that lies `share` of the way through the last step, and returns its root. A renderer
    /// would put the model at that root and skin it with the pose.
    fn draw(&mut self, share: f32) -> Frame {
        let mut posture = self.before.1.clone();
        posture.blend(self.walker.posture(), share);
        self.walker.body().solver().solve(&posture, &mut self.pose);
        self.before.0.lerp(self.walker.root(), share)
    }

    /// Where a leg touches the ground in the pose, in the root's space.
    fn sole(&self, leg: usize) -> Vec3 {
        let rig = self.walker.body().solver().rig();
        let leg = &rig.legs()[leg];
        let joints = &rig.chains()[leg.chain].joints;
        let last = joints[joints.len() - 1];
        self.pose.frames[last].transform_point(leg.foot.contact - rig.skeleton().rest_position(last))
    }
}

#[test]
fn nothing_slides() -> Fallible {
    main()
}
