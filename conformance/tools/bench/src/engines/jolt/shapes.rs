//! Jolt's shapes.

use oxijolt_sys::*;
use physics_bench_scenes::{Body, Solid};
use physics_core::glam::Vec3;

use super::vector;

/// Jolt's default rounding of boxes and hulls, in m.
const CONVEX_RADIUS: f32 = 0.05;

/// One reference to a shape. Bodies and compounds take their own.
pub struct Shape(pub *mut JPH_Shape);

impl Shape {
    pub fn sphere(radius: f32) -> Self {
        // SAFETY: it takes only a number.
        Self(unsafe { JPH_SphereShape_Create(radius) }.cast())
    }

    /// All the solids of a body.
    pub fn of(body: &Body) -> Self {
        let mut parts = Vec::from_iter(body.solids.iter().map(|it| Self::new(it, body.density)));
        if parts.len() == 1 {
            return parts.remove(0);
        }
        let (origin, upright) = (vector(Vec3::ZERO), JPH_Quat { x: 0.0, y: 0.0, z: 0.0, w: 1.0 });
        // SAFETY: the parts are live, and the settings are destroyed once the shape is made.
        unsafe {
            let def = JPH_StaticCompoundShapeSettings_Create();
            for part in &parts {
                JPH_CompoundShapeSettings_AddShape2(def.cast(), &origin, &upright, part.0, 0);
            }
            let compound = JPH_StaticCompoundShape_Create(def);
            JPH_ShapeSettings_Destroy(def.cast());
            Self(compound.cast())
        }
    }

    fn new(solid: &Solid, density: f32) -> Self {
        // SAFETY: `Vec3` has the layout of Jolt's vector, the lists have the given lengths and are
        // copied, and every shape but a mesh is convex.
        unsafe {
            let convex: *mut JPH_ConvexShape = match *solid {
                Solid::Sphere { radius } => JPH_SphereShape_Create(radius).cast(),
                Solid::Cuboid { size } => {
                    let radius = CONVEX_RADIUS.min(0.25 * size.min_element());
                    JPH_BoxShape_Create(&vector(0.5 * size), radius).cast()
                }
                Solid::Capsule { radius, straight_length } => {
                    JPH_CapsuleShape_Create(0.5 * straight_length, radius).cast()
                }
                Solid::Hull(ref points) => {
                    let (first, count) = (points.as_ptr().cast(), points.len() as u32);
                    let def = JPH_ConvexHullShapeSettings_Create(first, count, CONVEX_RADIUS);
                    let hull = JPH_ConvexHullShapeSettings_CreateShape(def);
                    JPH_ShapeSettings_Destroy(def.cast());
                    hull.cast()
                }
                Solid::Mesh { ref vertices, ref triangles } => {
                    return Self::mesh(vertices, triangles);
                }
            };
            JPH_ConvexShape_SetDensity(convex, density);
            Self(convex.cast())
        }
    }

    fn mesh(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let indexed = |&[i1, i2, i3]: &[u32; 3]| JPH_IndexedTriangle {
            i1,
            i2,
            i3,
            materialIndex: 0,
            userData: 0,
        };
        let triangles = Vec::from_iter(triangles.iter().map(indexed));
        // SAFETY: as for the other shapes.
        unsafe {
            let def = JPH_MeshShapeSettings_Create2(
                vertices.as_ptr().cast(),
                vertices.len() as u32,
                triangles.as_ptr(),
                triangles.len() as u32,
            );
            let mesh = JPH_MeshShapeSettings_CreateShape(def);
            JPH_ShapeSettings_Destroy(def.cast());
            Self(mesh.cast())
        }
    }
}

impl Drop for Shape {
    fn drop(&mut self) {
        // SAFETY: it gives back the reference that it holds.
        unsafe { JPH_Shape_Destroy(self.0) };
    }
}
