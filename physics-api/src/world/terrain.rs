//! Edits heightfields in place, and lifts what stands on a mesh or a heightfield that the game raises.
//!
//! Triangles are solid from both sides. So a body whose centre the new surface has passed would be
//! pushed out below it, and fall for ever.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use glam::{DVec3, Vec3};
use physics_core::collide::Placed;
use physics_core::query::{cast_ray, cast_shape};
use physics_core::{
    Aabb, Ability, BodyIndex, BodyKind, ColliderIndex, Error, Geometry, Pair, Pose, Ray, Shape,
    TerrainEdit,
};

use super::queries::Query;
use super::{BodyRecord, FrontEnd, Region, Store, motion, reshaping, sleep, streaming};
use crate::types::Handle;
use crate::{BodyId, ColliderDef, ColliderId, JointKind};

/// A surface that is this near to where it was has not moved, in m.
const SAME_LEVEL: f32 = 1e-3;
/// One body rests on another if the cosine between their contact normal and up is above this.
const RESTING_COSINE: f32 = 0.5;

/// A body's centre is lifted by at most this share of the way to a ceiling.
const MAX_SQUEEZE: f32 = 0.9;

/// What the systems know about how bodies keep to the ground.
pub trait Footing {
    /// Whether a body does.
    fn stands(&self, body: &BodyRecord) -> bool;

    /// The wheels of vehicles that are on the ground. They have no colliders.
    fn wheels(&self, store: &Store) -> Vec<StandingWheel>;
}

pub struct StandingWheel {
    pub chassis: BodyIndex,
    pub ground: ColliderId,
    pub hub: DVec3,
    pub radius: f32,
}

/// Changes part of a heightfield, and wakes only what is near that.
pub fn edit(
    front: &mut FrontEnd,
    index: ColliderIndex,
    edit: &TerrainEdit,
    footing: &impl Footing,
) -> Result<(), Error> {
    let store = &front.store;
    let (old, body) = (store.colliders[index].def.clone(), store.body_of(index));
    let (shape, regions) = old.shape.edited(edit)?;
    store.backend.require(!old.sensor, Ability::TerrainEditing)?;
    if regions.is_empty() {
        return Ok(());
    }
    let new = ColliderDef { shape: shape.clone(), ..old.clone() };
    let plan = reshaping::plan(front, body.id.dense(), Some(index), Some(&new))?;
    let (body, enabled, kind) = (body.id.dense(), body.enabled, body.spec.kind);
    front.store.colliders[index].def = new;
    reshaping::apply(front, plan);
    if !enabled {
        return Ok(());
    }
    let store = &mut front.store;
    if old.sensor || kind != BodyKind::Fixed {
        store.edited.insert(body);
        front.sensors.follow(store, body);
    }
    if old.sensor {
        return Ok(());
    }
    store.backend.set_terrain(index, &shape);
    let (pose, mut near) = (store.pose_of(&store.colliders[index]), Vec::new());
    let mut changed = Region::EMPTY;
    for part in regions {
        let shape = Shape::cuboid(2.0 * part.half_size());
        let region = Region::of(&shape, &(pose * Pose::from(part.center())));
        let movers = front.store.movers_near(region);
        streaming::mark_edited_in(front, region, &movers);
        changed = changed.union(region);
        near.extend(movers.into_iter().filter(|&it| front.store.may_meet(Pair::new(index, it))));
    }
    near.sort_unstable();
    near.dedup();
    let bodies = near.iter().map(|&other| front.store.colliders[other].body.dense());
    let mut bodies = Vec::from_iter(bodies);
    sleep::wake_all(&mut front.store, &mut bodies);
    lift_those(front, index, (&old.shape, old.pose()), (changed, &near), footing);
    Ok(())
}

/// Lifts the bodies that a collider has risen into by changing from an `old` shape and pose, and
/// those that rest on them.
pub fn lift_bodies(
    front: &mut FrontEnd,
    index: ColliderIndex,
    old: (&Shape, Pose),
    footing: &impl Footing,
) {
    let store = &front.store;
    let (new, body) = (&store.colliders[index].def, store.body_of(index));
    let has_moved = (&new.shape, new.pose()) != old;
    if !has_moved || new.shape.geometry().surface().is_none() || new.sensor || !body.enabled {
        return;
    }
    let changed = Region::of(old.0, &(body.state.pose * old.1)).union(store.region_of(index));
    lift_those(front, index, old, (changed, &store.movers_near(changed)), footing);
}

