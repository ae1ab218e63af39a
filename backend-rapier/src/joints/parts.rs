//! From a joint to Rapier's generic joints.
//!
//! One of those has a lock, a limit and a motor for each axis of its first frame, and measures
//! angles rightly only while the other two are zero. What does not fit gets a part of its own.
//! An *aimed* part has its two frames put on each other before every step, so that it measures
//! small angles from where the joint stands.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use physics_core::JointAxis::{self, AboutX, AboutY, AboutZ, Distance, Swing};
use physics_core::glam::{Mat3, Quat, Vec3};
use physics_core::limits::MAX_FORCE;
use physics_core::{
    Freedom, JointSpec, Limits, Mobility, Motor, Pose, Spring, Stance, Velocity, math,
};
use rapier3d::prelude::{GenericJoint, JointAxesMask, JointMotor, MotorModel};
use smallvec::SmallVec;

use crate::convert::to_pose;
use crate::tuning::{
    FIRM_JOINT_PASSES, LIMIT_WINDOW, MAX_LOCK_LEVERAGE, MAX_MOTOR_PASSES, PASSES_PER_LEVERAGE,
    SQUARE_BAND, SQUARE_RECOVERY, STOP_FREQUENCY, STOP_RECOVERY,
};

/// Rapier's numbers for its first axes of travel and of turning. The others are like ours.
const ALONG: usize = 0;
const ABOUT: usize = 3;

pub(super) struct Parts {
    /// The one with the locks is last, so that it has the last word.
    pub joints: SmallVec<[GenericJoint; 2]>,
    /// Whether they hold only for the coming step.
    pub aimed: bool,
}

/// In s, and per second.
#[derive(Clone, Copy)]
pub(super) struct Timing {
    pub dt: f32,
    pub substep: f32,
    /// The fraction of an error that the locks undo.
    pub recovery: f32,
}

