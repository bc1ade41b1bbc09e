//! The kinds of value that a key can hold. Each checks a value, and describes itself as JSON Schema.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};
use toml::Spanned;
use toml::de::DeValue;

use crate::parse::Reader;
use crate::{Located, suggest};

/// The longest name or other text, in bytes.
const LONGEST_TEXT: usize = 200;

/// A value in the file, and the key that holds it.
#[derive(Clone, Copy)]
pub(crate) struct Item<'a> {
    pub key: &'a str,
    pub value: &'a Spanned<DeValue<'a>>,
}

pub(crate) trait Rule {
    type Value;

    /// `None` once `reader` has been told why not.
    fn read(&self, item: Item<'_>, reader: &mut Reader<'_>) -> Option<Self::Value>;

    fn schema(&self) -> Json;
}

/// A finite number within a range, and its unit.
pub(crate) struct Number(pub RangeInclusive<f64>, pub &'static str);

impl Rule for Number {
    type Value = f64;

    fn read(&self, item: Item<'_>, reader: &mut Reader<'_>) -> Option<f64> {
        let Self(range, unit) = self;
        let key = item.key;
        let wanted = || format!("give a number from {} to {} {unit}", range.start(), range.end());
        let (cause, help) = match number(item.value.get_ref()) {
            Some(value) if range.contains(&value) => return Some(value),
            Some(value) if value.is_finite() => (format!("`{key}` is out of range"), wanted()),
            Some(_) => (format!("`{key}` is not a finite number"), wanted()),
            None => return reader.wrong_kind(item, "a number", unquoted(item).unwrap_or_else(wanted)),
        };
        reader.refuse(item.value.span(), cause, help.trim_end())
    }

    fn schema(&self) -> Json {
        json!({ "type": "number", "minimum": self.0.start(), "maximum": self.0.end() })
    }
}

fn number(value: &DeValue<'_>) -> Option<f64> {
    match value {
        DeValue::Float(float) => float.as_str().parse().ok(),
        DeValue::Integer(_) => Some(integer(value).map_or(f64::INFINITY, |whole| whole as f64)),
        _ => None,
    }
}

fn integer(value: &DeValue<'_>) -> Option<i128> {
    value.as_integer().and_then(|whole| i128::from_str_radix(whole.as_str(), whole.radix()).ok())
}

/// The fix for a number that was written as text, perhaps with a decimal comma.
fn unquoted(item: Item<'_>) -> Option<String> {
    let text = item.value.get_ref().as_str()?;
    let value: f64 = text.trim().replace(',', ".").parse().ok().filter(|value: &f64| value.is_finite())?;
    let point = if text.contains(',') { "with a decimal point and " } else { "" };
    Some(format!("write {value}, {point}without quotes"))
}

/// Degrees within a range, read as radians.
pub(crate) struct Degrees(pub RangeInclusive<f64>);

impl Rule for Degrees {
    type Value = f64;

    fn read(&self, item: Item<'_>, reader: &mut Reader<'_>) -> Option<f64> {
        Number(self.0.clone(), "degrees").read(item, reader).map(f64::to_radians)
    }

    fn schema(&self) -> Json {
        Number(self.0.clone(), "degrees").schema()
    }
}

/// A whole number within a range.
pub(crate) struct Whole<T>(pub RangeInclusive<T>);

impl<T: Copy + PartialOrd + TryFrom<i128> + Into<Json> + std::fmt::Display> Rule for Whole<T> {
    type Value = T;

    fn read(&self, item: Item<'_>, reader: &mut Reader<'_>) -> Option<T> {
        let wanted = || format!("give a whole number from {} to {}", self.0.start(), self.0.end());
        let value = item.value.get_ref();
        // Scripts that write scenes often spell 8 as 8.0.
        let round = || number(value).filter(|value| value.fract() == 0.0).map(|value| value as i128);
        let Some(whole) = integer(value).or_else(round) else {
            return reader.wrong_kind(item, "a whole number", unquoted(item).unwrap_or_else(wanted));
        };
        let fitting = T::try_from(whole).ok().filter(|whole| self.0.contains(whole));
        fitting
            .or_else(|| reader.refuse(item.value.span(), format!("`{}` is out of range", item.key), wanted()))
    }

    fn schema(&self) -> Json {
        let (least, most): (Json, Json) = ((*self.0.start()).into(), (*self.0.end()).into());
        json!({ "type": "integer", "minimum": least, "maximum": most })
    }
}

/// The version of the scene format, of which this is the only one that can be read.
pub(crate) struct Version(pub u32);

impl Rule for Version {
    type Value = u32;

    fn read(&self, item: Item<'_>, reader: &mut Reader<'_>) -> Option<u32> {
        let format = Whole(0..=u32::MAX).read(item, reader)?;
        let cause = format!("this is a scene of format {format}, but only format {} can be read", self.0);
        (format == self.0)
            .then_some(format)
            .or_else(|| reader.refuse(item.value.span(), cause, "use a newer legwork"))
    }

    fn schema(&self) -> Json {
        json!({ "const": self.0 })
    }
}

/// True or false.
pub(crate) struct Flag;

impl Rule for Flag {
    type Value = bool;

    fn read(&self, item: Item<'_>, reader: &mut Reader<'_>) -> Option<bool> {
        let flag = item.value.get_ref().as_bool();
        flag.or_else(|| reader.wrong_kind(item, "true or false", "write true or false, without quotes"))
    }

    fn schema(&self) -> Json {
        json!({ "type": "boolean" })
    }
}

/// One short line of text.
pub(crate) struct Text;

impl Rule for Text {
    type Value = String;

    fn read(&self, item: Item<'_>, reader: &mut Reader<'_>) -> Option<String> {
        let text = reader.string(item)?;
        let fault = match text {
            _ if text.trim().is_empty() => "is empty",
            _ if text.len() > LONGEST_TEXT => "is too long",
            _ if text.contains(char::is_control) => "holds a control character",
            _ => return Some(text.to_owned()),
        };
        let help = format!("give one line of 1 to {LONGEST_TEXT} bytes");
        reader.refuse(item.value.span(), format!("`{}` {fault}", item.key), help)
    }

    fn schema(&self) -> Json {
        json!({ "type": "string", "minLength": 1, "maxLength": LONGEST_TEXT })
    }
}

/// One of a few words, in any case.
pub(crate) struct Choice(pub &'static [&'static str]);

