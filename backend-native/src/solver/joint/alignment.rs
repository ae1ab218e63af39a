//! Holds the X axes of two frames together, and limits, drives or locks the turning about them.
//!
//! ```text
//! C = X₁ × X₂, along Y₁ and Z₁        Ċ = (ω₂ − ω₁) · axis
//! ```
//!
//! Its rows are solved with the pivot held. If an angular impulse about an axis moves the pivot at
//! `B`, the pivot answers with `−K⁻¹ B`, and the rows see `I₁⁻¹ + I₂⁻¹ − Bᵀ K⁻¹ B`. The row about
//! X comes last, so that its limits and motor are solved with all the others held.

use physics_core::{JointKind, Limits, math};

use super::{Pivot, Setting};
use crate::lanes::{Factors, MAX_LANES, Real, Rotation, Row, Simd, Symmetric, Vector, gather};
use crate::solver::sides::Sides;
use crate::solver::softness::Softness;
use crate::tuning::MAX_MEND_SPEED;

/// The distance to a limit that is not there, in radians.
const UNLIMITED: f32 = 1e6;
/// The share of the rows' own response that is added to what the pivot leaves of it, which may be
/// no more than rounding.
const REGULARISATION: f32 = 2e-6;

pub struct Alignment<S: Simd> {
    /// The Y, Z and X axes of the first frame: the order of the rows.
    pub axes: [Vector<S>; 3],
    /// In this substep, about those axes.
    pub impulse: Vector<S>,
    /// `B` for each row.
    couplings: [Vector<S>; 3],
    /// `K⁻¹ B` for each row.
    holds: [Vector<S>; 3],
    mass: Factors<S>,
    errors: [Real<S>; 2],
    /// About X since the step began.
    turned: Real<S>,
    /// The angles from the lower limit and to the upper one when the step began.
    room: [Real<S>; 2],
    motor_speed: Real<S>,
    motor_impulse: Real<S>,
    first_frames: [Rotation<S>; 2],
}

