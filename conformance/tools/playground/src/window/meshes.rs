//! The triangles of each kind of shape. Shapes that differ only in size share theirs.

use std::f32::consts::{FRAC_PI_2, TAU};

use physics_api::backend::Taper;
use physics_api::glam::Vec3;
use physics_api::{Geometry, Shape, ShapeId};

use super::batch::Float4;

/// The greatest length of a taper is so many steps. Those with nearly one form share a mesh.
const TAPER_STEPS: f32 = 1024.0;

/// The mesh that a shape is drawn with. The number is how many sides a round one has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MeshKind {
    Cube,
    Ball(u32),
    Capsule(u32),
    Cylinder(u32),
    /// A cone or a tapered capsule, with its lengths in [`TAPER_STEPS`].
    Taper {
        sides: u32,
        radii: [u16; 2],
        half_length: u16,
        is_round: bool,
    },
    Square,
    Own(ShapeId),
}

impl MeshKind {
    /// The mesh for `shape`, its scale, and how far a capsule's ends are moved apart.
    #[warn(clippy::wildcard_enum_match_arm)]
    pub fn of(shape: &Shape, sides: u32) -> Option<(Self, Vec3, f32)> {
        Some(match *shape.geometry() {
            Geometry::Cuboid { half_size, .. } => (Self::Cube, half_size, 0.0),
            Geometry::Sphere { radius, .. } => (Self::Ball(sides), Vec3::splat(radius), 0.0),
            Geometry::Capsule { radius, half_length, .. } => {
                (Self::Capsule(sides), Vec3::splat(radius), half_length)
            }
            Geometry::Cylinder { radius, half_length, .. } => {
                (Self::Cylinder(sides), Vec3::new(radius, half_length, radius), 0.0)
            }
            Geometry::Cone { .. } | Geometry::TaperedCapsule { .. } => {
                let taper @ Taper { radii, half_length, is_round } = shape.geometry().taper()?;
                let step = taper.max_radius().max(half_length) / TAPER_STEPS;
                let steps = |length: f32| (length / step).ceil() as u16;
                let (radii, half_length) = (radii.map(steps), steps(half_length));
                (Self::Taper { sides, radii, half_length, is_round }, Vec3::splat(step), 0.0)
            }
            Geometry::Plane => (Self::Square, Vec3::ONE, 0.0),
            Geometry::Hull(_) | Geometry::Mesh(_) | Geometry::Heightfield(_) => {
                (Self::Own(shape.id()?), Vec3::ONE, 0.0)
            }
            _ => return None,
        })
    }
}

/// A vertex is a position, with the end of a capsule that it is on, and a normal. If the normal is
/// zero, the shader computes the face's, so flat faces can share vertices.
#[derive(Default)]
pub struct Triangles {
    pub vertices: Vec<[Float4; 2]>,
    /// Anticlockwise, seen from outside.
    pub indices: Vec<u32>,
}

impl Triangles {
    pub fn of(form: MeshKind, shape: &Shape) -> Self {
        match (form, shape.geometry()) {
            (MeshKind::Cube, _) => {
                let side = |bits: u32, bit: u32| if bits & bit == 0 { -1.0 } else { 1.0 };
                let corners = (0..8).map(|bits| Vec3::from([1, 2, 4].map(|bit| side(bits, bit))));
                let faces = [
                    [0, 4, 6, 2],
                    [1, 3, 7, 5],
                    [0, 1, 5, 4],
                    [2, 6, 7, 3],
                    [0, 2, 3, 1],
                    [4, 5, 7, 6],
                ];
                Self::flat(corners, faces.into_iter().flat_map(halves))
            }
            (MeshKind::Square, _) => {
                // A fan, since depth is imprecise across a triangle that extends far in every
                // direction.
                let rim = [Vec3::Z, Vec3::X, Vec3::NEG_Z, Vec3::NEG_X, Vec3::ZERO];
                Self::flat(rim, (0..4).map(|corner| [4, corner, (corner + 1) % 4]))
            }
            (MeshKind::Ball(sides) | MeshKind::Capsule(sides), _) => {
                let quarter = sides / 4;
                let ring = |end: f32, ring: u32| {
                    let angle = FRAC_PI_2 * (ring as f32 / quarter as f32 + end.min(0.0));
                    let place = Vec3::new(angle.cos(), angle.sin(), 0.0);
                    (place, place, end)
                };
                let rings = [-1.0, 1.0].map(|end| (0..=quarter).map(move |place| ring(end, place)));
                Self::revolved(&rings.into_iter().flatten().collect::<Vec<_>>(), sides)
            }
            (MeshKind::Cylinder(sides), _) => {
                let (out, up) = (Vec3::X, Vec3::Y);
                let places = [-up, out - up, out - up, out + up, out + up, up];
                let normals = [-up, -up, out, out, up, up];
                Self::revolved(
                    &[0, 1, 2, 3, 4, 5].map(|ring| (places[ring], normals[ring], 0.0)),
                    sides,
                )
            }
            (MeshKind::Taper { sides, radii, half_length, is_round }, _) => {
                let taper = Taper {
                    radii: radii.map(f32::from),
                    half_length: half_length.into(),
                    is_round,
                };
                let outline =
                    taper.outline(sides / 4).map(|ring| ring.map(|it| it.as_vec2().extend(0.0)));
                Self::revolved(
                    &Vec::from_iter(outline.map(|[at, normal]| (at, normal, 0.0))),
                    sides,
                )
            }
            (_, Geometry::Hull(hull)) => {
                Self::flat(hull.vertices().iter().copied(), hull.triangles())
            }
            (_, Geometry::Mesh(mesh)) => {
                Self::flat(mesh.vertices().iter().copied(), mesh.triangles().iter().copied())
            }
            (_, Geometry::Heightfield(field)) => Self::flat(field.vertices(), field.triangles()),
            _ => Self::default(),
        }
    }

