//! Characters and motions that scenes share, in files of their own.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Component, Path, PathBuf};

use legwork_toml::{Document, Faults, Format};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::keys::Included;
use crate::parse::{INCLUDED, wrong_kind_of_file};
use crate::{Character, Diagnostic, Located, Motion, Scene, Source, Span};

/// How many includes may lead from a scene to a file. Two or three are usual.
const DEEPEST: usize = 8;
/// The most files that one scene includes, directly or not.
const MOST_FILES: usize = 256;

/// The tables whose entries have names, which an included file can add to.
const NAMED_TABLES: [&str; 2] = ["character", "motion"];

/// Gives the text of a file, or why it cannot.
pub(crate) type Read<'a> = dyn FnMut(&Path) -> io::Result<String> + 'a;

/// What a scene's includes define.
#[derive(Default)]
pub(crate) struct Library {
    pub faults: Vec<Diagnostic>,
    /// By table and name: where each is defined. It holds even those with faults in them.
    names: BTreeMap<(String, String), Span>,
    /// Whether some file could not be read, so that any name might be in it.
    is_partial: bool,
    characters: BTreeMap<String, Located<Character>>,
    motions: BTreeMap<String, Motion>,
    /// From the scene down to the file being read.
    chain: Vec<PathBuf>,
    seen: BTreeSet<PathBuf>,
}

impl Library {
    /// Reads a file, after all that it includes. A file that is reached twice counts once.
    pub fn read<T: DeserializeOwned + JsonSchema>(
        &mut self,
        format: &Format<T>,
        source: &Source,
        read: &mut Read<'_>,
    ) -> (Option<T>, Faults) {
        let document = Document::new(source);
        self.chain.push(tidy(source.path()));
        let paths: Option<Vec<Located<PathBuf>>> = format.read_key(&document, "include");
        self.is_partial |= paths.is_none() && document.find("include").is_some();
        for path in paths.iter().flatten() {
            match self.open(path, read) {
                Ok(Some(source)) => self.add(&source, read),
                Ok(None) => {}
                Err(fault) => {
                    self.is_partial = true;
                    self.faults.push(fault);
                }
            }
        }
        self.chain.pop();
        if !self.chain.is_empty() {
            self.take_names(&document);
        }
        match wrong_kind_of_file(&document) {
            Some(fault) => (None, fault.into()),
            None => {
                format.read_partly(&document, &|table, name, faults| self.has(&document, table, name, faults))
            }
        }
    }

    /// Whether the `table` of `document`, or of a file that it includes, has an entry of this name.
    fn has(&self, document: &Document<'_>, table: &str, name: &Located<String>, faults: &mut Faults) -> bool {
        // The fault of a file that could not be included is reported, and any name may be in it.
        if self.is_partial
            || document.has_entry(table, name)
            || self.names.contains_key(&(table.into(), name.value.clone()))
        {
            return true;
        } else if faults.is_full() {
            return false;
        }
        let included = self.names.keys().filter(|(kind, _)| kind == table).map(|(_, name)| name.as_str());
        let names: Vec<&str> = document.keys_of(table).map(|(name, _)| name).chain(included).collect();
        let cause = format!("there is no {table} named");
        if names.is_empty() {
            faults.refuse::<()>(
                &name.span,
                format!("{cause} `{name}`"),
                format!("describe it under [{table}.{name}]"),
            );
        } else {
            faults.unknown::<()>(&cause, name, names);
        }
        false
    }

    fn open(&mut self, path: &Located<PathBuf>, read: &mut Read<'_>) -> Result<Option<Source>, Diagnostic> {
        let (file, refuse) =
            (tidy(path), |cause: String, help: &str| Err(Diagnostic::new(&path.span, cause).with_help(help)));
        if let Some(start) = self.chain.iter().position(|open| *open == file) {
            let circle: Vec<_> =
                self.chain[start..].iter().chain([&file]).map(|file| file.display().to_string()).collect();
            refuse(format!("a file includes itself: {}", circle.join(" -> ")), "remove one of these includes")
        } else if self.seen.contains(&file) {
            Ok(None)
        } else if self.chain.len() > DEEPEST {
            refuse(
                format!("includes are nested past the limit of {DEEPEST} deep"),
                "include this file from the scene itself",
            )
        } else if self.seen.len() >= MOST_FILES {
            refuse(
                format!("the scene includes more than the limit of {MOST_FILES} files"),
                "join some of them into one",
            )
        } else {
            self.seen.insert(file);
            let text = read(path).map_err(|cause| Diagnostic::new(&path.span, cause))?;
            Ok(Some(Source::new(&path.value, &text)))
        }
    }

    fn take_names(&mut self, document: &Document<'_>) {
        self.is_partial |= document.is_too_long() || document.syntax_errors().len() > 0;
        for table in NAMED_TABLES {
            for (name, span) in document.keys_of(table) {
                if let Some(first) = self.names.insert((table.into(), name.into()), span.clone()) {
                    let fault =
                        Diagnostic::new(&span, format!("two included files have a {table} named `{name}`"));
                    self.faults.push(fault.with_help(format!("rename this one or the one at {first}")));
                }
            }
        }
    }

    fn add(&mut self, source: &Source, read: &mut Read<'_>) {
        let (included, faults) = self.read(&INCLUDED, source, read);
        self.faults.extend(faults);
        if let Some(Included { characters, motions, .. }) = included {
            self.characters.extend(characters);
            self.motions.extend(motions);
        }
    }

    /// Gives `scene` each character and motion whose name it does not use for one of its own.
    pub fn lend_to(&mut self, scene: &mut Scene) {
        self.characters.append(&mut scene.characters);
        self.motions.append(&mut scene.motions);
        scene.characters = std::mem::take(&mut self.characters);
        scene.motions = std::mem::take(&mut self.motions);
    }
}

/// The path with no `.` and no folder that `..` leaves again, by which a file is known.
fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidied.file_name().is_some() => drop(tidied.pop()),
            _ => tidied.push(part),
        }
    }
    tidied
}
