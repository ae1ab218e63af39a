//! Turns a joint's specification into the constraint rows that the solver assembles it from.

use arrayvec::ArrayVec;
use educe::Educe;
use glam::Vec3;
use physics_core::JointAxis::{self, AboutY, AboutZ};
use physics_core::fallback::machines::{self, MachineJoint};
use physics_core::{Freedom, Freedoms, JointSpec};

/// Each of the eight axes has at most two rows.
pub const MAX_ROWS: usize = 16;

/// What a row does about its axis.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum RowKind {
    /// Holds the axis at its lower limit, which is also the upper.
    Lock,
    /// The motor and the friction, and any hard limits that have the same Jacobian.
    Drive,
    /// The limits alone.
    Limit,
}

/// One scalar constraint of a joint.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct JointRow {
    pub axis: JointAxis,
    pub kind: RowKind,
    pub freedom: Freedom,
    /// Whether this row enforces the freedom's limits.
    pub has_limits: bool,
    /// Whether the row locks one swing axis at zero while the other is not locked, as in a universal
    /// joint. The joint can then swing by half a turn, where its swing angles mean nothing.
    pub is_universal: bool,
    /// The warm start: the row's last force or torque.
    pub force: f32,
    /// The preload of its spring and how far that has crept, if it is a lock or has hard limits.
    pub spring: [f32; 2],
}

/// What a joint has that a plain ball joint has not.
#[derive(Default, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct JointRows {
    /// Whether a point constraint holds the origins of the joint's frames together.
    pub has_point: bool,
    /// The other rows, in the order of solving: locks, drives, and limits, which so take priority.
    pub rows: Vec<JointRow>,
    /// Joints with the same layout differ only in numbers, and can share a bundle.
    pub layout: u64,
    pub twist_near: f32,
    /// The mean torque on the second body in the last step.
    pub torque: Vec3,
    /// A machine has this in place of rows.
    pub machine: Option<Box<StoredMachine>>,
}

#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct StoredMachine {
    pub joint: MachineJoint,
    /// The last force or torque of each row, and the deflection that it left.
    pub rows: [[f32; 2]; machines::MAX_ROWS],
    /// The substeps in 1/60 s that it last requested.
    pub rate: f32,
}

impl JointRows {
    /// Keeps the warm start and the allocation of the joint's `old` rows.
    pub fn of(spec: &JointSpec, old: Option<Box<Self>>) -> Option<Box<Self>> {
        let has_point = spec.freedoms.locks(&JointAxis::LINEAR);
        let (mut rows, mut layout) = (ArrayVec::<JointRow, MAX_ROWS>::new(), 0);
        for (axis, &freedom) in spec.freedoms.iter().skip(if has_point { 3 } else { 0 }) {
            let (hard, limited) = (freedom.hard_limits(), freedom.limits.is_some());
            let locked = hard.is_some_and(|limits| limits.lower == limits.upper);
            let (motor, friction) = (freedom.motor.is_some(), freedom.friction > 0.0);
            let straight = is_straight(&spec.freedoms, axis);
            let is_universal = locked && !straight && hard.is_some_and(|it| it.lower == 0.0);
            let mut add = |kind, has_limits| {
                let mut old_rows = old.iter().flat_map(|old| &old.rows);
                let same = old_rows.find(|old| (old.axis, old.kind) == (axis, kind));
                let (force, spring) = same.map_or((0.0, [0.0; 2]), |it| (it.force, it.spring));
                rows.push(JointRow {
                    axis,
                    kind,
                    freedom,
                    has_limits,
                    is_universal,
                    force,
                    spring,
                });
            };
            let shared = (motor || friction) && hard.is_some() && straight;
            if locked {
                add(RowKind::Lock, false);
            } else if motor || friction {
                add(RowKind::Drive, shared);
            }
            if limited && !locked && !shared {
                add(RowKind::Limit, true);
            }
            let flags = [locked, motor, friction, hard.is_some(), limited, shared, is_universal];
            layout = flags.into_iter().fold(layout, |bits, bit| bits << 1 | u64::from(bit));
        }
        rows.sort_by_key(|row| row.kind as u8);
        if has_point && rows.is_empty() {
            return None;
        }
        let mut new = old.unwrap_or_default();
        new.rows.clear();
        new.rows.reserve_exact(rows.len());
        new.rows.extend(rows);
        (new.has_point, new.twist_near) = (has_point, spec.twist_near);
        new.layout = layout << 1 | u64::from(has_point);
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
