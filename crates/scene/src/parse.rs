//! From text to a [`Scene`]: syntax, then each key, then what spans several tables.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::Value as Json;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::across::faults_across_tables;
use crate::include::Library;
use crate::keys::{FORMAT, INCLUDES, Included};
use crate::rules::{Item, Rule};
use crate::table::{Keys, Table};
use crate::{Diagnostic, Error, Located, Scene, Source, Span};

/// The longest scene, in bytes. One of this size lists some 100,000 boxes.
const LONGEST_SCENE: usize = 8 << 20;

/// Faults past this many are not collected: a file with so many is no scene.
pub(crate) const MOST_FAULTS: usize = 1000;

/// A file with no key of a scene and more syntax errors than this is in some other language.
const MOST_SLIPS: usize = 4;

/// legwork's other TOML files: a key that only that kind has, its name, and where it goes.
const OTHER_KINDS: [(&str, &str, &str); 3] = [
    ("node", "a rig file", "a scene names it as `rig`, under [character.NAME]"),
    ("link", "a mapping file", "a scene names it as `mapping`, in an actor's `play`"),
    ("channel", "a keyed motion", "a scene names it as `clip`, under [motion.NAME]"),
];

/// The tables whose entries have names, which an included file can add to.
pub(crate) const NAMED_TABLES: [&str; 2] = ["character", "motion"];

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
        let (document, mut library) = (Document::new(source), Library::default());
        library.gather(&document, &mut read);
        let (mut scene, mut faults) = document.read::<Scene>(&library);
        faults.append(&mut library.faults);
        if let Some(scene) = &mut scene {
            library.lend_to(scene);
            faults.extend(faults_across_tables(scene));
        }
        scene.filter(|_| faults.is_empty()).ok_or_else(|| faults.into_iter().collect())
    }

    /// The number of frames, from time 0 to `duration`, both included.
    pub fn frames(&self) -> usize {
        (*self.duration * self.fps).round_ties_even() as usize + 1
    }
}

impl Source {
    /// Whether this is meant as a scene, sound or not, and not as another kind of TOML file.
    #[doc(hidden)]
    pub fn is_scene(&self) -> bool {
        let document = Document::new(self);
        let has = |key: &str| document.top.get_ref().get(key).is_some();
        // Rigs, mappings and keyed motions all have a `format`.
        has("actor") || has("level") || has("duration") && !has("format") || self.text().len() > LONGEST_SCENE
    }
}

/// The JSON Schema of a scene, from which an editor can complete and check keys.
pub fn json_schema() -> String {
    published(schema().clone())
}

/// The JSON Schema of a file that scenes include.
pub fn included_json_schema() -> String {
    published(Table::<Included>::OF.schema())
}

fn published(mut schema: Json) -> String {
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    format!("{schema:#}")
}

pub(crate) fn schema() -> &'static Json {
    static SCHEMA: LazyLock<Json> = LazyLock::new(|| Table::<Scene>::OF.schema());
    &SCHEMA
}

/// One file as TOML, with its keys unchecked.
pub(crate) struct Document<'a> {
    pub source: &'a Source,
    top: Spanned<DeValue<'a>>,
    syntax: Vec<toml::de::Error>,
}

impl<'a> Document<'a> {
    pub fn new(source: &'a Source) -> Self {
        let text = Some(source.text()).filter(|text| text.len() <= LONGEST_SCENE);
        let (top, syntax) = DeTable::parse_recoverable(text.unwrap_or_default());
        Self { source, top: Spanned::new(0..0, DeValue::Table(top.into_inner())), syntax }
    }

    /// Whether some of it could not be read.
    pub fn is_broken(&self) -> bool {
        !self.syntax.is_empty() || self.source.text().len() > LONGEST_SCENE
    }

    /// The files that it includes; `None` if that key has a fault, which [`Document::read`] reports.
    pub fn includes(&self) -> Option<Vec<Located<PathBuf>>> {
        let Some(value) = self.top.get_ref().get("include") else { return Some(Vec::new()) };
        INCLUDES.read(Item { key: "include", value }, &mut self.reader(&Library::default()))
    }

    /// The names in one of [`NAMED_TABLES`].
    pub fn names(&self, table: &str) -> impl Iterator<Item = (String, Span)> {
        let entries = self.top.get_ref().get(table).and_then(|entries| entries.get_ref().as_table());
        let names = entries.into_iter().flat_map(|entries| entries.keys());
        names.map(|name| (name.get_ref().to_string(), self.source.span(name.span())))
    }

    /// What it holds, if that could be put together, and every fault in it.
    pub fn read<T: Keys>(&self, library: &Library) -> (Option<T>, Vec<Diagnostic>) {
        if let Some(fault) = self.fault_of_the_whole() {
            return (None, vec![fault]);
        }
        let mut reader = self.reader(library);
        let read = Table::<T>::OF.read(Item { key: "scene", value: &self.top }, &mut reader);
        // What was recovered from broken syntax is a guess, so its own faults would mislead.
        let broken = syntax_faults(&reader, &self.syntax);
        if broken.is_empty() { (read, reader.faults) } else { (None, broken) }
    }

