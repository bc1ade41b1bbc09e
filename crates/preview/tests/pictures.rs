//! What pictures show, read back from their pixels.

use std::sync::atomic::{AtomicUsize, Ordering};

use glam::{Quat, Vec2, Vec3, vec3};
use legwork_autorig::{BodyPlan, Character, build_body};
use legwork_model::{Image, Instance, Material, Mesh, Model, Primitive, ShapeOffsets, Texture};
use legwork_preview::{Camera, Look, Moment, Picture, SheetSettings, Shot, Studio, Take};
use legwork_skeleton::{BlendShape, Frame, Pose, Rig, ShapeGroup};

fn spider() -> Character {
    build_body(&BodyPlan::default()).unwrap()
}

fn standing(body: &Character, root: Frame) -> Take<'_> {
    Take::new("spider", &body.model, &body.rig, 1, move |_| Moment::new(root, Pose::default()))
}

fn shot(camera: Camera) -> Shot {
    let mut shot = Shot::default();
    (shot.size, shot.camera) = ([160, 120], camera);
    shot
}

fn small_sheet() -> SheetSettings {
    let mut settings = SheetSettings::default();
    settings.width = 640;
    settings
}

/// Half the faces are wound each way.
fn cuboid(min: Vec3, max: Vec3) -> Vec<[Vec3; 3]> {
    let corner = |bits: usize| {
        Vec3::from([0, 1, 2].map(|axis| if bits >> axis & 1 == 0 { min[axis] } else { max[axis] }))
    };
    let faces = [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];
    faces.iter().flat_map(|&[a, b, c, d]| [[a, b, c].map(corner), [a, c, d].map(corner)]).collect()
}

fn count(picture: &Picture, is_wanted: impl Fn([i32; 3]) -> bool) -> usize {
    picture.pixels().iter().filter(|pixel| is_wanted(pixel.map(i32::from))).count()
}

/// The pixels of the spider's bands.
fn orange(picture: &Picture) -> usize {
    count(picture, |[red, _, blue]| red > blue + 80)
}

#[test]
fn a_body_shows_on_every_face_of_a_tight_room_and_in_a_slot() {
    let (body, follow) = (spider(), Camera::Follow { take: 0, azimuth: 0.5, elevation: 0.4 });
    let room = Vec3::AXES
        .into_iter()
        .flat_map(|axis| [axis, -axis])
        .map(|up| (cuboid(-Vec3::ONE, Vec3::ONE), Frame::new(-up, Quat::from_rotation_arc(Vec3::Y, up))));
    let slot = [
        cuboid(vec3(-9.0, -1.0, -9.0), vec3(9.0, 0.0, 9.0)),
        cuboid(vec3(-9.0, 0.7, -9.0), Vec3::splat(9.0)),
    ];
    let far_away = cuboid(Vec3::splat(500.0), Vec3::splat(501.0));
    for (level, root) in room.chain([(slot.concat(), Frame::IDENTITY)]) {
        let takes = [standing(&body, root)];
        for camera in [Camera::CloseUp { take: 0 }, follow, Camera::Track { take: 0, from: Vec3::ONE }] {
            let in_the_open = orange(&Studio::new(far_away.clone()).frame(&takes, 0, &shot(camera)));
            let enclosed = orange(&Studio::new(level.clone()).frame(&takes, 0, &shot(camera)));
            assert!(in_the_open > 100 && enclosed * 10 > in_the_open * 7, "{camera:?} {root:?}: {enclosed}");
        }
    }
}

#[test]
fn an_overview_opens_a_closed_room_and_a_fixed_camera_does_not() {
    let body = spider();
    let (mut studio, takes) =
        (Studio::new(cuboid(vec3(-2.0, 0.0, -2.0), Vec3::splat(2.0))), [standing(&body, Frame::IDENTITY)]);
    assert!(orange(&studio.frame(&takes, 0, &shot(Camera::Overview))) > 10);
    let outside = Camera::Fixed { eye: Vec3::splat(6.0), target: Vec3::ZERO, fov: 0.6 };
    assert_eq!(orange(&studio.frame(&takes, 0, &shot(outside))), 0);
}

