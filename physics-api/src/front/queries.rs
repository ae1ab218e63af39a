//! Queries. The backend finds what is near, and the shared geometry gives the answer, so that
//! every engine gives the same.

use glam::Vec3;
use physics_core::{ColliderIndex, Error, Ray, SurfaceHit, Sweep};

use super::FrontEnd;
use crate::{ColliderRef, QueryFilter, RayHit, check};

impl FrontEnd {
    pub fn cast_ray(&self, ray: Ray, filter: &QueryFilter<'_>) -> Result<Option<RayHit>, Error> {
        let mut ray = check::ray(ray)?;
        self.check_query(filter)?;
        let mut nearest: Option<RayHit> = None;
        self.colliders_along(&Sweep::new(ray, Vec3::ZERO), filter, &mut |index| {
            let collider = &self.colliders[index];
            let placed = self.placed(collider);
            if let Some(SurfaceHit { distance, normal, .. }) =
                SurfaceHit::find(&ray, placed.shape, &placed.pose)
                && nearest.is_none_or(|nearest| {
                    (distance, collider.id) < (nearest.distance, nearest.collider)
                })
                && filter.accepts(ColliderRef::of(self, collider))
            {
                let point = ray.origin + ray.direction * distance;
                nearest = Some(RayHit {
                    body: collider.body,
                    collider: collider.id,
                    distance,
                    point,
                    normal,
                });
                // With room for rounding, so that no engine's search drops a tie.
                ray.max_distance = ray.max_distance.min(distance * (1.0 + 1e-5) + 1e-4);
            }
            ray.max_distance
        });
        Ok(nearest)
    }

    fn check_query(&self, filter: &QueryFilter<'_>) -> Result<(), Error> {
        filter.exclude.map(|body| self.bodies.resolve(body)).transpose()?;
        self.check_working()
    }

    fn colliders_along(
        &self,
        sweep: &Sweep,
        filter: &QueryFilter<'_>,
        visit: &mut dyn FnMut(ColliderIndex) -> f32,
    ) {
        self.backend.colliders_along(sweep, visit);
        if filter.sensors {
            self.sensors.along(sweep, visit);
        }
    }
}
