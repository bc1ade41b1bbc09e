//! The statements of an OBJ file.

use std::collections::BTreeMap;

use glam::{DVec3, Vec2, Vec3};

use super::polygon::triangulate;
use crate::error::{Result, fail};
use crate::image::linear;
use crate::limits::Limit;
use crate::repair::node_name;
use crate::source::Source;
use crate::text::{self, Numbers, Word, Words};

/// The numbers of a statement that mean anything: a position and a colour.
const MOST_VALUES: usize = 6;

/// Checked indices from 0.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Corner {
    pub position: u32,
    pub uv: Option<u32>,
    pub normal: Option<u32>,
}

pub(super) struct Object {
    pub name: String,
    /// Keyed by an index into the names of materials.
    pub by_material: BTreeMap<Option<usize>, Vec<[Corner; 3]>>,
}

#[derive(Default)]
pub(super) struct Contents {
    pub positions: Vec<DVec3>,
    /// As far as the last vertex that has one.
    pub colours: Vec<[f32; 4]>,
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Vec3>,
    pub objects: Vec<Object>,
    pub materials: Vec<String>,
    pub libraries: Vec<String>,
}

pub(super) fn read(bytes: &[u8], source: &Source) -> Result<Contents> {
    let text = text::decode(bytes);
    check_counts(&text)?;
    let (mut words, numbers) = (Words::new(&text), Numbers::new(source));
    let mut contents = Contents::default();
    let mut object = Object { name: source.stem(), by_material: BTreeMap::new() };
    let (mut material, mut material_indices) = (None, BTreeMap::new());
    let (mut values, mut corners) = (Vec::new(), Vec::new());
    while let Some(keyword) = words.next() {
        match keyword.text {
            "vn" | "vt" | "o" | "g" | "usemtl" | "mtllib" if !source.whole => {}
            "v" | "vn" | "vt" => {
                values.clear();
                while let Some(word) = argument(&mut words).filter(|_| source.whole || values.len() < 3) {
                    // Exporters write all kinds of NaN for the normals of flat faces. Those can be repaired.
                    let value = numbers.read(word);
                    let value = if keyword.text == "vn" { value.unwrap_or(f64::NAN) } else { value? };
                    values.extend((values.len() < MOST_VALUES).then_some(value));
                }
                Limit::Vertices
                    .check(contents.positions.len().max(contents.normals.len()).max(contents.uvs.len()))?;
                contents.add_vertex_data(keyword, &values)?;
            }
            "f" => {
                corners.clear();
                while let Some(word) = argument(&mut words) {
                    corners.push(contents.corner(word, source)?);
                    source.tally(Limit::Triangles, usize::from(corners.len() > 2))?;
                }
                if corners.len() < 3 {
                    source.warn_at(keyword.at, "a face with fewer than three corners is left out");
                } else {
                    let at = |corner: Corner| contents.positions[corner.position as usize];
                    triangulate(&corners, at, object.by_material.entry(material).or_default())?;
                }
            }
            "o" | "g" => {
                source.tally(Limit::Parts, 1)?;
                let name = node_name(words.line_until('#'), contents.objects.len());
                let next = Object { name, by_material: BTreeMap::new() };
                contents.objects.push(std::mem::replace(&mut object, next));
            }
            "usemtl" => {
                let name = words.line_until('\n');
                source.tally(Limit::Parts, usize::from(!material_indices.contains_key(name)))?;
                material = Some(*material_indices.entry(name).or_insert_with(|| {
                    contents.materials.push(name.to_owned());
                    contents.materials.len() - 1
                }));
            }
            // Either several names, or one with spaces in it.
            "mtllib" => {
                let names = words.line_until('\n').split_inclusive(".mtl ");
                for name in names {
                    source.tally(Limit::Parts, 1)?;
                    contents.libraries.push(name.trim().to_owned());
                }
            }
            "surf" => source.warn_at(keyword.at, "a free-form surface is left out; export polygons"),
            _ => {}
        }
        words.line_until('\n');
    }
    contents.objects.push(object);
    Ok(contents)
}

