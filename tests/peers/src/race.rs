//! Timing that holds up on a busy machine.

use cpu_time::ThreadTime;

/// The processor time that this thread spends on `work`, in seconds.
pub fn seconds(work: impl FnOnce()) -> f64 {
    let start = ThreadTime::now();
    work();
    start.elapsed().as_secs_f64()
}

/// Each rival's fastest round, in seconds. They take turns, so that whatever slows the machine slows all.
pub fn fastest<const N: usize>(rounds: usize, mut rivals: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut best = [f64::INFINITY; N];
    for _ in 0..rounds {
        for (best, rival) in best.iter_mut().zip(&mut rivals) {
            *best = best.min(seconds(rival));
        }
    }
    best
}

/// For a simulation, whose stretches differ: the fastest of each stretch over several identical runs. The
/// fastest stretch alone would be the one with the fewest searches.
#[derive(Default)]
pub struct Stretches(Vec<f64>);

impl Stretches {
    /// Stretches must first come in order.
    pub fn time(&mut self, stretch: usize, work: impl FnOnce()) {
        let taken = seconds(work);
        match self.0.get_mut(stretch) {
            Some(best) => *best = best.min(taken),
            None => self.0.push(taken),
        }
    }

    pub fn total(&self) -> f64 {
        self.0.iter().sum()
    }
}
