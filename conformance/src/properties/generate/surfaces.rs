//! The less common surfaces that are still passive. Dominance and speed caps are not.

use physics_api::prelude::*;

use crate::properties::random::Random;

/// Gives some colliders static friction, friction along an axis or a spring, or has them give way.
pub fn vary(random: &mut Random, bodies: &mut [BodyDef]) {
    for collider in bodies.iter_mut().flat_map(|body| &mut body.colliders) {
        let material = collider.material;
        collider.material = match random.integer(0, 4) {
            0 => material.static_friction(material.friction * random.uniform(1.0, 2.0)),
            1 => material.axial_friction(random.rotation() * Vec3::X, random.uniform(0.0, 1.2)),
            2 => material.softness(Spring::frequency(
                random.log_uniform(2.0, 200.0),
                random.uniform(0.0, 1.0),
            )),
            3 => {
                collider.gives_way_above = Some(random.log_uniform(0.01, 1000.0));
                material
            }
            _ => material,
        };
    }
}
