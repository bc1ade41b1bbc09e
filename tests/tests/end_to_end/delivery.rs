//! USD and FBX hold what the GLB of the same shot does. FBX is read back by ufbx, and USD by Pixar's library.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use assert_cmd::Command;
use glam::{Affine3A, Quat, Vec2, Vec3};
use legwork_formats::{Disk, GlbWriter, load_model};
use legwork_model::{Image, Instance, Material, Mesh, Model, Primitive, ShapeOffsets, Skin, Texture};
use legwork_skeleton::{Joint, Skeleton, Transform};
use serde_json::Value as Json;

use crate::retarget_support::{desk, words};
use crate::support::{Desk, WALK, edited, in_project};

/// In metres: far below what shows, and above rounding.
const NEAR: f32 = 2e-4;

/// Two of an awkward character, spiders of three sizes that appear one by one, and a level that changes.
const SCENE: &str = r#"duration = 1
fps = 30
character."蜘蛛" = { build = { legs = 8, leg_length = 0.3 } }
character."odd one".model = "odd.glb"
motion = { walk.clip = "walk.bvh", face.clip = "face.toml" }
level = [
  { box = [20, 0.2, 20], at = [0, -0.1, 0] },
  { name = "level", box = [1, 1, 1], at = [6, 1, 0], rotate = [0, 30, 10], move = [{ to = [6, 2, 1], by = 0.8 }] },
  { name = "trap \"door\"", box = [1, 1, 1], at = [-6, 1, 0], from = 0.3, until = 0.7, grip = false },
]
[[actor]]
name = "it's_0"
character = "odd one"
at = [0, 0, -4]
play = [{ motion = "walk" }, { motion = "face" }]
[[actor]]
name = "it's"
character = "蜘蛛"
count = 3
spread = 2
vary = { size = 0.3 }
emit = { rate = 3 }
walk = { to = [[5, 0, 0]], speed = 0.5 }
[[actor]]
name = "7 é"
character = "odd one"
at = [2, 0, -4]
play = [{ motion = "walk" }]
"#;
const FRAMES: [usize; 4] = [0, 9, 20, 30];

fn grey_png(grey: u8) -> Vec<u8> {
    let mut bytes = Vec::new();
    png::Encoder::new(&mut bytes, 1, 1).write_header().unwrap().write_image_data(&[grey]).unwrap();
    bytes
}

/// A person who is mirrored and scaled, and rests out of its bind pose. It has a cape on a second skin, bound in yet
/// another pose with six weights, and a rigid hat that is scaled unevenly and has blend shapes and two materials.
fn odd_model(mut model: Model) -> Model {
    let mut joints = model.skeleton.joints().to_vec();
    let [cape, hat, last] = [joints.len(), joints.len() + 1, *model.skins[0].joints.iter().max().unwrap()];
    joints[0].rest.scale = Vec3::new(-1.5, 1.5, 1.5);
    joints[2].rest.rotation *= Quat::from_rotation_x(0.15);
    joints.push(Joint::new("cape \"red\"", None, Transform::IDENTITY));
    let uneven =
        Transform { scale: Vec3::new(1.0, 2.0, -0.5), ..Transform::from_translation(Vec3::Y * 0.05) };
    joints.push(Joint::new(&joints[last].name, Some(last), uneven));
    model.skeleton = Skeleton::new(joints).unwrap();
    model.is_bone.extend([false; 2]);

    model.images.push(Image::new("image/png", grey_png(200)));
    let (mut cloth, first) = (Material::plain("cloth.001", [0.5, 1.0, 1.0]), model.materials.len());
    (cloth.colour_texture, cloth.normal_texture) = (Some(Texture::new(0)), Some(Texture::new(0)));
    (cloth.metallic_roughness_texture, cloth.emissive_texture) =
        (Some(Texture::new(0)), Some(Texture::new(0)));
    model.materials.extend([cloth, Material::plain("笑", [1.0, 0.0, 0.0])]);
    let triangle = |at: Vec3, material: usize| {
        let mut part =
            Primitive::new([Vec3::ZERO, Vec3::X, Vec3::Y].map(|it| at + 0.1 * it).into(), vec![[0, 1, 2]]);
        (part.normals, part.uvs) = (vec![Vec3::Z; 3], vec![Vec2::new(0.25, 0.125); 3]);
        part.material = Some(first + material);
        part
    };

    let (mut part, bound) = (triangle(Vec3::new(0.0, 1.2, -0.2), 0), &model.skins[0]);
    (0..3).for_each(|_| part.push_weights(&[0, 1, 2, 3, 4, 5].map(|slot| (slot, 1.0 / 6.0))));
    let turned = |(slot, &bind): (usize, &Affine3A)| Affine3A::from_rotation_z(0.1 * slot as f32) * bind;
    model.skins.push(Skin::new(
        bound.joints[..6].into(),
        bound.inverse_binds[..6].iter().enumerate().map(turned).collect(),
    ));
    model.instances.push(Instance::new(cape, model.meshes.len(), Some(1)));
    model.meshes.push(Arc::new(Mesh::new("cape", vec![part])));

    let mut mesh = Mesh::new("hat", vec![triangle(Vec3::ZERO, 0), triangle(Vec3::Z * 0.1, 1)]);
    (mesh.shape_names, mesh.shape_weights) =
        (["笑", "flat", "none"].map(String::from).into(), vec![0.0, 0.5, 0.0]);
    for part in &mut mesh.primitives {
        part.shapes =
            [Vec3::X, Vec3::Y, Vec3::ZERO].map(|by| ShapeOffsets::new(vec![0.1 * by; 3], Vec::new())).into();
    }
    mesh.primitives[1].colours = vec![[0.5; 4]; 3];
    model.instances.push(Instance::new(hat, model.meshes.len(), None));
    model.meshes.push(Arc::new(mesh));
    model
}

