//! A USD layer in memory, as far as legwork writes one. Poses are not in it: they lie in a store, frame after frame.

use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scalar {
    Int,
    Half,
    Float,
    Double,
    /// Tokens, strings and asset paths.
    Word,
}

/// The type of an attribute.
#[derive(Clone, Copy)]
pub(super) struct Type {
    /// As the text format spells it, with `[]` after an array's.
    pub name: &'static str,
    /// The binary format's number for one element.
    pub code: u8,
    pub scalar: Scalar,
    /// The scalars in one element.
    pub width: usize,
}

impl Type {
    pub const TOKEN: Self = Self::new("token", 11, Scalar::Word, 1);
    pub const TOKENS: Self = Self::TOKEN.named("token[]");
    pub const STRING: Self = Self::new("string", 10, Scalar::Word, 1);
    pub const ASSET: Self = Self::new("asset", 12, Scalar::Word, 1);
    pub const BOOL: Self = Self::new("bool", 1, Scalar::Int, 1);
    pub const INT: Self = Self::new("int", 3, Scalar::Int, 1);
    pub const INTS: Self = Self::INT.named("int[]");
    pub const FLOAT: Self = Self::new("float", 8, Scalar::Float, 1);
    pub const FLOATS: Self = Self::FLOAT.named("float[]");
    pub const DOUBLE: Self = Self::new("double", 9, Scalar::Double, 1);
    pub const DOUBLE3: Self = Self::new("double3", 23, Scalar::Double, 3);
    pub const FLOAT2: Self = Self::new("float2", 20, Scalar::Float, 2);
    pub const FLOAT3: Self = Self::new("float3", 24, Scalar::Float, 3);
    pub const FLOAT3S: Self = Self::FLOAT3.named("float3[]");
    pub const FLOAT4: Self = Self::new("float4", 28, Scalar::Float, 4);
    pub const COLOUR: Self = Self::FLOAT3.named("color3f");
    pub const HALF3S: Self = Self::new("half3[]", 25, Scalar::Half, 3);
    /// Stored as x, y, z, w.
    pub const QUATS: Self = Self::new("quatf[]", 17, Scalar::Float, 4);
    /// Likewise. USD turns a prim by the arc cosine of w, which in 32 bits would step by 0.04 degrees near zero.
    pub const QUAT: Self = Self::new("quatd", 16, Scalar::Double, 4);
    pub const MATRIX: Self = Self::new("matrix4d", 15, Scalar::Double, 16);
    pub const MATRICES: Self = Self::MATRIX.named("matrix4d[]");

    const fn new(name: &'static str, code: u8, scalar: Scalar, width: usize) -> Self {
        Self { name, code, scalar, width }
    }

    /// The same elements in an array, or in a role such as `point3f`.
    pub const fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    pub fn is_array(self) -> bool {
        self.name.ends_with(']')
    }

    /// Of one element, in bytes.
    pub fn size(self) -> usize {
        self.width
            * match self.scalar {
                Scalar::Half => 2,
                Scalar::Double => 8,
                _ => 4,
            }
    }
}

/// Clones share their data.
#[derive(Clone)]
pub(super) struct Value {
    pub kind: Type,
    pub data: Data,
}

#[derive(Clone)]
pub(super) enum Data {
    /// Little-endian.
    Numbers(Arc<[u8]>),
    Words(Arc<[String]>),
}

impl Value {
    pub fn numbers<const N: usize>(kind: Type, scalars: impl IntoIterator<Item = [u8; N]>) -> Self {
        Self { kind, data: Data::Numbers(scalars.into_iter().collect::<Vec<_>>().as_flattened().into()) }
    }

    pub fn ints(kind: Type, values: impl IntoIterator<Item = u32>) -> Self {
        Self::numbers(kind, values.into_iter().map(u32::to_le_bytes))
    }

    pub fn floats(kind: Type, values: impl IntoIterator<Item = f32>) -> Self {
        Self::numbers(kind, values.into_iter().map(f32::to_le_bytes))
    }

    pub fn doubles(kind: Type, values: impl IntoIterator<Item = f64>) -> Self {
        Self::numbers(kind, values.into_iter().map(f64::to_le_bytes))
    }

    pub fn words<S: AsRef<str>>(kind: Type, words: impl IntoIterator<Item = S>) -> Self {
        // The binary format ends each word with a zero.
        Self { kind, data: Data::Words(words.into_iter().map(|it| it.as_ref().replace('\0', "")).collect()) }
    }

    pub fn token(word: &str) -> Self {
        Self::words(Type::TOKEN, [word])
    }

    pub fn string(text: &str) -> Self {
        Self::words(Type::STRING, [text])
    }

    pub fn yes() -> Self {
        Self::ints(Type::BOOL, [1])
    }
}

/// Where the frames lie in the store. Each is as long as any other, so nothing need be remembered of one.
#[derive(Clone, Copy, Default)]
pub(super) struct Reel {
    pub start: u64,
    pub stride: u64,
    pub frames: usize,
}

/// What an attribute or a relationship holds.
pub(super) enum Content {
    /// It is only declared, as a shader's output is.
    Nothing,
    Plain(Value),
    Uniform(Value),
    Keys(Vec<(f64, Value)>),
    /// A value in every frame, at this offset in it and as the binary format stores it: an array follows its length.
    Streamed {
        offset: u64,
        elements: usize,
    },
    /// The path of another attribute.
    Connection(String),
    /// The paths of prims. This alone makes a relationship.
    Targets(Vec<String>),
}

pub(super) type Metadata = Vec<(&'static str, Value)>;

pub(super) struct Property {
    pub name: String,
    pub kind: Type,
    pub content: Content,
    pub metadata: Metadata,
}

#[derive(Default)]
pub(super) struct Prim {
    pub name: String,
    /// Empty for a class, which is drawn only where it is referred to.
    pub kind: &'static str,
    pub schemas: Vec<&'static str>,
    /// The path of a prim in the same stage.
    pub reference: Option<String>,
    pub metadata: Metadata,
    pub properties: Vec<Property>,
    pub children: Vec<Prim>,
}

impl Prim {
    pub fn new(kind: &'static str, name: &str) -> Self {
        Self { name: name.to_owned(), kind, ..Self::default() }
    }

    /// Keeps the name that its identifier was made from.
    pub fn shown_as(mut self, name: &str) -> Self {
        self.metadata.extend((name != self.name).then(|| ("displayName", Value::string(name))));
        self
    }

    pub fn add(&mut self, name: &str, kind: Type, content: Content) -> &mut Metadata {
        let index = self.properties.len();
        self.properties.push(Property { name: name.to_owned(), kind, content, metadata: Vec::new() });
        &mut self.properties[index].metadata
    }

    pub fn set(&mut self, name: &str, value: Value) -> &mut Metadata {
        self.add(name, value.kind, Content::Plain(value))
    }

    pub fn set_uniform(&mut self, name: &str, value: Value) {
        self.add(name, value.kind, Content::Uniform(value));
    }

    pub fn set_primvar(&mut self, name: &str, interpolation: &str, value: Value) -> &mut Metadata {
        let metadata = self.set(name, value);
        metadata.push(("interpolation", Value::token(interpolation)));
        metadata
    }

    pub fn relate(&mut self, name: &str, targets: Vec<String>) {
        self.add(name, Type::TOKEN, Content::Targets(targets));
    }
}

#[derive(Default)]
pub(super) struct Layer {
    pub metadata: Metadata,
    /// The strongest first.
    pub sublayers: Vec<String>,
    pub prims: Vec<Prim>,
    pub reel: Reel,
}
