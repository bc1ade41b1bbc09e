//! A level is its triangles, all of them, and nothing else in its file can fail it.

use glam::DVec3;
use legwork_formats::{Error, Geometry, load_geometry};
use serde_json::json;

use crate::support::*;

fn level(name: &str, text: &str) -> Result<Geometry, Error> {
    load_geometry(name, &Memory(&[(name, text.as_bytes())])).map(|loaded| loaded.value)
}

/// Twice the area of each triangle, along its normal.
fn areas(level: &Geometry) -> impl Iterator<Item = DVec3> {
    let corners = level.triangles.iter().map(|corners| corners.map(|corner| level.vertices[corner as usize]));
    corners.map(|[a, b, c]| (b - a).cross(c - a))
}

#[test]
fn only_its_triangles_can_fail_a_gltf_level() {
    let sound = || Gltf::with_triangle(json!([{ "mesh": 0 }]));
    let wanted = level("a.gltf", &sound().text()).unwrap();
    for (key, fault) in [
        ("materials", json!([{ "emissiveFactor": "red" }])),
        ("animations", json!([{ "channels": [{}] }])),
        ("images", json!({ "uri": 3 })),
        ("skins", json!([{ "joints": [99] }])),
        ("extensionsRequired", json!(["ACME_physics"])),
        ("nodes", json!([{ "mesh": 0, "name": 7 }])),
        (
            "meshes",
            json!([
                { "primitives": [{ "attributes": { "POSITION": 0, "NORMAL": 99, "JOINTS_0": 9, "WEIGHTS_0": 9 }, "material": "x", "targets": [{ "POSITION": 99 }] }] },
                { "primitives": [{ "attributes": { "POSITION": 99 } }] },
            ]),
        ),
    ] {
        let mut gltf = sound();
        gltf.json[key] = fault;
        assert_eq!(level("a.gltf", &gltf.text()).as_ref(), Ok(&wanted), "{key}");
    }
}

#[test]
fn only_its_triangles_can_fail_an_obj_level() {
    let text = "mtllib gone.mtl\nv 0 0 0 red\nv 1 0 0\nv 0 0 1\nvt nan\nvt\nvn x\nf 1/0 2/9/x 3//-7\n";
    assert_eq!(level("a.obj", text).unwrap().triangles, [[0, 1, 2]]);
}

#[test]
fn each_instance_is_in_its_place_and_a_hidden_node_is_nowhere() {
    let mut gltf = Gltf::with_triangle(json!([
        { "mesh": 0, "translation": [0, 10, 0] },
        { "children": [2], "extensions": { "KHR_node_visibility": { "visible": false } } },
        { "mesh": 0 },
    ]));
    let (places, scales) =
        (gltf.floats("VEC3", 2, &[1., 0., 0., 5., 0., 0.]), gltf.floats("VEC3", 2, &[2.; 6]));
    gltf.json["nodes"][0]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": places, "SCALE": scales } } });
    let found = level("a.gltf", &gltf.text()).unwrap().vertices;
    assert_eq!(
        (found.len(), found[0], found[3]),
        (6, DVec3::new(1.0, 12.0, 0.0), DVec3::new(5.0, 12.0, 0.0))
    );
    assert_near(vertices(&gltf.clean())[3], [5.0, 12.0, 0.0]);

    gltf.json["accessors"][places]["count"] = 300_000.into();
    assert_says(gltf.load().unwrap_err(), "limit of 200000 joints and other nodes");
}

#[test]
fn primitives_that_share_vertices_take_only_their_own() {
    let mut gltf = Gltf::new(json!([{ "mesh": 0 }]));
    let line: Vec<f32> = (0..30_000).flat_map(|x| [x as f32, 0.0, (x % 2) as f32]).collect();
    let positions = gltf.floats("VEC3", 30_000, &line);
    let primitives = (0..1000u16).map(|tile| {
        let view = gltf.view([2, 0, 1].map(|corner| (30 * tile + corner).to_le_bytes()).as_flattened());
        let indices =
            gltf.accessor(json!({ "bufferView": view, "componentType": 5123, "type": "SCALAR", "count": 3 }));
        json!({ "attributes": { "POSITION": positions }, "indices": indices })
    });
    gltf.json["meshes"] = json!([{ "primitives": primitives.collect::<Vec<_>>() }]);
    let found = level("a.gltf", &gltf.text()).unwrap();
    assert_eq!(found.vertices.len(), 3000);
    assert_eq!(
        found.triangles[999].map(|corner| found.vertices[corner as usize].x),
        [29_972.0, 29_970.0, 29_971.0]
    );
}

/// A strip 1 m wide that zigzags along X, as one polygon that faces up.
fn zigzag(steps: usize) -> String {
    let side = |z: usize| (0..=steps).map(move |x| format!("v {x} 0 {}\n", z + 3 * (x % 2)));
    let corners: String = (1..=2 * steps + 2).map(|corner| format!(" {corner}")).collect();
    format!("{}f{corners}\n", side(1).chain(side(0).rev()).collect::<String>())
}

#[test]
fn a_concave_polygon_keeps_its_shape_and_side_up_to_the_limit() {
    for steps in [2, 150, 5000] {
        let found = level("a.obj", &zigzag(steps)).unwrap();
        assert!(areas(&found).all(|area| area.y >= 0.0));
        assert_eq!(areas(&found).sum::<DVec3>().y, 2.0 * steps as f64);
    }
    assert_says(level("a.obj", &zigzag(50_000)).unwrap_err(), "limit of 100000 corners");
}
