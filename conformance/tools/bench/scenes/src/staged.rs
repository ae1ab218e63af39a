//! A scene, built as a game builds it.

use physics_api::Error;
use physics_api::prelude::*;

use crate::scene::{AngularLimits, DT, FRICTION, GRAVITY, Player, Scene, Solid};

/// A scene in a world.
pub struct Staged {
    pub world: AnyWorld,
    /// In the order of the scene's.
    pub bodies: Vec<BodyId>,
    characters: Vec<CharacterId>,
    steps: usize,
}

impl Staged {
    pub fn new(backend: &str, scene: &Scene, threads: usize) -> Result<Self, Error> {
        let def = WorldDef::default().backend(backend).gravity(GRAVITY);
        let mut world = AnyWorld::new(def.threads(threads).sleeping(scene.sleeps()))?;
        let (mut bodies, mut characters) = (Vec::new(), Vec::new());
        for (body, shapes) in scene.with_shapes(Solid::shape) {
            let colliders = shapes
                .into_iter()
                .map(|shape| ColliderDef::from(shape).density(body.density).friction(FRICTION));
            let player = scene.player(body);
            if player == Some(Player::Character) {
                let id =
                    world.add_character(CharacterDef::new(colliders).position(body.position))?;
                bodies.push(world.character(id)?.body());
                characters.push(id);
                continue;
            }
            let def = BodyDef::new(body.kind())
                .linear_velocity(body.velocity.linear)
                .angular_velocity(body.velocity.angular);
            let def = def.position(body.position).rotation(body.rotation).can_sleep(body.can_sleep);
            let id = world.add_body(def.colliders(colliders))?;
            bodies.push(id);
            if player == Some(Player::Car) {
                let wheel = |at: Vec3| WheelDef::new(at, Player::WHEEL_RADIUS).steers(at.z < 0.0);
                let def = Player::WHEELS
                    .map(wheel)
                    .into_iter()
                    .fold(VehicleDef::default(), VehicleDef::wheel);
                let car =
                    world.add_vehicle(id, def.drive(Drive::All).max_steering(Player::STEERING))?;
                world
                    .vehicle_mut(car)?
                    .set_controls(Controls::default().throttle(0.3).steering(1.0))?;
            }
        }
        for joint in &scene.joints {
            let [first, second] = joint.bodies.map(|body| bodies[body]);
            let cone = joint.angular_limits.as_ref().map(|angular_limits| angular_limits.cone);
            let kind = if cone == Some(None) { JointKind::Hinge } else { JointKind::Ball };
            let mut def = JointDef::new(kind, first, second, scene.frames(joint));
            if let Some(AngularLimits { twist: [lower, upper], friction, .. }) =
                joint.angular_limits
            {
                def = def.limits(lower, upper).friction(friction);
            }
            if let Some(Some(cone)) = cone {
                def = def.axis(JointAxis::Swing, Freedom::between(0.0, cone));
            }
            world.add_joint(def)?;
        }
        Ok(Self { world, bodies, characters, steps: 0 })
    }

    /// Tells the characters where to walk in the next step.
    pub fn steer_characters(&mut self) -> Result<(), Error> {
        for (number, &character) in self.characters.iter().enumerate() {
            self.world.character_mut(character)?.set_walk(Player::walk(number, self.steps))?;
        }
        self.steps += 1;
        Ok(())
    }

    /// Directs the characters, and takes a step.
    pub fn step(&mut self) -> Result<(), Error> {
        self.steer_characters()?;
        self.world.step(DT)
    }
}
