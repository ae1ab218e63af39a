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

mod flight;
mod kit;

/// In the order in which they run.
pub const TOPICS: &[&[crate::Scenario]] = &[flight::SCENARIOS];
