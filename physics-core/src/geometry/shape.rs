//! The shapes of colliders.

use std::sync::Arc;

use glam::{Mat3, Vec3};

use super::check_count;
use super::taper::Taper;
use crate::limits::MAX_WORLD_DISTANCE;
use crate::{
    Aabb, DPose, Error, Geometry, Heightfield, Hull, Mesh, Pose, ShapeId, Surface, TerrainEdit,
    math,
};

/// Scale factors that differ by less than this fraction are equal but for rounding.
const EVEN: f32 = 1e-5;
/// How far the bounds of a plane reach, in m: across the whole world, from anywhere in it.
const PLANE_EXTENT: f32 = 2.1 * MAX_WORLD_DISTANCE;

/// The shape of a collider. Cheap to clone: clones share their vertices and triangles.
///
/// Sizes are checked when the shape is given to a world.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape(Geometry);

impl Shape {
    /// A sphere.
    #[doc(alias = "ball")]
    pub fn sphere(radius: f32) -> Self {
        Self(Geometry::Sphere { radius })
    }

    /// A box with these full side lengths.
    #[doc(alias("box", "cube"))]
    pub fn cuboid(size: Vec3) -> Self {
        Self(Geometry::Cuboid { half_size: 0.5 * size })
    }

    /// A capsule along Y, whose whole height is `straight_length + 2 · radius`.
    pub fn capsule(radius: f32, straight_length: f32) -> Self {
        Self(Geometry::Capsule { radius, half_length: 0.5 * straight_length })
    }

    /// A cylinder along Y.
    pub fn cylinder(radius: f32, length: f32) -> Self {
        Self(Geometry::Cylinder { radius, half_length: 0.5 * length })
    }

    /// A cone along Y with its tip up. Its origin is halfway up, and its centre of mass a quarter.
    pub fn cone(radius: f32, height: f32) -> Self {
        Self::tapered_cylinder(radius, 0.0, height)
    }

    /// A [cone](Self::cone) along Y that is cut off, as a bucket is. One radius may be zero.
    #[doc(alias("frustum", "truncated_cone"))]
    pub fn tapered_cylinder(bottom_radius: f32, top_radius: f32, length: f32) -> Self {
        Self(Geometry::Cone { radii: [bottom_radius, top_radius], half_length: 0.5 * length })
    }

    /// The convex hull of two balls on the Y axis, whose centres are `length` apart. Its origin is
    /// halfway between those.
    #[doc(alias = "round_cone")]
    pub fn tapered_capsule(bottom_radius: f32, top_radius: f32, length: f32) -> Self {
        let radii = [bottom_radius, top_radius];
        Self(Geometry::TaperedCapsule { radii, half_length: 0.5 * length })
    }

    /// The solid half space below `y = 0` of its pose. It is for fixed and kinematic bodies.
    #[doc(alias = "halfspace")]
    pub const fn plane() -> Self {
        Self(Geometry::Plane)
    }

    /// The convex hull of `points`. If that has more than
    /// [`MAX_HULL_VERTICES`](crate::limits::MAX_HULL_VERTICES), those that stick out most are kept.
    ///
    /// # Errors
    /// If there are fewer than four points, one is not finite, or they lie in a plane.
    pub fn convex_hull(points: impl AsRef<[Vec3]>) -> Result<Self, Error> {
        Ok(Self(Geometry::Hull(Arc::new(Hull::new(points.as_ref())?))))
    }

    /// A surface of `triangles`, each three indices into `vertices`. It is for fixed and kinematic
    /// bodies, and is solid from either side however it is wound. Duplicate vertices are welded,
    /// and triangles without area are ignored.
    ///
    /// # Errors
    /// If a vertex is not finite, an index is out of range, or no triangle has any area.
    #[doc(alias = "trimesh")]
    pub fn mesh(
        vertices: impl Into<Vec<Vec3>>,
        triangles: impl Into<Vec<[u32; 3]>>,
    ) -> Result<Self, Error> {
        Ok(Self(Geometry::Mesh(Arc::new(Mesh::new(vertices.into(), triangles.into())?))))
    }

