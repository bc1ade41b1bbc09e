//! A walk and a body to retarget it to, and a reader of the result.

use std::f32::consts::TAU;
use std::fmt::Write;

use glam::{Affine3A, Vec3};
use legwork_autorig::{BodyPlan, build_body};
use legwork_formats::{Disk, GlbWriter, load_model};
use legwork_model::Model;
use legwork_skeleton::{Clip, Joint, Skeleton, Transform};
use serde_json::Value as Json;

use crate::support::{Desk, Printed};

pub const RATE: f32 = 30.0;
/// 3.4 strides of one second and one metre each.
pub const FRAMES: usize = 103;
/// The share of a stride that each foot is down.
pub const DUTY: f32 = 0.6;

/// A person with legs of 0.9 m who walks along +Z from x = 2, with arms that hang close and swing a
/// little more at each stride. The left foot lands at time 0.
pub fn walk_bvh() -> String {
    let row = |joints: &[(&str, [f32; 3])], side: &str, x: f32, inner: &str| {
        let opened = joints.iter().fold(String::new(), |text, (name, [across, y, z])| {
            let offset = format!("OFFSET {} {y} {z}", across * x);
            match *name {
                "" => format!("{text}End Site\n{{\n{offset}\n"),
                _ => format!(
                    "{text}JOINT {side}{name}\n{{\n{offset}\nCHANNELS 3 Xrotation Yrotation Zrotation\n"
                ),
            }
        });
        opened + inner + &"}\n".repeat(joints.len())
    };
    let both = |joints: &[(&str, [f32; 3])]| row(joints, "Left", 1.0, "") + &row(joints, "Right", -1.0, "");
    let (down, out, up) = ([0.0, -0.45, 0.0], [0.28, 0.0, 0.0], [0.0, 0.2, 0.0]);
    let toe = [("Toe", [0.0, -0.08, 0.12]), ("", [0.0, 0.0, 0.05])];
    let legs = both(&[("UpLeg", [0.1, 0.0, 0.0]), ("Leg", down), ("Foot", down), toe[0], toe[1]]);
    let arms = both(&[("Arm", [0.2, 0.1, 0.0]), ("ForeArm", out), ("Hand", out), ("", [0.1, 0.0, 0.0])]);
    let head = row(&[("Head", up), ("", up)], "", 1.0, "");
    let back = row(&[("Spine", up), ("Chest", up)], "", 1.0, &(arms + &head));
    let mut text = format!(
        "HIERARCHY\nROOT Hips\n{{\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition\n{legs}{back}}}\n\
         MOTION\nFrames: {FRAMES}\nFrame Time: {}\n",
        RATE.recip()
    );
    for time in (0..FRAMES).map(|frame| frame as f32 / RATE) {
        let (mut legs, mut arms) = (Vec::new(), Vec::new());
        for (lag, x) in [(0.0, 1.0), (0.5, -1.0)] {
            let phase = (time + lag).fract();
            let swing = ((phase - DUTY) / (1.0 - DUTY)).max(0.0);
            let ahead = DUTY / 2.0 - phase + swing * swing * (3.0 - 2.0 * swing);
            let below = 0.82 - 0.12 * libm::sinf(TAU * swing / 2.0);
            let (lean, fold) = (libm::atan2f(-ahead, below), libm::acosf(libm::hypotf(ahead, below) / 0.9));
            legs.extend([lean - fold, 2.0 * fold, -lean - fold, 0.0].map(|pitch| [pitch, 0.0, 0.0]));
            let pitch = (0.4 + 0.04 * time) * libm::cosf(TAU * phase);
            arms.extend([[pitch, 0.0, -1.62 * x], [0.0, -0.5 * x, 0.0], [0.0; 3]]);
        }
        write!(text, "2 0.9 {time}").unwrap();
        for angle in [legs, vec![[0.0; 3]; 2], arms, vec![[0.0; 3]]].concat().as_flattened() {
            write!(text, " {}", angle.to_degrees()).unwrap();
        }
        text.push('\n');
    }
    text
}

/// A stout person. With `rooted`, a bone on the ground named `ground` is above the hips. It has two takes,
/// `nod` and `Body|bow`, of 1 and 2 seconds.
pub fn person_glb(rooted: bool) -> Vec<u8> {
    let mut plan = BodyPlan::default();
    (plan.legs, plan.arms, plan.girth) = (2, 2, 2.0);
    let person = build_body(&plan).unwrap();
    let (mut model, mut glb) = (person.model, GlbWriter::new());
    let first_spine = person.rig.chains()[1].joints[0] + usize::from(rooted);
    if rooted {
        let lowered =
            |joint: &Joint| Joint::new(&joint.name, Some(joint.parent.map_or(0, |it| it + 1)), joint.rest);
        let joints = [Joint::new("ground", None, Transform::IDENTITY)].into_iter();
        model.skeleton =
            Skeleton::new(joints.chain(model.skeleton.joints().iter().map(lowered)).collect()).unwrap();
        model.is_bone.insert(0, true);
        model.instances.iter_mut().for_each(|instance| instance.joint += 1);
        for skin in &mut model.skins {
            skin.joints = skin.joints.iter().map(|joint| joint + 1).chain([0]).collect();
            skin.inverse_binds.push(Affine3A::IDENTITY);
        }
    }
    let nodes = glb.add_model(&model, None);
    for (name, seconds) in [("nod", 1), ("Body|bow", 2)] {
        let frame = |frame: usize| -> Vec<Transform> {
            let mut locals = model.skeleton.rest_locals();
            locals[first_spine].rotation *= glam::Quat::from_rotation_x(0.01 * frame as f32);
            locals
        };
        let frames: Vec<_> = (0..=seconds * RATE as usize).map(frame).collect();
        glb.add_clip(name, &Clip::from_frames(name, &model.skeleton, RATE, &frames), &nodes);
    }
    glb.finish().unwrap()
}

