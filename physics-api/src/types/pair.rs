//! What a rule for contacts is about.

use crate::{BodyId, ColliderId};

/// Two bodies, colliders or materials whose contacts follow a rule. Either order names the same pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub enum ContactPair {
    /// Each side is a body or a collider. The rule goes when either is removed.
    Between([PairSide; 2]),
    /// Any two surfaces whose materials have these [ids](crate::Material::id).
    Materials([u16; 2]),
}

impl ContactPair {
    /// Each side is a [`BodyId`] or a [`ColliderId`].
    pub fn new(first: impl Into<PairSide>, second: impl Into<PairSide>) -> Self {
        Self::Between([first.into(), second.into()])
    }

    /// Each side is the [id](crate::Material::id) of a material. At least one must not be zero.
    pub const fn materials(first: u16, second: u16) -> Self {
        Self::Materials([first, second])
    }
}

/// One side of a [`ContactPair`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub enum PairSide {
    /// All the colliders that a body has, now or later.
    Body(BodyId),
    /// One collider.
    Collider(ColliderId),
}

impl From<BodyId> for PairSide {
    fn from(body: BodyId) -> Self {
        Self::Body(body)
    }
}

impl From<ColliderId> for PairSide {
    fn from(collider: ColliderId) -> Self {
        Self::Collider(collider)
    }
}

/// For how long a pair [ignores](crate::World::set_ignore) each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub enum Ignore {
    /// They meet as usual.
    Never,
    /// Until the game says otherwise.
    Always,
    /// Until a step ends with them over 5 cm apart, and not heading for each other.
    UntilParted,
}
