//! What a surface is like, and how two surfaces mix their friction and restitution.

use glam::Vec3;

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

/// A collider's surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct Material {
    /// Coulomb's coefficient, for sticking and sliding alike. The default is 0.5.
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
