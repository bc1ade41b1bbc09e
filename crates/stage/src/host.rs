//! What a stage asks of the program that embeds it.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use legwork_formats::{Files, Stream};
use legwork_matching::Database;
use legwork_nav::NavVolume;

use crate::threads::CallingThread;
use crate::{BakeJob, Memo, MovesJob, Result, Threads};

/// The program that embeds a stage. Its methods are called on the thread that loads, and only during the load.
pub trait Host: Files {
    /// Takes a warning or a note. The same files give the same ones in the same order.
    fn tell(&self, notice: Notice);

    /// The threads that a stage keeps, and steps its actors on.
    fn threads(&self) -> Arc<dyn Threads> {
        Arc::new(CallingThread)
    }

    /// The volume that `job` describes. A host with a cache looks there first, and stores what it bakes.
    fn bake(&self, job: &BakeJob<'_>) -> Result<NavVolume> {
        job.bake()
    }

    /// The database of a character's `moves`. A host with a cache treats it as it does a bake.
    fn moves(&self, job: &MovesJob<'_>) -> Result<Database> {
        job.build()
    }

    /// What earlier loads made, for a host that loads a scene again and again.
    fn memo(&self) -> Option<&Memo> {
        None
    }
}

/// Something that a user should hear of, and that stops nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notice {
    /// Something was repaired, guessed or skipped.
    Warning(String),
    /// Something was found on the way.
    Note(String),
}

impl fmt::Display for Notice {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Warning(text) => write!(out, "warning: {text}"),
            Self::Note(text) => out.write_str(text),
        }
    }
}

impl dyn Host + '_ {
    pub(crate) fn warn(&self, warning: impl fmt::Display) {
        self.tell(Notice::Warning(warning.to_string()));
    }

    pub(crate) fn note(&self, note: impl fmt::Display) {
        self.tell(Notice::Note(note.to_string()));
    }
}

/// The host of a caller that has only files: it keeps the notices, to be returned.
pub(crate) struct PlainHost<'a> {
    files: &'a dyn Files,
    notices: RefCell<Vec<Notice>>,
}

impl<'a> PlainHost<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self { files, notices: RefCell::default() }
    }

    pub fn into_notices(self) -> Vec<Notice> {
        self.notices.into_inner()
    }
}

impl Files for PlainHost<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.files.read(path)
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Stream>> {
        self.files.open(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        self.files.list(folder)
    }

    fn allows(&self, folder: &Path, path: &Path) -> bool {
        self.files.allows(folder, path)
    }

    fn advice(&self) -> &str {
        self.files.advice()
    }
}

impl Host for PlainHost<'_> {
    fn tell(&self, notice: Notice) {
        self.notices.borrow_mut().push(notice);
    }
}
