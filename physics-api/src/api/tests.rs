//! What a world does by itself, on an engine that does nothing.

use physics_core::{
    Aabb, Ability, Backend, BodyIndex, BodySpec, BodyState, ColliderIndex, ColliderSpec,
    ContactPoint, Error, JointIndex, JointSpec, Material, Pair, Pose, Report, Settings, Step,
    Support, Sweep, Velocity,
};

use crate::{AnyWorld, BodyDef, Buoyancy, World, WorldDef};

/// An engine that claims just these abilities, and simulates nothing.
struct Idle(Vec<Ability>);

impl Backend for Idle {
    fn name(&self) -> &'static str {
        "idle"
    }

    fn support(&self, ability: Ability) -> Support {
        if self.0.contains(&ability) { Support::Engine } else { Support::Missing }
    }

    fn step(&mut self, _: &Step<'_>, _: &mut Report) -> Result<(), Error> {
        Ok(())
    }

    fn blank(&self, _: &Settings) -> Result<Box<dyn Backend>, Error> {
        Ok(Box::new(Self(self.0.clone())))
    }

    fn insert_body(&mut self, _: BodyIndex, _: &BodySpec, _: &BodyState) {}
    fn update_body(&mut self, _: BodyIndex, _: &BodySpec) {}
    fn remove_body(&mut self, _: BodyIndex) {}
    fn set_pose(&mut self, _: BodyIndex, _: Pose) {}
    fn set_velocity(&mut self, _: BodyIndex, _: Velocity) {}
    fn wake(&mut self, _: BodyIndex) {}
    fn insert_collider(&mut self, _: ColliderIndex, _: &ColliderSpec) {}
    fn set_material(&mut self, _: ColliderIndex, _: Material) {}
    fn remove_collider(&mut self, _: ColliderIndex) {}
    fn insert_joint(&mut self, _: JointIndex, _: &JointSpec) {}
    fn update_joint(&mut self, _: JointIndex, _: &JointSpec) {}
    fn remove_joint(&mut self, _: JointIndex) {}
    fn contact_points(&self, _: Pair, _: &mut Vec<ContactPoint>) {}
    fn colliders_in(&self, _: &Aabb, _: &mut dyn FnMut(ColliderIndex)) {}
    fn colliders_along(&self, _: &Sweep, _: &mut dyn FnMut(ColliderIndex) -> f32) {}
}

pub(crate) fn world(abilities: &[Ability]) -> AnyWorld {
    let def = WorldDef::default().sleeping(abilities.contains(&Ability::Sleep));
    AnyWorld::with_backend(def, |_| Ok(Idle(abilities.to_vec()))).unwrap()
}

#[test]
fn an_engine_without_sleep_refuses_a_save_that_sleeps() {
    let mut sleepless = world(&[Ability::Loading]);
    let refusal = Error::unsupported("idle", Ability::Sleep);
    assert_eq!(sleepless.load(&world(Ability::ALL).save()), Err(refusal));
    assert_eq!(sleepless.load(&sleepless.save()), Ok(()));
}

#[cfg(feature = "save")]
#[test]
fn profiling_goes_on_when_a_recording_starts() {
    let mut world = world(Ability::ALL);
    world.set_profiling(true);
    world.record(crate::Recorder::new(std::io::sink()).unwrap()).unwrap();
    world.step(1.0 / 60.0).unwrap();
    assert!(!world.profile().is_empty());
}

#[test]
fn a_water_level_is_refused_as_the_number_that_it_is() {
    let mut world = world(Ability::ALL);
    let body = world.add_body(BodyDef::dynamic()).unwrap();
    let refusal = world.add_action(body, Buoyancy::new(f32::INFINITY).into()).unwrap_err();
    assert_eq!(refusal.to_string(), "level is inf, but must be from -10000000 to 10000000");
}
