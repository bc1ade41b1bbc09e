//! Pointed legs side by side in SIMD lanes. Each is put where it would most like to be, which nearly always will do.
//! One for which it will not is left to [try by itself](Leg::attempt).

use glam::Vec3;
use legwork_ik::lanes::{Kernel, Lane, Mask, Rotation, Vector, WIDEST, ones};
use legwork_ik::{Chain, Reach};
use legwork_skeleton::Frame;

use super::attempt::{SMOOTH_ENOUGH, detour_after, eased_swivel, fastest_step, smooth_change, stance_swivel};
use super::{Leg, Next, Phase};
use crate::body::{LegShape, Measures};
use crate::context::Context;
use crate::heights;
use crate::hinge::LegPlane;
use crate::limb::{Crowding, MARGIN, MAX_POINTS, MOST_SWIVEL, is_in_the_open};
use crate::swing::{FOLDED, Swings};

/// A planted leg that was found to have its whole margin, and moves by less than this share of that, cannot touch
/// anything in one step.
const CREEPING: f32 = 0.6;

/// Proposes the `next` moment of each leg of a body that [walks abreast](crate::Body::walks_abreast).
pub(crate) struct Abreast<'a> {
    pub context: Context<'a>,
    pub legs: &'a [Leg],
    /// Where they are to follow.
    pub segments: &'a [Frame],
    /// Whether any may be in a running swing.
    pub is_running: bool,
    pub dt: f32,
    /// Padded to a multiple of [`WIDEST`].
    pub next: &'a mut [Next],
}

/// The points of [`WIDEST`] legs, axis by axis.
type Posed = [[[f32; WIDEST]; 3]];

/// The legs of one set of lanes. What spare lanes work out is of no use.
struct Rank<'a> {
    legs: [&'a Leg; WIDEST],
    shapes: [&'a LegShape; WIDEST],
}

/// A pose that the leg of each lane might take next.
struct Wanted<L: Lane> {
    foot: Vector<L>,
    swivel: L,
    progress: L,
    is_planted: L::Mask,
    /// Where it stands, or swings with no need to brake.
    is_usual: L::Mask,
}

impl Kernel for Abreast<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lane>(mut self, zero: L) {
        // Most such legs have three bones. With their number known, they stay in registers.
        match self.context.body.legs[0].point_count {
            4 => self.each_row::<L, 4>(zero, 4),
            count => self.each_row::<L, MAX_POINTS>(zero, count.min(MAX_POINTS)),
        }
    }
}

impl<'a> Abreast<'a> {
    /// For legs of `count` points, with `ROOM` for so many.
    #[inline(always)]
    fn each_row<L: Lane, const ROOM: usize>(&mut self, zero: L, count: usize) {
        for row in (0..self.legs.len()).step_by(WIDEST) {
            let (mut posed, mut sound) = ([[[0.0; WIDEST]; 3]; ROOM], 0);
            let sets = || (0..WIDEST.min(self.legs.len() - row)).step_by(L::WIDTH);
            let (proposed, parted) = (sets(), sets());
            for lane in proposed {
                sound |= self.propose::<L, ROOM>(zero, row + lane, &mut posed[..count]) << lane;
            }
            for lane in parted {
                self.part(zero, row + lane, (&posed[..count], sound));
            }
        }
    }

