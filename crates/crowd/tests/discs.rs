//! Crowds of plain discs, which take up their advice at once.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use glam::{Quat, Vec3};
use legwork_crowd::{Avoider, Contact, Neighbourhood, Presence, Terrain, Wish};

const DT: f32 = 1.0 / 30.0;
const CORE: f32 = 0.15;

/// Where discs may be and what they can see, on a plane that is turned by `turn`.
#[derive(Clone, Copy)]
struct Ground {
    turn: Quat,
    /// Half the width and half the length of a corridor along X.
    half_width: f32,
    half_length: f32,
    /// A thin wall on z = 0.
    is_divided: bool,
}

const OPEN: Ground = Ground { turn: Quat::IDENTITY, half_width: 0.0, half_length: 0.0, is_divided: false };

impl Ground {
    fn is_open(&self, place: Vec3) -> bool {
        place.z.abs() < self.half_width || place.x.abs() >= self.half_length
    }
}

/// The ground around one place.
struct Around(Ground, Vec3);

impl Terrain for Around {
    fn is_in_sight(&self, from: Vec3, to: Vec3) -> bool {
        !self.0.is_divided || from.z * to.z > 0.0
    }

    fn has_room(&self, towards: Vec3) -> bool {
        self.0.is_open(self.1 + 0.15 * towards)
    }
}

struct Discs {
    ground: Ground,
    discs: Vec<(Presence, Vec3, Avoider)>,
    crowd: Neighbourhood,
    /// The least distance that there has been between two.
    nearest: f32,
}

impl Discs {
    /// Each goes from its first point to its second.
    fn new(ground: Ground, trips: impl IntoIterator<Item = [Vec3; 2]>) -> Self {
        let disc = |(index, [from, to]): (usize, [Vec3; 2])| {
            let presence = Presence::new(ground.turn * from, ground.turn * Vec3::Y, 0.4, CORE);
            (presence, ground.turn * to, Avoider::new(0.25, (index as f32 * 0.618).fract()))
        };
        let discs = trips.into_iter().enumerate().map(disc).collect();
        Self { ground, discs, crowd: Neighbourhood::default(), nearest: f32::MAX }
    }

    /// Those who have arrived leave. Returns whether all have.
    fn step(&mut self) -> bool {
        let is_under_way = |disc: &(Presence, Vec3, Avoider)| disc.0.centre().distance(disc.1) > 0.2;
        self.crowd.rebuild(self.discs.iter().map(|disc| is_under_way(disc).then_some(disc.0)));
        for (index, disc) in self.discs.iter_mut().enumerate().filter(|(_, disc)| is_under_way(disc)) {
            let ((presence, goal, avoider), at) = (&mut *disc, self.crowd.get(index).unwrap().centre());
            // Its path leads through the mouth of the corridor.
            let is_outside = at.x * goal.x < 0.0
                && at.z.abs() > 0.5 * self.ground.half_width
                && self.ground.half_length > 0.0;
            let mouth = Vec3::X * (self.ground.half_length.min(at.x.abs() - 0.2) * at.x.signum());
            let mut wish = Wish::new((if is_outside { mouth } else { *goal } - at).normalize());
            wish.remaining = goal.distance(at);
            let advice = avoider.steer(&self.crowd, index, &wish, &Around(self.ground, at), DT);
            presence.velocity = advice.velocity.unwrap_or(wish.velocity);
            if !self.ground.is_open(at + presence.velocity * DT) {
                presence.velocity *= if at.z.abs() < self.ground.half_width { Vec3::X } else { Vec3::Z };
            }
            let is_closing =
                |contact: Contact| presence.velocity.dot(contact.towards) * DT > 0.5 * contact.gap;
            if avoider.contacts(&self.crowd, index).any(is_closing) {
                presence.velocity = Vec3::ZERO;
            }
            avoider.declare(presence);
            (presence.axis, presence.rank) = ([at + presence.velocity * DT; 2], Some(wish.remaining));
            self.crowd.each_near(at, 1.0, |other, _| {
                let apart = self.crowd.get(other).unwrap().centre().distance(at);
                self.nearest = self.nearest.min(if other == index { f32::MAX } else { apart });
            });
        }
        !self.discs.iter().any(is_under_way)
    }

