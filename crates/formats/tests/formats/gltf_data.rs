//! Accessors, weights and materials.

use glam::{Vec2, Vec3};
use legwork_model::{AlphaMode, Influences, TextureWrap};
use serde_json::json;

use crate::support::*;

fn triangle() -> Gltf {
    Gltf::with_triangle(json!([{ "mesh": 0 }]))
}

/// The triangle with compressed positions and indices.
pub fn packed() -> Gltf {
    let mut gltf = triangle();
    // The exponential filter's words: a 24-bit mantissa, here times 2 to the power of -1.
    let positions =
        [[0, 2, 0], [2, 0, 0], [0, 0, 3]].map(|point: [u32; 3]| point.map(|part| 0xff00_0000 | part));
    let streams = [
        (meshopt::encode_vertex_buffer(&positions), "ATTRIBUTES", "EXPONENTIAL", 12),
        (meshopt::encode_index_buffer(&[0, 1, 2], 3), "TRIANGLES", "NONE", 2),
    ];
    let [positions, indices] = streams.map(|(bytes, mode, filter, stride)| {
        let index = gltf.view(&bytes.unwrap());
        let view = &mut gltf.json["bufferViews"][index];
        let packed = json!({
            "buffer": 0, "byteOffset": view["byteOffset"], "byteLength": view["byteLength"],
            "mode": mode, "filter": filter, "byteStride": stride, "count": 3,
        });
        *view = json!({ "buffer": 1, "byteLength": 3 * stride, "extensions": { "EXT_meshopt_compression": packed } });
        index
    });
    gltf.json["accessors"][0]["bufferView"] = positions.into();
    let indices =
        gltf.accessor(json!({ "bufferView": indices, "componentType": 5123, "type": "SCALAR", "count": 3 }));
    gltf.primitive()["indices"] = indices.into();
    gltf.json["extensionsRequired"] = json!(["EXT_meshopt_compression"]);
    gltf
}

#[test]
fn meshopt_data_is_unpacked_and_filtered() {
    let model = packed().clean();
    assert_eq!(vertices(&model), [Vec3::Y, Vec3::X, Vec3::Z * 1.5]);
    assert_eq!(model.meshes[0].primitives[0].triangles, [[0, 1, 2]]);
}

#[test]
fn sparse_values_replace_dense_ones_or_zeros() {
    let mut gltf = triangle();
    let (indices, values) = (gltf.view(&[2]), gltf.view([7f32.to_le_bytes(); 3].as_flattened()));
    gltf.json["accessors"][0]["sparse"] = json!({ "count": 1, "indices": { "bufferView": indices, "componentType": 5121 }, "values": { "bufferView": values } });
    assert_eq!(vertices(&gltf.clean()), [Vec3::Y, Vec3::X, Vec3::splat(7.0)]);
    gltf.json["accessors"][0]["bufferView"].take();
    assert_eq!(vertices(&gltf.clean()), [Vec3::ZERO, Vec3::ZERO, Vec3::splat(7.0)]);
}

#[test]
fn quantized_data_is_read_through_its_stride() {
    let mut gltf = triangle();
    let view = gltf.view(&[127, 0, 0x80, 9, 0, 127, 0, 9, 0, 0, 0x81, 9]);
    gltf.json["bufferViews"][view]["byteStride"] = 4.into();
    gltf.json["accessors"][0] =
        json!({ "bufferView": view, "componentType": 5120, "type": "VEC3", "count": 3 });
    gltf.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    assert_eq!(vertices(&gltf.clean())[0], Vec3::new(127.0, 0.0, -128.0));
    gltf.json["accessors"][0]["normalized"] = true.into();
    assert_eq!(vertices(&gltf.clean()), [Vec3::new(1.0, 0.0, -1.0), Vec3::Y, Vec3::NEG_Z]);
}

#[test]
fn strips_and_fans_keep_their_winding() {
    for (mode, wanted) in [(5, [[0, 1, 2], [1, 3, 2]]), (6, [[1, 2, 0], [2, 3, 0]])] {
        let mut gltf = triangle();
        let positions = gltf.floats("VEC3", 4, &[0.0; 12]);
        *gltf.primitive() = json!({ "mode": mode, "attributes": { "POSITION": positions } });
        assert_eq!(gltf.clean().meshes[0].primitives[0].triangles, wanted);
    }
}

#[test]
fn a_count_is_never_trusted() {
    let mut gltf = triangle();
    gltf.json["accessors"][0]["count"] = u64::MAX.into();
    assert_says(gltf.load().unwrap_err(), "over the limit");
    gltf.json["accessors"][0]["count"] = 12_000_000.into();
    assert_says(gltf.load().unwrap_err(), "do not fit the 36 bytes");
    gltf.json["accessors"][0]["bufferView"].take();
    assert_says(gltf.load().unwrap_err(), "the limit of what a file of this size can hold");
    let mut gltf = packed();
    gltf.json["bufferViews"][1]["extensions"]["EXT_meshopt_compression"]["count"] = (1u64 << 40).into();
    assert_says(gltf.load().unwrap_err(), "the limit of what a file of this size can hold");
}

