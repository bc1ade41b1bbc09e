//! Which bodies the members of an entry have, and where they first stand.

use std::borrow::Cow;
use std::ops::Deref;

use schemars::transform::Transform;
use schemars::{Schema, SchemaGenerator, json_schema};

use super::walk::TURN;
use super::*;

/// The name of an entry's character: the one that it gives, or its own of a `cast`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Located<String>")]
#[non_exhaustive]
pub struct CharacterName {
    /// A key of the scene's characters.
    pub value: String,
}

impl From<Located<String>> for CharacterName {
    fn from(name: Located<String>) -> Self {
        Self { value: name.value }
    }
}

impl Deref for CharacterName {
    type Target = String;

    fn deref(&self) -> &String {
        &self.value
    }
}

/// Characters by name, each with its share of `count`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub(crate) struct Cast(pub BTreeMap<String, f64>);

impl JsonSchema for Cast {
    fn schema_name() -> Cow<'static, str> {
        "Cast".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let share = json_schema!({ "type": "number", "minimum": 0.0, "maximum": 1e6 });
        let mut name = json_schema!({ "type": "string" });
        NameIn("character").transform(&mut name);
        json_schema!({ "type": "object", "propertyNames": name, "additionalProperties": share })
    }
}

/// Which of the members of a `cast` an entry holds. Reading a scene makes one entry for each character of a cast.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Share {
    /// The number of its first member.
    pub first: usize,
    /// The `count` of the whole cast.
    pub of: usize,
}

/// Members in rows, the first of which has its middle on `at`.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "`ranks`")]
#[non_exhaustive]
pub struct Ranks {
    /// How many stand side by side.
    #[schemars(range(min = 1, max = MOST_ACTORS))]
    pub abreast: usize,
    /// Between neighbours in a rank, and between ranks, in metres. By default, three leg lengths each.
    #[schemars(transform = DISTANCE, length(equal = 2))]
    pub gaps: Option<Vec<f64>>,
    /// Which way the ranks face: a turn about +Y, from +Z towards +X.
    #[serde(default)]
    #[schemars(transform = TURN)]
    pub facing: f64,
}
