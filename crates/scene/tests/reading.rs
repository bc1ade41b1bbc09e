//! Scenes as people write them: what must just work, and what must be refused with a place and a fix.

use std::path::Path;

use legwork_scene::{Error, Scene, Source, json_schema};

const GOOD: &str = r#"duration = 2

[[level]]
box = [8, 0.2, 8]

[character.ant]
build = { legs = 6 }

[[actor]]
name = "worker"
character = "ant"
at = [0, 0, 0]
walk = { to = [[1, 0, 2]], speed = 1.5 }
"#;

fn parse(text: &str) -> Result<Scene, Error> {
    Scene::parse(&Source::new("shots/one.toml", text))
}

/// Checks that replacing `old` with `new` makes exactly one fault, with this line, cause and fix.
#[track_caller]
fn refused(old: &str, new: &str, line: usize, cause: &str, help: &str) {
    assert!(GOOD.contains(old));
    let error = parse(&GOOD.replacen(old, new, 1)).unwrap_err();
    let [fault] = error.diagnostics() else { panic!("expected one fault:\n{error}") };
    assert_eq!(fault.span().line(), line, "{error}");
    assert!(fault.cause().contains(cause) && fault.help().unwrap_or("").contains(help), "{error}");
}

#[test]
fn what_is_left_out_takes_its_default() {
    let scene = parse(GOOD).unwrap();
    assert_eq!((scene.fps, scene.seed, scene.gravity, scene.frames()), (60.0, 1, 9.81, 121));
    assert!(scene.level[0].grip);
    assert_eq!(scene.actors[0].walk.as_ref().unwrap().to, Some(vec![[1.0, 0.0, 2.0]]));
}

#[test]
fn degrees_become_radians() {
    let scene = parse(&GOOD.replace("speed = 1.5", "max_slope = 90")).unwrap();
    assert_eq!(scene.actors[0].walk.as_ref().unwrap().max_slope, Some(std::f64::consts::FRAC_PI_2));
}

#[test]
fn a_fault_is_shown_as_a_compiler_shows_it() {
    let expected = "\
error: unknown key `sped` in `walk`
  --> shots/one.toml:13:28
   |
13 | walk = { to = [[1, 0, 2]], sped = 1.5 }
   |                            ^^^^
   |
   = help: did you mean `speed`?";
    assert_eq!(parse(&GOOD.replace("speed", "sped")).unwrap_err().to_string(), expected);
}

#[test]
fn a_misspelt_key_is_not_also_reported_missing() {
    refused("duration", "Duration", 1, "unknown key `Duration`", "did you mean `duration`?");
    refused("box", "bxo", 4, "unknown key `bxo`", "did you mean `box`?");
    refused("[[actor]]", "[[actors]]", 9, "unknown key `actors`", "did you mean `actor`?");
}

#[test]
fn a_key_in_the_wrong_table_is_sent_home() {
    refused("at = [0, 0, 0]", "speed = 2", 12, "unknown key `speed` in [[actor]]", "or `walk`");
    refused("at = [0, 0, 0]", "fps = 30", 12, "unknown key `fps`", "belongs in the top level");
}

#[test]
fn a_point_has_three_numbers() {
    refused("[0, 0, 0]", "[1, 2, 3, 4]", 12, "needs three numbers, and has 4", "keep three");
    refused("[0, 0, 0]", "[1, 2]", 12, "needs three numbers, and has 2", "add the missing");
    refused("[[1, 0, 2]]", "[1, 0, 2]", 13, "a list of points", "write [[1, 0, 2]]");
}

#[test]
fn numbers_are_finite_and_in_range() {
    refused("1.5", "nan", 13, "`speed` is not a finite number", "from 0.0001 to 1000 metres a second");
    refused("[0, 0, 0]", "[0, -inf, 0]", 12, "`at` is not a finite number", "metres");
    refused("1.5", "0", 13, "`speed` is out of range", "from 0.0001");
    refused("legs = 6", "legs = -6", 7, "`legs` is out of range", "from 2 to 64");
    refused("legs = 6", "legs = 6.5", 7, "needs a whole number", "from 2 to 64");
    refused("duration = 2", "duration = 80000", 1, "over the limit of 1000000", "lower `duration`");
}

