//! Friction at a patch's centre of pressure.
//!
//! Sliding along `t` and `b`, and twisting about `n` at the radius over which the pressure is
//! spread, make one slip vector. Its impulse is limited as one too, so a box that slides and spins
//! stops doing both together.
//!
//! Impulses are kept about the patch's fixed centre, with the twist over the patch's radius, so
//! that the warm start holds while the pressure moves. Only the limit follows the pressure.

use super::{Frame, Point};
use crate::lanes::{Factors, Mask, Real, Simd, Symmetric, Twist, Vector};
use crate::solver::sides::{Sides, moments, relative};

/// The least radius of the pressure, as a share of the patch's.
const LEAST_SPREAD: f32 = 1e-3;

pub struct Friction<S: Simd> {
    coefficient: Real<S>,
    radius: Real<S>,
    inverse_radius: Real<S>,
    /// How the slip answers an impulse, and the inverse of that.
    response: Symmetric<S>,
    mass: Factors<S>,
    /// In this substep.
    pub impulse: Vector<S>,
    /// Along `t` and `b`, in all substeps so far.
    pub total: [Real<S>; 2],
}

/// The normal impulses of a patch's points, with their first and second moments.
#[derive(Clone, Copy)]
pub struct Pressure<S: Simd> {
    load: Vector<S>,
    second_moment: Real<S>,
}

impl<S: Simd> Pressure<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self { load: Vector::zero(simd), second_moment: Real::splat(simd, 0.0) }
    }

    #[inline(always)]
    pub(super) fn add(&mut self, point: &Point<S>, impulse: Real<S>) {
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
    #[inline(always)]
    pub(super) fn new(
        frame: &Frame<S>,
        sides: &Sides<S>,
        coefficient: Real<S>,
        radius: Real<S>,
        impulse: Vector<S>,
    ) -> Self {
        let response = slip_response(frame, sides, radius);
        Self {
            coefficient,
            radius,
            inverse_radius: radius.reciprocal_above(radius.constant(1e-9)),
            response,
            mass: response.factors(),
            impulse,
            total: [radius.constant(0.0); 2],
        }
    }

    #[inline(always)]
    pub(super) fn update_mass(&mut self, frame: &Frame<S>, sides: &Sides<S>) {
        self.response = slip_response(frame, sides, self.radius);
        self.mass = self.response.factors();
    }

    /// A measure of how easily the patch slips.
    #[inline(always)]
    pub fn mobility(&self) -> Real<S> {
        self.response.diagonal.sum()
    }

    #[inline(always)]
    pub(super) fn slip(&self, frame: &Frame<S>, velocities: &[Twist<S>; 2]) -> Vector<S> {
        let Twist { linear, angular } = relative(velocities, &frame.arms);
        Vector::new(
            linear.dot(frame.tangent),
            linear.dot(frame.bitangent()),
            angular.dot(frame.normal) * self.radius,
        )
    }

    /// Whether its impulse is plainly more than the `pressure` allows.
    #[inline(always)]
    pub fn exceeds(&self, pressure: &Pressure<S>) -> Mask<S> {
        let limit = self.coefficient * pressure.total();
        self.impulse.dot(self.impulse).above(limit * limit * 1.2)
    }

    /// What the `applied` impulse becomes to oppose `slip`, as far as the `pressure` allows.
    #[inline(always)]
    pub fn oppose(&self, slip: Vector<S>, applied: Vector<S>, pressure: &Pressure<S>) -> Vector<S> {
        // The centre and the spread of the pressure, in radii. An impulse `(x, y)` there twists
        // the patch's centre by `lever · (x, y)`.
        let per_load = pressure.total().to_mass() * self.inverse_radius;
        let lever = [-pressure.load.y * per_load, -pressure.load.z * per_load];
        let square = pressure.second_moment * per_load * self.inverse_radius
            - (lever[0] * lever[0] + lever[1] * lever[1]);
        let square = (square * (0.75 * 0.75)).at_least(LEAST_SPREAD * LEAST_SPREAD);
        let limit = self.coefficient * pressure.total();

        let mut impulse = applied - self.mass.solve(slip);
        let twist = impulse.z - lever[0] * impulse.x - lever[1] * impulse.y;
        let spare = limit * limit - impulse.x * impulse.x - impulse.y * impulse.y;
        let slides = (twist * twist).above(spare * square) | (-spare).positive();
        if slides.any() {
            impulse = Vector::select(
                slides,
                self.slide(slip, applied, lever, square.sqrt(), limit),
                impulse,
            );
        }
        impulse
    }

    #[inline(always)]
    pub fn count(&mut self, impulse: Vector<S>) {
        self.total = [self.total[0] + impulse.x, self.total[1] + impulse.y];
    }

    /// The impulse `y` of a sliding patch. About the centre of pressure, with the response `K` and
    /// the slip `s` that there would be with no friction, it opposes the slip that it leaves:
    ///
    /// ```text
    /// s + K y = −ν y        |y| = limit
    /// ```
    ///
    /// A step of gradient descent finds its direction, which gives `ν`. However far off that is,
    /// the impulse adds no energy.
    #[inline(always)]
    fn slide(
        &self,
        slip: Vector<S>,
        applied: Vector<S>,
        lever: [Real<S>; 2],
        spread: Real<S>,
        limit: Real<S>,
    ) -> Vector<S> {
        let (zero, one) = (limit.constant(0.0), limit.constant(1.0));
        let axes = [
            Vector::new(one, zero, lever[0]),
            Vector::new(zero, one, lever[1]),
            Vector::new(zero, zero, spread),
        ];
        let twist = (applied.z - lever[0] * applied.x - lever[1] * applied.y) / spread;
        let free_slip = (slip - self.response * applied).along(&axes);
        let (applied, mut response) =
            (Vector::new(applied.x, applied.y, twist.within(limit)), self.response.between(&axes));
        let guess = applied * response.bound() - free_slip - response * applied;
        let direction = guess * guess.length().to_mass();
        let viscosity =
            -direction.dot(free_slip) * limit.to_mass() - direction.dot(response * direction);
        let viscosity = viscosity.at_least(0.0);
        response.diagonal += Vector::new(viscosity, viscosity, viscosity);
        (response.factors().solve(free_slip) * -1.0).at_most(limit).of(&axes)
    }

    #[inline(always)]
    pub(super) fn apply(
        &self,
        frame: &Frame<S>,
        sides: &Sides<S>,
        velocities: &mut [Twist<S>; 2],
        impulse: Vector<S>,
    ) {
        let linear = frame.tangent * impulse.x + frame.bitangent() * impulse.y;
        sides.push(
            velocities,
            linear,
            moments(&frame.arms, linear, frame.normal * (impulse.z * self.radius)),
        );
    }
}

#[inline(always)]
fn slip_response<S: Simd>(frame: &Frame<S>, sides: &Sides<S>, radius: Real<S>) -> Symmetric<S> {
    let zero = Vector::zero(radius.simd());
    let (tangent, bitangent) = (frame.tangent, frame.bitangent());
    let mut response = Symmetric { diagonal: sides.inverse_mass(), across: zero }
        .between(&[tangent, bitangent, zero]);
    for side in 0..2 {
        let arm = frame.arms[side];
        response += sides.0[side].inverse_inertia.between(&[
            arm.cross(tangent),
            arm.cross(bitangent),
            frame.normal * radius,
        ]);
    }
    response
}
