//! Footholds on parts of the level that move, and a body that goes with its feet.

use glam::Quat;
use legwork_skeleton::Frame;
use legwork_surface::{Part, Surface};

use super::Steps;
use crate::foothold::heading_of;

fn placement(surface: &dyn Surface, part: Part) -> Option<Frame> {
    let placement = surface.placement(part)?;
    Some(Frame::new(placement.translation.into(), Quat::from_mat3a(&placement.matrix3).normalize()))
}

impl Steps {
    pub(super) fn note_platforms(&mut self, surface: &dyn Surface) {
        self.platforms.clear();
        let mut last = None;
        for step in &self.legs {
            for part in [step.from.part, step.to.part] {
                if let Some(part) = part.filter(|&part| last.replace(part) != Some(part))
                    && self.platforms.iter().all(|known| known.0 != part)
                    && let Some(now) = placement(surface, part)
                {
                    self.platforms.push((part, now));
                }
            }
        }
    }

    /// Moves each foothold with its part, and `root` with their mean. Gives that move, if there is one.
    pub(super) fn ride_platforms(&mut self, surface: &dyn Surface, root: &mut Frame) -> Option<Frame> {
        let moved = |part: Option<Part>| {
            let &(part, before) = self.platforms.iter().find(|known| Some(known.0) == part)?;
            placement(surface, part).filter(|&now| now != before).map(|now| now * before.inverse())
        };
        self.platforms.iter().find_map(|known| moved(Some(known.0)))?;
        let (start, mut carried, mut rise) = (*root, *root, 0.0);
        for (count, step) in (1..).zip(&mut self.legs) {
            let (lead, share) = (step.lead(), 1.0 / count as f32);
            let [from, to] = [&mut step.from, &mut step.to].map(|hold| {
                let Some(by) = moved(hold.part) else { return (start, 0.0) };
                let (turn, height) = (heading_of(by.rotation), hold.point.y);
                (hold.point, hold.normal) =
                    (by.transform_point(hold.point), (by.rotation * hold.normal).normalize());
                hold.heading = (turn * hold.heading).normalize();
                (Frame::new(by.transform_point(start.position), turn * start.rotation), hold.point.y - height)
            });
            carried = carried.lerp(from.0.lerp(to.0, lead), share);
            rise += (from.1 + (to.1 - from.1) * lead - rise) * share;
        }
        self.ride.raise(rise);
        *root = Frame::new(carried.position, carried.rotation.normalize());
        Some(*root * start.inverse())
    }
}
