use glam::{Mat4, Quat, Vec3};

use crate::support::*;

/// The ticks of a second.
const SECOND: u64 = 46_186_158_000;

/// A hip 1 m up, pre-rotated by 90 degrees about X, with a knee 0.5 m along its Y. A triangle is bound to the
/// hip, and has a texture and a blend shape with an in-between. The take runs from 1 s to 2 s, and turns the
/// hip by 90 degrees about its Z. The file is saved with the hip turned by `saved_at` degrees.
pub fn leg(units_per_metre: f32, z_up: bool, saved_at: f32) -> String {
    let [up, front, sign] = if z_up { [2, 1, -1] } else { [1, 2, 1] };
    let to_file = if z_up { Quat::from_rotation_x(90f32.to_radians()) } else { Quat::IDENTITY };
    let list = |values: &[f32]| values.iter().map(f32::to_string).collect::<Vec<_>>().join(",");
    let point = |point: Vec3| list(&(to_file * point * units_per_metre).to_array());
    let pre_rotation: f32 = if z_up { 180.0 } else { 90.0 };
    let bind = Mat4::from_rotation_translation(
        Quat::from_rotation_x(pre_rotation.to_radians()),
        to_file * Vec3::Y * units_per_metre,
    );
    let (link, inverse) = (list(&bind.to_cols_array()), list(&bind.inverse().to_cols_array()));
    let (hip, knee, side) = (point(Vec3::Y), units_per_metre / 2.0, point(Vec3::X));
    let (corner, lift) = (point(Vec3::new(0.0, 1.0, 0.5)), point(Vec3::Y * 0.1));
    let (centimetres, start, end) = (100.0 / units_per_metre, SECOND, 2 * SECOND);
    let curve = |id: u32, last: u32| {
        format!(
            "AnimationCurve: {id}, \"AnimCurve::\", \"\" {{ KeyTime: *2 {{ a: {start},{end} }}
            KeyValueFloat: *2 {{ a: 0,{last} }} KeyAttrFlags: *1 {{ a: 260 }}
            KeyAttrDataFloat: *4 {{ a: 0,0,0,0 }} KeyAttrRefCount: *1 {{ a: 2 }} }}"
        )
    };
    let (turn, swell) = (curve(23, 90), curve(25, 100));
    format!(
        r#"; FBX 7.4.0 project file
FBXHeaderExtension: {{ FBXVersion: 7400 }}
GlobalSettings: {{ Properties70: {{
    P: "UpAxis", "int", "Integer", "",{up}
    P: "UpAxisSign", "int", "Integer", "",1
    P: "FrontAxis", "int", "Integer", "",{front}
    P: "FrontAxisSign", "int", "Integer", "",{sign}
    P: "CoordAxis", "int", "Integer", "",0
    P: "CoordAxisSign", "int", "Integer", "",1
    P: "UnitScaleFactor", "double", "Number", "",{centimetres}
    P: "TimeMode", "enum", "", "",11
}} }}
Objects: {{
    Model: 1, "Model::hip", "LimbNode" {{ Properties70: {{
        P: "RotationActive", "bool", "", "",1
        P: "PreRotation", "Vector3D", "Vector", "",{pre_rotation},0,0
        P: "Lcl Translation", "Lcl Translation", "", "A",{hip}
        P: "Lcl Rotation", "Lcl Rotation", "", "A",0,0,{saved_at}
    }} }}
    Model: 2, "Model::knee", "LimbNode" {{ Properties70: {{ P: "Lcl Translation", "Lcl Translation", "", "A",0,{knee},0 }} }}
    NodeAttribute: 3, "NodeAttribute::", "LimbNode" {{ TypeFlags: "Skeleton" }}
    Model: 4, "Model::body", "Mesh" {{ Version: 232 }}
    Geometry: 5, "Geometry::body", "Mesh" {{ Vertices: *9 {{ a: {corner},{hip},{side} }} PolygonVertexIndex: *3 {{ a: 0,1,-3 }} }}
    Deformer: 6, "Deformer::", "Skin" {{ Version: 101 }}
    Deformer: 7, "SubDeformer::", "Cluster" {{ Indexes: *3 {{ a: 0,1,2 }} Weights: *3 {{ a: 1,1,1 }}
        Transform: *16 {{ a: {inverse} }} TransformLink: *16 {{ a: {link} }} }}
    Material: 8, "Material::hide", "" {{ ShadingModel: "lambert" }}
    Texture: 9, "Texture::skin", "" {{ RelativeFilename: "skin.png" }}
    Video: 10, "Video::skin", "Clip" {{ RelativeFilename: "skin.png" Content: "{PNG}" }}
    Deformer: 11, "Deformer::", "BlendShape" {{ Version: 100 }}
    Deformer: 12, "SubDeformer::swell", "BlendShapeChannel" {{ DeformPercent: 0 FullWeights: *2 {{ a: 50,100 }} }}
    Geometry: 13, "Geometry::half", "Shape" {{ Indexes: *1 {{ a: 1 }} Vertices: *3 {{ a: {lift} }} }}
    Geometry: 14, "Geometry::full", "Shape" {{ Indexes: *1 {{ a: 1 }} Vertices: *3 {{ a: {side} }} }}
    AnimationStack: 20, "AnimStack::kick", "" {{ Properties70: {{
        P: "LocalStart", "KTime", "Time", "",{start}
        P: "LocalStop", "KTime", "Time", "",{end}
    }} }}
    AnimationLayer: 21, "AnimLayer::", "" {{ }}
    AnimationCurveNode: 22, "AnimCurveNode::R", "" {{ }}
    {turn}
    AnimationCurveNode: 24, "AnimCurveNode::DeformPercent", "" {{ }}
    {swell}
}}
Connections: {{
    C: "OO",1,0 C: "OO",2,1 C: "OO",3,2 C: "OO",4,0 C: "OO",5,4 C: "OO",6,5 C: "OO",7,6 C: "OO",1,7
    C: "OO",8,4 C: "OP",9,8,"DiffuseColor" C: "OO",10,9
    C: "OO",11,5 C: "OO",12,11 C: "OO",13,12 C: "OO",14,12
    C: "OO",21,20 C: "OO",22,21 C: "OP",22,1,"Lcl Rotation" C: "OP",23,22,"d|Z"
    C: "OO",24,21 C: "OP",24,12,"DeformPercent" C: "OP",25,24,"d|DeformPercent"
}}
"#
    )
}

