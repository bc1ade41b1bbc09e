//! The scene reference says what the program accepts.

use std::collections::BTreeSet;
use std::fs;

use legwork_scene::{Scene, Source, json_schema};
use serde_json::Value as Json;

use crate::support::in_project;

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
    let page = fs::read_to_string(in_project("docs/scenes.md")).unwrap();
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
    for name in ["README.md", "docs/scenes.md"] {
        let page = fs::read_to_string(in_project(name)).unwrap();
        let example = page.split("```toml").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
        Scene::parse(&Source::new(name, example)).unwrap_or_else(|error| panic!("{error}"));
    }
}
