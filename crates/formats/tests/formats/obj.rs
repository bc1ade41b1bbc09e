use base64::prelude::*;
use glam::DVec3;
use legwork_formats::{Error, Geometry, load_geometry, load_model};

use crate::support::*;

pub const SQUARE: &str = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0 # last\nvt 0 0.25\nvn 0 0 2
o floor\nusemtl red\nf 1/1/1 2/1/1 \\\n 3/1/1 4/1/1\n";

fn level(text: &str) -> Result<Geometry, Error> {
    let loaded = load_geometry("a.OBJ", &Memory(&[("a.OBJ", text.as_bytes())]))?;
    assert_eq!(loaded.warnings, [""; 0]);
    Ok(loaded.value)
}

#[test]
fn a_file_is_the_same_however_it_was_saved() {
    let plain = "# a caf\u{e9}\nv 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n";
    let wide = |unit: fn(u16) -> [u8; 2]| format!("\u{feff}{plain}").encode_utf16().flat_map(unit).collect();
    let saved: [Vec<u8>; 8] = [
        plain.replace('\n', "\r\n").into(),
        plain.replace('\n', "\r").into(),
        plain.replace('\n', " \r\r\n").replace(' ', "\t").trim_end().into(),
        plain.replace("v ", "\u{feff}v\u{a0}").into(),
        plain.chars().map(|letter| letter as u8).collect(),
        format!("\u{feff}{plain}\x1a").into(),
        wide(u16::to_le_bytes),
        wide(u16::to_be_bytes),
    ];
    saved.iter().for_each(|bytes| assert_eq!(clean("a.obj", bytes), clean("a.obj", plain), "{bytes:?}"));
}

#[test]
fn negative_indices_flat_faces_and_mixed_winding_load() {
    let geometry =
        level("v 0 0 0\nv 1 0 0\nv 0 1 0\nf -3 -2 -1\nf 3 2 1\nv 2 0 0\nf 1 2 -1\nf 1 1 1 1").unwrap();
    assert_eq!(geometry.triangles, [[0, 1, 2], [2, 1, 0], [0, 1, 3], [0, 0, 0], [0, 0, 0]]);
}

#[test]
fn a_concave_polygon_is_covered_exactly_from_whichever_corner_it_starts() {
    let points = "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nf";
    for start in 0..6 {
        let face: String = (0..6).map(|corner| format!(" {}", (start + corner) % 6 + 1)).collect();
        let Geometry { vertices, triangles, .. } = level(&format!("{points}{face}")).unwrap();
        let corners = triangles.iter().map(|corners| corners.map(|corner| vertices[corner as usize]));
        assert_eq!(corners.map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum::<f64>(), 3.0);
    }
}

#[test]
fn a_level_far_from_the_origin_keeps_its_millimetres() {
    assert_eq!(level("v 100000.001 0 0\nf 1 1 1").unwrap().vertices, [DVec3::X * 100_000.001]);
}

#[test]
fn a_missing_library_is_nothing_to_a_level_and_a_warning_to_a_model() {
    assert_eq!(level(SQUARE).unwrap().triangles.len(), 2);
    let loaded = load("a.obj", SQUARE).unwrap();
    assert_says(&loaded.warnings[0], "`a.mtl` cannot be read");
    assert_eq!((names(&loaded.value), vertices(&loaded.value).len()), (vec!["floor"], 4));
}

#[test]
fn materials_textures_and_vertex_data_are_read() {
    let (library, png) =
        (b"newmtl red\nKd 1 0 0\nd 0.5\nmap_Kd -s 1 1 1 maps\\a.png", BASE64_STANDARD.decode(PNG).unwrap());
    let files = [("a.obj", SQUARE.as_bytes()), ("a.mtl", library), ("maps/a.png", &png)];
    let model = load_model("a.obj", &Memory(&files)).unwrap().value;
    let primitive = &model.meshes[0].primitives[0];
    assert_eq!((primitive.material, primitive.uvs[0].y, primitive.normals[0].z), (Some(0), 0.75, 1.0));
    assert_eq!(model.materials[0].colour, [1.0, 0.0, 0.0, 0.5]);
    assert_eq!(*model.images[model.materials[0].colour_texture.as_ref().unwrap().image].bytes, *png);
}

#[test]
fn an_unreadable_normal_is_taken_from_its_face() {
    let loaded =
        load("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nvn -1.#IND -1.#IND -1.#IND\nf 1//1 2//1 3//1").unwrap();
    assert_near(loaded.value.meshes[0].primitives[0].normals[0], [0.0, 0.0, 1.0]);
    assert_says(&loaded.warnings[0], "3 normals had no direction");
}

#[test]
fn faults_are_located() {
    assert_says(level("v 0 0 0\nf 1 1 2").unwrap_err(), "a.OBJ:2:7: there is no vertex 2");
    assert_says(level("v 0 0 0\nf 1 0 1").unwrap_err(), "a.OBJ:2:5: there is no vertex 0");
    assert_says(level("v 0 inf 0").unwrap_err(), "a.OBJ:1:5: `inf` is not a finite number");
    assert_says(level("\nv 0 0").unwrap_err(), "a.OBJ:2:1: `v` has only 2 numbers");
    assert_says(level("v 0 0 0").unwrap_err(), "a.OBJ: the file holds no triangles");
}

#[test]
fn a_texture_that_gltf_cannot_hold_becomes_a_png() {
    let mut bmp = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_raw(1, 2, vec![9, 8, 7, 3, 2, 1])
        .unwrap()
        .write_to(&mut bmp, image::ImageFormat::Bmp)
        .unwrap();
    // One pixel wide and two high, as blue, green and red, from the bottom up.
    let tga = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 2, 0, 24, 0, 1, 2, 3, 7, 8, 9];
    for bytes in [&tga[..], bmp.get_ref()] {
        let obj = b"mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3";
        let files = Memory(&[("a.obj", obj), ("a.mtl", b"newmtl a\nmap_Kd skin"), ("skin", bytes)]);
        let model = legwork_formats::load_model("a.obj", &files).unwrap().value;
        let mut pixels = [0; 8];
        let png = png::Decoder::new(std::io::Cursor::new(&model.images[0].bytes[..]));
        png.read_info().unwrap().next_frame(&mut pixels).unwrap();
        assert_eq!(pixels, [9, 8, 7, 255, 3, 2, 1, 255]);
    }
}
