//! The standard scenarios, a file to a topic. To add one, write its function and name it in the
//! list at the top of its file.
//!
//! Unless a scenario says otherwise, a tolerance is what a player would not notice: a centimetre at
//! rest, and a few percent of a speed, a distance or a force.

/// Lists a topic's scenarios: the tier, the function that gives the case its name, and what it
/// shows.
macro_rules! scenarios {
    ($topic:literal: $($tier:ident $case:ident $description:literal,)*) => {
        pub const SCENARIOS: &[crate::Scenario] = &[$(crate::Scenario::new(
            concat!($topic, "/", stringify!($case)),
            crate::Tier::$tier,
            $description,
            $case,
        )),*];
    };
}

mod bodies;
mod bounce;
mod colliders;
mod cone;
mod contacts;
mod distance;
mod errors;
mod events;
mod extremes;
mod fast;
mod filters;
mod flight;
mod forces;
mod friction;
mod hinge;
mod impacts;
mod joints;
mod kinematic;
mod kit;
mod linkages;
mod mass;
mod pendulum;
mod probe;
mod ragdoll;
mod rays;
mod reactions;
mod repeatability;
mod resting;
mod sensors;
mod six_axis;
mod sleep;
mod slider;
mod spin;
mod springs;
mod units;
mod waking;
mod wheel;

/// In the order in which they run.
pub const TOPICS: &[&[crate::Scenario]] = &[
    units::SCENARIOS,
    bodies::SCENARIOS,
    colliders::SCENARIOS,
    mass::SCENARIOS,
    forces::SCENARIOS,
    flight::SCENARIOS,
    spin::SCENARIOS,
    kinematic::SCENARIOS,
    resting::SCENARIOS,
    friction::SCENARIOS,
    bounce::SCENARIOS,
    impacts::SCENARIOS,
    fast::SCENARIOS,
    contacts::SCENARIOS,
    events::SCENARIOS,
    sensors::SCENARIOS,
    filters::SCENARIOS,
    sleep::SCENARIOS,
    waking::SCENARIOS,
    joints::SCENARIOS,
    hinge::SCENARIOS,
    slider::SCENARIOS,
    distance::SCENARIOS,
    cone::SCENARIOS,
    wheel::SCENARIOS,
    six_axis::SCENARIOS,
    springs::SCENARIOS,
    reactions::SCENARIOS,
    linkages::SCENARIOS,
    ragdoll::SCENARIOS,
    pendulum::SCENARIOS,
    rays::SCENARIOS,
    repeatability::SCENARIOS,
    errors::SCENARIOS,
    extremes::SCENARIOS,
];
