//! The nearest row of features, skipping runs of rows by their bounding boxes (Holden 2020).

use crate::features::Features;

/// The rows in a box. Neighbours are steps of one take, or of takes at a like speed, so their box is small.
const RUN: usize = 8;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Index {
    width: usize,
    ids: Vec<usize>,
    rows: Vec<f32>,
    /// For each run, the least of each feature and then the most.
    boxes: Vec<f32>,
}

/// The squared distance between two rows, as far as the first goes.
pub(crate) fn distance(query: &[f32], row: &[f32]) -> f32 {
    query.iter().zip(row).map(|(a, b)| (a - b) * (a - b)).sum()
}

impl Index {
    /// Of the first `width` features of those of `all` that `ids` name.
    pub fn new(all: &[Features], ids: Vec<usize>, width: usize) -> Self {
        let rows = ids.iter().flat_map(|&id| &all[id][..width]).copied().collect();
        let bounds = |run: &[usize]| {
            [f32::min, f32::max].map(|pick| {
                Vec::from_iter((0..width).filter_map(|at| run.iter().map(|&id| all[id][at]).reduce(pick)))
            })
        };
        Self { width, rows, boxes: ids.chunks(RUN).flat_map(bounds).flatten().collect(), ids }
    }

    /// The id and squared distance of the row nearest to `query`, if that is under `limit`. A short query
    /// compares only the first features.
    pub fn nearest(&self, query: &[f32], mut limit: f32) -> Option<(usize, f32)> {
        let mut best = None;
        let runs = self.ids.chunks(RUN).zip(self.rows.chunks(RUN * self.width));
        for ((ids, rows), bounds) in runs.zip(self.boxes.chunks(2 * self.width)) {
            let (least, most) = bounds.split_at(self.width);
            let outside =
                query.iter().zip(least).zip(most).map(|((at, low), high)| at - at.max(*low).min(*high));
            if outside.map(|gap| gap * gap).sum::<f32>() >= limit {
                continue;
            }
            for (&id, row) in ids.iter().zip(rows.chunks(self.width)) {
                let cost = distance(query, row);
                if cost < limit {
                    (best, limit) = (Some((id, cost)), cost);
                }
            }
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn skipping_boxes_finds_what_trying_every_row_does() {
        let row =
            |id: usize| std::array::from_fn(|at| libm::sinf((id / 5 * 7 + at) as f32) + 0.01 * id as f32);
        let all: Vec<Features> = (0..100).map(row).collect();
        let index = Index::new(&all, (0..100).collect(), 20);
        for (id, width) in (100..160).zip([20, 12].into_iter().cycle()) {
            let query: Features = row(id).map(|value| 0.7 * value);
            let cost = |id: usize| distance(&query[..width], &all[id]);
            let best = (0..100).min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap();
            assert_eq!(index.nearest(&query[..width], f32::MAX), Some((best, cost(best))));
            assert_eq!(index.nearest(&query[..width], cost(best)), None);
        }
    }
}
