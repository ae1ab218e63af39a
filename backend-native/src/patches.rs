//! The patches of all contacts. Each is linked into an island, and solved, for as long as it lasts.

use physics_core::{
    ColliderIndex, ContactPoint, Geometry, LinkId, Pair, Report, Slots, dense_index,
};

use crate::NativeBackend;
use crate::colouring::{Colouring, Edge, EdgeKind};
use crate::contacts::ContactId;
use crate::patch::Patch;
use crate::workers::Findings;

dense_index!(pub PatchId);

#[derive(Clone)]
pub struct LinkedPatch {
    pub patch: Patch,
    pub touches: bool,
    /// Of the same contact.
    pub next: Option<PatchId>,
    contact: ContactId,
    link: Option<LinkId>,
}

#[derive(Clone, Default)]
pub struct Patches {
    pub all: Slots<PatchId, LinkedPatch>,
    /// Those that began or ceased to touch in this step.
    pub flipped: Findings<PatchId>,
    colouring: Colouring,
}

impl NativeBackend {
    fn patches_of(&self, id: ContactId) -> impl Iterator<Item = (PatchId, &LinkedPatch)> {
        let find = |id: PatchId| (id, &self.patches.all[id]);
        let first = self.contacts.all[id].first_patch.map(find);
        std::iter::successors(first, move |(_, linked)| linked.next.map(find))
    }

    pub(crate) fn points_of(&self, pair: Pair, points: &mut Vec<ContactPoint>) {
        let exists =
            [pair.first(), pair.second()].iter().all(|&it| self.colliders.get(it).is_some());
        if exists && let Some(id) = self.contact_between(pair.second(), pair.first()) {
            let in_order = self.contacts.all[id].colliders[0] == pair.first();
            let found = self.patches_of(id).flat_map(|(_, linked)| linked.patch.points());
            points.extend(found.map(|point| if in_order { point } else { point.flipped() }));
        }
    }

    /// A pair touches while any of its patches does.
    pub(crate) fn report_touches(&mut self, report: &mut Report) {
        report.ended.append(&mut self.contacts.ended);
        let mut flipped = std::mem::take(&mut self.patches.flipped);
        let ids = flipped.drain_sorted(|&id| id);
        ids.as_slice()
            .iter()
            .for_each(|&id| self.contacts.all.prefetch(self.patches.all[id].contact));
        for id in ids {
            let id = self.patches.all[id].contact;
            let touches = self.patches_of(id).any(|(_, linked)| linked.touches);
            let contact = &mut self.contacts.all[id];
            report.note(contact.pair(), std::mem::replace(&mut contact.touching, touches), touches);
        }
        self.patches.flipped = flipped;
    }

    /// Gives a contact one more patch, after those that it has.
    pub(crate) fn add_patch(&mut self, contact: ContactId, patch: Patch) {
        let last = self.patches_of(contact).last().map(|(id, _)| id);
        let record = &self.contacts.all[contact];
        let (bodies, colliders, touches) = (record.bodies, record.colliders, record.touching);
        let linked = LinkedPatch { patch, touches, next: None, contact, link: None };
        let id = self.patches.all.add(linked);
        *self.place_after(contact, last) = Some(id);

        let is_sphere = |&collider: &ColliderIndex| {
            matches!(self.colliders[collider].spec.shape.geometry(), Geometry::Sphere { .. })
        };
        let (has_one_point, bodies) = (colliders.iter().any(is_sphere), bodies.map(Some));
        let edge = Edge {
            kind: if has_one_point { EdgeKind::PointContact } else { EdgeKind::PatchContact },
            colour: self.patches.colouring.take(self.bodies.dynamic(bodies)),
            layout: 0,
            index: id.0,
            bodies: self.bodies.movable(bodies),
        };
        self.patches.all[id].link = Some(self.islands.link(bodies, edge));
    }

    /// Drops all but the first `count` patches of a contact.
    pub(crate) fn keep_patches(&mut self, contact: ContactId, count: usize) {
        let last = self.patches_of(contact).take(count).last().map(|(id, _)| id);
        let mut next = self.place_after(contact, last).take();
        while let Some(id) = next {
            let dropped = self.patches.all.release(id);
            if let Some(edge) = dropped.link.map(|link| self.islands.unlink(link)) {
                self.patches.colouring.release(self.bodies.dynamic(edge.bodies), edge.colour);
            }
            next = dropped.next;
        }
    }

    fn place_after(&mut self, contact: ContactId, patch: Option<PatchId>) -> &mut Option<PatchId> {
        match patch {
            Some(patch) => &mut self.patches.all[patch].next,
            None => &mut self.contacts.all[contact].first_patch,
        }
    }
}
