//! Which limbs a body stands on: each likely choice of legs, with its score.

use glam::Vec3;

use super::body::{Body, degrees, mean};
use super::limbs::{Branch, Pair};
use super::names::{Place, Role};
use super::steps::Steps;
use super::weights::{STATED, leg::*, ramp, when};

/// How many pairs are each tried as the surest legs.
const LEADS: usize = 3;

/// One choice of legs.
pub(super) struct Support {
    /// The first joint of each.
    pub legs: Vec<usize>,
    pub score: f32,
}

/// Weighs limbs as legs, on a body that is upright and faces along Z.
pub(super) struct Scales<'a> {
    body: &'a Body,
    pairs: &'a [Pair],
    steps: &'a Steps,
    /// The lowest end of any limb at the sides, and the lowest joint of the trunk.
    ground: f32,
    keel: f32,
    /// The lowest skin of the trunk.
    belly: f32,
    /// How far the trunk is long and level, as a fish's is.
    level: f32,
}

impl<'a> Scales<'a> {
    pub fn new(body: &'a Body, pairs: &'a [Pair], steps: &'a Steps) -> Self {
        let sides = || pairs.iter().filter(|pair| pair.limb.is_lateral);
        let ground = sides().filter(|pair| !is_called_otherwise(&pair.limb)).map(|pair| pair.limb.low);
        let mut on_trunk = vec![true; body.at.len()];
        sides().flat_map(Pair::both).flat_map(|it| body.below(it.start)).for_each(|it| on_trunk[it] = false);
        let trunk = body.order[1..].iter().copied().filter(|&joint| {
            on_trunk[joint]
                && body.names[joint].role != Some(Role::Accessory)
                && body.moves_skin[joint] == body.has_skin
        });
        let skin = trunk
            .clone()
            .filter(|&it| body.names[it].role != Some(Role::Tail))
            .chain([body.top])
            .flat_map(|joint| &body.skin[joint]);
        let belly = skin.map(|point| point.y).fold(f32::MAX, f32::min);
        let bounds = (Vec3::MAX, Vec3::MIN);
        let (min, max) =
            trunk.fold(bounds, |(min, max), joint| (min.min(body.at[joint]), max.max(body.at[joint])));
        let (keel, level) = (min.y, ramp((max - min).z / (max - min).y.max(f32::MIN_POSITIVE), 1.5, 3.0));
        Self { body, pairs, steps, ground: ground.fold(f32::MAX, f32::min), keel, belly, level }
    }

    /// No legs; and for each of the likeliest pairs, the legs that go with it, and those with the closest call reversed.
    pub fn supports(&self) -> Vec<Support> {
        let mut leads: Vec<(usize, f32)> = (0..self.pairs.len())
            .filter(|&index| {
                self.pairs[index].limb.is_lateral || self.pairs[index].limb.role == Some(Role::Leg)
            })
            .map(|index| (index, self.alone(&self.pairs[index])))
            .collect();
        leads.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut supports = vec![Support { legs: Vec::new(), score: 0.0 }];
        for &(lead, score) in leads.iter().take(LEADS) {
            let (calls, misfit) = self.beside(lead);
            let legs = |reversed: Option<usize>| {
                let chosen = (0..calls.len()).filter(|&it| (calls[it] > 0.0) != (Some(it) == reversed));
                let mut legs: Vec<usize> =
                    chosen.flat_map(|it| self.pairs[it].both()).map(|it| it.start).collect();
                legs.sort_unstable();
                legs
            };
            let support = |reversed: Option<usize>| {
                let legs = legs(reversed);
                // What speaks for the pair does not speak against more legs.
                let against = self.as_only_legs(lead);
                let alone = if legs.len() <= 2 {
                    against
                } else {
                    against.min(0.0) + self.lying(&legs) - self.pillars(&legs)
                };
                Support { legs, score: score - misfit - alone - reversed.map_or(0.0, |it| calls[it].abs()) }
            };
            let closest = super::body::least((0..calls.len()).filter(|&it| it != lead), |it| calls[it].abs());
            supports.push(support(None));
            supports.extend(closest.map(|it| support(Some(it))));
        }
        supports
    }

    /// The evidence that a pair are legs, whatever else is.
    pub fn alone(&self, pair: &Pair) -> f32 {
        let limb = &pair.limb;
        self.build(limb) + footing(limb, self.ground.min(limb.low))
            - when(pair.twin.is_none() && !self.is_pedestal(limb), UNPAIRED)
            - TINY * ramp(limb.length / self.body.span(), 0.2, 0.08)
            - OVERHANG * ramp((limb.low - self.keel) / limb.length, 0.15, 0.6)
    }

