//! What follows the bodies after they have moved: their colliders, and the game.

use physics_core::prefetch::AHEAD;
use physics_core::{BodyIndex, DenseIndex, Motion, Report, Step};

use crate::NativeBackend;
use crate::bodies::Activity;
use crate::broad_phase::new_fat_bounds;
use crate::shared::{Shared, SharedSlots};
use crate::tuning::GRAIN;
use crate::workers::Workers;

impl NativeBackend {
    /// In order, which is how they lie in memory.
    pub(crate) fn list_awake_bodies(&mut self) {
        let (awake, marks) = (&mut self.bodies.awake, &mut self.bodies.marks);
        awake.clear();
        for (position, island) in self.islands.awake().enumerate() {
            self.islands.prefetch_awake(position + AHEAD);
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

    /// Reports each body's motion, foresees its next, and moves its colliders along.
    pub(crate) fn follow_bodies(&mut self, step: &Step<'_>, report: &mut Report, workers: Workers) {
        let (colliders, travel) =
            (SharedSlots::new(&mut self.colliders), Shared::new(&mut self.bodies.travel));
        let (awake, bodies) = (&self.bodies.awake, &self.bodies.all);
        workers.fill(&mut report.motions, awake.len(), GRAIN / 2, |position| {
            awake.get(position + AHEAD).inspect(|&&later| bodies.prefetch(later));
            if let Some(&soon) = awake.get(position + AHEAD / 2) {
                bodies[soon].colliders.first().inspect(|&&collider| colliders.prefetch(collider));
            }
            let (index, body) = (awake[position], &bodies[awake[position]]);
            let asleep = self.bodies.activity[index.slot()] == Activity::Asleep;
            let next =
                if asleep { Default::default() } else { body.foresee(step.gravity, step.dt) };
            travel.update(index.slot(), |travel| travel.next = next);
            // A body that has gone astray is about to be removed, and must not spoil the tree.
            let sound =
                (body.center + next.shift).length_squared() < 1e20 && body.state.is_finite();
            for &collider in body.colliders.iter().filter(|_| sound) {
                colliders.update(collider, |moved| {
                    moved.follow(body);
                    if let Some(fat_bounds) = new_fat_bounds(moved, &next) {
                        self.broad_phase.outgrown.push((collider, fat_bounds));
                    }
                });
            }
            Motion::new(index, body.state, asleep)
        });
    }
}
