//! The game's rules for pairs: which ignore each other, and which have their own surface.

use std::collections::BTreeSet;

use physics_core::{
    Ability, BodyIndex, BodyKind, ColliderIndex, ContactOverride, Error, Reused, Rule, RuleSide,
    query,
};

use super::{ColliderRecord, FrontEnd, Store, colliders};
use crate::types::{Handle, check};
use crate::{ContactPair, Ignore, PairSide};

/// The pairs that ignore each other until they have parted, each with its lesser side first.
pub(super) type Parting = Reused<BTreeSet<[RuleSide; 2]>>;

/// Colliders that are this close have not parted, in m. It is well over a character's usual skin.
const PARTED_DISTANCE: f32 = 0.05;
/// Nor have those that would meet within this time, in s.
const LOOKAHEAD: f32 = 1.0;

pub fn set_ignore(front: &mut FrontEnd, pair: ContactPair, ignore: Ignore) -> Result<(), Error> {
    let sides = resolve(&front.store, pair)?;
    if let ContactPair::Materials(ids) = pair {
        return Err(Error::invalid(
            "pair",
            format_args!("the materials {ids:?}"),
            "bodies or colliders to be ignored: use a `Filter`",
        ));
    }
    front.store.backend.require(ignore != Ignore::Never, Ability::ContactRules)?;
    change_ignore(front, sides, ignore);
    Ok(())
}

pub fn ignore(front: &FrontEnd, pair: ContactPair) -> Result<Ignore, Error> {
    resolve(&front.store, pair).map(|sides| ignore_of(front, sides))
}

pub fn set_override(
    front: &mut FrontEnd,
    pair: ContactPair,
    new: Option<ContactOverride>,
) -> Result<(), Error> {
    let (sides, store) = (resolve(&front.store, pair)?, &mut front.store);
    new.iter().try_for_each(check::contact_override)?;
    store.backend.require(new.is_some(), Ability::ContactRules)?;
    let (rule, old) = (Rule::Override(sides, new), store.rules.override_of(sides));
    if new.is_none() && old.is_none() || store.rules.naming(sides[0]).any(|it| it == rule) {
        return Ok(());
    }
    send(store, &rule);
    let runs = [old, new].iter().flatten().any(|it| it.surface_velocity.is_some());
    for collider in sides.iter().filter(|_| runs).flat_map(|&side| solids(store, side)) {
        front.keep_awake.update_conveyor(store, collider);
    }
    solids(store, lesser(store, sides))
        .into_iter()
        .for_each(|it| colliders::send_material(front, it));
    Ok(())
}

pub fn override_of(store: &Store, pair: ContactPair) -> Result<Option<ContactOverride>, Error> {
    resolve(store, pair).map(|sides| store.rules.override_of(sides))
}

/// The pairs that ignore each other, for a save.
pub fn all_ignored(front: &FrontEnd) -> impl Iterator<Item = (ContactPair, Ignore)> {
    front.store.rules.ignored().map(|sides| (named(&front.store, sides), ignore_of(front, sides)))
}

/// Likewise the overrides.
pub fn all_overrides(store: &Store) -> impl Iterator<Item = (ContactPair, ContactOverride)> {
    store.rules.overrides().map(|(sides, rule)| (named(store, sides), rule))
}

/// Drops the rules that name a body or a collider which is being removed.
#[inline]
pub(super) fn forget(front: &mut FrontEnd, side: RuleSide) {
    if front.store.rules.is_empty() {
        return;
    }
    for rule in Vec::from_iter(front.store.rules.naming(side)) {
        match rule {
            Rule::Ignore(sides, _) => {
                front.parting.remove(&sorted(sides));
                send(&mut front.store, &Rule::Ignore(sides, false));
            }
            Rule::Override(sides, old) => {
                send(&mut front.store, &Rule::Override(sides, None));
                let was_belt =
                    sides[0] != side && old.is_some_and(|it| it.surface_velocity.is_some());
                for collider in
                    was_belt.then(|| solids(&front.store, sides[0])).into_iter().flatten()
                {
                    front.keep_awake.update_conveyor(&front.store, collider);
                }
            }
            _ => {}
        }
    }
}

/// Gives a `piece`, which is not enabled yet, the rules of the body that it was split from.
pub(super) fn inherit(front: &mut FrontEnd, whole: BodyIndex, piece: BodyIndex) {
    let [whole, piece] = [whole, piece].map(RuleSide::Body);
    let renamed = |sides: [RuleSide; 2]| sides.map(|side| if side == whole { piece } else { side });
    for rule in Vec::from_iter(front.store.rules.naming(whole)) {
        match rule {
            Rule::Ignore(sides, _) => {
                if front.parting.contains(&sorted(sides)) {
                    front.parting.insert(sorted(renamed(sides)));
                }
                send(&mut front.store, &Rule::Ignore(renamed(sides), true));
            }
            Rule::Override(sides, it) => {
                send(&mut front.store, &Rule::Override(renamed(sides), it))
            }
            _ => {}
        }
    }
}

/// Lets the pairs that have parted meet again.
pub(super) fn end_parted(front: &mut FrontEnd) {
    let parted = front.parting.iter().copied().filter(|&sides| has_parted(&front.store, sides));
    Vec::from_iter(parted).into_iter().for_each(|sides| change_ignore(front, sides, Ignore::Never));
}

