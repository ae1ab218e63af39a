//! Brings the patch of each pair up to date, and links into islands those that have points.
//!
//! Most pairs cost almost nothing: each has a slack, which its bodies use up by moving against
//! each other, and its geometry is looked at again only when that has run out.

use glam::Vec3;
use physics_core::collide::predict;
use physics_core::{BodyIndex, ColliderIndex, DenseIndex, Slots};

use crate::NativeBackend;
use crate::bodies::{Activity, Bodies};
use crate::colliders::Collider;
use crate::contacts::Contact;
use crate::patch::{Meeting, Patch};
use crate::shared::SharedSlots;
use crate::tuning::{GRAIN, MAX_SPIN_MARGIN, REUSE_SHARE};
use crate::workers::Workers;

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

impl NativeBackend {
    pub(crate) fn update_contacts(&mut self, workers: Workers) {
        let mut changes = std::mem::take(&mut self.contacts.changes);
        let contacts = SharedSlots::new(&mut self.contacts.all);
        workers.for_each(&self.contacts.active, GRAIN, |&id| {
            if let Some(change) =
                contacts.update(id, |contact| update(contact, &self.bodies, &self.colliders))
            {
                changes.push((id, change));
            }
        });

        for (id, change) in changes.drain_sorted(|&(id, _)| id) {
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
        self.contacts.changes = changes;
    }

    fn wake_if_asleep(&mut self, body: BodyIndex) {
        if self.bodies.activity[body.slot()] == Activity::Asleep {
            self.islands.wake(body);
        }
    }
}

#[inline]
fn update(
    contact: &mut Contact,
    bodies: &Bodies,
    colliders: &Slots<ColliderIndex, Collider>,
) -> Option<Change> {
    let activities = contact.bodies.map(|body| bodies.activity[body.slot()]);
    if !activities[0].moves() && !activities[1].moves() {
        return Some(Change::Rest);
    }
    let [first, second] = contact.bodies.map(|body| &bodies.travel[body.slot()]);
    contact.slack -= first.last.against(&second.last);
    if contact.slack >= first.next.against(&second.next) {
        contact.struck = false;
        contact.patch.center += Vec3::from(second.last.shift);
    } else {
        let colliders = contact.colliders.map(|collider| &colliders[collider]);
        if !colliders[0].fat_bounds.overlaps(&colliders[1].fat_bounds) {
            return Some(Change::Part);
        }
        measure(contact, bodies, colliders);
    }

    match (contact.patch.count > 0, contact.link.is_some()) {
        (true, linked) if !linked || activities[1] == Activity::Asleep => Some(Change::Engage),
        (false, true) => Some(Change::Disengage),
        _ => None,
    }
}

/// Makes the patch afresh, where the two colliders will meet in this step.
#[inline(never)]
fn measure(contact: &mut Contact, bodies: &Bodies, [first, second]: [&Collider; 2]) {
    let moves = contact.bodies.map(|body| bodies.travel[body.slot()].next);
    let travel = Vec3::from(moves[1].shift - moves[0].shift);
    let margin = first.margin.min(second.margin);
    let spin_margin = (moves[0].swing + moves[1].swing).min(MAX_SPIN_MARGIN);
    let (manifold, share) =
        predict(&first.placed(), &second.placed(), travel, margin + spin_margin);

    contact.slack = REUSE_SHARE * margin;
    if manifold.points.is_empty() {
        contact.slack = manifold.gap - 0.5 * margin;
        contact.patch.count = 0;
        return;
    }
    contact.struck = -travel.dot(manifold.normal) > manifold.gap.max(0.0) + contact.slack;
    let centers = contact.bodies.map(|body| bodies.all[body].center);
    let meeting = Meeting {
        centers: [centers[0], centers[1] + travel * share],
        closing: -travel.dot(manifold.normal) * share,
        drift: Vec3::from(moves[0].shift) * share,
    };
    let materials = [&first.spec.material, &second.spec.material];
    let mut patch = Patch::new(
        &manifold,
        &meeting,
        materials[0].friction_with(materials[1]),
        materials[0].restitution_with(materials[1]),
    );
    patch.inherit(&contact.patch);
    contact.patch = patch;
}
