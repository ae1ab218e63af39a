//! Writing the poses, velocities and sleep that a step produced back to the bodies' records.

use educe::Educe;
use glam::DVec3;
use physics_core::prefetch::AHEAD;
use physics_core::{BodyIndex, DBodyState, Motion, Velocity};

use super::Store;
use super::motion::within_speed_limit;
use crate::{BodyEventKind, BodyId};

/// What needs more work after the write-back. The step empties both lists.
#[derive(Default, Educe)]
#[educe(Clone)]
pub(super) struct WriteBack {
    /// Those whose joints count turns or can break.
    pub jointed: Vec<BodyId>,
    /// Those to disable, and why.
    pub lost: Vec<(BodyIndex, BodyEventKind)>,
    /// How many bodies the engine left asleep.
    pub sleeping_count: usize,
}

impl WriteBack {
    pub fn accept_motions(&mut self, store: &mut Store, motions: &[Motion]) {
        for (at, motion) in motions.iter().enumerate() {
            motions.get(at + AHEAD).inspect(|later| store.bodies.prefetch(later.body));
            // An engine may be a step late in putting to sleep a body that was loaded asleep.
            if motion.asleep && store.bodies[motion.body].asleep {
                continue;
            }
            self.accept_state(store, motion.body, &motion.state_f64());
            let (body, events) = (&mut store.bodies[motion.body], &mut store.events.pending.bodies);
            if body.reported_asleep {
                events.push(body.event(BodyEventKind::Woke));
            }
            if motion.asleep {
                body.state.velocity = Velocity::ZERO;
                events.push(body.event(BodyEventKind::FellAsleep));
            }
            store.sleeping_count =
                store.sleeping_count + usize::from(motion.asleep) - usize::from(body.asleep);
            (body.asleep, body.reported_asleep) = (motion.asleep, motion.asleep);
        }
    }

    /// The state that is kept is always within the limits, so that a lost body can be read and
    /// enabled again.
    #[inline]
    pub fn accept_state(&mut self, store: &mut Store, index: BodyIndex, state: &DBodyState) {
        let body = &mut store.bodies[index];
        store.moved.push(body.id);
        if body.has_tracked_joints {
            self.jointed.push(body.id);
        }
        if !(state.rounded().is_finite() && within_speed_limit(&state.velocity)) {
            self.lost.push((index, BodyEventKind::Diverged));
            return;
        }
        body.state = *state;
        let (position, bounds) = (state.pose.position, &store.bounds);
        if !(position.cmpge(bounds.min.as_dvec3()) & position.cmple(bounds.max.as_dvec3())).all() {
            let limit = DVec3::splat(store.reach().into());
            store.bodies[index].state.pose.position = position.clamp(-limit, limit);
            self.lost.push((index, BodyEventKind::LeftBounds));
        }
    }
}
