//! The stored form of shapes.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashMap;

use glam::Vec3;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Error, Geometry, Shape, ShapeId};

#[derive(Serialize, Deserialize)]
enum Stored<'a> {
    Sphere {
        radius: f32,
    },
    Cuboid {
        size: Vec3,
    },
    Capsule {
        radius: f32,
        straight_length: f32,
    },
    Cylinder {
        radius: f32,
        length: f32,
    },
    Plane,
    Hull {
        number: u32,
        points: Cow<'a, [Vec3]>,
    },
    Mesh {
        number: u32,
        vertices: Cow<'a, [Vec3]>,
        triangles: Cow<'a, [[u32; 3]]>,
        materials: Cow<'a, [u8]>,
    },
    Heightfield {
        number: u32,
        grid: [u32; 2],
        heights: Cow<'a, [f32]>,
        size: [f32; 2],
        materials: Cow<'a, [u8]>,
    },
    /// The shape that came earlier in the file with this number.
    Same(u32),
}

/// The hulls, meshes and heightfields that one file has had so far, so that it holds each once.
#[derive(Debug, Default)]
pub struct ShapeTable {
    written: HashMap<ShapeId, u32>,
    read: HashMap<u32, Shape>,
}

thread_local! {
    /// Serde passes no context down to a field.
    static TABLE: RefCell<Option<ShapeTable>> = const { RefCell::new(None) };
}

impl ShapeTable {
    /// Deduplicates the shapes that `work` writes or reads. Outside this, each is written in full.
    pub fn during<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let outer = TABLE.replace(Some(std::mem::take(self)));
        let outcome = work();
        *self = TABLE.replace(outer).unwrap_or_default();
        outcome
    }

    /// A shape's number, and whether it has been written before.
    fn enter(&mut self, id: ShapeId) -> (u32, bool) {
        let next = self.written.len() as u32;
        let number = *self.written.entry(id).or_insert(next);
        (number, number != next)
    }
}

impl Serialize for Shape {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let entry = TABLE.with_borrow_mut(|table| Some(table.as_mut()?.enter(self.id()?)));
        let (number, is_known) = entry.unwrap_or_default();
        let stored = match *self.geometry() {
            _ if is_known => Stored::Same(number),
            Geometry::Sphere { radius } => Stored::Sphere { radius },
            Geometry::Cuboid { half_size } => Stored::Cuboid { size: 2.0 * half_size },
            Geometry::Capsule { radius, half_length } => {
                Stored::Capsule { radius, straight_length: 2.0 * half_length }
            }
            Geometry::Cylinder { radius, half_length } => {
                Stored::Cylinder { radius, length: 2.0 * half_length }
            }
            Geometry::Plane => Stored::Plane,
            Geometry::Hull(ref hull) => Stored::Hull { number, points: Cow::from(&hull.source) },
            Geometry::Mesh(ref mesh) => Stored::Mesh {
                number,
                vertices: mesh.vertices().into(),
                triangles: mesh.triangles().into(),
                materials: Cow::from(&mesh.materials),
            },
            Geometry::Heightfield(ref field) => Stored::Heightfield {
                number,
                grid: [field.rows(), field.columns()].map(|count| count as u32),
                heights: field.heights().into(),
                size: [field.size().x, field.size().z],
                materials: Cow::from(&field.materials),
            },
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Shape {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Stored::deserialize(deserializer)?.build().map_err(de::Error::custom)
    }
}

impl Stored<'_> {
    fn build(self) -> Result<Shape, Error> {
        let painted = |shape: Shape, materials: Cow<'_, [u8]>| {
            if materials.is_empty() { Ok(shape) } else { shape.with_material_indices(materials) }
        };
        let (number, shape) = match self {
            Self::Sphere { radius } => return Ok(Shape::sphere(radius)),
            Self::Cuboid { size } => return Ok(Shape::cuboid(size)),
            Self::Capsule { radius, straight_length } => {
                return Ok(Shape::capsule(radius, straight_length));
            }
            Self::Cylinder { radius, length } => return Ok(Shape::cylinder(radius, length)),
            Self::Plane => return Ok(Shape::plane()),
            Self::Same(number) => {
                let known = TABLE.with_borrow(|table| table.as_ref()?.read.get(&number).cloned());
                return known
                    .ok_or_else(|| Error::invalid("shape", number, "one that came earlier"));
            }
            Self::Hull { number, points } => (number, Shape::convex_hull(points)?),
            Self::Mesh { number, vertices, triangles, materials } => {
                (number, painted(Shape::mesh(vertices, triangles)?, materials)?)
            }
            Self::Heightfield {
                number,
                grid: [rows, columns],
                heights,
                size: [x, z],
                materials,
            } => {
                let field = Shape::heightfield(
                    rows as usize,
                    columns as usize,
                    heights,
                    Vec3::new(x, 1.0, z),
                )?;
                (number, painted(field, materials)?)
            }
        };
        TABLE.with_borrow_mut(|table| {
            table.as_mut().map(|it| it.read.insert(number, shape.clone()))
        });
        Ok(shape)
    }
}
