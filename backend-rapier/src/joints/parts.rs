//! From a joint to Rapier's generic joints.
//!
//! A generic joint has a lock, a limit and a motor for each axis of its first frame, and measures an
//! angle rightly only while the other two are zero. What does not fit gets a part of its own. An
//! *aligned* part has its two frames put on each other before every step, so that it measures small
//! angles from the joint's present coordinates.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use physics_core::JointAxis::{self, AboutX, AboutY, AboutZ, Distance, Swing};
use physics_core::glam::{Mat3, Quat, Vec3};
use physics_core::limits::MAX_FORCE;
use physics_core::{
    EffectiveMass, Freedom, JointCoordinates, JointSpec, Limits, Motor, Pose, Spring, Velocity,
    Wrench, math,
};
use rapier3d::prelude::{GenericJoint, JointAxesMask, JointMotor, MotorModel};
use smallvec::SmallVec;

use super::Joint;
use crate::convert::to_pose;
use crate::scene::Scene;
use crate::tuning::*;

/// Rapier's numbers for its first linear and angular axes. The others follow as ours do.
const ALONG: usize = 0;
const ABOUT: usize = 3;

pub struct Parts {
    /// The part with the locks is last, so that Gauss-Seidel leaves the locks satisfied.
    pub joints: SmallVec<[GenericJoint; 2]>,
    /// Whether they hold only for the coming step.
    pub per_step: bool,
}

impl Parts {
    /// The parts that `joint` needs at its present coordinates.
    pub fn new(scene: &Scene, joint: &Joint) -> Self {
        let (spec, poses) = (&joint.spec, joint.poses(scene));
        let mut builder = Builder {
            spec,
            poses,
            velocities: joint.sides.map(|side| scene.velocity(side)),
            centers: joint.sides.map(|side| scene.world.bodies[side].center_of_mass()),
            coordinates: spec.coordinates(poses),
            dt: scene.world.integration_parameters.dt,
            substep: joint.substep(scene),
            recovery: joint.recovery,
            parts: Self { joints: SmallVec::new(), per_step: false },
        };
        builder.add_motors(|freedom| *freedom);
        builder.add_motors(|freedom| match freedom.friction {
            0.0 => Freedom::FREE,
            friction => Freedom::FREE.motor(Motor::velocity(0.0, friction)),
        });
        let has_locks =
            joint.dynamic_sides().any(|it| !scene.bodies[it].spec.locked_axes.is_empty());
        let mut confined = has_locks.then(|| Confined::new(joint.effective_mass(scene)));
        let mut main = builder.locks(confined.as_mut());
        for (axis, freedom) in spec.freedoms.iter().filter(|(_, freedom)| !freedom.is_locked()) {
            let is_immovable = |it: &Confined| it.is_immovable(builder.coordinates.row(axis));
            match freedom.limits {
                // Rapier would enforce the limit by whatever lever rounding gives it.
                Some(_) if confined.as_ref().is_some_and(is_immovable) => {}
                Some(limits @ Limits { spring: Some(spring), .. }) => {
                    builder.add_soft_limits(axis, limits, spring)
                }
                Some(limits) => builder.add_hard_limits(axis, limits, &mut main),
                None => {}
            }
        }
        let is_idle = main.locked_axes.is_empty() && main.limit_axes.is_empty();
        if !is_idle || builder.parts.joints.is_empty() {
            builder.parts.joints.push(main);
        }
        builder.parts
    }

    /// The extra solver iterations that the parts need. Rapier solves a part's locks and limits as
    /// one block, but motors and other parts in turn, which converges slowly where the locks add to
    /// their effective mass.
    pub fn iterations(&self, scene: &Scene, joint @ Joint { spec, .. }: &Joint) -> usize {
        if self.joints.len() == 1 && !spec.freedoms.locks(&JointAxis::ANGULAR) {
            return 0;
        }
        let (coordinates, free) =
            (&spec.coordinates(joint.poses(scene)), joint.effective_mass(scene));
        let axes = spec.freedoms.iter().filter(|(_, it)| **it != Freedom::FREE && !it.is_locked());
        let leverage = axes
            .map(|(axis, _)| free.leverage(&spec.freedoms, coordinates, axis))
            .fold(1.0, f32::max);
        ((ITERATIONS_PER_LEVERAGE * leverage) as usize)
            .clamp(MIN_MOTOR_ITERATIONS, MAX_MOTOR_ITERATIONS)
    }
}

