//! What the TOML files share: a version, checked numbers, and faults with their lines.

use std::ops::{Range, RangeInclusive};

use glam::{EulerRot, Quat, Vec3};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

/// The version of both formats that this crate reads and writes.
pub(crate) const FORMAT: u32 = 1;
/// How alike two names must be, from 0 to 1, for one to be offered as the fix of the other.
const LIKELY_TYPO: f64 = 0.5;
/// The most faults that one error holds: a screenful.
const MOST_FAULTS: usize = 10;
/// In degrees: two whole turns either way.
pub(crate) const ANGLES: RangeInclusive<f32> = -720.0..=720.0;

/// A fault in a mapping file or a keyed motion.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
#[non_exhaustive]
pub struct TextError {
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
    /// The cause, and after a semicolon the likely fix if there is one.
    pub message: String,
    /// Further faults that were found with this one.
    pub others: Vec<TextError>,
}

impl TextError {
    fn and(mut self, mut next: Self) -> Self {
        let later = std::mem::take(&mut next.others);
        self.others.extend([next].into_iter().chain(later));
        self.others.truncate(MOST_FAULTS - 1);
        self
    }
}

/// Both values, or the faults of both.
pub(crate) fn both<T, U>(
    first: Result<T, TextError>,
    second: Result<U, TextError>,
) -> Result<(T, U), TextError> {
    match (first, second) {
        (Err(first), Err(second)) => Err(first.and(second)),
        (first, second) => Ok((first?, second?)),
    }
}

/// Every value, or the first [`MOST_FAULTS`] faults.
pub(crate) fn all<T>(results: impl IntoIterator<Item = Result<T, TextError>>) -> Result<Vec<T>, TextError> {
    let mut values = Vec::new();
    let faults = results.into_iter().filter_map(|result| result.map(|value| values.push(value)).err());
    let fault = faults.take(MOST_FAULTS).reduce(TextError::and);
    fault.map_or(Ok(values), Err)
}

/// Takes out the key that is written at `bytes`, or whose value holds them. False if there is none.
fn remove(value: &mut DeValue<'_>, bytes: &Range<usize>) -> bool {
    match value {
        DeValue::Array(items) => items.iter_mut().any(|item| remove(item.get_mut(), bytes)),
        DeValue::Table(table) => {
            if table.iter_mut().any(|(_, inner)| remove(inner.get_mut(), bytes)) {
                return true;
            }
            let found =
                table.iter().find(|(key, inner)| key.span() == *bytes || inner.span().contains(&bytes.start));
            found.map(|(key, _)| key.clone()).and_then(|key| table.remove(&key)).is_some()
        }
        _ => false,
    }
}

/// What a document's spans point into.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Text(String);

/// A list that should hold three numbers. An array type would let a fourth pass unseen.
pub(crate) type Triple = Spanned<Vec<f32>>;

#[derive(Deserialize)]
struct Version {
    format: Option<Spanned<u32>>,
}

