//! Machines: the joints that are no mix of locked and free axes.

use glam::DVec3;

use super::{JointSpec, Spline};

/// What a gear, rack-and-pinion, pulley or path joint has beside its frames.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub enum Machine {
    /// Each side turns about its frame's X axis. Both angles are measured from the line between the
    /// frames, so it does not matter how the gears are carried.
    Gear {
        /// The turns of the second side for each turn of the first.
        ratio: f32,
    },
    /// The first side turns about its frame's X axis, and the second travels along its own. The
    /// angle is measured from the second frame's Y axis.
    RackAndPinion {
        /// The travel for each radian, in m.
        radius: f32,
    },
    /// A rope runs from each frame's origin to a pulley that is fixed in the world.
    Pulley {
        /// Where the pulleys are.
        pulleys: [DVec3; 2],
        /// How many times the second side's stretch of rope counts in the length.
        ratio: f32,
        /// How near an end of the rope can come to its pulley, in m.
        clearance: f32,
    },
    /// The second frame's origin stays on a curve.
    Path {
        /// The curve, relative to the first frame.
        spline: Spline,
    },
}

/// A machine, as a backend sees it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MachineSpec {
    /// Its pulleys are measured from the world's centre.
    pub machine: Machine,
    /// Its bodies and frames, and the limits and motors of the machine's own axes.
    pub joint: JointSpec,
    /// How far along its path the second side is, in m.
    pub travel: f64,
}

impl MachineSpec {
    /// A `machine` that is `travel` along its path, if it has one.
    pub fn new(machine: Machine, joint: JointSpec, travel: f64) -> Self {
        Self { machine, joint, travel }
    }
}
