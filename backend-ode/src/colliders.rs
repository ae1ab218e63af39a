//! Colliders, their boxes in the trees, and the pairs that those boxes make.

use std::collections::BTreeMap;

use physics_core::contact::RELEASE_GAP;
use physics_core::glam::Vec3;
use physics_core::{Aabb, BodyIndex, ColliderIndex, ColliderSpec, Error, Pair, Proxy};
use smallvec::SmallVec;

use crate::OdeBackend;
use crate::bodies::Body;
use crate::contacts::{Contact, ContactIndex};
use crate::convert::Frame;
use crate::engine::Geom;
use crate::tuning::{BOUNDS_LEAD, BOUNDS_MARGIN};

pub struct Collider {
    pub spec: ColliderSpec,
    /// `None` if its contacts are all core's, or if ODE refused it and the next step fails.
    pub geom: Option<Geom>,
    /// Its box in the tree, which has room to move in.
    pub bounds: Aabb,
    proxy: Proxy,
    /// Its contact with each collider whose box overlaps its own.
    pub contacts: BTreeMap<ColliderIndex, ContactIndex>,
}

impl Collider {
    pub fn copy(&self) -> Result<Self, Error> {
        let geom = Geom::new(self.spec.shape.geometry())?;
        Ok(Self { spec: self.spec.clone(), geom, contacts: self.contacts.clone(), ..*self })
    }

    /// Where it is when its body is at `frame`.
    pub fn frame(&self, body: &Body, frame: Frame) -> Frame {
        frame * body.offset * self.spec.pose.into()
    }

    /// How far its surface can advance in `duration` because its body turns.
    pub fn swing(&self, body: &Body, duration: f64) -> f32 {
        let center = self.spec.pose.inverse_transform_point(body.spec.mass.center);
        // No turn moves a point by more than twice its distance from the axis.
        let turn = (body.twist.angular.length() * duration).min(2.0);
        self.spec.shape.geometry().swing_about(center) * turn as f32
    }
}

impl OdeBackend {
    pub(crate) fn add_collider(&mut self, index: ColliderIndex, spec: &ColliderSpec) {
        let geom = Geom::new(spec.shape.geometry())
            .map_err(|error| self.failure = Some(error))
            .ok()
            .flatten();
        let body = &mut self.bodies[spec.body];
        body.colliders.push(index);
        let bounds = spec.shape.bounds(&(body.state().pose * spec.pose)).grown(BOUNDS_MARGIN);
        let proxy = self.trees.of_kind(body.is_dynamic()).insert(&bounds, index);
        let contacts = BTreeMap::new();
        self.colliders
            .insert(index, Collider { spec: spec.clone(), geom, bounds, proxy, contacts });
        self.find_pairs(index);
    }

    pub(crate) fn drop_collider(&mut self, index: ColliderIndex) {
        while let Some((_, contact)) = self.colliders[index].contacts.pop_first() {
            self.drop_contact(contact);
        }
        let collider = self.colliders.remove(index);
        let body = &mut self.bodies[collider.spec.body];
        body.colliders.retain(|other| *other != index);
        self.trees.of_kind(body.is_dynamic()).remove(collider.proxy);
    }

    /// Makes the boxes of a body's colliders hold them for the next `duration`.
    pub(crate) fn fit_bounds(&mut self, index: BodyIndex, duration: f64) {
        for position in 0..self.bodies[index].colliders.len() {
            let body = &self.bodies[index];
            let index = body.colliders[position];
            let collider = &mut self.colliders[index];
            let travel = self.clock.travel(body, duration).as_vec3();
            let needed = (collider.spec.shape.bounds(&collider.frame(body, body.frame).pose()))
                .grown(2.0 * RELEASE_GAP + collider.swing(body, duration))
                .swept(travel);
            let lead = if duration > 0.0 { travel * BOUNDS_LEAD } else { Vec3::ZERO };
            // A box that has grown for a fast body shrinks again once that has slowed.
            let slack = 4.0 * BOUNDS_MARGIN + 2.0 * lead.length();
            let is_loose = duration > 0.0 && !needed.grown(slack).contains(&collider.bounds);
            if is_loose || !collider.bounds.contains(&needed) {
                collider.bounds = needed.swept(lead).grown(BOUNDS_MARGIN);
                self.trees.of_kind(body.is_dynamic()).update(collider.proxy, &collider.bounds);
                self.find_pairs(index);
            }
        }
    }

    /// Gives a collider a contact with each one that it may meet within its box.
    fn find_pairs(&mut self, index: ColliderIndex) {
        let collider = &self.colliders[index];
        let mut found = SmallVec::<[ColliderIndex; 16]>::new();
        let mut visit = |other| {
            let spec = &self.colliders[other].spec;
            if spec.body != collider.spec.body
                && spec.filter.meets(collider.spec.filter)
                && !collider.contacts.contains_key(&other)
            {
                found.push(other);
            }
        };
        if self.bodies[collider.spec.body].is_dynamic() {
            self.trees.overlapping(&collider.bounds, &mut visit);
        } else {
            self.trees.dynamic.overlapping(&collider.bounds, visit);
        }
        for other in found {
            let pair = Pair::new(index, other);
            let bodies = [pair.first(), pair.second()].map(|side| self.colliders[side].spec.body);
            let contact = self.contacts.add(Contact::new(pair, bodies));
            self.colliders[index].contacts.insert(other, contact);
            self.colliders[other].contacts.insert(index, contact);
        }
    }

    /// The contacts of all of a body's colliders.
    pub(crate) fn contacts_of(&self, body: BodyIndex) -> impl Iterator<Item = ContactIndex> {
        let colliders = self.bodies[body].colliders.iter();
        colliders.flat_map(|&collider| self.colliders[collider].contacts.values().copied())
    }
}