    /// A surface over a grid that is `size.x` by `size.z` and centred on the origin. It is for
    /// fixed and kinematic bodies. Rows follow each other along Z, columns along X, and a point's
    /// height is `heights[row · columns + column] · size.y`. [`Heightfield`] shows its triangles.
    ///
    /// # Errors
    /// If the grid is less than 2 by 2, `heights` does not fill it, a height is not finite, or a
    /// size is not positive.
    #[doc(alias("terrain", "heightmap"))]
    pub fn heightfield(
        rows: usize,
        columns: usize,
        heights: impl Into<Vec<f32>>,
        size: Vec3,
    ) -> Result<Self, Error> {
        let field = Heightfield::new(rows, columns, heights.into(), size)?;
        Ok(Self(Geometry::Heightfield(Arc::new(field))))
    }

    /// This mesh or heightfield with a material index for each of its triangles, in their order.
    ///
    /// # Errors
    /// If it is another kind of shape, or the number of triangles differs.
    pub fn with_material_indices(mut self, indices: impl Into<Vec<u8>>) -> Result<Self, Error> {
        let indices = indices.into();
        let check = |count| check_count("material_indices", indices.len(), count..=count);
        match &mut self.0 {
            Geometry::Mesh(mesh) => {
                check(mesh.triangles().len())?;
                let mesh = Arc::make_mut(mesh);
                (mesh.id, mesh.materials) = (ShapeId::new(), indices);
            }
            Geometry::Heightfield(field) => {
                check(field.triangle_count())?;
                let field = Arc::make_mut(field);
                (field.id, field.materials) = (ShapeId::new(), indices.into());
            }
            other @ (Geometry::Sphere { .. }
            | Geometry::Cuboid { .. }
            | Geometry::Capsule { .. }
            | Geometry::Cylinder { .. }
            | Geometry::Cone { .. }
            | Geometry::TaperedCapsule { .. }
            | Geometry::Hull(_)
            | Geometry::Plane) => {
                let expected = "a mesh or a heightfield to take material indices";
                return Err(Error::invalid("shape", format_args!("{other:?}"), expected));
            }
        }
        Ok(self)
    }

    /// This heightfield with holes in these `cells`, each a row and a column. A cell is named by its
    /// corner with the least of both.
    ///
    /// # Errors
    /// If it is another kind of shape, or has no such cell.
    pub fn with_holes(self, cells: impl IntoIterator<Item = [usize; 2]>) -> Result<Self, Error> {
        Ok(self.edited(&TerrainEdit::Holes(Vec::from_iter(cells), true))?.0)
    }

    /// This heightfield after an `edit`, and local boxes that hold what has changed, as it was and
    /// as it is. The two shapes share the rows that are the same.
    #[doc(hidden)]
    pub fn edited(&self, edit: &TerrainEdit) -> Result<(Self, Vec<Aabb>), Error> {
        let Geometry::Heightfield(field) = &self.0 else {
            let found = format!("{:?}", self.0);
            return Err(Error::invalid("shape", found, "a heightfield"));
        };
        let (field, regions) = field.edited(edit)?;
        let is_same = regions.is_empty();
        Ok((
            if is_same { self.clone() } else { Self(Geometry::Heightfield(Arc::new(field))) },
            regions,
        ))
    }

    /// The kind of shape, with its sizes or data.
    #[inline]
    pub fn geometry(&self) -> &Geometry {
        &self.0
    }

    /// The identity that a hull, mesh or heightfield shares with its clones, so that a copy made
    /// for an engine or a renderer can be shared too. Other shapes have none.
    pub fn id(&self) -> Option<ShapeId> {
        match &self.0 {
            Geometry::Hull(hull) => Some(hull.id),
            Geometry::Mesh(mesh) => Some(mesh.id),
            Geometry::Heightfield(field) => Some(field.id),
            Geometry::Sphere { .. }
            | Geometry::Cuboid { .. }
            | Geometry::Capsule { .. }
            | Geometry::Cylinder { .. }
            | Geometry::Cone { .. }
            | Geometry::TaperedCapsule { .. }
            | Geometry::Plane => None,
        }
    }

