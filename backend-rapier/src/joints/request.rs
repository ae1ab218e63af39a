//! The work that a joint needs in the coming step, judged by how it fared in the last.

use physics_core::fallback::substeps::{JointRequest, JointReview, Rate};
use physics_core::{BodyState, JointIndex};

use crate::RapierBackend;
use crate::convert::from_pose;
use crate::tuning::{
    EASING, JOINT_RECOVERY, LOSSLESS_SWING, MAX_CLOSING_SPEED, MAX_LOADED_CLOSING,
    MAX_LOSSLESS_RATE,
};

impl RapierBackend {
    /// What it needs, if its island's `last` request was met. It also sets how fast it closes.
    pub(crate) fn review_joint(&mut self, index: JointIndex, last: JointRequest) -> JointRequest {
        let record = &self.joints[index];
        let sides = record.sides.map(|side| {
            let body = (side != self.ground).then(|| &self.bodies[side])?;
            let pose = from_pose(self.world.bodies[side].position());
            Some((&body.spec, BodyState { pose, velocity: body.velocity }))
        });
        // Not over the last substep's own length: closing a gap in a very short one is no load.
        let force = self.last_impulse(index).force.length() / last.rate(self.max_rate()).period();
        let review = JointReview::new(&record.spec, sides, force);
        self.pace_recovery(index, &review);

        let turn = review.swing * Rate::BASE.period() * Rate::BASE.get();
        let lossless = (turn / LOSSLESS_SWING).min(MAX_LOSSLESS_RATE);
        JointRequest {
            // The passes grow with the square of the rate, so the error falls with its cube.
            load: last.load.max(Rate::BASE.get()) * libm::cbrtf(review.overload),
            motion: review.motion_rate().max(lossless),
        }
    }

    /// Rapier would close a joint at any speed, and the bodies keep some of it. So the speed has a
    /// bound, which is lower where a load holds the joint open, since closing it then does work.
    fn pace_recovery(&mut self, index: JointIndex, review: &JointReview) {
        let (record, dt) = (&mut self.joints[index], self.world.integration_parameters.dt);
        let was_torn = record.is_torn;
        record.is_torn &= review.overload > 1.0;
        let eased = if was_torn == record.is_torn {
            record.recovery * (1.0 + dt / EASING)
        } else {
            JOINT_RECOVERY
        };
        let speed = MAX_CLOSING_SPEED * review.radius.max(1.0);
        let speed =
            if record.is_torn { speed } else { speed.min(MAX_LOADED_CLOSING * review.radius) };
        let recovery = eased.min(speed / review.error).min(JOINT_RECOVERY);
        if std::mem::replace(&mut record.recovery, recovery) != recovery {
            self.assemble(index);
        }
    }
}
