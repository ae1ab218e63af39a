//! Box3D, called directly, on threads of its own.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr::null_mut;

use boxddd_sys::ffi::*;
use physics_bench_scenes::{AngularLimits, Body, Cast, DT, FRICTION, GRAVITY, Joint, Scene, Solid};
use physics_core::glam::{Quat, Vec3};
use physics_core::{BodyKind, Pose};

use super::Running;
use crate::Result;

/// What Box3D's manual advises.
const SUBSTEPS: i32 = 4;

/// Box3D's table of worlds has no lock, so only one thread may make or drop these.
pub struct Box3d {
    world: b3WorldId,
    substeps: i32,
    bodies: Vec<b3BodyId>,
    /// The world borrows these.
    meshes: Vec<*mut b3MeshData>,
}

impl Box3d {
    pub fn new(scene: &Scene, threads: usize) -> Self {
        // SAFETY: the definition is Box3D's default with valid changes, and outlives the call.
        let world = unsafe {
            let default = b3DefaultWorldDef();
            b3CreateWorld(&b3WorldDef {
                contactHertz: scene.peer_tuning.map_or(default.contactHertz, |tuning| tuning.1),
                gravity: vector(GRAVITY),
                enableSleep: scene.sleeps(),
                workerCount: threads as u32,
                ..default
            })
        };
        // Box3D holds its contacts to an eighth of the rate of substeps, whatever it is told.
        let substeps = scene.peer_tuning.map_or(SUBSTEPS, |(substeps, frequency)| {
            (substeps as i32).max((8.0 * frequency * DT).round() as i32)
        });
        let mut engine = Self { world, substeps, bodies: Vec::new(), meshes: Vec::new() };
        scene.bodies.iter().for_each(|body| engine.add_body(body));
        scene.joints.iter().for_each(|joint| engine.add_joint(scene, joint));
        engine
    }

    /// Joint friction is a motor with a target speed of zero.
    fn add_joint(&mut self, scene: &Scene, joint: &Joint) {
        // Box3D twists about Z.
        let turn = Quat::from_rotation_y(std::f32::consts::FRAC_PI_2);
        let place = |mut base: b3JointDef| {
            [base.bodyIdA, base.bodyIdB] = joint.bodies.map(|body| self.bodies[body]);
            [base.localFrameA, base.localFrameB] = scene.frames(joint).map(|frame| b3Transform {
                p: vector(frame.position),
                q: quaternion(frame.rotation * turn),
            });
            base.constraintHertz = scene.peer_tuning.map_or(base.constraintHertz, |it| it.1);
            base
        };
        // SAFETY: the world and both bodies are live, and the definition outlives the call.
        unsafe {
            if let Some(AngularLimits { cone: None, twist, friction, .. }) = joint.angular_limits {
                let mut def = b3DefaultRevoluteJointDef();
                (def.base, def.enableLimit, def.enableMotor) = (place(def.base), true, true);
                ([def.lowerAngle, def.upperAngle], def.maxMotorTorque) = (twist, friction);
                b3CreateRevoluteJoint(self.world, &def);
                return;
            }
            let mut def = b3DefaultSphericalJointDef();
            def.base = place(def.base);
            if let Some(AngularLimits { cone: Some(cone), twist, friction, .. }) =
                joint.angular_limits
            {
                (def.enableConeLimit, def.enableTwistLimit, def.enableMotor) = (true, true, true);
                [def.lowerTwistAngle, def.upperTwistAngle] = twist;
                (def.coneAngle, def.maxMotorTorque) = (cone, friction);
            }
            b3CreateSphericalJoint(self.world, &def);
        }
    }

    fn add_body(&mut self, body: &Body) {
        let kind = match body.kind() {
            BodyKind::Fixed => b3BodyType_b3_staticBody,
            BodyKind::Kinematic => b3BodyType_b3_kinematicBody,
            _ => b3BodyType_b3_dynamicBody,
        };
        // SAFETY: the world is live, and Box3D copies the definition during the call.
        let id = unsafe {
            let def = b3BodyDef {
                type_: kind,
                position: vector(body.position),
                rotation: quaternion(body.rotation),
                enableSleep: body.can_sleep,
                ..b3DefaultBodyDef()
            };
            b3CreateBody(self.world, &def)
        };
        body.solids.iter().for_each(|solid| self.add_shape(id, solid, body.density));
        // Each shape moves the centre of mass, which would change a velocity that was set before.
        // SAFETY: the body is live.
        unsafe {
            b3Body_SetLinearVelocity(id, vector(body.velocity.linear));
            b3Body_SetAngularVelocity(id, vector(body.velocity.angular));
        }
        self.bodies.push(id);
    }