    /// Whether a limb in the middle is the only one that is called a leg, as a toadstool's is.
    fn is_pedestal(&self, limb: &Branch) -> bool {
        let mut named = self.pairs.iter().filter(|it| it.limb.role == Some(Role::Leg));
        !limb.is_lateral && limb.role == Some(Role::Leg) && named.nth(1).is_none()
    }

    /// The evidence that legs which all stand straight hold the trunk clear of the ground, as a horse's do.
    fn pillars(&self, legs: &[usize]) -> f32 {
        let limbs = self.pairs.iter().flat_map(Pair::both).filter(|it| legs.contains(&it.start));
        let holds = limbs.map(|limb| {
            ramp(-(limb.end() - limb.hip()).normalize_or_zero().y, 0.8, 0.95)
                * ramp((self.belly - limb.low) / limb.length, 0.15, 0.4)
                * ramp((limb.low - self.ground) / limb.length, 0.2, 0.05)
        });
        when(self.body.has_skin, PILLARS * holds.fold(1.0, f32::min))
    }

    /// The evidence against legs that all point one way along the body, as the limbs of a person on their back do.
    fn lying(&self, legs: &[usize]) -> f32 {
        let limbs =
            self.pairs.iter().flat_map(Pair::both).filter(|it| it.is_lateral && legs.contains(&it.start));
        let sweep = mean(limbs.map(|it| (it.end() - it.root()) / it.length)).unwrap_or_default();
        LYING * ramp(sweep.z.abs(), 0.6, 0.85)
    }

    /// The evidence against a body's standing on one pair alone. A flier or a swimmer has a lowest pair too.
    fn as_only_legs(&self, index: usize) -> f32 {
        let (pair, limb) = (&self.pairs[index], &self.pairs[index].limb);
        let arms = self.pairs.iter().filter(|it| it.limb.is_lateral && it.limb.role == Some(Role::Arm));
        // The two legs of a stride sweep opposite ways.
        let sweep = pair.both().map(|it| (it.end() - it.root()).z / it.length).sum::<f32>().abs() / 2.0;
        let clearance = (self.belly - self.body.lowest(limb.start, Vec3::Y)) / limb.length;
        let sunk = BELLY * ramp(clearance, 0.0, -0.3);
        match limb.role {
            // A bird in flight tucks its legs up.
            Some(Role::Leg) => sunk / 2.0 - when(self.body.has_skin, CLEAR * ramp(clearance, 0.0, 0.15)),
            role => {
                let is_only_arm = role == Some(Role::Arm) && arms.count() == 1;
                let splay = (limb.end() - limb.hip()).normalize_or_zero().x.abs();
                sunk + SWEPT * ramp(sweep, 0.45, 0.7)
                    + SPLAYED * self.level * ramp(splay, 0.45, 0.7)
                    + STUBBY
                        * self.level
                        * ramp(limb.end().distance(limb.hip()) / self.body.span(), 0.35, 0.2)
                    + when(is_only_arm, ONLY_ARM)
            }
        }
    }

    /// What a limb's own shape and names say.
    fn build(&self, limb: &Branch) -> f32 {
        let words = match limb.role {
            Some(Role::Leg) => LEG_WORD + when(limb.is_family_leg, FAMILY),
            Some(Role::Arm) => -ARM_WORD,
            _ => -when(is_called_otherwise(limb), OTHER_WORD),
        };
        let height = limb.top - limb.low;
        let descends = ramp((limb.top - limb.end().y) / limb.length, 0.1, 0.4);
        let has_foot = limb.points.windows(3).any(|it| {
            let (shin, foot) = (it[1] - it[0], limb.end() - it[1]);
            it[1].y - limb.low < 0.3 * height
                && foot.length() < 0.45 * limb.length
                && degrees(shin, foot) > 35.0
                && foot.z.abs() > 0.6 * foot.length()
        });
        words + descends * (DESCENDS + when(has_foot, FOOT) - STRAND * limb.strand())
            - when(
                !limb.is_lateral
                    && limb.role.is_none()
                    && self.body.names[limb.start].place == Some(Place::Back),
                OTHER_WORD,
            )
            + STEPS * self.steps.forwards(limb).abs()
            - when(limb.path.len() == 1, ONE_BONE)
            - BAR
            + when(limb.is_stated && limb.role == Some(Role::Leg), STATED)
    }

