//! Writes binary FBX 7.4, in centimetres with Y up.

mod body;
mod curves;
mod material;
mod mesh;
mod node;
mod paint;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use glam::{DVec3, Quat, Vec3};

pub use self::body::FbxPerformance;
use self::curves::{ROTATION, SCALING, TRANSLATION, euler, ticks};
use self::node::{Node, choice, double, integer, property, text, time, triple};
use crate::error::Result;
use crate::names::Names;
use crate::puppet::Look;
use crate::{Puppet, Scenery};

const CREATOR: &str = "legwork";

/// In a metre.
const CENTIMETRES: f64 = 100.0;

/// The id of what holds the topmost nodes.
const SCENE: i64 = 0;

/// The frame rates that FBX has a number for.
const TIME_MODES: [(f64, i32); 10] = [
    (120.0, 1),
    (100.0, 2),
    (60.0, 3),
    (50.0, 4),
    (48.0, 5),
    (30.0, 6),
    (25.0, 10),
    (24.0, 11),
    (96.0, 15),
    (72.0, 16),
];
const OTHER_TIME_MODE: i32 = 14;

/// Whether a file that starts so is FBX as legwork wrote it.
pub fn is_written_fbx(head: &[u8]) -> bool {
    let mark = [b"CreatorS", &(CREATOR.len() as u32).to_le_bytes()[..], CREATOR.as_bytes()].concat();
    head.starts_with(node::SIGNATURE) && head.windows(mark.len()).any(|bytes| bytes == mark)
}

/// One animation of an FBX file.
#[derive(Clone, Debug)]
pub struct FbxTake {
    /// Need not be unique.
    pub name: String,
    /// Frames a second.
    pub rate: f64,
    /// The first is at time 0.
    pub frames: usize,
}

impl FbxTake {
    fn end(&self) -> i64 {
        ticks(self.frames.saturating_sub(1) as f64, self.rate)
    }
}

/// Builds an FBX file out of a level and performing puppets.
pub struct FbxWriter {
    objects: Vec<Node>,
    connections: Vec<Node>,
    /// Each with the id of its layer.
    takes: Vec<(FbxTake, i64)>,
    /// The node that holds all others, and its place in centimetres.
    top: (i64, DVec3),
    materials: Vec<(Look, i64)>,
    material_names: Names,
    /// The id of each picture, by its name.
    videos: BTreeMap<String, i64>,
    copyrights: BTreeSet<String>,
}

impl fmt::Debug for FbxWriter {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("FbxWriter").field("objects", &self.objects.len()).finish_non_exhaustive()
    }
}

impl FbxWriter {
    /// A file with these takes, of which the first gives it its rate. All that is added lies about `origin`.
    pub fn new(takes: Vec<FbxTake>, origin: DVec3) -> Self {
        let mut writer = Self {
            objects: Vec::new(),
            connections: Vec::new(),
            takes: Vec::new(),
            top: (SCENE, origin * CENTIMETRES),
            materials: Vec::new(),
            material_names: Names::default(),
            videos: BTreeMap::new(),
            copyrights: BTreeSet::new(),
        };
        let mut names = Names::default();
        for mut take in takes {
            take.name = names.take(&plain(&take.name));
            let span = [
                ("LocalStart", 0),
                ("LocalStop", take.end()),
                ("ReferenceStart", 0),
                ("ReferenceStop", take.end()),
            ];
            let times = span.map(|(name, ticks)| time(name, ticks));
            let stack =
                writer.add(["AnimationStack", "AnimStack", ""], &take.name, |it| it.properties(times));
            let layer = writer.add(["AnimationLayer", "AnimLayer", ""], "BaseLayer", |it| it);
            writer.connect(layer, stack);
            writer.takes.push((take, layer));
        }
        // Keys are 32-bit, so they are kept near zero.
        if origin != DVec3::ZERO {
            writer.top.0 = writer.add_group("level origin", SCENE, writer.top.1);
        }
        writer
    }