#[test]
fn a_body_shades_the_ground_under_it_but_not_from_far_above() {
    let body = spider();
    let low = shot(Camera::Fixed { eye: vec3(0.0, 0.2, 1.5), target: vec3(0.0, 0.0, 0.3), fov: 0.2 });
    let dark = |height: f32| {
        let take = standing(&body, Frame::new(Vec3::Y * height, Quat::IDENTITY));
        count(&Studio::new([]).frame(&[take], 0, &low), |[red, ..]| red < 190)
    };
    assert!(dark(0.0) > 2000 && dark(9.0) == 0, "{} and {}", dark(0.0), dark(9.0));
}

#[test]
fn a_model_with_no_mesh_is_drawn_as_bones_and_an_overlay_in_its_own_colour() {
    let mut body = spider();
    body.model = Model::new(body.model.skeleton.clone());
    let (mut studio, close) = (Studio::new([]), shot(Camera::CloseUp { take: 0 }));
    let mut takes = vec![standing(&body, Frame::IDENTITY)];
    let bones = studio.frame(&takes, 0, &close);
    assert!(orange(&bones) > 100 && count(&bones, |[red, _, blue]| blue > red + 80) > 100);

    takes.push(standing(&body, Frame::new(Vec3::X * 0.1, Quat::IDENTITY)));
    takes[1].look = Look::Overlay([255, 0, 255]);
    assert!(count(&studio.frame(&takes, 0, &close), |pixel| pixel == [255, 0, 255]) > 100);
}

/// Two flat blocks of 8 by 8, side by side.
fn red_and_green_jpeg() -> Vec<u8> {
    let segment = |marker: u8, body: &[&[u8]]| {
        [&[0xff, marker, 0, 2 + body.concat().len() as u8], &body.concat()[..]].concat()
    };
    // Each component of each block: its size in four bits, its step from the last block's, and the end.
    let steps: [i32; 6] = [76 - 128, 85 - 128, 255 - 128, 150 - 76, 44 - 85, 21 - 255];
    let coded = steps.map(|step| {
        let size = step.abs().ilog2() as usize + 1;
        format!("{size:04b}{:0size$b}0", if step < 0 { step + (1 << size) - 1 } else { step })
    });
    let bits = coded.concat() + "1111111";
    let byte = |eight: &[u8]| eight.iter().fold(0, |byte, bit| byte << 1 | (bit - b'0'));
    let scan = bits.as_bytes().chunks_exact(8).map(byte);
    [
        vec![0xff, 0xd8],
        segment(0xdb, &[&[0], &[8; 64]]),
        segment(0xc0, &[&[8, 0, 8, 0, 16, 3, 1, 0x11, 0, 2, 0x11, 0, 3, 0x11, 0]]),
        segment(0xc4, &[&[0, 0, 0, 0, 9], &[0; 12], &[0, 1, 2, 3, 4, 5, 6, 7, 8]]),
        segment(0xc4, &[&[0x10, 1], &[0; 15], &[0]]),
        segment(0xda, &[&[3, 1, 0, 2, 0, 3, 0, 0, 63, 0]]),
        scan.flat_map(|byte| if byte == 0xff { vec![byte, 0] } else { vec![byte] }).collect(),
        vec![0xff, 0xd9],
    ]
    .concat()
}