#[test]
fn units_axes_and_the_saved_frame_change_no_world_position() {
    for (units, z_up) in [(1.0, false), (100.0, false), (1.0, true), (100.0, true)] {
        for saved_at in [0.0, 40.0] {
            let model = clean("a.FBX", leg(units, z_up, saved_at));
            assert_near(resting(&model, "hip"), Vec3::Y);
            assert_near(resting(&model, "knee"), [0.0, 1.0, 0.5]);
            assert_near(vertices(&model)[0], [0.0, 1.0, 0.5]);
            assert_near(moving(&model, "knee", 1.0), [-0.5, 1.0, 0.0]);
            assert_near(vertices_at(&model, 0, 1.0)[0], [-0.5, 1.0, 0.0]);
        }
    }
}

#[test]
fn a_take_starts_at_zero_and_keeps_the_files_rate() {
    let model = clean("a.fbx", leg(100.0, false, 0.0));
    let clip = &model.clips[0];
    assert_eq!((clip.name.as_str(), clip.duration, clip.rate), ("kick", 1.0, 24.0));
    assert_eq!((names(&model), &model.is_bone), (vec!["hip", "knee", "body"], &vec![true, true, false]));
}

#[test]
fn an_in_between_shape_rises_and_falls_as_its_channel_passes() {
    let model = clean("a.fbx", leg(1.0, false, 0.0));
    assert_eq!(model.meshes[0].shape_names, ["swell_50", "swell"]);
    let weights =
        |time| model.clips[0].shapes.iter().map(|track| track.weight.sample(time)).collect::<Vec<_>>();
    assert_eq!([0.25, 0.5, 0.75, 1.0].map(weights), [[0.5, 0.0], [1.0, 0.0], [0.5, 0.5], [0.0, 1.0]]);
    assert_near(model.meshes[0].primitives[0].shapes[0].positions[1], Vec3::Y * 0.1);
}

