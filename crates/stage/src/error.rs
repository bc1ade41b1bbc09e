//! Why something could not be loaded or made.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use legwork_scene::{Diagnostic, Span};

/// After this many errors the rest of the work is not tried.
const MOST_GATHERED: usize = 20;

/// A value, or an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure that the user can mend.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(Fault);

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("{cause}")]
    Plain { cause: String, help: Option<String>, file: Option<PathBuf>, line: Option<[usize; 2]> },
    /// In a file that is not the scene.
    #[error("{faults}")]
    Text { faults: legwork_scene::Error, file: PathBuf },
    #[error(transparent)]
    Scene(legwork_scene::Error),
}

impl Error {
    /// An error whose cause already names the file or the option at fault.
    pub fn new(cause: impl Display) -> Self {
        Self(Fault::Plain { cause: cause.to_string(), help: None, file: None, line: None })
    }

    /// An error in the file at `path`.
    pub fn in_file(path: &Path, cause: impl Display) -> Self {
        Self(Fault::Plain {
            cause: format!("{}: {cause}", path.display()),
            help: None,
            file: Some(path.into()),
            line: None,
        })
    }

    /// Faults in the text of one file that is not the scene.
    pub(crate) fn in_text(faults: legwork_toml::Error) -> Self {
        let file = faults.diagnostics().first().map(|fault| fault.span().path().into()).unwrap_or_default();
        Self(Fault::Text { faults, file })
    }

    /// Puts `path` before the cause, unless the error names a file already.
    pub fn of_file(self, path: &Path) -> Self {
        match self.0 {
            Fault::Plain { cause, help, file: None, .. } => {
                help.into_iter().fold(Self::in_file(path, cause), Self::with_help)
            }
            located => Self(located),
        }
    }

    /// Whether it was made as an error in the file at `path`.
    pub fn is_in(&self, path: &Path) -> bool {
        matches!(&self.0, Fault::Plain { file: Some(file), .. } | Fault::Text { file, .. } if file == path)
    }

    /// The file of its first fault, if it has one, and there the line and column, from 1, if it has those.
    pub fn place(&self) -> Option<(&Path, Option<[usize; 2]>)> {
        match &self.0 {
            Fault::Plain { file, line, .. } => Some((file.as_deref()?, *line)),
            Fault::Scene(faults) | Fault::Text { faults, .. } => {
                let span = faults.diagnostics().first()?.span();
                Some((span.path(), Some([span.line(), span.column()])))
            }
        }
    }

    /// Adds the likely fix.
    pub fn with_help(self, help: impl Display) -> Self {
        match self.0 {
            Fault::Plain { cause, file, line, .. } => {
                Self(Fault::Plain { cause, help: Some(help.to_string()), file, line })
            }
            located => Self(located),
        }
    }

    /// Adds the one of `names` that `name` is likely a slip for, or else lists them.
    pub fn with_choices<'a>(self, name: &str, names: impl IntoIterator<Item = &'a str>) -> Self {
        self.with_help(legwork_toml::suggestion(name, names))
    }

    /// Points at the place in a scene that led to this error, unless it points there already.
    pub fn at(self, span: &Span) -> Self {
        let faults = match self.0 {
            Fault::Plain { cause, help, .. } => {
                vec![help.into_iter().fold(Diagnostic::new(span, cause), Diagnostic::with_help)]
            }
            Fault::Text { faults, .. } => {
                let mut faults = faults.diagnostics().iter().cloned();
                faults.next().map(|first| first.with_origin(span)).into_iter().chain(faults).collect()
            }
            Fault::Scene(_) => return self,
        };
        Self(Fault::Scene(faults.into_iter().collect()))
    }

    /// Both errors as one, so that a scene's faults show together.
    pub(crate) fn and(self, other: Self) -> Self {
        match (&self.0, &other.0) {
            (Fault::Scene(first), Fault::Scene(second)) => {
                Self(Fault::Scene(first.diagnostics().iter().chain(second.diagnostics()).cloned().collect()))
            }
            _ => self,
        }
    }

    /// The whole message, with its place and its likely fix, and if `coloured` with a terminal's colours.
    pub fn render(&self, coloured: bool) -> String {
        match &self.0 {
            Fault::Plain { cause, help: None, .. } => format!("error: {cause}"),
            Fault::Plain { cause, help: Some(help), .. } => format!("error: {cause}\n  = help: {help}"),
            Fault::Scene(faults) | Fault::Text { faults, .. } if coloured => faults.coloured(),
            Fault::Scene(faults) | Fault::Text { faults, .. } => faults.to_string(),
        }
    }
}

impl From<legwork_scene::Error> for Error {
    fn from(faults: legwork_scene::Error) -> Self {
        Self(Fault::Scene(faults))
    }
}

impl From<legwork_formats::Error> for Error {
    fn from(error: legwork_formats::Error) -> Self {
        let (file, line) = (error.path().map(Into::into), error.location().map(|at| [at.line, at.column]));
        Self(Fault::Plain { cause: error.to_string(), help: None, file, line })
    }
}

/// Both values, or the errors of both as one.
pub(crate) fn both<T, U>(first: Result<T>, second: Result<U>) -> Result<(T, U)> {
    match (first, second) {
        (Err(first), Err(second)) => Err(first.and(second)),
        (first, second) => Ok((first?, second?)),
    }
}

/// Every value, or every error as one.
pub(crate) fn all<T>(results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let (mut values, mut errors) = (Vec::new(), Vec::new());
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(error) if errors.len() < MOST_GATHERED => errors.push(error),
            Err(_) => break,
        }
    }
    errors.into_iter().reduce(Error::and).map_or(Ok(values), Err)
}