impl Parts {
    /// `motion` has the bodies' velocities and centres of mass. Bodies with locked axes are `confined`.
    pub fn new(
        spec: &JointSpec,
        poses: [Pose; 2],
        motion: ([Velocity; 2], [Vec3; 2]),
        confined: Option<&Mobility>,
        Timing { dt, substep, recovery }: Timing,
    ) -> Self {
        let mut builder = Builder {
            spec,
            poses,
            motion,
            stance: spec.stance(poses),
            dt,
            substep,
            recovery,
            parts: Self { joints: SmallVec::new(), aimed: false },
        };
        builder.add_drives(|freedom| *freedom);
        builder.add_drives(|freedom| match freedom.friction {
            0.0 => Freedom::FREE,
            friction => Freedom::FREE.motor(Motor::velocity(0.0, friction)),
        });
        let mut main = builder.locks(confined);
        for (axis, freedom) in spec.freedoms.iter().filter(|(_, freedom)| !freedom.is_locked()) {
            match freedom.limits {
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

    /// Rapier solves a part's locks and limits as one block, but its motors and its other parts in
    /// turn. That converges the more slowly, the more of what they must move is held by the locks.
    pub fn passes(&self, spec: &JointSpec, stance: &Stance, free: &Mobility) -> usize {
        if self.joints.len() == 1 && !spec.freedoms.locks(&JointAxis::ANGULAR) {
            return 0;
        }
        let axes = spec.freedoms.iter().filter(|(_, it)| **it != Freedom::FREE && !it.is_locked());
        let leverage =
            axes.map(|(axis, _)| free.leverage(&spec.freedoms, stance, axis)).fold(1.0, f32::max);
        ((PASSES_PER_LEVERAGE * leverage) as usize).clamp(FIRM_JOINT_PASSES, MAX_MOTOR_PASSES)
    }
}

struct Builder<'a> {
    spec: &'a JointSpec,
    poses: [Pose; 2],
    motion: ([Velocity; 2], [Vec3; 2]),
    stance: Stance,
    dt: f32,
    substep: f32,
    recovery: f32,
    parts: Parts,
}

impl Builder<'_> {
    fn locks(&mut self, confined: Option<&Mobility>) -> GenericJoint {
        let mut main = self.part(self.spec.frames);
        self.set_recovery_rate(&mut main);
        self.unfold(&mut main);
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
        confined.into_iter().for_each(|mobility| self.drop_idle_locks(&mut main, mobility));
        fix_row_order(&mut main);
        lone.into_iter().for_each(|axis| self.add_square(axis));
        main
    }

    /// Rapier's locks on turning lose their grip at half a turn out. From beyond a quarter, they
    /// are asked to come back only halfway.
    fn unfold(&self, main: &mut GenericJoint) {
        let ([first, second], freedoms) = (self.stance.frames, &self.spec.freedoms);
        let held = if freedoms[AboutX].is_locked() { second.rotation } else { self.stance.swung };
        let error = math::multiply(first.rotation.conjugate(), held);
        if freedoms.locks(&[AboutY, AboutZ]) && error.w.abs() < FRAC_1_SQRT_2 {
            let halfway = Pose::new(Vec3::ZERO, math::rotation(0.5 * math::turn(error)));
            main.local_frame1 = to_pose(&(self.spec.frames[0] * halfway));
        }
    }

    /// Where the bodies cannot move anyway, Rapier would hold on to the rounding that is left of a
    /// row, and so brake a hinge between bodies that are locked into its plane.
    fn drop_idle_locks(&mut self, main: &mut GenericJoint, mobility: &Mobility) {
        let mut held = mobility.clone();
        for axis in JointAxis::ANGULAR.into_iter().chain(JointAxis::LINEAR) {
            let effort = self.stance.effort(axis);
            let leverage = held.mass(effort) / mobility.mass(effort);
            if mobility.is_idle(effort) || !(0.5..MAX_LOCK_LEVERAGE).contains(&leverage) {
                main.locked_axes -= bit(axis as usize);
            } else if main.locked_axes.contains(bit(axis as usize)) {
                held.lock(effort);
            }
        }
        self.parts.aimed = true;
    }

    /// Locks one axis of swing, as a wheel needs. Rapier's lock would tilt a wheel that both steers
    /// and spins. This is a cone of a right angle, with its limits crossed so that both hold.
    fn add_square(&mut self, locked: JointAxis) {
        let [first, second] = self.spec.frames;
        let turn = math::rotation(if locked == AboutZ { Vec3::Z } else { Vec3::Y } * FRAC_PI_2);
        let mut part = self.part([first * Pose::new(Vec3::ZERO, turn), second]);
        set_cone(&mut part, [FRAC_PI_2 + SQUARE_BAND, FRAC_PI_2 - SQUARE_BAND]);
        // Each of the two limits counts the error.
        self.set_recovery(&mut part, 0.5 * SQUARE_RECOVERY);
        self.parts.aimed = true;
        self.parts.joints.push(part);
    }

    /// Adds the motors that `select` makes of the freedoms.
    fn add_drives(&mut self, select: impl Fn(&Freedom) -> Freedom) {
        for axes in [&JointAxis::LINEAR[..], &[AboutX], &[AboutY, AboutZ], &[Distance]] {
            let driven = axes.iter().map(|&axis| (axis, select(&self.spec.freedoms[axis])));
            let driven: SmallVec<[_; 3]> =
                driven.filter(|(_, freedom)| freedom.motor.is_some()).collect();
            let Some(&(first, _)) = driven.first() else { continue };
            let seeks =
                |(_, freedom): &(_, Freedom)| freedom.motor.is_some_and(|m| m.seeks_target());
            let swings = !self.spec.freedoms.locks(&[AboutY, AboutZ]);
            let (direction, slope) = self.stance.direction(first).normalize_and_length();
            let mut part = match first {
                AboutX if swings || driven.iter().any(seeks) => self.aimed_part(along(direction)),
                AboutY | AboutZ => self.aimed_part(self.stance.swung),
                _ => self.part_for(first),
            };
            for (axis, freedom) in driven {
                self.set_motor(&mut part, number(axis), axis, &freedom);
            }
            if first == AboutX && swings {
                gear(&mut part.motors[ABOUT], slope);
            }
            self.parts.joints.push(part);
        }
    }

    /// Rapier's spring pulls towards where the joint stands, and its speed makes up the rest.
    fn set_motor(
        &mut self,
        part: &mut GenericJoint,
        at: usize,
        axis: JointAxis,
        freedom: &Freedom,
    ) {
        let Some(motor) = freedom.motor else { return };
        let Spring { stiffness, damping, .. } = motor.spring.unwrap_or(Spring::new(0.0, 0.0));
        // Rapier would drive a rigid motor past a stop by up to a substep's travel.
        let stops = motor.spring.is_none() && motor.speed != 0.0 && freedom.limits.is_some();
        let (mut target_pos, mut target_vel) = (motor.target, motor.speed);
        if stops || motor.seeks_target() && (axis.is_angular() || motor.speed != 0.0) {
            let position = self.stance.position(axis);
            target_pos = if axis.is_angular() { 0.0 } else { position };
            target_vel = freedom.motor_speed(position, if stops { self.dt } else { self.substep });
            self.parts.aimed = true;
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
                self.add_aimed_limits(axis, limits)
            }
            JointAxis::X | JointAxis::Y | JointAxis::Z => {
                set_limits(main, number(axis), [lower, upper])
            }
            AboutX if !swings => set_window(main, limits, self.spec.twist_near),
            Swing if !main.locked_axes.intersects(JointAxesMask::ANG_AXES) => {
                set_cone(main, [if lower > 0.0 { lower } else { -1.0 }, upper])
            }
            Distance if lower == upper => {
                // Rapier's limit on a distance has no lower stop.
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
                    self.add_aimed_limits(axis, Limits::new(lower, f32::MAX));
                }
            }
            Swing if lower == 0.0 => self.add_aimed_limits(axis, Limits::new(-upper, upper)),
            _ => self.add_aimed_limits(axis, limits),
        }
    }

    fn add_aimed_limits(&mut self, axis: JointAxis, limits: Limits) {
        let (direction, slope) = self.stance.gradient(axis).normalize_and_length();
        let room = |limit: f32| (limit - self.stance.position(axis)) / slope;
        let room = Limits::new(room(limits.lower), room(limits.upper));
        let mut part = self.aimed_part(along(direction));
        if axis.is_angular() {
            set_window(&mut part, room, 0.0);
        } else {
            set_limits(&mut part, ALONG, [room.lower, room.upper]);
        }
        self.cushion(&mut part);
        self.parts.joints.push(part);
    }

    /// Rapier's stop acts only while it is passed, and undoes that at once. So whatever presses on it
    /// is free in every other substep, and rattles. This one stays passed by a hair.
    fn cushion(&self, part: &mut GenericJoint) {
        part.softness.natural_frequency = STOP_FREQUENCY / self.substep;
        self.set_recovery(part, STOP_RECOVERY);
    }

    /// By default it undoes a whole error in one substep, however short, and the bodies keep some of
    /// that speed. This makes the rate `ω / 2 ζ`.
    fn set_recovery_rate(&self, part: &mut GenericJoint) {
        part.softness.damping_ratio = 0.5 * part.softness.angular_frequency() / self.recovery;
    }

    /// Makes it undo this `share` of an error in a substep, which is `h ω / (h ω + 2 ζ)`.
    fn set_recovery(&self, part: &mut GenericJoint, share: f32) {
        let phase = self.substep * part.softness.angular_frequency();
        part.softness.damping_ratio = 0.5 * phase * (1.0 / share - 1.0);
    }

    /// Rapier's soft limits keep none of their push, so this is a spring that is switched on for
    /// each step that is mostly spent past a limit.
    fn add_soft_limits(&mut self, axis: JointAxis, limits: Limits, spring: Spring) {
        let speed = self.stance.speed(axis, self.motion.0, self.motion.1);
        let midway = self.stance.position(axis) + 0.5 * self.dt * speed;
        let lower = if axis.is_radial() && limits.lower == 0.0 { f32::MIN } else { limits.lower };
        let stop = midway.max(lower).min(limits.upper);
        let depth = midway - stop;
        let pushes = depth * (spring.stiffness * depth + spring.damping * speed) > 0.0;
        let effort = if pushes || lower == limits.upper { MAX_FORCE } else { 0.0 };
        let (direction, slope) = self.stance.gradient(axis).normalize_and_length();
        let (mut part, at) = if axis.is_angular() {
            (self.aimed_part(along(direction)), ABOUT)
        } else {
            (self.part_for(axis), number(axis))
        };
        let freedom = Freedom::FREE.motor(Motor::position(stop, spring, effort));
        self.set_motor(&mut part, at, axis, &freedom);
        gear(&mut part.motors[at], slope);
        self.parts.aimed = true;
        self.parts.joints.push(part);
    }

    fn part(&self, frames: [Pose; 2]) -> GenericJoint {
        let mut part = GenericJoint::default();
        [part.local_frame1, part.local_frame2] = frames.each_ref().map(to_pose);
        part.contacts_enabled = self.spec.collide;
        part
    }

    /// One in the joint's own frames, in which Rapier measures `axis`.
    fn part_for(&self, axis: JointAxis) -> GenericJoint {
        let mut part = self.part(self.spec.frames);
        if axis == Distance {
            part.coupled_axes = JointAxesMask::LIN_AXES;
        }
        part
    }

    /// One whose frames now both have this `rotation` in the world.
    fn aimed_part(&mut self, rotation: Quat) -> GenericJoint {
        self.parts.aimed = true;
        let frame = Pose::new(self.stance.frames[1].position, rotation);
        self.part(self.poses.map(|pose| frame.relative_to(&pose)))
    }
}

/// Rapier's number for the axis that measures ours.
fn number(axis: JointAxis) -> usize {
    if axis == Distance { ALONG } else { axis as usize }
}

pub(super) fn bit(number: usize) -> JointAxesMask {
    JointAxesMask::from_bits_truncate(1 << number)
}

/// For a motor on an axis whose position changes `slope` times as fast as Rapier's.
fn gear(motor: &mut JointMotor, slope: f32) {
    motor.target_vel /= slope;
    motor.max_force *= slope;
    motor.stiffness *= slope * slope;
    motor.damping *= slope * slope;
}

fn along(direction: Vec3) -> Quat {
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

/// Sets the part of a range of angles that is near `angle`. Rapier notices a stop only once it is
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