pub(super) fn change_ignore(front: &mut FrontEnd, sides: [RuleSide; 2], ignore: Ignore) {
    let (was_ignored, is_ignored) =
        (ignore_of(front, sides) != Ignore::Never, ignore != Ignore::Never);
    if ignore == Ignore::UntilParted {
        front.parting.insert(sorted(sides));
    } else {
        front.parting.remove(&sorted(sides));
    }
    if was_ignored != is_ignored {
        let renewed = enabled_colliders(&front.store, lesser(&front.store, sides));
        let renewed = Vec::from_iter(renewed.map(|collider| collider.id.dense()));
        renewed.iter().for_each(|&collider| colliders::deactivate(front, collider));
        send(&mut front.store, &Rule::Ignore(sides, is_ignored));
        renewed.iter().for_each(|&collider| colliders::activate(front, collider));
    }
}

fn ignore_of(front: &FrontEnd, sides: [RuleSide; 2]) -> Ignore {
    if front.parting.contains(&sorted(sides)) {
        Ignore::UntilParted
    } else if front.store.rules.ignores_any(&sides[..1], &sides[1..]) {
        Ignore::Always
    } else {
        Ignore::Never
    }
}

fn has_parted(store: &Store, [one, other]: [RuleSide; 2]) -> bool {
    let is_clear = |pair: [&ColliderRecord; 2]| {
        let ([first, second], origin) = store.placed_pair(pair);
        let [from, to] = pair.map(|it| store.bodies[it.body.dense()].velocity_at(origin));
        let (direction, distance) = ((to - from) * LOOKAHEAD).normalize_and_length();
        let hits = |moving, direction, target| {
            query::cast_shape(moving, direction, distance, target).is_some()
        };
        let is_heading = || match second.shape.geometry().has_volume() {
            true => hits(&second, direction, &first),
            false => hits(&first, -direction, &second),
        };
        !(query::overlaps(&first, &second, PARTED_DISTANCE) || distance > 0.0 && is_heading())
    };
    // A projectile may be set up while it is disabled.
    let is_enabled = |side| body_of(store, side).is_some_and(|body| store.bodies[body].enabled);
    is_enabled(one)
        && is_enabled(other)
        && enabled_colliders(store, one)
            .all(|own| enabled_colliders(store, other).all(|it| is_clear([own, it])))
}

fn send(store: &mut Store, rule: &Rule) {
    store.rules.set(rule);
    store.backend.set_rule(rule);
}

fn sorted([one, other]: [RuleSide; 2]) -> [RuleSide; 2] {
    [one.min(other), one.max(other)]
}

/// The side that is cheaper to renew, and that wakes less. The other may be a whole level.
fn lesser(store: &Store, [one, other]: [RuleSide; 2]) -> RuleSide {
    let size = |side| {
        let body = &store.bodies[body_of(store, side)?];
        let count = if matches!(side, RuleSide::Body(_)) { body.colliders.len() } else { 1 };
        Some((
            body.spec.kind == BodyKind::Fixed,
            !body.is_dynamic(),
            count,
            body.spec.bounding_radius,
        ))
    };
    if one == RuleSide::Material(0) || size(other) < size(one) { other } else { one }
}

fn body_of(store: &Store, side: RuleSide) -> Option<BodyIndex> {
    match side {
        RuleSide::Material(_) => None,
        RuleSide::Body(body) => Some(body),
        RuleSide::Collider(collider) => Some(store.colliders[collider].body.dense()),
    }
}

/// The colliders that `side` stands for, and whose bodies are enabled.
fn enabled_colliders(store: &Store, side: RuleSide) -> impl Iterator<Item = &ColliderRecord> {
    let all: Box<dyn Iterator<Item = &ColliderRecord>> = match side {
        RuleSide::Material(id) => Box::new(
            store
                .colliders
                .iter()
                .filter(move |it| it.def.materials().iter().any(|it| it.id == id)),
        ),
        RuleSide::Body(body) => {
            Box::new(store.bodies[body].colliders.iter().map(|id| &store.colliders[id.dense()]))
        }
        RuleSide::Collider(collider) => Box::new(std::iter::once(&store.colliders[collider])),
    };
    all.filter(|collider| store.bodies[collider.body.dense()].enabled)
}

fn solids(store: &Store, side: RuleSide) -> Vec<ColliderIndex> {
    enabled_colliders(store, side).filter(|it| !it.def.sensor).map(|it| it.id.dense()).collect()
}

fn resolve(store: &Store, pair: ContactPair) -> Result<[RuleSide; 2], Error> {
    let resolve = |side| match side {
        PairSide::Body(body) => store.bodies.resolve(body).map(RuleSide::Body),
        PairSide::Collider(collider) => store.colliders.resolve(collider).map(RuleSide::Collider),
    };
    let sides = match pair {
        ContactPair::Materials([0, 0]) => {
            return Err(Error::invalid(
                "pair",
                "the materials [0, 0]",
                "materials of which one has an id",
            ));
        }
        ContactPair::Materials(ids) => return Ok(ids.map(RuleSide::Material)),
        ContactPair::Between([first, second]) => [resolve(first)?, resolve(second)?],
    };
    match sides.map(|side| body_of(store, side)) {
        [Some(one), Some(other)] if one == other => Err(Error::invalid(
            "pair",
            format_args!("{} twice", store.bodies[one].id),
            "on two bodies",
        )),
        _ => Ok(sides),
    }
}

/// The reverse of [`resolve`].
fn named(store: &Store, sides: [RuleSide; 2]) -> ContactPair {
    let name = |side| match side {
        RuleSide::Body(body) => PairSide::Body(store.bodies[body].id),
        RuleSide::Collider(collider) => PairSide::Collider(store.colliders[collider].id),
        RuleSide::Material(_) => unreachable!("a material pairs only with a material"),
    };
    match sides {
        [RuleSide::Material(first), RuleSide::Material(second)] => {
            ContactPair::materials(first, second)
        }
        _ => ContactPair::Between(sides.map(name)),
    }
}
