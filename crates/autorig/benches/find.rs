//! The time to find a rig.

#[path = "../tests/dress/mod.rs"]
mod dress;

use divan::Bencher;
use legwork_autorig::{BodyPlan, Hints, build_body, find_rig};
use legwork_model::Model;

const JOINTS: usize = 500;

fn main() {
    divan::main();
}

fn time(bencher: Bencher, model: &Model) {
    assert!(model.skeleton.len() >= JOINTS);
    bencher.with_inputs(|| model.clone()).bench_values(|model| find_rig(model, &Hints::default()).unwrap());
}

/// Most of its joints are strands, each of which is weighed as a leg.
#[divan::bench(sample_count = 10)]
fn a_person_of_500_joints(bencher: Bencher) {
    let mut plan = BodyPlan::default();
    (plan.legs, plan.bones, plan.arms) = (2, 3, 2);
    let built = build_body(&plan).unwrap();
    let mut model = built.model;
    let head = model.skeleton.named("head").next().unwrap();
    dress::add_strands(&mut model, "a", head, [40, 8], 0.1, 0.3);
    dress::add_strands(&mut model, "b", built.rig.pelvis(), [24, 7], 0.2, 0.05);
    time(bencher, &model);
}

#[divan::bench(sample_count = 10)]
fn a_centipede_of_500_joints(bencher: Bencher) {
    let mut plan = BodyPlan::default();
    (plan.legs, plan.bones, plan.segments, plan.tail) = (64, 6, Some(64), Some(32));
    let built = build_body(&plan).unwrap();
    let mut model = built.model;
    dress::add_strands(&mut model, "a", built.rig.pelvis(), [4, 6], 0.1, 1.0);
    time(bencher, &model);
}
