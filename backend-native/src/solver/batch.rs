//! One batch of islands, from the start of the step to its end.

use std::sync::atomic::Ordering::Relaxed;

use physics_core::JointIndex;

use super::Scene;
use super::bodies::{BodyBundle, Member, SharedTables};
use super::contact::ContactBundle;
use super::effort::Effort;
use super::joint::{JointBundle, SpareRows};
use super::plan::Plan;
use super::schedule::Schedule;
use super::softness::Pass;
use crate::lanes::{Simd, width};
use crate::patches::PatchId;
use crate::shared;
use crate::tuning::{BUNDLE_GRAIN, HELD_BOUNCE_PASSES, MAX_RELAYS};
use crate::workers::Workers;

/// The memory that batches are solved in, with lanes of one width. It is used again for the next,
/// while still in cache.
pub trait Lanes: Send + Sync {
    fn width(&self) -> usize;

    fn solve(&mut self, plan: &mut Plan, scene: &Scene<'_>, effort: Effort, workers: Workers);
}

pub struct Bundles<S: Simd> {
    simd: S,
    bodies: Vec<BodyBundle<S>>,
    contacts: Vec<ContactBundle<S>>,
    joints: Vec<JointBundle<S>>,
    spare_rows: SpareRows<S>,
}

/// Compiles lane arithmetic with the instructions of `$simd`.
macro_rules! in_lanes {
    ($simd:expr, |$argument:ident| $body:expr) => {
        |$argument| {
            $simd.vectorize(
                #[inline(always)]
                || $body,
            )
        }
    };
}

/// Solves each link once. Joints go first, so that contacts have the last word. As a macro, it is
/// compiled apart for each kind of `$pass`.
macro_rules! pass {
    ($bundles:ident, $batch:ident, $workers:ident, $pass:expr) => {
        let (simd, tables, h) = ($bundles.simd, $batch.tables, $batch.tables.substep);
        let Bundles { contacts, joints, .. } = $bundles;
        sweep($workers, $batch.joints, joints, in_lanes!(simd, |it| it.solve($pass, tables, h)));
        sweep(
            $workers,
            $batch.contacts,
            contacts,
            in_lanes!(simd, |it| it.solve($pass, tables, h)),
        );
    };
}

impl<S: Simd> Bundles<S> {
    pub fn boxed(simd: S) -> Box<dyn Lanes> {
        let (bodies, contacts, joints, spare_rows) = Default::default();
        Box::new(Self { simd, bodies, contacts, joints, spare_rows })
    }
}

impl<S: Simd> Lanes for Bundles<S> {
    fn width(&self) -> usize {
        width::<S>()
    }

    fn solve(&mut self, plan: &mut Plan, scene: &Scene<'_>, effort: Effort, workers: Workers) {
        plan.cut(width::<S>());
        let Plan { members, tables, contacts, joints } = plan;
        let tables = &tables.share(members.len(), scene.step.dt / effort.substeps as f32);
        let batch = Batch { scene, members, tables, contacts, joints };
        self.load(&batch, workers);
        (0..effort.substeps)
            .for_each(|substep| self.substep(&batch, substep == 0, effort, workers));
        if effort.careful {
            self.ask(scene, effort.substeps, workers);
        }
        if effort.holds {
            self.bounce_off_held(&batch, workers);
        } else if !effort.relays && self.contacts.iter().any(|bundle| bundle.may_bounce) {
            self.bounce(&batch, workers);
        }
        self.store(&batch, effort, workers);
    }
}

#[derive(Clone, Copy)]
struct Batch<'a> {
    scene: &'a Scene<'a>,
    members: &'a [Member],
    tables: &'a SharedTables<'a>,
    contacts: &'a Schedule,
    joints: &'a Schedule,
}

/// Each starts to bring in what the bundle at a position will need.
impl Batch<'_> {
    fn prefetch_bodies(&self, position: usize, width: usize) {
        self.members
            .iter()
            .skip(position * width)
            .take(width)
            .for_each(|it| it.prefetch(self.scene));
    }

    fn prefetch_patches(&self, position: usize) {
        let entries = self.contacts.entries(position).iter();
        entries.for_each(|entry| self.scene.patches.prefetch(PatchId(entry.index)));
    }

    fn prefetch_joints(&self, position: usize, with_bodies: bool) {
        for entry in self.joints.entries(position) {
            self.scene.joints.prefetch(JointIndex(entry.index));
            for slot in entry.slots.into_iter().filter(|_| with_bodies) {
                self.members[slot as usize].prefetch(self.scene);
            }
        }
    }
}

impl<S: Simd> Bundles<S> {
    fn load(&mut self, batch: &Batch<'_>, workers: Workers) {
        let (simd, Batch { scene, members, tables, contacts, joints }) = (self.simd, *batch);
        // A bundle is large, so it is made in its place and not copied there.
        macro_rules! fill {
            ($bundles:expr, $count:expr, |$at:ident| $prefetch:expr, $new:expr) => {
                shared::fill(workers, $bundles, $count, BUNDLE_GRAIN, |$at, place| {
                    $prefetch;
                    simd.vectorize(
                        #[inline(always)]
                        || place.write($new),
                    )
                })
            };
        }
        fill!(
            &mut self.bodies,
            members.len() / width::<S>(),
            |at| batch.prefetch_bodies(at + 1, width::<S>()),
            BodyBundle::new(simd, at, members, scene, tables)
        );
        self.joints.iter_mut().for_each(|bundle| bundle.give_up_rows(&self.spare_rows));
        fill!(
            &mut self.joints,
            joints.bundle_count(),
            |at| batch.prefetch_joints(at + 1, true),
            JointBundle::new(simd, &joints.seats(at), scene, tables, &self.spare_rows)
        );
        fill!(
            &mut self.contacts,
            contacts.bundle_count(),
            |at| batch.prefetch_patches(at + 1),
            ContactBundle::new(simd, &contacts.seats(at), scene, tables)
        );
    }

