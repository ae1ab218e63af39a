//! Jolt, called directly through its C wrapper, on threads of its own.

#![allow(unsafe_code)]

mod joints;
mod shapes;

use std::ffi::c_void;
use std::mem::zeroed;
use std::ptr::null;
use std::sync::Once;

use oxijolt_sys::*;
use physics_bench_scenes::{Body, Cast, DT, FRICTION, GRAVITY, Scene};
use physics_core::glam::{Mat4, Quat, Vec3};
use physics_core::{BodyKind, Pose};

use super::Running;
use crate::Result;
use shapes::Shape;

/// The layers of fixed bodies and of all others, as Jolt's manual advises.
const FIXED: u8 = 0;
const MOVING: u8 = 1;
/// Jolt's tables have fixed sizes. No scene has more pairs than this for each body that moves.
const PAIRS_PER_BODY: u32 = 16;
/// What a step may take of the temporary memory for each of those pairs, and besides, in bytes.
const SCRATCH: [u32; 2] = [1 << 10, 1 << 24];
const MAX_JOBS: u32 = 2048;

/// The wrapper's table of worlds has no lock, so only one thread may make or drop these.
pub struct Jolt {
    system: *mut JPH_PhysicsSystem,
    jobs: *mut JPH_JobSystem,
    scratch: *mut JPH_TempAllocator,
    collision_steps: i32,
    bodies: Vec<*mut JPH_Body>,
}

impl Jolt {
    pub fn new(scene: &Scene, threads: usize) -> Self {
        static INIT: Once = Once::new();
        // SAFETY: it runs once, before any other call.
        INIT.call_once(|| assert!(unsafe { JPH_Init() }));
        let moving = scene.bodies.iter().filter(|body| body.kind() != BodyKind::Fixed).count();
        let pairs = PAIRS_PER_BODY * (moving as u32).max(64);
        // The calling thread works too.
        let pool = JobSystemThreadPoolConfig {
            maxJobs: MAX_JOBS,
            maxBarriers: 0,
            numThreads: threads as i32 - 1,
        };
        // SAFETY: Jolt is initialised, and copies the configuration.
        let mut engine = unsafe {
            Self {
                system: create_system(scene.bodies.len() as u32, pairs),
                jobs: match threads {
                    1 => JPH_JobSystemSingleThreaded_Create(MAX_JOBS),
                    _ => JPH_JobSystemThreadPool_Create(&pool),
                },
                scratch: JPH_TempAllocator_Create(pairs * SCRATCH[0] + SCRATCH[1]),
                collision_steps: scene.peer_tuning.map_or(1, |tuning| tuning.0 as i32),
                bodies: Vec::new(),
            }
        };
        let filter = joints::Filter::new(scene);
        for run in scene.bodies.chunk_by(|a, b| (&a.solids, a.density) == (&b.solids, b.density)) {
            let shape = Shape::of(&run[0]);
            run.iter().for_each(|body| engine.add_body(body, &shape, &filter));
        }
        scene.joints.iter().for_each(|joint| joints::add(&engine, joint));
        // SAFETY: the system is live.
        unsafe { JPH_PhysicsSystem_OptimizeBroadPhase(engine.system) };
        engine
    }

    fn add_body(&mut self, body: &Body, shape: &Shape, filter: &joints::Filter) {
        let (kind, layer) = match body.kind() {
            BodyKind::Fixed => (JPH_MotionType_Static, FIXED),
            BodyKind::Kinematic => (JPH_MotionType_Kinematic, MOVING),
            _ => (JPH_MotionType_Dynamic, MOVING),
        };
        let [x, y, z, w] = body.rotation.to_array();
        let (position, rotation) = (vector(body.position), JPH_Quat { x, y, z, w });
        // SAFETY: the system and the shape are live, the system has room for every body of the scene,
        // and the settings are destroyed once they have been copied.
        unsafe {
            let def =
                JPH_BodyCreationSettings_Create3(shape.0, &position, &rotation, kind, layer.into());
            JPH_BodyCreationSettings_SetLinearVelocity(def, &vector(body.velocity.linear));
            JPH_BodyCreationSettings_SetAngularVelocity(def, &vector(body.velocity.angular));
            JPH_BodyCreationSettings_SetLinearDamping(def, 0.0);
            JPH_BodyCreationSettings_SetAngularDamping(def, 0.0);
            JPH_BodyCreationSettings_SetFriction(def, FRICTION);
            JPH_BodyCreationSettings_SetAllowSleeping(def, body.can_sleep);
            JPH_BodyCreationSettings_SetCollisionGroup(def, &filter.group(self.bodies.len()));
            let interface = JPH_PhysicsSystem_GetBodyInterfaceNoLock(self.system);
            let made = JPH_BodyInterface_CreateBody(interface, def);
            JPH_BodyCreationSettings_Destroy(def);
            JPH_BodyInterface_AddBody(interface, JPH_Body_GetID(made), JPH_Activation_Activate);
            self.bodies.push(made);
        }
    }