    /// The shape's AABB at `pose`. It is tight, except for a rotated mesh or heightfield. That of a
    /// plane ends beyond the limits of the world.
    #[doc(alias = "aabb")]
    #[inline]
    pub fn bounds(&self, pose: &Pose) -> Aabb {
        let axes = || Mat3::from_quat(pose.rotation);
        let around = |half_size| Aabb::around(pose.position, half_size);
        let turned = |local: Aabb| {
            Aabb::around(pose.transform_point(local.center()), axes().abs() * local.half_size())
        };
        match *self.geometry() {
            Geometry::Sphere { radius } => around(Vec3::splat(radius)),
            Geometry::Cuboid { half_size } => around(axes().abs() * half_size),
            Geometry::Capsule { radius, half_length } => {
                around(math::rotate(pose.rotation, Vec3::Y * half_length).abs() + radius)
            }
            Geometry::Cylinder { radius, half_length } => {
                let Mat3 { x_axis: x, y_axis: y, z_axis: z } = axes();
                around(y.abs() * half_length + (x * x + z * z).map(f32::sqrt) * radius)
            }
            Geometry::Cone { radii, half_length } => {
                taper_bounds(&Taper::cone(radii, half_length), pose)
            }
            Geometry::TaperedCapsule { radii, half_length } => {
                taper_bounds(&Taper::capsule(radii, half_length), pose)
            }
            Geometry::Hull(ref hull) => {
                let Aabb { min, max } = hull.bounds(&axes());
                Aabb::new(pose.position + min, pose.position + max)
            }
            Geometry::Mesh(ref mesh) => turned(mesh.bounds),
            Geometry::Heightfield(ref field) => turned(field.bounds),
            Geometry::Plane => plane_bounds(pose),
        }
    }

    /// The shape's AABB [in the world](Aabb::at), for a broad phase.
    #[inline]
    pub fn world_bounds(&self, pose: &DPose) -> Aabb {
        self.bounds(&pose.centered()).at(pose.position)
    }

