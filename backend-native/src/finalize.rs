//! The end of a step: reports to the game, and moves the colliders and their proxies to where the
//! solver left their bodies.

use std::mem::replace;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use glam::Vec3;
use physics_core::fallback::ccd::undo_fall;
use physics_core::prefetch::AHEAD;
use physics_core::{Aabb, BodyIndex, ColliderIndex, DenseIndex, Motion, Report, Step};

use crate::containment::{Obstacles, Setback};
use crate::parallel::{DisjointSlots, DisjointVec, Queue, Workers};
use crate::tuning::GRAIN;
use crate::world::World;
use crate::world::bodies::Activity;
use crate::world::proxies::new_fat_bounds;

#[derive(Default)]
pub struct Finalizer {
    /// The bodies that this step simulates, each once.
    awake: Vec<BodyIndex>,
    /// How many colliders they have besides the first of each.
    extra_colliders: AtomicUsize,
    /// A bit set for sorting them. It is clear between uses.
    marks: Vec<u64>,
    /// The colliders that need a new fat AABB.
    enlarged: Queue<(ColliderIndex, Aabb)>,
    /// The positions in `awake` of the bodies that [must be moved back](crate::containment), and how far.
    setbacks: Queue<(usize, Setback)>,
}

impl Finalizer {
    /// About how many colliders the last step moved.
    pub fn collider_count(&self) -> usize {
        self.awake.len() + self.extra_colliders.load(Relaxed)
    }

    /// Notes the awake bodies before any falls asleep. They are sorted, to be read in memory order.
    pub fn list_awake_bodies(&mut self, world: &World) {
        let (Self { awake, marks, .. }, islands) = (self, &world.graph.islands);
        marks.resize(world.bodies.activity.len().div_ceil(64), 0);
        awake.clear();
        for (position, island) in islands.awake().enumerate() {
            islands.prefetch_awake(position + AHEAD);
            awake.extend(island.bodies());
        }
        if awake.len() < marks.len() {
            return awake.sort_unstable();
        }
        awake.drain(..).for_each(|body| marks[body.slot() / 64] |= 1 << (body.slot() % 64));
        for (first, word) in (0..).step_by(64).zip(marks) {
            while *word != 0 {
                awake.push(BodyIndex(first + word.trailing_zeros()));
                *word &= *word - 1;
            }
        }
    }

    /// Reports each body's state, predicts its motion in the next step, and moves its colliders.
    pub fn finalize_bodies(
        &self,
        world: &mut World,
        step: &Step<'_>,
        report: &mut Report,
        workers: Workers,
    ) {
        let colliders = DisjointSlots::new(&mut world.colliders);
        let motions = DisjointVec::new(&mut world.bodies.motions);
        let checked_poses = DisjointVec::new(&mut world.bodies.checked_poses);
        let (awake, bodies) = (&self.awake, &world.bodies.all);
        let obstacles = Obstacles {
            fixed: &world.proxies.trees.fixed,
            bodies,
            colliders: &colliders,
            pairs: &world.pairs,
            manifolds: &world.manifolds,
            filter: &world.joints.filter,
            rules: &world.rules,
        };
        let grain = (GRAIN / 2 * awake.len() / self.collider_count().max(1)).max(1);
        self.extra_colliders.store(0, Relaxed);
        workers.fill(&mut report.motions, awake.len(), grain, |position| {
            awake.get(position + AHEAD).inspect(|&&later| bodies.prefetch(later));
            if let Some(&soon) = awake.get(position + AHEAD / 2) {
                bodies[soon].colliders.first().inspect(|&&collider| colliders.prefetch(collider));
            }
            let (index, body) = (awake[position], &bodies[awake[position]]);
            if body.colliders.len() > 1 {
                self.extra_colliders.fetch_add(body.colliders.len() - 1, Relaxed);
            }
            let asleep = world.bodies.activity[index.slot()] == Activity::Asleep;
            let next = if asleep {
                Default::default()
            } else {
                body.predict_motion(step.gravity, step.dt)
            };
            // SAFETY: `awake` lists each body once, and no other iteration reads its motion.
            let mut motion = unsafe { motions.get_mut(index.slot()) };
            // A body that has diverged is about to be removed, and must not corrupt the tree.
            let is_sane = (body.center.as_vec3() + next.translation).length_squared() < 1e20
                && body.state.rounded().is_finite();
            // SAFETY: as for its motion.
            let mut checked = unsafe { checked_poses.get_mut(index.slot()) };
            let setback = is_sane.then(|| obstacles.setback(body, &motion, &mut checked, step.dt));
            motion.next = next;
            if let Some(setback) = setback.filter(|it| it.translation != Vec3::ZERO) {
                self.setbacks.push((position, setback));
            }
            for &index in body.colliders.iter().filter(|_| is_sane) {
                // SAFETY: a collider belongs to one body, and other iterations only prefetch it.
                let mut collider = unsafe { colliders.get_mut(index) };
                collider.sync_pose(body);
                let own = collider.motion(&next, step.dt);
                if let Some(fat_bounds) = new_fat_bounds(&collider, &own) {
                    self.enlarged.push((index, fat_bounds));
                }
            }
            Motion::new_f64(index, &body.state, asleep)
        });
    }

