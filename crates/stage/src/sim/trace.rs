//! What a pose cache keeps of a member beside its joints, so that a later run can replay it among live ones.

use glam::Vec3;
use legwork_actor::{Blockage, Presence, Report};
use legwork_gait::{Refusal, RefusalReason};
use legwork_skeleton::Rig;

use super::{Member, Spell, Status};

/// Where each part starts among the 32-bit words of a trace. The first holds the flags.
const WORK: usize = 1;
const HIPS: usize = 2;
const STATUS: usize = 5;
const FIRED: usize = 10;
const SPELL: usize = 12;
const BODY: usize = 15;
/// All of them, before its feet and blend shapes.
const WORDS: usize = BODY + Presence::WORDS;
/// The bits of the flags.
const IS_THERE: u32 = 1;
const WANTS_SEARCH: u32 = 2;
const HAS_SPELL: u32 = 4;
const IS_AT_REST: u32 = 8;
const IS_AIRBORNE: u32 = 16;

/// One member's, in one frame.
#[derive(Clone, Copy)]
pub(crate) struct Trace<'a> {
    words: &'a [[u8; 4]; WORDS],
    /// A bit for each leg that is planted, and then the weight of each blend shape.
    rest: &'a [u8],
}

/// How many bytes the trace of such a body takes.
pub(crate) fn trace_length(rig: &Rig) -> usize {
    4 * WORDS + rig.legs().len().div_ceil(8) + 4 * rig.shapes().count()
}

impl Member {
    /// Replaces `bytes` by its trace of the latest frame, which is `frame`, and in which others knew it by `report`.
    pub(super) fn write_trace(&self, report: Report, frame: usize, bytes: &mut Vec<u8>) {
        let (mut words, (wants_search, work)) = ([0_u32; WORDS], report.searches());
        let mut put = |at: usize, values: &[u32]| words[at..at + values.len()].copy_from_slice(values);
        let (bits, halves) =
            (|v: Vec3| v.to_array().map(f32::to_bits), |n: u64| [n as u32, (n >> 32) as u32]);
        let mut flags = WANTS_SEARCH * u32::from(wants_search);
        put(WORK, &[u32::try_from(work).unwrap_or(u32::MAX)]);
        if let Some(mut body) = report.presence().copied() {
            // The party of chasers is an address, which differs from run to run. No other party is even.
            if body.party % 2 == 0 && body.party != 0 {
                body.party = self.outfit.chased.map_or(0, |id| 2 * id.0 + 2);
            }
            flags |= IS_THERE;
            put(BODY, &body.to_bits());
        }
        let replayed = self.take.as_ref().filter(|take| take.is_cached()).and_then(|take| take.trace());
        flags |= IS_AIRBORNE * u32::from(replayed.map_or(self.is_airborne(), |trace| trace.is_airborne()));
        put(HIPS, &bits(self.hips()));
        let (kind, goal, place) = encode(self.status());
        put(STATUS, &[kind, goal as u32]);
        put(STATUS + 2, &bits(place));
        let own =
            self.fired().iter().filter(|(rule, when)| *when == frame && self.outfit.rules.contains(&rule.0));
        put(FIRED, &halves(own.map(|(rule, _)| 1_u64 << (rule.0 - self.outfit.rules.start)).sum()));
        if let Some(Spell { frames, at_rest }) = self.spell() {
            flags |= HAS_SPELL | (IS_AT_REST * u32::from(at_rest.is_some()));
            put(SPELL, &[frames[0], frames[1], at_rest.unwrap_or(0)].map(|frame| frame as u32));
        }
        put(0, &[flags]);
        bytes.clear();
        bytes.extend_from_slice(words.map(u32::to_le_bytes).as_flattened());
        let byte = |feet: &[bool]| feet.iter().rev().fold(0, |byte, &is| (byte << 1) | u8::from(is));
        bytes.extend(self.planted().chunks(8).map(byte));
        bytes.extend(self.pose().shape_weights.iter().flat_map(|weight| weight.to_le_bytes()));
        bytes.resize(trace_length(&self.role.character.rig), 0);
    }
}

