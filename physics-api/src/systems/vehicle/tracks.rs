//! Tracks: the wheels of each side turn together, and the vehicle steers by the ratio of the two.

use smallvec::SmallVec;

use super::tuning::TRACKED_CORNERING;
use super::{VehicleDef, VehicleRecord};

/// Wheels by their indices, each with a weight for its spin.
pub(super) type Weights = SmallVec<[(usize, f32); 4]>;

/// As much of the driver's steering as the tracks can grip at this speed. Its sideways acceleration
/// is about `2 · steering · speed² / width`.
pub(super) fn steering(vehicle: &VehicleRecord) -> f32 {
    let (def, input) = (&vehicle.def, vehicle.controls.steering);
    if !def.has_tracks {
        return input;
    }
    let count = def.wheels.len() as f32;
    let speed = vehicle.wheels.iter().map(|wheel| wheel.road_speed).sum::<f32>() / count;
    let half_width = def.wheels.iter().map(|wheel| wheel.position.x.abs()).sum::<f32>() / count;
    input * (half_width * TRACKED_CORNERING / (speed * speed)).min(1.0)
}

/// The weights that make the speed of the drive from the wheels' spins.
pub(super) fn drive_shares(def: &VehicleDef, steering: f32) -> Weights {
    let [left, right] = paces(steering);
    let radius = def.wheels.iter().map(|it| it.radius).sum::<f32>() / def.wheels.len() as f32;
    let scale = 1.0 / (radius * (left * left + right * right));
    speeds(def, [left * scale, right * scale])
}

/// The weighted sums of spins that must be zero: each wheel against its whole track, and one track
/// against the other.
pub(super) fn locks(def: &VehicleDef, steering: f32) -> impl Iterator<Item = Weights> {
    let [left, right] = paces(steering);
    let along = (0..def.wheels.len()).map(|wheel| {
        let mut sides = [0.0; 2];
        sides[side(def, wheel)] = -1.0;
        let mut weights = speeds(def, sides);
        weights.retain(|(_, weight)| *weight != 0.0);
        weights.push((wheel, def.wheels[wheel].radius));
        weights
    });
    along.chain([speeds(def, [right, -left])])
}

/// 0 for the left track, and 1 for the right.
pub(super) fn side(def: &VehicleDef, wheel: usize) -> usize {
    usize::from(def.wheels[wheel].position.x > 0.0)
}

/// How fast each track runs. The inner one stops at half lock, and runs backwards at full lock.
fn paces(steering: f32) -> [f32; 2] {
    [-steering, steering].map(|inwards| 1.0 - 2.0 * inwards.max(0.0))
}

/// The weights that sum the mean speed of each track, times its factor.
fn speeds(def: &VehicleDef, factors: [f32; 2]) -> Weights {
    let wheels = 0..def.wheels.len();
    let right = wheels.clone().map(|wheel| side(def, wheel)).sum::<usize>();
    let counts = [def.wheels.len() - right, right];
    let weight = |wheel: usize| {
        let side = side(def, wheel);
        (wheel, factors[side] * def.wheels[wheel].radius / counts[side] as f32)
    };
    wheels.map(weight).collect()
}
