//! The set of colliders.

use educe::Educe;
use glam::{DVec3, Vec3};
use physics_core::collide::Placed;
use physics_core::fallback::one_way::OneWaySide;
use physics_core::fallback::prediction::{Extent, PredictedMotion};
use physics_core::{
    Aabb, BodyKind, ColliderIndex, ColliderSpec, DPose, Face, Geometry, Pose, Proxy, Slots,
};
use smallvec::SmallVec;

use super::bodies::{Bodies, Body};
use super::ids::PairId;
use crate::tuning::CONTACT_MARGINS;

pub type Colliders = Slots<ColliderIndex, Collider>;

#[derive(Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Collider {
    pub spec: ColliderSpec,
    /// The kind of its body.
    pub kind: BodyKind,
    /// The dominance of its body.
    pub dominance: i8,
    /// Its place in its body's list.
    pub place: u32,
    /// In the world.
    pub pose: DPose,
    /// Its body's centre of mass, in the world.
    pub center: DVec3,
    /// Its body's angular velocity.
    pub spin: Vec3,
    /// The most that its surface advances for each radian that its body turns.
    pub turn_radius: f32,
    /// The same if it turned about its own middle.
    pub own_radius: f32,
    /// The contact margin: the separation within which a speculative contact is solved.
    pub margin: f32,
    /// Its fat AABB in the broad phase.
    pub fat_bounds: Aabb,
    pub proxy: Option<Proxy>,
    /// Whether the broad phase has yet to look for its new pairs.
    pub in_move_buffer: bool,
    /// Its contact pairs, each with the other collider.
    pub pairs: SmallVec<[(PairId, ColliderIndex); 2]>,
    /// How many of those others are not dynamic. They come first. With two, it may be at a seam.
    pub obstacle_count: u32,
    /// How many are kinematic.
    pub kinematic_count: u32,
}

impl Collider {
    /// Makes a collider with no proxy yet, and adds it to its body.
    #[inline(always)]
    pub fn insert<'a>(
        colliders: &'a mut Colliders,
        index: ColliderIndex,
        spec: ColliderSpec,
        bodies: &mut Bodies,
    ) -> &'a mut Self {
        let (geometry, body) = (spec.shape.geometry(), &mut bodies.all[spec.body]);
        body.half_thickness = body.half_thickness.min(half_thickness(geometry));
        let (margin, pose) = (contact_margin(geometry), body.state.pose * spec.pose);
        let collider = colliders.insert_with(index, || Self {
            spec,
            kind: body.spec.kind,
            dominance: body.spec.dominance,
            place: body.colliders.len() as u32,
            pose,
            center: body.center,
            spin: body.state.velocity.angular,
            turn_radius: 0.0,
            own_radius: 0.0,
            margin,
            fat_bounds: Aabb::default(),
            proxy: None,
            in_move_buffer: false,
            pairs: SmallVec::new(),
            obstacle_count: 0,
            kinematic_count: 0,
        });
        // A fixed body never turns, and a level has very many colliders.
        if body.spec.kind != BodyKind::Fixed {
            body.extent = body.extent.union(collider.measure(body.spec.mass.center));
        }
        body.colliders.push(index);
        collider
    }

    #[inline]
    pub fn seen_from(&self, origin: DVec3) -> Placed<'_> {
        Placed::seen_from(&self.spec.shape, &self.pose, origin)
    }

    /// Its pairs with fixed and kinematic colliders, if it is dynamic.
    #[inline]
    pub fn obstacles(&self) -> &[(PairId, ColliderIndex)] {
        &self.pairs[..self.obstacle_count as usize]
    }

    /// Whether the broad phase has shown that nothing fixed which it could hit lies in `bounds`.
    #[inline]
    pub fn is_clear_of_fixed(&self, bounds: &Aabb) -> bool {
        self.obstacle_count == self.kinematic_count
            && !self.in_move_buffer
            && self.fat_bounds.contains(bounds)
    }

    /// Whether the broad phase has shown that nothing fixed or kinematic is in its fat AABB.
    #[inline]
    pub fn is_alone(&self) -> bool {
        self.obstacle_count == 0 && !self.in_move_buffer
    }

    #[inline]
    pub fn half_thickness(&self) -> f32 {
        half_thickness(self.spec.shape.geometry())
    }

    /// Whether it is a mesh or a heightfield.
    #[inline]
    pub fn is_surface(&self) -> bool {
        self.spec.shape.geometry().surface().is_some()
    }

    /// Whether it is a fixed or kinematic solid, which may be part of a floor.
    #[inline]
    pub fn is_convex_piece(&self) -> bool {
        self.kind != BodyKind::Dynamic && self.spec.shape.geometry().has_volume()
    }

    /// Its surface, where that has this `material_index`.
    #[inline]
    pub fn face(&self, material_index: u8) -> Face<'_> {
        Face::new(&self.spec, self.pose.rotation, material_index)
    }

    #[inline]
    pub fn one_way_side(&self) -> OneWaySide {
        (self.spec.one_way, self.pose.rotation)
    }

    /// Moves it to where its `body` is.
    #[inline]
    pub fn sync_pose(&mut self, body: &Body) {
        let is_offset = self.spec.pose != Pose::IDENTITY;
        self.pose = if is_offset { body.state.pose * self.spec.pose } else { body.state.pose };
        (self.center, self.spin) = (body.center, body.state.velocity.angular);
    }

    /// Its own motion in a step of `dt`, in which its body has this `motion`. To a dynamic part that is far
    /// from the centre of mass, most of the body's turn is a translation.
    #[inline(always)]
    pub fn motion(&self, motion: &PredictedMotion, dt: f32) -> PredictedMotion {
        let (turn, translation) = (self.spin * dt, motion.translation);
        let angle = turn.length();
        let as_whole = motion.angular_bound.min(angle * self.turn_radius);
        if self.part_bound(angle) < as_whole && self.kind == BodyKind::Dynamic {
            return self.part_motion(translation, turn);
        }
        PredictedMotion { translation, angular_bound: as_whole }
    }

    /// The motion of its own middle, as its body makes this `translation` and `turn`.
    #[inline]
    pub fn part_motion(&self, translation: Vec3, turn: Vec3) -> PredictedMotion {
        let middle = self.pose.transform_point(self.spec.shape.geometry().middle());
        let translation = translation + turn.cross((middle - self.center).as_vec3());
        PredictedMotion { translation, angular_bound: self.part_bound(turn.length()) }
    }

    /// Its middle leaves the tangent by half the square of the `angle`, times the arm.
    #[inline]
    fn part_bound(&self, angle: f32) -> f32 {
        angle * (self.own_radius + 0.5 * angle * self.turn_radius)
    }

    /// Its extent about its body's `center` of mass, whose radius it keeps.
    pub fn measure(&mut self, center: Vec3) -> Extent {
        let extent = Extent::new(&Placed { shape: &self.spec.shape, pose: self.spec.pose }, center);
        let geometry = self.spec.shape.geometry();
        (self.turn_radius, self.own_radius) =
            (extent.radius, geometry.swing_about(geometry.middle()));
        extent
    }
}

pub fn contact_margin(geometry: &Geometry) -> f32 {
    (0.5 * half_thickness(geometry)).clamp(CONTACT_MARGINS[0], CONTACT_MARGINS[1])
}

/// Triangles have no thickness, so the other collider of a pair sets the margin.
fn half_thickness(geometry: &Geometry) -> f32 {
    if geometry.has_volume() { geometry.half_thickness() } else { f32::MAX }
}
