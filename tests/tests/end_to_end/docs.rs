//! The references say what the program accepts.

use std::collections::BTreeSet;
use std::fs;

use legwork_motion::{MappingFile, Motion};
use legwork_scene::{Scene, Source, json_schema};
use legwork_skeleton::RigFile;
use serde_json::Value as Json;

use crate::support::{Desk, in_project};

/// Each key below `schema`, with the range of its numbers if it has one.
fn keys(schema: &Json, found: &mut Vec<(String, Option<String>)>) {
    for (key, inner) in schema["properties"].as_object().into_iter().flatten() {
        let number = std::iter::successors(Some(inner), |list| list.get("items")).last().unwrap();
        let range = number["minimum"].as_f64().zip(number["maximum"].as_f64());
        // The bounds of points, angles and seeds are stated once, in prose.
        let range = range.filter(|&(least, most)| least >= 0.0 && most < 1e18);
        found.push((key.clone(), range.map(|(least, most)| format!("{least} to {most}"))));
        keys(inner, found);
    }
    schema
        .get("items")
        .into_iter()
        .chain(schema.get("additionalProperties"))
        .for_each(|inner| keys(inner, found));
}

#[test]
fn the_reference_has_a_row_for_every_key_with_its_range_and_for_no_other() {
    let page = fs::read_to_string(in_project("docs/reference/scenes.md")).unwrap();
    let rows: Vec<_> = page.lines().filter_map(|line| line.strip_prefix("| `")?.split_once('`')).collect();
    let mut known = Vec::new();
    keys(&serde_json::from_str(&json_schema()).unwrap(), &mut known);
    for (key, range) in &known {
        let range = range.as_deref().unwrap_or("");
        assert!(rows.iter().any(|(name, rest)| name == key && rest.contains(range)), "`{key}` {range}");
    }
    let known: BTreeSet<_> = known.iter().map(|(key, _)| key.as_str()).collect();
    assert_eq!(rows.iter().map(|(key, _)| *key).collect::<BTreeSet<_>>(), known);
}

#[test]
fn the_example_scenes_in_the_docs_are_accepted() {
    for name in ["README.md", "docs/reference/scenes.md", "docs/guides/changing.md", "docs/guides/shots.md"] {
        let page = fs::read_to_string(in_project(name)).unwrap();
        let example = page.split("```toml").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
        Scene::parse(&Source::new(name, example)).unwrap_or_else(|error| panic!("{error}"));
    }
}

fn page(name: &str) -> String {
    fs::read_to_string(in_project("docs").join(name)).unwrap()
}

/// From the line that starts with `heading` to the next `end`.
#[track_caller]
fn part(name: &str, heading: &str, end: &str) -> String {
    let page = page(name);
    let (_, rest) =
        page.split_once(&format!("\n{heading}")).unwrap_or_else(|| panic!("{name}: no {heading}"));
    rest.split(end).next().unwrap().to_owned()
}

fn in_backticks(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split('`').skip(1).step_by(2)
}

fn options(text: &str) -> BTreeSet<&str> {
    let words = text.split(|letter: char| !letter.is_ascii_lowercase() && letter != '-');
    words.filter(|word| word.starts_with("--") && !word.ends_with('-')).collect()
}

#[test]
fn the_command_reference_has_every_command_option_and_default_of_the_help_and_no_other() {
    let (desk, overview) = (Desk::new(), part("reference/commands.md", "| Command |", "\n\n"));
    let help = desk.succeeds(&["--help"]).out;
    let listed =
        help.split("Commands:\n").nth(1).unwrap().lines().map_while(|line| line.split_whitespace().next());
    let commands: BTreeSet<&str> = listed.filter(|&name| name != "help").collect();
    let rows = in_backticks(&overview).filter_map(|usage| usage.strip_prefix("legwork "));
    assert_eq!(rows.clone().map(|usage| usage.split(' ').next().unwrap()).collect::<BTreeSet<_>>(), commands);
    assert!(options(&help).iter().all(|option| page("reference/commands.md").contains(option)));

    for usage in rows {
        let command = usage.split(' ').next().unwrap();
        let reference = match command {
            "watch" => usage.to_owned(),
            "retarget" => part("guides/retargeting.md", "| The clip |", "\n## "),
            _ => part("reference/commands.md", &format!("## {command}\n"), "\n## "),
        };
        let own = desk.succeeds(&[command, "-h"]).out;
        assert_eq!(options(&reference), &options(&own) - &options(&help), "{command}");
        // A default of several words is prose, and may be put another way.
        let defaults = own.split("\n      --").filter_map(|entry| {
            Some((entry.split(' ').next()?, entry.split_once("[default: ")?.1.split_once(']')?.0))
        });
        for (option, default) in defaults.filter(|(_, default)| !default.contains(' ') && command != "watch")
        {
            let is_stated = |line: &str| line.contains(&format!("--{option}")) && line.contains(default);
            assert!(reference.lines().any(is_stated), "{command} --{option} is {default} by default");
        }
    }
}

