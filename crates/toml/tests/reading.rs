//! What the reader does for any kind of file. The crates that declare the kinds test their own keys.

use legwork_toml::rules::{Number, Unbounded};
use legwork_toml::{Format, Located, Source, suggestion};

#[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
struct Keys {
    #[schemars(transform = Number(0.0, 1.0, ""))]
    share: Option<Located<f64>>,
    plain: Option<f32>,
    #[schemars(transform = Unbounded)]
    least: Option<f32>,
    count: Option<u32>,
}

static KEYS: Format<Keys> = Format::new("a test file");

fn causes(error: legwork_toml::Error) -> Vec<String> {
    error.diagnostics().iter().map(|fault| fault.cause().to_owned()).collect()
}

#[test]
fn a_number_must_fit_its_type() {
    let keys = KEYS.read(&"plain = 0.1\nleast = -inf\ncount = 8.0".into()).unwrap();
    assert_eq!((keys.plain, keys.least, keys.count), (Some(0.1), Some(f32::NEG_INFINITY), Some(8)));
    let error = KEYS.read(&"plain = 1e39\nleast = nan\ncount = 5000000000".into()).unwrap_err();
    assert_eq!(
        causes(error),
        ["`plain` is not a finite number", "`least` is not a finite number", "`count` is out of range"]
    );
}

#[test]
fn later_checks_run_in_spite_of_a_number_out_of_range_but_do_not_blame_it_again() {
    let source = Source::from("share = 7\nplain = 1");
    let read = KEYS.read_then(&source, |keys, faults| {
        let share = keys.share?;
        assert_eq!(share.value, 1.0);
        faults.refuse::<()>(&share.span, "too much", "lower it");
        faults.refuse::<()>(&source.line(2), "another", "mend it")
    });
    assert_eq!(causes(read.unwrap_err()), ["`share` is out of range", "another"]);
}

#[test]
fn text_from_no_file_shows_its_line_and_no_path() {
    let shown = KEYS.read(&"\nplian = 1".into()).unwrap_err().to_string();
    assert!(shown.contains("2 | plian = 1") && !shown.contains("-->"), "{shown}");
}

#[test]
fn a_name_is_guessed_through_slips_case_and_prefixes_and_else_the_choices_are_listed() {
    let names = ["mixamorig:LeftArm", "mixamorig:LeftForeArm", "Cave.OBJ", "leg"];
    for (word, meant) in [("leftarm", names[0]), ("cave.obj", names[2]), ("lge", names[3])] {
        assert_eq!(suggestion(word, names), format!("did you mean `{meant}`?"));
    }
    assert_eq!(suggestion("tail", ["arm", "leg", "arm"]), "choose from `arm` or `leg`");
}

#[test]
fn a_list_of_nothing_but_commas_is_refused_for_its_size() {
    let error = KEYS.read(&format!("plain = [{}", ",".repeat(2_000_001)).as_str().into()).unwrap_err();
    assert!(matches!(&causes(error)[..], [only] if only.ends_with("2000000 commas")));
}

#[test]
fn a_misspelt_key_is_salvaged_and_a_key_of_the_wrong_kind_is_left_out() {
    let (keys, faults) = KEYS.salvage(&"plian = 2\ncount = 'many'".into()).unwrap();
    assert_eq!((keys.plain, keys.count, faults.into_iter().count()), (Some(2.0), None, 2));
}
