//! Which body is in which slot of a batch, whatever the width of the lanes.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::Vec3;
use physics_core::{BodyIndex, DenseIndex, Velocity};

use super::Scene;
use super::batching::Attempt;
use super::bodies::Member;
use super::direct::Mechanism;
use super::impacts::Progress;
use super::rates::Rates;
use super::request::Requests;
use super::schedule::{GROUND, MAX_PARTS, Schedule};
use super::tables::Tables;
use crate::bodies::Activity;

/// An island of a batch.
pub struct IslandEntry {
    pub attempt: Attempt,
    /// Of its bodies, and of the kinematic ones that it meets.
    pub slots: Range<usize>,
    pub anchors: Anchors,
    pub impacts: Progress,
    pub requests: Requests,
    /// If not, nothing of it is stored, and it takes the step again.
    pub is_accepted: bool,
    /// For the next step, or for its next attempt at this one.
    pub next: Rates,
}

/// What is not dynamic, and holds an island by a contact or joint.
#[derive(Clone, Copy, Default)]
pub struct Anchors {
    /// That of one of them, if there are any.
    pub velocity: Option<Vec3>,
    /// Whether any moves.
    pub are_moving: bool,
    /// Whether any turns, or moves against another. If not, they do no work as they see it.
    pub do_work: bool,
    /// Whether any holds it by a joint.
    pub have_joint: bool,
}

impl Anchors {
    fn add(&mut self, velocity: Velocity, is_jointed: bool) {
        let common = *self.velocity.get_or_insert(velocity.linear);
        self.are_moving |= velocity != Velocity::ZERO;
        self.do_work |= velocity.linear != common || velocity.angular != Vec3::ZERO;
        self.have_joint |= is_jointed;
    }
}

#[derive(Default)]
pub struct Layout {
    /// Who is in each slot.
    pub members: Vec<Member>,
    /// For each slot, a place in `islands`.
    pub slot_islands: Vec<u32>,
    pub islands: Vec<IslandEntry>,
    /// For each island, whether it has joints.
    pub jointed_islands: Vec<bool>,
    pub tables: Tables,
    pub contacts: Schedule,
    pub joints: Schedule,
    /// In a batch with direct solves, one for each island. Any more are memory to use again.
    pub mechanisms: Vec<Mechanism>,
}

impl Layout {
    /// Gives each body of the islands of these `attempts` a slot, and schedules their contacts and
    /// joints for so many `threads`.
    pub fn renew(
        &mut self,
        scene: &Scene<'_>,
        attempts: &[Attempt],
        slots: &[AtomicU32],
        threads: usize,
    ) {
        self.members.clear();
        self.members.push(Member::Ground);
        self.slot_islands.clear();
        self.islands.clear();
        self.jointed_islands.clear();
        for &attempt in attempts {
            let island = scene.islands.awake_at(attempt.position as usize);
            let (first_slot, mut has_joints) = (self.members.len(), false);
            let mut anchors = Anchors::default();
            for &body in island.bodies() {
                slots[body.slot()].store(self.members.len() as u32, Relaxed);
                self.members.push(Member::Awake(body));
            }
            for edge in island.links().iter().map(|link| &link.payload) {
                let [first, second] = edge.bodies;
                let slots = [self.slot_of(first, scene, slots), self.slot_of(second, scene, slots)];
                let schedule =
                    if edge.kind.is_contact() { &mut self.contacts } else { &mut self.joints };
                schedule.add(edge, slots);
                has_joints |= !edge.kind.is_contact();
                for slot in slots {
                    let velocity = match self.members[slot as usize] {
                        Member::Awake(_) => continue,
                        Member::Driven(body) => scene.bodies.get(body).state.velocity,
                        Member::Ground => Velocity::ZERO,
                    };
                    anchors.add(velocity, !edge.kind.is_contact());
                }
            }
            if attempt.method.corrects_directly {
                let at = self.islands.len();
                self.mechanisms.resize_with(self.mechanisms.len().max(at + 1), Mechanism::default);
                self.mechanisms[at].analyse(island, scene, slots, f32::INFINITY);
            }
            self.slot_islands.resize(self.members.len(), self.islands.len() as u32);
            let slots = first_slot..self.members.len();
            let requests = Requests::new(anchors.do_work);
            let (impacts, is_accepted, next) = Default::default();
            self.islands.push(IslandEntry {
                attempt,
                slots,
                anchors,
                impacts,
                requests,
                is_accepted,
                next,
            });
            self.jointed_islands.push(has_joints);
        }
        let parts = if threads == 1 { 1 } else { MAX_PARTS.min(4 * threads) };
        self.contacts.arrange(parts, self.members.len());
        self.joints.arrange(parts, self.members.len());
    }

    /// A moving kinematic body gets a slot for each thing that it holds, so that it joins no
    /// islands and uses up no colours.
    #[inline(always)]
    fn slot_of(&mut self, body: Option<BodyIndex>, scene: &Scene<'_>, slots: &[AtomicU32]) -> u32 {
        match body.map(|body| (body, scene.activity[body.slot()])) {
            Some((body, Activity::Awake)) => slots[body.slot()].load(Relaxed),
            Some((body, Activity::Driven)) => {
                self.members.push(Member::Driven(body));
                self.members.len() as u32 - 1
            }
            _ => GROUND,
        }
    }

    /// What solving it in lanes of this `width` would cost. Wide lanes do their arithmetic for
    /// nothing, but each lane must be loaded and stored, whether anybody sits there or not.
    pub fn cost_at(&self, width: usize) -> usize {
        let constraints = self.contacts.count_at(width) + self.joints.count_at(width);
        (3 * constraints + self.members.len().div_ceil(width)) * (12 + width)
    }

    pub fn cut(&mut self, width: usize) {
        self.members.resize(self.members.len().next_multiple_of(width), Member::Ground);
        self.slot_islands.resize(self.members.len(), 0);
        self.contacts.cut(width);
        self.joints.cut(width);
        if !self.islands[0].attempt.method.corrects_directly {
            return;
        }
        for bundle in 0..self.joints.bundle_count() {
            for (lane, entry) in self.joints.entries(bundle).iter().enumerate() {
                let island = self.slot_islands[entry.slots[0].max(entry.slots[1]) as usize];
                let links = &mut self.mechanisms[island as usize].links;
                let at = links.partition_point(|link| link.index < entry.index);
                (links[at].bundle, links[at].lane, links[at].slots) = (bundle, lane, entry.slots);
            }
        }
    }
}
