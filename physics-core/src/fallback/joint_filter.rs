//! Collision filtering by joints, which other engines call `collideConnected`.

use educe::Educe;
use rustc_hash::FxHashMap;

use crate::{BodyIndex, ColliderSpec, ContactRules};

/// Counts, for each pair of bodies, the joints that forbid them to collide.
#[derive(Debug, Default, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct JointFilter(
    #[cfg_attr(feature = "serde", serde(serialize_with = "crate::stored::sorted"))]
    FxHashMap<[BodyIndex; 2], u32>,
);

impl JointFilter {
    /// Adds a joint. Returns its bodies in ascending order if it forbids them to collide.
    pub fn insert(
        &mut self,
        sides: [Option<BodyIndex>; 2],
        collide: bool,
    ) -> Option<[BodyIndex; 2]> {
        let pair = ordered(sides[0]?, sides[1]?);
        (!collide).then_some(pair).inspect(|&pair| *self.0.entry(pair).or_default() += 1)
    }

    /// Removes a joint. Returns its bodies in ascending order if that lets them collide again.
    pub fn remove(
        &mut self,
        sides: [Option<BodyIndex>; 2],
        collide: bool,
    ) -> Option<[BodyIndex; 2]> {
        let pair = Some(ordered(sides[0]?, sides[1]?)).filter(|_| !collide)?;
        let Some(count @ 2..) = self.0.remove(&pair) else { return Some(pair) };
        self.0.insert(pair, count - 1);
        None
    }

    /// Whether a joint forbids two bodies to collide.
    #[inline]
    pub fn forbids(&self, one: BodyIndex, other: BodyIndex) -> bool {
        !self.0.is_empty() && self.0.contains_key(&ordered(one, other))
    }

    /// Whether two colliders are on different bodies, and filters, joints and `rules` let them collide.
    #[inline]
    pub fn may_collide(
        &self,
        rules: &ContactRules,
        one: &ColliderSpec,
        other: &ColliderSpec,
    ) -> bool {
        one.body != other.body
            && one.filter.meets(other.filter)
            && !self.forbids(one.body, other.body)
            && !rules.ignores(one, other)
    }
}

#[inline]
fn ordered(one: BodyIndex, other: BodyIndex) -> [BodyIndex; 2] {
    [one.min(other), one.max(other)]
}
