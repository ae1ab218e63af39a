//! An operation for every call of the API. Each draws its arguments, tells the RNG what makes them
//! invalid, makes the call, and updates the reference model.

mod actions;
mod bodies;
mod characters;
mod colliders;
mod history;
mod joints;
mod open_world;
mod queries;
mod ragdolls;
mod rules;
mod shapes;
mod splitting;
mod stepping;
mod vehicles;

pub use history::RecordingBuffer;
use physics_api::Error;

use crate::game::Game;
use crate::rng::CallRng;

type Outcome = Result<(), Error>;
type Operation = fn(&mut Game, &mut CallRng) -> Outcome;

macro_rules! operations {
    ($($weight:literal $module:ident::$operation:ident,)*) => {
        [$(($weight, concat!(stringify!($module), "::", stringify!($operation)), $module::$operation as Operation)),*]
    };
}

/// The weight, name and function of each operation.
const OPERATIONS: &[(u64, &str, Operation)] = &operations![
    26 stepping::step,
    1 stepping::set_profiling,
    1 stepping::set_executor,
    2 stepping::advance,
    2 stepping::set_gravity,
    20 bodies::add,
    4 bodies::remove,
    5 bodies::set_kind,
    5 bodies::set_enabled,
    10 bodies::place,
    8 bodies::push,
    8 bodies::tune,
    4 splitting::split,
    2 splitting::copy,
    2 open_world::set_origin,
    3 open_world::add_chunk,
    1 open_world::remove_bodies,
    4 open_world::edit_terrain,
    5 colliders::add,
    3 colliders::remove,
    12 colliders::edit,
    5 rules::ignore,
    4 rules::set_override,
    12 joints::add,
    2 joints::remove,
    12 joints::edit,
    4 vehicles::add,
    1 vehicles::remove,
    6 vehicles::control,
    3 characters::add,
    1 characters::remove,
    6 characters::control,
    5 actions::add,
    1 actions::remove,
    2 actions::replace,
    1 actions::fail,
    2 actions::explode,
    1 ragdolls::add,
    2 ragdolls::control,
    4 queries::cast_ray,
    4 queries::cast_shape,
    4 queries::overlap,
    2 queries::closest_point,
    2 queries::shape_pair,
    1 queries::draw,
    2 history::snapshot,
    1 history::restore,
    1 history::save,
    1 history::load,
    1 history::switch_backend,
    1 history::record,
];

/// The name and the operation of the call with this seed.
pub fn choose(call: u64) -> (&'static str, Operation) {
    let mut remainder = call % OPERATIONS.iter().map(|(weight, ..)| weight).sum::<u64>();
    let found = OPERATIONS.iter().find(|&&(weight, ..)| {
        remainder.checked_sub(weight).inspect(|&rest| remainder = rest).is_none()
    });
    found.map(|&(_, name, operation)| (name, operation)).unwrap()
}
