use glam::{Quat, Vec3};
use physics_core::limits::{MAX_INERTIA, MAX_MASS, MIN_INERTIA, MIN_MASS};
use physics_core::{Error, MassDistribution, MassProperties};

use crate::{ColliderDef, check};

/// The mass properties that the game sets. The rest come from a body's solid colliders.
///
/// A body with no solid collider has, unless set, those of a 1 kg ball that is 1 m across.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[must_use]
#[cfg_attr(
    feature = "save",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct MassDef {
    /// In kg. The colliders' inertia is scaled with it.
    pub mass: Option<f32>,
    /// The centre of mass, from the body's origin. The inertia about it stays as it was.
    pub center: Option<Vec3>,
    /// The principal moments of inertia about the centre of mass, in kg·m².
    pub inertia: Option<Vec3>,
    /// Turns the body's axes onto those of `inertia`.
    pub inertia_axes: Quat,
}

impl MassDef {
    super::builders! {
        /// Sets the mass.
        mass: f32,
        /// Sets the centre of mass.
        center: Vec3,
        /// Sets the principal moments of inertia.
        inertia: Vec3,
        /// Sets the axes of those moments.
        inertia_axes: Quat,
    }

    pub(crate) fn checked(self) -> Result<Self, Error> {
        Ok(Self {
            mass: self.mass.map(check_mass).transpose()?,
            center: self
                .center
                .map(|center| check::offset("center_of_mass", center))
                .transpose()?,
            inertia: self.inertia.map(check_inertia).transpose()?,
            inertia_axes: check::rotation("inertia_axes", self.inertia_axes)?,
        })
    }

    /// The mass properties of a body with these `colliders`.
    pub(crate) fn properties<'a>(
        &self,
        colliders: impl Iterator<Item = &'a ColliderDef>,
    ) -> MassProperties {
        self.applied_to(&Self::distribution(colliders))
    }

    pub(crate) fn distribution<'a>(
        colliders: impl Iterator<Item = &'a ColliderDef>,
    ) -> MassDistribution {
        let solids = colliders.filter(|collider| !collider.sensor);
        let parts =
            solids.map(|part| MassDistribution::of(&part.shape, &part.pose(), part.density));
        parts.fold(MassDistribution::EMPTY, |whole, part| whole + part)
    }

    /// The distance from `center` to the farthest solid point. A body without any has the mass of a
    /// ball, and gets its radius too, so that it does not fall asleep while it spins.
    pub(crate) fn bounding_radius<'a>(
        colliders: impl Iterator<Item = &'a ColliderDef>,
        center: Vec3,
    ) -> f32 {
        let reach = |solid: &ColliderDef| {
            solid.shape.geometry().reach_from(solid.pose().inverse_transform_point(center))
        };
        colliders.filter(|it| !it.sensor).map(reach).reduce(f32::max).unwrap_or(0.5)
    }

    /// The mass properties of a body whose colliders add up to `whole`.
    pub(crate) fn applied_to(&self, whole: &MassDistribution) -> MassProperties {
        let mut properties = whole.properties(self.mass);
        properties.center = self.center.unwrap_or(properties.center);
        if let Some(inertia) = self.inertia {
            (properties.principal_inertia, properties.principal_axes) =
                (inertia, self.inertia_axes);
        }
        properties
    }

    /// Refuses what no engine could move, such as colliders that are too heavy in sum.
    pub(crate) fn check_movable(properties: &MassProperties) -> Result<(), Error> {
        check_mass(properties.mass)?;
        check_inertia(properties.principal_inertia).map(drop)
    }
}

fn check_mass(mass: f32) -> Result<f32, Error> {
    check::range("mass", mass, MIN_MASS, MAX_MASS)
}

fn check_inertia(moments: Vec3) -> Result<Vec3, Error> {
    check::components("inertia", moments, MIN_INERTIA, MAX_INERTIA)
}