    /// The evidence that each pair are legs if the pair `lead` are, and the cost of what then does not fit.
    fn beside(&self, lead: usize) -> (Vec<f32>, f32) {
        let first = &self.pairs[lead].limb;
        let kin: Vec<f32> = self.pairs.iter().map(|pair| pair.limb.kinship(first)).collect();
        let series = ramp(kin.iter().sum(), 2.2, 2.8) * (1.0 - first.upright());
        let seconds =
            (0..kin.len()).filter(|&it| it != lead && footing(&self.pairs[it].limb, first.low) > 0.0);
        let seconds: f32 = seconds.map(|it| kin[it] * (1.0 - first.upright())).sum();
        let mut misfit = -SECONDED * ramp(seconds, 0.0, 1.0) - MANY * ramp(seconds, 1.0, 2.0);
        let mut call = |index: usize| {
            let (pair, kin) = (&self.pairs[index], kin[index]);
            let limb = &pair.limb;
            // An upright body's arms are often built like its legs.
            let alike = kin * (KIN * (1.0 - 0.7 * first.upright()) + (SERIES - KIN) * series);
            let footing = footing(limb, first.low);
            let is_called_arm = limb.role == Some(Role::Arm);
            // Whether or not they are legs, it is odd that limbs built like legs are in the air.
            let oddity = if limb.role == Some(Role::Leg) { NAMED_ALOFT } else { 1.0 };
            misfit += when(!is_called_arm && limb.is_lateral, oddity * alike.min(-footing).max(0.0));
            misfit += when(pair.twin.is_none(), ODD_LEG * kin);
            let apart = (limb.root() - first.root()).with_x(0.0);
            let gap = apart.z.abs().max((limb.middle() - first.middle()).z.abs());
            let crowded = ramp(gap / first.length, 0.45, 0.3) * (1.0 - kin * (1.0 - limb.strand()));
            let above =
                ramp(apart.y / first.length, 0.2, 0.4) * ramp(apart.normalize_or_zero().y, 0.55, 0.85);
            let unpaired = UNPAIRED + when(!limb.is_lateral, UNPAIRED * (1.0 - kin)) - UNPAIRED * kin;
            let has_fingers = limb.path.iter().any(|&joint| self.body.children[joint].len() > 2);
            let stem = |limb: &Branch| &self.body.names[limb.start].stem;
            let is_namesake = limb.role == Some(Role::Leg) && stem(limb) == stem(first);
            self.build(limb)
                + footing
                + when(is_namesake, NAMESAKE * kin.min(1.0 - first.upright()).sqrt())
                + when(limb.is_lateral || footing > 0.0, alike)
                - when(pair.twin.is_none(), unpaired)
                - when(
                    is_called_arm && has_fingers && self.body.has_skin,
                    HELD_UP * ramp((limb.low - first.low) / first.length, 0.03, 0.09),
                )
                - SHORT * ramp(limb.length / first.length, 0.6, 0.25)
                - first.upright() * (CROWDED * crowded + (ABOVE + when(is_called_arm, ABOVE)) * above)
                - HIGH * towers(limb, first)
                - when(first.is_stated, STATED)
        };
        let calls: Vec<f32> =
            (0..self.pairs.len()).map(|index| if index == lead { f32::MAX } else { call(index) }).collect();
        let chosen = self.pairs.iter().zip(&calls).filter(|(_, call)| **call > 0.0);
        let towering = chosen.map(|(pair, _)| towers(first, &pair.limb)).fold(0.0, f32::max);
        (calls, misfit + HIGH * towering)
    }
}

/// How far a limb starts high over another, and is built otherwise.
fn towers(limb: &Branch, other: &Branch) -> f32 {
    (1.0 - limb.kinship(other)) * ramp((limb.hip().y - other.hip().y) / other.length, 0.3, 0.65)
}

fn is_called_otherwise(limb: &Branch) -> bool {
    limb.role.is_some_and(|role| role != Role::Leg && role != Role::Arm)
}

/// The evidence from how near a limb ends to the ground. A long wing may droop to within a small share of its
/// length, but not of its height.
fn footing(limb: &Branch, ground: f32) -> f32 {
    let gap = (limb.low - ground) / (limb.top - ground).max(0.35 * limb.length);
    GROUNDED * ramp(gap, 0.22, 0.02) - AIRBORNE * ramp(gap, 0.15, 0.5)
}
