//! The triangle and the materials at a contact point. Engines merge the contacts of neighbouring
//! triangles, so the triangle is found here by geometry, the same on every engine.

use glam::{DVec3, Vec3};
use physics_core::{ColliderIndex, ContactPoint, Material, query};

use crate::world::Store;
use crate::{Contact, Impact};

/// Fills in the triangle at a `point` of a contact between `sides`. It is seen from `origin`.
#[inline]
pub fn locate(store: &Store, sides: [ColliderIndex; 2], origin: DVec3, point: &mut ContactPoint) {
    let colliders = sides.map(|side| &store.colliders[side]);
    let Some(at) = colliders.iter().position(|it| it.def.shape.geometry().surface().is_some())
    else {
        return;
    };
    let placed = store.placed(colliders[at], origin + point.position.as_dvec3());
    point.triangle =
        query::closest_point(Vec3::ZERO, f32::MAX, &placed).and_then(|hit| hit.triangle);
    let indices = colliders[at].def.material_indices();
    point.material_index = point.triangle.and_then(|it| indices.get(it as usize).copied());
}

/// The material of one `side` at a point that has been located.
fn material<'a>(store: &'a Store, side: ColliderIndex, point: &ContactPoint) -> &'a Material {
    let materials = store.colliders[side].def.materials();
    materials.get(usize::from(point.material_index.unwrap_or(0))).unwrap_or(&materials[0])
}

/// The impact of a `contact` between `sides`, which is seen from the game's origin.
pub fn impact(store: &Store, sides: [ColliderIndex; 2], contact: &Contact) -> Impact {
    let mut point = contact.main_point();
    locate(store, sides, store.origin, &mut point);
    Impact {
        triangle: point.triangle,
        material_index: point.material_index,
        material_ids: sides.map(|side| material(store, side, &point).id),
        ..contact.impact(store.dt)
    }
}
