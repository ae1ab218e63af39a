//! Every call of the API. A verb draws its arguments, tells the dice what makes them invalid, makes
//! the call, and enters what it did in the books.

mod actions;
mod bodies;
mod characters;
mod colliders;
mod history;
mod joints;
mod queries;
mod ragdolls;
mod shapes;
mod stepping;
mod vehicles;

pub use history::Tape;
use physics_api::Error;

use crate::dice::Dice;
use crate::game::Game;

type Outcome = Result<(), Error>;
type Verb = fn(&mut Game, &mut Dice) -> Outcome;

macro_rules! verbs {
    ($($weight:literal $module:ident::$verb:ident,)*) => {
        [$(($weight, concat!(stringify!($module), "::", stringify!($verb)), $module::$verb as Verb)),*]
    };
}

/// Each with how often it comes.
const VERBS: &[(u64, &str, Verb)] = &verbs![
    26 stepping::step,
    1 stepping::set_profiling,
    2 stepping::advance,
    2 stepping::set_gravity,
    20 bodies::add,
    4 bodies::remove,
    5 bodies::set_kind,
    5 bodies::set_enabled,
    10 bodies::place,
    8 bodies::push,
    8 bodies::tune,
    5 colliders::add,
    3 colliders::remove,
    12 colliders::edit,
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
    1 queries::draw,
    2 history::snapshot,
    1 history::restore,
    1 history::save,
    1 history::load,
    1 history::switch_backend,
    1 history::record,
];

/// The verb of the call with this seed, and its name.
pub fn choose(call: u64) -> (&'static str, Verb) {
    let mut place = call % VERBS.iter().map(|(weight, ..)| weight).sum::<u64>();
    let found = VERBS
        .iter()
        .find(|&&(weight, ..)| place.checked_sub(weight).inspect(|&rest| place = rest).is_none());
    found.map(|&(_, name, verb)| (name, verb)).unwrap()
}
