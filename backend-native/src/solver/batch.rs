//! One batch of islands, from the start of the step to its end.

use physics_core::JointIndex;

use super::Scene;
use super::batching::Attempt;
use super::bodies::{BodyBundle, Member};
use super::contact::{ContactBundle, Projection};
use super::direct::Mechanism;
use super::impacts::Impacts;
use super::joint::{JointBundle, Purpose, SpareRows, Stage};
use super::layout::{IslandEntry, Layout};
use super::schedule::Schedule;
use super::softness::{Pass, Timing};
use super::tables::SharedTables;
use crate::lanes::{Simd, in_lanes, width};
use crate::patches::PatchId;
use crate::shared::{self, Shared};
use crate::tuning::{BUNDLE_GRAIN, WARM_START_INTERVAL};
use crate::workers::Workers;

/// The memory that batches are solved in, with lanes of one width. It is used again for the next,
/// while still in cache.
pub trait Lanes: Send + Sync {
    fn width(&self) -> usize;

    fn solve(&mut self, layout: &mut Layout, scene: &Scene<'_>, workers: Workers);
}

pub struct Bundles<S: Simd> {
    simd: S,
    bodies: Vec<BodyBundle<S>>,
    contacts: Vec<ContactBundle<S>>,
    joints: Vec<JointBundle<S>>,
    /// One for each bundle of contacts, in an impact or a position correction.
    projections: Vec<Projection<S>>,
    spare_rows: SpareRows<S>,
}

impl<S: Simd> Bundles<S> {
    pub fn boxed(simd: S) -> Box<dyn Lanes> {
        let (bodies, contacts, joints, projections, spare_rows) = Default::default();
        Box::new(Self { simd, bodies, contacts, joints, projections, spare_rows })
    }
}

impl<S: Simd> Lanes for Bundles<S> {
    fn width(&self) -> usize {
        width::<S>()
    }

    fn solve(&mut self, layout: &mut Layout, scene: &Scene<'_>, workers: Workers) {
        layout.cut(width::<S>());
        let Layout {
            members,
            slot_islands,
            islands,
            jointed_islands,
            tables,
            contacts,
            joints,
            mechanisms,
        } = layout;
        let (Attempt { rate, method, .. }, dt) = (islands[0].attempt, scene.step.dt);
        let [direct, corrected] = [method.is_direct, method.corrects_directly]
            .map(|is_chosen| if is_chosen { islands.len() } else { 0 });
        let substeps = rate.substeps(dt);
        let h = dt / substeps as f32;
        let timing = Timing { dt, h, period: rate.period().max(h), method };
        let tables = &tables.share(slot_islands, jointed_islands, timing);
        let batch = &Batch { scene, members, tables, contacts, joints, workers };

        self.load(batch, islands);
        // A bounce that joints all but forbid can be what made the last attempt gain energy.
        let may_be_hit = !method.is_damped
            && self.contacts.iter().any(|bundle| bundle.may_be_hit(islands, tables));
        for substep in 0..substeps {
            if may_be_hit {
                self.solve_impacts(batch, islands, &mut mechanisms[..direct]);
            }
            self.substep(batch, &mut mechanisms[..direct], substep % WARM_START_INTERVAL == 0);
        }
        if may_be_hit {
            self.contacts.iter_mut().for_each(ContactBundle::expect_no_more_hits);
            self.solve_impacts(batch, islands, &mut mechanisms[..direct]);
        }
        self.review(batch, islands);
        if islands.iter().any(|island| island.is_accepted) {
            self.correct_positions(batch, &mut mechanisms[..corrected], substeps.div_ceil(4));
            batch.each(&mut self.bodies, |it| in_lanes!(self.simd, it.write_turn(tables)));
            let isolated = islands.iter().filter(|island| island.requests.is_isolated);
            isolated.for_each(|island| island.conserve(members, scene, tables));
            self.store(batch, islands);
        }
    }
}

#[derive(Clone, Copy)]
struct Batch<'a> {
    scene: &'a Scene<'a>,
    members: &'a [Member],
    tables: &'a SharedTables<'a>,
    contacts: &'a Schedule,
    joints: &'a Schedule,
    workers: Workers<'a>,
}

