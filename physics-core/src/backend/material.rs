//! What a surface is like, and how two surfaces mix their friction and restitution.

use glam::Vec3;

use crate::Spring;

/// How the coefficients of two surfaces give the pair's. Of two different rules, the one listed
/// earlier wins.
#[doc(alias("CombineRule", "CombineMode"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum MixRule {
    /// Their mean. Also the rule when neither surface names one.
    Average,
    /// The lesser.
    Minimum,
    /// The greater.
    Maximum,
    /// Their product.
    Multiply,
}

/// Another friction for sliding along one axis, as a skate or a sledge has.
#[doc(alias("anisotropic", "fdir1"))]
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct AxialFriction {
    /// In the collider's axes. Its length does not matter.
    pub axis: Vec3,
    /// Coulomb's coefficient along it.
    pub friction: f32,
}

/// A collider's surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct Material {
    /// Coulomb's coefficient. The default is 0.5.
    pub friction: f32,
    /// The fraction of the approach speed that a hit gives back, from 0 (the default) to 1.
    #[doc(alias("bounciness", "elasticity"))]
    pub restitution: f32,
    /// How friction mixes. Without a rule, the other surface decides.
    pub friction_rule: Option<MixRule>,
    /// How restitution mixes. Without a rule, the other surface decides.
    pub restitution_rule: Option<MixRule>,
    /// A torque of up to this × the normal force × the radius opposes rolling, and spinning on the
    /// spot. A pair takes the greater coefficient, and the greater radius of its balls, capsules
    /// and cylinders. The default is 0; a tyre on a road has 0.01, and a ball on grass 0.1.
    pub rolling_resistance: f32,
    /// How fast the surface runs, like a conveyor belt, in m/s and in the collider's axes. Only the
    /// part along a contact acts, through friction. The default is zero.
    pub surface_velocity: Vec3,
    /// The coefficient while it does not slide, which is at least `friction`. By default it is that.
    pub static_friction: Option<f32>,
    /// The friction along one axis. `friction` then acts across it, and each holds by itself.
    pub axial_friction: Option<AxialFriction>,
    /// Makes its contacts springs, which take the place of restitution. By default they are rigid.
    #[doc(alias("compliance", "cfm"))]
    pub softness: Option<Spring>,
    /// The game's number for this kind of surface. The table of material pairs goes by it, and
    /// impacts carry it. The default is 0.
    pub id: u16,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            friction: 0.5,
            restitution: 0.0,
            friction_rule: None,
            restitution_rule: None,
            rolling_resistance: 0.0,
            surface_velocity: Vec3::ZERO,
            static_friction: None,
            axial_friction: None,
            softness: None,
            id: 0,
        }
    }
}

impl Material {
    /// Sets the friction.
    #[must_use]
    pub const fn friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// Sets the restitution.
    #[must_use]
    pub const fn restitution(self, restitution: f32) -> Self {
        Self { restitution, ..self }
    }

    /// Names the rule for friction.
    #[must_use]
    pub const fn friction_rule(self, rule: MixRule) -> Self {
        Self { friction_rule: Some(rule), ..self }
    }

    /// Names the rule for restitution.
    #[must_use]
    pub const fn restitution_rule(self, rule: MixRule) -> Self {
        Self { restitution_rule: Some(rule), ..self }
    }

    /// Sets the rolling resistance.
    #[must_use]
    pub const fn rolling_resistance(self, rolling_resistance: f32) -> Self {
        Self { rolling_resistance, ..self }
    }

    /// Makes it a conveyor belt.
    #[doc(alias = "conveyor")]
    #[must_use]
    pub const fn surface_velocity(self, surface_velocity: Vec3) -> Self {
        Self { surface_velocity, ..self }
    }

    /// Sets the friction that holds it until it slides.
    #[doc(alias = "stiction")]
    #[must_use]
    pub const fn static_friction(self, friction: f32) -> Self {
        Self { static_friction: Some(friction), ..self }
    }

    /// Sets the friction along an `axis` of the collider.
    #[must_use]
    pub const fn axial_friction(self, axis: Vec3, friction: f32) -> Self {
        Self { axial_friction: Some(AxialFriction { axis, friction }), ..self }
    }

    /// Makes it soft.
    #[must_use]
    pub const fn softness(self, spring: Spring) -> Self {
        Self { softness: Some(spring), ..self }
    }

    /// Sets the game's number for it.
    #[must_use]
    pub const fn id(self, id: u16) -> Self {
        Self { id, ..self }
    }

    /// Whether it is rigid, and has one friction for all speeds and directions.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.static_friction.is_none() && self.axial_friction.is_none() && self.softness.is_none()
    }

    /// Whether the surface moves, as a conveyor belt does.
    #[inline]
    pub fn runs(&self) -> bool {
        self.surface_velocity != Vec3::ZERO
    }

    /// The friction between this surface and `other`.
    pub fn friction_with(&self, other: &Self) -> f32 {
        mix([self.friction, other.friction], [self.friction_rule, other.friction_rule])
    }

    /// The restitution between this surface and `other`.
    pub fn restitution_with(&self, other: &Self) -> f32 {
        mix([self.restitution, other.restitution], [self.restitution_rule, other.restitution_rule])
    }
}

fn mix([one, other]: [f32; 2], rules: [Option<MixRule>; 2]) -> f32 {
    match rules.into_iter().flatten().min().unwrap_or(MixRule::Average) {
        MixRule::Average => 0.5 * (one + other),
        MixRule::Minimum => one.min(other),
        MixRule::Maximum => one.max(other),
        MixRule::Multiply => one * other,
    }
}
