//! What the API builds on top of the engine: vehicles, characters, actions and the game loop.

pub mod actions;
pub mod character;
pub mod game_loop;
pub mod vehicle;
pub mod water;
