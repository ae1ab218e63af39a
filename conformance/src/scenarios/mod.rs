//! The standard scenarios, a file to a topic. To add one, write its function and name it in the
//! list at the top of its file.
//!
//! Unless a scenario says otherwise, a tolerance is what a player would not notice: a centimetre at
//! rest, and a few percent of a speed, a distance or a force.

/// Lists a topic's scenarios: the tier, the function that gives the case its name, and what it
/// shows. A function's doc comment is its formula, which the report takes from the file.
macro_rules! scenarios {
    ($topic:literal in $file:literal: $($tier:ident $case:ident $description:literal,)*) => {
        pub const SCENARIOS: &[crate::Scenario] = &[$(crate::Scenario::new(
            concat!($topic, "/", stringify!($case)),
            crate::Tier::$tier,
            $description,
            $case,
        ).with_source(include_str!($file))),*];
    };
}

mod actions;
mod bad_shapes;
mod belts;
mod bodies;
mod bounce;
mod bullets;
mod casts;
mod character;
mod colliders;
mod cone;
mod contacts;
mod crossings;
mod distance;
mod drawing;
mod energy;
mod errors;
mod events;
mod extremes;
mod fast;
mod filters;
mod flight;
mod forces;
mod friction;
mod game_loop;
mod hinge;
mod impacts;
mod joints;
mod kinematic;
mod kit;
mod linkages;
mod mass;
mod meshes;
mod one_way;
mod ordeals;
mod pendulum;
mod probe;
mod props;
mod queries;
mod ragdoll;
mod rays;
mod reactions;
mod repeatability;
mod resting;
mod rollback;
mod rolling;
mod sensors;
mod shapes;
mod six_axis;
mod sleep;
mod slider;
mod spin;
mod springs;
mod tunnelling;
mod units;
mod vehicle;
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
    shapes::SCENARIOS,
    meshes::SCENARIOS,
    friction::SCENARIOS,
    rolling::SCENARIOS,
    belts::SCENARIOS,
    one_way::SCENARIOS,
    bounce::SCENARIOS,
    impacts::SCENARIOS,
    fast::SCENARIOS,
    tunnelling::SCENARIOS,
    bullets::SCENARIOS,
    contacts::SCENARIOS,
    events::SCENARIOS,
    sensors::SCENARIOS,
    crossings::SCENARIOS,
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
    ordeals::SCENARIOS,
    energy::SCENARIOS,
    vehicle::real_cars::SCENARIOS,
    vehicle::driving::SCENARIOS,
    vehicle::roads::SCENARIOS,
    character::walking::SCENARIOS,
    character::company::SCENARIOS,
    actions::SCENARIOS,
    game_loop::SCENARIOS,
    rays::SCENARIOS,
    casts::SCENARIOS,
    queries::SCENARIOS,
    drawing::SCENARIOS,
    repeatability::SCENARIOS,
    rollback::SCENARIOS,
    errors::SCENARIOS,
    bad_shapes::SCENARIOS,
    extremes::SCENARIOS,
];
