//! What an actor's frame is made of, from a ray to a whole step. Each time is of one call.

#[path = "../tests/allocation/cast.rs"]
mod cast;

use divan::Bencher;
use glam::Vec3;
use legwork_actor::{Player, Scratch, Steering, World};
use legwork_footing::{Ground, Pins};
use legwork_motion::MixScratch;
use legwork_nav::{Agent, BakeSettings, NavVolume, Path, Search};
use legwork_posture::Posture;
use legwork_skeleton::Frame;
use legwork_surface::Surface;

use cast::{DT, LEG};

fn main() {
    divan::main();
}

/// Just above the yard's floor.
fn random_point() -> impl FnMut() -> Vec3 {
    let mut random = fastrand::Rng::with_seed(1);
    move || Vec3::new(10.0 * random.f32() - 5.0, 0.2, 10.0 * random.f32() - 5.0)
}

#[divan::bench]
fn surface_cast(bencher: Bencher) {
    let (level, _) = cast::yard();
    bencher.with_inputs(random_point()).bench_local_values(|point| level.cast(point, point - Vec3::Y));
}

#[divan::bench]
fn surface_nearest(bencher: Bencher) {
    let (level, _) = cast::yard();
    bencher.with_inputs(random_point()).bench_local_values(|point| level.nearest(point, LEG));
}

#[divan::bench(sample_count = 10)]
fn nav_bake(bencher: Bencher) {
    let (level, _) = cast::yard();
    bencher.bench_local(|| NavVolume::bake(&level, &BakeSettings::for_leg_length(LEG)));
}

#[divan::bench]
fn nav_plan(bencher: Bencher) {
    let ((level, nav), agent, mut point) = (cast::yard(), Agent::for_leg_length(LEG), random_point());
    let (mut search, mut path) = (Search::default(), Path::default());
    bencher
        .with_inputs(|| (point(), point()))
        .bench_local_values(|(from, to)| nav.plan(&level, &agent, from, to, &[], &mut search, &mut path));
}

#[divan::bench(sample_size = 60)]
fn walker_step(bencher: Bencher) {
    let (yard, mut scratch) = (cast::yard(), Scratch::default());
    let (world, (_, mut spiders)) = (World::new(&yard.0, &yard.1), cast::spiders(&yard, 1, &mut scratch));
    bencher.bench_local(|| spiders[0].step(&world, DT, &mut scratch));
}

#[divan::bench(args = [1, 2])]
fn mix_sample(bencher: Bencher, layers: usize) {
    let (routine, mut scratch) = (cast::walk(layers), MixScratch::default());
    let (mut playhead, mut posture) = (routine.mix.playhead(0.0), Posture::rest(routine.mix.solver().rig()));
    bencher.bench_local(|| {
        let travel = routine.mix.advance(&mut playhead, DT.into());
        routine.mix.sample(&playhead, &mut scratch, &mut posture);
        travel
    });
}

/// The walk's postures, one frame after another.
fn postures() -> impl FnMut() -> Posture {
    let (routine, mut scratch) = (cast::walk(1), MixScratch::default());
    let mut playhead = routine.mix.playhead(0.0);
    move || {
        let mut posture = Posture::rest(routine.mix.solver().rig());
        routine.mix.advance(&mut playhead, DT.into());
        routine.mix.sample(&playhead, &mut scratch, &mut posture);
        posture
    }
}

#[divan::bench]
fn footing_pins(bencher: Bencher) {
    let (footing, mut pins) = (cast::walk(1).footing.clone().unwrap(), Pins::default());
    bencher
        .with_inputs(postures())
        .bench_local_refs(|posture| footing.apply(&mut pins, Frame::IDENTITY, Ground::Flat, DT, posture));
}

#[divan::bench]
fn clearance(bencher: Bencher) {
    let (clearance, mut scratch) = (cast::walk(1).clearance.clone().unwrap(), Default::default());
    bencher.with_inputs(postures()).bench_local_refs(|posture| clearance.apply(posture, &mut scratch));
}

#[divan::bench(sample_size = 60)]
fn player_steer(bencher: Bencher) {
    let ((level, _), mut scratch) = (cast::yard(), Scratch::default());
    let mut player = Player::new(cast::walk(1), Frame::IDENTITY, 0.0, Ground::Flat, &mut scratch);
    bencher.bench_local(|| {
        // Round the middle of the yard.
        let onwards = player.root().rotation * Vec3::new(0.1, 0.0, 0.8) - 0.5 * player.root().position;
        player.steer(&level, &Steering::along(onwards.clamp_length_max(0.8)), DT, &mut scratch);
    });
}
