//! Places in a scene file, and the messages that point at them.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use annotate_snippets::{Annotation, AnnotationKind, Level, Renderer, Snippet};

/// How many diagnostics are shown in full; more would scroll the first, and likeliest, out of sight.
const MOST_SHOWN: usize = 10;

/// The text of a scene and the path it came from. It is cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source(Arc<(PathBuf, String)>);

impl Source {
    /// Paths inside the scene are relative to the folder of `path`. A byte-order mark is dropped, and
    /// any style of line end is accepted.
    pub fn new(path: impl Into<PathBuf>, text: &str) -> Self {
        let text = text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n");
        Self(Arc::new((path.into(), text)))
    }

    /// Where the scene came from.
    pub fn path(&self) -> &Path {
        &self.0.0
    }

    /// The word, number or text in quotes at a line and a column in characters, both counted from 1.
    #[doc(hidden)]
    pub fn token_at(&self, line: usize, column: usize) -> Span {
        let text = self.text();
        let start: usize = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
        let row = text[start..].lines().next().unwrap_or("");
        let (skipped, rest) =
            row.split_at(row.chars().take(column.saturating_sub(1)).map(char::len_utf8).sum());
        let closed_by = |close: char| rest[1..].find(close).map(|end| end + 2);
        let length = match rest.chars().next() {
            Some(quote @ ('"' | '\'')) => closed_by(quote),
            Some('[' | '{') => rest.rfind([']', '}']).map(|end| end + 1),
            _ => rest.find([' ', '\t', '=', ',', ']', '}']).filter(|&end| end > 0),
        };
        self.span(start + skipped.len()..start + skipped.len() + length.unwrap_or(rest.len()))
    }

    pub(crate) fn text(&self) -> &str {
        &self.0.1
    }

    pub(crate) fn span(&self, bytes: Range<usize>) -> Span {
        let inside = |byte| self.text().floor_char_boundary(byte);
        Span { source: self.clone(), bytes: inside(bytes.start)..inside(bytes.end) }
    }
}

/// A stretch of a [`Source`].
#[derive(Clone)]
pub struct Span {
    source: Source,
    bytes: Range<usize>,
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

    fn snippet(&self, kind: AnnotationKind, label: Option<&'static str>) -> Snippet<'_, Annotation<'_>> {
        let Self { source, bytes } = self;
        // A table or a list can run for pages; its first line is enough to find it.
        let end = source.text()[bytes.clone()].find('\n').map_or(bytes.end, |line| bytes.start + line);
        let snippet = Snippet::source(source.text()).path(source.path().to_string_lossy());
        snippet.annotation(kind.span(bytes.start..end).label(label))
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

/// A value and where it was written. Comparison ignores the place, so that two readings of a scene
/// differ only where an edit changed its meaning.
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

/// One fault: its place, its cause and the likely fix.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    span: Span,
    cause: String,
    help: Option<String>,
    origin: Option<Span>,
}

impl Diagnostic {
    /// A fault with no known fix.
    pub fn new(span: &Span, cause: impl fmt::Display) -> Self {
        Self { span: span.clone(), cause: cause.to_string(), help: None, origin: None }
    }

    /// Adds the likely fix.
    pub fn with_help(self, help: impl fmt::Display) -> Self {
        Self { help: Some(help.to_string()), ..self }
    }

    /// Adds the place that led to the file at fault.
    #[doc(hidden)]
    pub fn with_origin(self, origin: &Span) -> Self {
        Self { origin: Some(origin.clone()), ..self }
    }

    /// Where the fault is.
    pub fn span(&self) -> &Span {
        &self.span
    }

    /// What is wrong.
    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// The likely fix.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    fn render(&self, renderer: &Renderer) -> String {
        let origin =
            self.origin.iter().map(|origin| origin.snippet(AnnotationKind::Context, Some("used here")));
        let help = self.help.as_deref().map(|help| Level::HELP.message(help));
        let group =
            Level::ERROR.primary_title(&self.cause).element(self.span.snippet(AnnotationKind::Primary, None));
        renderer.render(&[group.elements(origin).elements(help)])
    }
}

/// Every fault that was found, file by file and line by line. It displays as a compiler's errors do.
#[derive(Clone, Debug)]
pub struct Error {
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// The faults.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The same text that it displays as, with a terminal's colours.
    pub fn coloured(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        let shown = self.diagnostics.iter().take(MOST_SHOWN).map(|fault| fault.render(renderer));
        let hidden = self.diagnostics.len().saturating_sub(MOST_SHOWN);
        let rest = (hidden > 0).then(|| format!("and {hidden} more"));
        shown.chain(rest).collect::<Vec<_>>().join("\n\n")
    }
}

impl FromIterator<Diagnostic> for Error {
    fn from_iter<I: IntoIterator<Item = Diagnostic>>(diagnostics: I) -> Self {
        let mut diagnostics: Vec<_> = diagnostics.into_iter().collect();
        let mut files = BTreeMap::new();
        for fault in &diagnostics {
            let next = files.len();
            files.entry(fault.span.path().to_owned()).or_insert(next);
        }
        diagnostics.sort_by_key(|fault| (files[fault.span.path()], fault.span.bytes.start));
        // Several actors can meet one fault in a file that they share.
        diagnostics.dedup_by(|a, b| {
            (a.span.path(), &a.span.bytes, &a.cause) == (b.span.path(), &b.span.bytes, &b.cause)
        });
        Self { diagnostics }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.render(&Renderer::plain()))
    }
}

impl std::error::Error for Error {}
