//! Keeping bullets before the moving bodies that they hit, and whirling bodies before fixed ones.
//!
//! Contacts across a gap stop most of them. But one that is struck within the step has none, and
//! one that lands on a corner swings in around it. Rapier's own sweep for bullets is no help: it
//! takes the other body to be where it ends up, so it leaves a bullet behind a plate that pushes it.
//! Its sweep for fixed bodies loses one that turns far in a step.

use physics_core::collide::{Placed, predict};
use physics_core::glam::Vec3;
use physics_core::query::cast_shape;
use physics_core::{BodyKind, Geometry, Pose, Shape};
use rapier3d::prelude::{ColliderHandle, RigidBodyHandle};
use rustc_hash::FxHashMap;

use crate::RapierBackend;
use crate::convert::from_pose;
use crate::one_way::Passage;
use crate::tuning::{BULLET_CORE, MAX_SWEPT_TURN, MISS_DISTANCE};

/// Where the bodies that were awake began the step.
pub(crate) type Starts = FxHashMap<RigidBodyHandle, Pose>;

impl RapierBackend {
    pub(crate) fn needs_holding_back(&self, body: RigidBodyHandle, dt: f32) -> bool {
        let record = &self.bodies[body];
        record.spec.bullet || record.velocity.angular.length() * dt > MAX_SWEPT_TURN
    }

    pub(crate) fn note_starts(&self) -> Starts {
        let awake = if self.bullets.is_empty() { &[] } else { &self.awake[..] };
        awake.iter().map(|&body| (body, from_pose(self.world.bodies[body].position()))).collect()
    }

    pub(crate) fn hold_back_bullets(&mut self, starts: &Starts) {
        while let Some(bullet) = self.bullets.pop() {
            let colliders = self.world.bodies[bullet].colliders().iter();
            let overshoots = colliders
                .filter(|&&own| self.colliders[own].dynamic)
                .flat_map(|&own| {
                    hearts(self.placed(own).shape.geometry()).map(move |heart| (own, heart))
                })
                .filter_map(|(own, heart)| self.overshoot(own, heart, starts));
            if let Some(overshoot) = overshoots.reduce(longer) {
                let body = &mut self.world.bodies[bullet];
                body.set_translation(body.translation() - overshoot, false);
                self.bodies[bullet].redirected = true;
                self.refresh_bounds(bullet, Vec3::ZERO);
            }
        }
    }

    /// How far a ball at the heart of a bullet's collider has gone on since it met something.
    fn overshoot(&self, own: ColliderHandle, heart: Vec3, starts: &Starts) -> Option<Vec3> {
        let placed = self.placed(own);
        let geometry = placed.shape.geometry();
        let core = Shape::sphere(BULLET_CORE * geometry.half_thickness());
        let end = placed.pose.transform_point(heart);
        let travel = self.travel(own, end, starts);

        // Those that came to it, and those that it went through.
        let pairs = self.world.narrow_phase.contact_pairs_with(own);
        let mut others = Vec::from_iter(pairs.flat_map(|pair| [pair.collider1, pair.collider2]));
        let path = placed.bounds().swept(-travel);
        self.search_bounds(&path, &mut |other| others.push(self.collider_handles[other]));
        others.sort_unstable_by_key(|other| other.into_raw_parts());
        others.dedup();

        let overshoot = |other: ColliderHandle| {
            let target = self.placed(other);
            let pivot = self.world.bodies[self.colliders[other].body].center_of_mass();
            let travel = travel - self.travel(other, pivot, starts);
            let start = Placed { shape: &core, pose: (end - travel).into() };
            if self.bodies[self.colliders[other].body].spec.kind == BodyKind::Fixed {
                // This also holds one that starts at the surface, and leaves it its way along that.
                let (direction, length) = travel.normalize_and_length();
                let hit =
                    (length > 0.0).then(|| cast_shape(&start, direction, length, &target))??;
                return Some(
                    (direction * (length - hit.distance)).project_onto_normalized(hit.normal),
                );
            }
            let (_, share) = predict(&target, &start, travel, MISS_DISTANCE);
            (share > 0.0).then(|| travel * (1.0 - share))
        };
        others
            .into_iter()
            .filter(|&other| self.stops(own, other))
            .filter_map(overshoot)
            .reduce(longer)
    }

    /// How far the point of a collider's body that is now at `end` has come in the step.
    fn travel(&self, collider: ColliderHandle, end: Vec3, starts: &Starts) -> Vec3 {
        let body = self.colliders[collider].body;
        let point = from_pose(self.world.bodies[body].position()).inverse_transform_point(end);
        starts.get(&body).map_or(Vec3::ZERO, |start| end - start.transform_point(point))
    }

    /// Whether `other` is in the way. Only a true bullet is held back by what moves.
    fn stops(&self, own: ColliderHandle, other: ColliderHandle) -> bool {
        let [bullet, target] = [own, other].map(|side| &self.colliders[side]);
        let is_solid = bullet.spec.one_way.or(target.spec.one_way).is_none()
            || self.passages.get([own, other]) == Passage::Blocked;
        bullet.body != target.body
            && (self.bodies[bullet.body].spec.bullet
                || self.bodies[target.body].spec.kind == BodyKind::Fixed)
            && bullet.spec.filter.meets(target.spec.filter)
            && is_solid
            && self.may_touch([own, other])
    }
}

/// Points well inside a solid. A long one has one near each end, or it would be left impaled.
fn hearts(geometry: &Geometry) -> impl Iterator<Item = Vec3> + use<> {
    let (middle, half_size) = match *geometry {
        Geometry::Hull(ref hull) => {
            (hull.vertices().iter().sum::<Vec3>() / hull.vertices().len() as f32, Vec3::ZERO)
        }
        Geometry::Capsule { radius, half_length, .. } => {
            (Vec3::ZERO, Vec3::Y * (half_length + radius))
        }
        Geometry::Cylinder { half_length, .. } => (Vec3::ZERO, Vec3::Y * half_length),
        Geometry::Cuboid { half_size, .. } => (Vec3::ZERO, half_size),
        _ => (Vec3::ZERO, Vec3::ZERO),
    };
    let length = half_size.max_element() - geometry.half_thickness();
    let reach = Vec3::AXES[half_size.max_position()] * length;
    let ends = (length > geometry.half_thickness()).then_some([-reach, reach]);
    ends.into_iter().flatten().chain([middle])
}

fn longer(one: Vec3, other: Vec3) -> Vec3 {
    if other.length_squared() > one.length_squared() { other } else { one }
}
