//! The stored form of shapes.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::hash::BuildHasher;

use glam::Vec3;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::stored::encode;
use crate::{Error, Geometry, Shape, ShapeId};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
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
        #[serde(default)]
        number: u32,
        points: Cow<'a, [Vec3]>,
    },
    Mesh {
        #[serde(default)]
        number: u32,
        vertices: Cow<'a, [Vec3]>,
        triangles: Cow<'a, [[u32; 3]]>,
        #[serde(default)]
        materials: Cow<'a, [u8]>,
    },
    Heightfield {
        #[serde(default)]
        number: u32,
        grid: [u32; 2],
        heights: Cow<'a, [f32]>,
        size: [f32; 2],
        #[serde(default)]
        materials: Cow<'a, [u8]>,
        #[serde(default)]
        holes: Vec<[usize; 2]>,
    },
    /// The shape that came earlier in the file with this number.
    Same(u32),
    Cone {
        bottom_radius: f32,
        #[serde(default)]
        top_radius: f32,
        length: f32,
    },
    TaperedCapsule {
        bottom_radius: f32,
        top_radius: f32,
        length: f32,
    },
}

/// The hulls, meshes and heightfields that one file has had so far, so that it holds each once.
///
/// Equal shapes count as one, so that a file does not depend on which of them share their memory.
#[derive(Debug, Default)]
pub struct ShapeTable {
    mode: Mode,
    by_id: HashMap<ShapeId, u32>,
    by_content: HashMap<u64, u32>,
    shapes: BTreeMap<u32, Shape>,
    /// Whether a plane has stood in for a shape that was yet to come.
    has_guessed: bool,
    /// The numbers that have been read since the caller last emptied this list.
    pub mentioned: Vec<u32>,
}

#[derive(Debug, Default, PartialEq)]
enum Mode {
    #[default]
    File,
    List,
    Survey,
    Unordered,
}

thread_local! {
    /// Serde passes no context down to a field.
    static TABLE: RefCell<Option<ShapeTable>> = const { RefCell::new(None) };
}

impl ShapeTable {
    /// A table that writes each shape as its number alone, and keeps it for
    /// [`into_list`](Self::into_list). It reads such numbers as places in `shapes`.
    pub fn list(shapes: &[Shape]) -> Self {
        Self { mode: Mode::List, shapes: (0..).zip(shapes.to_vec()).collect(), ..Self::default() }
    }

    /// The shapes in the order of their numbers.
    pub fn into_list(self) -> Vec<Shape> {
        self.shapes.into_values().collect()
    }

    /// A table for checking a file. It keeps no shape, and gives a plane for each that is repeated.
    pub fn survey() -> Self {
        Self { mode: Mode::Survey, ..Self::default() }
    }

    /// Reads a file in which a shape may be mentioned before it is given, as after a tool has sorted
    /// its keys. That takes two passes.
    pub fn in_any_order<T>(mut read: impl FnMut() -> T) -> T {
        let mut table = Self { mode: Mode::Unordered, ..Self::default() };
        let first = table.during(&mut read);
        if !table.has_guessed {
            return first;
        }
        table.mode = Mode::File;
        table.during(read)
    }

