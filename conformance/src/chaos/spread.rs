//! How much of a gap chaos explains: as much as a tiny perturbation grows into on one backend.

use physics_api::BodyMut;
use physics_api::prelude::*;

use super::gap::{Gap, THRESHOLD};

/// The most that a nudge adds along each axis, in m/s and rad/s. It is about the difference between
/// engines after one step, and far less than a player sees.
pub const NUDGE: f32 = 0.002;
/// A few twins sample only some of what chaos can do, so a gap may be this many times the spread.
const FACTOR: f32 = 3.0;
/// How much earlier than the twins two engines may part, in s. An impact can separate engines by
/// more than a nudge does, which gives their gap a head start.
const HEAD_START: f32 = 1.0;

/// Changes the velocity and the spin of `body` by up to [`NUDGE`].
pub fn nudge(body: &mut BodyMut<'_>, random: &mut fastrand::Rng) {
    let mut nudge = || Vec3::from([(); 3].map(|()| NUDGE * (2.0 * random.f32() - 1.0)));
    // This fails for a body at the speed limit, which then gets no nudge.
    let _ = body.set_linear_velocity(body.linear_velocity() + nudge());
    let _ = body.set_angular_velocity(body.angular_velocity() + nudge());
}

/// The part of a nudged body's gap that is not chaos: the body coasts away at the speed of its
/// nudge.
#[derive(Clone, Copy, Debug, Default)]
pub struct Drift(Gap);

impl Drift {
    /// Moves the drift towards `gap` for a step of `dt`, no faster than a nudge. Returns the rest
    /// of the gap.
    pub fn discount(&mut self, gap: Gap, dt: f32) -> Gap {
        let max_growth = 3_f32.sqrt() * NUDGE * dt;
        self.0 = gap.combine(self.0, |gap, drift| gap.min(drift + max_growth));
        gap.combine(self.0, |gap, drift| gap - drift)
    }
}

/// The gap that nudges have grown into, for one body or for several.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spread {
    pub greatest: Gap,
    /// When it first became large enough to explain a gap over the threshold, in s.
    onset: Option<f32>,
}

impl Spread {
    /// The spread of one `gap`, seen at `time`.
    pub fn new(gap: Gap, time: f32) -> Self {
        Self { greatest: gap, onset: (explained_gap(gap) != THRESHOLD).then_some(time) }
    }

    pub fn merge(self, other: Self) -> Self {
        let onset = self.onset.into_iter().chain(other.onset).reduce(f32::min);
        Self { greatest: self.greatest.max(other.greatest), onset }
    }

    /// Whether chaos is both large enough for the `greatest` gap of a body, and early enough for
    /// the time at which it `parted`.
    pub fn explains(self, greatest: Gap, parted: f32) -> bool {
        !greatest.exceeds(explained_gap(self.greatest))
            && self.onset.is_some_and(|onset| onset <= parted + HEAD_START)
    }
}

fn explained_gap(spread: Gap) -> Gap {
    spread.combine(THRESHOLD, |spread, threshold| threshold.max(FACTOR * spread))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn apart(distance: f32) -> Gap {
        Gap { distance, angle: 0.0 }
    }

    #[test]
    fn chaos_explains_a_gap_of_about_its_size() {
        assert!(Spread::new(apart(0.04), 1.0).explains(apart(0.1), 1.0));
        assert!(!Spread::new(apart(0.02), 1.0).explains(apart(0.1), 1.0));
    }

    #[test]
    fn chaos_does_not_explain_a_gap_that_stood_long_before_it() {
        let late = Spread::new(apart(0.001), 0.1).merge(Spread::new(apart(2.0), 4.0));
        assert!(late.explains(apart(0.1), 3.5) && !late.explains(apart(0.1), 1.0));
        assert!(late.merge(Spread::new(apart(0.03), 1.5)).explains(apart(0.1), 1.0));
    }

    #[test]
    fn a_long_rest_is_no_drift() {
        let mut drift = Drift::default();
        assert_eq!(drift.discount(apart(0.0), 600.0), apart(0.0));
        assert!(drift.discount(apart(0.1), 0.1).distance > 0.099);
    }
}