impl Batch<'_> {
    #[inline]
    fn each<B: Send + Sync>(&self, bundles: &mut [B], job: impl Fn(&mut B) + Sync) {
        self.workers.for_each_mut(bundles, BUNDLE_GRAIN, |_, bundle| job(bundle));
    }

    /// Goes over the bundles one colour after another, as Gauss-Seidel does.
    #[inline]
    fn sweep<B: Send + Sync>(
        &self,
        order: &Schedule,
        bundles: &mut [B],
        job: impl Fn(&mut B) + Sync,
    ) {
        order.colours.iter().for_each(|colour| self.each(&mut bundles[colour.clone()], &job));
    }

    /// Solves those of the `mechanisms` that are `chosen`.
    fn solve_directly<S: Simd>(
        &self,
        simd: S,
        stage: Stage,
        mechanisms: &mut [Mechanism],
        joints: &mut [JointBundle<S>],
        chosen: fn(&Mechanism) -> bool,
    ) {
        if mechanisms.iter().any(chosen) {
            joints.iter_mut().for_each(|it| in_lanes!(simd, it.aim(stage, self.tables)));
            let chosen = mechanisms.iter_mut().filter(|it| chosen(it));
            chosen.for_each(|it| it.solve_joints(stage, joints, self.tables));
        }
    }
}

impl<S: Simd> Bundles<S> {
    fn load(&mut self, batch: &Batch<'_>, islands: &[IslandEntry]) {
        let (simd, Batch { scene, members, tables, contacts, joints, workers }) =
            (self.simd, *batch);
        // A bundle is large, so it is made in its place and not copied there.
        macro_rules! fill {
            ($bundles:expr, $count:expr, |$at:ident| $prefetch:expr, $new:expr) => {
                shared::fill(workers, $bundles, $count, BUNDLE_GRAIN, |$at, place| {
                    $prefetch;
                    in_lanes!(simd, place.write($new))
                })
            };
        }
        fill!(
            &mut self.bodies,
            members.len() / width::<S>(),
            |at| prefetch_bodies(scene, members, at + 1, width::<S>()),
            BodyBundle::new(simd, at, members, scene, tables)
        );
        islands.iter().for_each(|island| island.limit_crushing(members, scene, tables));
        self.joints.iter_mut().for_each(|bundle| bundle.give_up_rows(&self.spare_rows));
        fill!(
            &mut self.joints,
            joints.bundle_count(),
            |at| prefetch_joints(scene, joints, at + 1, members),
            JointBundle::new(simd, &joints.seats(at), scene, tables, &self.spare_rows)
        );
        fill!(
            &mut self.contacts,
            contacts.bundle_count(),
            |at| prefetch_patches(scene, contacts, at + 1),
            ContactBundle::new(simd, &contacts.seats(at), scene, tables)
        );
    }

    fn solve_impacts(
        &mut self,
        batch: &Batch<'_>,
        islands: &mut [IslandEntry],
        mechanisms: &mut [Mechanism],
    ) {
        let (simd, tables, threshold) =
            (self.simd, batch.tables, batch.scene.settings.bounce_threshold);
        let Self { bodies, contacts, joints, projections, .. } = self;
        let mut impacts =
            Impacts { simd, contacts, joints, mechanisms, projections, islands, tables, threshold };
        if impacts.find() {
            batch.each(bodies, |it| in_lanes!(simd, it.begin_impacts(tables)));
            impacts.propagate();
            batch.each(bodies, |it| in_lanes!(simd, it.end_impacts(tables)));
        }
    }

    /// Joints go first in each pass, so that contacts have the last word. A direct solve comes last
    /// instead: its springs are far too stiff to be left open by a contact on a light body.
    fn substep(&mut self, batch: &Batch<'_>, mechanisms: &mut [Mechanism], is_afresh: bool) {
        let (simd, tables) = (self.simd, batch.tables);
        let Self { bodies, contacts, joints, .. } = self;
        batch.each(bodies, |it| in_lanes!(simd, it.integrate_velocities(is_afresh, tables)));
        batch.sweep(batch.joints, joints, |it| in_lanes!(simd, it.warm_start(is_afresh, tables)));
        if is_afresh {
            batch.sweep(batch.contacts, contacts, |it| in_lanes!(simd, it.warm_start(tables)));
        }
        if mechanisms.is_empty() {
            batch.sweep(batch.joints, joints, |it| in_lanes!(simd, it.solve(Pass::Biased, tables)));
        }
        batch.solve_directly(simd, Stage::Substep(Pass::Biased), mechanisms, joints, |_| true);
        batch.sweep(batch.contacts, contacts, |it| in_lanes!(simd, it.solve(Pass::Biased, tables)));
        batch.solve_directly(simd, Stage::Substep(Pass::Biased), mechanisms, joints, |it| {
            it.has_contacts
        });

        batch.each(bodies, |it| in_lanes!(simd, it.integrate_positions(tables)));

        if mechanisms.is_empty() {
            batch.sweep(batch.joints, joints, |it| in_lanes!(simd, it.solve(Pass::Relax, tables)));
        } else {
            batch.each(joints, |it| in_lanes!(simd, it.follow_direct_solve(tables)));
            mechanisms.iter_mut().for_each(Mechanism::forget_factors);
        }
        batch.sweep(batch.contacts, contacts, |it| in_lanes!(simd, it.solve(Pass::Relax, tables)));
        if !mechanisms.is_empty() {
            batch.solve_directly(simd, Stage::Substep(Pass::Relax), mechanisms, joints, |_| true);
            batch.each(joints, |it| in_lanes!(simd, it.end_direct_solve()));
        }
    }