fn weighed(sets: &[([u8; 4], [f32; 4])]) -> (Influences, String) {
    let mut gltf = Gltf::with_triangle(json!([{}, {}, {}, {}, {}, { "mesh": 0, "skin": 0 }]));
    gltf.json["skins"] = json!([{ "joints": [0, 1, 2, 3, 4] }]);
    sets.iter().enumerate().for_each(|(set, &(joints, weights))| gltf.weigh(set, joints, weights));
    let loaded = gltf.load().unwrap();
    (loaded.value.meshes[0].primitives[0].influences[0], loaded.warnings.join("\n"))
}

#[test]
fn bad_weights_are_repaired_and_reported() {
    for (given, joints, weights, warning) in [
        ([f32::NAN, 1.0, -1.0, 0.0], [2, 0, 0, 0], [1.0, 0.0, 0.0, 0.0], "negative or non-finite"),
        ([1.0, 3.0, 0.0, 0.0], [2, 1, 0, 0], [0.75, 0.25, 0.0, 0.0], "did not sum to 1"),
        ([0.0; 4], [1, 0, 0, 0], [1.0, 0.0, 0.0, 0.0], "had no weight"),
    ] {
        let (influences, warnings) = weighed(&[([1, 2, 3, 200], given)]);
        assert_eq!(influences, Influences { joints, weights });
        assert_says(warnings, warning);
    }
}

#[test]
fn more_than_four_weights_move_a_vertex_and_are_written_again() {
    let mut nodes: Vec<_> = (0..5).map(|x| json!({ "translation": [x, 0, 0] })).collect();
    nodes.push(json!({ "mesh": 0, "skin": 0 }));
    let mut gltf = Gltf::with_triangle(nodes.into());
    gltf.json["skins"] = json!([{ "joints": [0, 1, 2, 3, 4] }]);
    gltf.weigh(0, [0, 1, 2, 3], [0.1, 0.15, 0.2, 0.25]);
    gltf.weigh(1, [4, 0, 0, 0], [0.3, 0.0, 0.0, 0.0]);
    let model = gltf.clean();
    assert_eq!(model.meshes[0].primitives[0].influences[0].joints, [4, 3, 2, 1]);
    assert_near(vertices(&model)[0], [2.5, 1.0, 0.0]);
    assert_near(vertices(&clean("a.glb", to_glb(&model).unwrap()))[0], [2.5, 1.0, 0.0]);

    (2..65).for_each(|set| gltf.weigh(set, [0; 4], [0.0; 4]));
    assert_says(gltf.load().unwrap_err(), "limit of 256 joints on one vertex");
}

#[test]
fn a_rebuilt_model_keeps_its_finer_looks_and_its_notice() {
    let mut gltf = creature();
    let (second, tangents) =
        (gltf.floats("VEC2", 3, &[0.25; 6]), gltf.floats("VEC4", 3, &[1., 0., 0., -1.].repeat(3)));
    gltf.primitive()["attributes"]["TEXCOORD_1"] = second.into();
    gltf.primitive()["attributes"]["TANGENT"] = tangents.into();
    gltf.json["asset"]["copyright"] = "A. Maker".into();
    gltf.json["images"] =
        json!([{ "uri": "data:,RIFF1234WEBPVP8L" }, { "uri": "data:,%ABKTX 20%BB%0D%0A%1A%0A" }]);
    gltf.json["textures"] = json!([
        { "extensions": { "EXT_texture_webp": { "source": 0 } } },
        { "extensions": { "KHR_texture_basisu": { "source": 1 } } },
    ]);
    let coat = json!({ "KHR_materials_clearcoat": { "clearcoatNormalTexture": { "index": 1, "texCoord": 1, "scale": 2 } } });
    gltf.json["materials"][0]["extensions"] = coat.clone();
    gltf.json["materials"][0]["normalTexture"] = json!({ "index": 1, "texCoord": 1, "scale": 0.25 });

    let glb = to_glb(&gltf.clean()).unwrap();
    let (json, back) = (opened(&glb).0, clean("a.glb", &glb));
    assert_eq!(json["materials"][0]["extensions"], coat);
    assert_eq!(json["materials"][0]["normalTexture"], gltf.json["materials"][0]["normalTexture"]);
    assert_eq!(json["extensionsRequired"], json!(["EXT_texture_webp", "KHR_texture_basisu"]));
    assert_eq!((&*back.images[0].bytes, &*back.copyright), (&b"RIFF1234WEBPVP8L"[..], "A. Maker"));
    let primitive = &back.meshes[0].primitives[0];
    assert_eq!((primitive.more_uvs[0][0], primitive.tangents[0]), (Vec2::splat(0.25), [1.0, 0.0, 0.0, -1.0]));
}

