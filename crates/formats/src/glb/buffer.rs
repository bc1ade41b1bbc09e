//! The binary chunk, and the views and accessors that describe it.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::json;

use super::list;
use crate::error::{Result, fail};

const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const VERTICES: u32 = 34962;
const INDICES: u32 = 34963;

#[derive(Default)]
pub(super) struct Buffer {
    bytes: Vec<u8>,
    /// All curves share one view: a crowd has hundreds of thousands.
    keys: Vec<u8>,
    key_view: Option<usize>,
    views: Vec<View>,
    accessors: Vec<Accessor>,
    /// Lists that recur, by their width and bits.
    shared: BTreeMap<(usize, Vec<u32>), usize>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct View {
    buffer: usize,
    byte_offset: usize,
    byte_length: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<u32>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Accessor {
    buffer_view: usize,
    byte_offset: usize,
    component_type: u32,
    count: usize,
    r#type: &'static str,
    /// Widened, so that a reader finds the very values of the data whichever precision it parses in.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    min: Vec<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    max: Vec<f64>,
}

impl Buffer {
    /// Adds bytes as a view of their own.
    pub fn view(&mut self, bytes: impl IntoIterator<Item = u8>, target: Option<u32>) -> usize {
        let byte_offset = self.bytes.len();
        self.bytes.extend(bytes);
        self.views.push(View { buffer: 0, byte_offset, byte_length: self.bytes.len() - byte_offset, target });
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.views.len() - 1
    }

    /// Adds vertex data, with its bounds.
    pub fn attribute<const N: usize>(&mut self, items: impl Iterator<Item = [f32; N]>) -> Result<usize> {
        let items: Vec<[f32; N]> = items.collect();
        let view = self.view(float_bytes(items.as_flattened())?, Some(VERTICES));
        let accessor = self.accessor(view, 0, FLOAT, items.len(), N);
        self.bound(accessor, &items);
        Ok(accessor)
    }

    pub fn joints(&mut self, items: &[[u16; 4]]) -> usize {
        let view =
            self.view(items.as_flattened().iter().flat_map(|joint| joint.to_le_bytes()), Some(VERTICES));
        self.accessor(view, 0, UNSIGNED_SHORT, items.len(), 4)
    }

    pub fn indices(&mut self, indices: &[u32]) -> usize {
        // The greatest value of each type is reserved.
        let short = indices.iter().all(|&index| index < u16::MAX.into());
        let (size, kind) = if short { (2, UNSIGNED_SHORT) } else { (4, UNSIGNED_INT) };
        let bytes = indices.iter().flat_map(|index| index.to_le_bytes().into_iter().take(size));
        let view = self.view(bytes, Some(INDICES));
        self.accessor(view, 0, kind, indices.len(), 1)
    }

    /// Adds the values of a curve.
    pub fn keys<const N: usize>(&mut self, items: &[[f32; N]]) -> Result<usize> {
        let view = self.key_view.unwrap_or_else(|| self.view([], None));
        self.key_view = Some(view);
        let offset = self.keys.len();
        self.keys.extend(float_bytes(items.as_flattened())?);
        Ok(self.accessor(view, offset, FLOAT, items.len(), N))
    }

    /// Adds key times, with the bounds that they must have.
    pub fn times(&mut self, times: &[[f32; 1]]) -> Result<usize> {
        self.once(times, |buffer| buffer.keys(times).inspect(|&accessor| buffer.bound(accessor, times)))
    }

    /// Adds inverse bind matrices, which may not share a view with keys.
    pub fn matrices(&mut self, matrices: &[[f32; 16]]) -> Result<usize> {
        self.once(matrices, |buffer| {
            let view = buffer.view(float_bytes(matrices.as_flattened())?, None);
            Ok(buffer.accessor(view, 0, FLOAT, matrices.len(), 16))
        })
    }

    fn once<const N: usize>(
        &mut self,
        items: &[[f32; N]],
        add: impl FnOnce(&mut Self) -> Result<usize>,
    ) -> Result<usize> {
        let key = (N, items.as_flattened().iter().map(|value| value.to_bits()).collect());
        if let Some(&accessor) = self.shared.get(&key) {
            return Ok(accessor);
        }
        add(self).inspect(|&accessor| _ = self.shared.insert(key, accessor))
    }

    fn accessor(
        &mut self,
        view: usize,
        offset: usize,
        component_type: u32,
        count: usize,
        width: usize,
    ) -> usize {
        self.accessors.push(Accessor {
            buffer_view: view,
            byte_offset: offset,
            component_type,
            count,
            r#type: ["SCALAR", "VEC2", "VEC3", "VEC4"].get(width - 1).unwrap_or(&"MAT4"),
            min: Vec::new(),
            max: Vec::new(),
        });
        self.accessors.len() - 1
    }

    fn bound<const N: usize>(&mut self, accessor: usize, items: &[[f32; N]]) {
        let extremes = |pick: fn(f32, f32) -> f32| {
            (0..N)
                .filter_map(|part| items.iter().map(|item| item[part]).reduce(pick))
                .map(f64::from)
                .collect()
        };
        (self.accessors[accessor].min, self.accessors[accessor].max) =
            (extremes(f32::min), extremes(f32::max));
    }

    /// Appends its lists to the document, and returns the binary chunk.
    pub fn finish(mut self, json: &mut Vec<u8>) -> Result<Vec<u8>> {
        if let Some(view) = self.key_view {
            self.views[view] =
                View { byte_offset: self.bytes.len(), byte_length: self.keys.len(), ..View::default() };
            self.bytes.append(&mut self.keys);
        }
        list(json, "accessors", &self.accessors)?;
        list(json, "bufferViews", &self.views)?;
        let buffer = (!self.bytes.is_empty()).then(|| json!({ "byteLength": self.bytes.len() }));
        list(json, "buffers", buffer.as_slice())?;
        Ok(self.bytes)
    }
}

fn float_bytes(values: &[f32]) -> Result<impl Iterator<Item = u8>> {
    if !values.iter().all(|value| value.is_finite()) {
        fail!("a value is not finite");
    }
    Ok(values.iter().flat_map(|value| value.to_le_bytes()))
}
