//! A vehicle's gearbox, and changing gear.

use physics_core::Error;
use physics_core::limits::MAX_VEHICLE_PARTS;

use super::Gear;
use super::tuning::DOWNSHIFT_MARGIN;
use crate::check;

/// A gearbox. A ratio is the turns that go in for each that comes out.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
#[cfg_attr(
    feature = "save",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct Gearbox {
    /// The ratios of the forward gears, from the first.
    pub forward: Vec<f32>,
    /// The ratio of the reverse gear, which is positive too.
    pub reverse: f32,
    /// The ratio between the gearbox and the wheels.
    pub final_drive: f32,
    /// Whether it changes between its forward gears by itself.
    pub automatic: bool,
    /// If it does, the share of the engine's top speed above which it changes up.
    pub shift_up: f32,
    /// The share below which it changes down.
    pub shift_down: f32,
    /// How long the wheels have no drive in a change of gear, in s.
    pub shift_time: f32,
}

/// An automatic with five gears.
impl Default for Gearbox {
    fn default() -> Self {
        Self {
            forward: vec![3.4, 2.1, 1.4, 1.05, 0.85],
            reverse: 3.2,
            final_drive: 3.8,
            automatic: true,
            shift_up: 0.88,
            shift_down: 0.45,
            shift_time: 0.2,
        }
    }
}

impl Gearbox {
    /// Sets the ratios of the forward gears.
    pub fn forward(self, ratios: impl IntoIterator<Item = f32>) -> Self {
        Self { forward: ratios.into_iter().collect(), ..self }
    }

    crate::types::builders! {
        /// Sets the ratio of the reverse gear.
        reverse: f32,
        /// Sets the ratio between the gearbox and the wheels.
        final_drive: f32,
        /// Sets whether it changes gear by itself.
        automatic: bool,
        /// Sets where it changes up.
        shift_up: f32,
        /// Sets where it changes down.
        shift_down: f32,
        /// Sets how long a change takes.
        shift_time: f32,
    }

    /// The engine's turns for each turn of the wheels.
    pub(super) fn ratio(&self, gear: Gear) -> f32 {
        self.final_drive
            * match gear {
                Gear::Reverse => -self.reverse,
                Gear::Neutral => 0.0,
                Gear::Forward(gear) => self.forward[usize::from(gear) - 1],
            }
    }

    /// The gear that an automatic changes to from `gear`, with the driven wheels at this `spin`.
    pub(super) fn next_gear(&self, gear: Gear, spin: f32, max_engine_speed: f32) -> Option<Gear> {
        let (Gear::Forward(gear), true) = (gear, self.automatic) else { return None };
        let revs = |gear| spin * self.ratio(Gear::Forward(gear)) / max_engine_speed;
        if usize::from(gear) < self.forward.len() && revs(gear) > self.shift_up {
            return Some(Gear::Forward(gear + 1));
        }
        let shifts_down = gear > 1
            && revs(gear) < self.shift_down
            && revs(gear - 1) < DOWNSHIFT_MARGIN * self.shift_up;
        shifts_down.then(|| Gear::Forward(gear - 1))
    }

    pub(super) fn check_gear(&self, gear: Gear) -> Result<Gear, Error> {
        if let Gear::Forward(number) = gear {
            check::whole("gear", number.into(), 1, self.forward.len())?;
        }
        Ok(gear)
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let ratio = |field, ratio| check::range(field, ratio, 0.01, 1000.0).map(drop);
        check::count("gearbox.forward", self.forward.len(), 1, MAX_VEHICLE_PARTS)?;
        self.forward.iter().try_for_each(|&gear| ratio("gearbox.forward's ratio", gear))?;
        if !self.forward.is_sorted_by(|lower, higher| lower > higher) {
            let ratios = format_args!("{:?}", self.forward);
            return Err(Error::invalid("gearbox.forward", ratios, "by falling ratio"));
        }
        ratio("gearbox.reverse", self.reverse)?;
        ratio("gearbox.final_drive", self.final_drive)?;
        check::fraction("gearbox.shift_up", self.shift_up)?;
        check::range("gearbox.shift_down", self.shift_down, 0.0, self.shift_up)?;
        check::range("gearbox.shift_time", self.shift_time, 0.0, 60.0).map(drop)
    }
}
