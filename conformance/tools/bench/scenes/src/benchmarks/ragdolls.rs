//! Ragdolls, in heaps and alone.

use physics_api::prelude::{
    AnyWorld, Collider, Joint as _, JointAxis, JointKind, Ragdoll, Skeleton, World, WorldDef,
};
use physics_core::glam::{Quat, Vec3};
use physics_core::{Geometry, Pose};

use super::levels::hills;
use super::{centered, floor};
use crate::scene::{AngularLimits, Body, Joint, Scene, Solid};

/// 5 × 5 heaps of 8 humanoids, which fall on the hills lying crosswise.
pub fn ragdolls() -> Scene {
    let mut scene = hills(128);
    for number in 0..200 {
        let (heap, layer) = (number / 8, (number % 8) as f32);
        let place = Vec3::new(centered(heap % 5, 5), 0.0, centered(heap / 5, 5)) * 12.0;
        let lying = Quat::from_rotation_y(1.1 * layer + heap as f32) * Quat::from_rotation_x(-1.4);
        let middle = place + Vec3::Y * (2.5 + 0.6 * layer);
        add_humanoid(&mut scene, Pose::new(middle - lying * Vec3::Y * 0.9, lying))
            .expect("the humanoid is sound");
    }
    scene
}

/// One humanoid, which falls on a floor.
pub fn ragdoll() -> Scene {
    let mut scene = floor(20.0);
    add_humanoid(&mut scene, Pose::new(Vec3::Y, Quat::from_rotation_x(-1.0)))
        .expect("the humanoid is sound");
    scene
}

/// Builds a humanoid with the library, and copies its capsules and joints into `scene`.
fn add_humanoid(scene: &mut Scene, placement: Pose) -> Result<(), Box<dyn std::error::Error>> {
    let mut world = AnyWorld::new(WorldDef::default())?;
    Ragdoll::new(&mut world, &Skeleton::humanoid(1.8, 75.0), placement)?;
    let first = scene.bodies.len();
    for body in world.bodies() {
        let collider = world.collider(body.colliders()[0])?;
        let Geometry::Capsule { radius, half_length, .. } = *collider.shape().geometry() else {
            return Err("a bone is no capsule".into());
        };
        let Pose { position, rotation } = collider.pose();
        let solid = Solid::Capsule { radius, straight_length: 2.0 * half_length };
        scene.bodies.push(Body { rotation, ..Body::new(solid, position, false) });
    }
    for joint in world.joints() {
        let limits = joint.limits().ok_or("a joint has no limits")?;
        let cone = joint.freedom(JointAxis::Swing).limits;
        let angular_limits = AngularLimits {
            axes: joint.frames().map(|frame| frame.rotation),
            cone: cone.filter(|_| joint.kind() == JointKind::Ball).map(|cone| cone.upper),
            twist: [limits.lower, limits.upper],
            friction: joint.friction(),
        };
        let bodies = joint.attachments().map(|side| first + side.body().map_or(0, |it| it.index()));
        scene.joints.push(Joint {
            bodies,
            anchor: joint.frames()[1].position,
            angular_limits: Some(angular_limits),
        });
    }
    Ok(())
}
