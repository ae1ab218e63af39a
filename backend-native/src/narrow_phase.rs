//! Brings the patches of each pair up to date, and links into islands those that have points.
//!
//! Most pairs cost almost nothing: each has a slack, which its bodies use up by moving against
//! each other, and its geometry is looked at again only when that has run out.

use arrayvec::ArrayVec;
use glam::Vec3;
use physics_core::collide::{MAX_REGIONS, Regions, predict_cached, predict_surface};
use physics_core::{BodyIndex, ColliderIndex, DenseIndex, Slots};

use crate::NativeBackend;
use crate::bodies::{Activity, Bodies};
use crate::colliders::Collider;
use crate::contacts::{Contact, ContactId};
use crate::encounter::Encounter;
use crate::patch::Patch;
use crate::shared::SharedSlots;
use crate::tuning::GRAIN;
use crate::workers::{Findings, Workers};

/// What must happen to a contact, once the threads are done.
#[derive(Clone, Copy)]
pub enum Change {
    /// It has gained points, or something is moving against its sleeping side.
    Engage,
    /// It has lost its points.
    Disengage,
    /// Its fat boxes have parted.
    Part,
    /// Neither side moves.
    Rest,
}

struct NarrowPhase<'a> {
    bodies: &'a Bodies,
    colliders: &'a Slots<ColliderIndex, Collider>,
    contacts: SharedSlots<'a, ContactId, Contact>,
    changes: &'a Findings<(ContactId, Change)>,
    /// The pairs whose chains are too short, and by how much.
    crowded: &'a Findings<(ContactId, usize)>,
}

impl NativeBackend {
    pub(crate) fn update_contacts(&mut self, workers: Workers) {
        let (mut changes, mut crowded) = Default::default();
        let active = std::mem::take(&mut self.contacts.active);
        self.update_pairs(&active, &changes, &crowded, workers);
        self.contacts.active = active;

        let mut lengthened = Vec::new();
        for (id, lacking) in crowded.drain_sorted(|&(id, _)| id) {
            (0..lacking).for_each(|_| self.contacts.lengthen(id));
            lengthened.push(id);
        }
        self.update_pairs(&lengthened, &changes, &crowded, workers);
        changes.drain_sorted(|&(id, _)| id).for_each(|(id, change)| self.apply(id, change));
    }

    fn update_pairs(
        &mut self,
        pairs: &[ContactId],
        changes: &Findings<(ContactId, Change)>,
        crowded: &Findings<(ContactId, usize)>,
        workers: Workers,
    ) {
        let (bodies, colliders) = (&self.bodies, &self.colliders);
        let contacts = SharedSlots::new(&mut self.contacts.all);
        let phase = NarrowPhase { bodies, colliders, contacts, changes, crowded };
        workers.for_each(pairs, GRAIN, |&id| {
            phase.contacts.update(id, |contact| phase.update(id, contact));
        });
    }

    fn apply(&mut self, id: ContactId, change: Change) {
        match change {
            Change::Engage => {
                if self.contacts.all[id].link.is_none() {
                    self.link_contact(id);
                }
                self.wake_if_asleep(self.contacts.all[id].bodies[1]);
            }
            Change::Disengage => {
                self.end_contact(id);
                self.unlink_contact(id);
            }
            Change::Part => {
                self.end_contact(id);
                self.drop_contact(id);
            }
            Change::Rest => self.contacts.deactivate(id),
        }
    }

    fn wake_if_asleep(&mut self, body: BodyIndex) {
        if self.bodies.activity[body.slot()] == Activity::Asleep {
            self.islands.wake(body);
        }
    }
}

impl NarrowPhase<'_> {
    #[inline]
    fn update(&self, id: ContactId, contact: &mut Contact) {
        let activities = contact.bodies.map(|body| self.bodies.activity[body.slot()]);
        if !activities[0].moves() && !activities[1].moves() {
            return self.changes.push((id, Change::Rest));
        }
        let [first, second] = contact.bodies.map(|body| &self.bodies.travel[body.slot()]);
        contact.slack -= first.last.against(&second.last);
        if contact.slack >= first.next.against(&second.next) {
            self.along_chain(id, contact, |_, member| {
                member.struck = false;
                member.patch.center += Vec3::from(second.last.shift);
            });
        } else if !self.measure(id, contact) {
            return;
        }

        let asleep = activities[1] == Activity::Asleep;
        self.along_chain(id, contact, |id, member| {
            match (member.patch.count > 0, member.link.is_some()) {
                (true, linked) if !linked || asleep => self.changes.push((id, Change::Engage)),
                (false, true) => self.changes.push((id, Change::Disengage)),
                _ => {}
            }
        });
    }

    #[inline]
    fn along_chain(
        &self,
        id: ContactId,
        head: &mut Contact,
        mut visit: impl FnMut(ContactId, &mut Contact),
    ) {
        visit(id, head);
        let mut next = if head.on_surface { head.next } else { None };
        while let Some(id) = next {
            next = self.contacts.update(id, |member| {
                visit(id, member);
                member.next
            });
        }
    }

    /// Makes the patches afresh, where the two colliders will meet in this step. Returns whether
    /// it could.
    #[inline(never)]
    fn measure(&self, id: ContactId, contact: &mut Contact) -> bool {
        let colliders = contact.colliders.map(|collider| &self.colliders[collider]);
        if !colliders[0].fat_bounds.overlaps(&colliders[1].fat_bounds) {
            self.changes.push((id, Change::Part));
            return false;
        }
        let encounter = Encounter::new(colliders, self.bodies);
        if contact.on_surface {
            return self.measure_surface(id, contact, &encounter);
        }
        let [first, second] = colliders.map(Collider::placed);
        let (travel, reach) = (encounter.travel, encounter.reach);
        let (manifold, share) = predict_cached(&first, &second, travel, reach, &mut contact.cache);
        let solid = !manifold.points.is_empty() && encounter.blocks(&manifold, contact);
        contact.slack = encounter.slack(solid, manifold.gap);
        if solid {
            let mut patch = encounter.patch(&manifold, share, 0);
            patch.inherit(&contact.patch);
            (contact.patch, contact.struck) = (patch, encounter.strikes(&manifold));
        } else {
            contact.patch.count = 0;
        }
        true
    }

    #[inline(never)]
    fn measure_surface(&self, id: ContactId, head: &mut Contact, encounter: &Encounter) -> bool {
        let [surface, convex] = encounter.colliders.map(Collider::placed);
        let mut regions = Regions::new();
        let gap =
            predict_surface(&surface, &convex, encounter.travel, encounter.reach, &mut regions);
        regions.retain(|region| encounter.blocks(&region.manifold, head));

        let mut patches = ArrayVec::<Patch, MAX_REGIONS>::new();
        for region in &regions {
            patches.push(encounter.patch(&region.manifold, region.share, region.material_index));
        }
        let mut length = 0;
        self.along_chain(id, head, |_, member| {
            member.patch.bequeath(&mut patches);
            length += 1;
        });
        if length < regions.len() {
            self.crowded.push((id, regions.len() - length));
            return false;
        }

        head.slack = encounter.slack(!regions.is_empty(), gap);
        let (touching, mut fresh) = (head.touching, patches.iter().zip(&regions));
        self.along_chain(id, head, |_, member| match fresh.next() {
            Some((patch, region)) => {
                (member.patch, member.struck) = (*patch, encounter.strikes(&region.manifold));
                // Regions change places along the chain, so each starts from what the pair did.
                member.touches = touching;
            }
            None => member.patch.count = 0,
        });
        true
    }
}
