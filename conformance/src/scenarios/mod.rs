//! The standard scenarios: a file for each topic, and a folder for each group of topics.
//!
//! To add a scenario, write its function and name it in the list at the top of its topic's file.
//! To add a topic, declare its file in its group's `mod.rs`, and list it in [`TOPICS`].
//!
//! Unless a scenario says otherwise, a tolerance is what a player would not notice: a centimetre at
//! rest, and a few percent of a speed, a distance or a force.

/// Lists a topic's scenarios. Each has its tier, its function, which also names the case, and its
/// description. The report shows the function's doc comment as the scenario's formula.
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

mod collision;
mod constraints;
mod control;
mod dynamics;
mod gameplay;
mod helpers;
mod materials;
mod open_world;
mod robustness;
mod scene_queries;
mod stability;

/// The scenarios of each topic, in the order in which they run.
pub const TOPICS: &[&[crate::Scenario]] = &[
    dynamics::units::SCENARIOS,
    dynamics::bodies::SCENARIOS,
    dynamics::colliders::SCENARIOS,
    dynamics::definitions::SCENARIOS,
    dynamics::splitting::SCENARIOS,
    dynamics::mass::SCENARIOS,
    dynamics::forces::SCENARIOS,
    dynamics::flight::SCENARIOS,
    dynamics::spin::SCENARIOS,
    dynamics::kinematic::SCENARIOS,
    dynamics::resting::SCENARIOS,
    collision::shapes::SCENARIOS,
    collision::tapers::SCENARIOS,
    collision::meshes::SCENARIOS,
    collision::seams::SCENARIOS,
    collision::ramps::SCENARIOS,
    collision::floors::SCENARIOS,
    materials::friction::SCENARIOS,
    materials::rolling::SCENARIOS,
    materials::belts::SCENARIOS,
    materials::one_way::SCENARIOS,
    materials::bounce::SCENARIOS,
    materials::impacts::SCENARIOS,
    control::grip::SCENARIOS,
    control::soft::SCENARIOS,
    control::ignoring::SCENARIOS,
    control::overrides::SCENARIOS,
    control::give_way::SCENARIOS,
    control::dominance::SCENARIOS,
    control::upkeep::SCENARIOS,
    collision::fast::SCENARIOS,
    collision::tunnelling::SCENARIOS,
    collision::pressed::SCENARIOS,
    collision::bullets::SCENARIOS,
    collision::contacts::SCENARIOS,
    collision::events::SCENARIOS,
    collision::sensors::SCENARIOS,
    collision::crossings::SCENARIOS,
    collision::filters::SCENARIOS,
    dynamics::sleep::SCENARIOS,
    dynamics::waking::SCENARIOS,
    constraints::joints::SCENARIOS,
    constraints::hinge::SCENARIOS,
    constraints::slider::SCENARIOS,
    constraints::distance::SCENARIOS,
    constraints::cone::SCENARIOS,
    constraints::wheel::SCENARIOS,
    constraints::six_axis::SCENARIOS,
    constraints::springs::SCENARIOS,
    constraints::reactions::SCENARIOS,
    constraints::linkages::SCENARIOS,
    constraints::gears::SCENARIOS,
    constraints::pulleys::SCENARIOS,
    constraints::paths::SCENARIOS,
    constraints::machines::SCENARIOS,
    constraints::joint_edits::SCENARIOS,
    constraints::ragdoll::SCENARIOS,
    constraints::pendulum::SCENARIOS,
    stability::ordeals::SCENARIOS,
    stability::rocking::SCENARIOS,
    stability::energy::SCENARIOS,
    gameplay::vehicle::real_cars::SCENARIOS,
    gameplay::vehicle::driving::SCENARIOS,
    gameplay::vehicle::roads::SCENARIOS,
    gameplay::vehicle::kinds::SCENARIOS,
    gameplay::character::walking::SCENARIOS,
    gameplay::character::interactions::SCENARIOS,
    gameplay::character::mass::SCENARIOS,
    gameplay::character::crowds::SCENARIOS,
    gameplay::character::decks::SCENARIOS,
    gameplay::character::abilities::SCENARIOS,
    gameplay::actions::SCENARIOS,
    gameplay::water::SCENARIOS,
    gameplay::game_loop::SCENARIOS,
    scene_queries::rays::SCENARIOS,
    scene_queries::through::SCENARIOS,
    scene_queries::shape_pairs::SCENARIOS,
    scene_queries::casts::SCENARIOS,
    scene_queries::queries::SCENARIOS,
    scene_queries::drawing::SCENARIOS,
    open_world::far::SCENARIOS,
    open_world::origin::SCENARIOS,
    open_world::streaming::SCENARIOS,
    open_world::terrain::SCENARIOS,
    robustness::repeatability::SCENARIOS,
    robustness::rollback::SCENARIOS,
    robustness::errors::SCENARIOS,
    robustness::bad_shapes::SCENARIOS,
    robustness::extremes::SCENARIOS,
];
