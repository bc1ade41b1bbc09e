//! Every parser, on its sample cut short and changed at random. The seed is fixed; tests/fuzz goes further.

#[path = "../../fuzz/parsers.rs"]
mod parsers;

use std::panic::catch_unwind;

use fastrand::Rng;
use parsers::*;

const MUTATIONS: usize = 1000;
/// A longer sample is cut at this many places, evenly spread.
const MOST_CUTS: usize = 1000;
/// What replaces a number.
const ODD_VALUES: [&str; 12] =
    ["0", "-1", "nan", "inf", "1e38", "1e-38", "99999999999999999999", "\"\"", "[]", "{}", "true", "é"];

fn mutated(sample: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = sample.to_vec();
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..bytes.len());
        let until = |from: usize, ends: fn(u8) -> bool| {
            (from..bytes.len()).find(|&index| ends(bytes[index])).unwrap_or(bytes.len())
        };
        let (line, digit) = (until(at, |byte| byte == b'\n'), until(at, |byte| byte.is_ascii_digit()));
        let (next_line, number) = (
            until(line + 1, |byte| byte == b'\n').min(line + 200),
            digit..until(digit, |byte| !b"0123456789.".contains(&byte)),
        );
        match random.u8(..7) {
            0 => bytes[at] = random.u8(..),
            1 => bytes[at] = bytes[random.usize(..bytes.len())],
            2 => _ = bytes.remove(at),
            3 => _ = bytes.drain(line..next_line),
            4 => _ = bytes.splice(line..line, bytes[line..next_line].to_vec()),
            _ => _ = bytes.splice(number, ODD_VALUES[random.usize(..ODD_VALUES.len())].bytes()),
        }
        bytes.extend(bytes.is_empty().then_some(0));
    }
    bytes
}

fn survives(Parser { name, sample, feed }: Parser) {
    let (sample, mut random) = (sample(), Rng::with_seed(1));
    assert!(feed(&sample), "the sample of {name} is refused");
    let is_accepted = |bytes: &[u8]| {
        catch_unwind(|| feed(bytes)).unwrap_or_else(|_| panic!("{name} panics on {}", bytes.escape_ascii()))
    };
    let cuts = (0..sample.len()).step_by(sample.len().div_ceil(MOST_CUTS));
    assert!(cuts.filter(|&cut| !is_accepted(&sample[..cut])).count() > 0, "{name} refuses no cut");
    let accepted = (0..MUTATIONS).filter(|_| is_accepted(&mutated(&sample, &mut random))).count();
    assert!((1..MUTATIONS).contains(&accepted), "{name} accepts {accepted} of {MUTATIONS}");
}

#[test]
fn models() {
    [BVH, OBJ, GLTF, DRACO].into_iter().for_each(survives);
}

#[test]
fn scenes_and_their_includes() {
    survives(SCENE);
}

#[test]
fn rig_files() {
    survives(RIG);
}

#[test]
fn mapping_files_and_keyed_motions() {
    [MAPPING, KEYS].into_iter().for_each(survives);
}

#[test]
fn motion_moves_nav_and_cache_files() {
    [MOTION, MOVES, NAV, CACHE].into_iter().for_each(survives);
}