pub fn odd_desk() -> Desk {
    let (desk, mut glb) = (desk(), GlbWriter::new());
    glb.add_model(&odd_model(read(&desk, "person.glb")), None);
    desk.write("odd.glb", glb.finish().unwrap());
    desk.write(
        "face.toml",
        "format = 1\n[[shape]]\nname = '笑'\nkeys = [{ time = 0 }, { time = 1, weight = 1 }]\n",
    );
    desk.write("scene.toml", SCENE);
    desk
}

fn read(desk: &Desk, file: &str) -> Model {
    load_model(desk.path(file), &Disk).unwrap().value
}

fn export(desk: &Desk, arguments: &str) {
    desk.succeeds(&words(&format!("export scene.toml --out {arguments}")));
}

/// The corners of each triangle that shows in a frame of a clip, at 30 a second.
fn triangles(model: &Model, clip: usize, frame: usize) -> Vec<[Vec3; 3]> {
    let (clip, time, mut locals, mut matrices) =
        (&model.clips[clip], frame as f32 / 30.0, Vec::new(), Vec::new());
    clip.sample(&model.skeleton, time, &mut locals);
    model.skeleton.model_matrices(&locals, &mut matrices);
    let parts = model.posed_with_shapes(&matrices, |instance, shape| {
        let track = clip.shapes.iter().find(|track| (track.joint, track.shape) == (instance.joint, shape));
        track.map_or(model.meshes[instance.mesh].shape_weights[shape], |track| track.weight.sample(time))
    });
    let shown =
        parts.iter().filter(|part| part.positions.iter().any(|it| it.distance(part.positions[0]) > NEAR));
    shown
        .flat_map(|part| part.primitive.triangles.iter().map(|it| it.map(|at| part.positions[at as usize])))
        .collect()
}

#[track_caller]
fn assert_same_points(one: &[Vec3], other: &[Vec3], near: f32) {
    assert!(one.len() > 8);
    for (from, to) in [(one, other), (other, one)] {
        let mut sorted = to.to_vec();
        sorted.sort_by(|a, b| a.x.total_cmp(&b.x));
        for point in from {
            let start = sorted.partition_point(|it| it.x < point.x - near);
            let mut close = sorted[start..].iter().take_while(|it| it.x <= point.x + near);
            assert!(close.any(|it| it.distance(*point) <= near), "only one file has a vertex at {point}");
        }
    }
}

#[track_caller]
fn assert_same_poses(fbx: &Model, glb: &Model, clip: usize, near: f32) {
    for frame in FRAMES {
        let [fbx, glb] = [fbx, glb].map(|model| triangles(model, clip, frame));
        assert_eq!(fbx.len(), glb.len(), "triangles in frame {frame}");
        assert_same_points(fbx.as_flattened(), glb.as_flattened(), near);
    }
}