/// A desk with walk.bvh and person.glb.
pub fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("walk.bvh", walk_bvh());
    desk.write("person.glb", person_glb(true));
    desk
}

/// The words of a command that has no spaces in its arguments.
pub fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

/// A GLB file that `retarget` wrote.
pub struct Retargeted {
    pub model: Model,
    pub document: Json,
    pub printed: Printed,
    /// What `legwork rig --json` says of it.
    limbs: Json,
}

impl Retargeted {
    /// walk.bvh on person.glb.
    #[track_caller]
    pub fn walk(desk: &Desk, options: &str) -> Self {
        Self::of(desk, &words(&format!("walk.bvh --to person.glb {options}")))
    }

    #[track_caller]
    pub fn of(desk: &Desk, arguments: &[&str]) -> Self {
        let printed = desk.succeeds(&[&["retarget", "--out", "out.glb"], arguments].concat());
        let bytes = desk.read("out.glb");
        let size = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
        let rig: Json = serde_json::from_str(&desk.succeeds(&["rig", "out.glb", "--json"]).out).unwrap();
        Self {
            model: load_model(desk.path("out.glb"), &Disk).unwrap().value,
            document: serde_json::from_slice(&bytes[20..20 + size]).unwrap(),
            printed,
            limbs: rig["limbs"].clone(),
        }
    }

    /// The index of the last animation that was added.
    fn newest(&self) -> usize {
        let animations = self.document["animations"].as_array().unwrap();
        animations.iter().rposition(|it| it["extras"]["legwork"].is_object()).unwrap()
    }

    pub fn clip(&self) -> &Clip {
        &self.model.clips[self.newest()]
    }

    pub fn names(&self) -> Vec<&str> {
        self.model.clips.iter().map(|clip| &*clip.name).collect()
    }

    pub fn extras(&self) -> &Json {
        &self.document["animations"][self.newest()]["extras"]["legwork"]
    }

    pub fn locals(&self, time: f32) -> Vec<Transform> {
        let mut locals = Vec::new();
        self.clip().sample(&self.model.skeleton, time, &mut locals);
        locals
    }

    pub fn matrices(&self, time: f32) -> Vec<Affine3A> {
        let mut matrices = Vec::new();
        self.model.skeleton.model_matrices(&self.locals(time), &mut matrices);
        matrices
    }

    #[track_caller]
    pub fn joint(&self, name: &str) -> usize {
        self.model.skeleton.named(name).next().unwrap()
    }

    /// Where the joints of a limb's extension are.
    pub fn limb(&self, name: &str, time: f32) -> Vec<Vec3> {
        let limb = self.limbs.as_array().unwrap().iter().find(|limb| limb["name"] == name).unwrap();
        let (joints, matrices) = (limb["extension"].as_array().unwrap(), self.matrices(time));
        joints.iter().map(|joint| matrices[self.joint(joint.as_str().unwrap())].translation.into()).collect()
    }

    /// Where the point is that a leg stands on.
    pub fn contact(&self, name: &str, time: f32) -> Vec3 {
        let leg = self.limbs.as_array().unwrap().iter().find(|limb| limb["name"] == name).unwrap();
        let last = self.joint(leg["extension"].as_array().unwrap().last().unwrap().as_str().unwrap());
        let rest = Vec3::from_array(serde_json::from_value(leg["contact"].clone()).unwrap());
        (self.matrices(time)[last] * self.model.skeleton.rest_matrices()[last].inverse())
            .transform_point3(rest)
    }

    /// From a limb's first joint to its last.
    pub fn reach(&self, name: &str, time: f32) -> Vec3 {
        let points = self.limb(name, time);
        points[points.len() - 1] - points[0]
    }

    /// The point between the hips.
    pub fn hips(&self, time: f32) -> Vec3 {
        self.limb("left_leg_1", time)[0].midpoint(self.limb("right_leg_1", time)[0])
    }

    /// The time of each frame.
    pub fn times(&self) -> impl Iterator<Item = f32> {
        let rate = self.clip().rate;
        (0..self.clip().frame_count()).map(move |frame| frame as f32 / rate)
    }
}
