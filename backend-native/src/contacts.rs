//! Pairs of colliders whose boxes overlap in the broad phase. They persist from step to step.

use physics_core::collide::{Cache, Vicinity};
use physics_core::{BodyIndex, BodyKind, ColliderIndex, Pair, Slots, dense_index};

use crate::NativeBackend;
use crate::narrow_phase::Outcomes;
use crate::patches::PatchId;

dense_index!(pub ContactId);
dense_index!(pub VicinityId);

/// A collider with more contacts than this may be a floor, whose list is slow to search.
const SHORT_LIST: usize = 48;

#[derive(Clone)]
pub struct Contact {
    /// The second is dynamic, and the smaller if both are.
    pub bodies: [BodyIndex; 2],
    pub colliders: [ColliderIndex; 2],
    /// Most have none, and only one with a mesh can have several.
    pub first_patch: Option<PatchId>,
    /// Whether its beginning has been reported and its end has not.
    pub touching: bool,
    pub cache: Cache,
    /// If the first collider is made of triangles.
    pub vicinity: Option<VicinityId>,
    /// Its place in the list of each collider.
    places: [u32; 2],
    /// Its place among the watches.
    watch: Option<u32>,
}

impl Contact {
    pub fn pair(&self) -> Pair {
        Pair::new(self.colliders[0], self.colliders[1])
    }
}

/// All that each step needs of a contact whose bodies have hardly moved against each other.
#[derive(Clone, Copy)]
pub struct Watch {
    pub contact: ContactId,
    pub bodies: [BodyIndex; 2],
    /// How much farther they may move before the contact is out of date.
    pub slack: f32,
}

#[derive(Clone, Default)]
pub struct Contacts {
    pub all: Slots<ContactId, Contact>,
    pub vicinities: Slots<VicinityId, Vicinity>,
    /// The narrow phase drops any whose bodies are both still.
    pub watches: Vec<Watch>,
    /// The ends to report in the next step.
    pub ended: Vec<Pair>,
    pub outcomes: Outcomes,
}

impl Contacts {
    fn watch(&mut self, id: ContactId) {
        let contact = &mut self.all[id];
        contact.watch.get_or_insert_with(|| {
            self.watches.push(Watch { contact: id, bodies: contact.bodies, slack: f32::MIN });
            self.watches.len() as u32 - 1
        });
    }

    pub fn unwatch(&mut self, id: ContactId) {
        if let Some(place) = self.all[id].watch.take() {
            self.watches.swap_remove(place as usize);
            if let Some(moved) = self.watches.get(place as usize) {
                self.all[moved.contact].watch = Some(place);
            }
        }
    }

    /// Has its end reported, if it touches.
    pub fn end(&mut self, id: ContactId) {
        let contact = &mut self.all[id];
        if std::mem::take(&mut contact.touching) {
            self.ended.push(contact.pair());
        }
    }
}

impl NativeBackend {
    #[inline]
    pub(crate) fn contact_between(
        &self,
        mut one: ColliderIndex,
        mut other: ColliderIndex,
    ) -> Option<ContactId> {
        let length = |collider: ColliderIndex| self.colliders[collider].contacts.len();
        if length(one) > SHORT_LIST && length(other) < length(one) {
            (one, other) = (other, one);
        }
        self.colliders[one].contacts.iter().find(|entry| entry.1 == other).map(|entry| entry.0)
    }

    pub(crate) fn add_contact(&mut self, pair: Pair) {
        let mut colliders = [pair.first(), pair.second()];
        let [one, other] = colliders.map(|collider| {
            let collider = &self.colliders[collider];
            (collider.kind != BodyKind::Dynamic, self.bodies.all[collider.spec.body].spec.reach)
        });
        if one < other {
            colliders.reverse();
        }
        let is_on_surface = self.colliders[colliders[0]].is_surface();
        let id = self.contacts.all.add(Contact {
            bodies: colliders.map(|collider| self.colliders[collider].spec.body),
            colliders,
            first_patch: None,
            touching: false,
            cache: Cache::default(),
            vicinity: is_on_surface.then(|| self.contacts.vicinities.add(Vicinity::default())),
            places: colliders.map(|collider| self.colliders[collider].contacts.len() as u32),
            watch: None,
        });
        self.colliders[colliders[0]].contacts.push((id, colliders[1]));
        self.colliders[colliders[1]].contacts.push((id, colliders[0]));
        self.contacts.watch(id);
    }

    /// Forgets a contact without reporting its end.
    pub(crate) fn drop_contact(&mut self, id: ContactId) {
        self.keep_patches(id, 0);
        self.contacts.unwatch(id);
        let contact = self.contacts.all.release(id);
        contact.vicinity.map(|vicinity| self.contacts.vicinities.release(vicinity));
        for (collider, place) in contact.colliders.into_iter().zip(contact.places) {
            let list = &mut self.colliders[collider].contacts;
            list.swap_remove(place as usize);
            if let Some(&(moved, _)) = list.get(place as usize) {
                let moved = &mut self.contacts.all[moved];
                moved.places[usize::from(moved.colliders[1] == collider)] = place;
            }
        }
    }

    pub(crate) fn end_contacts_between(&mut self, [one, other]: [BodyIndex; 2]) {
        let colliders = self.bodies.all[one].colliders.iter();
        let contacts = colliders.flat_map(|&collider| &self.colliders[collider].contacts);
        let ids = contacts.map(|&(id, _)| id);
        for id in Vec::from_iter(ids.filter(|&id| self.contacts.all[id].bodies.contains(&other))) {
            self.contacts.end(id);
            self.drop_contact(id);
        }
    }

    /// Has the patches of a collider made afresh, as they are for any contact that is roused.
    pub(crate) fn expire_contacts(&mut self, collider: ColliderIndex) {
        for &(id, _) in &self.colliders[collider].contacts {
            if let Some(place) = self.contacts.all[id].watch {
                self.contacts.watches[place as usize].slack = f32::MIN;
            }
        }
    }

    /// Gives the narrow phase the contacts of a body that begins to move.
    pub(crate) fn rouse_contacts(&mut self, body: BodyIndex) {
        for &collider in &self.bodies.all[body].colliders {
            self.colliders[collider].contacts.iter().for_each(|&(id, _)| self.contacts.watch(id));
        }
    }
}
