//! Contacts as they are now.

use glam::Vec3;
use physics_core::ContactPoint;
use smallvec::SmallVec;

use crate::{Impact, Party};

/// Two solid colliders that touch, as of the last step in which either was awake.
#[doc(alias = "manifold")]
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The side that normals point away from.
    pub first: Party,
    /// The side that normals point to, and that forces act on.
    pub second: Party,
    pub(crate) points: SmallVec<[ContactPoint; 4]>,
}

impl Contact {
    /// Where they touch: at least one point. How many, and how they share the force, is up to
    /// the engine.
    pub fn points(&self) -> &[ContactPoint] {
        &self.points
    }

    /// The whole force on the second collider, friction included, averaged over the step, in N.
    pub fn force(&self) -> Vec3 {
        self.points.iter().map(|point| point.force).sum()
    }

    /// The centre of pressure, in world coordinates.
    pub fn point(&self) -> Vec3 {
        let origin = self.points[0].position;
        origin + self.mean(|point| point.position - origin)
    }

    /// The unit normal, from the first collider to the second.
    pub fn normal(&self) -> Vec3 {
        self.mean(|point| point.normal).normalize_or(self.points[0].normal)
    }

    /// The point that bears the most.
    pub(crate) fn main_point(&self) -> ContactPoint {
        let points = self.points.iter().copied();
        points
            .max_by(|one, other| normal_force(one).total_cmp(&normal_force(other)))
            .unwrap_or(self.points[0])
    }

    /// It names no triangle or material.
    pub(crate) fn impact(&self, dt: f32) -> Impact {
        let speeds = self.points.iter().map(|point| point.approach_speed);
        Impact {
            point: self.point(),
            normal: self.normal(),
            approach_speed: speeds.fold(0.0, f32::max),
            impulse: self.points.iter().map(normal_force).sum::<f32>() * dt,
            triangle: None,
            material_index: None,
            material_ids: [0; 2],
        }
    }

    /// Weighs each point by its normal force, or all alike if there is none.
    fn mean(&self, value: impl Fn(&ContactPoint) -> Vec3) -> Vec3 {
        let total: f32 = self.points.iter().map(normal_force).sum();
        let weight = |point| {
            if total > 0.0 { normal_force(point) / total } else { 1.0 / self.points.len() as f32 }
        };
        self.points.iter().map(|point| value(point) * weight(point)).sum()
    }
}

fn normal_force(point: &ContactPoint) -> f32 {
    point.force.dot(point.normal).max(0.0)
}