    fn add_shape(&mut self, id: b3BodyId, solid: &Solid, density: f32) {
        // SAFETY: the body is live, and Box3D copies each definition and shape during the call,
        // but for meshes, which outlive the world.
        unsafe {
            let mut def = b3ShapeDef { density, ..b3DefaultShapeDef() };
            def.baseMaterial.friction = FRICTION;
            match *solid {
                Solid::Sphere { radius } => {
                    b3CreateSphereShape(id, &def, &b3Sphere { center: vector(Vec3::ZERO), radius })
                }
                Solid::Cuboid { size } => {
                    let hull = b3MakeBoxHull(0.5 * size.x, 0.5 * size.y, 0.5 * size.z);
                    // The hull's header has offsets into the rest of the box's struct, so the
                    // pointer must cover all of it.
                    b3CreateHullShape(id, &def, (&raw const hull).cast())
                }
                Solid::Capsule { radius, straight_length } => {
                    let [center1, center2] =
                        [-0.5, 0.5].map(|end| vector(Vec3::Y * end * straight_length));
                    b3CreateCapsuleShape(id, &def, &b3Capsule { center1, center2, radius })
                }
                Solid::Hull(ref points) => {
                    let count = points.len() as i32;
                    let hull = b3CreateHull(points.as_ptr().cast(), count, count);
                    let shape = b3CreateHullShape(id, &def, hull);
                    b3DestroyHull(hull);
                    shape
                }
                Solid::Mesh { ref vertices, ref triangles } => {
                    let mesh = create_mesh(&mut vertices.to_vec(), &mut triangles.to_vec());
                    self.meshes.push(mesh);
                    b3CreateMeshShape(id, &def, mesh, vector(Vec3::ONE))
                }
            };
        }
    }
}

impl Running for Box3d {
    fn step(&mut self) -> Result<()> {
        // SAFETY: the world is live.
        unsafe { b3World_Step(self.world, DT, self.substeps) };
        Ok(())
    }

    fn cast(&self, &Cast { ray, radius }: &Cast) -> Result<Option<f32>> {
        let (origin, path) = (vector(ray.origin), vector(ray.direction * ray.max_distance));
        let mut fraction: Option<f32> = None;
        // SAFETY: the world is live, and the proxy, its point and `fraction` outlive the call.
        unsafe {
            let filter = b3DefaultQueryFilter();
            if let Some(radius) = radius {
                let center = vector(Vec3::ZERO);
                let ball = b3ShapeProxy { points: &center, count: 1, radius };
                let context = (&raw mut fraction).cast();
                b3World_CastShape(self.world, origin, &ball, path, filter, Some(note_hit), context);
            } else {
                let result = b3World_CastRayClosest(self.world, origin, path, filter);
                fraction = result.hit.then_some(result.fraction);
            }
        }
        Ok(fraction.map(|fraction| fraction * ray.max_distance))
    }

    fn poses(&self) -> Result<Vec<Pose>> {
        let pose = |&body| {
            // SAFETY: the body lives as long as the world.
            let b3Transform { p, q } = unsafe { b3Body_GetTransform(body) };
            Pose::new(Vec3::new(p.x, p.y, p.z), Quat::from_xyzw(q.v.x, q.v.y, q.v.z, q.s))
        };
        Ok(self.bodies.iter().map(pose).collect())
    }
}

impl Drop for Box3d {
    fn drop(&mut self) {
        // SAFETY: the world is live, and nothing names it afterwards.
        unsafe { b3DestroyWorld(self.world) };
        // SAFETY: only the world borrowed them.
        self.meshes.iter().for_each(|&mesh| unsafe { b3DestroyMesh(mesh) });
    }
}

fn create_mesh(vertices: &mut [Vec3], triangles: &mut [[u32; 3]]) -> *mut b3MeshData {
    let def = b3MeshDef {
        vertices: vertices.as_mut_ptr().cast(),
        indices: triangles.as_mut_ptr().cast(),
        materialIndices: null_mut(),
        weldTolerance: 0.0,
        vertexCount: vertices.len() as i32,
        triangleCount: triangles.len() as i32,
        weldVertices: false,
        useMedianSplit: false,
        identifyEdges: true,
    };
    // SAFETY: both lists have Box3D's layout and the given lengths, and it copies them.
    unsafe { b3CreateMesh(&def, null_mut(), 0) }
}

/// Keeps a hit, and has Box3D look only for nearer ones.
unsafe extern "C" fn note_hit(
    _: b3ShapeId,
    _: b3Pos,
    _: b3Vec3,
    fraction: f32,
    _: u64,
    _: i32,
    _: i32,
    context: *mut c_void,
) -> f32 {
    // SAFETY: the context is the `Option<f32>` that `cast` passed.
    unsafe { *context.cast() = Some(fraction) };
    fraction
}

fn vector(Vec3 { x, y, z }: Vec3) -> b3Vec3 {
    b3Vec3 { x, y, z }
}

fn quaternion(rotation: Quat) -> b3Quat {
    b3Quat { v: vector(rotation.xyz()), s: rotation.w }
}
