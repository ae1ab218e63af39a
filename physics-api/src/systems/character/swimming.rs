//! A character in water. It floats with its head out, whatever its mass and the water's density.

use glam::Vec3;
use physics_core::Aabb;

use super::CharacterRecord;
use crate::Buoyancy;
use crate::world::Store;

/// The share of its height that is under water when it floats.
const DRAUGHT: f32 = 0.7;
/// It swims in water of this share of its draught, so that bobbing does not stop it.
const SWIMMING_DEPTH: f32 = 0.8;
/// Under water, its lift exceeds its weight by this share.
const SPARE_LIFT: f32 = 0.25;
/// The drag on it over that on a body that the water bears. It damps its bobbing in one swing.
const DRAG_FACTOR: f32 = 2.0;

#[derive(Clone, Copy)]
pub struct Immersion {
    /// How far its feet are under the surface, and how far when it floats, in m.
    depth: f32,
    draught: f32,
    up: Vec3,
    drag: f32,
    current: Vec3,
}

impl Immersion {
    /// The water and the character's `bounds` are seen from its feet.
    pub fn new(water: &Buoyancy, store: &Store, bounds: &Aabb) -> Self {
        let up = -store.gravity.normalize_or(Vec3::NEG_Y);
        let draught = DRAUGHT * 2.0 * bounds.half_size().dot(up.abs());
        let depth = water.depth_at(Vec3::ZERO, up).max(0.0);
        // Its feet may stand on the very bottom of the water's bounds.
        let wet_middle = up * (0.5 * depth.min(draught));
        let is_inside = water.bounds.is_none_or(|it| it.contains_point(wet_middle));
        let depth = if is_inside { depth } else { 0.0 };
        Self { depth, draught, up, drag: water.drag, current: water.current }
    }

    /// Whether the water lifts it off the ground.
    pub fn floats(&self) -> bool {
        self.depth > self.draught
    }

    pub fn swims(&self) -> bool {
        self.depth > SWIMMING_DEPTH * self.draught
    }

    /// The share of its weight that the water does not bear.
    pub fn weight(&self) -> f32 {
        (1.0 - self.depth / self.draught).max(-SPARE_LIFT)
    }

    /// Brings its drift towards the current.
    pub fn drag(&self, character: &mut CharacterRecord, dt: f32) {
        let rate = DRAG_FACTOR * self.drag * (self.depth / self.draught).min(1.0);
        let kept = 1.0 / (1.0 + rate * dt);
        character.ride *= kept;
        character.knockback *= kept;
        character.air_velocity = self.current + (character.air_velocity - self.current) * kept;
    }

    /// As much of the velocity `wanted` as does not lift it out of the water.
    pub fn stroke(&self, wanted: Vec3, dt: f32) -> Vec3 {
        let most = (self.depth - self.draught).max(0.0) / dt;
        wanted - self.up * (wanted.dot(self.up) - most).max(0.0)
    }
}
