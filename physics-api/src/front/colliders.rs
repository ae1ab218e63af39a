//! Adding, changing and removing colliders.

use physics_core::collide::Placed;
use physics_core::{Ability, ColliderIndex, Error, Proxy};

use super::{BodyRecord, FrontEnd};
use crate::handle::Handle;
use crate::{BodyId, ColliderDef, ColliderId, Party};

#[derive(Clone)]
pub(crate) struct ColliderRecord {
    pub id: ColliderId,
    pub body: BodyId,
    pub def: ColliderDef,
    /// Its leaf among the sensors, if it is one and its body is enabled.
    pub(super) proxy: Option<Proxy>,
}

impl FrontEnd {
    pub fn add_collider(&mut self, body_id: BodyId, def: ColliderDef) -> Result<ColliderId, Error> {
        let index = self.bodies.resolve(body_id)?;
        self.colliders.check_room(1)?;
        let def = self.check_collider(def)?;
        let body = &self.bodies[index];
        let spec =
            self.complete_spec(body.spec, &body.mass, self.collider_defs(body).chain([&def]))?;

        let id = self.attach_collider(body_id, def);
        self.replace_spec(index, spec);
        if self.bodies[index].enabled {
            self.enter_collider(id.dense());
        }
        Ok(id)
    }

    pub fn remove_collider(&mut self, id: ColliderId) -> Result<(), Error> {
        let index = self.colliders.resolve(id)?;
        let body = self.body_of(index);
        let others = body.colliders.iter().filter(|&&other| other != id);
        let spec = self.complete_spec(
            body.spec,
            &body.mass,
            others.map(|other| &self.colliders[other.dense()].def),
        )?;

        if body.enabled {
            self.withdraw_collider(index);
            self.end_pairs_of(index);
        }
        let body = self.colliders.remove(index).body.dense();
        self.bodies[body].colliders.retain(|other| *other != id);
        self.replace_spec(body, spec);
        Ok(())
    }

    pub fn edit_collider(
        &mut self,
        index: ColliderIndex,
        edit: impl FnOnce(&mut ColliderDef),
    ) -> Result<(), Error> {
        let old = self.colliders[index].def.clone();
        let mut new = old.clone();
        edit(&mut new);
        if new == old {
            return Ok(());
        }
        let new = self.check_collider(new)?;
        let body = self.body_of(index);
        let defs = body
            .colliders
            .iter()
            .map(|id| if id.dense() == index { &new } else { &self.colliders[id.dense()].def });
        let spec = self.complete_spec(body.spec, &body.mass, defs)?;

        let (body, enabled) = (body.id.dense(), body.enabled);
        let reenters = enabled
            && (&new.shape, new.pose(), &new.palette, new.filter, new.one_way, new.sensor)
                != (&old.shape, old.pose(), &old.palette, old.filter, old.one_way, old.sensor);
        let material =
            (enabled && !new.sensor && new.material != old.material).then_some(new.material);
        if reenters {
            self.withdraw_collider(index);
        }
        if new.sensor != old.sensor {
            self.end_pairs_of(index);
        }
        self.colliders[index].def = new;
        self.replace_spec(body, spec);
        if reenters {
            self.enter_collider(index);
        } else if let Some(material) = material {
            self.backend.set_material(index, material);
            self.review_belt(index);
            self.wake_around(index);
        }
        if self.colliders[index].def.hit_threshold != old.hit_threshold {
            self.review_watch(index);
        }
        Ok(())
    }

    #[inline]
    pub fn placed<'a>(&self, collider: &'a ColliderRecord) -> Placed<'a> {
        let pose = self.bodies[collider.body.dense()].state.pose * collider.def.pose();
        Placed { shape: &collider.def.shape, pose }
    }

    #[inline]
    pub(super) fn body_of(&self, collider: ColliderIndex) -> &BodyRecord {
        &self.bodies[self.colliders[collider].body.dense()]
    }

    pub(super) fn party(&self, index: ColliderIndex) -> Party {
        let (collider, body) = (&self.colliders[index], self.body_of(index));
        Party {
            body: body.id,
            collider: collider.id,
            body_data: body.user_data,
            collider_data: collider.def.user_data,
        }
    }

    pub fn collider_defs<'a>(
        &'a self,
        body: &'a BodyRecord,
    ) -> impl Iterator<Item = &'a ColliderDef> + Clone {
        body.colliders.iter().map(|id| &self.colliders[id.dense()].def)
    }

    pub fn check_collider(&self, def: ColliderDef) -> Result<ColliderDef, Error> {
        let def = def.checked()?;
        self.require(!def.sensor, def.shape.geometry().ability())?;
        self.require(def.is_painted(), Ability::TriangleMaterials)?;
        self.require(def.one_way.is_some(), Ability::OneWayColliders)?;
        for material in def.materials() {
            self.require(material.restitution > 0.0, Ability::Restitution)?;
            self.require(material.rolling_resistance > 0.0, Ability::RollingResistance)?;
            self.require(material.runs(), Ability::Conveyors)?;
        }
        Ok(def)
    }

    pub(super) fn attach_collider(&mut self, body: BodyId, def: ColliderDef) -> ColliderId {
        let id = self.colliders.add(|id| ColliderRecord { id, body, def, proxy: None });
        self.bodies[body.dense()].colliders.push(id);
        id
    }

    /// Puts a collider of an enabled body among the sensors, or gives it to the backend.
    pub(super) fn enter_collider(&mut self, index: ColliderIndex) {
        let collider = &self.colliders[index];
        self.edited.insert(collider.body.dense());
        if collider.def.sensor {
            let bounds = self.placed(collider).bounds();
            self.colliders[index].proxy = Some(self.sensors.insert(&bounds, index));
            return;
        }
        self.backend.insert_collider(index, &collider.def.spec(collider.body.dense()));
        self.review_belt(index);
        // What is awake finds the newcomer by itself.
        if self.sleeping_count > 0 {
            self.wake_around(index);
        }
    }

    /// Undoes [`enter_collider`](Self::enter_collider).
    pub(super) fn withdraw_collider(&mut self, index: ColliderIndex) {
        if let Some(proxy) = self.colliders[index].proxy.take() {
            self.sensors.remove(proxy);
            return;
        }
        self.wake_around(index);
        self.doubted.extend(self.touching.pairs_of(index));
        self.handover.forget(index);
        self.belts.remove(&index);
        self.backend.remove_collider(index);
    }
}
