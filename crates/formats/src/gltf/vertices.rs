//! The triangles and vertex lists of one primitive, wherever they are kept.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, MeshDecoder};

use super::accessor::{Component, Data};
use super::schema::{Draco, Primitive};
use crate::error::{Error, Result, entry, fail};
use crate::limits::Limit;

pub(super) const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
pub(super) const FAN: u32 = 6;

/// The bytes that Draco's decoder is taken to need for a point or a face.
const DRACO_ITEM: usize = 64;

pub(super) struct Vertices<'a> {
    pub count: usize,
    given: &'a Primitive,
    data: &'a Data<'a>,
    store: Store<'a>,
}

enum Store<'a> {
    Accessors,
    /// Lists of `length` that other primitives use too, and the elements that this one does.
    Shared {
        length: usize,
        picked: Vec<u32>,
    },
    Draco(&'a Draco, Box<draco_core::Mesh>),
}

impl<'a> Vertices<'a> {
    /// With the primitive's triangles. `positions` is its accessor, which other primitives may share.
    pub fn open(
        given: &'a Primitive,
        positions: usize,
        is_shared: bool,
        data: &'a Data<'a>,
    ) -> Result<(Self, Vec<[u32; 3]>)> {
        let accessor = entry(&data.document.accessors, positions, "accessor")?;
        let mut vertices = Self { count: accessor.count, given, data, store: Store::Accessors };
        let mut triangles;
        // A plain copy, where there is one, has lost no precision.
        if let Some(draco) = given.extensions.draco.as_ref().filter(|_| accessor.buffer_view.is_none()) {
            let mesh = unpack(draco, data)?;
            triangles = mesh.faces().iter().map(|face| face.map(|corner| corner.0)).collect::<Vec<_>>();
            // The limits have been held against what the accessors claim.
            let claimed = given
                .indices
                .and_then(|list| data.document.accessors.get(list))
                .map_or(0, |list| list.count / 3);
            data.source.tally(Limit::Triangles, triangles.len().saturating_sub(claimed))?;
            data.source.tally(Limit::Vertices, mesh.num_points().saturating_sub(accessor.count))?;
            (vertices.count, vertices.store) = (mesh.num_points(), Store::Draco(draco, mesh.into()));
            return Ok((vertices, triangles));
        }
        triangles = plain_triangles(given, accessor.count, data)?;
        if is_shared && triangles.as_flattened().iter().all(|&corner| (corner as usize) < accessor.count) {
            let mut picked = triangles.as_flattened().to_vec();
            picked.sort_unstable();
            picked.dedup();
            for corner in triangles.as_flattened_mut() {
                *corner = picked.partition_point(|vertex| vertex < corner) as u32;
            }
            (vertices.count, vertices.store) =
                (picked.len(), Store::Shared { length: accessor.count, picked });
        }
        Ok((vertices, triangles))
    }

    /// Empty if the primitive has none of that name.
    pub fn attribute<const N: usize>(&self, name: &str) -> Result<Vec<[f32; N]>> {
        let index = self.given.attributes.get(name).copied();
        let (Some(index), Store::Draco(draco, mesh)) = (index, &self.store) else { return self.list(index) };
        let Some(&id) = draco.attributes.get(name) else { return self.list(Some(index)) };
        let Some(list) = mesh.attribute_by_unique_id(id) else {
            fail!("its Draco data has no attribute {id}, for {name}")
        };
        let accessor = entry(&self.data.document.accessors, index, "accessor")?;
        self.data.source.reserve(self.count, size_of::<[f32; N]>())?;
        let mut values = list.read_f32s(self.count, N);
        if accessor.normalized && list.data_type() != DataType::Float32 {
            let component = Component::from_code(accessor.component_type)?;
            values.iter_mut().for_each(|value| *value = component.normalize((*value).into()) as f32);
        }
        Ok(values.as_chunks().0.to_vec())
    }

    /// An accessor with an element for each vertex.
    pub fn list<const N: usize>(&self, accessor: Option<usize>) -> Result<Vec<[f32; N]>> {
        let Some(accessor) = accessor else { return Ok(Vec::new()) };
        let Store::Shared { length, picked } = &self.store else { return self.data.floats(accessor) };
        match entry(&self.data.document.accessors, accessor, "accessor")?.count {
            count if count == *length => self.data.some_floats(accessor, picked),
            count => fail!("accessor {accessor} has {count} elements for {length} vertices"),
        }
    }
}

fn unpack(draco: &Draco, data: &Data) -> Result<draco_core::Mesh> {
    let room = data.source.allowance();
    let items = (room / DRACO_ITEM / 2) as u64;
    let limits = DecodeLimits::default().with_max_decoded_bytes(room as u64);
    let limits = limits.with_max_points(items).with_max_faces(items.min(Limit::Triangles.most() as u64));
    let (bytes, mut mesh) = (data.view(draco.buffer_view)?, draco_core::Mesh::new());
    let decoded = MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh);
    decoded.map_err(|error| Error::new(error).within("its Draco data cannot be unpacked"))?;
    data.source.reserve(mesh.num_points() + mesh.num_faces(), size_of::<[u32; 3]>())?;
    Ok(mesh)
}

/// How many triangles a primitive makes of this many corners.
pub(super) fn triangle_count(given: &Primitive, corners: usize) -> usize {
    match given.mode.unwrap_or(TRIANGLES) {
        TRIANGLES => corners / 3,
        STRIP | FAN => corners.saturating_sub(2),
        _ => 0,
    }
}

fn plain_triangles(given: &Primitive, vertices: usize, data: &Data) -> Result<Vec<[u32; 3]>> {
    let order: Vec<u32> = match given.indices {
        Some(indices) => data.integers::<1>(indices)?.into_flattened(),
        None => (0..vertices as u32).collect(),
    };
    let runs = order.windows(3);
    Ok(match given.mode {
        Some(STRIP) => {
            runs.enumerate().map(|(index, run)| [run[0], run[1 + index % 2], run[2 - index % 2]]).collect()
        }
        Some(FAN) => runs.map(|run| [run[1], run[2], order[0]]).collect(),
        _ => {
            let (whole, rest) = order.as_chunks();
            if !rest.is_empty() {
                data.source
                    .warn(format_args!("a list of {} corners ends in part of a triangle", order.len()));
            }
            whole.to_vec()
        }
    })
}