/// The effective mass of a joint that has a body with locked axes: without the joint's own locks, and
/// with those that Rapier has been given.
struct Confined {
    free: EffectiveMass,
    held: EffectiveMass,
}

impl Confined {
    fn new(free: EffectiveMass) -> Self {
        Self { held: free.clone(), free }
    }

    /// Whether only rounding is left of a `row`.
    fn is_immovable(&self, row: Wrench) -> bool {
        let leverage = self.held.mass(row) / self.free.mass(row);
        self.free.is_degenerate(row) || !(0.5..MAX_LOCK_LEVERAGE).contains(&leverage)
    }
}

struct Builder<'a> {
    spec: &'a JointSpec,
    poses: [Pose; 2],
    velocities: [Velocity; 2],
    centers: [Vec3; 2],
    coordinates: JointCoordinates,
    dt: f32,
    substep: f32,
    recovery: f32,
    parts: Parts,
}

impl Builder<'_> {
    /// The part with the locks.
    fn locks(&mut self, confined: Option<&mut Confined>) -> GenericJoint {
        let mut main = self.part(self.spec.frames);
        self.set_recovery_rate(&mut main);
        self.halve_large_error(&mut main);
        let locked = |axis: JointAxis| self.spec.freedoms[axis].is_locked();
        let lone = match JointAxis::ANGULAR.map(locked) {
            [false, true, false] => Some(AboutY),
            [false, false, true] => Some(AboutZ),
            _ => None,
        };
        for axis in
            JointAxis::ALL.iter().copied().filter(|&axis| locked(axis) && Some(axis) != lone)
        {
            main.locked_axes |= bit(axis as usize);
        }
        confined.into_iter().for_each(|it| self.drop_redundant_locks(&mut main, it));
        fix_row_order(&mut main);
        lone.into_iter().for_each(|axis| self.add_tilt_lock(axis));
        main
    }

    /// Rapier's angular locks lose their grip at half a turn of error. Beyond a quarter turn, they
    /// are asked to come back only halfway.
    fn halve_large_error(&self, main: &mut GenericJoint) {
        let ([first, second], freedoms) = (self.coordinates.frames, &self.spec.freedoms);
        let held =
            if freedoms[AboutX].is_locked() { second.rotation } else { self.coordinates.swung };
        let error = math::multiply(first.rotation.conjugate(), held);
        if freedoms.locks(&[AboutY, AboutZ]) && error.w.abs() < FRAC_1_SQRT_2 {
            let halfway = Pose::new(Vec3::ZERO, math::rotation(0.5 * math::turn(error)));
            main.local_frame1 = to_pose(&(self.spec.frames[0] * halfway));
        }
    }

    /// Where the bodies cannot move anyway, only rounding is left of a lock's row. Rapier would hold
    /// on to that, and so brake a hinge between bodies that are locked into its plane.
    fn drop_redundant_locks(&mut self, main: &mut GenericJoint, confined: &mut Confined) {
        for axis in JointAxis::ANGULAR.into_iter().chain(JointAxis::LINEAR) {
            let row = self.coordinates.row(axis);
            if confined.is_immovable(row) {
                main.locked_axes -= bit(axis as usize);
            } else if main.locked_axes.contains(bit(axis as usize)) {
                confined.held.lock(row);
            }
        }
        self.parts.per_step = true;
    }

    /// Locks one axis of swing, as a wheel needs. Rapier's lock would tilt a wheel that both steers
    /// and spins. This is a cone of a right angle, with its limits crossed so that both hold.
    fn add_tilt_lock(&mut self, locked: JointAxis) {
        let [first, second] = self.spec.frames;
        let turn = math::rotation(if locked == AboutZ { Vec3::Z } else { Vec3::Y } * FRAC_PI_2);
        let mut part = self.part([first * Pose::new(Vec3::ZERO, turn), second]);
        set_cone(&mut part, [FRAC_PI_2 + TILT_BAND, FRAC_PI_2 - TILT_BAND]);
        // Each of the two limits counts the error.
        self.set_recovery(&mut part, 0.5 * TILT_RECOVERY);
        self.parts.per_step = true;
        self.parts.joints.push(part);
    }

    /// Adds the motors that `select` makes of the freedoms.
    fn add_motors(&mut self, select: impl Fn(&Freedom) -> Freedom) {
        for axes in [&JointAxis::LINEAR[..], &[AboutX], &[AboutY, AboutZ], &[Distance]] {
            let driven = axes.iter().map(|&axis| (axis, select(&self.spec.freedoms[axis])));
            let driven: SmallVec<[_; 3]> =
                driven.filter(|(_, freedom)| freedom.motor.is_some()).collect();
            let Some(&(first, _)) = driven.first() else { continue };
            let seeks =
                |(_, freedom): &(_, Freedom)| freedom.motor.is_some_and(|m| m.seeks_target());
            let swings = !self.spec.freedoms.locks(&[AboutY, AboutZ]);
            let (direction, slope) = self.coordinates.direction(first).normalize_and_length();
            let mut part = match first {
                AboutX if swings || driven.iter().any(seeks) => {
                    self.aligned_part(frame_along(direction))
                }
                AboutY | AboutZ => self.aligned_part(self.coordinates.swung),
                _ => self.part_for(first),
            };
            for (axis, freedom) in driven {
                self.set_motor(&mut part, number(axis), axis, &freedom);
            }
            if first == AboutX && swings {
                scale_motor(&mut part.motors[ABOUT], slope);
            }
            self.parts.joints.push(part);
        }
    }

    /// Puts the motor of `freedom` on Rapier's axis `at`. Where Rapier cannot measure the position,
    /// the spring's target is the present position, and its pull is given as a target speed
    /// instead.
    fn set_motor(
        &mut self,
        part: &mut GenericJoint,
        at: usize,
        axis: JointAxis,
        freedom: &Freedom,
    ) {
        let Some(motor) = freedom.motor else { return };
        let Spring { stiffness, damping, .. } = motor.spring.unwrap_or(Spring::new(0.0, 0.0));
        // Rapier would drive a rigid motor past a limit by up to a substep's travel.
        let is_limited = motor.spring.is_none() && motor.speed != 0.0 && freedom.limits.is_some();
        let (mut target_pos, mut target_vel) = (motor.target, motor.speed);
        if is_limited || motor.seeks_target() && (axis.is_angular() || motor.speed != 0.0) {
            let position = self.coordinates.position(axis);
            target_pos = if axis.is_angular() { 0.0 } else { position };
            target_vel =
                freedom.motor_speed(position, if is_limited { self.dt } else { self.substep });
            self.parts.per_step = true;
        }
        part.motor_axes |= bit(at);
        // With neither stiffness nor damping, the motor is rigid up to its greatest effort.
        part.motors[at] = JointMotor {
            target_pos,
            target_vel,
            stiffness,
            damping,
            max_force: motor.max_effort,
            model: MotorModel::ForceBased,
            ..JointMotor::default()
        };
    }

    fn add_hard_limits(&mut self, axis: JointAxis, limits: Limits, main: &mut GenericJoint) {
        let Limits { lower, upper, .. } = limits;
        let swings = !self.spec.freedoms.locks(&[AboutY, AboutZ]);
        let sprung = self.spec.freedoms[axis].motor.is_some_and(|motor| motor.spring.is_some());
        match axis {
            JointAxis::X | JointAxis::Y | JointAxis::Z | AboutX if sprung => {
                self.add_aligned_limits(axis, limits)
            }
            JointAxis::X | JointAxis::Y | JointAxis::Z => {
                set_limits(main, number(axis), [lower, upper])
            }
            AboutX if !swings => set_window(main, limits, self.spec.twist_near),
            Swing if !main.locked_axes.intersects(JointAxesMask::ANG_AXES) => {
                set_cone(main, [if lower > 0.0 { lower } else { -1.0 }, upper])
            }
            Distance if lower == upper => {
                // Rapier's limit on a distance has no lower bound.
                let rigid = Spring::new(MAX_FORCE, MAX_FORCE / self.recovery);
                let mut part = self.part_for(axis);
                self.set_motor(&mut part, ALONG, axis, &Freedom::FREE.spring(lower, rigid));
                self.parts.joints.push(part);
            }
            Distance => {
                let mut part = self.part_for(axis);
                set_limits(&mut part, ALONG, [0.0, upper]);
                self.parts.joints.push(part);
                if lower > 0.0 {
                    self.add_aligned_limits(axis, Limits::new(lower, f32::MAX));
                }
            }
            Swing if lower == 0.0 => self.add_aligned_limits(axis, Limits::new(-upper, upper)),
            _ => self.add_aligned_limits(axis, limits),
        }
    }

    fn add_aligned_limits(&mut self, axis: JointAxis, limits: Limits) {
        let (direction, slope) = self.coordinates.gradient(axis).normalize_and_length();
        let room = |limit: f32| (limit - self.coordinates.position(axis)) / slope;
        let room = Limits::new(room(limits.lower), room(limits.upper));
        let mut part = self.aligned_part(frame_along(direction));
        if axis.is_angular() {
            set_window(&mut part, room, 0.0);
        } else {
            set_limits(&mut part, ALONG, [room.lower, room.upper]);
        }
        self.soften_limit(&mut part);
        self.parts.joints.push(part);
    }

    /// Rapier's limit acts only while it is violated, and corrects that at once. So whatever presses
    /// on it is free in every other substep, and rattles. This one stays violated by a hair.
    fn soften_limit(&self, part: &mut GenericJoint) {
        part.softness.natural_frequency = LIMIT_FREQUENCY / self.substep;
        self.set_recovery(part, LIMIT_RECOVERY);
    }

    /// By default a part corrects its whole error in one substep, however short, and the bodies keep
    /// some of that speed. This sets the rate of correction, which is `ω / 2 ζ`.
    fn set_recovery_rate(&self, part: &mut GenericJoint) {
        part.softness.damping_ratio = 0.5 * part.softness.angular_frequency() / self.recovery;
    }

    /// Makes a part correct this `fraction` of its error in a substep, which is `h ω / (h ω + 2 ζ)`.
    fn set_recovery(&self, part: &mut GenericJoint, fraction: f32) {
        let phase = self.substep * part.softness.angular_frequency();
        part.softness.damping_ratio = 0.5 * phase * (1.0 / fraction - 1.0);
    }

    /// Rapier's soft limits keep none of their impulse, so this is a spring that is switched on for
    /// each step that is mostly spent past a limit.
    fn add_soft_limits(&mut self, axis: JointAxis, limits: Limits, spring: Spring) {
        let speed = self.coordinates.speed(axis, self.velocities, self.centers);
        let midway = self.coordinates.position(axis) + 0.5 * self.dt * speed;
        let lower = if axis.is_radial() && limits.lower == 0.0 { f32::MIN } else { limits.lower };
        let limit = midway.max(lower).min(limits.upper);
        let depth = midway - limit;
        let pushes = depth * (spring.stiffness * depth + spring.damping * speed) > 0.0;
        let max_force = if pushes || lower == limits.upper { MAX_FORCE } else { 0.0 };
        let (direction, slope) = self.coordinates.gradient(axis).normalize_and_length();
        let (mut part, at) = if axis.is_angular() {
            (self.aligned_part(frame_along(direction)), ABOUT)
        } else {
            (self.part_for(axis), number(axis))
        };
        let freedom = Freedom::FREE.motor(Motor::position(limit, spring, max_force));
        self.set_motor(&mut part, at, axis, &freedom);
        scale_motor(&mut part.motors[at], slope);
        self.parts.per_step = true;
        self.parts.joints.push(part);
    }

    fn part(&self, frames: [Pose; 2]) -> GenericJoint {
        let mut part = GenericJoint::default();
        [part.local_frame1, part.local_frame2] = frames.each_ref().map(to_pose);
        part.contacts_enabled = self.spec.collide;
        part
    }

    /// A part in the joint's own frames, in which Rapier measures `axis`.
    fn part_for(&self, axis: JointAxis) -> GenericJoint {
        let mut part = self.part(self.spec.frames);
        if axis == Distance {
            part.coupled_axes = JointAxesMask::LIN_AXES;
        }
        part
    }

    /// A part whose frames now both have this `rotation` in the world.
    fn aligned_part(&mut self, rotation: Quat) -> GenericJoint {
        self.parts.per_step = true;
        let frame = Pose::new(self.coordinates.frames[1].position, rotation);
        self.part(self.poses.map(|pose| frame.relative_to(&pose)))
    }
}