    /// Adds a level, whose loose parts move in the first take.
    pub fn add_scenery(&mut self, Scenery { fixed, pieces }: &Scenery) {
        let mut names = Names::default();
        if fixed.surfaces.is_empty() && pieces.is_empty() {
            return;
        }
        let group = self.add_group(&names.take("level"), self.top.0, DVec3::ZERO);
        self.add_piece(&names.take("level_mesh"), fixed, group, Vec3::ZERO, Quat::IDENTITY);
        for piece in pieces {
            let model =
                self.add_piece(&names.take(&piece.name), &piece.shape, group, piece.place, piece.turn);
            let Some(model) = model.filter(|_| !self.takes.is_empty()) else { continue };
            let way =
                piece.way.iter().map(|&(time, place)| (time, (place.as_dvec3() * CENTIMETRES).to_array()));
            self.add_curves(0, model, TRANSLATION, &way.collect::<Vec<_>>());
            self.add_presence(0, model, &piece.presence);
        }
    }

    /// The file's bytes.
    pub fn finish(self) -> Result<Vec<u8>> {
        let first = self.takes.first().map(|(take, _)| take);
        let mut counts = BTreeMap::from([("GlobalSettings", 1)]);
        self.objects.iter().for_each(|object| *counts.entry(object.name).or_insert(0) += 1);
        let kinds =
            counts.iter().map(|(&kind, &count)| Node::new("ObjectType").field(kind).with("Count", count));
        let definitions = Node::new("Definitions")
            .with("Version", 100)
            .with("Count", counts.values().sum::<i32>())
            .children(kinds);

        let active = text("ActiveAnimStackName", first.map_or("", |take| &take.name));
        let document = Node::new("Document").field(1_i64).field("Scene").field("Scene");
        let document = document.properties([property("SourceObject", ["object", "", ""]), active]);
        let takes = self.takes.iter().map(|(take, _)| {
            let spans =
                ["LocalTime", "ReferenceTime"].map(|name| Node::new(name).field(0_i64).field(take.end()));
            Node::new("Take")
                .field(&*take.name)
                .with("FileName", &*format!("{}.tak", take.name))
                .children(spans)
        });
        node::file([
            header(&Vec::from_iter(self.copyrights).join("\n")),
            Node::new("FileId").field(&node::FILE_ID[..]),
            Node::new("CreationTime").field(node::CREATION_TIME),
            Node::new("Creator").field(CREATOR),
            settings(first),
            Node::new("Documents").with("Count", 1).children([document.with("RootNode", SCENE)]),
            Node::new("References"),
            definitions,
            Node::new("Objects").children(self.objects),
            Node::new("Connections").children(self.connections),
            Node::new("Takes").with("Current", first.map_or("", |take| &take.name)).children(takes),
        ])
    }