/// The words that a parser offers in place of the unknown `zzzzzz`.
#[track_caller]
fn offered(refusal: legwork_scene::Error) -> BTreeSet<String> {
    let fault = refusal.diagnostics().iter().find(|fault| fault.cause().contains("`zzzzzz`"));
    let help = fault.and_then(|fault| fault.help()).unwrap_or_else(|| panic!("{refusal}"));
    in_backticks(help).map(str::to_owned).collect()
}

/// The keys in the first column of a table, with no brackets.
fn first_column(table: &str) -> BTreeSet<String> {
    let cells = table.lines().skip(2).filter_map(|row| row.split('|').nth(1));
    cells.flat_map(in_backticks).map(|key| key.trim_matches(['[', ']']).to_owned()).collect()
}

#[test]
fn the_rig_reference_has_every_key_and_value_of_the_parser_and_no_other() {
    let offers = |text: &str| offered(RigFile::parse(&format!("format = 1\n{text}")).unwrap_err());
    let keys = |table: &str| offers(&format!("{table}\nzzzzzz = 1"));
    let table = |page: &str, heading: &str| part(page, heading, "\n\n");
    let [top, node, chain] =
        ["| Top-level key", "| `[[node]]` key", "| Chain key"].map(|it| table("reference/rigs.md", it));
    let body_part = table("guides/ragdolls.md", "| Key | Default");

    let mut node_keys = keys("[[node]]");
    assert!(node_keys.remove("foot"));
    node_keys.extend(keys("[[node]]\n[node.foot]").iter().map(|key| format!("foot.{key}")));
    assert_eq!(first_column(&node), node_keys);
    assert_eq!(first_column(&top), keys(""));
    assert_eq!(first_column(&chain), keys("[[node]]\n[node.extension]"));
    assert_eq!(first_column(&body_part), keys("[[part]]"));

    // These are spelt out within the row of their key.
    for (table, key, words) in [
        (&top, "followers", keys("[[followers]]")),
        (&top, "shape_group", keys("[[shape_group]]")),
        (&top, "rest", offers("rest = 'zzzzzz'")),
        (&node, "side", offers("[[node]]\nside = 'zzzzzz'")),
        (&chain, "limits", keys("[[node]]\n[[node.extension.limits]]")),
        (&chain, "rolls", keys("[[node]]\n[[node.extension.rolls]]")),
        (&chain, "solver", offers("[[node]]\nextension.solver = 'zzzzzz'")),
        (&body_part, "shape", offers("[[part]]\nshape = 'zzzzzz'")),
    ] {
        let row = table.lines().find(|row| first_column(&format!("\n\n{row}")).contains(key)).unwrap();
        let spelt = in_backticks(row.splitn(3, '|').nth(2).unwrap()).flat_map(|code| code.split([' ', ',']));
        let spelt = spelt.filter(|word| word.len() > 1).map(str::to_owned);
        assert_eq!(spelt.collect::<BTreeSet<_>>(), words, "{key}");
    }
}

#[test]
fn the_references_of_mappings_and_keys_have_every_key_of_their_parsers_and_no_other() {
    let probe = |table: &str| format!("format = 1\n{table}\nzzzzzz = 1");
    let mapping = |table: &str| offered(MappingFile::parse(&probe(table)).unwrap_err());
    let documented = |page: &str, section: &str, heading: &str| {
        let section = part(page, section, "\n## ");
        first_column(section[section.find(heading).unwrap()..].split("\n\n").next().unwrap())
    };
    assert_eq!(documented("reference/motions.md", "## Mapping file", "| Top-level"), mapping(""));
    assert_eq!(
        documented("reference/motions.md", "## Mapping file", "| `[[link]]` key"),
        mapping("[[link]]")
    );
    assert_eq!(documented("guides/shapes.md", "## Mapping", "| `[[shape]]` key"), mapping("[[shape]]"));
    let keyed = offered(Motion::from_keys(&probe("")).unwrap_err());
    assert_eq!(documented("reference/motions.md", "## Motions keyed", "| Top-level"), keyed);
}

#[test]
fn every_link_in_the_manual_leads_to_a_file_and_to_a_heading_of_it() {
    let anchor = |heading: &str| {
        let kept = heading.trim_start_matches(['#', ' ']).chars();
        kept.filter(|&it| it.is_alphanumeric() || " -_".contains(it)).collect::<String>().to_lowercase()
    };
    let folders = ["docs", "docs/guides", "docs/reference"].map(|it| fs::read_dir(in_project(it)).unwrap());
    let files = folders.into_iter().flatten().map(|entry| entry.unwrap().path());
    let pages = files.filter(|path| path.extension().is_some_and(|it| it == "md"));
    let mut broken = Vec::new();
    for page in pages.chain([in_project("README.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = || {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line).replace(' ', "-") == heading)
            };
            if !target.exists() || !heading.is_empty() && !has_heading() {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
