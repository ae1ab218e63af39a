//! The precession and tumbling of spinning bodies.
//!
//! In a body's principal axes, Euler's equations say `I ω̇ = I ω × ω`. With `y = √I ω`, whose
//! squared length is twice the kinetic energy, they become a turning of `y`:
//!
//! ```text
//! ẏ = a × y        a = (I − k) y / √det I
//! ```
//!
//! Turning `y` keeps the energy exactly, however fast the spin. Any `k` gives the same motion; the
//! middle moment makes `a` constant for a body with an axis of symmetry.

use glam::{Quat, Vec3};
use physics_core::{LockedAxes, math};

use crate::bodies::Body;
use crate::lanes::{MAX_LANES, Mask, Rotation, Row, Simd, Vector, gather_vector};

/// Moments that differ by less than this share are equal: a cube's differ only by rounding.
const EQUAL_MOMENTS: f32 = 1e-5;

pub struct Gyroscope<S: Simd> {
    pub tumbles: Mask<S>,
    /// The principal axes when the step began.
    axes: Rotation<S>,
    /// `√I`, where `k` is the unit of inertia.
    roots: Vector<S>,
    /// `(I − k) / √det I`
    coupling: Vector<S>,
}

impl<S: Simd> Gyroscope<S> {
    /// `None` if none of the `bodies` can tumble.
    #[inline(always)]
    pub fn new(simd: S, bodies: &[Option<&Body>; MAX_LANES]) -> Option<Self> {
        let rows = rows(bodies)?;
        let (moments, tumbles) = gather_vector(simd, |lane| rows[lane][0]);
        let roots = Vector::new(moments.x.sqrt(), moments.y.sqrt(), moments.z.sqrt());
        let excess = Vector::new(moments.x + -1.0, moments.y + -1.0, moments.z + -1.0);
        Some(Self {
            tumbles: tumbles.positive(),
            axes: Rotation::gather(simd, |lane| rows[lane][1]),
            roots,
            coupling: excess * (tumbles.constant(1.0) / (roots.x * roots.y * roots.z)),
        })
    }

    /// The angular velocity after a substep `h`, of a body that has made `turn` in this step.
    #[inline(always)]
    pub fn precess(&self, spin: Vector<S>, turn: Rotation<S>, h: f32) -> Vector<S> {
        let axes = (turn * self.axes).axes();
        let start = spin.along(&axes) * self.roots;
        let middle = Rotation::by(self.coupling * start * (0.5 * h)) * start;
        let end = Rotation::by(self.coupling * middle * h) * start;
        Vector::select(self.tumbles, spin + ((end - start) / self.roots).of(&axes), spin)
    }
}

/// For each lane, the moments over the middle one with whether it tumbles, and the principal axes.
fn rows(bodies: &[Option<&Body>; MAX_LANES]) -> Option<[[Row; 2]; MAX_LANES]> {
    let mut rows = None;
    for (lane, body) in bodies.iter().enumerate() {
        // A lock supplies the torque that would otherwise make the body precess.
        let free = |body: &&Body| {
            body.is_dynamic() && !body.spec.locked_axes.intersects(LockedAxes::ROTATION)
        };
        let Some(body) = body.filter(free) else { continue };
        let moments = body.spec.mass.principal_inertia;
        if moments.max_element() > moments.min_element() * (1.0 + EQUAL_MOMENTS) {
            let middle = moments.x.clamp(moments.y.min(moments.z), moments.y.max(moments.z));
            let axes = math::multiply(body.state.pose.rotation, body.spec.mass.principal_axes);
            let steady = [Row::new(Vec3::ONE, 0.0), Quat::IDENTITY.into()];
            rows.get_or_insert([steady; MAX_LANES])[lane] =
                [Row::new(moments / middle, 1.0), axes.into()];
        }
    }
    rows
}
