//! One replay's part in a mix.

use std::sync::Arc;

use legwork_skeleton::easing::eased;
use legwork_skeleton::{NodeKind, Rig};

use crate::{Replay, Wrap};

/// A replay, and when, how fast and on which limbs it plays.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Layer {
    /// Bound to the rig of the mix.
    pub replay: Arc<Replay>,
    /// Whether it loops or holds its last frame.
    pub wrap: Wrap,
    /// Its share among the layers that it is blended with; from 0.
    pub weight: f32,
    /// Multiplies the rate of its time; from 0.
    pub speed: f64,
    /// The share of its length at which it begins. By default a layer that loops, or plays from time 0,
    /// takes its [`Playhead`](crate::Playhead)'s phase, and any other begins at its first frame.
    pub phase: Option<f64>,
    /// When it begins to play and fade in, in seconds.
    pub start: f64,
    /// When it begins to fade out, in seconds.
    pub end: Option<f64>,
    /// How long either fade takes, in seconds. A layer that starts at 0 does not fade in.
    pub fade: f64,
    /// The nodes of the rig that it moves, each with its effectors; all by default. Travel goes with
    /// the pelvis. [`Mapping::links`](crate::Mapping::links) tells which nodes a channel drives.
    pub nodes: Option<Vec<usize>>,
    /// With `nodes`, the blend shapes that it may move, among [`Rig::shapes`]; by default all that its
    /// replay drives. A layer with no `nodes` covers every shape, as it does every limb.
    pub shapes: Option<Vec<usize>>,
    /// Whether, if it is a loop that travels by steps, it keeps in step with the other such layers.
    pub sync: bool,
}

impl Layer {
    /// The whole replay, from time 0, at its own speed.
    pub fn new(replay: Arc<Replay>, wrap: Wrap) -> Self {
        Self {
            replay,
            wrap,
            weight: 1.0,
            speed: 1.0,
            phase: None,
            start: 0.0,
            end: None,
            fade: 0.0,
            nodes: None,
            shapes: None,
            sync: true,
        }
    }

    /// The name of a number that cannot be used.
    pub(super) fn fault(&self) -> Option<&'static str> {
        let numbers = [
            ("weight", self.weight.into()),
            ("speed", self.speed),
            ("phase", self.phase.unwrap_or(0.0)),
            ("start", self.start),
            ("end", self.end.unwrap_or(0.0)),
            ("fade", self.fade),
        ];
        numbers.into_iter().find(|(_, value)| !(0.0..f64::INFINITY).contains(value)).map(|(name, _)| name)
    }

    /// Whether the two share one place in the stack, by weight.
    pub(super) fn blends_with(&self, other: &Self) -> bool {
        (self.start, self.end, &self.nodes) == (other.start, other.end, &other.nodes)
    }

    /// How far it has faded in at `time`, from 0 to 1.
    pub(super) fn presence(&self, time: f64) -> f32 {
        let past = |moment: f64| match time - moment {
            since if since >= self.fade => 1.0,
            since if since <= 0.0 => 0.0,
            since => eased((since / self.fade) as f32),
        };
        let come = if self.start > 0.0 { past(self.start) } else { 1.0 };
        come * (1.0 - self.end.map_or(0.0, past))
    }

    /// For each chain of the rig, whether it moves it.
    pub(super) fn mask(&self, rig: &Rig) -> Option<Vec<bool>> {
        let nodes = self.nodes.as_ref()?;
        let limb_of =
            |&node: &usize| rig.nodes()[node].parent.filter(|_| rig.nodes()[node].kind == NodeKind::Effector);
        let moves = |node| std::iter::successors(Some(node), limb_of).any(|node| nodes.contains(&node));
        Some(rig.chains().iter().map(|chain| moves(chain.node)).collect())
    }
}
