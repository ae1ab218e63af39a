//! Lifts what stands on a mesh or a heightfield that the game raises.
//!
//! Triangles are solid from both sides. So a body whose centre the new surface has passed would be
//! pushed out below it, and fall for ever.

use std::collections::BTreeMap;

use glam::Vec3;
use physics_core::collide::{Placed, collide};
use physics_core::query::cast_ray;
use physics_core::{Aabb, BodyIndex, ColliderIndex, Geometry, Pair, Pose, Ray};

use super::{BodyRecord, FrontEnd, motion};
use crate::ColliderDef;
use crate::types::Handle;

/// A surface that is this near to where it was has not moved, in m.
const SAME_LEVEL: f32 = 1e-3;
/// One body rests on another if the cosine between their contact normal and up is above this.
const RESTING_COSINE: f32 = 0.5;

/// Lifts the bodies that a collider has risen into by changing from `old`, and those that rest on
/// them. `stands` says which bodies keep to the ground.
pub fn lift_bodies(
    front: &mut FrontEnd,
    index: ColliderIndex,
    old: &ColliderDef,
    stands: impl Fn(&BodyRecord) -> bool,
) {
    let store = &front.store;
    let (new, body) = (&store.colliders[index].def, store.body_of(index));
    let has_moved = (&new.shape, new.pose()) != (&old.shape, old.pose());
    if !has_moved || new.shape.geometry().surface().is_none() || new.sensor || !body.enabled {
        return;
    }
    let [old, new] =
        [old, new].map(|def| Placed { shape: &def.shape, pose: body.state.pose * def.pose() });
    let up = match new.shape.geometry() {
        Geometry::Heightfield(_) => new.pose.transform_vector(Vec3::Y),
        _ => (-store.gravity).normalize_or(Vec3::Y),
    };
    let mut pending = Vec::new();
    let between =
        Aabb::of([old.bounds(), new.bounds()].into_iter().flat_map(|it| [it.min, it.max]));
    store.backend.colliders_in(&between, &mut |other| {
        if stands(store.body_of(other)) && store.may_meet(Pair::new(index, other)) {
            let bounds = store.placed(&store.colliders[other]).bounds();
            let body = store.colliders[other].body.dense();
            pending.extend(lift([&old, &new], &bounds, up).map(|rise| (body, rise)));
        }
    });

    let mut rises = BTreeMap::<BodyIndex, f32>::new();
    while let Some((body, rise)) = pending.pop() {
        if rises.get(&body).is_none_or(|&known| known < rise) {
            rises.insert(body, rise);
            let above = resting_on(front, body, up).filter(|&it| stands(&store.bodies[it]));
            pending.extend(above.map(|other| (other, rise)));
        }
    }
    for (body, rise) in rises {
        let pose = front.store.bodies[body].state.pose;
        // A body that this would take past the limits stays where it is.
        motion::set_pose(front, body, Pose { position: pose.position + up * rise, ..pose }).ok();
    }
}

/// How far a collider with these `bounds` must rise to be out of the ground, but no more than the
/// ground under its middle has.
fn lift([old, new]: [&Placed<'_>; 2], bounds: &Aabb, up: Vec3) -> Option<f32> {
    let distance =
        |direction, to| cast_ray(&Ray::new(bounds.center(), direction), to).map(|hit| hit.distance);
    let old_level = -distance(-up, old)?;
    // In a cave or a room, what is overhead may be a ceiling, old or new.
    let floor = distance(-up, new).map(|it| -it).filter(|&level| level > old_level - SAME_LEVEL);
    let is_new =
        |&level: &f32| distance(up, old).is_none_or(|ceiling| ceiling > level + SAME_LEVEL);
    let level = floor.or_else(|| distance(up, new).filter(is_new))?;
    let lowest = -bounds.half_size().dot(up.abs());
    Some(level - old_level.max(lowest)).filter(|&rise| rise > SAME_LEVEL)
}

fn resting_on(front: &FrontEnd, body: BodyIndex, up: Vec3) -> impl Iterator<Item = BodyIndex> {
    let store = &front.store;
    store.bodies[body].colliders.iter().flat_map(move |own| {
        let lower = store.placed(&store.colliders[own.dense()]);
        let others = front.contacts.touching.partners(own.dense()).map(|it| &store.colliders[it]);
        let upper = others.filter(move |it| {
            collide(&lower, &store.placed(it), 0.0).normal.dot(up) > RESTING_COSINE
        });
        upper.map(|other| other.body.dense())
    })
}
