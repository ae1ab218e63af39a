//! Schedules of time steps, as games take them.

use std::fmt;

use super::random::Random;
use crate::DT;

/// The lengths of a steady step, in s.
const RATES: [f32; 5] = [1.0 / 30.0, 1.0 / 50.0, DT, 1.0 / 120.0, 1.0 / 240.0];
/// How far a jittering step strays from [`DT`], as a fraction of it.
const JITTER: f32 = 0.3;
/// A very short step, in s.
const SHORT_STEP: f32 = 1e-4;

/// A schedule of step lengths.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Timing {
    /// Every step has this length.
    Steady(f32),
    /// Each step is as long as a frame happened to take.
    Jittering { seed: u64 },
    /// The rate changes about twice a second, and now and then a step is very short.
    Changing { seed: u64 },
    /// Each frame is cut into a step of [`DT`] and this remainder.
    Remainder(f32),
}

impl Timing {
    pub fn generate(random: &mut Random) -> Self {
        match random.integer(0, 19) {
            0..=11 => Self::Steady(DT),
            12..=13 => Self::Steady(random.pick(&RATES)),
            14..=16 => Self::Jittering { seed: random.seed() },
            17..=18 => Self::Changing { seed: random.seed() },
            _ => Self::Remainder(random.log_uniform(SHORT_STEP, 0.5 * DT)),
        }
    }

    /// The lengths of its steps, without end.
    pub fn steps(self) -> impl Iterator<Item = f32> {
        let mut random = Random::new(match self {
            Self::Jittering { seed } | Self::Changing { seed } => seed,
            Self::Steady(_) | Self::Remainder(_) => 0,
        });
        let mut current = DT;
        (0_usize..).map(move |step| match self {
            Self::Steady(dt) => dt,
            Self::Jittering { .. } => DT * random.uniform(1.0 - JITTER, 1.0 + JITTER),
            Self::Changing { .. } if random.chance(0.01) => SHORT_STEP,
            Self::Changing { .. } => {
                if random.chance(2.0 * current) {
                    current = random.pick(&RATES);
                }
                current
            }
            Self::Remainder(remainder) => [DT, remainder][step % 2],
        })
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Steady(dt) => write!(formatter, "steps of 1/{:.0} s", dt.recip()),
            Self::Jittering { .. } => {
                write!(formatter, "steps of 1/60 s ± {:.0}%", 100.0 * JITTER)
            }
            Self::Changing { .. } => write!(formatter, "steps of changing length"),
            Self::Remainder(remainder) => {
                write!(formatter, "steps of 1/60 s and {:.2} ms by turns", 1e3 * remainder)
            }
        }
    }
}
