//! Friction between bodies that turn together, as a crate on a turntable does.
//!
//! A solver matches the velocities of two contact points, and then moves each body in a straight
//! line. So the rider leaves its circle along the tangent, and creeps outwards by `ω² r h / 2` in
//! each second. Friction must aim at the chord of the circle instead.

use glam::Vec3;

/// Bodies turn together while their spins differ by less than this fraction.
const SAME_SPIN: f32 = 0.1;

/// What to add to a contact's [belt velocity](crate::MixedSurface::belt_velocity), if its arms stay
/// fixed for `duration`. The two bodies have these `spins`, and `offset` leads from the first's
/// centre of mass to the second's.
#[inline]
pub fn chord_velocity([first, second]: [Vec3; 2], offset: Vec3, duration: f32) -> Vec3 {
    let (difference, most) =
        (first.distance_squared(second), SAME_SPIN * SAME_SPIN * first.length_squared());
    if difference >= most {
        return Vec3::ZERO;
    }
    first.cross(first.cross(offset)) * (0.5 * duration * (1.0 - difference / most))
}
