//! USD's binary format, "crate" 0.8, which every USD since 2018 reads.
//!
//! A file is a header, then values in any order, then tables that point at them. So poses can be written as
//! they are made, and the rest after the last.

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::Arc;

use super::layer::{Content, Data, Layer, Metadata, Prim, Property, Reel, Scalar, Type, Value};

const SIGNATURE: &[u8] = b"PXR-USDC";
const VERSION: [u8; 8] = [0, 8, 0, 0, 0, 0, 0, 0];
/// Follows USD's header, where nothing points, with a copy of the place of the tables. A program that saves
/// changes into the file moves those, and so it is then no longer legwork's to replace.
const MAKER: &[u8] = b"legwork\0";
/// In bytes: USD's 88, and the maker's mark.
pub(super) const HEADER: usize = 104;

/// The flags of a value's 64-bit handle, above its type. Below that is its offset, or the value itself.
const IS_ARRAY: u64 = 1 << 63;
const IS_INLINE: u64 = 1 << 62;
const IS_COMPRESSED: u64 = 1 << 61;
/// Readers expect a shorter array of integers to be plain.
const LEAST_COMPRESSED: usize = 16;

/// The types that only fields have.
const TOKEN_LIST: u8 = 32;
const PATH_LIST: u8 = 34;
const REFERENCE_LIST: u8 = 35;
const TOKEN_VECTOR: u8 = 41;
const SPECIFIER: u8 = 42;
const VARIABILITY: u8 = 44;
const TIME_SAMPLES: u8 = 46;
const DOUBLE_VECTOR: u8 = 48;
const LAYER_OFFSETS: u8 = 49;
const STRING_VECTOR: u8 = 50;

/// How a list's items act on those of weaker layers.
const EXPLICIT: u8 = 0b11;
const PREPENDED: u8 = 1 << 5;

/// The kinds of spec.
const ATTRIBUTE: u32 = 1;
const PRIM: u32 = 6;
const ROOT: u32 = 7;
const RELATIONSHIP: u32 = 8;

pub(super) fn header(contents: u64) -> Vec<u8> {
    let contents = contents.to_le_bytes();
    [SIGNATURE, &VERSION, &contents, &[0; 64], MAKER, &contents].concat()
}

pub(super) fn is_ours(head: &[u8]) -> bool {
    let contents = head.get(16..).and_then(<[u8]>::first_chunk).map(|&bytes| u64::from_le_bytes(bytes));
    contents.is_some_and(|contents| head.starts_with(&header(contents)))
}

/// Writes all but the header and the frames, from `position` on. Gives the place of the table of contents.
pub(super) fn write(layer: &Layer, out: &mut dyn Write, position: u64) -> io::Result<u64> {
    let mut file = File { out, position, reel: layer.reel, tables: Tables::default() };
    // A property's path holds its name's number negated, so none may have number 0.
    file.token("");
    file.list_paths(String::new(), 0, &[], &layer.prims, false);

    let mut fields = file.metadata(&layer.metadata)?;
    if !layer.sublayers.is_empty() {
        let names: Vec<_> = layer.sublayers.iter().map(|name| file.string(name)).collect();
        let unshifted = [0f64, 1.0].map(f64::to_le_bytes).repeat(names.len());
        fields.push(("subLayers", file.indices(STRING_VECTOR, &[], &names)?));
        fields
            .push(("subLayerOffsets", file.put(LAYER_OFFSETS, &[&count(&names), unshifted.as_flattened()])?));
    }
    file.children(&mut fields, "primChildren", layer.prims.iter().map(|prim| &prim.name))?;
    file.spec(ROOT, &fields);
    layer.prims.iter().try_for_each(|prim| file.prim(prim))?;
    file.finish()
}

struct File<'a> {
    out: &'a mut dyn Write,
    position: u64,
    reel: Reel,
    tables: Tables,
}

/// The maps are only looked in, so their order is not in the file.
#[derive(Default)]
struct Tables {
    /// Each ended by a zero.
    token_text: Vec<u8>,
    tokens: HashMap<String, u32>,
    /// The token of each.
    strings: Vec<u32>,
    /// Each a name and a value.
    fields: Vec<(u32, u64)>,
    field_numbers: HashMap<(u32, u64), u32>,
    /// The fields of each spec, ended by all ones.
    field_sets: Vec<u32>,
    /// The last name of each path, and the way to the next, depth first. Specs come in the same order.
    path_names: Vec<u32>,
    path_jumps: Vec<u32>,
    paths: HashMap<String, u32>,
    spec_sets: Vec<u32>,
    spec_kinds: Vec<u32>,
    /// The handle of each array that is written, by its address: all actors of a character share theirs.
    shared: HashMap<usize, u64>,
    every_frame: Option<u64>,
}

