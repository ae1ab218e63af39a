//! Taking a step, with the inputs that act in every one.

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_time::{Fixed, Time};
use physics_api::{Controls, Error, Vehicle as _, World as _};

use crate::tracked::Tracked;
use crate::{
    CharacterInput, ConstantForce, ConstantTorque, Physics, PhysicsWorld, VehicleControls,
};

/// What a tick of the plugin's schedule lasts.
#[derive(Resource)]
pub(crate) enum Pace {
    /// The fixed timestep, also where a rollback runs the schedule from outside the fixed loop.
    Fixed,
    /// The `Time` that has passed.
    Elapsed,
}

impl Pace {
    pub fn of(schedule: InternedScheduleLabel) -> Self {
        let fixed = [
            FixedFirst.intern(),
            FixedPreUpdate.intern(),
            FixedUpdate.intern(),
            FixedPostUpdate.intern(),
            FixedLast.intern(),
        ];
        if fixed.contains(&schedule) { Self::Fixed } else { Self::Elapsed }
    }
}

/// The length of the step that this tick will take, if any.
pub(crate) fn length(ecs: &World) -> Option<f32> {
    let tick = match ecs.resource() {
        Pace::Fixed => ecs.resource::<Time<Fixed>>().timestep(),
        Pace::Elapsed => ecs.resource::<Time>().delta(),
    };
    ecs.resource::<Time<Physics>>().context().step_length(tick)
}

type Inputs<'a> =
    AnyOf<(&'a ConstantForce, &'a ConstantTorque, &'a VehicleControls, &'a mut CharacterInput)>;

/// It is exclusive, so that it runs on the main thread while the task pool is free to help.
pub(crate) fn step(ecs: &mut World, inputs: &mut QueryState<(Entity, &Tracked, Inputs)>) {
    let Some(dt) = length(ecs) else {
        return ecs.resource_mut::<Time<Physics>>().advance_by(Duration::ZERO);
    };
    let has_stepped = ecs.resource_scope(|ecs, mut physics: Mut<PhysicsWorld>| {
        let mut inputs = Vec::from_iter(inputs.iter_mut(ecs));
        inputs.sort_unstable_by_key(|(_, tracked, _)| tracked.order);
        for (entity, _, (force, torque, controls, walk)) in inputs {
            let outcome = [
                push(&mut physics, entity, force, torque),
                controls.map_or(Ok(()), |&it| drive(&mut physics, entity, it.into())),
                walk.map_or(Ok(()), |it| steer(&mut physics, entity, it)),
            ];
            physics.problems.note(Some(entity), "input", outcome.into_iter().collect());
        }
        let outcome = physics.world.step(dt);
        physics.has_stepped = outcome.is_ok();
        physics.problems.note(None, "step", outcome);
        physics.has_stepped
    });
    let mut clock = ecs.resource_mut::<Time<Physics>>();
    clock.context_mut().count_step();
    clock.advance_by(if has_stepped { Duration::from_secs_f32(dt) } else { Duration::ZERO });
}

fn push(
    PhysicsWorld { world, links, .. }: &mut PhysicsWorld,
    entity: Entity,
    force: Option<&ConstantForce>,
    torque: Option<&ConstantTorque>,
) -> Result<(), Error> {
    let Some(link) = links.bodies.get(&entity) else { return Ok(()) };
    force.map_or(Ok(()), |force| world.body_mut(link.id)?.apply_force(force.0))?;
    torque.map_or(Ok(()), |torque| world.body_mut(link.id)?.apply_torque(torque.0))
}

fn drive(physics: &mut PhysicsWorld, entity: Entity, controls: Controls) -> Result<(), Error> {
    let Some(link) = physics.links.vehicles.get(&entity) else { return Ok(()) };
    match physics.world.vehicle_mut(link.id) {
        Ok(mut vehicle) if vehicle.controls() != controls => vehicle.set_controls(controls),
        _ => Ok(()),
    }
}

fn steer(
    physics: &mut PhysicsWorld,
    entity: Entity,
    mut input: Mut<CharacterInput>,
) -> Result<(), Error> {
    let walked = physics.character_mut(entity).map_or(Ok(()), |mut character| {
        character.set_crouch(input.crouch);
        character.set_climb(input.climb);
        character.set_walk(input.walk)
    });
    walked.and(jump(physics, entity, &mut input))
}

/// Takes the jump that `input` asks for, if any.
pub(crate) fn jump(
    physics: &mut PhysicsWorld,
    entity: Entity,
    input: &mut Mut<CharacterInput>,
) -> Result<(), Error> {
    let Some(speed) = input.jump else { return Ok(()) };
    input.jump = None;
    physics.character_mut(entity).map_or(Ok(()), |mut character| character.jump(speed).map(drop))
}
