//! Whole crowds: against DetourCrowd, against ten times as many, on two threads, and in memory.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use glam::{DVec3, Vec3};
use legwork_footing::Ground;
use legwork_nav::{BakeSettings, NavVolume};
use legwork_surface::Level;

use crate::race::{self, Stretches};
use crate::recast::{Agents, NavMesh};
use crate::table::Figure::{Bytes, Metres, Seconds};
use crate::table::{Target, compare};
use crate::troupe::{Bench, FRAME_RATE, LEG_LENGTH, Players, Walkers, spider};
use crate::{ALLOCATOR, Data, Result, replay};

const COUNT: usize = 1000;
/// A place on the dungeon's floor, and a radius that takes in all of it.
const HALL: (DVec3, f32) = (DVec3::new(20.1, 10.0, -1.7), 100.0);
/// The open floor that each walker has, in square metres: about what it has of the dungeon's surfaces.
const ROOM: f32 = 6.0;

fn bake(level: &Level) -> Result<NavVolume> {
    Ok(NavVolume::bake(level, &BakeSettings::for_leg_length(LEG_LENGTH))?)
}

pub fn hall(level: &Level) -> (Vec3, f32) {
    ((HALL.0 - level.origin()).as_vec3(), HALL.1)
}

fn mean_distance(from: &[Vec3], to: &[Vec3]) -> f64 {
    from.iter().zip(to).map(|(from, &to)| f64::from(from.distance(to))).sum::<f64>() / from.len() as f64
}

pub fn against_detour(data: &Data) -> Result {
    let (mesh, level) = data.dungeon()?;
    let (nav, floors) = (bake(&level)?, NavMesh::bake(&mesh));
    let placed = Walkers::new(&spider()?, (&level, &nav), hall(&level), COUNT)?;
    let (seconds, rounds, mut bench) = (data.effort(4, 20), data.effort(1, 2), Bench::default());
    let (mut times, mut travels) = ([Stretches::default(), Stretches::default()], [0.0; 2]);
    for _ in 0..rounds {
        let (mut walkers, mut agents) = (placed.clone(), Agents::new(&floors, COUNT));
        for second in 0..seconds {
            let before = [walkers.positions(), agents.positions()];
            times[0].time(second, || (0..FRAME_RATE).for_each(|_| walkers.advance(&mut bench)));
            times[1].time(second, || (0..FRAME_RATE).for_each(|_| agents.advance()));
            travels[0] += mean_distance(&before[0], &walkers.positions());
            travels[1] += mean_distance(&before[1], &agents.positions());
        }
    }
    let [ours, theirs] = times.map(|time| Seconds(time.total() / (seconds * FRAME_RATE * COUNT) as f64));
    compare("An eight-legged walker's frame, of 1000", ours, ("DetourCrowd", theirs), Target::AtMost(2.0));
    let [ours, theirs] = travels.map(|travel| Metres(travel / rounds as f64));
    compare("The way that each covers meanwhile", ours, ("DetourCrowd", theirs), Target::None);
    Ok(())
}

pub fn scale(data: &Data) -> Result {
    let radius = |count: usize| (ROOM * count as f32 / std::f32::consts::PI).sqrt();
    let level = replay::floor(2.0 * f64::from(radius(10 * COUNT)) + 20.0)?;
    let (nav, body, mut bench) = (bake(&level)?, spider()?, Bench::default());
    let centre = (-level.origin()).as_vec3();
    let walkers = |count| Walkers::new(&body, (&level, &nav), (centre, radius(count)), count);
    let mut crowds = [walkers(COUNT)?, walkers(10 * COUNT)?];
    let (frames, mut times) = (data.effort(30, 120), [0.0; 2]);
    // Both go through the same frames, ten at a time so that the small crowd has the cache to itself.
    for _ in 0..frames / 10 {
        for (crowd, time) in crowds.iter_mut().zip(&mut times) {
            *time += race::seconds(|| (0..10).for_each(|_| crowd.advance(&mut bench)));
        }
    }
    let [few, many] = [times[0], times[1] / 10.0].map(|time| Seconds(time / (frames * COUNT) as f64));
    compare("A walker's frame on a floor, of 10000", many, ("of 1000", few), Target::AtMost(1.3));

    let routine = Arc::new(replay::routine(&data.people()?, 1)?);
    let [mut few, mut many] =
        [1, 10].map(|tens| Players::new(&routine, Ground::Surface(&level), tens * COUNT));
    let rivals: [&mut dyn FnMut(); 2] = [&mut || (0..10).for_each(|_| few.advance()), &mut || many.advance()];
    let [few, many] =
        race::fastest(data.effort(4, 20), rivals).map(|time| Seconds(time / (10 * COUNT) as f64));
    compare("A player's frame, of 10000", many, ("of 1000", few), Target::AtMost(1.3));
    Ok(())
}

/// What dropping a crowd gives back, so that nothing which its actors share is counted.
fn bytes_held<T>(crowd: T) -> usize {
    let before = ALLOCATOR.stats().bytes_deallocated;
    drop(crowd);
    ALLOCATOR.stats().bytes_deallocated - before
}

pub fn memory(data: &Data) -> Result {
    let limit = ("4 kB", Bytes(4096.0));
    let (frames, (_, level)) = (data.effort(1, 20) * FRAME_RATE, data.dungeon()?);
    let (nav, body, mut bench) = (bake(&level)?, spider()?, Bench::default());
    let mut walkers = Walkers::new(&body, (&level, &nav), hall(&level), COUNT)?;
    (0..frames).for_each(|_| walkers.advance(&mut bench));
    let each = bytes_held(walkers) / COUNT;
    compare("Held by a walker, with its path", Bytes(each as f64), limit, Target::AtMost(1.0));

    let routine = Arc::new(replay::routine(&data.people()?, 1)?);
    let mut players = Players::new(&routine, Ground::Flat, COUNT);
    (0..FRAME_RATE).for_each(|_| players.advance());
    let output = players.output_bytes();
    let each = (bytes_held(players) - output) / COUNT;
    compare("Held by a player", Bytes(each as f64), limit, Target::AtMost(1.0));
    Ok(())
}

/// The only row that is timed by the wall clock, so it needs a quiet machine.
pub fn threads(data: &Data) -> Result {
    let (_, level) = data.dungeon()?;
    let nav = bake(&level)?;
    let placed = Walkers::new(&spider()?, (&level, &nav), hall(&level), COUNT)?;
    let (frames, mut best) = (data.effort(1, 3) * FRAME_RATE, [f64::INFINITY; 2]);
    for _ in 0..data.effort(1, 4) {
        for (best, threads) in best.iter_mut().zip([1, 2]) {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
            let (mut walkers, benches) = (placed.clone(), [Mutex::default(), Mutex::default()]);
            let start = Instant::now();
            pool.install(|| (0..frames).for_each(|_| walkers.advance_in_pool(&benches)));
            *best = best.min(start.elapsed().as_secs_f64());
        }
    }
    let [one, two] = best.map(|time| Seconds(time / frames as f64));
    compare("A frame of 1000 walkers on one thread", one, ("on two", two), Target::AtLeast(1.85));
    Ok(())
}
