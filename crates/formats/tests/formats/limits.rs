//! A file past a limit is refused with the limit and what to do, from what it claims and not by decoding it.

use legwork_formats::{Disk, load_geometry, load_model};
use serde_json::{Value, json};

use crate::support::*;

#[track_caller]
fn assert_over(name: &str, text: impl AsRef<[u8]>, limit: &str) {
    assert_says(load(name, text).unwrap_err(), &format!("over the limit of {limit}"));
}

/// An accessor that claims `count` zeros, which costs a file no bytes.
fn claim(gltf: &mut Gltf, kind: &str, count: usize) -> Value {
    gltf.accessor(json!({ "componentType": 5126, "type": kind, "count": count })).into()
}

#[test]
fn bytes() {
    let file = tempfile::Builder::new().suffix(".glb").tempfile().unwrap();
    file.as_file().set_len((512 << 20) + 1).unwrap();
    assert_says(
        load_model(file.path(), &Disk).unwrap_err(),
        "over the limit of 512 MiB for one file; split it",
    );
}

#[test]
fn nodes() {
    assert_over("a.bvh", "ROOT a { }\n".repeat(5001), "5000 joints; export one character");
    assert_over(
        "a.gltf",
        Gltf::new(vec![json!({}); 200_001].into()).text(),
        "200000 joints and other nodes; join meshes",
    );
}

#[test]
fn depth() {
    assert_over("a.bvh", "ROOT a {\n".repeat(1001) + &"}".repeat(1001), "1000 levels of hierarchy; flatten");
    let chain = |length: usize| {
        Gltf::new((1..length).map(|next| json!({ "children": [next] })).chain([json!({})]).collect())
    };
    chain(1000).clean();
    assert_over("a.gltf", chain(1001).text(), "1000 levels");
    for length in [1001, 5000] {
        let node = |id: usize| format!("Model: {id}, \"Model::n\", \"Null\" {{ }}\n");
        let link = |id: usize| format!("C: \"OO\",{id},{}\n", id - 1);
        let (nodes, links): (String, String) = (1..=length).map(|id| (node(id), link(id))).unzip();
        let head = "; FBX 7.4.0 project file\nFBXHeaderExtension: { FBXVersion: 7400 }";
        assert_over(
            "a.fbx",
            format!("{head}\nObjects: {{\n{nodes}}}\nConnections: {{\n{links}}}\n"),
            "1000 levels",
        );
    }
}

#[test]
fn keys() {
    let joints = "ROOT a { CHANNELS 1 Xrotation }\n".repeat(1000);
    assert_over(
        "a.bvh",
        format!("{joints}MOTION Frames: 1 Frame Time: 1\n{}", "0\n".repeat(20_001)),
        "20000000 keys; split",
    );
    let mut gltf = creature();
    gltf.json["animations"][0]["samplers"][0]["output"] = claim(&mut gltf, "VEC4", 20_000_001);
    assert_over("a.gltf", gltf.text(), "20000000 keys");
    let a_day = crate::fbx::leg(1.0, false, 0.0)
        .replace("92372316000", "3990484051200000")
        .replace("\"\",11", "\"\",1");
    assert_over("a.fbx", a_day, "20000000 keys");
}

#[test]
fn triangles_and_vertices() {
    assert_over("a.obj", "f \n".repeat(5_000_001), "5000000 triangles; export a simpler mesh");
    let mut gltf = creature();
    gltf.primitive()["indices"] = claim(&mut gltf, "SCALAR", 15_000_003);
    assert_over("a.gltf", gltf.text(), "5000000 triangles");
    gltf.primitive()["indices"] = claim(&mut gltf, "SCALAR", 3);
    gltf.primitive()["attributes"]["POSITION"] = claim(&mut gltf, "VEC3", 15_000_001);
    assert_over("a.gltf", gltf.text(), "15000000 vertices");
}

#[test]
fn blend_shapes() {
    let mut gltf = creature();
    gltf.primitive()["attributes"]["POSITION"] = claim(&mut gltf, "VEC3", 1_000_000);
    gltf.primitive()["targets"] = vec![json!({}); 100].into();
    assert_over("a.gltf", gltf.text(), "1024 MiB");
}

#[test]
fn each_copy_of_a_mesh_counts_in_a_level() {
    let mut gltf = Gltf::with_triangle(vec![json!({ "mesh": 0 }); 5001].into());
    gltf.primitive()["indices"] = claim(&mut gltf, "SCALAR", 3000);
    let refusal = load_geometry("a.gltf", &Memory(&[("a.gltf", gltf.text().as_bytes())])).unwrap_err();
    assert_says(refusal, "5000000 triangles");
}

#[test]
fn parts_and_values() {
    assert_over("a.obj", "g\n".repeat(1_000_001), "1000000 objects");
    assert_over("a.gltf", "{".repeat(1_000_001), "1000000 objects");
    assert_over("a.gltf", format!("{{{}", ",".repeat(10_000_001)), "10000000 values");
}
