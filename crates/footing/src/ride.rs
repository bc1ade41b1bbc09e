//! How high a steered body rides over its feet, and how it tilts.

use glam::{Quat, Vec2, Vec3, vec2};
use legwork_ik::lanes::decay;
use legwork_posture::Posture;

use crate::foot::Foot;

/// How far from the mean height of its feet towards the lowest a body rides, so that the leg on the
/// lower stair still reaches.
const LOW_BIAS: f32 = 0.6;
/// In seconds: the time constant of each of the two filters on the body's height and pitch.
const LAG: f32 = 0.045;
/// In leg lengths: feet that rest less spread from front to back than this do not pitch their body.
const LEAST_WHEELBASE: f32 = 0.15;
/// In radians for each leg length that a swing climbs: how far such a body leans into a hill instead.
/// It is about 8 degrees on stairs, which brings its weight over the upper foot.
const LEAN: f32 = 0.35;
/// In seconds: the time constant of that lean, about half a step.
const LEAN_LAG: f32 = 0.3;
/// In radians: a pitch that does not show.
const UNSEEN: f32 = 1e-5;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Ride {
    /// The floor that the feet ask for, filtered once and twice.
    floor: Option<[Vec2; 2]>,
    lean: f32,
}

/// The mean of the places where the feet rest.
pub(crate) fn middle(feet: &[Foot]) -> Vec3 {
    feet.iter().map(|foot| foot.rest).sum::<Vec3>() / feet.len() as f32
}

/// The sum of the squares of how far each foot rests ahead of the middle; `None` for an upright body.
fn wheelbase(feet: &[Foot]) -> Option<f32> {
    let middle = middle(feet).z;
    let spread: f32 = feet.iter().map(|foot| (foot.rest.z - middle) * (foot.rest.z - middle)).sum();
    ((spread / feet.len() as f32).sqrt() > LEAST_WHEELBASE * feet[0].length).then_some(spread)
}

/// The height of the floor that a body on feet at these heights stands on, and its slope from back to front.
pub(crate) fn floor(feet: &[Foot], heights: impl Iterator<Item = f32> + Clone) -> Vec2 {
    let (count, middle) = (feet.len() as f32, middle(feet).z);
    let mean = heights.clone().sum::<f32>() / count;
    let each =
        || feet.iter().zip(heights.clone()).map(|(foot, height)| (foot.rest.z - middle, height - mean));
    let slope =
        wheelbase(feet).map_or(0.0, |spread| each().map(|(ahead, up)| ahead * up).sum::<f32>() / spread);
    let scatter: f32 = each().map(|(ahead, up)| up - slope * ahead).map(|off| off * off).sum();
    vec2(mean - LOW_BIAS * (scatter / count).sqrt(), slope)
}

impl Ride {
    /// Goes up with a lift, whose floor it must not lag behind.
    pub fn raise(&mut self, metres: f32) {
        self.floor.iter_mut().flatten().for_each(|floor| floor.x += metres);
    }

    /// Eases towards `floor`, tilts the pelvis to it, and gives its height. `climb` is the mean rise of
    /// the feet's last swings, in metres.
    pub fn follow(&mut self, feet: &[Foot], floor: Vec2, climb: f32, dt: f32, posture: &mut Posture) -> f32 {
        let ease = |lag: f32| 1.0 - decay(dt / lag);
        let [once, twice] = self.floor.get_or_insert([floor; 2]);
        let share = ease(LAG);
        *once = once.lerp(floor, share);
        *twice = twice.lerp(*once, share);
        let lean = if wheelbase(feet).is_some() { 0.0 } else { LEAN * climb.max(0.0) / feet[0].length };
        self.lean += (lean - self.lean) * ease(LEAN_LAG);

        if self.lean.abs().max(twice.y.abs()) > UNSEEN {
            let pitch = Quat::from_rotation_x(self.lean - libm::atanf(twice.y));
            let pivot = middle(feet).with_y(posture.pelvis.position.y);
            posture.pelvis.position = pivot + pitch * (posture.pelvis.position - pivot);
            posture.pelvis.rotation = pitch * posture.pelvis.rotation;
        }
        twice.x
    }
}
