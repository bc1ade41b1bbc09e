//! Whose turn it is to search.

use std::collections::VecDeque;

/// The share of the way by which the expected work of a search moves to that of the last frame's.
const LEARNING: i64 = 8;

/// Hands out turns to search, first come first served, within a budget of work for each frame.
///
/// A search is never cut short. One that overruns is paid for out of the next frames' budgets. No clock is
/// read, so the turns are the same on any machine and any number of threads.
#[derive(Clone, Debug)]
pub(crate) struct SearchQueue {
    budget: i64,
    /// What may still be spent; negative after an overrun.
    balance: i64,
    /// The work that a search is expected to take.
    expected: i64,
    queue: VecDeque<u32>,
    is_queued: Vec<bool>,
    has_turn: Vec<bool>,
    turns: i64,
}

impl SearchQueue {
    /// `budget` is the work of one frame, in whatever the searches count, and is at least 1.
    pub fn new(budget: u32) -> Self {
        let (budget, (queue, is_queued, has_turn)) = (i64::from(budget.max(1)), Default::default());
        Self { budget, balance: 0, expected: budget / LEARNING + 1, queue, is_queued, has_turn, turns: 0 }
    }

    /// Ends a frame in which all searches together did `work`, and gives the next frame's turns. `asking`
    /// tells for each actor whether it wants one.
    pub fn next_frame(&mut self, work: u64, asking: impl ExactSizeIterator<Item = bool>) {
        let (work, count) = (work.min(u32::MAX.into()) as i64, asking.len());
        if self.turns > 0 {
            self.expected = (self.expected + (work / self.turns - self.expected) / LEARNING).max(1);
        }
        self.balance = (self.balance - work + self.budget).min(self.budget);
        self.queue.retain(|&index| (index as usize) < count);
        self.queue.reserve(count - self.queue.len());
        self.is_queued.resize(count, false);
        self.has_turn.clear();
        self.has_turn.resize(count, false);
        for ((index, asks), is_queued) in (0..).zip(asking).zip(&mut self.is_queued) {
            if asks && !std::mem::replace(is_queued, true) {
                self.queue.push_back(index);
            }
        }
        self.turns = 0;
        while self.balance > self.turns * self.expected
            && let Some(index) = self.queue.pop_front()
        {
            (self.is_queued[index as usize], self.has_turn[index as usize]) = (false, true);
            self.turns += 1;
        }
    }

    /// Whether an actor may search in this frame.
    pub fn has_turn(&self, index: usize) -> bool {
        self.has_turn.get(index).copied().unwrap_or(false)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The frame in which each of `count` actors, who all ask at once, makes its search of `work`.
    fn frames(count: usize, work: u64, budget: u32) -> Vec<usize> {
        let (mut queue, mut served, mut done) = (SearchQueue::new(budget), vec![None; count], 0);
        for frame in 0..1000 {
            queue.next_frame(done, served.iter().map(Option::is_none));
            let turns: Vec<_> = (0..count).filter(|&index| queue.has_turn(index)).collect();
            turns.iter().for_each(|&index| assert_eq!(served[index].replace(frame), None));
            done = work * turns.len() as u64;
        }
        served.into_iter().map(Option::unwrap).collect()
    }

    #[test]
    fn a_rush_is_served_in_order_at_the_rate_of_the_budget() {
        let served = frames(500, 100, 1000);
        assert!(served.is_sorted() && (48..=52).contains(&served[499]), "{served:?}");
    }

    #[test]
    fn searches_larger_than_the_budget_are_still_made_and_paid_for() {
        assert!((190..=205).contains(&frames(41, 5000, 1000)[40]));
    }
}
