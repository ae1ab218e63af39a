//! What the fuzz targets share.

mod mutation;

pub use mutation::mutate;
use physics_api::prelude::*;
use physics_api::{DrawOptions, Save};

/// An empty world on the native engine.
pub fn world() -> AnyWorld {
    AnyWorld::new(WorldDef::default().backend("native")).unwrap()
}

/// Checks that a world which has accepted a file still steps, answers queries, saves and loads.
pub fn exercise(world: &mut AnyWorld) {
    for _ in 0..2 {
        world.step(1.0 / 60.0).unwrap();
    }
    for body in world.bodies() {
        let motion = body.position() + body.linear_velocity() + body.angular_velocity();
        assert!(motion.is_finite() && body.rotation().is_finite(), "{body:?} is not finite");
    }
    world.cast_ray(Ray::new(Vec3::Y * 5.0, Vec3::NEG_Y), QueryFilter::default()).unwrap();
    world.draw(DrawOptions::default(), &mut |_| {}).unwrap();
    world.load(&Save::from_bytes(&world.save().to_bytes()).unwrap()).unwrap();
    for body in Vec::from_iter(world.bodies().map(|body| body.id())) {
        world.remove_body(body).unwrap();
    }
    world.step(1.0 / 60.0).unwrap();
}
