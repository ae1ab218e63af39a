//! The properties, and checking them on one scene.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::bots::Roaming;
use super::relations::Baseline;
use super::{Family, SceneDef, Trace, invariants};
use crate::Engine;

/// A law that every scene of some kind must obey. [`statement`](Self::statement) gives it in full.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Property {
    /// Nothing diverges.
    Finite,
    /// Energy never doubles.
    NoExplosion,
    /// Energy never grows.
    NoEnergyGain,
    /// Energy is kept where nothing can take it.
    EnergyKept,
    /// A free system keeps its momentum.
    Momentum,
    /// A free system keeps its angular momentum.
    AngularMomentum,
    /// Joints stay together.
    JointsHold,
    /// Nothing is lost through fixed geometry.
    NoTunnelling,
    /// A stable structure stays up.
    Stands,
    /// On a steadily moving platform too, nothing diverges, explodes or is lost.
    SafeCarried,
    /// Bots stay out of the ground and the walls.
    BotsStayOut,
    /// Characters are never stuck in the air.
    BotsGetFree,
    /// Bots fling nothing.
    BotsFlingNothing,
    /// Turning the scene about Y changes nothing.
    SameTurned,
    /// Moving it changes nothing.
    SameMoved,
    /// Putting it on a steadily moving platform changes nothing.
    SameCarried,
    /// Bystanders that touch it change nothing.
    SameCrowded,
    /// Cutting its floor into flush pieces changes nothing.
    SameTiled,
    /// Putting a level on a steadily moving deck changes nothing.
    BotsSameCarried,
}

impl Property {
    /// The invariants, and then the metamorphic relations.
    pub const ALL: &[Self] = &[
        Self::Finite,
        Self::NoExplosion,
        Self::NoEnergyGain,
        Self::EnergyKept,
        Self::Momentum,
        Self::AngularMomentum,
        Self::JointsHold,
        Self::NoTunnelling,
        Self::Stands,
        Self::SafeCarried,
        Self::BotsStayOut,
        Self::BotsGetFree,
        Self::BotsFlingNothing,
        Self::SameTurned,
        Self::SameMoved,
        Self::SameCarried,
        Self::SameCrowded,
        Self::SameTiled,
        Self::BotsSameCarried,
    ];