    /// Grants the islands their next rates, and decides which must take the step again.
    fn review(&mut self, batch: &Batch<'_>, islands: &mut [IslandEntry]) {
        let (simd, Batch { scene, members, tables, .. }) = (self.simd, *batch);
        for (island, &has_joints) in islands.iter_mut().zip(tables.jointed_islands) {
            island.requests.is_isolated = island.is_isolated(members, scene);
            if has_joints {
                island.requests.energy = island.energy(members, scene, tables);
            }
        }
        self.contacts.iter_mut().for_each(|it| in_lanes!(simd, it.request(islands, tables)));
        self.joints.iter_mut().for_each(|it| in_lanes!(simd, it.request(islands, tables)));
        for island in islands {
            island.discount_jam(members, scene);
            island.grant(&tables.timing, scene.settings.max_substeps);
        }
    }

    fn correct_positions(
        &mut self,
        batch: &Batch<'_>,
        mechanisms: &mut [Mechanism],
        passes: usize,
    ) {
        let (simd, Batch { tables, workers, .. }) = (self.simd, *batch);
        let Self { bodies, contacts, joints, projections, .. } = self;
        let has_drift =
            contacts.iter().any(|it| it.has_drift) || joints.iter().any(|it| it.has_drift);
        if !has_drift {
            return;
        }
        batch.each(bodies, |it| in_lanes!(simd, it.begin_correction(tables)));
        mechanisms.iter_mut().for_each(|it| it.begin_correction(tables));
        if !mechanisms.is_empty() {
            batch.each(contacts, |it| in_lanes!(simd, it.take_new_masses(tables)));
        }
        shared::fill(workers, projections, contacts.len(), BUNDLE_GRAIN, |at, place| {
            in_lanes!(simd, place.write(contacts[at].aim_correction(tables)))
        });
        let projections = Shared::new(projections);
        for pass in 0..passes {
            if mechanisms.is_empty() {
                batch
                    .sweep(batch.joints, joints, |it| in_lanes!(simd, it.correct_position(tables)));
            }
            for colour in &batch.contacts.colours {
                workers.for_each(colour.len(), BUNDLE_GRAIN, |at| {
                    let bundle = &contacts[colour.start + at];
                    projections.update(colour.start + at, |projection| {
                        in_lanes!(simd, bundle.correct_position(projection, tables));
                    });
                });
            }
            let chosen =
                if pass == 0 { |_: &Mechanism| true } else { |it: &Mechanism| it.has_contacts };
            batch.solve_directly(
                simd,
                Stage::Projection(Purpose::Correction),
                mechanisms,
                joints,
                chosen,
            );
        }
        batch.each(bodies, |it| in_lanes!(simd, it.end_correction(tables)));
        batch.each(contacts, |it| in_lanes!(simd, it.follow_correction(tables)));
    }

    fn store(&mut self, batch: &Batch<'_>, islands: &[IslandEntry]) {
        let (simd, Batch { scene, members, tables, contacts, joints, workers }) =
            (self.simd, *batch);
        workers.for_each(self.contacts.len(), BUNDLE_GRAIN, |at| {
            prefetch_patches(scene, contacts, at + 1);
            in_lanes!(simd, self.contacts[at].store(islands, scene, tables));
        });
        workers.for_each(self.joints.len(), BUNDLE_GRAIN, |at| {
            prefetch_joints(scene, joints, at + 1, &[]);
            in_lanes!(simd, self.joints[at].store(islands, scene, tables));
        });
        workers.for_each(self.bodies.len(), BUNDLE_GRAIN, |at| {
            prefetch_bodies(scene, members, at + 1, width::<S>());
            in_lanes!(simd, self.bodies[at].store(members, islands, scene, tables));
        });
    }
}

// Each of these starts to bring in what the bundle at a position will need.

fn prefetch_bodies(scene: &Scene<'_>, members: &[Member], position: usize, width: usize) {
    members.iter().skip(position * width).take(width).for_each(|it| it.prefetch(scene));
}

fn prefetch_patches(scene: &Scene<'_>, contacts: &Schedule, position: usize) {
    contacts.entries(position).iter().for_each(|it| scene.patches.prefetch(PatchId(it.index)));
}

/// With their bodies, if there are `members` to find them among.
fn prefetch_joints(scene: &Scene<'_>, joints: &Schedule, position: usize, members: &[Member]) {
    for entry in joints.entries(position) {
        scene.joints.prefetch(JointIndex(entry.index));
        let bodies = entry.slots.iter().filter_map(|&slot| members.get(slot as usize));
        bodies.for_each(|body| body.prefetch(scene));
    }
}