impl Rule for Choice {
    type Value = &'static str;

    fn read(&self, item: Item<'_>, reader: &mut Reader<'_>) -> Option<&'static str> {
        let text = reader.string(item)?;
        self.0.iter().copied().find(|word| word.eq_ignore_ascii_case(text)).or_else(|| {
            let cause = format!("`{}` cannot be `{text}`", item.key);
            reader.refuse(item.value.span(), cause, suggest::among(text, self.0))
        })
    }

    fn schema(&self) -> Json {
        json!({ "enum": self.0 })
    }
}

/// The name of an entry in the scene's top-level table of this key.
pub(crate) struct NameIn(pub &'static str);

impl Rule for NameIn {
    type Value = String;

    fn read(&self, item: Item<'_>, reader: &mut Reader<'_>) -> Option<String> {
        let (table, name) = (self.0, Text.read(item, reader)?);
        let (own, library) = (reader.top_level(table), reader.library);
        let is_own = own.is_some_and(|entries| entries.contains_key(name.as_str()));
        // The fault of a file that could not be included is reported, and any name may be in it.
        if is_own || library.is_partial || library.names.contains_key(&(table, name.clone())) {
            return Some(name);
        }
        let own = own.into_iter().flat_map(|entries| entries.keys()).map(|key| &**key.get_ref());
        let included = library.names.keys().filter(|(kind, _)| *kind == table).map(|(_, name)| &**name);
        let help = match &own.chain(included).collect::<Vec<_>>()[..] {
            _ if reader.is_full() => return None,
            [] => format!("describe it under [{table}.{name}]"),
            names => suggest::among(&name, names),
        };
        reader.refuse(item.value.span(), format!("there is no {table} named `{name}`"), help)
    }

    fn schema(&self) -> Json {
        Text.schema()
    }
}

/// A path, read as relative to the scene's folder. Either slash separates folders.
pub(crate) struct FilePath;

impl Rule for FilePath {
    type Value = Located<PathBuf>;

    fn read(&self, item: Item<'_>, reader: &mut Reader<'_>) -> Option<Self::Value> {
        let mut path = reader.string(item)?;
        let written = &reader.source.text()[item.value.span()];
        if let Some(inner) = written.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'))
            && has_bare_backslash(inner)
        {
            reader.pardon(item.value.span());
            path = inner;
        }
        if path.is_empty() || path.contains(char::is_control) {
            let cause = format!("`{}` is not a path", item.key);
            return reader.refuse(item.value.span(), cause, "name a file, relative to the scene");
        }
        let folder = reader.source.path().parent().unwrap_or(Path::new(""));
        Some(reader.locate(item, folder.join(path.replace('\\', "/"))))
    }

    fn schema(&self) -> Json {
        json!({ "type": "string", "minLength": 1 })
    }
}

/// Whether a path was pasted from Windows: in "models\new.glb" nobody means a line break.
fn has_bare_backslash(written: &str) -> bool {
    let is_code = |rest: &str, mark, digits| {
        let code = rest.strip_prefix(mark).and_then(|rest: &str| rest.get(..digits));
        code.is_some_and(|code: &str| code.bytes().all(|digit| digit.is_ascii_hexdigit()))
    };
    let is_escape = |rest: &str| rest.starts_with('"') || is_code(rest, 'u', 4) || is_code(rest, 'U', 8);
    !written.replace(r"\\", "/").split('\\').skip(1).all(is_escape)
}

/// Exactly three values.
pub(crate) struct Triple<R>(pub R);

impl<R: Rule> Rule for Triple<R> {
    type Value = [R::Value; 3];

    fn read(&self, item: Item<'_>, reader: &mut Reader<'_>) -> Option<Self::Value> {
        let Some(values) = item.value.get_ref().as_array() else {
            return reader.wrong_kind(item, "three numbers", "put them in brackets, such as [1, 0, 2.5]");
        };
        let [x, y, z] = &values[..] else {
            let cause = format!("`{}` needs three numbers, and has {}", item.key, values.len());
            let help = match values.len() {
                ..3 => "add the missing ones, such as [1, 0, 2.5]",
                _ => "keep three, such as [1, 0, 2.5]; decimals take a point, not a comma",
            };
            return reader.refuse(item.value.span(), cause, help);
        };
        let [x, y, z] = [x, y, z].map(|value| self.0.read(Item { value, ..item }, reader));
        Some([x?, y?, z?])
    }

    fn schema(&self) -> Json {
        json!({ "type": "array", "items": self.0.schema(), "minItems": 3, "maxItems": 3 })
    }
}

/// A list whose length is within a range.
pub(crate) struct List<R>(pub R, pub RangeInclusive<usize>);

impl<R: Rule> Rule for List<R> {
    type Value = Vec<R::Value>;

    fn read(&self, item: Item<'_>, reader: &mut Reader<'_>) -> Option<Self::Value> {
        let (Self(rule, lengths), key) = (self, item.key);
        let holds = |kind: &str| rule.schema()["type"] == kind;
        let Some(values) = item.value.get_ref().as_array() else {
            let doubled = format!("start each entry with [[{key}]], in double brackets");
            let is_inline = reader.source.text()[item.value.span()].starts_with('{');
            let help = if holds("object") && !is_inline { &doubled } else { "put the values in brackets" };
            return reader.wrong_kind(item, "a list", help);
        };
        if values.first().is_some_and(|first| number(first.get_ref()).is_some()) && holds("array") {
            let help = format!("write [{}]", &reader.source.text()[item.value.span()]);
            return reader.refuse(
                item.value.span(),
                format!("`{key}` is a list of points, not one point"),
                help,
            );
        }
        if !lengths.contains(&values.len()) {
            let help = format!("give from {} to {}", lengths.start(), lengths.end());
            return reader.refuse(item.value.span(), format!("`{key}` has {} entries", values.len()), help);
        }
        let read: Vec<_> = values.iter().map(|value| rule.read(Item { key, value }, reader)).collect();
        read.into_iter().collect()
    }

    fn schema(&self) -> Json {
        let Self(rule, lengths) = self;
        json!({ "type": "array", "items": rule.schema(), "minItems": lengths.start(), "maxItems": lengths.end() })
    }
}

/// Up to so many entries, under names that the author chooses.
pub(crate) struct ByName<R>(pub R, pub usize);

impl<R: Rule> Rule for ByName<R> {
    type Value = BTreeMap<String, R::Value>;

    fn read(&self, item: Item<'_>, reader: &mut Reader<'_>) -> Option<Self::Value> {
        let (Self(rule, most), key) = (self, item.key);
        let named =
            |entries: &&toml::de::DeTable<'_>| entries.values().all(|entry| entry.get_ref().is_table());
        let Some(entries) = item.value.get_ref().as_table().filter(named) else {
            let help = format!("start each with [{key}.NAME], in single brackets");
            return reader.refuse(item.value.span(), format!("each {key} needs a name"), help);
        };
        if entries.len() > *most {
            let cause = format!("`{key}` has {} entries", entries.len());
            return reader.refuse(item.value.span(), cause, format!("give at most {most}"));
        }
        let read: Vec<_> = (entries.iter())
            .map(|(name, value)| Some((name.get_ref().to_string(), rule.read(Item { key, value }, reader)?)))
            .collect();
        read.into_iter().collect()
    }

    fn schema(&self) -> Json {
        json!({ "type": "object", "additionalProperties": self.0.schema(), "maxProperties": self.1 })
    }
}

/// Keeps a value's place, for faults that only show later.
pub(crate) struct At<R>(pub R);

impl<R: Rule> Rule for At<R> {
    type Value = Located<R::Value>;

    fn read(&self, item: Item<'_>, reader: &mut Reader<'_>) -> Option<Self::Value> {
        self.0.read(item, reader).map(|value| reader.locate(item, value))
    }

    fn schema(&self) -> Json {
        self.0.schema()
    }
}
