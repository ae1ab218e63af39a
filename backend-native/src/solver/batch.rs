//! One batch of islands, from the start of the step to its end.

use physics_core::JointIndex;

use super::batching::Attempt;
use super::contact::ContactBundle;
use super::contact::impact;
use super::contact::projection::{self, Projection};
use super::direct::Mechanism;
use super::impacts::{Impacts, Scratch};
use super::integrate::BodyBundle;
use super::island::BatchIsland;
use super::joint::{JointBundle, SpareBlocks, equations};
use super::layout::BatchLayout;
use super::machine::SolverMachine;
use super::schedule::Schedule;
use super::softness::{Pass, Purpose, Stage, Timing};
use super::tables::SharedTables;
use super::view::{SolverBody, WorldView};
use super::{conservation, contact, crush, energy, grant, joint};
use crate::parallel::Workers;
use crate::simd::{Simd, vectorize, width};
use crate::tuning::{BUNDLE_GRAIN, WARM_START_INTERVAL};

/// Runs `$job` on each of the `$bundles`, in parallel and with the instructions of `$simd`. `by colour`
/// makes it one Gauss-Seidel pass: the colours of their schedule are taken in order.
macro_rules! each {
    ($batch:ident, $simd:expr, $bundles:ident by colour, |$it:ident| $job:expr) => {
        for colour in &$batch.$bundles.colours {
            each!($batch, $simd, &mut $bundles[colour.clone()], |$it| $job);
        }
    };
    ($batch:ident, $simd:expr, $bundles:expr, |$it:ident| $job:expr) => {
        $batch.workers.for_each_mut($bundles, BUNDLE_GRAIN, |_, $it| vectorize!($simd, $job))
    };
}

/// Solves batches at one SIMD width. Each batch reuses the buffers while they are still in cache.
pub trait BatchSolver: Send + Sync {
    fn width(&self) -> usize;

    fn solve(&mut self, layout: &mut BatchLayout, world: &WorldView<'_>, workers: Workers);
}

pub struct WideSolver<S: Simd> {
    simd: S,
    bodies: Vec<BodyBundle<S>>,
    contacts: Vec<ContactBundle<S>>,
    joints: Vec<JointBundle<S>>,
    impacts: Scratch<S>,
    /// One for each bundle of contacts, in a position correction.
    projections: Vec<Projection<S>>,
    spare_blocks: SpareBlocks<S>,
}

impl<S: Simd> WideSolver<S> {
    pub fn boxed(simd: S) -> Box<dyn BatchSolver> {
        let (bodies, contacts, joints, impacts, projections, spare_blocks) = Default::default();
        Box::new(Self { simd, bodies, contacts, joints, impacts, projections, spare_blocks })
    }
}

impl<S: Simd> BatchSolver for WideSolver<S> {
    fn width(&self) -> usize {
        width::<S>()
    }

