//! What a walker can do, as far as planning cares.

/// The size and abilities of a walker. Lengths are in metres; distances are from a surface to the
/// centre of the body.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Agent {
    /// The nearest the body may come to any surface; above zero.
    pub least: f32,
    /// The distance it keeps where there is room; from `least` to `greatest`.
    pub preferred: f32,
    /// The furthest the body may be from every surface.
    pub greatest: f32,
    /// The widest gap it steps over.
    pub stride: f32,
    /// The spread of its feet from side to side. Much narrower surface is a last resort.
    pub width: f32,
    /// The steepest ground it walks on, in radians from level; `None` climbs anything.
    pub max_slope: Option<f32>,
    /// The highest step that then counts as ground. By default it is 0.6 strides.
    pub step: Option<f32>,
    /// From the ground to the top of an upright body that ducks as far as it can; zero for one that is no
    /// taller than a ball round its centre.
    pub height: f32,
    /// Half the width of such a body's trunk.
    pub girth: f32,
    /// From its fore feet to its hind feet as it leaps; zero for a biped.
    pub length: f32,
    /// The furthest apart that the ends of a [leap](crate::NavVolume::next_leap) may be; by default it makes none.
    pub leap: f32,
}

impl Agent {
    /// A sprawling climber with legs of this length.
    pub fn for_leg_length(leg_length: f32) -> Self {
        Self {
            least: 0.2 * leg_length,
            preferred: 0.45 * leg_length,
            greatest: 0.9 * leg_length,
            stride: 0.7 * leg_length,
            width: 1.5 * leg_length,
            max_slope: None,
            step: None,
            height: 0.0,
            girth: 0.0,
            length: 0.0,
            leap: 0.0,
        }
    }

    /// Whether every field is finite and in its range.
    pub(crate) fn is_valid(&self) -> bool {
        let [slope, step] = [self.max_slope, self.step].map(|limit| limit.unwrap_or(0.0));
        let sizes = [
            self.greatest,
            self.stride,
            self.width,
            self.height,
            self.girth,
            self.length,
            self.leap,
            slope,
            step,
        ];
        self.least > 0.0
            && (self.least..=self.greatest).contains(&self.preferred)
            && sizes.iter().all(|size| size.is_finite() && *size >= 0.0)
    }
}

impl Default for Agent {
    fn default() -> Self {
        Self::for_leg_length(1.0)
    }
}
