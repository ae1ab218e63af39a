//! Colliders, and the game's changes to them.

use glam::{Quat, Vec3};
use physics_core::collide::Placed;
use physics_core::{Aabb, BodyKind, ColliderIndex, ColliderSpec, Pose, Proxy};
use smallvec::SmallVec;

use crate::NativeBackend;
use crate::bodies::Body;
use crate::contacts::ContactId;
use crate::tuning::MARGINS;

#[derive(Clone)]
pub struct Collider {
    pub spec: ColliderSpec,
    /// Of its body.
    pub kind: BodyKind,
    /// In the world.
    pub pose: Pose,
    /// Its body's centre of mass, in the world.
    pub center: Vec3,
    /// How close it comes before a contact is solved.
    pub margin: f32,
    /// Its box in the broad phase, with room to move.
    pub fat_bounds: Aabb,
    pub proxy: Option<Proxy>,
    /// Whether it has yet to look for pairs in that box.
    pub searching: bool,
    /// Each with the other collider.
    pub contacts: SmallVec<[(ContactId, ColliderIndex); 2]>,
}

impl Collider {
    #[inline]
    pub fn placed(&self) -> Placed<'_> {
        Placed { shape: &self.spec.shape, pose: self.pose }
    }

    #[inline]
    pub fn is_surface(&self) -> bool {
        self.spec.shape.geometry().surface().is_some()
    }

    /// Its direction if it is one-way, and its rotation.
    #[inline]
    pub fn solid_side(&self) -> (Option<Vec3>, Quat) {
        (self.spec.one_way, self.pose.rotation)
    }

    #[inline]
    pub fn follow(&mut self, body: &Body) {
        let is_offset = self.spec.pose != Pose::IDENTITY;
        self.pose = if is_offset { body.state.pose * self.spec.pose } else { body.state.pose };
        self.center = body.center;
    }

    /// How far it can advance for each radian about `center`, a point in its body's axes.
    pub fn swing_about(&self, center: Vec3) -> f32 {
        self.spec.shape.geometry().swing_about(self.spec.pose.inverse_transform_point(center))
    }
}

impl NativeBackend {
    pub(crate) fn add_collider(&mut self, index: ColliderIndex, spec: &ColliderSpec) {
        let body = &mut self.bodies.all[spec.body];
        let geometry = spec.shape.geometry();
        // Triangles have no thickness, so what meets them sets the margin.
        let half_thickness =
            if geometry.has_volume() { geometry.half_thickness() } else { f32::MAX };
        let collider = Collider {
            spec: spec.clone(),
            kind: body.spec.kind,
            pose: body.state.pose * spec.pose,
            center: body.center,
            margin: (0.5 * half_thickness).clamp(MARGINS[0], MARGINS[1]),
            fat_bounds: Aabb::default(),
            proxy: None,
            searching: false,
            contacts: SmallVec::new(),
        };
        body.swing = body.swing.max(collider.swing_about(body.spec.mass.center));
        body.half_thickness = body.half_thickness.min(half_thickness);
        body.colliders.push(index);
        self.colliders.insert(index, collider);
        self.fit_proxy(index);
    }

    pub(crate) fn drop_collider(&mut self, index: ColliderIndex) {
        while let Some(&(contact, _)) = self.colliders[index].contacts.last() {
            self.drop_contact(contact);
        }
        self.contacts.ended.retain(|pair| pair.first() != index && pair.second() != index);
        let collider = self.colliders.remove(index);
        self.broad_phase.remove(&collider);
        self.bodies.all[collider.spec.body].colliders.retain(|other| *other != index);
    }
}