    #[inline(always)]
    fn rank(&self, first: usize) -> Rank<'a> {
        let (legs, shapes) = (&self.legs[first..], &self.context.body.legs[first..self.legs.len()]);
        let mut rank = Rank { legs: [&legs[0]; WIDEST], shapes: [&shapes[0]; WIDEST] };
        if let (Some(legs), Some(shapes)) = (legs.first_chunk::<WIDEST>(), shapes.first_chunk::<WIDEST>()) {
            (rank.legs, rank.shapes) = (legs.each_ref(), shapes.each_ref());
        } else {
            for lane in 1..legs.len() {
                (rank.legs[lane], rank.shapes[lane]) = (&legs[lane], &shapes[lane]);
            }
        }
        rank
    }

    /// For the legs from the `first`, whose points are also written among the `posed`. Gives a bit for each that has a proposal.
    #[inline(always)]
    fn propose<L: Lane, const ROOM: usize>(&mut self, zero: L, first: usize, posed: &mut Posed) -> u32 {
        let (context, Rank { legs, shapes }) = (self.context, self.rank(first));
        let segment = |lane: usize| &self.segments[shapes[lane].segment];
        let (origin, turn) = match self.segments {
            [only] => (Vector::splat(zero, only.position), Rotation::splat(zero, only.rotation)),
            _ => (
                Vector::gather(zero, |lane| segment(lane).position),
                Rotation::gather(zero, |lane| segment(lane).rotation),
            ),
        };
        let place = self.segments[0].position;
        let smooth = match self.is_running {
            true => zero.gather(|lane| legs[lane].smooth_change(context, place, self.dt)),
            false => zero.splat(smooth_change(context, 0.0, place, self.dt)),
        };
        let wanted = self.wanted(&legs, smooth);

        let Measures { hinge, hip, reach: [least, greatest] } =
            context.body.rows[first / WIDEST].load(zero, first % WIDEST);
        let line = turn.conjugate().rotate(wanted.foot - origin) - hip;
        let distance = line.length();
        let axis = line * distance.recip();
        let normal = hinge.normal(line, axis, wanted.swivel);

        let is_easy = wanted.is_planted | (distance.greater(least * FOLDED) & distance.less(greatest));

        let count = posed.len();
        let (points, heights) = (&mut [hip; ROOM][..count], &mut [zero; ROOM][..count]);
        let goal = Reach { direction: turn.rotate(axis), distance, bend_normal: turn.rotate(normal) };
        let reaches = Chain::offsets_lanes(|lane| &shapes[lane].ik, goal, points);
        let hip = origin + turn.rotate(hip);
        let (mut now, mut before) = ([&[][..]; WIDEST], [&[][..]; WIDEST]);
        for lane in 0..L::WIDTH {
            (now[lane], before[lane]) =
                (&legs[lane].now.limb.points[..count], &legs[lane].before.points[..count - 1]);
        }
        let (mut jolt, mut travel) = (zero, zero);
        for index in 0..count {
            points[index] = hip + points[index];
            let now = Vector::gather(zero, |lane| now[lane][index]);
            let step = points[index] - now;
            travel = travel.max(step.length_squared());
            if index > 0 {
                jolt = jolt.max(
                    (step - now + Vector::gather(zero, |lane| before[lane][index - 1])).length_squared(),
                );
            }
        }
        let is_sound = wanted.is_usual & is_easy & reaches & jolt.sqrt().at_most(smooth * SMOOTH_ENOUGH);
        heights::measure(context.patch, (points, is_sound), context.length(MARGIN), heights);

        let next = &mut self.next[first..][..L::WIDTH];
        let (foot, reach) = (wanted.foot, line * hinge.chain_length.recip());
        L::scatter4(
            [foot.x, foot.y, foot.z, wanted.progress],
            #[inline(always)]
            |lane, [x, y, z, progress]| {
                let (moment, place) = (&mut next[lane].moment, Vec3::new(x, y, z));
                (moment.limb.aim, moment.progress, moment.crowding) = (place, progress, Crowding::NONE);
                moment.limb.foot = Frame::new(place, legs[lane].foothold.foot.rotation);
                (moment.limb.shift, moment.limb.shortfall) = (Vec3::ZERO, 0.0);
                moment.limb.points.resize(count);
            },
        );
        L::scatter4(
            [wanted.swivel, reach.x, reach.y, reach.z],
            #[inline(always)]
            |lane, [swivel, x, y, z]| {
                (next[lane].moment.limb.swivel, next[lane].moment.limb.reach) = (swivel, Vec3::new(x, y, z));
            },
        );
        normal.scatter(
            #[inline(always)]
            |lane, normal| next[lane].moment.limb.bend_normal = normal,
        );
        for (index, point) in points.iter().enumerate() {
            let [x, y, z] = &mut posed[index];
            point.x.store(&mut x[first % WIDEST..]);
            point.y.store(&mut y[first % WIDEST..]);
            point.z.store(&mut z[first % WIDEST..]);
            point.scatter(
                #[inline(always)]
                |lane, point| next[lane].moment.limb.points.all_mut()[index] = point,
            );
        }

        let (sound, open) = (
            is_sound.bits() & context.body.rows[first / WIDEST].real >> (first % WIDEST),
            is_in_the_open(context, points, heights).bits(),
        );
        let creeping = (wanted.is_planted & travel.sqrt().below(context.length(CREEPING * MARGIN))).bits();
        for (lane, next) in next.iter_mut().enumerate() {
            (next.is_proposed, next.is_unchecked) = (sound >> lane & 1 == 1, false);
        }
        for lane in ones((sound & !open).into()).map(|lane| lane % L::WIDTH) {
            let (leg, next) = (legs[lane], &mut next[lane]);
            next.is_unchecked =
                creeping >> lane & 1 == 1 && !leg.is_unchecked && leg.now.crowding.depth == 0.0;
            if !next.is_unchecked {
                let own = &mut [0.0; ROOM][..count];
                own.iter_mut().zip(&*heights).for_each(|(own, height)| *own = height.lane(lane));
                next.moment.crowding = next.moment.limb.crowding_of_bones(context, shapes[lane], own);
            }
        }
        sound
    }

    /// Notes which of the legs from the `first` are well apart from their neighbours. Unless all that are `posed` with
    /// one are `sound`, and its neighbours are among them, it is left to find that out by itself.
    #[inline(always)]
    fn part<L: Lane>(&mut self, zero: L, first: usize, (posed, sound): (&Posed, u32)) {
        let (body, start) = (self.context.body, first % WIDEST);
        let (count, row) = (posed.len(), &body.rows[first / WIDEST]);
        let plane = LegPlane::of(
            self.context,
            count,
            #[inline(always)]
            |point| {
                let [x, y, z] = &posed[point];
                Vector::new(zero.load(&x[start..]), zero.load(&y[start..]), zero.load(&z[start..]))
            },
        );
        let mut apart = if sound == row.real { !row.strangers >> start } else { 0 };
        for (neighbours, lone) in row.neighbours.iter().zip(row.lone) {
            let place = |lane: usize| usize::from(neighbours[start + lane]) % WIDEST;
            let is_apart = plane.is_apart(
                count,
                #[inline(always)]
                |point| {
                    let [x, y, z] = &posed[point];
                    Vector::new(
                        zero.gather(|lane| x[place(lane)]),
                        zero.gather(|lane| y[place(lane)]),
                        zero.gather(|lane| z[place(lane)]),
                    )
                },
            );
            apart &= lone >> start | is_apart.bits();
        }
        for (lane, next) in self.next[first..][..L::WIDTH].iter_mut().enumerate() {
            next.is_apart = apart >> lane & 1 == 1;
        }
    }

    /// The first choice of a leg that stands or swings. `smooth` is as [`Leg::smooth_change`].
    #[inline(always)]
    fn wanted<L: Lane>(&self, legs: &[&Leg; WIDEST], smooth: L) -> Wanted<L> {
        let (zero, step) = (smooth.splat(0.0), (self.context, self.dt));
        let [last, swing_time, swivel, before] = zero.gather4(|lane| {
            let leg = legs[lane];
            [leg.now.progress, leg.swing_time, leg.now.limb.swivel, leg.before.swivel]
        });
        let [x, y, z, twist] = zero.gather4(|lane| {
            let crowding = &legs[lane].now.crowding;
            crowding.foot_push.extend(crowding.twist).to_array()
        });
        let push = Vector::new(x, y, z);
        let [x, y, z, phase] = zero.gather4(|lane| {
            legs[lane].foothold.foot.position.extend(f32::from(legs[lane].phase as u8)).to_array()
        });
        let is = |wanted: Phase| f32::from(wanted as u8);
        let (end, is_planted) = (Vector::new(x, y, z), (phase - is(Phase::Planted)).abs().below(0.5));
        let is_swinging = (phase - is(Phase::Swinging)).abs().below(0.5);
        let swings = Swings::gather(end, |lane| &legs[lane].swing);

        let progress = (last + zero.splat(self.dt) / swing_time).min(zero.splat(1.0));
        let detour = Vector::gather(zero, |lane| legs[lane].now.limb.aim) - swings.at(last);
        let on_arc = swings.at(progress) + detour_after(step, (detour, push), [last, progress]);
        let foot = Vector::select(is_swinging & progress.below(1.0), on_arc, end);
        let still = Vector::gather(zero, |lane| legs[lane].now.limb.foot.position);
        let brakes = (foot - still).length().greater(fastest_step(smooth, (end - still).length()));

        let home = swings.swivel_at(L::select(is_planted, zero.splat(1.0), last));
        let eased = eased_swivel(step, (swivel, twist), home);
        let change = L::select(
            is_planted,
            stance_swivel(swivel - before, eased),
            swings.swivel_at(progress) - home + eased,
        );
        Wanted {
            foot,
            swivel: (swivel + change).within(-MOST_SWIVEL, MOST_SWIVEL),
            progress: L::select(is_planted, last, progress),
            is_planted,
            is_usual: is_planted | (is_swinging & !(brakes & progress.above(0.5))),
        }
    }
}
