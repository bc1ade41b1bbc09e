//! A placed camera: the way between level space and pixels.

use glam::{Vec2, Vec3, vec2, vec3};

/// The near plane's share of the distance to the target.
const NEAR: f32 = 0.02;

#[derive(Clone, Copy)]
pub(crate) struct View {
    pub eye: Vec3,
    pub right: Vec3,
    pub up: Vec3,
    pub forward: Vec3,
    /// The pixels that one metre covers at a depth of one metre.
    pub focal: f32,
    /// To the target, in metres.
    pub distance: f32,
    pub width: usize,
    pub height: usize,
}

impl View {
    /// `fov` is the vertical field of view in radians.
    pub fn new(eye: Vec3, target: Vec3, up: Vec3, fov: f32, [width, height]: [usize; 2]) -> Self {
        let forward = (target - eye).normalize_or(Vec3::NEG_Z);
        let right = forward.cross(up).normalize_or(forward.any_orthonormal_vector());
        let focal = height as f32 / 2.0 / libm::tanf(fov / 2.0);
        let distance = Some(eye.distance(target)).filter(|length| length.is_normal()).unwrap_or(1.0);
        Self { eye, right, up: right.cross(forward), forward, focal, distance, width, height }
    }

    /// Looks from the direction `from` at `points`, which span the share `fill` of the picture.
    pub fn fitted(points: &[Vec3], from: Vec3, up: Vec3, fov: f32, fill: f32, size: [usize; 2]) -> Self {
        let first = points.first().copied().unwrap_or_default();
        let trial = Self::new(from, Vec3::ZERO, up, fov, size);
        let slopes = trial.half() / trial.focal * fill;
        // The four sides of the view each touch a point; the eye is where opposite sides meet.
        let (mut low, mut high, mut depths) = (Vec2::INFINITY, Vec2::NEG_INFINITY, 0.0);
        for point in points.iter().map(|&point| trial.turn(point - first)) {
            low = low.min(point.truncate() + slopes * point.z);
            high = high.max(point.truncate() - slopes * point.z);
            depths += point.z / points.len() as f32;
        }
        let (middle, back) = (low.midpoint(high), ((high - low) / 2.0 / slopes).max_element());
        let eye = first + trial.right * middle.x + trial.up * middle.y - trial.forward * back;
        Self { eye, distance: (back + depths).max(f32::MIN_POSITIVE), ..trial }
    }

    pub fn half(&self) -> Vec2 {
        vec2(self.width as f32, self.height as f32) / 2.0
    }

    pub fn near(&self) -> f32 {
        self.distance * NEAR
    }

    fn turn(&self, offset: Vec3) -> Vec3 {
        vec3(offset.dot(self.right), offset.dot(self.up), offset.dot(self.forward))
    }

    /// A point as (right, up, depth) from the eye.
    pub fn local(&self, point: Vec3) -> Vec3 {
        self.turn(point - self.eye)
    }

    /// The pixel that a local point in front of the eye falls on.
    pub fn project(&self, local: Vec3) -> Vec2 {
        self.half() + vec2(local.x, -local.y) * (self.focal / local.z)
    }

    /// From the eye through a pixel to a depth of one metre.
    pub fn ray(&self, pixel: Vec2) -> Vec3 {
        let slope = (pixel - self.half()) / self.focal;
        self.forward + self.right * slope.x - self.up * slope.y
    }

    /// Whether any of a ball may be in the picture.
    pub fn sees(&self, centre: Vec3, radius: f32) -> bool {
        let (local, slopes) = (self.local(centre), self.half() / self.focal);
        local.z > -radius && (local.truncate().abs() - slopes * local.z).cmple((slopes + 1.0) * radius).all()
    }

    /// The corners of a box of pixels that holds a ball.
    pub fn bounds(&self, centre: Vec3, radius: f32) -> [Vec2; 2] {
        let local = self.local(centre);
        if local.z - radius < self.near() {
            return [Vec2::ZERO, self.half() * 2.0];
        }
        let corner = |x: f32, z: f32| self.project(local + vec3(x, -x, z) * radius);
        [corner(-1.0, -1.0).min(corner(-1.0, 1.0)), corner(1.0, -1.0).max(corner(1.0, 1.0))]
    }
}