    /// The fraction of the `path` at which a ray first hits.
    fn cast_ray(&self, origin: Vec3, path: Vec3) -> Option<f32> {
        let mut hit = JPH_RayCastResult { bodyID: 0, fraction: f32::MAX, subShapeID2: 0 };
        // SAFETY: the system is live, no filter is allowed, and a hit names one of its bodies.
        unsafe {
            let query = JPH_PhysicsSystem_GetNarrowPhaseQueryNoLock(self.system);
            let (from, along) = (vector(origin), vector(path));
            JPH_NarrowPhaseQuery_CastRay(query, &from, &along, &mut hit, null(), null(), null())
                .then_some(())?;
            // Bodies are numbered in the order in which they were made, in the low bits of an id.
            let body = self.bodies[(hit.bodyID & 0x7f_ffff) as usize];
            let (point, mut normal) = (vector(origin + path * hit.fraction), vector(Vec3::ZERO));
            JPH_Body_GetWorldSpaceSurfaceNormal(body, hit.subShapeID2, &point, &mut normal);
        }
        Some(hit.fraction)
    }

    /// The same for a ball.
    fn cast_ball(&self, origin: Vec3, path: Vec3, radius: f32) -> Option<f32> {
        let (ball, mut fraction) = (Shape::sphere(radius), None::<f32>);
        let columns = Mat4::from_translation(origin).to_cols_array_2d();
        let start = JPH_Mat4 { column: columns.map(|[x, y, z, w]| JPH_Vec4 { x, y, z, w }) };
        // SAFETY: the system is live, the settings are plain numbers, and all outlives the call.
        unsafe {
            let mut settings = zeroed();
            JPH_ShapeCastSettings_Init(&mut settings);
            JPH_NarrowPhaseQuery_CastShape(
                JPH_PhysicsSystem_GetNarrowPhaseQueryNoLock(self.system),
                ball.0,
                &start,
                &vector(path),
                &settings,
                &mut vector(origin),
                Some(note_hit),
                (&raw mut fraction).cast(),
                null(),
                null(),
                null(),
                null(),
            );
        }
        fraction
    }
}

impl Running for Jolt {
    fn step(&mut self) -> Result<()> {
        // SAFETY: all three are live.
        let error = unsafe {
            JPH_PhysicsSystem_Update2(
                self.system,
                DT,
                self.collision_steps,
                self.scratch,
                self.jobs,
            )
        };
        if error == JPH_PhysicsUpdateError_None {
            Ok(())
        } else {
            Err("a table of Jolt's is full".into())
        }
    }

    fn cast(&self, &Cast { ray, radius }: &Cast) -> Result<Option<f32>> {
        let path = ray.direction * ray.max_distance;
        let fraction = match radius {
            Some(radius) => self.cast_ball(ray.origin, path, radius),
            None => self.cast_ray(ray.origin, path),
        };
        Ok(fraction.map(|fraction| fraction * ray.max_distance))
    }

    fn poses(&self) -> Result<Vec<Pose>> {
        let pose = |&body: &*mut JPH_Body| {
            let (mut p, mut q) = (vector(Vec3::ZERO), JPH_Quat { x: 0.0, y: 0.0, z: 0.0, w: 1.0 });
            // SAFETY: the body lives as long as the system.
            unsafe {
                JPH_Body_GetPosition(body, &mut p);
                JPH_Body_GetRotation(body, &mut q);
            }
            Pose::new(Vec3::new(p.x, p.y, p.z), Quat::from_xyzw(q.x, q.y, q.z, q.w))
        };
        Ok(self.bodies.iter().map(pose).collect())
    }
}

impl Drop for Jolt {
    fn drop(&mut self) {
        // SAFETY: all three are live, and nothing names them afterwards.
        unsafe {
            JPH_PhysicsSystem_Destroy(self.system);
            JPH_JobSystem_Destroy(self.jobs);
            JPH_TempAllocator_Destroy(self.scratch);
        }
    }
}

/// # Safety
///
/// Jolt must be initialised.
unsafe fn create_system(bodies: u32, pairs: u32) -> *mut JPH_PhysicsSystem {
    // SAFETY: both layers are within the tables, which the system takes over.
    unsafe {
        let layers = JPH_BroadPhaseLayerInterfaceTable_Create(2, 2);
        let filter = JPH_ObjectLayerPairFilterTable_Create(2);
        for layer in [FIXED, MOVING] {
            JPH_BroadPhaseLayerInterfaceTable_MapObjectToBroadPhaseLayer(
                layers,
                layer.into(),
                layer,
            );
            JPH_ObjectLayerPairFilterTable_EnableCollision(filter, layer.into(), MOVING.into());
        }
        let system = JPH_PhysicsSystem_Create(&JPH_PhysicsSystemSettings {
            maxBodies: bodies,
            numBodyMutexes: 0,
            maxBodyPairs: pairs,
            maxContactConstraints: pairs,
            _padding: 0,
            broadPhaseLayerInterface: layers,
            objectLayerPairFilter: filter,
            objectVsBroadPhaseLayerFilter: JPH_ObjectVsBroadPhaseLayerFilterTable_Create(
                layers, 2, filter, 2,
            ),
        });
        JPH_PhysicsSystem_SetGravity(system, &vector(GRAVITY));
        system
    }
}

/// Keeps a hit, and has Jolt look only for nearer ones.
unsafe extern "C" fn note_hit(context: *mut c_void, hit: *const JPH_ShapeCastResult) -> f32 {
    // SAFETY: the context is the `Option<f32>` that `cast_ball` passed, and the hit is Jolt's.
    unsafe {
        *context.cast() = Some((*hit).fraction);
        (*hit).fraction
    }
}

fn vector(Vec3 { x, y, z }: Vec3) -> JPH_Vec3 {
    JPH_Vec3 { x, y, z }
}
