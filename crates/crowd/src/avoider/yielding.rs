//! Making way where two cannot pass, by priority inheritance (Okumura and others 2019). One who is held up
//! presses on whoever is in its way. That one steps aside or backs out, and presses in turn with the first one's rank.

use glam::Vec3;

use super::Terrain;
use super::other::{Other, first_meeting};

/// Within this many times the room that two like, one is near enough to be pressed on.
const PRESSED: f32 = 1.6;
/// It is in the other's way while it is within this many times their trunks of that one's line.
const IN_LINE: f32 = 1.5;
/// One whose bearing from that line has a cosine below this is beside the other, and within so many times their
/// trunks it is wedged against it. Its way out is then this cosine and sine from the line.
const ABREAST: f32 = 0.64;
const WEDGED: f32 = 1.2;
const STEP_BACK: (f32, f32) = (-0.6, 0.8);
/// The cosine above which two go the same way, so that neither has to make way.
const SAME_WAY: f32 = 0.4;
/// The cosine and sine, from the other's line, of each way out: aside first, and straight back last.
const WAYS_OUT: [(f32, f32); 4] = [(0.259, 0.966), (0.707, 0.707), (0.94, 0.342), (1.0, 0.0)];

/// The first in rank of those who press on the actor, and that a `rule` admits.
pub(super) fn presser(others: &[Other], rule: impl Fn(&Other) -> bool) -> Option<&Other> {
    let presses = |other: &&Other| {
        let along = -other.offset.dot(other.pressing);
        let aside = (other.offset + other.pressing * along).length();
        along > 0.0 && along < PRESSED * other.room && aside < IN_LINE * other.touch
    };
    let ranked = others
        .iter()
        .filter(presses)
        .filter(|other| rule(other))
        .filter_map(|other| Some((other.precedence?, other)));
    ranked.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, other)| other)
}

/// Whether one who wants to go `ahead` has to turn from that for the `presser`. One who goes its way need not,
/// unless it `is_held` and the two are wedged side by side.
pub(super) fn must_yield(presser: &Other, ahead: Vec3, is_held: bool) -> bool {
    if is_abreast(presser, ahead) {
        is_held && presser.offset.length() < WEDGED * presser.touch
    } else {
        presser.pressing.dot(ahead) < SAME_WAY
    }
}

fn is_abreast(presser: &Other, ahead: Vec3) -> bool {
    presser.pressing.dot(ahead) > -SAME_WAY
        && -presser.offset.dot(presser.pressing) < ABREAST * presser.offset.length()
}

/// The way out of the presser's line that is clear for `time` seconds at `speed`, or else the one that is clear for
/// longest. With it comes the way in which it then presses on others. `None` if the level leaves it none.
pub(super) fn way_out(
    presser: &Other,
    others: &[Other],
    (up, ahead): (Vec3, Vec3),
    (speed, time): (f32, f32),
    terrain: &impl Terrain,
) -> Option<[Vec3; 2]> {
    let line = presser.pressing.reject_from_normalized(up).try_normalize()?;
    let own_side = up.cross(line) * -up.cross(line).dot(presser.offset).signum();
    if is_abreast(presser, ahead) {
        let way = line * STEP_BACK.0 + own_side * STEP_BACK.1;
        return [way, -line].into_iter().find(|&way| terrain.has_room(way)).map(|way| [way; 2]);
    }
    let ways = WAYS_OUT.into_iter().map(|(cos, sin)| line * cos + own_side * sin);
    let across = WAYS_OUT[1..3].iter().rev().map(|&(cos, sin)| line * cos - own_side * sin);
    // In the open it would be swept back by a whole stream, so it backs only where the level leaves it no side.
    let has_side = [own_side, -own_side].into_iter().any(|side| terrain.has_room(side));
    let ways =
        ways.chain(across).filter(|way| !has_side || way.dot(line) < WAYS_OUT[1].0.midpoint(WAYS_OUT[2].0));
    let mut best = None;
    for way in ways.filter(|&way| terrain.has_room(way)) {
        let clear = first_meeting(others, way * speed, time);
        if clear >= time {
            return Some([way, line]);
        }
        best = best.filter(|&(longest, _)| longest >= clear).or(Some((clear, way)));
    }
    best.map(|(_, way)| [way, (line + way).normalize()])
}
