//! The gap between one body's poses on two backends, over a run.

use physics_api::Pose;
use physics_conformance::chaos::{Gap, Spread, THRESHOLD};
use serde::Serialize;

/// The fraction of the distance that a body has travelled, by which its gap may exceed the
/// threshold. Integrators differ by less: Rapier's by 0.2% in a fall of 30 m.
pub const TRAVEL_ALLOWANCE: f32 = 0.01;

/// One body's gap over a run.
#[derive(Serialize)]
pub struct Track {
    /// Its index among the scene's bodies.
    pub body: usize,
    pub name: String,
    /// When it first passed the threshold and the allowance for its travel.
    pub parted: Option<Moment>,
    /// The greatest distance and the greatest angle, which may be from different steps.
    pub greatest: Gap,
    /// The gap after the last step.
    pub last: Gap,
    /// The greatest gap that a nudge grew into on a backend whose chaos counts, for it or any body that it met.
    pub spread: Gap,
    /// Whether the gap is more than the spread explains.
    pub beyond_spread: bool,
    /// The greatest gap, less the allowance at its step.
    #[serde(skip)]
    excess: Gap,
    /// Its last poses on the two backends.
    #[serde(skip)]
    poses: Option<[Pose; 2]>,
    /// The length of its path, in m. Each step counts on the backend that moves it less, so that an
    /// engine earns no allowance by flinging or shaking it.
    #[serde(skip)]
    travel: f32,
}

#[derive(Clone, Copy, Serialize)]
pub struct Moment {
    pub step: u32,
    /// In s.
    pub time: f32,
}

impl Track {
    pub fn new(body: usize, name: &str) -> Self {
        let (parted, greatest, last, spread, beyond_spread) = Default::default();
        let (name, (excess, poses, travel)) = (name.to_owned(), Default::default());
        Self { body, name, parted, greatest, last, spread, beyond_spread, excess, poses, travel }
    }

    pub fn judge(&mut self, spread: Spread) {
        self.spread = spread.greatest;
        self.beyond_spread = self.parted.is_some_and(|it| !spread.explains(self.excess, it.time));
    }

    /// Returns the gap between `poses`, less the allowance for travel.
    pub fn record(&mut self, moment: Moment, poses: [Pose; 2]) -> Gap {
        let before = self.poses.replace(poses).unwrap_or(poses);
        let [one, other] = [0, 1].map(|side| poses[side].position.distance(before[side].position));
        self.travel += one.min(other);
        let gap = Gap::between(poses[0], poses[1]);
        let distance = (gap.distance - TRAVEL_ALLOWANCE * self.travel).max(0.0);
        let excess = Gap { distance, ..gap };
        if self.parted.is_none() && excess.exceeds(THRESHOLD) {
            self.parted = Some(moment);
        }
        self.excess = self.excess.max(excess);
        (self.greatest, self.last) = (self.greatest.max(gap), gap);
        excess
    }
}

#[cfg(test)]
mod tests {
    use physics_api::glam::{Quat, Vec3};

    use super::*;

    #[test]
    fn a_turn_alone_parts_ways_and_coming_back_does_not_undo_it() {
        let mut track = Track::new(0, "top");
        for (step, (distance, angle)) in
            (1..).zip([(0.04, 0.0), (0.0, 0.1), (0.3, 0.0), (0.01, 0.0)])
        {
            let pose = Pose::new(Vec3::X * distance, Quat::from_rotation_y(angle));
            track.record(Moment { step, time: 0.0 }, [Vec3::ZERO.into(), pose]);
        }
        assert_eq!(track.parted.map(|moment| moment.step), Some(2));
        let near = |gap: Gap, distance: f32, angle: f32| {
            (gap.distance - distance).abs() < 1e-6 && (gap.angle - angle).abs() < 1e-6
        };
        assert!(near(track.greatest, 0.3, 0.1) && near(track.last, 0.01, 0.0));
    }

    #[test]
    fn travel_on_both_backends_widens_the_threshold() {
        let parts = |path: &[[f32; 2]]| {
            let mut track = Track::new(0, "stray");
            for places in path {
                track.record(Moment { step: 0, time: 0.0 }, places.map(|x| (Vec3::X * x).into()));
            }
            track.parted.is_some()
        };
        assert!(!parts(&[[0.0, 0.0], [30.0, 30.3], [0.0, 0.6]]));
        assert!(parts(&[[0.0, 0.0], [30.0, 30.4]]));
        let shaken = [[0.0, 0.04], [0.0, -0.04]].repeat(100);
        assert!(!parts(&shaken) && parts(&[&shaken[..], &[[0.0, 0.06]]].concat()));
    }
}
