//! Adding, changing and removing colliders.

use physics_core::{ColliderIndex, Error, RuleSide};

use super::{ColliderRecord, FrontEnd, Store, reshaping, rules, sleep};
use crate::types::Handle;
use crate::{BodyId, ColliderDef, ColliderId};

pub fn add(front: &mut FrontEnd, body_id: BodyId, def: ColliderDef) -> Result<ColliderId, Error> {
    let store = &mut front.store;
    let index = store.bodies.resolve(body_id)?;
    store.colliders.check_room(1)?;
    let def = checked(store, def)?;
    let plan = reshaping::plan(front, index, None, Some(&def))?;

    let id = attach(&mut front.store, body_id, || def);
    reshaping::apply(front, plan);
    if front.store.bodies[index].enabled {
        activate(front, id.dense());
    }
    Ok(id)
}

pub fn remove(front: &mut FrontEnd, id: ColliderId) -> Result<(), Error> {
    let store = &front.store;
    let index = store.colliders.resolve(id)?;
    let body = store.body_of(index);
    let plan = reshaping::plan(front, body.id.dense(), Some(index), None)?;

    if body.enabled {
        deactivate(front, index);
        end_pairs(front, index);
    }
    rules::forget(front, RuleSide::Collider(index));
    let body = front.store.colliders.remove(index).body.dense();
    front.store.bodies[body].colliders.remove(id);
    reshaping::apply(front, plan);
    Ok(())
}

/// Changes a collider, if the result is valid.
pub fn edit(
    front: &mut FrontEnd,
    index: ColliderIndex,
    edit: impl FnOnce(&mut ColliderDef),
) -> Result<(), Error> {
    let store = &front.store;
    let old = store.colliders[index].def.clone();
    let mut new = old.clone();
    edit(&mut new);
    if new == old {
        return Ok(());
    }
    let new = checked(store, new)?;
    let body = store.body_of(index);
    let plan = reshaping::plan(front, body.id.dense(), Some(index), Some(&new))?;

    // Of a collider that it has, a backend can change only the material.
    let enabled = body.enabled;
    let is_replaced = enabled
        && (&new.shape, new.pose(), &new.palette, new.filter, new.one_way, new.sensor)
            != (&old.shape, old.pose(), &old.palette, old.filter, old.one_way, old.sensor);
    let is_solid = enabled && !new.sensor;
    let has_new_material = is_solid && new.material != old.material;
    if is_solid && !is_replaced && new.gives_way_above != old.gives_way_above {
        front.yielding.remove(index, &old);
        front.yielding.insert(index, &new);
        sleep::wake_around(&mut front.store, index);
    }
    if is_replaced {
        deactivate(front, index);
    }
    if new.sensor != old.sensor {
        end_pairs(front, index);
    }
    front.store.colliders[index].def = new;
    reshaping::apply(front, plan);
    if is_replaced {
        activate(front, index);
    } else if has_new_material {
        send_material(front, index);
    }
    if front.store.colliders[index].def.hit_threshold != old.hit_threshold {
        front.contacts.update_hit_threshold(&front.store, index);
    }
    Ok(())
}

/// Has the backend mix the contacts of a collider anew.
pub(super) fn send_material(
    FrontEnd { store, keep_awake, .. }: &mut FrontEnd,
    index: ColliderIndex,
) {
    store.backend.set_material(index, store.colliders[index].def.material);
    keep_awake.update_conveyor(store, index);
    sleep::wake_around(store, index);
}

/// Fails if `def` is invalid, or needs what the engine lacks.
pub fn checked(store: &Store, def: ColliderDef) -> Result<ColliderDef, Error> {
    let def = def.checked()?;
    store.backend.require_all(def.abilities())?;
    Ok(def)
}

/// Adds the record of a collider, and no more.
#[inline]
pub(super) fn attach(
    store: &mut Store,
    body: BodyId,
    def: impl FnOnce() -> ColliderDef,
) -> ColliderId {
    let id = store.colliders.add(|id| ColliderRecord { id, body, def: def(), proxy: None });
    store.bodies[body.dense()].colliders.push(id);
    id
}

/// Puts a collider of an enabled body among the sensors, or gives it to the backend.
pub(super) fn activate(front: &mut FrontEnd, index: ColliderIndex) {
    insert(front, index);
    // A body that is awake finds the new collider by itself.
    if front.store.sleeping_count > 0 && !front.store.colliders[index].def.sensor {
        sleep::wake_around(&mut front.store, index);
    }
}

/// The same, without waking anything.
pub(super) fn insert(front: &mut FrontEnd, index: ColliderIndex) {
    let store = &mut front.store;
    let collider = &store.colliders[index];
    store.edited.insert(collider.body.dense());
    if collider.def.sensor {
        front.sensors.insert(store, index);
        return;
    }
    store.backend.insert_collider(index, &collider.spec());
    front.yielding.insert(index, &collider.def);
    front.keep_awake.update_conveyor(store, index);
}

/// Undoes [`activate`].
pub(super) fn deactivate(front: &mut FrontEnd, index: ColliderIndex) {
    if let Some(proxy) = front.store.colliders[index].proxy.take() {
        front.sensors.remove(proxy);
        return;
    }
    sleep::wake_around(&mut front.store, index);
    front.contacts.mark_unconfirmed(index);
    forget(front, index);
    front.store.backend.remove_collider(index);
}

/// Drops what is noted of a collider while the backend has it.
pub(super) fn forget(front: &mut FrontEnd, index: ColliderIndex) {
    front.warm_up.forget(index);
    front.keep_awake.remove_conveyor(index);
    front.yielding.remove(index, &front.store.colliders[index].def);
}

/// Ends all the contacts and sensor overlaps of a collider.
pub(super) fn end_pairs(front: &mut FrontEnd, index: ColliderIndex) {
    front.contacts.end_all_of(&mut front.store, index);
    front.sensors.end_all_of(&mut front.store, index);
}