    /// Why none of its keys is worth checking.
    fn fault_of_the_whole(&self) -> Option<Diagnostic> {
        let top = self.top.get_ref();
        let refuse = |bytes, cause: String, help: &str| {
            Some(Diagnostic::new(&self.source.span(bytes), cause).with_help(help))
        };
        if self.source.text().len() > LONGEST_SCENE {
            let cause = format!("the scene is over the limit of {} MiB", LONGEST_SCENE >> 20);
            return refuse(0..0, cause, "put geometry in a mesh file");
        }
        if !Scene::NAMES.iter().any(|&key| key != "format" && top.get(key).is_some()) {
            if let Some((value, kind, help)) =
                OTHER_KINDS.iter().find_map(|&(key, kind, help)| Some((top.get(key)?, kind, help)))
            {
                return refuse(value.span(), format!("this is {kind}, not a scene"), help);
            }
            if self.syntax.len() > MOST_SLIPS {
                let first =
                    self.syntax.iter().filter_map(toml::de::Error::span).min_by_key(|span| span.start);
                let help =
                    "a scene has lines such as `duration = 10`; `legwork new FILE` writes one to start from";
                return refuse(first.unwrap_or(0..0), "this is not TOML, and so not a scene".into(), help);
            }
        }
        // A later format's new keys would hide the one fault that matters.
        let library = Library::default();
        let mut reader = self.reader(&library);
        FORMAT.read(Item { key: "format", value: top.get("format")? }, &mut reader);
        reader.faults.pop().filter(|_| self.syntax.is_empty())
    }

    fn reader<'r>(&'r self, library: &'r Library) -> Reader<'r> {
        Reader {
            source: self.source,
            library,
            top: self.top.get_ref(),
            faults: Vec::new(),
            pardoned: Vec::new(),
        }
    }
}

/// What the rules read from and report to.
pub(crate) struct Reader<'a> {
    pub source: &'a Source,
    pub library: &'a Library,
    top: &'a DeValue<'a>,
    faults: Vec<Diagnostic>,
    pardoned: Vec<Range<usize>>,
}

impl<'a> Reader<'a> {
    /// Records a fault, and yields no value.
    pub fn refuse<T>(&mut self, bytes: Range<usize>, cause: impl Display, help: impl Display) -> Option<T> {
        if !self.is_full() {
            self.faults.push(Diagnostic::new(&self.source.span(bytes), cause).with_help(help));
        }
        None
    }

    /// Whether further faults would be dropped, and so are not worth explaining.
    pub fn is_full(&self) -> bool {
        self.faults.len() >= MOST_FAULTS
    }

    pub fn wrong_kind<T>(&mut self, item: Item<'_>, wanted: &str, help: impl Display) -> Option<T> {
        let found = match item.value.get_ref() {
            DeValue::String(_) => "text",
            DeValue::Integer(_) => "a number",
            DeValue::Float(_) => "a decimal number",
            DeValue::Boolean(_) => "true or false",
            DeValue::Datetime(_) => "a date or time",
            DeValue::Array(_) => "a list",
            DeValue::Table(_) => "a table",
        };
        self.refuse(item.value.span(), format!("`{}` needs {wanted}, not {found}", item.key), help)
    }

    pub fn string<'i>(&mut self, item: Item<'i>) -> Option<&'i str> {
        item.value.get_ref().as_str().or_else(|| self.wrong_kind(item, "text", "put it in quotes"))
    }

    pub fn locate<T>(&self, item: Item<'_>, value: T) -> Located<T> {
        Located { value, span: self.source.span(item.value.span()) }
    }

    /// One of the scene's own tables, unchecked.
    pub fn top_level(&self, key: &str) -> Option<&'a DeTable<'a>> {
        self.top.get(key)?.get_ref().as_table()
    }

    /// Accepts these bytes even if TOML does not.
    pub fn pardon(&mut self, bytes: Range<usize>) {
        self.pardoned.push(bytes);
    }
}

/// The first syntax error of each line; the rest of a line's errors follow from its first.
fn syntax_faults(reader: &Reader<'_>, errors: &[toml::de::Error]) -> Vec<Diagnostic> {
    let text = reader.source.text();
    let mut by_line = BTreeMap::new();
    for error in errors.iter().take(MOST_FAULTS + reader.pardoned.len()) {
        let bytes = error.span().unwrap_or(0..0);
        if reader.pardoned.iter().any(|path| path.contains(&bytes.start)) {
            continue;
        }
        let start = text[..text.floor_char_boundary(bytes.start)].rfind('\n').map_or(0, |end| end + 1);
        by_line.entry(start).or_insert_with(|| {
            let fault = Diagnostic::new(&reader.source.span(bytes), error.message());
            match syntax_help(text[start..].lines().next().unwrap_or("")) {
                Some(help) => fault.with_help(help),
                None => fault,
            }
        });
    }
    by_line.into_values().collect()
}

/// The fix for what word processors and other languages' habits do to a line.
fn syntax_help(line: &str) -> Option<&'static str> {
    let line = line.split('#').next().unwrap_or(line);
    let comma_in_number = |around: &[u8]| matches!(around, [b'0'..=b'9', b',', b'0'..=b'9']);
    let bare_point = |around: &[u8]| matches!(around, [b' ' | b'=' | b'[' | b',' | b'-', b'.', b'0'..=b'9']);
    match line {
        _ if line.contains(['“', '”', '‘', '’']) => Some("use straight quotes: \""),
        _ if line.contains(['−', '–', '—']) => Some("use a plain hyphen for a minus sign: -"),
        _ if line.contains('\u{A0}') => Some("this line holds a no-break space; use a plain one"),
        _ if line.trim_start().starts_with("//") => Some("a comment starts with #"),
        _ if line.contains(':') && !line.contains('=') => Some("write `key = value`, with an equals sign"),
        _ if line.as_bytes().windows(3).any(bare_point) => Some("write a digit before the point: 0.5"),
        _ if !line.contains('[') && line.as_bytes().windows(3).any(comma_in_number) => {
            Some("decimals take a point, not a comma")
        }
        _ => None,
    }
}
