//! An engine for spheres and planes, as an example of a third party's backend. It uses only public
//! items, and `docs/adding-an-engine.md` walks through it.

mod contact;
mod step;

use std::collections::BTreeMap;

use physics_api::backend::collide::Placed;
use physics_api::backend::{
    Aabb, Ability, Backend, BodyIndex, BodySpec, BodyState, ColliderIndex, ColliderSpec,
    ContactPoint, Error, Islands, JointIndex, JointSpec, Material, Pair, Pose, Report, Settings,
    Slots, Step, Support, Sweep, Velocity,
};
use physics_api::glam::Vec3;

use contact::Contact;

/// The engine. Give [`ExampleBackend::new`] to `AnyWorld::with_backend`.
#[derive(Clone, Debug)]
pub struct ExampleBackend {
    settings: Settings,
    bodies: Slots<BodyIndex, Body>,
    colliders: Slots<ColliderIndex, ColliderSpec>,
    /// An ordered map, so that the solver's order is deterministic.
    contacts: BTreeMap<Pair, Contact>,
    islands: Islands<()>,
}

#[derive(Clone, Copy, Debug)]
struct Body {
    spec: BodySpec,
    state: BodyState,
    /// Its linear velocity at the start of this step, unless a contact has acted on it since.
    initial_velocity: Option<Vec3>,
}

impl ExampleBackend {
    /// An empty world.
    ///
    /// # Errors
    ///
    /// Never. The signature is the one that `AnyWorld::with_backend` takes.
    pub fn new(settings: &Settings) -> Result<Self, Error> {
        let (bodies, colliders, contacts, islands) = Default::default();
        Ok(Self { settings: *settings, bodies, colliders, contacts, islands })
    }

    fn placed<'a>(&self, collider: &'a ColliderSpec) -> Placed<'a> {
        Placed {
            shape: &collider.shape,
            pose: self.bodies[collider.body].state.pose * collider.pose,
        }
    }
}

impl Backend for ExampleBackend {
    fn name(&self) -> &'static str {
        "example"
    }

    fn support(&self, ability: Ability) -> Support {
        match ability {
            Ability::Spheres | Ability::Planes | Ability::Damping => Support::Engine,
            Ability::Restitution | Ability::Sleep | Ability::Snapshots => Support::Engine,
            _ => Support::Missing,
        }
    }

    fn insert_body(&mut self, body: BodyIndex, spec: &BodySpec, state: &BodyState) {
        self.bodies.insert(body, Body { spec: *spec, state: *state, initial_velocity: None });
        if self.bodies[body].is_dynamic() {
            self.islands.insert(body);
        }
    }

    fn update_body(&mut self, body: BodyIndex, spec: &BodySpec) {
        self.bodies[body].spec = *spec;
    }

    fn remove_body(&mut self, body: BodyIndex) {
        if self.bodies.remove(body).is_dynamic() {
            self.islands.remove(body);
        }
    }

    fn set_pose(&mut self, body: BodyIndex, pose: Pose) {
        self.bodies[body].state.pose = pose;
    }

    fn set_velocity(&mut self, body: BodyIndex, velocity: Velocity) {
        self.bodies[body].state.velocity = velocity;
    }

    fn wake(&mut self, body: BodyIndex) {
        self.islands.wake(body);
    }

    fn insert_collider(&mut self, collider: ColliderIndex, spec: &ColliderSpec) {
        self.colliders.insert(collider, spec.clone());
    }

    fn set_material(&mut self, collider: ColliderIndex, material: Material) {
        self.colliders[collider].material = material;
    }

    fn remove_collider(&mut self, collider: ColliderIndex) {
        self.colliders.remove(collider);
        self.contacts.retain(|pair, contact| {
            let stays = pair.first() != collider && pair.second() != collider;
            if !stays {
                self.islands.unlink(contact.link);
            }
            stays
        });
    }

    // It supports no kind of joint, so the front end never calls these three.
    fn insert_joint(&mut self, _: JointIndex, _: &JointSpec) {}

    fn update_joint(&mut self, _: JointIndex, _: &JointSpec) {}

    fn remove_joint(&mut self, _: JointIndex) {}

    fn step(&mut self, step: &Step<'_>, report: &mut Report) -> Result<(), Error> {
        self.find_contacts(step, report);
        self.integrate_velocities(step);
        self.solve(step, report);
        self.integrate_positions(step, report);
        Ok(())
    }

    fn duplicate(&self) -> Result<Box<dyn Backend>, Error> {
        Ok(Box::new(self.clone()))
    }

    fn contact_points(&self, pair: Pair, points: &mut Vec<ContactPoint>) {
        points.extend(self.contacts.get(&pair).map(|contact| contact.point));
    }

    // The front end tests each candidate, so listing them all is correct, but slow. A larger engine
    // would use `physics_api::backend::Tree`.
    fn colliders_in(&self, _: &Aabb, visit: &mut dyn FnMut(ColliderIndex)) {
        self.colliders.iter().for_each(|(collider, _)| visit(collider));
    }

    fn colliders_along(&self, _: &Sweep, visit: &mut dyn FnMut(ColliderIndex) -> f32) {
        self.colliders.iter().for_each(|(collider, _)| _ = visit(collider));
    }
}
