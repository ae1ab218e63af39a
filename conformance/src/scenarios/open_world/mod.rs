//! Worlds that are large, streamed and dug into.

pub mod far;
pub mod origin;
pub mod streaming;
pub mod terrain;

use super::helpers::*;

/// Places that are 40 km and nearly 10,000 km out, and fall between the values of an `f32`.
const PLACES: [(&str, DVec3); 2] = [
    ("40 km out", DVec3::new(28_000.123, 300.456, -28_000.789)),
    ("10,000 km out", DVec3::new(-9_999_000.123, 9_999_000.456, 9_999_000.789)),
];

/// Bounds that reach as far as they may.
fn widest() -> WorldDef {
    let limit = Vec3::splat(physics_api::limits::MAX_WORLD_DISTANCE);
    WorldDef::default().bounds(Aabb::new(-limit, limit))
}

/// An empty world without sleep, whose origin is at `place`.
fn out_at(trial: &Trial, place: DVec3) -> Fallible<Scene> {
    let mut scene = trial.scene(widest().sleeping(false))?;
    scene.set_origin(place)?;
    Ok(scene)
}

/// Returns a car that stands on `ground`, after its chassis.
fn add_car(scene: &mut Scene, ground: Vec3) -> Fallible<(BodyId, VehicleId)> {
    let shell = cuboid(1.7, 0.6, 4.0).position(up(0.6));
    let chassis = scene.add_body(dynamic(shell, ground).mass(1200.0))?;
    Ok((chassis, scene.add_vehicle(chassis, VehicleDef::car(2.6, 1.5, 0.32))?))
}

fn bodies_that(scene: &Scene, kind: BodyEventKind) -> Vec<BodyId> {
    scene.log().bodies.iter().filter(|event| event.kind == kind).map(|event| event.body).collect()
}
