//! The game's own collision world: a few boxes, one of which moves. It stands for a physics engine.

use glam::{Affine3A, Quat, Vec3};
use legwork_skeleton::Frame;
use legwork_surface::{Hit, Part, Surface};

pub const ROOM: Part = Part(0);
pub const PLATFORM: Part = Part(1);

/// A box whose faces can be met from both sides.
struct Block {
    frame: Frame,
    half_size: Vec3,
}

pub struct World {
    /// Indexed by `Part`.
    blocks: [Block; 2],
}

impl World {
    /// A room 5 m high with its floor at zero, and a platform outside it.
    pub fn new() -> Self {
        let block =
            |half_size: Vec3| Block { frame: Frame::new(Vec3::Y * half_size.y, Quat::IDENTITY), half_size };
        let mut world = Self { blocks: [block(Vec3::new(6.0, 2.5, 4.0)), block(Vec3::new(4.0, 0.2, 4.0))] };
        world.set_time(0.0);
        world
    }

    /// The platform rises, drifts and turns.
    pub fn set_time(&mut self, time: f32) {
        let position = Vec3::new(15.0, 0.0, 0.0) + Vec3::new(0.5, 0.2, 0.0) * time;
        self.blocks[PLATFORM.0 as usize].frame = Frame::new(position, Quat::from_rotation_y(0.3 * time));
    }

    pub fn frame_of(&self, part: Part) -> Frame {
        self.blocks[part.0 as usize].frame
    }

    /// Asks each block in its own space for a point, a normal and a distance, and keeps the nearest answer.
    fn ask(&self, query: impl Fn(&Block) -> Option<(Vec3, Vec3, f32)>) -> Option<Hit> {
        let hits = self.blocks.iter().zip([ROOM, PLATFORM]).filter_map(|(block, part)| {
            let (point, normal, distance) = query(block)?;
            Some(Hit::new(block.frame.transform_point(point), block.frame.rotation * normal, distance, part))
        });
        hits.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }
}

/// A ray cast and a nearest point are all that a walker needs. Normals face the side that asked.
impl Surface for World {
    fn cast(&self, from: Vec3, to: Vec3) -> Option<Hit> {
        self.ask(|block| {
            let [from, to] = [from, to].map(|point| block.frame.inverse_transform_point(point));
            let [low, high] = [-block.half_size, block.half_size].map(|corner| (corner - from) / (to - from));
            let (enters, leaves) = (low.min(high), low.max(high));
            let (share, axis) = match enters.max_element() {
                share if share > leaves.min_element() => return None,
                share if share >= 0.0 => (share, enters.max_position()),
                _ => (leaves.min_element(), leaves.min_position()),
            };
            let normal = Vec3::AXES[axis] * (from - to)[axis].signum();
            (0.0..=1.0).contains(&share).then(|| (from.lerp(to, share), normal, share * from.distance(to)))
        })
    }

    fn nearest(&self, point: Vec3, within: f32) -> Option<Hit> {
        self.ask(|block| {
            let point = block.frame.inverse_transform_point(point);
            let beyond = point.abs() - block.half_size;
            let axis = beyond.max_position();
            let mut nearest = point.clamp(-block.half_size, block.half_size);
            nearest[axis] = block.half_size[axis].copysign(point[axis]);
            let normal = Vec3::AXES[axis] * (point[axis] * beyond[axis]).signum();
            Some((nearest, normal, point.distance(nearest))).filter(|hit| hit.2 <= within)
        })
    }

    /// Feet on a part that has a placement are kept relative to it, and the body rides along.
    fn placement(&self, part: Part) -> Option<Affine3A> {
        (part == PLATFORM).then(|| self.frame_of(part).to_affine())
    }
}