    /// Adds an object, and gives its id. `kind` is its node's name, its class and its subclass.
    fn add(&mut self, kind: [&'static str; 3], name: &str, fill: impl FnOnce(Node) -> Node) -> i64 {
        /// Above the document's and the scene's.
        const FIRST_ID: i64 = 1000;
        let (id, [node, class, subclass]) = (FIRST_ID + self.objects.len() as i64, kind);
        let name = format!("{}\0\x01{class}", plain(name));
        self.objects.push(fill(Node::new(node).field(id).field(&*name).field(subclass)));
        id
    }

    fn connect(&mut self, child: i64, parent: i64) {
        self.connections.push(Node::new("C").field("OO").field(child).field(parent));
    }

    fn connect_to_property(&mut self, child: i64, parent: i64, property: &str) {
        self.connections.push(Node::new("C").field("OP").field(child).field(parent).field(property));
    }

    /// Adds a node of the hierarchy, at a place in centimetres. Its turn at rest is what Maya calls a joint's
    /// orient, so that its keyed angles are small, and far from gimbal lock.
    fn add_model(
        &mut self,
        subclass: &'static str,
        name: &str,
        parent: i64,
        place: DVec3,
        turn: Quat,
    ) -> i64 {
        /// Scale passes down as in a matrix.
        const PLAIN_INHERITANCE: i32 = 1;
        let keyable = |name, values| triple(name, [name, "", "A"], values);
        let properties = [
            triple("PreRotation", ["Vector3D", "Vector", ""], euler(turn, [0.0; 3])),
            property("RotationActive", ["bool", "", ""]).field(1),
            choice("InheritType", PLAIN_INHERITANCE),
            integer("DefaultAttributeIndex", 0),
            keyable(TRANSLATION.property, place.to_array()),
            keyable(ROTATION.property, [0.0; 3]),
            keyable(SCALING.property, [1.0; 3]),
        ];
        let model = self.add(["Model", "Model", subclass], name, |it| {
            it.with("Version", 232).properties(properties).with("Shading", true).with("Culling", "CullingOff")
        });
        self.connect(model, parent);
        model
    }

    fn add_group(&mut self, name: &str, parent: i64, place: DVec3) -> i64 {
        let model = self.add_model("Null", name, parent, place, Quat::IDENTITY);
        let attribute =
            self.add(["NodeAttribute", "NodeAttribute", "Null"], name, |it| it.with("TypeFlags", "Null"));
        self.connect(attribute, model);
        model
    }

    fn add_piece(&mut self, name: &str, shape: &Puppet, parent: i64, place: Vec3, turn: Quat) -> Option<i64> {
        let surface = shape.surfaces.first()?;
        let model = self.add_model("Mesh", name, parent, place.as_dvec3() * CENTIMETRES, turn);
        self.add_geometry(model, name, surface, &shape.looks, CENTIMETRES);
        Some(model)
    }
}

/// Without the control characters that part a name from its class.
fn plain(name: &str) -> String {
    name.replace(char::is_control, "_")
}

fn header(copyright: &str) -> Node {
    let stamp = [("Version", 1000), ("Year", 1970), ("Month", 1), ("Day", 1), ("Hour", 10)];
    let stamp = stamp.into_iter().chain(["Minute", "Second", "Millisecond"].map(|name| (name, 0)));
    let notes = ["Title", "Subject", "Author", "Keywords", "Revision"].map(|name| Node::new(name).field(""));
    let notes = Node::new("MetaData").with("Version", 100).children(notes).with("Comment", copyright);
    let about = Node::new("SceneInfo").field("GlobalInfo\0\x01SceneInfo").field("UserData");
    let about = about.with("Type", "UserData").with("Version", 100).children([notes]);
    Node::new("FBXHeaderExtension")
        .with("FBXHeaderVersion", 1003)
        .with("FBXVersion", node::VERSION)
        .with("EncryptionType", 0)
        .children([stamp.fold(Node::new("CreationTimeStamp"), |node, (name, value)| node.with(name, value))])
        .with("Creator", CREATOR)
        .children([about.properties([text("Original|ApplicationName", CREATOR)])])
}

fn settings(take: Option<&FbxTake>) -> Node {
    let rate = take.map_or(30.0, |take| take.rate);
    // A clip's rate may be the inverse of a frame time that was rounded.
    let mode = TIME_MODES.iter().find(|(known, _)| (known - rate).abs() < 1e-4 * rate);
    let axes = [("UpAxis", 1), ("FrontAxis", 2), ("CoordAxis", 0), ("OriginalUpAxis", 1)];
    let axes =
        axes.into_iter().flat_map(|(name, axis)| [integer(name, axis), integer(&format!("{name}Sign"), 1)]);
    Node::new("GlobalSettings").with("Version", 1000).properties(axes.chain([
        double("UnitScaleFactor", 1.0),
        double("OriginalUnitScaleFactor", 1.0),
        choice("TimeMode", mode.map_or(OTHER_TIME_MODE, |mode| mode.1)),
        time("TimeSpanStart", 0),
        time("TimeSpanStop", take.map_or(0, FbxTake::end)),
        double("CustomFrameRate", mode.map_or(rate, |mode| mode.0)),
    ]))
}
