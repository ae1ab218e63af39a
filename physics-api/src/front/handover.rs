//! Bringing a new engine up to a world that is under way, without a jolt or a false event.

use std::collections::BTreeSet;

use physics_core::collide::collide;
use physics_core::contact::RELEASE_GAP;
use physics_core::limits::MIN_DT;
use physics_core::{BodyKind, ColliderIndex, Error, Pair, Report, Velocity};

use super::FrontEnd;
use crate::handle::Handle;

/// The steps that an engine takes on the spot, to find the contacts and their forces.
const REHEARSALS: usize = 8;

/// Where the new engine and the game disagree on what touches. Both lists soon empty.
#[derive(Clone, Default)]
pub(super) struct Handover {
    /// The game was told that these touch, and the engine thinks not.
    inherited: BTreeSet<Pair>,
    /// The engine thinks that these touch, and the game has not been told.
    untold: BTreeSet<Pair>,
}

impl Handover {
    pub fn forget(&mut self, collider: ColliderIndex) {
        for pairs in [&mut self.inherited, &mut self.untold] {
            pairs.retain(|pair| pair.first() != collider && pair.second() != collider);
        }
    }
}

impl FrontEnd {
    pub(super) fn hand_over(&mut self) -> Result<(), Error> {
        let mut found = BTreeSet::new();
        if self.dt >= MIN_DT {
            for _ in 0..REHEARSALS {
                self.hold_bodies();
                let report = self.step_backend()?;
                found.extend(&report.began);
                report.ended.iter().for_each(|pair| _ = found.remove(pair));
            }
            self.release_bodies();
        }
        for pair in Vec::from_iter(self.touching.pairs()) {
            if ![pair.first(), pair.second()].iter().any(|&side| self.body_of(side).is_dynamic()) {
                self.doubted.insert(pair);
            } else if !found.remove(&pair) {
                self.handover.inherited.insert(pair);
            }
            // Engines share a load between contacts differently, which is no hit.
            if self.hit_threshold(pair).is_some() {
                self.watched.insert(pair, f32::INFINITY);
            }
        }
        self.handover.untold = found;
        Ok(())
    }

    fn hold_bodies(&mut self) {
        for body in self.bodies.iter().filter(|it| it.enabled && it.spec.kind != BodyKind::Fixed) {
            self.backend.set_velocity(body.id.dense(), Velocity::ZERO);
            if body.is_dynamic() {
                self.backend.set_pose(body.id.dense(), body.state.pose);
                self.backend.wake(body.id.dense());
            }
        }
    }

    /// Sleepers are left where the last step on the spot took them, as moving them would wake them.
    fn release_bodies(&mut self) {
        let mut sleepers = Vec::new();
        for body in self.bodies.iter().filter(|body| body.is_simulated()) {
            self.backend.set_velocity(body.id.dense(), body.state.velocity);
            if body.asleep {
                sleepers.push(body.id.dense());
            } else {
                self.backend.set_pose(body.id.dense(), body.state.pose);
                self.backend.wake(body.id.dense());
            }
        }
        self.backend.put_to_sleep(&sleepers);
    }

    /// Settles the disagreements about the pairs that have moved.
    pub(super) fn review_handover(&mut self, report: &Report) {
        if self.handover.inherited.is_empty() && self.handover.untold.is_empty() {
            return;
        }
        let Handover { mut inherited, mut untold } = std::mem::take(&mut self.handover);
        report.began.iter().for_each(|pair| _ = inherited.remove(pair));
        report.ended.iter().for_each(|pair| _ = untold.remove(pair));
        inherited.retain(|&pair| {
            let holds = !self.is_stirred(pair, true) || self.is_within_reach(pair);
            if !holds {
                self.end_contact(pair);
            }
            holds
        });
        untold.retain(|&pair| {
            let waits = !self.is_stirred(pair, false);
            if !waits {
                self.begin_contact(pair, &mut Vec::new());
            }
            waits
        });
        self.handover = Handover { inherited, untold };
    }

    fn is_stirred(&self, pair: Pair, or_edited: bool) -> bool {
        let bodies = [pair.first(), pair.second()].map(|side| self.body_of(side));
        bodies.iter().any(|body| self.has_moved(body.id) || or_edited && self.is_edited(body))
    }

    fn is_within_reach(&self, pair: Pair) -> bool {
        let [one, other] =
            [pair.first(), pair.second()].map(|side| self.placed(&self.colliders[side]));
        self.may_meet(pair)
            && !self.joined(self.body_of(pair.first()), self.body_of(pair.second()))
            && collide(&one, &other, 0.0).gap < RELEASE_GAP
    }
}
