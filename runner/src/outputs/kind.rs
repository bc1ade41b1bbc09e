//! Telling what kind of file is already in an output's place.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use legwork_formats::{is_written_bvh, is_written_fbx, is_written_usd};
use legwork_motion::MappingFile;
use legwork_scene::{Scene, Source};
use legwork_skeleton::RigFile;
use legwork_stage::files::read_text;
use legwork_stage::retarget::Format;
use legwork_stage::snapshot::Snapshot;
use serde::Deserialize;
use serde_json::Value;

use crate::inputs::Inputs;

/// The bytes that are read to find a file's signature.
const HEAD: u64 = 1024;
/// Where a GLB's JSON starts: after the file's header and that of its first chunk.
const GLB_JSON: u64 = 20;

/// A kind of file. An output replaces only one of its own kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Scene,
    Rig,
    Mapping,
    Schema,
    Report,
    Junit,
    Snapshot,
    Motion,
    Bake,
    Moves,
    Poses,
    Png,
    Gif,
    /// One that legwork wrote.
    Bvh,
    /// A BVH file that another program wrote, such as a capture.
    Capture,
    /// One that legwork wrote.
    Glb,
    /// One that legwork wrote.
    Fbx,
    /// One that legwork wrote, binary or text.
    Usd,
    /// An image that a USD file refers to. Its name has its checksum, so it never needs replacing.
    Texture,
    /// A GLB, FBX or USD file that another program wrote, and legwork could not make again.
    Model,
    /// Any other JSON.
    Json,
}

/// What files of a kind start with, after any blanks.
const SIGNATURES: [(&str, Kind); 12] = [
    ("\u{FFFD}PNG", Kind::Png),
    ("GIF8", Kind::Gif),
    ("HIERARCHY", Kind::Capture),
    ("Kaydara FBX", Kind::Model),
    ("; FBX", Kind::Model),
    ("PXR-USDC", Kind::Model),
    ("#usda", Kind::Model),
    ("LWMOTION", Kind::Motion),
    ("LEGWKNAV", Kind::Bake),
    ("LWMOVES", Kind::Moves),
    ("LEGWKPOS", Kind::Poses),
    (Snapshot::HEADER, Kind::Snapshot),
];

impl From<Format> for Kind {
    fn from(format: Format) -> Self {
        match format {
            Format::Bvh => Self::Bvh,
            Format::Fbx => Self::Fbx,
            _ => Self::Glb,
        }
    }
}

impl Kind {
    /// What messages call it, and how the names end that only files of this kind have.
    fn about(self) -> (&'static str, Option<&'static str>) {
        match self {
            Self::Scene => ("a scene", None),
            Self::Rig => ("a rig file", None),
            Self::Mapping => ("a mapping file", None),
            Self::Schema => ("a scene's schema", None),
            Self::Report => ("a report", Some("report.json")),
            Self::Junit => ("a JUnit report", None),
            Self::Snapshot => ("a snapshot", None),
            Self::Motion => ("a motion file", Some(".motion")),
            Self::Bake => ("a nav bake", Some(".nav")),
            Self::Moves => ("a database of moves", Some(".moves")),
            Self::Poses => ("a pose cache", Some(".poses")),
            Self::Png => ("a PNG picture", Some(".png")),
            Self::Gif => ("a GIF", Some(".gif")),
            Self::Bvh => ("a BVH clip of legwork's", None),
            Self::Capture => ("a BVH clip from another program", None),
            Self::Glb => ("a GLB of legwork's", Some(".glb")),
            Self::Fbx => ("an FBX file of legwork's", None),
            Self::Usd => ("a USD file of legwork's", None),
            Self::Texture => ("a texture", None),
            Self::Model => ("a model from another program", None),
            Self::Json => ("a JSON file of another kind", None),
        }
    }

    pub fn noun(self) -> &'static str {
        self.about().0
    }

    /// What the regular file at `path` is, in words, if writing one of this kind there would lose it.
    pub(super) fn would_destroy(self, path: &Path) -> io::Result<Option<&'static str>> {
        let (mut file, mut head) = (File::open(path)?, Vec::new());
        file.by_ref().take(HEAD).read_to_end(&mut head)?;
        let found = if head.starts_with(b"glTF") { glb_kind(file) } else { self.recognise(&head, path) };
        let name = path.to_string_lossy().to_lowercase();
        Ok(match found {
            Some(found) => (found != self).then(|| found.noun()),
            // An empty file holds nothing to lose, and one with this kind's name is a damaged one.
            None if head.is_empty() || self.about().1.is_some_and(|end| name.ends_with(end)) => None,
            None => Some("a damaged file or one of another kind"),
        })
    }

    fn recognise(self, head: &[u8], path: &Path) -> Option<Self> {
        if is_written_fbx(head) {
            return Some(Self::Fbx);
        } else if is_written_usd(head) {
            return Some(Self::Usd);
        }
        let head = String::from_utf8_lossy(head);
        if is_written_bvh(&head) {
            return Some(Self::Bvh);
        }
        let head = head.trim_start_matches('\u{FEFF}').trim_start();
        if let Some(&(_, kind)) = SIGNATURES.iter().find(|(signature, _)| head.starts_with(signature)) {
            return Some(kind);
        } else if head.starts_with('<') && head.contains("<testsuite") {
            return Some(Self::Junit);
        } else if head.starts_with('{')
            && ["\"format\"", "\"frames\"", "\"digest\""].iter().all(|key| head.contains(key))
        {
            // A crowd's is too long to parse just for this.
            return Some(Self::Report);
        }
        // Read apart from the command's inputs, since it may be there to be replaced.
        let text = read_text(path, &Inputs::default()).ok()?;
        let json = serde_json::from_str::<Value>(&text).ok();
        let fits = |kind: &Self| match kind {
            Self::Rig => RigFile::parse(&text).is_ok(),
            Self::Mapping => MappingFile::parse(&text).is_ok(),
            Self::Snapshot => text.lines().any(|line| line.starts_with(Snapshot::HEADER)),
            Self::Schema => json.as_ref().is_some_and(|json| json["properties"]["character"].is_object()),
            Self::Json => json.is_some(),
            Self::Scene => Scene::is_meant_by(&Source::new(path, &text)),
            _ => false,
        };
        // Its own kind first: `format = 1` alone is both a rig file and a mapping file.
        [self, Self::Rig, Self::Mapping, Self::Schema, Self::Json, Self::Scene].into_iter().find(fits)
    }
}

/// `None` for a damaged one.
fn glb_kind(mut file: File) -> Option<Kind> {
    #[derive(Deserialize)]
    struct Document {
        asset: Value,
    }
    file.seek(SeekFrom::Start(GLB_JSON)).ok()?;
    let document = Document::deserialize(&mut serde_json::Deserializer::from_reader(BufReader::new(file)));
    let is_ours = document.ok()?.asset["generator"].as_str().is_some_and(|name| name.starts_with("legwork"));
    Some(if is_ours { Kind::Glb } else { Kind::Model })
}
