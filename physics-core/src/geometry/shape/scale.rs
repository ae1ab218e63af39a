//! Stretching and mirroring shapes.

use glam::Vec3;

use crate::{Error, Geometry, Shape, Surface};

/// Factors that differ by less than this share are the same but for rounding.
const EVEN: f32 = 1e-5;

impl Shape {
    /// This shape stretched along its own axes. A negative factor mirrors it.
    ///
    /// A hull, mesh or heightfield is built anew, so share the result. Triangles keep their
    /// indices and materials. A heightfield that is mirrored in X or Z becomes a mesh.
    ///
    /// # Errors
    /// If a factor is zero or not finite, or if no shape is exactly the result: balls and capsules
    /// scale evenly, cylinders evenly in X and Z, and planes cannot be mirrored in Y.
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
            Geometry::Plane => {
                require(scale.y > 0.0, "positive along Y for a plane")?;
                Self::plane()
            }
            Geometry::Hull(ref hull) => Self::convex_hull(Vec::from_iter(
                hull.vertices().iter().map(|&point| point * scale),
            ))?,
            Geometry::Heightfield(ref field) if scale.x > 0.0 && scale.z > 0.0 => {
                let heights = Vec::from_iter(field.heights().iter().map(|height| height * scale.y));
                let size = (field.size() * scale).with_y(1.0);
                Self::heightfield(field.rows(), field.columns(), heights, size)?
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
