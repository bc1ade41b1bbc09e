//! The playhead. It counts seconds and not frames, so that it stays put when a save changes the rate.

use crate::Show;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Clock {
    pub time: f64,
    pub is_playing: bool,
    /// Seconds of the show in a second.
    pub speed: f64,
    /// Where playing starts again from, and where it does so; by default the ends of the show.
    pub range: [Option<f64>; 2],
}

impl Default for Clock {
    fn default() -> Self {
        Self { time: 0.0, is_playing: true, speed: 1.0, range: [None; 2] }
    }
}

impl Clock {
    /// The stretch that is played over and over. One with nothing of the show in it counts as none.
    pub fn looped(&self, show: &Show) -> [f64; 2] {
        let [start, end] =
            [self.range[0].unwrap_or(0.0), self.range[1].unwrap_or(f64::MAX).min(show.duration())];
        if start < end { [start, end] } else { [0.0, show.duration()] }
    }

    /// Lets `elapsed` seconds pass. It waits for frames that are not made yet.
    pub fn tick(&mut self, elapsed: f64, show: &Show) {
        if self.is_playing {
            let ([start, end], time) = (self.looped(show), self.time + elapsed * self.speed);
            let time = if time > end + 0.5 / show.fps { start } else { time.max(start) };
            if show.frame_at(time) < show.made {
                self.time = time;
            }
        }
    }

    /// The frame to draw.
    pub fn frame(&self, show: &Show) -> usize {
        show.frame_at(self.time).min(show.made.saturating_sub(1))
    }

    /// Pauses, this many frames on.
    pub fn step(&mut self, frames: isize, show: &Show) {
        self.scrub(self.frame(show).saturating_add_signed(frames) as f64 / show.fps, show);
    }

    /// Pauses at a time.
    pub fn scrub(&mut self, time: f64, show: &Show) {
        (self.time, self.is_playing) = (time.clamp(0.0, show.duration()), false);
    }
}