    /// This shape stretched along its own axes. A negative factor mirrors it.
    ///
    /// A hull, mesh or heightfield is built anew, so share the result. Triangles keep their
    /// indices and materials. A heightfield that is mirrored in X or Z becomes a mesh.
    ///
    /// # Errors
    /// If a factor is zero or not finite, or if no shape is exactly the result: balls and capsules
    /// scale evenly, cylinders and cones evenly in X and Z, and planes cannot be mirrored in Y.
    pub fn scaled(&self, scale: Vec3) -> Result<Self, Error> {
        let require = |holds: bool, expected: &str| {
            if holds { Ok(()) } else { Err(Error::invalid("scale", scale, expected)) }
        };
        let size = scale.abs();
        require(
            scale.is_finite() && size.min_element() > 0.0,
            "finite and not zero in each component",
        )?;
        let matches_x = |factor: f32| (factor - size.x).abs() <= EVEN * size.x;
        let is_even = matches_x(size.y) && matches_x(size.z);
        let scaled_ends = |[bottom, top]: [f32; 2]| {
            if scale.y > 0.0 { [bottom, top] } else { [top, bottom] }.map(|it| it * size.x)
        };
        let shape = match *self.geometry() {
            _ if scale == Vec3::ONE => return Ok(self.clone()),
            Geometry::Sphere { radius } => {
                require(is_even, "the same along each axis for a sphere")?;
                Self::sphere(radius * size.x)
            }
            Geometry::Cuboid { half_size } => Self::cuboid(2.0 * half_size * size),
            Geometry::Capsule { radius, half_length } => {
                require(is_even, "the same along each axis for a capsule")?;
                Self::capsule(radius * size.x, 2.0 * half_length * size.y)
            }
            Geometry::Cylinder { radius, half_length } => {
                require(matches_x(size.z), "the same along X and Z for a cylinder")?;
                Self::cylinder(radius * size.x, 2.0 * half_length * size.y)
            }
            Geometry::Cone { radii, half_length } => {
                require(matches_x(size.z), "the same along X and Z for a cone")?;
                let [bottom, top] = scaled_ends(radii);
                Self::tapered_cylinder(bottom, top, 2.0 * half_length * size.y)
            }
            Geometry::TaperedCapsule { radii, half_length } => {
                require(is_even, "the same along each axis for a capsule")?;
                let [bottom, top] = scaled_ends(radii);
                Self::tapered_capsule(bottom, top, 2.0 * half_length * size.y)
            }
            Geometry::Plane => {
                require(scale.y > 0.0, "positive along Y for a plane")?;
                Self::plane()
            }
            Geometry::Hull(ref hull) => Self::convex_hull(Vec::from_iter(
                hull.vertices().iter().map(|&point| point * scale),
            ))?,
            Geometry::Heightfield(ref field) if scale.x > 0.0 && scale.z > 0.0 => {
                let heights = Vec::from_iter(field.vertices().map(|point| point.y * scale.y));
                let size = (field.size() * scale).with_y(1.0);
                Self::heightfield(field.rows(), field.columns(), heights, size)?
                    .with_holes(field.holes())?
            }
            Geometry::Heightfield(ref field) => {
                scaled_mesh(field.vertices(), field.triangles(), scale)?
            }
            Geometry::Mesh(ref mesh) => scaled_mesh(
                mesh.vertices().iter().copied(),
                mesh.triangles().iter().copied(),
                scale,
            )?,
        };
        match self.geometry().surface().map(Surface::material_indices) {
            None | Some([]) => Ok(shape),
            Some(indices) => shape.with_material_indices(indices),
        }
    }
}

/// The AABB of a taper's two ends.
fn taper_bounds(taper: &Taper, pose: &Pose) -> Aabb {
    let Mat3 { x_axis: x, y_axis: y, z_axis: z } = Mat3::from_quat(pose.rotation);
    let unit = if taper.is_round { Vec3::ONE } else { (x * x + z * z).map(f32::sqrt) };
    let (up, [bottom, top]) = (y * taper.half_length, taper.radii.map(|radius| unit * radius));
    let (min, max) = ((-up - bottom).min(up - top), (bottom - up).max(up + top));
    Aabb::new(pose.position + min, pose.position + max)
}

/// The AABB of the world below a plane. Only an axis-aligned plane cuts any of it off.
fn plane_bounds(pose: &Pose) -> Aabb {
    let normal = math::rotate(pose.rotation, Vec3::Y);
    let axis = normal.abs().max_position();
    let mut across = normal.abs();
    across[axis] = 0.0;
    let rise = across.dot(pose.position.abs() + PLANE_EXTENT) / normal[axis].abs();
    let mut bounds = Aabb::around(Vec3::ZERO, Vec3::splat(PLANE_EXTENT));
    if normal[axis] > 0.0 {
        bounds.max[axis] = (pose.position[axis] + rise).clamp(-PLANE_EXTENT, PLANE_EXTENT);
    } else {
        bounds.min[axis] = (pose.position[axis] - rise).clamp(-PLANE_EXTENT, PLANE_EXTENT);
    }
    bounds
}

fn scaled_mesh(
    vertices: impl Iterator<Item = Vec3>,
    triangles: impl Iterator<Item = [u32; 3]>,
    scale: Vec3,
) -> Result<Shape, Error> {
    let mirrors = scale.signum().element_product() < 0.0;
    Shape::mesh(
        Vec::from_iter(vertices.map(|vertex| vertex * scale)),
        Vec::from_iter(triangles.map(|[a, b, c]| if mirrors { [a, c, b] } else { [a, b, c] })),
    )
}