/// Rapier's number for the axis that measures ours.
fn number(axis: JointAxis) -> usize {
    if axis == Distance { ALONG } else { axis as usize }
}

pub fn bit(number: usize) -> JointAxesMask {
    JointAxesMask::from_bits_truncate(1 << number)
}

/// Converts a motor for an axis whose coordinate changes `slope` times as fast as Rapier's.
fn scale_motor(motor: &mut JointMotor, slope: f32) {
    motor.target_vel /= slope;
    motor.max_force *= slope;
    motor.stiffness *= slope * slope;
    motor.damping *= slope * slope;
}

/// A rotation whose X axis is `direction`.
fn frame_along(direction: Vec3) -> Quat {
    let across = math::perpendicular(direction);
    math::normalize(Quat::from_mat3(&Mat3::from_cols(direction, across, direction.cross(across))))
}

fn set_limits(part: &mut GenericJoint, at: usize, [min, max]: [f32; 2]) {
    part.limit_axes |= bit(at);
    (part.limits[at].min, part.limits[at].max) = (min, max);
}

fn set_cone(part: &mut GenericJoint, angles: [f32; 2]) {
    part.coupled_axes |= JointAxesMask::ANG_Y | JointAxesMask::ANG_Z;
    set_limits(part, AboutY as usize, angles);
}

/// Sets the part of a range of angles that is near `angle`. Rapier notices a limit only once it is
/// passed, and if the other is close behind, lets the joint go round again.
fn set_window(part: &mut GenericJoint, Limits { lower, upper, .. }: Limits, angle: f32) {
    let middle = angle.max(lower).min(upper);
    match [middle - lower, upper - middle].map(|room| room <= LIMIT_WINDOW) {
        [true, _] => set_limits(part, ABOUT, [lower, upper.min(lower + 2.0 * LIMIT_WINDOW)]),
        [_, true] => set_limits(part, ABOUT, [lower.max(upper - 2.0 * LIMIT_WINDOW), upper]),
        _ => {}
    }
}

/// The meaning of Rapier's impulses depends on the order of its rows, and that on whether it
/// happens to solve the joint in SIMD lanes. A coupled limit on a locked axis adds no row, but
/// keeps it from doing so.
fn fix_row_order(part: &mut GenericJoint) {
    let linear = part.locked_axes & JointAxesMask::LIN_AXES;
    if !linear.is_empty() && part.locked_axes != linear {
        let first = bit(linear.bits().trailing_zeros() as usize);
        part.coupled_axes |= first;
        part.limit_axes |= first;
    }
}