impl Text {
    /// `what` names the kind of file, with its article.
    pub fn parse<T: DeserializeOwned>(text: &str, what: &str) -> Result<(Self, T), TextError> {
        let text = Self(text.strip_prefix('\u{feff}').unwrap_or(text).to_owned());
        let located = |error: toml::de::Error| {
            let message = (error.message().replace("unknown field", "unknown key"))
                .replace("missing field", "missing key")
                .replace("unknown variant", "unknown value")
                .replace("expected f32", "expected a number");
            // The message quotes the wrong word first, and then the right ones.
            let mut quoted = message.split('`').skip(1).step_by(2);
            let wrong = quoted.next().filter(|_| message.starts_with("unknown"));
            let hint = wrong.and_then(|wrong| did_you_mean(wrong, quoted)).unwrap_or_default();
            text.fault_at(error.span().map_or(0, |span| span.start), format!("{message}{hint}"))
        };
        match toml::from_str::<Version>(&text.0).map_err(located)?.format {
            None => return Err(text.fault_at(0, format!("{what} starts with `format = {FORMAT}`"))),
            Some(format) if *format.get_ref() != FORMAT => {
                let message = format!(
                    "this is {what} of format {format}, but only format {FORMAT} can be read; use a newer legwork"
                );
                return Err(text.fault(&format, message));
            }
            Some(_) => {}
        }
        // Serde stops at its first fault, so each faulty key is taken out and the rest read again.
        let top = DeTable::parse(&text.0).map_err(located)?;
        let mut top = Spanned::new(top.span(), DeValue::Table(top.into_inner()));
        let mut faults = Vec::new();
        while faults.len() < MOST_FAULTS {
            let error = match T::deserialize(ValueDeserializer::from(top.clone())) {
                Ok(document) if faults.is_empty() => return Ok((text.clone(), document)),
                Ok(_) => break,
                Err(error) => error,
            };
            // A missing key may be one that was misspelt or taken out.
            let is_missing = error.message().starts_with("missing");
            let goes_on = !is_missing && error.span().is_some_and(|bytes| remove(top.get_mut(), &bytes));
            faults.extend((!is_missing || faults.is_empty()).then(|| located(error)));
            if !goes_on {
                break;
            }
        }
        faults.sort_by_key(|fault| (fault.line, fault.column));
        let first = faults.remove(0);
        Err(TextError { others: faults, ..first })
    }

    pub fn fault_at(&self, byte: usize, message: impl Into<String>) -> TextError {
        let before = &self.0[..self.0.floor_char_boundary(byte)];
        let column = 1 + before.chars().rev().take_while(|&letter| letter != '\n').count();
        TextError {
            line: 1 + before.matches('\n').count(),
            column,
            message: message.into(),
            others: Vec::new(),
        }
    }

    pub fn fault<T>(&self, at: &Spanned<T>, message: impl Into<String>) -> TextError {
        self.fault_at(at.span().start, message)
    }

    pub fn number(
        &self,
        key: &str,
        value: &Option<Spanned<f32>>,
        range: RangeInclusive<f32>,
    ) -> Result<Option<f32>, TextError> {
        match value {
            Some(value) if !range.contains(value.get_ref()) => {
                Err(self.fault(value, format!("`{key}` must be from {} to {}", range.start(), range.end())))
            }
            _ => Ok(value.as_ref().map(|value| *value.get_ref())),
        }
    }

    /// Three numbers, each within `most` of zero.
    pub fn triple(&self, key: &str, value: &Option<Triple>, most: f32) -> Result<Option<Vec3>, TextError> {
        let Some(value) = value else { return Ok(None) };
        match value.get_ref()[..] {
            [x, y, z] if [x, y, z].iter().all(|number| number.abs() <= most) => Ok(Some(Vec3::new(x, y, z))),
            _ => Err(self.fault(value, format!("`{key}` must be three numbers from -{most} to {most}"))),
        }
    }
}

/// The turn by degrees about x, then y, then z.
pub(crate) fn turn_of(degrees: Vec3) -> Quat {
    let Vec3 { x, y, z } = degrees.map(f32::to_radians);
    Quat::from_euler(EulerRot::ZYX, z, y, x)
}

pub(crate) fn degrees_of(turn: Quat) -> Vec3 {
    let (z, y, x) = turn.to_euler(EulerRot::ZYX);
    Vec3::new(x, y, z).map(f32::to_degrees)
}

fn did_you_mean<'a>(wrong: &str, names: impl Iterator<Item = &'a str>) -> Option<String> {
    let likeness =
        |name: &str| strsim::normalized_damerau_levenshtein(&wrong.to_lowercase(), &name.to_lowercase());
    let best = names.map(|name| (name, likeness(name))).min_by(|a, b| b.1.total_cmp(&a.1))?;
    (best.1 >= LIKELY_TYPO).then(|| format!("; did you mean `{}`?", best.0))
}

/// The end of a message: the name that was likely meant, or else all of them.
pub(crate) fn choices(wrong: &str, names: &[&str]) -> String {
    did_you_mean(wrong, names.iter().copied())
        .unwrap_or_else(|| format!("; there are `{}`", names.join("`, `")))
}
