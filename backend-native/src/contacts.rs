//! Pairs of colliders whose boxes overlap in the broad phase. They persist from step to step.

use physics_core::{
    BodyIndex, BodyKind, ColliderIndex, ContactPoint, Geometry, LinkId, Pair, Slots, dense_index,
};
use rustc_hash::FxHashMap;

use crate::NativeBackend;
use crate::colouring::{Colouring, Edge, EdgeKind};
use crate::narrow_phase::Change;
use crate::patch::Patch;
use crate::workers::Findings;

dense_index!(pub ContactId);

/// In the order of the fields, so that a contact which is kept costs one cache line.
#[repr(C, align(64))]
pub struct Contact {
    /// The second is dynamic, and the smaller if both are.
    pub bodies: [BodyIndex; 2],
    pub colliders: [ColliderIndex; 2],
    /// How much farther the two may move against each other before the patch is out of date.
    pub slack: f32,
    /// It is linked into an island, and solved, while its patch has points.
    pub link: Option<LinkId>,
    /// Whether its beginning has been reported and its end has not.
    pub touching: bool,
    /// Whether its sides run into each other in this step.
    pub struck: bool,
    pub patch: Patch,
    /// Its place in the list of each collider.
    places: [u32; 2],
    /// Its place among the active contacts.
    active: Option<u32>,
}

impl Contact {
    pub fn pair(&self) -> Pair {
        Pair::new(self.colliders[0], self.colliders[1])
    }
}

#[derive(Default)]
pub struct Contacts {
    pub all: Slots<ContactId, Contact>,
    /// Those that the narrow phase looks at. It drops any whose bodies are both still.
    pub active: Vec<ContactId>,
    /// The ends to report in the next step.
    pub ended: Vec<Pair>,
    pub changes: Findings<(ContactId, Change)>,
    by_pair: FxHashMap<Pair, ContactId>,
    colouring: Colouring,
}

impl Contacts {
    #[inline]
    pub fn contains(&self, pair: Pair) -> bool {
        self.by_pair.contains_key(&pair)
    }

    pub fn points(&self, pair: Pair, points: &mut Vec<ContactPoint>) {
        if let Some(&id) = self.by_pair.get(&pair) {
            let contact = &self.all[id];
            let in_order = contact.colliders[0] == pair.first();
            points.extend(
                contact.patch.points().map(|point| if in_order { point } else { point.flipped() }),
            );
        }
    }

    pub fn activate(&mut self, id: ContactId) {
        self.all[id].active.get_or_insert_with(|| {
            self.active.push(id);
            self.active.len() as u32 - 1
        });
    }

    pub fn deactivate(&mut self, id: ContactId) {
        if let Some(place) = self.all[id].active.take() {
            self.active.swap_remove(place as usize);
            if let Some(&moved) = self.active.get(place as usize) {
                self.all[moved].active = Some(place);
            }
        }
    }
}

impl NativeBackend {
    pub(crate) fn add_contact(&mut self, pair: Pair) {
        let mut colliders = [pair.first(), pair.second()];
        let [one, other] = colliders.map(|collider| {
            let collider = &self.colliders[collider];
            (collider.kind != BodyKind::Dynamic, self.bodies.all[collider.spec.body].spec.reach)
        });
        if one < other {
            colliders.reverse();
        }
        let id = self.contacts.all.add(Contact {
            bodies: colliders.map(|collider| self.colliders[collider].spec.body),
            colliders,
            slack: f32::NEG_INFINITY,
            link: None,
            touching: false,
            struck: false,
            patch: Patch::default(),
            places: colliders.map(|collider| self.colliders[collider].contacts.len() as u32),
            active: None,
        });
        colliders.into_iter().for_each(|collider| self.colliders[collider].contacts.push(id));
        self.contacts.by_pair.insert(pair, id);
        self.contacts.activate(id);
    }

    /// Forgets a contact without reporting its end.
    pub(crate) fn drop_contact(&mut self, id: ContactId) {
        self.unlink_contact(id);
        self.contacts.deactivate(id);
        let contact = self.contacts.all.release(id);
        self.contacts.by_pair.remove(&contact.pair());
        for (collider, place) in contact.colliders.into_iter().zip(contact.places) {
            let list = &mut self.colliders[collider].contacts;
            list.swap_remove(place as usize);
            if let Some(&moved) = list.get(place as usize) {
                let moved = &mut self.contacts.all[moved];
                moved.places[usize::from(moved.colliders[1] == collider)] = place;
            }
        }
    }

    pub(crate) fn link_contact(&mut self, id: ContactId) {
        let contact = &self.contacts.all[id];
        let bodies = contact.bodies.map(Some);
        let is_sphere = |&collider: &ColliderIndex| {
            matches!(self.colliders[collider].spec.shape.geometry(), Geometry::Sphere { .. })
        };
        let edge = Edge {
            kind: if contact.colliders.iter().any(is_sphere) {
                EdgeKind::PointContact
            } else {
                EdgeKind::PatchContact
            },
            colour: self.contacts.colouring.take(self.bodies.dynamic(bodies)),
            index: id.0,
            bodies: self.bodies.movable(bodies),
        };
        self.contacts.all[id].link = Some(self.islands.link(bodies, edge));
    }

    pub(crate) fn unlink_contact(&mut self, id: ContactId) {
        if let Some(link) = self.contacts.all[id].link.take() {
            let edge = self.islands.unlink(link);
            self.contacts.colouring.release(self.bodies.dynamic(edge.bodies), edge.colour);
        }
    }

    /// Has the end of a contact reported, if it touches.
    pub(crate) fn end_contact(&mut self, id: ContactId) {
        let contact = &mut self.contacts.all[id];
        if std::mem::take(&mut contact.touching) {
            self.contacts.ended.push(contact.pair());
        }
    }

    pub(crate) fn end_contacts_between(&mut self, [one, other]: [BodyIndex; 2]) {
        let contacts = self.bodies.all[one]
            .colliders
            .iter()
            .flat_map(|&collider| &self.colliders[collider].contacts);
        let between: Vec<_> =
            contacts.copied().filter(|&id| self.contacts.all[id].bodies.contains(&other)).collect();
        for id in between {
            self.end_contact(id);
            self.drop_contact(id);
        }
    }

    /// Has the patches of a collider made afresh.
    pub(crate) fn expire_contacts(&mut self, collider: ColliderIndex) {
        for &id in &self.colliders[collider].contacts {
            self.contacts.all[id].slack = f32::NEG_INFINITY;
        }
    }

    /// Gives the narrow phase the contacts of a body that begins to move.
    pub(crate) fn rouse_contacts(&mut self, body: BodyIndex) {
        for &collider in &self.bodies.all[body].colliders {
            self.colliders[collider].contacts.iter().for_each(|&id| self.contacts.activate(id));
        }
    }
}
