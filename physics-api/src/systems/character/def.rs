//! What a character is built from.

use glam::{Quat, Vec3};
use physics_core::limits::{MAX_GRAVITY, MAX_MASS, MAX_SIZE, MIN_MASS, MIN_SIZE};
use physics_core::{Error, Filter, Pose, Shape};

use crate::world::{Gait, Store, colliders};
use crate::{ColliderDef, check};

/// The share of its height that a capsule keeps when it crouches.
const CROUCH: f32 = 0.6;

/// Describes a character. Its origin is at its feet, and its Y axis is its up.
#[doc(alias = "CharacterController")]
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
#[cfg_attr(feature = "save", derive(serde::Serialize))]
pub struct CharacterDef {
    /// Its colliders, which are convex.
    pub colliders: Vec<ColliderDef>,
    /// For each of those, the shape and pose that it has while crouching. With none, it cannot crouch.
    pub crouched: Vec<ColliderDef>,
    /// Where it starts.
    pub position: Vec3,
    /// How it is turned at the start.
    pub rotation: Quat,
    /// The steepest slope that it stands on, in radians. The default is 45°.
    pub max_slope: f32,
    /// The highest step that it walks up or down, in m. The default is 0.35.
    pub step_height: f32,
    /// The gap that it keeps to everything, in m. The default is 0.01.
    pub skin: f32,
    /// Its mass in kg. The default is 75.
    pub mass: f32,
    /// The most force with which it pushes what it walks into, in N. The default is 500.
    pub push_force: f32,
    /// Its body's user data.
    pub user_data: u64,
    /// How hard its feet slow it when it has been knocked along the ground, in m/s². The default
    /// is 6.
    pub braking: f32,
    /// Whether no dynamic body, character or blast moves it. The default is that they do.
    pub immovable: bool,
}

/// A capsule with a radius of 0.3 m, 1.8 m high.
impl Default for CharacterDef {
    fn default() -> Self {
        Self::capsule(0.3, 1.8)
    }
}

impl CharacterDef {
    /// A character of these colliders, which cannot crouch.
    pub fn new(colliders: impl IntoIterator<Item = impl Into<ColliderDef>>) -> Self {
        Self {
            colliders: colliders.into_iter().map(Into::into).collect(),
            crouched: Vec::new(),
            position: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            max_slope: std::f32::consts::FRAC_PI_4,
            step_height: 0.35,
            skin: 0.01,
            mass: 75.0,
            push_force: 500.0,
            user_data: 0,
            braking: 6.0,
            immovable: false,
        }
    }

    /// A capsule of this whole `height`, which crouches to 60% of that.
    pub fn capsule(radius: f32, height: f32) -> Self {
        let standing = |straight_length: f32| {
            let shape = Shape::capsule(radius, straight_length);
            [ColliderDef::new(shape).position(Vec3::Y * (0.5 * straight_length + radius))]
        };
        let low = (CROUCH * height - 2.0 * radius).max(MIN_SIZE);
        Self::new(standing(height - 2.0 * radius)).crouched(standing(low))
    }

    /// Sets the shapes and poses that its colliders have while it crouches.
    pub fn crouched(self, forms: impl IntoIterator<Item = impl Into<ColliderDef>>) -> Self {
        Self { crouched: forms.into_iter().map(Into::into).collect(), ..self }
    }

    /// Sets what all its colliders meet.
    pub fn filter(mut self, filter: Filter) -> Self {
        self.colliders.iter_mut().for_each(|collider| collider.filter = filter);
        self
    }

    crate::types::builders! {
        /// Sets where it starts.
        position: Vec3,
        /// Sets how it is turned at the start.
        rotation: Quat,
        /// Sets the steepest slope that it stands on.
        max_slope: f32,
        /// Sets the highest step that it takes.
        step_height: f32,
        /// Sets the gap that it keeps.
        skin: f32,
        /// Sets its mass.
        mass: f32,
        /// Sets how hard it pushes.
        push_force: f32,
        /// Sets its body's user data.
        user_data: u64,
        /// Sets how quickly it stops after a knock.
        braking: f32,
        /// Sets whether it stands like a post, whatever hits it.
        immovable: bool,
    }

    /// What its body starts with.
    pub(super) fn gait(&self) -> Option<Box<Gait>> {
        (!self.immovable).then(Box::default)
    }

    /// Also checks that the engine has all that its colliders need.
    pub(super) fn checked_for(self, store: &Store) -> Result<Self, Error> {
        let def = self.checked()?;
        for collider in def.colliders.iter().chain(&def.crouched) {
            drop(colliders::checked(store, collider.clone())?);
        }
        Ok(def)
    }

    pub(super) fn checked(mut self) -> Result<Self, Error> {
        let count = self.colliders.len();
        if self.colliders.iter().all(|collider| collider.sensor) {
            let found = format_args!("a list of {count}");
            return Err(Error::invalid("colliders", found, "one with at least one solid collider"));
        }
        if !self.crouched.is_empty() {
            check::count("crouched", self.crouched.len(), count, count)?;
        }
        for collider in self.colliders.iter_mut().chain(&mut self.crouched) {
            *collider = collider.clone().checked()?;
            check::volume(&collider.shape, "convex on a character")?;
        }
        check::pose(["position", "rotation"], Pose::new(self.position, self.rotation))?;
        check::range("max_slope", self.max_slope, 0.0, 1.5)?;
        check::range("step_height", self.step_height, 0.0, MAX_SIZE)?;
        check::range("skin", self.skin, 1e-4, 1.0)?;
        check::range("mass", self.mass, MIN_MASS, MAX_MASS)?;
        check::force("push_force", self.push_force)?;
        check::range("braking", self.braking, 0.0, MAX_GRAVITY)?;
        Ok(self)
    }
}
