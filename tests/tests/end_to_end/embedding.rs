//! The stage, embedded in another program, gives what the command line gives.

use std::fs;

use legwork_formats::Disk;
use legwork_stage::retarget::{Options, Travel, retarget};

use crate::support::{Desk, in_project};

#[path = "../../../crates/stage/examples/digest.rs"]
#[expect(dead_code, reason = "the example's `main` only prints")]
mod example;

#[test]
fn the_example_prints_the_statuses_and_digest_of_the_command_line() {
    // A gait, layered clips, a flier and a ragdoll.
    for name in ["lost_leg", "layers", "flier", "knocked"] {
        let scene = in_project(&format!("scenes/{name}.toml"));
        let printed = Desk::new().succeeds(&["run", scene.to_str().unwrap(), "--only", "report"]).out;
        assert_eq!(printed.split("\nwrote").next().unwrap(), example::outcome(&scene).unwrap(), "{name}");
    }
}

#[test]
fn a_retargeted_file_has_the_bytes_of_the_command_line_and_the_positions_of_those_bytes() {
    let desk = Desk::new();
    for name in ["walk.bvh", "run.bvh"] {
        desk.write(name, fs::read(in_project("scenes/motions").join(name)).unwrap());
    }
    for (out, travel, flags) in [
        ("plain.bvh", Travel::AsRecorded, &[][..]),
        ("still.glb", Travel::InPlace, &["--in-place"]),
        ("rooted.glb", Travel::OnRoot, &["--root-motion"]),
    ] {
        desk.succeeds(&[&["retarget", "walk.bvh", "--to", "run.bvh", "--out", out], flags].concat());
        let mut options = Options::default();
        options.travel = travel;
        let (animation, _) = retarget(desk.path("walk.bvh"), desk.path("run.bvh"), &options, &Disk).unwrap();
        assert!(animation.to_bytes(out).unwrap() == desk.read(out), "{out}");

        let (model, positions) =
            (legwork_formats::load_model(desk.path(out), &Disk).unwrap().value, animation.positions());
        let (clip, mut locals, mut matrices) = (&model.clips[0], Vec::new(), Vec::new());
        assert_eq!(positions.len(), clip.frame_count());
        clip.sample(&model.skeleton, clip.duration, &mut locals);
        model.skeleton.model_matrices(&locals, &mut matrices);
        for (name, position) in animation.joints().zip(positions.last().unwrap()) {
            let written = matrices[model.skeleton.named(name).next().unwrap()].translation;
            assert!(position.distance(written.into()) < 1e-3, "{out}: {name} at {position}, not {written}");
        }
    }
}
