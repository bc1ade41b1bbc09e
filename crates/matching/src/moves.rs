//! A database's takes, fitted to one body.

use std::f32::consts::PI;
use std::sync::Arc;

use glam::{Quat, Vec2, Vec3};
use legwork_motion::{Layer, Mapping, Mix, MixScratch, Motion, MotionError, Replay, Wrap};
use legwork_posture::{Posture, Solver};
use legwork_skeleton::Frame;

use crate::stand::{breathe, is_frozen};
use crate::take::Take;
use crate::{Database, Matcher, Place};

/// A [`Database`] bound to a rig. It keeps no playing state, so actors share one, and each has a [`Matcher`].
#[derive(Clone)]
pub struct Moves {
    database: Arc<Database>,
    solver: Arc<Solver>,
    /// Each take, and then its mirror image.
    reels: Vec<Replay>,
    stand: Stand,
    scale: f32,
}

/// The take that a frame comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Source {
    /// Its mean speed on this body, in metres a second. It is zero for the stand.
    pub speed: f32,
    /// Whether it was made on a body with arms. If not, it leaves this body's as they rest.
    pub has_arms: bool,
}

#[derive(Clone)]
enum Stand {
    Looped(Replay),
    /// Played forwards and back, which no eye can tell in a stand, and which needs no seam.
    Swung(Replay),
    /// A pose, which is made to breathe.
    Still(Posture),
}

/// Leaves out the frames, which run to megabytes.
impl std::fmt::Debug for Moves {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Moves").field("database", &self.database).finish_non_exhaustive()
    }
}

impl Moves {
    /// Retargets every take and its mirror image to the solver's rig.
    pub fn bind(database: Arc<Database>, solver: Arc<Solver>) -> Result<Self, MotionError> {
        let rig = solver.rig();
        let bind = |motion: &Motion, is_mirrored: bool| {
            let mapping =
                if is_mirrored { Mapping::mirrored(motion, rig) } else { Mapping::automatic(motion, rig) };
            Replay::bind(motion, &solver, &mapping)
        };
        let both = database.takes.iter().flat_map(|take| [false, true].map(|side| bind(&take.motion, side)));
        let stand = database.stand.iter().map(|take| bind(&take.motion, false));
        let mut reels = both.chain(stand).collect::<Result<Vec<_>, _>>()?;

        // Takes from other skeletons leave other lists empty, and a blend needs them all alike.
        let (mut posture, mut widths) = (Posture::rest(rig), [0; 3]);
        for reel in &reels {
            reel.sample(0.0, Wrap::Hold, &mut posture);
            let own = [posture.slides.len(), posture.riders.len(), posture.shape_weights.len()];
            widths = std::array::from_fn(|list| widths[list].max(own[list]));
        }
        let finish = |posture: &mut Posture| {
            posture.slides.resize(widths[0], Vec3::ZERO);
            posture.riders.resize(widths[1], Frame::IDENTITY);
            posture.shape_weights.resize(widths[2], 0.0);
        };
        reels.iter_mut().for_each(|reel| *reel = reel.edited(finish, &mut posture));

        let lengths = database.takes.iter().zip(reels.iter().step_by(2)).map(|(take, reel)| {
            let own = take.motion.travel()[take.last_frame()].position;
            Vec2::new(reel.travel(0.0, reel.duration(), Wrap::Hold).position.length(), own.length())
        });
        let lengths: Vec2 = lengths.sum();
        let scale = Some(lengths.x / lengths.y).filter(|scale| scale.is_normal());
        let scale = scale.or(rig.leg_length()).unwrap_or(1.0);

        let stand = match database.stand.as_ref().and_then(|take| Some((take, reels.pop()?))) {
            Some((take, reel)) if is_frozen(take) => {
                reel.sample(0.0, Wrap::Hold, &mut posture);
                Stand::Still(posture)
            }
            Some((take, reel)) if take.is_loop => Stand::Looped(reel),
            Some((_, reel)) => Stand::Swung(reel),
            None => {
                // The mean posture of its usual walk, on legs that stand as they rest.
                let ahead = |time| Frame::new(database.usual_velocity() * time, Quat::IDENTITY);
                let walk = reels[Matcher::under_way(&database, ahead).place(&database).reel].clone();
                if let Ok(mix) = Mix::new(solver.clone(), vec![Layer::new(Arc::new(walk), Wrap::Loop)]) {
                    let mut playhead = mix.playhead(0.0);
                    playhead.set_vigour(0.0);
                    mix.sample(&playhead, &mut MixScratch::default(), &mut posture);
                }
                finish(&mut posture);
                Stand::Still(posture)
            }
        };
        Ok(Self { database, solver, reels, stand, scale })
    }

    /// Corrects every frame. `edit` is told of its take, and must leave a posture's lists as long as they are.
    pub fn edit(&mut self, mut edit: impl FnMut(&mut Posture, Source)) {
        let (mut posture, takes) = (Posture::rest(self.solver.rig()), &self.database.takes);
        let has_arms = self.database.stand.as_ref().map_or(takes.iter().all(Take::has_arms), Take::has_arms);
        let standing = Source { speed: 0.0, has_arms };
        match &mut self.stand {
            Stand::Looped(reel) | Stand::Swung(reel) => {
                *reel = reel.edited(|it| edit(it, standing), &mut posture)
            }
            Stand::Still(still) => edit(still, standing),
        }
        for (index, reel) in self.reels.iter_mut().enumerate() {
            let way = reel.travel(0.0, reel.duration(), Wrap::Hold).position.length();
            let source =
                Source { speed: way / reel.duration() as f32, has_arms: takes[index / 2].has_arms() };
            *reel = reel.edited(|it| edit(it, source), &mut posture);
        }
    }

    /// What it was bound from.
    pub fn database(&self) -> &Arc<Database> {
        &self.database
    }

    /// The solver that it was made for.
    pub fn solver(&self) -> &Arc<Solver> {
        &self.solver
    }

    /// The metres that this body goes for each of the database's leg lengths.
    pub fn scale(&self) -> f32 {
        self.scale
    }

    /// The take of a place, the time in it, and how that wraps.
    pub fn replay(&self, place: Place) -> (&Replay, f64, Wrap) {
        (&self.reels[place.reel], place.time.into(), self.database.takes[place.reel / 2].wrap())
    }

    /// Writes the posture at a place, in the space of an actor that travels as its take does.
    pub fn sample(&self, place: Place, posture: &mut Posture) {
        let (replay, time, wrap) = self.replay(place);
        replay.sample(time, wrap, posture);
    }

    /// Writes the posture of a body that has stood for so many seconds, with every foot planted.
    pub fn sample_stand(&self, time: f64, posture: &mut Posture) {
        match &self.stand {
            Stand::Looped(replay) => replay.sample(time, Wrap::Loop, posture),
            Stand::Swung(replay) => {
                // At its own speed in the middle, slowing to turn round at either end.
                let angle = (2.0 * time / replay.duration()).rem_euclid(std::f64::consts::TAU) as f32;
                let share = 0.5 + 0.5 * libm::sinf(angle - 0.5 * PI);
                replay.sample(f64::from(share) * replay.duration(), Wrap::Hold, posture);
            }
            Stand::Still(still) => {
                posture.clone_from(still);
                breathe(time, self.scale, posture);
            }
        }
        self.solver.rig().legs().iter().for_each(|leg| posture.goals[leg.chain].contact = 1.0);
    }
}