    /// The seconds until all have arrived.
    fn run(&mut self) -> f32 {
        (1..3600).find(|_| self.step()).expect("a deadlock") as f32 * DT
    }
}

fn ring(count: usize, radius: f32) -> impl Iterator<Item = [Vec3; 2]> {
    let turn = move |index| Quat::from_rotation_y(std::f32::consts::TAU * index as f32 / count as f32);
    (0..count).map(move |index| [radius, -radius].map(|x| turn(index) * Vec3::X * x))
}

#[test]
fn a_ring_changes_sides_untouched_on_a_floor_a_wall_and_a_ceiling() {
    for tilt in [0.0, 0.5, 1.0] {
        let ground = Ground { turn: Quat::from_rotation_x(tilt * std::f32::consts::PI), ..OPEN };
        for count in [2, 24] {
            let mut discs = Discs::new(ground, ring(count, 6.0));
            let seconds = discs.run();
            assert!(
                seconds < 35.0 && discs.nearest > 2.0 * CORE,
                "{count}: {seconds} s, {} m",
                discs.nearest
            );
        }
    }
}

#[test]
fn two_files_that_meet_in_a_way_too_narrow_to_pass_both_get_through_untouched() {
    let trips = (0..6).map(|index| {
        let end = if index % 2 == 0 { Vec3::X } else { Vec3::NEG_X };
        [end * (2.0 + 0.5 * index as f32), end * -8.0]
    });
    let mut discs = Discs::new(Ground { half_width: 0.1, half_length: 3.5, ..OPEN }, trips);
    assert!(discs.run() < 90.0 && discs.nearest > 1.99 * CORE, "{} m", discs.nearest);
}

#[test]
fn those_on_either_side_of_a_wall_ignore_each_other() {
    let trips = [[-3.0, 0.1], [3.0, -0.1]].map(|[x, z]| [Vec3::new(x, 0.0, z), Vec3::new(-x, 0.0, z)]);
    let [mut divided, mut open] = [Ground { is_divided: true, ..OPEN }, OPEN].map(|it| Discs::new(it, trips));
    assert!(divided.run() < open.run());
    assert!(divided.nearest < 0.21 && open.nearest > 0.5);
}

#[test]
fn the_grid_finds_exactly_those_in_range_whatever_their_sizes() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut presence = |index: usize| {
        let place = Vec3::from_array([(); 3].map(|()| 40.0 * random.f32() - 20.0));
        Presence::new(place, Vec3::Y, if index.is_multiple_of(100) { 9.0 } else { 0.3 }, 0.1)
    };
    let all: Vec<_> = (0..2000).map(&mut presence).collect();
    let mut crowd = Neighbourhood::default();
    crowd.rebuild(
        all.iter().copied().map(Some).chain([None, Some(Presence::new(Vec3::NAN, Vec3::Y, 1.0, 1.0))]),
    );
    for (centre, range) in all.iter().map(Presence::centre).zip([0.5, 3.0, 8.0, 1e9].repeat(20)) {
        let mut found = Vec::new();
        crowd.each_near(centre, range, |index, _| found.push(index));
        found.sort_unstable();
        let is_near = |&index: &usize| all[index].centre().distance(centre) < range + all[index].radius;
        assert_eq!(found, (0..all.len()).filter(is_near).collect::<Vec<_>>());
    }
}

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

#[expect(unsafe_code, reason = "an allocator cannot be written without it")]
// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn no_frame_after_the_first_allocates() {
    let mut discs = Discs::new(OPEN, ring(40, 6.0));
    discs.step();
    let before = ALLOCATIONS.get();
    (1..400).for_each(|_| _ = discs.step());
    assert!(before > 0 && ALLOCATIONS.get() == before);
}
