//! Keeps the centre of each collider on its own side of fixed geometry, however hard it is pressed.
//! The method is [core's](physics_core::fallback::ccd::contain).

use glam::Vec3;
use physics_core::fallback::ccd::{Obstacle, contain, inner_sphere, needs_containing};
use physics_core::fallback::joint_filter::JointFilter;
use physics_core::{BodyIndex, ColliderIndex, ContactRules, DPose, DenseIndex, Tree};

use crate::parallel::DisjointSlots;
use crate::world::World;
use crate::world::bodies::Body;
use crate::world::colliders::Collider;
use crate::world::pairs::ContactPairs;

/// The fixed colliders, as the threads of the [last stage](crate::finalize) see them.
pub struct FixedGeometry<'a> {
    pub tree: &'a Tree,
    pub colliders: &'a DisjointSlots<'a, ColliderIndex, Collider>,
    pub pairs: &'a ContactPairs,
    pub filter: &'a JointFilter,
    pub rules: &'a ContactRules,
}

/// Notes that a body's path was bent at `pose`, as by a bounce, if the way there was clear.
pub fn pass_through(world: &mut World, index: BodyIndex, pose: DPose) {
    let colliders = DisjointSlots::new(&mut world.colliders);
    let (tree, filter, rules) = (&world.proxies.trees.fixed, &world.joints.filter, &world.rules);
    let fixed = FixedGeometry { tree, colliders: &colliders, pairs: &world.pairs, filter, rules };
    let mut checked = world.bodies.checked_poses[index.slot()];
    if fixed.setback(&world.bodies.all[index], &mut checked, pose) == Vec3::ZERO {
        world.bodies.checked_poses[index.slot()] = checked;
    }
}

impl FixedGeometry<'_> {
    /// How far `body` must be moved back, for its path from the pose that was last `checked` to `now`.
    #[inline]
    pub fn setback(&self, body: &Body, checked: &mut DPose, now: DPose) -> Vec3 {
        if !needs_containing(&body.spec, body.half_thickness, checked, &now) {
            return Vec3::ZERO;
        }
        let origin = now.position;
        let [start, now] = [std::mem::replace(checked, now), now].map(|it| it.seen_from(origin));
        body.colliders.iter().map(|&own| self.colliders.get(own)).fold(
            Vec3::ZERO,
            |setback, own| {
                let (sphere, center) = inner_sphere(own.spec.shape.geometry());
                let center = own.spec.pose.transform_point(center);
                let path = [start.transform_point(center), now.transform_point(center) + setback];
                setback
                    + contain(&sphere, path, |bounds, visit| {
                        self.tree.overlapping(&bounds.at(origin), |index| {
                            let other = self.colliders.get(index);
                            if self.blocks(index, own) {
                                visit(Obstacle {
                                    placed: other.seen_from(origin),
                                    bounces: self.rules.bounces(&own.spec, &other.spec),
                                });
                            }
                        });
                    })
            },
        )
    }

    /// A pair with a one-way collider is solid only while it has a manifold.
    fn blocks(&self, index: ColliderIndex, own: &Collider) -> bool {
        let other = &self.colliders.get(index).spec;
        let is_blocked = || {
            let mut pairs = own.pairs.iter().filter(|&&(_, other)| other == index);
            pairs.any(|&(id, _)| self.pairs.all[id].first_manifold.is_some())
        };
        self.filter.may_collide(self.rules, &own.spec, other)
            && (own.spec.one_way.or(other.one_way).is_none() || is_blocked())
    }
}
