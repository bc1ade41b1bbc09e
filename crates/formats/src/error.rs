//! What went wrong, and where.

use std::fmt;
use std::path::{Path, PathBuf};

/// A place in a text file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
}

/// Why a file could not be read or written. It prints as `file:line:column: cause`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    path: Option<PathBuf>,
    location: Option<Location>,
    cause: String,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn new(cause: impl fmt::Display) -> Self {
        Self { path: None, location: None, cause: cause.to_string() }
    }

    pub(crate) fn at(location: Location, cause: impl fmt::Display) -> Self {
        Self { location: Some(location), ..Self::new(cause) }
    }

    pub(crate) fn in_file(self, path: &Path) -> Self {
        Self { path: Some(path.to_owned()), ..self }
    }

    /// Names the part of the file that the cause lies in.
    pub(crate) fn within(self, part: impl fmt::Display) -> Self {
        Self { cause: format!("{part}: {}", self.cause), ..self }
    }

    /// The file that was being read; `None` for an error of writing.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Where in the file the fault lies, if a line can be named.
    pub fn location(&self) -> Option<Location> {
        self.location
    }

    /// The fault alone, without file and line.
    pub fn cause(&self) -> &str {
        &self.cause
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(path) = &self.path {
            write!(out, "{}", path.display())?;
            if let Some(Location { line, column }) = self.location {
                write!(out, ":{line}:{column}")?;
            }
            out.write_str(": ")?;
        }
        out.write_str(&self.cause)
    }
}

impl std::error::Error for Error {}

/// Returns an [`Error`] with a formatted cause, located if it opens with `at PLACE;`.
macro_rules! fail {
    (at $location:expr; $($cause:tt)+) => {
        return Err($crate::Error::at($location, format_args!($($cause)+)))
    };
    ($($cause:tt)+) => {
        return Err($crate::Error::new(format_args!($($cause)+)))
    };
}
pub(crate) use fail;

/// The entry that an index in a file points at.
pub(crate) fn entry<'a, T>(list: &'a [T], index: usize, kind: &str) -> Result<&'a T> {
    list.get(index).ok_or_else(|| Error::new(format!("there is no {kind} {index}, only {}", list.len())))
}
