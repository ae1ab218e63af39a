//! Reading accessors: typed arrays in buffers.

#[cfg(feature = "meshopt")]
use std::cell::OnceCell;

use super::buffers::Buffers;
use super::document::{Document, Index};
use super::mesh_data::Accessor;
use super::{ImportErrorKind, Result};
use crate::limits::MAX_ELEMENTS;

/// An accessor without a buffer view is zeros, so a few bytes could ask for gigabytes of them.
pub const MAX_UNSTORED: usize = 1 << 20;

/// How one number is stored.
#[derive(Clone, Copy)]
struct Component {
    size: usize,
    read: fn(&[u8]) -> f64,
    /// The stored value that stands for 1 in a normalized accessor.
    unit: f64,
}

impl Component {
    /// From its OpenGL `componentType`. `user` names the accessor in errors.
    fn new(code: Index, user: &str) -> Result<Self> {
        let (size, unit, read): (_, _, fn(&[u8]) -> f64) = match code.get() {
            5120 => (1, 127.0, |at| at[0].cast_signed().into()),
            5121 => (1, 255.0, |at| at[0].into()),
            5122 => (2, 32767.0, |at| i16::from_le_bytes([at[0], at[1]]).into()),
            5123 => (2, 65535.0, |at| u16::from_le_bytes([at[0], at[1]]).into()),
            5125 => (4, 1.0, |at| u32::from_le_bytes([at[0], at[1], at[2], at[3]]).into()),
            5126 => (4, 1.0, |at| f32::from_le_bytes([at[0], at[1], at[2], at[3]]).into()),
            other => return refuse(user, format_args!("has the unknown componentType {other}")),
        };
        Ok(Self { size, read, unit })
    }
}

/// A document with its buffers.
pub struct Data<'a> {
    pub document: &'a Document,
    buffers: Buffers<'a>,
    /// For each buffer view. Many meshes share one, which is decompressed once.
    #[cfg(feature = "meshopt")]
    decompressed: Vec<OnceCell<Vec<u8>>>,
}

impl<'a> Data<'a> {
    pub fn new(document: &'a Document, buffers: Buffers<'a>) -> Self {
        Self {
            document,
            buffers,
            #[cfg(feature = "meshopt")]
            decompressed: vec![OnceCell::new(); document.buffer_views.len()],
        }
    }

    /// The elements of an accessor, which must have `N` numbers each: 1 to 4. Up to an `expected`
    /// count is allowed without a buffer view. `user` names what refers to it, for errors.
    pub fn accessor<const N: usize>(
        &self,
        index: Index,
        expected: usize,
        user: &str,
    ) -> Result<Vec<[f64; N]>> {
        let accessor = index.of(&self.document.accessors, "accessor", user)?;
        let (name, count) = (&format!("accessor {}", index.get()), accessor.count.get());
        let kind = if N == 1 { "SCALAR".to_owned() } else { format!("VEC{N}") };
        if accessor.kind != kind {
            return refuse(name, format_args!("is {:?}, but {user} needs {kind}", accessor.kind));
        }
        if count * N > 3 * MAX_ELEMENTS {
            return refuse(name, format_args!("has {count} elements, too many for a collider"));
        }
        let component = Component::new(accessor.component_type, name)?;
        let mut elements = match accessor.buffer_view {
            Some(view) => self.view(view, accessor.byte_offset, count, component, name)?,
            None if count > expected.max(MAX_UNSTORED) => {
                return refuse(name, format_args!("has {count} elements that it does not store"));
            }
            None => vec![[0.0; N]; count],
        };
        if let Some(sparse) = &accessor.sparse {
            let (places, values, count) = (&sparse.indices, &sparse.values, sparse.count.get());
            let place = Component::new(places.component_type, name)?;
            let places = self.view(places.buffer_view, places.byte_offset, count, place, name)?;
            let values =
                self.view(values.buffer_view, values.byte_offset, count, component, name)?;
            for ([place], value) in places.into_iter().zip(values) {
                let Some(element) = elements.get_mut(place as usize) else {
                    return refuse(
                        name,
                        format_args!("has the sparse index {place}, past its end"),
                    );
                };
                *element = value;
            }
        }
        normalize(elements.as_flattened_mut(), accessor, name)?;
        Ok(elements)
    }

    /// The contents of a buffer view, decompressed if need be.
    pub fn view_bytes(&self, index: Index, user: &str) -> Result<&[u8]> {
        let view = index.of(&self.document.buffer_views, "buffer view", user)?;
        let name = &format!("buffer view {}", index.get());
        #[cfg(feature = "meshopt")]
        if let Some(meshopt) = &view.extensions.meshopt {
            let cached = &self.decompressed[index.get()];
            if let Some(bytes) = cached.get() {
                return Ok(bytes);
            }
            let bytes = meshopt.decompress(&self.buffers, name)?;
            return Ok(cached.get_or_init(|| bytes));
        }
        self.buffers.slice(view.buffer, view.byte_offset, view.byte_length, name)
    }

    fn view<const N: usize>(
        &self,
        index: Index,
        offset: Index,
        count: usize,
        component: Component,
        user: &str,
    ) -> Result<Vec<[f64; N]>> {
        let bytes = self.view_bytes(index, user)?;
        let view = &self.document.buffer_views[index.get()];
        let name = &format!("buffer view {}", index.get());
        let size = N * component.size;
        let stride = view.byte_stride.map(Index::get).filter(|&stride| stride > 0).unwrap_or(size);
        if stride < size {
            return refuse(name, format_args!("has a stride of {stride} for elements of {size}"));
        }
        let starts = bytes.get(offset.get()..).unwrap_or_default().windows(size).step_by(stride);
        if starts.len() < count {
            return refuse(user, format_args!("runs past the end of {name}"));
        }
        let read = |at: &[u8]| std::array::from_fn(|n| (component.read)(&at[n * component.size..]));
        Ok(starts.take(count).map(read).collect())
    }
}

/// Scales the stored `numbers` of an accessor to the range from −1 to 1, if it asks for that.
pub fn normalize(numbers: &mut [f64], accessor: &Accessor, name: &str) -> Result<()> {
    if accessor.normalized {
        let unit = Component::new(accessor.component_type, name)?.unit;
        numbers.iter_mut().for_each(|number| *number = (*number / unit).clamp(-1.0, 1.0));
    }
    Ok(())
}

pub fn refuse<T>(subject: &str, problem: impl std::fmt::Display) -> Result<T> {
    Err(ImportErrorKind::invalid(format_args!("{subject} {problem}")))
}
