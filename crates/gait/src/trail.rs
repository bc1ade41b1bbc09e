//! Where the lead of a long body has been. Its segments lie along that, and it backs along it.

use std::collections::VecDeque;

use glam::Vec3;
use legwork_skeleton::Frame;

/// The distance between its frames, in leg lengths.
const SPACING: f32 = 0.08;
/// In frames: how much is kept beyond the tail, which is ten leg lengths, and the least with which it goes on backing.
const HISTORY: (usize, usize) = (125, 6);

/// The default is that of a rigid body, which keeps none.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trail(Option<Box<Passed>>);

#[derive(Clone, Debug)]
struct Passed {
    /// Newest first, and evenly spaced.
    frames: VecDeque<Frame>,
    spacing: f32,
    /// How many of them the body lies on.
    needed: usize,
}

impl Trail {
    /// For a body of this `length` and leg length behind `lead`. `behind` gives the frame that lies a distance
    /// behind another.
    pub fn new((length, size): (f32, f32), lead: Frame, mut behind: impl FnMut(Frame, f32) -> Frame) -> Self {
        if length == 0.0 {
            return Self(None);
        }
        let spacing = SPACING * size;
        let needed = (length / spacing) as usize + 3;
        let mut frames = VecDeque::with_capacity(needed + HISTORY.0);
        frames.extend(std::iter::successors(Some(lead), |&frame| Some(behind(frame, spacing))).take(needed));
        Self(Some(Box::new(Passed { frames, spacing, needed })))
    }

    /// Notes that the lead is now at `lead`.
    pub fn record(&mut self, lead: Frame, is_backing: bool) {
        let Some(Passed { frames, spacing, needed }) = self.0.as_deref_mut() else { return };
        let is_reached = |frame: Frame| lead.inverse_transform_point(frame.position).z > -*spacing;
        while is_backing && frames.len() > *needed && is_reached(frames[0]) {
            frames.pop_front();
        }
        // The newest frame is kept a full space behind, so that the lead's small shifts never reverse it.
        for _ in 0..*needed {
            let gap = frames[0].position.distance(lead.position);
            if gap < 2.0 * *spacing {
                break;
            }
            let passed = frames[0].lerp(lead, *spacing / gap);
            frames.truncate(*needed + HISTORY.0 - 1);
            frames.push_front(passed);
        }
    }

    /// Its oldest frame and the distance to the next, if it has few to spare for backing.
    pub fn short_end(&self) -> Option<(Frame, f32)> {
        let passed = self.0.as_ref().filter(|passed| passed.frames.len() < passed.needed + HISTORY.1)?;
        Some((*passed.frames.back()?, passed.spacing))
    }

    /// Adds a frame behind the oldest.
    pub fn lengthen(&mut self, frame: Frame) {
        self.0.iter_mut().for_each(|passed| passed.frames.push_back(frame));
    }

    /// The frame that lies `behind` the lead.
    pub fn at(&self, lead: Frame, behind: f32) -> Frame {
        let Some(Passed { frames, spacing, .. }) = self.0.as_deref().filter(|_| behind > 0.0) else {
            return Frame::new(lead.transform_point(Vec3::NEG_Z * behind), lead.rotation);
        };
        let gap = frames[0].position.distance(lead.position);
        if behind < gap {
            return lead.lerp(frames[0], behind / gap);
        }
        let place = (behind - gap) / spacing;
        let index = (place as usize).min(frames.len() - 2);
        frames[index].lerp(frames[index + 1], (place - index as f32).min(1.0))
    }

    /// Moves the whole trail, as a platform under it does.
    pub fn carry(&mut self, by: Frame) {
        self.0.iter_mut().flat_map(|passed| &mut passed.frames).for_each(|frame| *frame = by * *frame);
    }
}
