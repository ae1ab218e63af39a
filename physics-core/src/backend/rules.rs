//! The game's rules for single pairs: which ignore each other, and which have their own surface.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use educe::Educe;
use glam::{Quat, Vec3};

use crate::{BodyIndex, ColliderIndex, ColliderSpec, Face, MixedSurface, Reused, math};

/// What a pair has in place of the mix of its two materials. What it leaves out stays mixed.
#[doc(alias("ContactSettings", "modify_solver_contacts"))]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[must_use]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct ContactOverride {
    /// Coulomb's coefficient. It holds at all speeds and in all directions, but for the next two.
    pub friction: Option<f32>,
    /// The coefficient while they do not slide. It counts as at least the friction.
    pub static_friction: Option<f32>,
    /// The coefficient along the axis of a material that has [one](crate::Material::axial_friction).
    pub axial_friction: Option<f32>,
    /// From 0 to 1. A soft contact has none.
    pub restitution: Option<f32>,
    /// How fast the surface of the side that was named first runs under the other, in m/s and in
    /// its collider's axes.
    pub surface_velocity: Option<Vec3>,
}

impl ContactOverride {
    /// Sets the friction.
    pub const fn friction(self, friction: f32) -> Self {
        Self { friction: Some(friction), ..self }
    }

    /// Sets the static friction.
    pub const fn static_friction(self, friction: f32) -> Self {
        Self { static_friction: Some(friction), ..self }
    }

    /// Sets the friction along a material's axis.
    pub const fn axial_friction(self, friction: f32) -> Self {
        Self { axial_friction: Some(friction), ..self }
    }

    /// Sets the restitution.
    pub const fn restitution(self, restitution: f32) -> Self {
        Self { restitution: Some(restitution), ..self }
    }

    /// Sets the surface velocity.
    pub const fn surface_velocity(self, velocity: Vec3) -> Self {
        Self { surface_velocity: Some(velocity), ..self }
    }

    /// `carriers` has the rotation of each side that was named first.
    fn apply(&self, carriers: [Option<Quat>; 2], surface: &mut MixedSurface) {
        if let Some(friction) = self.friction {
            (surface.friction, surface.static_friction) = (friction, None);
        }
        if let Some((axial, friction)) =
            surface.axial_friction.as_mut().zip(self.axial_friction.or(self.friction))
        {
            axial.friction = friction;
        }
        if surface.axial_friction.is_some_and(|axial| Some(axial.friction) == self.friction) {
            surface.axial_friction = None;
        }
        if let Some(friction) = self.static_friction {
            surface.static_friction = (friction > surface.friction).then_some(friction);
        }
        if let Some(restitution) = self.restitution.filter(|_| !surface.is_soft()) {
            surface.restitution = restitution;
        }
        if let Some(velocity) = self.surface_velocity {
            let [first, second] =
                carriers.map(|side| side.map_or(Vec3::ZERO, |it| math::rotate(it, velocity)));
            surface.belt_velocity = first - second;
        }
    }
}

/// One side of a rule. The backend need not have it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum RuleSide {
    /// Every surface whose material has this [`id`](crate::Material::id).
    Material(u16),
    /// Every collider of a body.
    Body(BodyIndex),
    /// One collider.
    Collider(ColliderIndex),
}

impl RuleSide {
    /// The two that stand for a collider.
    #[inline]
    pub fn of(collider: &ColliderSpec) -> [Self; 2] {
        [Self::Body(collider.body), Self::Collider(collider.index)]
    }

    /// All the keys that begin with it.
    fn keys(self) -> RangeInclusive<[Self; 2]> {
        [self, Self::Material(0)]..=[self, Self::Collider(ColliderIndex(u32::MAX))]
    }
}

/// A change to the [`ContactRules`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Rule {
    /// Whether two bodies or colliders ignore each other.
    Ignore([RuleSide; 2], bool),
    /// What two bodies or colliders, or two materials, have in place of their mix.
    Override([RuleSide; 2], Option<ContactOverride>),
}

/// The rules that the game has set. Each is kept under both orders of its sides.
#[derive(Debug, Default, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ContactRules {
    ignored: Reused<BTreeSet<[RuleSide; 2]>>,
    /// With whether the game named the sides in this order.
    overrides: Reused<BTreeMap<[RuleSide; 2], (ContactOverride, bool)>>,
}

