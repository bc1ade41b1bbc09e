//! Numbers, words and paths.

use serde_json::Value as Json;
use toml::de::DeValue;

use super::{Checker, Item};
use crate::rules::{INFINITE, NAME_IN, PATH, RADIANS, UNIT, choices};
use crate::{Located, closest, suggestion};

impl Checker<'_> {
    pub(super) fn number(&mut self, item: Item<'_>, schema: &Json) -> Option<Json> {
        let range = schema["minimum"].as_f64().zip(schema["maximum"].as_f64());
        let wanted = || match range {
            Some((least, most)) => {
                let unit = schema[UNIT].as_str().unwrap_or_default();
                format!("give a number from {least} to {most} {unit}").trim_end().to_owned()
            }
            None => "give one such as 2.5".to_owned(),
        };
        let Some(mut value) = number(item.value.get_ref()) else {
            return self.wrong_kind(item, "a number", unquoted(item).unwrap_or_else(wanted));
        };
        if schema.get(INFINITE).is_some() && !value.is_nan() {
            // JSON has no infinity, but its greatest number is one as an f32.
            return Some(value.clamp(f64::MIN, f64::MAX).into());
        }
        if !value.is_finite() || schema["format"] == "float" && !(value as f32).is_finite() {
            return self.refuse(item, format!("`{}` is not a finite number", item.key), wanted());
        }
        if let Some((least, most)) = range.filter(|&(least, most)| !(least..=most).contains(&value)) {
            self.out_of_range(item, wanted());
            value = value.clamp(least, most);
        }
        Some(if schema.get(RADIANS).is_some() { value.to_radians() } else { value }.into())
    }

    pub(super) fn whole_number(&mut self, item: Item<'_>, schema: &Json) -> Option<Json> {
        let least = schema["minimum"].as_i64().unwrap_or(i64::MIN);
        let widest = if schema["format"] == "uint32" { u32::MAX.into() } else { i64::MAX };
        let most = schema["maximum"].as_i64().unwrap_or(widest);
        let wanted = || match schema.get("const") {
            Some(only) => format!("write {only}"),
            None => format!("give a whole number from {least} to {most}"),
        };
        let value = item.value.get_ref();
        // Scripts that write files often spell 8 as 8.0.
        let round = || number(value).filter(|value| value.fract() == 0.0).map(|value| value as i128);
        let Some(whole) = integer(value).or_else(round) else {
            return self.wrong_kind(item, "a whole number", unquoted(item).unwrap_or_else(wanted));
        };
        let fitting = whole.clamp(least.into(), most.into());
        if fitting != whole {
            self.out_of_range(item, wanted());
        }
        Some((fitting as i64).into())
    }

    /// The nearest number in range stands in for it, so that the faults of what is made from the keys show too.
    fn out_of_range(&mut self, item: Item<'_>, help: String) {
        if !self.faults.is_full() {
            self.refuse::<()>(item, format!("`{}` is out of range", item.key), help);
            self.faults.clamped.push(self.source.span(item.value.span()));
        }
    }

    pub(super) fn text(&mut self, item: Item<'_>, schema: &Json) -> Option<Json> {
        let Some(text) = item.value.get_ref().as_str() else {
            return self.wrong_kind(item, "text", "put it in quotes");
        };
        if schema.get(PATH).is_some() {
            return self.path(item, text);
        }
        if let Some(words) = choices(schema) {
            let word = words.clone().find(|word| word.eq_ignore_ascii_case(text)).or_else(|| {
                let cause = format!("`{}` cannot be `{text}`", item.key);
                self.refuse::<()>(item, cause, suggestion(text, words.clone()));
                closest(text, words).filter(|_| self.salvages)
            });
            return word.map(Json::from);
        }
        if let Some(longest) = schema["maxLength"].as_u64() {
            let faults = [
                (text.trim().is_empty(), "is empty"),
                (text.len() as u64 > longest, "is too long"),
                (text.contains(char::is_control), "holds a control character"),
            ];
            if let Some((_, fault)) = faults.into_iter().find(|fault| fault.0) {
                let help = format!("give one line of 1 to {longest} bytes");
                return self.refuse(item, format!("`{}` {fault}", item.key), help);
            }
        }
        let name = || Located { value: text.to_owned(), span: self.source.span(item.value.span()) };
        let is_known =
            schema[NAME_IN].as_str().is_none_or(|table| (self.names)(table, &name(), &mut self.faults));
        is_known.then(|| text.into())
    }

    fn path(&mut self, item: Item<'_>, unescaped: &str) -> Option<Json> {
        let inner = self.written(item).strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let pasted = inner.filter(|inner| has_bare_backslash(inner));
        self.pardoned.extend(pasted.map(|_| (item.value.span().start, item.value.span().end)));
        let path = pasted.unwrap_or(unescaped);
        if path.is_empty() || path.contains(char::is_control) {
            return self.refuse(
                item,
                format!("`{}` is not a path", item.key),
                "name a file, relative to this one",
            );
        }
        Some(path.replace('\\', "/").into())
    }
}

pub(super) fn number(value: &DeValue<'_>) -> Option<f64> {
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

/// Whether a path was pasted from Windows: in "models\new.glb" nobody means a line break.
fn has_bare_backslash(written: &str) -> bool {
    let is_code = |rest: &str, mark, digits| {
        let code = rest.strip_prefix(mark).and_then(|rest: &str| rest.get(..digits));
        code.is_some_and(|code: &str| code.bytes().all(|digit| digit.is_ascii_hexdigit()))
    };
    let is_escape = |rest: &str| rest.starts_with('"') || is_code(rest, 'u', 4) || is_code(rest, 'U', 8);
    !written.replace(r"\\", "/").split('\\').skip(1).all(is_escape)
}
