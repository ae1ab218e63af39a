//! The gap between one body's poses on two backends, over a run.

use physics_conformance::chaos::{Gap, Spread, THRESHOLD};
use serde::Serialize;

/// One body's gap over a run.
#[derive(Serialize)]
pub struct Track {
    /// Its index among the scene's bodies.
    pub body: usize,
    pub name: String,
    /// When it first passed the threshold.
    pub parted: Option<Moment>,
    /// The greatest distance and the greatest angle, which may be from different steps.
    pub greatest: Gap,
    /// The gap after the last step.
    pub last: Gap,
    /// The greatest gap that a nudge grew into on either backend, for it or any body that it met.
    pub spread: Gap,
    /// Whether the gap is more than the spread explains.
    pub beyond_spread: bool,
}

#[derive(Clone, Copy, Serialize)]
pub struct Moment {
    pub step: u32,
    /// In s.
    pub time: f32,
}

impl Track {
    pub fn new(body: usize, name: &str) -> Self {
        let (parted, greatest, last, spread) = Default::default();
        Self { body, name: name.to_owned(), parted, greatest, last, spread, beyond_spread: false }
    }

    pub fn judge(&mut self, spread: Spread) {
        self.spread = spread.greatest;
        self.beyond_spread = self.parted.is_some_and(|it| !spread.explains(self.greatest, it.time));
    }

    pub fn record(&mut self, moment: Moment, gap: Gap) {
        if self.parted.is_none() && gap.exceeds(THRESHOLD) {
            self.parted = Some(moment);
        }
        (self.greatest, self.last) = (self.greatest.max(gap), gap);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turn_alone_parts_ways_and_coming_back_does_not_undo_it() {
        let mut track = Track::new(0, "top");
        for (step, (distance, angle)) in
            (1..).zip([(0.04, 0.0), (0.0, 0.1), (0.3, 0.0), (0.01, 0.0)])
        {
            track.record(Moment { step, time: 0.0 }, Gap { distance, angle });
        }
        assert_eq!(track.parted.map(|moment| moment.step), Some(2));
        assert_eq!(track.greatest, Gap { distance: 0.3, angle: 0.1 });
        assert_eq!(track.last, Gap { distance: 0.01, angle: 0.0 });
    }
}
