//! From text to a [`Scene`]: syntax, then each key, then what spans several tables.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::Value as Json;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::include::Library;
use crate::keys::{INCLUDES, Included, MOST_ACTORS, MOST_FRAMES};
use crate::rules::{Item, Rule};
use crate::table::{Keys, Table};
use crate::{Diagnostic, Error, Located, Scene, Source, Span, suggest};

/// The longest scene, in bytes. One of this size lists some 100,000 boxes.
const LONGEST_SCENE: usize = 8 << 20;

/// Faults past this many are not collected: a file with so many is no scene.
const MOST_FAULTS: usize = 1000;

/// The tables whose entries have names, which an included file can add to.
pub(crate) const NAMED_TABLES: [&str; 2] = ["character", "motion"];

impl Scene {
    /// Reads and checks a scene that includes no files. The error holds every fault that could be told apart.
    pub fn parse(source: &Source) -> Result<Self, Error> {
        Self::parse_with(source, |_| Err("this scene is read with no way to include files".into()))
    }

    /// As [`Scene::parse`], with what the scene includes. `read` gives the text of a file, or why it cannot.
    pub fn parse_with(
        source: &Source,
        mut read: impl FnMut(&Path) -> Result<String, String>,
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
        if self.source.text().len() > LONGEST_SCENE {
            let cause = format!("the scene is over the limit of {} MiB", LONGEST_SCENE >> 20);
            let fault =
                Diagnostic::new(&self.source.span(0..0), cause).with_help("put geometry in a mesh file");
            return (None, vec![fault]);
        }
        let mut reader = self.reader(library);
        let read = Table::<T>::OF.read(Item { key: "scene", value: &self.top }, &mut reader);
        // What was recovered from broken syntax is a guess, so its own faults would mislead.
        let broken = syntax_faults(&reader, &self.syntax);
        if broken.is_empty() { (read, reader.faults) } else { (None, broken) }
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

/// Spans of time that end before they begin.
fn faults_of_timing(scene: &Scene) -> impl Iterator<Item = Diagnostic> {
    let trims =
        scene.motions.values().filter_map(|motion| motion.trim.as_ref().filter(|trim| trim[0] > trim[1]));
    let layers = scene.actors.iter().flat_map(|actor| actor.play.iter().flatten());
    let ends = layers.filter_map(|layer| layer.end.as_ref().filter(|end| end.value <= layer.start));
    let trims = trims.map(|trim| (&trim.span, "`trim` ends before it begins", "give the earlier time first"));
    let ends =
        ends.map(|end| (&end.span, "the layer ends before it has played", "make `end` later than `start`"));
    let goals = scene.actors.iter().flat_map(|actor| actor.look_at.iter().chain(&actor.reach));
    let goals = goals.filter_map(|goal| goal.end.as_ref().filter(|end| end.value <= goal.start));
    let goals =
        goals.map(|end| (&end.span, "the goal ends before it begins", "make `end` later than `start`"));
    let ragdolls = scene.actors.iter().filter_map(|actor| actor.ragdoll.as_ref());
    let recoveries = ragdolls.filter_map(|it| it.recover.as_ref().filter(|time| time.value <= it.at));
    let recoveries = recoveries
        .map(|time| (&time.span, "it recovers before it is a ragdoll", "make `recover` later than `at`"));
    trims
        .chain(ends)
        .chain(goals)
        .chain(recoveries)
        .map(|(span, cause, help)| Diagnostic::new(span, cause).with_help(help))
}

/// Times and actors that a snapshot or an `expect` names, and the scene does not have.
fn faults_of_checks(scene: &Scene) -> impl Iterator<Item = Diagnostic> {
    let late =
        scene.snapshot.times.iter().flatten().filter(|time| time.value > *scene.duration).map(|time| {
            let fault = Diagnostic::new(
                &time.span,
                format!("the scene ends at {} s, before this time", *scene.duration),
            );
            fault.with_help("remove it, or raise `duration`")
        });
    let is_actor = |name: &str| {
        let member =
            name.rsplit_once('.').and_then(|(entry, member)| Some((entry, member.parse::<usize>().ok()?)));
        scene.actors.iter().any(|actor| match member {
            Some((entry, member)) if entry == *actor.name && member < actor.count.unwrap_or(0) => {
                name == format!("{entry}.{member}")
            }
            _ => *actor.name == name,
        })
    };
    let unknown = scene.snapshot.actors.iter().flatten().filter(move |name| !is_actor(name)).map(|name| {
        let help = suggest::suggestion(name, scene.actors.iter().map(|actor| actor.name.as_str()));
        Diagnostic::new(&name.span, format!("there is no actor named `{}`", **name)).with_help(help)
    });
    late.chain(unknown)
}

fn faults_across_tables(scene: &Scene) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    if scene.frames() > MOST_FRAMES {
        let cause = format!("{} frames are over the limit of {MOST_FRAMES}", scene.frames());
        faults.push(Diagnostic::new(&scene.duration.span, cause).with_help("lower `duration` or `fps`"));
    }
    if let Some(bounds) = &scene.nav.bounds
        && (0..3).any(|axis| bounds.min[axis] >= bounds.max[axis])
    {
        let fault = Diagnostic::new(&bounds.span, "`bounds` hold no space");
        faults.push(fault.with_help("make `min` less than `max` on every axis"));
    }
    if let Some(actor) =
        scene.actors.iter().find(|actor| actor.finds_its_way()).filter(|_| scene.level.is_empty())
    {
        let fault = Diagnostic::new(&actor.name.span, format!("`{}` has no level to stand on", *actor.name));
        faults.push(fault.with_help("add a floor: [[level]] with box = [20, 0.2, 20]"));
    }
    let idle =
        scene.actors.iter().filter(|actor| !actor.finds_its_way()).filter_map(|actor| actor.changes.first());
    faults.extend(idle.take(MOST_FAULTS).map(|change| {
        Diagnostic::new(&change.span, "an actor that only plays has no speed to change")
            .with_help("add `walk`, or fade to another layer")
    }));
    faults.extend(faults_of_timing(scene).take(MOST_FAULTS));
    for change in scene.actors.iter().filter(|actor| actor.fly.is_some()).flat_map(|actor| &actor.changes) {
        let turns = change.facing.is_some() || change.sidle.is_some();
        if (turns || change.gait.is_some() || change.lose_leg.is_some()) && faults.len() < MOST_FAULTS {
            let fault = Diagnostic::new(&change.span, "only the `speed` of a flier can change");
            faults.push(fault.with_help("keep `at` and `speed`"));
        }
    }
    faults.extend(faults_of_checks(scene).take(MOST_FAULTS));
    let mut taken = BTreeMap::new();
    let mut total = 0;
    for actor in &scene.actors {
        let fault = |cause: String, help: String| Diagnostic::new(&actor.name.span, cause).with_help(help);
        total += actor.count.unwrap_or(1);
        if total > MOST_ACTORS {
            let cause = format!("with `{}` the scene is over the limit of {MOST_ACTORS} actors", *actor.name);
            faults.push(fault(cause, "lower `count`".into()));
            break;
        }
        for name in actor.names() {
            if name == "level" {
                faults
                    .push(fault("`level` is the name of the level's node".into(), "rename the actor".into()));
            } else if let Some(first) = taken.insert(name.clone(), &actor.name.span)
                && faults.len() < MOST_FAULTS
            {
                let help = format!("rename this one or the one on line {}", first.line());
                faults.push(fault(format!("two actors are named `{name}`"), help));
                break;
            }
        }
    }
    if total <= MOST_ACTORS {
        faults.extend(scene.direction_faults().take(MOST_FAULTS));
    }
    faults
}
