//! Faults, and how they are gathered and shown.

use std::collections::BTreeMap;
use std::fmt;

use annotate_snippets::{AnnotationKind, Level, Renderer};

use crate::{Located, Span, suggestion};

/// How many diagnostics are shown in full; more would scroll the first, and likeliest, out of sight.
const MOST_SHOWN: usize = 10;
/// Faults past this many get no guess at a name, each of which compares it with every other.
const MOST_GUESSED: usize = 100;
/// Faults past this many are not collected: a file with so many is of another kind.
const MOST_FAULTS: usize = 1000;

/// One fault: its place, its cause and the likely fix.
#[derive(Clone, Debug, PartialEq, Eq)]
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

    /// Adds the place that led to the file at fault, such as the line of a scene that names it.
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
#[derive(Clone, Debug, PartialEq, Eq)]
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

impl From<Diagnostic> for Error {
    fn from(fault: Diagnostic) -> Self {
        Self { diagnostics: vec![fault] }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.render(&Renderer::plain()))
    }
}

impl std::error::Error for Error {}

/// The faults found so far, so that reading can go on past each.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Faults {
    found: Vec<Diagnostic>,
    /// Numbers that were brought into range, so that any other fault in them is not the author's.
    pub(crate) clamped: Vec<Span>,
    pub(crate) has_gaps: bool,
}

impl Faults {
    /// Records a fault.
    pub fn add(&mut self, fault: Diagnostic) {
        if !self.is_full() && !self.clamped.contains(&fault.span) {
            self.found.push(fault);
        }
    }

    /// Records a fault with its fix, and yields no value.
    pub fn refuse<T>(&mut self, span: &Span, cause: impl fmt::Display, help: impl fmt::Display) -> Option<T> {
        self.add(Diagnostic::new(span, cause).with_help(help));
        None
    }

    /// Records that `name` is none of `names`, and yields no value. The name ends the `cause`.
    pub fn unknown<'a, T>(
        &mut self,
        cause: &str,
        name: &Located<String>,
        names: impl IntoIterator<Item = &'a str>,
    ) -> Option<T> {
        let help = (self.found.len() < MOST_GUESSED).then(|| suggestion(name, names));
        self.add(Diagnostic { help, ..Diagnostic::new(&name.span, format!("{cause} `{name}`")) });
        None
    }

    /// Whether none has been found.
    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    /// Whether a table had to be left out, so that what seems to be missing may be there.
    pub fn has_gaps(&self) -> bool {
        self.has_gaps
    }

    /// Whether further faults would be dropped, and so are not worth looking for.
    pub fn is_full(&self) -> bool {
        self.found.len() >= MOST_FAULTS
    }

    /// `value` if there was no fault, and else all of them.
    pub fn finish<T>(self, value: Option<T>) -> Result<T, Error> {
        value.filter(|_| self.is_empty()).ok_or_else(|| self.into_iter().collect())
    }
}

impl Extend<Diagnostic> for Faults {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, faults: I) {
        faults.into_iter().take(MOST_FAULTS - self.found.len()).for_each(|fault| self.add(fault));
    }
}

impl IntoIterator for Faults {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.found.into_iter()
    }
}

impl From<Diagnostic> for Faults {
    fn from(fault: Diagnostic) -> Self {
        Self { found: vec![fault], ..Self::default() }
    }
}
