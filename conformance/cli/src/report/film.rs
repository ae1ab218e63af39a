//! A world's motion, as the page replays it. `page/src/film.js` reads this.

use physics_api::{Geometry, Pose, Shape};
use serde::{Serialize, Serializer};

/// Numbers are quantised to this many parts of a metre, or of 1 for the elements of a quaternion.
const QUANTA: f64 = 1e4;

#[derive(Default, Serialize)]
pub struct Film {
    /// The time of each frame, in s.
    pub times: Vec<f32>,
    pub shapes: Vec<ShapeData>,
    pub actors: Vec<Actor>,
    pub links: Vec<Link>,
}

/// A body or a wheel, over the frames in which its appearance stays the same.
#[derive(Serialize)]
pub struct Actor {
    #[serde(flatten)]
    pub appearance: Appearance,
    #[serde(flatten)]
    pub span: Span<7>,
}

#[derive(PartialEq, Serialize)]
pub struct Appearance {
    /// The index of its body's handle.
    pub body: usize,
    /// `fixed`, `kinematic`, `dynamic` or `wheel`.
    pub role: &'static str,
    pub parts: Vec<Part>,
}

#[derive(PartialEq, Serialize)]
pub struct Part {
    /// Its index among the film's shapes.
    pub shape: usize,
    pub pose: [f32; 7],
    pub sensor: bool,
}

/// A joint, as a line through four points: a body's origin, the two frames and the other's origin.
pub type Link = Span<12>;

/// `N` numbers for each of a run of frames.
#[derive(Serialize)]
pub struct Span<const N: usize> {
    pub first: usize,
    #[serde(serialize_with = "second_differences")]
    pub values: Vec<[f32; N]>,
}

impl<const N: usize> Span<N> {
    /// Keeps the even frames.
    pub fn thin_out(&mut self) {
        let mut frames = self.first..;
        self.values.retain(|_| frames.next().is_some_and(|frame| frame % 2 == 0));
        self.first = self.first.div_ceil(2);
    }
}

/// Writes a list of second differences for each of the `N` numbers. Smooth motion then gives mostly
/// zeros, which compress well.
fn second_differences<const N: usize, S: Serializer>(
    values: &[[f32; N]],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq((0..N).map(|channel| {
        let (mut last, mut rate) = (0_i64, 0_i64);
        Vec::from_iter(values.iter().map(|value| {
            let now = (f64::from(value[channel]) * QUANTA).round() as i64;
            let change = now - last - rate;
            (last, rate) = (now, now - last);
            change
        }))
    }))
}

pub fn numbers(Pose { position, rotation, .. }: Pose) -> [f32; 7] {
    [position.x, position.y, position.z, rotation.x, rotation.y, rotation.z, rotation.w]
}

/// The bands in which each end of a tapered capsule is drawn.
const BANDS: u32 = 10;

/// A shape. The page makes the triangles of the simple ones.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum ShapeData {
    Cuboid {
        half_size: [f32; 3],
    },
    /// A sphere is a capsule of no length.
    Capsule {
        radius: f32,
        half_length: f32,
    },
    Cylinder {
        radius: f32,
        half_length: f32,
    },
    /// A solid about Y. From the bottom up, each point has its radius, its height and those parts
    /// of its normal.
    Lathe {
        outline: Vec<[f32; 4]>,
    },
    Triangles {
        vertices: Vec<[f32; 3]>,
        triangles: Vec<[u32; 3]>,
    },
    Plane,
}

impl ShapeData {
    #[warn(clippy::wildcard_enum_match_arm)]
    pub fn of(shape: &Shape) -> Self {
        match *shape.geometry() {
            Geometry::Sphere { radius, .. } => Self::Capsule { radius, half_length: 0.0 },
            Geometry::Cuboid { half_size, .. } => Self::Cuboid { half_size: half_size.into() },
            Geometry::Capsule { radius, half_length, .. } => Self::Capsule { radius, half_length },
            Geometry::Cylinder { radius, half_length, .. } => {
                Self::Cylinder { radius, half_length }
            }
            Geometry::Cone { .. } | Geometry::TaperedCapsule { .. } => {
                let outline = shape.geometry().taper().into_iter().flat_map(|it| it.outline(BANDS));
                let numbers = outline.map(|[at, normal]| [at.x, at.y, normal.x, normal.y]);
                Self::Lathe { outline: numbers.map(|four| four.map(|it| it as f32)).collect() }
            }
            Geometry::Hull(ref hull) => {
                Self::mesh(hull.vertices().iter().copied(), hull.triangles())
            }
            Geometry::Mesh(ref mesh) => {
                Self::mesh(mesh.vertices().iter().copied(), mesh.triangles().iter().copied())
            }
            Geometry::Heightfield(ref field) => Self::mesh(field.vertices(), field.triangles()),
            Geometry::Plane => Self::Plane,
            _ => unreachable!("the lint above finds a shape that is not listed"),
        }
    }

    fn mesh(
        vertices: impl Iterator<Item = impl Into<[f32; 3]>>,
        triangles: impl Iterator<Item = [u32; 3]>,
    ) -> Self {
        let round = |number: f32| ((f64::from(number) * QUANTA).round() / QUANTA) as f32;
        let vertices = vertices.map(|vertex| vertex.into().map(round)).collect();
        Self::Triangles { vertices, triangles: triangles.collect() }
    }
}