#[test]
fn textures_and_blend_shapes_show_and_a_broken_image_is_plain() {
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, 2, 1);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(&[255, 0, 0, 0, 255, 0]).unwrap();
    let mut flag = Primitive::new(vec![Vec3::NEG_X, Vec3::X, Vec3::Y], vec![[0, 1, 2]]);
    (flag.uvs, flag.material) = (vec![Vec2::ZERO, Vec2::X, Vec2::splat(0.5)], Some(0));
    flag.shapes.push(ShapeOffsets::new(vec![Vec3::ZERO, Vec3::ZERO, Vec3::Y * -0.5], Vec::new()));
    let mut body = spider();
    body.model = Model::new(body.model.skeleton.clone());
    body.model.meshes.push(Mesh::new("flag", vec![flag]).into());
    body.model.instances.push(Instance::new(0, 0, None));
    body.model.materials.push(Material::plain("cloth", [1.0; 3]));
    body.model.materials[0].colour_texture = Some(Texture::new(0));
    let mut draft = body.rig.draft().clone();
    draft.shape_groups.push(ShapeGroup::new("flag", 0, vec![BlendShape::new("lowered", 0.0)]));
    body.rig = Rig::new(body.model.skeleton.clone(), draft).unwrap();

    let mut red_and_green = |bytes: &[u8], weight: f32| {
        body.model.images = vec![Image::new("image/png", bytes)];
        let mut moment = Moment::new(Frame::IDENTITY, Pose::default());
        moment.pose.shape_weights.push(weight);
        let take = Take::new("flag", &body.model, &body.rig, 1, move |_| moment.clone());
        let ahead = Camera::Fixed { eye: vec3(0.0, 1.0, 4.0), target: Vec3::Y, fov: 0.5 };
        let picture = Studio::new([]).frame(&[take], 0, &shot(ahead));
        [1, -1].map(|sign| count(&picture, |[red, green, _]| (red - green) * sign > 80))
    };
    let mut webp = Vec::new();
    let encoder = image_webp::WebPEncoder::new(&mut webp);
    encoder.encode(&[255, 0, 0, 0, 255, 0], 2, 1, image_webp::ColorType::Rgb8).unwrap();
    assert_eq!(red_and_green(&webp, 0.0), red_and_green(&png, 0.0));
    let ([red, green], [lowered, _]) = (red_and_green(&png, 0.0), red_and_green(&png, 1.0));
    assert!(
        red > 500 && red.abs_diff(green) < 30 && lowered.abs_diff(red / 2) < 40,
        "{red} {green} {lowered}"
    );
    assert_eq!(red_and_green(&png[..40], 0.0), [0, 0]);
    let jpeg = red_and_green_jpeg();
    assert!(red_and_green(&jpeg, 0.0).iter().all(|&count| count >= red), "{:?}", red_and_green(&jpeg, 0.0));
    assert_eq!(red_and_green(&jpeg[..90], 0.0), [0, 0]);
}

#[test]
fn a_sheet_of_a_long_run_asks_for_few_poses_and_is_the_same_every_time() {
    let (body, asked) = (spider(), AtomicUsize::new(0));
    let mut take = Take::new("spider", &body.model, &body.rig, 216_000, |frame| {
        asked.fetch_add(1, Ordering::Relaxed);
        Moment::new(Frame::new(Vec3::Z * frame as f32 / 6000.0, Quat::IDENTITY), Pose::default())
    });
    take.stances = vec![(0..6000).map(|step| [step * 36, step * 36 + 22]).collect(); 8];
    let (mut studio, takes) = (Studio::new([]), [take]);
    let sheet = studio.contact_sheet(&takes, 60.0, &small_sheet());
    assert!(asked.load(Ordering::Relaxed) < 2500);
    assert!(count(&sheet, |pixel| pixel == [44, 118, 214]) > 5000, "the footfall diagram has no bars");
    assert_eq!(sheet, studio.contact_sheet(&takes, 60.0, &small_sheet()));

    let png = sheet.to_png();
    let mut reader = png::Decoder::new(std::io::Cursor::new(&png)).read_info().unwrap();
    let mut pixels = vec![0; sheet.width() * sheet.height() * 3];
    reader.next_frame(&mut pixels).unwrap();
    assert!(pixels == sheet.pixels().as_flattened());
}

#[test]
fn a_sheet_shows_nothing_of_an_actor_from_before_it_appears() {
    let body = spider();
    let sheet = |waiting: Frame| {
        let root = move |frame| if frame < 10 { waiting } else { Frame::IDENTITY };
        let mut take = Take::new("spider", &body.model, &body.rig, 100, |frame| {
            Moment::new(root(frame), Pose::default())
        });
        take.first_frame = 60;
        Studio::new([]).contact_sheet(&[take], 60.0, &small_sheet())
    };
    let hips = body.rig.skeleton().rest_position(body.rig.pelvis());
    let upside_down = Frame::new(hips.with_z(0.0) * 2.0, Quat::from_xyzw(0.0, 0.0, 1.0, 0.0));
    assert!(sheet(Frame::IDENTITY) == sheet(upside_down));
}

