//! Checks a world that was read from a file.
//!
//! The parallel loops are sound only if each body, collider, pair, manifold and joint has one owner,
//! and no body has two edges of one colour. So no file may claim otherwise.

use physics_core::{BodyIndex, BodyKind, CowVec, DenseIndex, JointIndex};

use super::graph::{Edge, EdgeKind, OVERFLOW};
use super::{ManifoldId, World};

impl World {
    /// `None` unless every reference between its parts is answered by one back.
    pub fn validate(&self) -> Option<()> {
        validate_bodies(self)?;
        validate_pairs(self)?;
        validate_graph(self)
    }
}

fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}

/// Whether `listed` names each of `count` things once, given that it names no others.
fn is_each_once(listed: impl Iterator<Item = impl DenseIndex>, count: usize) -> bool {
    let mut slots = Vec::from_iter(listed.map(DenseIndex::slot));
    slots.sort_unstable();
    slots.len() == count && slots.is_sorted_by(|one, next| one < next)
}

fn validate_bodies(World { bodies, colliders, proxies, graph, .. }: &World) -> Option<()> {
    for (index, body) in bodies.all.iter() {
        require(body.is_dynamic() == graph.islands.contains(index))?;
        for (place, &own) in (0..).zip(&body.colliders) {
            require(colliders.get(own).is_some_and(|it| {
                (it.spec.body, it.kind, it.place) == (index, body.spec.kind, place)
            }))?;
        }
    }
    let owned = bodies.all.iter().flat_map(|(_, body)| body.colliders.iter().copied());
    require(is_each_once(owned, colliders.iter().count()))?;
    for (tree, is_fixed) in [(&proxies.trees.fixed, true), (&proxies.trees.movable, false)] {
        let own = colliders.iter().filter(|(_, it)| (it.kind == BodyKind::Fixed) == is_fixed);
        require(tree.has_just(own.map(|(index, collider)| (collider.proxy, index))))?;
    }
    Some(())
}

fn validate_pairs(World { colliders, pairs, manifolds, .. }: &World) -> Option<()> {
    require(pairs.all.is_consistent() && pairs.triangle_caches.is_consistent())?;
    let (total, mut listed) = (manifolds.all.iter().count(), 0);
    for (id, pair) in pairs.all.iter() {
        for side in 0..2 {
            let collider = colliders.get(pair.colliders[side])?;
            let entry = *collider.pairs.get(pair.positions[side] as usize)?;
            require(
                collider.spec.body == pair.bodies[side] && entry == (id, pair.colliders[1 - side]),
            )?;
        }
        require(pair.bodies[0] != pair.bodies[1])?;
        require(colliders[pair.colliders[1]].kind == BodyKind::Dynamic)?;
        require(pair.triangle_cache.is_none_or(|it| pairs.triangle_caches.get(it).is_some()))?;
        if let Some(position) = pair.active_position {
            let active = pairs.active.get(position as usize)?;
            require((active.pair, active.bodies) == (id, pair.bodies))?;
        }
        let mut next = pair.first_manifold;
        while let Some(manifold) = next {
            let node = manifolds.all.get(manifold)?;
            (next, listed) = (node.next, listed + 1);
            require(node.pair == id && listed <= total)?;
        }
    }
    require(colliders.iter().all(|(_, it)| it.obstacle_count as usize <= it.pairs.len()))?;
    let all = || pairs.all.iter().map(|(_, pair)| pair);
    let entries: usize = colliders.iter().map(|(_, collider)| collider.pairs.len()).sum();
    require(listed == total && manifolds.all.is_consistent() && entries == 2 * all().count())?;
    require(all().filter_map(|pair| pair.active_position).count() == pairs.active.len())?;
    require(is_each_once(
        all().filter_map(|it| it.triangle_cache),
        pairs.triangle_caches.iter().count(),
    ))
}

fn validate_graph(world: &World) -> Option<()> {
    let World { bodies, pairs, manifolds, joints, graph, .. } = world;
    require(graph.islands.is_consistent())?;
    require(graph.islands.members().all(|body| bodies.all.get(body).is_some()))?;
    let mut colours = [(); 2].map(|()| vec![0_u64; bodies.all.places().len()]);
    let mut count = 0;
    for (link, members, edge) in graph.islands.links() {
        let (own_link, ends) = if edge.kind.is_contact() {
            let node = manifolds.all.get(ManifoldId(edge.index))?;
            (node.link?, pairs.all[node.pair].bodies.map(Some))
        } else {
            let joint = joints.all.get(JointIndex(edge.index))?;
            require(joint.rows.is_some() == (edge.kind == EdgeKind::GenericJoint))?;
            require(joint.machine().is_none_or(|it| it.joint.spec.joint.bodies == joint.bodies))?;
            (joint.link, joint.bodies)
        };
        require(own_link == link && ends[0] != ends[1] && edge.colour <= OVERFLOW)?;
        validate_ends(world, edge, ends, members, &mut colours)?;
        count += 1;
    }
    require(count == manifolds.all.iter().count() + joints.all.iter().count())?;
    let is_noted = |(found, noted): (&Vec<u64>, &CowVec<u64>)| {
        found.iter().enumerate().all(|(slot, &used)| noted.get(slot).map_or(0, |it| *it) == used)
    };
    require(colours.iter().zip(&graph.colours).all(is_noted))
}

/// `members` are the bodies that the islands have for `edge`, and `ends` those that it really joins.
fn validate_ends(
    world: &World,
    edge: &Edge,
    ends: [Option<BodyIndex>; 2],
    members: [BodyIndex; 2],
    colours: &mut [Vec<u64>; 2],
) -> Option<()> {
    require(members.iter().all(|&member| ends.contains(&Some(member))))?;
    for (end, movable) in ends.into_iter().zip(edge.bodies) {
        let kind =
            end.map_or(Some(BodyKind::Fixed), |it| Some(world.bodies.all.get(it)?.spec.kind))?;
        require(movable == end.filter(|_| kind != BodyKind::Fixed))?;
        if let Some(body) = end.filter(|_| kind == BodyKind::Dynamic) {
            let used = &mut colours[usize::from(edge.kind.is_contact())][body.slot()];
            let bit = 1_u64.checked_shl(edge.colour.into()).unwrap_or(0);
            require(members.contains(&body) && *used & bit == 0)?;
            *used |= bit;
        }
    }
    Some(())
}