impl<'a> Trace<'a> {
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        let (words, rest) = bytes.split_at_checked(4 * WORDS)?;
        Some(Self { words: words.as_chunks().0.first_chunk()?, rest })
    }

    fn word(&self, at: usize) -> u32 {
        u32::from_le_bytes(self.words[at])
    }

    fn long(&self, at: usize) -> u64 {
        u64::from(self.word(at)) | (u64::from(self.word(at + 1)) << 32)
    }

    fn float(&self, at: usize) -> f32 {
        f32::from_bits(self.word(at))
    }

    fn point(&self, at: usize) -> Vec3 {
        Vec3::new(self.float(at), self.float(at + 1), self.float(at + 2))
    }

    fn has(&self, flag: u32) -> bool {
        self.word(0) & flag != 0
    }

    /// How others saw it, `shift` further on. A body that reaches over `largest` metres is damage, and is left out.
    #[inline]
    pub fn body(&self, shift: Vec3, largest: f32) -> Option<Presence> {
        let mut body = Presence::from_bits(std::array::from_fn(|at| self.word(BODY + at)));
        if shift != Vec3::ZERO {
            body.axis = body.axis.map(|end| end + shift);
        }
        let size = (body.axis[0] - body.axis[1]).abs().element_sum() + body.stature.abs() + body.core.abs();
        let is_sound =
            body.radius > 0.0 && size + body.radius < largest && (body.up + body.velocity).is_finite();
        (self.has(IS_THERE) && is_sound).then_some(body)
    }

    /// The same, with its searches.
    #[inline]
    pub fn report(&self, shift: Vec3, largest: f32) -> Report {
        Report::new(self.body(shift, largest), (self.has(WANTS_SEARCH), self.word(WORK).into()))
    }

    pub fn is_airborne(&self) -> bool {
        self.has(IS_AIRBORNE)
    }

    pub fn hips(&self) -> Vec3 {
        self.point(HIPS)
    }

    pub fn status(&self) -> Status {
        decode(self.word(STATUS), self.word(STATUS + 1) as usize, self.point(STATUS + 2))
    }

    /// A bit for each of its entry's rules that took effect in this frame.
    pub fn fired(&self) -> u64 {
        self.long(FIRED)
    }

    pub fn spell(&self) -> Option<Spell> {
        let frame = |at: usize| self.word(SPELL + at) as usize;
        self.has(HAS_SPELL)
            .then(|| Spell { frames: [frame(0), frame(1)], at_rest: self.has(IS_AT_REST).then(|| frame(2)) })
    }

    pub fn is_planted(&self, leg: usize) -> bool {
        self.rest.get(leg / 8).is_some_and(|byte| (byte >> (leg % 8)) & 1 == 1)
    }

    pub fn shape_weights(self, legs: usize) -> impl Iterator<Item = f32> + 'a {
        let (weights, _) = self.rest.get(legs.div_ceil(8)..).unwrap_or_default().as_chunks();
        weights.iter().map(|&bytes| f32::from_le_bytes(bytes))
    }
}

/// A status as its kind, its goal and its place. Stored caches hold these numbers, so they never change.
fn encode(status: Status) -> (u32, usize, Vec3) {
    let cause = |refusal: Refusal| u32::from(refusal.reason == RefusalReason::NoRoom);
    let plain = |kind| (kind, 0, Vec3::ZERO);
    match status {
        Status::Moving => plain(0),
        Status::Arrived => plain(1),
        Status::Playing => plain(2),
        Status::Limp => plain(3),
        Status::Waiting => plain(4),
        Status::Blocked(Blockage::NoWay(goal)) => (5, goal, Vec3::ZERO),
        Status::Blocked(Blockage::NoAirway(goal)) => (6, goal, Vec3::ZERO),
        Status::Blocked(Blockage::Crowded(goal, place)) => (7, goal, place),
        Status::Blocked(Blockage::Refused(goal, refusal)) => (8 + cause(refusal), goal, refusal.place),
        Status::Blocked(Blockage::Stalled(refusal)) => (10 + cause(refusal), 0, refusal.place),
        Status::Blocked(Blockage::OutOfReach) => plain(12),
        Status::Blocked(Blockage::Unbaked) => plain(13),
        Status::Blocked(Blockage::Fallen) => plain(14),
        Status::Blocked(_) => plain(15),
    }
}

fn decode(kind: u32, goal: usize, place: Vec3) -> Status {
    let refusal =
        Refusal::new(place, if kind % 2 == 1 { RefusalReason::NoRoom } else { RefusalReason::NoFoothold });
    Status::Blocked(match kind {
        0 => return Status::Moving,
        1 => return Status::Arrived,
        2 => return Status::Playing,
        3 => return Status::Limp,
        4 => return Status::Waiting,
        5 => Blockage::NoWay(goal),
        6 => Blockage::NoAirway(goal),
        7 => Blockage::Crowded(goal, place),
        8 | 9 => Blockage::Refused(goal, refusal),
        10 | 11 => Blockage::Stalled(refusal),
        12 => Blockage::OutOfReach,
        13 => Blockage::Unbaked,
        14 => Blockage::Fallen,
        _ => Blockage::NowhereToGo,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_status_comes_back_as_it_went() {
        for kind in 0..16 {
            let status = decode(kind, 3, Vec3::X);
            let (again, goal, place) = encode(status);
            assert_eq!((again, decode(again, goal, place)), (kind, status));
        }
    }
}
