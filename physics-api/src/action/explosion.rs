//! A blast.

use std::f32::consts::PI;

use glam::Vec3;
use physics_core::collide::Placed;
use physics_core::limits::{MAX_SIZE, MAX_SPEED, MIN_SIZE};
use physics_core::{BodyKind, Error, Filter, MassDistribution, Pose, Ray, Shape, query};

use crate::front::FrontEnd;
use crate::handle::Handle;
use crate::{Collider, ColliderRef, QueryFilter, check};

/// A blast that throws dynamic bodies away from its centre.
///
/// Each solid collider is struck at its nearest point. The impulse is in proportion to its
/// cross-section, taken as that of a ball of its volume, and falls evenly to zero at the radius.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub struct Explosion {
    /// In the world.
    pub center: Vec3,
    /// In m.
    pub radius: f32,
    /// At the centre, in N·s for each m². A negative one pulls inwards.
    pub impulse: f32,
    /// It reaches what a collider with this filter would meet. The default is everything.
    pub filter: Filter,
    /// Whether fixed bodies shelter what is behind them. The default is that they do not.
    pub sheltering: bool,
}

impl Explosion {
    /// A blast that reaches through walls.
    pub fn new(center: Vec3, radius: f32, impulse: f32) -> Self {
        Self { center, radius, impulse, filter: Filter::ALL, sheltering: false }
    }

    crate::def::builders! {
        /// Sets what it reaches.
        filter: Filter,
        /// Sets whether fixed bodies give shelter.
        sheltering: bool,
    }
}

impl FrontEnd {
    pub fn explode(&mut self, blast: Explosion) -> Result<(), Error> {
        let center = check::point("center", blast.center)?;
        let radius = check::range("radius", blast.radius, MIN_SIZE, MAX_SIZE)?;
        check::range("impulse", blast.impulse, -1e9, 1e9)?;
        let (filter, mut caught) = (QueryFilter::default().filter(blast.filter), Vec::new());
        let ball = Placed { shape: &Shape::sphere(radius), pose: center.into() };
        self.overlapping(&ball, &filter, &mut caught)?;

        for party in caught {
            let (body, collider) =
                (&self.bodies[party.body.dense()], &self.colliders[party.collider.dense()]);
            let nearest = body
                .is_dynamic()
                .then(|| query::closest_point(center, radius, &self.placed(collider)));
            let Some(Some(nearest)) = nearest else { continue };
            let distance = nearest.distance.max(0.0);
            // From inside, the way to the nearest point leads out of the body and not into it.
            let direction = if distance > 0.0 {
                -nearest.normal
            } else {
                (body.center() - center).normalize_or(Vec3::Y)
            };
            let is_wall =
                |it: ColliderRef<'_>| self.bodies[it.body().dense()].spec.kind == BodyKind::Fixed;
            let path = Ray::new(center + direction * MIN_SIZE, direction)
                .max_distance(distance - 2.0 * MIN_SIZE);
            if blast.sheltering
                && path.max_distance > 0.0
                && self.any_hit(&path, &filter.predicate(&is_wall))?
            {
                continue;
            }
            let volume = MassDistribution::of(&collider.def.shape, &Pose::IDENTITY, 1.0)
                .properties(None)
                .mass;
            let width = libm::cbrtf(0.75 * volume / PI);
            let impulse = blast.impulse * PI * width * width * (1.0 - distance / radius);
            let most = 0.01 * MAX_SPEED * body.spec.mass.mass;
            let point = if distance > 0.0 { nearest.point } else { center };
            // It is refused only for a body that is near the speed limit already.
            let _ = self.apply_impulse(
                party.body.dense(),
                direction * impulse.clamp(-most, most),
                Some(point),
            );
        }
        Ok(())
    }
}
