//! Colliders, their boxes in the trees, and the pairs that those boxes make.

use std::collections::BTreeMap;

use educe::Educe;
use physics_core::collide::Placed;
use physics_core::contact::RELEASE_DISTANCE;
use physics_core::fallback::prediction::angular_bound;
use physics_core::glam::Vec3;
use physics_core::{Aabb, BodyIndex, ColliderIndex, ColliderSpec, Pair, Proxy, Reused};
use smallvec::SmallVec;

use crate::bodies::Body;
use crate::contacts::{self, Contact, ContactIndex};
use crate::convert::Frame;
use crate::scene::Scene;
use crate::tuning::{BOUNDS_LEAD, BOUNDS_MARGIN};

#[derive(Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Collider {
    pub spec: ColliderSpec,
    /// Its place in its body's list.
    place: usize,
    /// Its box in the tree, which has room to move in.
    pub bounds: Aabb,
    proxy: Proxy,
    /// Its contact with each collider whose box overlaps its own.
    pub contacts: Reused<BTreeMap<ColliderIndex, ContactIndex>>,
}

impl Collider {
    /// Where it is when its body is at `frame`.
    pub fn frame(&self, body: &Body, frame: Frame) -> Frame {
        frame * body.offset * self.spec.pose.into()
    }

    /// How far its surface can advance in `duration` because its body turns.
    pub fn angular_bound(&self, body: &Body, duration: f64) -> f32 {
        let placed = Placed { shape: &self.spec.shape, pose: self.spec.pose };
        let angle = body.twist.angular.length() * duration;
        angular_bound(&placed, body.spec.mass.center, angle as f32)
    }
}

pub fn insert(scene: &mut Scene, index: ColliderIndex, spec: &ColliderSpec) {
    let body = &mut scene.bodies[spec.body];
    let place = body.colliders.len();
    body.colliders.push(index);
    let pose = body.state().pose * spec.pose;
    let bounds = spec.shape.bounds(&pose.centered()).grown(BOUNDS_MARGIN).at(pose.position);
    let proxy = scene.trees.get_mut(body.is_dynamic()).insert(&bounds, index);
    let contacts = Reused::default();
    scene.colliders.insert(index, Collider { spec: spec.clone(), place, bounds, proxy, contacts });
    scene.move_buffer.push(index);
}

pub fn remove(scene: &mut Scene, index: ColliderIndex) {
    while let Some((_, contact)) = scene.colliders[index].contacts.pop_first() {
        contacts::remove(scene, contact);
    }
    let collider = scene.colliders.remove(index);
    let body = &mut scene.bodies[collider.spec.body];
    body.colliders.swap_remove(collider.place);
    if let Some(&moved) = body.colliders.get(collider.place) {
        scene.colliders[moved].place = collider.place;
    }
    scene.trees.get_mut(body.is_dynamic()).remove(collider.proxy);
}

/// Enlarges the proxies of a body's colliders, so that they hold them for the next `duration`.
pub fn fit_bounds(scene: &mut Scene, index: BodyIndex, duration: f64) {
    for place in 0..scene.bodies[index].colliders.len() {
        fit_proxy(scene, scene.bodies[index].colliders[place], duration);
    }
}

/// The same for one collider.
pub fn fit_proxy(scene: &mut Scene, index: ColliderIndex, duration: f64) {
    let collider = &mut scene.colliders[index];
    let body = &scene.bodies[collider.spec.body];
    let translation = scene.clock.translation(body, duration).as_vec3();
    let pose = collider.frame(body, body.frame).pose();
    let needed = (collider.spec.shape.bounds(&pose.centered()))
        .grown(2.0 * RELEASE_DISTANCE + collider.angular_bound(body, duration))
        .swept(translation);
    let lead = if duration > 0.0 { translation * BOUNDS_LEAD } else { Vec3::ZERO };
    // A box that has grown for a fast body shrinks again once that has slowed.
    let largest = needed.grown(4.0 * BOUNDS_MARGIN + 2.0 * lead.length()).at(pose.position);
    let is_loose = duration > 0.0 && !largest.contains(&collider.bounds);
    if is_loose || !collider.bounds.contains(&needed.at(pose.position)) {
        collider.bounds = needed.swept(lead).grown(BOUNDS_MARGIN).at(pose.position);
        scene.trees.get_mut(body.is_dynamic()).update(collider.proxy, &collider.bounds);
        if duration > 0.0 {
            find_pairs(scene, index);
        } else {
            scene.move_buffer.push(index);
        }
    }
}

/// Between steps a collider may yet move again or go, so its pairs are only found now.
pub fn find_buffered_pairs(scene: &mut Scene) {
    let mut moved = std::mem::take(&mut scene.move_buffer);
    moved.sort_unstable();
    moved.dedup();
    for index in moved {
        if scene.colliders.get(index).is_some() {
            find_pairs(scene, index);
        }
    }
}

/// Adds a contact pair for each collider whose box overlaps this one's.
fn find_pairs(scene: &mut Scene, index: ColliderIndex) {
    let collider = &scene.colliders[index];
    let mut found = SmallVec::<[ColliderIndex; 16]>::new();
    let mut visit = |other| {
        let spec = &scene.colliders[other].spec;
        if spec.body != collider.spec.body
            && spec.filter.meets(collider.spec.filter)
            && !scene.rules.ignores(spec, &collider.spec)
            && !collider.contacts.contains_key(&other)
        {
            found.push(other);
        }
    };
    if scene.bodies[collider.spec.body].is_dynamic() {
        scene.trees.overlapping(&collider.bounds, &mut visit);
    } else {
        scene.trees.movable.overlapping(&collider.bounds, visit);
    }
    for other in found {
        let pair = Pair::new(index, other);
        let bodies = [pair.first(), pair.second()].map(|side| scene.colliders[side].spec.body);
        let contact = scene.contacts.add(Contact::new(pair, bodies));
        scene.colliders[index].contacts.insert(other, contact);
        scene.colliders[other].contacts.insert(index, contact);
    }
}

/// The contacts of all of a body's colliders.
pub fn contacts_of(scene: &Scene, body: BodyIndex) -> impl Iterator<Item = ContactIndex> {
    let colliders = scene.bodies[body].colliders.iter();
    colliders.flat_map(|&collider| scene.colliders[collider].contacts.values().copied())
}
