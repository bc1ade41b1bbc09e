//! USD's text format. It lists each attribute's frames together, so they are read back from the store.

use std::io::{self, SeekFrom, Write};

use super::layer::{Content, Data, Layer, Metadata, Prim, Property, Reel, Scalar, Type, Value};
use crate::Store;

/// A program that saves the file again drops the second line.
pub(super) const OPENING: &str = "#usda 1.0\n# Written by legwork\n";

pub(super) fn write(layer: &Layer, out: &mut dyn Write, store: &mut dyn Store) -> io::Result<()> {
    let mut text = Text { out, store, reel: layer.reel };
    let sublayers: Vec<_> = layer.sublayers.iter().map(|path| asset(path)).collect();
    let sublayers = (!sublayers.is_empty()).then(|| format!("subLayers = [{}]", sublayers.join(", ")));
    text.out.write_all(OPENING.as_bytes())?;
    text.metadata("", "", sublayers, &layer.metadata)?;
    writeln!(text.out)?;
    layer.prims.iter().try_for_each(|prim| text.prim(prim, ""))
}

struct Text<'a> {
    out: &'a mut dyn Write,
    store: &'a mut dyn Store,
    reel: Reel,
}

impl Text<'_> {
    /// In brackets after `gap`, if there is any.
    fn metadata(
        &mut self,
        gap: &str,
        indent: &str,
        lines: impl IntoIterator<Item = String>,
        metadata: &Metadata,
    ) -> io::Result<()> {
        let lines: Vec<_> = lines.into_iter().collect();
        if lines.is_empty() && metadata.is_empty() {
            return Ok(());
        }
        writeln!(self.out, "{gap}(")?;
        lines.iter().try_for_each(|line| writeln!(self.out, "{indent}    {line}"))?;
        for (name, value) in metadata {
            write!(self.out, "{indent}    {} = ", if *name == "documentation" { "doc" } else { name })?;
            self.value(value)?;
            writeln!(self.out)?;
        }
        write!(self.out, "{indent})")
    }

    fn prim(&mut self, prim: &Prim, indent: &str) -> io::Result<()> {
        let opening = if prim.kind.is_empty() { "class" } else { "def " };
        write!(self.out, "\n{indent}{opening}{} \"{}\"", prim.kind, prim.name)?;
        let schemas = (!prim.schemas.is_empty()).then(|| format!("prepend apiSchemas = {:?}", prim.schemas));
        let reference = prim.reference.as_ref().map(|path| format!("prepend references = <{path}>"));
        self.metadata(" ", indent, schemas.into_iter().chain(reference), &prim.metadata)?;
        writeln!(self.out, "\n{indent}{{")?;
        let deeper = format!("{indent}    ");
        prim.properties.iter().try_for_each(|property| self.property(property, &deeper))?;
        prim.children.iter().try_for_each(|child| self.prim(child, &deeper))?;
        writeln!(self.out, "{indent}}}")
    }

    fn property(&mut self, property: &Property, indent: &str) -> io::Result<()> {
        let Property { name, kind, content, metadata } = property;
        let spelt = kind.name;
        match content {
            Content::Nothing => write!(self.out, "{indent}{spelt} {name}")?,
            Content::Plain(value) | Content::Uniform(value) => {
                let uniform = if matches!(content, Content::Uniform(_)) { "uniform " } else { "" };
                write!(self.out, "{indent}{uniform}{spelt} {name} = ")?;
                self.value(value)?;
            }
            Content::Keys(keys) => {
                self.samples(property, indent, keys.len(), |text, key| {
                    write!(text.out, "{}: ", keys[key].0).and_then(|()| text.value(&keys[key].1))
                })?;
            }
            Content::Streamed { offset, elements } => {
                let (Reel { start, stride, frames }, mut bytes) =
                    (self.reel, vec![0; elements * kind.size()]);
                let first = start + offset + if kind.is_array() { 8 } else { 0 };
                self.samples(property, indent, frames, |text, frame| {
                    text.store.seek(SeekFrom::Start(first + frame as u64 * stride))?;
                    text.store.read_exact(&mut bytes)?;
                    write!(text.out, "{frame}: ").and_then(|()| text.numbers(*kind, &bytes))
                })?;
            }
            Content::Connection(path) => write!(self.out, "{indent}{spelt} {name}.connect = <{path}>")?,
            Content::Targets(paths) => write!(self.out, "{indent}rel {name} = [<{}>]", paths.join(">, <"))?,
        }
        self.metadata(" ", indent, None, metadata)?;
        writeln!(self.out)
    }

    fn samples(
        &mut self,
        Property { name, kind, .. }: &Property,
        indent: &str,
        count: usize,
        mut sample: impl FnMut(&mut Self, usize) -> io::Result<()>,
    ) -> io::Result<()> {
        writeln!(self.out, "{indent}{} {name}.timeSamples = {{", kind.name)?;
        for index in 0..count {
            write!(self.out, "{indent}    ")?;
            sample(self, index)?;
            writeln!(self.out, ",")?;
        }
        write!(self.out, "{indent}}}")
    }

    fn value(&mut self, Value { kind, data }: &Value) -> io::Result<()> {
        match data {
            Data::Numbers(bytes) => self.numbers(*kind, bytes),
            Data::Words(words) => {
                let spell = if kind.code == Type::ASSET.code { asset } else { quoted };
                list(self.out, kind.is_array().then_some(*b"[]"), words.iter(), |out, word| {
                    out.write_all(spell(word).as_bytes())
                })
            }
        }
    }

    fn numbers(&mut self, kind: Type, bytes: &[u8]) -> io::Result<()> {
        let size = kind.size() / kind.width;
        let tuple = |out: &mut dyn Write, bytes: &[u8]| {
            // The text has a quaternion's real part first.
            let (before, after) = bytes.split_at(if kind.name.starts_with("quat") { 3 * size } else { 0 });
            let scalars = after.chunks(size).chain(before.chunks(size));
            list(out, (kind.width > 1).then_some(*b"()"), scalars, |out, bytes| scalar(out, kind, bytes))
        };
        list(self.out, kind.is_array().then_some(*b"[]"), bytes.chunks(kind.size()), |out, element| {
            let is_matrix = kind.code == Type::MATRIX.code;
            list(out, is_matrix.then_some(*b"()"), element.chunks(4 * size), tuple)
        })
    }
}

