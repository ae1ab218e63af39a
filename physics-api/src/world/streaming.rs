//! Adding and removing many bodies in one call.
//!
//! Fixed colliders go to the backend together. None of them searches for what is near it: the few
//! things that move search for them.

use glam::DVec3;
use physics_core::prefetch::{AHEAD, prefetch};
use physics_core::{BodyKind, ColliderIndex, Error};

use super::{FrontEnd, Region, Store, bodies, colliders, sleep};
use crate::types::{Handle, check};
use crate::{BodyId, Chunk};

pub fn add(front: &mut FrontEnd, Chunk(chunk): &Chunk, at: DVec3) -> Result<Vec<BodyId>, Error> {
    let store = &mut front.store;
    store.bodies.check_room(chunk.bodies.len())?;
    store.colliders.check_room(chunk.collider_count)?;
    check::anywhere("position", at)?;
    for corner in chunk.span.into_iter().filter(|_| !chunk.bodies.is_empty()) {
        store.check_position("position", at + corner)?;
    }
    store.backend.require_all(chunk.abilities.iter().copied())?;

    let mut indices = Vec::with_capacity(chunk.collider_count);
    // The sensors of the level, and the bodies that are no part of it.
    let (mut sensors, mut others) = (Vec::new(), Vec::new());
    let ids = Vec::from_iter(chunk.bodies.iter().enumerate().map(|(place, body)| {
        chunk.bodies.get(place + AHEAD).inspect(|&later| prefetch(later));
        chunk
            .bodies
            .get(place + AHEAD / 2)
            .and_then(|it| it.def.colliders.first())
            .inspect(|&soon| prefetch(soon));
        let id = bodies::add_record(store, body, at);
        indices.extend(body.def.colliders.iter().map(|def| {
            let index = colliders::attach(store, id, || def.clone()).dense();
            if body.is_level() && def.sensor {
                sensors.push(index);
            } else if body.is_level() {
                front.keep_awake.add_conveyor(&store.rules, &store.colliders[index]);
                front.yielding.insert(index, def);
            }
            index
        }));
        if body.is_level() {
            let record = &mut store.bodies[id.dense()];
            record.enabled = true;
            store.backend.insert_body_f64(id.dense(), &record.spec, &record.state);
        } else {
            others.push((id, &body.def));
        }
        id
    }));

    let solids = Vec::from_iter(chunk.level.iter().map(|&place| indices[place as usize]));
    store.backend.insert_fixed_colliders(&solids, &|at| {
        solids.get(at + AHEAD).inspect(|&&later| store.colliders.prefetch(later));
        store.colliders[solids[at]].spec()
    });
    let region = Region::new(&chunk.level_bounds, at);
    let near = store.movers_near(region);
    if !near.is_empty() {
        indices.sort_unstable();
        sleep::wake_near(store, &near, |it| indices.binary_search(&it).is_ok());
    }
    mark_edited_in(front, region, &near);

    sensors.into_iter().for_each(|sensor| colliders::activate(front, sensor));
    // Those that are added asleep come last, so that the others do not wake them.
    others.sort_by_key(|(_, def)| def.asleep);
    others.into_iter().for_each(|(id, def)| bodies::enter(front, id.dense(), def));
    Ok(ids)
}

pub fn remove(front: &mut FrontEnd, ids: &[BodyId]) -> Result<(), Error> {
    let store = &mut front.store;
    let mut indices =
        ids.iter().map(|&id| store.bodies.resolve(id)).collect::<Result<Vec<_>, _>>()?;
    indices.sort_unstable();
    if let Some(twice) = indices.windows(2).find(|pair| pair[0] == pair[1]) {
        return Err(Error::invalid("bodies", store.bodies[twice[0]].id, "listed once"));
    }
    let is_level = |store: &Store, id: BodyId| {
        let body = &store.bodies[id.dense()];
        body.enabled && body.spec.kind == BodyKind::Fixed
    };
    let level = Vec::from_iter(ids.iter().copied().filter(|&id| is_level(store, id)));
    let all = level.iter().flat_map(|id| &store.bodies[id.dense()].colliders).map(|id| id.dense());
    let has_sensors = !front.sensors.tree.is_empty();
    let (sensors, solids): (Vec<_>, Vec<_>) =
        all.partition(|&it| has_sensors && store.colliders[it].def.sensor);

    // What is awake finds out by itself that its ground has gone.
    if store.sleeping_count > 0 {
        let regions = solids.iter().map(|&it| store.region_of(it));
        let near = store.movers_near(regions.fold(Region::EMPTY, Region::union));
        let mut sorted = solids.clone();
        sorted.sort_unstable();
        sleep::wake_near(store, &near, |it| sorted.binary_search(&it).is_ok());
    }
    sensors.iter().for_each(|&sensor| colliders::deactivate(front, sensor));
    for (at, &index) in solids.iter().chain(&sensors).enumerate() {
        solids.get(at + AHEAD).inspect(|&&later| front.store.colliders.prefetch(later));
        colliders::forget(front, index);
        colliders::end_pairs(front, index);
    }
    front.store.backend.remove_fixed_colliders(&solids);
    level.iter().for_each(|id| bodies::withdraw(front, id.dense()));
    ids.iter().try_for_each(|&id| bodies::remove(front, id))
}

/// Has the next step look again at what the kinematic `movers` and the sensors in `region` overlap.
pub(super) fn mark_edited_in(front: &mut FrontEnd, region: Region, movers: &[ColliderIndex]) {
    let store = &mut front.store;
    let mut mark = |index: ColliderIndex, is_sensor: bool| {
        let body = store.colliders[index].body.dense();
        if is_sensor || !store.bodies[body].is_dynamic() {
            store.edited.insert(body);
        }
    };
    movers.iter().for_each(|&index| mark(index, false));
    front.sensors.tree.overlapping(&region.rounded(), |index| mark(index, true));
}