#[test]
fn a_decimal_comma_is_named() {
    refused("1.5", r#""1,5""#, 13, "`speed` needs a number, not text", "write 1.5");
    refused("duration = 2", "duration = 2,5", 1, "", "a point, not a comma");
}

#[test]
fn habits_from_other_languages_get_their_fix() {
    refused("duration = 2", "duration: 2", 1, "", "equals sign");
    refused("duration = 2", "duration = .5", 1, "", "0.5");
    refused(r#""worker""#, "“worker”", 10, "", "straight quotes");
    refused("at = [0, 0, 0]", "gait = { pattern = 'tripd' }", 12, "cannot be `tripd`", "`tripod`?");
}

#[test]
fn names_must_exist_and_differ() {
    refused(r#"= "ant""#, r#"= "atn""#, 11, "no character named `atn`", "did you mean `ant`?");
    refused(r#""worker""#, r#""level""#, 10, "the level's node", "rename");
    let crowd = "[[actor]]\nname = \"a\"\ncharacter = \"ant\"\ncount = 3\n[[actor]]\nname = \"a.2\"";
    refused("[[actor]]\nname = \"worker\"", crowd, 14, "two actors are named `a.2`", "line 10");
}

#[test]
fn keys_that_exclude_or_need_each_other_are_checked() {
    refused("speed = 1.5", "wander = 3", 13, "`wander` cannot go with `to`", "keep one");
    refused("box = [8, 0.2, 8]", "", 3, "`mesh` or `box` is missing from [[level]]", "add");
    refused("legs = 6 }", "legs = 6 }\nhip_key = \"hip\"", 8, "nothing without `model`", "remove");
    refused("[[level]]\nbox = [8, 0.2, 8]", "\n", 10, "no level to stand on", "add a floor");
}

#[test]
fn the_wrong_brackets_are_named() {
    refused("[[level]]", "[level]", 3, "`level` needs a list", "[[level]]");
    let error = parse(&GOOD.replace("[character.ant]", "[character]\nscale = 2")).unwrap_err();
    assert!(error.to_string().contains("[character.NAME]"), "{error}");
}

#[test]
fn keys_of_absent_features_are_refused_and_not_ignored() {
    refused("at = [0, 0, 0]", "ragdoll = { at = 2, recover = 1 }", 12, "recovers before", "later than `at`");
}

#[test]
fn several_faults_come_at_once_in_the_order_of_the_file() {
    let text = GOOD.replace("1.5", "true").replace("0.2", "0").replace("legs", "leg");
    let lines: Vec<_> =
        parse(&text).unwrap_err().diagnostics().iter().map(|fault| fault.span().line()).collect();
    assert_eq!(lines, [4, 7, 13]);
}

#[test]
fn byte_order_marks_and_line_ends_change_nothing() {
    for text in [format!("\u{FEFF}{GOOD}"), GOOD.replace('\n', "\r\n"), GOOD.replace('\n', "\r")] {
        assert_eq!(parse(&text).unwrap(), parse(GOOD).unwrap());
    }
}

#[test]
fn a_path_may_have_either_slash_however_it_is_quoted() {
    let spellings = [
        r#""new/dungeon.GLB""#,
        r#""new\\dungeon.GLB""#,
        r#""new\dungeon.GLB""#,
        r#"".\new\dungeon.GLB""#,
        r#"'new\dungeon.GLB'"#,
        r#""\u006Eew/dungeon.GLB""#,
    ];
    for path in spellings {
        let scene = parse(&GOOD.replace("box = [8, 0.2, 8]", &format!("mesh = {path}"))).unwrap();
        assert_eq!(scene.level[0].mesh.as_ref().unwrap().value, Path::new("shots/new/dungeon.GLB"), "{path}");
    }
}

#[test]
fn any_cut_or_stray_character_gives_a_scene_or_a_located_error() {
    for cut in 0..GOOD.len() {
        let (before, after) = GOOD.split_at(cut);
        let strays = ["é", "\"", "[", "\n", "\\", "\0"].map(|stray| format!("{before}{stray}{after}"));
        for text in strays.iter().map(String::as_str).chain([before, after]) {
            if let Err(error) = parse(text) {
                assert!(error.to_string().contains("shots/one.toml:"), "{text}\n{error}");
            }
        }
    }
}

#[test]
fn the_schema_holds_each_key_with_its_range_default_and_description() {
    let schema: serde_json::Value = serde_json::from_str(&json_schema()).unwrap();
    let build = &schema["properties"]["character"]["additionalProperties"]["properties"]["build"];
    assert_eq!(build["required"], serde_json::json!(["legs"]));
    assert_eq!(build["properties"]["legs"]["maximum"], 64);
    assert_eq!(build["properties"]["legs"]["description"], "How many legs.");
    assert_eq!(schema["properties"]["fps"]["default"], 60.0);
}

#[test]
fn the_schema_allows_a_choice_in_any_case_as_the_reader_does() {
    let schema: serde_json::Value = serde_json::from_str(&json_schema()).unwrap();
    let up = &schema["properties"]["character"]["additionalProperties"]["properties"]["up"];
    assert_eq!((up.get("enum"), &up["anyOf"][0]["enum"][0]), (None, &"x".into()));
    let pattern = up["anyOf"][1]["pattern"].as_str().unwrap();
    assert!(pattern.starts_with("^([xX]|[yY]|[zZ]|[+][xX]|") && pattern.ends_with("|[-][zZ])$"), "{pattern}");
    assert_eq!(json_schema().matches("\"enum\"").count(), json_schema().matches("\"^(").count());
}

#[test]
fn a_file_of_too_many_keys_or_lines_is_refused_unparsed() {
    for text in ["a.b.c=0,".repeat(400_000), "a\n".repeat(1_000_001)] {
        let error = parse(&text).unwrap_err();
        assert!(error.diagnostics()[0].cause().contains("1000000 keys or lines"));
    }
}

/// Parses the first of `files`, which can include the others.
fn with_includes(files: &[(String, String)]) -> Result<Scene, String> {
    let read = |path: &std::path::Path| {
        let file = files.iter().find(|(name, _)| path.ends_with(name));
        file.map(|(_, text)| text.clone()).ok_or(std::io::ErrorKind::NotFound.into())
    };
    Scene::parse_with(&Source::new(&files[0].0, &files[0].1), read).map_err(|error| error.to_string())
}

#[test]
fn a_scenes_own_character_replaces_an_included_one_and_two_included_ones_clash() {
    let body = |legs: usize| format!("[character.bug]\nbuild = {{ legs = {legs} }}");
    let files = |scene: String| {
        [("s.toml", scene), ("a.toml", body(6)), ("b.toml", body(8))].map(|(name, text)| (name.into(), text))
    };
    let legs = |scene: Scene| scene.characters["bug"].build.as_ref().unwrap().legs;
    assert_eq!(with_includes(&files("duration = 1\ninclude = ['a.toml']".into())).map(legs), Ok(6));
    assert_eq!(
        with_includes(&files(format!("duration = 1\ninclude = ['a.toml']\n{}", body(4)))).map(legs),
        Ok(4)
    );
    let clash = with_includes(&files("duration = 1\ninclude = ['a.toml', 'b.toml']".into())).unwrap_err();
    assert!(clash.contains("b.toml:1:12") && clash.contains("a.toml:1"), "{clash}");
}

#[test]
fn includes_stop_at_a_circle_and_at_their_depth_limit() {
    let chain = |length: usize, last: &str| {
        let link = |index: usize| (format!("{index}.toml"), format!("include = ['{}.toml']", index + 1));
        let mut files: Vec<_> =
            (0..length).map(link).chain([(format!("{length}.toml"), last.into())]).collect();
        files[0].1 += "\nduration = 1";
        with_includes(&files)
    };
    chain(8, "").unwrap();
    assert!(chain(9, "").unwrap_err().contains("limit of 8 deep"));
    assert!(chain(2, "include = ['./1.toml']").unwrap_err().contains("1.toml -> 2.toml -> 1.toml"));
}

#[test]
fn a_missing_include_is_the_only_fault_of_an_actor_that_needs_it() {
    let scene = "duration = 1\ninclude = ['a.toml']\n[[level]]\nbox = [1, 1, 1]\n[[actor]]\nname = 'a'\ncharacter = 'bug'";
    let error = with_includes(&[("s.toml".into(), scene.into())]).unwrap_err();
    assert!(error.matches("error").count() == 1 && error.contains("s.toml:2:12"), "{error}");
}

#[test]
fn a_players_facing_on_a_walker_is_one_fault_that_names_the_walkers_key() {
    refused("at = [0, 0, 0]", "facing = 90", 12, "`facing` cannot go with `walk`", "`walk.facing`");
    refused("walk = {", "facing = 90 # {", 13, "`facing` means nothing without `play`", "`walk.facing`");
}

#[test]
fn a_later_format_is_the_only_fault_of_a_scene_with_its_keys() {
    refused("duration = 2", "format = 2\nweather = 'rain'", 1, "scene of format 2", "a newer legwork");
}

#[test]
fn a_file_of_another_kind_is_one_fault() {
    refused(GOOD, &"v 0 1 0\n".repeat(500), 1, "not TOML, and so not a scene", "`legwork new FILE`");
    refused(GOOD, "format = 1\nup = 'z'\n[[node]]\nname = 'a'", 3, "a rig file, not a scene", "`rig`");
    refused(GOOD, "format = 1\n[[channel]]", 2, "a keyed motion, not a scene", "`clip`");
}

#[test]
fn a_flood_of_faults_shows_ten_and_counts_the_rest() {
    let error = parse(&format!("{GOOD}{}", "[[level]]\nbox = 1\n".repeat(25))).unwrap_err();
    let (shown, first) = (error.to_string(), error.diagnostics()[0].span());
    assert!(shown.matches("error:").count() == 10 && shown.ends_with("and 15 more"), "{shown}");
    assert_eq!((error.diagnostics().len(), first.line(), first.column()), (25, 15, 7));
}
