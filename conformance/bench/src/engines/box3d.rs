//! Box3D, called directly, on threads of its own.

#![allow(unsafe_code)]

use boxddd_sys::ffi::*;
use physics_core::Pose;
use physics_core::glam::{Quat, Vec3};

use super::Running;
use crate::Result;
use crate::scene::{Body, DENSITY, DT, FRICTION, GRAVITY, Scene, Solid};

/// What Box3D's manual advises.
const SUBSTEPS: i32 = 4;

/// Box3D's table of worlds has no lock, so only one thread may make or drop these.
pub struct Box3d {
    world: b3WorldId,
    bodies: Vec<b3BodyId>,
}

impl Box3d {
    pub fn new(scene: &Scene, threads: usize) -> Self {
        // SAFETY: the definition is Box3D's default with valid changes, and outlives the call.
        let world = unsafe {
            b3CreateWorld(&b3WorldDef {
                gravity: vector(GRAVITY),
                enableSleep: false,
                workerCount: threads as u32,
                ..b3DefaultWorldDef()
            })
        };
        let mut engine = Self { world, bodies: Vec::new() };
        scene.bodies.iter().for_each(|body| engine.add_body(body));
        for joint in &scene.joints {
            // SAFETY: the world and both bodies are live, and the definition outlives the call.
            unsafe {
                let mut def = b3DefaultSphericalJointDef();
                [def.base.bodyIdA, def.base.bodyIdB] = joint.bodies.map(|body| engine.bodies[body]);
                [def.base.localFrameA.p, def.base.localFrameB.p] = scene.anchors(joint).map(vector);
                b3CreateSphericalJoint(world, &def);
            }
        }
        engine
    }

    fn add_body(&mut self, body: &Body) {
        let kind = if body.fixed { b3BodyType_b3_staticBody } else { b3BodyType_b3_dynamicBody };
        // SAFETY: the world is live, and Box3D copies each definition and shape during the call.
        unsafe {
            let def =
                b3BodyDef { type_: kind, position: vector(body.position), ..b3DefaultBodyDef() };
            let id = b3CreateBody(self.world, &def);
            let mut def = b3ShapeDef { density: DENSITY, ..b3DefaultShapeDef() };
            def.baseMaterial.friction = FRICTION;
            match body.solid {
                Solid::Sphere { radius } => {
                    b3CreateSphereShape(id, &def, &b3Sphere { center: vector(Vec3::ZERO), radius })
                }
                Solid::Cuboid { size } => {
                    let hull = b3MakeBoxHull(0.5 * size.x, 0.5 * size.y, 0.5 * size.z);
                    // The header's offsets reach into the rest of the box.
                    b3CreateHullShape(id, &def, (&raw const hull).cast())
                }
                Solid::Capsule { radius, straight_length } => {
                    let [center1, center2] =
                        [-0.5, 0.5].map(|end| vector(Vec3::Y * end * straight_length));
                    b3CreateCapsuleShape(id, &def, &b3Capsule { center1, center2, radius })
                }
            };
            self.bodies.push(id);
        }
    }
}

impl Running for Box3d {
    fn step(&mut self) -> Result<()> {
        // SAFETY: the world is live.
        unsafe { b3World_Step(self.world, DT, SUBSTEPS) };
        Ok(())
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
    }
}

fn vector(Vec3 { x, y, z }: Vec3) -> b3Vec3 {
    b3Vec3 { x, y, z }
}