#[test]
fn an_fbx_file_plays_as_the_glb_does_and_is_the_same_on_any_threads() {
    let desk = odd_desk();
    ["a.glb", "a.fbx --threads 1", "b.FBX --threads 3"].into_iter().for_each(|it| export(&desk, it));
    assert!(desk.read("a.fbx") == desk.read("b.FBX"));
    let fbx = read(&desk, "a.fbx");
    assert_eq!((&*fbx.clips[0].name, fbx.clips[0].frame_count()), ("scene", 31));
    assert_same_poses(&fbx, &read(&desk, "a.glb"), 0, NEAR);
    assert!(fbx.skeleton.named("7 é:ground").next().is_some());
}

#[test]
fn a_built_body_keeps_its_colours_in_fbx() {
    let desk = Desk::with(&edited(WALK, "duration = 5", "duration = 0"));
    ["a.glb", "a.fbx"].into_iter().for_each(|it| export(&desk, it));
    let (fbx, glb) = (read(&desk, "a.fbx"), read(&desk, "a.glb"));
    let [painted, coloured] = [&fbx, &glb].map(|model| {
        model.meshes.iter().flat_map(|mesh| &mesh.primitives).find(|it| !it.influences.is_empty()).unwrap()
    });
    let image = &fbx.images[fbx.materials[painted.material.unwrap()].colour_texture.as_ref().unwrap().image];
    let mut reader = png::Decoder::new(std::io::Cursor::new(&image.bytes)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let side = reader.next_frame(&mut pixels).unwrap().width as usize;
    assert_eq!(painted.triangles.len(), coloured.triangles.len());
    for (&one, &other) in painted.triangles.as_flattened().iter().zip(coloured.triangles.as_flattened()) {
        let [x, y] = (painted.uvs[one as usize] * side as f32).to_array().map(|it| it as usize);
        let red = libm::powf(f32::from(pixels[4 * (y * side + x)]) / 255.0, 2.2);
        assert!((red - coloured.colours[other as usize][0]).abs() < 0.02);
    }
}

#[test]
fn an_fbx_file_far_from_the_origin_keeps_its_place() {
    let desk = Desk::with(&edited(WALK, "duration = 5", "duration = 1").replace("[0, ", "[20000, "));
    ["a.glb", "a.fbx"].into_iter().for_each(|it| export(&desk, it));
    // The readers' own numbers are 2 mm apart out there.
    assert_same_poses(&read(&desk, "a.fbx"), &read(&desk, "a.glb"), 0, 0.02);
}

#[test]
fn a_retargeted_fbx_file_keeps_skins_shapes_and_textures_and_faces_outwards() {
    let desk = odd_desk();
    for file in ["a.fbx", "a.glb"] {
        desk.succeeds(&words(&format!("retarget walk.bvh --to odd.glb --shapes face.toml --out {file}")));
    }
    let fbx = read(&desk, "a.fbx");
    assert_same_poses(&fbx, &read(&desk, "a.glb"), 0, NEAR);
    // The reader puts its change of units on the topmost.
    assert!(
        fbx.skeleton
            .joints()
            .iter()
            .filter(|joint| joint.parent.is_some())
            .all(|joint| joint.rest.scale.abs_diff_eq(Vec3::ONE, 1e-4))
    );
    // The body is closed, and was mirrored.
    let volume: f32 = triangles(&fbx, 0, 0).iter().map(|[a, b, c]| a.dot(b.cross(*c)) / 6.0).sum();
    assert!(volume > 0.05, "{volume}");

    let cloth = fbx.materials.iter().position(|material| material.name == "cloth.001").unwrap();
    let image = &fbx.images[fbx.materials[cloth].colour_texture.as_ref().unwrap().image];
    let mut pixel = [0; 4];
    png::Decoder::new(std::io::Cursor::new(&image.bytes))
        .read_info()
        .unwrap()
        .next_frame(&mut pixel)
        .unwrap();
    // Half the light of 200, in sRGB.
    assert_eq!(pixel, [146, 200, 200, 255]);
    let mut parts = fbx.meshes.iter().flat_map(|mesh| &mesh.primitives);
    assert_eq!(parts.find(|part| part.material == Some(cloth)).unwrap().uvs[0], Vec2::new(0.25, 0.125));
}

#[test]
fn travel_in_an_fbx_file_is_on_its_one_root_joint() {
    let desk = desk();
    desk.write("rootless.glb", crate::retarget_support::person_glb(false));
    for (model, root) in [("person.glb", "ground"), ("rootless.glb", "root")] {
        for (option, metres) in [("", 3.0..5.0), ("--root-motion", 3.0..5.0), ("--in-place", 0.0..1e-5)] {
            for file in ["a.fbx", "a.glb"] {
                desk.succeeds(&words(format!("retarget walk.bvh --to {model} --out {file} {option}").trim()));
            }
            let fbx = read(&desk, "a.fbx");
            assert_same_poses(&fbx, &read(&desk, "a.glb"), 0, NEAR);
            let joints = fbx.skeleton.joints().iter().enumerate();
            let tops: Vec<_> =
                joints.filter(|(index, it)| fbx.is_bone[*index] && it.parent.is_none()).collect();
            assert_eq!(Vec::from_iter(tops.iter().map(|top| &top.1.name)), [root]);
            let place = |time| {
                let mut locals = Vec::new();
                fbx.clips[0].sample(&fbx.skeleton, time, &mut locals);
                locals[tops[0].0].translation
            };
            let travel = place(fbx.clips[0].duration) - place(0.0);
            assert!(metres.contains(&travel.length()) && travel.y.abs() < 1e-4, "{model} {option}: {travel}");
        }
    }
}

#[test]
fn an_fbx_file_holds_several_takes() {
    let desk = desk();
    for file in ["a.fbx", "a.glb"] {
        desk.succeeds(&words(&format!(
            "retarget person.glb --to person.glb --all-takes --drop-clips --out {file}"
        )));
    }
    let (fbx, glb) = (read(&desk, "a.fbx"), read(&desk, "a.glb"));
    assert_eq!(
        Vec::from_iter(fbx.clips.iter().map(|clip| (&*clip.name, clip.frame_count()))),
        [("nod", 31), ("bow", 61)]
    );
    (0..2).for_each(|clip| assert_same_poses(&fbx, &glb, clip, NEAR));
}

#[test]
fn usd_stores_each_character_once_and_is_the_same_on_any_threads() {
    let desk = odd_desk();
    ["a.usd --threads 1", "b.usdc --threads 3", "a.usda"].into_iter().for_each(|it| export(&desk, it));
    assert!(desk.read("a.usd").starts_with(b"PXR-USDC") && desk.read("a.usd") == desk.read("b.usdc"));
    let text = String::from_utf8(desk.read("a.usda")).unwrap();
    for (phrase, count) in [
        ("def Skeleton", 2),
        ("def SkelAnimation", 5),
        ("references = </Scene/Characters/u8718u86db>", 3),
        ("references = </Scene/Characters/odd_one>", 2),
        ("def BlendShape", 3),
        ("instanceable", 0),
    ] {
        assert_eq!(text.matches(phrase).count(), count, "{phrase}");
    }
    let [texture] = &desk.list("textures")[..] else { panic!("{:?}", desk.list("textures")) };
    assert!(text.contains(&format!("@./textures/{texture}@")));
    assert_eq!(desk.read(&format!("textures/{texture}")), grey_png(200));
}

#[test]
fn neither_replaces_an_artists_file_or_texture_and_a_refusal_writes_nothing() {
    let desk = odd_desk();
    ["a.usd", "a.usda", "a.fbx"].repeat(2).into_iter().for_each(|it| export(&desk, it));
    // Saving changes into a binary file moves its tables.
    let mut saved = desk.read("a.usd");
    saved[16] ^= 8;
    let fbx = b"Kaydara FBX Binary  \0\x1a\0".to_vec();
    for (file, bytes) in [("b.usd", saved), ("b.usda", b"#usda 1.0\n".to_vec()), ("b.fbx", fbx)] {
        desk.write(file, &bytes);
        desk.refuses(&["export", "scene.toml", "--out", file], &["from another program"]);
        assert!(desk.read(file) == bytes);
    }
    let (texture, before) = (format!("textures/{}", desk.list("textures")[0]), desk.list("."));
    desk.write(&texture, grey_png(7));
    desk.refuses(&words("export scene.toml --out c.usd"), &["not the texture that legwork wrote"]);
    assert_eq!((desk.read(&texture), desk.list(".")), (grey_png(7), before));

    desk.write("in/textures", "notes");
    desk.refuses(&words("export scene.toml --out in/c.usd"), &["is not a folder"]);
    assert_eq!(desk.list("in"), ["textures"]);
    desk.refuses(&words("export scene.toml --out c.fbx --instanceable"), &["only USD"]);
    desk.write("scene.toml", edited(SCENE, "duration = 1", "duration = 20000"));
    desk.refuses(&words("export scene.toml --out c.fbx"), &["over the limit of 512 MiB", ".usd"]);
}

#[test]
fn a_long_report_is_the_same_whether_its_footfalls_were_spooled_or_kept() {
    let scene = edited(&edited(WALK, "duration = 5", "duration = 70"), "to = [[0, 0, 1]]", "wander = 2");
    let desk = Desk::with(&edited(&scene, "leg_length = 1.0", "leg_length = 0.3"));
    let spooled = desk.run(&["--only", "report"]);
    assert!(spooled["actors"][0]["legs"][0]["stance"].as_array().unwrap().len() > 70);
    assert_eq!(desk.list("out"), ["report.json"]);
    assert_eq!(spooled, desk.run(&[]));
}

/// A Python with Pixar's library, which is installed on first use.
static PYTHON: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("usd-core");
    let python = folder.join(if cfg!(windows) { "Scripts/python" } else { "bin/python" });
    if Command::new(&python).args(["-c", "import pxr"]).ok().is_err() {
        Command::new("python3").args(["-m", "venv"]).arg(&folder).assert().success();
        Command::new(&python).args(["-m", "pip", "install", "-q", "usd-core==26.11"]).assert().success();
    }
    python
});

