//! The motion file survives a round trip, and nothing in it can cause a panic.

use legwork_motion::*;
use legwork_posture::Solver;
use legwork_skeleton::{LimbKind, NodeKind, Side};

use crate::bodies::*;

/// Written by version 1 from [`short_walk`]. It is never written again: later builds must still read it.
const SAMPLE: &[u8] = include_bytes!("../walk.motion");
/// The signature, the version and the checksum.
const HEADER: usize = 8 + 4 + 32;

fn short_walk() -> Motion {
    let face =
        Motion::from_keys("format = 1\nshape = [{ name = 'smile', keys = [{ time = 0, weight = 1 }] }]");
    convert(&PLAIN.rig(), &walk(&PLAIN.rig(), 0.05)).with_shapes_of(&face.unwrap())
}

#[test]
fn a_motion_reads_back_exactly() {
    let motion = convert(&PLAIN.rig(), &walk(&PLAIN.rig(), 1.0));
    let bytes = motion.to_bytes();
    assert!(bytes.starts_with(b"LWMOTION"));
    assert_eq!(Motion::from_bytes(&bytes), Ok(motion));
}

#[test]
fn the_sample_of_version_one_still_plays() {
    let rig = Build { droop: 40.0, thigh: 0.3, ..PLAIN }.rig();
    let [stored, fresh] = [Motion::from_bytes(SAMPLE).unwrap(), short_walk()]
        .map(|motion| played(&bind(&motion, &rig), &rig, 0.04));
    assert!(stored.frames.iter().zip(&fresh.frames).all(|(a, b)| a.position.distance(b.position) < 1e-2));
}

/// The file stores a variant by its place, and the samples hold only some. A new one must go last.
#[test]
fn kinds_sides_and_findings_keep_the_numbers_of_version_one() {
    fn numbers<T: serde::Serialize, const N: usize>(variants: [T; N]) -> [u8; N] {
        variants.map(|variant| postcard::to_stdvec(&variant).unwrap()[0])
    }
    use LimbKind::*;
    assert_eq!(numbers([Leg, Arm, Head, Tail, Wing, Other]), [0, 1, 2, 3, 4, 5]);
    assert_eq!(
        numbers([NodeKind::Pelvis, NodeKind::Spine, NodeKind::Limb(Leg), NodeKind::Effector]),
        [0, 1, 2, 3]
    );
    assert_eq!(numbers([Side::Left, Side::Right, Side::Centre]), [0, 1, 2]);
    assert_eq!(numbers([Finding::InsertedPose, Finding::Floor(0.0), Finding::InPlace(0.0)]), [0, 1, 2]);
    assert_eq!(numbers([Finding::LateStart(0.0), Finding::FixedHips]), [3, 4]);
}

#[test]
fn other_files_other_versions_and_damage_are_told_apart() {
    let changed = |at: usize| {
        let mut bytes = SAMPLE.to_vec();
        bytes[at] ^= 2;
        Motion::from_bytes(&bytes).unwrap_err()
    };
    assert_eq!(changed(0), MotionFileError::NotAMotion);
    assert_eq!(changed(8), MotionFileError::Version(3));
    assert_eq!(changed(SAMPLE.len() / 2), MotionFileError::Damaged);
    assert!((8..SAMPLE.len()).all(|end| Motion::from_bytes(&SAMPLE[..end]) == Err(MotionFileError::Damaged)));
}

#[test]
fn whatever_passes_a_correct_checksum_is_refused_or_plays() {
    let rig = Build { hock: true, leg_pairs: 2, ..PLAIN }.rig();
    let (solver, mut refused) = (Solver::new(&rig), 0);
    for (at, value) in (HEADER..SAMPLE.len()).flat_map(|at| [0, 1, 0x7f, 0xff].map(|value| (at, value))) {
        let mut bytes = SAMPLE.to_vec();
        bytes[at] = value;
        let checksum = blake3::hash(&bytes[HEADER..]);
        bytes[HEADER - 32..HEADER].copy_from_slice(checksum.as_bytes());
        match Motion::from_bytes(&bytes) {
            Ok(motion) => {
                let replay = Replay::bind(&motion, &solver, &Mapping::mirrored(&motion, &rig)).unwrap();
                assert!(replay.travel(0.0, 0.04, Wrap::Hold).position.is_finite(), "byte {at}");
            }
            Err(fault) => refused += usize::from(matches!(fault, MotionFileError::Invalid(_))),
        }
    }
    assert!(refused > 1000, "{refused}");
}
