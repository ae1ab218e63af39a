//! Collision response: friction, restitution and the other properties of a surface.

pub mod belts;
pub mod bounce;
pub mod friction;
pub mod impacts;
pub mod one_way;
pub mod rolling;