    fn substep(&mut self, batch: &Batch<'_>, is_first: bool, effort: Effort, workers: Workers) {
        let (simd, tables, h) = (self.simd, batch.tables, batch.tables.substep);
        let Self { bodies, contacts, joints, .. } = self;
        each(workers, bodies, in_lanes!(simd, |it| it.accelerate(tables, h, !effort.relays)));
        if effort.relays {
            relay(simd, contacts, tables, batch.scene.bounce_threshold);
            each(workers, bodies, in_lanes!(simd, |it| it.warm_start(tables)));
        }
        if is_first {
            sweep(workers, batch.joints, joints, in_lanes!(simd, |it| it.warm_start(tables)));
            sweep(workers, batch.contacts, contacts, in_lanes!(simd, |it| it.warm_start(tables)));
        } else if tables.has_tear.swap(false, Relaxed) {
            sweep(workers, batch.joints, joints, in_lanes!(simd, |it| it.let_go(tables)));
        }
        pass!(self, batch, workers, Pass::Mend);
        each(workers, &mut self.bodies, in_lanes!(simd, |it| it.advance(tables, h)));
        for round in 0..effort.relax_passes {
            self.relax(round == 0, batch, workers);
        }
    }

    fn relax(&mut self, is_first: bool, batch: &Batch<'_>, workers: Workers) {
        pass!(self, batch, workers, Pass::relax(is_first));
    }

    fn ask(&mut self, scene: &Scene<'_>, substeps: usize, workers: Workers) {
        let simd = self.simd;
        each(workers, &mut self.contacts, in_lanes!(simd, |it| it.ask(scene, substeps)));
        each(workers, &mut self.joints, in_lanes!(simd, |it| it.ask(scene, substeps)));
    }

    fn bounce(&mut self, batch: &Batch<'_>, workers: Workers) {
        let (simd, Batch { scene, tables, contacts, .. }) = (self.simd, *batch);
        let (bundles, threshold) = (&mut self.contacts, scene.bounce_threshold);
        sweep(workers, contacts, bundles, in_lanes!(simd, |it| it.bounce(tables, threshold)));
    }

    /// A bounce alone would knock the struck body into what holds it, and be lost there.
    fn bounce_off_held(&mut self, batch: &Batch<'_>, workers: Workers) {
        let simd = self.simd;
        each(workers, &mut self.joints, in_lanes!(simd, |it| it.take_up_slack()));
        for _ in 0..HELD_BOUNCE_PASSES {
            self.bounce(batch, workers);
            self.relax(false, batch, workers);
        }
    }

    fn store(&mut self, batch: &Batch<'_>, effort: Effort, workers: Workers) {
        let (simd, Batch { scene, members, tables, .. }) = (self.simd, *batch);
        // After a held bounce the forces from before it are the better start. Its own would strike
        // again, faster than one pass could take them back.
        let store = in_lanes!(simd, |it| {
            ContactBundle::store(it, scene, tables);
            if !effort.holds {
                it.remember(scene, tables.substep);
            }
        });
        workers.for_each(self.contacts.len(), BUNDLE_GRAIN, |at| {
            batch.prefetch_patches(at + 1);
            store(&self.contacts[at]);
        });
        let store = in_lanes!(simd, |it| {
            JointBundle::store(it, scene, tables.substep);
            if !effort.holds {
                it.remember(scene, tables.substep);
            }
        });
        workers.for_each(self.joints.len(), BUNDLE_GRAIN, |at| {
            batch.prefetch_joints(at + 1, false);
            store(&self.joints[at]);
        });
        workers.for_each(self.bodies.len(), BUNDLE_GRAIN, |at| {
            batch.prefetch_bodies(at + 1, width::<S>());
            self.bodies[at].store(members, scene, tables);
        });
    }
}

#[inline]
fn each<B: Send + Sync>(workers: Workers, bundles: &mut [B], job: impl Fn(&mut B) + Sync) {
    workers.for_each_mut(bundles, BUNDLE_GRAIN, |_, bundle| job(bundle));
}

/// Goes over the bundles one colour after another.
#[inline]
fn sweep<B: Send + Sync>(
    workers: Workers,
    schedule: &Schedule,
    bundles: &mut [B],
    job: impl Fn(&mut B) + Sync,
) {
    schedule.colours.iter().for_each(|colour| each(workers, &mut bundles[colour.clone()], &job));
}

/// Passes elastic hits on until none is left. A pass that finds none changes nothing, so an island
/// does not feel how many its neighbours in the batch need.
fn relay<S: Simd>(
    simd: S,
    contacts: &mut [ContactBundle<S>],
    tables: &SharedTables<'_>,
    threshold: f32,
) {
    for _ in 0..MAX_RELAYS {
        let relay = in_lanes!(simd, |bundle| ContactBundle::relay(bundle, tables, threshold));
        if contacts.iter_mut().map(relay).filter(|&is_hit| is_hit).count() == 0 {
            return;
        }
    }
}
