//! Whether a walker is getting anywhere, has given up, or has come to rest.

use super::State;
use crate::context::Context;
use crate::leg::Phase;
use crate::{Refusal, RefusalReason};

/// Moving this far the wanted way, in leg lengths, or turning this far, in radians, counts as headway.
const HEADWAY: (f32, f32) = (0.15, 0.3);
/// With no headway for this long, in beats, a walker refuses. Each leg has had several tries by then.
const PATIENCE: f32 = 7.0;

impl State {
    pub(super) fn note_headway(&mut self, context: Context, is_asked: bool, dt: f32) {
        let moved =
            (self.carriage.position - self.headway.position).dot(self.direction) > context.length(HEADWAY.0);
        let turned =
            (self.carriage.rotation * self.headway.rotation.conjugate()).xyz().length() > 0.5 * HEADWAY.1;
        // Leaning out over feet that have nowhere to go gets it no further.
        let is_stepping = self.legs.iter().any(|leg| leg.phase == Phase::Swinging) || !self.is_groping();
        if ((moved || turned) && is_stepping) || !is_asked {
            (self.headway, self.stalled) = (self.carriage, 0.0);
        } else {
            // A body that is asked to creep is not stalled by creeping.
            let expected =
                self.speed.max(self.twist.effort(context)) * context.time(1.0) / context.length(HEADWAY.0);
            let lag = 1.0 - self.twist.effort(context) / self.speed.max(f32::MIN_POSITIVE);
            self.stalled += dt * expected.min(1.0).max(1.0 - self.throttle) * lag.clamp(0.2, 1.0);
        }
    }

    fn is_groping(&self) -> bool {
        self.legs.iter().any(|leg| leg.found_nothing)
    }

    pub(super) fn is_at_rest(&self, context: Context) -> bool {
        let waits = |phase, age| matches!(phase, Phase::Held | Phase::Lost) && age > context.time(4.0);
        self.speed == 0.0
            && self.effort < 1e-3
            && self.twist.effort(context) < context.length(1e-4) / context.time(1.0)
            && self.sway.is_still(context)
            && self.legs.iter().all(|leg| (leg.is_planted() && leg.settled) || waits(leg.phase, leg.age))
    }

    pub(super) fn refusal(&self, context: Context) -> Option<Refusal> {
        if self.stalled < context.time(PATIENCE) {
            return None;
        }
        let reason = if self.is_groping() { RefusalReason::NoFoothold } else { RefusalReason::NoRoom };
        Some(Refusal { place: self.carriage.position + self.direction * context.length(0.7), reason })
    }
}
