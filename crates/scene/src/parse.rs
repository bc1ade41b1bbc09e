//! From text to a [`Scene`]: syntax, then each key, then what spans several tables.

use std::io;
use std::path::Path;

use legwork_toml::{Document, Format};

use crate::across::check_across_tables;
use crate::casting::split_casts;
use crate::include::Library;
use crate::keys::Included;
use crate::{Diagnostic, Error, Scene, Source};

const A_SCENE: &str = "a scene";
static SCENE: Format<Scene> = Format::new(A_SCENE);
pub(crate) static INCLUDED: Format<Included> = Format::part_of("an included file", || SCENE.schema());

/// A file with no key of a scene and more syntax errors than this is in some other language.
const MOST_SLIPS: usize = 4;

/// legwork's other TOML files: a key that only that kind has, its name, and where it goes.
const OTHER_KINDS: [(&str, &str, &str); 3] = [
    ("node", "a rig file", "a scene names it as `rig`, under [character.NAME]"),
    ("link", "a mapping file", "a scene names it as `mapping`, in an actor's `play`"),
    ("channel", "a keyed motion", "a scene names it as `clip`, under [motion.NAME]"),
];

impl Scene {
    /// Reads and checks a scene that includes no files. The error holds every fault that could be told apart.
    pub fn parse(source: &Source) -> Result<Self, Error> {
        Self::parse_with(source, |_| Err(io::Error::other("this scene is read with no way to include files")))
    }

    /// As [`Scene::parse`], with what the scene includes. `read` gives the text of a file, as
    /// `|path| std::fs::read_to_string(path)` does.
    pub fn parse_with(
        source: &Source,
        mut read: impl FnMut(&Path) -> io::Result<String>,
    ) -> Result<Self, Error> {
        let mut library = Library::default();
        let (mut scene, mut faults) = library.read(&SCENE, source, &mut read);
        faults.extend(library.faults.drain(..));
        if let Some(scene) = &mut scene {
            library.lend_to(scene);
            split_casts(scene, &mut faults);
            check_across_tables(scene, &mut faults);
        }
        faults.finish(scene)
    }

    /// The number of frames, from time 0 to `duration`, both included.
    pub fn frames(&self) -> usize {
        (*self.duration * self.fps).round_ties_even() as usize + 1
    }

    /// Whether `source` is meant as a scene, sound or not, and not as another kind of TOML file.
    pub fn is_meant_by(source: &Source) -> bool {
        let document = Document::new(source);
        let has = |key: &str| document.find(key).is_some();
        // Rigs, mappings and keyed motions all have a `format`.
        has("actor") || has("level") || has("duration") && !has("format") || document.is_too_long()
    }
}

/// The JSON Schema of a scene, from which an editor can complete and check keys.
pub fn json_schema() -> String {
    SCENE.published_schema()
}

/// The JSON Schema of a file that scenes include.
pub fn included_json_schema() -> String {
    INCLUDED.published_schema()
}

/// The one fault of a file that has no key of a scene, and is plainly something else.
pub(crate) fn wrong_kind_of_file(document: &Document<'_>) -> Option<Diagnostic> {
    let mut keys = SCENE.schema()["properties"].as_object()?.keys();
    if keys.any(|key| key != "format" && document.find(key).is_some()) {
        return None;
    }
    if let Some((span, kind, help)) =
        OTHER_KINDS.iter().find_map(|&(key, kind, help)| Some((document.find(key)?, kind, help)))
    {
        return Some(Diagnostic::new(&span, format!("this is {kind}, not a scene")).with_help(help));
    }
    let first = document.syntax_errors().next().filter(|_| document.syntax_errors().len() > MOST_SLIPS)?;
    let help = "a scene has lines such as `duration = 10`; `legwork new FILE` writes one to start from";
    Some(Diagnostic::new(&first, "this is not TOML, and so not a scene").with_help(help))
}
