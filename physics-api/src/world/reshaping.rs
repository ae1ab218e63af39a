//! Keeps a moving body's mass right as its colliders come and go, at a cost that does not grow with
//! their number.
//!
//! The mass follows at once, from a running sum. What needs all the colliders is done once, before
//! the next step: finding the bounding radius, and telling the backend.

use std::collections::BTreeMap;

use physics_core::{
    BodyIndex, BodyKind, BodySpec, ColliderIndex, Error, MassDistribution, MassProperties,
};

use super::{FrontEnd, bodies};
use crate::types::Handle;
use crate::{ColliderDef, MassDef};

/// The bodies that have been reshaped since the backend was last told of them.
pub(super) type Reshaped = BTreeMap<BodyIndex, RunningSum>;

#[derive(Clone, Copy)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct RunningSum {
    net: MassDistribution,
    /// The same without the removals. It bounds the rounding in `net`.
    gross: MassDistribution,
    /// What the backend has.
    sent: MassProperties,
}

/// A valid change to a body's mass.
pub(super) struct Reshape(BodyIndex, MassProperties, RunningSum);

/// What becomes of a body that loses one collider, gains one, or both. `None` if its mass and size stay.
pub(super) fn plan(
    front: &FrontEnd,
    index: BodyIndex,
    lost: Option<ColliderIndex>,
    gained: Option<&ColliderDef>,
) -> Result<Option<Reshape>, Error> {
    let (store, body) = (&front.store, &front.store.bodies[index]);
    let old = lost.map(|collider| &store.colliders[collider].def);
    let [before, after] =
        [old, gained].map(|def| def.map(|it| (&it.shape, it.pose(), it.density, it.sensor)));
    if body.spec.kind == BodyKind::Fixed || before == after {
        return Ok(None);
    }
    let sum_of_kept = || {
        let kept = body.colliders.iter().filter(|id| Some(id.dense()) != lost);
        MassDef::distribution(kept.map(|id| &store.colliders[id.dense()].def))
    };
    let running = front.reshaped.get(&index);
    let rest = running.and_then(|sum| {
        Some((sum.net.without(&MassDef::distribution(old.into_iter()), &sum.gross)?, sum.gross))
    });
    let (rest, gross) = rest.unwrap_or_else(|| [sum_of_kept(); 2].into());
    let part = MassDef::distribution(gained.into_iter());
    let sent = running.map_or(body.spec.mass, |sum| sum.sent);
    let sum = RunningSum { net: rest + part, gross: gross + part, sent };
    let mass = body.mass.applied_to(&sum.net);
    if body.is_dynamic() {
        gained.map_or(Ok(()), ColliderDef::check_movable)?;
        MassDef::check_movable(&mass)?;
    }
    Ok(Some(Reshape(index, mass, sum)))
}

pub(super) fn apply(front: &mut FrontEnd, plan: Option<Reshape>) {
    if let Some(Reshape(index, mass, sum)) = plan {
        let body = &mut front.store.bodies[index];
        let mut spec = body.spec;
        spec.mass = mass;
        if spec != body.spec {
            body.set_spec(spec);
            front.store.wake(index);
        }
        front.reshaped.insert(index, sum);
    }
}

/// Completes the reshaping of one body, if it has any.
pub fn finish(front: &mut FrontEnd, index: BodyIndex) {
    let Some(RunningSum { sent, .. }) = front.reshaped.remove(&index) else { return };
    let (store, body) = (&front.store, &front.store.bodies[index]);
    let radius = MassDef::bounding_radius(store.collider_defs(body), body.spec.mass.center);
    let BodySpec { mass, bounding_radius, .. } = &mut front.store.bodies[index].spec;
    if std::mem::replace(bounding_radius, radius) != radius || *mass != sent {
        bodies::send_spec(front, index, &sent);
    }
}

pub(super) fn finish_all(front: &mut FrontEnd) {
    while let Some((&index, _)) = front.reshaped.first_key_value() {
        finish(front, index);
    }
}
