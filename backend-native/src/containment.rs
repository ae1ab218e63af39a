//! Keeps the centre of each collider on its own side of fixed and kinematic geometry, however hard
//! it is pressed. The method is [core's](physics_core::fallback::ccd::contain).

use glam::{DVec3, Vec3};
use physics_core::fallback::ccd::{
    BodySweep, MAX_LEG_TURN, Obstacle, contain, has_left_checked_place, needs_containing, undo_fall,
};
use physics_core::fallback::joint_filter::JointFilter;
use physics_core::{
    Aabb, BodyIndex, BodyKind, ColliderIndex, ContactRules, DPose, DenseIndex, Pose, Slots, Step,
    Tree, math,
};
use smallvec::SmallVec;

use crate::parallel::DisjointSlots;
use crate::tuning::CONTAINED_DEPTH;
use crate::world::World;
use crate::world::bodies::{Body, StepMotion};
use crate::world::colliders::Collider;
use crate::world::manifolds::Manifolds;
use crate::world::pairs::{ContactPair, ContactPairs};

/// The fixed and kinematic colliders, as the threads of the [last stage](crate::finalize) see them.
/// All colliders are still where the step began.
pub struct Obstacles<'a> {
    pub fixed: &'a Tree,
    pub bodies: &'a Slots<BodyIndex, Body>,
    pub colliders: &'a DisjointSlots<'a, ColliderIndex, Collider>,
    pub pairs: &'a ContactPairs,
    pub manifolds: &'a Manifolds,
    pub filter: &'a JointFilter,
    pub rules: &'a ContactRules,
}

type Owners = SmallVec<[BodyIndex; 4]>;

/// How far a body must be moved back, and the velocity of what it was pressed into.
#[derive(Clone, Copy, Default)]
pub struct Setback {
    pub translation: Vec3,
    pub obstacle_velocity: Vec3,
}

/// Notes that a body's path was bent at `pose`, as by a bounce, if the way there was clear.
pub fn pass_through(world: &mut World, index: BodyIndex, pose: DPose) {
    let mut checked = world.bodies.checked_poses[index.slot()];
    let setback =
        with_obstacles(world, |it| it.against_fixed(&it.bodies[index], &mut checked, pose));
    if setback == Vec3::ZERO {
        world.bodies.checked_poses[index.slot()] = checked;
    }
}

/// Keeps a fast body that CCD has not stopped from passing through the kinematic colliders in `bounds`. It
/// may have been flung at some that it has no pair with.
pub fn keep_from_kinematic(world: &mut World, index: BodyIndex, bounds: &Aabb, step: &Step<'_>) {
    let (mut near, mut setback) = (SmallVec::<[_; 16]>::new(), Setback::default());
    world.proxies.trees.movable.overlapping(bounds, |other| {
        near.extend((world.colliders[other].kind == BodyKind::Kinematic).then_some(other));
    });
    near.sort_unstable();
    let owners = Owners::from_iter(near.iter().map(|&it| world.colliders[it].spec.body));
    with_obstacles(world, |obstacles| {
        let body = &obstacles.bodies[index];
        for own in body.colliders.iter().map(|&own| obstacles.colliders.get(own)) {
            obstacles.against_owners(
                body,
                own,
                owners.clone(),
                near.iter().copied(),
                step.dt,
                &mut setback,
            );
        }
    });
    if setback.translation != Vec3::ZERO {
        let body = &mut world.bodies.all[index];
        let velocities = [body.state.velocity.linear, setback.obstacle_velocity];
        body.state.velocity.linear =
            undo_fall(velocities, body.acceleration(step.gravity), -setback.translation);
        body.center += setback.translation.as_dvec3();
        body.state.pose = body.state.pose.moved(setback.translation);
        body.colliders.iter().for_each(|&it| world.pairs.invalidate(&world.colliders[it]));
    }
}

