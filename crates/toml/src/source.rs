//! Text, places in it, and values that remember their place.

use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt;
use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use annotate_snippets::{Annotation, AnnotationKind, Snippet};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{Deserialize, DeserializeOwned, Deserializer, Error as _};
use serde_json::Value as Json;

use crate::rules::{LOCATED, PATH};

thread_local! {
    /// The source that is being read. Serde has no other way to hand one to a field.
    static READING: RefCell<Option<Source>> = const { RefCell::new(None) };
}

/// The text of a file and the path it came from. It is cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source(Arc<(PathBuf, String)>);

impl Source {
    /// Paths inside the file are relative to the folder of `path`. A byte-order mark is dropped, and
    /// any style of line end is accepted.
    pub fn new(path: impl Into<PathBuf>, text: &str) -> Self {
        let text = text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n");
        Self(Arc::new((path.into(), text)))
    }

    /// Where the text came from.
    pub fn path(&self) -> &Path {
        &self.0.0
    }

    /// A whole line, counted from 1.
    pub fn line(&self, number: usize) -> Span {
        let start = self.text().split_inclusive('\n').take(number.saturating_sub(1)).map(str::len).sum();
        self.span(start..start + self.text()[start..].lines().next().map_or(0, str::len))
    }

    /// The text, with plain line ends.
    pub fn text(&self) -> &str {
        &self.0.1
    }

    pub(crate) fn span(&self, bytes: Range<usize>) -> Span {
        let inside = |byte| self.text().floor_char_boundary(byte);
        Span { source: self.clone(), bytes: inside(bytes.start)..inside(bytes.end) }
    }
}

/// Text that came from no file. Its faults show their lines, and no path.
impl<T: AsRef<str> + ?Sized> From<&T> for Source {
    fn from(text: &T) -> Self {
        Self::new("", text.as_ref())
    }
}

/// A stretch of a [`Source`].
#[derive(Clone, PartialEq, Eq)]
pub struct Span {
    source: Source,
    pub(crate) bytes: Range<usize>,
}

impl Span {
    /// The line it starts on, from 1.
    pub fn line(&self) -> usize {
        1 + self.source.text()[..self.bytes.start].matches('\n').count()
    }

    /// The column it starts in, in characters from 1.
    pub fn column(&self) -> usize {
        1 + self.source.text()[..self.bytes.start].chars().rev().take_while(|&letter| letter != '\n').count()
    }

    /// The file it is in.
    pub fn path(&self) -> &Path {
        self.source.path()
    }

    pub(crate) fn snippet(
        &self,
        kind: AnnotationKind,
        label: Option<&'static str>,
    ) -> Snippet<'_, Annotation<'_>> {
        let Self { source, bytes } = self;
        // A table or a list can run for pages; its first line is enough to find it.
        let end = source.text()[bytes.clone()].find('\n').map_or(bytes.end, |line| bytes.start + line);
        let path = Some(source.path().to_string_lossy()).filter(|path| !path.is_empty());
        Snippet::source(source.text()).path(path).annotation(kind.span(bytes.start..end).label(label))
    }
}

impl fmt::Display for Span {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.path().display(), self.line())
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

/// A value and where it was written. Comparison ignores the place, so that two readings of a file
/// differ only where an edit changed its meaning.
///
/// A `Located<PathBuf>` is written relative to its file's folder, with either slash, and read with that folder joined.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Located<T> {
    /// What was written.
    pub value: T,
    /// Where.
    pub span: Span,
}

impl<T: PartialEq> PartialEq for Located<T> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl<T> Deref for Located<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: fmt::Display> fmt::Display for Located<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(out)
    }
}

impl<T: JsonSchema + 'static> JsonSchema for Located<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("Located<{}>", T::schema_id()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = T::json_schema(generator);
        schema.insert(LOCATED.into(), true.into());
        if TypeId::of::<T>() == TypeId::of::<PathBuf>() {
            schema.insert(PATH.into(), true.into());
            schema.insert("minLength".into(), 1.into());
        }
        schema
    }
}

impl<'de, T: Deserialize<'de> + 'static> Deserialize<'de> for Located<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let source = READING.with_borrow(Clone::clone);
        let source = source.ok_or_else(|| D::Error::custom("only a `Format` can read a located value"))?;
        let (start, end, mut value) = <(usize, usize, T)>::deserialize(deserializer)?;
        if let Some(path) = (&mut value as &mut dyn Any).downcast_mut::<PathBuf>() {
            *path = source.path().parent().unwrap_or(Path::new("")).join(&path);
        }
        Ok(Self { value, span: source.span(start..end) })
    }
}

/// Fills a `T` from what checking made of `source`.
pub(crate) fn fill<T: DeserializeOwned>(source: &Source, checked: Json) -> serde_json::Result<T> {
    READING.set(Some(source.clone()));
    let filled = serde_json::from_value(checked);
    READING.set(None);
    filled
}