    fn solve(&mut self, layout: &mut BatchLayout, world: &WorldView<'_>, workers: Workers) {
        layout.cut(width::<S>());
        let BatchLayout {
            members,
            slot_islands,
            islands,
            jointed_islands,
            tables,
            contacts,
            joints,
            mechanisms,
        } = layout;
        let (Attempt { rate, method, .. }, dt) = (islands[0].attempt, world.step.dt);
        let [direct, corrected] = [method.is_direct, method.corrects_directly]
            .map(|is_chosen| if is_chosen { islands.len() } else { 0 });
        let substeps = rate.substeps(dt);
        let h = dt / substeps as f32;
        let timing = Timing { dt, h, period: rate.period().max(h), method };
        let tables = &tables.share(members, slot_islands, jointed_islands, timing);
        let batch = &Batch { world, tables, contacts, joints, workers };

        self.prepare(batch, islands);
        mechanisms[..direct].iter_mut().for_each(|it| it.prepare_machines(world, tables));
        // A bounce that joints all but forbid can be what made the last attempt gain energy.
        let has_impacts = !method.is_damped
            && self.contacts.iter().any(|it| impact::may_have_any(it, islands, tables));
        for substep in 0..substeps {
            if has_impacts {
                self.solve_impacts(batch, islands, &mut mechanisms[..direct]);
            }
            self.substep(batch, &mut mechanisms[..direct], substep % WARM_START_INTERVAL == 0);
        }
        if has_impacts {
            self.contacts.iter_mut().for_each(impact::defer);
            self.solve_impacts(batch, islands, &mut mechanisms[..direct]);
        }
        for (mechanism, island) in mechanisms[..direct].iter().zip(&mut *islands) {
            mechanism.machines.iter().for_each(|machine| machine.request(island));
        }
        self.review(batch, islands);
        if islands.iter().any(|island| island.is_accepted) {
            self.correct_positions(batch, &mut mechanisms[..corrected], substeps.div_ceil(4));
            each!(batch, self.simd, &mut self.bodies, |it| it.write_rotation(tables));
            let gainers = islands.iter().filter(|island| island.excess_energy > 0.0);
            gainers.for_each(|island| energy::take_back(island, world, tables));
            let isolated =
                islands.iter_mut().filter(|it| it.is_accepted && it.requests.is_isolated);
            isolated.for_each(|island| conservation::conserve(island, world, tables));
            self.store(batch, islands);
            let accepted =
                mechanisms[..direct].iter_mut().zip(&*islands).filter(|it| it.1.is_accepted);
            accepted.flat_map(|it| &mut it.0.machines).for_each(|it| it.store(world, tables));
        }
    }
}

#[derive(Clone, Copy)]
struct Batch<'a> {
    world: &'a WorldView<'a>,
    tables: &'a SharedTables<'a>,
    contacts: &'a Schedule,
    joints: &'a Schedule,
    workers: Workers<'a>,
}

impl Batch<'_> {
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
            joints
                .iter_mut()
                .for_each(|it| vectorize!(simd, equations::set_biases(it, stage, self.tables)));
            let chosen = mechanisms.iter_mut().filter(|it| chosen(it));
            chosen.for_each(|it| equations::solve(it, stage, joints, self.tables));
        }
    }
}

impl<S: Simd> WideSolver<S> {
    /// Builds the bundles from the world.
    fn prepare(&mut self, batch: &Batch<'_>, islands: &[BatchIsland]) {
        let Batch { world, tables, contacts, joints, workers } = *batch;
        let (simd, members) = (self.simd, tables.members);
        // A bundle is large, so it is constructed in place.
        macro_rules! fill {
            ($bundles:expr, $count:expr, |$at:ident| $prefetch:expr, $new:expr) => {
                workers.fill_in_place($bundles, $count, BUNDLE_GRAIN, |$at, place| {
                    $prefetch;
                    vectorize!(simd, place.write($new))
                })
            };
        }
        fill!(
            &mut self.bodies,
            members.len() / width::<S>(),
            |at| prefetch_bodies(world, members, at + 1, width::<S>()),
            BodyBundle::new(simd, at, members, world, tables)
        );
        islands.iter().for_each(|island| crush::set_limits(island, world, tables));
        self.joints.iter_mut().for_each(|bundle| bundle.recycle(&self.spare_blocks));
        fill!(
            &mut self.joints,
            joints.bundle_count(),
            |at| prefetch_joints(world, joints, at + 1, members),
            joint::prepare::bundle(simd, &joints.lanes(at), world, tables, &self.spare_blocks)
        );
        let count = contacts.bundle_count();
        workers.fill_in_place(&mut self.contacts, count, BUNDLE_GRAIN, |at, place| {
            let (lanes, next) = (contacts.lanes(at), contacts.entries(at + 1));
            vectorize!(
                simd,
                place.write(contact::prepare::bundle(simd, &lanes, next, world, tables))
            )
        });
    }

