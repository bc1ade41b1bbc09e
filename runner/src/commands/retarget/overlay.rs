//! A filmstrip of the result, with the source's skeleton drawn over it.

use legwork_autorig::Character;
use legwork_model::Model;
use legwork_motion::{Mapping, Replay, Wrap};
use legwork_posture::{Posture, Solver};
use legwork_preview::{Camera, Look, Moment, Shot, Studio, Take};
use legwork_skeleton::{NodeKind, Pose, Rig, RigChain};
use legwork_stage::retarget::Performance;

/// Three rows of four.
const PANELS: usize = 12;
/// In pixels.
const PANEL_SIZE: [usize; 2] = [440, 440];
/// As close as leaves room for a raised arm.
const ZOOM: f32 = 1.2;
/// A green that neither side of the result's own skeleton is drawn in.
const SOURCE_COLOUR: [u8; 3] = [0, 200, 70];
/// In degrees from the front: both forward and sideways bends show.
const AZIMUTH: f32 = 50.0;
/// In degrees: low, so that bones are not foreshortened.
const ELEVATION: f32 = 12.0;

/// Each part of the source is drawn on the part it drives, and at that part's length, so that only
/// directions and bends differ.
pub(super) fn png(
    source: &Rig,
    target: &Character,
    performance: &Performance,
) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let Performance { motion, mapping, rate, times, travel, poses, stances, .. } = performance;
    let source = source.scaled(size(&target.rig) / size(source))?;
    let (solver, bones) = (Solver::new(&source), Model::new(source.skeleton().clone()));
    // A motion reproduces its own rig, and this way the source is trimmed and closed as the result is.
    let replay = Replay::bind(motion, &solver, &Mapping::automatic(motion, &source))?;
    let driven_by = |chain: &RigChain| {
        let channel = motion.channel_id(&source.nodes()[chain.node].name)?;
        let link = mapping.links().iter().find(|link| link.channel == channel)?;
        target.rig.chain_of(link.node, chain.part)
    };
    let driven: Vec<Option<usize>> = source.chains().iter().map(driven_by).collect();
    let mut original = Take::new("source", &bones, &source, times.len(), |frame| {
        let (mut posture, mut pose) = (Posture::rest(&source), Pose::default());
        replay.sample(times[frame], Wrap::Hold, &mut posture);
        solver.solve(&posture, &mut pose);
        Moment::new(travel[frame], laid_over(&source, &pose, &target.rig, &poses[frame], &driven))
    });
    original.look = Look::Overlay(SOURCE_COLOUR);
    let mut result = Take::recorded("result", &target.model, &target.rig, travel, poses);
    result.look = Look::SkinAndSkeleton;
    result.stances.clone_from(stances);

    let mut shot = Shot::default();
    (shot.size, shot.zoom) = (PANEL_SIZE, ZOOM);
    shot.camera =
        Camera::Follow { take: 0, azimuth: AZIMUTH.to_radians(), elevation: ELEVATION.to_radians() };
    let mut frames: Vec<usize> = (0..PANELS).map(|panel| panel * times.len() / PANELS).collect();
    frames.dedup();
    Ok(Studio::new([]).filmstrip(&[result, original], &frames, *rate, &shot).to_png())
}

/// The mean length from hip to ankle, or of all chains for a body with no legs.
fn size(rig: &Rig) -> f32 {
    let legs: Vec<f32> = rig.legs().iter().map(|leg| rig.chains()[leg.chain].length).collect();
    let lengths =
        if legs.is_empty() { rig.chains().iter().map(|chain| chain.length).collect() } else { legs };
    Some(lengths.iter().sum::<f32>() / lengths.len() as f32).filter(|&size| size > 0.0).unwrap_or(1.0)
}

/// `pose`, with each chain moved onto the chain of the target that it drives.
fn laid_over(source: &Rig, pose: &Pose, target: &Rig, result: &Pose, driven: &[Option<usize>]) -> Pose {
    let (mut laid, mut scales) = (pose.clone(), vec![1.0; pose.frames.len()]);
    for (chain, driven) in source.chains().iter().zip(driven) {
        let (anchor, first) = (chain.anchor.unwrap_or(source.pelvis()), chain.joints[0]);
        let (from, to, scale) = match driven.map(|index| &target.chains()[index]) {
            // Rigs cut their backs in different places, so those lengths do not compare.
            Some(other) => {
                let is_limb = matches!(source.nodes()[chain.node].kind, NodeKind::Limb(_));
                let ratio = Some(other.length / chain.length).filter(|ratio| is_limb && ratio.is_normal());
                (first, result.frames[other.joints[0]].position, ratio.unwrap_or(1.0))
            }
            None => (anchor, laid.frames[anchor].position, scales[anchor]),
        };
        for &joint in &chain.joints {
            laid.frames[joint].position =
                to + (pose.frames[joint].position - pose.frames[from].position) * scale;
            scales[joint] = scale;
        }
    }
    laid
}
