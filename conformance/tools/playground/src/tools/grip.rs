//! Dragging a body, as a mouse joint does.
//!
//! The body is pulled by impulses. A real joint would take a handle, which a scenario or a
//! recording may count on getting.

use physics_api::prelude::*;
use physics_api::{ColliderRef, Error};

/// The rate at which the held point closes on the pointer, in 1/s.
const CLOSING_RATE: f32 = 12.0;
/// The fraction of the velocity error that a step corrects. Correcting all of it would shake a
/// jointed body.
const GAIN: f32 = 0.6;
/// The greatest acceleration of the held body, in m/s². It is enough to lift a ragdoll by its hand.
const MAX_ACCELERATION: f32 = 1000.0;
/// The damping of a held body's spin, in 1/s.
const ANGULAR_DAMPING: f32 = 6.0;

/// A hold on one point of a dynamic body.
pub struct Grip {
    body: BodyId,
    /// The held point, in the body's frame.
    anchor: Vec3,
    /// How far along the pointer's ray it is held.
    distance: f32,
    target: Vec3,
}

impl Grip {
    /// Grabs the first dynamic body along `ray`. Fixed bodies may be drawn transparent, so the ray
    /// passes through them.
    pub fn take(world: &AnyWorld, ray: Ray) -> Result<Option<Self>, Error> {
        let is_dynamic = |collider: ColliderRef<'_>| {
            world.body(collider.body()).is_ok_and(|body| body.kind() == BodyKind::Dynamic)
        };
        let Some(hit) = world.cast_ray(ray, QueryFilter::default().predicate(&is_dynamic))? else {
            return Ok(None);
        };
        let anchor = world.body(hit.body)?.pose().inverse_transform_point(hit.point);
        Ok(Some(Self { body: hit.body, anchor, distance: hit.distance, target: hit.point }))
    }

    pub fn body(&self) -> BodyId {
        self.body
    }

    pub fn aim(&mut self, ray: Ray) {
        self.target = ray.origin + ray.direction * self.distance;
    }

    /// The held point, and where it is wanted.
    pub fn ends(&self, world: &AnyWorld) -> Result<[Vec3; 2], Error> {
        Ok([world.body(self.body)?.pose().transform_point(self.anchor), self.target])
    }

    /// Teleports the held point to its target, for a paused world.
    pub fn carry(&self, world: &mut AnyWorld) -> Result<(), Error> {
        let [point, target] = self.ends(world)?;
        let position = world.body(self.body)?.position() + target - point;
        world.body_mut(self.body)?.set_position(position)
    }

    /// Pulls it for a step of `dt`.
    pub fn pull(&self, world: &mut AnyWorld, dt: f32) -> Result<(), Error> {
        let [point, target] = self.ends(world)?;
        let mut body = world.body_mut(self.body)?;
        let spin = body.angular_velocity() / (1.0 + ANGULAR_DAMPING * dt);
        body.set_angular_velocity(spin)?;

        // An impulse P at the arm r changes that point's velocity by K P = P/m + (I⁻¹ (r × P)) × r.
        let (mass, arm) = (body.mass(), point - body.center_of_mass());
        let axes = Mat3::from_quat(body.rotation());
        let inertia_per_mass = body.mass_properties().inertia() / mass;
        let inverse_inertia = axes * inertia_per_mass.inverse() * axes.transpose();
        let [x, y, z] =
            Vec3::AXES.map(|axis| axis + (inverse_inertia * arm.cross(axis)).cross(arm));
        let wanted = (target - point) * CLOSING_RATE.min(1.0 / dt) - body.velocity_at(point);
        let change = Mat3::from_cols(x, y, z).inverse() * wanted * GAIN;
        body.apply_impulse_at(mass * change.clamp_length_max(MAX_ACCELERATION * dt), point)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools::testing::{DT, add_cube, grounds};

    fn level_ray(x: f32, y: f32) -> Ray {
        Ray::new(Vec3::new(x, y, 10.0), Vec3::NEG_Z)
    }

    #[test]
    fn a_body_of_any_mass_comes_to_rest_at_the_pointer() {
        for mass in [0.001, 1.0, 1e5] {
            for mut world in grounds() {
                add_cube(&mut world, mass, Vec3::Y * 0.5);
                let mut grip = Grip::take(&world, level_ray(0.4, 0.9)).unwrap().unwrap();
                grip.aim(level_ray(3.0, 4.0));
                for _ in 0..240 {
                    grip.pull(&mut world, DT).unwrap();
                    world.step(DT).unwrap();
                }
                let [point, _] = grip.ends(&world).unwrap();
                let gap = point.distance(Vec3::new(3.0, 4.0, 0.5));
                assert!(gap < 0.05, "{mass} kg on {}: {gap}", world.backend_name());
            }
        }
    }

    #[test]
    fn only_dynamic_bodies_are_taken_and_can_be_carried() {
        for mut world in grounds() {
            let cube = add_cube(&mut world, 1.0, Vec3::Y * 0.5);
            assert!(Grip::take(&world, Ray::new(Vec3::splat(5.0), Vec3::NEG_Y)).unwrap().is_none());
            let mut grip = Grip::take(&world, level_ray(0.0, 0.5)).unwrap().unwrap();
            grip.aim(level_ray(1.0, 2.0));
            grip.carry(&mut world).unwrap();
            assert!(world.body(cube).unwrap().position().distance(Vec3::new(1.0, 2.0, 0.0)) < 1e-4);
        }
    }
}
