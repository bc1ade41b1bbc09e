//! What a key may hold, beyond its type. Each rule goes in `#[schemars(transform = RULE)]`, and on a
//! list it holds for every entry.
//!
//! Schemars' own attributes do the rest: `range` for whole numbers, `length` for lists, `title` for what
//! messages call a table, and `extend("default" = VALUE)`. Every table refuses keys that it does not have.
//!
//! Several words are one text, as in `"walk, fly"`, because schemars parses no list or range in an attribute.

use schemars::Schema;
use schemars::transform::{Transform, transform_subschemas};
use serde_json::{Map, Value as Json, json};

// The keywords that only this crate reads. A published schema has none of them.
pub(crate) const LOCATED: &str = "x-located";
pub(crate) const PATH: &str = "x-path";
pub(crate) const UNIT: &str = "x-unit";
pub(crate) const RADIANS: &str = "x-radians";
pub(crate) const NAME_IN: &str = "x-name-in";
pub(crate) const INFINITE: &str = "x-infinite";

/// The longest name or other text, in bytes.
const LONGEST_TEXT: usize = 200;

/// The least and the most that a number may be, and its unit.
pub struct Number<T = f64>(pub T, pub T, pub &'static str);
/// A number that may be `inf` or `-inf`, as no other may.
pub struct Unbounded;
/// The least and the most degrees, which are read as radians.
pub struct Degrees(pub f64, pub f64);
/// One short line of text.
pub struct Text;
/// One of a few words, in any case.
pub struct Choice(pub &'static str);
/// The name of an entry in the top-level table of this key. See [`Format::read_partly`](crate::Format::read_partly).
pub struct NameIn(pub &'static str);

impl<T: Copy + Into<f64>> Transform for Number<T> {
    fn transform(&mut self, schema: &mut Schema) {
        let [least, most] = [self.0, self.1].map(T::into);
        add(schema, json!({ "minimum": least, "maximum": most, UNIT: self.2 }));
    }
}

impl Transform for Unbounded {
    fn transform(&mut self, schema: &mut Schema) {
        add(schema, json!({ INFINITE: true }));
    }
}

impl Transform for Degrees {
    fn transform(&mut self, schema: &mut Schema) {
        Number(self.0, self.1, "degrees").transform(schema);
        add(schema, json!({ RADIANS: true }));
    }
}

impl Transform for Text {
    fn transform(&mut self, schema: &mut Schema) {
        add(schema, json!({ "minLength": 1, "maxLength": LONGEST_TEXT }));
    }
}

impl Transform for Choice {
    fn transform(&mut self, schema: &mut Schema) {
        add(schema, json!({ "enum": self.0.split(", ").collect::<Vec<_>>() }));
    }
}

impl Transform for NameIn {
    fn transform(&mut self, schema: &mut Schema) {
        Text.transform(schema);
        add(schema, json!({ NAME_IN: self.0 }));
    }
}

/// Gives `keywords` to the values at the bottom of any lists.
fn add(schema: &mut Schema, keywords: Json) {
    match schema.get_mut("items").map(<&mut Schema>::try_from) {
        Some(Ok(items)) => add(items, keywords),
        _ => schema.ensure_object().extend(keywords.as_object().cloned().unwrap_or_default()),
    }
}

/// A rule about several keys of one table. It goes on the struct.
pub enum Tie {
    /// One of these keys, and no more.
    ExactlyOne(&'static str),
    /// These keys exclude each other.
    AtMostOne(&'static str),
    /// The listed keys mean nothing without the other.
    Need(&'static str, &'static str),
    /// A key that is easily taken for another.
    OnlyFor {
        /// The key.
        key: &'static str,
        /// What it needs.
        with: &'static str,
        /// What it excludes.
        without: &'static str,
        /// Names the other.
        help: &'static str,
    },
}

impl Transform for Tie {
    fn transform(&mut self, schema: &mut Schema) {
        let each = |keys: &str| keys.split(", ").map(|key| json!({ "required": [key] })).collect::<Vec<_>>();
        let tie = match *self {
            Self::ExactlyOne(keys) => json!({ "oneOf": each(keys) }),
            Self::AtMostOne(keys) => {
                json!({ "anyOf": [{ "oneOf": each(keys) }, { "not": { "anyOf": each(keys) } }] })
            }
            Self::Need(keys, other) => {
                json!({ "if": { "anyOf": each(keys) }, "then": { "required": [other] } })
            }
            Self::OnlyFor { key, with, without, help } => json!({
                "if": { "anyOf": each(key) },
                "then": { "required": [with], "not": { "anyOf": each(without) }, "description": help },
            }),
        };
        if let Json::Array(ties) = schema.ensure_object().entry("allOf").or_insert(json!([])) {
            ties.push(tie);
        }
    }
}

/// Makes what schemars derives for JSON say what TOML can hold.
pub(crate) fn fit_to_toml(schema: &mut Schema) {
    let Some(schema) = schema.as_object_mut() else { return };
    // TOML has no null: an `Option` is a key that is left out.
    if let Some(Json::Array(kinds)) = schema.get_mut("anyOf")
        && let [only, null] = &mut kinds[..]
        && null["type"] == "null"
    {
        let only = only.as_object_mut().map(std::mem::take).unwrap_or_default();
        schema.remove("anyOf");
        *schema = only.into_iter().chain(std::mem::take(schema)).collect::<Map<_, _>>();
    }
    if let Some(Json::Array(kinds)) = schema.get("type") {
        schema["type"] = kinds[0].clone();
    }
    if let Some(Json::Array(words)) = schema.get_mut("enum") {
        words.retain(|word| !word.is_null());
    }
    if let Some(Json::Object(keys)) = schema.get("properties") {
        let required = schema.get("required").and_then(Json::as_array).into_iter().flatten();
        let has_default = |key: &&Json| key.as_str().is_some_and(|key| keys[key].get("default").is_some());
        let required = required.filter(|key| !has_default(key)).cloned().collect();
        schema.insert("required".into(), required);
        schema.insert("additionalProperties".into(), false.into());
    }
}

/// The words that a key may hold, if it is a choice. An enum whose variants have descriptions is derived as `oneOf`.
pub(crate) fn choices(schema: &Json) -> Option<impl Iterator<Item = &str> + Clone> {
    let words = schema["enum"].as_array().or(schema["oneOf"].as_array())?;
    Some(words.iter().filter_map(|word| word.as_str().or(word["const"].as_str())))
}

/// Makes any validator allow what this crate's checker does.
pub(crate) fn publish(schema: &mut Schema) {
    transform_subschemas(&mut publish, schema);
    // JSON Schema's patterns have no flag to ignore case.
    let in_any_case = |letter: char| match letter {
        'a'..='z' | 'A'..='Z' => format!("[{}{}]", letter.to_ascii_lowercase(), letter.to_ascii_uppercase()),
        _ => format!("[{letter}]"),
    };
    let words = choices(schema.as_value()).into_iter().flatten();
    let patterns: Vec<String> = words.map(|word| word.chars().map(in_any_case).collect()).collect();
    let Some(keywords) = schema.as_object_mut() else { return };
    // The formats are Rust's number types, which validators do not know.
    keywords.retain(|keyword, _| !keyword.starts_with("x-") && keyword != "format");
    if !patterns.is_empty() {
        // The list stays beside the pattern, for an editor to complete from.
        let listed: Map<_, _> =
            ["enum", "oneOf"].iter().filter_map(|key| keywords.remove_entry(*key)).collect();
        keywords
            .insert("anyOf".into(), json!([listed, { "pattern": format!("^({})$", patterns.join("|")) }]));
    }
}
