//! FBX's tree of nodes, in the binary layout of version 7.4.

use crate::error::{Result, fail};

pub(super) const VERSION: i32 = 7400;
pub(super) const SIGNATURE: &[u8] = b"Kaydara FBX Binary  \0\x1a\0";

/// Autodesk's reader derives a file's id and its footer from its time of creation, and refuses a file in which
/// they disagree. One known set serves every file, and keeps the clock out of it.
pub(super) const CREATION_TIME: &str = "1970-01-01 10:00:00:000";
pub(super) const FILE_ID: [u8; 16] = 0x28b3_2aeb_b624_ccc2_bfc8_b02a_a92b_fcf1_u128.to_be_bytes();
const FOOTER_ID: [u8; 16] = 0xfabc_ab09_d0c8_d466_b176_fb83_1cf7_267e_u128.to_be_bytes();
const LAST_BYTES: [u8; 16] = 0xf85a_8c6a_def5_d97e_ece9_0ce3_758f_290b_u128.to_be_bytes();

/// Ends a list of nodes.
const NO_NODE: [u8; 13] = [0; 13];

/// A shorter array, in bytes, gains nothing by compression.
const LEAST_COMPRESSED: usize = 256;

/// What a node can hold.
pub(super) trait Field {
    fn encode(self, bytes: &mut Vec<u8>);
}

macro_rules! numbers {
    ($($number:ty: $lone:literal $array:literal),*) => {$(
        impl Field for $number {
            fn encode(self, bytes: &mut Vec<u8>) {
                bytes.push($lone);
                bytes.extend(self.to_le_bytes());
            }
        }

        impl Field for Vec<$number> {
            fn encode(self, bytes: &mut Vec<u8>) {
                let (count, plain) = (self.len(), self.into_iter().map(<$number>::to_le_bytes));
                array($array, count, plain.collect::<Vec<_>>().as_flattened(), bytes);
            }
        }
    )*};
}
numbers!(i32: b'I' b'i', i64: b'L' b'l', f32: b'F' b'f', f64: b'D' b'd');

fn array(code: u8, count: usize, plain: &[u8], bytes: &mut Vec<u8>) {
    const QUICKEST: u8 = 1;
    let packed = (plain.len() >= LEAST_COMPRESSED)
        .then(|| miniz_oxide::deflate::compress_to_vec_zlib(plain, QUICKEST));
    let stored = packed.as_deref().unwrap_or(plain);
    bytes.push(code);
    bytes.extend(
        [count, packed.is_some().into(), stored.len()].map(|it| (it as u32).to_le_bytes()).as_flattened(),
    );
    bytes.extend(stored);
}

fn counted(code: u8, contents: &[u8], bytes: &mut Vec<u8>) {
    bytes.push(code);
    bytes.extend((contents.len() as u32).to_le_bytes());
    bytes.extend(contents);
}

impl Field for &str {
    fn encode(self, bytes: &mut Vec<u8>) {
        counted(b'S', self.as_bytes(), bytes);
    }
}

impl Field for &[u8] {
    fn encode(self, bytes: &mut Vec<u8>) {
        counted(b'R', self, bytes);
    }
}

impl Field for bool {
    fn encode(self, bytes: &mut Vec<u8>) {
        bytes.extend([b'C', self.into()]);
    }
}

pub(super) struct Node {
    pub name: &'static str,
    count: u32,
    fields: Vec<u8>,
    children: Vec<Node>,
}

impl Node {
    pub fn new(name: &'static str) -> Self {
        Self { name, count: 0, fields: Vec::new(), children: Vec::new() }
    }

    pub fn field(mut self, field: impl Field) -> Self {
        field.encode(&mut self.fields);
        self.count += 1;
        self
    }

    pub fn children(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }

    /// With a child that holds one field.
    pub fn with(self, name: &'static str, field: impl Field) -> Self {
        self.children([Self::new(name).field(field)])
    }

    pub fn properties(self, properties: impl IntoIterator<Item = Self>) -> Self {
        self.children([Self::new("Properties70").children(properties)])
    }

    fn write(self, bytes: &mut Vec<u8>) {
        let start = bytes.len();
        bytes.extend([0, self.count, self.fields.len() as u32].map(u32::to_le_bytes).as_flattened());
        bytes.push(self.name.len() as u8);
        bytes.extend(self.name.as_bytes());
        bytes.extend(self.fields);
        // Autodesk's reader skips a layer of animation that has no list, even an empty one.
        if !self.children.is_empty() || self.count == 0 || self.name == "AnimationLayer" {
            self.children.into_iter().for_each(|child| child.write(bytes));
            bytes.extend(NO_NODE);
        }
        let end = bytes.len() as u32;
        bytes[start..start + 4].copy_from_slice(&end.to_le_bytes());
    }
}

/// A property with no value yet. `kind` is its type, its label and its flags, of which `A` lets it be keyed.
pub(super) fn property(name: &str, kind: [&str; 3]) -> Node {
    kind.into_iter().fold(Node::new("P").field(name), Node::field)
}

pub(super) fn integer(name: &str, value: i32) -> Node {
    property(name, ["int", "Integer", ""]).field(value)
}

pub(super) fn choice(name: &str, value: i32) -> Node {
    property(name, ["enum", "", ""]).field(value)
}

pub(super) fn double(name: &str, value: f64) -> Node {
    property(name, ["double", "Number", ""]).field(value)
}

/// One that can be keyed.
pub(super) fn number(name: &str, value: impl Into<f64>) -> Node {
    property(name, ["Number", "", "A"]).field(value.into())
}

pub(super) fn triple(name: &str, kind: [&str; 3], values: [f64; 3]) -> Node {
    values.into_iter().fold(property(name, kind), Node::field)
}

pub(super) fn time(name: &str, ticks: i64) -> Node {
    property(name, ["KTime", "Time", ""]).field(ticks)
}

pub(super) fn text(name: &str, value: &str) -> Node {
    property(name, ["KString", "", ""]).field(value)
}

pub(super) fn file(nodes: impl IntoIterator<Item = Node>) -> Result<Vec<u8>> {
    let mut bytes = [SIGNATURE, &VERSION.to_le_bytes()].concat();
    nodes.into_iter().for_each(|node| node.write(&mut bytes));
    bytes.extend([&NO_NODE[..], &FOOTER_ID, &[0; 4]].concat());
    bytes.resize((bytes.len() + 1).next_multiple_of(16), 0);
    bytes.extend([&VERSION.to_le_bytes()[..], &[0; 120], &LAST_BYTES].concat());
    if i32::try_from(bytes.len()).is_err() {
        fail!("the file would take {} MB, and FBX holds at most 2 GB", bytes.len() / 1_000_000);
    }
    Ok(bytes)
}
