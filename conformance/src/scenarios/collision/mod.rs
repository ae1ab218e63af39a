//! Collision detection: shapes, CCD, filters, and the contacts and events that a game sees.

pub mod bullets;
pub mod contacts;
pub mod crossings;
pub mod events;
pub mod fast;
pub mod filters;
pub mod floors;
pub mod meshes;
pub mod pressed;
pub mod ramps;
pub mod seams;
pub mod sensors;
pub mod shapes;
pub mod tapers;
pub mod tunnelling;