/// What Pixar's library makes of a file, once its validators have passed it with no word.
fn opened(desk: &Desk, file: &str, frames: &[usize]) -> Json {
    let mut command = Command::new(&*PYTHON);
    command
        .arg(in_project("tests/check_usd.py"))
        .arg(desk.path(file))
        .args(frames.iter().map(usize::to_string));
    let done = command.assert().append_context("file", file.to_owned()).success().stderr("");
    let found: Json = serde_json::from_slice(&done.get_output().stdout).unwrap();
    assert!(found["validators"].as_u64().unwrap() > 20);
    found
}

#[track_caller]
fn assert_usd_plays_as(found: &Json, glb: &Model) {
    for (index, frame) in FRAMES.into_iter().enumerate() {
        let points: Vec<[f32; 3]> = serde_json::from_value(found["points"][index].clone()).unwrap();
        let points: Vec<_> = points.into_iter().map(Vec3::from).collect();
        assert_same_points(&points, triangles(glb, 0, frame).as_flattened(), NEAR);
    }
}

#[test]
#[ignore = "needs Python and usd-core"]
fn usd_is_valid_and_plays_as_the_glb_does_whole_as_text_instanced_and_in_shares() {
    let desk = odd_desk();
    ["a.glb", "a.usd", "a.usda", "b.usd --instanceable"].into_iter().for_each(|it| export(&desk, it));
    let (glb, whole) = (read(&desk, "a.glb"), opened(&desk, "a.usd", &FRAMES));
    assert_usd_plays_as(&whole, &glb);
    assert!(opened(&desk, "a.usda", &FRAMES) == whole);
    assert_usd_plays_as(&opened(&desk, "b.usd", &FRAMES), &glb);

    // There are more shares than actors, and the first has only the level.
    for file in ["joined/all@.usd", "text/all.usda"] {
        (0..6).for_each(|index| export(&desk, &format!("{file} --shard {index}/6")));
        assert!(opened(&desk, file, &FRAMES) == whole, "{file}");
    }
}

