//! From a joint to the constraints that the solver assembles it from.

use arrayvec::ArrayVec;
use glam::Vec3;
use physics_core::JointAxis::{self, AboutY, AboutZ};
use physics_core::{Freedom, Freedoms, JointSpec};

/// Each axis has at most two.
pub const MAX_CONSTRAINTS: usize = 16;

/// What a constraint does about its axis.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It holds it at its lower limit, which is also the upper.
    Lock,
    /// It is the motor and the friction, and any hard stops that act along the same line.
    Drive,
    /// It is the stops alone.
    Stops,
}

/// One equation of a joint.
#[derive(Clone, Copy)]
pub struct Constraint {
    pub axis: JointAxis,
    pub role: Role,
    pub freedom: Freedom,
    /// Whether it enforces the freedom's limits as stops.
    pub stops: bool,
    /// Whether it locks one axis of swing at zero while the other is not locked. The joint can
    /// then swing by half a turn, where its angles of swing mean nothing.
    pub is_universal: bool,
    /// Its last force or torque, to start the next step from.
    pub effort: f32,
    /// The preload of its spring and how far that has crept, if it is a lock or has hard stops.
    pub memory: [f32; 2],
}

/// What a joint has that a plain ball joint has not.
#[derive(Clone, Default)]
pub struct Articulation {
    /// Whether the origins of its frames are held together.
    pub pivoted: bool,
    /// The rest, in the order of solving: locks, drives, and stops, which have the last word.
    pub constraints: Vec<Constraint>,
    /// Joints that agree in this differ only in numbers, and can share a bundle.
    pub layout: u64,
    pub twist_near: f32,
    /// The mean couple on its second body in the last step.
    pub torque: Vec3,
}

impl Articulation {
    /// It starts from the efforts of the joint's `earlier` one, and takes its memory.
    pub fn of(spec: &JointSpec, earlier: Option<Box<Self>>) -> Option<Box<Self>> {
        let pivoted = spec.freedoms.locks(&JointAxis::LINEAR);
        let axes = spec.freedoms.iter().skip(if pivoted { 3 } else { 0 });
        let (mut constraints, mut layout) = (ArrayVec::<Constraint, MAX_CONSTRAINTS>::new(), 0);
        for (axis, &freedom) in axes {
            let hard = freedom.hard_limits();
            let locked = hard.is_some_and(|limits| limits.lower == limits.upper);
            let (motor, friction) = (freedom.motor.is_some(), freedom.friction > 0.0);
            let is_universal = locked
                && !is_straight(&spec.freedoms, axis)
                && hard.is_some_and(|it| it.lower == 0.0);
            let mut add = |role, stops| {
                let mut before = earlier.iter().flat_map(|earlier| &earlier.constraints);
                let same = before.find(|old| (old.axis, old.role) == (axis, role));
                let (effort, memory) = same.map_or((0.0, [0.0; 2]), |it| (it.effort, it.memory));
                constraints.push(Constraint {
                    axis,
                    role,
                    freedom,
                    stops,
                    is_universal,
                    effort,
                    memory,
                });
            };
            let shared = (motor || friction) && hard.is_some() && is_straight(&spec.freedoms, axis);
            if locked {
                add(Role::Lock, false);
            } else if motor || friction {
                add(Role::Drive, shared);
            }
            if freedom.limits.is_some() && !locked && !shared {
                add(Role::Stops, true);
            }
            let traits = [
                locked,
                motor,
                friction,
                hard.is_some(),
                freedom.limits.is_some(),
                shared,
                is_universal,
            ];
            layout = traits.into_iter().fold(layout, |bits, bit| bits << 1 | u64::from(bit));
        }
        constraints.sort_by_key(|constraint| constraint.role as u8);
        if pivoted && constraints.is_empty() {
            return None;
        }
        let mut new = earlier.unwrap_or_default();
        new.constraints.clear();
        new.constraints.reserve_exact(constraints.len());
        new.constraints.extend(constraints);
        (new.pivoted, new.layout, new.twist_near) =
            (pivoted, layout << 1 | u64::from(pivoted), spec.twist_near);
        Some(new)
    }
}

/// Whether the position of `axis` changes only along the direction in which it is driven.
fn is_straight(freedoms: &Freedoms, axis: JointAxis) -> bool {
    match axis {
        AboutY => freedoms.locks(&[AboutZ]),
        AboutZ => freedoms.locks(&[AboutY]),
        _ => true,
    }
}
