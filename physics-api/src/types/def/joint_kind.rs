use physics_core::JointAxis::{self, *};
use physics_core::{Ability, Error, Freedoms};

/// Which motion a joint may leave free.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub enum JointKind {
    /// None: the two frames stay as one.
    #[doc(alias = "weld")]
    Fixed,
    /// Any turning about the frames' shared origin.
    #[doc(alias = "spherical")]
    Ball,
    /// Turning about the frames' shared X axis.
    #[doc(alias = "revolute")]
    Hinge,
    /// Travel along the frames' shared X axis.
    #[doc(alias = "prismatic")]
    Slider,
    /// Any motion. Limits, springs and motors act on the distance between the frames' origins.
    Distance,
    /// Spin about the second frame's X axis, and travel along and steering about the first's Y.
    Wheel,
    /// Any motion, axis by axis.
    SixAxis,
    /// Any motion that keeps the turning of two gears in proportion.
    Gear,
    /// Any motion that keeps a rack's travel in proportion to a pinion's turning.
    RackAndPinion,
    /// Any motion. Limits, springs and motors act on the length of a rope over two pulleys.
    Pulley,
    /// Travel along a curve, and any turning relative to the curve's frame.
    Path,
}

impl JointKind {
    /// The axis that limits, motors and springs are on unless another is named: the travel of a
    /// slider, a rack or a path, the length of a distance joint or a pulley's rope, and otherwise the turning about X.
    pub fn main_axis(self) -> JointAxis {
        match self {
            Self::Slider | Self::RackAndPinion | Self::Path => X,
            Self::Distance | Self::Pulley => Distance,
            _ => AboutX,
        }
    }

    /// The axes whose [`Freedom`](crate::Freedom) may be changed.
    pub fn adjustable_axes(self) -> &'static [JointAxis] {
        match self {
            Self::Fixed => &[],
            Self::Ball => &[AboutX, AboutY, AboutZ, Swing],
            Self::Hinge | Self::Gear => &[AboutX],
            Self::Slider => &[X],
            Self::RackAndPinion => &[X, AboutX],
            Self::Distance | Self::Pulley => &[Distance],
            Self::Path => &[X, AboutX, AboutY, AboutZ, Swing],
            Self::Wheel => &[Y, AboutX, AboutY],
            Self::SixAxis => JointAxis::ALL,
        }
    }

    /// What a backend needs to take it.
    pub fn ability(self) -> Ability {
        match self {
            Self::Fixed => Ability::FixedJoints,
            Self::Ball => Ability::BallJoints,
            Self::Hinge => Ability::HingeJoints,
            Self::Slider => Ability::SliderJoints,
            Self::Distance => Ability::DistanceJoints,
            Self::Wheel => Ability::WheelJoints,
            Self::SixAxis => Ability::SixAxisJoints,
            Self::Gear | Self::RackAndPinion | Self::Pulley | Self::Path => Ability::MachineJoints,
        }
    }

    /// Whether it has a [`Machine`](crate::Machine).
    pub(crate) fn is_machine(self) -> bool {
        self.ability() == Ability::MachineJoints
    }

    /// What a new joint starts with.
    pub(crate) fn freedoms(self) -> &'static Freedoms {
        match self {
            Self::Fixed | Self::SixAxis => {
                &const { Freedoms::locking(&[X, Y, Z, AboutX, AboutY, AboutZ]) }
            }
            Self::Ball => &const { Freedoms::locking(&[X, Y, Z]) },
            Self::Hinge | Self::Wheel => &const { Freedoms::locking(&[X, Y, Z, AboutY, AboutZ]) },
            Self::Slider | Self::Path => {
                &const { Freedoms::locking(&[Y, Z, AboutX, AboutY, AboutZ]) }
            }
            Self::Distance | Self::Gear | Self::RackAndPinion | Self::Pulley => {
                &const { Freedoms::locking(&[]) }
            }
        }
    }

    /// The axis whose position is its travel.
    pub(crate) fn travel_axis(self) -> JointAxis {
        match self {
            Self::Distance | Self::Pulley => Distance,
            Self::Wheel => JointAxis::SUSPENSION,
            _ => X,
        }
    }

    pub(crate) fn set_friction(self, freedoms: &mut Freedoms, friction: f32) {
        let main = [self.main_axis()];
        let axes: &[_] = if self == Self::Ball { &JointAxis::ANGULAR } else { &main };
        axes.iter().for_each(|&axis| freedoms[axis].friction = friction);
    }

    pub(crate) fn check(self, freedoms: &Freedoms) -> Result<(), Error> {
        for (axis, freedom) in freedoms.iter() {
            if *freedom == self.freedoms()[axis] {
                continue;
            }
            if !self.adjustable_axes().contains(&axis) {
                let expected = format!("one whose axis {axis:?} can be changed, such as SixAxis");
                return Err(Error::invalid("kind", format_args!("{self:?}"), expected));
            }
            crate::types::check::freedom(axis, freedom)?;
        }
        Ok(())
    }
}
