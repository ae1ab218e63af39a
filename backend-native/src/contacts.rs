//! Pairs of colliders whose boxes overlap in the broad phase. They persist from step to step.
//!
//! A contact holds one patch. A pair with a mesh may need several, so its contact heads a chain
//! of more. The solver takes them all alike; everything else knows only the head.

use physics_core::collide::Cache;
use physics_core::{
    BodyIndex, BodyKind, ColliderIndex, ContactPoint, Geometry, LinkId, Pair, Report, Slots,
    dense_index,
};
use rustc_hash::FxHashMap;

use crate::NativeBackend;
use crate::colouring::{Colouring, Edge, EdgeKind};
use crate::patch::Patch;
use crate::workers::Findings;

dense_index!(pub ContactId);

/// In the order of the fields, so that a contact which is kept costs one cache line.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct Contact {
    /// The second is dynamic, and the smaller if both are.
    pub bodies: [BodyIndex; 2],
    pub colliders: [ColliderIndex; 2],
    /// How much farther the two may move against each other before the patch is out of date.
    pub slack: f32,
    /// It is linked into an island, and solved, while its patch has points.
    pub link: Option<LinkId>,
    /// Whether the pair's beginning has been reported and its end has not.
    pub touching: bool,
    /// Whether this patch touches.
    pub touches: bool,
    /// Whether the first collider is made of triangles.
    pub on_surface: bool,
    /// Whether its sides run into each other in this step.
    pub struck: bool,
    pub patch: Patch,
    pub cache: Cache,
    /// Of its chain, unless it is that itself.
    head: Option<ContactId>,
    pub next: Option<ContactId>,
    /// Its place in the list of each collider.
    places: [u32; 2],
    /// Its place among the active contacts.
    active: Option<u32>,
}

impl Contact {
    fn new(bodies: [BodyIndex; 2], colliders: [ColliderIndex; 2]) -> Self {
        Self {
            bodies,
            colliders,
            slack: f32::NEG_INFINITY,
            link: None,
            touching: false,
            touches: false,
            on_surface: false,
            struck: false,
            patch: Patch::default(),
            cache: Cache::default(),
            head: None,
            next: None,
            places: [0; 2],
            active: None,
        }
    }

    pub fn pair(&self) -> Pair {
        Pair::new(self.colliders[0], self.colliders[1])
    }
}

#[derive(Clone, Default)]
pub struct Contacts {
    pub all: Slots<ContactId, Contact>,
    /// Those that the narrow phase looks at. It drops any whose bodies are both still.
    pub active: Vec<ContactId>,
    /// The ends to report in the next step.
    pub ended: Vec<Pair>,
    /// Those whose patch began or ceased to touch in this step.
    pub flipped: Findings<ContactId>,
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
            let in_order = self.all[id].colliders[0] == pair.first();
            let found = self.chain(id).flat_map(|member| member.patch.points());
            points.extend(found.map(|point| if in_order { point } else { point.flipped() }));
        }
    }

    fn chain(&self, head: ContactId) -> impl Iterator<Item = &Contact> {
        std::iter::successors(Some(&self.all[head]), |member| member.next.map(|id| &self.all[id]))
    }

    /// Gives a pair room for another patch.
    pub fn lengthen(&mut self, head: ContactId) {
        let Contact { bodies, colliders, next, .. } = self.all[head];
        let member = Contact { head: Some(head), next, ..Contact::new(bodies, colliders) };
        self.all[head].next = Some(self.all.add(member));
    }

    /// A pair touches while any of its patches does.
    pub fn report(&mut self, report: &mut Report) {
        report.ended.append(&mut self.ended);
        let mut flipped = std::mem::take(&mut self.flipped);
        for id in flipped.drain_sorted(|&id| id) {
            let head = self.all[id].head.unwrap_or(id);
            let touches = self.chain(head).any(|member| member.touches);
            let head = &mut self.all[head];
            report.note(head.pair(), std::mem::replace(&mut head.touching, touches), touches);
        }
        self.flipped = flipped;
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
            on_surface: self.colliders[colliders[0]].is_surface(),
            places: colliders.map(|collider| self.colliders[collider].contacts.len() as u32),
            ..Contact::new(colliders.map(|collider| self.colliders[collider].spec.body), colliders)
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
        let mut next = contact.next;
        while let Some(member) = next {
            self.unlink_contact(member);
            next = self.contacts.all.release(member).next;
        }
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
        self.bodies.brace(bodies);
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
        contact.touches = false;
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
