//! Tests the plugin as a game uses it, in headless apps on each backend.

mod bad_values;
mod bodies;
mod events;
mod game;
mod hierarchy;
mod joints;
mod manual;
mod meshes;
mod mirror;
mod origin;
mod players;
mod queries;
mod random_edits;
mod state;
mod timing;