    /// Puts the new fat AABBs into the tree.
    pub fn move_proxies(&mut self, world: &mut World) {
        let mut enlarged = self.enlarged.drain_sorted(|&(index, _)| index);
        world.proxies.trees.movable.preload(enlarged.len());
        while let Some((index, fat_bounds)) = enlarged.next() {
            enlarged.as_slice().get(AHEAD).inspect(|(later, _)| world.colliders.prefetch(*later));
            world.proxies.set(index, &mut world.colliders[index], fat_bounds);
        }
    }

    /// Moves back the few bodies that were pressed too far into fixed or kinematic geometry.
    pub fn apply_setbacks(&mut self, world: &mut World, step: &Step<'_>, report: &mut Report) {
        for (position, setback) in self.setbacks.drain_sorted(|&(position, _)| position) {
            let Motion { body, asleep, .. } = report.motions[position];
            let record = &mut world.bodies.all[body];
            let (acceleration, state) = (record.acceleration(step.gravity), &mut record.state);
            let velocities = [state.velocity.linear, setback.obstacle_velocity];
            state.velocity.linear = undo_fall(velocities, acceleration, -setback.translation);
            let pose = state.pose.moved(setback.translation);
            world.set_pose(body, pose);
            report.motions[position] = Motion::new_f64(body, &world.bodies.all[body].state, asleep);
        }
    }
}

/// Reports the pairs that began or ceased to touch. A pair touches while any of its manifolds does.
pub fn report_touches(world: &mut World, report: &mut Report) {
    let World { colliders, pairs, manifolds, touch_changes, .. } = world;
    report.ended.append(&mut pairs.ended);
    let changed = touch_changes.drain_sorted(|&id| id);
    changed.as_slice().iter().for_each(|&id| pairs.all.prefetch(manifolds.all[id].pair));
    for id in changed {
        let node = &manifolds.all[id];
        let pair = &mut pairs.all[node.pair];
        if node.manifold.is_shared {
            for &(id, _) in colliders[pair.colliders[1]].obstacles() {
                let pair = &mut pairs.all[id];
                if let Some((_, part)) = pair.floor_part.filter(|&(owner, _)| owner == node.pair) {
                    let (separation, loads) =
                        (node.manifold.least_separation(), node.manifold.mean_normal_forces.0);
                    let touching = part.touches(pair.touching, separation, loads);
                    report.note(pair.key(), replace(&mut pair.touching, touching), touching);
                }
            }
            continue;
        }
        let touching = manifolds.of(pair).any(|(_, node)| node.touching);
        report.note(pair.key(), replace(&mut pair.touching, touching), touching);
    }
}
