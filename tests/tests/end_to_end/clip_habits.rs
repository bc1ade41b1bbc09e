//! What a BVH file does not state, and each studio does its own way: found, reported, and open to override.

use crate::strangers::walk_clip;
use crate::support::{Desk, edited};

/// The frames that a retarget writes, how far the hips travel, and what it says.
fn replayed(desk: &Desk, clip: &str, options: &str) -> (usize, f32, String) {
    desk.write("odd.bvh", clip);
    desk.write("walk.bvh", walk_clip());
    let command = format!("retarget odd.bvh --to walk.bvh --out out.bvh {options}");
    let said = desk.succeeds(&command.split_whitespace().collect::<Vec<_>>()).err;
    let text = String::from_utf8(desk.read("out.bvh")).unwrap();
    let rows: Vec<_> = text.lines().skip_while(|line| !line.starts_with("Frame Time")).skip(1).collect();
    let ahead = |row: &str| row.split(' ').nth(2).unwrap().parse::<f32>().unwrap();
    (rows.len(), ahead(rows[rows.len() - 1]) - ahead(rows[0]), said)
}

#[test]
fn a_fixed_root_above_travelling_hips_changes_nothing() {
    let (desk, plain) = (Desk::new(), walk_clip());
    let rooted = edited(
        &edited(&plain, "ROOT Hips", "ROOT Reference { OFFSET 0 0 0\nJOINT Hips"),
        "MOTION",
        "}\nMOTION",
    );
    let [(frames, way, _), (rooted_frames, rooted_way, _)] =
        [&plain, &rooted].map(|clip| replayed(&desk, clip, ""));
    assert!(
        way > 0.5 && frames == rooted_frames && (rooted_way / way - 1.0).abs() < 1e-3,
        "{way} and {rooted_way}"
    );
}

#[test]
fn the_guess_about_a_first_frame_can_be_overridden() {
    let (desk, plain) = (Desk::new(), walk_clip());
    let (first, frames) = (
        plain.lines().skip_while(|line| !line.starts_with("Frame Time")).nth(1).unwrap(),
        replayed(&desk, &plain, "").0,
    );
    // The clip's arms hang at rest, so a T-pose lifts them.
    let mut t_pose = vec!["0"; first.split_whitespace().count()];
    t_pose[1] = "99";
    for (arm, lift) in [("JOINT LeftArm", "81"), ("JOINT RightArm", "-81")] {
        let joint = plain.find(arm).unwrap();
        let before = &plain[..joint + plain[joint..].find("Zrotation").unwrap()];
        t_pose[before.matches("rotation").count() + before.matches("position").count()] = lift;
    }
    let posed = edited(&plain, first, &format!("{}\n{first}", t_pose.join(" ")));
    let (dropped, _, said) = replayed(&desk, &posed, "");
    assert!(dropped == frames && said.contains("pose"), "{said}");
    assert_eq!(replayed(&desk, &posed, "--drop-first-frame false").0, frames + 1);
    assert_eq!(replayed(&desk, &plain, "--drop-first-frame true").0, frames - 1);
}

/// The walk with each offset and each place of its hips changed. Rotations come after that place in a row.
fn moved(offset: impl Fn([f32; 3]) -> [f32; 3], hips: impl Fn([f32; 3]) -> [f32; 3]) -> String {
    let changed = |line: &str| {
        let (keyword, rest) = line.split_once("OFFSET").map_or(("", line), |(_, rest)| ("OFFSET", rest));
        let numbers: Vec<f32> =
            rest.split_whitespace().map(|word| word.parse().ok()).collect::<Option<_>>()?;
        let (&point, angles) = numbers.split_first_chunk()?;
        let point = if keyword.is_empty() { hips(point) } else { offset(point) };
        Some(point.iter().chain(angles).fold(keyword.to_owned(), |line, number| format!("{line} {number}")))
    };
    walk_clip().lines().map(|line| changed(line).unwrap_or_else(|| line.to_owned()) + "\n").collect()
}

