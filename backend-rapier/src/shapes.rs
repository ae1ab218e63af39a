//! Rapier's shapes. Those with vertices are converted once, and shared between colliders.

use std::sync::Arc;

use physics_core::glam::Vec3;
use physics_core::limits::MIN_SIZE;
use physics_core::{Geometry, Hull, Shape, ShapeId};
use rapier3d::prelude::SharedShape;
use rustc_hash::FxHashMap;

use crate::workarounds::shape_wrapper::{Converted, ShapeWrapper};

/// Rapier makes contacts with only the first four corners of a hull's face.
const MAX_FACE_CORNERS: usize = 4;

/// The hulls, meshes and heightfields that colliders have.
#[derive(Clone, Default)]
pub struct Shapes {
    converted: FxHashMap<ShapeId, Arc<Converted>>,
    /// The shapes that have lost a collider since the last step.
    released: Vec<ShapeId>,
}

impl Shapes {
    /// The shape for one collider. No two have the same address.
    pub fn acquire(&mut self, shape: &Shape) -> SharedShape {
        if !ShapeWrapper::is_needed(shape) {
            return convert(shape).engine;
        }
        let new = || Arc::new(convert(shape));
        let shared = shape.id().map(|id| Arc::clone(self.converted.entry(id).or_insert_with(new)));
        SharedShape::new(ShapeWrapper(shared.unwrap_or_else(new)))
    }

    pub fn release(&mut self, shape: &Shape) {
        self.released.extend(shape.id());
    }

    /// Drops what no collider has. This waits for a step, because a collider that changes is
    /// removed and inserted anew.
    pub fn drop_unused(&mut self) {
        for id in self.released.drain(..) {
            if self.converted.get(&id).is_some_and(|shape| Arc::strong_count(shape) == 1) {
                self.converted.remove(&id);
            }
        }
    }
}

#[warn(clippy::wildcard_enum_match_arm)]
fn convert(shape: &Shape) -> Converted {
    let plain = |engine| Some((engine, true));
    let converted = match *shape.geometry() {
        Geometry::Sphere { radius, .. } => plain(SharedShape::ball(radius)),
        Geometry::Cuboid { half_size: half, .. } => {
            plain(SharedShape::cuboid(half.x, half.y, half.z))
        }
        Geometry::Capsule { radius, half_length, .. } => {
            plain(SharedShape::capsule_y(half_length, radius))
        }
        Geometry::Cylinder { radius, half_length, .. } => {
            plain(SharedShape::cylinder(half_length, radius))
        }
        // Rapier has no cone that is cut off, and no tapered capsule. A ball around it stands in.
        Geometry::Cone { .. } | Geometry::TaperedCapsule { .. } => {
            Some((SharedShape::ball(shape.geometry().reach_from(Vec3::ZERO)), false))
        }
        Geometry::Plane => plain(SharedShape::halfspace(Vec3::Y)),
        Geometry::Hull(ref hull) => polyhedron(hull),
        Geometry::Mesh(_) | Geometry::Heightfield(_) => None,
        _ => unreachable!("the front end refuses shapes whose ability is missing"),
    };
    // A mesh, or a hull that Rapier refuses, gets a stand-in, and core's contacts.
    let (engine, is_exact) = converted.unwrap_or_else(|| (SharedShape::ball(MIN_SIZE), false));
    Converted { shape: shape.clone(), engine, is_exact }
}

fn polyhedron(hull: &Hull) -> Option<(SharedShape, bool)> {
    let triangles = Vec::from_iter(hull.triangles());
    let engine = SharedShape::convex_mesh(hull.vertices().to_vec(), &triangles)?;
    // Rapier merges faces that are nearly coplanar, and those of a tiny hull at random.
    let is_exact = engine.as_convex_polyhedron()?.faces().len() == hull.faces().len()
        && !hull.has_rough_sides()
        && hull.faces().iter().all(|face| hull.corners(face).len() <= MAX_FACE_CORNERS);
    Some((engine, is_exact))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hull_is_converted_once_and_goes_after_its_last_collider() {
        let hull = Shape::convex_hull([Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]).unwrap();
        let mut shapes = Shapes::default();
        let colliders = [shapes.acquire(&hull), shapes.acquire(&hull.clone())];
        let [one, other] = colliders.each_ref().map(|shape| ShapeWrapper::unwrap(&**shape));
        assert!(std::ptr::addr_eq(one, other));
        for (collider, left) in colliders.into_iter().zip([1, 0]) {
            drop(collider);
            shapes.release(&hull);
            shapes.drop_unused();
            assert_eq!(shapes.converted.len(), left);
        }
    }
}