    /// What it is called in files and on the command line, such as `no_energy_gain`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Finite => "finite",
            Self::NoExplosion => "no_explosion",
            Self::NoEnergyGain => "no_energy_gain",
            Self::EnergyKept => "energy_kept",
            Self::Momentum => "momentum",
            Self::AngularMomentum => "angular_momentum",
            Self::JointsHold => "joints_hold",
            Self::NoTunnelling => "no_tunnelling",
            Self::Stands => "stands",
            Self::SafeCarried => "safe_carried",
            Self::SameTurned => "same_turned",
            Self::SameMoved => "same_moved",
            Self::SameCarried => "same_carried",
            Self::SameCrowded => "same_crowded",
            Self::SameTiled => "same_tiled",
            Self::BotsStayOut => "bots_stay_out",
            Self::BotsGetFree => "bots_get_free",
            Self::BotsFlingNothing => "bots_fling_nothing",
            Self::BotsSameCarried => "bots_same_carried",
        }
    }

    /// What the property requires, in a sentence.
    pub fn statement(self) -> &'static str {
        match self {
            Self::Finite => "No body diverges or leaves the world, and the engine does not fail.",
            Self::NoExplosion => "A passive scene never doubles its energy.",
            Self::NoEnergyGain => "A passive scene never gains more than 5% of its energy.",
            Self::EnergyKept => {
                "A free mechanism with no contact or limit keeps 90% of its energy."
            }
            Self::Momentum => "A free system keeps its momentum to 1%.",
            Self::AngularMomentum => "A free system keeps its angular momentum to 5%.",
            Self::JointsHold => {
                "Joints are never open by 10% of a body's size, or 0.1 rad, for 0.25 s on end."
            }
            Self::NoTunnelling => "No body ends up under the floor or outside the walls.",
            Self::Stands => "No part of a stable structure moves by 5% of the structure's height.",
            Self::SafeCarried => "On a moving platform too, nothing diverges, explodes or is lost.",
            Self::SameTurned => "The outcome is the same when the scene is turned about Y.",
            Self::SameMoved => {
                "The outcome is the same when the scene is moved by up to 10,000 km."
            }
            Self::SameCarried => {
                "The outcome is the same on a platform that moves at up to 10 m/s."
            }
            Self::SameCrowded => "A structure does the same when idle crates touch it.",
            Self::SameTiled => "The outcome is the same on a floor that is cut into flush pieces.",
            Self::BotsStayOut => {
                "No character is 2 cm into fixed scenery, and no bot leaves its yard."
            }
            Self::BotsGetFree => "No character hangs in the air without ground for 0.25 s.",
            Self::BotsFlingNothing => {
                "No prop gets 2 m/s faster than a fall and twice a bot's speed explain."
            }
            Self::BotsSameCarried => "Bots do the same on a deck that moves at up to 10 m/s more.",
        }
    }

    /// The greatest measurement with which a [`Verdict`] still holds.
    pub fn limit(self) -> f32 {
        match self {
            Self::Finite | Self::NoTunnelling | Self::SafeCarried => 0.0,
            Self::Momentum => 0.01,
            Self::NoEnergyGain | Self::AngularMomentum | Self::Stands => 0.05,
            Self::EnergyKept | Self::JointsHold => 0.1,
            Self::BotsStayOut => 0.02,
            Self::BotsGetFree => 0.25,
            Self::NoExplosion
            | Self::BotsFlingNothing
            | Self::BotsSameCarried
            | Self::SameTurned
            | Self::SameMoved
            | Self::SameCarried
            | Self::SameCrowded
            | Self::SameTiled => 1.0,
        }
    }

    /// Whether it is a metamorphic relation, which compares two runs, rather than an invariant of
    /// one.
    pub fn is_relation(self) -> bool {
        self >= Self::SameTurned
    }

    /// Whether it applies to levels with bots, rather than to passive scenes.
    pub fn needs_bots(self) -> bool {
        matches!(
            self,
            Self::BotsStayOut | Self::BotsGetFree | Self::BotsFlingNothing | Self::BotsSameCarried
        )
    }

    /// The scene of this `seed` that it is checked on.
    pub fn scene(self, seed: u64) -> SceneDef {
        if self.needs_bots() { SceneDef::level(seed) } else { SceneDef::generate(seed) }
    }
}

impl fmt::Display for Property {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// The result of one property on one scene.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// The property.
    pub property: Property,
    /// For an invariant, the worst of its [`Sample`](super::Sample)s. For a relation, the gap that
    /// chaos does not explain, in units of what a player would see: 5 cm or 5°.
    pub measured: f32,
    /// When the property broke, or else came nearest to it, in s.
    pub time: f32,
}

impl Verdict {
    pub(super) fn new(property: Property, measured: f32, time: f32) -> Self {
        Self { property, measured, time }
    }

    /// Whether the measurement is within the property's limit.
    pub fn holds(&self) -> bool {
        self.measured <= self.property.limit()
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { property, measured, time } = self;
        let limit = property.limit();
        if self.holds() {
            write!(formatter, "{property} holds: {measured:.4}, and the limit is {limit}")
        } else {
            write!(formatter, "{property} breaks at {time:.3} s: {measured:.4} is over {limit}")
        }
    }
}

/// Runs `scene` on `engine`, and checks those of `properties` that apply to it. None applies if the
/// engine lacks an ability that the scene needs.
pub fn check(scene: &SceneDef, properties: &[Property], engine: &Engine) -> Vec<Verdict> {
    let (mut trace, mut roaming, mut baseline) = (None, None, None);
    let judge = |&property: &Property| {
        if property.needs_bots() != (scene.family == Family::Level) {
            None
        } else if property.is_relation() {
            baseline.get_or_insert_with(|| Baseline::new(scene, engine)).judge(property)
        } else if property.needs_bots() {
            roaming.get_or_insert_with(|| Roaming::record(scene, engine)).as_ref()?.judge(property)
        } else if property == Property::SafeCarried {
            let carried = scene.variant(property).filter(|scene| !scene.is_free())?;
            Some(invariants::judge_safety(&carried, &Trace::record(&carried, engine)?))
        } else {
            let trace = trace.get_or_insert_with(|| Trace::record(scene, engine));
            invariants::judge(property, scene, trace.as_ref()?)
        }
    };
    properties.iter().filter_map(judge).collect()
}