impl<S: Simd> Alignment<S> {
    #[inline(always)]
    pub(super) fn new(
        simd: S,
        settings: &[Setting<'_>; MAX_LANES],
        sides: &Sides<S>,
        pivot: &Pivot<S>,
        h: f32,
    ) -> Self {
        let frame = |lane: usize, side: usize| {
            math::multiply(
                settings[lane].centers[side].rotation,
                settings[lane].joint.spec.frames[side].rotation,
            )
            .into()
        };
        let frames = [
            Rotation::gather(simd, |lane| frame(lane, 0)),
            Rotation::gather(simd, |lane| frame(lane, 1)),
        ];
        let [above_lower, below_upper, motor_speed, motor_torque] =
            gather(simd, |lane| axial_row(&settings[lane]));
        let zero = Vector::zero(simd);
        let mut alignment = Self {
            axes: [zero; 3],
            impulse: Vector::gather(simd, |lane| settings[lane].joint.torque) * h,
            couplings: [zero; 3],
            holds: [zero; 3],
            mass: pivot.mass,
            errors: [zero.x; 2],
            turned: zero.x,
            room: [above_lower, below_upper],
            motor_speed,
            motor_impulse: motor_torque * h,
            first_frames: frames,
        };
        alignment.measure(sides, pivot, frames);
        alignment
    }

    /// Since the step began, the bodies have made `turns`, and the second has `turned` this much
    /// more than the first.
    #[inline(always)]
    pub fn follow(
        &mut self,
        sides: &Sides<S>,
        pivot: &Pivot<S>,
        turns: [Rotation<S>; 2],
        turned: Vector<S>,
    ) {
        self.measure(
            sides,
            pivot,
            [turns[0] * self.first_frames[0], turns[1] * self.first_frames[1]],
        );
        self.turned = turned.dot(self.axes[2]);
    }

    /// Takes the bodies' relative `spin` and the impulse that the pivot is about to add. Returns
    /// the angular impulse to add, and the impulse with which the pivot holds against it.
    #[inline(always)]
    pub fn solve(
        &mut self,
        spin: Vector<S>,
        pivot_impulse: Vector<S>,
        softness: Softness,
        h: f32,
    ) -> (Vector<S>, Vector<S>) {
        let zero = Vector::zero(spin.x.simd());
        let bias = Vector::new(self.errors[0], self.errors[1], zero.x) * softness.rate;
        let speeds = self
            .mass
            .eliminate(spin.along(&self.axes) + pivot_impulse.along(&self.couplings) + bias);
        let mut added = zero - speeds * self.mass.masses;
        added.z = self.axial_impulse(speeds.z, softness, h) - self.impulse.z;
        let rigid = self.mass.substitute(added);

        let added = Vector { z: rigid.z, ..softness.soften(self.impulse, rigid) };
        self.impulse += added;
        (added.of(&self.axes), zero - added.of(&self.holds))
    }

    /// The motor does what it can, and then the limits have their say. They share one impulse, so
    /// a motor that is stalled against a limit winds nothing up.
    #[inline(always)]
    fn axial_impulse(&self, speed: Real<S>, softness: Softness, h: f32) -> Real<S> {
        let mass = self.mass.masses.z;
        let to_stop = self.impulse.z - mass * speed;
        let motor =
            (to_stop + mass * self.motor_speed).min(self.motor_impulse).max(-self.motor_impulse);
        let down = allowed_speed(self.room[0] + self.turned, softness, h);
        let up = allowed_speed(self.room[1] - self.turned, softness, h);
        // Limits that leave no play are a lock: its one error is mended from both sides alike.
        let has_play = (self.room[0] + self.room[1]).positive();
        let mending = (self.room[0] + self.turned) * softness.rate;
        let (down, up) = (has_play.select(down, mending), has_play.select(up, -mending));
        motor.max(to_stop - mass * down).min(to_stop + mass * up)
    }

    #[inline(always)]
    fn measure(&mut self, sides: &Sides<S>, pivot: &Pivot<S>, frames: [Rotation<S>; 2]) {
        let ([x, y, z], [second_x, ..]) = (frames[0].axes(), frames[1].axes());
        self.axes = [y, z, x];
        self.errors = [-second_x.dot(z), second_x.dot(y)];

        let [first, second] = &sides.0;
        for (row, &axis) in self.axes.iter().enumerate() {
            self.couplings[row] = (first.inverse_inertia * axis).cross(pivot.arms[0])
                + (second.inverse_inertia * axis).cross(pivot.arms[1]);
            self.holds[row] = pivot.mass.solve(self.couplings[row]);
        }
        let mut response = (first.inverse_inertia + second.inverse_inertia).between(&self.axes);
        response.diagonal = response.diagonal * (1.0 + REGULARISATION);
        self.mass = (response - Symmetric::of_products(&self.couplings, &self.holds)).factors();
    }
}

/// How fast a joint may turn towards a limit that is `room` away. Past it, it must turn back.
#[inline(always)]
fn allowed_speed<S: Simd>(room: Real<S>, softness: Softness, h: f32) -> Real<S> {
    room.positive().select(room * (1.0 / h), (room * softness.rate).at_least(-MAX_MEND_SPEED))
}

/// The room to each limit, and the motor's speed and torque.
fn axial_row(setting: &Setting<'_>) -> Row {
    let spec = &setting.joint.spec;
    let limits =
        if spec.kind == JointKind::Fixed { Some(Limits::new(0.0, 0.0)) } else { spec.limits };
    let [above_lower, below_upper] = limits.map_or([UNLIMITED; 2], |limits| {
        let angle = spec.angle(setting.centers.map(|center| center.rotation), limits.middle());
        [angle - limits.lower, limits.upper - angle]
    });
    let (speed, torque) = spec.motor.map_or((0.0, 0.0), |motor| (motor.speed, motor.max_effort));
    Row([above_lower, below_upper, speed, torque])
}
