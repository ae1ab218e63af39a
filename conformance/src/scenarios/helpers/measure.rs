//! Measurements, for checks and for plots.

use physics_api::Error;

use super::probe::kinetic_energy;
use super::*;

/// The angle between two rotations, in degrees. It stays accurate where that is small.
pub fn degrees_between(one: Quat, other: Quat) -> f32 {
    let turn = one * other.inverse();
    2.0 * turn.xyz().length().atan2(turn.w.abs()).to_degrees()
}

/// For a plot: how far `body` is along `axis`.
pub fn position_along(body: BodyId, axis: Vec3) -> impl Fn(&dyn World) -> Result<f32, Error> {
    move |world| Ok(world.body(body)?.position().dot(axis))
}

/// For a plot: how fast `body` moves along `axis`.
pub fn speed_along(body: BodyId, axis: Vec3) -> impl Fn(&dyn World) -> Result<f32, Error> {
    move |world| Ok(world.body(body)?.linear_velocity().dot(axis))
}

/// For a plot: how fast `body` spins about `axis`.
pub fn spin_about(body: BodyId, axis: Vec3) -> impl Fn(&dyn World) -> Result<f32, Error> {
    move |world| Ok(world.body(body)?.angular_velocity().dot(axis))
}

/// For a plot: the kinetic energy of `body`, and its potential energy above y = 0.
pub fn energy_of(body: BodyId) -> impl Fn(&dyn World) -> Result<f32, Error> {
    move |world| {
        let body = world.body(body)?;
        Ok(kinetic_energy(&body) - body.mass() * world.gravity().dot(body.center_of_mass()))
    }
}

/// How high a ball is at `time`, if it was dropped from `height`. Each hop starts at `restitution`
/// times the speed of the last, until a landing is too slow to bounce.
pub fn bounce_height(height: f32, restitution: f32, time: f32) -> f32 {
    let mut speed = (2.0 * G * height).sqrt();
    let mut time = time + speed / G;
    while time > 2.0 * speed / G {
        if speed < 1.0 {
            return 0.0;
        }
        time -= 2.0 * speed / G;
        speed *= restitution;
    }
    speed * time - 0.5 * G * time * time
}

/// The greatest of `values`, or NaN if there is none or one is NaN.
pub fn greatest(values: impl IntoIterator<Item = f32>) -> f32 {
    let greater = |most: f32, value: f32| if value > most || value.is_nan() { value } else { most };
    values.into_iter().reduce(greater).unwrap_or(f32::NAN)
}

pub fn least(values: impl IntoIterator<Item = f32>) -> f32 {
    -greatest(values.into_iter().map(|value| -value))
}

/// The field that a call was refused for.
pub fn refused_field<T>(outcome: Result<T, Error>) -> &'static str {
    match outcome {
        Err(Error::Invalid { field, .. }) => field,
        _ => "none",
    }
}
