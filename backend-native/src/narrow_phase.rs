//! Brings the patches of each contact up to date.
//!
//! Most contacts cost almost nothing: each has a slack, which its bodies use up by moving against
//! each other, and its geometry is looked at again only when that has run out.

use std::mem::take;
use std::ops::Range;

use arrayvec::ArrayVec;
use physics_core::collide::{
    MAX_REGIONS, Regions, Vicinity, predict_cached, predict_surface_cached,
};
use physics_core::prefetch::{AHEAD, warm};
use physics_core::{BodyIndex, ColliderIndex, DenseIndex, Slots};

use crate::NativeBackend;
use crate::bodies::{Activity, Bodies};
use crate::colliders::Collider;
use crate::contacts::{Contact, ContactId, VicinityId, Watch};
use crate::encounter::Encounter;
use crate::patch::Patch;
use crate::patches::{LinkedPatch, PatchId};
use crate::shared::{Shared, SharedSlots};
use crate::tuning::GRAIN;
use crate::workers::{Findings, Workers};

/// The watches are gone through this many at a time, and then the stale ones among them measured.
const ROUND: usize = 512;
/// New patches are put in place after this many, so that a world's first step hoards few.
const SITTING: usize = 8192;

/// What must happen to contacts, once the threads are done.
#[derive(Clone, Default)]
pub struct Outcomes {
    changes: Findings<(ContactId, Change)>,
    /// New patches, each with its place among its contact's.
    births: Findings<(ContactId, usize, Patch)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    /// It needs only this many of its patches.
    Shrink(usize),
    /// Something is moving against its sleeping side.
    Wake,
    /// Its fat boxes have parted.
    Part,
    /// Neither side moves.
    Rest,
}

struct NarrowPhase<'a> {
    bodies: &'a Bodies,
    colliders: &'a Slots<ColliderIndex, Collider>,
    watches: Shared<'a, Watch>,
    contacts: SharedSlots<'a, ContactId, Contact>,
    vicinities: SharedSlots<'a, VicinityId, Vicinity>,
    patches: SharedSlots<'a, PatchId, LinkedPatch>,
    outcomes: &'a Outcomes,
}

impl NativeBackend {
    pub(crate) fn update_contacts(&mut self, workers: Workers) {
        let (mut outcomes, count) =
            (take(&mut self.contacts.outcomes), self.contacts.watches.len());
        warm(&self.bodies.travel, count);
        for first in (0..count).step_by(SITTING) {
            self.review_watches(first..count.min(first + SITTING), &outcomes, workers);
            let mut births = outcomes.births.drain_sorted(|&(id, place, _)| (id, place));
            while let Some((id, _, patch)) = births.next() {
                self.prefetch_for_change(|ahead| Some(births.as_slice().get(ahead)?.0));
                self.add_patch(id, patch);
            }
        }
        let mut changes = outcomes.changes.drain_sorted(|&change| change);
        while let Some((id, change)) = changes.next() {
            self.prefetch_for_change(|ahead| Some(changes.as_slice().get(ahead)?.0));
            self.apply(id, change);
        }
        drop(changes);
        self.contacts.outcomes = outcomes;
    }

    fn review_watches(&mut self, places: Range<usize>, outcomes: &Outcomes, workers: Workers) {
        let phase = NarrowPhase {
            bodies: &self.bodies,
            colliders: &self.colliders,
            watches: Shared::new(&mut self.contacts.watches[places.clone()]),
            contacts: SharedSlots::new(&mut self.contacts.all),
            vicinities: SharedSlots::new(&mut self.contacts.vicinities),
            patches: SharedSlots::new(&mut self.patches.all),
            outcomes,
        };
        workers.split(places.len(), GRAIN / 2, |range| {
            range.clone().step_by(ROUND).for_each(|at| phase.round(at..range.end.min(at + ROUND)));
        });
    }

    /// `coming` gives the contact that is so many changes ahead.
    #[inline]
    fn prefetch_for_change(&self, coming: impl Fn(usize) -> Option<ContactId>) {
        coming(AHEAD).inspect(|&later| self.contacts.all.prefetch(later));
        if let Some(contact) = coming(AHEAD / 2).and_then(|soon| self.contacts.all.get(soon)) {
            contact.colliders.into_iter().for_each(|collider| self.colliders.prefetch(collider));
            contact.bodies.into_iter().for_each(|body| self.bodies.all.prefetch(body));
            contact.first_patch.inspect(|&patch| self.patches.all.prefetch(patch));
        }
    }

    fn apply(&mut self, id: ContactId, change: Change) {
        if matches!(change, Change::Shrink(0) | Change::Part) {
            self.contacts.end(id);
        }
        match change {
            Change::Shrink(count) => self.keep_patches(id, count),
            Change::Wake => self.islands.wake(self.contacts.all[id].bodies[1]),
            Change::Part => self.drop_contact(id),
            Change::Rest => self.contacts.unwatch(id),
        }
    }
}

