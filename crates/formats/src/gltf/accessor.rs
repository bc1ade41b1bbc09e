//! Typed lists out of buffers: strided, quantized, sparse or packed by meshopt.

use std::cell::OnceCell;

use super::schema::{Accessor, Document, Sparse};
use super::{container, meshopt};
use crate::error::{Error, Result, entry, fail};
use crate::source::Source;

/// A document's binary data. Each buffer is fetched, and each view unpacked, when first used.
pub(super) struct Data<'a> {
    pub document: &'a Document,
    pub source: &'a Source<'a>,
    binary: Option<&'a [u8]>,
    buffers: Vec<OnceCell<Result<Vec<u8>>>>,
    unpacked: Vec<OnceCell<Result<Vec<u8>>>>,
}

#[derive(Clone, Copy)]
pub(super) enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    pub fn from_code(code: u32) -> Result<Self> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => fail!("{code} is not a component type"),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// An `f64` holds every kind exactly.
    fn read(self, bytes: &[u8], normalized: bool) -> f64 {
        let value: f64 = match self {
            Self::I8 => bytes[0].cast_signed().into(),
            Self::U8 => bytes[0].into(),
            Self::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
            Self::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        };
        if normalized { self.normalize(value) } else { value }
    }

    pub fn normalize(self, value: f64) -> f64 {
        let greatest: f64 = match self {
            Self::I8 => i8::MAX.into(),
            Self::U8 => u8::MAX.into(),
            Self::I16 => i16::MAX.into(),
            Self::U16 => u16::MAX.into(),
            Self::U32 => u32::MAX.into(),
            Self::F32 => return value,
        };
        (value / greatest).max(-1.0)
    }
}

impl<'a> Data<'a> {
    pub fn new(document: &'a Document, binary: Option<&'a [u8]>, source: &'a Source<'a>) -> Self {
        let buffers = vec![OnceCell::new(); document.buffers.len()];
        Self {
            document,
            source,
            binary,
            buffers,
            unpacked: vec![OnceCell::new(); document.buffer_views.len()],
        }
    }

    pub fn floats<const N: usize>(&self, accessor: usize) -> Result<Vec<[f32; N]>> {
        self.list(accessor, None, |value| value as f32)
    }

    /// Only the elements at `picked`, which rise and lie within the accessor's count.
    pub fn some_floats<const N: usize>(&self, accessor: usize, picked: &[u32]) -> Result<Vec<[f32; N]>> {
        self.list(accessor, Some(picked), |value| value as f32)
    }

    pub fn integers<const N: usize>(&self, accessor: usize) -> Result<Vec<[u32; N]>> {
        // A negative index must stay out of range.
        self.list(accessor, None, |value| if value >= 0.0 { value as u32 } else { u32::MAX })
    }

    fn list<T: Copy + Default, const N: usize>(
        &self,
        index: usize,
        picked: Option<&[u32]>,
        cast: fn(f64) -> T,
    ) -> Result<Vec<[T; N]>> {
        let accessor = entry(&self.document.accessors, index, "accessor")?;
        self.decode(accessor, picked, cast).map_err(|error| error.within(format!("accessor {index}")))
    }

    fn decode<T: Copy + Default, const N: usize>(
        &self,
        accessor: &Accessor,
        picked: Option<&[u32]>,
        cast: fn(f64) -> T,
    ) -> Result<Vec<[T; N]>> {
        let wanted = match N {
            1 => "SCALAR",
            2 => "VEC2",
            3 => "VEC3",
            4 => "VEC4",
            _ => "MAT4",
        };
        if accessor.r#type != wanted {
            fail!("it holds `{}` where {wanted} is needed", accessor.r#type);
        }
        let component = Component::from_code(accessor.component_type)?;
        let size = N * component.size();
        let element = |bytes: &[u8]| {
            std::array::from_fn(|part| {
                cast(component.read(&bytes[part * component.size()..], accessor.normalized))
            })
        };
        let dense =
            accessor.buffer_view.map(|view| self.elements(view, accessor.byte_offset, accessor.count, size));
        let dense = dense.transpose()?;
        let length = picked.map_or(accessor.count, <[u32]>::len);
        self.source.reserve(length, size_of::<[T; N]>())?;
        let mut list: Vec<[T; N]> = match dense {
            Some(at) => {
                (0..length).map(|slot| element(at(picked.map_or(slot, |all| all[slot] as usize)))).collect()
            }
            None => vec![[T::default(); N]; length],
        };
        if let Some(Sparse { count, indices, values }) = &accessor.sparse {
            let kind = Component::from_code(indices.component_type)?;
            let places = self.elements(indices.buffer_view, indices.byte_offset, *count, kind.size())?;
            let values = self.elements(values.buffer_view, values.byte_offset, *count, size)?;
            // Many primitives may each go through all of them.
            self.source.reserve(*count, 1)?;
            for change in 0..*count {
                let place = kind.read(places(change), false) as usize;
                if place >= accessor.count {
                    fail!("sparse index {place} is beyond its {} elements", accessor.count);
                }
                if let Ok(slot) = picked.map_or(Ok(place), |all| all.binary_search(&(place as u32))) {
                    list[slot] = element(values(change));
                }
            }
        }
        Ok(list)
    }

    /// The way to each of `count` slices of `size` bytes, all checked to lie in the view.
    fn elements<'s>(
        &'s self,
        view: usize,
        offset: usize,
        count: usize,
        size: usize,
    ) -> Result<impl Fn(usize) -> &'s [u8]> {
        let bytes = self.view(view)?;
        let stride = match self.document.buffer_views[view].byte_stride {
            0 => size,
            stride if stride < size => {
                fail!("buffer view {view} steps {stride} bytes over elements of {size}")
            }
            stride => stride,
        };
        let end = |last: usize| last.saturating_mul(stride).saturating_add(size).saturating_add(offset);
        if count.checked_sub(1).is_some_and(|last| end(last) > bytes.len()) {
            fail!("{count} elements do not fit the {} bytes of buffer view {view}", bytes.len());
        }
        Ok(move |index: usize| &bytes[offset + index * stride..][..size])
    }

    pub fn view(&self, index: usize) -> Result<&[u8]> {
        let view = entry(&self.document.buffer_views, index, "buffer view")?;
        let bytes = match &view.extensions.packed {
            None => self.range(view.buffer, view.byte_offset, view.byte_length),
            Some(packed) => borrowed(self.unpacked[index].get_or_init(|| {
                let bytes = self.range(packed.buffer, packed.byte_offset, packed.byte_length)?;
                self.source.reserve(packed.count, packed.byte_stride)?;
                meshopt::unpack(packed, bytes)
            })),
        };
        bytes.map_err(|error| error.within(format!("buffer view {index}")))
    }

    fn range(&self, buffer: usize, offset: usize, length: usize) -> Result<&[u8]> {
        let bytes = match (&entry(&self.document.buffers, buffer, "buffer")?.uri, self.binary) {
            (Some(uri), _) => {
                borrowed(self.buffers[buffer].get_or_init(|| container::resolve(uri, self.source)))?
            }
            (None, Some(binary)) if buffer == 0 => binary,
            (None, _) => fail!("buffer {buffer} has no data"),
        };
        bytes.get(offset..).and_then(|rest| rest.get(..length)).ok_or_else(|| {
            Error::new(format!(
                "{length} bytes from {offset} do not fit the {} of buffer {buffer}",
                bytes.len()
            ))
        })
    }
}

fn borrowed(result: &Result<Vec<u8>>) -> Result<&[u8]> {
    result.as_deref().map_err(Error::clone)
}
