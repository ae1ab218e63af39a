//! The direct solver: all the joints of an island at once, by a sparse Cholesky factorisation.
//!
//! Gauss-Seidel needs substeps in proportion to the root of a joint's load ratio, which for a
//! wrecking ball or a thin rod between two heavy bodies is many. A direct solve needs none, and
//! takes over where it is the cheaper way to the same tolerance.
//!
//! The equations and their solution are [core's](physics_core::fallback::direct).

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::{DMat3, DVec3, Vec3};
use physics_core::fallback::direct::{Block, MAX_CONDITION, System, dot};
pub use physics_core::fallback::direct::{Equation, Term};
use physics_core::{BodyIndex, DenseIndex, Island, JointIndex};

use super::machine::SolverMachine;
use super::tables::{MassData, SharedTables};
use super::view::WorldView;
use crate::simd::Float4;
use crate::tuning::{DIRECT_STIFFNESS, MACHINE_STIFFNESS, NEWTON_ITERATIONS};
use crate::world::bodies::Activity;
use crate::world::graph::Edge;

/// A locked axis has this many times the mass that the joints are tuned to.
const LOCKED: f64 = 1e8;

/// How the rigid parts of joints behave in a direct solve.
#[derive(Clone, Copy)]
pub struct DirectSpring {
    /// The gains of a linear and of an angular row.
    pub gains: [f64; 2],
    /// The mass of the whole mechanism.
    pub whole_mass: f64,
    /// Whether the rows keep their impulses at zero speed, as a rigid row does and a spring does
    /// not.
    pub holds: bool,
}

impl DirectSpring {
    /// The term of a lock with this `impulse` so far.
    pub fn lock(&self, is_angular: bool, target: f64, impulse: f64) -> Term {
        let offset = if self.holds { impulse } else { 0.0 };
        Term {
            offset,
            gain: self.gains[usize::from(is_angular)],
            target,
            bounds: Term::UNBOUNDED,
            guess: impulse,
        }
    }
}

/// A joint of a mechanism.
#[derive(Default)]
pub struct MechanismJoint {
    pub index: u32,
    /// The joint's bundle and lane in the batch.
    pub bundle: usize,
    pub lane: usize,
    pub slots: [u32; 2],
    pub is_machine: bool,
    /// The places of its dynamic bodies in the order of elimination.
    pub places: [Option<u32>; 2],
}

/// The joints of an island, and the bodies that they hold.
#[derive(Default)]
pub struct Mechanism {
    /// In the order of their indices.
    pub joints: Vec<MechanismJoint>,
    /// It has a constraint for each joint.
    pub system: System,
    /// Those of the joints that are machines, in the same order.
    pub machines: Vec<SolverMachine>,
    /// The mass and the moment of inertia that the joints' springs are tuned to.
    pub masses: [f64; 2],
    /// The factor on those if there is a machine.
    pub machine_stiffness: f64,
    /// Whether the island has any contacts.
    pub has_contacts: bool,
    /// The slot of the body at each place in the order of elimination.
    slots: Vec<u32>,
    /// For each place, the body's longest arm to a joint, or its radius of gyration if that is more.
    arms: Vec<f32>,
    /// For each place, whether the body has a contact.
    are_touched: Vec<bool>,
    /// For each body of the island, its number among those that have joints.
    nodes: Vec<Option<u32>>,
}

impl Mechanism {
    /// The symbolic analysis of an `island` whose bodies have consecutive `slots`. Returns false if
    /// it has no joints, or if they would cost over `budget` times what a tree of as many does.
    pub fn analyse(
        &mut self,
        island: &Island<Edge>,
        world: &WorldView<'_>,
        slots: &[AtomicU32],
        budget: f32,
    ) -> bool {
        let first_slot = slots[island.bodies()[0].slot()].load(Relaxed);
        self.nodes.clear();
        self.nodes.resize(island.bodies().len(), None);
        self.joints.clear();
        self.machines.clear();
        let mut count = 0;
        let in_island = |body: Option<BodyIndex>| {
            let body = body.filter(|body| world.activity[body.slot()] == Activity::Awake)?;
            Some((slots[body.slot()].load(Relaxed) - first_slot) as usize)
        };
        for edge in
            island.links().iter().map(|joint| &joint.payload).filter(|it| !it.kind.is_contact())
        {
            let places = edge.bodies.map(|body| {
                Some(*self.nodes[in_island(body)?].get_or_insert_with(|| {
                    count += 1;
                    count - 1
                }))
            });
            self.joints.push(MechanismJoint { index: edge.index, places, ..Default::default() });
        }
        let edges =
            self.joints.iter().filter_map(|joint| Some([joint.places[0]?, joint.places[1]?]));
        // A tree takes three products of blocks for each joint.
        if count == 0
            || !self.system.pattern.analyse(
                count as usize,
                edges,
                3.0 * budget * self.joints.len() as f32,
            )
        {
            return false;
        }

        let place = |node: u32| self.system.pattern.places[node as usize];
        self.joints
            .iter_mut()
            .for_each(|joint| joint.places = joint.places.map(|node| node.map(place)));
        self.joints.sort_unstable_by_key(|joint| joint.index);
        self.slots.resize(count as usize, 0);
        self.arms.resize(count as usize, 0.0);
        let (mut mass, mut least_moment) = (0.0, f32::MAX);
        for ((slot, node), &body) in (first_slot..).zip(&self.nodes).zip(island.bodies()) {
            let Some(place) = node.map(|node| place(node) as usize) else { continue };
            let body = world.bodies.get(body);
            let gyration = (body.moments().max_element() / body.spec.mass.mass).sqrt();
            (self.slots[place], self.arms[place]) = (slot, body.joint_arm.max(gyration));
            mass += f64::from(body.spec.mass.mass);
            least_moment = least_moment.min(body.spec.mass.principal_inertia.min_element());
        }
        self.are_touched.clear();
        self.are_touched.resize(count as usize, false);
        let contacts = island.links().iter().filter(|joint| joint.payload.kind.is_contact());
        let touched = contacts.flat_map(|joint| joint.payload.bodies).filter_map(in_island);
        for node in touched.filter_map(|at| self.nodes[at]) {
            self.are_touched[place(node) as usize] = true;
        }
        let arm = self.arms.iter().copied().fold(0.0, f32::max);
        self.has_contacts = self.joints.len() < island.links().len();
        let mass = DIRECT_STIFFNESS * mass;
        self.masses = [mass, mass * f64::from(count) * f64::from(arm * arm)];
        self.machine_stiffness = (MAX_CONDITION * f64::from(least_moment) / self.masses[1])
            .clamp(1.0, MACHINE_STIFFNESS);
        self.discard_factors();
        true
    }

