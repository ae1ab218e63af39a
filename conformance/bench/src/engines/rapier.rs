//! Rapier, called directly.

use std::hint::black_box;

use rapier3d::prelude::*;

use super::Running;
use crate::Result;
use crate::scene::{DENSITY, DT, FRICTION, GRAVITY, Scene, Solid};

pub struct Rapier {
    world: PhysicsWorld,
    bodies: Vec<RigidBodyHandle>,
}

impl Rapier {
    pub fn new(scene: &Scene, threads: usize) -> Result<Self> {
        let mut world = PhysicsWorld { gravity: GRAVITY, ..Default::default() };
        world.integration_parameters.dt = DT;
        world.configure_thread_pool(threads)?;
        let mut bodies = Vec::new();
        for body in &scene.bodies {
            let kind = if body.fixed { RigidBodyType::Fixed } else { RigidBodyType::Dynamic };
            let builder = RigidBodyBuilder::new(kind).translation(body.position).can_sleep(false);
            let collider = collider(&body.solid).density(DENSITY).friction(FRICTION);
            bodies.push(world.insert(builder, collider).0);
        }
        for joint in &scene.joints {
            let ([first, second], anchors) =
                (joint.bodies.map(|body| bodies[body]), scene.anchors(joint));
            let builder =
                SphericalJointBuilder::new().local_anchor1(anchors[0]).local_anchor2(anchors[1]);
            world.insert_impulse_joint(first, second, builder.contacts_enabled(false));
        }
        Ok(Self { world, bodies })
    }
}

fn collider(solid: &Solid) -> ColliderBuilder {
    match *solid {
        Solid::Sphere { radius } => ColliderBuilder::ball(radius),
        Solid::Cuboid { size } => ColliderBuilder::cuboid(0.5 * size.x, 0.5 * size.y, 0.5 * size.z),
        Solid::Capsule { radius, straight_length } => {
            ColliderBuilder::capsule_y(0.5 * straight_length, radius)
        }
    }
}

impl Running for Rapier {
    fn step(&mut self) -> Result<()> {
        self.world.step();
        Ok(())
    }

    fn poses(&self) -> Result<Vec<physics_core::Pose>> {
        let poses = self.bodies.iter().map(|&body| self.world.bodies[body].position());
        Ok(poses.map(|pose| physics_core::Pose::new(pose.translation, pose.rotation)).collect())
    }
}

/// What a game that called Rapier itself would do to learn what the backend reports. The
/// backend's time over this one's is the cost of the adapter and the front end.
pub struct Matched {
    rapier: Rapier,
    motions: Vec<(Pose, RigidBodyVelocity<f32>)>,
}

impl Matched {
    pub fn new(scene: &Scene, threads: usize) -> Result<Self> {
        let mut rapier = Rapier::new(scene, threads)?;
        // As in the backend's `tuning.rs`.
        let parameters = &mut rapier.world.integration_parameters;
        parameters.normalized_allowed_linear_error = 0.001;
        parameters.normalized_max_linear_velocity = f32::MAX;

        for &body in &rapier.bodies {
            rapier.world.bodies[body].set_allow_fast_rotation(true);
        }
        Ok(Self { rapier, motions: Vec::new() })
    }
}

impl Running for Matched {
    fn step(&mut self) -> Result<()> {
        self.rapier.step()?;
        let world = &self.rapier.world;
        let awake = world.islands.active_bodies().map(|body| &world.bodies[body]);
        self.motions.clear();
        self.motions.extend(awake.map(|body| (*body.position(), *body.vels())));
        let touching = world.narrow_phase.contact_pairs().filter(|pair| {
            let mut points = pair.solver_manifolds().iter().flat_map(|manifold| &manifold.points);
            pair.has_any_active_contact()
                && points.any(|point| point.data.impulse > 0.0 || point.dist < 0.0)
        });
        black_box((&self.motions, touching.count()));
        Ok(())
    }

    fn poses(&self) -> Result<Vec<physics_core::Pose>> {
        self.rapier.poses()
    }
}
