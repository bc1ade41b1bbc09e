use legwork_formats::{decode_text, load_model};

use crate::support::*;

#[test]
fn text_is_the_same_in_every_encoding_that_marks_itself() {
    let wide = |unit: fn(u16) -> [u8; 2]| "\u{FEFF}é = 1".encode_utf16().flat_map(unit).collect::<Vec<_>>();
    for bytes in ["é = 1".into(), "\u{FEFF}é = 1".into(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)] {
        assert_eq!(decode_text(&bytes).unwrap(), "é = 1");
    }
}

#[test]
fn what_is_no_text_is_refused_with_its_line() {
    assert_eq!(decode_text(b"a = 1\n# caf\xE9").unwrap_err().to_string(), "line 2 is not UTF-8 text");
    assert_eq!(decode_text(b"\xFF\xFEa\0b").unwrap_err().to_string(), "line 1 is not UTF-16LE text");
}

#[test]
fn joints_named_in_latin_1_load_and_move_with_a_warning() {
    let bvh = b"HIERARCHY ROOT H\xFCfte { OFFSET 0 0 0 CHANNELS 1 Xposition JOINT Fu\xDF { OFFSET 0 -1 0 CHANNELS 0 } }
        MOTION Frames: 1 Frame Time: 1\n2";
    let loaded = load("a.bvh", bvh).unwrap();
    assert_near(moving(&loaded.value, "Fu\u{FFFD}", 0.0), [2.0, -1.0, 0.0]);
    assert_eq!(loaded.warnings.len(), 1);
    assert_says(
        &loaded.warnings[0],
        "`H\u{FFFD}fte` lose letters that are not UTF-8; save the file as UTF-8",
    );
}

#[test]
fn a_material_named_in_latin_1_is_found_in_its_library() {
    let obj = b"mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl gr\xFCn\nf 1 2 3";
    let loaded =
        load_model("a.obj", &Memory(&[("a.obj", obj), ("a.mtl", b"newmtl gr\xFCn\nKd 0 1 0")])).unwrap();
    let material = loaded.value.meshes[0].primitives[0].material.unwrap();
    assert_eq!(loaded.value.materials[material].colour, [0.0, 1.0, 0.0, 1.0]);
    assert_says(&loaded.warnings[0], "`gr\u{FFFD}n` lose letters");
}
