//! Each of legwork's parsers with a sound sample, for the fuzz targets and the seeded mutation tests alike.
//!
//! Whatever a parser accepts is then used, since the promise is no panic from file to pose.

use std::io;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use glam::{DVec3, Quat, Vec3};
use legwork_autorig::{BodyPlan, Character, Hints, build_body, find_rig};
use legwork_cache::Reader;
use legwork_formats::{Files, GlbEditor, GlbWriter, OwnClips, Space, load_geometry, load_model};
use legwork_matching::{Database, Matcher, Moves};
use legwork_motion::{Mapping, MappingFile, Motion, Replay, Wrap};
use legwork_nav::{Agent, BakeSettings, NavVolume};
use legwork_posture::{Posture, Solver};
use legwork_scene::{Scene, Source};
use legwork_skeleton::{Frame, Pose, Rig, RigFile, Skeleton};
use legwork_surface::{Level, LevelBuilder, PartSettings};

pub struct Parser {
    pub name: &'static str,
    pub sample: fn() -> Vec<u8>,
    /// Whether the bytes were accepted.
    pub feed: fn(&[u8]) -> bool,
}

pub const BVH: Parser = Parser {
    name: "bvh",
    sample: || include_bytes!("samples/arm.bvh").into(),
    feed: |bytes| model("a.bvh", bytes),
};
pub const OBJ: Parser = Parser {
    name: "obj",
    sample: || include_bytes!("samples/step.obj").into(),
    feed: |bytes| model("a.obj", bytes),
};
pub const GLTF: Parser = Parser { name: "gltf", sample: glb_sample, feed: |bytes| model("a.glb", bytes) };
pub const DRACO: Parser = Parser { name: "draco", sample: draco_sample, feed: draco };
pub const SCENE: Parser = Parser {
    name: "scene",
    sample: || {
        concat!(include_str!("../samples/scene.toml"), "#---\n", include_str!("../samples/cast.toml")).into()
    },
    feed: scene,
};
pub const RIG: Parser =
    Parser { name: "rig", sample: || include_bytes!("../samples/rig.toml").into(), feed: rig };
pub const MAPPING: Parser =
    Parser { name: "mapping", sample: || include_bytes!("../samples/mapping.toml").into(), feed: mapping };
pub const KEYS: Parser = Parser { name: "keys", sample: || KEYED.into(), feed: keys };
pub const MOTION: Parser = Parser { name: "motion", sample: || BOW.to_bytes(), feed: motion };
pub const MOVES: Parser = Parser { name: "moves", sample: moves_sample, feed: moves };
pub const NAV: Parser = Parser { name: "nav", sample: nav_sample, feed: nav };
pub const CACHE: Parser = Parser {
    name: "cache",
    sample: || include_bytes!("../../crates/cache/tests/sample.poses").into(),
    feed: cache,
};

const KEYED: &str = include_str!("../samples/keys.toml");
/// The signature and version of a motion file or a database of moves, which its checksum follows.
const MOTION_HEADER: usize = 12;
/// The signature, version and header length of a pose cache, which its header follows.
const CACHE_OPENING: usize = 16;
const CHECKSUM: usize = blake3::OUT_LEN;

static PERSON: LazyLock<Character> = LazyLock::new(|| {
    let mut plan = BodyPlan::default();
    (plan.legs, plan.arms, plan.roll_bones) = (2, 2, true);
    build_body(&plan).unwrap()
});
/// The skeleton that the sample rig file is written for.
static BODY: LazyLock<Skeleton> = LazyLock::new(|| {
    load_model("a.bvh", &Everywhere(include_bytes!("../samples/body.bvh"))).unwrap().value.skeleton
});
static SOLVER: LazyLock<Solver> = LazyLock::new(|| Solver::new(&PERSON.rig));
static BOW: LazyLock<Motion> = LazyLock::new(|| Motion::from_keys(KEYED).unwrap());
static CUBE: LazyLock<Level> = LazyLock::new(|| {
    let mut builder = LevelBuilder::new();
    builder.add_box(DVec3::ZERO, DVec3::splat(0.5), PartSettings::default());
    builder.build().unwrap()
});

/// Every file has the same bytes, so a model's material library and buffers are fuzzed with it.
struct Everywhere<'a>(&'a [u8]);

impl Files for Everywhere<'_> {
    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        Ok(self.0.to_vec())
    }
}