/// Refuses a file that is too large in a fraction of the time that reading its numbers takes. Statements that are
/// written in odd ways are missed here, and counted as they are read.
fn check_counts(text: &str) -> Result<()> {
    let (mut vertices, mut triangles) = (0, 0);
    for line in text.lines() {
        match line.as_bytes() {
            [b'v', b' ' | b'\t', ..] => vertices += 1,
            [b'f', b' ', rest @ ..] => {
                let (mut corners, mut last) = (0_usize, b' ');
                for &byte in rest.iter().take_while(|&&byte| byte != b'#') {
                    corners += usize::from(last == b' ' && matches!(byte, b'1'..=b'9' | b'-'));
                    last = byte;
                }
                triangles += corners.saturating_sub(2).max(1);
            }
            _ => {}
        }
        if vertices > Limit::Vertices.most() || triangles > Limit::Triangles.most() {
            break;
        }
    }
    Limit::Vertices.check(vertices).and(Limit::Triangles.check(triangles))
}

/// The next word of a statement, which a comment ends and a backslash carries over to the next line.
fn argument<'a>(words: &mut Words<'a>) -> Option<Word<'a>> {
    let mut word = words.next_on_line()?;
    while word.text == "\\" {
        word = words.next()?;
    }
    if let Some((before, _)) = word.text.split_once('#') {
        words.line_until('\n');
        word.text = before;
    }
    (!word.text.is_empty()).then_some(word)
}

impl Contents {
    fn add_vertex_data(&mut self, keyword: Word, values: &[f64]) -> Result<()> {
        match (keyword.text, values) {
            ("v", &[x, y, z, ref rest @ ..]) => {
                if let &[red, green, blue, ..] = rest {
                    self.colours.resize(self.positions.len(), [1.0; 4]);
                    self.colours.push([linear(red), linear(green), linear(blue), 1.0]);
                }
                self.positions.push(DVec3::new(x, y, z));
            }
            ("vn", &[x, y, z, ..]) => self.normals.push(DVec3::new(x, y, z).as_vec3()),
            ("vn", _) => self.normals.push(Vec3::NAN),
            ("vt", &[u, ref rest @ ..]) => {
                self.uvs.push(Vec2::new(u as f32, 1.0 - rest.first().map_or(0.0, |&v| v as f32)));
            }
            _ => fail!(at keyword.at; "`{}` has only {} numbers", keyword.text, values.len()),
        }
        Ok(())
    }

    fn corner(&self, word: Word, source: &Source) -> Result<Corner> {
        let mut parts = word.text.split('/');
        let mut next = |kind: &str, count: usize| {
            let Some(part) = parts.next().filter(|part| !part.is_empty()) else { return Ok(None) };
            let Ok(number) = part.parse::<i64>() else {
                fail!(at word.at; "{} is no corner of a face; expected such as 1, 1/2 or 1/2/3", word.quoted());
            };
            let index = if number < 0 { count as i64 + number } else { number - 1 };
            match u32::try_from(index) {
                Ok(index) if (index as usize) < count => Ok(Some(index)),
                // Some exporters write 0 for none, or index lists that they never write.
                _ if (count == 0 || number == 0) && kind != "vertex" => Ok(None),
                _ => {
                    fail!(at word.at; "there is no {kind} {number}; {count} are defined so far, counted from 1")
                }
            }
        };
        let Some(position) = next("vertex", self.positions.len())? else {
            fail!(at word.at; "{} names no vertex", word.quoted());
        };
        if !source.whole {
            return Ok(Corner { position, uv: None, normal: None });
        }
        let uv = next("texture coordinate", self.uvs.len())?;
        Ok(Corner { position, uv, normal: next("normal", self.normals.len())? })
    }
}
