//! `legwork new`, `schema` and `render`, includes, and scenes as other editors save them.

use serde_json::Value as Json;

use crate::support::{Desk, WALK, edited};

const ANT: &str = "[character.ant]\nbuild = { legs = 6, bones = 3, leg_length = 1.0 }\n";

fn digest(desk: &Desk) -> Json {
    desk.run(&["--only", "report"])["digest"].clone()
}

#[test]
fn a_new_scene_runs_and_checks_and_never_replaces_a_file() {
    let desk = Desk::new();
    desk.succeeds(&["new", "scene"]);
    assert_eq!(desk.run(&["--only", "report"])["actors"][0]["status"], "arrived");
    desk.succeeds(&["check", "scene.toml", "--update"]);
    desk.write("scene.toml", "mine");
    desk.refuses(&["new", "scene.toml"], &["exists"]);
    assert_eq!(desk.read("scene.toml"), b"mine");
}

#[test]
fn the_schema_describes_keys_for_an_editor() {
    let desk = Desk::new();
    let schema: Json = serde_json::from_str(&desk.succeeds(&["schema"]).out).unwrap();
    let speed = &schema["properties"]["actor"]["items"]["properties"]["walk"]["properties"]["speed"];
    assert!(speed["description"].as_str().unwrap().contains("metres a second"));
    desk.succeeds(&["schema", "--included", "--out", "included.json"]);
    let included: Json = serde_json::from_slice(&desk.read("included.json")).unwrap();
    assert_eq!(
        included["properties"]["character"]["additionalProperties"],
        schema["properties"]["character"]["additionalProperties"]
    );
}

#[test]
fn an_included_character_is_the_same_and_its_paths_start_from_its_own_file() {
    let desk = Desk::with(WALK);
    let direct = digest(&desk);
    desk.write("shared/ants.toml", ANT);
    desk.write("shared/all.toml", "include = ['ants.toml']\n[character.bug]\nmodel = 'bug.glb'");
    let scene =
        format!("include = [\"shared\\all.toml\", 'shared/../shared/ants.toml']\n{}", edited(WALK, ANT, ""));
    desk.write("scene.toml", &scene);
    assert_eq!(digest(&desk), direct);

    desk.write("scene.toml", edited(&scene, "\"ant\"", "\"bug\""));
    desk.refuses(
        &["run", "scene.toml"],
        &["all.toml:3:", &format!("shared{}bug.glb", std::path::MAIN_SEPARATOR)],
    );
}

#[test]
fn a_scene_is_the_same_however_it_was_saved_and_names_its_files_as_windows_does() {
    let desk = Desk::with(&edited(WALK, "duration = 5", "duration = 0"));
    desk.run(&[]);
    desk.write("new/ANT.GLB", desk.read("out/scene.glb"));
    let scene = edited(
        &edited(WALK, ANT, "[character.ant]\nmodel = \"new/ANT.GLB\"\n"),
        "duration = 5",
        "duration = 1",
    );
    desk.write("scene.toml", &scene);
    let plain = digest(&desk);
    let windows = format!("\u{FEFF}{}", edited(&scene, "new/", ".\\new\\").replace('\n', "\r\n"));
    for bytes in [windows.clone().into_bytes(), windows.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        desk.write("scene.toml", bytes);
        assert_eq!(digest(&desk), plain);
    }
}

#[test]
fn an_accented_name_gives_the_same_run_however_it_is_composed() {
    let [one, two] = ["\u{E9}", "e\u{301}"].map(|name| digest(&Desk::with(&edited(WALK, "worker", name))));
    assert_eq!(one, two);
}

#[test]
fn render_writes_a_sheet_a_strip_and_a_gif_of_the_asked_length() {
    let desk = Desk::with(&edited(WALK, "duration = 5", "duration = 2"));
    let width = |name: &str| u32::from_be_bytes(desk.read(name)[16..20].try_into().unwrap());
    desk.succeeds(&["render", "scene.toml", "--size", "640x400"]);
    assert_eq!(width("out/sheet.png"), 640);
    desk.succeeds(&[
        "render",
        "scene.toml",
        "--out",
        "strip.PNG",
        "--times",
        "0,1,2",
        "--size",
        "100x80",
        "--camera",
        "follow",
    ]);
    assert!((300..340).contains(&width("strip.PNG")));

    desk.succeeds(&[
        "render",
        "scene.toml",
        "--out",
        "a.gif",
        "--size",
        "120x90",
        "--from",
        "1",
        "--fps",
        "12",
        "--orbit",
        "-30",
    ]);
    let bytes = desk.read("a.gif");
    let mut decoder = gif::DecodeOptions::new().read_info(&bytes[..]).unwrap();
    let frames: Vec<_> = std::iter::from_fn(|| decoder.read_next_frame().unwrap().cloned()).collect();
    assert!(frames.iter().all(|frame| (frame.width, frame.height, frame.delay) == (120, 90, 10)));
    assert_eq!(frames.len(), 11);
    assert!(
        frames[1..].iter().all(|frame| frame.buffer.iter().any(|&index| Some(index) != frame.transparent))
    );
}

#[test]
fn a_sheet_heeds_zoom_marks_and_grid() {
    let desk = Desk::with(&edited(WALK, "duration = 5", "duration = 1"));
    let sheets = ["--zoom=1", "--zoom=2", "--no-marks", "--no-grid"].map(|option| {
        desk.succeeds(&["render", "scene.toml", "--size", "640x400", option]);
        desk.read("out/sheet.png")
    });
    assert!(sheets[1..].iter().all(|sheet| *sheet != sheets[0]));
}

#[test]
fn an_overview_is_taken_from_the_side_asked_for() {
    let desk = Desk::with(&edited(WALK, "duration = 5", "duration = 1"));
    let [front, back] = ["0", "180"].map(|side| {
        let options = format!(
            "render scene.toml --out a.png --times 0 --size 64x48 --camera overview --azimuth {side}"
        );
        desk.succeeds(&options.split(' ').collect::<Vec<_>>());
        desk.read("a.png")
    });
    assert_ne!(front, back);
}

#[test]
fn render_refuses_what_it_cannot_draw_before_it_simulates() {
    let desk = Desk::with(WALK);
    for (options, phrase) in [
        ("--out a.mp4", ".gif"),
        ("--actor wroker", "did you mean `worker`?"),
        ("--times 9", "lasts 5 s"),
        ("--out a.gif --from 3 --to 1", "before"),
        ("--out a.gif --size 4096x4096", "limit"),
        ("--size 8x8", "16 to 4096"),
        ("--orbit 90", "a sheet chooses its own cameras"),
        ("--times 1 --orbit 90 --camera follow", "only a crane"),
        ("--zoom nan", "0.01 to 100"),
    ] {
        desk.refuses(
            &["render", "scene.toml"].into_iter().chain(options.split(' ')).collect::<Vec<_>>(),
            &[phrase],
        );
    }
    assert_eq!(desk.list(""), ["scene.toml"]);
}
