//! Checks TOML against a schema, in one pass that goes on past each fault. It knows the part of JSON Schema
//! that schemars derives and [`crate::rules`] adds, and gives the values as serde is to see them.

mod scalar;
mod table;

use std::collections::BTreeMap;
use std::fmt::Display;

use serde_json::Value as Json;
use toml::Spanned;
use toml::de::DeValue;

use crate::rules::LOCATED;
use crate::{Faults, Located, Source};

/// Whether a table has an entry of a name. If not, it records the fault.
pub(crate) type Names<'a> = dyn Fn(&str, &Located<String>, &mut Faults) -> bool + 'a;

/// A value in the file, and the key that holds it.
#[derive(Clone, Copy)]
pub(crate) struct Item<'a> {
    pub key: &'a str,
    pub value: &'a Spanned<DeValue<'a>>,
}

pub(crate) struct Checker<'a> {
    pub source: &'a Source,
    pub names: &'a Names<'a>,
    /// Where a stray key's own table is looked for.
    pub whole: &'a Json,
    /// Whether to go on with guesses and gaps, as [`Format::salvage`](crate::Format::salvage) does.
    pub salvages: bool,
    pub faults: Faults,
    /// The start and end of bytes that are accepted even if TOML does not.
    pub pardoned: BTreeMap<usize, usize>,
}

impl<'a> Checker<'a> {
    /// `None` once a fault has been recorded.
    pub fn value(&mut self, item: Item<'_>, schema: &Json) -> Option<Json> {
        let value = match schema["type"].as_str() {
            Some("object") if schema.get("properties").is_some() => self.table(item, schema),
            Some("object") => self.by_name(item, schema),
            Some("array") => self.list(item, schema),
            Some("number") => self.number(item, schema),
            Some("integer") => self.whole_number(item, schema),
            Some("boolean") => (item.value.get_ref().as_bool().map(Json::from))
                .or_else(|| self.wrong_kind(item, "true or false", "write true or false, without quotes")),
            None if schema.get("anyOf").is_some() => self.either(item, schema),
            _ => self.text(item, schema),
        }?;
        let bytes = item.value.span();
        Some(match schema.get(LOCATED) {
            Some(_) => Json::Array(vec![bytes.start.into(), bytes.end.into(), value]),
            None => value,
        })
    }

    /// An untagged enum, whose variants are each of a different kind.
    fn either(&mut self, item: Item<'_>, schema: &Json) -> Option<Json> {
        let name = |variant: &Json| match variant["type"].as_str() {
            Some("array") => "a list",
            Some("integer") => "a number",
            _ => "text",
        };
        let variants = schema["anyOf"].as_array().into_iter().flatten();
        match variants.clone().find(|variant| name(variant) == kind_of(item)) {
            Some(variant) => self.value(item, variant),
            None => {
                let help = schema["description"].as_str().unwrap_or_default();
                self.wrong_kind(item, &variants.map(name).collect::<Vec<_>>().join(" or "), help)
            }
        }
    }

    fn list(&mut self, item: Item<'_>, schema: &Json) -> Option<Json> {
        let (key, entry, written) = (item.key, &schema["items"], self.written(item));
        let least = schema["minItems"].as_u64().unwrap_or(0) as usize;
        let most = schema["maxItems"].as_u64().map_or(usize::MAX, |most| most as usize);
        let (wanted, example) = match (least, most) {
            (2, 2) if entry["type"] == "number" => ("two numbers", "[0, 2.5]"),
            (3, 3) if entry["type"] == "number" => ("three numbers", "[1, 0, 2.5]"),
            _ => ("a list", ""),
        };
        let Some(values) = item.value.get_ref().as_array() else {
            let help = if entry["type"] == "object" && !written.starts_with('{') {
                format!("start each entry with [[{key}]], in double brackets")
            } else if example.is_empty() {
                "put the values in brackets".to_owned()
            } else {
                format!("put them in brackets, such as {example}")
            };
            return self.wrong_kind(item, wanted, help);
        };
        let count = values.len();
        if entry["type"] == "array"
            && values.first().and_then(|first| scalar::number(first.get_ref())).is_some()
        {
            let help = format!("write [{written}]");
            return self.refuse(item, format!("`{key}` is a list of points, not one point"), help);
        }
        if !(least..=most).contains(&count) {
            if example.is_empty() {
                let help = if least == most {
                    format!("give {most}")
                } else {
                    format!("give from {least} to {most}")
                };
                return self.refuse(item, format!("`{key}` has {count} entries"), help);
            }
            let help = if count < least {
                format!("add the missing ones, such as {example}")
            } else {
                let keep = wanted.trim_end_matches(" numbers");
                format!("keep {keep}, such as {example}; decimals take a point, not a comma")
            };
            return self.refuse(item, format!("`{key}` needs {wanted}, and has {count}"), help);
        }
        // Every entry is read before any failure counts, so that all faults show at once.
        let read: Vec<_> = values.iter().map(|value| self.value(Item { key, value }, entry)).collect();
        if self.salvages && entry["type"] == "object" && least == 0 {
            self.faults.has_gaps |= read.contains(&None);
            return Some(read.into_iter().flatten().collect());
        }
        read.into_iter().collect()
    }

    fn refuse<T>(&mut self, item: Item<'_>, cause: impl Display, help: impl Display) -> Option<T> {
        self.faults.refuse(&self.source.span(item.value.span()), cause, help)
    }

    fn wrong_kind<T>(&mut self, item: Item<'_>, wanted: &str, help: impl Display) -> Option<T> {
        self.refuse(item, format!("`{}` needs {wanted}, not {}", item.key, kind_of(item)), help)
    }

    fn written(&self, item: Item<'_>) -> &'a str {
        self.source.text().get(item.value.span()).unwrap_or_default()
    }
}

fn kind_of(item: Item<'_>) -> &'static str {
    match item.value.get_ref() {
        DeValue::String(_) => "text",
        DeValue::Integer(_) => "a number",
        DeValue::Float(_) => "a decimal number",
        DeValue::Boolean(_) => "true or false",
        DeValue::Datetime(_) => "a date or time",
        DeValue::Array(_) => "a list",
        DeValue::Table(_) => "a table",
    }
}