impl NarrowPhase<'_> {
    fn round(&self, places: Range<usize>) {
        let mut stale = ArrayVec::<(usize, ContactId), ROUND>::new();
        for place in places {
            if let Some(id) = self.watches.update(place, |watch| self.spend(watch)) {
                self.contacts.prefetch(id);
                stale.push((place, id));
            }
        }
        let ahead = stale.len().min(AHEAD / 2);
        stale[..ahead].iter().for_each(|&(_, id)| self.prefetch_parts(id));
        for (at, &(place, id)) in stale.iter().enumerate() {
            stale.get(at + ahead).inspect(|&&(_, soon)| self.prefetch_parts(soon));
            let slack = self.contacts.update(id, |contact| self.measure(id, contact));
            self.watches.update(place, |watch| watch.slack = slack);
        }
    }

    /// Takes the last step's motion off the slack. Returns the contact if it is stale.
    #[inline]
    fn spend(&self, watch: &mut Watch) -> Option<ContactId> {
        let activities = watch.bodies.map(|body| self.bodies.activity[body.slot()]);
        if !activities[0].moves() && !activities[1].moves() {
            self.outcomes.changes.push((watch.contact, Change::Rest));
            return None;
        }
        let [first, second] = watch.bodies.map(|body| &self.bodies.travel[body.slot()]);
        watch.slack -= first.last.against(&second.last);
        let is_fresh = watch.slack >= first.next.against(&second.next);
        // However slowly a kinematic body moves, it wakes what it holds.
        (!is_fresh || activities == [Activity::Driven, Activity::Asleep]).then_some(watch.contact)
    }

    #[inline]
    fn prefetch_parts(&self, id: ContactId) {
        let contact = self.contacts.get(id);
        contact.colliders.into_iter().for_each(|collider| self.colliders.prefetch(collider));
        contact.first_patch.inspect(|&patch| self.patches.prefetch(patch));
        contact.vicinity.inspect(|&vicinity| self.vicinities.prefetch(vicinity));
    }

    /// Makes the patches afresh, where the two colliders will meet in this step. Returns the slack.
    fn measure(&self, id: ContactId, contact: &mut Contact) -> f32 {
        let colliders = contact.colliders.map(|collider| &self.colliders[collider]);
        if !colliders[0].fat_bounds.overlaps(&colliders[1].fat_bounds) {
            self.outcomes.changes.push((id, Change::Part));
            return f32::MIN;
        }
        let encounter = Encounter::new(colliders, self.bodies);
        if let Some(vicinity) = contact.vicinity {
            return self
                .vicinities
                .update(vicinity, |it| self.measure_surface(id, contact, it, &encounter));
        }
        let [first, second] = colliders.map(Collider::placed);
        let (travel, reach) = (encounter.travel, encounter.reach);
        let (manifold, share) = predict_cached(&first, &second, travel, reach, &mut contact.cache);
        let was_solid = contact.first_patch.is_some();
        let solid = !manifold.points.is_empty() && encounter.blocks(&manifold, was_solid);
        if solid {
            let mut patch = [encounter.patch(&manifold, share, 0)];
            contact.first_patch.inspect(|&old| patch[0].inherit(&self.patches.get(old).patch));
            self.wake(id, contact.bodies[1]);
            self.replace_patches(id, contact, &patch);
        } else if was_solid {
            self.outcomes.changes.push((id, Change::Shrink(0)));
        }
        encounter.slack(solid, manifold.gap)
    }

    #[inline(never)]
    fn measure_surface(
        &self,
        id: ContactId,
        contact: &Contact,
        vicinity: &mut Vicinity,
        encounter: &Encounter,
    ) -> f32 {
        let [surface, convex] = encounter.colliders.map(Collider::placed);
        let (mut regions, travel, reach) = (Regions::new(), encounter.travel, encounter.reach);
        let gap = predict_surface_cached(&surface, &convex, travel, reach, vicinity, &mut regions);

        let mut patches = ArrayVec::<Patch, MAX_REGIONS>::new();
        for region in &regions {
            if encounter.blocks(&region.manifold, contact.first_patch.is_some()) {
                patches.push(encounter.patch(
                    &region.manifold,
                    region.share,
                    region.material_index,
                ));
            }
        }
        let mut next = contact.first_patch;
        while let Some(old) = next.map(|old| self.patches.get(old)) {
            old.patch.bequeath(&mut patches);
            next = old.next;
        }
        if !patches.is_empty() {
            self.wake(id, contact.bodies[1]);
        }
        self.replace_patches(id, contact, &patches);
        encounter.slack(!patches.is_empty(), gap)
    }

    /// For a contact that has a patch on the dynamic `body`.
    #[inline]
    fn wake(&self, id: ContactId, body: BodyIndex) {
        if self.bodies.activity[body.slot()] == Activity::Asleep {
            self.outcomes.changes.push((id, Change::Wake));
        }
    }

    #[inline]
    fn replace_patches(&self, id: ContactId, contact: &Contact, patches: &[Patch]) {
        let mut next = contact.first_patch;
        for (place, patch) in patches.iter().enumerate() {
            let Some(old) = next else {
                self.outcomes.births.push((id, place, *patch));
                continue;
            };
            next = self.patches.update(old, |linked| {
                // Regions change places, so each starts from what the pair did.
                (linked.patch, linked.touches) = (*patch, contact.touching);
                linked.next
            });
        }
        if next.is_some() {
            self.outcomes.changes.push((id, Change::Shrink(patches.len())));
        }
    }
}
