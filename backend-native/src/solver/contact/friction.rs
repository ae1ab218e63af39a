//! Friction at a manifold's centre of pressure.
//!
//! Sliding along `t` and `b`, and twisting about `n` at the radius over which the pressure is
//! spread, make one slip vector. Its impulse is clamped as one too, so a box that slides and spins
//! stops doing both together.
//!
//! Impulses are kept about the manifold's fixed centre, with the twist over the manifold's radius,
//! so that the warm start holds while the pressure moves. Only the limit follows the pressure.

use super::frame::{ContactFrame, Point};
use crate::simd::{Ldlt, Mask, Real, Simd, Spatial, Symmetric, Vector, vectorize};
use crate::solver::body_pair::{BodyPair, relative};

/// The least radius of the pressure, as a fraction of the manifold's.
const MIN_SPREAD: f32 = 1e-3;

/// The fields are in order of use, as in a [bundle](super::ContactBundle).
#[repr(C)]
pub struct Friction<S: Simd> {
    coefficient: Real<S>,
    /// The accumulated impulse of this substep.
    pub impulse: Vector<S>,
    /// The sum of the impulses along `t` and `b` in all substeps so far.
    pub total: [Real<S>; 2],
    radius: Real<S>,
    inverse_radius: Real<S>,
    /// The factors of `k_matrix`.
    effective_mass: Ldlt<S>,
    /// The inverse effective mass of the slip.
    k_matrix: Symmetric<S>,
}

/// The total normal impulse of a manifold's points, with its first and second moments.
#[derive(Clone, Copy)]
pub struct NormalLoad<S: Simd> {
    load: Vector<S>,
    second_moment: Real<S>,
}

impl<S: Simd> NormalLoad<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self { load: Vector::zero(simd), second_moment: Real::splat(simd, 0.0) }
    }

    #[inline(always)]
    pub fn add(&mut self, point: &Point<S>, impulse: Real<S>) {
        let load = point.load(impulse);
        self.load += load;
        self.second_moment += load.y * point.lever[0] + load.z * point.lever[1];
    }

    #[inline(always)]
    pub fn total(&self) -> Real<S> {
        self.load.x
    }
}

impl<S: Simd> Friction<S> {
    /// How many of its bytes are read while no lane slides.
    pub const STICKING_SIZE: usize = std::mem::offset_of!(Self, k_matrix);

    #[inline(always)]
    pub fn new(
        frame: &ContactFrame<S>,
        bodies: &BodyPair<S>,
        coefficient: Real<S>,
        radius: Real<S>,
        impulse: Vector<S>,
    ) -> Self {
        let k_matrix = slip_k_matrix(frame, bodies, radius);
        Self {
            coefficient,
            radius,
            inverse_radius: radius.reciprocal_above(radius.constant(1e-9)),
            k_matrix,
            effective_mass: k_matrix.ldlt(),
            impulse,
            total: [radius.constant(0.0); 2],
        }
    }

    #[inline(always)]
    pub fn update_mass(&mut self, frame: &ContactFrame<S>, bodies: &BodyPair<S>) {
        self.k_matrix = slip_k_matrix(frame, bodies, self.radius);
        self.effective_mass = self.k_matrix.ldlt();
    }

    /// The trace of the inverse effective mass: a measure of how easily the manifold slips.
    #[inline(always)]
    pub fn trace(&self) -> Real<S> {
        self.k_matrix.diagonal.sum()
    }

    #[inline(always)]
    pub fn slip(&self, frame: &ContactFrame<S>, velocities: &[Spatial<S>; 2]) -> Vector<S> {
        let Spatial { linear, angular } = relative(velocities, &frame.arms);
        Vector::new(
            linear.dot(frame.tangent),
            linear.dot(frame.bitangent()),
            angular.dot(frame.normal) * self.radius,
        )
    }

    /// Whether the accumulated impulse is plainly outside the friction cone of the `normal_load`.
    #[inline(always)]
    pub fn exceeds(&self, normal_load: &NormalLoad<S>) -> Mask<S> {
        let limit = self.coefficient * normal_load.total();
        self.impulse.dot(self.impulse).above(limit * limit * 1.2)
    }

    /// Whether it is near the most that a total normal impulse of `load` allows.
    #[inline(always)]
    pub fn is_at_limit(&self, load: Real<S>) -> Mask<S> {
        let limit = self.coefficient * load;
        !(limit * limit * 0.4).above(self.impulse.dot(self.impulse))
    }

    /// The new accumulated impulse, from the `applied` one: it opposes `slip` within the friction
    /// cone.
    ///
    /// A slide starts from the last one, unless it is solved `ANEW`. That takes a second step, and is for
    /// a load that may have moved to another point, as it does between the passes of an impact.
    #[inline(always)]
    pub fn solve<const ANEW: bool>(
        &self,
        slip: Vector<S>,
        applied: Vector<S>,
        normal_load: &NormalLoad<S>,
    ) -> Vector<S> {
        let (lever, square) = self.pressure(normal_load);
        let limit = self.coefficient * normal_load.total();
        let impulse = applied - self.effective_mass.solve(slip);
        let twist = impulse.z - lever[0] * impulse.x - lever[1] * impulse.y;
        let spare = limit * limit - impulse.x * impulse.x - impulse.y * impulse.y;
        let slides = (twist * twist).above(spare * square) | (-spare).positive();
        // Most manifolds that cannot stick bear no load.
        let zero = Vector::zero(limit.simd());
        let (impulse, slides) =
            (Vector::select(limit.positive(), impulse, zero), slides & limit.positive());
        if !slides.any() {
            return impulse;
        }
        let spread = square.sqrt();
        let axes = pressure_axes(lever, spread);
        let slide = Slide {
            k_matrix: self.k_matrix.in_basis(&axes),
            free_slip: (slip - self.k_matrix * applied).to_local(&axes),
            limit,
        };
        let start = if ANEW {
            slide.towards(zero - slide.free_slip)
        } else {
            let twist = (applied.z - lever[0] * applied.x - lever[1] * applied.y) / spread;
            Vector::new(applied.x, applied.y, twist.clamp_abs(limit))
        };
        Vector::select(slides, slide.from(start).to_world(&axes), impulse)
    }

