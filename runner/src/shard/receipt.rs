//! How a second try knows what is done. A receipt holds hashes of contents and no dates, since a farm's clocks and
//! copies do not keep those. It is written after its output, so a shard that dies in between only does that again.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use blake3::Hash;
use legwork_formats::{Disk, Files};
use legwork_stage::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::inputs::{self, Inputs, Reading, hash_of};
use crate::outputs::Kind;
use crate::{console, outputs};

/// Holds the receipts of the files beside it.
const FOLDER: &str = ".legwork";

/// Two builds of one version may give different poses.
static PROGRAM: LazyLock<Option<Hash>> = LazyLock::new(|| {
    let hash = std::env::current_exe().ok().and_then(|path| hash_of(&path));
    if hash.is_none() {
        console::warn(
            "the program cannot read its own file to tell which build it is, so nothing is skipped",
        );
    }
    hash
});

/// All that is known to decide an output before the work on it starts.
#[derive(Clone, Copy)]
pub(crate) struct Recipe(Hash);

/// The proof that one output was made by a recipe.
pub(crate) struct Receipt {
    recipe: Recipe,
    file: PathBuf,
    output: PathBuf,
}

/// A receipt's file. Only the build that wrote it believes it, so it needs no version.
#[derive(Deserialize, Serialize)]
struct Entry {
    recipe: String,
    /// A file that was looked for and not found counts too.
    inputs: BTreeMap<PathBuf, Option<String>>,
    output: String,
    outcome: Vec<String>,
}

impl Recipe {
    /// This build, with these options, on what has been read so far. `inputs` must note their contents.
    pub fn new(options: &dyn Debug, inputs: &Inputs) -> Option<Self> {
        Some(Self((*PROGRAM)?).and(&(options, inputs::allowed(), contents(inputs))))
    }

    /// The same with more options. They count as they print, so a field that is added later is not forgotten.
    pub fn and(self, options: &dyn Debug) -> Self {
        Self(blake3::keyed_hash(self.0.as_bytes(), format!("{options:?}").as_bytes()))
    }

    /// For the output at `path`, and kept beside it.
    pub fn receipt(self, path: &Path) -> Receipt {
        let file = path.with_file_name(FOLDER).join(path.file_name().unwrap_or_default());
        Receipt { recipe: self, file: file.with_added_extension("json"), output: path.to_owned() }
    }
}

impl Receipt {
    /// For an output that lies elsewhere.
    pub fn of(self, output: &Path) -> Self {
        Self { output: output.to_owned(), ..self }
    }

    /// The lines that it was signed with, if the recipe, every input and the output are as they were then.
    pub fn outcome(&self) -> Option<Vec<String>> {
        let entry: Entry = serde_json::from_slice(&Disk.read(&self.file).ok()?).ok()?;
        let holds = entry.recipe == self.recipe.0.to_string()
            && entry.inputs.iter().all(|(path, then)| Reading::of(path).contents() == *then)
            && hash_of(&self.output)?.to_string() == entry.output;
        holds.then_some(entry.outcome)
    }

    /// Records that the output, as it is now, was made from `inputs`, as they were read. Failing only costs a second try its work.
    pub fn sign(&self, inputs: &Inputs, outcome: Vec<String>) {
        if let Err(cause) = self.write(inputs, outcome) {
            console::warn(format_args!("a second try will not skip {}: {cause}", self.output.display()));
        }
    }

    fn write(&self, inputs: &Inputs, outcome: Vec<String>) -> Result<()> {
        let output = hash_of(&self.output).ok_or_else(|| Error::new("it cannot be read back"))?.to_string();
        let entry = Entry { recipe: self.recipe.0.to_string(), inputs: contents(inputs), output, outcome };
        let text = serde_json::to_string_pretty(&entry).map_err(Error::new)? + "\n";
        // The folder is legwork's own, so even a damaged receipt gives way.
        let _ = fs::remove_file(&self.file);
        outputs::write(&self.file, Kind::Json, text.as_bytes(), inputs)
    }
}

fn contents(inputs: &Inputs) -> BTreeMap<PathBuf, Option<String>> {
    inputs.readings().into_iter().map(|(path, reading)| (path, reading.contents())).collect()
}
