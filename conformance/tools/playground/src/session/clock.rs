//! When the next step is due.

use std::time::{Duration, Instant};

/// The most real time that the simulation catches up on. A scene that is too heavy just runs
/// slowly.
const MAX_DEBT: Duration = Duration::from_millis(50);

pub struct Clock {
    due: Instant,
    /// The single steps that were asked for and are yet to be taken.
    owed: u32,
}

impl Clock {
    pub fn new(now: Instant) -> Self {
        Self { due: now, owed: 0 }
    }

    pub fn ask_for_step(&mut self) {
        self.owed += 1;
    }

    /// How long it is until the next step.
    pub fn wait(&self, paused: bool, now: Instant) -> Duration {
        match (self.owed, paused) {
            (0, true) => Duration::MAX,
            (0, false) => self.due.saturating_duration_since(now),
            _ => Duration::ZERO,
        }
    }

    /// A step has been taken that should last for `seconds` of real time.
    pub fn advance(&mut self, seconds: f32, now: Instant) {
        let earliest = now.checked_sub(MAX_DEBT).unwrap_or(now);
        self.due = (self.due.min(now) + Duration::from_secs_f32(seconds)).max(earliest);
        self.owed = self.owed.saturating_sub(1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steps_due(clock: &mut Clock, paused: bool, now: Instant) -> usize {
        let step = || clock.wait(paused, now).is_zero().then(|| clock.advance(0.03, now));
        std::iter::from_fn(step).count()
    }

    #[test]
    fn steps_keep_to_real_time_and_a_stall_is_forgiven() {
        let start = Instant::now();
        let mut clock = Clock::new(start);
        let at = |milliseconds| start + Duration::from_millis(milliseconds);
        let steps: usize =
            (0..100).map(|tick| steps_due(&mut clock, false, at(10 * tick + 5))).sum();
        assert_eq!(steps, 34);
        assert_eq!(steps_due(&mut clock, false, at(60_000)), 3);
    }

    #[test]
    fn a_paused_clock_gives_just_the_steps_asked_for() {
        let now = Instant::now();
        let mut clock = Clock::new(now);
        assert_eq!(steps_due(&mut clock, true, now), 0);
        (0..2).for_each(|_| clock.ask_for_step());
        assert_eq!(steps_due(&mut clock, true, now), 2);
    }
}