impl ContactRules {
    /// Makes a change.
    pub fn set(&mut self, rule: &Rule) {
        let (Rule::Ignore([one, other], _) | Rule::Override([one, other], _)) = *rule;
        for (key, is_in_order) in [([other, one], false), ([one, other], true)] {
            match *rule {
                Rule::Ignore(_, true) => _ = self.ignored.insert(key),
                Rule::Ignore(_, false) => _ = self.ignored.remove(&key),
                Rule::Override(_, Some(it)) => _ = self.overrides.insert(key, (it, is_in_order)),
                Rule::Override(_, None) => _ = self.overrides.remove(&key),
            }
        }
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.ignored.is_empty() && self.overrides.is_empty()
    }

    /// Whether a rule has two colliders ignore each other.
    #[inline]
    pub fn ignores(&self, one: &ColliderSpec, other: &ColliderSpec) -> bool {
        !self.ignored.is_empty() && self.ignores_any(&RuleSide::of(one), &RuleSide::of(other))
    }

    /// Whether any of `ones` ignores any of `others`.
    pub fn ignores_any(&self, ones: &[RuleSide], others: &[RuleSide]) -> bool {
        ones.iter().any(|&one| others.iter().any(|&other| self.ignored.contains(&[one, other])))
    }

    /// The combined material of a contact. Overrides of materials apply first, then those of
    /// bodies, and those of colliders last.
    #[inline]
    pub fn mix(&self, faces: [Face<'_>; 2]) -> MixedSurface {
        let mut surface = MixedSurface::between(faces);
        if !self.overrides.is_empty() {
            self.apply_overrides(faces, &mut surface);
        }
        surface
    }

    #[inline(never)]
    fn apply_overrides(&self, faces: [Face<'_>; 2], surface: &mut MixedSurface) {
        let [[body, collider], [other_body, other_collider]] =
            faces.map(|it| RuleSide::of(it.spec));
        // Engines order a pair in their own ways, which must not decide between these two.
        let mut mixed = [[body, other_collider], [collider, other_body]];
        if other_body < body {
            mixed.reverse();
        }
        let materials = faces.map(|face| RuleSide::Material(face.material().id));
        for key in [materials, [body, other_body], mixed[0], mixed[1], [collider, other_collider]] {
            if let Some(&(ref rule, is_in_order)) = self.overrides.get(&key) {
                let carries = [is_in_order, !is_in_order || key[0] == key[1]];
                rule.apply([0, 1].map(|at| carries[at].then_some(faces[at].rotation)), surface);
            }
        }
    }

    /// Whether two colliders bounce off each other, going by the first material of a palette.
    pub fn bounces(&self, one: &ColliderSpec, other: &ColliderSpec) -> bool {
        self.mix([one, other].map(|spec| Face::new(spec, Quat::IDENTITY, 0))).restitution > 0.0
    }

    /// The override that was set for just these `sides`, in either order.
    pub fn override_of(&self, sides: [RuleSide; 2]) -> Option<ContactOverride> {
        self.overrides.get(&sides).map(|&(rule, _)| rule)
    }

    /// The rules that name `side`, as the game gave them.
    pub fn naming(&self, side: RuleSide) -> impl Iterator<Item = Rule> {
        let overrides =
            self.overrides.range(side.keys()).map(|(&[own, other], &(rule, is_first))| {
                Rule::Override(if is_first { [own, other] } else { [other, own] }, Some(rule))
            });
        self.ignored.range(side.keys()).map(|&sides| Rule::Ignore(sides, true)).chain(overrides)
    }

    /// The pairs that ignore each other, once each.
    pub fn ignored(&self) -> impl Iterator<Item = [RuleSide; 2]> {
        self.ignored.iter().copied().filter(|[one, other]| one < other)
    }

    /// The overrides, once each and as the game gave them.
    pub fn overrides(&self) -> impl Iterator<Item = ([RuleSide; 2], ContactOverride)> {
        self.overrides
            .iter()
            .filter_map(|(&sides, &(rule, is_in_order))| is_in_order.then_some((sides, rule)))
    }
}