fn list<T>(
    out: &mut dyn Write,
    brackets: Option<[u8; 2]>,
    items: impl Iterator<Item = T>,
    write: impl Fn(&mut dyn Write, T) -> io::Result<()>,
) -> io::Result<()> {
    brackets.iter().try_for_each(|pair| out.write_all(&pair[..1]))?;
    for (index, item) in items.enumerate() {
        out.write_all(if index > 0 { b", " } else { b"" })?;
        write(out, item)?;
    }
    brackets.iter().try_for_each(|pair| out.write_all(&pair[1..]))
}

/// In the fewest digits that read back as the same number.
fn scalar(out: &mut dyn Write, kind: Type, bytes: &[u8]) -> io::Result<()> {
    let bits = bytes.iter().rev().fold(0, |bits, &byte| (bits << 8) | u64::from(byte));
    match kind.scalar {
        _ if kind.code == Type::BOOL.code => write!(out, "{}", bits != 0),
        Scalar::Float => write!(out, "{:?}", f32::from_bits(bits as u32)),
        Scalar::Double => write!(out, "{:?}", f64::from_bits(bits)),
        // Only scales are halves, and they are positive and normal: the exponent needs no more than a new bias.
        Scalar::Half => write!(out, "{}", f32::from_bits(((bits as u32) << 13) + (112 << 23))),
        Scalar::Int | Scalar::Word => write!(out, "{}", bits as i32),
    }
}

fn quoted(word: &str) -> String {
    let escaped = word.chars().map(|letter| match letter {
        '"' | '\\' => format!("\\{letter}"),
        _ if letter.is_ascii_control() => format!("\\{:03o}", u32::from(letter)),
        _ => letter.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

fn asset(path: &str) -> String {
    if path.contains('@') { format!("@@@{}@@@", path.replace("@@@", "\\@@@")) } else { format!("@{path}@") }
}