fn lift_those(
    front: &mut FrontEnd,
    index: ColliderIndex,
    old: (&Shape, Pose),
    (changed, candidates): (Region, &[ColliderIndex]),
    footing: &impl Footing,
) {
    let (store, ground) = (&front.store, &front.store.colliders[index]);
    let old_pose = store.body_of(index).state.pose * old.1;
    let up = match ground.def.shape.geometry() {
        Geometry::Heightfield(_) => store.pose_of(ground).transform_vector(Vec3::Y),
        _ => (-store.gravity).normalize_or(Vec3::Y),
    };
    let rise_at = |origin: DVec3, bounds: &Aabb| {
        let old = Placed::seen_from(old.0, &old_pose, origin);
        lift([&old, &store.placed(ground, origin)], bounds, up)
    };
    let mut pending = Vec::new();
    for &other in candidates {
        if footing.stands(store.body_of(other)) && store.may_meet(Pair::new(index, other)) {
            let origin = store.pose_of(&store.colliders[other]).position;
            let bounds = store.placed(&store.colliders[other], origin).bounds();
            let body = store.colliders[other].body.dense();
            pending.extend(rise_at(origin, &bounds).map(|rise| (body, rise)));
        }
    }
    let mut carried = BTreeMap::<BodyIndex, Vec<BodyIndex>>::new();
    for wheel in footing.wheels(store) {
        if wheel.ground == ground.id {
            if !changed.overlaps(Region::cube(wheel.hub, 2.0 * wheel.radius)) {
                continue;
            }
            let reach = Vec3::splat(wheel.radius);
            let rise = rise_at(wheel.hub, &Aabb::new(-reach, reach));
            pending.extend(rise.map(|rise| (wheel.chassis, rise)));
        } else if let Some(road) = store.colliders.get(wheel.ground) {
            carried.entry(road.body.dense()).or_default().push(wheel.chassis);
        }
    }

    // The greatest rise first, so that each body is visited once. Positive floats sort as their bits.
    let mut pending =
        BinaryHeap::from_iter(pending.into_iter().map(|(body, rise)| (rise.to_bits(), body)));
    let (mut lifts, mut linked) = (BTreeMap::new(), BTreeSet::new());
    while let Some((rise, index)) = pending.pop() {
        let (body, rise) = (&store.bodies[index], f32::from_bits(rise));
        let way = body.spec.unlocked(up);
        if lifts.contains_key(&index) || way.length() < RESTING_COSINE {
            continue;
        }
        let rise = rise.min(headroom(front, body, ground.body, (up, rise), footing));
        lifts.insert(index, way * (rise / way.length_squared()));
        let above =
            in_the_way(store, body, up, rise).filter(|it| footing.stands(&store.bodies[it.0]));
        let along = carried.remove(&index).into_iter().flatten();
        let along = along.chain(loose_mechanism(store, index, &mut linked)).map(|it| (it, rise));
        pending.extend(above.chain(along).map(|(other, rise)| (rise.to_bits(), other)));
    }
    for (body, lift) in lifts {
        // A body that this would take past the limits stays where it is.
        motion::set_pose(front, body, front.store.bodies[body].state.pose.moved(lift)).ok();
    }
}

/// The bodies that joints hold to `body`, unless they are `seen` already or one is held to the level.
/// Ropes, gears and pulleys do not count, as they join bodies that may be far apart.
fn loose_mechanism(
    store: &Store,
    body: BodyIndex,
    seen: &mut BTreeSet<BodyIndex>,
) -> Vec<BodyIndex> {
    use JointKind::{Ball, Fixed, Hinge, SixAxis, Slider, Wheel};
    let (mut parts, mut pending, mut is_loose) = (Vec::new(), vec![Some(body)], true);
    while let Some(side) = pending.pop() {
        let Some(part) = side.filter(|&it| store.bodies[it].is_dynamic()) else {
            is_loose = false;
            continue;
        };
        if store.bodies[part].enabled && seen.insert(part) {
            let joints = store.bodies[part].joints.iter().map(|id| &store.joints[id.dense()]);
            let close = joints
                .filter(|it| matches!(it.kind, Fixed | Ball | Hinge | Slider | Wheel | SixAxis));
            pending.extend(close.flat_map(|joint| joint.bodies));
            parts.push(part);
        }
    }
    if is_loose { parts } else { Vec::new() }
}

/// How far the centre of `body` can `rise` and stay under all but its `ground` that would not give way.
fn headroom(
    front: &FrontEnd,
    body: &BodyRecord,
    ground: BodyId,
    (up, rise): (Vec3, f32),
    footing: &impl Footing,
) -> f32 {
    let store = &front.store;
    let ceilings = Query::solids(front, body.center(), |other| {
        let meets = |own: &ColliderDef| own.filter.meets(other.def.filter);
        other.body != ground
            && !footing.stands(&store.bodies[other.body.dense()])
            && other.def.one_way.is_none()
            && store.collider_defs(body).any(meets)
    });
    let hit = ceilings.first_hit(&Ray::new(Vec3::ZERO, up).max_distance(rise / MAX_SQUEEZE));
    hit.map_or(f32::MAX, |hit| MAX_SQUEEZE * hit.distance)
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

/// The bodies that `body` would `rise` into, each with how far that must rise too. They need have no
/// contact yet, as in a stack that was added asleep.
fn in_the_way<'a>(
    store: &'a Store,
    body: &'a BodyRecord,
    up: Vec3,
    rise: f32,
) -> impl Iterator<Item = (BodyIndex, f32)> + 'a {
    let solids = body.colliders.iter().map(|own| &store.colliders[own.dense()]);
    solids.filter(|own| !own.def.sensor).flat_map(move |lower| {
        let near = store.movers_near(store.region_of(lower.id.dense()).swept(up * rise));
        let others = near.into_iter().filter(|&it| store.colliders[it].body != body.id);
        others.filter(move |&it| store.may_meet(Pair::new(lower.id.dense(), it))).filter_map(
            move |upper| {
                let upper = &store.colliders[upper];
                let ([moving, target], _) = store.placed_pair([lower, upper]);
                let hit = cast_shape(&moving, up, rise, &target)?;
                (-hit.normal.dot(up) > RESTING_COSINE)
                    .then(|| (upper.body.dense(), (rise - hit.distance).max(0.0)))
            },
        )
    })
}