fn with_obstacles<T>(world: &mut World, job: impl FnOnce(&Obstacles<'_>) -> T) -> T {
    job(&Obstacles {
        fixed: &world.proxies.trees.fixed,
        bodies: &world.bodies.all,
        colliders: &DisjointSlots::new(&mut world.colliders),
        pairs: &world.pairs,
        manifolds: &world.manifolds,
        filter: &world.joints.filter,
        rules: &world.rules,
    })
}

impl Obstacles<'_> {
    /// For a `body` that has taken a step of `dt`, and whose pose was last `checked` some steps ago.
    /// Its `motion` still has what was predicted for that step.
    #[inline]
    pub fn setback(
        &self,
        body: &Body,
        motion: &StepMotion,
        checked: &mut DPose,
        dt: f32,
    ) -> Setback {
        // So near to its predicted path, each inner sphere has stayed within its collider's fat AABB.
        let deviation =
            motion.last.translation.distance(motion.next.translation) + motion.last.angular_bound;
        let has_strayed = deviation >= CONTAINED_DEPTH * body.half_thickness;
        if !has_strayed && body.colliders.iter().all(|&own| self.colliders.get(own).is_alone()) {
            *checked = body.state.pose;
            return Setback::default();
        }
        let mut setback = Setback::default();
        for own in body.colliders.iter().map(|&own| self.colliders.get(own)) {
            if own.kinematic_count > 0 {
                self.against_kinematic((body, own), has_strayed, dt, &mut setback);
            }
        }
        let back = self.against_fixed(body, checked, body.state.pose.moved(setback.translation));
        if back == Vec3::ZERO {
            return setback;
        }
        Setback { translation: setback.translation + back, obstacle_velocity: Vec3::ZERO }
    }

    /// How far `body` must be moved back, for its path from the pose that was last `checked` to `now`.
    #[inline]
    fn against_fixed(&self, body: &Body, checked: &mut DPose, now: DPose) -> Vec3 {
        let has_left = |&own| has_left_checked_place(&self.colliders.get(own).spec, checked, &now);
        if !(needs_containing(&body.spec, body.half_thickness, checked, &now)
            && body.colliders.iter().any(has_left))
        {
            return Vec3::ZERO;
        }
        let origin = now.position;
        let [start, now] = [std::mem::replace(checked, now), now].map(|it| it.seen_from(origin));
        let mut setback = Vec3::ZERO;
        for own in body.colliders.iter().map(|&own| self.colliders.get(own)) {
            let end = Pose { position: now.position + setback, ..now };
            setback += contain((&body.spec, &own.spec), [start, end], |bounds, visit| {
                let bounds = bounds.at(origin);
                if !own.is_clear_of_fixed(&bounds) {
                    self.fixed.overlapping(&bounds, |other| {
                        self.obstacle(other, own, origin).into_iter().for_each(&mut *visit);
                    });
                }
            });
        }
        setback
    }

    /// Adds to `setback` for the kinematic bodies that the collider `own` has sunk deep into. If the body
    /// `has_strayed` from its predicted path, its manifolds may not know, and all that are near count.
    #[inline(never)]
    fn against_kinematic(
        &self,
        (body, own): (&Body, &Collider),
        has_strayed: bool,
        dt: f32,
        setback: &mut Setback,
    ) {
        let depth = CONTAINED_DEPTH * own.spec.shape.geometry().half_thickness();
        let pairs = || own.obstacles().iter().map(|&(id, other)| (&self.pairs.all[id], other));
        let is_deep = |pair: &ContactPair| {
            let own = self.manifolds.of(pair).map(|(_, node)| &node.manifold);
            let shared = pair.shared_manifold(self.pairs, self.manifolds).map(|it| it.1);
            let Body { spec, state, .. } = &self.bodies[pair.bodies[0]];
            // Speculative contacts take a path in the frame of a rotor for straight.
            let is_bent = body.spec.bullet && state.velocity.angular.length() * dt > MAX_LEG_TURN;
            spec.kind == BodyKind::Kinematic
                && (has_strayed
                    || is_bent
                    || own.chain(shared).any(|it| it.least_separation() < -depth))
        };
        let deep = pairs().filter(|(pair, _)| is_deep(pair));
        let owners = Owners::from_iter(deep.map(|(pair, _)| pair.bodies[0]));
        self.against_owners(body, own, owners, own.obstacles().iter().map(|it| it.1), dt, setback);
    }

    /// Adds to `setback` for the path of the collider `own` past each of the kinematic `owners`, whose
    /// colliders are among the `near` ones.
    fn against_owners(
        &self,
        body: &Body,
        own: &Collider,
        mut owners: Owners,
        near: impl Iterator<Item = ColliderIndex> + Clone,
        dt: f32,
        setback: &mut Setback,
    ) {
        owners.sort_unstable();
        owners.dedup();
        let origin = body.state.pose.position;
        let start = own.pose.seen_from(origin) * Pose::IDENTITY.relative_to(&own.spec.pose);
        for owner in owners {
            let Body { center, state, .. } = &self.bodies[owner];
            let (center, rotation) = ((*center - origin).as_vec3(), state.pose.rotation);
            let sweep = BodySweep::steady(center, rotation, state.velocity, dt);
            let end = Pose::new(setback.translation, body.state.pose.rotation);
            let others = near.clone().filter(|&it| self.colliders.get(it).spec.body == owner);
            let last = sweep.legs_in_frame([start, end]).next_back().map_or(end, |leg| leg[1]);
            let stop_in = |leg: [Pose; 2]| {
                let back = contain((&body.spec, &own.spec), leg, |_, visit| {
                    let obstacles =
                        others.clone().filter_map(|other| self.obstacle(other, own, origin));
                    // A bullet would slide off the tip of a rotor, and never be hit.
                    let stops = body.spec.bullet && sweep.turn.length() > MAX_LEG_TURN;
                    obstacles.for_each(|it| visit(Obstacle { bounces: it.bounces || stops, ..it }));
                });
                (back != Vec3::ZERO).then(|| back + (leg[1].position - last.position))
            };
            let back = sweep.legs_in_frame([start, end]).find_map(stop_in).unwrap_or_default();
            if back != Vec3::ZERO {
                setback.translation +=
                    body.spec.unlocked(math::rotate(math::rotation(sweep.turn), back));
                setback.obstacle_velocity = state.velocity.linear;
            }
        }
    }

    /// The collider at `index`, if it blocks `own`. A pair with a one-way collider is solid only while
    /// it has a manifold.
    fn obstacle(
        &self,
        index: ColliderIndex,
        own: &Collider,
        origin: DVec3,
    ) -> Option<Obstacle<'_>> {
        let other = self.colliders.get(index);
        let is_blocked = || {
            let mut pairs = own.obstacles().iter().filter(|&&(_, other)| other == index);
            pairs.any(|&(id, _)| self.pairs.all[id].first_manifold.is_some())
        };
        let blocks = self.filter.may_collide(self.rules, &own.spec, &other.spec)
            && (own.spec.one_way.or(other.spec.one_way).is_none() || is_blocked());
        blocks.then(|| Obstacle {
            placed: other.seen_from(origin),
            bounces: self.rules.bounces(&own.spec, &other.spec),
        })
    }
}