    /// Finds the machines among its joints, once the tables have been filled.
    pub fn prepare_machines(&mut self, world: &WorldView<'_>, tables: &SharedTables<'_>) {
        for joint in self.joints.iter_mut().filter(|_| world.has_machines) {
            let index = JointIndex(joint.index);
            let Some(stored) = world.joints.get(index).machine() else { continue };
            let machine = SolverMachine::new((index, stored), joint.slots, world, tables);
            self.machines.push(machine);
            joint.is_machine = true;
        }
    }

    /// Discards the factorisation, once the bodies have moved.
    pub fn discard_factors(&mut self) {
        self.system.discard_factors();
    }

    /// Gives the bodies other masses for a position correction. The cheapest way to shorten a taut
    /// chain would be to spin its light links, far past where their Jacobians hold. So here
    /// rotating a body costs what moving the whole mechanism does. So does moving a body that has a
    /// contact, or the joints would drag it through.
    pub fn begin_correction(&mut self, tables: &SharedTables<'_>) {
        self.discard_factors();
        let inverse_mass = (DIRECT_STIFFNESS / self.masses[0]) as f32;
        for ((&slot, &arm), &is_touched) in self.slots.iter().zip(&self.arms).zip(&self.are_touched)
        {
            // SAFETY: direct solves run on the batch's own thread, between parallel loops.
            let mut data = unsafe { tables.masses.get_mut(slot as usize) };
            let [x, y, z, about_x, about_y, about_z] =
                free_axes(&data).map(|is_free| if is_free { inverse_mass } else { 0.0 });
            let turning = Vec3::new(about_x, about_y, about_z) / (arm * arm);
            data.inverse_inertia = [turning.into(), Float4::ZERO];
            if is_touched {
                data.inverse_mass.0[..3].copy_from_slice(&[x, y, z]);
            }
        }
    }

    /// Changes the bodies' velocities and the equations' impulses until they agree.
    pub fn solve(&mut self, tables: &SharedTables<'_>) {
        for (joint, constraint) in self.joints.iter().zip(&self.system.constraints) {
            let velocities = joint.slots.map(|slot| {
                let [linear, angular] = tables.velocities.get(slot as usize).map(|row| row.0);
                [linear[0], linear[1], linear[2], angular[0], angular[1], angular[2]].map(f64::from)
            });
            for equation in &mut self.system.equations[constraint.equations.clone()] {
                let [first, second] = &equation.jacobians;
                equation.speed = dot(first, &velocities[0]) + dot(second, &velocities[1]);
            }
        }
        let Self { system, slots, masses, .. } = self;
        system.solve(NEWTON_ITERATIONS, |place| {
            mass(tables.masses.get(slots[place] as usize), *masses)
        });
        for (&slot, change) in self.slots.iter().zip(&self.system.changes) {
            let is_free = free_axes(tables.masses.get(slot as usize));
            // SAFETY: direct solves run on the batch's own thread, between parallel loops.
            let mut rows = unsafe { tables.velocities.get_mut(slot as usize) };
            for axis in (0..6).filter(|&axis| is_free[axis]) {
                rows[axis / 3].0[axis % 3] += change[axis] as f32;
            }
        }
    }
}

fn free_axes(data: &MassData) -> [bool; 6] {
    let (linear, angular) = (data.inverse_mass.xyz(), data.inverse_inertia[0].xyz());
    let min = 1e-6 * angular.max_element();
    [
        linear.x > 0.0,
        linear.y > 0.0,
        linear.z > 0.0,
        angular.x > min,
        angular.y > min,
        angular.z > min,
    ]
}

/// A body's block of `M`, in a mechanism whose springs are tuned to `masses`.
fn mass(data: &MassData, masses: [f64; 2]) -> Block {
    let (is_free, mut block) = (free_axes(data), [[0.0; 6]; 6]);
    let [diagonal, off_diagonal] = data.inverse_inertia.map(|row| row.xyz().as_dvec3());
    let inverse_inertia = DMat3::from_cols_array_2d(&std::array::from_fn(|row| {
        std::array::from_fn(|column| {
            match (is_free[3 + row] && is_free[3 + column], row == column) {
                (true, true) => diagonal[row],
                (true, false) => off_diagonal[3 - row - column],
                (false, true) => 1.0 / (LOCKED * masses[1]),
                (false, false) => 0.0,
            }
        })
    }));
    let inertia = inverse_inertia.inverse();
    for axis in 0..3 {
        block[axis][axis] = if is_free[axis] {
            1.0 / f64::from(data.inverse_mass.0[axis])
        } else {
            LOCKED * masses[0]
        };
        block[3 + axis][3..].copy_from_slice(&DVec3::to_array(&inertia.col(axis)));
    }
    block
}