    /// Deduplicates the shapes that `work` writes or reads. Outside this, each is written in full.
    pub fn during<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let outer = TABLE.replace(Some(std::mem::take(self)));
        let outcome = work();
        *self = TABLE.replace(outer).unwrap_or_default();
        outcome
    }

    /// Drops the shapes that have been mentioned, if the rest of the file does not `need` them.
    pub fn release(&mut self, need: impl Fn(u32) -> bool) {
        for number in self.mentioned.drain(..).filter(|&number| !need(number)) {
            self.shapes.remove(&number);
        }
    }

    fn write<'a>(&mut self, shape: &'a Shape) -> Option<Stored<'a>> {
        let next = self.by_content.len() as u32;
        let number = *self.by_id.entry(shape.id()?).or_insert_with(|| {
            let content = self.by_content.hasher().hash_one(encode(&Stored::of(shape, 0)));
            *self.by_content.entry(content).or_insert(next)
        });
        if self.mode == Mode::List {
            self.shapes.entry(number).or_insert_with(|| shape.clone());
        }
        let in_full = number == next && self.mode != Mode::List;
        Some(if in_full { Stored::of(shape, number) } else { Stored::Same(number) })
    }

    fn define(&mut self, number: u32, shape: &Shape) {
        self.mentioned.push(number);
        self.shapes
            .insert(number, if self.mode == Mode::Survey { Shape::plane() } else { shape.clone() });
    }

    fn look_up(&mut self, number: u32) -> Option<Shape> {
        self.mentioned.push(number);
        let guess = (self.mode == Mode::Unordered).then(Shape::plane);
        self.shapes.get(&number).cloned().or_else(|| guess.inspect(|_| self.has_guessed = true))
    }
}

impl Serialize for Shape {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = TABLE.with_borrow_mut(|table| table.as_mut()?.write(self));
        stored.unwrap_or_else(|| Stored::of(self, 0)).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Shape {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Stored::deserialize(deserializer)?.build().map_err(de::Error::custom)
    }
}

impl<'a> Stored<'a> {
    fn of(shape: &'a Shape, number: u32) -> Self {
        match *shape.geometry() {
            Geometry::Sphere { radius } => Self::Sphere { radius },
            Geometry::Cuboid { half_size } => Self::Cuboid { size: 2.0 * half_size },
            Geometry::Capsule { radius, half_length } => {
                Self::Capsule { radius, straight_length: 2.0 * half_length }
            }
            Geometry::Cylinder { radius, half_length } => {
                Self::Cylinder { radius, length: 2.0 * half_length }
            }
            Geometry::Cone { radii: [bottom_radius, top_radius], half_length } => {
                Self::Cone { bottom_radius, top_radius, length: 2.0 * half_length }
            }
            Geometry::TaperedCapsule { radii: [bottom_radius, top_radius], half_length } => {
                Self::TaperedCapsule { bottom_radius, top_radius, length: 2.0 * half_length }
            }
            Geometry::Plane => Self::Plane,
            Geometry::Hull(ref hull) => Self::Hull { number, points: Cow::from(&hull.source) },
            Geometry::Mesh(ref mesh) => Self::Mesh {
                number,
                vertices: mesh.vertices().into(),
                triangles: mesh.triangles().into(),
                materials: Cow::from(&mesh.materials),
            },
            Geometry::Heightfield(ref field) => Self::Heightfield {
                number,
                grid: [field.rows(), field.columns()].map(|count| count as u32),
                heights: field.vertices().map(|point| point.y).collect(),
                size: [field.size().x, field.size().z],
                materials: Cow::from(&*field.materials),
                holes: field.holes().collect(),
            },
        }
    }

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
            Self::Cone { bottom_radius, top_radius, length } => {
                return Ok(Shape::tapered_cylinder(bottom_radius, top_radius, length));
            }
            Self::TaperedCapsule { bottom_radius, top_radius, length } => {
                return Ok(Shape::tapered_capsule(bottom_radius, top_radius, length));
            }
            Self::Plane => return Ok(Shape::plane()),
            Self::Same(number) => {
                let known = TABLE.with_borrow_mut(|table| table.as_mut()?.look_up(number));
                return known
                    .ok_or_else(|| Error::invalid("shape", number, "one that the file has"));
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
                holes,
            } => {
                let field = Shape::heightfield(
                    rows as usize,
                    columns as usize,
                    heights,
                    Vec3::new(x, 1.0, z),
                )?;
                (number, painted(field.with_holes(holes)?, materials)?)
            }
        };
        TABLE.with_borrow_mut(|table| table.as_mut().map(|it| it.define(number, &shape)));
        Ok(shape)
    }
}