#[test]
#[ignore = "needs ../shared, Python and usd-core"]
fn usd_of_real_characters_and_of_odd_scenes_is_valid() {
    let mut scene = "duration = 1\nfps = 30\nlevel = [{ box = [60, 1, 60] }]\n".to_owned();
    for (place, name) in ["robot_expressive.glb", "pab_arnaud.fbx", "fox.glb"].into_iter().enumerate() {
        let (model, x) = (in_project("../shared/data/characters").join(name), 4 * place);
        scene += &format!("[character.'{name}']\nmodel = '{}'\nleg_length = 0.8\n", model.display());
        scene += &format!("[[actor]]\nname = 'a{x}'\ncharacter = '{name}'\nat = [{x}, 0.5, 0]\n");
        scene += &format!("walk = {{ to = [[{x}, 0.5, 5]] }}\n");
    }
    let desk = Desk::with(&scene);
    ["a.glb", "a.usd"].into_iter().for_each(|it| export(&desk, it));
    assert_usd_plays_as(&opened(&desk, "a.usd", &FRAMES), &read(&desk, "a.glb"));
    for scene in
        [&edited(WALK, "duration = 5", "duration = 0"), &WALK.replace("[0, ", "[100000, "), "duration = 1"]
    {
        desk.write("scene.toml", scene);
        export(&desk, "a.usd --fps 23.976");
        opened(&desk, "a.usd", &[0]);
    }
}
