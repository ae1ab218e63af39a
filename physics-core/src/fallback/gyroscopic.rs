//! Gyroscopic motion: Euler's equations for a torque-free body, by the implicit midpoint rule.
//!
//! The rule is `I (ω′ − ω) = h L × (ω + ω′) / 2`. It conserves energy whatever `L` is taken to be,
//! where an explicit step adds energy and a backward Euler step drains it.

use glam::{DMat3, DVec3};

/// Fixed-point iterations on `L`. Each conserves energy, and more conserve momentum better.
const ITERATIONS: u32 = 3;

/// The angular velocity `(ω + ω′) / 2` in the middle of a step of twice `half_step`, for a body
/// with these principal `moments` that starts at `spin`. All are in its principal axes.
pub fn midpoint_spin(moments: DVec3, spin: DVec3, half_step: f64) -> DVec3 {
    (0..ITERATIONS).fold(spin, |midpoint, _| {
        let [x, y, z] = DVec3::AXES.map(|axis| (moments * midpoint * half_step).cross(axis));
        (DMat3::from_diagonal(moments) - DMat3::from_cols(x, y, z)).inverse() * (moments * spin)
    })
}
