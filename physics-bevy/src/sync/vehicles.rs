//! Adding, changing and removing vehicles.

use bevy_ecs::prelude::*;
use physics_api::{Error, World as _};

use crate::links::VehicleLink;
use crate::{PhysicsWorld, Vehicle};

pub(super) fn update(ecs: &World, physics: &mut PhysicsWorld, entity: Entity) {
    let outcome = try_update(physics, entity, ecs.get(entity));
    physics.problems.note(Some(entity), "vehicle", outcome);
}

fn try_update(
    PhysicsWorld { world, links, .. }: &mut PhysicsWorld,
    entity: Entity,
    wanted: Option<&Vehicle>,
) -> Result<(), Error> {
    let Some((Vehicle(def), chassis)) = wanted.zip(links.bodies.get(&entity)) else {
        // It may have gone with its chassis.
        links.vehicles.remove(&entity).inspect(|link| _ = world.remove_vehicle(link.id));
        return Ok(());
    };
    match links.vehicles.get_mut(&entity).filter(|link| world.vehicle(link.id).is_ok()) {
        Some(link) if link.def == *def => {}
        Some(link) => {
            world.vehicle_mut(link.id)?.set_def(def.clone())?;
            link.def.clone_from(def);
        }
        None => {
            let id = world.add_vehicle(chassis.id, def.clone())?;
            links.vehicles.insert(entity, VehicleLink { id, def: def.clone() });
        }
    }
    Ok(())
}
