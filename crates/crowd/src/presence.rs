//! What one actor shows of itself to the others.

use glam::Vec3;

/// A body as its neighbours see it: a capsule, how it moves, and its claim to go first.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Presence {
    /// The ends of its axis, which are one point for a round body.
    pub axis: [Vec3; 2],
    /// The normal of what it stands on.
    pub up: Vec3,
    /// In metres a second.
    pub velocity: Vec3,
    /// The room that it likes around its axis, in metres: about as far as its feet reach.
    pub radius: f32,
    /// The radius of the body itself.
    pub core: f32,
    /// How far above its axis the body goes on, as a person's does.
    pub stature: f32,
    /// The lower goes first; the distance left to a goal serves well. `None` makes way for nobody.
    pub rank: Option<f32>,
    /// The same for all who share a goal, and 0 for one that shares with nobody.
    pub party: u64,
    /// Whether it is content where it is, so that waiting for it is no use.
    pub is_settled: bool,
    /// The way that it is kept from going, and the rank of one that it makes way for.
    pub(crate) pressing: Vec3,
    pub(crate) lent_rank: Option<f32>,
}

impl Presence {
    /// A round body at rest, which makes way for nobody.
    pub fn new(position: Vec3, up: Vec3, radius: f32, core: f32) -> Self {
        let (velocity, stature, rank, party, is_settled, pressing, lent_rank) = Default::default();
        let axis = [position; 2];
        Self { axis, up, velocity, radius, core, stature, rank, party, is_settled, pressing, lent_rank }
    }

    /// How many numbers [`Self::to_bits`] gives.
    pub const WORDS: usize = 23;

    /// All of it, so that one who is replayed among a recorded crowd sees just what it saw. Pose caches hold these
    /// numbers, so their order never changes.
    pub fn to_bits(&self) -> [u32; Self::WORDS] {
        // Every field is named, so that a new one cannot be left out.
        let Self { axis, up, velocity, radius, core, stature, rank, party, is_settled, pressing, lent_rank } =
            *self;
        let mut words = [0; Self::WORDS];
        let vectors =
            [axis[0], axis[1], up, velocity, pressing].into_iter().flat_map(|vector| vector.to_array());
        let numbers = [radius, core, stature, rank.unwrap_or(0.0), lent_rank.unwrap_or(0.0)];
        let flags =
            u32::from(is_settled) | u32::from(rank.is_some()) << 1 | u32::from(lent_rank.is_some()) << 2;
        let all = vectors.chain(numbers).map(f32::to_bits).chain([party as u32, (party >> 32) as u32, flags]);
        words.iter_mut().zip(all).for_each(|(word, bits)| *word = bits);
        words
    }

    /// What [`Self::to_bits`] was given.
    #[inline]
    pub fn from_bits(words: [u32; Self::WORDS]) -> Self {
        let (number, flag) = (|at: usize| f32::from_bits(words[at]), |bit: u32| (words[22] >> bit) & 1 == 1);
        let vector = |at: usize| Vec3::new(number(at), number(at + 1), number(at + 2));
        Self {
            axis: [vector(0), vector(3)],
            up: vector(6),
            velocity: vector(9),
            pressing: vector(12),
            radius: number(15),
            core: number(16),
            stature: number(17),
            rank: flag(1).then(|| number(18)),
            lent_rank: flag(2).then(|| number(19)),
            party: u64::from(words[20]) | u64::from(words[21]) << 32,
            is_settled: flag(0),
        }
    }

    /// The better of its own rank and any that it has been lent.
    pub(crate) fn claim(&self) -> Option<f32> {
        self.rank.map(|own| self.lent_rank.map_or(own, |lent| lent.min(own)))
    }

    /// The middle of its axis.
    pub fn centre(&self) -> Vec3 {
        self.axis[0].midpoint(self.axis[1])
    }

    /// The radius of a ball around its centre that holds all the room it likes.
    pub fn extent(&self) -> f32 {
        0.5 * self.axis[0].distance(self.axis[1]) + self.radius
    }

    /// A point of each axis, about as near as the two come.
    pub fn nearest_points(&self, other: &Self) -> [Vec3; 2] {
        let own = self.nearest_to(other.nearest_to(self.nearest_to(other.centre())));
        let theirs = other.nearest_to(own);
        [self.raised_to(own, theirs), other.raised_to(theirs, own)]
    }

    /// Halfway up its body over a point of its axis, from where it sees over a stair.
    pub(crate) fn chest_over(&self, point: Vec3) -> Vec3 {
        self.raised_to(self.nearest_to(point), point + self.up * (0.5 * self.stature))
    }

    /// A point of its axis, moved up its body towards the height of `other`.
    fn raised_to(&self, point: Vec3, other: Vec3) -> Vec3 {
        point + self.up * (other - point).dot(self.up).min(self.stature).max(0.0)
    }

    fn nearest_to(&self, point: Vec3) -> Vec3 {
        let along = self.axis[1] - self.axis[0];
        let share = (point - self.axis[0]).dot(along) / along.length_squared().max(f32::MIN_POSITIVE);
        self.axis[0] + along * share.clamp(0.0, 1.0)
    }
}
