//! Who sits where in a batch, whatever the width of the lanes.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use physics_core::{BodyIndex, DenseIndex, Island};

use super::Scene;
use super::bodies::{Member, Tables};
use super::schedule::{GROUND, MAX_PARTS, Schedule};
use crate::bodies::Activity;
use crate::colouring::Edge;

#[derive(Default)]
pub struct Plan {
    /// Who is in each slot.
    pub members: Vec<Member>,
    pub tables: Tables,
    pub contacts: Schedule,
    pub joints: Schedule,
}

impl Plan {
    /// Gives each body of these awake `islands` a slot, and schedules their contacts and joints
    /// for so many `threads`.
    pub fn renew<'a>(
        &mut self,
        scene: &Scene<'_>,
        islands: impl Iterator<Item = &'a Island<Edge>>,
        slots: &[AtomicU32],
        threads: usize,
    ) {
        self.members.clear();
        self.members.push(Member::Ground);
        for island in islands {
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
            }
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
        self.contacts.cut(width);
        self.joints.cut(width);
    }
}