#[test]
fn colours_under_meshopts_filter_are_unpacked() {
    let mut gltf = creature();
    // Luma, orange and green chroma, and alpha with its marker bit.
    let packed = meshopt::encode_vertex_buffer(&[[100u8, 20, 10, 255]; 3]).unwrap();
    let view = gltf.view(&packed);
    let mut extension = gltf.json["bufferViews"][view].clone();
    for (key, value) in [
        ("mode", json!("ATTRIBUTES")),
        ("filter", json!("COLOR")),
        ("count", json!(3)),
        ("byteStride", json!(4)),
    ] {
        extension[key] = value;
    }
    gltf.json["bufferViews"][view]["extensions"] = json!({ "KHR_meshopt_compression": extension });
    let colours = gltf.accessor(
        json!({ "bufferView": view, "componentType": 5121, "normalized": true, "type": "VEC4", "count": 3 }),
    );
    gltf.primitive()["attributes"]["COLOR_0"] = colours.into();
    assert_eq!(
        gltf.clean().meshes[0].primitives[0].colours[2].map(|part| (part * 255.0).round()),
        [110.0, 110.0, 70.0, 255.0]
    );
}

#[test]
fn draco_is_unpacked_and_its_damage_is_named() {
    let file = include_bytes!("../../../../tests/fuzz/samples/draco.gltf");
    let model = clean("a.gltf", file);
    let primitive = &model.meshes[0].primitives[0];
    assert_eq!(primitive.triangles.len(), 2);
    // Its second joint, 1 m up, has all of the weight at x = 2 and none at x = 0.
    let mut found: Vec<_> = vertices(&model).iter().map(|at| at.round().as_ivec3().to_array()).collect();
    found.sort();
    assert_eq!(found, [[0, 0, 0], [0, 0, 3], [2, 1, 0], [2, 1, 3]]);

    let mut json: serde_json::Value = serde_json::from_slice(file).unwrap();
    json["bufferViews"][0]["byteLength"] = 20.into();
    assert_says(load("a.gltf", json.to_string()).unwrap_err(), "its Draco data cannot be unpacked");
}

#[test]
fn whole_numbers_with_a_point_and_minus_one_for_nothing_are_read() {
    let mut gltf = creature();
    let wanted = gltf.clean();
    (gltf.json["accessors"][0]["count"], gltf.json["nodes"][0]["children"]) = (json!(3.0), json!([1.0]));
    gltf.primitive()["targets"][0]["NORMAL"] = json!(-1);
    gltf.primitive()["targets"][0]["extra"] = json!({ "name": "smile" });
    assert_eq!(clean("a.vrma", gltf.text()).meshes, wanted.meshes);
    gltf.json["accessors"][0]["count"] = json!(2.5);
    assert_says(gltf.load().unwrap_err(), "2.5");
}

#[test]
fn a_weight_on_a_joint_outside_the_skin_is_refused() {
    let mut gltf = creature();
    gltf.weigh(0, [2, 0, 0, 0], [1.0, 0.0, 0.0, 0.0]);
    assert_says(gltf.load().unwrap_err(), "node 2 `body`: a vertex follows joint 2 of skin 0");
}

#[test]
fn a_material_keeps_its_texture_and_its_transform_goes_into_the_coordinates() {
    let mut gltf = creature();
    gltf.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
        json!({ "KHR_texture_transform": { "offset": [1, 0], "scale": [2, 4] } });
    let model = gltf.clean();
    let (material, texture) = (&model.materials[0], model.materials[0].colour_texture.as_ref().unwrap());
    assert_eq!((material.colour, material.alpha), ([0.5, 0.25, 1.0, 1.0], AlphaMode::Mask(0.5)));
    assert_eq!((texture.wrap, texture.nearest), ([TextureWrap::Clamp, TextureWrap::Repeat], true));
    assert_eq!(model.meshes[0].primitives[0].uvs[0], Vec2::splat(2.0));
}

#[test]
fn a_missing_or_damaged_image_costs_only_the_texture() {
    for (uri, cause) in [
        ("gone.png".to_owned(), "`gone.png` cannot be read"),
        (format!("data:image/png;base64,{}", &PNG[..40]), "its PNG header is damaged"),
        ("data:image/jpeg,%ff%d8%ff%e0%00%10".to_owned(), "its JPEG header is damaged"),
        ("data:image/png,RIFF".to_owned(), "it is not PNG, JPEG, WebP, KTX2 or AVIF"),
    ] {
        let mut gltf = creature();
        gltf.json["images"][0]["uri"] = uri.into();
        let loaded = gltf.load().unwrap();
        assert_eq!(loaded.value.materials[0].colour_texture, None);
        assert_says(&loaded.warnings[0], &format!("image 0 is left out: {cause}"));
    }
}