    fn solve_impacts(
        &mut self,
        batch: &Batch<'_>,
        islands: &mut [BatchIsland],
        mechanisms: &mut [Mechanism],
    ) {
        let (simd, tables, threshold) =
            (self.simd, batch.tables, batch.world.settings.bounce_threshold);
        let Self { bodies, contacts, joints, impacts: scratch, .. } = self;
        let mut impacts =
            Impacts { simd, contacts, joints, mechanisms, scratch, islands, tables, threshold };
        if impacts.find() {
            each!(batch, simd, bodies, |it| it.begin_impacts(tables));
            impacts.propagate();
            each!(batch, simd, bodies, |it| it.end_impacts(tables));
        }
    }

    /// Joints go first in each pass, so that contacts take priority. A direct solve comes last
    /// instead: its springs are far too stiff to be left open by a contact on a light body.
    fn substep(&mut self, batch: &Batch<'_>, mechanisms: &mut [Mechanism], reapply: bool) {
        let (simd, tables) = (self.simd, batch.tables);
        let Self { bodies, contacts, joints, .. } = self;
        let [biased, relax] = [Pass::Biased, Pass::Relax].map(Stage::Substep);
        each!(batch, simd, bodies, |it| it.integrate_velocities(reapply, tables));
        machines(mechanisms).for_each(|it| it.warm_start(reapply, tables));
        if reapply {
            each!(batch, simd, contacts by colour, |it| it.warm_start(tables));
        }
        // Joints are warm started in reverse, so that their first colour can go straight on to its pass.
        let (first, rest) =
            batch.joints.colours.split_at(usize::from(mechanisms.is_empty() && !joints.is_empty()));
        for colour in rest.iter().rev() {
            each!(batch, simd, &mut joints[colour.clone()], |it| it.warm_start(reapply, tables));
        }
        if let [first] = first {
            each!(batch, simd, &mut joints[first.clone()], |it| it
                .warm_start_and_solve(reapply, tables));
            for colour in rest {
                each!(batch, simd, &mut joints[colour.clone()], |it| it
                    .solve(Pass::Biased, tables));
            }
        }
        batch.solve_directly(simd, biased, mechanisms, joints, |_| true);
        each!(batch, simd, contacts by colour, |it| it.solve(Pass::Biased, tables));
        batch.solve_directly(simd, biased, mechanisms, joints, |it| it.has_contacts);

        each!(batch, simd, bodies, |it| it.integrate_positions(tables));

        if mechanisms.is_empty() {
            each!(batch, simd, joints by colour, |it| it.solve(Pass::Relax, tables));
        } else {
            each!(batch, simd, joints, |it| equations::update_anchors(it, tables));
            machines(mechanisms).for_each(|it| it.update(tables));
            mechanisms.iter_mut().for_each(Mechanism::discard_factors);
        }
        each!(batch, simd, contacts by colour, |it| it.solve(Pass::Relax, tables));
        if !mechanisms.is_empty() {
            batch.solve_directly(simd, relax, mechanisms, joints, |_| true);
            each!(batch, simd, joints, |it| equations::end_substep(it));
            machines(mechanisms).for_each(|it| it.end_substep(tables));
        }
    }

    /// Grants the islands their next rates, and decides which must take the step again.
    fn review(&mut self, batch: &Batch<'_>, islands: &mut [BatchIsland]) {
        let (simd, Batch { world, tables, .. }) = (self.simd, *batch);
        let has_energies = islands.iter().any(|island| energy::may_gain(island, tables));
        if has_energies && !tables.has_joints {
            each!(batch, simd, &mut self.bodies, |it| it.write_rotation(tables));
        }
        for island in &mut *islands {
            island.requests.is_isolated = conservation::is_isolated(island, world, tables);
            if has_energies && energy::may_gain(island, tables) {
                energy::measure(island, world, tables);
            }
        }
        for bundle in &mut self.contacts {
            vectorize!(simd, contact::request::substeps(bundle, islands, tables));
            if has_energies {
                vectorize!(simd, contact::request::note_work(bundle, islands, tables));
            }
        }
        for bundle in &self.joints {
            vectorize!(simd, joint::request::substeps(bundle, islands, tables));
        }
        for island in islands {
            crush::discount_jam(island, world, tables);
            grant::next_rates(island, &tables.timing, world.settings.max_substeps);
        }
    }

