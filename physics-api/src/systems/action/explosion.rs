//! A blast.

use std::f32::consts::PI;

use glam::Vec3;
use physics_core::limits::{MAX_SIZE, MAX_SPEED, MIN_SIZE};
use physics_core::{
    BodyKind, ColliderIndex, Error, Filter, MassDistribution, Pose, Ray, Shape, query,
};

use crate::types::{Handle, check};
use crate::world::queries::Query;
use crate::world::{FrontEnd, motion};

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

    crate::types::builders! {
        /// Sets what it reaches.
        filter: Filter,
        /// Sets whether fixed bodies give shelter.
        sheltering: bool,
    }
}

pub(crate) fn explode(front: &mut FrontEnd, blast: Explosion) -> Result<(), Error> {
    let center = check::point("center", blast.center)?;
    let radius = check::range("radius", blast.radius, MIN_SIZE, MAX_SIZE)?;
    check::range("impulse", blast.impulse, -1e9, 1e9)?;
    let mut caught = Vec::new();
    let query = Query::solids(front, |collider| blast.filter.meets(collider.def.filter));
    query.overlapping(&Shape::sphere(radius), center.into(), &mut caught);
    for party in caught {
        if let Some((impulse, point)) = impulse_on(front, party.collider.dense(), &blast) {
            // It is refused only for a body that is near the speed limit already.
            let _ = motion::apply_impulse(front, party.body.dense(), impulse, Some(point));
        }
    }
    Ok(())
}

/// The impulse of the blast on a collider, and where it acts.
fn impulse_on(front: &FrontEnd, index: ColliderIndex, blast: &Explosion) -> Option<(Vec3, Vec3)> {
    let (store, Explosion { center, radius, .. }) = (&front.store, *blast);
    let collider = &store.colliders[index];
    let body = Some(store.body_of(index)).filter(|body| body.is_dynamic())?;
    let nearest = query::closest_point(center, radius, &store.placed(collider))?;
    let distance = nearest.distance.max(0.0);
    // From inside, the way to the nearest point leads out of the body and not into it.
    let (direction, point) = if distance > 0.0 {
        (-nearest.normal, nearest.point)
    } else {
        ((body.center() - center).normalize_or(Vec3::Y), center)
    };

    let walls = Query::solids(front, |other| {
        blast.filter.meets(other.def.filter)
            && store.bodies[other.body.dense()].spec.kind == BodyKind::Fixed
    });
    let path =
        Ray::new(center + direction * MIN_SIZE, direction).max_distance(distance - 2.0 * MIN_SIZE);
    if blast.sheltering && path.max_distance > 0.0 && walls.any_hit(&path) {
        return None;
    }
    let volume =
        MassDistribution::of(&collider.def.shape, &Pose::IDENTITY, 1.0).properties(None).mass;
    let ball_radius = libm::cbrtf(0.75 * volume / PI);
    let impulse = blast.impulse * PI * ball_radius * ball_radius * (1.0 - distance / radius);
    let most = 0.01 * MAX_SPEED * body.spec.mass.mass;
    Some((direction * impulse.clamp(-most, most), point))
}