fn handle(code: u8, payload: u64) -> u64 {
    (u64::from(code) << 48) | payload
}

fn inline(code: u8, value: u32) -> u64 {
    IS_INLINE | handle(code, value.into())
}

fn count<T>(items: &[T]) -> [u8; 8] {
    (items.len() as u64).to_le_bytes()
}

type Fields = Vec<(&'static str, u64)>;

impl File<'_> {
    fn token(&mut self, word: &str) -> u32 {
        let Tables { tokens, token_text, .. } = &mut self.tables;
        tokens.get(word).copied().unwrap_or_else(|| {
            token_text.extend(word.bytes().chain([0]));
            tokens.insert(word.to_owned(), tokens.len() as u32);
            tokens.len() as u32 - 1
        })
    }

    fn string(&mut self, text: &str) -> u32 {
        let token = self.token(text);
        self.tables.strings.push(token);
        self.tables.strings.len() as u32 - 1
    }

    fn path(&self, path: &str) -> io::Result<u32> {
        self.tables.paths.get(path).copied().ok_or_else(|| io::Error::other(format!("nothing is at {path}")))
    }

    /// Numbers a path and all below it.
    fn list_paths(
        &mut self,
        path: String,
        name: u32,
        properties: &[Property],
        prims: &[Prim],
        goes_on: bool,
    ) {
        let (first, mut left) = (self.tables.path_names.len(), properties.len() + prims.len());
        self.tables.path_names.push(name);
        self.tables.path_jumps.push(0);
        for property in properties {
            left -= 1;
            let name = self.token(&property.name).wrapping_neg();
            self.list_paths(format!("{path}.{}", property.name), name, &[], &[], left > 0);
        }
        for prim in prims {
            left -= 1;
            let name = self.token(&prim.name);
            self.list_paths(
                format!("{path}/{}", prim.name),
                name,
                &prim.properties,
                &prim.children,
                left > 0,
            );
        }
        // Its first child comes next, or else its sibling. With both, the jump leads to the sibling.
        self.tables.path_jumps[first] = match (self.tables.path_names.len() - first, goes_on) {
            (1, true) => 0,
            (1, false) => -2_i32 as u32,
            (_, false) => -1_i32 as u32,
            (below, true) => below as u32,
        };
        self.tables.paths.insert(path, first as u32);
    }

    /// Writes the parts of a value, and gives its handle.
    fn put(&mut self, code: u8, parts: &[&[u8]]) -> io::Result<u64> {
        // An array that is aligned is read where it lies.
        let start = self.position.next_multiple_of(8);
        self.out.write_all(&[0; 8][..(start - self.position) as usize])?;
        parts.iter().try_for_each(|part| self.out.write_all(part))?;
        self.position = start + parts.iter().map(|part| part.len() as u64).sum::<u64>();
        Ok(handle(code, start))
    }

    /// Numbers in one of the tables, after `lead` and their count.
    fn indices(&mut self, code: u8, lead: &[u8], indices: &[u32]) -> io::Result<u64> {
        let bytes: Vec<_> = indices.iter().map(|index| index.to_le_bytes()).collect();
        self.put(code, &[lead, &count(indices), bytes.as_flattened()])
    }

    fn value(&mut self, Value { kind, data }: &Value) -> io::Result<u64> {
        let address = match data {
            Data::Words(words) if !kind.is_array() => {
                let is_string = kind.code == Type::STRING.code;
                return Ok(inline(
                    kind.code,
                    if is_string { self.string(&words[0]) } else { self.token(&words[0]) },
                ));
            }
            Data::Numbers(bytes) if !kind.is_array() => {
                return match bytes[..].try_into() {
                    Ok(word) => Ok(inline(kind.code, u32::from_le_bytes(word))),
                    Err(_) => self.put(kind.code, &[bytes]),
                };
            }
            Data::Words(words) => Arc::as_ptr(words).addr(),
            Data::Numbers(bytes) => Arc::as_ptr(bytes).addr(),
        };
        if let Some(&known) = self.tables.shared.get(&address) {
            return Ok(known);
        }
        let written = match data {
            Data::Words(words) => {
                let tokens: Vec<_> = words.iter().map(|word| self.token(word)).collect();
                self.indices(kind.code, &[], &tokens)?
            }
            Data::Numbers(bytes) => {
                let length = bytes.len() / kind.size();
                let counted = (length as u64).to_le_bytes();
                if kind.scalar == Scalar::Int && length >= LEAST_COMPRESSED {
                    let ints = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
                    IS_COMPRESSED | self.put(kind.code, &[&counted, &packed(ints)])?
                } else {
                    self.put(kind.code, &[&counted, bytes])?
                }
            }
        };
        self.tables.shared.insert(address, IS_ARRAY | written);
        Ok(IS_ARRAY | written)
    }

    fn metadata(&mut self, metadata: &Metadata) -> io::Result<Fields> {
        metadata.iter().map(|(name, value)| Ok((*name, self.value(value)?))).collect()
    }

    fn children<'a>(
        &mut self,
        fields: &mut Fields,
        field: &'static str,
        names: impl Iterator<Item = &'a String>,
    ) -> io::Result<()> {
        let tokens: Vec<_> = names.map(|name| self.token(name)).collect();
        if !tokens.is_empty() {
            fields.push((field, self.indices(TOKEN_VECTOR, &[], &tokens)?));
        }
        Ok(())
    }

    /// That of the next path.
    fn spec(&mut self, kind: u32, fields: &Fields) {
        self.tables.spec_kinds.push(kind);
        self.tables.spec_sets.push(self.tables.field_sets.len() as u32);
        for &(name, value) in fields {
            let field = (self.token(name), value);
            let Tables { fields, field_numbers, field_sets, .. } = &mut self.tables;
            field_sets.push(*field_numbers.entry(field).or_insert_with(|| {
                fields.push(field);
                fields.len() as u32 - 1
            }));
        }
        self.tables.field_sets.push(u32::MAX);
    }

    fn prim(&mut self, prim: &Prim) -> io::Result<()> {
        const DEF: u32 = 0;
        const CLASS: u32 = 2;
        let mut fields = self.metadata(&prim.metadata)?;
        fields.push(("specifier", inline(SPECIFIER, if prim.kind.is_empty() { CLASS } else { DEF })));
        if !prim.kind.is_empty() {
            fields.push(("typeName", inline(Type::TOKEN.code, self.token(prim.kind))));
        }
        if !prim.schemas.is_empty() {
            let tokens: Vec<_> = prim.schemas.iter().map(|schema| self.token(schema)).collect();
            fields.push(("apiSchemas", self.indices(TOKEN_LIST, &[PREPENDED], &tokens)?));
        }
        if let Some(path) = &prim.reference {
            // One reference: to no other file, with times neither shifted nor scaled, and no custom data.
            let place = [self.string(""), self.path(path)?].map(u32::to_le_bytes);
            let rest = [0f64.to_le_bytes(), 1f64.to_le_bytes(), 0u64.to_le_bytes()];
            let parts = [&[PREPENDED], &1u64.to_le_bytes()[..], place.as_flattened(), rest.as_flattened()];
            fields.push(("references", self.put(REFERENCE_LIST, &parts)?));
        }
        self.children(&mut fields, "properties", prim.properties.iter().map(|property| &property.name))?;
        self.children(&mut fields, "primChildren", prim.children.iter().map(|child| &child.name))?;
        self.spec(PRIM, &fields);
        prim.properties.iter().try_for_each(|property| self.property(property))?;
        prim.children.iter().try_for_each(|child| self.prim(child))
    }

    fn property(&mut self, Property { kind, content, metadata, .. }: &Property) -> io::Result<()> {
        let mut fields = self.metadata(metadata)?;
        let is_relationship = matches!(content, Content::Targets(_));
        let is_uniform = is_relationship || matches!(content, Content::Uniform(_));
        fields.push(("variability", inline(VARIABILITY, is_uniform.into())));
        if !is_relationship {
            fields.push(("typeName", inline(Type::TOKEN.code, self.token(kind.name))));
        }
        match content {
            Content::Nothing => {}
            Content::Plain(value) | Content::Uniform(value) => fields.push(("default", self.value(value)?)),
            Content::Keys(keys) => {
                let times = self.times(keys.iter().map(|key| key.0))?;
                let values = keys.iter().map(|key| self.value(&key.1)).collect::<io::Result<Vec<_>>>()?;
                fields.push(("timeSamples", self.samples(times, values.into_iter())?));
            }
            Content::Streamed { offset, .. } => {
                let Reel { start, stride, frames } = self.reel;
                let known = self.tables.every_frame;
                let times = known.map_or_else(|| self.times((0..frames).map(|frame| frame as f64)), Ok)?;
                self.tables.every_frame = Some(times);
                let first = handle(kind.code, start + offset) | if kind.is_array() { IS_ARRAY } else { 0 };
                let values = (0..frames).map(|frame| first + frame as u64 * stride);
                fields.push(("timeSamples", self.samples(times, values)?));
            }
            Content::Connection(path) => {
                fields.push(("connectionPaths", self.indices(PATH_LIST, &[EXPLICIT], &[self.path(path)?])?));
            }
            Content::Targets(paths) => {
                let paths = paths.iter().map(|path| self.path(path)).collect::<io::Result<Vec<_>>>()?;
                fields.push(("targetPaths", self.indices(PATH_LIST, &[EXPLICIT], &paths)?));
            }
        }
        self.spec(if is_relationship { RELATIONSHIP } else { ATTRIBUTE }, &fields);
        Ok(())
    }

    fn times(&mut self, times: impl Iterator<Item = f64>) -> io::Result<u64> {
        let times: Vec<_> = times.map(f64::to_le_bytes).collect();
        self.put(DOUBLE_VECTOR, &[&count(&times), times.as_flattened()])
    }

    fn samples(&mut self, times: u64, values: impl ExactSizeIterator<Item = u64>) -> io::Result<u64> {
        // The times and the values each follow the distance to themselves, in which their own data could lie.
        let words = [8, times, 8, values.len() as u64].into_iter().chain(values);
        self.put(TIME_SAMPLES, &[words.map(u64::to_le_bytes).collect::<Vec<_>>().as_flattened()])
    }

    fn finish(mut self) -> io::Result<u64> {
        let tables = std::mem::take(&mut self.tables);
        let pack = |ints: &[u32]| packed(ints.iter().copied());
        let (paths, in_order) = (count(&tables.path_names), packed(0..tables.path_names.len() as u32));
        let strings: Vec<_> = tables.strings.iter().map(|token| token.to_le_bytes()).collect();
        let names = packed(tables.fields.iter().map(|field| field.0));
        let values: Vec<_> = tables.fields.iter().map(|field| field.1.to_le_bytes()).collect();
        let (tokens, text) = ((tables.tokens.len() as u64).to_le_bytes(), &tables.token_text);
        let sections: [(&str, &[&[u8]]); 6] = [
            ("TOKENS", &[&tokens, &count(text), &compressed(text)]),
            ("STRINGS", &[&count(&strings), strings.as_flattened()]),
            ("FIELDS", &[&count(&values), &names, &compressed(values.as_flattened())]),
            ("FIELDSETS", &[&count(&tables.field_sets), &pack(&tables.field_sets)]),
            ("PATHS", &[&paths, &paths, &in_order, &pack(&tables.path_names), &pack(&tables.path_jumps)]),
            ("SPECS", &[&paths, &in_order, &pack(&tables.spec_sets), &pack(&tables.spec_kinds)]),
        ];
        let mut contents = count(&sections).to_vec();
        for (name, parts) in sections {
            let start = self.put(0, parts)?;
            contents.extend(format!("{name:\0<16}").bytes());
            contents.extend([start, self.position - start].map(u64::to_le_bytes).as_flattened());
        }
        self.put(0, &[&contents])
    }
}

/// One block of LZ4, after its size.
fn compressed(bytes: &[u8]) -> Vec<u8> {
    const ONE_BLOCK: u8 = 0;
    let block = lz4_flex::block::compress(bytes);
    [&(block.len() as u64 + 1).to_le_bytes()[..], &[ONE_BLOCK], &block].concat()
}

/// The step to each integer in 0, 1, 2 or 4 bytes, after two bits each that say which, all compressed.
fn packed(ints: impl ExactSizeIterator<Item = u32>) -> Vec<u8> {
    // The step that takes no bytes comes first. Here it is always zero.
    let (mut bytes, mut last) = (vec![0; 4 + ints.len().div_ceil(4)], 0);
    for (index, int) in ints.enumerate() {
        let step = int.wrapping_sub(std::mem::replace(&mut last, int)) as i32;
        let (code, size) = match step {
            0 => (0, 0),
            -0x80..=0x7f => (1, 1),
            -0x8000..=0x7fff => (2, 2),
            _ => (3, 4),
        };
        bytes[4 + index / 4] |= code << (2 * (index % 4));
        bytes.extend(&step.to_le_bytes()[..size]);
    }
    compressed(&bytes)
}