#[track_caller]
fn assert_way(way: f32, wanted: f32) {
    assert!((way - wanted).abs() < 0.03 * wanted.abs().max(0.1), "it goes {way}, not {wanted}");
}

#[test]
fn centimetres_inches_and_no_known_unit_give_the_same_walk() {
    let desk = Desk::new();
    let plain = replayed(&desk, &walk_clip(), "").1;
    for (scale, remark) in [(1.0, "centimetres"), (1.0 / 2.54, "inches"), (40.0, "unit")] {
        let scaled = |point: [f32; 3]| point.map(|length| length * scale);
        let (_, way, said) = replayed(&desk, &moved(scaled, scaled), "");
        assert_way(way, plain);
        assert!(said.lines().any(|line| line.contains("odd.bvh") && line.contains(remark)), "{said}");
        let told = replayed(&desk, &moved(scaled, scaled), &format!("--clip-unit {}", 0.01 / scale)).2;
        assert!(!told.lines().any(|line| line.contains("odd.bvh") && line.contains(remark)), "{told}");
    }
}

#[test]
fn z_up_gives_the_same_walk() {
    // Y becomes Z, and Z becomes -Y, so a turn about Z is the opposite turn about Y.
    let turned = |[x, y, z]: [f32; 3]| [x, -z, y];
    let clip =
        moved(turned, turned).replace("Yrotation Zrotation Xrotation", "Zrotation Yrotation Xrotation");
    let (head, rows) = clip.split_at(clip.find("Frame Time").unwrap());
    let mut clip = head.to_owned();
    for row in rows.lines() {
        for (column, word) in row.split_whitespace().enumerate() {
            let is_about_y = column > 3 && column % 3 == 1;
            clip +=
                &if is_about_y { format!("{} ", -word.parse::<f32>().unwrap()) } else { format!("{word} ") };
        }
        clip += "\n";
    }
    let desk = Desk::new();
    let (plain, (_, way, said)) = (replayed(&desk, &walk_clip(), "").1, replayed(&desk, &clip, ""));
    assert_way(way, plain);
    assert!(said.contains("+z"), "{said}");
    assert_way(replayed(&desk, &clip, "--clip-up z --clip-forward y").1, -plain);
}

#[test]
fn a_cycle_on_the_spot_below_zero_gets_its_travel_and_its_floor_unless_told_otherwise() {
    let (desk, clip) = (Desk::new(), moved(|offset| offset, |[x, y, _]| [x, y - 150.0, 0.0]));
    let plain = replayed(&desk, &walk_clip(), "").1;
    let first_height = || {
        let text = String::from_utf8(desk.read("out.bvh")).unwrap();
        let row = text.lines().skip_while(|line| !line.starts_with("Frame Time")).nth(1).unwrap();
        row.split(' ').nth(1).unwrap().parse::<f32>().unwrap()
    };
    let (standing, (frames, way, said)) = (first_height(), replayed(&desk, &clip, ""));
    assert_way(way, plain);
    assert_way(first_height(), standing);
    assert!(said.contains("on the spot") && said.contains("floor"), "{said}");

    assert_way(replayed(&desk, &clip, "--ground-speed 0").1, 0.0);
    // Off the floor, no planted foot holds it back.
    let (_, way, _) = replayed(&desk, &clip, "--ground-speed 2 --floor-height -0.5");
    assert_way(way, 2.0 * (frames - 1) as f32 / 60.0);
    assert_way(first_height(), standing + 0.5);

    let scene = "duration = 1\n[character.a]\nmodel = 'walk.bvh'\n[motion.a]\nclip = 'odd.bvh'\n\
        ground_speed = 2\nfloor_height = -0.5\n[[actor]]\nname = 'a'\ncharacter = 'a'\nplay = [{ motion = 'a' }]";
    desk.write("scene.toml", scene);
    desk.run(&[]);
    let export = crate::support::Export::of(&desk);
    let [from, to] = [0, 60].map(|frame| export.position(&export.actors()[0], frame));
    assert!((to.z - from.z - 2.0).abs() < 0.06 && from.y > 1.3, "from {from} to {to}");
}
