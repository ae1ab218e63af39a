//! Splitting a body: some of its colliders move to new bodies, and every point keeps its velocity.

use std::collections::BTreeSet;

use glam::DVec3;
use physics_core::{BodyIndex, BodySpec, Error, MassDistribution, Velocity};

use super::{BodyRecord, FrontEnd, Store, bodies, colliders, reshaping, rules};
use crate::types::{Handle, PreparedBody};
use crate::{BodyDef, BodyId, ColliderDef, ColliderId, MassDef, check};

/// What the pieces leave of an inertia that was set must be at least this fraction of what the
/// remaining colliders have by themselves. With less, the slightest push would spin the body wildly.
const MIN_INERTIA_LEFT: f32 = 0.1;

/// A valid split.
struct Plan {
    pieces: Vec<PreparedBody>,
    /// The colliders that stay, and what the body becomes with them.
    kept: Vec<ColliderId>,
    mass: MassDef,
    spec: BodySpec,
}

pub fn split(
    front: &mut FrontEnd,
    id: BodyId,
    pieces: &[Vec<ColliderId>],
) -> Result<Vec<BodyId>, Error> {
    let index = front.store.bodies.resolve(id)?;
    if pieces.is_empty() {
        return Ok(Vec::new());
    }
    let plan = plan(&front.store, index, pieces)?;

    reshaping::finish(front, index);
    let BodyRecord { enabled, drive, .. } = front.store.bodies[index];
    for collider in pieces.iter().flatten().filter(|_| enabled) {
        colliders::deactivate(front, collider.dense());
        colliders::end_pairs(front, collider.dense());
    }
    hand_over(&mut front.store, index, &plan.kept);
    front.store.bodies[index].mass = plan.mass;
    bodies::replace_spec(front, index, plan.spec);
    front.store.wake(index);

    let add = |(piece, colliders): (&PreparedBody, &Vec<ColliderId>)| {
        // Events are sorted by body, and a contact must end on the old before it begins on the new.
        front.store.bodies.issue_next_after(index);
        let new = bodies::add_record(&mut front.store, piece, DVec3::ZERO);
        front.store.bodies[new.dense()].drive = drive;
        hand_over(&mut front.store, new.dense(), colliders);
        rules::inherit(front, index, new.dense());
        bodies::set_enabled(front, new.dense(), enabled);
        new
    };
    Ok(plan.pieces.iter().zip(pieces).map(add).collect())
}

/// Makes `colliders` all that a body has, in this order.
fn hand_over(store: &mut Store, index: BodyIndex, colliders: &[ColliderId]) {
    let body = &mut store.bodies[index];
    body.colliders = colliders.to_vec().into();
    colliders.iter().for_each(|collider| store.colliders[collider.dense()].body = body.id);
}

fn plan(store: &Store, index: BodyIndex, pieces: &[Vec<ColliderId>]) -> Result<Plan, Error> {
    store.bodies.check_room(pieces.len())?;
    let body = &store.bodies[index];
    let kept = kept_colliders(store, body, pieces)?;
    let whole = MassDef::distribution(store.collider_defs(body)).mass();
    // A part without a solid collider has no share, and weighs what any such body does.
    let share_of = |part: &[ColliderId]| {
        let own = MassDef::distribution(defs(store, part)).mass();
        let share = |mass: f32| (f64::from(mass) * own / whole) as f32;
        MassDef { mass: body.mass.mass.filter(|_| own > 0.0).map(share), ..MassDef::default() }
    };

    let prepare = |piece: &Vec<ColliderId>| {
        let mass = share_of(piece).checked()?;
        let spec = BodyDef::complete_spec(body.spec, &mass, defs(store, piece))?;
        let mut state = body.state;
        let linear = body.velocity_at(state.pose.transform_point(spec.mass.center));
        let velocity = check::velocity(Velocity { linear, ..state.velocity })?;
        state.velocity = check::allowed_velocity(&spec, velocity)?;
        let def = BodyDef { mass, user_data: body.user_data, ..BodyDef::new(spec.kind) };
        Ok(PreparedBody { def, state, spec })
    };
    let prepared = pieces.iter().map(prepare).collect::<Result<Vec<_>, Error>>()?;

    let mut mass = share_of(&kept);
    if body.mass.center.or(body.mass.inertia).is_some() {
        let lost = prepared.iter().zip(pieces).map(|(it, piece)| (it.def.mass, piece));
        let lost = lost.map(|(mass, piece)| mass.properties(defs(store, piece)).into());
        let left =
            lost.fold(store.mass_properties(body).into(), |left: MassDistribution, it| left - it);
        mass = fitted(mass, &left, defs(store, &kept)).unwrap_or(mass);
    }
    let spec = BodyDef::complete_spec(body.spec, &mass.checked()?, defs(store, &kept))?;
    Ok(Plan { pieces: prepared, kept, mass, spec })
}

/// `mass` with the centre and the inertia of what is `left` of a body, unless no body could have
/// those. With them, the parts' momenta add up to the whole's.
fn fitted<'a>(
    mass: MassDef,
    left: &MassDistribution,
    colliders: impl Iterator<Item = &'a ColliderDef>,
) -> Option<MassDef> {
    let (own, left) = (mass.properties(colliders), Some(left).filter(|it| it.mass() > 0.0)?);
    let left = left.properties(Some(own.mass));
    let least = MIN_INERTIA_LEFT * own.principal_inertia.min_element();
    let mass = mass.center(left.center).inertia(left.principal_inertia);
    let mass = mass.inertia_axes(left.principal_axes).checked().ok()?;
    (left.principal_inertia.min_element() >= least).then_some(mass)
}

/// Checks the `pieces`, and returns the colliders that are in none.
fn kept_colliders(
    store: &Store,
    body: &BodyRecord,
    pieces: &[Vec<ColliderId>],
) -> Result<Vec<ColliderId>, Error> {
    let mut moved = BTreeSet::new();
    for &collider in pieces.iter().flatten() {
        if store.colliders.lookup(collider)?.body != body.id {
            return Err(Error::invalid("collider", collider, format_args!("on {}", body.id)));
        } else if !moved.insert(collider) {
            return Err(Error::invalid("collider", collider, "listed once"));
        }
    }
    let kept = Vec::from_iter(body.colliders.iter().copied().filter(|it| !moved.contains(it)));
    let is_weightless = |part| body.is_dynamic() && defs(store, part).all(|def| def.sensor);
    if pieces.iter().any(Vec::is_empty) {
        Err(Error::invalid("piece", "empty", "a list of at least one collider"))
    } else if pieces.iter().any(|piece| is_weightless(piece)) {
        Err(Error::invalid("piece", "all sensors", "partly solid on a dynamic body"))
    } else if is_weightless(&kept) {
        Err(Error::invalid(
            "pieces",
            "every solid collider",
            "all but one at most on a dynamic body",
        ))
    } else {
        Ok(kept)
    }
}

fn defs<'a>(
    store: &'a Store,
    colliders: &'a [ColliderId],
) -> impl Iterator<Item = &'a ColliderDef> + Clone {
    colliders.iter().map(|id| &store.colliders[id.dense()].def)
}