fn model(name: &str, bytes: &[u8]) -> bool {
    _ = load_geometry(name, &Everywhere(bytes));
    let Ok(loaded) = load_model(name, &Everywhere(bytes)) else { return false };
    let (model, mut glb) = (loaded.value, GlbWriter::new());
    model.posed(model.skeleton.rest_matrices());
    let nodes = glb.add_model(&model, None);
    for clip in &model.clips {
        clip.sample(&model.skeleton, clip.duration / 2.0, &mut Vec::new());
        glb.add_clip(&clip.name, clip, &nodes);
    }
    _ = glb.finish();
    if let Some(mut editor) = GlbEditor::new(&model, Space::FILE) {
        editor.set_own_clips(OwnClips::Dropped);
        editor.add_root("root");
        model.clips.iter().for_each(|clip| editor.add_clip(&clip.name, clip));
        _ = editor.finish();
    }
    true
}

const DRACO_FILE: &[u8] = include_bytes!("samples/draco.gltf");

/// The packed stream alone, so that every change reaches the decoder.
fn draco_sample() -> Vec<u8> {
    load_model("a.gltf", &Everywhere(DRACO_FILE)).unwrap().value.document.unwrap().views[0].clone()
}

fn draco(bytes: &[u8]) -> bool {
    let mut json: serde_json::Value = serde_json::from_slice(DRACO_FILE).unwrap();
    let escaped: String = bytes.iter().map(|byte| format!("%{byte:02x}")).collect();
    json["buffers"][0]["uri"] = format!("data:,{escaped}").into();
    json["bufferViews"][0]["byteLength"] = bytes.len().into();
    model("a.gltf", json.to_string().as_bytes())
}

fn glb_sample() -> Vec<u8> {
    let mut glb = GlbWriter::new();
    for (name, parser) in [("a.bvh", BVH), ("a.obj", OBJ)] {
        let model = load_model(name, &Everywhere(&(parser.sample)())).unwrap().value;
        let nodes = glb.add_model(&model, None);
        model.clips.iter().for_each(|clip| glb.add_clip(&clip.name, clip, &nodes));
    }
    glb.finish().unwrap()
}

/// What follows the first `#---` is every file that the scene includes.
fn scene(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let (own, included) = text.split_once("#---").unwrap_or((&text, ""));
    let scene = Scene::parse_with(&Source::new("scene.toml", own), |_| Ok(included.to_owned()));
    scene.inspect_err(show).is_ok()
}

/// Showing faults slices the text at their places, so it is part of what must not panic.
fn show(error: &legwork_scene::Error) {
    assert!(error.to_string().starts_with("error"));
}

fn rig(bytes: &[u8]) -> bool {
    let file = RigFile::parse_deferring(&String::from_utf8_lossy(bytes));
    let rig = file.and_then(|file| file.to_rig(&BODY, Quat::IDENTITY, 1.0)).inspect_err(show);
    rig.map(|rig| play(&BOW, &Solver::new(&rig), &Mapping::automatic(&BOW, &rig))).is_ok()
}

fn mapping(bytes: &[u8]) -> bool {
    let file = MappingFile::parse_deferring(&String::from_utf8_lossy(bytes));
    let mapping = file.and_then(|file| file.resolve(&BOW, &PERSON.rig)).inspect_err(show);
    mapping.map(|mapping| play(&BOW, &SOLVER, &mapping)).is_ok()
}

fn keys(bytes: &[u8]) -> bool {
    let motion = Motion::from_keys(&String::from_utf8_lossy(bytes)).inspect_err(show);
    motion.map(|motion| play(&motion, &SOLVER, &Mapping::automatic(&motion, &PERSON.rig))).is_ok()
}

/// The checksum is put right, or nothing would get past it.
fn resealed(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    if let Some((head, body)) = bytes.split_at_mut_checked(MOTION_HEADER + CHECKSUM) {
        head[MOTION_HEADER..].copy_from_slice(blake3::hash(body).as_bytes());
    }
    bytes
}

fn motion(bytes: &[u8]) -> bool {
    let motion = Motion::from_bytes(&resealed(bytes));
    motion.map(|motion| play(&motion, &SOLVER, &Mapping::automatic(&motion, &PERSON.rig))).is_ok()
}

