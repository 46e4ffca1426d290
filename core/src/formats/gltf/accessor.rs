//! Reads glTF accessors in place: plain, interleaved, quantised or sparse.

use std::borrow::Cow;

use super::schema::{Document, SparsePart, item};
use crate::base::error::{Result, invalid};

pub struct Data<'a> {
    pub document: &'a Document,
    pub buffers: Vec<Cow<'a, [u8]>>,
}

/// Elements of `N` numbers each, all known to lie within their buffers.
pub struct Accessor<'a, const N: usize> {
    pub count: usize,
    /// None is all zeros.
    dense: Option<Elements<'a>>,
    /// Rising indices, and the elements that replace them.
    sparse: Option<(Elements<'a>, Elements<'a>)>,
    normalized: bool,
}

struct Elements<'a> {
    bytes: &'a [u8],
    stride: usize,
    count: usize,
    component: Component,
}

#[derive(Clone, Copy)]
struct Component {
    bytes: usize,
    /// What normalised values are divided by.
    full_scale: f64,
    read: fn([u8; 4]) -> f64,
}

impl Component {
    fn new(code: u32) -> Result<Self> {
        let (bytes, full_scale, read): (_, _, fn([u8; 4]) -> f64) = match code {
            5120 => (1, 127.0, |[a, ..]| a.cast_signed().into()),
            5121 => (1, 255.0, |[a, ..]| a.into()),
            5122 => (2, 32_767.0, |[a, b, ..]| i16::from_le_bytes([a, b]).into()),
            5123 => (2, 65_535.0, |[a, b, ..]| u16::from_le_bytes([a, b]).into()),
            5125 => (4, 1.0, |bytes| u32::from_le_bytes(bytes).into()),
            5126 => (4, 1.0, |bytes| f32::from_le_bytes(bytes).into()),
            _ => return Err(invalid(format_args!("has the unknown component type {code}"))),
        };
        Ok(Self { bytes, full_scale, read })
    }
}

impl Data<'_> {
    pub fn accessor<const N: usize>(&self, index: usize) -> Result<Accessor<'_, N>> {
        let source = item(&self.document.accessors, "accessor", index)?;
        let wanted = if N == 16 { "MAT4" } else { ["SCALAR", "VEC2", "VEC3", "VEC4"][N - 1] };
        if source.shape != wanted {
            return Err(invalid(format_args!(
                "accessor {index} must be {wanted}, not {:.20}",
                source.shape
            )));
        }
        if !source.has_data() {
            return Err(invalid(format_args!(
                "accessor {index} has no data; export without mesh compression"
            )));
        }
        let component = Component::new(source.component_type)?;
        let dense = source
            .buffer_view
            .map(|view| self.elements(view, source.byte_offset, source.count, N, component));
        let sparse = source.sparse.as_ref().map(|sparse| {
            let part = |part: &SparsePart, width, component| {
                self.elements(part.buffer_view, part.byte_offset, sparse.count, width, component)
            };
            let indices = part(&sparse.indices, 1, Component::new(sparse.indices.component_type)?)?;
            Ok((indices, part(&sparse.values, N, component)?))
        });
        Ok(Accessor {
            count: source.count,
            dense: dense.transpose()?,
            sparse: sparse.transpose()?,
            normalized: source.normalized,
        })
    }

    fn elements(
        &self,
        index: usize,
        offset: usize,
        count: usize,
        width: usize,
        component: Component,
    ) -> Result<Elements<'_>> {
        let view = item(&self.document.buffer_views, "buffer view", index)?;
        let buffer = item(&self.buffers, "buffer", view.buffer)?;
        let bytes = buffer
            .get(view.byte_offset..view.byte_offset.saturating_add(view.byte_length))
            .ok_or_else(|| {
                invalid(format_args!(
                    "buffer {} is cut short: its {} bytes do not hold view {index}",
                    view.buffer,
                    buffer.len()
                ))
            })?;
        let size = width * component.bytes;
        let stride = view.byte_stride.filter(|&stride| stride > 0).unwrap_or(size);
        let length =
            count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let bytes = bytes.get(offset..offset.saturating_add(length));
        let bytes = bytes.ok_or_else(|| {
            invalid(format_args!("an accessor runs past the end of buffer view {index}"))
        })?;
        Ok(Elements { bytes, stride, count, component })
    }
}

impl Elements<'_> {
    fn number(&self, element: usize, part: usize) -> f64 {
        let Component { bytes: size, read, .. } = self.component;
        let mut bytes = [0; 4];
        bytes[..size].copy_from_slice(&self.bytes[element * self.stride + part * size..][..size]);
        read(bytes)
    }

    fn index_of(&self, index: usize) -> Option<usize> {
        let (mut low, mut high) = (0, self.count);
        while low < high {
            let middle = low.midpoint(high);
            match (self.number(middle, 0) as usize).cmp(&index) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return Some(middle),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        None
    }
}

impl<const N: usize> Accessor<'_, N> {
    pub fn get(&self, index: usize) -> Result<[f64; N]> {
        if index >= self.count {
            return Err(invalid(format_args!(
                "refers to element {index} of an accessor that has {}",
                self.count
            )));
        }
        let replaced = self
            .sparse
            .as_ref()
            .and_then(|(indices, values)| Some((values, indices.index_of(index)?)));
        let Some((elements, element)) =
            replaced.or(self.dense.as_ref().map(|dense| (dense, index)))
        else {
            return Ok([0.0; N]);
        };
        Ok(std::array::from_fn(|part| {
            let number = elements.number(element, part);
            if self.normalized {
                (number / elements.component.full_scale).max(-1.0)
            } else {
                number
            }
        }))
    }
}
