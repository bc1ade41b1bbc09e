//! Tables: unknown keys, missing keys, and keys that need or exclude each other.

use serde_json::Value as Json;
use toml::Spanned;
use toml::de::{DeString, DeTable};

use super::{Checker, Item};
use crate::Located;
use crate::rules::NAME_IN;
use crate::suggest::{closest, listed};

/// A table as the file gives it.
struct Given<'a> {
    whole: Item<'a>,
    title: &'a str,
    entries: &'a DeTable<'a>,
    /// Keys that a misspelling has been blamed on, and so are not reported as missing too, with that misspelling.
    misspelt: Vec<(&'a str, &'a str)>,
}

impl Given<'_> {
    fn means(&self, key: &str) -> bool {
        self.entries.contains_key(key) || self.misspelt.iter().any(|&(meant, _)| meant == key)
    }
}

impl Checker<'_> {
    pub(super) fn table(&mut self, item: Item<'_>, schema: &Json) -> Option<Json> {
        let (keys, required) = (schema["properties"].as_object()?, words(&schema["required"]));
        let Some(entries) = item.value.get_ref().as_table() else {
            let example = required.clone().chain(keys.keys().map(String::as_str)).next().unwrap_or("key");
            return self.wrong_kind(item, "a table", format!("write {{ {example} = ... }}"));
        };
        let title = schema["title"].as_str().unwrap_or("this table");
        let mut given = Given { whole: item, title, entries, misspelt: Vec::new() };
        for key in entries.keys().filter(|key| !keys.contains_key(&**key.get_ref())) {
            if !self.faults.is_full() {
                let help = self.help_for_unknown(key.get_ref(), schema, &mut given);
                let cause = format!("unknown key `{}` in {title}", key.get_ref());
                self.faults.refuse::<()>(&self.source.span(key.span()), cause, help);
            }
        }
        let (mut read, mut is_sound) = (serde_json::Map::new(), true);
        for tie in schema["allOf"].as_array().into_iter().flatten() {
            is_sound &= self.tie(tie, &given).is_some();
        }
        for key in required.clone().filter(|key| !entries.contains_key(*key)) {
            self.lacks(&[key], &given);
        }
        for (key, rule) in keys {
            let value = match entries.get(key.as_str()) {
                Some(value) => {
                    let value = self.value(Item { key, value }, rule);
                    is_sound &= value.is_some() || self.salvages;
                    self.faults.has_gaps |= value.is_none() && rule["items"]["type"] == "object";
                    value
                }
                None => self.guessed(key, rule, &given),
            };
            read.extend(value.or_else(|| rule.get("default").cloned()).map(|value| (key.clone(), value)));
        }
        (is_sound && required.into_iter().all(|key| read.contains_key(key))).then_some(read.into())
    }

    /// The value under a misspelling of `key`. The guess may be wrong, so its faults are not the author's.
    fn guessed(&mut self, key: &str, rule: &Json, given: &Given<'_>) -> Option<Json> {
        let &(_, written) = given.misspelt.iter().find(|&&(meant, _)| self.salvages && meant == key)?;
        let value = given.entries.get(written)?;
        let known = std::mem::take(&mut self.faults);
        let value = self.value(Item { key, value }, rule);
        let is_sound = std::mem::replace(&mut self.faults, known).is_empty();
        self.faults.has_gaps |= !is_sound;
        value.filter(|_| is_sound)
    }

    /// Entries under names that the author chooses.
    pub(super) fn by_name(&mut self, item: Item<'_>, schema: &Json) -> Option<Json> {
        let (key, rule) = (item.key, &schema["additionalProperties"]);
        let holds_tables = rule["type"] == "object";
        let is_named = |entries: &&DeTable<'_>| {
            !holds_tables || entries.values().all(|entry| entry.get_ref().is_table())
        };
        let Some(entries) = item.value.get_ref().as_table().filter(is_named) else {
            if !holds_tables {
                return self.wrong_kind(item, "a table", "write { NAME = ... }");
            }
            let help = format!("start each with [{key}.NAME], in single brackets");
            return self.refuse(item, format!("each {key} needs a name"), help);
        };
        if let Some(most) = schema["maxProperties"].as_u64().filter(|&most| entries.len() as u64 > most) {
            return self.refuse(
                item,
                format!("`{key}` has {} entries", entries.len()),
                format!("give at most {most}"),
            );
        }
        let entry = |(name, value): (&Spanned<DeString<'_>>, _)| {
            let name = Located { value: name.get_ref().to_string(), span: self.source.span(name.span()) };
            let table = schema["propertyNames"][NAME_IN].as_str();
            let is_known = table.is_none_or(|table| (self.names)(table, &name, &mut self.faults));
            let value = self.value(Item { key: if holds_tables { key } else { &name.value }, value }, rule);
            Some((name.value, value.filter(|_| is_known)?))
        };
        let read: Vec<_> = entries.iter().map(entry).collect();
        read.into_iter().collect()
    }

    fn help_for_unknown<'g>(&self, key: &'g str, schema: &'g Json, given: &mut Given<'g>) -> String {
        let keys: Vec<&str> =
            schema["properties"].as_object().into_iter().flatten().map(|key| &**key.0).collect();
        let likely = closest(key, keys.iter().copied().filter(|known| !given.entries.contains_key(*known)));
        let mut homes = Vec::new();
        // `[[actors]]` is a slip for `[[actor]]`, though another table has such a key.
        if likely.is_none_or(|likely| likely.trim_end_matches('s') != key.trim_end_matches('s')) {
            homes_of(key, self.whole, &mut homes);
        }
        let is_top_of_part = given.whole.key.is_empty() && !std::ptr::eq(schema, self.whole);
        match likely {
            _ if !homes.is_empty() && is_top_of_part => {
                format!(
                    "it holds only {}; `{key}` belongs in the file that includes it",
                    listed(&keys, "and")
                )
            }
            _ if !homes.is_empty() => format!("`{key}` belongs in {}", homes.join(" or ")),
            Some(likely) => {
                given.misspelt.push((likely, key));
                format!("did you mean `{likely}`?")
            }
            None => format!("its keys are {}", listed(&keys, "and")),
        }
    }

    fn lacks(&mut self, keys: &[&str], given: &Given<'_>) -> Option<()> {
        if keys.iter().any(|key| given.means(key)) {
            return None;
        }
        let keys = listed(keys, "or");
        self.refuse(given.whole, format!("{keys} is missing from {}", given.title), format!("add {keys}"))
    }

    /// Checks what a [`Tie`](crate::rules::Tie) wrote.
    fn tie(&mut self, tie: &Json, given: &Given<'_>) -> Option<()> {
        fn keys(each: &Json) -> Vec<&str> {
            each.as_array().into_iter().flatten().flat_map(|one| words(&one["required"])).collect()
        }
        let written = |keys: &[&str]| {
            let written = given.entries.keys().filter(|key| keys.contains(&&**key.get_ref()));
            let mut written: Vec<_> =
                written.map(|key| (&**key.get_ref(), self.source.span(key.span()))).collect();
            written.sort_by_key(|(_, span)| span.bytes.start);
            written
        };
        if let Some(then) = tie.get("then") {
            let Some((key, span)) = written(&keys(&tie["if"]["anyOf"])).into_iter().next() else {
                return Some(());
            };
            let needed = words(&then["required"]).find(|needed| !given.means(needed));
            let cause = match (written(&keys(&then["not"]["anyOf"])).first(), needed) {
                (Some((rival, _)), _) => format!("`{key}` cannot go with `{rival}`"),
                (None, Some(needed)) => format!("`{key}` means nothing without `{needed}`"),
                (None, None) => return Some(()),
            };
            let help = then["description"].as_str().map_or_else(|| format!("remove `{key}`"), str::to_owned);
            return self.faults.refuse(&span, cause, help);
        }
        let rivals = keys(tie.get("oneOf").unwrap_or(&tie["anyOf"][0]["oneOf"]));
        match &written(&rivals)[..] {
            [] if tie.get("oneOf").is_some() => self.lacks(&rivals, given),
            [(first, _), (second, span), ..] => {
                let help = format!("keep one of {}", listed(&rivals, "and"));
                self.faults.refuse(span, format!("`{second}` cannot go with `{first}`"), help)
            }
            _ => Some(()),
        }
    }
}

fn words(list: &Json) -> impl Iterator<Item = &str> + Clone {
    list.as_array().into_iter().flatten().filter_map(Json::as_str)
}

/// The titles of the tables of `schema` that have `key`.
fn homes_of<'a>(key: &str, schema: &'a Json, homes: &mut Vec<&'a str>) {
    if schema["properties"].get(key).is_some() {
        homes.extend(schema["title"].as_str().filter(|title| !homes.contains(title)));
    }
    let properties = schema["properties"].as_object().into_iter().flat_map(|keys| keys.values());
    for inner in properties.chain(schema.get("items")).chain(schema.get("additionalProperties")) {
        homes_of(key, inner, homes);
    }
}