fn play(motion: &Motion, solver: &Solver, mapping: &Mapping) {
    let (rig, mut pose): (&Rig, _) = (solver.rig(), Pose::default());
    if let Ok(replay) = Replay::bind(motion, solver, mapping) {
        let mut posture = Posture::rest(rig);
        replay.sample(replay.duration() * 0.6, Wrap::Loop, &mut posture);
        solver.solve(&posture, &mut pose);
    }
}

fn moves_sample() -> Vec<u8> {
    let model = load_model("run.bvh", &Everywhere(include_bytes!("../../scenes/motions/run.bvh")));
    let source = find_rig(model.unwrap().value, &Hints::default()).unwrap();
    let run = Motion::convert(&source.rig, &source.model.clips[0], &Default::default()).unwrap();
    Database::build(&[run]).unwrap().to_bytes()
}

fn moves(bytes: &[u8]) -> bool {
    let Ok(database) = Database::from_bytes(&resealed(bytes)).map(Arc::new) else { return false };
    database.coverage();
    let path = |time: f32| Frame::new(Vec3::Z * time, Quat::from_rotation_y(time));
    let (mut matcher, mut posture) = (Matcher::from_stand(&database, path), Posture::rest(&PERSON.rig));
    (0..8).for_each(|_| _ = matcher.advance(&database, 0.2, path));
    if let Ok(moves) = Moves::bind(database.clone(), Arc::new(Solver::new(&PERSON.rig))) {
        moves.sample_stand(1.0, &mut posture);
        moves.sample(matcher.place(&database), &mut posture);
        SOLVER.solve(&posture, &mut Pose::default());
    }
    true
}

fn nav_sample() -> Vec<u8> {
    NavVolume::bake(&CUBE, &BakeSettings::for_leg_length(1.0)).unwrap().to_bytes()
}

/// The checksum is put right here too.
fn nav(bytes: &[u8]) -> bool {
    let mut bytes = bytes.to_vec();
    if let Some((body, checksum)) = bytes.split_last_chunk_mut::<CHECKSUM>() {
        *checksum = blake3::hash(body).into();
    }
    let (agent, mut search, mut path) = (Agent::for_leg_length(1.0), Default::default(), Default::default());
    // Whatever is accepted must take a change as well.
    let plan = |mut nav: NavVolume| {
        let (mut level, lid) = (CUBE.clone(), legwork_surface::Shape::cuboid(Vec3::splat(0.5)).unwrap());
        nav.plan(&level, &agent, Vec3::Y, Vec3::NEG_Y, &[], &mut search, &mut path);
        level.add(&lid, glam::Affine3A::from_translation(Vec3::Y), PartSettings::default()).unwrap();
        _ = nav.update(&level, usize::MAX);
        nav.plan(&level, &agent, Vec3::Y, Vec3::NEG_Y, &[], &mut search, &mut path)
    };
    NavVolume::from_bytes(&bytes).map(plan).is_ok()
}

/// So are the checksums of the header and of every frame.
fn cache(bytes: &[u8]) -> bool {
    let mut bytes = bytes.to_vec();
    let Some(opening) = bytes.first_chunk::<CACHE_OPENING>() else { return false };
    let length = u32::from_le_bytes(*opening.last_chunk().unwrap()) as usize;
    let start = (CACHE_OPENING + length + size_of::<u32>()).min(bytes.len());
    seal(&mut bytes[CACHE_OPENING..start]);
    let Ok(frames) = Reader::new(&bytes[..]).map(|reader| reader.header().frames) else { return false };
    let stride = (bytes.len() - start) / frames.max(1) as usize;
    bytes[start..].chunks_mut(stride.max(1)).for_each(seal);
    play_cache(&bytes).is_ok()
}

/// Ends a block of a pose cache with the checksum of the rest of it.
fn seal(block: &mut [u8]) {
    if let Some((body, checksum)) = block.split_last_chunk_mut() {
        *checksum = crc32fast::hash(body).to_le_bytes();
    }
}

fn play_cache(bytes: &[u8]) -> Result<(), legwork_cache::Error> {
    let (mut reader, mut pose) = (Reader::new(io::Cursor::new(bytes))?, Pose::default());
    let last = reader.header().frames.saturating_sub(1);
    _ = reader.seek(last);
    reader.seek(0)?;
    while reader.next_frame()? {
        (0..=reader.header().actors.len()).for_each(|actor| _ = reader.actor(actor, &mut pose));
    }
    Ok(())
}
