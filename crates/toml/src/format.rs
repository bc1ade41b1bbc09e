//! The one way from text to a struct: syntax, version, every key against the schema, then serde.

use std::marker::PhantomData;
use std::sync::OnceLock;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use crate::check::{Checker, Item, Names};
use crate::document::{LONGEST_FILE, MOST_COMMAS, MOST_ENTRIES};
use crate::rules::{fit_to_toml, publish};
use crate::source::fill;
use crate::{Diagnostic, Document, Error, Faults, Source};

/// A kind of file, whose keys are the fields of `T`.
///
/// If `T` has a key `format` with `extend("const" = N)`, a file of another version is refused for that alone.
pub struct Format<T> {
    kind: &'static str,
    whole: Option<fn() -> &'static Json>,
    schema: OnceLock<Json>,
    keys: PhantomData<fn() -> T>,
}

impl<T: DeserializeOwned + JsonSchema> Format<T> {
    /// `kind` is what messages call such a file, with its article.
    pub const fn new(kind: &'static str) -> Self {
        Self { kind, whole: None, schema: OnceLock::new(), keys: PhantomData }
    }

    /// A file that holds some of the keys of the `whole`, and is included by one.
    pub const fn part_of(kind: &'static str, whole: fn() -> &'static Json) -> Self {
        Self { kind, whole: Some(whole), schema: OnceLock::new(), keys: PhantomData }
    }

    /// What files are checked against.
    pub fn schema(&self) -> &Json {
        self.schema.get_or_init(|| {
            let mut settings = SchemaSettings::draft07().with_transform(RecursiveTransform(fit_to_toml));
            settings.inline_subschemas = true;
            settings.into_generator().into_root_schema_for::<T>().to_value()
        })
    }

    /// The JSON Schema, from which an editor can complete and check keys.
    pub fn published_schema(&self) -> String {
        let mut schema = Schema::try_from(self.schema().clone()).unwrap_or_default();
        publish(&mut schema);
        format!("{:#}", schema.as_value())
    }

    /// What the file holds, or every fault in it.
    pub fn read(&self, source: &Source) -> Result<T, Error> {
        self.read_then(source, |keys, _| Some(keys))
    }

    /// As [`Self::read`], followed by `finish`, whose faults show together with those of the keys. It is given
    /// what [`Self::salvage`] makes of them.
    pub fn read_then<U>(
        &self,
        source: &Source,
        finish: impl FnOnce(T, &mut Faults) -> Option<U>,
    ) -> Result<U, Error> {
        let (keys, mut faults) = self.salvage(source)?;
        let finished = finish(keys, &mut faults);
        faults.finish(finished)
    }

    /// The keys as their author most likely meant them, with their faults, for later checks to add theirs to.
    /// A misspelt key or word is read as its guess, and any other key at fault is left out. So is an entry of a
    /// list that cannot do without it; see [`Faults::has_gaps`]. It fails if nothing is left to check.
    pub fn salvage(&self, source: &Source) -> Result<(T, Faults), Error> {
        match self.check(&Document::new(source), &|_, _, _| true, true) {
            (Some(keys), faults) => Ok((keys, faults)),
            (None, faults) => Err(faults.into_iter().collect()),
        }
    }

    /// The faults, and the keys if they could be put together in spite of them: unknown keys are left
    /// out, and numbers brought into range. `names` says whether a [`NameIn`](crate::rules::NameIn) a table
    /// is there, and records the fault if not.
    pub fn read_partly(&self, document: &Document<'_>, names: &Names<'_>) -> (Option<T>, Faults) {
        self.check(document, names, false)
    }

    fn check(&self, document: &Document<'_>, names: &Names<'_>, salvages: bool) -> (Option<T>, Faults) {
        if let Some(fault) = self.fault_of_the_whole(document) {
            return (None, fault.into());
        }
        let mut checker = Checker { salvages, ..self.checker(document, names) };
        let checked = checker.value(Item { key: "", value: &document.top }, self.schema());
        // What was recovered from broken syntax is a guess, so its own faults would mislead.
        let broken = document.syntax_faults(&checker.pardoned);
        if !broken.is_empty() {
            return (None, broken);
        }
        let refuse = |error| checker.faults.add(Diagnostic::new(&document.source.span(0..0), error));
        let keys = checked.and_then(|checked| fill(document.source, checked).map_err(refuse).ok());
        (keys, checker.faults)
    }

    /// One top-level key ahead of the rest. `None` if it is absent, or has a fault, which reading the rest reports.
    pub fn read_key<V: DeserializeOwned>(&self, document: &Document<'_>, key: &str) -> Option<V> {
        let item = Item { key, value: document.top.get_ref().get(key)? };
        let mut checker = self.checker(document, &|_, _, _| true);
        let checked =
            checker.value(item, &self.schema()["properties"][key]).filter(|_| checker.faults.is_empty())?;
        fill(document.source, checked).ok()
    }

    fn checker<'a>(&'a self, document: &'a Document<'_>, names: &'a Names<'a>) -> Checker<'a> {
        let (source, whole) = (document.source, self.whole.map_or(self.schema(), |whole| whole()));
        Checker {
            source,
            names,
            whole,
            salvages: false,
            faults: Faults::default(),
            pardoned: Default::default(),
        }
    }

    /// Why none of its keys is worth checking.
    fn fault_of_the_whole(&self, document: &Document<'_>) -> Option<Diagnostic> {
        let (kind, schema, start) = (self.kind, self.schema(), document.source.span(0..0));
        if document.is_too_long() {
            let limit = format!(
                "{} MiB, of {MOST_ENTRIES} keys or lines, or of {MOST_COMMAS} commas",
                LONGEST_FILE >> 20
            );
            let fault = Diagnostic::new(&start, format!("the file is over the limit of {limit}"));
            return Some(fault.with_help("keep geometry in a mesh file, and long movements in a clip"));
        }
        let known = schema["properties"]["format"]["const"]
            .as_i64()
            .filter(|_| document.syntax_errors().len() == 0)?;
        let Some(span) = document.find("format") else {
            let is_required = schema["required"].as_array()?.contains(&"format".into());
            return is_required
                .then(|| Diagnostic::new(&start, format!("{kind} starts with `format = {known}`")));
        };
        // A later format's new keys would hide the one fault that matters.
        let format = self.read_key::<i64>(document, "format").filter(|&format| format != known)?;
        let cause = format!("this is {kind} of format {format}, but only format {known} can be read");
        Some(Diagnostic::new(&span, cause).with_help("use a newer legwork"))
    }
}