    fn correct_positions(&mut self, batch: &Batch<'_>, direct: &mut [Mechanism], passes: usize) {
        let (simd, Batch { tables, workers, .. }) = (self.simd, *batch);
        let Self { bodies, contacts, joints, projections, .. } = self;
        if !contacts.iter().any(|it| it.has_drift)
            && !joints.iter().any(|it| it.has_drift)
            && !machines(direct).any(|it| it.has_drift())
        {
            return;
        }
        each!(batch, simd, bodies, |it| it.begin_correction(tables));
        direct.iter_mut().for_each(|it| it.begin_correction(tables));
        if !direct.is_empty() {
            each!(batch, simd, contacts, |it| projection::reload_masses(it, tables));
        }
        workers.fill_in_place(projections, contacts.len(), BUNDLE_GRAIN, |at, place| {
            vectorize!(simd, place.write(projection::begin_correction(&contacts[at], tables)))
        });
        for pass in 0..passes {
            if direct.is_empty() {
                each!(batch, simd, joints by colour, |it| joint::projection::correct(it, tables));
            }
            for colour in &batch.contacts.colours {
                workers.for_each_mut(&mut projections[colour.clone()], BUNDLE_GRAIN, |at, it| {
                    vectorize!(simd, projection::correct(&contacts[colour.start + at], it, tables));
                });
            }
            let chosen =
                if pass == 0 { |_: &Mechanism| true } else { |it: &Mechanism| it.has_contacts };
            let stage = Stage::Projection(Purpose::Correction);
            batch.solve_directly(simd, stage, direct, joints, chosen);
        }
        each!(batch, simd, bodies, |it| it.end_correction(tables));
        each!(batch, simd, contacts, |it| projection::end_correction(it, tables));
    }

    fn store(&mut self, batch: &Batch<'_>, islands: &[BatchIsland]) {
        let Batch { world, tables, contacts, joints, workers } = *batch;
        let (simd, members) = (self.simd, tables.members);
        workers.for_each(self.contacts.len(), BUNDLE_GRAIN, |at| {
            let (bundle, next) = (&self.contacts[at], contacts.entries(at + 1));
            vectorize!(simd, contact::store::results(bundle, next, islands, world, tables));
        });
        workers.for_each(self.joints.len(), BUNDLE_GRAIN, |at| {
            prefetch_joints(world, joints, at + 1, &[]);
            vectorize!(simd, joint::store::results(&self.joints[at], islands, world, tables));
        });
        workers.for_each(self.bodies.len(), BUNDLE_GRAIN, |at| {
            prefetch_bodies(world, members, at + 1, width::<S>());
            vectorize!(simd, self.bodies[at].store(members, islands, world, tables));
        });
    }
}

fn machines(mechanisms: &mut [Mechanism]) -> impl Iterator<Item = &mut SolverMachine> {
    mechanisms.iter_mut().flat_map(|mechanism| &mut mechanism.machines)
}

// Each of these prefetches what the bundle at a position will need.

fn prefetch_bodies(world: &WorldView<'_>, members: &[SolverBody], position: usize, width: usize) {
    let bodies =
        members.chunks(width).nth(position).into_iter().flatten().filter_map(|it| it.index());
    bodies.for_each(|body| world.bodies.prefetch(body));
}

/// Also prefetches the joints' bodies, if there are `members` to find them among.
fn prefetch_joints(world: &WorldView<'_>, joints: &Schedule, at: usize, members: &[SolverBody]) {
    for entry in joints.entries(at) {
        world.joints.prefetch(JointIndex(entry.index));
        let bodies = entry.slots.iter().filter_map(|&slot| members.get(slot as usize)?.index());
        bodies.for_each(|body| world.bodies.prefetch(body));
    }
}
