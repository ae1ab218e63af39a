//! The limits, motor and friction of one joint axis. Units are m and N along an axis, and radians
//! and N·m about one.

use std::f32::consts::TAU;

use crate::limits::MAX_FORCE;

/// A spring with a damper in parallel.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Spring {
    /// In N/m or N·m/rad.
    pub stiffness: f32,
    /// In N·s/m or N·m·s/rad.
    pub damping: f32,
    /// Whether both are multiplied by the effective mass or moment of the joint's two bodies along
    /// the axis. What else those bodies carry does not count.
    pub per_mass: bool,
}

impl Spring {
    /// Pulls with `stiffness` times the stretch, plus `damping` times the speed.
    pub const fn new(stiffness: f32, damping: f32) -> Self {
        Self { stiffness, damping, per_mass: false }
    }

    /// Like [`new`](Self::new), but giving an acceleration, whatever the bodies weigh.
    pub const fn per_mass(stiffness: f32, damping: f32) -> Self {
        Self { stiffness, damping, per_mass: true }
    }

    /// Oscillates at `hertz`, whatever the bodies weigh. A `damping_ratio` of 1 is critical.
    pub const fn frequency(hertz: f32, damping_ratio: f32) -> Self {
        let rate = TAU * hertz;
        // A negative frequency keeps its sign, and is refused.
        Self::per_mass(rate * rate.abs(), 2.0 * damping_ratio * rate)
    }

    /// The same spring in absolute units, for this effective `mass`.
    #[must_use]
    pub fn on_mass(self, mass: f32) -> Self {
        let scaled = |value: f32| if self.per_mass { (value * mass).min(MAX_FORCE) } else { value };
        Self::new(scaled(self.stiffness), scaled(self.damping))
    }

    /// The force per unit of speed in an implicit step of length `h`. Over such a step the spring
    /// acts as a damper of this strength that is dragged at `stiffness · stretch / resistance`.
    #[inline]
    pub fn resistance(&self, h: f32) -> f32 {
        self.stiffness * h + self.damping
    }
}

/// The positions between which an axis stays.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Limits {
    /// The least position.
    pub lower: f32,
    /// The greatest position.
    pub upper: f32,
    /// The spring of a soft limit. Without one, the limit is hard.
    pub spring: Option<Spring>,
}

impl Limits {
    /// Hard limits at `lower` and `upper`.
    pub const fn new(lower: f32, upper: f32) -> Self {
        Self { lower, upper, spring: None }
    }

    /// Makes the limits soft: they yield like `spring`.
    #[must_use]
    pub const fn soft(self, spring: Spring) -> Self {
        Self { spring: Some(spring), ..self }
    }

    /// Halfway between the two.
    pub fn middle(&self) -> f32 {
        0.5 * (self.lower + self.upper)
    }
}

/// Drives a joint's axis towards a speed or a position.
#[doc(alias("drive", "servo"))]
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Motor {
    /// The position that its spring pulls towards.
    pub target: f32,
    /// The speed that it tries to hold.
    pub speed: f32,
    /// The motor pulls with `stiffness · (target − position) + damping · (speed − present speed)`.
    /// Without a spring it holds its speed exactly, up to `max_effort`.
    pub spring: Option<Spring>,
    /// The most force or torque that it uses.
    pub max_effort: f32,
}

impl Motor {
    /// Holds `speed`, with up to `max_effort`. At speed zero it is a brake.
    pub const fn velocity(speed: f32, max_effort: f32) -> Self {
        Self { target: 0.0, speed, spring: None, max_effort }
    }

    /// Pulls towards `target` as `spring` would, with up to `max_effort`.
    pub const fn position(target: f32, spring: Spring, max_effort: f32) -> Self {
        Self { target, speed: 0.0, spring: Some(spring), max_effort }
    }

    /// A plain spring, which is relaxed at `rest`.
    pub const fn spring(rest: f32, spring: Spring) -> Self {
        Self::position(rest, spring, MAX_FORCE)
    }

    /// Sets the target speed of the damper, as for following a target that moves.
    #[must_use]
    pub const fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Whether its pull depends on the position.
    pub fn seeks_target(&self) -> bool {
        self.spring.is_some_and(|spring| spring.stiffness > 0.0)
    }
}

/// The limits, motor and friction of one axis of a joint.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct Freedom {
    /// The range of the axis.
    pub limits: Option<Limits>,
    /// Its motor or spring.
    pub motor: Option<Motor>,
    /// Dry friction: the force or torque that it takes to move the axis.
    pub friction: f32,
}

impl Freedom {
    /// Any motion.
    pub const FREE: Self = Self { limits: None, motor: None, friction: 0.0 };
    /// No motion: the axis is held at zero.
    pub const LOCKED: Self = Self::between(0.0, 0.0);

    /// Motion between hard limits.
    pub const fn between(lower: f32, upper: f32) -> Self {
        Self::FREE.limits(Limits::new(lower, upper))
    }

    /// With these limits.
    #[must_use]
    pub const fn limits(self, limits: Limits) -> Self {
        Self { limits: Some(limits), ..self }
    }

    /// With this motor, in place of any spring.
    #[must_use]
    pub const fn motor(self, motor: Motor) -> Self {
        Self { motor: Some(motor), ..self }
    }

    /// With a spring that is relaxed at `rest`, in place of any motor.
    #[must_use]
    pub const fn spring(self, rest: f32, spring: Spring) -> Self {
        self.motor(Motor::spring(rest, spring))
    }

    /// With this friction.
    #[must_use]
    pub const fn friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// Whether it is held at zero.
    #[inline]
    pub fn is_locked(&self) -> bool {
        self.limits == Self::LOCKED.limits
    }

    /// The limits, unless they are soft.
    #[inline]
    pub fn hard_limits(&self) -> Option<Limits> {
        self.limits.filter(|limits| limits.spring.is_none())
    }

    /// The motor's target speed in a step of length `h` from `position`. A motor without a spring
    /// aims no farther than a hard limit, because no solver converges while the two conflict.
    pub fn motor_speed(&self, position: f32, h: f32) -> f32 {
        let Some(Motor { target, speed, spring, .. }) = self.motor else { return 0.0 };
        match (spring, self.hard_limits()) {
            (Some(spring), _) => {
                (spring.stiffness * (target - position) + spring.damping * speed)
                    / spring.resistance(h)
            }
            (None, Some(Limits { lower, upper, .. })) => {
                speed.max(((lower - position) / h).min(0.0)).min(((upper - position) / h).max(0.0))
            }
            (None, None) => speed,
        }
    }
}

#[cfg(feature = "serde")]
crate::deserialize_with_defaults! {
    Spring { stiffness, damping, per_mass } needs (stiffness: f32, damping: f32) for Self::new(stiffness, damping);
    Limits { lower, upper, spring } needs (lower: f32, upper: f32) for Self::new(lower, upper);
    Motor { target, speed, spring, max_effort } needs (max_effort: f32) for Self::velocity(0.0, max_effort);
}
