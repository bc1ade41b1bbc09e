//! One frame of avoidance for 1,000 discs that cross a square, from sparse to packed. It includes the grid.

use divan::{Bencher, counter::ItemsCount};
use glam::{Quat, Vec3};
use legwork_crowd::{Avoider, Neighbourhood, Presence, Terrain, Wish};

const COUNT: usize = 1000;

struct Plain;

impl Terrain for Plain {
    fn is_in_sight(&self, _: Vec3, _: Vec3) -> bool {
        true
    }

    fn has_room(&self, _: Vec3) -> bool {
        true
    }
}

fn main() {
    divan::main();
}

/// `apart` is the mean distance between discs, in metres. Each likes 0.3 m of room.
#[divan::bench(args = [3.0, 1.5, 0.75])]
fn frame(bencher: Bencher, apart: f32) {
    let (mut random, side) = (fastrand::Rng::with_seed(1), apart * (COUNT as f32).sqrt());
    let mut disc = |_| {
        let mut presence =
            Presence::new(Vec3::new(random.f32(), 0.0, random.f32()) * side, Vec3::Y, 0.3, 0.1);
        presence.velocity = Quat::from_rotation_y(7.0 * random.f32()) * Vec3::Z * 0.7;
        presence.rank = Some(random.f32());
        (presence, Avoider::new(0.225, random.f32()))
    };
    let (mut discs, mut crowd): (Vec<_>, _) = ((0..COUNT).map(&mut disc).collect(), Neighbourhood::default());
    bencher.counter(ItemsCount::new(COUNT)).bench_local(|| {
        crowd.rebuild(discs.iter().map(|disc| Some(disc.0)));
        for (index, (presence, avoider)) in discs.iter_mut().enumerate() {
            divan::black_box(avoider.steer(&crowd, index, &Wish::new(presence.velocity), &Plain, 1.0 / 60.0));
        }
    });
}
