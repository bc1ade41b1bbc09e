//! A level, and the coming and going of things, as USD and FBX are given them. Times are in frames.

use glam::{Quat, Vec3};

use crate::Puppet;

/// How long a thing takes to shrink to nothing, in frames: too short for a shutter to catch.
const BLINK: f64 = 0.01;

/// A level: what never changes, and its loose parts.
#[derive(Debug)]
pub struct Scenery {
    /// The fixed parts.
    pub fixed: Puppet,
    /// Those that move, come or go.
    pub pieces: Vec<Piece>,
}

/// A loose part of a level.
#[derive(Debug)]
pub struct Piece {
    /// Need not be unique.
    pub name: String,
    /// Its meshes.
    pub shape: Puppet,
    /// It never turns.
    pub turn: Quat,
    /// Where it starts.
    pub place: Vec3,
    /// When it is where, with straight lines between. Empty if it stays.
    pub way: Vec<(f64, Vec3)>,
    /// When it is there.
    pub presence: Presence,
}

/// When something is there. By default it always is.
#[derive(Clone, Debug, Default)]
pub struct Presence {
    is_absent_at_first: bool,
    switches: Vec<f64>,
}

impl Presence {
    /// Says whether it is there from `time` on. Times must not fall.
    pub fn set(&mut self, time: f64, is_there: bool) {
        if time <= 0.0 {
            self.is_absent_at_first = !is_there;
        } else if is_there != (self.is_absent_at_first == (self.switches.len() % 2 == 1)) {
            self.switches.push(time);
        }
    }

    /// Says whether it is there in a frame. It changes half a frame before, so that rounding moves it to neither.
    pub fn set_frame(&mut self, frame: usize, is_there: bool) {
        self.set(frame as f64 - 0.5, is_there);
    }

    pub(crate) fn is_always(&self) -> bool {
        !self.is_absent_at_first && self.switches.is_empty()
    }

    /// How it starts, and each change.
    pub(crate) fn changes(&self) -> impl Iterator<Item = (f64, bool)> {
        let states = [!self.is_absent_at_first, self.is_absent_at_first].into_iter().cycle();
        std::iter::once(0.0).chain(self.switches.iter().copied()).zip(states)
    }

    /// Keys of a scale of 0 or 1 that jump even when they are joined by lines. Blender keys no visibility.
    pub(crate) fn scales(&self) -> Vec<(f64, f32)> {
        let mut keys: Vec<(f64, f32)> = Vec::new();
        for (time, is_there) in self.changes() {
            let before = keys.last().filter(|last| last.0 < time - BLINK).map(|last| (time - BLINK, last.1));
            keys.extend(before.into_iter().chain([(time, f32::from(is_there))]));
        }
        keys
    }
}