    fn flat(
        corners: impl IntoIterator<Item = Vec3>,
        triangles: impl Iterator<Item = [u32; 3]>,
    ) -> Self {
        let vertices = corners.into_iter().map(|corner| [corner.extend(0.0).into(), [0.0; 4]]);
        Self { vertices: vertices.collect(), indices: triangles.flatten().collect() }
    }

    /// Revolves a profile of positions, normals and capsule ends about Y. It runs from the bottom
    /// to the top.
    fn revolved(profile: &[(Vec3, Vec3, f32)], sides: u32) -> Self {
        let mut triangles = Self::default();
        for (ring, &(place, normal, end)) in (0..).zip(profile) {
            for side in 0..sides {
                let angle = TAU * side as f32 / sides as f32;
                let [place, normal] = [place, normal].map(|vector| vector.rotate_y(angle));
                triangles.vertices.push([place.extend(end).into(), normal.extend(0.0).into()]);
                if ring > 0 {
                    let [this, next] = [side, (side + 1) % sides].map(|side| ring * sides + side);
                    let face = [this - sides, next - sides, next, this];
                    triangles.indices.extend(halves(face).as_flattened());
                }
            }
        }
        triangles
    }
}

fn halves([first, second, third, fourth]: [u32; 4]) -> [[u32; 3]; 2] {
    [[first, second, third], [first, third, fourth]]
}

#[cfg(test)]
mod tests {
    use physics_api::prelude::*;

    use super::*;

    /// A hole, a flipped face or a wrong size would each change the volume.
    #[test]
    fn each_solid_is_drawn_with_its_own_volume() {
        let hull = Shape::convex_hull([Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]).unwrap();
        let cuboid = Shape::cuboid(Vec3::new(1.0, 2.0, 3.0));
        let round = [Shape::sphere(0.7), Shape::capsule(0.3, 2.0), Shape::cylinder(0.4, 3.0)];
        let tapers = [Shape::cone(0.5, 2.0), Shape::tapered_capsule(0.2, 0.6, 1.0)];
        let mut world = AnyWorld::new(WorldDef::default()).unwrap();
        for shape in round.into_iter().chain(tapers).chain([hull, cuboid]) {
            let (form, scale, stretch) = MeshKind::of(&shape, 64).unwrap();
            let Triangles { vertices, indices } = Triangles::of(form, &shape);
            let corner = |index: u32| {
                let [x, y, z, end] = vertices[index as usize][0];
                Vec3::new(x, y, z) * scale + Vec3::Y * end * stretch
            };
            let cone = |it: &[u32]| corner(it[0]).dot(corner(it[1]).cross(corner(it[2]))) / 6.0;
            let drawn: f32 = indices.chunks(3).map(cone).sum();
            let body = BodyDef::dynamic().collider(ColliderDef::new(shape).density(1.0));
            let body = world.add_body(body).unwrap();
            let volume = world.body(body).unwrap().mass();
            assert!((drawn / volume - 1.0).abs() < 0.01, "{form:?}: {drawn}, not {volume}");
        }
    }
}
