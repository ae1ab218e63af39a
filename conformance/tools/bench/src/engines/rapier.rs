//! Rapier, called directly.

use std::hint::black_box;
use std::time::{Duration, Instant};

use physics_bench_scenes::{AngularLimits, Cast, DT, FRICTION, GRAVITY, Scene, Solid};
use physics_core::{BodyKind, Stage, Stopwatch};
use rapier3d::parry::query::ShapeCastOptions;
use rapier3d::prelude::*;

use super::Running;
use super::rapier_players::Players;
use crate::Result;

pub struct Rapier {
    players: Players,
    world: PhysicsWorld,
    bodies: Vec<RigidBodyHandle>,
    hand_off: Duration,
}

impl Rapier {
    pub fn new(scene: &Scene, threads: usize) -> Result<Self> {
        let mut world = PhysicsWorld { gravity: GRAVITY, ..Default::default() };
        world.integration_parameters.dt = DT;
        if let Some((substeps, frequency)) = scene.peer_tuning {
            let parameters = &mut world.integration_parameters;
            parameters.num_solver_iterations = substeps;
            parameters.contact_softness.natural_frequency = frequency;
            parameters.static_contact_softness.natural_frequency = frequency;
        }
        world.configure_thread_pool(threads)?;
        let (mut bodies, mut players) = (Vec::new(), Players::default());
        for (body, shapes) in scene.with_shapes(shape) {
            let kind = match body.kind() {
                BodyKind::Fixed => RigidBodyType::Fixed,
                BodyKind::Kinematic => RigidBodyType::KinematicVelocityBased,
                _ => RigidBodyType::Dynamic,
            };
            let pose = Pose::from_parts(body.position, body.rotation);
            let builder = RigidBodyBuilder::new(kind).pose(pose).can_sleep(body.can_sleep);
            let builder = builder.linvel(body.velocity.linear).angvel(body.velocity.angular);
            let handle = world.insert_body(builder);
            for shape in shapes {
                let collider = ColliderBuilder::new(shape).density(body.density).friction(FRICTION);
                world.insert_collider(collider, Some(handle));
            }
            bodies.push(handle);
            if let Some(player) = scene.player(body) {
                players.add(player, handle, &mut world);
            }
        }
        for joint in &scene.joints {
            let [first, second] = joint.bodies.map(|body| bodies[body]);
            let mut data =
                joint.angular_limits.as_ref().map_or(SphericalJoint::new().data, angular_limits);
            [data.local_frame1, data.local_frame2] =
                scene.frames(joint).map(|frame| Pose::from_parts(frame.position, frame.rotation));
            data.contacts_enabled = false;
            world.insert_impulse_joint(first, second, data);
        }
        Ok(Self { players, world, bodies, hand_off: Duration::ZERO })
    }
}

/// A hinge or a cone joint. Joint friction is a motor with a target speed of zero.
fn angular_limits(angular_limits: &AngularLimits) -> GenericJoint {
    let (mut joint, mut axes) = (GenericJoint::new(JointAxesMask::LOCKED_REVOLUTE_AXES), 1);
    if let Some(cone) = angular_limits.cone {
        (joint, axes) = (SphericalJoint::new().data, 3);
        joint.coupled_axes = JointAxesMask::ANG_Y | JointAxesMask::ANG_Z;
        joint.set_limits(JointAxis::AngY, [-cone, cone]);
    }
    joint.set_limits(JointAxis::AngX, angular_limits.twist);
    for axis in [JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ].into_iter().take(axes) {
        joint.set_motor_velocity(axis, 0.0, 0.0).set_motor_max_force(axis, angular_limits.friction);
    }
    joint
}

fn shape(solid: &Solid) -> SharedShape {
    match *solid {
        Solid::Sphere { radius } => SharedShape::ball(radius),
        Solid::Cuboid { size } => SharedShape::cuboid(0.5 * size.x, 0.5 * size.y, 0.5 * size.z),
        Solid::Capsule { radius, straight_length } => {
            SharedShape::capsule_y(0.5 * straight_length, radius)
        }
        Solid::Hull(ref points) => SharedShape::convex_hull(points).expect("the hull is sound"),
        Solid::Mesh { ref vertices, ref triangles } => {
            let flags = TriMeshFlags::FIX_INTERNAL_EDGES;
            SharedShape::trimesh_with_flags(vertices.to_vec(), triangles.to_vec(), flags)
                .expect("the mesh is sound")
        }
    }
}

impl Running for Rapier {
    fn step(&mut self) -> Result<()> {
        let (pool, start) = (self.world.thread_pool().ok_or("Rapier has no pool")?, Instant::now());
        let inside = pool.install(|| {
            let start = Instant::now();
            self.world.step();
            start.elapsed()
        });
        self.hand_off = start.elapsed() - inside;
        self.players.control(&mut self.world);
        Ok(())
    }

    fn hand_off(&self) -> Duration {
        self.hand_off
    }

    fn cast(&self, &Cast { ray, radius }: &Cast) -> Result<Option<f32>> {
        let filter = QueryFilter::default();
        let Some(radius) = radius else {
            let line = Ray::new(ray.origin, ray.direction);
            let hit = self.world.cast_ray_and_get_normal(&line, ray.max_distance, true, filter);
            return Ok(black_box(hit).map(|(_, hit)| hit.time_of_impact));
        };
        let (start, ball) = (Pose::from_translation(ray.origin), Ball::new(radius));
        let options = ShapeCastOptions::with_max_time_of_impact(ray.max_distance);
        let hit = self.world.cast_shape(&start, ray.direction, &ball, options, filter);
        Ok(black_box(hit).map(|(_, hit)| hit.time_of_impact))
    }

    fn poses(&self) -> Result<Vec<physics_core::Pose>> {
        let poses = self.bodies.iter().map(|&body| self.world.bodies[body].position());
        Ok(poses.map(|pose| physics_core::Pose::new(pose.translation, pose.rotation)).collect())
    }
}

/// Rapier with the backend's settings. After each step it reads poses and contacts, as a game that
/// called Rapier itself would.
pub struct Matched {
    rapier: Rapier,
    motions: Vec<(Pose, RigidBodyVelocity<f32>)>,
    stopwatch: Stopwatch,
}

impl Matched {
    pub fn new(scene: &Scene, threads: usize) -> Result<Self> {
        let mut rapier = Rapier::new(scene, threads)?;
        // As in the backend's `tuning.rs`.
        let parameters = &mut rapier.world.integration_parameters;
        *parameters = IntegrationParameters { dt: DT, ..Default::default() };
        parameters.normalized_allowed_linear_error = 0.001;
        parameters.contact_clustering = false;
        parameters.normalized_max_linear_velocity = f32::MAX;

        for &body in &rapier.bodies {
            rapier.world.bodies[body].set_allow_fast_rotation(true);
        }
        Ok(Self { rapier, motions: Vec::new(), stopwatch: Stopwatch::default() })
    }
}

impl Running for Matched {
    fn step(&mut self) -> Result<()> {
        self.stopwatch.restart();
        self.rapier.step()?;
        self.stopwatch.lap("engine");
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
        self.stopwatch.lap("reading");
        Ok(())
    }

    fn set_profiling(&mut self, profiling: bool) {
        self.stopwatch.switch(profiling);
    }

    fn profile(&self) -> &[Stage] {
        self.stopwatch.stages()
    }

    fn cast(&self, cast: &Cast) -> Result<Option<f32>> {
        self.rapier.cast(cast)
    }

    fn poses(&self) -> Result<Vec<physics_core::Pose>> {
        self.rapier.poses()
    }
}