    /// The same with another coefficient `along` the tangent. The two directions and the twist each
    /// hold by themselves, so that a skate that glides keeps all its grip.
    #[inline(never)]
    pub fn solve_axial(
        &self,
        along: Real<S>,
        mut slip: Vector<S>,
        applied: Vector<S>,
        normal_load: &NormalLoad<S>,
    ) -> Vector<S> {
        vectorize!(along.simd(), {
            let (lever, square) = self.pressure(normal_load);
            let axes = pressure_axes(lever, square.sqrt());
            let twist = (applied.z - lever[0] * applied.x - lever[1] * applied.y) / axes[2].z;
            let parts = [applied.x, applied.y, twist];
            let coefficients = [along, self.coefficient, along.max(self.coefficient)];
            let mut impulse = Vector::zero(along.simd());
            for row in [0, 2, 1] {
                let (axis, response) = (axes[row], self.k_matrix * axes[row]);
                let sticking = parts[row] - axis.dot(slip) * axis.dot(response).recip_or_zero();
                let part = sticking.clamp_abs(coefficients[row] * normal_load.total());
                slip += response * (part - parts[row]);
                impulse += axis * part;
            }
            impulse
        })
    }

    /// The centre of the pressure and the square of its spread, in radii. An impulse `(x, y)` there
    /// twists the manifold's centre by `lever · (x, y)`.
    #[inline(always)]
    fn pressure(&self, normal_load: &NormalLoad<S>) -> ([Real<S>; 2], Real<S>) {
        let per_load = normal_load.total().recip_or_zero() * self.inverse_radius;
        let lever = [-normal_load.load.y * per_load, -normal_load.load.z * per_load];
        let square = normal_load.second_moment * per_load * self.inverse_radius
            - (lever[0] * lever[0] + lever[1] * lever[1]);
        (lever, (square * (0.75 * 0.75)).at_least(MIN_SPREAD * MIN_SPREAD))
    }

    #[inline(always)]
    pub fn accumulate(&mut self, impulse: Vector<S>) {
        self.total = [self.total[0] + impulse.x, self.total[1] + impulse.y];
    }

    /// An `impulse` of friction in world axes.
    #[inline(always)]
    pub fn wrench(&self, frame: &ContactFrame<S>, impulse: Vector<S>) -> Spatial<S> {
        Spatial {
            linear: frame.tangent * impulse.x + frame.bitangent() * impulse.y,
            angular: frame.normal * (impulse.z * self.radius),
        }
    }
}

/// A sliding manifold, about its centre of pressure. With the inverse effective mass `K` and the slip
/// `s` that there would be with no friction, its impulse `y` opposes the slip that it leaves:
///
/// ```text
/// s + K y = −ν y        |y| = limit
/// ```
struct Slide<S: Simd> {
    k_matrix: Symmetric<S>,
    free_slip: Vector<S>,
    limit: Real<S>,
}

impl<S: Simd> Slide<S> {
    /// `y`, whose direction is found by a step of gradient descent from `start`.
    #[inline(always)]
    fn from(&self, start: Vector<S>) -> Vector<S> {
        self.towards(start * self.k_matrix.norm() - self.free_slip - self.k_matrix * start)
    }

    /// `y`, for the `ν` that a `guess` at its direction gives. However far off that is, it adds no energy.
    #[inline(always)]
    fn towards(&self, guess: Vector<S>) -> Vector<S> {
        let Self { mut k_matrix, free_slip, limit } = *self;
        let direction = guess * guess.length().recip_or_zero();
        let viscosity =
            -direction.dot(free_slip) * limit.recip_or_zero() - direction.dot(k_matrix * direction);
        let viscosity = viscosity.at_least(0.0);
        k_matrix.diagonal += Vector::new(viscosity, viscosity, viscosity);
        (k_matrix.ldlt().solve(free_slip) * -1.0).clamp_length(limit)
    }
}

/// What a unit of sliding along `t` and `b`, and of twisting, at the centre of pressure puts on the
/// manifold's centre.
#[inline(always)]
fn pressure_axes<S: Simd>(lever: [Real<S>; 2], spread: Real<S>) -> [Vector<S>; 3] {
    let (zero, one) = (spread.constant(0.0), spread.constant(1.0));
    [
        Vector::new(one, zero, lever[0]),
        Vector::new(zero, one, lever[1]),
        Vector::new(zero, zero, spread),
    ]
}

#[inline(always)]
fn slip_k_matrix<S: Simd>(
    frame: &ContactFrame<S>,
    bodies: &BodyPair<S>,
    radius: Real<S>,
) -> Symmetric<S> {
    let zero = Vector::zero(radius.simd());
    let (tangent, bitangent) = (frame.tangent, frame.bitangent());
    let mut k_matrix = Symmetric { diagonal: bodies.inverse_mass(), off_diagonal: zero }
        .in_basis(&[tangent, bitangent, zero]);
    for side in 0..2 {
        let arm = frame.arms[side];
        k_matrix += bodies.0[side].inverse_inertia.in_basis(&[
            arm.cross(tangent),
            arm.cross(bitangent),
            frame.normal * radius,
        ]);
    }
    k_matrix
}