#[test]
fn an_embedded_texture_is_kept() {
    let model = clean("a.fbx", leg(1.0, false, 0.0));
    let material = &model.materials[model.meshes[0].primitives[0].material.unwrap()];
    assert_eq!(model.images[material.colour_texture.as_ref().unwrap().image].mime_type, "image/png");
}

#[test]
fn a_vertex_with_no_weight_stays_with_its_mesh() {
    let loaded = load("a.fbx", leg(1.0, false, 0.0).replace("a: 1,1,1", "a: 0,1,1")).unwrap();
    assert_near(vertices_at(&loaded.value, 0, 1.0)[0], [0.0, 1.0, 0.5]);
    assert_says(&loaded.warnings[0], "1 vertices had no weight");
}

#[test]
fn another_kind_of_file_is_refused() {
    assert_says(load("a.fbx", "v 0 0 0").unwrap_err(), "a.fbx: not a readable FBX file");
}

/// [`leg`], with more properties on its material and more objects and connections.
fn dressed(properties: &str, objects: &str, connections: &str) -> String {
    leg(1.0, false, 0.0)
        .replace(
            r#"ShadingModel: "lambert""#,
            &format!(r#"ShadingModel: "phong" Properties70: {{ {properties} }}"#),
        )
        .replace("Objects: {", &format!("Objects: {{ {objects}\n"))
        .replace("Connections: {", &format!("Connections: {{ {connections}\n"))
}

fn property(name: &str, value: &str) -> String {
    let kind = if value.contains(',') { "Color" } else { "Number" };
    format!("P: \"{name}\", \"{kind}\", \"\", \"A\",{value}\n")
}

#[test]
fn alpha_and_metal_are_read_however_a_phong_material_states_them() {
    let white = "1,1,1";
    for (properties, alpha, metallic) in [
        (&[("TransparencyFactor", "0.75")][..], 0.25, 0.0),
        (&[("TransparencyFactor", "1"), ("TransparentColor", "0.5,0.5,0.5")], 0.5, 0.0),
        (&[("TransparentColor", white), ("Opacity", "1")], 1.0, 0.0),
        (&[("ReflectionFactor", "0.5"), ("ReflectionColor", white)], 1.0, 0.5),
        (&[("ReflectionFactor", "0.5"), ("ReflectionColor", "0,0,0")], 1.0, 0.0),
    ] {
        let text: String = properties.iter().map(|(name, value)| property(name, value)).collect();
        let material = &clean("a.fbx", dressed(&text, "", "")).materials[0];
        assert_eq!((material.colour[3], material.metallic), (alpha, metallic), "{text}");
        assert_eq!(material.alpha == legwork_model::AlphaMode::Blend, alpha < 1.0);
    }
}

#[test]
fn a_clear_colour_hides_nothing_if_the_templates_factor_is_zero() {
    let template = format!(
        r#"Definitions: {{ ObjectType: "Material" {{ PropertyTemplate: "FbxSurfacePhong" {{ Properties70: {{ {} }} }} }} }}
        Objects: {{"#,
        property("TransparencyFactor", "0")
    );
    let text = dressed(&property("TransparentColor", "1,1,1"), "", "").replace("Objects: {", &template);
    assert_eq!(clean("a.fbx", text).materials[0].colour[3], 1.0);
}

#[test]
fn a_texture_repeats_and_vertex_colours_show_only_without_one() {
    let layers = r#"PolygonVertexIndex: *3 { a: 0,1,-3 }
        LayerElementUV: 0 { MappingInformationType: "ByPolygonVertex" ReferenceInformationType: "Direct" UV: *6 { a: 1,1,1,1,1,1 } }
        LayerElementColor: 0 { MappingInformationType: "AllSame" ReferenceInformationType: "Direct" Colors: *4 { a: 0.5,0.5,0.5,1 } }
        LayerElementMaterial: 0 { MappingInformationType: "AllSame" Materials: *1 { a: 0 } }"#;
    let scaled = format!(r#""Texture::skin", "" {{ Properties70: {{ {} }}"#, property("Scaling", "4,2,1"));
    let text = dressed("", "", "")
        .replace("PolygonVertexIndex: *3 { a: 0,1,-3 }", layers)
        .replace(r#""Texture::skin", "" {"#, &scaled);
    let textured = &clean("a.fbx", &text).meshes[0].primitives[0];
    assert_eq!((textured.uvs[0].to_array(), textured.colours.len()), ([4.0, -1.0], 0));
    let painted = &clean("a.fbx", text.replace(r#"C: "OP",9,8,"DiffuseColor""#, "")).meshes[0].primitives[0];
    assert!((painted.colours[0][0] - 0.214).abs() < 1e-3);
}

#[test]
fn hidden_meshes_and_coarser_levels_of_detail_are_not_shown() {
    let objects = format!(
        r#"Model: 30, "Model::group", "LodGroup" {{ }}
        NodeAttribute: 31, "NodeAttribute::", "LodGroup" {{ }}
        Model: 32, "Model::coarse", "Mesh" {{ }}
        Model: 33, "Model::fine", "Mesh" {{ }}
        Model: 34, "Model::hitbox", "Mesh" {{ Properties70: {{ {} }} }}"#,
        property("Visibility", "0")
    );
    let connections = r#"C: "OO",30,0 C: "OO",31,30 C: "OO",33,30 C: "OO",32,30 C: "OO",34,0 C: "OO",5,32 C: "OO",5,33 C: "OO",5,34"#;
    let model = clean("a.fbx", dressed("", &objects, connections));
    let mut shown: Vec<_> = model.instances.iter().map(|instance| names(&model)[instance.joint]).collect();
    shown.sort();
    assert_eq!(shown, ["body", "fine"]);
}

/// A texture of one row of grey pixels, plugged into a property of the material.
fn grey_map(id: u32, greys: &[u8], property: &str) -> [String; 2] {
    let pixels: Vec<[u8; 3]> = greys.iter().map(|&grey| [grey; 3]).collect();
    map(id, &pixels, property)
}

fn map(id: u32, pixels: &[[u8; 3]], property: &str) -> [String; 2] {
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, pixels.len() as u32, 1);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(pixels.as_flattened()).unwrap();
    let (video, content) = (id + 1, base64::Engine::encode(&base64::engine::general_purpose::STANDARD, png));
    let objects = format!(
        r#"Texture: {id}, "Texture::{id}", "" {{ RelativeFilename: "{id}.png" }}
        Video: {video}, "Video::{id}", "Clip" {{ RelativeFilename: "{id}.png" Content: "{content}" }}
        "#
    );
    [objects, format!(r#"C: "OP",{id},8,"{property}" C: "OO",{video},{id} "#)]
}

/// Its material, with those maps and no other, and the bytes of its one image's pixels.
fn mapped(maps: &[[String; 2]]) -> (legwork_model::Material, Vec<u8>) {
    let [objects, connections] = [0, 1].map(|part| maps.iter().map(|map| &*map[part]).collect::<String>());
    let model =
        clean("a.fbx", dressed("", &objects, &connections).replace(r#"C: "OP",9,8,"DiffuseColor""#, ""));
    let [image] = &model.images[..] else { panic!("{} images", model.images.len()) };
    let mut reader = png::Decoder::new(std::io::Cursor::new(&image.bytes[..])).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    (model.materials[0].clone(), pixels)
}

#[test]
fn a_map_of_alpha_joins_the_colours_image_at_the_larger_size() {
    let alpha = grey_map(40, &[0, 200], "TransparentColor");
    let (material, pixels) = mapped(&[grey_map(42, &[90], "DiffuseColor"), alpha.clone()]);
    assert_eq!(pixels, [90, 90, 90, 0, 90, 90, 90, 200]);
    assert_eq!((material.alpha, material.colour), (legwork_model::AlphaMode::Blend, [1.0; 4]));
    let (material, pixels) = mapped(&[alpha]);
    assert_eq!(pixels, [255, 255, 255, 0, 255, 255, 255, 200]);
    assert!(material.colour_texture.is_some() && material.colour[0] == 0.8);
}

#[test]
fn maps_of_metal_and_gloss_become_one_image() {
    let metal = grey_map(40, &[10, 20], "ReflectionFactor");
    let (material, pixels) = mapped(&[metal.clone(), grey_map(42, &[55], "ShininessExponent")]);
    assert_eq!(pixels, [255, 200, 10, 255, 255, 200, 20, 255]);
    assert!(
        material.metallic_roughness_texture.is_some() && [material.metallic, material.roughness] == [1.0; 2]
    );
    assert_eq!(mapped(&[metal]).1, [255, 255, 10, 255, 255, 255, 20, 255]);
}

#[test]
fn a_long_take_of_few_keys_is_held_to_the_limit_of_keys_and_not_to_the_files_size() {
    let lasting = |seconds: u64| {
        leg(1.0, false, 0.0).replace(&format!("\",{}", 2 * SECOND), &format!("\",{}", seconds * SECOND))
    };
    assert_eq!(clean("a.fbx", lasting(15_001)).clips[0].duration, 15_000.0);
    assert_says(load("a.fbx", lasting(100_000)).unwrap_err(), "over the limit of 24 hours");
}

#[test]
fn a_bump_map_is_kept_if_it_holds_normals_and_not_heights() {
    assert!(mapped(&[map(40, &[[128, 128, 255]], "Bump")]).0.normal_texture.is_some());
    let [objects, connections] = grey_map(40, &[128], "Bump");
    let loaded = load("a.fbx", dressed("", &objects, &connections)).unwrap();
    assert!(loaded.value.materials[0].normal_texture.is_none());
    assert_says(&loaded.warnings[0], "no maps of height");
}

#[test]
fn a_texture_at_its_authors_own_path_is_found_by_name_in_the_usual_folders() {
    let text = leg(1.0, false, 0.0).replace(PNG, "").replace("skin.png", r"W:\art\skin.png");
    let png = base64::Engine::decode(&base64::engine::general_purpose::STANDARD, PNG).unwrap();
    for place in ["skin.png", "a.fbm/skin.png", "textures/skin.png"] {
        let files = Memory(&[("a.fbx", text.as_bytes()), (place, &png)]);
        assert_eq!(legwork_formats::load_model("a.fbx", &files).unwrap().value.images.len(), 1, "{place}");
    }
}

#[test]
fn a_bone_whose_scale_needs_a_helper_is_still_the_bone() {
    // The hip's scale is keyed, and the knee does not inherit it.
    let knee = r#""Model::knee", "LimbNode" { Properties70: {"#;
    let text = leg(1.0, false, 0.0)
        .replace(knee, &format!("{knee} P: \"InheritType\", \"enum\", \"\",2\n"))
        .replace(r#"22,1,"Lcl Rotation""#, r#"22,1,"Lcl Scaling""#);
    let model = load("a.fbx", text).unwrap().value;
    let bones: Vec<_> =
        names(&model).into_iter().zip(&model.is_bone).filter(|it| *it.1).map(|it| it.0).collect();
    assert!(model.skeleton.len() > 3, "there is no helper");
    assert_eq!(bones, ["hip", "knee"]);
}
