//! Conservative advancement: a collider follows its sweep in steps that its separation from an
//! obstacle is sure to allow, until it first penetrates deeply.

use glam::Vec3;

use super::BodySweep;
use crate::collide::{Floor, Placed, collide};
use crate::fallback::one_way::{OneWaySide, is_solid};

/// The penetration that counts as an impact, as a fraction of the collider's half thickness. The
/// collider may end twice as deep, which still leaves its middle on the near side.
const IMPACT_DEPTH: f32 = 0.25;

/// The most safe advances against one obstacle. A thin body that skims it may need more, and the
/// rest of its path is then sampled at as many places.
const MAX_ADVANCES: u16 = 200;

/// The fraction of `sweep`, below `limit`, at which `collider` first penetrates `obstacle` deeply.
///
/// Both are given at the start of the step, with their one-way `sides` in the same order.
/// Penetration is measured from there, so that a collider that slides along a floor goes on.
pub fn time_of_impact(
    sweep: &BodySweep,
    [obstacle, collider]: [Placed<'_>; 2],
    sides: [OneWaySide; 2],
    obstacle_translation: Vec3,
    limit: f32,
) -> Option<f32> {
    let manifold_at = |fraction: f32| {
        let mut pose = sweep.advance(&collider.pose, fraction);
        pose.position -= obstacle_translation * fraction;
        collide(&obstacle, &Placed { pose, ..collider }, 0.0)
    };
    let translation = sweep.translation - obstacle_translation;
    let angular_bound = sweep.angular_bound(&collider);
    let (mut manifold, mut fraction) = (manifold_at(0.0), 0.0);
    let first_separation = manifold.separation;
    // A collider that sinks a little deeper in each step must never get its middle through.
    let half_thickness = collider.shape.geometry().half_thickness();
    let outside = half_thickness + first_separation.min(0.0);
    let depth = IMPACT_DEPTH * if outside > 0.0 { outside } else { half_thickness };
    let target = first_separation.min(0.0) - depth;
    // A plane separates two convex shapes, but a mesh's next triangle may lie in any direction.
    let is_mesh = obstacle.shape.geometry().surface().is_some();
    for left in (1..=2 * MAX_ADVANCES).rev() {
        let closing =
            if is_mesh { translation.length() } else { -translation.dot(manifold.normal) };
        let (closing, room) = (closing + angular_bound, manifold.separation - target + depth);
        if closing * (limit - fraction) <= room {
            return None;
        }
        let sample = if left > MAX_ADVANCES { 0.0 } else { (limit - fraction) / f32::from(left) };
        fraction += (room / closing).max(sample);
        manifold = manifold_at(fraction);
        if manifold.separation < target {
            let is_solid = is_solid(sides, manifold.normal, first_separation, false);
            return (is_solid && fraction < limit).then_some(fraction);
        }
    }
    None
}

/// As [`time_of_impact`] for all the `pieces` of a `floor`, which gives `limit` if nothing is hit.
/// `None` if the collider is or gets over a real edge, where only the pieces themselves can tell.
pub fn time_of_impact_on_floor<'a>(
    sweep: &BodySweep,
    (floor, pieces): (&Floor, impl Iterator<Item = Placed<'a>> + Clone),
    collider: Placed<'_>,
    floor_translation: Vec3,
    limit: f32,
) -> Option<f32> {
    let distance = sweep.translation.distance(floor_translation) + sweep.angular_bound(&collider);
    let (shape, pose) = floor.slab(&collider, distance);
    let slab = Placed { shape: &shape, pose };
    let require_borne = |fraction: f32| {
        let mut pose = sweep.advance(&collider.pose, fraction);
        pose.position -= floor_translation * fraction;
        floor.bearers(&collide(&slab, &Placed { pose, ..collider }, 0.0), pieces.clone())
    };
    require_borne(0.0)?;
    let sides = [(None, pose.rotation); 2];
    match time_of_impact(sweep, [slab, collider], sides, floor_translation, limit) {
        Some(fraction) => require_borne(fraction).map(|_| fraction),
        None => Some(limit),
    }
}

/// `velocity` without what `acceleration` added over the `distance` that CCD has taken back. A body
/// that is stopped step after step would otherwise fall ever faster on the spot. `obstacle` is the
/// velocity of what stopped it.
pub fn undo_fall([velocity, obstacle]: [Vec3; 2], acceleration: Vec3, distance: Vec3) -> Vec3 {
    let down = acceleration.normalize_or_zero();
    let speed = (velocity - obstacle).dot(down).max(0.0);
    let work = acceleration.dot(distance).max(0.0);
    velocity - down * (speed - (speed * speed - 2.0 * work).max(0.0).sqrt())
}