#[test]
fn no_camera_shows_an_actor_before_it_appears_not_even_its_own() {
    let body = spider();
    let mut takes =
        [Take::new("late", &body.model, &body.rig, 9, |_| Moment::new(Frame::IDENTITY, Pose::default()))];
    takes[0].first_frame = 5;
    let mut studio = Studio::new([]);
    let crane = studio.crane(&takes, 0, &[4], 30.0, &Default::default())[0];
    let follow = Camera::Follow { take: 0, azimuth: 0.5, elevation: 0.4 };
    for camera in [crane, follow, Camera::CloseUp { take: 0 }, Camera::Overview] {
        let [before, after] = [4, 5].map(|frame| orange(&studio.frame(&takes, frame, &shot(camera))));
        assert!(before == 0 && after > 10, "{camera:?}: {before}, {after}");
    }
    takes[0].first_frame = 9;
    assert_eq!(orange(&studio.contact_sheet(&takes, 30.0, &small_sheet())), 0);
}

#[test]
fn a_face_underfoot_that_is_seen_from_behind_still_shows_and_so_does_the_actor() {
    let (body, from_below) = (spider(), shot(Camera::Track { take: 0, from: vec3(0.3, -1.0, 0.4) }));
    let takes = [standing(&body, Frame::IDENTITY)];
    // The same slab is cut away either time, and only once does it bear the actor.
    let [borne, aloft] = [0.0, -0.6].map(|top| {
        Studio::new(cuboid(vec3(-9.0, top - 0.1, -9.0), vec3(9.0, top, 9.0))).frame(&takes, 0, &from_below)
    });
    let tinted =
        borne.pixels().iter().zip(aloft.pixels()).filter(|(a, b)| i32::from(b[0]) - i32::from(a[0]) > 15);
    assert!(tinted.count() > 3000 && orange(&borne) * 2 > orange(&aloft) && orange(&aloft) > 100);
}

#[test]
fn each_of_a_few_actors_has_a_row_and_a_crowd_has_two() {
    let body = spider();
    let height = |actors: usize| {
        let place = |index: usize| vec3((index % 20) as f32, 0.0, (index / 20) as f32) * 2.0;
        let takes: Vec<Take> =
            (0..actors).map(|index| standing(&body, Frame::new(place(index), Quat::IDENTITY))).collect();
        Studio::new([]).contact_sheet(&takes, 60.0, &small_sheet()).height()
    };
    assert!(height(0) < height(2) && height(2) < height(3));
    assert_eq!(height(200), height(2));
}

#[test]
fn a_filmstrip_wraps_into_even_rows() {
    let body = spider();
    let frames: Vec<usize> = (0..14).collect();
    let strip = Studio::new([]).filmstrip(
        &[standing(&body, Frame::IDENTITY)],
        &frames,
        60.0,
        &shot(Camera::Overview),
    );
    assert_eq!([strip.width() / 160, strip.height() / 120], [7, 2]);
}

#[test]
fn senseless_input_still_gives_a_picture() {
    let body = spider();
    let level = [[Vec3::NAN; 3], [Vec3::ZERO; 3], [Vec3::X * 1e30, Vec3::Y * 1e30, Vec3::Z], Vec3::AXES];
    let mut studio = Studio::new(level);
    for place in [Vec3::ZERO, Vec3::NAN, Vec3::INFINITY, Vec3::splat(1e20)] {
        let mut takes = [standing(&body, Frame::new(place, Quat::IDENTITY))];
        takes[0].stances = vec![vec![[9, 2], [usize::MAX, usize::MAX]]; 20];
        (takes[0].path, takes[0].name) = (vec![place, Vec3::NAN, Vec3::ONE], "蜘蛛".repeat(200));
        for fps in [0.0, f32::NAN, 60.0] {
            assert_eq!(studio.contact_sheet(&takes, fps, &small_sheet()).width(), 640);
        }
        for camera in [
            Camera::CloseUp { take: 7 },
            Camera::Follow { take: 0, azimuth: f32::NAN, elevation: 0.0 },
            Camera::Track { take: 0, from: Vec3::ZERO },
            Camera::Fixed { eye: place, target: place, fov: 0.0 },
        ] {
            let mut shot = shot(camera);
            (shot.size, shot.zoom) = ([0, 0], f32::NAN);
            assert_eq!(studio.frame(&takes, usize::MAX, &shot).width(), 16);
            assert!(studio.filmstrip(&takes, &[], 60.0, &shot).width() > 0);
        }
    }
}
